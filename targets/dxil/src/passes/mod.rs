//! The passes of this target, and the order in which they run.

mod access;
mod bindings;
mod data;
mod expand;
mod handles;
mod inline;
mod legalise;
mod lower;
mod prepare;
mod scalarise;
mod tidy;
mod trace;

use rcc_ir::{Function, Module, Program, Result};
use rcc_passes::{Level, Pass, Pipeline};

use crate::intrinsics;

/// Under LLVM's names, where LLVM has the pass.
pub const PASSES: &[Pass] = &[
    Pass::lowering("dxil-inline", |p, _| inline::run(p)),
    Pass::lowering("dxil-forward-handles", handles::run),
    Pass::lowering("dxil-intrinsic-expansion", |p, _| each(p, expand::run)),
    Pass::lowering("scalarizer", |p, _| each(p, scalarise::run)),
    Pass::lowering("scalarizer<keep-buffer-accesses>", |p, _| {
        each(p, scalarise::run_but_for_buffers)
    }),
    Pass::lowering("dxil-trace-pointers", |p, _| trace::run(p)),
    Pass::lowering("dxil-resource-access", |p, _| each(p, access::run)),
    Pass::lowering("dxil-data-scalarization", |p, _| data::scalarise(p)),
    Pass::lowering("dxil-flatten-arrays", |p, _| data::flatten(p)),
    Pass::lowering("dxil-legalize", |p, _| legalise::run(p)),
    Pass::lowering("dxil-legalize<accesses>", |p, _| {
        each(p, legalise::accesses)
    }),
    Pass::lowering("dxil-legalize<copies>", |p, _| {
        each(p, legalise::copies::run)
    }),
    Pass::lowering("dxil-op-lower", |p, _| lower::run(p)),
    Pass::lowering("dxil-resource-implicit-binding", |p, _| {
        each(p, bindings::run)
    }),
    Pass::lowering("dxil-prepare", |p, _| prepare::run(p)),
];

/// What comes before the optimiser, at every level.
///
/// Accesses to buffers stay whole, so that the optimiser cannot tear apart a typed element.
pub fn front() -> Pipeline {
    let names = "
        dxil-inline globaldce dxil-forward-handles
        dxil-intrinsic-expansion scalarizer<keep-buffer-accesses> infer-address-spaces globaldce
    ";
    pipeline(names).required()
}

/// The shared optimiser, without the passes that would do harm here. Threading jumps and sharing code
/// change where threads meet again, and make choices between resources. Merged accesses and the final
/// values of counters take 64-bit integers, which not every device has.
pub fn optimiser(level: Level) -> Pipeline {
    pipeline(match level {
        Level::O0 => "none",
        _ => {
            "
            globalopt instcombine simplifycfg memcpyopt sroa instcombine
            loop-rotate licm instcombine loop-deletion loop-unroll-full
            sroa memcpyopt dxil-legalize<copies> sccp instcombine licm dse simplifycfg instcombine simplifycfg
            simplifycfg<switch-to-lookup>
            "
        }
    })
}

/// What comes after the optimiser, at every level.
///
/// Drivers make structured control flow of DXIL, and may go wrong on a loop with several ways in or back.
pub fn legalisation() -> Pipeline {
    let names = "
        lower-constant-intrinsics infer-address-spaces globaldce
        dxil-trace-pointers dxil-legalize<accesses> dxil-resource-access
        dxil-data-scalarization dxil-flatten-arrays dxil-legalize
        dxil-op-lower dxil-resource-implicit-binding loop-simplify globaldce dxil-prepare
    ";
    pipeline(names).required()
}

fn pipeline(names: &str) -> Pipeline {
    Pipeline::parse_with(names, PASSES).expect("the pipelines name known passes")
}

/// Runs `pass` on each function, once its intrinsics have been checked.
fn each(
    Program { module, functions }: &mut Program,
    mut pass: impl FnMut(&Module, &mut Function) -> Result<()>,
) -> Result<()> {
    for function in functions {
        function.remove_unreachable_blocks();
        intrinsics::check(module, function)
            .and_then(|()| pass(module, function))
            .map_err(|error| error.in_symbol(&module.globals[function.id].name))?;
    }
    Ok(())
}
