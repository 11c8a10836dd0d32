//! Internal to rcc-backend: target-independent code generation.

pub mod buffer;
