//! Reads the instructions that make addresses and access memory.

use rcc_ir::*;
use smallvec::SmallVec;

use super::Body;
use crate::bitcode::constants::Slot;
use crate::bitcode::stream::Fields;
use crate::bitcode::{operations, types};
use crate::construct::Index;

impl Body<'_, '_> {
    pub(super) fn alloca(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        const INALLOCA: u64 = 1 << 5;
        const SWIFT_ERROR: u64 = 1 << 7;
        let (element, count_type) = (self.ty(fields)?, self.ty(fields)?);
        let [count, bits] = fields.array()?;
        if bits & (INALLOCA | SWIFT_ERROR) != 0 {
            return Err(Error::unsupported("an 'inalloca' or 'swifterror' alloca"));
        }
        let align = operations::alignment(bits & 0x1f | (bits >> 8 & 7) << 5)?;
        let align = align.unwrap_or_else(|| self.module.types.align(element));
        let (count, ty) = (self.value(count, count_type)?, fields.optional());
        Ok(self.emit(Op::Alloca { element, align }, types::pointer(ty)?, &[count]))
    }

    #[inline]
    pub(super) fn load(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (address, ty) = (self.typed_operand(fields)?, self.ty(fields)?);
        let access = self.access(ty, fields)?;
        Ok(self.emit(Op::Load(access), ty, &[address]))
    }

    #[inline]
    pub(super) fn store(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (address, value) = (self.typed_operand(fields)?, self.typed_operand(fields)?);
        let access = self.access(self.function.ty(value), fields)?;
        Ok(self.emit(Op::Store(access), Type::VOID, &[address, value]))
    }

    #[inline]
    fn access(&self, ty: Type, fields: &mut Fields<'_>) -> Result<Access> {
        let [align, volatile] = fields.array()?;
        let align = operations::alignment(align)?;
        let mut access = Access::plain(align.unwrap_or_else(|| self.module.types.align(ty)));
        access.volatile = volatile != 0;
        if !fields.is_empty() {
            (access.ordering, access.scope) = synchronisation(fields)?;
        }
        Ok(access)
    }

    /// How an update of `value` accesses memory. Its alignment is the last field.
    fn update_access(&self, value: Value, fields: &mut Fields<'_>) -> Result<Access> {
        let volatile = fields.next()? != 0;
        let (ordering, scope) = synchronisation(fields)?;
        let align = operations::alignment(fields.0.last().copied().unwrap_or(0))?;
        let size = || self.module.types.store_size(self.function.ty(value));
        Ok(Access {
            align: align.unwrap_or_else(|| Align::of(size())),
            volatile,
            ordering,
            scope,
        })
    }

    pub(super) fn atomic_update(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (address, value) = (self.typed_operand(fields)?, self.typed_operand(fields)?);
        let operation = operations::atomic_update(fields.next()?)?;
        let op = Op::AtomicRmw(operation, self.update_access(value, fields)?);
        let ty = self.function.ty(value);
        Ok(self.emit(op, ty, &[address, value]))
    }

    pub(super) fn compare_exchange(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let address = self.typed_operand(fields)?;
        let (_, [expected, new]) = self.operand_pair(fields)?;
        let access = self.update_access(new, fields)?;
        let [failure, weak, _align] = fields.array()?;
        let op = Op::CmpXchg {
            access,
            failure: operations::ordering(failure)?,
            weak: weak != 0,
        };
        self.emit_compare_exchange(op, [address, expected, new])
    }

    pub(super) fn fence(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ordering, scope) = synchronisation(fields)?;
        Ok(self.emit(Op::Fence(ordering, scope), Type::VOID, &[]))
    }

    pub(super) fn va_arg(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let list_type = self.ty(fields)?;
        let (list, ty) = (self.operand(fields, list_type)?, self.ty(fields)?);
        Ok(self.emit(Op::VaArg, ty, &[list]))
    }

    pub(super) fn address(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let flags = operations::address_flags(fields.next()?);
        let (source, base) = (self.ty(fields)?, self.typed_operand(fields)?);
        let mut indexes: SmallVec<[Index; 4]> = SmallVec::new();
        while !fields.is_empty() {
            indexes.push(self.index(fields)?);
        }
        self.emit_address(source, base, &indexes, flags)
    }

    #[inline]
    fn index(&mut self, fields: &mut Fields<'_>) -> Result<Index> {
        let (number, ty) = self.typed_number(fields)?;
        if let Some(Slot::Constant(constant)) = self.slot(number)
            && constant.ty.is_int()
            && let Some(known) = constant.as_bits().and_then(WideInt::to_i64)
        {
            return Ok(Index::Number(known));
        }
        self.value(number, ty).map(Index::Value)
    }
}

fn synchronisation(fields: &mut Fields<'_>) -> Result<(AtomicOrdering, SyncScope)> {
    let [ordering, scope] = fields.array()?;
    Ok((
        operations::ordering(ordering)?,
        operations::sync_scope(scope),
    ))
}
