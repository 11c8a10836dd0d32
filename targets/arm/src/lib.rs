//! The 32-bit Arm target: Thumb-2 code for Cortex-M and Armv7-A, by the AAPCS. This crate is
//! internal to rcc-backend and may change freely.

mod asm;
pub mod elf;
pub mod encode;
pub mod features;
pub mod inst;
pub mod mnemonic;
mod table;
