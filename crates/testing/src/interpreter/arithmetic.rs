//! Integer operations and the promises of their flags. A result of `None` is poison.

use rcc_ir::*;

use super::{Datum, Step, Stop};

/// `value` with room for any sum or product of two like it.
pub(super) fn widened(value: &WideInt, signed: bool) -> WideInt {
    extended(value, 2 * value.bits() + 1, signed)
}

pub(super) fn extended(value: &WideInt, bits: u32, signed: bool) -> WideInt {
    if signed {
        value.resize_signed(bits)
    } else {
        value.resize(bits)
    }
}

/// Whether truncating `value` to `bits` bits keeps its number.
pub(super) fn fits(value: &WideInt, bits: u32, signed: bool) -> bool {
    extended(&value.resize(bits), value.bits(), signed) == *value
}

/// The unwrapped sum, difference or product.
pub(super) fn exact(op: BinaryOp, left: &WideInt, right: &WideInt, signed: bool) -> WideInt {
    let (left, right) = (widened(left, signed), widened(right, signed));
    match op {
        BinaryOp::Add => left.add(&right),
        BinaryOp::Sub => left.sub(&right),
        _ => left.mul(&right),
    }
}

pub(super) fn check_division(op: BinaryOp, dividend: &Datum, divisor: &Datum) -> Step<()> {
    if !op.is_division() {
        return Ok(());
    }
    let divisor = divisor.defined("a division by poison")?;
    let may_be_least =
        *dividend == Datum::Poison || *dividend == Datum::Bits(WideInt::signed_min(divisor.bits()));
    if divisor.is_zero() {
        return Err(Stop::Undefined("a division by zero"));
    }
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && divisor.is_all_ones() && may_be_least {
        return Err(Stop::Undefined("a division that overflows"));
    }
    Ok(())
}

/// Whether the flags `nuw` and `nsw` hold, given whether a result fits as unsigned or signed.
fn keeps_wrap_flags(flags: Flags, fits: impl Fn(bool) -> bool) -> bool {
    (!flags.contains(Flags::NUW) || fits(false)) && (!flags.contains(Flags::NSW) || fits(true))
}

pub(super) fn binary(
    op: BinaryOp,
    flags: Flags,
    left: &WideInt,
    right: &WideInt,
) -> Option<WideInt> {
    use BinaryOp::*;
    let bits = left.bits();
    let amount = || {
        right
            .to_u64()
            .filter(|&amount| amount < bits.into())
            .map(|x| x as u32)
    };
    let is_exact = |holds: bool| holds || !flags.contains(Flags::EXACT);
    let (result, is_kept) = match op {
        Add | Sub | Mul => {
            let result = match op {
                Add => left.add(right),
                Sub => left.sub(right),
                _ => left.mul(right),
            };
            let fits = |signed| fits(&exact(op, left, right, signed), bits, signed);
            (result, keeps_wrap_flags(flags, fits))
        }
        UDiv | URem | SDiv | SRem => {
            let (quotient, remainder) = match op {
                UDiv | URem => left.div_rem(right)?,
                _ => left.div_rem_signed(right)?,
            };
            match op {
                UDiv | SDiv => (quotient, is_exact(remainder.is_zero())),
                _ => (remainder, true),
            }
        }
        Shl => {
            let amount = amount()?;
            let fits = |signed| fits(&widened(left, signed).shl(amount), bits, signed);
            (left.shl(amount), keeps_wrap_flags(flags, fits))
        }
        LShr => (
            left.lshr(amount()?),
            is_exact(left.trailing_zeros() >= amount()?),
        ),
        AShr => (
            left.ashr(amount()?),
            is_exact(left.trailing_zeros() >= amount()?),
        ),
        And => (left.and(right), true),
        Or => (
            left.or(right),
            !flags.contains(Flags::DISJOINT) || left.and(right).is_zero(),
        ),
        Xor => (left.xor(right), true),
        FAdd | FSub | FMul | FDiv | FRem => unreachable!("the verifier checks the types"),
    };
    is_kept.then_some(result)
}

pub(super) fn compare(
    predicate: IntPredicate,
    flags: Flags,
    left: &WideInt,
    right: &WideInt,
) -> Option<WideInt> {
    use IntPredicate::*;
    let (unsigned, signed) = (left.cmp_unsigned(right), left.cmp_signed(right));
    let holds = match predicate {
        Eq => left == right,
        Ne => left != right,
        Ult => unsigned.is_lt(),
        Ule => unsigned.is_le(),
        Ugt => unsigned.is_gt(),
        Uge => unsigned.is_ge(),
        Slt => signed.is_lt(),
        Sle => signed.is_le(),
        Sgt => signed.is_gt(),
        Sge => signed.is_ge(),
    };
    let is_kept = !flags.contains(Flags::SAMESIGN) || left.is_negative() == right.is_negative();
    is_kept.then(|| WideInt::new(1, holds.into()))
}

pub(super) fn cast(op: CastOp, flags: Flags, value: &WideInt, bits: u32) -> Option<WideInt> {
    let is_kept = match op {
        CastOp::Trunc => keeps_wrap_flags(flags, |signed| fits(value, bits, signed)),
        CastOp::ZExt => !flags.contains(Flags::NNEG) || !value.is_negative(),
        _ => true,
    };
    is_kept.then(|| extended(value, bits, op == CastOp::SExt))
}
