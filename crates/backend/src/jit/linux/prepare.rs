//! Makes a module fit to be loaded at any distance from what it uses.

use std::sync::Arc;

use rcc_ir::{
    Architecture, FunctionFlags, Global, GlobalKind, Linkage, MetadataValue, TlsModel, Visibility,
};

use crate::{Error, ErrorKind, Module, Result, Target};

pub fn for_loading(module: &mut Module) -> Result<()> {
    let module = &mut module.program.module;
    let triple = &module.triple;
    if triple.architecture() != Architecture::X86_64 || !triple.is_linux() {
        let message = format!(
            "the module is for {triple}, but the host is {}",
            Target::host().triple()
        );
        return Err(Error::new(ErrorKind::Target, message));
    }
    // An executable's code would reach thread-locals by offsets that only the system's loader gives.
    let is_pie_level = |id| {
        module.metadata[id]
            .element(1)
            .and_then(MetadataValue::as_string)
            == Some(b"PIE Level")
    };
    for (_, flags) in module
        .named_metadata
        .iter_mut()
        .filter(|list| list.0 == "llvm.module.flags")
    {
        flags.retain(|&id| !is_pie_level(id));
    }
    module.globals.values_mut().for_each(prepare_global);
    Ok(())
}

fn prepare_global(global: &mut Global) {
    if global.linkage == Linkage::Common {
        global.linkage = Linkage::Weak;
    }
    // Anything else may turn out to be in the host or in an earlier module.
    global.dso_local = global.linkage.is_local()
        || global.linkage == Linkage::External && !global.is_declaration();
    global.visibility = Visibility::Default;
    global.thread_local = global.thread_local.and(Some(TlsModel::GeneralDynamic));
    if let GlobalKind::Function {
        signature,
        defined: true,
        ..
    } = &mut global.kind
        && !signature.attributes.has(FunctionFlags::UWTABLE)
    {
        Arc::make_mut(signature).attributes.flags |= FunctionFlags::UWTABLE;
    }
}
