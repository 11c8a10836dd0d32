//! Jumps to labels, and padding: the code whose size only the buffer can decide.

use iced_x86::ConditionCode;
use object::elf::{R_X86_64_GOTPCREL, R_X86_64_PC32};
use rcc_codegen::buffer::{BranchForm, Encoding, Label, TypeReference};
use rcc_object::PrologueStep;

use super::Emitter;

/// A conditional jump's kind is its condition's number in the opcode; this is `jmp`'s.
const ALWAYS: u16 = 16;
const MNEMONICS: [&str; 17] = [
    "jo", "jno", "jb", "jae", "je", "jne", "jbe", "ja", "js", "jns", "jp", "jnp", "jl", "jge",
    "jle", "jg", "jmp",
];

/// The recommended `nop` of each length. Longer ones decode slowly on some processors.
const NOPS: [&[u8]; 10] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// A jump of `size` bytes with a signed displacement of `bits`, which counts from its end.
const fn form(size: u32, bits: u32) -> BranchForm {
    BranchForm {
        size,
        farthest_back: size as i64 - (1 << (bits - 1)),
        farthest_ahead: size as i64 + (1 << (bits - 1)) - 1,
    }
}

pub struct X86Encoding;

impl Encoding for X86Encoding {
    const DISTANCE_32: u32 = R_X86_64_PC32.0;

    /// The signed 32-bit distance to a word that holds the address.
    const TYPE_REFERENCE: TypeReference = TypeReference {
        encoding: 0x9b,
        relocation: R_X86_64_GOTPCREL.0,
        suffix: "@GOTPCREL",
        in_filters: false,
        through_pointer: false,
    };

    /// Mach-O counts from the end of the field.
    const MACH_O_TYPE_SUFFIX: &'static str = "@GOTPCREL+4";

    fn print_prologue_step(step: PrologueStep) -> String {
        crate::asm::print_prologue_step(step)
    }

    #[inline]
    fn branch_forms(kind: u16) -> &'static [BranchForm] {
        match kind {
            ALWAYS => const { &[form(2, 8), form(5, 32)] },
            _ => const { &[form(2, 8), form(6, 32)] },
        }
    }

    #[inline]
    fn write_branch(out: &mut Vec<u8>, kind: u16, form: usize, distance: i64) {
        let displacement = distance - i64::from(Self::branch_forms(kind)[form].size);
        match (kind, form) {
            (ALWAYS, 0) => return out.extend([0xeb, displacement as u8]),
            (_, 0) => return out.extend([0x70 | kind as u8, displacement as u8]),
            (ALWAYS, _) => out.push(0xe9),
            _ => out.extend([0x0f, 0x80 | kind as u8]),
        }
        out.extend((displacement as i32).to_le_bytes());
    }

    fn write_padding(out: &mut Vec<u8>, mut count: usize) {
        while count > 0 {
            let nop = NOPS[count.min(NOPS.len()) - 1];
            out.extend_from_slice(nop);
            count -= nop.len();
        }
    }
}

impl Emitter {
    #[inline]
    pub fn jump(&mut self, label: Label) {
        self.jump_if(ConditionCode::None, label);
    }

    /// [`ConditionCode::None`] always jumps.
    #[inline]
    pub fn jump_if(&mut self, condition: ConditionCode, label: Label) {
        // After `None`, iced-x86 lists the conditions in the order of their encodings.
        let kind = (condition as u16).checked_sub(1).unwrap_or(ALWAYS);
        if self.is_text() {
            self.write(format_args!("\t{}\t", MNEMONICS[usize::from(kind)]));
            self.write_label(label);
            self.write("\n");
        } else {
            self.branch(kind, label);
        }
    }
}
