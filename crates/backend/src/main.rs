//! The `rcc-backend` command: reads LLVM IR, optimises it, and writes an object, assembly or IR.

mod arguments;
mod bodies;
mod failure;
mod files;
mod generate;
mod optimise;
mod options;

use std::process::ExitCode;

use rcc_ir::Program;
use rcc_llvm::{ReadOptions, Reader};

use arguments::Request;
use bodies::Bodies;
use failure::Failure;
use files::Place;
use options::{Emit, Options};

/// Enough for the deepest nesting that the reader accepts.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(failure::report_panic));
    let worker = std::thread::Builder::new().stack_size(STACK_SIZE);
    let outcome = worker.spawn(run).map(|thread| thread.join());
    let message = match outcome {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(message))) => message,
        Ok(Err(_panic)) => return ExitCode::from(failure::INTERNAL_ERROR),
        Err(error) => failure::general(format_args!("cannot start a thread: {error}")),
    };
    files::log(&format!("{message}\n"));
    ExitCode::FAILURE
}

/// Does what the command line asks. The error is ready to be shown.
fn run() -> Result<(), String> {
    match arguments::parse(std::env::args_os().skip(1)).map_err(failure::general)? {
        Request::Print(text) => Place::Standard.write(text.as_bytes()),
        Request::Compile {
            input,
            output,
            options,
        } => {
            let text = input.read()?;
            let describe = |failure: Failure| failure.describe(&input.to_string(), &text);
            output.write(&compile(&text, &options).map_err(describe)?)
        }
    }
}

fn compile(text: &[u8], options: &Options) -> Result<Vec<u8>, Failure> {
    let read_options = ReadOptions {
        triple: options.triple.clone(),
        keep_names: options.prints_ir(),
        threads: options.threads,
    };
    let (module, reader) = Reader::new(text, &read_options)?;
    let (module, bodies) = optimise::optimise(module, Bodies::Unread(&reader), options)?;
    if options.emit != Emit::LlvmIr && !module.triple.is_dxil() {
        return generate::generate(&module, bodies, options);
    }
    let functions = bodies.into_functions(&module, options.threads)?;
    let program = Program { module, functions };
    match options.emit {
        Emit::LlvmIr => Ok(rcc_llvm::print_program(&program).into_bytes()),
        _ => generate::write_shader(&program, options),
    }
}
