//! No text makes the reader panic, and what it accepts is valid, and can be printed and read again.

#![no_main]

use rcc_llvm::{ReadOptions, print_program, read_program};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let options = ReadOptions {
        keep_names: true,
        ..ReadOptions::default()
    };
    let program = match read_program(text, &options) {
        Ok(program) => program,
        Err(error) => return drop((error.to_string(), error.place(text))),
    };
    for function in &program.functions {
        rcc_ir::verify_function(&program.module, function).expect("the reader verifies");
    }
    let printed = print_program(&program);
    if let Err(error) = read_program(printed.as_bytes(), &options) {
        panic!("{error}: {:?}", error.place(printed.as_bytes()));
    }
});
