//! Lets a panic carry what the compiler was at work on, from any thread to the one that reports it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::Error;

/// Runs `work`, which is `step` at work on the function `symbol`, or else on a whole module.
pub fn blame<T>(step: &str, symbol: Option<&[u8]>, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| resume_unwind(Box::new(explain(panic, Some(step), symbol))))
}

/// The error that a caught panic stands for.
pub fn to_error(panic: Box<dyn Any + Send>) -> Error {
    explain(panic, None, None)
}

/// The innermost step keeps the blame.
#[cold]
fn explain(panic: Box<dyn Any + Send>, step: Option<&str>, symbol: Option<&[u8]>) -> Error {
    let error = panic.downcast::<Error>().map_or_else(
        |panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Error::internal_in(step, text.unwrap_or("a panic"))
        },
        |error| *error,
    );
    symbol.into_iter().fold(error, Error::in_symbol)
}
