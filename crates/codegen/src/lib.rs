//! Internal to rcc-backend: target-independent code generation.

pub mod asm;
pub mod buffer;
