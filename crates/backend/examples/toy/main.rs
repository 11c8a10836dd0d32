//! Toy, the language of docs/tutorial.md: runs a program, or compiles it for a board or a GPU.

mod lower;
mod syntax;

use std::process::ExitCode;
use std::{env, fs};

use rcc_backend::{
    Attribute, Constant, Emit, Jit, Level, Linkage, Module, Options, Signature, Target, Type,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["run", file] => run(file),
        ["board", file, output] => board(file, output),
        ["shader", file, output] => shader(file, output),
        _ => Err("usage: toy run FILE | toy board FILE OUTPUT | toy shader FILE OUTPUT".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn load(target: &Target, file: &str) -> Result<Module> {
    let program = syntax::parse(file, &fs::read_to_string(file)?)?;
    Ok(lower::lower(target, file, &program)?)
}

extern "C" fn print(number: i32) -> i32 {
    println!("{number}");
    0
}

#[allow(unsafe_code)]
fn run(file: &str) -> Result<()> {
    let module = load(&Target::native(), file)?;
    let mut jit = Jit::new()?;
    jit.define_symbol("print", print as *const _)?;
    jit.enable_debugger();
    // SAFETY: Toy has no constructors, and `main` takes nothing and gives a number.
    let main: extern "C" fn() -> i32 = unsafe {
        jit.add(module, &Options::new(Level::O1))?;
        jit.function("main")?
    };
    main();
    Ok(())
}

fn board(file: &str, output: &str) -> Result<()> {
    let target = Target::new("thumbv8.1m.main-none-eabihf")?.with_cpu("cortex-m55");
    let object = load(&target, file)?.compile(Emit::Object, &Options::new(Level::Os))?;
    Ok(fs::write(output, object)?)
}

fn shader(file: &str, output: &str) -> Result<()> {
    let mut module = load(&Target::new("dxil-unknown-shadermodel6.5-compute")?, file)?;
    add_shader_entry(&mut module)?;
    let container = module.compile(Emit::Object, &Options::new(Level::O2))?;
    Ok(fs::write(output, container)?)
}

/// In HLSL: `RWStructuredBuffer<int> Out : register(u0);` and `Out[thread] = kernel(thread);`.
fn add_shader_entry(module: &mut Module) -> Result<()> {
    let kernel = module.symbol("kernel").ok_or("a shader needs a kernel")?;
    let (is_writable, is_ordered) = (1, 0);
    let buffer = module.target_type("dx.RawBuffer", &[Type::I32], &[is_writable, is_ordered])?;
    let signature = Signature::new(Type::VOID, &[]);
    let entry = module.declare_function("entry", &signature, Linkage::External)?;
    module.set_attribute(entry, Attribute::ComputeShader([64, 1, 1]))?;

    let mut b = module.define_function(entry)?;
    let (zero, one) = (b.int(Type::I32, 0)?, b.int(Type::I32, 1)?);
    // The space, the register, how many there are, which of them, and no name.
    let binding = [
        zero,
        zero,
        one,
        zero,
        b.constant(Type::PTR, &Constant::Zero)?,
    ];
    let out = b.intrinsic("llvm.dx.resource.handlefrombinding", buffer, &binding)?;
    let thread = b.intrinsic("llvm.dx.thread.id", Type::I32, &[zero])?;
    let result = b.call(kernel, &[thread])?;
    let element = b.intrinsic("llvm.dx.resource.getpointer", Type::PTR, &[out, thread])?;
    b.store(element, result)?;
    b.ret_void()?;
    Ok(b.finish()?)
}
