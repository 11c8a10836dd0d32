//! Walks a finished function's steps and hands each instruction, with its real registers and
//! offsets, to the writer.

mod atomics;
mod frame;
mod peephole;
mod sequences;
mod stack;

pub use frame::anchors;
use frame::{StackFrame, UnwindState};
use peephole::{Item, Registers};
use rcc_codegen::machine::{Finished, Step};
use rcc_ir::{Align, Block, EntityRef, Error, Result, SecondaryMap};
use rcc_object::{Code, LocalData};
use regalloc2::{Allocation, OperandKind, RegClass};

use crate::AArch64;
use crate::encode::{Branch, Label, Reference, Writer};
use crate::inst::{Address, Inst, Shape};
use crate::lower::Extras;
use crate::registers::{FP, general};
use crate::selected::{FIRST_OPERAND, Plain, Selected};
use crate::table::Op;

const LOOP_ALIGN: Align = Align::of(16);
/// What `bti` accepts.
const CALLS: i64 = 1;
const JUMPS: i64 = 2;

struct Emit<'e, 'f> {
    target: &'e AArch64,
    writer: &'e mut Writer,
    function: &'e Finished<'f, Selected>,
    extras: &'e Extras,
    frame: StackFrame,
    unwind_state: UnwindState,
    labels: Vec<Label>,
    /// The blocks that indirect jumps go to, if those must be marked.
    marked: SecondaryMap<Block, bool>,
    /// The latest instructions, which later ones may still join.
    pending: Vec<Item>,
    /// The step in hand, and the first whose place in the code is not marked yet.
    position: usize,
    unmarked: usize,
}

pub fn emit(
    target: &AArch64,
    writer: &mut Writer,
    function: &Finished<Selected>,
    extras: &Extras,
) -> Result<(Code, Vec<LocalData>)> {
    if function.machine.frame.has_frame_pointer() && function.saved.contains(general(FP)) {
        return Err(Error::new(
            "inline assembly uses x29, which this function needs to find its frame",
        ));
    }
    writer.set_format(target.format());
    writer.begin(function.id, function.settings.assembly, function.unwinds());
    writer.set_handlers(&function.tables.handlers);
    let labels = writer.label_blocks(function);
    let mut emit = Emit {
        target,
        writer,
        function,
        extras,
        frame: StackFrame::new(target, function),
        unwind_state: UnwindState::default(),
        labels,
        marked: SecondaryMap::new(),
        pending: Vec::new(),
        position: 0,
        unmarked: 0,
    };
    if target.marks_branch_targets {
        emit.find_branch_targets();
    }
    for (position, &step) in function.steps.iter().enumerate() {
        emit.position = position;
        emit.step(step)?;
    }
    emit.out().finish()
}

fn number_of(place: Allocation) -> u8 {
    place.as_reg().map_or(0, |register| register.hw_enc() as u8)
}

impl Emit<'_, '_> {
    fn label(&self, block: Block) -> Label {
        self.labels[block.index()]
    }

    fn find_branch_targets(&mut self) {
        let function = self.function;
        let tables = function.steps.iter().filter_map(|step| match *step {
            Step::Inst(index) if let (&Selected::JumpTable(table), _) = function.inst(index) => {
                Some(table)
            }
            _ => None,
        });
        let cases = tables.flat_map(|table| function.jump_table(table));
        for block in cases
            .chain(function.labels())
            .chain(function.hidden_targets())
        {
            self.marked[block] = true;
        }
    }

    fn mark_target(&mut self, accepted: i64) {
        self.put(Inst::new(Op::Bti, Shape::X, &[], &[accepted]));
    }

    #[inline]
    fn step(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Block {
                block,
                aligned,
                framed,
            } => self.start_block(block, aligned, framed),
            Step::Inst(index) => match self.function.inst(index) {
                (Selected::Plain(plain), places) => self.plain(plain, index, places),
                (inst, places) => self.sequence(*inst, places)?,
            },
            Step::Move { from, to } => self.copy(from, to),
            Step::EndOfCalls(pad, action) => {
                let pad = pad.get().map(|pad| (self.label(pad), action));
                self.out().end_calls(pad);
            }
            Step::Prologue => self.prologue(),
            Step::Epilogue => self.epilogue(),
            Step::Jump(block) => self.jump(Branch::Always, self.label(block)),
            Step::Branch {
                inst, inverted, to, ..
            } => {
                if let (&Selected::Branch(mut branch), places) = self.function.inst(inst) {
                    if let Branch::IfZero { register, .. } | Branch::IfClear { register, .. } =
                        &mut branch
                    {
                        *register = number_of(places[0]);
                    }
                    self.jump(
                        if inverted { branch.inverse() } else { branch },
                        self.label(to),
                    );
                }
            }
        }
        Ok(())
    }

    fn start_block(&mut self, block: Block, aligned: bool, framed: bool) {
        let label = self.label(block);
        if aligned {
            self.out().align(LOOP_ALIGN, 8);
        }
        self.out().bind(label);
        self.describe_frame(framed);
        if self.position == 0 && self.target.marks_branch_targets {
            self.mark_target(CALLS);
        } else if self.marked[block] {
            self.mark_target(JUMPS);
        }
    }

    #[inline]
    fn jump(&mut self, branch: Branch, label: Label) {
        self.out().branch_to(branch, label);
    }

    /// Writes an instruction that joins no other.
    #[inline]
    fn put(&mut self, inst: Inst) {
        self.out().put(&inst);
    }

    fn op(&mut self, op: Op, registers: &[u8], numbers: &[i64]) {
        self.put(Inst::new(op, Shape::X, registers, numbers));
    }

    #[inline]
    fn plain(&mut self, plain: &Plain, index: u32, places: &[Allocation]) {
        let real = |register: u8| match register.checked_sub(FIRST_OPERAND) {
            Some(operand) => number_of(places[usize::from(operand)]),
            None => register,
        };
        let mut inst = plain.inst;
        (inst.registers, inst.address) = (inst.registers.map(real), inst.address.map(real));
        let mut reads = Registers::default();
        if let Some(area) = plain.area {
            let (base, start) = self.frame.area(area, &self.function.layout);
            inst.address = self.reach(
                &inst,
                base,
                start + inst.address.fixed_offset().unwrap_or(0) as i64,
            );
            reads = Registers::general(inst.address.base);
        }
        if plain.is_ordered || plain.reference.is_some() {
            let reference = plain.reference.map(|(symbol, modifier, addend)| Reference {
                target: self.symbol(symbol).into(),
                addend: addend.into(),
                modifier,
            });
            return self.out().put_with(&inst, reference.as_ref());
        }
        let mut writes = Registers::default();
        for (operand, &place) in self.function.operands(index).iter().zip(places) {
            *if operand.kind() == OperandKind::Def {
                &mut writes
            } else {
                &mut reads
            } |= Registers::of(place);
        }
        self.offer(inst, reads, writes);
    }

    /// A move that leaves the flags alone.
    fn copy(&mut self, from: Allocation, to: Allocation) {
        let is_general = from
            .as_reg()
            .or(to.as_reg())
            .is_some_and(|it| it.class() == RegClass::Int);
        let is_wide = self.target.holds_wide || self.extras.fills_vectors;
        let (reads, writes) = (Registers::of(from), Registers::of(to));
        let (op, register, slot) = match (from.as_stack(), to.as_stack()) {
            (Some(slot), _) => (Op::Ldr, to, slot),
            (_, Some(slot)) => (Op::Str, from, slot),
            _ => {
                let (op, shape) = match (is_general, is_wide) {
                    (true, _) => (Op::Mov, Shape::X),
                    (_, true) => (Op::Mov_v, Shape::B16),
                    _ => (Op::Fmov, Shape::D),
                };
                return self.offer(
                    Inst::new(op, shape, &[to, from].map(number_of), &[]),
                    reads,
                    writes,
                );
            }
        };
        let shape = if is_general {
            Shape::X
        } else if is_wide {
            Shape::Q
        } else {
            Shape::D
        };
        let mut inst = Inst::access(op, shape, &[number_of(register)], Address::at(0, 0));
        let (base, offset) = self.frame.spill_slot(slot);
        inst.address = self.reach(&inst, base, offset);
        self.offer(inst, reads | Registers::general(inst.address.base), writes);
    }
}
