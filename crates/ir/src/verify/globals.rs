//! The rules of functions' signatures, variables and aliases.

use super::instructions::verify_value_type;
use super::{Violation, require};
use crate::*;

/// The limit on the size of a variable whose bytes the object file must hold.
pub const MAX_DATA_SIZE: u64 = 1 << 31;

pub fn verify_globals(module: &Module) -> Result<(), Violation<GlobalId>> {
    let mut grounded = SecondaryMap::new();
    for (place, global) in &module.globals {
        verify_global(module, global)
            .and_then(|()| verify_alias_chain(module, place, &mut grounded))
            .map_err(|error| Violation { place, error })?;
    }
    Ok(())
}

pub fn verify_global(module: &Module, global: &Global) -> Result<()> {
    let linkage = global.linkage;
    let fits = match linkage {
        Linkage::External => true,
        Linkage::ExternWeak => global.is_declaration(),
        Linkage::Common | Linkage::Appending => {
            matches!(global.kind, GlobalKind::Variable { .. }) && !global.is_declaration()
        }
        _ => !global.is_declaration(),
    };
    require!(fits, "this cannot have '{}' linkage", linkage.keyword());
    require!(
        !global.name.contains(&0),
        "a name cannot contain a zero byte"
    );
    match &global.kind {
        _ if global.is_coroutine_intrinsic() => Ok(()),
        GlobalKind::Function { signature, .. } => verify_signature(&module.types, signature),
        GlobalKind::Variable {
            ty,
            initializer: Some(initializer),
            constant,
            ..
        } => {
            let (types, is_zero) = (&module.types, initializer.is_zero());
            require!(
                types.is_sized(*ty) && initializer.ty == *ty,
                "a variable needs a type with a size, and an initialiser of that type"
            );
            require!(
                is_zero || linkage != Linkage::Common,
                "a common variable must be zero"
            );
            require!(
                linkage != Linkage::Appending
                    || matches!(types.composite(*ty), Some(Composite::Array { .. })),
                "an appending variable must be an array"
            );
            let is_blank = (is_zero || initializer.is_undefined()) && !constant;
            require!(
                is_blank && global.section.is_none() || types.size(*ty) <= MAX_DATA_SIZE,
                "the variable's data is larger than the limit of {MAX_DATA_SIZE} bytes"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Follows aliases from `start` to a definition. `visited` holds the start that first reached each
/// alias, which finds cycles and keeps the whole search linear.
fn verify_alias_chain(
    module: &Module,
    start: GlobalId,
    visited: &mut SecondaryMap<GlobalId, GlobalId>,
) -> Result<()> {
    let mut id = start;
    while let GlobalKind::Alias { aliasee: next, .. } | GlobalKind::IFunc { resolver: next } =
        &module.globals[id].kind
    {
        require!(visited[id] != start, "the alias leads back to itself");
        if visited[id] != GlobalId::NONE {
            break;
        }
        visited[id] = start;
        let ConstantKind::Global { id: target, .. } = next.kind else {
            return Err(Error::unsupported("an alias of anything but a global"));
        };
        require!(
            !module.globals[target].is_declaration(),
            "an alias or ifunc must name a definition"
        );
        id = target;
    }
    Ok(())
}

#[inline]
pub(super) fn verify_signature(types: &Types, signature: &Signature) -> Result<()> {
    if signature.result.ty != Type::VOID {
        verify_param(types, &signature.result)?;
    }
    for param in &signature.params {
        verify_param(types, param)?;
    }
    Ok(())
}

#[inline]
fn verify_param(types: &Types, param: &Param) -> Result<()> {
    let extensions = ParamFlags::ZEROEXT | ParamFlags::SIGNEXT;
    verify_value_type(types, param.ty)?;
    if param.flags.intersects(extensions) {
        require!(
            param.ty.has_ints() && !param.flags.contains(extensions),
            "only an integer can be 'zeroext' or 'signext', and not both"
        );
    }
    if param.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET) {
        require!(
            param.ty.is_pointer() && types.is_sized(param.pointee),
            "'byval' and 'sret' need a pointer to a type with a size"
        );
    }
    if let Some(range) = &param.range {
        require!(
            param.ty.has_ints() && range.0.bits() == param.ty.scalar_bits(),
            "a 'range' must have the type of its value"
        );
    }
    Ok(())
}
