//! The AArch64 target, for the standard procedure call convention and Apple's variant of it. This
//! crate is internal to rcc-backend and may change freely.

mod abi;
mod actions;
mod asm;
mod costs;
pub mod elf;
mod emit;
mod encode;
mod features;
mod inst;
mod intrinsics;
mod lower;
mod macho;
mod prepare;
mod registers;
mod selected;
mod table;
mod target;
mod vector_costs;

pub use features::check_names;
pub use target::AArch64;
