//! The x86-64 target, for the System V ABI and for Windows. This crate is internal to rcc-backend
//! and may change freely.

mod abi;
mod actions;
pub mod asm;
mod coff;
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
mod macho;
mod opcodes;
mod operation;
mod registers;
mod shuffle;
mod system;
mod target;
mod vector_costs;
mod windows;

pub use features::check_names;
pub use target::X86;
