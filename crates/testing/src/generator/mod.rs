//! Writes functions to test with, as LLVM text.

mod array_loops;
mod expressions;
mod formulas;
mod loops;
mod program;
mod statements;

pub use array_loops::{MAX_TRIPS, random_array_loop};
pub use formulas::{Formula, all_pairs, random_formula};
pub use program::random_program;

use fastrand::Rng;

const PREDICATES: [&str; 10] = [
    "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge",
];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
