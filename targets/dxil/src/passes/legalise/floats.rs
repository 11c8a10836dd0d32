//! Spells out `fneg` and the floating-point intrinsics that DXIL lacks.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use rcc_ir::FloatPredicate::*;
use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use crate::bits;
use crate::emit::{Emitter, Values};
use crate::shader::is_legal;

pub fn expand(e: &Emitter, inst: Value) -> Result<Option<Value>> {
    let operands: Values = e.operands(inst).iter().map(|&x| e.defined(x)).collect();
    let is_float = |&&x: &&Value| e.ty(x).is_float() && is_legal(e.ty(x), true);
    let Some(&x) = operands.first().filter(is_float) else {
        return Ok(None);
    };
    let result = e.ty(inst);
    Ok(Some(match e.op(inst) {
        Op::FNeg => e.neg(x),
        Op::FCmp(predicate @ (True | False)) => e.int(result, (predicate == True).into()),
        Op::Cast(CastOp::FpToUi | CastOp::FpToSi) if result == Type::I1 => {
            e.resize(e.cast(CastOp::FpToSi, x, Type::I32), result)
        }
        Op::Intrinsic(intrinsic, _) => {
            return call(e, intrinsic, result, x, operands[operands.len() - 1]);
        }
        _ => return Ok(None),
    }))
}

fn call(
    e: &Emitter,
    intrinsic: Intrinsic,
    result: Type,
    x: Value,
    y: Value,
) -> Result<Option<Value>> {
    let unary = |intrinsic, x| e.intrinsic(intrinsic, &[x]);
    Ok(Some(match intrinsic {
        Exp => unary(Exp2, e.fmul(x, LOG2_E)),
        Exp10 => unary(Exp2, e.fmul(x, LOG2_10)),
        Log => e.fmul(unary(Log2, x), LN_2),
        Log10 => e.fmul(unary(Log2, x), LOG10_2),
        Pow => power(e, x, y),
        Powi => integer_power(e, x, y),
        Atan2 => angle(e, x, y)?,
        CopySign => with_sign(e, unary(Fabs, x), y)?,
        Canonicalize => e.fmul(x, 1.0),
        Round => {
            // The greatest number below a half.
            let precision = e.ty(x).float_kind().map_or(0, FloatKind::precision);
            let nudge = e.float(e.ty(x), 0.5 - 0.5f64.powi(precision as i32 + 1));
            unary(Trunc, e.fadd(x, with_sign(e, nudge, x)?))
        }
        LRound | LLRound => e.cast(CastOp::FpToSi, unary(Round, x), result),
        LRint | LLRint => e.cast(CastOp::FpToSi, unary(Rint, x), result),
        Minimum | Maximum => extreme(e, intrinsic == Minimum, x, y)?,
        SinCos => e.assemble(result, &[unary(Sin, x), unary(Cos, x)]),
        Modf => {
            let whole = unary(Trunc, x);
            let rest = e.select(e.fcmp(Oeq, whole, x), e.zero(e.ty(x)), e.fsub(x, whole));
            e.assemble(result, &[e.intrinsic(CopySign, &[rest, x]), whole])
        }
        Ldexp => scale(e, x, y)?,
        Frexp => decompose(e, result, x),
        FpToSiSat | FpToUiSat => saturate(e, intrinsic == FpToSiSat, x, result),
        IsFpClass => classify(e, x, e.as_signed(y).unwrap_or(0)),
        _ => return Ok(None),
    }))
}

/// Whether the sign bit is set.
fn is_negative(e: &Emitter, x: Value) -> Result<Value> {
    let top = bits::extract(e, &[x], i64::from(e.ty(x).bits()) - 32, Type::I32)?;
    Ok(e.icmp(IntPredicate::Slt, top, 0))
}

fn with_sign(e: &Emitter, magnitude: Value, sign: Value) -> Result<Value> {
    let ty = e.ty(magnitude);
    let mut words = bits::repack(e, &[magnitude], word_types(ty))?;
    let last = words.len() - 1;
    let top = e.ty(words[last]);
    let sign = bits::extract(e, &[sign], (ty.bits() - top.bits()).into(), top)?;
    words[last] = e.or(words[last], e.and(sign, 1i64 << (top.bits() - 1)));
    bits::extract(e, &words, 0, ty)
}

fn word_types(ty: Type) -> impl Iterator<Item = Type> {
    std::iter::repeat_n(
        Type::int(ty.bits().min(32)),
        ty.bits().div_ceil(32) as usize,
    )
}

/// HLSL's `pow`, which clang marks `afn`, is not defined for a negative base. LLVM's is.
fn power(e: &Emitter, base: Value, exponent: Value) -> Value {
    let plain = |base| e.intrinsic(Exp2, &[e.fmul(e.intrinsic(Log2, &[base]), exponent)]);
    let ty = e.ty(base);
    if exponent == e.float(ty, 2.0) {
        return e.fmul(base, base);
    }
    if e.has_flags(Flags::AFN) {
        return plain(base);
    }
    let is_whole = |x| e.fcmp(Oeq, e.intrinsic(Trunc, &[x]), x);
    let magnitude = plain(e.intrinsic(Fabs, &[base]));
    let signed = e.select(is_whole(e.fmul(exponent, 0.5)), magnitude, e.neg(magnitude));
    let of_negative = e.select(is_whole(exponent), signed, f64::NAN);
    let value = e.select(e.fcmp(Olt, base, 0.0), of_negative, magnitude);
    let is_one = e.or(e.fcmp(Oeq, exponent, 0.0), e.fcmp(Oeq, base, 1.0));
    e.select(is_one, e.float(ty, 1.0), value)
}

fn integer_power(e: &Emitter, base: Value, exponent: Value) -> Value {
    let one = e.float(e.ty(base), 1.0);
    let Some(count) = e.as_signed(exponent) else {
        let times = e.cast(CastOp::SiToFp, exponent, e.ty(base));
        let magnitude = e.intrinsic(Pow, &[e.intrinsic(Fabs, &[base]), times]);
        let is_flipped = e.and(e.fcmp(Olt, base, 0.0), e.resize(exponent, Type::I1));
        let value = e.select(is_flipped, e.neg(magnitude), magnitude);
        return e.select(e.icmp(IntPredicate::Eq, exponent, 0), one, value);
    };
    let bits = (0..count.unsigned_abs().checked_ilog2().unwrap_or(0)).rev();
    let product = bits.fold(base, |product, bit| match count.unsigned_abs() >> bit & 1 {
        0 => e.fmul(product, product),
        _ => e.fmul(e.fmul(product, product), base),
    });
    match count {
        0 => one,
        1.. => product,
        _ => e.fdiv(one, product),
    }
}

/// The arctangent of `y / x`, in the quadrant of the point.
fn angle(e: &Emitter, y: Value, x: Value) -> Result<Value> {
    let ty = e.ty(x);
    let slope = e.select(e.fcmp(Oeq, y, 0.0), y, e.fdiv(y, x));
    let near = e.intrinsic(Atan, &[slope]);
    let far = e.fadd(near, with_sign(e, e.float(ty, PI), y)?);
    Ok(e.select(is_negative(e, x)?, far, near))
}

/// Unlike DXIL's minimum and maximum, these pass on a NaN, and put -0 below 0.
fn extreme(e: &Emitter, is_least: bool, x: Value, y: Value) -> Result<Value> {
    let plain = e.intrinsic(if is_least { MinNum } else { MaxNum }, &[x, y]);
    let (if_negative, if_positive) = if is_least { (x, y) } else { (y, x) };
    let of_equals = e.select(is_negative(e, x)?, if_negative, if_positive);
    let ordered = e.select(e.fcmp(Oeq, x, y), of_equals, plain);
    Ok(e.select(e.fcmp(Uno, x, y), e.fadd(x, y), ordered))
}

/// The number of bits below the exponent, and the exponent's bias.
fn format(ty: Type) -> (i64, i64) {
    let kind = ty.float_kind().unwrap_or(FloatKind::Single);
    (
        i64::from(kind.precision()) - 1,
        (1 << (kind.exponent_bits() - 1)) - 1,
    )
}

/// Three factors that are normal numbers reach from the least number to past the greatest.
fn scale(e: &Emitter, mut x: Value, mut exponent: Value) -> Result<Value> {
    let (ty, (fraction_bits, bias)) = (e.ty(x), format(e.ty(x)));
    exponent = e.resize_signed(exponent, Type::int(e.ty(exponent).bits().max(32)));
    let limits = [1 - bias, bias].map(|limit| e.int(e.ty(exponent), limit));
    for _ in 0..3 {
        let step = e.intrinsic(
            SMin,
            &[e.intrinsic(SMax, &[exponent, limits[0]]), limits[1]],
        );
        let field = e.resize(e.add(step, bias), Type::I32);
        x = e.fmul(x, bits::extract(e, &[field], -fraction_bits, ty)?);
        exponent = e.sub(exponent, step);
    }
    Ok(x)
}

fn decompose(e: &Emitter, result: Type, x: Value) -> Value {
    let (ty, (fraction_bits, bias)) = (e.ty(x), format(e.ty(x)));
    let exponent_type = e
        .module
        .types
        .member(result, 1)
        .map_or(Type::I32, |member| member.0);
    let is_tiny = e.fcmp(Olt, e.intrinsic(Fabs, &[x]), 2f64.powi(1 - bias as i32));
    let normal = e.select(is_tiny, e.fmul(x, 2f64.powi(fraction_bits as i32)), x);
    let bits = e.bitcast(normal, Type::int(ty.bits()));
    let field_mask = (2 * bias + 1) << fraction_bits;
    let field = e.and(bits, field_mask);
    let fraction = e.bitcast(e.or(e.xor(bits, field), (bias - 1) << fraction_bits), ty);
    let excess = e.select(
        is_tiny,
        e.int(e.ty(bits), bias - 1 + fraction_bits),
        bias - 1,
    );
    let exponent = e.resize_signed(e.sub(e.lshr(field, fraction_bits), excess), exponent_type);
    let is_special = e.or(
        e.icmp(IntPredicate::Eq, field, 0),
        e.icmp(IntPredicate::Eq, field, field_mask),
    );
    let members = [
        e.select(is_special, x, fraction),
        e.select(is_special, e.zero(exponent_type), exponent),
    ];
    e.assemble(result, &members)
}

fn saturate(e: &Emitter, is_signed: bool, x: Value, result: Type) -> Value {
    let greatest = e.lshr(e.int(result, -1), i64::from(is_signed));
    let beyond = 2f64.powi(result.bits() as i32 - i32::from(is_signed));
    let (cast, lowest) = if is_signed {
        (CastOp::FpToSi, -beyond)
    } else {
        (CastOp::FpToUi, 0.0)
    };
    let value = e.select(e.fcmp(Oge, x, beyond), greatest, e.cast(cast, x, result));
    let value = e.select(e.fcmp(Ole, x, lowest), e.xor(greatest, -1), value);
    e.select(e.fcmp(Uno, x, x), e.zero(result), value)
}

/// Each class is a range of the bits.
fn classify(e: &Emitter, x: Value, classes: i64) -> Value {
    let (ty, (fraction_bits, bias)) = (e.ty(x), format(e.ty(x)));
    let bits = e.bitcast(x, Type::int(ty.bits()));
    let (sign, normal) = (1i64 << (ty.bits() - 1), 1i64 << fraction_bits);
    let (infinity, magnitude) = ((2 * bias + 1) << fraction_bits, e.and(bits, !sign));
    let quiet = infinity + normal / 2;
    // Zero, subnormal, normal and infinite: the positive classes go up from bit 6, the others down.
    let sizes = [
        (0, 1),
        (1, normal - 1),
        (normal, infinity - normal),
        (infinity, 1),
    ];
    let mut ranges = vec![
        (0, magnitude, infinity + 1, normal / 2 - 1),
        (1, magnitude, quiet, normal / 2),
    ];
    for (step, (start, count)) in sizes.into_iter().enumerate() {
        ranges.extend([
            (6 + step, bits, start, count),
            (5 - step, bits, start | sign, count),
        ]);
    }
    let wanted = ranges
        .into_iter()
        .filter(|range| classes >> range.0 & 1 != 0);
    wanted.fold(e.zero(Type::I1), |any, (_, value, start, count)| {
        e.or(any, e.icmp(IntPredicate::Ult, e.sub(value, start), count))
    })
}
