//! Checks that bitcode is read as its text is, and that damaged bitcode is refused calmly.

use std::fs;
use std::path::Path;
use std::process::Command;

use rcc_llvm::{ReadOptions, read_program};
use rcc_testing::effort;
use rcc_tests::{backend, output_of, run, test_file};

/// The bitcode of a file of IR, or of C or C++ with these flags.
fn bitcode(name: &str, compiler: &str, flags: &str) -> Vec<u8> {
    let mut command = Command::new(compiler);
    if compiler.starts_with("clang") {
        command.args(["-c", "-emit-llvm", "-w", "-fno-discard-value-names"]);
    }
    command.args(flags.split_whitespace()).arg(test_file(name));
    run(command.args(["-o", "-"]), 0).unwrap().stdout
}

/// The module as it was understood, in LLVM's own spelling and order.
fn understood(module: &Path) -> String {
    let text = module.with_file_name("understood.ll");
    let flags = ["--passes", "none", "--emit", "llvm-ir", "-o"];
    output_of(Command::new(backend()).arg(module).args(flags).arg(&text));
    output_of(Command::new("opt-22").arg("-S").arg(text))
}

fn assert_read_as_text(bitcode: &[u8], disassembler: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let [binary, text] = ["module.bc", "module.ll"].map(|name| scratch.path().join(name));
    fs::write(&binary, bitcode).unwrap();
    output_of(Command::new(disassembler).arg(&binary).arg("-o").arg(&text));
    let (binary, text) = (understood(&binary), understood(&text));
    for (from_binary, from_text) in binary.lines().zip(text.lines()) {
        assert_eq!(from_binary, from_text);
    }
    assert_eq!(binary.len(), text.len());
}

#[test]
fn every_instruction_and_constant_is_read_as_its_text() {
    for name in [
        "addresses",
        "constants",
        "instructions",
        "vector_intrinsics",
    ] {
        let module = bitcode(&format!("reader/{name}.ll"), "llvm-as-22", "");
        assert_read_as_text(&module, "llvm-dis-22");
    }
}

#[test]
fn the_oldest_and_the_newest_clang_are_read_as_their_text() {
    for version in [15, 22] {
        for flags in ["-g -O0", "-g -O2"] {
            let module = bitcode("reader/debug_nodes.cpp", &format!("clang-{version}"), flags);
            assert_read_as_text(&module, &format!("llvm-dis-{version}"));
        }
    }
}

#[test]
fn a_cut_off_file_says_so() {
    let whole = bitcode("reader/instructions.ll", "llvm-as-22", "");
    for length in 4..whole.len() {
        let error = read_program(&whole[..length], &ReadOptions::default()).unwrap_err();
        assert_eq!(error.to_string(), "the bitcode is cut off", "at {length}");
    }
}

#[test]
fn a_file_with_any_bit_changed_is_refused_or_valid() {
    for mut file in [
        bitcode("reader/instructions.ll", "llvm-as-22", ""),
        bitcode("reader/constants.ll", "llvm-as-22", ""),
        bitcode("reader/debug_nodes.cpp", "clang-22", "-g -O1"),
    ] {
        let (bits, mut refused) = (8 * file.len(), 0);
        for bit in (32..bits).step_by((bits / (2000 * effort() as usize)) | 1) {
            file[bit / 8] ^= 1 << (bit % 8);
            match read_program(&file, &ReadOptions::default()) {
                Err(_) => refused += 1,
                Ok(program) => {
                    for function in &program.functions {
                        rcc_ir::verify_function(&program.module, function).unwrap();
                    }
                    rcc_llvm::print_program(&program);
                }
            }
            file[bit / 8] ^= 1 << (bit % 8);
        }
        assert!(refused > 200, "only {refused} changes were noticed");
    }
}
