//! Checks that objects and assembly say the same, and the limits of the object format.

use std::fs;
use std::path::Path;
use std::process::Command;

use rcc_tests::{backend, output_of, test_file};

fn compile(module: &Path, output: &Path, flags: &[&str]) {
    output_of(
        Command::new(backend())
            .arg(module)
            .args(flags)
            .arg("-o")
            .arg(output),
    );
}

/// The name and kind of each symbol that the linker can see.
fn global_symbols(object: &Path) -> Vec<String> {
    let listing = output_of(
        Command::new("llvm-nm-22")
            .args(["--extern-only", "--portability"])
            .arg(object),
    );
    let lines = listing
        .lines()
        .filter(|line| !line.starts_with("_GLOBAL_OFFSET_TABLE_"));
    lines
        .map(|line| line.split(' ').take(2).collect())
        .collect()
}

fn link_and_run(object: &Path) -> String {
    let program = object.with_extension("");
    output_of(
        Command::new("cc")
            .arg(object)
            .args(["-Wl,--gc-sections", "-o"])
            .arg(&program),
    );
    output_of(&mut Command::new(program))
}

#[test]
fn both_assemblers_give_the_objects_symbols_and_behaviour() {
    let module = test_file("object/data.ll");
    let scratch = tempfile::tempdir().unwrap();
    let [direct, text, assembled] =
        ["direct.o", "text.s", "assembled.o"].map(|name| scratch.path().join(name));
    for flags in [
        &["-O0"][..],
        &["-O0", "-function-sections", "-data-sections"],
    ] {
        compile(&module, &direct, flags);
        compile(&module, &text, &[flags, &["--emit", "asm"]].concat());
        for (assembler, flag) in [("llvm-mc-22", "-filetype=obj"), ("as", "--fatal-warnings")] {
            output_of(
                Command::new(assembler)
                    .arg(flag)
                    .arg(&text)
                    .arg("-o")
                    .arg(&assembled),
            );
            assert_eq!(
                global_symbols(&assembled),
                global_symbols(&direct),
                "{assembler}"
            );
            assert_eq!(
                link_and_run(&assembled),
                link_and_run(&direct),
                "{assembler}"
            );
        }
    }
}

#[test]
fn section_numbers_may_exceed_sixteen_bits() {
    let scratch = tempfile::tempdir().unwrap();
    let [module, object] = ["many.ll", "many.o"].map(|name| scratch.path().join(name));
    let variables: String = (1..=70_000)
        .map(|n| format!("@v{n} = dso_local global i32 {n}\n"))
        .collect();
    let main = "define i32 @main() {
        %last = load i32, ptr @v70000
        %status = sub i32 %last, 70000
        ret i32 %status
    }";
    fs::write(&module, variables + main).unwrap();
    compile(&module, &object, &["-O0", "-data-sections"]);
    assert!(global_symbols(&object).contains(&"v70000D".to_owned()));
    assert_eq!(link_and_run(&object), "");
}
