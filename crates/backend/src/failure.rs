//! Why a compilation failed, and how that is told.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::panic::PanicHookInfo;

use rcc_llvm::ReadError;

/// The exit status after a panic: `EX_SOFTWARE`, as against 1 for a fault in the input.
pub const INTERNAL_ERROR: u8 = 70;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Compile(#[from] rcc_ir::Error),
}

impl Failure {
    /// The message for a failure to compile `text`, which came from `file`.
    pub fn describe(&self, file: &str, text: &[u8]) -> String {
        match self {
            Failure::Read(error) => error.describe(file, text),
            Failure::Compile(error) => format!("{file}: error: {error}"),
        }
    }
}

/// The message for an error that has no place in the input.
pub fn general(cause: impl Display) -> String {
    format!("rcc-backend: error: {cause}")
}

pub fn report_panic(panic: &PanicHookInfo) {
    let mut report = format!(
        "rcc-backend: internal error: {panic}\n\
         This is a bug in rcc-backend. Please report it with the input and the command.\n"
    );
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        report += &backtrace.to_string();
    }
    crate::files::log(&report);
}
