//! `rcc-cxx`: the `rcc-cc` beside it, for C++. Cargo allows no binary to be called `rcc-c++`.

#[path = "shared/process.rs"]
mod process;

use std::env;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let error = match env::current_exe().and_then(|own| own.canonicalize()) {
        Ok(own) => {
            let compiler = own.with_file_name(format!("rcc-cc{}", env::consts::EXE_SUFFIX));
            let mut command = Command::new(compiler);
            command.arg("--driver-mode=g++");
            process::become_command(command.args(env::args_os().skip(1)))
        }
        Err(error) => error,
    };
    let cause = "cannot run the rcc-cc that belongs beside it";
    writeln!(io::stderr(), "rcc-cxx: error: {cause}: {error}").ok();
    ExitCode::FAILURE
}
