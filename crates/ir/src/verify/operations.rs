//! The types of the operations that only compute, as instructions or as constant expressions.

use super::require;
use crate::*;

/// Checks that `op` can make a value of type `ty` from operands of these types.
#[inline]
pub fn verify_operation(types: &Types, op: Op, ty: Type, operands: &[Type]) -> Result<()> {
    require!(
        is_well_typed(types, op, ty, operands),
        "{}",
        describe(types, op, ty, operands)
    );
    Ok(())
}

#[inline]
fn is_well_typed(types: &Types, op: Op, ty: Type, operands: &[Type]) -> bool {
    let is_test_of = |value: Type| ty == value.with_scalar(Type::I1);
    let member = |aggregate, index: u32| types.member(aggregate, index.into()).map(|found| found.0);
    match (op, operands) {
        (Op::Binary(op), &[left, right]) if op.is_float() => {
            ty.has_floats() && left == ty && right == ty
        }
        (Op::Binary(_), &[left, right]) => ty.has_ints() && left == ty && right == ty,
        (Op::FNeg, &[value]) => ty.has_floats() && value == ty,
        (Op::Cast(op), &[from]) => can_cast(op, from, ty),
        (Op::ICmp(_), &[left, right]) => {
            left == right && (left.has_ints() || left.has_pointers()) && is_test_of(left)
        }
        (Op::FCmp(_), &[left, right]) => left == right && left.has_floats() && is_test_of(left),
        (Op::Select, &[condition, if_true, if_false]) => {
            let fits = condition == Type::I1 || condition == ty.with_scalar(Type::I1);
            fits && if_true == ty && if_false == ty
        }
        (Op::Freeze, &[value]) => value == ty,
        (Op::Address { scale, .. }, &[base]) => ty.has_pointers() && base == ty && scale == 0,
        (Op::Address { .. }, &[base, index]) => {
            ty.has_pointers() && base == ty && index == types.layout().index_type(ty)
        }
        (Op::ExtractElement, &[vector, index]) => {
            vector.is_vector() && vector.scalar() == ty && index.is_int()
        }
        (Op::InsertElement, &[vector, element, index]) => {
            ty.is_vector() && vector == ty && element == ty.scalar() && index.is_int()
        }
        (Op::Shuffle(_), &[left, right]) => {
            left == right && left.is_vector() && ty.is_vector() && left.scalar() == ty.scalar()
        }
        (Op::ExtractValue(index), &[aggregate]) => member(aggregate, index) == Some(ty),
        (Op::InsertValue(index), &[aggregate, value]) => {
            aggregate == ty && member(aggregate, index) == Some(value)
        }
        _ => false,
    }
}

fn can_cast(op: CastOp, from: Type, to: Type) -> bool {
    let same_shape = from.is_vector() == to.is_vector() && from.lanes() == to.lanes();
    let (ints, floats) = (
        from.has_ints() && to.has_ints(),
        from.has_floats() && to.has_floats(),
    );
    let fits = match op {
        CastOp::Bitcast if from.has_pointers() => {
            return from.scalar() == to.scalar() && from.lanes() == to.lanes();
        }
        CastOp::Bitcast => return from.bits() == to.bits() && from.bits() != 0,
        CastOp::Trunc => ints && from.scalar_bits() > to.scalar_bits(),
        CastOp::ZExt | CastOp::SExt => ints && from.scalar_bits() < to.scalar_bits(),
        CastOp::FpTrunc => floats && from.scalar_bits() > to.scalar_bits(),
        CastOp::FpExt => floats && from.scalar_bits() < to.scalar_bits(),
        CastOp::FpToUi | CastOp::FpToSi => from.has_floats() && to.has_ints(),
        CastOp::UiToFp | CastOp::SiToFp => from.has_ints() && to.has_floats(),
        CastOp::PtrToInt => from.has_pointers() && to.has_ints(),
        CastOp::IntToPtr => from.has_ints() && to.has_pointers(),
        CastOp::AddrSpaceCast => from.has_pointers() && to.has_pointers() && from != to,
    };
    fits && same_shape
}

/// Says that `op` does not take these types.
#[cold]
pub(super) fn describe(types: &Types, op: Op, ty: Type, operands: &[Type]) -> String {
    const SHOWN: usize = 8;
    let show = |&operand: &Type| types.display(operand).to_string();
    let operands: Vec<String> = operands.iter().take(SHOWN).map(show).collect();
    let (operands, result) = (operands.join(", "), types.display(ty));
    let name = match op {
        Op::Intrinsic(intrinsic, _) => format!("llvm.{}", intrinsic.info().name),
        _ => op.keyword().to_owned(),
    };
    format!("invalid types for '{name}': it cannot take ({operands}) and give {result}")
}
