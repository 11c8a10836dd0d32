//! Tests of `rcc-cc` and `rcc-c++`, as build systems and people use them.

mod builds;
mod flags;
mod outputs;
mod workflow;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rcc_tests::{backend, limited, printed, run};
use tempfile::TempDir;

const HELLO: &str = r#"
#include <stdio.h>
#ifndef NAME
#define NAME "world"
#endif
int main(void) { printf("hello, %s\n", NAME); }
"#;

/// A folder in which a shell finds the commands under test.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("tmp")).unwrap();
        for (name, text) in files {
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn hello() -> Self {
        Folder::with(&[("hello.c", HELLO)])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn shell(&self, script: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let own = backend().parent().map(Path::to_owned);
        let path = own.into_iter().chain(std::env::split_paths(&inherited));
        let mut shell = limited("bash");
        shell
            .args(["-euo", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("TMPDIR", self.path("tmp"))
            .env("LC_ALL", "C");
        shell
    }

    /// What a script prints, which must succeed.
    #[track_caller]
    fn run(&self, script: &str) -> String {
        self.exits(script, 0)
    }

    #[track_caller]
    fn exits(&self, script: &str, status: i32) -> String {
        match run(&mut self.shell(script), status) {
            Ok(output) => printed(&output),
            Err(failure) => panic!("{}", failure.message().unwrap_or_default()),
        }
    }

    /// Asserts that this back end made each object. The shell expands their names.
    #[track_caller]
    fn assert_ours(&self, objects: &str) {
        for object in self.run(&format!("ls {objects}")).lines() {
            let comment = self.run(&format!("llvm-readelf-22 -p .comment {object}"));
            assert_has(&comment, "rcc-backend");
            assert!(!comment.contains("clang"), "{comment}");
        }
    }

    /// The names of all that the folder holds, at any depth.
    fn listing(&self) -> String {
        self.run("find . -mindepth 1 -printf '%P\\n' | sort | xargs")
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no '{part}' in:\n{text}");
}
