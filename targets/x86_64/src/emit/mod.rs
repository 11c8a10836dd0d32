//! Walks a finished function's steps and hands each instruction, with its real registers and
//! offsets, to the encoder.

mod frame;
mod operands;
mod peephole;
mod sequences;

use iced_x86::{Code, ConditionCode, Instruction};
use rcc_codegen::machine::{Finished, Step};
use rcc_ir::{Align, Block, EntityRef, Result};
use rcc_object::LocalData;
use regalloc2::{Allocation, RegClass};

use crate::X86;
use crate::encode::{Emitter, Label};
use crate::inst::{Condition, Inst};
use crate::lower::Extras;
use crate::registers::Size;
use frame::{StackFrame, UnwindState};
use operands::Arg;

const LOOP_ALIGN: Align = Align::of(16);

struct Emit<'e, 'f> {
    target: &'e X86,
    out: &'e mut Emitter,
    function: &'e Finished<'f, Inst>,
    extras: &'e Extras,
    frame: StackFrame,
    unwind_state: UnwindState,
    labels: Vec<Label>,
    jump_tables: Vec<Option<rcc_object::Symbol>>,
    guard_failure: Option<Label>,
    known: peephole::Knowledge,
}

pub fn emit(
    target: &X86,
    out: &mut Emitter,
    function: &Finished<Inst>,
    extras: &Extras,
) -> Result<(rcc_object::Code, Vec<LocalData>)> {
    out.begin(
        function.id,
        function.settings.assembly,
        function.settings.unwind_table,
    );
    let mut emit = Emit {
        target,
        labels: (0..function.block_count())
            .map(|_| out.new_label())
            .collect(),
        out,
        function,
        extras,
        frame: StackFrame::new(function)?,
        unwind_state: UnwindState::Bare,
        jump_tables: Vec::new(),
        guard_failure: None,
        known: peephole::Knowledge::default(),
    };
    for (number, block) in (0..).zip(function.labels()) {
        let label = emit.label(block);
        emit.out.export_label(number, label);
    }
    for (position, &step) in function.steps.iter().enumerate() {
        emit.step(step, position)?;
    }
    emit.guard_failure_path();
    out.finish()
}

impl Emit<'_, '_> {
    fn label(&self, block: Block) -> Label {
        self.labels[block.index()]
    }

    #[inline]
    fn step(&mut self, step: Step, position: usize) -> Result<()> {
        match step {
            Step::Block {
                block,
                aligned,
                framed,
            } => {
                if aligned {
                    self.out.align(LOOP_ALIGN, LOOP_ALIGN.bytes() as u32 - 1);
                }
                let label = self.label(block);
                self.out.bind(label);
                self.describe_frame(framed);
            }
            Step::Inst(index) => match self.function.inst(index) {
                (Inst::Plain(plain), places) => {
                    self.plain(plain, places, position);
                    return Ok(());
                }
                (inst, places) => self.sequence(*inst, places)?,
            },
            Step::Move { from, to } => {
                self.copy(from, to);
                return Ok(());
            }
            Step::Prologue => self.prologue(),
            Step::Epilogue => self.epilogue(),
            Step::Jump(block) => self.out.jump(self.labels[block.index()]),
            Step::Branch { inst, inverted, to } => {
                if let (&Inst::Branch(condition), _) = self.function.inst(inst) {
                    self.jump_if(
                        if inverted {
                            condition.inverse()
                        } else {
                            condition
                        },
                        self.label(to),
                    );
                }
            }
        }
        self.known.forget();
        Ok(())
    }

    fn jump_if(&mut self, condition: Condition, label: Label) {
        match condition {
            Condition::Is(code) => self.out.jump_if(code, label),
            Condition::UnequalOrUnordered => {
                self.out.jump_if(ConditionCode::ne, label);
                self.out.jump_if(ConditionCode::p, label);
            }
            Condition::EqualAndOrdered => {
                let unordered = self.out.new_label();
                self.out.jump_if(ConditionCode::p, unordered);
                self.out.jump_if(ConditionCode::e, label);
                self.out.bind(unordered);
            }
        }
    }

    /// A move that leaves the flags alone.
    fn copy(&mut self, from: Allocation, to: Allocation) {
        let is_general = from
            .as_reg()
            .or(to.as_reg())
            .is_some_and(|register| register.class() == RegClass::Int);
        let (code, size) = match (is_general, to.is_stack()) {
            (true, false) => (Code::Mov_r64_rm64, Size::Qword),
            (true, true) => (Code::Mov_rm64_r64, Size::Qword),
            (false, false) if from.is_reg() => (Code::Movaps_xmm_xmmm128, Size::Xmm),
            (false, false) => (Code::Movups_xmm_xmmm128, Size::Xmm),
            (false, true) => (Code::Movups_xmmm128_xmm, Size::Xmm),
        };
        self.known.note_move(to);
        self.op(
            code,
            &[self.allocated(to, size), self.allocated(from, size)],
        );
    }

    #[inline]
    fn op(&mut self, code: Code, args: &[Arg]) {
        let mut instruction = operands::instruction(code, args);
        self.put(&mut instruction);
    }

    #[inline]
    fn put(&mut self, instruction: &mut Instruction) {
        crate::encode::shorten(instruction);
        self.out.emit(instruction);
    }
}
