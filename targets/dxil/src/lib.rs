//! The DXIL target: shaders for Direct3D 12. This crate is internal to rcc-backend and may change
//! freely.
//!
//! DXIL is LLVM 3.7 with most things taken away, so there is no selection and no register
//! allocation. [Passes](PASSES) bring the shared IR down to one function of scalar instructions and
//! DXIL's operations, which is then [written](write_container) with typed pointers.

mod address;
mod bits;
mod emit;
mod intrinsics;
mod operations;
mod passes;
mod resource;
mod shader;
mod signature;
mod split;
mod target;
mod write;

pub use passes::{PASSES, front, legalisation, optimiser};
pub use target::Dxil;
pub use write::{write_assembly, write_container};
