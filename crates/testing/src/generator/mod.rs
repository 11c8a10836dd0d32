//! Writes functions to test with, as LLVM text.

mod expressions;
mod formulas;
mod loops;
mod program;
mod statements;

pub use formulas::{Formula, all_pairs, random_formula};
pub use program::random_program;

use fastrand::Rng;

const PREDICATES: [&str; 10] = [
    "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge",
];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
