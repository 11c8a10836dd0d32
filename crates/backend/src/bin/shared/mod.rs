//! What the commands share: their start and end, their files, and how they tell of a failure.

mod failure;
mod files;
pub mod temporary;

use std::process::ExitCode;

pub use failure::Failure;
pub use files::{Place, log};

/// Runs a command, and turns its outcome into a message and an exit status.
pub fn main(run: fn() -> Result<(), Failure>) -> ExitCode {
    std::panic::set_hook(Box::new(failure::report_panic));
    let outcome = std::panic::catch_unwind(run);
    temporary::give_way_to_interrupt();
    let failure = match outcome {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(failure)) => failure,
        Err(_panic) => Failure::internal("internal error"),
    };
    failure.tell();
    failure.status()
}
