//! The `rcc-backend` command: reads LLVM IR, optimises it, and writes an object, assembly or IR.

mod arguments;
#[path = "../shared/mod.rs"]
mod shared;

use std::process::ExitCode;

use rcc_backend::{Log, Source};

use arguments::{Compilation, Request};
use shared::{Failure, Place};

fn main() -> ExitCode {
    shared::main(run)
}

/// Does what the command line asks.
fn run() -> Result<(), Failure> {
    match arguments::parse(std::env::args_os().skip(1)).map_err(Failure::new)? {
        Request::Print(text) => Place::Standard.write(text.as_bytes()),
        Request::Compile(compilation) => compile(*compilation),
    }
}

fn compile(mut asked: Compilation) -> Result<(), Failure> {
    let read = |input: &Place| Ok((input.to_string(), input.read()?));
    let inputs: Vec<_> = asked
        .inputs
        .iter()
        .map(read)
        .collect::<Result<_, Failure>>()?;
    let sources: Vec<_> = inputs
        .iter()
        .map(|(name, bytes)| Source::new(name, bytes))
        .collect();
    asked.options.log = Some(Log::new(shared::log));
    let output = rcc_backend::compile(&asked.target, &sources, asked.emit, &asked.options)?;
    asked.output.write(&output)
}
