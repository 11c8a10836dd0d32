//! Reads the instructions that make addresses and access memory.

use rcc_ir::*;
use smallvec::SmallVec;

use super::{Body, Result};
use crate::text::address::{IndexWalk, known_index, with_index};
use crate::text::parser::at;

impl Body<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Value> {
        if self.text.is_at_word("inalloca") || self.text.is_at_word("swifterror") {
            return Err(self.text.refuse_word("kind of alloca"));
        }
        let element = self.text.ty()?;
        let (mut count, mut align, mut ty) = (None, None, Type::PTR);
        while self.text.eat_operand_comma() {
            if self.text.eat_word("align") {
                align = Some(self.text.alignment()?);
            } else if let Some(space) = self.text.address_space()? {
                ty = Type::pointer(space);
            } else {
                count = Some(self.typed_operand()?);
            }
        }
        let count = count.unwrap_or_else(|| self.function.int(Type::I32, 1));
        let align = align.unwrap_or_else(|| self.text.types().align(element));
        Ok(self.emit(Op::Alloca { element, align }, ty, &[count]))
    }

    #[inline]
    pub(super) fn load(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let ty = self.text.ty()?;
        let address = self.next_operand()?;
        let access = self.access(ty, atomic, volatile)?;
        Ok(self.emit(Op::Load(access), ty, &[address]))
    }

    #[inline]
    pub(super) fn store(&mut self) -> Result<Value> {
        let (atomic, volatile) = (self.text.eat_word("atomic"), self.text.eat_word("volatile"));
        let (value, address) = (self.typed_operand()?, self.next_operand()?);
        let access = self.access(self.function.ty(value), atomic, volatile)?;
        Ok(self.emit(Op::Store(access), Type::VOID, &[address, value]))
    }

    #[inline]
    fn access(&mut self, ty: Type, atomic: bool, volatile: bool) -> Result<Access> {
        let mut access = Access::plain(Align::ONE);
        access.volatile = volatile;
        if atomic {
            (access.scope, access.ordering) = (self.scope()?, self.ordering()?);
        }
        let align = self.stated_alignment()?;
        access.align = align.unwrap_or_else(|| self.text.types().align(ty));
        Ok(access)
    }

    #[inline]
    fn stated_alignment(&mut self) -> Result<Option<Align>> {
        if !self.text.eat_operand_comma() {
            return Ok(None);
        }
        self.text.expect_word("align")?;
        self.text.alignment().map(Some)
    }

    fn scope(&mut self) -> Result<SyncScope> {
        let is_single_thread = self.text.eat_word("syncscope")
            && *self.text.in_parentheses(|text| text.string())? == *b"singlethread";
        Ok(if is_single_thread {
            SyncScope::SingleThread
        } else {
            SyncScope::System
        })
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        let ordering = self.text.keyword(AtomicOrdering::from_keyword);
        ordering.ok_or_else(|| self.text.expected("an atomic ordering"))
    }

    /// An update that states no alignment is aligned to its size.
    fn update_alignment(&mut self, value: Value) -> Result<Align> {
        let size = self.text.types().store_size(self.function.ty(value));
        Ok(self.stated_alignment()?.unwrap_or(Align::of(size)))
    }

    pub(super) fn atomic_update(&mut self) -> Result<Value> {
        let volatile = self.text.eat_word("volatile");
        let operation = self.text.keyword(RmwOp::from_keyword);
        let operation = operation.ok_or_else(|| self.text.expected("an atomic operation"))?;
        let (address, value) = (self.typed_operand()?, self.next_operand()?);
        let access = Access {
            volatile,
            scope: self.scope()?,
            ordering: self.ordering()?,
            align: self.update_alignment(value)?,
        };
        let (op, ty) = (Op::AtomicRmw(operation, access), self.function.ty(value));
        Ok(self.emit(op, ty, &[address, value]))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Value> {
        let (weak, volatile) = (self.text.eat_word("weak"), self.text.eat_word("volatile"));
        let address = self.typed_operand()?;
        let (expected, new) = (self.next_operand()?, self.next_operand()?);
        let (scope, ordering, failure) = (self.scope()?, self.ordering()?, self.ordering()?);
        let access = Access {
            align: self.update_alignment(new)?,
            volatile,
            ordering,
            scope,
        };
        let ty = self.text.types().tuple(&[self.function.ty(new), Type::I1]);
        let op = Op::CmpXchg {
            access,
            failure,
            weak,
        };
        Ok(self.emit(op, at(self.start, ty)?, &[address, expected, new]))
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        let (scope, ordering) = (self.scope()?, self.ordering()?);
        Ok(self.emit(Op::Fence(ordering, scope), Type::VOID, &[]))
    }

    pub(super) fn va_arg(&mut self) -> Result<Value> {
        let list = self.typed_operand()?;
        self.text.expect(b',')?;
        let ty = self.text.ty()?;
        Ok(self.emit(Op::VaArg, ty, &[list]))
    }

    /// A `getelementptr`: one step for each index that is not constant. A step takes the constant
    /// terms up to the next such index, so it ends on an address that the flags speak of.
    pub(super) fn address(&mut self) -> Result<Value> {
        let (start, flags, source) = (self.start, self.text.flags(), self.text.ty()?);
        let base = self.next_operand()?;
        let mut ty = self.function.ty(base);
        let mut walk = at(start, IndexWalk::new(self.text.types(), source, ty))?;
        let mut steps: SmallVec<[(Value, u64, i64); 2]> = SmallVec::new();
        while self.text.eat_operand_comma() {
            let (index_type, index, known) = self.index()?;
            ty = at(start, with_index(ty, index_type))?;
            if known.is_none()
                && let Some(step) = steps.last_mut()
            {
                step.2 = step.2.wrapping_add(walk.take_offset());
            }
            let scale = at(start, walk.step(known))?;
            if scale != 0 {
                steps.push((index, scale, 0));
            }
        }
        let mut address = self.splat(base, ty);
        let offset = walk.take_offset();
        match steps.last_mut() {
            Some(step) => step.2 = step.2.wrapping_add(offset),
            None if offset == 0 && self.can_stand_for(address) => {}
            None => {
                address =
                    self.emit_flagged(Op::Address { scale: 0, offset }, ty, &[address], flags);
            }
        }
        for (index, scale, offset) in steps {
            let (index, scale) = self.scaled_index(index, scale, ty);
            let op = Op::Address { scale, offset };
            address = self.emit_flagged(op, ty, &[address, index], flags);
        }
        Ok(address)
    }

    /// An index's type, its value, and its number if that is known. A plain number gets no value.
    #[inline]
    fn index(&mut self) -> Result<(Type, Value, Option<i64>)> {
        let ty = self.text.ty()?;
        if ty.is_int()
            && let Some(number) = self.text.small_integer()
        {
            let known = sign_extend(number as u64, ty.scalar_bits().min(64));
            return Ok((ty, Value::NONE, Some(known)));
        }
        let index = self.operand(ty)?;
        let constant = self.function.as_constant(index);
        Ok((ty, index, constant.as_ref().and_then(known_index)))
    }

    /// Brings an index to the index type of `address`, and its scale into 32 bits.
    fn scaled_index(&mut self, index: Value, scale: u64, address: Type) -> (Value, i32) {
        let ty = self.text.module.layout().index_type(address);
        let index = self.splat(index, address);
        let mut builder = Builder::at_end(&mut self.function, self.block);
        let index = builder.resize(index, ty, true);
        match i32::try_from(scale) {
            Ok(scale) => (index, scale),
            Err(_) => (builder.binary_int(BinaryOp::Mul, index, scale as i64), 1),
        }
    }

    /// `value` in as many lanes as `shape` has, if that is a vector and `value` is none.
    fn splat(&mut self, value: Value, shape: Type) -> Value {
        let scalar = self.function.ty(value);
        if scalar.is_vector() || !shape.is_vector() {
            return value;
        }
        let ty = shape.with_scalar(scalar);
        let (poison, zero) = (self.function.poison(ty), self.function.int(Type::I64, 0));
        let first_lane = self.emit(Op::InsertElement, ty, &[poison, value, zero]);
        let mask = self.function.add_mask(&vec![0; ty.lanes() as usize]);
        self.emit(Op::Shuffle(mask), ty, &[first_lane, poison])
    }
}
