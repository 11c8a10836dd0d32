//! Makes a test of each `.ll`, `.c` and `.cpp` file under `tests/files`.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use rcc_tests::case::{COMPANION, Case};
use walkdir::WalkDir;

/// Parts one file into several tests.
const DIVIDER: &str = "\n; -----\n";

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("files");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(&root)?.display().to_string();
        let is_source = [".ll", ".c", ".cpp"].iter().any(|end| name.ends_with(end));
        if !is_source || name.ends_with(&format!(".{COMPANION}")) {
            continue;
        }
        let text = fs::read_to_string(&path)?;
        let mut line = 1;
        for part in text.split(DIVIDER) {
            let (path, source) = (path.clone(), part.to_owned());
            let test = move || Case::parse(&path, &source)?.run();
            trials.push(Trial::test(format!("{name}:{line}"), test));
            line += part.matches('\n').count() + 2;
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
