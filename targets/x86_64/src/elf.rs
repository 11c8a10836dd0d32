//! ELF as the System V ABI for x86-64 defines it.

use object::elf::*;
use rcc_codegen::ModuleSettings;
use rcc_ir::Triple;
use rcc_object::{Attributes, ElfTarget, Translation, UnwindRules, UnwindStep};

use crate::system::System;

const DWARF_RSP: u16 = 7;
const DWARF_RETURN_ADDRESS: u16 = 16;
/// The property of control-flow protection.
const FEATURES_OF_ALL: u32 = 0xc000_0002;
const INT3: u8 = 0xcc;

/// The description of a module's object.
pub fn target(triple: &Triple, module: ModuleSettings) -> ElfTarget {
    let features = u32::from(module.marks_branch_targets) | u32::from(module.has_shadow_stack) << 1;
    ElfTarget {
        attributes: Attributes::property_note(FEATURES_OF_ALL, features),
        translation: match System::of(triple) {
            System::Unix => None,
            System::MinGw | System::Msvc => Some(Translation::Coff(crate::coff::COFF)),
            System::MacOs => Some(Translation::MachO(crate::macho::MACH_O)),
        },
        ..ELF
    }
}

pub const ELF: ElfTarget = ElfTarget {
    machine: EM_X86_64.0,
    flags: 0,
    address_size: 8,
    absolute: numbers([R_X86_64_8, R_X86_64_16, R_X86_64_32, R_X86_64_64]),
    relative: numbers([R_X86_64_PC8, R_X86_64_PC16, R_X86_64_PC32, R_X86_64_PC64]),
    needs_symbol: |kind| {
        matches!(
            RelocationType(kind),
            R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX
        )
    },
    store_addend: None,
    code_padding: INT3,
    type_prefix: '@',
    code_tag: 0,
    mapping_symbols: None,
    structor: None,
    attributes: None,
    translation: None,
    unwind: Some(UNWIND),
    debug_unwind: UNWIND,
    thread_offset: Some(R_X86_64_DTPOFF64.0),
};

const UNWIND: UnwindRules = UnwindRules {
    section_type: SHT_X86_64_UNWIND.0,
    code_alignment: 1,
    data_alignment: -8,
    return_address: DWARF_RETURN_ADDRESS,
    on_entry: &[
        UnwindStep::Cfa {
            register: DWARF_RSP,
            offset: 8,
        },
        UnwindStep::Saved {
            register: DWARF_RETURN_ADDRESS,
            offset: -8,
        },
    ],
};

const fn numbers([a, b, c, d]: [RelocationType; 4]) -> [Option<u32>; 4] {
    [Some(a.0), Some(b.0), Some(c.0), Some(d.0)]
}
