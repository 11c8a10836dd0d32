//! Turns allocated machine code into one list of steps for the target to emit: blocks in their
//! final order, with the allocator's moves, the prologue and epilogues, and only the jumps needed.

use std::ops::Range;

use rcc_ir::{Block, EntityRef, FlowGraph, GlobalId, Module, Result, SecondaryMap};
use regalloc2::{Allocation, Edit, Inst, InstPosition, Output, PRegSet};

use super::layout::lay_out;
use super::shrink_wrap::prologue_block;
use super::{FrameLayout, MachineFunction, Role, Shape};
use crate::Settings;
use crate::dag::Tables;
use crate::target::Target;

/// The longest block ending in an indirect jump that is copied to each jump to it. Each copy is
/// predicted on its own, which is what makes threaded interpreters fast.
const LONGEST_DISPATCH: usize = 16;
/// The longest block ending in a return that is copied likewise.
const LONGEST_RETURN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// The start of a block, and whether the frame stands there.
    Block {
        block: Block,
        aligned: bool,
        framed: bool,
    },
    /// See [`Finished::inst`].
    Inst(u32),
    /// Never from one stack slot to another.
    Move {
        from: Allocation,
        to: Allocation,
    },
    Prologue,
    Epilogue,
    Jump(Block),
    /// A conditional branch, perhaps on the opposite of its condition.
    Branch {
        inst: u32,
        inverted: bool,
        to: Block,
    },
}

pub struct Finished<'a, I> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub settings: Settings,
    pub machine: &'a MachineFunction<I>,
    pub tables: &'a Tables,
    pub layout: FrameLayout,
    /// The callee-saved registers that the function changes.
    pub saved: PRegSet,
    pub steps: Vec<Step>,
    output: &'a Output,
    destinations: SecondaryMap<Block, Block>,
}

impl<I: Copy> Finished<'_, I> {
    /// An instruction, and where each of its operands is.
    #[inline]
    pub fn inst(&self, index: u32) -> (&I, &[Allocation]) {
        let entry = self.machine.entries[index as usize];
        (
            &self.machine.insts[entry.inst as usize],
            self.output.inst_allocs(Inst::new(index as usize)),
        )
    }

    /// One more than the highest block.
    pub fn block_count(&self) -> usize {
        self.machine.blocks.len()
    }

    pub fn jump_table(&self, index: u32) -> impl Iterator<Item = Block> + '_ {
        let table = &self.machine.jump_tables[index as usize];
        let successors = &self.machine.blocks[table.block].successors;
        table
            .successors
            .iter()
            .map(|&number| self.destinations[successors[number as usize].0])
    }

    /// The block for each of [`rcc_ir::Function::labels`]. A label that cannot be reached is given
    /// the entry, so that it still has an address.
    pub fn labels(&self) -> impl Iterator<Item = Block> + '_ {
        let emitted = |block: Block| self.destinations[block.get()?].get();
        self.machine
            .labels
            .iter()
            .map(move |&block| emitted(block).unwrap_or(Block::new(0)))
    }
}

/// The steps of each block, up to but without the jump or branch that ends it.
struct Bodies {
    steps: Vec<Step>,
    ranges: SecondaryMap<Block, Range<u32>>,
    needs_frame: SecondaryMap<Block, bool>,
    saved: PRegSet,
}

impl Bodies {
    fn new<I: Copy>(
        function: &MachineFunction<I>,
        shape: &Shape,
        output: &Output,
        callee_saved: PRegSet,
    ) -> Self {
        let mut bodies = Bodies {
            steps: Vec::with_capacity(function.entries.len() + output.edits.len()),
            ranges: SecondaryMap::with_capacity(function.blocks.len()),
            needs_frame: SecondaryMap::with_capacity(function.blocks.len()),
            saved: PRegSet::empty(),
        };
        let mut edits = output.edits.iter().peekable();
        for &block in &shape.order {
            let start = bodies.steps.len() as u32;
            let mut touched = Touched {
                registers: PRegSet::empty(),
                stack: function.blocks[block].uses_frame,
            };
            for index in function.blocks[block].entries.clone() {
                let (inst, entry) = (Inst::new(index as usize), function.entries[index as usize]);
                for position in [InstPosition::Before, InstPosition::After] {
                    let point = regalloc2::ProgPoint::new(inst, position);
                    while let Some(&(_, Edit::Move { from, to })) =
                        edits.next_if(|edit| edit.0 == point)
                    {
                        touched.add(&[from, to]);
                        bodies.steps.push(Step::Move { from, to });
                    }
                    if position == InstPosition::Before {
                        touched.add(output.inst_allocs(inst));
                        bodies.push(entry.role, index, output.inst_allocs(inst));
                    }
                }
            }
            let saved = touched.registers & callee_saved;
            bodies.saved.union_from(saved);
            bodies.needs_frame[block] = touched.stack || saved != PRegSet::empty();
            bodies.ranges[block] = start..bodies.steps.len() as u32;
        }
        bodies
    }

    #[inline]
    fn push(&mut self, role: Role, index: u32, places: &[Allocation]) {
        match (role, places) {
            (Role::Plain | Role::Unique | Role::Extend(_), _) => self.steps.push(Step::Inst(index)),
            (Role::Copy, &[to, from]) if to != from => self.steps.push(Step::Move { from, to }),
            _ => {}
        }
    }

    fn of(&self, block: Block) -> &[Step] {
        let range = &self.ranges[block];
        &self.steps[range.start as usize..range.end as usize]
    }
}

struct Touched {
    registers: PRegSet,
    stack: bool,
}

impl Touched {
    #[inline]
    fn add(&mut self, places: &[Allocation]) {
        for place in places {
            match place.as_reg() {
                Some(register) => self.registers.add(register),
                None => self.stack = true,
            }
        }
    }
}

struct Lineariser<'a, I> {
    function: &'a MachineFunction<I>,
    shape: &'a Shape,
    bodies: Bodies,
    prologue: Block,
    duplicates: bool,
}

pub(crate) fn finish<'a, T: Target>(
    target: &T,
    (module, id, settings): (&'a Module, GlobalId, Settings),
    function: &'a MachineFunction<T::Inst>,
    tables: &'a Tables,
    shape: &Shape,
    output: &'a Output,
) -> Result<Finished<'a, T::Inst>> {
    let layout = FrameLayout::new(&function.frame, &tables.slots, output.num_spillslots)?;
    let bodies = Bodies::new(function, shape, output, target.callee_saved());
    let movable = !function.frame.prologue_at_entry && !settings.for_size;
    let prologue = shape
        .profile
        .as_ref()
        .filter(|_| movable)
        .map_or(Block::new(0), |profile| {
            prologue_block(
                function,
                profile,
                shape
                    .order
                    .iter()
                    .copied()
                    .filter(|&block| bodies.needs_frame[block]),
            )
        });
    let saved = bodies.saved;
    let lineariser = Lineariser {
        function,
        shape,
        bodies,
        prologue,
        duplicates: settings.optimise && !settings.for_size,
    };
    let destinations = lineariser.thread_jumps();
    let steps = lineariser.steps(&destinations);
    Ok(Finished {
        module,
        id,
        settings,
        machine: function,
        tables,
        layout,
        saved,
        steps,
        output,
        destinations,
    })
}

impl<I: Copy> Lineariser<'_, I> {
    /// Whether the frame stands at the end of `block`.
    fn is_framed(&self, block: Block) -> bool {
        self.shape
            .profile
            .as_ref()
            .is_none_or(|profile| profile.dominators.dominates(self.prologue, block))
    }

    fn ends_with_epilogue(&self, block: Block) -> bool {
        self.is_framed(block)
            && match self.function.exit_role(block) {
                Role::Return => true,
                Role::Jump => !self.is_framed(self.function.blocks[block].successors[0].0),
                _ => false,
            }
    }

    /// Where a jump to each block really goes: past the blocks that would only jump on.
    fn thread_jumps(&self) -> SecondaryMap<Block, Block> {
        let mut destinations = SecondaryMap::with_capacity(self.function.blocks.len());
        for &block in self.shape.order.iter().rev() {
            let data = &self.function.blocks[block];
            let is_empty =
                self.function.exit_role(block) == Role::Jump && self.bodies.of(block).is_empty();
            // Keeping the target of each backward edge also keeps an empty loop from vanishing.
            let is_needed = data.labelled
                || block.index() == 0
                || block == self.prologue
                || self
                    .function
                    .predecessor_blocks(block)
                    .any(|from| self.shape.positions[from] >= self.shape.positions[block]);
            destinations[block] = match is_empty && !is_needed && !self.ends_with_epilogue(block) {
                true => {
                    Block::get(destinations[data.successors[0].0]).unwrap_or(data.successors[0].0)
                }
                false => block,
            };
        }
        destinations
    }

    fn steps(&self, destinations: &SecondaryMap<Block, Block>) -> Vec<Step> {
        let layout = lay_out(self.function, self.shape, destinations);
        let mut steps = Vec::with_capacity(self.bodies.steps.len() + 3 * layout.blocks.len());
        for (position, &block) in layout.blocks.iter().enumerate() {
            let framed = self.is_framed(block) && block != self.prologue;
            steps.push(Step::Block {
                block,
                aligned: layout.aligned[block] && self.duplicates,
                framed,
            });
            // An empty labelled block keeps its jump, so that no two labels have one address.
            let keeps_jump =
                self.function.blocks[block].labelled && self.bodies.of(block).is_empty();
            let next = layout
                .blocks
                .get(position + 1)
                .copied()
                .filter(|_| !keeps_jump);
            match self.push_block(block, next, destinations, &mut steps) {
                Some(to) if self.is_worth_copying(to) => {
                    _ = self.push_block(to, next, destinations, &mut steps)
                }
                Some(to) => steps.push(Step::Jump(to)),
                None => {}
            }
        }
        steps
    }

    /// Appends a block's steps. Gives the block to which it must then jump, unless that is `next`.
    fn push_block(
        &self,
        block: Block,
        next: Option<Block>,
        destinations: &SecondaryMap<Block, Block>,
        steps: &mut Vec<Step>,
    ) -> Option<Block> {
        if block == self.prologue {
            steps.push(Step::Prologue);
        }
        steps.extend_from_slice(self.bodies.of(block));
        if self.ends_with_epilogue(block) {
            steps.push(Step::Epilogue);
        }
        let data = &self.function.blocks[block];
        let inst = data.entries.end - 1;
        let successor = |index: usize| destinations[data.successors[index].0];
        let onward = match self.function.exit_role(block) {
            Role::Jump => successor(0),
            Role::Branch => {
                // The likelier way takes one jump, where neither follows.
                let prefers_second = data.successors[1].1 > data.successors[0].1;
                let inverted =
                    next == Some(successor(0)) || next != Some(successor(1)) && prefers_second;
                steps.push(Step::Branch {
                    inst,
                    inverted,
                    to: successor(usize::from(inverted)),
                });
                successor(usize::from(!inverted))
            }
            _ => {
                steps.push(Step::Inst(inst));
                return None;
            }
        };
        (next != Some(onward)).then_some(onward)
    }

    fn is_worth_copying(&self, block: Block) -> bool {
        let longest = match self.function.exit_role(block) {
            Role::Indirect => LONGEST_DISPATCH,
            Role::Return if !self.is_framed(block) || self.bodies.saved.len() <= 2 => {
                LONGEST_RETURN
            }
            _ => return false,
        };
        let body = self.bodies.of(block);
        let is_unique = |step: &Step| matches!(*step, Step::Inst(index) if self.function.entries[index as usize].role == Role::Unique);
        self.duplicates
            && block != self.prologue
            && body.len() <= longest
            && !body.iter().any(is_unique)
    }
}
