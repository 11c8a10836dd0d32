//! Tests of the command that a single file cannot describe: its options, files and pipes.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rcc_tests::{backend, printed, run};

const SAMPLE: &str = include_str!("../../examples/primes.ll");

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(backend());
    command
        .current_dir(folder)
        .args(arguments.split_whitespace());
    command
}

/// What the command prints for `text` in `input.ll`.
fn outcome(text: impl AsRef<[u8]>, arguments: &str, status: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input.ll"), text).unwrap();
    printed(&run(&mut command(folder.path(), arguments), status).unwrap())
}

const TO_IR: &str = "input.ll --emit llvm-ir -o -";

#[test]
fn text_as_people_save_it_gives_the_same_module() {
    let expected = outcome(SAMPLE, TO_IR, 0);
    let code: Vec<&str> = SAMPLE
        .lines()
        .filter(|line| !line.starts_with(';'))
        .collect();
    for text in [
        SAMPLE.replace('\n', "\r\n"),
        format!("\u{feff}{SAMPLE}"),
        SAMPLE.replace("\n  ", "\n\n\t"),
        SAMPLE.replace('\n', " ; Größe } \" /*\n"),
        SAMPLE.replace("%prime", "%\"pr\\69me\""),
        code.join(" "),
    ] {
        assert_eq!(outcome(&text, TO_IR, 0), expected, "{text}");
    }
}

#[test]
fn a_terminal_colour_code_is_named() {
    let message = outcome(format!("\x1b[32m{SAMPLE}"), TO_IR, 1);
    assert!(message.starts_with("input.ll:1:1:"), "{message}");
    assert!(message.contains("the control character 0x1b"), "{message}");
}

#[test]
fn a_cut_off_body_is_an_error_with_a_place() {
    let start = SAMPLE.find("define internal").unwrap() + 1;
    for length in (start..SAMPLE.find("ret void").unwrap()).step_by(13) {
        let message = outcome(&SAMPLE[..length], TO_IR, 1);
        assert!(message.starts_with("input.ll:"), "{message}");
    }
}

#[test]
fn deep_nesting_is_refused_in_a_short_message() {
    let nested = |open: &str, close: &str| open.repeat(100_000) + "i8" + &close.repeat(100_000);
    for text in [
        format!("@g = external global {}", nested("[1 x ", "]")),
        format!(
            "@g = global ptr {}",
            nested("getelementptr (i8, ptr ", ", i64 1)")
        ),
        format!("!0 = {}", nested("!{", "}")),
    ] {
        let message = outcome(text, TO_IR, 1);
        assert!(
            message.contains("limit of 256") && message.len() < 500,
            "{message}"
        );
    }
}

#[test]
fn bitcode_is_told_by_its_content() {
    assert!(outcome(b"BC\xc0\xde", TO_IR, 1).contains("input.ll: error: the bitcode is cut off"));
}

#[test]
fn a_failure_leaves_the_old_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (
        folder.path().join("a b.ll"),
        folder.path().join("a b.opt.ll"),
    );
    let compile = |text: &str, status| {
        fs::write(&input, text).unwrap();
        run(command(folder.path(), "--emit llvm-ir").arg(&input), status).unwrap();
        fs::read_to_string(&output).unwrap()
    };
    let good = compile(SAMPLE, 0);
    assert!(good.contains("@main"));
    assert_eq!(compile(&SAMPLE.replace("ret i32 0", "ret"), 1), good);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/primes.ll");
    let mut piped = command(Path::new("."), "- --emit llvm-ir");
    piped.stdin(Stdio::from(fs::File::open(example).unwrap()));
    assert_eq!(
        printed(&run(&mut piped, 0).unwrap()),
        outcome(SAMPLE, TO_IR, 0)
    );
}

#[test]
fn options_take_llcs_spellings_and_the_last_wins() {
    let arguments = "-O3 -filetype=asm -mtriple x86_64-pc-linux-gnu -mcpu=x86-64-v2 -mattr=+popcnt \
        --relocation-model pic -function-sections -data-sections=false -O0";
    let text = outcome(SAMPLE, &format!("{arguments} {TO_IR}"), 0);
    assert!(
        text.contains("x86_64-pc-linux-gnu") && text.contains("call void @cross_out_multiples")
    );
}

#[test]
fn mistakes_on_the_command_line_are_named() {
    for (arguments, cause) in [
        ("", "no input file"),
        ("absent.ll", "cannot read absent.ll"),
        (
            "input.ll --emit llvm-ir -o absent/out.ll",
            "cannot write absent/out.ll",
        ),
        ("input.ll --frobnicate", "unknown option '--frobnicate'"),
        (
            "input.ll --emit exe",
            "--emit: expected obj or asm or llvm-ir, not 'exe'",
        ),
        ("input.ll --threads 0", "a number above 0"),
        ("input.ll -o", "-o needs a value"),
        ("input.ll --passes sora", "sroa"),
        ("input.ll --target z80-unknown-none", "z80"),
    ] {
        let message = outcome(SAMPLE, arguments, 1);
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn help_and_version_need_no_input() {
    assert!(outcome("", "--help", 0).contains("--passes"));
    assert!(outcome("", "--version", 0).contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_fault_finding_options_report() {
    let with = |option: &str| outcome(SAMPLE, &format!("{TO_IR} {option}"), 0);
    assert!(with("--print-after inline").contains("; after inline on @main\n"));
    assert!(with("--opt-bisect-limit 0").contains("NOT running pass (1)"));
    assert!(with("--time-passes").contains("all passes"));
}
