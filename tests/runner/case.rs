//! One file test: its directives, and running them. `docs/testing.md` describes the format.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::checks::{self, Check};
use crate::platform::{HOST, Platform, program_output};
use crate::{Result, backend, limited, printed, run};

/// The end of the name of a C file that the system's compiler builds for the test beside it.
pub const COMPANION: &str = "host.c";

/// IR as a front end hands it over, before any of LLVM's passes.
const CLANG_FLAGS: &str = "-O2 -w -S -emit-llvm -Xclang -disable-llvm-passes";

#[derive(Default)]
pub struct Case {
    path: PathBuf,
    source: String,
    /// The flags of each `RUN` or `FAIL`, and the exit status that it must have.
    commands: Vec<(String, i32)>,
    executions: Vec<String>,
    /// Where there are none, the module decides, and its program runs on the host.
    platforms: Vec<&'static Platform>,
    clang_flags: String,
    link_flags: String,
    checks: Vec<Check>,
    expected_output: String,
}

impl Case {
    /// `source` is the whole or a part of the file at `path`.
    pub fn parse(path: &Path, source: &str) -> Result<Case> {
        let mut case = Case {
            path: path.to_owned(),
            source: source.to_owned(),
            ..Case::default()
        };
        for (name, text) in source.lines().filter_map(directive) {
            match name {
                "RUN" => case.commands.push((text.to_owned(), 0)),
                "FAIL" => case.commands.push((text.to_owned(), 1)),
                "EXECUTE" => case.executions.push(text.to_owned()),
                "PLATFORMS" => {
                    let names = text.split_whitespace();
                    case.platforms = names.map(Platform::named).collect::<Result<_>>()?;
                }
                "CLANG" => case.clang_flags = text.to_owned(),
                "LINK" => case.link_flags = text.to_owned(),
                "OUTPUT" => case.expected_output += &format!("{text}\n"),
                _ => case.checks.extend(Check::parse(name, text)?),
            }
        }
        if case.commands.is_empty() != case.checks.is_empty() {
            return Err("RUN and FAIL need a CHECK, and a CHECK needs one of them".into());
        }
        if case.commands.is_empty() && case.executions.is_empty() {
            return Err("the test has no RUN, FAIL or EXECUTE line".into());
        }
        if case.executions.is_empty() && !case.expected_output.is_empty() {
            return Err("OUTPUT needs an EXECUTE line".into());
        }
        Ok(case)
    }

    pub fn run(&self) -> Result<()> {
        if self.platforms.is_empty() {
            return self.run_on(&HOST, "");
        }
        self.platforms.iter().try_for_each(|platform| {
            let flags = format!("-mtriple={} {}", platform.triple, platform.backend_flags);
            // Clang has put its own choice of features into the module.
            let is_ir = self.path.extension().is_some_and(|end| end == "ll");
            self.run_on(platform, if is_ir { &flags } else { "" })
        })
    }

    fn run_on(&self, platform: &Platform, common: &str) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let module = self.module(platform, scratch.path())?;
        for (flags, status) in &self.commands {
            let flags = format!("{common} {flags}");
            let output = run(compile(&module, &flags).args(["-o", "-"]), *status)?;
            checks::verify(&self.checks, &printed(&output))?;
            if *status == 0 && flags.contains("llvm-ir") {
                require_valid_ir(&output.stdout, scratch.path())?;
            }
        }
        for flags in &self.executions {
            for level in ["-O0", "-O2"] {
                let flags = format!("{common} {level} {flags}");
                self.execute(platform, &module, &flags, scratch.path())?;
            }
        }
        Ok(())
    }

    /// Writes the test's IR into `scratch`.
    fn module(&self, platform: &Platform, scratch: &Path) -> Result<PathBuf> {
        let source = scratch.join(self.path.file_name().unwrap_or_default());
        let module = source.with_extension("ll");
        fs::write(&source, &self.source)?;
        if source != module {
            let mut clang = platform.clang();
            clang
                .args(CLANG_FLAGS.split(' '))
                .args(self.clang_flags.split_whitespace());
            clang.arg("-I").arg(self.path.with_file_name(""));
            run(clang.arg(&source).arg("-o").arg(&module), 0)?;
        }
        Ok(module)
    }

    fn execute(
        &self,
        platform: &Platform,
        module: &Path,
        flags: &str,
        scratch: &Path,
    ) -> Result<()> {
        let (object, program) = (scratch.join("test.o"), scratch.join("test.exe"));
        run(compile(module, flags).arg("-o").arg(&object), 0)?;
        let companion = Some(self.path.with_extension(COMPANION)).filter(|path| path.exists());
        let mut link = platform.linker();
        link.arg(&object)
            .args(companion)
            .args(self.link_flags.split_whitespace());
        run(link.arg("-lm").arg("-o").arg(&program), 0)?;
        let flags = format!("{flags} on {}", platform.name);
        let outcome = run(&mut platform.runner(&program), 0);
        let output = outcome.map_err(|failure| format!("with {flags}: {failure:?}"))?;
        let (got, expected) = (program_output(&output), &self.expected_output);
        if got != *expected {
            return Err(
                format!("with {flags}, the program printed\n{got}\nand not\n{expected}").into(),
            );
        }
        Ok(())
    }
}

/// The name and text of a comment such as `; CHECK: ret`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let comment = line.strip_prefix(';').or_else(|| line.strip_prefix("//"))?;
    let (name, text) = comment.split_once(':').unwrap_or((comment, ""));
    Some((name.trim(), text.trim()))
}

fn compile(module: &Path, flags: &str) -> Command {
    let mut command = limited(backend());
    command
        .arg(module)
        .arg("--verify-each")
        .args(flags.split_whitespace());
    command
}

fn require_valid_ir(text: &[u8], scratch: &Path) -> Result<()> {
    let path = scratch.join("printed.ll");
    fs::write(&path, text)?;
    let output = run(
        Command::new("llvm-as-22").arg(path).arg("--disable-output"),
        0,
    )?;
    // Broken debug information gets only a warning.
    if !output.stderr.is_empty() {
        return Err(printed(&output).into());
    }
    Ok(())
}
