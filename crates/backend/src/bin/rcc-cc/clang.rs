//! Finds clang, and asks its driver what a command line means.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::job::{self, Job};
use crate::shared::Failure;

/// The releases whose IR can be read, best first. The plain name may be any release.
const NAMES: [&str; 9] = [
    "clang-22", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16", "clang-15",
    "clang",
];

const NO_LTO: &[&str] = &[
    "-fno-lto",
    "-fno-virtual-function-elimination",
    "-fno-whole-program-vtables",
];

/// A command line for clang's driver.
pub struct Clang {
    program: OsString,
    arguments: Vec<OsString>,
}

/// What the driver would do.
pub struct Plan {
    pub jobs: Vec<Job>,
    /// What it said meanwhile, and whether it found the command line valid.
    pub answer: Output,
}

impl Clang {
    pub fn find(arguments: Vec<OsString>) -> Result<Self, Failure> {
        let chosen = env::var_os("RCC_CLANG").filter(|name| !name.is_empty());
        let program = chosen.or_else(|| NAMES.into_iter().find(is_on_path).map(OsString::from));
        let program = program.ok_or_else(|| {
            Failure::new("cannot find clang: install clang 15 to 22, or name it in RCC_CLANG")
        })?;
        Ok(Clang { program, arguments })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments[..self.end_of_flags()].contains(&flag.into())
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// The jobs' temporary files get names in `scratch`.
    ///
    /// Link-time optimisation would leave code generation to LLVM, in the linker. It changes no
    /// program's meaning, so it is turned off.
    pub fn plan(&mut self, scratch: &Path, colour: bool) -> Result<Plan, Failure> {
        let plan = self.ask(scratch, colour)?;
        let is_lto = |word: &str| word.starts_with("-flto") || word.starts_with("-plugin-opt");
        if !plan.jobs.iter().flat_map(Job::words).any(is_lto) {
            return Ok(plan);
        }
        let end = self.end_of_flags();
        self.arguments.splice(end..end, quietly(NO_LTO));
        self.ask(scratch, colour)
    }

    /// Unlike `-###`, this keeps the jobs apart from warnings, and writes what `-MJ` asks for.
    fn ask(&self, scratch: &Path, colour: bool) -> Result<Plan, Failure> {
        let log = scratch.join("jobs");
        let in_log = |error| Failure::new(format_args!("cannot use {}: {error}", log.display()));
        fs::write(&log, "").map_err(in_log)?;
        let answer = Command::new(&self.program)
            .arg("-fdriver-only")
            .args(quietly(if colour {
                &["-fcolor-diagnostics"]
            } else {
                &[]
            }))
            .args(&self.arguments)
            .env("CC_PRINT_OPTIONS", "1")
            .env("CC_PRINT_OPTIONS_FILE", &log)
            .env("TMPDIR", scratch)
            .stdin(Stdio::null())
            .output()
            .map_err(|error| cannot_run(self.program.as_ref(), error))?;
        let jobs = job::parse_log(&fs::read(&log).map_err(in_log)?);
        let jobs = jobs.ok_or_else(|| in_log(ErrorKind::InvalidData.into()))?;
        Ok(Plan { jobs, answer })
    }

    fn end_of_flags(&self) -> usize {
        let dashes = self.arguments.iter().position(|word| word == "--");
        dashes.unwrap_or(self.arguments.len())
    }
}

/// Flags of our own, of which clang must not warn if no job needs them.
fn quietly(flags: &[&str]) -> Vec<OsString> {
    let words = [
        &["--start-no-unused-arguments"],
        flags,
        &["--end-no-unused-arguments"],
    ];
    words.concat().into_iter().map(OsString::from).collect()
}

fn is_on_path(name: &&str) -> bool {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(&file).is_file())
}

pub fn cannot_run(program: &Path, cause: io::Error) -> Failure {
    Failure::new(format_args!("cannot run {}: {cause}", program.display()))
}
