//! Two's-complement integers of any width. Up to 128 bits they are inline and never allocate.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

/// An integer of `bits` bits. Arithmetic wraps, and both operands must have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WideInt {
    bits: u32,
    digits: Digits,
}

/// Always zero-extended, and `Large` exactly when the width is above 128.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    Small([u64; 2]),
    Large(Arc<BigUint>),
}

/// The low `bits` bits set, for `bits` up to 64.
#[inline]
pub const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 {
        u64::MAX
    } else {
        (1 << bits) - 1
    }
}

/// The low `bits` bits of `value` read as a signed number, for `bits` from 1 to 64.
#[inline]
pub const fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

impl WideInt {
    /// `value`, truncated or zero-extended.
    #[inline]
    pub fn new(bits: u32, value: u128) -> Self {
        if bits > 128 {
            return WideInt {
                bits,
                digits: Digits::Large(Arc::new(value.into())),
            };
        }
        let value = value & u128::MAX >> (128 - bits);
        WideInt {
            bits,
            digits: Digits::Small([value as u64, (value >> 64) as u64]),
        }
    }

    /// `value`, truncated or sign-extended.
    #[inline]
    pub fn signed(bits: u32, value: i128) -> Self {
        if bits > 128 {
            Self::from_big(bits, value.into())
        } else {
            Self::new(bits, value as u128)
        }
    }

    /// `value` modulo two to the power of `bits`.
    pub fn from_big(bits: u32, value: BigInt) -> Self {
        let (_, low) = (value & ((BigInt::from(1) << bits) - 1u8)).into_parts();
        match u128::try_from(&low) {
            Ok(small) if bits <= 128 => Self::new(bits, small),
            _ => WideInt {
                bits,
                digits: Digits::Large(Arc::new(low)),
            },
        }
    }

    pub fn from_le_bytes(bits: u32, bytes: &[u8]) -> Self {
        if bytes.len() > 16 {
            return Self::from_big(bits, BigUint::from_bytes_le(bytes).into());
        }
        Self::new(
            bits,
            bytes
                .iter()
                .rev()
                .fold(0, |high, &byte| high << 8 | u128::from(byte)),
        )
    }

    pub fn zero(bits: u32) -> Self {
        Self::new(bits, 0)
    }

    pub fn all_ones(bits: u32) -> Self {
        Self::signed(bits, -1)
    }

    /// Only bit `index` set.
    pub fn single_bit(bits: u32, index: u32) -> Self {
        Self::new(bits, 1).shl(index)
    }

    pub fn signed_min(bits: u32) -> Self {
        Self::single_bit(bits, bits - 1)
    }

    pub fn signed_max(bits: u32) -> Self {
        Self::signed_min(bits).not()
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The 64 bits from bit `64 * index`, zero past the end.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        match &self.digits {
            Digits::Small(words) => words.get(index).copied().unwrap_or(0),
            Digits::Large(value) => value.iter_u64_digits().nth(index).unwrap_or(0),
        }
    }

    #[inline]
    pub fn low_u128(&self) -> u128 {
        u128::from(self.word(1)) << 64 | u128::from(self.word(0))
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        (self.bits - self.leading_zeros() <= 64).then(|| self.word(0))
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            ..=64 => Some(sign_extend(self.word(0), self.bits)),
            _ => i64::try_from(self.to_big_signed()).ok(),
        }
    }

    pub fn to_big(&self) -> BigInt {
        match &self.digits {
            Digits::Small(_) => self.low_u128().into(),
            Digits::Large(value) => BigUint::clone(value).into(),
        }
    }

    pub fn to_big_signed(&self) -> BigInt {
        self.to_big() - (BigInt::from(self.is_negative()) << self.bits)
    }

    /// As many bytes as the width needs, lowest first.
    pub fn le_bytes(&self) -> impl Iterator<Item = u8> + '_ {
        (0..)
            .flat_map(|index| self.word(index).to_le_bytes())
            .take(self.bits.div_ceil(8) as usize)
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.word(index as usize / 64) >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.bits - 1)
    }

    pub fn is_zero(&self) -> bool {
        self.leading_zeros() == self.bits
    }

    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.bits
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => self.low_u128().leading_zeros() - (128 - self.bits),
            Digits::Large(value) => self.bits - value.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => self.low_u128().trailing_zeros().min(self.bits),
            Digits::Large(value) => value
                .trailing_zeros()
                .map_or(self.bits, |count| count as u32),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.digits {
            Digits::Small(_) => self.low_u128().count_ones(),
            Digits::Large(value) => value.count_ones() as u32,
        }
    }

    /// Truncates or zero-extends.
    pub fn resize(&self, bits: u32) -> Self {
        match &self.digits {
            Digits::Small(_) => Self::new(bits, self.low_u128()),
            Digits::Large(_) => Self::from_big(bits, self.to_big()),
        }
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(&self, bits: u32) -> Self {
        match &self.digits {
            Digits::Small(_) => Self::signed(bits, self.small_signed()),
            Digits::Large(_) => Self::from_big(bits, self.to_big_signed()),
        }
    }

    fn small_signed(&self) -> i128 {
        (self.low_u128() << (128 - self.bits)) as i128 >> (128 - self.bits)
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(u128, u128) -> u128,
        large: fn(BigInt, BigInt) -> BigInt,
    ) -> Self {
        debug_assert_eq!(self.bits, other.bits);
        match self.bits {
            ..=128 => Self::new(self.bits, small(self.low_u128(), other.low_u128())),
            _ => Self::from_big(self.bits, large(self.to_big(), other.to_big())),
        }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_sub, |a, b| a - b)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.combine(other, u128::wrapping_mul, |a, b| a * b)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.bits))
    }

    pub fn neg(&self) -> Self {
        Self::zero(self.bits).sub(self)
    }

    /// The magnitude, to be read as unsigned.
    pub fn abs(&self) -> Self {
        if self.is_negative() {
            self.neg()
        } else {
            self.clone()
        }
    }

    /// The unsigned quotient and remainder; `None` for a divisor of zero.
    pub fn div_rem(&self, divisor: &Self) -> Option<(Self, Self)> {
        let quotient =
            (!divisor.is_zero()).then(|| self.combine(divisor, |a, b| a / b, |a, b| a / b))?;
        let remainder = self.sub(&quotient.mul(divisor));
        Some((quotient, remainder))
    }

    /// The signed quotient, which wraps, and remainder; `None` for a divisor of zero.
    pub fn div_rem_signed(&self, divisor: &Self) -> Option<(Self, Self)> {
        let (quotient, remainder) = self.abs().div_rem(&divisor.abs())?;
        let negate = |value: Self, negative: bool| if negative { value.neg() } else { value };
        let signs_differ = self.is_negative() != divisor.is_negative();
        Some((
            negate(quotient, signs_differ),
            negate(remainder, self.is_negative()),
        ))
    }

    /// Like the other shifts, this shifts everything out when `amount` reaches the width.
    pub fn shl(&self, amount: u32) -> Self {
        match self.bits {
            ..=128 => Self::new(self.bits, self.low_u128().unbounded_shl(amount)),
            bits => Self::from_big(bits, self.to_big() << amount.min(bits)),
        }
    }

    pub fn lshr(&self, amount: u32) -> Self {
        match self.bits {
            ..=128 => Self::new(self.bits, self.low_u128().unbounded_shr(amount)),
            bits => Self::from_big(bits, self.to_big() >> amount),
        }
    }

    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() {
            self.not().lshr(amount).not()
        } else {
            self.lshr(amount)
        }
    }

    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        match (&self.digits, &other.digits) {
            (Digits::Large(a), Digits::Large(b)) => a.cmp(b),
            _ => self.low_u128().cmp(&other.low_u128()),
        }
    }

    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        other
            .is_negative()
            .cmp(&self.is_negative())
            .then_with(|| self.cmp_unsigned(other))
    }
}

/// The signed value in decimal.
impl fmt::Display for WideInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bits {
            ..=128 => write!(f, "{}", self.small_signed()),
            _ => write!(f, "{}", self.to_big_signed()),
        }
    }
}

impl fmt::Debug for WideInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_and_allocated_widths_agree_with_machine_arithmetic() {
        let samples = [-1000i64, -7, -1, 1, 3, 640];
        for bits in [33, 64, 128, 129, 300] {
            for (a, b) in samples.iter().flat_map(|&a| samples.map(|b| (a, b))) {
                let (x, y) = (
                    WideInt::signed(bits, a.into()),
                    WideInt::signed(bits, b.into()),
                );
                let (quotient, remainder) = x.div_rem_signed(&y).unwrap();
                let got = [
                    x.add(&y),
                    x.mul(&y),
                    x.xor(&y),
                    x.ashr(2),
                    quotient,
                    remainder,
                ];
                let expected = [a + b, a * b, a ^ b, a >> 2, a / b, a % b];
                assert_eq!(
                    got.map(|value| value.to_i64().unwrap()),
                    expected,
                    "i{bits} {a} {b}"
                );
                assert_eq!(x.cmp_signed(&y), a.cmp(&b));
                assert_eq!(x.resize_signed(500).resize(bits), x);
            }
        }
    }
}
