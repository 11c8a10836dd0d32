//! Tests of the `rcc-backend` library, through its public interface alone.

mod compiling;
mod misuse;

use rcc_backend::{Builder, Linkage, Module, Result, Signature, Symbol, Target, Type};

fn host_module() -> Module {
    Module::new(&Target::host(), "test")
}

/// Declares an external function, and has `body` fill it in.
fn define(
    module: &mut Module,
    name: &str,
    (result, params): (Type, &[Type]),
    body: impl FnOnce(&mut Builder) -> Result<()>,
) -> Result<Symbol> {
    let symbol =
        module.declare_function(name, &Signature::new(result, params), Linkage::External)?;
    let mut builder = module.define_function(symbol)?;
    body(&mut builder)?;
    builder.finish()?;
    Ok(symbol)
}
