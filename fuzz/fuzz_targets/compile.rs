//! No module that the reader accepts makes the optimiser or a code generator fail. The last byte
//! picks the target and the level.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&choice, text)) = input.split_last() {
        rcc_fuzz::compile(choice, text);
    }
});
