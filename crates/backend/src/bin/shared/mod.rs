//! What the commands share: their start and end, their files, and how they tell of a failure.

mod failure;
mod files;
pub mod temporary;

use std::process::ExitCode;

pub use failure::Failure;
pub use files::{Place, log};

/// Enough for the deepest nesting that the reader accepts.
const STACK_SIZE: usize = 16 << 20;

/// Runs a command, and turns its outcome into a message and an exit status.
pub fn main(run: fn() -> Result<(), Failure>) -> ExitCode {
    std::panic::set_hook(Box::new(failure::report_panic));
    let worker = std::thread::Builder::new().stack_size(STACK_SIZE);
    let outcome = worker.spawn(run).map(|thread| thread.join());
    temporary::give_way_to_interrupt();
    let failure = match outcome {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(failure))) => failure,
        Ok(Err(_panic)) => Failure::internal("internal error"),
        Err(error) => Failure::new(format_args!("cannot start a thread: {error}")),
    };
    failure.tell();
    failure.status()
}
