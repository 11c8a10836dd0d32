//! The bytes of instructions that were encoded lately. Most instructions differ from an earlier one
//! in their displacement at most, and copying that one takes a fifth of the encoder's time.

use iced_x86::{ConstantOffsets, EncodingKind, Instruction, OpKind, Register};

/// The table has two to this many entries, and so stays in the processor's first cache.
const SLOT_BITS: u32 = 10;
/// It is made only after this many instructions, since a small module would not repay it.
const WARM_UP: u32 = 512;

/// All that decides the bytes of an instruction, but for those of its displacement.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Form(u64);

impl Form {
    /// `None` for an instruction with prefixes, an immediate, an index or many operands.
    #[inline]
    pub fn of(instruction: &Instruction) -> Option<Form> {
        let displacement = instruction.memory_displacement64() as i64;
        let base = instruction.memory_base();
        let kinds = [instruction.op0_kind(), instruction.op1_kind()];
        let is_plain = |kind| (kind == OpKind::Register) | (kind == OpKind::Memory);
        let is_usual = !instruction.has_lock_prefix()
            & !instruction.has_repe_prefix()
            & !instruction.has_repne_prefix()
            & !instruction.has_segment_prefix()
            & is_plain(kinds[0])
            & is_plain(kinds[1])
            & (instruction.op2_kind() == OpKind::Register)
            & (instruction.op2_register() == Register::None)
            & (instruction.memory_index() == Register::None)
            & (instruction.memory_index_scale() == 1)
            & (base.is_gpr64() | (base == Register::None) & (displacement == 0))
            & i32::try_from(displacement).is_ok();
        let [low, high] = (instruction.code() as u16).to_le_bytes();
        let form = [
            low,
            high,
            instruction.op0_register() as u8,
            instruction.op1_register() as u8,
            base as u8,
            instruction.memory_displ_size() as u8,
            u8::from(kinds[0] == OpKind::Memory) << 1 | u8::from(kinds[1] == OpKind::Memory),
            u8::from(i8::try_from(displacement).is_ok()) << 1 | u8::from(displacement == 0),
        ];
        is_usual.then_some(Form(u64::from_le_bytes(form)))
    }

    #[inline]
    fn slot(self) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        (self.0.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - SLOT_BITS)) as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    form: Form,
    /// What comes before the displacement.
    start: [u8; 6],
    /// Zero for an empty entry.
    start_length: u8,
    displacement_length: u8,
}

#[derive(Default)]
pub struct Recent {
    entries: Vec<Entry>,
    misses: u32,
}

impl Recent {
    /// Appends the bytes of `instruction`, which has this form, if they are known.
    #[inline]
    pub fn repeat(&self, form: Form, instruction: &Instruction, out: &mut Vec<u8>) -> Option<()> {
        let entry = self.entries.get(form.slot())?;
        (entry.form == form && entry.start_length > 0).then_some(())?;
        // Copies of a fixed size need no branch.
        let middle = out.len() + usize::from(entry.start_length);
        out.extend_from_slice(&entry.start);
        out.truncate(middle);
        out.extend_from_slice(&instruction.memory_displacement32().to_le_bytes());
        out.truncate(middle + usize::from(entry.displacement_length));
        Some(())
    }

    /// Counts an instruction that was not known, and says whether to [`Self::note`] it.
    pub fn wants(&mut self, instruction: &Instruction) -> bool {
        self.misses = self.misses.saturating_add(1);
        // EVEX scales short displacements.
        self.misses > WARM_UP && instruction.encoding() == EncodingKind::Legacy
    }

    pub fn note(&mut self, form: Form, encoded: &[u8], offsets: ConstantOffsets) {
        let start = &encoded[..encoded.len() - offsets.displacement_size()];
        let mut entry = Entry {
            form,
            start: [0; 6],
            start_length: start.len() as u8,
            displacement_length: offsets.displacement_size() as u8,
        };
        // An absolute address has eight bytes.
        if let (Some(room), ..=4) = (
            entry.start.get_mut(..start.len()),
            entry.displacement_length,
        ) {
            room.copy_from_slice(start);
            self.entries.resize(1 << SLOT_BITS, Entry::default());
            self.entries[form.slot()] = entry;
        }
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
        for displacement in displacements.into_iter().cycle().take(90) {
            for base in [RAX, RSP, RBP, R12, R13] {
                for index in [None, RCX, R9] {
                    let at = MemoryOperand::with_base_index_scale_displ_size(
                        base,
                        index,
                        1,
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
            emitter
                .recent
                .entries
                .iter()
                .any(|entry| entry.displacement_length == 4)
        );
        assert_eq!(*emitter.output(), encoder.take_buffer());
    }
}
