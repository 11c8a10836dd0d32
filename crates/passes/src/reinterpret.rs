//! Reads and writes part of a value as memory would: a store of one type, then a load of another.
//!
//! All types here are scalars or vectors. Offsets are in bytes, lowest first.

use rcc_ir::*;

pub struct Reinterpreter<'a> {
    pub module: &'a Module,
    pub builder: Builder<'a>,
}

/// The integer of `size` bytes.
pub fn int_of_size(size: u64) -> Type {
    Type::int(8 * size as u32)
}

/// Whether a value of `ty` keeps every bit of the bytes that it is stored in.
pub fn fills_its_bytes(module: &Module, ty: Type) -> bool {
    ty.is_primitive() && module.layout().scalar_bits(ty).is_multiple_of(8)
}

impl<'a> Reinterpreter<'a> {
    pub fn before(module: &'a Module, function: &'a mut Function, inst: Value) -> Self {
        Reinterpreter {
            module,
            builder: Builder::before(function, inst),
        }
    }

    fn ty(&self, value: Value) -> Type {
        self.builder.function.ty(value)
    }

    fn size(&self, ty: Type) -> u64 {
        self.module.types.store_size(ty)
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        let function = &mut *self.builder.function;
        let constant = function.as_constant(value);
        match constant.and_then(|x| fold::operation(self.module, Op::Cast(op), ty, &[x])) {
            Some(folded) => function.constant(folded),
            None => self.builder.cast(op, value, ty),
        }
    }

    fn resize(&mut self, value: Value, ty: Type) -> Value {
        let op = if ty.bits() < self.ty(value).bits() {
            CastOp::Trunc
        } else {
            CastOp::ZExt
        };
        self.cast(op, value, ty)
    }

    /// `value` as a `ty`, truncated or zero-extended if their widths differ.
    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        let layout = self.module.layout();
        let without_pointers = |ty: Type| {
            if ty.has_pointers() {
                layout.int_type(ty)
            } else {
                ty
            }
        };
        let (from, to) = (without_pointers(self.ty(value)), without_pointers(ty));
        let mut value = self.cast(CastOp::PtrToInt, value, from);
        if from.bits() != to.bits() {
            value = self.cast(CastOp::Bitcast, value, Type::int(from.bits()));
            value = self.resize(value, Type::int(to.bits()));
        }
        let value = self.cast(CastOp::Bitcast, value, to);
        self.cast(CastOp::IntToPtr, value, ty)
    }

    /// The `ty` at `offset` in `whole`.
    pub fn extract(&mut self, whole: Value, offset: u64, ty: Type) -> Value {
        let (whole_size, size) = (self.size(self.ty(whole)), self.size(ty));
        if size == whole_size {
            return self.convert(whole, ty);
        }
        let constant = self.builder.function.as_constant(whole);
        if let Some(part) = constant.and_then(|x| fold::read(&self.module.types, &x, offset, ty)) {
            return self.builder.function.constant(part);
        }
        if let Some((vector, first, count)) = self.as_lanes(whole, offset, size) {
            let part = match count {
                1 => {
                    let index = self.builder.function.int(Type::I64, first.into());
                    self.builder.inst(
                        Op::ExtractElement,
                        self.ty(vector).scalar(),
                        &[vector, index],
                    )
                }
                _ => self.shuffle(vector, None, first..first + count),
            };
            return self.convert(part, ty);
        }
        let mut bits = self.convert(whole, int_of_size(whole_size));
        if offset > 0 {
            bits = self
                .builder
                .binary_int(BinaryOp::LShr, bits, 8 * offset as i64);
        }
        self.convert(bits, ty)
    }

    /// `whole` with `part` written at `offset`.
    pub fn insert(&mut self, whole: Value, offset: u64, part: Value) -> Value {
        let ty = self.ty(whole);
        let size = self.size(self.ty(part));
        if let Some((vector, first, count)) = self.as_lanes(whole, offset, size) {
            let result = self.insert_lanes(vector, first, count, part);
            return self.convert(result, ty);
        }
        let wide = int_of_size(self.size(ty));
        let hole = WideInt::all_ones(8 * size as u32)
            .resize(wide.bits())
            .shl(8 * offset as u32);
        let mask = self
            .builder
            .function
            .constant(Constant::from_bits(wide, hole.not()));
        let bits = self.convert(whole, wide);
        let rest = self.builder.binary(BinaryOp::And, bits, mask);
        let result = self.combine(Some(rest), wide, offset, part);
        self.convert(result, ty)
    }

    /// The integer `rest`, which is zero where `part` goes, with `part` at `offset`.
    pub fn combine(&mut self, rest: Option<Value>, ty: Type, offset: u64, part: Value) -> Value {
        let mut bits = self.convert(part, ty);
        if offset > 0 {
            bits = self
                .builder
                .binary_int(BinaryOp::Shl, bits, 8 * offset as i64);
        }
        rest.map_or(bits, |rest| self.builder.binary(BinaryOp::Or, rest, bits))
    }

    /// The `ty` whose every byte is `byte`.
    pub fn repeat_byte(&mut self, byte: Value, ty: Type) -> Value {
        let size = self.size(ty);
        let wide = int_of_size(size);
        let repeated = |byte: u8| {
            let bits = WideInt::from_le_bytes(wide.bits(), &vec![byte; size as usize]);
            Constant::from_bits(wide, bits)
        };
        let function = &mut *self.builder.function;
        let bytes = match function.op(byte) {
            Op::Int(known) => function.constant(repeated(known as u8)),
            Op::Undef | Op::Poison => return function.undef(ty),
            _ if size == 1 => byte,
            _ if size <= 8 => {
                let ones = function.constant(repeated(1));
                let byte = self.resize(byte, wide);
                self.builder.binary(BinaryOp::Mul, byte, ones)
            }
            _ => {
                let single = self.convert(byte, Type::I8.vector(1));
                self.shuffle(single, None, (0..size).map(|_| 0))
            }
        };
        self.convert(bytes, ty)
    }

    /// A vector, recast if need be so that some of its lanes are exactly these bytes, with the
    /// first of those lanes and their number.
    fn as_lanes(&mut self, whole: Value, offset: u64, size: u64) -> Option<(Value, i32, i32)> {
        let ty = Some(self.ty(whole))
            .filter(|&ty| ty.is_vector() && fills_its_bytes(self.module, ty))?;
        let mut lane = self.size(ty.scalar());
        let mut vector = whole;
        if !offset.is_multiple_of(lane) || !size.is_multiple_of(lane) {
            lane = 1 << (offset | size | self.size(ty) | 8).trailing_zeros();
            vector = self.convert(
                whole,
                int_of_size(lane).vector((self.size(ty) / lane) as u32),
            );
        }
        Some((vector, (offset / lane) as i32, (size / lane) as i32))
    }

    fn insert_lanes(&mut self, vector: Value, first: i32, count: i32, part: Value) -> Value {
        let ty = self.ty(vector);
        if count == 1 {
            let (lane, index) = (
                self.convert(part, ty.scalar()),
                self.builder.function.int(Type::I64, first.into()),
            );
            return self
                .builder
                .inst(Op::InsertElement, ty, &[vector, lane, index]);
        }
        let lanes = ty.lanes() as i32;
        let part = self.convert(part, ty.vector(count as u32));
        let widened = self.shuffle(
            part,
            None,
            (0..lanes).map(|lane| if lane < count { lane } else { -1 }),
        );
        let pick = |lane| {
            if (first..first + count).contains(&lane) {
                lanes + lane - first
            } else {
                lane
            }
        };
        self.shuffle(vector, Some(widened), (0..lanes).map(pick))
    }

    fn shuffle(
        &mut self,
        first: Value,
        second: Option<Value>,
        lanes: impl Iterator<Item = i32>,
    ) -> Value {
        let (ty, lanes) = (self.ty(first), lanes.collect::<Vec<i32>>());
        let second = second.unwrap_or_else(|| self.builder.function.poison(ty));
        let mask = self.builder.function.add_mask(&lanes);
        self.builder.inst(
            Op::Shuffle(mask),
            ty.vector(lanes.len() as u32),
            &[first, second],
        )
    }
}
