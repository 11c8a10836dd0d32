//! Tools for testing that passes keep the meaning of programs: an interpreter that knows poison and
//! undefined behaviour, and generators of programs to give it. This crate is internal.

mod generator;
mod interpreter;

pub use generator::*;
pub use interpreter::*;

/// How many times the usual number of cases to try: `$RCC_TEST_EFFORT`, or 1.
pub fn effort() -> u64 {
    let stated = std::env::var("RCC_TEST_EFFORT");
    stated.map_or(1, |text| text.parse().expect("RCC_TEST_EFFORT is a number"))
}
