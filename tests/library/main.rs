//! Tests of the `rcc-backend` library, through its public interface alone.

// Calling generated code is unsafe, and each test knows the types of what it has built.
#![allow(unsafe_code)]

mod building;
mod c_calls;
mod compiling;
mod jit;
mod misuse;
mod tutorial;

use rcc_backend::{
    Builder, Jit, Level, Linkage, Module, Options, Result, Signature, Symbol, Target, Type,
};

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

/// Options that check all that they can.
fn checking(level: Level) -> Options {
    let mut options = Options::new(level);
    options.verify_each = true;
    options
}

/// Hands `check` a JIT with the module that `build` makes, without optimisation and with it.
fn run(build: impl Fn(&mut Module) -> Result<()>, check: impl Fn(&Jit) -> Result<()>) {
    for level in [Level::O0, Level::O2] {
        let (mut module, mut jit) = (host_module(), Jit::new().unwrap());
        build(&mut module).unwrap();
        unsafe { jit.add(module, &checking(level)).unwrap() };
        check(&jit).unwrap();
    }
}
