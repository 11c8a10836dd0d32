//! ELF's relocations for AArch64, as Mach-O has them, and the compact encoding of frames.

use object::elf::{self, *};
use object::macho::{
    ARM64_RELOC_ADDEND, ARM64_RELOC_BRANCH26, ARM64_RELOC_GOT_LOAD_PAGE21,
    ARM64_RELOC_GOT_LOAD_PAGEOFF12, ARM64_RELOC_PAGE21, ARM64_RELOC_PAGEOFF12,
    ARM64_RELOC_POINTER_TO_GOT, ARM64_RELOC_SUBTRACTOR, ARM64_RELOC_TLVP_LOAD_PAGE21,
    ARM64_RELOC_TLVP_LOAD_PAGEOFF12, ARM64_RELOC_UNSIGNED, CPU_SUBTYPE_ARM64_ALL, CPU_TYPE_ARM64,
};
use rcc_object::{MachORelocation, MachOTarget, SettledFrame};

use crate::elf::DWARF_SP;
use crate::encode::DISTANCE_TO_POINTER;
use crate::registers::{FP, LR};

/// The modes of a compact encoding.
const WITHOUT_RECORD: u32 = 2 << 24;
const WITH_DWARF: u32 = 3 << 24;
const WITH_RECORD: u32 = 4 << 24;
/// The first DWARF number of each pair that an encoding can name, from x19 to d15, and its bit.
const PAIRS: [(u16, u32); 9] = [
    (19, 0),
    (21, 1),
    (23, 2),
    (25, 3),
    (27, 4),
    (72, 8),
    (74, 9),
    (76, 10),
    (78, 11),
];
const ADDEND_BITS: u32 = 24;

pub const MACH_O: MachOTarget = MachOTarget {
    cpu_type: CPU_TYPE_ARM64.0,
    cpu_subtype: CPU_SUBTYPE_ARM64_ALL.0,
    translate,
    subtractor: ARM64_RELOC_SUBTRACTOR.0,
    distance_to_pointer: DISTANCE_TO_POINTER,
    relocates_frames: true,
    encode_frame,
    dwarf_encoding: WITH_DWARF,
    first_version: [11, 0],
};

fn translate(kind: u32, addend: i64, _: &[u8]) -> Option<MachORelocation> {
    let data = |size| MachORelocation {
        kind: ARM64_RELOC_UNSIGNED.0,
        size,
        is_relative: false,
        stored: Some(addend),
        prefix: None,
    };
    let (own, is_relative, takes_addend) = match elf::RelocationType(kind) {
        R_AARCH64_ABS64 => return Some(data(8)),
        R_AARCH64_ABS32 => return Some(data(4)),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (ARM64_RELOC_BRANCH26, true, true),
        R_AARCH64_ADR_PREL_PG_HI21 => (ARM64_RELOC_PAGE21, true, true),
        // The linker reads the size of the access from the instruction.
        R_AARCH64_ADD_ABS_LO12_NC
        | R_AARCH64_LDST8_ABS_LO12_NC
        | R_AARCH64_LDST16_ABS_LO12_NC
        | R_AARCH64_LDST32_ABS_LO12_NC
        | R_AARCH64_LDST64_ABS_LO12_NC
        | R_AARCH64_LDST128_ABS_LO12_NC => (ARM64_RELOC_PAGEOFF12, false, true),
        R_AARCH64_ADR_GOT_PAGE => (ARM64_RELOC_GOT_LOAD_PAGE21, true, false),
        R_AARCH64_LD64_GOT_LO12_NC => (ARM64_RELOC_GOT_LOAD_PAGEOFF12, false, false),
        R_AARCH64_TLSDESC_ADR_PAGE21 => (ARM64_RELOC_TLVP_LOAD_PAGE21, true, false),
        R_AARCH64_TLSDESC_LD64_LO12 => (ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false, false),
        elf::RelocationType(DISTANCE_TO_POINTER) => (ARM64_RELOC_POINTER_TO_GOT, true, false),
        _ => return None,
    };
    let fits = takes_addend && rcc_ir::sign_extend(addend as u64, ADDEND_BITS) == addend;
    let carried = addend as u32 & ((1 << ADDEND_BITS) - 1);
    (addend == 0 || fits).then_some(MachORelocation {
        kind: own.0,
        size: 4,
        is_relative,
        stored: None,
        prefix: (addend != 0).then_some((ARM64_RELOC_ADDEND.0, carried)),
    })
}

fn encode_frame(frame: &SettledFrame) -> Option<u32> {
    let mut places = frame.saved.iter().zip((1..).map(|word| -8 * word));
    places
        .all(|(saved, expected)| saved.1 == expected)
        .then_some(())?;
    let registers = Vec::from_iter(frame.saved.iter().map(|saved| saved.0));
    let record = [LR, FP].map(|number| number as u16);
    match (frame.base, registers.strip_prefix(&record)) {
        ((DWARF_SP, size @ 0..0x10000), _) if registers.is_empty() && size % 16 == 0 => {
            Some(WITHOUT_RECORD | (size as u32 / 16) << 12)
        }
        // Whole pairs follow the record, in their order.
        ((base, 16), Some(mut rest)) if base == record[1] => {
            let mut encoding = WITH_RECORD;
            for (first, bit) in PAIRS {
                if let Some(after) = rest.strip_prefix(&[first, first + 1]) {
                    (encoding, rest) = (encoding | 1 << bit, after);
                }
            }
            rest.is_empty().then_some(encoding)
        }
        _ => None,
    }
}
