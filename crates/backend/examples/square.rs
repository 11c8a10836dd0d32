//! The first program of docs/tutorial.md: builds one function, and calls it.

#![allow(unsafe_code)]

use rcc_backend::*;

fn main() -> Result<()> {
    let mut module = Module::new(&Target::native(), "square");
    let signature = Signature::new(Type::I64, &[Type::I64]);
    let square = module.declare_function("square", &signature, Linkage::External)?;

    let mut b = module.define_function(square)?;
    let x = b.param(0)?;
    let product = b.binary(BinaryOp::Mul, x, x)?;
    b.ret(product)?;
    b.finish()?;

    let mut jit = Jit::new()?;
    // SAFETY: the module has no constructors, and `square` has this type.
    let square: extern "C" fn(i64) -> i64 = unsafe {
        jit.add(module, &Options::new(Level::O1))?;
        jit.function("square")?
    };
    println!("{}", square(12));
    Ok(())
}
