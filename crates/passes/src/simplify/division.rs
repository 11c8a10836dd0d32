//! Rules for integer division and remainder.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn division_rules(
        &mut self,
        inst: Value,
        op: BinaryOp,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        let (f, flags) = (&*self.f, self.f.flags(inst));
        let (is_signed, is_quotient) = (matches!(op, SDiv | SRem), matches!(op, SDiv | UDiv));
        // One bit can hold no divisor but the one with that bit set.
        if f.is_zero(x) || f.int_of(y) == Some(1) || f.width(x) == 1 {
            return if is_quotient { Some(x) } else { self.result(0) };
        }
        if x == y {
            return self.result(is_quotient.into());
        }
        if is_signed && f.is_all_ones(y) {
            return if is_quotient {
                Some(self.subtract_from(0, x))
            } else {
                self.result(0)
            };
        }
        if is_signed && self.is_non_negative(x) && self.is_non_negative(y) {
            return Some(self.flagged(if is_quotient { UDiv } else { URem }, x, y, flags));
        }
        if !is_signed && self.known.decide(f, IntPredicate::Ult, x, y) == Some(true) {
            return if is_quotient { self.result(0) } else { Some(x) };
        }
        self.divide_by_power_of_two(op, x, y, flags)
            .or_else(|| self.divide_multiple(op, x, y))
            .or_else(|| self.narrow_division(op, x, y))
    }

    fn divide_by_power_of_two(
        &mut self,
        op: BinaryOp,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        let f = &*self.f;
        let is_shifted_one = f
            .binary_of(y, Shl)
            .is_some_and(|(one, _)| f.int_of(one) == Some(1));
        let power = f.lane_of(y).filter(|divisor| divisor.count_ones() == 1);
        match (op, power) {
            (URem, power) if power.is_some() || is_shifted_one => {
                let mask = self.binary_int(Add, y, u64::MAX);
                Some(self.binary(And, x, mask))
            }
            (UDiv, Some(power)) => {
                Some(self.flagged_int(LShr, x, power.trailing_zeros().into(), flags))
            }
            (UDiv, None) if is_shifted_one => Some(self.flagged(LShr, x, f.operand(y, 1), flags)),
            (SDiv, Some(power)) if !power.is_negative() => {
                let is_exact = flags.contains(Flags::EXACT)
                    || self.bounds(x)?.trailing_zeros() >= power.trailing_zeros();
                is_exact
                    .then(|| self.flagged_int(AShr, x, power.trailing_zeros().into(), Flags::EXACT))
            }
            _ => None,
        }
    }

    /// Divides a product that does not wrap, or a quotient, by a constant.
    fn divide_multiple(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        let is_positive = |constant: u64| sign_extend(constant, bits) > 0;
        let divisor = f.int_of(y).filter(|&divisor| is_positive(divisor))?;
        if let Some((a, inner)) = f.with_int(x, op).filter(|&(_, inner)| is_positive(inner)) {
            return match op {
                URem | SRem => inner.is_multiple_of(divisor).then(|| self.binary(op, a, y)),
                _ => {
                    let product = inner
                        .checked_mul(divisor)
                        .filter(|&product| product <= low_mask(bits - 1))?;
                    Some(self.binary_int(op, a, product))
                }
            };
        }
        let no_wrap = if matches!(op, SDiv | SRem) {
            Flags::NSW
        } else {
            Flags::NUW
        };
        let (a, factor) = self
            .multiple_of(x)
            .filter(|_| f.flags(x).contains(no_wrap))?;
        (is_positive(factor) && factor.is_multiple_of(divisor)).then_some(())?;
        match op {
            URem | SRem => self.result(0),
            _ => Some(self.flagged_int(Mul, a, factor / divisor, no_wrap)),
        }
    }

    /// Wide division is slow, and on small machines a library call.
    fn narrow_division(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (ty, is_signed) = (self.f.ty(x), matches!(op, SDiv | SRem));
        // A signed dividend needs a bit to spare, or its quotient by -1 would overflow.
        let fits = ty.bits() > 32
            && self.bounds(x)?.fits(32 - u32::from(is_signed), is_signed)
            && self.bounds(y)?.fits(32, is_signed);
        fits.then_some(())?;
        let [x, y] = [x, y].map(|value| self.cast(CastOp::Trunc, value, Type::I32));
        let narrow = self.binary(op, x, y);
        Some(self.resize(narrow, ty, is_signed))
    }
}
