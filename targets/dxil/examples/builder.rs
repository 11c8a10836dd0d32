//! Builds the shader of `examples/shader.hlsl` without any text, and writes its container to standard
//! output.

use std::io::Write;
use std::sync::Arc;

use rcc_analysis::TargetInfos;
use rcc_ir::*;
use rcc_passes::{Level, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let triple = Triple::parse("dxil-unknown-shadermodel6.5-compute")?;
    let mut module = Module::new(triple.clone(), triple.default_layout());
    let functions = vec![build_entry(&mut module)?];
    let mut program = Program { module, functions };

    let targets = TargetInfos::new(|_| Arc::new(rcc_dxil::Dxil));
    rcc_dxil::front()
        .then(rcc_dxil::optimiser(Level::O2))
        .then(rcc_dxil::legalisation())
        .run(&mut program, &Options::new(Level::O2, &targets))?;
    Ok(std::io::stdout().write_all(&rcc_dxil::write_container(&program)?)?)
}

fn build_entry(module: &mut Module) -> Result<Function> {
    let mut signature = Signature::new(Type::VOID, &[]);
    let attributes = [("hlsl.shader", "compute"), ("hlsl.numthreads", "64,1,1")];
    signature.attributes.strings = Some(
        attributes
            .map(|(key, value)| (key.into(), value.into()))
            .into(),
    );
    let kind = GlobalKind::Function {
        signature: Arc::new(signature.clone()),
        defined: true,
        personality: None,
    };
    let mut function = Function::new(
        module.add_global(Global::new("main".into(), kind))?,
        &signature,
    );

    // RWStructuredBuffer<uint>: writable, and not ordered.
    let buffer = module.types.intern(Composite::Extension {
        name: "dx.RawBuffer".into(),
        types: [Type::I32].into(),
        integers: [1, 0].into(),
    })?;
    // The target knows the effects of its intrinsics.
    let dx = |name: &str| {
        module
            .target_intrinsics
            .get(&format!("dx.{name}"), Effects::Unknown)
    };
    let [space, register, count, index] =
        [0, 0, 1, 0].map(|number| function.int(Type::I32, number));
    let binding = [space, register, count, index, function.zero(Type::PTR)];

    let block = function.entry();
    let mut builder = Builder::at_end(&mut function, block);
    let handle = builder.intrinsic(dx("resource.handlefrombinding")?, buffer, &binding);
    let id = builder.intrinsic(dx("flattened.thread.id.in.group")?, Type::I32, &[]);
    let tripled = builder.binary_int(BinaryOp::Mul, id, 3);
    let value = builder.binary_int(BinaryOp::Add, tripled, 1);
    let element = builder.intrinsic(dx("resource.getpointer")?, Type::PTR, &[handle, id]);
    builder.store(element, value, Access::plain(Align::of(4)));
    builder.terminate(Op::Return, &[], &[]);
    verify_function(module, &function)?;
    Ok(function)
}
