//! What the tests of the command share: the binary, and running programs.

pub mod case;
pub mod checks;
pub mod differential;
pub mod platform;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

pub type Result<T> = std::result::Result<T, libtest_mimic::Failed>;

/// The command under test: `$RCC_BACKEND`, or else a fresh build in the tests' own profile.
pub fn backend() -> &'static Path {
    static PATH: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("RCC_BACKEND").map_or_else(build_backend, PathBuf::from));
    &PATH
}

/// A fresh build of the C interface. The static library lies beside it.
pub fn shared_library() -> &'static Path {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| build("--lib").join("librccbackend.so"));
    &PATH
}

fn build_backend() -> PathBuf {
    build("--bins").join("rcc-backend")
}

/// Cargo builds no other package's binary for a test. Asking for that package alone would pick other
/// features of its dependencies, and so compile everything again.
fn build(targets: &str) -> PathBuf {
    let test = std::env::current_exe().expect("the test has a path");
    let folder = test
        .ancestors()
        .nth(2)
        .expect("the test is in target/PROFILE/deps");
    let profile = match folder.file_name().and_then(|name| name.to_str()) {
        Some("debug") | None => "dev",
        Some(name) => name,
    };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--quiet",
        "--workspace",
        targets,
        "--profile",
        profile,
    ]);
    assert!(
        cargo.status().is_ok_and(|status| status.success()),
        "cannot build rcc-backend"
    );
    folder.to_owned()
}

/// The path of a file in `tests/files`.
pub fn test_file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "files", name].iter().collect()
}

/// A command that is stopped if it hangs.
pub fn limited(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").arg(program.as_ref());
    command
}

/// Runs `command`, which must exit with `status`.
pub fn run(command: &mut Command, status: i32) -> Result<Output> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if output.status.code() != Some(status) {
        let (got, printed) = (output.status, printed(&output));
        return Err(format!("{command:?} should exit with {status}, but: {got}\n{printed}").into());
    }
    Ok(output)
}

/// What `command` prints, which must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    printed(&run(command, 0).unwrap())
}

/// Standard output, then standard error.
pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}
