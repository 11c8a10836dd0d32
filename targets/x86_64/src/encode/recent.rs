//! The bytes of instructions that were encoded lately. Most instructions differ from an earlier one
//! in their displacement at most, and copying that one takes a fifth of the encoder's time.

use std::hash::BuildHasher;

use iced_x86::{ConstantOffsets, EncodingKind, Instruction, OpKind, Register};
use rustc_hash::FxBuildHasher;

const ENTRIES: usize = 2048;
/// The table is made only after this many instructions, since a small module would not repay it.
const WARM_UP: u32 = 512;

/// All that decides the bytes of an instruction, but for those of its displacement.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Form(u64, u64);

impl Form {
    /// `None` for an instruction with prefixes, many operands or an unusual address.
    #[inline]
    pub fn of(instruction: &Instruction) -> Option<Form> {
        let displacement = instruction.memory_displacement64() as i64;
        let is_usual = !instruction.has_lock_prefix()
            & !instruction.has_repe_prefix()
            & !instruction.has_repne_prefix()
            & !instruction.has_segment_prefix()
            & (instruction.op2_kind() == OpKind::Register)
            & (instruction.op2_register() == Register::None)
            & (instruction.op1_kind() != OpKind::Immediate64)
            & (instruction.memory_base().is_gpr64() | (displacement == 0))
            & i32::try_from(displacement).is_ok();
        let is_short = i8::try_from(displacement).is_ok();
        let operands = [
            instruction.op0_kind() as u8,
            instruction.op1_kind() as u8,
            instruction.op0_register() as u8,
            instruction.op1_register() as u8,
            instruction.memory_base() as u8,
            instruction.memory_index() as u8,
            instruction.memory_index_scale() as u8,
            (instruction.memory_displ_size() as u8) << 2
                | u8::from(is_short) << 1
                | u8::from(displacement == 0),
        ];
        let rest = u64::from(instruction.immediate32()) << 32 | instruction.code() as u64;
        is_usual.then_some(Form(u64::from_le_bytes(operands), rest))
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    form: Form,
    /// Little-endian, with zeros for the displacement.
    bytes: u128,
    /// Zero for an empty entry.
    length: u8,
    displacement_shift: u8,
    displacement_mask: u32,
}

#[derive(Default)]
pub struct Recent {
    entries: Vec<Entry>,
    misses: u32,
}

#[inline]
fn slot(form: Form) -> usize {
    FxBuildHasher.hash_one(form) as usize % ENTRIES
}

impl Recent {
    /// Appends the bytes of `instruction`, which has this form, if they are known.
    #[inline]
    pub fn repeat(&self, form: Form, instruction: &Instruction, out: &mut Vec<u8>) -> Option<()> {
        let entry = self.entries.get(slot(form))?;
        (entry.form == form && entry.length > 0).then_some(())?;
        let displacement = instruction.memory_displacement32() & entry.displacement_mask;
        let bytes = entry.bytes | u128::from(displacement) << entry.displacement_shift;
        let end = out.len() + usize::from(entry.length);
        out.extend_from_slice(&bytes.to_le_bytes());
        out.truncate(end);
        Some(())
    }

    /// Counts an instruction that was not known, and says whether to [`Self::note`] it.
    pub fn wants(&mut self, instruction: &Instruction) -> bool {
        self.misses = self.misses.saturating_add(1);
        // EVEX scales short displacements.
        self.misses > WARM_UP && instruction.encoding() == EncodingKind::Legacy
    }

    pub fn note(&mut self, form: Form, encoded: &[u8], offsets: ConstantOffsets) {
        let mut bytes = [0; 16];
        bytes[..encoded.len()].copy_from_slice(encoded);
        let displacement_shift = 8 * offsets.displacement_offset() as u8;
        let displacement_mask = rcc_ir::low_mask(8 * offsets.displacement_size() as u32) as u32;
        self.entries.resize(ENTRIES, Entry::default());
        self.entries[slot(form)] = Entry {
            form,
            bytes: u128::from_le_bytes(bytes)
                & !(u128::from(displacement_mask) << displacement_shift),
            length: encoded.len() as u8,
            displacement_shift,
            displacement_mask,
        };
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Code, Encoder, MemoryOperand};
    use rcc_ir::GlobalId;

    use super::*;
    use crate::encode::{Emitter, shorten};

    #[test]
    fn repeated_bytes_are_the_encoders() {
        use Register::*;
        let (mut emitter, mut encoder) = (Emitter::new(), Encoder::new(64));
        emitter.begin(GlobalId::NONE, false, false);
        let displacements = [0, 1, -1, 127, 128, -128, -129, 0x1234_5678, -0x8000_0000];
        for displacement in displacements.into_iter().cycle().take(40) {
            for base in [RAX, RSP, RBP, R12, R13] {
                for index in [None, RCX, R9] {
                    let at = MemoryOperand::with_base_index_scale_displ_size(
                        base,
                        index,
                        4,
                        displacement,
                        8,
                    );
                    for instruction in [
                        Instruction::with2(Code::Mov_r64_rm64, R10, at),
                        Instruction::with2(Code::Mov_rm8_r8, at, SIL),
                        Instruction::with2(Code::Add_rm32_imm32, at, displacement as i32),
                        Instruction::with2(Code::Add_rm64_imm32, base, displacement as i32),
                        Instruction::with2(Code::Movups_xmm_xmmm128, XMM9, at),
                        Instruction::with2(Code::EVEX_Vmovups_zmm_k1z_zmmm512, ZMM1, at),
                    ] {
                        let mut instruction = instruction.unwrap();
                        shorten(&mut instruction);
                        emitter.emit(&instruction);
                        encoder.encode(&instruction, 0).unwrap();
                    }
                }
            }
        }
        assert!(
            emitter.recent.misses < 2000,
            "half of the 3,600 are repeats"
        );
        assert_eq!(*emitter.output(), encoder.take_buffer());
    }
}
