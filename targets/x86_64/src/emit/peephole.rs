//! Improvements that depend on which registers were allocated.

use iced_x86::{Code, ConditionCode, Instruction, Mnemonic, OpKind, Register};
use rcc_codegen::machine::Step;
use regalloc2::Allocation;

use super::Emit;
use super::operands::{Arg, instruction};
use crate::inst::{Condition, Inst};
use crate::registers::containing;

/// What the flags are known to hold.
#[derive(Default)]
pub struct Knowledge {
    /// The comparison of registers that last set them.
    comparison: Option<Instruction>,
    /// The register whose value the zero and sign flags describe.
    described: Register,
}

impl Knowledge {
    #[inline]
    pub fn forget(&mut self) {
        *self = Knowledge::default();
    }

    #[inline]
    pub fn note_move(&mut self, to: Allocation) {
        if let Some(changed) = to.as_reg() {
            self.note_write(|register| containing(register) == Some(changed));
        }
    }

    fn note_write(&mut self, is_changed: impl Fn(Register) -> bool) {
        self.comparison
            .take_if(|old| is_changed(old.op0_register()) || is_changed(old.op1_register()));
        if is_changed(self.described) {
            self.described = Register::None;
        }
    }

    fn note(&mut self, instruction: &Instruction) {
        use Mnemonic::*;
        let has_memory = [instruction.op0_kind(), instruction.op1_kind()].contains(&OpKind::Memory);
        let destination = instruction.op0_register();
        match instruction.mnemonic() {
            Cmp | Test if !has_memory => {
                *self = Knowledge {
                    comparison: Some(*instruction),
                    described: Register::None,
                }
            }
            Add | Sub | Inc | Dec | And | Or | Xor | Neg => {
                *self = Knowledge {
                    comparison: None,
                    described: destination,
                }
            }
            mnemonic
                if matches!(mnemonic, Mov | Movzx | Movsx | Movsxd | Lea)
                    || instruction.condition_code() != ConditionCode::None =>
            {
                if destination != Register::None {
                    self.note_write(|register| {
                        register.full_register() == destination.full_register()
                    });
                }
            }
            _ => self.forget(),
        }
    }
}

/// The `add` that does what this `lea` does, and is shorter. Selection never leaves flags alive
/// across a sum.
fn as_addition(lea: &Instruction) -> Option<Instruction> {
    let destination = lea.op0_register();
    let (whole, is_wide) = (destination.full_register(), lea.code() == Code::Lea_r64_m);
    let other = match (
        lea.memory_base(),
        lea.memory_index(),
        lea.memory_displacement64() as i64,
    ) {
        (base, Register::None, step @ (1 | -1)) if base == whole => {
            let codes = [
                [Code::Inc_rm32, Code::Inc_rm64],
                [Code::Dec_rm32, Code::Dec_rm64],
            ];
            return Some(instruction(
                codes[usize::from(step < 0)][usize::from(is_wide)],
                &[destination.into()],
            ));
        }
        (base, Register::None, offset) if base == whole => {
            let (code, kind) = if is_wide {
                (Code::Add_rm64_imm32, OpKind::Immediate32to64)
            } else {
                (Code::Add_rm32_imm32, OpKind::Immediate32)
            };
            return Some(instruction(
                code,
                &[destination.into(), Arg::Immediate(kind, offset)],
            ));
        }
        _ if lea.memory_index_scale() != 1 => return None,
        (base, index, 0) if base == whole => index,
        (base, index, 0) if index == whole && base != Register::None => base,
        _ => return None,
    };
    let (code, other) = if is_wide {
        (Code::Add_r64_rm64, other)
    } else {
        (Code::Add_r32_rm32, other.full_register32())
    };
    Some(instruction(code, &[destination.into(), other.into()]))
}

impl Emit<'_, '_> {
    /// Improves the instruction of step `position`. False if it is not needed at all.
    #[inline]
    pub(super) fn improve(&mut self, instruction: &mut Instruction, position: usize) -> bool {
        if !self.function.settings.optimise {
            return true;
        }
        if matches!(instruction.code(), Code::Lea_r32_m | Code::Lea_r64_m)
            && let Some(addition) = as_addition(instruction)
        {
            *instruction = addition;
        }
        let tests_described = instruction.mnemonic() == Mnemonic::Test
            && self.known.described != Register::None
            && [instruction.op0_register(), instruction.op1_register()]
                == [self.known.described; 2];
        if self.known.comparison == Some(*instruction)
            || tests_described && self.needs_only_zero_or_sign(position)
        {
            return false;
        }
        self.known.note(instruction);
        true
    }

    /// Whether the next step, which reads the flags, is content with those that any result sets.
    fn needs_only_zero_or_sign(&self, position: usize) -> bool {
        let condition = match self.function.steps.get(position + 1) {
            Some(&(Step::Inst(inst) | Step::Branch { inst, .. })) => {
                match self.function.inst(inst).0 {
                    Inst::Branch(Condition::Is(code)) => *code,
                    Inst::Plain(plain) => plain.code.condition_code(),
                    _ => return false,
                }
            }
            _ => return false,
        };
        matches!(
            condition,
            ConditionCode::e | ConditionCode::ne | ConditionCode::s | ConditionCode::ns
        )
    }
}
