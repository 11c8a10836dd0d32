//! Turns allocated machine code into one list of steps for the target to emit: it lays out the frame,
//! tidies the allocator's moves, and places the prologue.

use std::ops::Range;

use rcc_ir::{Align, Block, EntityRef, GlobalId, Module, Result, SecondaryMap};
use regalloc2::{Allocation, Edit, Operand, Output, PReg, PRegSet};

use super::bodies::{Bodies, Places};
use super::linearise::Lineariser;
use super::rename::rename;
use super::shrink_wrap::prologue_block;
use super::{
    FrameLayout, MachineFunction, PAGE_SIZE, Shape, Slot, WideBlocks, copies, dead_moves,
    loop_moves,
};
use crate::Settings;
use crate::dag::Tables;
use crate::generator::Job;
use crate::target::Target;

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
        otherwise: Block,
    },
    /// The calls since the last such step unwind to this block with this action; with `NONE`, to
    /// the caller.
    EndOfCalls(Block, u32),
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
    pub wide: WideBlocks,
    places: Places,
    live: Option<SecondaryMap<Block, dead_moves::Live>>,
    destinations: SecondaryMap<Block, Block>,
    /// With debug information, the first step of each block and of each copy of one.
    block_starts: Vec<(usize, Block)>,
}

impl<I: Copy> Finished<'_, I> {
    /// Whether there is debug information, for which the target must
    /// [mark](crate::buffer::CodeBuffer::mark) where the code of each step starts.
    #[inline]
    pub fn is_described(&self) -> bool {
        !self.block_starts.is_empty()
    }

    /// With debug information, the steps of each block and of each copy of one, in order.
    pub(crate) fn spans(&self) -> impl Iterator<Item = (Block, Range<usize>)> {
        let ends = self.block_starts.iter().skip(1).map(|next| next.0);
        let spans = self.block_starts.iter().zip(ends.chain([self.steps.len()]));
        spans.map(|(&(start, block), end)| (block, start..end))
    }

    pub(crate) fn places(&self, index: u32) -> &[Allocation] {
        self.places.of(index)
    }

    /// An instruction, and where each of its operands is.
    #[inline(always)]
    pub fn inst(&self, index: u32) -> (&I, &[Allocation]) {
        let entry = self.machine.entries[index as usize];
        (
            &self.machine.insts[entry.inst as usize],
            self.places.of(index),
        )
    }

    /// What an instruction does with each of its operands.
    #[inline]
    pub fn operands(&self, index: u32) -> &[Operand] {
        self.machine
            .operands_of(self.machine.entries[index as usize])
    }

    /// Whether `register` may be read from the start of `block` on, before it is written. The answer
    /// is always yes without [`MachineFunction::wants_liveness`].
    pub fn is_live(&self, block: Block, register: PReg) -> bool {
        let place = Allocation::reg(register);
        (self.live.as_ref()).is_none_or(|live| live[block].contains(place))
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

    /// Where the label of an `asm goto` with this number leads.
    pub fn asm_label(&self, number: u32) -> Block {
        let (block, index) = self.machine.asm_labels[number as usize];
        self.destinations[self.machine.blocks[block].successors[index].0]
    }

    /// The blocks to which the unwinder or inline assembly may go.
    pub fn hidden_targets(&self) -> impl Iterator<Item = Block> + '_ {
        let pads = self.steps.iter().filter_map(|step| match step {
            Step::EndOfCalls(pad, _) => pad.get(),
            _ => None,
        });
        let labels = 0..self.machine.asm_labels.len() as u32;
        pads.chain(labels.filter_map(|number| self.asm_label(number).get()))
    }

    /// Whether the function needs an unwind table.
    pub fn unwinds(&self) -> bool {
        self.settings.unwind_table || self.tables.handlers.personality.is_some()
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

pub(crate) fn finish<'a, T: Target>(
    job: &Job<'a, T>,
    function: &'a MachineFunction<T::Inst>,
    tables: &'a Tables,
    shape: &Shape,
    output: &Output,
) -> Result<Finished<'a, T::Inst>> {
    let Job {
        target,
        module,
        id,
        settings,
    } = *job;
    let spills = Slot {
        size: output.num_spillslots as u64 * u64::from(T::SPILL_UNIT),
        align: Align::of(T::SPILL_UNIT.into()),
        guarded: false,
    };
    let layout = FrameLayout::new(&function.frame, &tables.slots, spills)?;
    let mut bodies = Bodies::new(function, shape, output)?;
    if settings.optimise {
        improve_allocation(job, function, shape, &mut bodies, !output.edits.is_empty());
    }
    let live = function.wants_liveness.then(|| {
        let mut removed = vec![false; bodies.steps.len()];
        dead_moves::find(function, shape, &bodies, &mut removed)
    });
    let preserved = target.callee_saved() & function.frame.result_registers.invert();
    let spared = target.spared_by_calls();
    let (saved, needy) = match settings.optimise {
        true => frame_users(function, shape, &bodies, preserved, spared),
        false => (
            all_touched(function, output, spared) & preserved,
            Vec::new(),
        ),
    };
    // A loop that probes the stack needs a register, and only at the entry is one sure to be free.
    let probes = settings.probes_stack && layout.size >= PAGE_SIZE / 2;
    let movable = !function.frame.prologue_at_entry && !settings.for_size && !probes;
    let prologue = shape
        .profile
        .as_ref()
        .filter(|_| movable)
        .map_or(Block::new(0), |profile| {
            prologue_block(function, profile, needy.into_iter())
        });

    let lineariser = Lineariser {
        function,
        shape,
        bodies,
        saved,
        prologue,
        duplicates: settings.optimise && !settings.for_size,
        wide: WideBlocks::new(function, shape),
    };
    let destinations = lineariser.thread_jumps();
    let (mut steps, mut block_starts) = lineariser.steps(&destinations);
    if tables.handlers.personality.is_some() {
        steps = function.mark_call_sites(shape, &destinations, steps);
        skip_call_ends(&mut block_starts, &steps);
    }
    Ok(Finished {
        module,
        id,
        settings,
        machine: function,
        tables,
        layout,
        saved,
        steps,
        wide: lineariser.wide,
        places: lineariser.bodies.places,
        live: live.flatten(),
        destinations,
        block_starts,
    })
}

/// Removes the allocator's needless moves, if it `has_moves`, and picks better registers.
fn improve_allocation<T: Target>(
    job: &Job<T>,
    function: &MachineFunction<T::Inst>,
    shape: &Shape,
    bodies: &mut Bodies,
    has_moves: bool,
) {
    if has_moves {
        remove_needless_moves(function, shape, bodies);
    }
    if let Some(renaming) = job.target.renaming(&function.frame) {
        let (saved, for_size) = (job.target.callee_saved(), job.settings.for_size);
        rename(function, shape, bodies, &renaming, saved, for_size);
    }
}

fn remove_needless_moves<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &mut Bodies,
) {
    let propagate = |bodies: &mut Bodies, at_top| {
        let mut removed = vec![false; bodies.steps.len()];
        let at_end = copies::propagate(function, shape, bodies, &mut removed, &at_top);
        bodies.remove(&shape.order, &removed);
        at_end
    };
    let at_end = propagate(bodies, Default::default());
    let at_top = loop_moves::hoist(function, shape, bodies, &at_end);
    if !at_top.is_empty() {
        propagate(bodies, at_top);
    }
    let mut removed = vec![false; bodies.steps.len()];
    dead_moves::find(function, shape, bodies, &mut removed);
    bodies.remove(&shape.order, &removed);
}

/// Moves positions among the steps past the [`Step::EndOfCalls`] that have been put before them.
fn skip_call_ends(starts: &mut [(usize, Block)], steps: &[Step]) {
    let is_old = |&position: &usize| !matches!(steps[position], Step::EndOfCalls(..));
    let (mut old, mut next) = ((0..steps.len()).filter(is_old).enumerate(), (usize::MAX, 0));
    for (start, _) in starts {
        if next.0 != *start {
            next = (old.find(|step| step.0 == *start)).unwrap_or((*start, steps.len()));
        }
        *start = next.1;
    }
}

/// The registers that the function names, or clobbers and are not `spared`.
fn all_touched<I>(function: &MachineFunction<I>, output: &Output, spared: PRegSet) -> PRegSet {
    let clobbered = (function.clobber_sets.iter()).fold(PRegSet::empty(), |all, &set| all | set);
    let mut touched = clobbered & spared.invert();
    let moved = (output.edits.iter()).map(|&(_, Edit::Move { to, .. })| to);
    for place in output.allocs.iter().copied().chain(moved) {
        place
            .as_reg()
            .into_iter()
            .for_each(|register| touched.add(register));
    }
    touched
}

/// The callee-saved registers that are used, and the blocks that need the frame.
fn frame_users<I>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &Bodies,
    callee_saved: PRegSet,
    spared: PRegSet,
) -> (PRegSet, Vec<Block>) {
    let (mut saved, mut needy) = (PRegSet::empty(), Vec::new());
    for &block in &shape.order {
        let (registers, spills) = bodies.touched(function, block, spared);
        saved.union_from(registers & callee_saved);
        if spills
            || function.blocks[block].uses_frame
            || registers & callee_saved != PRegSet::empty()
        {
            needy.push(block);
        }
    }
    (saved, needy)
}
