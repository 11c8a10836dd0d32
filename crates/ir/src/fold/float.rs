//! Floating-point arithmetic in software, on the bits of any format, rounding to nearest.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Category, Float, FloatConvert, Round as Rounding, Status};

use crate::{BinaryOp, Constant, FloatKind, Intrinsic, Type, WideInt};

/// Evaluates `$body` with `$format` standing for the software float of `$kind`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!($kind, $format => $body; Half Half, BFloat BFloat, Single Single,
            Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $soft:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $soft;
                $body
            })*
        }
    };
}

fn decode<F: Float>(bits: &WideInt) -> F {
    F::from_bits(bits.low_u128())
}

fn encode<F: Float>(value: F) -> WideInt {
    WideInt::new(F::BITS as u32, value.to_bits())
}

pub(super) fn binary(kind: FloatKind, op: BinaryOp, left: &WideInt, right: &WideInt) -> WideInt {
    with_format!(kind, F => encode(arithmetic::<F>(op, decode(left), decode(right))))
}

fn arithmetic<F: Float>(op: BinaryOp, left: F, right: F) -> F {
    let result = match op {
        BinaryOp::FAdd => left + right,
        BinaryOp::FSub => left - right,
        BinaryOp::FMul => left * right,
        BinaryOp::FDiv => left / right,
        _ => left.c_fmod(right),
    };
    result.value
}

pub(super) fn compare(kind: FloatKind, left: &WideInt, right: &WideInt) -> Option<Ordering> {
    with_format!(kind, F => decode::<F>(left).partial_cmp(&decode(right)))
}

/// Every format fits in a quad, so going through one rounds only once.
pub(super) fn convert(from: FloatKind, to: FloatKind, bits: &WideInt) -> WideInt {
    let exact: Quad = with_format!(from, F => decode::<F>(bits).convert(&mut false).value);
    with_format!(to, F => encode::<F>(exact.convert(&mut false).value))
}

/// Rounds towards zero, to at most 128 bits. The error holds the saturated result.
pub(super) fn to_int(
    kind: FloatKind,
    bits: &WideInt,
    width: u32,
    signed: bool,
) -> Result<WideInt, WideInt> {
    let exact: Quad = decode(&convert(kind, FloatKind::Quad, bits));
    let whole = exact.round_to_integral(Rounding::TowardZero).value;
    let result = match signed {
        true => whole.to_i128(128).map(|value| value as u128),
        false => whole.to_u128(128),
    };
    let wide = WideInt::new(128, result.value);
    let narrow = wide.resize(width);
    let restored = match signed {
        true => narrow.resize_signed(128),
        false => narrow.resize(128),
    };
    if !result.status.contains(Status::INVALID_OP) && restored == wide {
        return Ok(narrow);
    }
    Err(match (signed, whole.is_negative()) {
        _ if whole.is_nan() => WideInt::zero(width),
        (true, true) => WideInt::signed_min(width),
        (true, false) => WideInt::signed_max(width),
        (false, true) => WideInt::zero(width),
        (false, false) => WideInt::all_ones(width),
    })
}

/// Converts an integer of at most 128 bits.
pub(super) fn from_int(kind: FloatKind, value: &WideInt, signed: bool) -> WideInt {
    with_format!(kind, F => encode(match signed {
        true => F::from_i128(value.resize_signed(128).low_u128() as i128).value,
        false => F::from_u128(value.low_u128()).value,
    }))
}

/// `value` in each lane of the floating-point type `ty`.
pub fn float_from_f64(ty: Type, value: f64) -> Constant {
    let kind = ty.float_kind().expect("the type has floats");
    let bits = WideInt::new(64, value.to_bits().into());
    Constant::from_bits(ty.scalar(), convert(FloatKind::Double, kind, &bits)).splat(ty)
}

pub fn float_is_nan(kind: FloatKind, bits: &WideInt) -> bool {
    with_format!(kind, F => decode::<F>(bits).is_nan())
}

/// The reciprocal, if multiplying by it always gives the same as dividing by `bits`.
pub fn exact_inverse(kind: FloatKind, bits: &WideInt) -> Option<WideInt> {
    with_format!(kind, F => decode::<F>(bits).get_exact_inverse().map(encode))
}

/// The bit of `llvm.is.fpclass`'s mask that stands for this value.
pub(super) fn class(kind: FloatKind, bits: &WideInt) -> u32 {
    with_format!(kind, F => class_of(decode::<F>(bits)))
}

fn class_of<F: Float>(value: F) -> u32 {
    let magnitude = match value.category() {
        Category::NaN => return u32::from(!value.is_signaling()),
        Category::Zero => 0,
        Category::Normal if value.is_denormal() => 1,
        Category::Normal => 2,
        Category::Infinity => 3,
    };
    if value.is_negative() {
        5 - magnitude
    } else {
        6 + magnitude
    }
}

/// The fraction and exponent of a finite value.
pub(super) fn frexp(kind: FloatKind, bits: &WideInt) -> Option<(WideInt, i32)> {
    let mut exponent = 0;
    with_format!(kind, F => {
        let value = Some(decode::<F>(bits)).filter(|value| value.is_finite())?;
        Some((encode(value.frexp(&mut exponent)), exponent))
    })
}

/// An intrinsic whose result has the format of its first argument.
pub(super) fn intrinsic(kind: FloatKind, which: Intrinsic, args: &[WideInt]) -> Option<WideInt> {
    if which == Intrinsic::Sqrt {
        return square_root(kind, &args[0]);
    }
    with_format!(kind, F => evaluate::<F>(which, args).map(encode))
}

fn evaluate<F: Float>(which: Intrinsic, args: &[WideInt]) -> Option<F> {
    use Intrinsic::*;
    let x: F = decode(args.first()?);
    let argument = |index: usize| decode::<F>(&args[index]);
    let round = |mode| x.round_to_integral(mode).value;
    let one = F::from_u128(1).value;
    Some(match which {
        Fabs => x.abs(),
        CopySign => x.copy_sign(argument(1)),
        Floor => round(Rounding::TowardNegative),
        Ceil => round(Rounding::TowardPositive),
        Trunc => round(Rounding::TowardZero),
        Round => round(Rounding::NearestTiesToAway),
        Rint | NearbyInt | RoundEven => round(Rounding::NearestTiesToEven),
        Canonicalize if x.is_zero() || x.is_normal() || x.is_infinite() => x,
        Fma | FMulAdd => x.mul_add(argument(1), argument(2)).value,
        Minimum => x.minimum(argument(1)),
        Maximum => x.maximum(argument(1)),
        MinNum | MaxNum | MinimumNum | MaximumNum => {
            extreme_number(x, argument(1), matches!(which, MinNum | MinimumNum))?
        }
        Ldexp => x.scalbn(args[1].to_i64()?.clamp(-(1 << 20), 1 << 20) as i32),
        Powi => exact_power(x, args[1].to_i64()?.into())?,
        Pow if argument(1).is_integer() => exact_power(x, argument(1).to_i128(32).value)?,
        Exp2 if x.is_integer() => exact_power((one + one).value, x.to_i128(32).value)?,
        Sin | Tan | Asin | Atan | Sinh | Tanh if x.is_zero() => x,
        Cos | Cosh | Exp | Exp10 if x.is_zero() => one,
        Log | Log2 | Log10 | Acos if x == one => F::ZERO,
        _ => return None,
    })
}

/// The lesser or greater number. Targets disagree about signalling NaNs, so those are left alone.
fn extreme_number<F: Float>(x: F, y: F, least: bool) -> Option<F> {
    Some(match (x.is_nan(), y.is_nan()) {
        _ if x.is_signaling() || y.is_signaling() => return None,
        (true, _) => y,
        (_, true) => x,
        _ if least => x.minimum(y),
        _ => x.maximum(y),
    })
}

/// `base` to a small power, if no step rounds.
fn exact_power<F: Float>(base: F, exponent: i128) -> Option<F> {
    let exact = |result: rustc_apfloat::StatusAnd<F>| {
        (result.status == Status::OK && !result.value.is_nan()).then_some(result.value)
    };
    let one = F::from_u128(1).value;
    let steps = Some(exponent.unsigned_abs()).filter(|&steps| steps <= 128)?;
    let power = (0..steps).try_fold(one, |power, _| exact(power * base))?;
    if exponent < 0 {
        exact(one / power)
    } else {
        Some(power)
    }
}

/// Every host rounds a double's root correctly, and rounding that again to a format of less than
/// half its precision gives the same as rounding once.
fn square_root(kind: FloatKind, bits: &WideInt) -> Option<WideInt> {
    let double = (kind.bits() <= 64).then(|| convert(kind, FloatKind::Double, bits))?;
    let root = f64::from_bits(double.word(0)).sqrt();
    let root_bits = WideInt::new(64, root.to_bits().into());
    (!root.is_nan()).then(|| convert(FloatKind::Double, kind, &root_bits))
}
