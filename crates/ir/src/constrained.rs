//! `llvm.experimental.constrained.*`: floating-point operations that may depend on the rounding mode
//! and raise exceptions that the program tests.
//!
//! Like a [target's intrinsics](crate::TargetIntrinsics) they go by name, so no pass folds them, and
//! they touch inaccessible memory, so none moves them across a call. Each of their metadata strings
//! is an `i32` here: see [`number_of`].

use crate::{Effects, Error, FloatPredicate, MemoryEffects, Result};

const PREFIX: &str = "experimental.constrained.";
pub const EFFECTS: Effects = Effects::Memory(MemoryEffects::INACCESSIBLE);

/// These follow the predicates of comparisons.
const WORDS: [&str; 9] = [
    "round.dynamic",
    "round.tonearest",
    "round.downward",
    "round.upward",
    "round.towardzero",
    "round.tonearestaway",
    "fpexcept.ignore",
    "fpexcept.maytrap",
    "fpexcept.strict",
];

/// What the intrinsic does, such as `fadd`, if it is a constrained one. `name` is without `llvm.`.
pub fn operation(name: &str) -> Option<&str> {
    name.strip_prefix(PREFIX)?.split('.').next()
}

/// How many of an operation's arguments are values. Words follow them.
pub fn value_count(operation: &str) -> usize {
    match operation {
        "fma" | "fmuladd" => 3,
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fcmp" | "fcmps" | "pow" | "powi"
        | "ldexp" | "atan2" | "maxnum" | "minnum" | "maximum" | "minimum" => 2,
        _ => 1,
    }
}

fn words() -> impl Iterator<Item = &'static str> {
    let predicates = FloatPredicate::ALL.iter();
    predicates.map(|predicate| predicate.keyword()).chain(WORDS)
}

/// The number that stands for a metadata string.
pub fn number_of(word: &[u8]) -> Result<i64> {
    let found = words().position(|known| known.as_bytes() == word);
    let unknown = || {
        Error::unsupported(format_args!(
            "the argument !\"{:.40}\"",
            crate::BStr::new(word)
        ))
    };
    found.map(|number| number as i64).ok_or_else(unknown)
}

pub fn word(number: u64) -> Option<&'static str> {
    words().nth(number.try_into().ok()?)
}
