//! ELF as the ABI for the Arm 64-bit architecture defines it.

use object::elf::*;
use rcc_ir::{Error, MetadataValue, Module, Result};
use rcc_object::{Attributes, ElfTarget, Translation, UnwindRules, UnwindStep};

use crate::macho::MACH_O;

pub(crate) const DWARF_SP: u16 = 31;
/// The property whose bits the linker turns on only if every object has them.
const FEATURES_OF_ALL: u32 = 0xc000_0000;
/// The module flags for those bits.
const PROTECTIONS: [&str; 3] = [
    "branch-target-enforcement",
    "sign-return-address",
    "guarded-control-stack",
];

/// The description of a module's object.
pub fn target(module: &Module) -> Result<ElfTarget> {
    let name = module.triple.to_string();
    if ["aarch64_be", "arm64e"]
        .iter()
        .any(|refused| name.starts_with(refused))
    {
        return Err(Error::unsupported(format_args!(
            "generating code for {name}"
        )));
    }
    let is_on = |key: &str| {
        module
            .flag(key)
            .and_then(MetadataValue::as_u64)
            .is_some_and(|on| on != 0)
    };
    let features = (0..)
        .zip(PROTECTIONS)
        .map(|(bit, key)| u32::from(is_on(key)) << bit)
        .sum();
    Ok(ElfTarget {
        machine: EM_AARCH64.0,
        flags: 0,
        address_size: 8,
        absolute: sizes([R_AARCH64_ABS16, R_AARCH64_ABS32, R_AARCH64_ABS64]),
        relative: sizes([R_AARCH64_PREL16, R_AARCH64_PREL32, R_AARCH64_PREL64]),
        needs_symbol: |kind| {
            matches!(
                RelocationType(kind),
                R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC
            )
        },
        store_addend: None,
        // Four of them are a permanently undefined instruction.
        code_padding: 0,
        type_prefix: '@',
        code_tag: 0,
        mapping_symbols: Some(["$x", "$d"]),
        structor: None,
        attributes: Attributes::property_note(FEATURES_OF_ALL, features),
        unwind: Some(UNWIND),
        debug_unwind: UNWIND,
        // The GNU linkers have no relocation for it in debug information.
        thread_offset: None,
        translation: module
            .triple
            .is_macos()
            .then_some(Translation::MachO(MACH_O)),
    })
}

const UNWIND: UnwindRules = UnwindRules {
    section_type: SHT_PROGBITS.0,
    code_alignment: 4,
    data_alignment: -8,
    return_address: crate::registers::LR as u16,
    on_entry: &[UnwindStep::Cfa {
        register: DWARF_SP,
        offset: 0,
    }],
};

/// Nothing stores an address in one byte.
fn sizes([half, word, long]: [RelocationType; 3]) -> [Option<u32>; 4] {
    [None, Some(half.0), Some(word.0), Some(long.0)]
}
