//! The passes that look across functions, but for the inliner, and what they share.

pub mod arguments;
pub mod attributes;
pub mod constants;
pub mod dead_globals;
pub mod globals;
pub mod tail_calls;
mod uses;

use rcc_ir::*;

/// Whether the definition that runs may behave differently from the one in this module.
pub(crate) fn may_be_replaced(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    let is_interposed = || {
        module
            .flag("SemanticInterposition")
            .and_then(MetadataValue::as_u64)
            == Some(1)
    };
    global.linkage.is_interposable() || !global.binds_locally() && is_interposed()
}

/// Whether the definition that runs is this very one. Another copy of an inline function behaves
/// the same, but may still do what the optimiser has removed from this one.
fn is_exact(module: &Module, id: GlobalId) -> bool {
    let linkage = module.globals[id].linkage;
    (linkage == Linkage::External || linkage.is_local()) && !may_be_replaced(module, id)
}

/// Whether a call passes its arguments, and takes its result, as the definition expects.
pub fn matches_definition(call: &Signature, definition: &Signature) -> bool {
    let passing = |param: &Param| (param.ty, param.flags & ParamFlags::BYVAL);
    let fixed = call.params.iter().take(definition.params.len());
    call.convention == definition.convention
        && call.fixed_params == definition.fixed_params
        && call.result.ty == definition.result.ty
        && (call.is_variadic() || call.params.len() == definition.params.len())
        && fixed.map(passing).eq(definition.params.iter().map(passing))
}

/// Whether passes may change the function's body and signature.
fn may_change(module: &Module, function: &Function) -> bool {
    let attributes = &function.own_signature(module).attributes;
    !attributes.has(FunctionFlags::OPTNONE | FunctionFlags::NAKED)
}
