//! No bitcode makes the reader panic, and what it accepts is valid and can be printed.

#![no_main]

use rcc_llvm::{ReadOptions, print_program, read_program};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // Whatever the fuzzer does to the first bytes, the rest is read as bitcode.
    let file = [b"BC\xc0\xde", file.get(4..).unwrap_or_default()].concat();
    let options = ReadOptions {
        keep_names: true,
        ..ReadOptions::default()
    };
    if let Ok(program) = read_program(&file, &options) {
        for function in &program.functions {
            rcc_ir::verify_function(&program.module, function).expect("the reader verifies");
        }
        print_program(&program);
    }
});
