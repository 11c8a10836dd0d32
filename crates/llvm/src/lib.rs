//! Reads and prints LLVM IR. This crate is internal and may change freely.

mod bitcode;
mod construct;
mod error;
mod print;
mod reader;
mod text;

pub use error::{ReadError, TextPlace};
pub use print::{print_function, print_program};
pub use reader::{ReadOptions, Reader, Scratch, read_program};

use rcc_ir::Flags;

/// The words for an instruction's flags, in the order that LLVM prints them.
const FLAG_WORDS: [(&str, Flags); 15] = [
    ("inbounds", Flags::INBOUNDS),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

/// The flags that mean something on `op` with a result of type `ty`.
fn meaningful_flags(op: rcc_ir::Op, ty: rcc_ir::Type) -> Flags {
    use rcc_ir::{BinaryOp::*, CastOp::*, Op};
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(Trunc) => Flags::NUW | Flags::NSW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Cast(ZExt | UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAMESIGN,
        Op::Address { .. } => Flags::INBOUNDS | Flags::NUW,
        Op::FCmp(_) | Op::FNeg | Op::Cast(FpTrunc | FpExt) => Flags::FAST,
        Op::Binary(_) | Op::Phi | Op::Select | Op::Call(..) | Op::Intrinsic(..)
            if ty.has_floats() =>
        {
            Flags::FAST
        }
        _ => Flags::empty(),
    }
}
