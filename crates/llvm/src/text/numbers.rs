//! Parses integer and floating-point literals.

use num_bigint::BigInt;
use rcc_ir::*;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::Result;
use super::cursor::Cursor;

/// More digits than the widest integer has.
const MAX_DIGITS: usize = 20_000;

impl Cursor<'_> {
    /// A decimal literal whose magnitude fits in 64 bits: the common case.
    #[inline]
    pub fn small_integer(&mut self) -> Option<i128> {
        let negative = self.peek() == b'-';
        let magnitude = i128::from(self.number_after(negative.into())?);
        Some(if negative { -magnitude } else { magnitude })
    }

    /// Any integer literal, truncated to `bits` bits as LLVM does.
    pub fn integer(&mut self, bits: u32) -> Result<WideInt> {
        if let Some(value) = self.small_integer() {
            return Ok(WideInt::signed(bits, value));
        }
        let value = self.keyword(|word| match word {
            b"true" if bits == 1 => Some(1.into()),
            b"false" if bits == 1 => Some(0.into()),
            _ if word.len() > MAX_DIGITS => None,
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            [b's', b'0', b'x', digits @ ..] => {
                // The highest set bit is the sign.
                let value = BigInt::parse_bytes(digits, 16)?;
                let sign = BigInt::from(value.bits() > 0) << value.bits();
                Some(value - sign)
            }
            _ => BigInt::parse_bytes(word, 10),
        });
        let value = value.ok_or_else(|| self.expected(format_args!("a value of type i{bits}")))?;
        Ok(WideInt::from_big(bits, value))
    }

    pub fn float(&mut self, kind: FloatKind) -> Result<WideInt> {
        let start = *self;
        let mut literal = String::new();
        // A plus sign is no part of a word, but may lead the number or its exponent.
        while let byte @ (b'+' | b'-' | b'.' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z') =
            self.peek_at(literal.len())
        {
            literal.push(byte.into());
        }
        self.advance(literal.len());
        let name = kind.name();
        let bits = match exact_bits(&literal, kind) {
            Some(bits) => bits,
            None => {
                let double = double_bits(&literal)
                    .ok_or_else(|| start.expected(format_args!("a value of type {name}")))?;
                from_double(double, kind).ok_or_else(|| {
                    start.error(format_args!("{name} cannot hold this number exactly"))
                })?
            }
        };
        Ok(WideInt::new(kind.bits(), bits))
    }
}

/// The hexadecimal forms that spell a format's own bits.
fn exact_bits(literal: &str, kind: FloatKind) -> Option<u128> {
    let prefix = match kind {
        FloatKind::Half => "0xH",
        FloatKind::BFloat => "0xR",
        FloatKind::X87 => "0xK",
        FloatKind::Quad => "0xL",
        FloatKind::Single | FloatKind::Double => return None,
    };
    let digits = literal.strip_prefix(prefix)?;
    let is_whole =
        kind.bits() == 16 && digits.len() < 4 || digits.len() == kind.bits() as usize / 4;
    let bits = u128::from_str_radix(digits, 16).ok().filter(|_| is_whole)?;
    // The low half of an fp128 is written first.
    Some(bits.rotate_left(if kind == FloatKind::Quad { 64 } else { 0 }))
}

fn double_bits(literal: &str) -> Option<u64> {
    match literal.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if literal.contains('.') => literal.parse().ok().map(f64::to_bits),
        None => None,
    }
}

/// The double with these bits in the format `kind`, if that holds it exactly.
fn from_double(bits: u64, kind: FloatKind) -> Option<u128> {
    fn convert<To: Float>(bits: u64) -> Option<u128>
    where
        Double: FloatConvert<To>,
    {
        let mut inexact = false;
        let converted: To = Double::from_bits(bits.into()).convert(&mut inexact).value;
        (!inexact).then(|| converted.to_bits())
    }
    match kind {
        FloatKind::Double => Some(bits.into()),
        // A conversion would make a signalling NaN quiet.
        FloatKind::Single if f64::from_bits(bits).is_nan() => {
            let narrowed = (bits >> 63) << 31 | (bits >> 29) & 0x7fff_ffff;
            (bits.trailing_zeros() >= 29).then_some(narrowed.into())
        }
        FloatKind::Single => convert::<Single>(bits),
        FloatKind::Half => convert::<Half>(bits),
        FloatKind::BFloat => convert::<BFloat>(bits),
        FloatKind::X87 => convert::<X87DoubleExtended>(bits),
        FloatKind::Quad => convert::<Quad>(bits),
    }
}
