//! Random programs do what the interpreter says, at every level and on every processor. Each eight
//! bytes of the input are the seed of one.

#![no_main]

const MOST_PROGRAMS: usize = 8;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let seeds = input.as_chunks().0.iter().take(MOST_PROGRAMS);
    rcc_tests::differential::check(seeds.map(|&bytes| u64::from_le_bytes(bytes))).unwrap();
});
