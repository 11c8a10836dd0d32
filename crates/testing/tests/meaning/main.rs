//! Checks against the reference interpreter that passes keep the meaning of what they are given.

mod formulas;
mod interpreter;
mod programs;
mod vectors;

use rcc_analysis::TargetInfos;
use rcc_ir::{Program, Result};
use rcc_passes::{Level, Options, Pipeline};

fn read(text: &str) -> Program {
    let program = rcc_llvm::read_program(text.as_bytes(), &rcc_llvm::ReadOptions::default());
    program.unwrap_or_else(|error| panic!("{error}: {:?}", error.place(text.as_bytes())))
}

fn optimised(text: &str, passes: &str, level: Level) -> Result<Program> {
    optimised_for(&TargetInfos::generic(), text, passes, level)
}

fn optimised_for(targets: &TargetInfos, text: &str, passes: &str, level: Level) -> Result<Program> {
    let mut program = read(text);
    let options = Options {
        verify_each: Some(&rcc_ir::verify_function),
        ..Options::new(level, targets)
    };
    Pipeline::parse(passes)?.run(&mut program, &options)?;
    Ok(program)
}

/// Fails with the first few of `failures`, if there are any.
fn report(failures: impl Iterator<Item = String>) {
    let failures: Vec<String> = failures.take(8).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
