//! Writes finished functions and a module's data as an object file or as assembly. This crate is
//! internal to rcc-backend and may change freely.

mod code;

pub use code::*;
