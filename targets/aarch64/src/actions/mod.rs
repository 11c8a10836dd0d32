//! Which operations the processor has instructions for, and what becomes of the others.

mod custom;
mod vectors;

pub use custom::lower;
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};
pub use vectors::offers;

use crate::AArch64;
use crate::features::Features;

#[inline]
pub fn action(target: &AArch64, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    let from = operands.first().map_or(ty, |&first| dag.ty(first));
    match kind {
        Kind::Load(memory) | Kind::Store(memory) => {
            let accessed = if ty == Type::VOID { from } else { ty };
            let is_unaligned = target.has(Features::STRICT_ALIGN)
                && 8 * memory.access.align.bytes() < accessed.bits().into();
            if accessed == Type::I1 || is_unaligned {
                Expand
            } else {
                Legal
            }
        }
        Kind::FCmp(FloatPredicate::False | FloatPredicate::True) => Expand,
        _ if ty.is_vector() || from.is_vector() => vectors::action(dag, kind, ty, operands),
        Kind::Cast(op) => cast_action(op, from, ty),
        _ if kind.is_arithmetic() => match from {
            _ if from.is_int() => integer_action(target, dag, kind, from, operands),
            _ if operands.iter().any(|&operand| dag.ty(operand).is_vector()) => Expand,
            _ => float_action(kind, ty, from),
        },
        _ => Legal,
    }
}

#[inline]
fn integer_action(target: &AArch64, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    use Intrinsic::*;
    let bits = ty.scalar_bits();
    match kind {
        Kind::Binary(And | Or | Xor) => Legal,
        Kind::Binary(Add | Sub | Mul | Shl) | Kind::Intrinsic(Bswap) if bits > 1 => Legal,
        Kind::Binary(_) | Kind::ICmp(_) | Kind::MulHigh { .. } if bits < 32 => Promote(Type::I32),
        Kind::Intrinsic(Ctpop | Ctlz | Cttz | BitReverse) if bits < 32 => Promote(Type::I32),
        Kind::Binary(URem | SRem) => Custom,
        Kind::MulHigh { .. } if bits == 32 => Promote(Type::I64),
        Kind::Binary(_) | Kind::ICmp(_) | Kind::MulHigh { .. } => Legal,
        Kind::Overflow { op, .. } if bits >= if op == Mul { 64 } else { 32 } => Legal,
        Kind::Intrinsic(Ctpop) if target.implicit_vectors => Custom,
        Kind::Intrinsic(Ctlz | Cttz | BitReverse | Abs) if bits >= 32 => Legal,
        Kind::Intrinsic(Fshl | Fshr)
            if bits >= 32 && (operands[0] == operands[1] || dag.as_int(operands[2]).is_some()) =>
        {
            Legal
        }
        _ => Expand,
    }
}

/// `from` is a scalar float.
fn float_action(kind: Kind, ty: Type, from: Type) -> Action {
    use Intrinsic::*;
    let is_native = matches!(from, Type::F32 | Type::F64);
    match kind {
        Kind::FCmp(FloatPredicate::One | FloatPredicate::Ueq) if is_native => Expand,
        Kind::Binary(FAdd | FSub | FMul | FDiv) | Kind::FCmp(_) | Kind::FNeg if is_native => Legal,
        Kind::Intrinsic(
            Fabs | Sqrt | Fma | FMulAdd | CopySign | MinNum | MaxNum | Minimum | Maximum | Floor
            | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven,
        ) if is_native => Legal,
        Kind::Intrinsic(FpToSiSat | FpToUiSat | LRound | LLRound | LRint | LLRint)
            if is_native && ty.scalar_bits() >= 32 =>
        {
            Legal
        }
        Kind::FNeg
        | Kind::Intrinsic(
            Fabs | CopySign | FMulAdd | Canonicalize | IsFpClass | FpToSiSat | FpToUiSat | MinNum
            | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum,
        ) => Expand,
        Kind::Intrinsic(Fma) if from.bits() == 16 => Promote(Type::F64),
        _ if from.bits() == 16 => Promote(Type::F32),
        _ => Library,
    }
}

fn cast_action(op: CastOp, from: Type, to: Type) -> Action {
    use CastOp::*;
    let (integer, float) = if from.has_ints() {
        (from, to)
    } else {
        (to, from)
    };
    let involves = |ty: Type| from == ty || to == ty;
    match op {
        Trunc | ZExt | SExt | Bitcast => Legal,
        FpExt
            if from.bits() == 16 && (to == Type::F128 || from == Type::BF16 && to != Type::F32) =>
        {
            Promote(Type::F32)
        }
        FpExt | FpTrunc if involves(Type::BF16) => Expand,
        FpExt | FpTrunc if involves(Type::F128) => Library,
        FpExt | FpTrunc => Legal,
        _ if float.bits() == 16 => Expand,
        _ if integer.bits() < 32 => Promote(Type::I32),
        _ if float == Type::F128 => Library,
        _ => Legal,
    }
}
