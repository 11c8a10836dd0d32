//! ELF's relocations for x86-64, as Mach-O has them, and the compact encoding of frames.

use object::elf::{self, *};
use object::macho::{
    CPU_SUBTYPE_X86_64_ALL, CPU_TYPE_X86_64, X86_64_RELOC_BRANCH, X86_64_RELOC_GOT,
    X86_64_RELOC_GOT_LOAD, X86_64_RELOC_SIGNED, X86_64_RELOC_SIGNED_1, X86_64_RELOC_SIGNED_2,
    X86_64_RELOC_SIGNED_4, X86_64_RELOC_SUBTRACTOR, X86_64_RELOC_TLV, X86_64_RELOC_UNSIGNED,
};
use rcc_object::{MachORelocation, MachOTarget, SettledFrame};

use crate::registers::{RBP, RBX, RSP, dwarf_number, general};

/// The modes of a compact encoding.
const WITH_FRAME_POINTER: u32 = 1 << 24;
const WITH_SMALL_FRAME: u32 = 2 << 24;
const WITH_DWARF: u32 = 4 << 24;

pub const MACH_O: MachOTarget = MachOTarget {
    cpu_type: CPU_TYPE_X86_64.0,
    cpu_subtype: CPU_SUBTYPE_X86_64_ALL.0,
    translate,
    subtractor: X86_64_RELOC_SUBTRACTOR.0,
    distance_to_pointer: R_X86_64_GOTPCREL.0,
    relocates_frames: false,
    encode_frame,
    dwarf_encoding: WITH_DWARF,
    first_version: [10, 4],
};

fn translate(kind: u32, addend: i64, before: &[u8]) -> Option<MachORelocation> {
    // A distance counts from the end of its field.
    let from_end = addend.wrapping_add(4);
    let own = match elf::RelocationType(kind) {
        R_X86_64_64 | R_X86_64_32 => X86_64_RELOC_UNSIGNED,
        R_X86_64_PLT32 => X86_64_RELOC_BRANCH,
        // These say how many bytes of the instruction follow the field.
        R_X86_64_PC32 => match from_end {
            -1 => X86_64_RELOC_SIGNED_1,
            -2 => X86_64_RELOC_SIGNED_2,
            -4 => X86_64_RELOC_SIGNED_4,
            _ => X86_64_RELOC_SIGNED,
        },
        // The linker may turn a `movq` into a `leaq`.
        R_X86_64_REX_GOTPCRELX if matches!(before, [.., 0x48..=0x4f, 0x8b, _]) => {
            X86_64_RELOC_GOT_LOAD
        }
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => X86_64_RELOC_GOT,
        R_X86_64_GOTPC32_TLSDESC => X86_64_RELOC_TLV,
        _ => return None,
    };
    let is_relative = own != X86_64_RELOC_UNSIGNED;
    Some(MachORelocation {
        kind: own.0,
        size: if kind == R_X86_64_64.0 { 8 } else { 4 },
        is_relative,
        stored: Some(if is_relative { from_end } else { addend }),
        prefix: None,
    })
}

fn encode_frame(frame: &SettledFrame) -> Option<u32> {
    // The encoding numbers these from 1, and expects them pushed right below the return address.
    let known = [RBX, general(12), general(13), general(14), general(15), RBP].map(dwarf_number);
    let mut pushed = Vec::new();
    for (&(register, offset), expected) in frame.saved.iter().zip((2..).map(|word| -8 * word)) {
        (offset == expected).then_some(())?;
        pushed.push(known.iter().position(|&other| other == register)? as u32 + 1);
    }
    match (frame.base, &pushed[..]) {
        ((base, 16), [6, others @ ..]) if base == dwarf_number(RBP) => {
            let list = others.iter().fold(0, |list, number| list << 3 | number);
            Some(WITH_FRAME_POINTER | (others.len() as u32) << 16 | list)
        }
        ((base, size @ 8..2048), _) if base == dwarf_number(RSP) && size % 8 == 0 => {
            let counts = (size as u32 / 8) << 16 | (pushed.len() as u32) << 10;
            Some(WITH_SMALL_FRAME | counts | permutation(&pushed))
        }
        _ => None,
    }
}

/// The rank of a choice from 1 to 6, read from its end, among all choices of that length.
fn permutation(pushed: &[u32]) -> u32 {
    let mut left: Vec<u32> = (1..=6).collect();
    pushed.iter().rev().fold(0, |rank, number| {
        let (choices, index) = (left.len(), left.partition_point(|other| other < number));
        left.retain(|other| other != number);
        rank * choices as u32 + index as u32
    })
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;
    use std::process::Command;

    use super::*;

    /// Every order of up to three registers, and some of more.
    fn orders() -> Vec<Vec<u16>> {
        let mut orders = vec![vec![]];
        for index in 0.. {
            let Some(order) = orders.get(index).cloned() else {
                break;
            };
            let free = [3, 12, 13, 14, 15, 6].into_iter();
            let free = free.filter(|register| !order.contains(register));
            let wanted = if order.len() < 3 { 6 } else { 1 + index % 2 };
            orders.extend(free.take(wanted).map(|next| [&order[..], &[next]].concat()));
        }
        orders
    }

    #[test]
    fn frames_have_the_encodings_that_llvm_gives_them() {
        let (mut text, mut ours) = (String::new(), Vec::new());
        for (number, order) in orders().into_iter().enumerate() {
            let saved = Vec::from_iter(order.iter().copied().zip((2..).map(|word| -8 * word)));
            let has_frame_pointer = order.first() == Some(&6) && number % 2 == 0;
            let base = if has_frame_pointer {
                (6, 16)
            } else {
                (7, 64 + 8 * (number as i32 % 99))
            };
            writeln!(
                text,
                "_f{number}: .cfi_startproc\n.cfi_def_cfa_offset {}",
                base.1
            )
            .unwrap();
            if has_frame_pointer {
                text += ".cfi_offset 6, -16\n.cfi_def_cfa_register 6\n";
            }
            for (register, offset) in saved[usize::from(has_frame_pointer)..].iter().rev() {
                writeln!(text, ".cfi_offset {register}, {offset}").unwrap();
            }
            text += "ret\n.cfi_endproc\n";
            ours.push(encode_frame(&SettledFrame { base, saved }).unwrap());
        }
        let line = "llvm-mc-22 -triple x86_64-apple-macosx13 -filetype=obj -o - \
                    | llvm-objdump-22 --unwind-info -";
        let output = crate::asm::tests::run(Command::new("sh").args(["-c", line]), text.as_bytes());
        let listing = String::from_utf8(output.stdout).unwrap();
        let encodings = listing
            .lines()
            .filter_map(|line| line.split_once("encoding:"));
        let theirs = encodings.map(|(_, word)| u32::from_str_radix(&word.trim()[2..], 16).unwrap());
        assert_eq!(ours, theirs.collect::<Vec<_>>());
    }
}
