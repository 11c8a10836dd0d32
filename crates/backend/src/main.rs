//! The `rcc-backend` command: reads LLVM IR, optimises it, and writes an object, assembly or IR.

mod arguments;
mod bodies;
mod failure;
mod files;
mod generate;
mod optimise;
mod options;

use std::process::ExitCode;

use rcc_ir::{Module, Program, Violation};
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
            inputs,
            output,
            options,
        } => output.write(&match &inputs[..] {
            [input] => with_input(input, &options, |module, bodies| {
                compile(module, bodies, &options)
            })?,
            several => compile_together(several, &options)?,
        }),
    }
}

/// Hands the module in `input` to `job`, with its bodies unread.
fn with_input<T>(
    input: &Place,
    options: &Options,
    job: impl FnOnce(Module, Bodies) -> Result<T, Failure>,
) -> Result<T, String> {
    let read_options = ReadOptions {
        triple: options.triple.clone(),
        keep_names: options.prints_ir(),
        threads: options.threads,
    };
    let text = input.read()?;
    let read = Reader::new(&text, &read_options).map_err(Failure::from);
    let outcome = read.and_then(|(module, reader)| job(module, Bodies::Unread(&reader)));
    outcome.map_err(|failure| failure.describe(&input.to_string(), &text))
}

fn compile_together(inputs: &[Place], options: &Options) -> Result<Vec<u8>, String> {
    let read_all = |module: Module, bodies: Bodies| {
        let functions = bodies.into_functions(&module, options.threads)?;
        Ok(Program { module, functions })
    };
    let programs = inputs
        .iter()
        .map(|input| with_input(input, options, read_all));
    let linked = rcc_ir::link(programs.collect::<Result<_, _>>()?, options.threads);
    let Program { module, functions } = linked
        .map_err(|Violation { place, error }| format!("{}: error: {error}", inputs[place]))?;
    compile(module, Bodies::Read(functions), options).map_err(failure::general)
}

fn compile(module: Module, bodies: Bodies, options: &Options) -> Result<Vec<u8>, Failure> {
    let (module, bodies) = optimise::optimise(module, bodies, options)?;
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
