//! Writes finished functions and a module's data as an object file or as assembly. This crate is
//! internal to rcc-backend and may change freely.
//!
//! Both outputs start from one plan, which says what each section holds, so they behave alike.

mod assembled;
mod assembly;
mod code;
mod debug;
mod dwarf;
mod elf;
mod image;
mod names;
mod plan;
mod sections;
mod target;

pub use assembled::*;
pub use assembly::write_assembly;
pub use code::*;
pub use debug::*;
pub use elf::write_object;
pub use image::Fixup;
pub use target::*;
