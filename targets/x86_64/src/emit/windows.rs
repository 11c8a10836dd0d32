//! Prologues and epilogues as Windows' unwinder needs them.
//!
//! It undoes a prologue from a list of its steps, and knows an epilogue by its instructions. A frame
//! pointer must be set after the pushes, to at most 240 bytes above the stack pointer. So that it
//! still points at its own saved value, the frame is then made in two steps: the room for the
//! vectors, which is described, and the rest, which the unwinder steps over as it does an `alloca`.

use iced_x86::{Code, OpKind, Register};
use rcc_codegen::machine::{PAGE_SIZE, Step};
use rcc_ir::Align;
use rcc_object::{PrologueStep, UnwindStep};
use regalloc2::PReg;

use super::Emit;
use super::operands::{Arg, at, instruction};
use crate::encode::Reference;
use crate::inst::{Inst, SystemVariable};
use crate::registers::{RBP, Size};

const WORD: i64 = 8;

impl Emit<'_, '_> {
    fn describe(&mut self, step: PrologueStep) {
        self.out.unwind(UnwindStep::Prologue(step));
    }

    pub(super) fn describe_saved_vector(&mut self, register: PReg, offset: i64) {
        self.describe(PrologueStep::SaveVector {
            register: register.hw_enc() as u8,
            offset: offset as u32,
        });
    }

    pub(super) fn windows_prologue(&mut self) {
        for register in self.frame.pushed.clone() {
            self.op(Code::Push_r64, &[Size::Qword.name(register).into()]);
            self.describe(PrologueStep::Push(register.hw_enc() as u8));
        }
        let (offset, pushes) = (
            self.frame.windows_frame_offset(),
            self.frame.pushed.len() as i64,
        );
        let described = match self.frame.has_frame_pointer {
            true => offset - WORD * (pushes - 1),
            false => self.frame.lowered,
        };
        if described > 0 {
            self.lower_probing(described);
            self.describe(PrologueStep::Allocate(described as u32));
        }
        if self.frame.has_frame_pointer {
            self.op(
                Code::Lea_r64_m,
                &[Register::RBP.into(), at(Register::RSP, offset)],
            );
            self.describe(PrologueStep::SetFrame {
                register: RBP.hw_enc() as u8,
                offset: offset as u8,
            });
        }
        self.move_vectors(true);
        if pushes + described > 0 {
            self.describe(PrologueStep::End);
        }
        if self.frame.lowered > described {
            self.lower_probing(self.frame.lowered - described);
        }
        if let Some(align) = self.function.machine.frame.realign {
            self.realign_probing(align);
        }
    }

    /// Lowers the stack pointer. The stack grows only if its pages are touched in order.
    fn lower_probing(&mut self, size: i64) {
        // The next call stores a word below, and the saved vectors may have left one above untouched.
        if self.target.calls_probe && size + 2 * WORD >= PAGE_SIZE.into() {
            // Other conventions may have an argument in rax.
            let keeps_rax = !self.target.is_win64();
            if keeps_rax {
                self.op(Code::Push_r64, &[Register::RAX.into()]);
            }
            let bytes = Arg::Immediate(OpKind::Immediate32, size);
            self.op(Code::Mov_r32_imm32, &[Register::EAX.into(), bytes]);
            self.call_library(self.target.system.probe_routine());
            if keeps_rax {
                self.op(Code::Pop_r64, &[Register::RAX.into()]);
            }
        }
        self.move_stack_pointer(-size);
    }

    pub(super) fn realign_probing(&mut self, align: Align) {
        if !self.target.calls_probe || align.bytes() <= 16 {
            return self.round_down(Register::RSP, align);
        }
        if align.bytes() <= PAGE_SIZE.into() {
            self.probe();
            self.round_down(Register::RSP, align);
            return self.probe();
        }
        self.op(
            Code::Mov_r64_rm64,
            &[Register::R11.into(), Register::RSP.into()],
        );
        self.round_down(Register::R11, align);
        self.probe_down_to(Register::R11);
    }

    /// Does what may not come within an epilogue, whose step is at `position`.
    pub(super) fn start_windows_epilogue(&mut self, position: usize) {
        if let Some(&Step::Inst(exit)) = self.function.steps.get(position + 1)
            && matches!(self.function.inst(exit).0, Inst::Plain(plain) if plain.prefixes.leaves)
        {
            self.clear_upper_halves();
        }
        // With a return address in an epilogue, the function would count as left, handlers and all.
        if self.follows_call && self.function.machine.frame.makes_calls {
            self.op(Code::Nopd, &[]);
        }
    }

    #[inline]
    pub(super) fn ends_windows_epilogue(&self, position: usize) -> bool {
        let previous = position.checked_sub(1).map(|at| self.function.steps[at]);
        self.target.system.is_windows() && previous == Some(Step::Epilogue)
    }

    /// A needless REX.W tells the unwinder that a jump leaves the function.
    pub(super) fn jump_out_through(&mut self, register: Register) {
        let number = register.number() as u8;
        self.out
            .bytes(&[0x48 | number >> 3, 0xff, 0xe0 | number & 7]);
    }

    /// Microsoft's library reports a smashed stack when it is shown anything but the guard.
    pub(super) fn report_wrong_cookie(&mut self) {
        let guard = self
            .out
            .library_symbol(SystemVariable::MicrosoftGuard.keyword());
        let load = instruction(
            Code::Mov_r64_rm64,
            &[Register::RCX.into(), at(Register::RIP, 0)],
        );
        self.out.emit_referring(load, Reference::new(guard));
        self.op(Code::Not_rm64, &[Register::RCX.into()]);
        self.call_library("__security_check_cookie");
    }
}
