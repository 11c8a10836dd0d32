//! Integer arithmetic and comparison.

use crate::{BinaryOp, IntPredicate, WideInt, low_mask, sign_extend};

/// `None` for a division by zero, a signed division that overflows, and a shift by the width or
/// more.
pub fn binary(op: BinaryOp, left: &WideInt, right: &WideInt) -> Option<WideInt> {
    let amount = || shift_amount(right);
    let divide_signed = || {
        let overflows = right.is_all_ones() && *left == WideInt::signed_min(left.bits());
        left.div_rem_signed(right).filter(|_| !overflows)
    };
    Some(match op {
        BinaryOp::Add => left.add(right),
        BinaryOp::Sub => left.sub(right),
        BinaryOp::Mul => left.mul(right),
        BinaryOp::UDiv => left.div_rem(right)?.0,
        BinaryOp::URem => left.div_rem(right)?.1,
        BinaryOp::SDiv => divide_signed()?.0,
        BinaryOp::SRem => divide_signed()?.1,
        BinaryOp::Shl => left.shl(amount()?),
        BinaryOp::LShr => left.lshr(amount()?),
        BinaryOp::AShr => left.ashr(amount()?),
        BinaryOp::And => left.and(right),
        BinaryOp::Or => left.or(right),
        BinaryOp::Xor => left.xor(right),
        _ => return None,
    })
}

/// `amount` as a number, if it is less than its own width.
pub(super) fn shift_amount(amount: &WideInt) -> Option<u32> {
    let small = u32::try_from(amount.to_u64()?).ok()?;
    (small < amount.bits()).then_some(small)
}

pub fn compare(predicate: IntPredicate, left: &WideInt, right: &WideInt) -> bool {
    predicate.accepts(match predicate.is_signed() {
        true => left.cmp_signed(right),
        false => left.cmp_unsigned(right),
    })
}

/// [`binary`] on zero-extended integers of up to 64 bits.
#[inline]
pub fn small_binary(op: BinaryOp, bits: u32, left: u64, right: u64) -> Option<u64> {
    let wide = |value: u64| WideInt::new(bits, value.into());
    let result = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        _ => binary(op, &wide(left), &wide(right))?.word(0),
    };
    Some(result & low_mask(bits))
}

/// [`compare`] on zero-extended integers of up to 64 bits.
#[inline]
pub fn small_compare(predicate: IntPredicate, bits: u32, left: u64, right: u64) -> bool {
    predicate.accepts(match predicate.is_signed() {
        true => sign_extend(left, bits).cmp(&sign_extend(right, bits)),
        false => left.cmp(&right),
    })
}
