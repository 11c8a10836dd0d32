//! Brings the machine code's graph into the shape that the register allocator needs, and works out
//! what later steps want to know of it.

use rcc_analysis::{Loops, block_frequencies};
use rcc_ir::{Block, Dominators, FlowGraph, SecondaryMap, reverse_postorder};
use regalloc2::PRegSet;

use super::{MachineFunction, Role};

/// An edge this unlikely leads to cold code.
const COLD_EDGE: f32 = 1.0 / 500.0;
/// A cold block runs less often than this, for each pass through its loop or function.
const COLD_BLOCK: f32 = 1.0 / 50.0;

pub(crate) struct Shape {
    /// The reachable blocks in reverse postorder. When optimising, each loop is contiguous.
    pub order: Vec<Block>,
    pub positions: SecondaryMap<Block, u32>,
    /// Only when optimising.
    pub profile: Option<Profile>,
}

pub(crate) struct Profile {
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: SecondaryMap<Block, f32>,
    pub cold: SecondaryMap<Block, bool>,
}

impl<I> FlowGraph for MachineFunction<I> {
    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn successor_at(&self, block: Block, index: usize) -> Option<Block> {
        self.blocks[block]
            .successors
            .get(index)
            .map(|&(successor, _)| successor)
    }

    #[inline]
    fn predecessor_blocks(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].predecessors.iter().copied()
    }
}

impl<I: Copy> MachineFunction<I> {
    /// Ends selection: resolves aliases, splits critical edges and orders the blocks.
    pub(crate) fn seal(&mut self, optimise: bool) -> Shape {
        self.resolve_aliases();
        let mut order = self.split_critical_edges();
        for &block in &order {
            for index in 0..self.blocks[block].successors.len() {
                let (successor, _) = self.blocks[block].successors[index];
                self.blocks[successor].predecessors.push(block);
            }
        }
        if optimise {
            self.remove_needless_extensions(&order);
            self.resolve_aliases();
        }
        let profile = optimise.then(|| self.profile());
        if let Some(profile) = &profile {
            order = profile.loops.order().to_vec();
        }
        let mut positions = SecondaryMap::with_default(u32::MAX);
        positions.resize(self.blocks.len());
        (0..)
            .zip(&order)
            .for_each(|(position, &block)| positions[block] = position);
        Shape {
            order,
            positions,
            profile,
        }
    }

    /// Gives a block of its own to each edge that joins others and is not a plain jump. Returns the
    /// reachable blocks in reverse postorder.
    fn split_critical_edges(&mut self) -> Vec<Block> {
        let reachable = reverse_postorder(self);
        let mut incoming: SecondaryMap<Block, u32> = SecondaryMap::with_capacity(self.blocks.len());
        reachable
            .iter()
            .flat_map(|&block| self.successor_blocks(block))
            .for_each(|to| incoming[to] += 1);
        let mut order = Vec::with_capacity(2 * reachable.len());
        for block in reachable {
            order.push(block);
            if self.exit_role(block) == Role::Jump {
                continue;
            }
            for index in 0..self.blocks[block].successors.len() {
                let (successor, _) = self.blocks[block].successors[index];
                if incoming[successor] > 1 {
                    let middle = self.new_jump_block(self.blocks[block].source, successor);
                    self.blocks[block].successors[index].0 = middle;
                    order.push(middle);
                }
            }
        }
        order
    }

    fn new_jump_block(&mut self, source: Block, destination: Block) -> Block {
        let (block, start) = (self.new_block(source), self.entries.len() as u32);
        let jump = self.new_entry(Role::Jump, None, &[], PRegSet::empty());
        self.entries.push(jump);
        self.blocks[block].entries = start..start + 1;
        self.blocks[block].successors.push((destination, 1.0));
        block
    }

    pub(super) fn exit_role(&self, block: Block) -> Role {
        self.entries[self.blocks[block].entries.end as usize - 1].role
    }

    fn profile(&self) -> Profile {
        let dominators = Dominators::new(self);
        let loops = Loops::new(self, &dominators);
        let frequencies = block_frequencies(self, &loops, |block, index| {
            self.blocks[block].successors[index].1
        });
        let mut warm: SecondaryMap<Block, bool> = SecondaryMap::new();
        let mut cold = SecondaryMap::new();
        for &block in loops.order() {
            let usual = loops.loop_of(block).filter(|&id| loops.header(id) != block);
            let usual = usual.map_or(1.0, |id| frequencies[loops.header(id)]);
            cold[block] = !warm[block] && frequencies[block] < usual * COLD_BLOCK;
            let successors = &self.blocks[block].successors;
            for &(successor, probability) in successors {
                warm[successor] |=
                    !cold[block] && probability * successors.len() as f32 > 2.0 * COLD_EDGE;
            }
        }
        Profile {
            dominators,
            loops,
            frequencies,
            cold,
        }
    }
}
