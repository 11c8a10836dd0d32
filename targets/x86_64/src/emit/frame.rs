//! The stack frame, its prologue and epilogue, and the unwind rules at each of their instructions.
//!
//! From the top: return address, frame pointer if any, saved registers, locals, outgoing arguments.

use iced_x86::{Code, ConditionCode, Register};
use rcc_codegen::machine::{Area, Finished, FrameLayout};
use rcc_codegen::target::Target;
use rcc_ir::{Align, Error, Result};
use rcc_object::UnwindStep;
use regalloc2::{PReg, SpillSlot};
use smallvec::SmallVec;

use super::Emit;
use super::operands::{at, immediate};
use crate::abi::{FLOAT_ARGUMENTS, INTEGER_ARGUMENTS, SAVED_FLOATS};
use crate::features::Features;
use crate::inst::Inst;
use crate::registers::{RBP, RSP, Size, dwarf_number};

const WORD: i64 = 8;
/// The bytes below the stack pointer that nothing else will touch.
const RED_ZONE: i64 = 128;
const PAGE: i64 = 4096;
const CALL_ALIGN: Align = Align::of(16);

pub struct StackFrame {
    /// In the order of their pushes, the frame pointer first.
    pushed: SmallVec<[PReg; 6]>,
    has_frame_pointer: bool,
    /// By how much the prologue lowers the stack pointer after the pushes.
    lowered: i64,
    /// The register and offset of the frame's lowest address.
    bottom: (Register, i64),
    spills: i64,
    /// What the stack pointer is kept aligned to.
    pub align: Align,
}

/// What the unwind table says at this point of the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnwindState {
    Bare,
    Framed,
    /// After an epilogue: the frame is gone, but the rules still name the slots of the registers.
    Popped,
}

impl StackFrame {
    pub fn new(function: &Finished<Inst>) -> Result<Self> {
        let (frame, layout) = (&function.machine.frame, &function.layout);
        let has_frame_pointer = frame.has_frame_pointer();
        let pushed: SmallVec<[PReg; 6]> = has_frame_pointer
            .then_some(RBP)
            .into_iter()
            .chain(function.saved)
            .collect();
        let above = WORD * (1 + pushed.len() as i64);
        let is_aligned = frame.makes_calls || frame.is_dynamic || layout.align >= CALL_ALIGN;
        let unit = if is_aligned {
            CALL_ALIGN
        } else {
            Align::of(WORD as u64)
        };
        let size = unit.round_up(above as u64 + u64::from(layout.size)) as i64 - above;
        if function.settings.probes_stack && (size >= PAGE || frame.is_dynamic) {
            return Err(Error::unsupported("probing the stack (\"probe-stack\")"));
        }
        let stays = !frame.makes_calls && !frame.is_dynamic && frame.realign.is_none();
        let lowered = if stays && function.settings.red_zone {
            (size - RED_ZONE).max(0)
        } else {
            size
        };
        let bottom = if frame.is_dynamic {
            (Register::RBP, 2 * WORD - above - size)
        } else {
            (Register::RSP, lowered - size)
        };
        let align = frame.realign.unwrap_or(CALL_ALIGN);
        Ok(StackFrame {
            pushed,
            has_frame_pointer,
            lowered,
            bottom,
            spills: layout.spills.into(),
            align,
        })
    }

    /// The distance from the stack pointer to the canonical frame address, without realignment.
    fn depth(&self) -> i64 {
        WORD * (1 + self.pushed.len() as i64) + self.lowered
    }

    #[inline]
    pub fn area(&self, area: Area, layout: &FrameLayout) -> (Register, i64) {
        match layout.offset(area) {
            None if self.has_frame_pointer => (Register::RBP, 2 * WORD),
            None => (Register::RSP, self.depth()),
            Some(_) if area == Area::Outgoing => (Register::RSP, 0),
            Some(offset) => (self.bottom.0, self.bottom.1 + i64::from(offset)),
        }
    }

    #[inline]
    pub fn spill_slot(&self, slot: SpillSlot) -> (Register, i64) {
        (
            self.bottom.0,
            self.bottom.1 + self.spills + slot.index() as i64 * i64::from(crate::X86::SPILL_UNIT),
        )
    }
}

impl Emit<'_, '_> {
    fn set_cfa(&mut self, register: PReg, offset: i64) {
        self.out.unwind(UnwindStep::Cfa {
            register: dwarf_number(register),
            offset: offset as i32,
        });
    }

    /// Notes a move of the stack pointer, if the frame is found from that.
    fn track_depth(&mut self, depth: i64) {
        if !self.frame.has_frame_pointer {
            self.out.unwind(UnwindStep::CfaOffset(depth as i32));
        }
    }

    fn describe_saved(&mut self, number: usize) {
        let register = dwarf_number(self.frame.pushed[number]);
        self.out.unwind(UnwindStep::Saved {
            register,
            offset: -(WORD as i32) * (number as i32 + 2),
        });
    }

    pub(super) fn prologue(&mut self) {
        for number in 0..self.frame.pushed.len() {
            let (register, depth) = (self.frame.pushed[number], WORD * (number as i64 + 2));
            self.op(Code::Push_r64, &[Size::Qword.name(register).into()]);
            self.describe_saved(number);
            self.track_depth(depth);
            if number == 0 && self.frame.has_frame_pointer {
                self.set_cfa(RSP, depth);
                self.op(
                    Code::Mov_rm64_r64,
                    &[Register::RBP.into(), Register::RSP.into()],
                );
                self.set_cfa(RBP, depth);
            }
        }
        if self.frame.lowered > 0 {
            self.op(
                Code::Sub_rm64_imm32,
                &[Register::RSP.into(), immediate(self.frame.lowered)],
            );
            self.track_depth(self.frame.depth());
        }
        let frame = &self.function.machine.frame;
        if let Some(align) = frame.realign {
            self.op(
                Code::And_rm64_imm32,
                &[Register::RSP.into(), immediate(-(align.bytes() as i64))],
            );
        }
        if frame.variadic_size > 0 {
            self.save_argument_registers();
        }
        self.unwind_state = UnwindState::Framed;
    }

    /// The caller of a variadic function says in al whether any XMM register holds an argument.
    fn save_argument_registers(&mut self) {
        let (base, start) = self.frame.area(Area::Variadic, &self.function.layout);
        for (number, register) in (0..).zip(INTEGER_ARGUMENTS) {
            self.op(
                Code::Mov_rm64_r64,
                &[
                    at(base, start + WORD * number),
                    Size::Qword.name(register).into(),
                ],
            );
        }
        if !self.target.features.contains(Features::SSE2) {
            return;
        }
        let done = self.out.new_label();
        self.op(Code::Test_rm8_r8, &[Register::AL.into(); 2]);
        self.out.jump_if(ConditionCode::e, done);
        for (number, register) in (0..).zip(FLOAT_ARGUMENTS) {
            let slot = at(base, start + SAVED_FLOATS as i64 + 16 * number);
            self.copy_vector(Size::Xmm, Size::Xmm.name(register).into(), slot);
        }
        self.out.bind(done);
    }

    pub(super) fn epilogue(&mut self) {
        let (frame, count) = (&self.function.machine.frame, self.frame.pushed.len() as i64);
        if frame.is_dynamic || frame.realign.is_some() {
            self.op(
                Code::Lea_r64_m,
                &[Register::RSP.into(), at(Register::RBP, WORD * (1 - count))],
            );
        } else if self.frame.lowered > 0 {
            self.op(
                Code::Add_rm64_imm32,
                &[Register::RSP.into(), immediate(self.frame.lowered)],
            );
            self.track_depth(WORD * (1 + count));
        }
        for number in (0..count).rev() {
            self.op(
                Code::Pop_r64,
                &[Size::Qword.name(self.frame.pushed[number as usize]).into()],
            );
            self.track_depth(WORD * (1 + number));
        }
        if self.frame.has_frame_pointer {
            self.set_cfa(RSP, WORD);
        }
        self.unwind_state = UnwindState::Popped;
    }

    /// Brings the unwind rules into line with a block that starts with or without the frame.
    pub(super) fn describe_frame(&mut self, framed: bool) {
        let wanted = if framed {
            UnwindState::Framed
        } else {
            UnwindState::Bare
        };
        let old = std::mem::replace(&mut self.unwind_state, wanted);
        if old == wanted || self.frame.depth() == WORD {
            return;
        }
        match (framed, self.frame.has_frame_pointer) {
            (true, true) => self.set_cfa(RBP, 2 * WORD),
            (true, false) => self.track_depth(self.frame.depth()),
            (false, _) if old == UnwindState::Framed => self.set_cfa(RSP, WORD),
            (false, _) => {}
        }
        for number in 0..self.frame.pushed.len() {
            if !framed {
                self.out.unwind(UnwindStep::Restored(dwarf_number(
                    self.frame.pushed[number],
                )));
            } else if old == UnwindState::Bare {
                self.describe_saved(number);
            }
        }
    }
}
