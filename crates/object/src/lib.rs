//! Writes finished functions and a module's data as an object file or as assembly. This crate is
//! internal to rcc-backend and may change freely.
//!
//! Both outputs start from one plan, which says what each section holds, so they behave alike. An
//! object is first drafted in ELF's terms, which can say the most; COFF and Mach-O are translated
//! from that draft.

mod assembled;
mod assembly;
mod code;
mod coff;
mod debug;
mod draft;
mod dwarf;
mod elf;
mod format;
mod image;
mod macho;
mod names;
mod plan;
mod sections;
mod structors;
mod target;

pub use assembled::*;
pub use assembly::write_assembly;
pub use code::*;
pub use coff::{CoffRelocation, CoffTarget, IMAGE_OFFSET, POINTER_PREFIX, SECTION_OFFSET};
pub use debug::*;
pub use draft::write_object;
pub use format::Format;
pub use image::Fixup;
pub use macho::{MachORelocation, MachOTarget, SettledFrame};
pub use target::*;
