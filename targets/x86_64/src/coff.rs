//! ELF's relocations for x86-64, as COFF has them.

use object::elf::*;
use object::pe::{
    IMAGE_FILE_MACHINE_AMD64, IMAGE_REL_AMD64_ADDR32, IMAGE_REL_AMD64_ADDR32NB,
    IMAGE_REL_AMD64_ADDR64, IMAGE_REL_AMD64_REL32, IMAGE_REL_AMD64_SECREL,
};
use rcc_object::{CoffRelocation, CoffTarget, IMAGE_OFFSET, SECTION_OFFSET};

pub const COFF: CoffTarget = CoffTarget {
    machine: IMAGE_FILE_MACHINE_AMD64.0,
    translate,
};

fn translate(kind: u32) -> Option<CoffRelocation> {
    let (own, is_indirect) = match RelocationType(kind) {
        R_X86_64_PC32 | R_X86_64_PLT32 => (IMAGE_REL_AMD64_REL32, false),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => {
            (IMAGE_REL_AMD64_REL32, true)
        }
        R_X86_64_64 => (IMAGE_REL_AMD64_ADDR64, false),
        R_X86_64_32 | R_X86_64_32S => (IMAGE_REL_AMD64_ADDR32, false),
        RelocationType(IMAGE_OFFSET) => (IMAGE_REL_AMD64_ADDR32NB, false),
        RelocationType(SECTION_OFFSET) => (IMAGE_REL_AMD64_SECREL, false),
        _ => return None,
    };
    Some(CoffRelocation {
        kind: own.0,
        size: if own == IMAGE_REL_AMD64_ADDR64 { 8 } else { 4 },
        // A distance counts from the end of its field.
        bias: if own == IMAGE_REL_AMD64_REL32 { 4 } else { 0 },
        is_indirect,
    })
}
