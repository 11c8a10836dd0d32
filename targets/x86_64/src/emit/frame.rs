//! The stack frame, its prologue and epilogue, and the unwind rules at each of their instructions.
//!
//! From the top: return address, frame pointer if any, saved registers, saved vectors, locals,
//! outgoing arguments.

use iced_x86::{Code, ConditionCode, Register};
use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Area, Finished, FrameLayout, PAGE_SIZE};
use rcc_codegen::target::Target;
use rcc_ir::{Align, Convention};
use rcc_object::UnwindStep;
use regalloc2::{PReg, RegClass, SpillSlot};
use smallvec::SmallVec;

use super::Emit;
use super::operands::at;
use crate::X86;
use crate::abi::{FLOAT_ARGUMENTS, INTEGER_ARGUMENTS, SAVED_FLOATS};
use crate::conventions::spare_register;
use crate::features::Features;
use crate::inst::Inst;
use crate::registers::{RBP, RSP, Size, dwarf_number};
use crate::windows;

const WORD: i64 = 8;
/// The bytes below the stack pointer that nothing else will touch.
const RED_ZONE: i64 = 128;
const CALL_ALIGN: Align = Align::of(16);

pub struct StackFrame {
    /// In the order of their pushes, the frame pointer first.
    pub pushed: SmallVec<[PReg; 6]>,
    /// The vector registers that are saved, and how much of each.
    pub vectors: (SmallVec<[PReg; 4]>, Size),
    /// The register and offset of the first of those.
    vector_area: (Register, i64),
    pub has_frame_pointer: bool,
    /// Whether the function asks for probes of the stack, and the system has no routine for them.
    pub probes_inline: bool,
    /// Whether the prologue probes the stack.
    probes: bool,
    /// By how much the prologue lowers the stack pointer after the pushes.
    pub lowered: i64,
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
    pub fn new(target: &X86, function: &Finished<Inst>) -> Self {
        let (frame, layout) = (&function.machine.frame, &function.layout);
        let has_frame_pointer = frame.has_frame_pointer();
        let skipped = u64::from(layout.size) + frame.realign.map_or(0, Align::bytes);
        let probes_inline = function.settings.probes_stack && !target.system.is_windows();
        // The saved vectors and the padding take less than a quarter of a page.
        let probes = probes_inline && skipped >= u64::from(PAGE_SIZE) * 3 / 4;
        let mut saved = function.saved;
        if probes
            && target
                .callee_saved()
                .contains(spare_register(target.convention))
        {
            saved.add(spare_register(target.convention));
        }
        let of_class = |class| saved.into_iter().filter(move |own| own.class() == class);
        let pushed: SmallVec<[PReg; 6]> = (has_frame_pointer.then_some(RBP).into_iter())
            .chain(of_class(RegClass::Int))
            .collect();
        let vectors: SmallVec<[PReg; 4]> = of_class(RegClass::Float).collect();
        let is_whole = target.convention == Convention::PreserveAll;
        let vector_size = Size::of_vector(if is_whole {
            target.features.vector_bits().min(256)
        } else {
            0
        });
        let above = WORD * (1 + pushed.len() as i64);
        let is_windows = target.system.is_windows();
        // On Windows the vectors must be aligned, and stay put if the frame is realigned.
        let vector_bytes = (vectors.len() * vector_size.bytes()) as i64;
        let padding = if is_windows && vector_bytes > 0 {
            above % 16
        } else {
            0
        };
        let inside = u64::from(layout.size) + (padding + vector_bytes) as u64;
        let is_aligned = frame.makes_calls
            || frame.is_dynamic
            || layout.align >= CALL_ALIGN
            || is_windows && (has_frame_pointer || !vectors.is_empty());
        let unit = if is_aligned {
            CALL_ALIGN
        } else {
            Align::of(WORD as u64)
        };
        let size = unit.round_up(above as u64 + inside) as i64 - above;
        let stays = !frame.makes_calls && !frame.is_dynamic && frame.realign.is_none();
        let has_red_zone = function.settings.red_zone && !is_windows && !target.is_win64();
        let lowered = if stays && has_red_zone {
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
        let vector_area = if is_windows {
            let depth = CALL_ALIGN.round_up(above as u64) as i64 + vector_bytes;
            match has_frame_pointer {
                true => (Register::RBP, 2 * WORD - depth),
                false => (Register::RSP, above + size - depth),
            }
        } else {
            (bottom.0, bottom.1 + i64::from(layout.size))
        };
        StackFrame {
            pushed,
            vector_area,
            probes_inline,
            vectors: (vectors, vector_size),
            probes,
            has_frame_pointer,
            lowered,
            bottom,
            spills: layout.spills.into(),
            align,
        }
    }

    /// The distance from the stack pointer to the canonical frame address, without realignment.
    fn depth(&self) -> i64 {
        WORD * (1 + self.pushed.len() as i64) + self.lowered
    }

    /// How far the frame pointer lies above the saved vectors, where Windows takes the frame to start.
    pub fn windows_frame_offset(&self) -> i64 {
        -self.vector_area.1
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
            self.bottom.1 + self.spills + slot.index() as i64 * i64::from(X86::SPILL_UNIT),
        )
    }
}

pub fn anchors(target: &X86, function: &Finished<Inst>) -> Anchors {
    let frame = StackFrame::new(target, function);
    let numbered = |(base, offset): (Register, i64)| {
        let base = if base == Register::RBP { RBP } else { RSP };
        (dwarf_number(base), offset)
    };
    Anchors {
        spills: numbered(frame.spill_slot(SpillSlot::new(0))),
        incoming: numbered(frame.area(Area::Incoming, &function.layout)),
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

    /// Enlarges the area of the incoming arguments by moving the return address down.
    fn add_arguments(&mut self, size: i64) {
        let scratch = Size::Qword.name(spare_register(self.target.convention));
        self.op(Code::Mov_r64_rm64, &[scratch.into(), at(Register::RSP, 0)]);
        self.move_stack_pointer(-size);
        self.out.unwind(UnwindStep::CfaOffset((WORD + size) as i32));
        self.op(Code::Mov_rm64_r64, &[at(Register::RSP, 0), scratch.into()]);
        self.out.unwind(UnwindStep::CfaOffset(WORD as i32));
    }

    /// Takes `size` bytes of arguments off the stack by moving the return address up.
    pub(super) fn release_arguments(&mut self, size: i64) {
        self.op(Code::Pop_rm64, &[at(Register::RSP, size - WORD)]);
        self.out.unwind(UnwindStep::CfaOffset(size as i32));
        self.move_stack_pointer(size - WORD);
        self.out.unwind(UnwindStep::CfaOffset(WORD as i32));
    }

    pub(super) fn prologue(&mut self) {
        let frame = &self.function.machine.frame;
        if frame.added_arguments > 0 {
            self.add_arguments(frame.added_arguments.into());
        }
        if self.target.system.is_windows() {
            self.windows_prologue();
        } else {
            self.push_registers();
            self.make_room();
            self.move_vectors(true);
        }
        match frame.variadic_size {
            0 => {}
            _ if self.target.is_win64() => self.store_words(&windows::ARGUMENTS, Area::Incoming),
            _ => self.save_argument_registers(),
        }
        self.unwind_state = UnwindState::Framed;
    }

    fn push_registers(&mut self) {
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
    }

    /// Lowers the stack pointer from the saved registers to the bottom of the frame.
    fn make_room(&mut self) {
        let (lowered, realign) = (self.frame.lowered, self.function.machine.frame.realign);
        if !self.frame.probes {
            if lowered > 0 {
                self.move_stack_pointer(-lowered);
                self.track_depth(self.frame.depth());
            }
            return realign
                .into_iter()
                .for_each(|align| self.round_down(Register::RSP, align));
        }
        let spare = spare_register(self.target.convention);
        let goal = Size::Qword.name(spare);
        self.op(Code::Lea_r64_m, &[goal.into(), at(Register::RSP, -lowered)]);
        realign
            .into_iter()
            .for_each(|align| self.round_down(goal, align));
        if self.frame.has_frame_pointer {
            return self.probe_down_to(goal);
        }
        self.set_cfa(spare, self.frame.depth());
        self.probe_down_to(goal);
        self.set_cfa(RSP, self.frame.depth());
    }

    /// Saves the vector registers that the convention preserves, or restores them.
    pub(super) fn move_vectors(&mut self, saves: bool) {
        let ((registers, size), (base, start)) =
            (self.frame.vectors.clone(), self.frame.vector_area);
        for (offset, register) in (start..).step_by(size.bytes()).zip(registers) {
            let (slot, name) = (at(base, offset), size.name(register).into());
            let (from, to) = if saves { (name, slot) } else { (slot, name) };
            self.copy_vector(size, from, to);
            if saves && self.target.system.is_windows() {
                let first = if self.frame.has_frame_pointer {
                    start
                } else {
                    0
                };
                self.describe_saved_vector(register, offset - first);
            }
        }
    }

    fn store_words(&mut self, registers: &[PReg], area: Area) {
        let (base, start) = self.frame.area(area, &self.function.layout);
        for (number, &register) in (0..).zip(registers) {
            let args = [
                at(base, start + WORD * number),
                Size::Qword.name(register).into(),
            ];
            self.op(Code::Mov_rm64_r64, &args);
        }
    }

    /// The caller of a variadic function says in al whether any XMM register holds an argument.
    fn save_argument_registers(&mut self) {
        let (base, start) = self.frame.area(Area::Variadic, &self.function.layout);
        self.store_words(&INTEGER_ARGUMENTS, Area::Variadic);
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

    /// `position` is that of its step.
    pub(super) fn epilogue(&mut self, position: usize) {
        let (frame, count) = (&self.function.machine.frame, self.frame.pushed.len() as i64);
        self.move_vectors(false);
        if self.target.system.is_windows() {
            self.start_windows_epilogue(position);
        }
        if frame.is_dynamic || frame.realign.is_some() {
            self.op(
                Code::Lea_r64_m,
                &[Register::RSP.into(), at(Register::RBP, WORD * (1 - count))],
            );
        } else if self.frame.lowered > 0 {
            self.move_stack_pointer(self.frame.lowered);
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
