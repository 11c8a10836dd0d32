//! Joins the blocks' steps in their final order, with the prologue, the epilogues, and only the
//! jumps that are needed.

use rcc_ir::{Block, EntityRef, FlowGraph, SecondaryMap};
use regalloc2::PRegSet;

use super::bodies::Bodies;
use super::layout::lay_out;
use super::{MachineFunction, Role, Shape, Step, WideBlocks};

/// The most steps up to an indirect jump that are copied to each jump to it. Each copy is
/// predicted on its own, which is what makes threaded interpreters fast.
const LONGEST_DISPATCH: usize = 20;
/// The most steps up to a return that are copied likewise.
const LONGEST_RETURN: usize = 4;

pub(super) struct Lineariser<'a, I> {
    pub function: &'a MachineFunction<I>,
    pub shape: &'a Shape,
    pub bodies: Bodies,
    pub saved: PRegSet,
    pub prologue: Block,
    pub duplicates: bool,
    pub wide: WideBlocks,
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
    pub fn thread_jumps(&self) -> SecondaryMap<Block, Block> {
        let mut destinations = SecondaryMap::with_capacity(self.function.blocks.len());
        for &block in self.shape.order.iter().rev() {
            let data = &self.function.blocks[block];
            let is_empty =
                self.function.exit_role(block) == Role::Jump && self.bodies.of(block).is_empty();
            // Keeping the target of each backward edge also keeps an empty loop from vanishing.
            let is_needed = self.has_own_address(block)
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

    /// The steps, and with debug information the first of each block.
    pub fn steps(
        &self,
        destinations: &SecondaryMap<Block, Block>,
    ) -> (Vec<Step>, Vec<(usize, Block)>) {
        let (is_described, mut starts) = (!self.function.origins.is_empty(), Vec::new());
        let mut push_block = |block: Block, next: Option<Block>, steps: &mut Vec<Step>| {
            starts.extend(is_described.then_some((steps.len(), block)));
            self.push_block(block, next, destinations, steps)
        };
        let layout = lay_out(self.function, self.shape, destinations);
        let mut steps = Vec::with_capacity(self.bodies.steps.len() + 3 * layout.blocks.len());
        for (position, &block) in layout.blocks.iter().enumerate() {
            let framed = self.is_framed(block) && block != self.prologue;
            steps.push(Step::Block {
                block,
                aligned: layout.aligned[block] && self.duplicates,
                framed,
            });
            let keeps_jump = self.has_own_address(block) && self.bodies.of(block).is_empty();
            let next = layout
                .blocks
                .get(position + 1)
                .copied()
                .filter(|_| !keeps_jump);
            let mut onward = push_block(block, next, &mut steps);
            if onward.is_some_and(|to| self.is_worth_copying(to, destinations)) {
                while let Some(to) = onward {
                    onward = push_block(to, next, &mut steps);
                }
            }
            steps.extend(onward.map(Step::Jump));
        }
        (steps, starts)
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
            Role::Jump | Role::Fork | Role::Invoke => successor(0),
            Role::Branch => {
                // The likelier way takes one jump, where neither follows.
                let prefers_second = data.successors[1].1 > data.successors[0].1;
                let inverted =
                    next == Some(successor(0)) || next != Some(successor(1)) && prefers_second;
                steps.push(Step::Branch {
                    inst,
                    inverted,
                    to: successor(usize::from(inverted)),
                    otherwise: successor(usize::from(!inverted)),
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

    /// Whether the block's address is compared with others, and so must differ from them.
    fn has_own_address(&self, block: Block) -> bool {
        self.function.compares_labels && self.function.blocks[block].labelled
    }

    /// Whether a few steps lead from `start` to an indirect jump or a return.
    fn is_worth_copying(&self, start: Block, destinations: &SecondaryMap<Block, Block>) -> bool {
        let is_unique = |step: &Step| matches!(*step, Step::Inst(index) if self.function.entries[index as usize].role == Role::Unique);
        let (mut block, mut length) = (start, 0);
        loop {
            let body = self.bodies.of(block);
            length += body.len() + 1;
            if !self.duplicates
                || length > LONGEST_DISPATCH
                || block == self.prologue
                || self.wide.holds(block)
                || body.iter().any(is_unique)
            {
                return false;
            }
            if self.ends_with_epilogue(block) {
                length += self.saved.len() as usize;
            }
            match self.function.exit_role(block) {
                Role::Jump => block = destinations[self.function.blocks[block].successors[0].0],
                Role::Indirect => return true,
                role => return role == Role::Return && length <= LONGEST_RETURN,
            }
        }
    }
}
