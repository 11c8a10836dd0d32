//! Turns a finished function's steps into items with real registers and offsets, improves those,
//! and hands them to the writer.

mod accesses;
mod branches;
mod debug;
mod flags;
mod frame;
mod item;
mod loops;
mod moves;
mod sequences;
mod tail_predication;
mod tails;
mod write;

pub use debug::{anchors, dwarf_register};
use rcc_codegen::asm::Scope;
use rcc_codegen::buffer::Label;
use rcc_codegen::machine::{Finished, Step};
use rcc_ir::{Block, EntityRef, Result};
use rcc_object::{Code, LocalData};
use regalloc2::{Allocation, OperandKind};
use rustc_hash::FxHashMap;
pub use sequences::has_atomic_loop;

use crate::Arm;
use crate::encode::Writer;
use crate::inst::{Arg, Bank, Condition, Inst, LR, Register, SP};
use crate::lower::Extras;
use crate::mnemonic::Mnemonic::*;
use crate::selected::{Plain, Selected, operand_of, stages};
use frame::StackFrame;
use item::{Item, Machine, Registers, bit};

#[derive(Default)]
pub struct Emitter {
    writer: Writer,
    items: Vec<Item>,
}

impl AsMut<Scope> for Emitter {
    fn as_mut(&mut self) -> &mut Scope {
        &mut self.writer.scope
    }
}

struct Emit<'e, 'f> {
    target: &'e Arm,
    out: &'e mut Writer,
    items: &'e mut Vec<Item>,
    /// With debug information, the position of the step that each item comes from.
    origins: Vec<u32>,
    function: &'e Finished<'f, Selected>,
    extras: &'e Extras,
    frame: StackFrame,
    labels: Vec<Label>,
    guard_failure: Option<Label>,
    has_loop_counts: bool,
    /// For the start of each loop's body, the registers that are read after the loop.
    live_after_loops: FxHashMap<Label, Registers>,
}

pub fn emit(
    target: &Arm,
    emitter: &mut Emitter,
    function: &Finished<Selected>,
    extras: &Extras,
) -> Result<(Code, Vec<LocalData>)> {
    let Emitter { writer: out, items } = emitter;
    out.begin(function.id, target.features, function.settings.assembly);
    items.clear();
    let mut emit = Emit {
        target,
        labels: (0..function.block_count())
            .map(|_| out.new_label())
            .collect(),
        out,
        items,
        origins: Vec::new(),
        function,
        extras,
        frame: StackFrame::new(target, function)?,
        guard_failure: None,
        has_loop_counts: false,
        live_after_loops: FxHashMap::default(),
    };
    for (position, &step) in function.steps.iter().enumerate() {
        emit.step(step, position);
        emit.note_origins(position);
    }
    emit.guard_failure_path();
    emit.note_origins(function.steps.len() - 1);
    if function.settings.optimise {
        emit.improve();
    } else {
        emit.form_loops();
    }
    flags::mark_dead(emit.items);
    emit.write()?;
    out.finish()
}

impl Emit<'_, '_> {
    fn label(&self, block: Block) -> Label {
        self.labels[block.index()]
    }

    fn improve(&mut self) {
        let (features, for_size) = (self.target.features, self.function.settings.for_size);
        self.tidy_branches();
        accesses::merge(self.items, features);
        accesses::write_back(self.items, features, for_size);
        moves::pair_transfers(self.items);
        self.form_loops();
        flags::spare_comparisons(self.items, features, for_size);
        // Calls that look alike may unwind to different places.
        let has_pads = self.function.tables.handlers.personality.is_some();
        if for_size && !has_pads && self.merge_tails() {
            self.tidy_branches();
        }
        self.predicate();
    }

    fn push(&mut self, machine: Machine) {
        self.items.push(Item::Plain(machine));
    }

    #[inline]
    fn step(&mut self, step: Step, position: usize) {
        match step {
            Step::Block { block, aligned, .. } => {
                if aligned {
                    self.items.push(Item::Align);
                }
                self.items.push(Item::Label(self.label(block)));
            }
            Step::Inst(index) => self.instruction(index),
            Step::Move { from, to } => self.copy(from, to),
            Step::EndOfCalls(pad, action) => {
                let pad = pad.get().map(|pad| (self.label(pad), action));
                self.items.push(Item::EndOfCalls(pad));
            }
            Step::Prologue => self.prologue(),
            Step::Epilogue => self.epilogue(self.function.steps.get(position + 1).copied()),
            Step::Jump(block) => self
                .items
                .push(Item::Jump(Condition::Always, self.label(block))),
            Step::Branch {
                inst,
                inverted,
                to,
                otherwise,
            } => {
                if let (&Selected::BranchIfZero(is_zero), places) = self.function.inst(inst)
                    && self.function.machine.wants_liveness
                    && self.core(places[0]) == LR
                {
                    let [body, exit] = if is_zero == inverted {
                        [to, otherwise]
                    } else {
                        [otherwise, to]
                    };
                    self.note_loop_exit(body, exit);
                }
                let to = self.label(to);
                self.items.push(match self.function.inst(inst) {
                    (&Selected::BranchIfZero(is_zero), places) => {
                        Item::JumpIfZero(self.core(places[0]), is_zero != inverted, to)
                    }
                    (&Selected::Branch(condition), _) if inverted => {
                        Item::Jump(condition.inverse(), to)
                    }
                    (&Selected::Branch(condition), _) => Item::Jump(condition, to),
                    _ => unreachable!("only branches end a block in two ways"),
                });
            }
        }
    }

    fn allocated(&self, place: Allocation, bank: Bank, lane: u8) -> Register {
        let register = place.as_reg().expect("every operand is in a register");
        self.target.unit.register(register, bank, lane)
    }

    fn core(&self, place: Allocation) -> Register {
        self.allocated(place, Bank::Core, 0)
    }

    /// The real register for one that may stand for an operand.
    #[inline]
    fn resolve(&self, register: Register, places: &[Allocation]) -> Register {
        operand_of(register).map_or(register, |(index, lane)| {
            self.allocated(places[index], register.bank, lane)
        })
    }

    fn instruction(&mut self, index: u32) {
        let (selected, places) = self.function.inst(index);
        let first = || self.core(places[0]);
        let item = match *selected {
            Selected::Plain(ref plain) => return self.plain(plain, index),
            Selected::Word(value) => return self.word(first(), value),
            Selected::Literal(bank, bits) => {
                Item::Literal(self.allocated(places[0], bank, 0), bits)
            }
            Selected::Vector(halves) => {
                for (lane, bits) in (0..).zip(halves) {
                    self.items.push(Item::Literal(
                        self.allocated(places[0], Bank::D, lane),
                        bits,
                    ));
                }
                return;
            }
            Selected::LoadGroup(plain) => return self.load_group(plain, index),
            Selected::LoopStart(lane) => Item::LoopCount(self.core(places[1]), lane),
            Selected::LoopStep => Item::LoopStep,
            Selected::Address(reference) => return self.address(first(), reference),
            Selected::Call(symbol, popped) => {
                let through_register = || Item::Fixed(Inst::new(Blx, &[first().into()]));
                self.items
                    .push(symbol.map_or_else(through_register, Item::Call));
                return self.add_immediate(SP, SP, -i32::from(popped));
            }
            Selected::TailCall(Some(symbol), _) => Item::TailCall(symbol),
            Selected::TailCall(None, _) => Item::Exit(Inst::new(Bx, &[first().into()])),
            // The epilogue has returned by itself.
            Selected::Return(_) if matches!(self.items.last(), Some(Item::Exit(_))) => return,
            Selected::Return(_) => Item::Exit(Inst::new(Bx, &[LR.into()])),
            Selected::JumpTable(table) => Item::JumpTable(first(), table),
            Selected::Unreachable => return self.unreachable(),
            Selected::AboveArguments => return self.above_arguments(first()),
            Selected::AtomicUpdate(op, access) => return self.atomic_update(op, access, places),
            Selected::CompareExchange(access) => return self.compare_exchange(access, places),
            Selected::FailUnlessEqual => {
                let failure = *self
                    .guard_failure
                    .get_or_insert_with(|| self.out.new_label());
                Item::Jump(Condition::Ne, failure)
            }
            Selected::Asm(_) => Item::Asm(index),
            Selected::Branch(_) | Selected::BranchIfZero(_) => {
                unreachable!("branches are steps of their own")
            }
        };
        self.has_loop_counts |= matches!(item, Item::LoopCount(..) | Item::LoopStep);
        self.items.push(item);
    }

    fn load_group(&mut self, mut plain: Plain, index: u32) {
        let Arg::List(_, registers) = plain.inst.args[0] else {
            unreachable!("a group starts with its registers")
        };
        for &name in stages(false, registers.count_ones() as usize) {
            plain.inst.name = name;
            self.plain(&plain, index);
            if let Some(Item::Plain(machine)) = self.items.last_mut() {
                machine.writes = item::named_by(&plain.inst.args[0]);
            }
        }
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, index: u32) {
        let (places, operands) = (self.function.inst(index).1, self.function.operands(index));
        let mut machine = Machine {
            inst: plain.inst,
            writes: 0,
            mergeable: plain.mergeable,
        };
        for arg in &mut machine.inst.args {
            arg.rename(|register| {
                let real = self.resolve(register, places);
                if operand_of(register)
                    .is_none_or(|(index, _)| operands[index].kind() == OperandKind::Use)
                {
                    return real;
                }
                machine.writes |= bit(real);
                real
            });
        }
        match plain.area {
            Some(area) => self.in_frame(machine, self.frame.locate(area)),
            None if machine.inst.name == Bx => self.items.push(Item::Exit(machine.inst)),
            // It sets the stack pointer, or does something that no pass should move.
            None if plain.is_pinned || machine.writes == 0 && machine.inst.name == Mov => {
                self.items.push(Item::Fixed(machine.inst))
            }
            None => self.push(machine),
        }
    }
}
