//! Why a compilation failed, and how that is told.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::panic::PanicHookInfo;

use rcc_backend::{Error, ErrorKind};

/// The exit status after a panic: `EX_SOFTWARE`, as against 1 for a fault in the input.
pub const INTERNAL_ERROR: u8 = 70;

pub enum Failure {
    /// A message that is ready to be shown.
    Refused(String),
    /// A bug, which [`report_panic`] has shown already.
    Internal,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Failure::Refused(message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.file() {
            _ if error.kind() == ErrorKind::Internal => Failure::Internal,
            Some(_) => Failure::Refused(error.report()),
            None => Failure::Refused(general(error)),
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
