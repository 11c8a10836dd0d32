//! Hands the process over to another program.

use std::io;
use std::process::Command;

/// Returns only if the command cannot be started.
pub fn become_command(command: &mut Command) -> io::Error {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(command);
    #[cfg(not(unix))]
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
