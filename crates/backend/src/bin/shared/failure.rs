//! Why a command failed, and how that is told.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::panic::PanicHookInfo;
use std::process::ExitCode;

use rcc_backend::{Error, ErrorKind};

use super::log;

const COMMAND: &str = env!("CARGO_BIN_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `EX_SOFTWARE`, as against 1 for a fault in the input.
const INTERNAL_ERROR: u8 = 70;

#[derive(Default)]
pub struct Failure {
    /// Whole lines. There are none by default, for what has been told already.
    message: String,
    pub is_bug: bool,
}

impl Failure {
    /// One that has no place in the input.
    pub fn new(cause: impl Display) -> Self {
        Failure {
            message: format!("{COMMAND}: error: {cause}\n"),
            is_bug: false,
        }
    }

    pub fn internal(cause: impl Display) -> Self {
        let message = format!(
            "{COMMAND}: {cause}\n\
             This is a bug in rcc-backend {VERSION}. Please report it to the project, with this message, \
             the command and the IR.\n\
             (To get the IR of a C or C++ file, add -emit-llvm to its rcc-cc command.)\n"
        );
        Failure {
            message,
            is_bug: true,
        }
    }

    pub fn tell(&self) {
        log(&self.message);
    }

    pub fn status(&self) -> ExitCode {
        match self.is_bug {
            true => INTERNAL_ERROR.into(),
            false => ExitCode::FAILURE,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.file() {
            _ if error.kind() == ErrorKind::Internal => Failure::internal(error),
            Some(_) => Failure {
                message: error.report() + "\n",
                is_bug: false,
            },
            None => Failure::new(error),
        }
    }
}

/// Tells the place in our own source. The error that follows tells the place in the input.
pub fn report_panic(panic: &PanicHookInfo) {
    let mut report = format!("{COMMAND}: {panic}\n");
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        report += &backtrace.to_string();
    }
    log(&report);
}
