//! Walks a finished function's steps and hands each instruction, with its real registers and
//! offsets, to the encoder.

mod frame;
mod operands;
mod peephole;
mod probes;
mod sequences;
mod vectors;
mod windows;

use iced_x86::{Code, ConditionCode, Instruction};
use rcc_codegen::machine::{Finished, Step};
use rcc_ir::{Align, Block, Convention, EntityRef, Error, Result, SecondaryMap};
use rcc_object::LocalData;
use regalloc2::{Allocation, RegClass};

use crate::X86;
use crate::encode::{Emitter, Label};
use crate::inst::{Condition, Inst};
use crate::lower::Extras;
use crate::registers::{RBP, Size};
pub use frame::anchors;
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
    /// How much of a vector register a move in this block must copy.
    moved: Size,
    /// Whether anything above the XMM registers may be set, which slows SSE code down.
    is_dirty: bool,
    /// Whether the last instruction may have been a call.
    follows_call: bool,
    /// The blocks that start with `endbr64`.
    marked: SecondaryMap<Block, bool>,
}

pub fn emit(
    target: &X86,
    out: &mut Emitter,
    function: &Finished<Inst>,
    extras: &Extras,
) -> Result<(rcc_object::Code, Vec<LocalData>)> {
    if function.machine.frame.has_frame_pointer() && function.saved.contains(RBP) {
        return Err(Error::new(
            "inline assembly uses rbp, which this function needs to find its frame",
        ));
    }
    let is_windows = target.system.is_windows();
    if is_windows && function.settings.convention == Convention::Cold {
        return Err(Error::unsupported(
            "on Windows, a 'coldcc' function that is not internal",
        ));
    }
    out.set_format(target.system.format());
    // On Windows even `longjmp` unwinds.
    out.begin(
        function.id,
        function.settings.assembly,
        function.unwinds() || is_windows,
    );
    out.set_handlers(&function.tables.handlers);
    let mut emit = Emit {
        target,
        labels: out.label_blocks(function),
        out,
        function,
        extras,
        frame: StackFrame::new(target, function),
        unwind_state: UnwindState::Bare,
        jump_tables: Vec::new(),
        guard_failure: None,
        known: peephole::Knowledge::default(),
        moved: Size::Xmm,
        is_dirty: false,
        follows_call: false,
        marked: SecondaryMap::new(),
    };
    if target.module.marks_branch_targets {
        for block in function.labels().chain(function.hidden_targets()) {
            emit.marked[block] = true;
        }
        emit.marked[Block::new(0)] = target.marks_entry;
    }
    for (position, &step) in function.steps.iter().enumerate() {
        if function.is_described() {
            emit.out.mark(position);
        }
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
                self.enter_block(block);
                if self.marked[block] {
                    self.op(Code::Endbr64, &[]);
                }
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
            Step::EndOfCalls(pad, action) => {
                let pad = pad.get().map(|pad| (self.label(pad), action));
                self.out.end_calls(pad);
            }
            Step::Prologue => self.prologue(),
            Step::Epilogue => self.epilogue(position),
            Step::Jump(block) => {
                self.out.jump(self.labels[block.index()]);
                self.follows_call = false;
            }
            Step::Branch {
                inst, inverted, to, ..
            } => {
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
        if self.function.settings.optimise {
            self.known.note_move(to);
        }
        let code = match from
            .as_reg()
            .or(to.as_reg())
            .map(|register| register.class())
        {
            Some(RegClass::Int) if to.is_stack() => Code::Mov_rm64_r64,
            Some(RegClass::Int) => Code::Mov_r64_rm64,
            Some(RegClass::Vector) => return self.copy_mask(from, to),
            _ => {
                return self.copy_vector(
                    self.moved,
                    self.allocated(from, self.moved),
                    self.allocated(to, self.moved),
                );
            }
        };
        self.op(
            code,
            &[to, from].map(|place| self.allocated(place, Size::Qword)),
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
        self.follows_call = false;
    }
}
