//! The instructions that are not one opcode.

use iced_x86::{Code, ConditionCode, Register};
use rcc_ir::Result;
use rcc_object::Symbol;
use regalloc2::{Allocation, RegClass};

use super::Emit;
use super::operands::{Arg, at, instruction, register};
use crate::asm::AsmOperand;
use crate::encode::{Modifier, Reference};
use crate::inst::Inst;
use crate::lower::AsmPlace;
use crate::registers::Size;
use crate::system::System;

impl Emit<'_, '_> {
    pub(super) fn sequence(&mut self, inst: Inst, places: &[Allocation]) -> Result<()> {
        let arg = |index: usize, size: Size| Arg::Register(register(places[index], size));
        match inst {
            Inst::Zero
                if places[0]
                    .as_reg()
                    .is_some_and(|zeroed| zeroed.class() == RegClass::Int) =>
            {
                self.op(Code::Xor_r32_rm32, &[arg(0, Size::Dword); 2]);
            }
            Inst::Zero => self.clear_vector(places[0]),
            Inst::Ones(size) => self.fill_vector(places[0], size),
            Inst::MoveIf(condition) => {
                let done = self.out.new_label();
                self.jump_if(condition.inverse(), done);
                self.copy_vector(self.moved, arg(2, self.moved), arg(0, self.moved));
                self.out.bind(done);
            }
            // The area for outgoing arguments stays at the bottom, so the new space is above it.
            Inst::Allocate => {
                self.allocate(register(places[0], Size::Qword), arg(1, Size::Qword));
                let outgoing = self.function.machine.frame.outgoing_size;
                self.op(
                    Code::Lea_r64_m,
                    &[arg(0, Size::Qword), at(Register::RSP, outgoing as i64)],
                );
            }
            Inst::FrameBase => {
                let base = at(Register::RBP, -self.frame.windows_frame_offset());
                self.op(Code::Lea_r64_m, &[arg(0, Size::Qword), base]);
            }
            Inst::FailUnlessEqual => {
                let failure = *self
                    .guard_failure
                    .get_or_insert_with(|| self.out.new_label());
                self.out.jump_if(ConditionCode::ne, failure);
            }
            Inst::FindThreadLocal(id) => {
                let variable = Reference {
                    modifier: Modifier::TlsGd,
                    ..Reference::new(Symbol::Global(id))
                };
                self.clear_upper_halves();
                self.out.bytes(&[0x66]);
                self.out.emit_referring(
                    instruction(
                        Code::Lea_r64_m,
                        &[Register::RDI.into(), at(Register::RIP, 0)],
                    ),
                    variable,
                );
                self.out.bytes(&[0x66, 0x66, 0x48]);
                self.call_library("__tls_get_addr");
            }
            Inst::Asm(index) => {
                self.is_dirty |= self.moved.is_wide();
                self.inline_asm(index, places)?;
                self.follows_call = true;
            }
            Inst::Plain(_) | Inst::Branch(_) => unreachable!("these have steps of their own"),
        }
        Ok(())
    }

    pub(super) fn call_library(&mut self, name: &str) {
        let callee = Reference {
            modifier: Modifier::Plt,
            ..Reference::new(self.out.library_symbol(name))
        };
        self.out
            .emit_referring(instruction(Code::Call_rel32_64, &[Arg::Callee]), callee);
    }

    pub(super) fn guard_failure_path(&mut self) {
        if let Some(failure) = self.guard_failure {
            self.out.bind(failure);
            self.describe_frame(true);
            match self.target.system {
                System::Msvc => self.report_wrong_cookie(),
                _ => self.call_library("__stack_chk_fail"),
            }
            // Only DWARF's unwinders look for the call just before the return address.
            if self.target.system != System::Unix {
                self.op(Code::Ud2, &[]);
            }
        }
    }

    fn inline_asm(&mut self, index: u32, places: &[Allocation]) -> Result<()> {
        let (texts, operands) = &self.extras.asms[index as usize];
        let operands = operands.iter().map(|operand| match *operand {
            AsmPlace::Register(number, size) => {
                AsmOperand::Register(register(places[usize::from(number)], size))
            }
            AsmPlace::Named(register) => AsmOperand::Register(register),
            AsmPlace::Memory(address) => {
                AsmOperand::Memory(self.memory(&address, places), self.reference(&address))
            }
            AsmPlace::Label(number) => {
                AsmOperand::Label(self.label(self.function.asm_label(number)))
            }
            AsmPlace::Immediate(value) => AsmOperand::Immediate(value),
            AsmPlace::Symbol(id, addend) => AsmOperand::Symbol(Reference {
                addend,
                ..Reference::new(Symbol::Global(id))
            }),
        });
        let operands: Vec<AsmOperand> = operands.collect();
        (texts.iter()).try_for_each(|asm| self.out.inline_asm(asm, &operands))
    }
}
