//! The stack frame, its prologue and epilogue, and accesses to it.
//!
//! From the top: argument registers that need a place in memory, saved core registers, saved
//! floating-point registers, then locals, spills and outgoing arguments. A frame pointer points at
//! its own saved value, right below the return address.

use rcc_codegen::machine::{Area, Finished, FrameLayout, Step};
use rcc_ir::{Align, Error, Result};
use regalloc2::{RegClass, SpillSlot};

use super::Emit;
use super::item::{Item, Machine, bit};
use crate::Arm;
use crate::encode::{Save, is_modified_immediate, size};
use crate::inst::{Arg, Bank, Flags, Indexing, Inst, LR, PC, Register, SP};
use crate::mnemonic::Mnemonic::{self, *};
use crate::registers::{BASE_POINTER, FRAME_POINTER, core_register};
use crate::selected::Selected;

const WORD: u32 = 4;
const PAGE: u32 = 4096;
const LINK_BIT: u32 = 1 << LR.number;
/// The registers that lie between the frame pointer and the link register in a list.
const HIGH_BITS: u32 = 0x1f00;
const ARGUMENT_BITS: u32 = 0xf;
/// Any saved register would do for realigning the stack pointer, which no logical operation takes.
const ALIGNER: Register = Register::core(4);

pub(super) struct StackFrame {
    layout: FrameLayout,
    /// The size of the argument registers at the top.
    homed: u32,
    /// The core registers that are pushed first, and those after the frame pointer is set.
    pushes: [u32; 2],
    doubles: u32,
    /// What lies below the saved registers, with its padding.
    locals: u32,
    /// Argument registers that are pushed only to lower the stack pointer over the locals.
    fillers: u32,
    has_frame_pointer: bool,
    is_dynamic: bool,
    realign: Option<Align>,
}

/// The highest `size / 4` argument registers.
fn last_arguments(size: u32) -> u32 {
    ARGUMENT_BITS & !(ARGUMENT_BITS >> (size / WORD))
}

/// The D registers that hold the saved floating-point registers, and all between them.
fn saved_doubles(target: &Arm, function: &Finished<Selected>) -> u32 {
    let (saved, span) = (function.saved.into_iter(), target.unit.span());
    let singles = saved
        .filter(|register| register.class() == RegClass::Float)
        .map(|register| register.hw_enc() * span);
    let doubles = singles.fold(0u32, |mask, first| {
        mask | 1 << (first / 2) | 1 << ((first + span - 1) / 2)
    });
    match doubles {
        0 => 0,
        _ => (u32::MAX >> doubles.leading_zeros()) & (u32::MAX << doubles.trailing_zeros()),
    }
}

fn saved_cores(target: &Arm, function: &Finished<Selected>) -> Result<u32> {
    let frame = &function.machine.frame;
    let own = function
        .saved
        .into_iter()
        .filter(|register| register.class() == RegClass::Int);
    let used = own.fold(0, |mask, register| {
        mask | 1 << core_register(register).number
    });
    let mask_if = |holds: bool, mask: u32| if holds { mask } else { 0 };
    let reserved = mask_if(frame.has_frame_pointer(), 1 << FRAME_POINTER.number)
        | mask_if(frame.is_dynamic, 1 << BASE_POINTER.number);
    if used & reserved != 0 {
        let number = (used & reserved).ilog2();
        return Err(Error::new(format!(
            "inline assembly uses r{number}, which this function needs to find its frame"
        )));
    }
    Ok(used
        | reserved
        | mask_if(frame.makes_calls || frame.has_frame_pointer(), LINK_BIT)
        | mask_if(frame.realign.is_some(), 1 << ALIGNER.number)
        | mask_if(
            target.exception_return.is_some(),
            1 << 12 | mask_if(frame.makes_calls, ARGUMENT_BITS),
        ))
}

impl StackFrame {
    pub fn new(target: &Arm, function: &Finished<Selected>) -> Result<Self> {
        let (frame, layout) = (&function.machine.frame, function.layout.clone());
        if function.settings.probes_stack && (layout.size >= PAGE || frame.is_dynamic) {
            return Err(Error::unsupported("a stack probe"));
        }
        if frame.added_arguments > 0 && function.tables.homed_size > 0 {
            return Err(Error::unsupported("'byval' in this 'tailcc' function"));
        }
        if target.is_naked && (layout.size > 0 || frame.has_frame_pointer()) {
            return Err(Error::new("a naked function cannot have a stack frame"));
        }
        let mut cores = if target.is_naked {
            0
        } else {
            saved_cores(target, function)?
        };
        // Returning by the same `pop` saves an instruction.
        if cores != 0 {
            cores |= LINK_BIT;
        }
        let (homed, doubles) = (
            function.tables.homed_size as u32,
            saved_doubles(target, function),
        );
        let above = homed + WORD * cores.count_ones();
        let keeps_alignment = frame.makes_calls && !target.is_naked
            || frame.is_dynamic
            || layout.align.bytes() > WORD.into();
        let locals =
            (above + layout.size).next_multiple_of(if keeps_alignment { 2 * WORD } else { WORD })
                - above;
        let late = if frame.has_frame_pointer() {
            cores & HIGH_BITS
        } else {
            0
        };
        let most_filled = if function.settings.for_size {
            3 * WORD
        } else {
            WORD
        };
        let can_fill = cores != 0
            && cores & ARGUMENT_BITS == 0
            && late | doubles == 0
            && target.exception_return.is_none();
        Ok(StackFrame {
            layout,
            homed,
            pushes: [cores & !late, late],
            doubles,
            locals,
            fillers: if can_fill && locals <= most_filled {
                last_arguments(locals)
            } else {
                0
            },
            has_frame_pointer: frame.has_frame_pointer(),
            is_dynamic: frame.is_dynamic,
            realign: frame.realign,
        })
    }

    fn saved_size(&self) -> u32 {
        WORD * (self.pushes[0] | self.pushes[1]).count_ones() + 2 * WORD * self.doubles.count_ones()
    }

    fn bottom(&self) -> Register {
        if self.is_dynamic { BASE_POINTER } else { SP }
    }

    pub fn locate(&self, area: Area) -> (Register, i32) {
        match self.layout.offset(area) {
            Some(_) if area == Area::Outgoing => (SP, 0),
            Some(offset) => (self.bottom(), offset as i32),
            None if self.has_frame_pointer => (FRAME_POINTER, (2 * WORD + self.homed) as i32),
            None => (SP, (self.locals + self.saved_size() + self.homed) as i32),
        }
    }

    pub fn locate_spill(&self, slot: SpillSlot) -> (Register, i32) {
        (
            self.bottom(),
            (self.layout.spills + slot.index() as u32 * WORD) as i32,
        )
    }
}

impl Emit<'_, '_> {
    pub(super) fn fixed(&mut self, name: Mnemonic, args: &[Arg]) {
        self.items.push(Item::Fixed(Inst::new(name, args)));
    }

    fn transfer(&mut self, name: Mnemonic, bank: Bank, mask: u32) {
        if mask != 0 {
            self.fixed(name, &[Arg::List(bank, mask)]);
        }
    }

    fn unwind(&mut self, save: Save) {
        if !matches!(save, Save::Core(0) | Save::Doubles(0) | Save::Pad(0)) {
            self.items.push(Item::Unwind(save));
        }
    }

    pub(super) fn prologue(&mut self) {
        let StackFrame {
            homed,
            pushes,
            doubles,
            locals,
            fillers,
            ..
        } = self.frame;
        // No unwind rule says so, since whatever calls a `tailcc` function has a frame pointer.
        let added = self.function.machine.frame.added_arguments;
        self.add_immediate(SP, SP, -(added as i32));
        self.transfer(Push, Bank::Core, last_arguments(homed));
        self.unwind(Save::Pad(homed));
        self.transfer(Push, Bank::Core, pushes[0] | fillers);
        self.unwind(Save::Core(pushes[0]));
        self.unwind(Save::Pad(WORD * fillers.count_ones()));
        if self.frame.has_frame_pointer {
            let offset = WORD * ((pushes[0] | fillers).count_ones() - 2);
            self.add_immediate(FRAME_POINTER, SP, offset as i32);
            self.unwind(Save::FramePointer {
                register: FRAME_POINTER,
                offset: offset as _,
            });
        }
        self.transfer(Push, Bank::Core, pushes[1]);
        self.unwind(Save::Core(pushes[1]));
        self.transfer(Vpush, Bank::D, doubles);
        self.unwind(Save::Doubles(doubles));
        if fillers == 0 {
            self.add_immediate(SP, SP, -(locals as i32));
            self.unwind(Save::Pad(locals));
        }
        if let Some(align) = self.frame.realign {
            self.fixed(Mov, &[ALIGNER.into(), SP.into()]);
            self.fixed(
                Bfc,
                &[
                    ALIGNER.into(),
                    0.into(),
                    (align.bytes().ilog2() as i32).into(),
                ],
            );
            self.fixed(Mov, &[SP.into(), ALIGNER.into()]);
        }
        if self.frame.is_dynamic {
            self.fixed(Mov, &[BASE_POINTER.into(), SP.into()]);
        }
    }

    /// Takes the frame down before `next`, and returns too if that is all that `next` does.
    pub(super) fn epilogue(&mut self, next: Option<Step>) {
        let exit = match next {
            Some(Step::Inst(index)) => Some(self.function.inst(index)),
            _ => None,
        };
        let exit =
            exit.filter(|exit| matches!(exit.0, Selected::Return(_) | Selected::TailCall(..)));
        let places = exit
            .iter()
            .flat_map(|exit| exit.1)
            .filter_map(|place| place.as_reg());
        let live = places
            .filter(|register| register.class() == RegClass::Int)
            .fold(0, |mask, register| {
                mask | 1 << core_register(register).number
            });
        let fillers = self.release_locals(if exit.is_some() { live } else { ARGUMENT_BITS });

        let StackFrame {
            homed,
            pushes,
            doubles,
            ..
        } = self.frame;
        let returns = matches!(exit, Some((Selected::Return(_), _)));
        let above = match exit {
            Some((Selected::Return(popped) | Selected::TailCall(_, popped), _)) => {
                homed + u32::from(*popped)
            }
            _ => homed,
        };
        self.transfer(Vpop, Bank::D, doubles);
        self.transfer(Pop, Bank::Core, pushes[1]);
        if returns && pushes[0] != 0 && above == 0 && self.target.exception_return.is_none() {
            let list = Arg::List(Bank::Core, pushes[0] & !LINK_BIT | fillers | 1 << PC.number);
            return self.items.push(Item::Exit(Inst::new(Pop, &[list])));
        }
        self.transfer(Pop, Bank::Core, pushes[0] | fillers);
        self.add_immediate(SP, SP, above as i32);
        if let Some(distance) = self.target.exception_return.filter(|_| returns) {
            let inst =
                Inst::new(Sub, &[PC.into(), LR.into(), distance.into()]).with_flags(Flags::Set);
            self.items.push(Item::Exit(inst));
        }
    }

    /// Raises the stack pointer to the saved registers, or gives the dead registers to pop for that.
    fn release_locals(&mut self, live: u32) -> u32 {
        if self.frame.is_dynamic || self.frame.realign.is_some() {
            // The frame pointer is about to be restored, so it can serve for the sum.
            self.add_immediate(
                FRAME_POINTER,
                FRAME_POINTER,
                (2 * WORD) as i32 - self.frame.saved_size() as i32,
            );
            self.fixed(Mov, &[SP.into(), FRAME_POINTER.into()]);
        } else if self.frame.fillers != 0 && self.frame.fillers & live == 0 {
            return self.frame.fillers;
        } else {
            self.add_immediate(SP, SP, self.frame.locals as i32);
        }
        0
    }

    /// Adds any number, eight bits at a time, without a scratch register or the flags.
    pub(super) fn add_immediate(&mut self, to: Register, mut from: Register, value: i32) {
        let (name, mut rest) = (if value < 0 { Sub } else { Add }, value.unsigned_abs());
        if rest == 0 && to != from {
            self.push(Machine::defining(Mov, &[to.into(), from.into()]));
        }
        while rest != 0 {
            let piece = if rest < 4096 || is_modified_immediate(rest) {
                rest
            } else {
                rest & 0xff << (rest.ilog2() - 7)
            };
            self.push(Machine::defining(
                name,
                &[to.into(), from.into(), (piece as i32).into()],
            ));
            (from, rest) = (to, rest - piece);
        }
    }

    /// Emits an access or an addition whose offset counts from a place in the frame.
    pub(super) fn in_frame(&mut self, mut machine: Machine, (base, start): (Register, i32)) {
        if let (Add, [Arg::Register(to), _, Arg::Immediate(offset), ..]) =
            (machine.inst.name, machine.inst.args)
        {
            return self.add_immediate(to, base, start + offset);
        }
        let (_, offset, index) = machine.place().expect("anything else is an access");
        let (features, offset) = (self.target.features, start + offset);
        let mut fits = |base: Register, offset: i32| {
            machine.inst.args[index] = Arg::Memory(base, offset, Indexing::Offset);
            size(&machine.inst, features).is_some()
        };
        if fits(base, offset) {
            return self.push(machine);
        }
        let mask = if fits(ALIGNER, 0xfff) { 0xfff } else { 0x7c };
        self.far_access(machine, index, base, offset, mask);
    }

    /// Forms the address in the register that is loaded, or else in one that is borrowed.
    fn far_access(
        &mut self,
        mut machine: Machine,
        index: usize,
        base: Register,
        mut offset: i32,
        mask: i32,
    ) {
        let loaded = (0..15)
            .map(Register::core)
            .find(|&register| machine.writes & bit(register) != 0);
        let unused = (0..6)
            .map(Register::core)
            .find(|&register| machine.mentions() & bit(register) == 0);
        let scratch = loaded
            .or(unused)
            .expect("no access names six core registers");
        if loaded.is_none() {
            self.transfer(Push, Bank::Core, 1 << scratch.number);
            offset += if base == SP { WORD as i32 } else { 0 };
        }
        self.add_immediate(scratch, base, offset & !mask);
        machine.inst.args[index] = Arg::Memory(scratch, offset & mask, Indexing::Offset);
        self.push(machine);
        if loaded.is_none() {
            self.transfer(Pop, Bank::Core, 1 << scratch.number);
        }
    }

    pub(super) fn above_arguments(&mut self, to: Register) {
        self.add_immediate(to, SP, self.function.machine.frame.outgoing_size as i32);
    }
}
