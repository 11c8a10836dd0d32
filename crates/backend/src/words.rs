//! The words by which the commands and the C interface name the choices of an option.

use std::str::FromStr;

use crate::{Emit, Error, ErrorKind, FloatAbi, FramePointer, Level, RelocationModel, Result};

macro_rules! words {
    ($($name:ident { $first:ident $first_word:literal $(, $variant:ident $word:literal)* })*) => {$(
        #[doc = concat!("Reads `", $first_word, $("` or `", $word,)* "`.")]
        impl FromStr for $name {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self> {
                match word {
                    $first_word => Ok($name::$first),
                    $($word => Ok($name::$variant),)*
                    _ => Err(unknown(concat!($first_word, $(" or ", $word),*), word)),
                }
            }
        }
    )*};
}

words! {
    Emit { Object "obj", Assembly "asm", LlvmIr "llvm-ir" }
    Level { O0 "0", O1 "1", O2 "2", O3 "3", Os "s", Oz "z" }
    RelocationModel { Static "static", Pic "pic" }
    FloatAbi { Soft "soft", Hard "hard" }
    FramePointer { All "all", NonLeaf "non-leaf", None "none" }
}

fn unknown(expected: &str, word: &str) -> Error {
    Error::new(
        ErrorKind::Options,
        format_args!("expected {expected}, not '{word}'"),
    )
}
