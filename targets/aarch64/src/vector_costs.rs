//! What NEON operations cost, in about the instructions that selection makes of them.

use rcc_analysis::{
    Fusion, ShuffleKind, VectorUnit, averaged, cost_by_lane, is_constant_splat, is_free_scalar,
    is_splat, unextended, worked_vector,
};
use rcc_ir::BinaryOp::*;
use rcc_ir::Intrinsic::*;
use rcc_ir::*;

const BITS: u32 = 128;
const CALL: u32 = 20;
const DIVISION: u32 = 8;

pub struct Neon;

fn parts(ty: Type) -> u32 {
    ty.bits().div_ceil(BITS)
}

fn scalar_cost(function: &Function, inst: Value) -> u32 {
    match function.op(inst) {
        _ if is_free_scalar(function, inst) => 0,
        Op::Switch => function.operand_count(inst) as u32,
        Op::Binary(op)
            if op.is_division() && function.op(function.operand(inst, 1)).is_constant() =>
        {
            4
        }
        Op::Binary(op) if op.is_division() => DIVISION,
        Op::Intrinsic(SMin | SMax | UMin | UMax | Abs | Cttz, _) => 2,
        Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat | SCmp | UCmp | Ctpop, _) => 4,
        _ if function.ty(inst).is_float() => float_cost(function, inst).unwrap_or(CALL),
        _ => 1,
    }
}

/// For one register; `None` if it takes a call.
fn float_cost(function: &Function, inst: Value) -> Option<u32> {
    match function.op(inst) {
        Op::Binary(FRem) | Op::Intrinsic(Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow, _) => {
            None
        }
        Op::Binary(FDiv) | Op::Intrinsic(Sqrt, _) => Some(DIVISION),
        Op::Intrinsic(CopySign, _) => Some(3),
        _ => Some(1),
    }
}

/// For one register of integer lanes of `bits`; `None` if it is done lane by lane.
fn integer_cost(function: &Function, inst: Value, bits: u32) -> Option<u32> {
    let second = || function.operand(inst, 1);
    Some(match (function.op(inst), bits) {
        (Op::Binary(Mul), 64) => return None,
        (Op::Binary(LShr | AShr), _) => 1 + u32::from(!is_splat(function, second())),
        (Op::Binary(op), ..=32) if op.is_division() && is_constant_splat(function, second()) => {
            5 + u32::from(matches!(op, URem | SRem))
        }
        (Op::Binary(op), _) if op.is_division() => return None,
        (Op::Address { .. }, _) | (Op::Intrinsic(SMin | SMax | UMin | UMax, _), 64) => 2,
        (Op::Intrinsic(SMin | SMax | UMin | UMax | Abs | Bswap, _), _) => 1,
        (Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat, _), _)
        | (Op::Intrinsic(Ctlz, _), ..=32) => 1,
        (Op::Intrinsic(Ctpop, _), _) => 1 + (bits / 8).max(1).ilog2(),
        (Op::Intrinsic(BitReverse, _), _) => 2,
        (Op::Intrinsic(Fshl | Fshr | SCmp | UCmp | Cttz, _), _) => 4,
        (Op::Intrinsic(..), _) => return None,
        _ => 1,
    })
}

/// One instruction doubles or halves the lanes of each register that it makes.
fn resize_cost(from: Type, to: Type) -> u32 {
    let [first, last] = [from, to].map(|ty| ty.scalar_bits().max(8).ilog2());
    let made = if first < last {
        first + 1..last + 1
    } else {
        last..first
    };
    made.map(|log| parts(to.with_scalar(Type::int(1 << log))))
        .sum()
}

fn cast_cost(op: CastOp, from: Type, to: Type) -> Option<u32> {
    use CastOp::*;
    Some(match op {
        PtrToInt | IntToPtr | Bitcast => 0,
        _ if from.scalar() == Type::I1 || to.scalar() == Type::I1 => 2 * parts(from).max(parts(to)),
        ZExt | SExt | Trunc | FpExt | FpTrunc => resize_cost(from, to),
        _ if from.scalar() == Type::F16 || to.scalar() == Type::F16 => return None,
        _ if from.scalar() == Type::I64 && to.scalar() == Type::F32 => return None,
        _ => resize_cost(from, to) + parts(from).max(parts(to)),
    })
}

/// `ty` is the result's type. The shuffles of a group become part of its access.
fn shuffle_cost(kind: ShuffleKind, ty: Type) -> u32 {
    match kind {
        ShuffleKind::Join => 0,
        ShuffleKind::Splat => 1,
        ShuffleKind::Reverse => 2 * parts(ty),
        ShuffleKind::Splice | ShuffleKind::Field(..=4) | ShuffleKind::Interleave(..=4) => parts(ty),
        ShuffleKind::Field(factor) | ShuffleKind::Interleave(factor) => 2 * factor * parts(ty),
    }
}

/// `None` if it is done lane by lane. `ty` is the widest vector that it works on.
fn vector_cost(function: &Function, inst: Value, ty: Type) -> Option<u32> {
    let sized = |own: Type| {
        if own.has_pointers() {
            own.with_scalar(Type::I64)
        } else {
            own
        }
    };
    let own = sized(function.ty(inst));
    Some(match function.op(inst) {
        Op::Phi | Op::Freeze => 0,
        Op::Load(_) | Op::Store(_) => parts(ty) + u32::from(ty.bits() < 64),
        Op::ExtractElement | Op::InsertElement => 2,
        Op::Shuffle(_) => shuffle_cost(ShuffleKind::of(function, inst)?, own),
        Op::Intrinsic(intrinsic, _) if intrinsic.masked_address().is_some() => 8 * ty.lanes(),
        Op::Intrinsic(ActiveLaneMask, _) => 2 + 2 * parts(own.with_scalar(Type::I64)),
        Op::Intrinsic(ReduceFAdd, _) if !function.flags(inst).contains(Flags::REASSOC) => {
            2 * ty.lanes()
        }
        Op::Intrinsic(..) if !own.is_vector() => parts(ty) + 3,
        Op::Cast(op) => cast_cost(op, sized(function.ty(function.operand(inst, 0))), own)?,
        Op::Intrinsic(IsFpClass, _) => return None,
        _ if ty.has_floats() && !matches!(ty.scalar(), Type::F32 | Type::F64) => return None,
        _ if ty.has_floats() => parts(ty) * float_cost(function, inst)?,
        _ if ty.scalar() == Type::I1 => parts(ty.with_scalar(Type::I32)),
        _ => parts(ty) * integer_cost(function, inst, ty.scalar_bits())?,
    })
}

impl VectorUnit for Neon {
    fn register_bits(&self) -> u32 {
        BITS
    }

    fn registers(&self) -> u32 {
        32
    }

    fn cost(&self, function: &Function, inst: Value) -> u32 {
        let Some(ty) = worked_vector(function, inst, 64) else {
            return scalar_cost(function, inst);
        };
        let each = || {
            if ty.has_floats() {
                CALL
            } else {
                scalar_cost(function, inst)
            }
        };
        vector_cost(function, inst, ty).unwrap_or_else(|| cost_by_lane(function, inst, ty, each()))
    }

    fn fusion(&self, function: &Function, inst: Value) -> Option<Fusion> {
        let ty = Some(function.ty(inst)).filter(|ty| ty.is_vector())?;
        match function.op(inst) {
            Op::Cast(CastOp::Trunc) if ty.scalar_bits() <= 32 => {
                Some(Fusion::new(parts(ty), averaged(function, inst)?.0))
            }
            // The long forms extend both operands by themselves.
            Op::Binary(Add | Sub | Mul) if ty.scalar_bits() >= 16 => {
                let [left, right] = function.leading_operands(inst);
                let sources = [left, right].map(|side| unextended(function, side));
                let is_half =
                    |source: &Value| 2 * function.ty(*source).scalar_bits() == ty.scalar_bits();
                (function.op(left) == function.op(right) && sources.iter().all(is_half))
                    .then(|| Fusion::new(parts(ty), sources))
            }
            _ => None,
        }
    }

    fn branch_penalty(&self) -> u32 {
        2
    }

    fn has_gather(&self, _: Type, _: bool) -> bool {
        false
    }

    fn has_group(&self, _: Type, factor: u32, _: u32) -> bool {
        factor <= 4
    }

    fn least_align(&self, _: Type) -> Align {
        Align::ONE
    }

    fn best_align(&self, _: Type) -> Align {
        Align::ONE
    }

    fn multiplies_halves(&self, ty: Type) -> bool {
        ty.scalar_bits() == 64
    }

    fn max_interleave(&self) -> u32 {
        2
    }
}
