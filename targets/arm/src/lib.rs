//! The 32-bit Arm target: Thumb-2 code for Cortex-M and Armv7-A, by the AAPCS. This crate is
//! internal to rcc-backend and may change freely.

mod abi;
mod actions;
mod asm;
mod costs;
pub mod elf;
mod emit;
pub mod encode;
pub mod features;
pub mod inst;
mod lower;
pub mod mnemonic;
mod mve;
mod prepare;
mod registers;
mod routines;
mod selected;
mod short_forms;
mod table;
mod target;
#[cfg(test)]
mod testing;

pub use features::check_names;
pub use target::{Arm, elf_target};
