//! Lowering the stack pointer. A function that asks for probes touches every page on the way, so
//! that it cannot step over the guard at the end of its stack.

use iced_x86::{Code, ConditionCode, Register};
use rcc_codegen::machine::PAGE_SIZE;
use rcc_ir::Align;

use super::Emit;
use super::operands::{Arg, at, immediate};

impl Emit<'_, '_> {
    pub(super) fn move_stack_pointer(&mut self, distance: i64) {
        let code = if distance < 0 {
            Code::Sub_rm64_imm32
        } else {
            Code::Add_rm64_imm32
        };
        self.op(code, &[Register::RSP.into(), immediate(distance.abs())]);
    }

    pub(super) fn round_down(&mut self, register: Register, align: Align) {
        let mask = immediate(-(align.bytes() as i64));
        self.op(Code::And_rm64_imm32, &[register.into(), mask]);
    }

    /// Lowers the stack pointer by `size`, which may be in `scratch`.
    pub(super) fn allocate(&mut self, scratch: Register, size: Arg) {
        if self.target.calls_probe {
            self.call_library(self.target.system.probe_routine());
            self.op(Code::Sub_r64_rm64, &[Register::RSP.into(), size]);
            return self.realign_probing(self.frame.align);
        }
        if !self.frame.probes_inline {
            self.op(Code::Sub_r64_rm64, &[Register::RSP.into(), size]);
            return self.round_down(Register::RSP, self.frame.align);
        }
        self.op(Code::Mov_r64_rm64, &[scratch.into(), size]);
        self.op(Code::Neg_rm64, &[scratch.into()]);
        self.op(Code::Add_r64_rm64, &[scratch.into(), Register::RSP.into()]);
        self.round_down(scratch, self.frame.align);
        self.probe_down_to(scratch);
    }

    pub(super) fn probe_down_to(&mut self, goal: Register) {
        let again = self.out.new_label();
        self.out.bind(again);
        self.probe();
        self.move_stack_pointer(-i64::from(PAGE_SIZE));
        self.op(Code::Cmp_r64_rm64, &[Register::RSP.into(), goal.into()]);
        self.out.jump_if(ConditionCode::a, again);
        self.op(Code::Mov_r64_rm64, &[Register::RSP.into(), goal.into()]);
        self.probe();
    }

    pub(super) fn probe(&mut self) {
        self.op(Code::Or_rm64_imm32, &[at(Register::RSP, 0), immediate(0)]);
    }
}
