//! Which operations the processor has instructions for, and what becomes of the others.

mod custom;
mod vectors;

pub use custom::lower;
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};
pub use vectors::lanewise_code;

use crate::features::Features;

#[inline]
pub fn action(features: Features, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    let from = operands.first().map_or(ty, |&first| dag.ty(first));
    if ty.is_vector() || from.is_vector() {
        return vectors::action(features, dag, kind, ty, operands);
    }
    match kind {
        Kind::Load(_) if ty == Type::I1 => Expand,
        Kind::Store(_) if from == Type::I1 => Expand,
        Kind::FCmp(FloatPredicate::False | FloatPredicate::True) => Expand,
        Kind::Cast(op) => cast_action(features, op, from, ty),
        _ if kind.is_arithmetic() => match from {
            _ if from.is_int() => integer_action(features, kind, from, operands),
            _ if operands.iter().any(|&operand| dag.ty(operand).is_vector()) => Expand,
            _ => float_action(features, kind, from),
        },
        _ => Legal,
    }
}

#[inline]
fn integer_action(features: Features, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    use Intrinsic::*;
    let bits = ty.scalar_bits();
    match kind {
        Kind::Binary(And | Or | Xor) => Legal,
        Kind::Binary(op) if op.is_division() => {
            if bits < 32 {
                Promote(Type::I32)
            } else {
                Expand
            }
        }
        Kind::Binary(_) | Kind::ICmp(_) => {
            if bits == 1 {
                Promote(Type::I8)
            } else {
                Legal
            }
        }
        Kind::MulHigh { .. } if bits < 64 => Promote(if bits < 32 { Type::I32 } else { Type::I64 }),
        Kind::MulHigh { .. } => Legal,
        Kind::Overflow { op, .. } if bits >= if op == Mul { 32 } else { 8 } => Legal,
        Kind::Intrinsic(Ctpop | Ctlz | Cttz | BitReverse) if bits < 32 => Promote(Type::I32),
        Kind::Intrinsic(Ctlz | Cttz | Bswap) => Legal,
        Kind::Intrinsic(Ctpop) if features.contains(Features::POPCNT) => Legal,
        Kind::Intrinsic(Abs) if bits >= 32 => Legal,
        Kind::Intrinsic(Fshl | Fshr) if bits >= 32 || bits >= 8 && operands[0] == operands[1] => {
            Legal
        }
        _ => Expand,
    }
}

fn is_compound_float_operation(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        FMulAdd | Canonicalize | IsFpClass | FpToSiSat | FpToUiSat
    ) || matches!(
        intrinsic,
        MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum
    )
}

fn float_action(features: Features, kind: Kind, ty: Type) -> Action {
    use Intrinsic::*;
    let has = |needed: Features| features.contains(needed) && matches!(ty, Type::F32 | Type::F64);
    match kind {
        Kind::Intrinsic(Fma | FMulAdd) if has(Features::FMA) => Legal,
        Kind::Intrinsic(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven)
            if has(Features::SSE41) =>
        {
            Legal
        }
        Kind::Intrinsic(Round) if has(Features::SSE41) => Custom,
        Kind::Intrinsic(Intrinsic::CopySign) if ty == Type::F80 => Expand,
        Kind::FNeg | Kind::Intrinsic(Intrinsic::Fabs | Intrinsic::CopySign) => Legal,
        Kind::Intrinsic(intrinsic) if is_compound_float_operation(intrinsic) => Expand,
        Kind::Intrinsic(Intrinsic::Fma) if ty.bits() == 16 => Promote(Type::F64),
        _ if ty.bits() == 16 => Promote(Type::F32),
        _ if ty == Type::F128 => Library,
        Kind::Binary(FAdd | FSub | FMul | FDiv)
        | Kind::FCmp(_)
        | Kind::Intrinsic(Intrinsic::Sqrt) => Legal,
        _ => Library,
    }
}

fn cast_action(features: Features, op: CastOp, from: Type, to: Type) -> Action {
    use CastOp::*;
    let (integer, float) = if from.has_ints() {
        (from, to)
    } else {
        (to, from)
    };
    match op {
        Trunc | ZExt | SExt | Bitcast => Legal,
        FpExt | FpTrunc
            if features.contains(Features::F16C)
                && matches!((from, to), (Type::F16, Type::F32) | (Type::F32, Type::F16)) =>
        {
            Legal
        }
        FpExt if from == Type::F16 && to == Type::F32 => Library,
        FpExt if from.bits() == 16 && to != Type::F32 => Promote(Type::F32),
        FpExt | FpTrunc if from == Type::BF16 || to == Type::BF16 => Expand,
        FpExt | FpTrunc if to == Type::F16 || from == Type::F128 || to == Type::F128 => Library,
        FpExt | FpTrunc => Legal,
        _ if float.bits() == 16 => Expand,
        _ if integer.bits() < 32 => Promote(Type::I32),
        _ if float == Type::F128 => Library,
        SiToFp | FpToSi => Legal,
        _ if integer.bits() == 32 => Promote(Type::I64),
        _ if features.contains(Features::AVX512F) && float != Type::F80 => Legal,
        _ => Expand,
    }
}
