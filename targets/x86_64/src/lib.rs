//! The x86-64 target, for the System V ABI. This crate is internal to rcc-backend and may change
//! freely.

mod abi;
mod actions;
pub mod asm;
mod conventions;
mod costs;
pub mod elf;
mod emit;
pub mod encode;
mod encodings;
mod features;
mod inst;
mod intrinsics;
mod lower;
mod opcodes;
mod operation;
mod registers;
mod shuffle;
mod target;
mod vector_costs;

pub use features::check_names;
pub use target::X86;
