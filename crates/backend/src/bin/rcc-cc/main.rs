//! `rcc-cc`: a C and C++ compiler command, with clang as its front end.
//!
//! Clang's driver says which jobs a command line stands for, so flags, response files and search paths
//! mean just what they mean to clang. A job that would generate code stops at IR instead, and the
//! library takes it from there. If there is no such job, clang gets the whole command.

mod clang;
mod flags;
mod job;
#[path = "../shared/process.rs"]
mod process;
#[path = "../shared/mod.rs"]
mod shared;
mod step;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clang::{Clang, Plan, cannot_run};
use shared::{Failure, Place, log, temporary};
use step::Step;

const BACK_END: &str = concat!("rcc-backend ", env!("CARGO_PKG_VERSION"));
const HELP: &str = include_str!("help.txt");

fn main() -> ExitCode {
    shared::main(run)
}

fn run() -> Result<(), Failure> {
    let mut clang = Clang::find(arguments())?;
    if clang.has("-###") || clang.has("-fdriver-only") {
        return hand_over(&clang);
    }
    let scratch = temporary::guarded(|| tempfile::TempDir::with_prefix("rcc-cc-"))
        .map_err(|error| Failure::new(format_args!("cannot make a temporary folder: {error}")))?;
    let Plan { jobs, answer } = clang.plan(scratch.path(), wants_colour())?;
    let steps: Vec<Step> = jobs.into_iter().map(Step::new).collect::<Result<_, _>>()?;
    if answer.status.success() && !steps.is_empty() && steps.iter().all(Step::is_left_to_clang) {
        drop(scratch);
        return hand_over(&clang);
    }

    io::stderr().write_all(&answer.stderr).ok();
    let mut printed = answer.stdout;
    if clang.has("--help") {
        printed.splice(..0, HELP.bytes());
    } else if clang.has("--version") {
        // Build systems tell the kind and version of a compiler from the first line.
        printed.extend(format!("Back end: {BACK_END}\n").bytes());
    }
    Place::Standard.write(&printed)?;
    if !answer.status.success() {
        return Err(Failure::default());
    }
    run_all(&steps, scratch.path())
}

/// Under a name such as `rcc-c++` it compiles and links C++, as `clang++` does.
fn arguments() -> Vec<OsString> {
    let mut given = env::args_os();
    let name = given.next().unwrap_or_default();
    let stem = Path::new(&name).file_stem().unwrap_or_default();
    let is_cxx = stem.as_encoded_bytes().ends_with(b"++");
    let mode = is_cxx.then(|| "--driver-mode=g++".into());
    mode.into_iter().chain(given).collect()
}

/// Clang's driver would decide this, but it does not see the terminal.
fn wants_colour() -> bool {
    io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_some_and(|name| name != "dumb")
}

fn hand_over(clang: &Clang) -> Result<(), Failure> {
    temporary::give_way_to_interrupt();
    let mut command = clang.command();
    let error = process::become_command(&mut command);
    Err(cannot_run(command.get_program().as_ref(), error))
}

/// After a failure it goes on with the steps that need nothing of the failed one, so that the errors
/// of every source are shown.
fn run_all(steps: &[Step], scratch: &Path) -> Result<(), Failure> {
    if steps.iter().any(Step::loses_debug_information) && !steps.iter().all(is_front_end) {
        log("rcc-cc: warning: objects that are made through assembly have no debug information\n");
    }
    let mut missing: Vec<&OsStr> = Vec::new();
    let mut outcome = Ok(());
    for step in steps {
        let mut arguments = step.job.arguments.iter();
        if !arguments.any(|argument| missing.contains(&&**argument)) {
            match step.run(scratch) {
                Ok(()) => continue,
                Err(failure) if failure.is_bug => return Err(failure),
                Err(failure) => {
                    temporary::give_way_to_interrupt();
                    failure.tell();
                }
            }
        }
        missing.extend(step.job.value("-o"));
        outcome = Err(Failure::default());
    }
    outcome
}

fn is_front_end(step: &Step) -> bool {
    step.job.is_front_end()
}
