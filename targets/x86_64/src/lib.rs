//! Internal to rcc-backend: the x86-64 target.

pub mod asm;
pub mod elf;
pub mod encode;
