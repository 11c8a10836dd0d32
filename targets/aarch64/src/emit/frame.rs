//! The stack frame, its prologue and epilogue, and the unwind rules at each of their instructions.
//!
//! From the top: saved registers, the frame record if there is one, locals, outgoing arguments. The
//! frame pointer points at the record. On Apple's systems the record comes first.

use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Area, Finished, FrameLayout, Step};
use rcc_codegen::target::Target;
use rcc_ir::{Align, Convention};
use rcc_object::UnwindStep;
use regalloc2::{PReg, PRegSet, RegClass, SpillSlot};
use smallvec::SmallVec;

use super::Emit;
use crate::AArch64;
use crate::abi::SAVED_INTEGERS;
use crate::elf::DWARF_SP;
use crate::features::Features;
use crate::inst::{Address, Inst, Offset, SP, Shape};
use crate::registers::{FP, LR, dwarf_number, general, vector};
use crate::selected::Selected;
use crate::table::Op;
use crate::target::Signing;

const STACK_ALIGN: Align = Align::of(16);
const PAIR_SIZE: i32 = 16;

/// One register or two that one instruction saves.
#[derive(Clone)]
struct Save {
    registers: SmallVec<[PReg; 2]>,
    shape: Shape,
    /// From the lowest of them all.
    offset: i32,
}

impl Save {
    fn inst(&self, stores: bool, offset: Offset<u8>) -> Inst {
        let op =
            [[Op::Ldr, Op::Ldp], [Op::Str, Op::Stp]][usize::from(stores)][self.registers.len() - 1];
        let numbers: SmallVec<[u8; 2]> =
            self.registers.iter().map(|it| it.hw_enc() as u8).collect();
        Inst::access(op, self.shape, &numbers, Address { base: SP, offset })
    }
}

pub struct StackFrame {
    saves: SmallVec<[Save; 8]>,
    pub(super) saved_size: i32,
    pub(super) has_frame_pointer: bool,
    /// The offset of the frame record among the saved registers.
    record: i32,
    signs: bool,
    /// By how much the prologue lowers the stack pointer after the saves.
    pub(super) lowered: i64,
    /// The register and offset of the frame's lowest address.
    bottom: (u8, i64),
    spills: i64,
    /// What the stack pointer is kept aligned to.
    pub(super) align: Align,
    /// The last step that starts a block in which the frame stands.
    last_framed: usize,
}

/// What the unwind table says at this point of the code.
#[derive(Clone, Copy, Default)]
pub struct UnwindState {
    is_framed: bool,
    /// Whether the rules of the frame have been set aside for a later block.
    is_remembered: bool,
}

/// The order that Mach-O's compact encoding describes: from the top, the record and then whole pairs.
/// `None` if some register is in no such pair.
fn apple_saves(mut saved: PRegSet) -> Option<SmallVec<[Save; 8]>> {
    let vectors = [14, 12, 10, 8].map(|first| ([first + 1, first].map(vector), Shape::D));
    let generals = [27, 25, 23, 21, 19].map(|first| ([first + 1, first].map(general), Shape::X));
    let record = ([FP, LR].map(general), Shape::X);
    saved.add(general(FP));
    let mut saves = SmallVec::<[Save; 8]>::new();
    for (pair, shape) in vectors.into_iter().chain(generals).chain([record]) {
        if pair.iter().any(|&register| saved.contains(register)) {
            pair.iter().for_each(|&register| saved.remove(register));
            saves.push(Save {
                registers: pair.into(),
                shape,
                offset: PAIR_SIZE * saves.len() as i32,
            });
        }
    }
    (saved == PRegSet::empty()).then_some(saves)
}

fn saves(target: &AArch64, function: &Finished<Selected>) -> (SmallVec<[Save; 8]>, i32) {
    let (frame, mut saved) = (&function.machine.frame, function.saved);
    if target.is_apple
        && frame.has_frame_pointer()
        && target.convention != Convention::PreserveAll
        && let Some(saves) = apple_saves(saved)
    {
        let size = PAIR_SIZE * saves.len() as i32;
        return (saves, size);
    }
    let mut generals = SmallVec::<[PReg; 16]>::new();
    if frame.has_frame_pointer() {
        generals.extend([FP, LR].map(general));
        saved.remove(general(LR));
    } else if frame.makes_calls {
        saved.add(general(LR));
    }
    let of_class = |class| saved.into_iter().filter(move |own| own.class() == class);
    generals.extend(of_class(RegClass::Int));
    let vectors: SmallVec<[PReg; 8]> = of_class(RegClass::Float).collect();
    let kept = if target.convention == Convention::PreserveAll {
        Shape::Q
    } else {
        Shape::D
    };
    let (mut saves, mut end) = (SmallVec::new(), 0u32);
    for (registers, shape) in [(&generals[..], Shape::X), (&vectors[..], kept)] {
        for registers in registers.chunks(2) {
            let offset = end.next_multiple_of(shape.bits() / 8);
            end = offset + registers.len() as u32 * shape.bits() / 8;
            saves.push(Save {
                registers: registers.into(),
                shape,
                offset: offset as i32,
            });
        }
    }
    (saves, STACK_ALIGN.round_up(end.into()) as i32)
}

impl StackFrame {
    pub fn new(target: &AArch64, function: &Finished<Selected>) -> Self {
        let (frame, layout) = (&function.machine.frame, &function.layout);
        let (saves, saved_size) = saves(target, function);
        let stores_return = saves
            .iter()
            .any(|save| save.registers.contains(&general(LR)));
        let lowered = STACK_ALIGN.round_up(layout.size.into()) as i64;
        let is_framed = |step: &Step| matches!(step, Step::Block { framed: true, .. });
        let record = saves.iter().find(|save| save.registers[0] == general(FP));
        let record = record.map_or(0, |save| save.offset);
        StackFrame {
            record,
            saves,
            saved_size,
            has_frame_pointer: frame.has_frame_pointer(),
            signs: target.signing == Signing::All
                || target.signing == Signing::NonLeaf && stores_return,
            lowered,
            bottom: if frame.is_dynamic {
                (FP, -lowered - i64::from(record))
            } else {
                (SP, 0)
            },
            spills: layout.spills.into(),
            align: frame.realign.unwrap_or(STACK_ALIGN),
            last_framed: function.steps.iter().rposition(is_framed).unwrap_or(0),
        }
    }

    /// The distance from the stack pointer to the canonical frame address, without realignment.
    pub(super) fn depth(&self) -> i64 {
        i64::from(self.saved_size) + self.lowered
    }

    /// The same from the frame pointer.
    fn record_depth(&self) -> i64 {
        (self.saved_size - self.record).into()
    }

    fn is_empty(&self) -> bool {
        self.depth() == 0 && !self.signs
    }

    #[inline]
    pub fn area(&self, area: Area, layout: &FrameLayout) -> (u8, i64) {
        match layout.offset(area) {
            None if self.has_frame_pointer => (FP, self.record_depth()),
            None => (SP, self.depth()),
            Some(_) if area == Area::Outgoing => (SP, 0),
            Some(offset) => (self.bottom.0, self.bottom.1 + i64::from(offset)),
        }
    }

    #[inline]
    pub fn spill_slot(&self, slot: SpillSlot) -> (u8, i64) {
        let offset = self.spills + slot.index() as i64 * i64::from(AArch64::SPILL_UNIT);
        (self.bottom.0, self.bottom.1 + offset)
    }
}

pub fn anchors(target: &AArch64, function: &Finished<Selected>) -> Anchors {
    let frame = StackFrame::new(target, function);
    let numbered = |(base, offset): (u8, i64)| (u16::from(base).min(DWARF_SP), offset);
    Anchors {
        spills: numbered(frame.spill_slot(SpillSlot::new(0))),
        incoming: numbered(frame.area(Area::Incoming, &function.layout)),
    }
}

impl Emit<'_, '_> {
    pub(super) fn set_cfa(&mut self, register: u8, offset: i64) {
        let (register, offset) = (u16::from(register).min(DWARF_SP), offset as i32);
        self.out().unwind(UnwindStep::Cfa { register, offset });
    }

    pub(super) fn set_depth(&mut self, depth: i64) {
        self.out().unwind(UnwindStep::CfaOffset(depth as i32));
    }

    /// Says where the registers of a save are, or with `!are_saved` that they are back.
    fn describe(&mut self, save: &Save, are_saved: bool) {
        for (index, &register) in (0..).zip(&save.registers) {
            let offset = save.offset + index * save.shape.bits() as i32 / 8 - self.frame.saved_size;
            let register = dwarf_number(register);
            self.out().unwind(match are_saved {
                true => UnwindStep::Saved { register, offset },
                false => UnwindStep::Restored(register),
            });
        }
    }

    fn describe_all(&mut self, are_saved: bool) {
        for save in self.frame.saves.clone() {
            self.describe(&save, are_saved);
        }
    }

    fn toggle_signature(&mut self, op: Option<Op>) {
        if self.frame.signs {
            op.into_iter().for_each(|op| self.put(Inst::bare(op)));
            self.out().unwind(UnwindStep::NegateReturnAddressState);
        }
    }

    fn move_with_offset(&mut self, to: u8, from: u8, offset: i32) {
        match offset {
            0 => self.op(Op::Mov_sp, &[to, from], &[]),
            _ => self.add_offset(to, from, offset.into()),
        }
    }

    pub(super) fn prologue(&mut self) {
        let (frame, size) = (&self.function.machine.frame, self.frame.saved_size);
        // The frame of a `tailcc` function starts below its enlarged arguments.
        self.add_offset(SP, SP, -i64::from(frame.added_arguments));
        self.toggle_signature(Some(Op::Paciasp));
        for save in self.frame.saves.clone() {
            let pushes = save.inst(true, Offset::Before(-size));
            if save.offset == 0 && pushes.encode().is_some() {
                self.put(pushes);
                self.set_depth(size.into());
                continue;
            } else if save.offset == 0 {
                self.move_stack_pointer(0, size.into());
            }
            self.put(save.inst(true, Offset::Fixed(save.offset)));
        }
        if self.frame.has_frame_pointer {
            self.move_with_offset(FP, SP, self.frame.record);
            self.set_cfa(FP, self.frame.record_depth());
        }
        self.describe_all(true);
        self.make_room();
        if frame.variadic_size > 0 {
            self.save_argument_registers();
        }
        self.unwind_state.is_framed = true;
    }

    fn save_argument_registers(&mut self) {
        let (base, start) = self.frame.area(Area::Variadic, &self.function.layout);
        let banks = [(Shape::X, SAVED_INTEGERS as i64), (Shape::Q, 0)];
        for (shape, offset) in banks
            .into_iter()
            .take(1 + usize::from(self.target.has(Features::FP)))
        {
            for first in [0, 2, 4, 6] {
                let mut inst = Inst::access(Op::Stp, shape, &[first, first + 1], Address::at(0, 0));
                inst.address = self.reach(
                    &inst,
                    base,
                    start + offset + i64::from(first) * i64::from(shape.bits() / 8),
                );
                self.put(inst);
            }
        }
    }

    pub(super) fn epilogue(&mut self) {
        let (frame, size) = (&self.function.machine.frame, self.frame.saved_size);
        self.leave_frame_rules();
        if !self.frame.has_frame_pointer {
            self.move_stack_pointer(self.frame.depth(), size.into());
        } else {
            if self.frame.lowered > 0 || frame.is_dynamic || frame.realign.is_some() {
                self.move_with_offset(SP, FP, -self.frame.record);
            }
            self.set_cfa(SP, size.into());
        }
        for save in self.frame.saves.clone().into_iter().rev() {
            let pops = save.inst(false, Offset::After(size));
            if save.offset == 0 && pops.encode().is_some() {
                self.put(pops);
                self.set_depth(0);
                continue;
            }
            self.put(save.inst(false, Offset::Fixed(save.offset)));
            if save.offset == 0 {
                self.move_stack_pointer(size.into(), 0);
            }
        }
        self.describe_all(false);
        self.toggle_signature(Some(Op::Autiasp));
    }

    /// Sets the rules of the frame aside, if a later block needs them.
    fn leave_frame_rules(&mut self) {
        self.unwind_state.is_framed = false;
        if self.position < self.frame.last_framed && !self.frame.is_empty() {
            self.out().unwind(UnwindStep::RememberState);
            self.unwind_state.is_remembered = true;
        }
    }

    /// Brings the unwind rules into line with a block that starts with or without the frame.
    pub(super) fn describe_frame(&mut self, framed: bool) {
        if self.unwind_state.is_framed == framed || self.frame.is_empty() {
            return;
        }
        if framed && std::mem::take(&mut self.unwind_state.is_remembered) {
            self.out().unwind(UnwindStep::RestoreState);
            self.unwind_state.is_framed = true;
            return;
        }
        match (framed, self.frame.has_frame_pointer) {
            (true, true) => self.set_cfa(FP, self.frame.record_depth()),
            (true, false) => self.set_depth(self.frame.depth()),
            (false, _) => {
                self.leave_frame_rules();
                self.set_cfa(SP, 0);
            }
        }
        self.describe_all(framed);
        self.toggle_signature(None);
        self.unwind_state.is_framed = framed;
    }
}
