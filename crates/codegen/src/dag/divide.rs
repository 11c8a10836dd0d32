//! Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery).

use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{IntPredicate, Intrinsic, low_mask, sign_extend};

use super::{Dag, Kind, Node};
use crate::target::Action;

impl Dag<'_> {
    /// `divisor` is not zero, and has at most 64 bits.
    pub(super) fn divide_by_constant(
        &mut self,
        op: BinaryOp,
        value: Node,
        divisor: u64,
    ) -> Option<Node> {
        let ty = self.ty(value);
        if op == URem && divisor.is_power_of_two() {
            return Some(self.binary_int(And, value, (divisor - 1) as i64));
        }
        let quotient = match op {
            UDiv | URem => self.unsigned_quotient(value, divisor)?,
            _ => self.signed_quotient(value, sign_extend(divisor, ty.scalar_bits()))?,
        };
        if matches!(op, UDiv | SDiv) {
            return Some(quotient);
        }
        let product = self.binary_int(Mul, quotient, divisor as i64);
        Some(self.binary(Sub, value, product))
    }

    /// A division that is known to leave no remainder: a shift, then the divisor's inverse modulo
    /// a power of two.
    pub(crate) fn divide_exactly(
        &mut self,
        op: BinaryOp,
        value: Node,
        divisor: Node,
    ) -> Option<Node> {
        let signed = self.as_signed(divisor).filter(|&divisor| divisor > 0)?;
        let shift = signed.trailing_zeros();
        let shifted = self.binary_int(if op == SDiv { AShr } else { LShr }, value, shift);
        Some(self.binary_int(Mul, shifted, inverse(signed >> shift)))
    }

    /// Whether the remainder `op` is zero. Multiplying by the inverse of the divisor's odd part maps
    /// its multiples onto the least numbers, and a rotation makes large those with the wrong low bits.
    pub(crate) fn is_multiple(&mut self, op: BinaryOp, value: Node, divisor: Node) -> Option<Node> {
        let ty = self.ty(value);
        let divisor = self.as_signed(divisor).filter(|&divisor| divisor > 0)?;
        let shift = divisor.trailing_zeros();
        let odd = divisor >> shift;
        (odd > 1 && self.is_word(ty) && !self.target.prefers_division()).then_some(())?;
        let (bias, last) = match op {
            URem => (0, low_mask(ty.bits()) / divisor as u64),
            _ => {
                let each_side = low_mask(ty.bits() - 1) / divisor as u64;
                (each_side << shift, 2 * each_side)
            }
        };
        let product = self.binary_int(Mul, value, inverse(odd));
        let mut index = self.binary_int(Add, product, bias as i64);
        if shift > 0 {
            let amount = self.int(ty, shift.into());
            index = self.intrinsic(Intrinsic::Fshr, &[index, index, amount]);
        }
        Some(self.icmp_int(IntPredicate::Ule, index, last as i64))
    }

    fn unsigned_quotient(&mut self, value: Node, divisor: u64) -> Option<Node> {
        let ty = self.ty(value);
        let bits = ty.scalar_bits();
        if divisor.is_power_of_two() {
            return Some(self.binary_int(LShr, value, divisor.ilog2()));
        }
        if divisor > low_mask(bits) / 2 {
            let fits_once = self.icmp_int(IntPredicate::Uge, value, divisor as i64);
            return Some(self.resize(fits_once, ty, false));
        }
        let precision = 64 - self.possible_bits(value).leading_zeros();
        let (multiplier, shift) = reciprocal(divisor, bits, precision);
        if multiplier >> bits == 0 {
            let high = self.multiply_high(value, multiplier, false)?;
            return Some(self.binary_int(LShr, high, shift));
        }
        if divisor.is_multiple_of(2) {
            let zeros = divisor.trailing_zeros();
            let (multiplier, shift) = reciprocal(divisor >> zeros, bits, bits - zeros);
            let shifted = self.binary_int(LShr, value, zeros);
            let high = self.multiply_high(shifted, multiplier, false)?;
            return Some(self.binary_int(LShr, high, shift));
        }
        // The multiplier has one bit too many, which is added back without overflow.
        let high = self.multiply_high(value, multiplier, false)?;
        let difference = self.binary(Sub, value, high);
        let half = self.binary_int(LShr, difference, 1);
        let mean = self.binary(Add, half, high);
        Some(self.binary_int(LShr, mean, shift - 1))
    }

    fn signed_quotient(&mut self, value: Node, divisor: i64) -> Option<Node> {
        let bits = self.ty(value).scalar_bits();
        let magnitude = divisor.unsigned_abs();
        let quotient = if magnitude == 1 {
            value
        } else if magnitude.is_power_of_two() {
            let sign = self.sign_mask(value);
            let bias = self.binary_int(LShr, sign, bits - magnitude.ilog2());
            let biased = self.binary(Add, value, bias);
            self.binary_int(AShr, biased, magnitude.ilog2())
        } else {
            let (multiplier, shift) = reciprocal(magnitude, bits, bits - 1);
            let mut high = self.multiply_high(value, multiplier, true)?;
            if multiplier >> (bits - 1) != 0 {
                high = self.binary(Add, high, value);
            }
            let floor = self.binary_int(AShr, high, shift);
            let is_negative = self.binary_int(LShr, value, bits - 1);
            self.binary(Add, floor, is_negative)
        };
        Some(if divisor < 0 {
            self.negate(quotient)
        } else {
            quotient
        })
    }

    /// `None` if the target has no cheap way. Legalisation may then reach a type that has one.
    fn multiply_high(&mut self, value: Node, multiplier: u128, signed: bool) -> Option<Node> {
        let (kind, ty) = (Kind::MulHigh { signed }, self.ty(value));
        if !self.is_legal_type(ty)
            || self.target.prefers_division()
            || self.target.action(self, kind, ty, &[value; 2]) == Action::Unroll
        {
            return None;
        }
        let multiplier = self.int(ty, multiplier as i64);
        Some(self.node(kind, ty, &[value, multiplier]))
    }
}

/// What gives 1 when it is multiplied by `odd`, modulo any power of two.
fn inverse(odd: i64) -> i64 {
    // Each step of Newton's method doubles the number of correct bits, from three.
    let refine =
        |inverse: i64, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse)));
    (0..5).fold(odd, refine)
}

/// The smallest `(multiplier, shift)` for which `x * multiplier >> (bits + shift)` is `x / divisor`
/// for every `x` of `precision` bits. The divisor is below 2^63 and no power of two.
fn reciprocal(divisor: u64, bits: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = 0;
    loop {
        let power = 1u128 << (bits + shift);
        let multiplier = power.div_ceil(divisor);
        if multiplier * divisor - power <= power >> precision {
            return (multiplier, shift);
        }
        shift += 1;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reciprocals_divide_every_small_number() {
        for divisor in (3..512u64).filter(|divisor| !divisor.is_power_of_two()) {
            for precision in [7, 9, 10] {
                let (multiplier, shift) = super::reciprocal(divisor, 10, precision);
                for x in 0..1u128 << precision {
                    assert_eq!((x * multiplier) >> (10 + shift), x / u128::from(divisor));
                }
            }
        }
    }
}
