//! Tests of the C interface, from C and Python.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rcc_tests::{limited, output_of, shared_library};
use regex_lite::Regex;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\n");
const HEADER: &str = "crates/capi/include/rcc_backend.h";

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn libraries() -> &'static Path {
    shared_library().parent().unwrap()
}

fn pkg_config(questions: &str) -> String {
    let define = |name, path: &Path| format!("--define-variable={name}={}", path.display());
    output_of(
        Command::new("pkg-config")
            .arg(define("libdir", libraries()))
            .arg(define("includedir", &project("crates/capi/include")))
            .args(questions.split(' '))
            .arg(project("crates/capi/rcc-backend.pc")),
    )
}

/// Compiles a C program with these flags, runs it, and gives what it prints.
#[track_caller]
fn run_c(source: &str, flags: &str, library_path: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    output_of(
        Command::new("cc")
            .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-o"])
            .args([&program, &project(source)])
            .args(flags.split_whitespace()),
    );
    output_of(limited(program).env("LD_LIBRARY_PATH", library_path))
}

#[track_caller]
fn run_shared(source: &str) -> String {
    run_c(source, &pkg_config("--cflags --libs"), libraries())
}

#[test]
fn the_c_example_runs_with_either_library() {
    let (example, expected) = (
        "examples/embedding/power.c",
        "2 to the power of 10 is 1024\n",
    );
    assert_eq!(run_shared(example), expected);
    let flags =
        pkg_config("--cflags --libs --static").replace("-lrccbackend", "-l:librccbackend.a");
    assert_eq!(run_c(example, &flags, Path::new("/nowhere")), expected);
}

#[test]
fn the_python_example_runs() {
    let example = project("examples/embedding/squares.py");
    let text = output_of(limited("python3").arg(example).arg(shared_library()));
    assert!(
        text.starts_with("144\n") && text.contains(".thumb"),
        "{text}"
    );
    assert!(text.contains("square.ll:5:8: error: unknown instruction 'times'"));
}

#[test]
fn every_function_works() {
    assert_eq!(run_shared("tests/capi/working.c"), VERSION);
}

#[test]
fn mistakes_are_errors() {
    assert_eq!(run_shared("tests/capi/misuse.c"), "");
}

#[test]
fn the_header_declares_what_the_library_exports_and_the_tests_call() {
    let names = |pattern, text: &str| -> BTreeSet<String> {
        let found = Regex::new(pattern).unwrap();
        found.captures_iter(text).map(|x| x[1].to_owned()).collect()
    };
    let functions_in = |files: &[&str]| {
        let texts = files
            .iter()
            .map(|x| fs::read_to_string(project(x)).unwrap());
        names(r"(rcc_\w+)\(", &texts.collect::<String>())
    };
    let symbols = output_of(
        Command::new("nm")
            .args(["-D", "--defined-only"])
            .arg(shared_library()),
    );
    let declared = functions_in(&[HEADER]);
    assert_eq!(names(r" T (\w+)", &symbols), declared);
    let tests = [
        "tests/capi/check.h",
        "tests/capi/working.c",
        "tests/capi/misuse.c",
    ];
    assert_eq!(functions_in(&tests), declared);
}

#[test]
fn the_header_is_strict_c_and_cxx_and_pkg_config_has_the_version() {
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        let strict = ["-fsyntax-only", "-pedantic", "-Wall", "-Wextra", "-Werror"];
        output_of(
            Command::new("cc")
                .args(language)
                .args(strict)
                .arg(project(HEADER)),
        );
    }
    assert_eq!(pkg_config("--modversion"), VERSION);
}
