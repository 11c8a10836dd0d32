//! The allocator's result as a list of steps for each block: its instructions and the moves between
//! them, up to but without the instruction that ends it.

use std::ops::Range;

use rcc_ir::{Block, Result, SecondaryMap};
use regalloc2::{Allocation, Edit, Inst, InstPosition, Output, PRegSet, ProgPoint};
use rustc_hash::FxHashMap;

use super::{MachineFunction, Role, Shape, Step};

pub(super) struct Bodies {
    pub steps: Vec<Step>,
    pub ranges: SecondaryMap<Block, Range<u32>>,
    pub places: Places,
}

/// Where each operand of each instruction is.
pub(super) struct Places {
    all: Vec<Allocation>,
    /// One for each instruction, and one more.
    starts: Vec<u32>,
}

impl Places {
    #[inline]
    pub fn range(&self, inst: u32) -> Range<usize> {
        self.starts[inst as usize] as usize..self.starts[inst as usize + 1] as usize
    }

    #[inline]
    pub fn of(&self, inst: u32) -> &[Allocation] {
        &self.all[self.range(inst)]
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn all(&self) -> &[Allocation] {
        &self.all
    }

    pub fn all_mut(&mut self) -> &mut [Allocation] {
        &mut self.all
    }

    pub fn of_mut(&mut self, inst: u32) -> &mut [Allocation] {
        let range = self.range(inst);
        &mut self.all[range]
    }
}

impl Bodies {
    pub fn new<I: Copy>(
        function: &MachineFunction<I>,
        shape: &Shape,
        output: &Output,
    ) -> Result<Self> {
        let starts = output
            .inst_alloc_offsets
            .iter()
            .copied()
            .chain([output.allocs.len() as u32]);
        let mut bodies = Bodies {
            steps: Vec::with_capacity(function.entries.len() + output.edits.len()),
            ranges: SecondaryMap::with_capacity(function.blocks.len()),
            places: Places {
                all: output.allocs.clone(),
                starts: starts.collect(),
            },
        };
        let mut edits = &output.edits[..];
        let mut push_moves = |steps: &mut Vec<Step>, index: u32, position: InstPosition| {
            let point = ProgPoint::new(Inst::new(index as usize), position);
            while let [(at, Edit::Move { from, to }), ref rest @ ..] = *edits
                && at == point
            {
                steps.push(Step::Move { from, to });
                edits = rest;
            }
        };
        let mut handed_on = FxHashMap::default();
        for &block in &shape.order {
            let start = bodies.steps.len() as u32;
            if !handed_on.is_empty() {
                bodies
                    .steps
                    .extend(handed_on.remove(&block).into_iter().flatten());
            }
            for index in function.blocks[block].entries.clone() {
                push_moves(&mut bodies.steps, index, InstPosition::Before);
                match function.entries[index as usize].role {
                    Role::Plain | Role::Constant | Role::Unique | Role::Extend(_) => {
                        bodies.steps.push(Step::Inst(index))
                    }
                    Role::Copy
                        if let &[to, from] = bodies.places.of(index)
                            && to != from =>
                    {
                        bodies.steps.push(Step::Move { from, to })
                    }
                    _ => {}
                }
                push_moves(&mut bodies.steps, index, InstPosition::After);
            }
            if function.is_fork(block) {
                function.hand_on_steps(block, &mut bodies.steps, &mut handed_on)?;
            }
            bodies.ranges[block] = start..bodies.steps.len() as u32;
        }
        Ok(bodies)
    }

    #[inline]
    pub fn of(&self, block: Block) -> &[Step] {
        let range = &self.ranges[block];
        &self.steps[range.start as usize..range.end as usize]
    }

    /// The registers that a block names, or clobbers and are not `spared`, and whether it names a
    /// spill slot.
    pub fn touched<I>(
        &self,
        function: &MachineFunction<I>,
        block: Block,
        spared: PRegSet,
    ) -> (PRegSet, bool) {
        let (mut registers, mut spills) = (PRegSet::empty(), false);
        let mut clobbered = PRegSet::empty();
        let mut note = |place: &Allocation| match place.as_reg() {
            Some(register) => registers.add(register),
            None => spills = true,
        };
        for step in self.of(block) {
            match step {
                Step::Move { from, to } => [from, to].into_iter().for_each(&mut note),
                Step::Inst(index) => {
                    self.places.of(*index).iter().for_each(&mut note);
                    if let set @ 1.. = function.entries[*index as usize].clobbers {
                        clobbered.union_from(function.clobber_sets[usize::from(set)]);
                    }
                }
                _ => {}
            }
        }
        self.places
            .of(function.blocks[block].entries.end - 1)
            .iter()
            .for_each(note);
        (registers | clobbered & spared.invert(), spills)
    }

    /// Adds steps to the ends of some blocks. `order` is that of the steps.
    pub fn append(&mut self, order: &[Block], added: &FxHashMap<Block, Vec<Step>>) {
        let mut steps = Vec::with_capacity(self.steps.len() + added.len());
        for &block in order {
            let start = steps.len() as u32;
            steps.extend_from_slice(self.of(block));
            steps.extend(added.get(&block).into_iter().flatten());
            self.ranges[block] = start..steps.len() as u32;
        }
        self.steps = steps;
    }

    /// Drops the steps whose entry in `removed` is set. `order` is that of the steps.
    pub fn remove(&mut self, order: &[Block], removed: &[bool]) {
        let mut end = 0;
        for &block in order {
            let start = end;
            for index in self.ranges[block]
                .clone()
                .map(|index| index as usize)
                .filter(|&index| !removed[index])
            {
                self.steps[end as usize] = self.steps[index];
                end += 1;
            }
            self.ranges[block] = start..end;
        }
        self.steps.truncate(end as usize);
    }
}
