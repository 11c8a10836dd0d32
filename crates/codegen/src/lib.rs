//! Target-independent code generation. This crate is internal to rcc-backend and may change freely.
//!
//! A function goes through `prepare`, which rewrites its IR; `build`, which makes a [`dag`] of
//! each block, has it legalised and hands it to the target to [`select`]; and [`machine`], which
//! allocates registers and lays out the frame and the blocks. The target then emits it into a
//! [`buffer`].

pub mod abi;
pub mod asm;
pub mod buffer;
mod build;
pub mod constraints;
pub mod dag;
pub mod debug;
pub mod features;
pub mod flags;
mod generator;
pub mod groups;
pub mod handlers;
mod legalise;
pub mod machine;
mod prepare;
pub mod select;
mod settings;
pub mod target;

pub use generator::Generator;
pub use settings::{FramePointer, ModuleSettings, Options, Settings};
