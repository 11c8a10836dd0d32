//! The `rcc-backend` command: reads LLVM IR, optimises it, and writes an object, assembly or IR.

mod arguments;
mod failure;
mod files;

use std::process::ExitCode;

use rcc_backend::{Log, Source};

use arguments::{Compilation, Request};
use failure::Failure;
use files::Place;

/// Enough for the deepest nesting that the reader accepts.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(failure::report_panic));
    let worker = std::thread::Builder::new().stack_size(STACK_SIZE);
    let outcome = worker.spawn(run).map(|thread| thread.join());
    let message = match outcome {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(Failure::Refused(message)))) => message,
        Ok(Ok(Err(Failure::Internal)) | Err(_)) => return ExitCode::from(failure::INTERNAL_ERROR),
        Err(error) => failure::general(format_args!("cannot start a thread: {error}")),
    };
    files::log(&format!("{message}\n"));
    ExitCode::FAILURE
}

/// Does what the command line asks.
fn run() -> Result<(), Failure> {
    match arguments::parse(std::env::args_os().skip(1)).map_err(failure::general)? {
        Request::Print(text) => Ok(Place::Standard.write(text.as_bytes())?),
        Request::Compile(compilation) => compile(*compilation),
    }
}

fn compile(mut asked: Compilation) -> Result<(), Failure> {
    let read = |input: &Place| Ok((input.to_string(), input.read()?));
    let inputs: Vec<_> = asked
        .inputs
        .iter()
        .map(read)
        .collect::<Result<_, String>>()?;
    let sources: Vec<_> = inputs
        .iter()
        .map(|(name, bytes)| Source::new(name, bytes))
        .collect();
    asked.options.log = Some(Log::new(files::log));
    let output = rcc_backend::compile(&asked.target, &sources, asked.emit, &asked.options)?;
    Ok(asked.output.write(&output)?)
}
