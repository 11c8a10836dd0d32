//! Which operations SSE2-level x86-64 has instructions for, and what becomes of the others.

use iced_x86::Code;
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};

use crate::lower::{ShufflePlan, lanewise_code};

#[inline]
pub fn action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    let from = operands.first().map_or(ty, |&first| dag.ty(first));
    match kind {
        Kind::Load(_) if ty == Type::I1 => Expand,
        Kind::Store(_) if from == Type::I1 => Expand,
        Kind::FCmp(FloatPredicate::False | FloatPredicate::True) => Expand,
        Kind::Select if from.is_vector() => Expand,
        Kind::Shuffle(mask) => ShufflePlan::find(dag, ty, mask, operands).map_or(Expand, |_| Legal),
        Kind::Cast(op) => cast_action(op, from, ty),
        Kind::Binary(_)
        | Kind::FNeg
        | Kind::ICmp(_)
        | Kind::FCmp(_)
        | Kind::Intrinsic(_)
        | Kind::Overflow { .. }
        | Kind::MulHigh { .. } => match from {
            _ if from.is_int() => integer_action(kind, from, operands),
            _ if operands.iter().any(|&operand| dag.ty(operand).is_vector()) => {
                vector_action(dag, kind, ty, operands)
            }
            _ => float_action(kind, from),
        },
        _ => Legal,
    }
}

#[inline]
fn integer_action(kind: Kind, ty: Type, operands: &[Node]) -> Action {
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

fn float_action(kind: Kind, ty: Type) -> Action {
    match kind {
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

fn vector_action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    use Intrinsic::*;
    if !ty.is_vector() {
        return Expand;
    }
    let from = dag.ty(operands[0]);
    if from.has_floats() {
        return match float_action(kind, from.scalar()) {
            action @ (Legal | Expand) => action,
            _ => Unroll,
        };
    }
    let bits = from.scalar_bits();
    match kind {
        _ if lanewise_code(kind, from) != Code::INVALID => Legal,
        Kind::Binary(Mul) if bits == 8 => Promote(Type::I16.vector(16)),
        Kind::Binary(Mul) | Kind::ICmp(_) => Legal,
        Kind::Binary(op) if op.is_shift() && dag.as_splat(operands[1]).is_some() => Legal,
        Kind::Binary(op) if op.is_shift() && bits > 8 && dag.splatted(operands[1]).is_some() => {
            Legal
        }
        Kind::MulHigh { signed: false } if bits == 32 => Legal,
        Kind::MulHigh { .. } if bits == 8 => Promote(Type::I16.vector(16)),
        Kind::Intrinsic(SShlSat | UShlSat | SMulFix | UMulFix | SMulFixSat | UMulFixSat) => Unroll,
        Kind::Intrinsic(_) => Expand,
        _ => Unroll,
    }
}

fn cast_action(op: CastOp, from: Type, to: Type) -> Action {
    use CastOp::*;
    let (integer, float) = if from.has_ints() {
        (from, to)
    } else {
        (to, from)
    };
    match op {
        Trunc | ZExt | SExt | Bitcast => Legal,
        SiToFp | FpToSi if from.is_vector() && float.scalar() == Type::F32 => Legal,
        UiToFp | FpToUi if from.is_vector() && float.scalar() == Type::F32 => Expand,
        _ if from.is_vector() => Unroll,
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
        _ => Expand,
    }
}
