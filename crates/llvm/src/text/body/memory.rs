//! Reads the instructions that make addresses and access memory.

use rcc_ir::*;
use smallvec::SmallVec;

use super::{Body, Result};
use crate::construct::Index;
use crate::text::parser::at;

impl Body<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Value> {
        if self.text.is_at_word("inalloca") || self.text.is_at_word("swifterror") {
            return Err(self.text.refuse_word("kind of alloca"));
        }
        let element = self.text.ty()?;
        let (mut count, mut align, mut ty) = (None, self.text.usual_alignment(), Type::PTR);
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
        match (!atomic).then(|| self.text.usual_alignment()).flatten() {
            Some(align) => Ok(Access {
                volatile,
                ..Access::plain(align)
            }),
            None => self.any_access(ty, atomic, volatile),
        }
    }

    #[inline(never)]
    fn any_access(&mut self, ty: Type, atomic: bool, volatile: bool) -> Result<Access> {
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
        let op = Op::CmpXchg {
            access,
            failure,
            weak,
        };
        at(
            self.start,
            self.emit_compare_exchange(op, [address, expected, new]),
        )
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

    pub(super) fn address(&mut self) -> Result<Value> {
        let (flags, source) = (self.text.flags(), self.text.ty()?);
        let base = self.next_operand()?;
        let mut indexes: SmallVec<[Index; 4]> = SmallVec::new();
        while self.text.eat_operand_comma() {
            indexes.push(self.index()?);
        }
        at(self.start, self.emit_address(source, base, &indexes, flags))
    }

    #[inline]
    fn index(&mut self) -> Result<Index> {
        let ty = self.text.ty()?;
        if ty.is_int()
            && let Some(number) = self.text.small_integer()
        {
            let bits = ty.scalar_bits().min(64);
            return Ok(Index::Number(sign_extend(number as u64, bits)));
        }
        self.operand(ty).map(Index::Value)
    }
}
