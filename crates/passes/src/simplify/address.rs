//! Rules for address arithmetic.

use rcc_analysis::{AddressShape, Place};
use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn address_rules(&mut self, inst: Value, scale: i32, offset: i64) -> Option<Value> {
        let (f, base, flags) = (&*self.f, self.f.operand(inst, 0), self.f.flags(inst));
        f.ty(inst).is_pointer().then_some(())?;
        let index = (scale != 0).then(|| (f.operand(inst, 1), scale));
        if index.is_none() && offset == 0 || f.op(base) == Op::Poison {
            return Some(base);
        }
        // An indexed address stays by itself, so that the fields of one element share it.
        if let Op::Address {
            scale: 0,
            offset: inner,
        } = f.op(base)
        {
            let total = offset.checked_add(inner)?;
            let kept = if offset >= 0 && inner >= 0 {
                flags
            } else {
                Flags::INBOUNDS & flags
            };
            return self.address(f.operand(base, 0), index, total, kept & f.flags(base));
        }
        let (index, _) = index?;
        if let Some(constant) = f.as_signed(index) {
            let total = constant.checked_mul(scale.into())?.checked_add(offset)?;
            return self.address(
                base,
                None,
                total,
                if constant >= 0 && offset >= 0 {
                    flags
                } else {
                    flags & Flags::INBOUNDS
                },
            );
        }
        self.absorb_index(base, (index, scale), offset, flags)
    }

    /// Moves a constant factor or term of the index into the address, where the target has it free.
    fn absorb_index(
        &mut self,
        base: Value,
        (index, scale): (Value, i32),
        offset: i64,
        flags: Flags,
    ) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(index));
        let is_free = |scale: i32, offset: i64| {
            let shape = AddressShape {
                global: None,
                has_base: true,
                scale: scale.into(),
                offset,
            };
            self.target.is_legal_address(self.module, shape, Type::I8)
        };
        f.has_one_use(index).then_some(())?;
        if let Some((x, factor)) = self.multiple_of(index) {
            let scale =
                scale.checked_mul(i32::try_from(factor).ok().filter(|&factor| factor > 0)?)?;
            let kept = if f.flags(index).contains(Flags::NSW) {
                flags & Flags::INBOUNDS
            } else {
                Flags::empty()
            };
            return is_free(scale, offset)
                .then(|| self.address(base, Some((x, scale)), offset, kept))?;
        }
        let (sum, signed) = f.extension_of(index).unwrap_or((index, true));
        let (x, term, no_wrap) = f.offset_of(sum).filter(|_| f.has_one_use(sum))?;
        let signed =
            signed || !no_wrap.contains(Flags::NUW) && f.flags(index).contains(Flags::NNEG);
        (sum == index || no_wrap.contains(if signed { Flags::NSW } else { Flags::NUW }))
            .then_some(())?;
        let term = if signed {
            sign_extend(term, f.width(sum))
        } else {
            term as i64
        };
        let total = i64::from(i32::try_from(term).ok()?)
            .checked_mul(scale.into())?
            .checked_add(offset)?;
        // With narrow pointers, the index alone may now overflow when it is scaled.
        let kept = if ty.bits() == 64 {
            flags & Flags::INBOUNDS
        } else {
            Flags::empty()
        };
        is_free(scale, total).then_some(())?;
        let x = self.resize(x, ty, signed);
        self.address(base, Some((x, scale)), total, kept)
    }

    pub(super) fn address(
        &mut self,
        base: Value,
        index: Option<(Value, i32)>,
        offset: i64,
        flags: Flags,
    ) -> Option<Value> {
        let ty = self.f.ty(base);
        (sign_extend(offset as u64, self.module.layout().index_type(ty).bits()) == offset)
            .then_some(())?;
        Some(match index {
            Some((index, scale)) => {
                self.emit(Op::Address { scale, offset }, ty, &[base, index], flags)
            }
            None => self.emit(Op::Address { scale: 0, offset }, ty, &[base], flags),
        })
    }

    /// `x - y`, where both are addresses from one base.
    pub(super) fn pointer_difference(&mut self, x: Value, y: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        let (p, q) = (
            f.cast_of(x, CastOp::PtrToInt)?,
            f.cast_of(y, CastOp::PtrToInt)?,
        );
        (ty.is_int() && f.ty(p) == f.ty(q) && self.module.layout().index_type(f.ty(p)) == ty)
            .then_some(())?;
        let (to, from) = (Place::new(f, p, None), Place::new(f, q, None));
        if let Some(distance) = from.distance_to(&to) {
            return self.result(distance as u64);
        }
        let Op::Address { scale, offset } = f.op(p) else {
            return None;
        };
        (scale != 0 && f.operand(p, 0) == q).then_some(())?;
        let flags = if f.flags(p).contains(Flags::INBOUNDS) {
            Flags::NSW
        } else {
            Flags::empty()
        };
        let bytes = self.flagged_int(Mul, f.operand(p, 1), i64::from(scale) as u64, flags);
        Some(self.binary_int(Add, bytes, offset as u64))
    }
}
