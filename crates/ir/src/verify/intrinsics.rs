//! Matches calls of intrinsics against the signatures in their table.

use smallvec::SmallVec;

use super::{operations, require};
use crate::*;

impl Intrinsic {
    /// The overloaded types of a call with these types; `None` if they do not fit the signature.
    pub fn overloads(
        self,
        types: &Types,
        result: Type,
        arguments: &[Type],
    ) -> Option<SmallVec<[Type; 4]>> {
        let info = self.info();
        let mut actual: SmallVec<[Type; 8]> = match info.results.len() {
            0 => (result == Type::VOID).then(SmallVec::new)?,
            1 => smallvec::smallvec![result],
            _ => match types.composite(result)? {
                Composite::Struct { fields, .. } => SmallVec::from_slice(fields),
                _ => return None,
            },
        };
        if actual.len() != info.results.len() || arguments.len() != info.params.len() {
            return None;
        }
        actual.extend_from_slice(arguments);
        let pairs = || info.results.iter().chain(info.params).zip(&actual);
        let overloads: SmallVec<[Type; 4]> = pairs()
            .filter(|(shape, _)| shape.is_overloaded())
            .map(|(_, &ty)| ty)
            .collect();
        let fits = pairs().all(|(shape, &ty)| shape.accepts(ty, &overloads));
        fits.then_some(overloads)
    }
}

impl Shape {
    fn is_overloaded(self) -> bool {
        use Shape::*;
        !matches!(
            self,
            Same(_) | Element(_) | Mask(_) | Exact(_) | Immediate(_)
        )
    }

    fn accepts(self, ty: Type, overloads: &[Type]) -> bool {
        match self {
            Shape::Any => true,
            Shape::AnyInt => ty.has_ints(),
            Shape::AnyFloat => ty.has_floats(),
            Shape::AnyPointer => ty.is_pointer(),
            Shape::AnyVector => ty.is_vector(),
            Shape::AnyPointerVector => ty.has_pointers() && ty.is_vector(),
            Shape::AnyIntVector => ty.has_ints() && ty.is_vector(),
            Shape::AnyFloatVector => ty.has_floats() && ty.is_vector(),
            Shape::Same(number) => ty == overloads[number as usize],
            Shape::Element(number) => ty == overloads[number as usize].scalar(),
            Shape::Mask(number) => ty == overloads[number as usize].with_scalar(Type::I1),
            Shape::Exact(exact) | Shape::Immediate(exact) => ty == exact,
        }
    }
}

pub(super) fn verify(
    types: &Types,
    function: &Function,
    call: Value,
    intrinsic: Intrinsic,
) -> Result<()> {
    if let Intrinsic::Target(_) = intrinsic {
        return Ok(());
    }
    let (info, result) = (intrinsic.info(), function.ty(call));
    let arguments = function.operands(call).map(|operand| function.ty(operand));
    let arguments: SmallVec<[Type; 8]> = arguments.collect();
    let overloads = intrinsic.overloads(types, result, &arguments);
    require!(
        overloads.is_some_and(|overloads| overloads_agree(types, intrinsic, &overloads)),
        "{}",
        operations::describe(types, function.op(call), result, &arguments)
    );
    for (number, (shape, argument)) in (1..).zip(info.params.iter().zip(function.operands(call))) {
        if let Shape::Immediate(_) = shape {
            let limit = immediate_limit(intrinsic, number, result);
            require!(
                function.as_unsigned(argument).is_some(),
                "argument {number} of llvm.{} must be a constant",
                info.name
            );
            require!(
                function.as_unsigned(argument) <= Some(limit),
                "argument {number} of llvm.{} must be at most {limit}",
                info.name
            );
        }
    }
    Ok(())
}

/// The rules between overloaded types that the table has no words for.
fn overloads_agree(types: &Types, intrinsic: Intrinsic, overloads: &[Type]) -> bool {
    use Intrinsic::*;
    let same_shape = |a: Type, b: Type| a.with_scalar(Type::I1) == b.with_scalar(Type::I1);
    match (intrinsic, overloads) {
        (Bswap, [value]) => value.scalar_bits() % 16 == 0,
        (SCmp | UCmp, &[result, value]) => result.scalar_bits() >= 2 && same_shape(result, value),
        (Powi, [_, scalar]) | (CttzElements, [scalar, _]) => scalar.is_int(),
        (MaskedLoad | MaskedStore, _) => true,
        (ActiveLaneMask, [mask, count]) => mask.scalar() == Type::I1 && count.is_int(),
        (PtrMask, &[pointer, mask]) => {
            pointer.has_pointers() && mask == types.layout().index_type(pointer)
        }
        (_, [first, rest @ ..]) => rest.iter().all(|&other| same_shape(*first, other)),
        (_, []) => true,
    }
}

fn immediate_limit(intrinsic: Intrinsic, argument_number: u32, result: Type) -> u64 {
    use Intrinsic::*;
    match (intrinsic, argument_number) {
        (SMulFix | SMulFixSat, _) => u64::from(result.scalar_bits()) - 1,
        (UMulFix | UMulFixSat, _) => result.scalar_bits().into(),
        (IsFpClass, _) => 0x3ff,
        (Prefetch, 3) => 3,
        (Prefetch, _) => 1,
        _ => u64::MAX,
    }
}
