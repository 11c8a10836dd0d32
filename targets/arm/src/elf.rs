//! ELF as Arm's ABI defines it: relocations that keep their addends in place, and build attributes.

use std::fmt::Write;

use object::elf::*;
use rcc_ir::{Error, MetadataValue, Module, Result, sign_extend};
use rcc_object::{Attributes, ElfTarget, UnwindRules, UnwindStep};

use crate::encode::{branch_fields, immediate_fields};
use crate::features::Features;

/// `features` must have all that any function of the module uses.
pub fn target(module: &Module, features: Features, hard_float: bool, pic: bool) -> ElfTarget {
    let [needs, conventions] = [
        needs(features),
        conventions(module, features, hard_float, pic),
    ];
    let mut directives = format!(
        "\t.syntax\tunified\n{}\t.thumb\n",
        processor_directives(features)
    );
    for (tag, value) in &conventions {
        // Writing to a string cannot fail.
        let _ = writeln!(directives, "\t.eabi_attribute\t{tag}, {value}");
    }
    let float_abi = if hard_float {
        EF_ARM_ABI_FLOAT_HARD
    } else {
        EF_ARM_ABI_FLOAT_SOFT
    };
    ElfTarget {
        translation: None,
        machine: EM_ARM.0,
        flags: EF_ARM_EABI_VER5.0 | float_abi,
        address_size: 4,
        absolute: [
            Some(R_ARM_ABS8.0),
            Some(R_ARM_ABS16.0),
            Some(R_ARM_ABS32.0),
            None,
        ],
        relative: [None, None, Some(R_ARM_REL32.0), None],
        // Only a whole word has room for an offset into a section.
        needs_symbol: |kind| !matches!(RelocationType(kind), R_ARM_ABS32 | R_ARM_REL32),
        store_addend: Some(store_addend),
        code_padding: 0,
        type_prefix: '%',
        unwind: None,
        debug_unwind: UnwindRules {
            section_type: SHT_PROGBITS.0,
            code_alignment: 1,
            data_alignment: -4,
            return_address: 14,
            on_entry: &[UnwindStep::Cfa {
                register: 13,
                offset: 0,
            }],
        },
        thread_offset: Some(R_ARM_TLS_LDO32.0),
        code_tag: 1,
        mapping_symbols: Some(["$t", "$d"]),
        structor: Some((R_ARM_TARGET1.0, "(target1)")),
        attributes: Some(Attributes {
            section_name: ".ARM.attributes",
            section_type: SHT_ARM_ATTRIBUTES.0,
            bytes: attribute_section([needs, conventions].concat()),
            directives,
        }),
    }
}

fn store_addend(kind: u32, field: &mut [u8], addend: i64) -> Result<()> {
    let word = addend as u32;
    // An instruction's first halfword is its high one.
    let (size, range, bits) = match RelocationType(kind) {
        R_ARM_NONE => return Ok(()),
        R_ARM_ABS8 => (1, 8, word),
        R_ARM_ABS16 => (2, 16, word),
        R_ARM_PREL31 => (4, 31, word & !(1 << 31)),
        R_ARM_THM_PC22 | R_ARM_THM_JUMP24 => (4, 25, branch_fields(addend).rotate_left(16)),
        R_ARM_THM_MOVW_ABS_NC
        | R_ARM_THM_MOVT_ABS
        | R_ARM_THM_MOVW_PREL_NC
        | R_ARM_THM_MOVT_PREL => (4, 16, immediate_fields(word).rotate_left(16)),
        _ => (4, 64, word),
    };
    if sign_extend(addend as u64, range) != addend {
        return Err(Error::new(format!(
            "the offset {addend} from a symbol does not fit in {range} bits"
        )));
    }
    for (byte, bits) in field[..size].iter_mut().zip(bits.to_le_bytes()) {
        *byte |= bits;
    }
    Ok(())
}

/// The number of an attribute, and its value.
type Attribute = (u8, u8);

const CPU_ARCH: u8 = 6;
const CPU_ARCH_PROFILE: u8 = 7;
const ARM_ISA_USE: u8 = 8;
const THUMB_ISA_USE: u8 = 9;
const FP_ARCH: u8 = 10;
const PCS_R9_USE: u8 = 14;
const PCS_RW_DATA: u8 = 15;
const PCS_RO_DATA: u8 = 16;
const PCS_GOT_USE: u8 = 17;
const PCS_WCHAR: u8 = 18;
const FP_DENORMAL: u8 = 20;
const FP_NUMBER_MODEL: u8 = 23;
const ALIGN_NEEDED: u8 = 24;
const ALIGN_PRESERVED: u8 = 25;
const ENUM_SIZE: u8 = 26;
const HARD_FP_USE: u8 = 27;
const VFP_ARGS: u8 = 28;
const UNALIGNED_ACCESS: u8 = 34;
const FP_HALF_EXTENSION: u8 = 36;
const FP_16_BIT_FORMAT: u8 = 38;
const MP_EXTENSION_USE: u8 = 42;
const DIV_USE: u8 = 44;
const DSP_EXTENSION: u8 = 46;
const MVE_ARCH: u8 = 48;

/// The architecture's name in assembly, its number, and its profile's letter.
fn architecture(features: Features) -> (&'static str, u8, u8) {
    let has = |feature| features.contains(feature);
    match (
        has(Features::M_PROFILE),
        has(Features::R_PROFILE),
        has(Features::V8),
    ) {
        (true, ..) if has(Features::V8_1M) => ("armv8.1-m.main", 21, b'M'),
        (true, _, true) => ("armv8-m.main", 17, b'M'),
        (true, ..) if has(Features::DSP) => ("armv7e-m", 13, b'M'),
        (true, ..) => ("armv7-m", 10, b'M'),
        (_, true, true) => ("armv8-r", 15, b'R'),
        (_, true, false) => ("armv7-r", 10, b'R'),
        (.., true) if has(Features::HALF) => ("armv8.2-a", 14, b'A'),
        (.., true) => ("armv8-a", 14, b'A'),
        _ => ("armv7-a", 10, b'A'),
    }
}

/// The floating-point unit's name in assembly, and its number.
fn float_unit(features: Features) -> Option<(&'static str, u8)> {
    let has = |feature| features.contains(feature);
    let (names, number) = match () {
        () if has(Features::FP_V8) => (["fp-armv8", "fpv5-d16", "fpv5-sp-d16"], 7),
        () if has(Features::FMA) => (["vfpv4", "vfpv4-d16", "fpv4-sp-d16"], 5),
        () if has(Features::VFP3 | Features::HALF_CONVERSION) => {
            (["vfpv3-fp16", "vfpv3-d16-fp16", "vfpv3xd-fp16"], 3)
        }
        () if has(Features::VFP3) => (["vfpv3", "vfpv3-d16", "vfpv3xd"], 3),
        () => return has(Features::SINGLE).then_some(("vfpv2", 2)),
    };
    Some(match (has(Features::D32), has(Features::DOUBLE)) {
        (true, _) => (names[0], number),
        (false, true) => (names[1], number + 1),
        (false, false) => (names[2], number + 1),
    })
}

/// Whether the architecture leaves division optional, and the processor has it.
fn adds_division(features: Features) -> bool {
    features.contains(Features::DIVIDE | Features::CLASSIC)
        && !features.intersects(Features::V8 | Features::R_PROFILE)
}

/// The lines from which an assembler makes [`needs`].
pub(crate) fn processor_directives(features: Features) -> String {
    let has = |feature| features.contains(feature);
    // GNU as and LLVM have no names in common for the extensions of Armv8-M, but both know processors.
    let mut lines = match features.intersects(Features::DSP | Features::HALF | Features::MVE) {
        true if has(Features::V8_1M) => return "\t.cpu\tcortex-m55\n".to_owned(),
        true if has(Features::V8 | Features::M_PROFILE) => "\t.cpu\tcortex-m33\n".to_owned(),
        _ => format!("\t.arch\t{}\n", architecture(features).0),
    };
    if let Some((name, _)) = float_unit(features) {
        lines += &format!("\t.fpu\t{name}\n");
    }
    for (name, is_used) in [
        ("idiv", adds_division(features)),
        ("mp", has(Features::MULTIPROCESSING) && !has(Features::V8)),
        ("fp16", has(Features::HALF | Features::CLASSIC)),
    ] {
        if is_used {
            lines += &format!("\t.arch_extension\t{name}\n");
        }
    }
    lines
}

/// What the code needs of the processor.
fn needs(features: Features) -> Vec<Attribute> {
    let has = |feature| u8::from(features.contains(feature));
    let (_, number, profile) = architecture(features);
    let is_v8m = has(Features::V8 | Features::M_PROFILE);
    vec![
        (CPU_ARCH, number),
        (CPU_ARCH_PROFILE, profile),
        (ARM_ISA_USE, has(Features::CLASSIC)),
        (THUMB_ISA_USE, 2 + is_v8m),
        (
            FP_ARCH,
            float_unit(features).map_or(0, |(_, number)| number),
        ),
        (
            HARD_FP_USE,
            has(Features::SINGLE) - has(Features::SINGLE | Features::DOUBLE),
        ),
        (FP_HALF_EXTENSION, has(Features::HALF_CONVERSION)),
        (MP_EXTENSION_USE, has(Features::MULTIPROCESSING)),
        (DIV_USE, 2 * u8::from(adds_division(features))),
        (DSP_EXTENSION, is_v8m & has(Features::DSP)),
        (MVE_ARCH, has(Features::MVE) + has(Features::MVE_FLOAT)),
    ]
}

/// What the code assumes of the code that it is linked with.
fn conventions(module: &Module, features: Features, hard_float: bool, pic: bool) -> Vec<Attribute> {
    let flag = |key| module.flag(key).and_then(MetadataValue::as_u64);
    let mut attributes = vec![
        (
            PCS_R9_USE,
            3 * u8::from(features.contains(Features::RESERVE_R9)),
        ),
        (PCS_RW_DATA, pic.into()),
        (PCS_RO_DATA, pic.into()),
        (PCS_GOT_USE, 1 + u8::from(pic)),
        (
            PCS_WCHAR,
            flag("wchar_size")
                .filter(|size| matches!(size, 2 | 4))
                .unwrap_or(0) as u8,
        ),
        (FP_DENORMAL, 1),
        (FP_NUMBER_MODEL, 3),
        (ALIGN_NEEDED, 1),
        (ALIGN_PRESERVED, 1),
        (
            ENUM_SIZE,
            flag("min_enum_size").map_or(0, |size| if size == 1 { 1 } else { 2 }),
        ),
        (VFP_ARGS, hard_float.into()),
        (
            UNALIGNED_ACCESS,
            (!features.contains(Features::STRICT_ALIGN)).into(),
        ),
        (FP_16_BIT_FORMAT, 1),
    ];
    attributes.retain(|&(_, value)| value != 0);
    attributes
}

/// One vendor's subsection, with attributes for the whole file. Each number fits in a byte.
fn attribute_section(mut attributes: Vec<Attribute>) -> Vec<u8> {
    const VENDOR: &[u8] = b"aeabi\0";
    const WHOLE_FILE: u8 = 1;
    attributes.retain(|&(_, value)| value != 0);
    attributes.sort_unstable();
    let inner = 1 + 4 + 2 * attributes.len() as u32;
    let outer = 4 + VENDOR.len() as u32 + inner;
    let mut bytes = [
        b"A",
        &outer.to_le_bytes()[..],
        VENDOR,
        &[WHOLE_FILE],
        &inner.to_le_bytes(),
    ]
    .concat();
    bytes.extend(attributes.iter().flat_map(|&(tag, value)| [tag, value]));
    bytes
}
