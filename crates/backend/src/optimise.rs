//! Runs the optimiser's pipeline over a module.

use rcc_ir::{Module, Program};
use rcc_passes::Pipeline;

use crate::bodies::Bodies;
use crate::failure::Failure;
use crate::files;
use crate::options::{Emit, Options};

/// If there is nothing to do, the bodies stay unread, so that they never all live at once.
pub fn optimise<'r, 't>(
    module: Module,
    bodies: Bodies<'r, 't>,
    options: &Options,
) -> Result<(Module, Bodies<'r, 't>), Failure> {
    let pipeline = pipeline(&module, options);
    let only_prints = pipeline.is_empty() && options.emit == Emit::LlvmIr;
    let has_coroutines = !only_prints && rcc_passes::has_coroutines(&module);
    if pipeline.is_idle(&module) && !has_coroutines {
        return Ok((module, bodies));
    }
    let targets = crate::generate::target_infos(&module.triple, options);
    let functions = bodies.into_functions(&module, options.threads)?;
    let mut program = Program { module, functions };
    if has_coroutines {
        rcc_passes::lower_coroutines(&mut program, options.level)?;
    }
    let pass_options = rcc_passes::Options {
        threads: options.threads,
        verify_each: options.verify_each.then_some(&rcc_ir::verify_function),
        print_after: Some((&options.print_after, &rcc_llvm::print_function)),
        bisect_limit: options.bisect_limit,
        time_passes: options.time_passes,
        remarks: options.remarks,
        log: &files::log,
        ..rcc_passes::Options::new(options.level, &targets)
    };
    pipeline.run(&mut program, &pass_options)?;
    Ok((program.module, Bodies::Read(program.functions)))
}

/// DXIL is legalised by passes, which go round the optimiser's. `--emit llvm-ir` prints before the last
/// of them, and with `--passes` it runs only what that names.
fn pipeline(module: &Module, options: &Options) -> Pipeline {
    let chosen = options.passes.clone();
    if !module.triple.is_dxil() {
        return chosen.unwrap_or_else(|| Pipeline::for_level(options.level));
    }
    let optimiser = || rcc_dxil::optimiser(options.level);
    match (options.emit, chosen) {
        (Emit::LlvmIr, Some(chosen)) => chosen,
        (Emit::LlvmIr, None) => rcc_dxil::front().then(optimiser()),
        (_, chosen) => rcc_dxil::front()
            .then(chosen.unwrap_or_else(optimiser))
            .then(rcc_dxil::legalisation()),
    }
}
