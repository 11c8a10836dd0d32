//! What the processor does with vectors of 64 and 128 bits.

use rcc_codegen::dag::{Dag, Kind, Layout, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, IntPredicate, Intrinsic, Type};

use super::custom::half_factors;
use super::float_action;
use crate::AArch64;
use crate::features::Features;

fn has_native_floats(ty: Type) -> bool {
    matches!(ty.scalar(), Type::F32 | Type::F64)
}

/// The optional operations.
pub fn offers(target: &AArch64, kind: Kind, ty: Type, from: Type) -> bool {
    use CastOp::*;
    let bits = from.scalar_bits();
    match kind {
        Kind::Convert(op) => {
            let sides = [from, ty];
            let is_step = ty.lanes() == from.lanes() && ty.bits() + from.bits() == 192;
            let is_float = |ty: &Type| ty.has_floats();
            is_step
                && match op {
                    ZExt | SExt | Trunc => true,
                    FpExt | FpTrunc => sides.iter().all(|ty| ty.scalar() != Type::BF16),
                    // Through a `double`, a long integer would be rounded twice.
                    SiToFp | UiToFp => ty.scalar() == Type::F64,
                    _ => {
                        sides.into_iter().filter(is_float).all(has_native_floats)
                            && bits >= 32
                            && ty.scalar_bits() >= 32
                    }
                }
        }
        Kind::Narrow(_) => bits > 8,
        Kind::Average { .. } | Kind::AbsDiff { .. } => bits < 64,
        Kind::SumLanes { .. } => bits < 64 && matches!(ty.bits(), 16 | 32 | 64),
        // A short vector in its container.
        Kind::LoadLanes(access) | Kind::StoreLanes(access) => {
            access.layout == Layout::Whole
                && ty.bits() == 64
                && u32::from(access.bits) < ty.scalar_bits()
                && !target.has(Features::STRICT_ALIGN)
        }
        _ => false,
    }
}

/// The result or the first operand is a vector.
pub(super) fn action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    let from = operands.first().map_or(ty, |&first| dag.ty(first));
    match kind {
        Kind::Shuffle(_) if from == ty => Legal,
        Kind::Shuffle(_) | Kind::Widen => Expand,
        Kind::SignBits => Custom,
        Kind::Cast(CastOp::Bitcast) => Legal,
        Kind::Cast(_) if from.scalar_bits() == ty.scalar_bits() => {
            if has_native_floats(from) || has_native_floats(ty) {
                Legal
            } else {
                Expand
            }
        }
        Kind::Cast(_) => Expand,
        Kind::Intrinsic(intrinsic) if !ty.is_vector() => reduction_action(intrinsic, from),
        Kind::Intrinsic(Intrinsic::ActiveLaneMask) => Expand,
        _ if kind.is_arithmetic() => match from.has_floats() {
            true => float_vector_action(kind, ty, from),
            false => integer_action(dag, kind, from, operands),
        },
        _ => Legal,
    }
}

fn reduction_action(intrinsic: Intrinsic, from: Type) -> Action {
    use Intrinsic::*;
    match intrinsic {
        ReduceAdd => Legal,
        ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax if from.scalar_bits() < 64 => Legal,
        ReduceFAdd | ReduceFMin | ReduceFMax | ReduceFMinimum | ReduceFMaximum
            if has_native_floats(from) =>
        {
            Legal
        }
        _ => Expand,
    }
}

fn float_vector_action(kind: Kind, ty: Type, from: Type) -> Action {
    use FloatPredicate::*;
    use Intrinsic::*;
    match kind {
        Kind::FCmp(Oeq | Ogt | Oge | Olt | Ole) if has_native_floats(from) => Legal,
        Kind::FCmp(_) if has_native_floats(from) => Custom,
        Kind::Intrinsic(LRound | LLRound | LRint | LLRint) => Unroll,
        Kind::Intrinsic(FpToSiSat | FpToUiSat) if ty.bits() != from.bits() => Expand,
        _ => match float_action(kind, ty.scalar(), from.scalar()) {
            action @ (Legal | Expand) => action,
            Promote(Type::F32) if ty.scalar() == Type::F16 => Promote(ty.with_scalar(Type::F32)),
            _ => Unroll,
        },
    }
}

fn integer_action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    use Intrinsic::*;
    let bits = ty.scalar_bits();
    match kind {
        Kind::Binary(op) if op.is_division() => Unroll,
        Kind::Binary(Mul) if bits == 64 => match half_factors(dag, operands) {
            Some((_, true)) => Legal,
            Some(_) => Custom,
            None => Unroll,
        },
        Kind::Binary(_) => Legal,
        Kind::MulHigh { .. } if bits < 64 => Promote(ty.with_scalar(Type::int(2 * bits))),
        Kind::ICmp(IntPredicate::Ne) if !dag.is_zeros(operands[1]) => Custom,
        Kind::ICmp(_) | Kind::Intrinsic(Abs | SAddSat | UAddSat | SSubSat | USubSat) => Legal,
        Kind::Intrinsic(Bswap | Ctpop | BitReverse) => Legal,
        Kind::Intrinsic(SMin | SMax | UMin | UMax | Ctlz) if bits < 64 => Legal,
        Kind::MulHigh { .. }
        | Kind::Intrinsic(SShlSat | UShlSat | SMulFix | UMulFix | SMulFixSat | UMulFixSat) => {
            Unroll
        }
        _ => Expand,
    }
}
