//! Flattens an initialiser into bytes, and the fields that only the linker can fill.

use rcc_ir::{
    BinaryOp, CastOp, Constant, ConstantKind, Error, Expression, GlobalId, Module, Op, Result,
    Type, Types, low_mask, sign_extend,
};

use crate::Symbol;

/// The limit on the bytes that a file holds. Zeros in `.bss` do not count.
pub(crate) const MAX_DATA: u64 = 1 << 31;

pub(crate) fn too_much_data() -> Error {
    Error::new("the initialised data is larger than the limit of 2 GiB")
}

/// A variable's first contents.
#[derive(Debug, Default)]
pub(crate) struct Image {
    pub size: u64,
    /// The leading bytes; the rest are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub fixups: Vec<Fixup>,
}

/// A field of 1, 2, 4 or 8 bytes that holds `plus - minus + addend`.
#[derive(Clone, Debug)]
pub struct Fixup {
    pub offset: u64,
    pub size: u8,
    pub plus: Symbol,
    pub minus: Option<Symbol>,
    pub addend: i64,
}

impl Fixup {
    /// Whether it counts from the symbol that Windows' linkers put at a program's start.
    pub(crate) fn counts_from_image(&self, module: &Module) -> bool {
        let minus = self.minus.as_ref().and_then(|minus| minus.global(module));
        minus.is_some_and(|id| module.globals[id].name == "__ImageBase")
    }
}

impl Image {
    pub fn new(types: &Types, constant: &Constant) -> Result<Self> {
        let mut image = Image {
            size: types.size(constant.ty),
            ..Image::default()
        };
        image.add(types, constant, 0)?;
        Ok(image)
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Image {
            size: bytes.len() as u64,
            bytes,
            fixups: Vec::new(),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.bytes.is_empty() && self.fixups.is_empty()
    }

    /// Members come in order of offset, so the bytes only ever grow at their end.
    fn add(&mut self, types: &Types, constant: &Constant, offset: u64) -> Result<()> {
        let size = types.store_size(constant.ty);
        match &constant.kind {
            ConstantKind::Undef | ConstantKind::Poison => Ok(()),
            _ if constant.is_zero() => Ok(()),
            ConstantKind::Bits(bits) => self.put(offset, bits.le_bytes().take(size as usize)),
            ConstantKind::Bytes(bytes) => self.put(offset, bytes.iter().copied()),
            ConstantKind::Aggregate(lanes) if constant.ty.is_vector() => {
                self.add_lanes(types, lanes, offset)
            }
            ConstantKind::Aggregate(members) => (members.iter())
                .zip(types.members(constant.ty))
                .try_for_each(|(member, (_, start))| self.add(types, member, offset + start)),
            ConstantKind::Expression(expression) if expression.op == Op::Cast(CastOp::Bitcast) => {
                self.add(types, &expression.operands[0], offset)
            }
            _ => self.add_sum(Sum::of(types, constant)?, offset, size),
        }
    }

    /// Lanes are packed with no padding, even where they are not whole bytes.
    fn add_lanes(&mut self, types: &Types, lanes: &[Constant], offset: u64) -> Result<()> {
        let width = types.layout().scalar_bits(lanes[0].ty) as usize;
        if width.is_multiple_of(8) {
            let mut placed = lanes.iter().zip((offset..).step_by(width / 8));
            return placed.try_for_each(|(lane, start)| self.add(types, lane, start));
        }
        let mut packed = vec![0; (width * lanes.len()).div_ceil(8)];
        for (index, lane) in lanes.iter().enumerate() {
            if lane.is_undefined() {
                continue;
            }
            let bits = lane.as_bits().ok_or_else(unrepresentable)?;
            for bit in 0..width {
                let position = index * width + bit;
                packed[position / 8] |= u8::from(bits.bit(bit as u32)) << (position % 8);
            }
        }
        self.put(offset, packed.into_iter())
    }

    fn add_sum(&mut self, sum: Sum, offset: u64, size: u64) -> Result<()> {
        let Sum {
            plus,
            minus,
            addend,
        } = sum;
        let size = size.min(8) as u8;
        match plus {
            None if minus.is_none() => {
                self.put(offset, addend.to_le_bytes().into_iter().take(size.into()))
            }
            Some(plus) if size.is_power_of_two() => {
                self.fixups.push(Fixup {
                    offset,
                    size,
                    plus,
                    minus,
                    addend,
                });
                self.put(offset, std::iter::repeat_n(0, size.into()))
            }
            _ => Err(unrepresentable()),
        }
    }

    fn put(&mut self, offset: u64, bytes: impl Iterator<Item = u8>) -> Result<()> {
        if self.size > MAX_DATA {
            return Err(too_much_data());
        }
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend(bytes);
        Ok(())
    }
}

fn unrepresentable() -> Error {
    Error::new("the initialiser holds an expression that no relocation can stand for")
}

/// The value of a scalar constant: `plus - minus + addend`. A plain number is zero-extended.
#[derive(Debug, Default)]
pub(crate) struct Sum {
    plus: Option<Symbol>,
    minus: Option<Symbol>,
    addend: i64,
}

impl Sum {
    pub fn of(types: &Types, constant: &Constant) -> Result<Sum> {
        let (plus, addend) = match &constant.kind {
            _ if constant.ty.is_vector() => return Err(unrepresentable()),
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => (None, 0),
            ConstantKind::Bits(bits) => (None, bits.to_u64().ok_or_else(unrepresentable)? as i64),
            &ConstantKind::Global { id, offset } => (Some(Symbol::Global(id)), offset),
            &ConstantKind::BlockAddress { function, label } => {
                (Some(Symbol::BlockAddress { function, label }), 0)
            }
            ConstantKind::Expression(expression) => {
                let bits = types.layout().scalar_bits(constant.ty);
                return Sum::of_expression(types, expression, bits);
            }
            _ => return Err(unrepresentable()),
        };
        Ok(Sum {
            plus,
            minus: None,
            addend,
        })
    }

    /// The global and the offset from it, if that is all there is.
    pub fn as_global(&self) -> Option<(GlobalId, i64)> {
        match (&self.plus, &self.minus) {
            (Some(Symbol::Global(id)), None) => Some((*id, self.addend)),
            _ => None,
        }
    }

    fn of_expression(types: &Types, expression: &Expression, bits: u32) -> Result<Sum> {
        use CastOp::*;
        let operand = |index: usize| Sum::of(types, &expression.operands[index]);
        let from_bits = types.layout().scalar_bits(expression.operands[0].ty);
        let first = operand(0)?;
        let mut sum = match expression.op {
            Op::Cast(Trunc | ZExt | PtrToInt | IntToPtr | Bitcast | AddrSpaceCast) => {
                // A relocation cannot clear the bits above a narrower sum.
                let is_cut = from_bits < types.layout().scalar_bits(Type::PTR);
                let widens_sum = bits > from_bits && (first.minus.is_some() || is_cut);
                if widens_sum {
                    first.as_number()?;
                }
                first
            }
            _ if bits > 64 => return Err(unrepresentable()),
            Op::Cast(SExt) => Sum::number(sign_extend(first.as_number()? as u64, from_bits)),
            Op::Address { scale: 0, offset } => first.add(Sum::number(offset))?,
            Op::Address { scale, offset } => {
                let scaled = operand(1)?.scaled(scale.into())?;
                first.add(scaled)?.add(Sum::number(offset))?
            }
            Op::Binary(BinaryOp::Add) => first.add(operand(1)?)?,
            Op::Binary(BinaryOp::Sub) => first.add(operand(1)?.scaled(-1)?)?,
            Op::Binary(BinaryOp::Mul) => first.scaled(operand(1)?.as_number()?)?,
            Op::Binary(BinaryOp::Xor) => Sum::number(first.as_number()? ^ operand(1)?.as_number()?),
            _ => return Err(unrepresentable()),
        };
        sum.addend = match sum.as_number() {
            Ok(number) => number & low_mask(bits.min(64)) as i64,
            Err(_) => sign_extend(sum.addend as u64, bits.min(64)),
        };
        Ok(sum)
    }

    fn number(addend: i64) -> Sum {
        Sum {
            addend,
            ..Sum::default()
        }
    }

    fn as_number(&self) -> Result<i64> {
        match (&self.plus, &self.minus) {
            (None, None) => Ok(self.addend),
            _ => Err(unrepresentable()),
        }
    }

    fn scaled(self, factor: i64) -> Result<Sum> {
        match factor {
            1 => Ok(self),
            -1 => Ok(Sum {
                plus: self.minus,
                minus: self.plus,
                addend: self.addend.wrapping_neg(),
            }),
            _ => Ok(Sum::number(self.as_number()?.wrapping_mul(factor))),
        }
    }

    fn add(mut self, mut other: Sum) -> Result<Sum> {
        if self.plus == other.minus {
            (self.plus, other.minus) = (None, None);
        }
        if self.minus == other.plus {
            (self.minus, other.plus) = (None, None);
        }
        let either = |first: Option<Symbol>, second: Option<Symbol>| match (first, second) {
            (Some(_), Some(_)) => Err(unrepresentable()),
            (first, second) => Ok(first.or(second)),
        };
        Ok(Sum {
            plus: either(self.plus, other.plus)?,
            minus: either(self.minus, other.minus)?,
            addend: self.addend.wrapping_add(other.addend),
        })
    }
}
