//! Constant folding: the result of an operation whose operands are all constants.
//!
//! A result may be more defined than the operation: flags are ignored, and `undef` is read as zero
//! where that gives an answer. Nothing depends on the host, so a transcendental function folds only
//! where its result is exact.

mod float;
mod int;
mod intrinsic;
mod memory;
mod pointer;

use smallvec::SmallVec;

pub use float::{exact_inverse, float_from_f64, float_is_nan};
pub use int::{binary as int_binary, compare as int_compare, small_binary, small_compare};
pub use memory::{constant_initializer, load, read, read_bytes};
pub use pointer::{global_size, is_non_null};

use crate::*;

/// What `inst` computes, if its operands are constants and the result is one.
#[inline]
pub fn instruction(module: &Module, function: &Function, inst: Value) -> Option<Constant> {
    let mut operands = function.operands(inst);
    let is_candidate = operands.len() > 0 && operands.all(|x| function.op(x).is_constant());
    is_candidate.then(|| of_constants(module, function, inst))?
}

fn of_constants(module: &Module, function: &Function, inst: Value) -> Option<Constant> {
    let operands = function.operands(inst);
    let operands: SmallVec<[Constant; 3]> =
        operands.filter_map(|x| function.as_constant(x)).collect();
    let ty = function.ty(inst);
    match function.op(inst) {
        Op::Shuffle(mask) => shuffle(module, ty, &operands, function.mask(mask)),
        op => operation(module, op, ty, &operands),
    }
}

/// The result, of type `ty`, of any operation but a shuffle.
pub fn operation(module: &Module, op: Op, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let types = &module.types;
    match (op, operands) {
        (Op::Freeze, [value]) => freeze(value),
        (Op::Select, [condition, if_true, if_false]) if !condition.ty.is_vector() => {
            select(condition, if_true, if_false)
        }
        (Op::Cast(CastOp::Bitcast), [value]) => memory::bitcast(types, value, ty),
        (Op::ExtractValue(index), [aggregate]) => aggregate.member(types, index.into()),
        (Op::InsertValue(index), [aggregate, member]) => {
            with_member(types, aggregate, index.into(), member)
        }
        (Op::ExtractElement, [vector, index]) => match lane_index(vector, index)? {
            Some(lane) => vector.member(types, lane),
            None => Some(Constant::poison(ty)),
        },
        (Op::InsertElement, [vector, element, index]) => match lane_index(vector, index)? {
            Some(lane) => with_member(types, vector, lane, element),
            None => Some(Constant::poison(ty)),
        },
        (Op::Load(access), [address]) if !access.volatile => match address.kind {
            ConstantKind::Global { id, offset } => load(module, id, offset, ty),
            _ => None,
        },
        (Op::Intrinsic(which, _), _) => intrinsic::call(module, which, ty, operands),
        (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), _)
        | (Op::Select | Op::Address { .. }, _) => {
            lane_by_lane(types, ty, operands, |ty, lane| scalar(module, op, ty, lane))
        }
        _ => None,
    }
}

/// The lanes of two vectors that `mask` picks.
pub fn shuffle(module: &Module, ty: Type, vectors: &[Constant], mask: &[i32]) -> Option<Constant> {
    let width = u64::from(vectors[0].ty.lanes());
    let pick = |&lane: &i32| match u64::try_from(lane) {
        Ok(lane) => vectors[(lane / width) as usize].member(&module.types, lane % width),
        Err(_) => Some(Constant::poison(ty.scalar())),
    };
    let lanes = mask.iter().map(pick).collect::<Option<_>>()?;
    Some(Constant::aggregate(ty, lanes))
}

/// Applies `fold` to scalars, or to each lane of vectors. Scalar operands go to every lane.
fn lane_by_lane(
    types: &Types,
    ty: Type,
    operands: &[Constant],
    fold: impl Fn(Type, &[Constant]) -> Option<Constant>,
) -> Option<Constant> {
    if !ty.is_vector() {
        return fold(ty, operands);
    }
    let fold_lane = |lane: u64| {
        let pick = |operand: &Constant| match operand.ty.is_vector() {
            true => operand.member(types, lane),
            false => Some(operand.clone()),
        };
        let scalars: SmallVec<[Constant; 3]> = operands.iter().map(pick).collect::<Option<_>>()?;
        fold(ty.scalar(), &scalars)
    };
    let lanes = (0..ty.lanes().into()).map(fold_lane);
    Some(Constant::aggregate(ty, lanes.collect::<Option<_>>()?))
}

fn scalar(module: &Module, op: Op, ty: Type, operands: &[Constant]) -> Option<Constant> {
    if let (Op::Select, [condition, if_true, if_false]) = (op, operands) {
        return select(condition, if_true, if_false);
    }
    if operands.iter().any(is_poison) {
        return Some(Constant::poison(ty));
    }
    let truth = |holds: bool| Constant::int(Type::I1, holds.into());
    match (op, operands) {
        (Op::Binary(op), [left, right]) if op.is_float() => {
            let result = float::binary(ty.float_kind()?, op, &bits(left)?, &bits(right)?);
            Some(Constant::from_bits(ty, result))
        }
        (Op::Binary(op), [left, right]) => {
            Some(or_poison(ty, int::binary(op, &bits(left)?, &bits(right)?)))
        }
        (Op::FNeg, [value]) => {
            let sign = WideInt::signed_min(ty.scalar_bits());
            Some(Constant::from_bits(ty, bits(value)?.xor(&sign)))
        }
        (Op::ICmp(predicate), [left, right]) if left.ty.is_pointer() => {
            pointer::compare(module, predicate, left, right).map(truth)
        }
        (Op::ICmp(predicate), [left, right]) => {
            Some(truth(int::compare(predicate, &bits(left)?, &bits(right)?)))
        }
        (Op::FCmp(predicate), [left, right]) => {
            let ordering = float::compare(left.ty.float_kind()?, &bits(left)?, &bits(right)?);
            Some(truth(predicate.accepts(ordering)))
        }
        (Op::Cast(op), [value]) => cast(module.layout(), op, value, ty),
        (Op::Address { scale, offset }, [base, index @ ..]) => {
            let index = index.first().map_or(Some(0), |x| bits(x)?.to_i64())?;
            let bytes = index.wrapping_mul(scale.into()).wrapping_add(offset);
            pointer::advance(module.layout(), base, bytes)
        }
        _ => None,
    }
}

fn cast(layout: &DataLayout, op: CastOp, value: &Constant, ty: Type) -> Option<Constant> {
    let width = ty.scalar_bits();
    let result = match op {
        CastOp::Trunc if value.is_undefined() => return Some(Constant::undef(ty)),
        CastOp::Trunc | CastOp::ZExt => Some(bits(value)?.resize(width)),
        CastOp::SExt => Some(bits(value)?.resize_signed(width)),
        CastOp::FpTrunc | CastOp::FpExt => {
            let (from, to) = (value.ty.float_kind()?, ty.float_kind()?);
            Some(float::convert(from, to, &bits(value)?))
        }
        CastOp::FpToUi | CastOp::FpToSi if width <= 128 => {
            let signed = op == CastOp::FpToSi;
            float::to_int(value.ty.float_kind()?, &bits(value)?, width, signed).ok()
        }
        CastOp::UiToFp | CastOp::SiToFp if value.ty.scalar_bits() <= 128 => {
            let signed = op == CastOp::SiToFp;
            Some(float::from_int(ty.float_kind()?, &bits(value)?, signed))
        }
        CastOp::PtrToInt => Some(pointer::as_number(layout, value)?.resize(width)),
        CastOp::IntToPtr => return Some(pointer::from_number(layout, ty, &bits(value)?)),
        _ => return None,
    };
    Some(or_poison(ty, result))
}

fn select(condition: &Constant, if_true: &Constant, if_false: &Constant) -> Option<Constant> {
    if is_poison(condition) {
        return Some(Constant::poison(if_true.ty));
    }
    let chosen = if bits(condition)?.is_zero() {
        if_false
    } else {
        if_true
    };
    Some(chosen.clone())
}

fn freeze(value: &Constant) -> Option<Constant> {
    match &value.kind {
        ConstantKind::Undef | ConstantKind::Poison => Some(Constant::zero(value.ty)),
        ConstantKind::Aggregate(members) => {
            let members = members.iter().map(freeze).collect::<Option<_>>()?;
            Some(Constant::aggregate(value.ty, members))
        }
        ConstantKind::Expression(_) => None,
        _ => Some(value.clone()),
    }
}

/// The lane that `index` names, or `Some(None)` if there is no such lane.
fn lane_index(vector: &Constant, index: &Constant) -> Option<Option<u64>> {
    let lane = bits(index)?.to_u64();
    Some(lane.filter(|&lane| lane < vector.ty.lanes().into() && !is_poison(index)))
}

fn with_member(types: &Types, whole: &Constant, index: u64, member: &Constant) -> Option<Constant> {
    /// Keeps a chain of insertions into a large array from costing its square.
    const MAX_MEMBERS: u64 = 256;
    let count = types
        .member_count(whole.ty)
        .unwrap_or(whole.ty.lanes().into());
    if count > MAX_MEMBERS {
        return None;
    }
    let pick = |place| match place == index {
        true => Some(member.clone()),
        false => whole.member(types, place),
    };
    let members = (0..count).map(pick).collect::<Option<_>>()?;
    Some(Constant::aggregate(whole.ty, members))
}

/// The bits of a scalar integer or float, with zero chosen for an undefined one.
fn bits(constant: &Constant) -> Option<WideInt> {
    let width = constant.ty.scalar_bits();
    match &constant.kind {
        ConstantKind::Bits(bits) => Some(bits.clone()),
        ConstantKind::Undef | ConstantKind::Poison if width > 0 => Some(WideInt::zero(width)),
        _ => None,
    }
}

fn is_poison(constant: &Constant) -> bool {
    constant.kind == ConstantKind::Poison
}

fn or_poison(ty: Type, bits: Option<WideInt>) -> Constant {
    bits.map_or(Constant::poison(ty), |bits| Constant::from_bits(ty, bits))
}

#[cfg(test)]
mod tests;
