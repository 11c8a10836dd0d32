//! Blocks that an instruction may leave by itself: a call that unwinds, or `asm goto`.
//!
//! To the allocator it is an ordinary instruction, and the block ends later in a fork that has no
//! code. So it may put moves between the two, which only the first successor would see. Those steps
//! are therefore moved to the start of each successor, where the needless ones are then removed.

use rcc_ir::{Block, Error, Result, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Entry, MachineFunction, Role, Shape, Step};

impl Entry {
    /// Whether it is a call, or assembly that might make one.
    fn may_leave(self) -> bool {
        self.clobbers != 0 || self.role == Role::Unique
    }
}

impl<I: Copy> MachineFunction<I> {
    pub(super) fn is_fork(&self, block: Block) -> bool {
        matches!(self.exit_role(block), Role::Invoke | Role::Fork)
    }

    fn leaves_at(&self, step: Step) -> bool {
        matches!(step, Step::Inst(index) if self.entries[index as usize].may_leave())
    }

    /// Takes from `steps`, which end with those of `block`, all after the instruction that may
    /// leave it, and gives each successor its share in `handed_on`.
    pub(super) fn hand_on_steps(
        &self,
        block: Block,
        steps: &mut Vec<Step>,
        handed_on: &mut FxHashMap<Block, Vec<Step>>,
    ) -> Result<()> {
        let origin = steps.iter().rposition(|&step| self.leaves_at(step));
        let all = steps.split_off(origin.expect("something leaves the block") + 1);
        // Instructions here only work on results, which an unwinding call does not give.
        let mut moves = all.clone();
        moves.retain(|step| matches!(step, Step::Move { .. }));
        if moves.len() < all.len() && self.exit_role(block) == Role::Fork {
            return Err(Error::unsupported(
                "an output of 'asm goto' that needs a conversion or a store",
            ));
        }
        let successors = &self.blocks[block].successors;
        handed_on.extend(successors[1..].iter().map(|edge| (edge.0, moves.clone())));
        handed_on.insert(successors[0].0, all);
        Ok(())
    }

    /// Cuts `steps` into runs in which all calls unwind to the same place.
    pub(super) fn mark_call_sites(
        &self,
        shape: &Shape,
        destinations: &SecondaryMap<Block, Block>,
        steps: Vec<Step>,
    ) -> Vec<Step> {
        let mut ends = FxHashMap::default();
        for &block in &shape.order {
            if self.exit_role(block) == Role::Invoke {
                let data = &self.blocks[block];
                let call = (data.entries.clone()).rfind(|&at| self.leaves_at(Step::Inst(at)));
                let pad = destinations[data.successors[1].0];
                ends.extend(call.map(|call| (call, Step::EndOfCalls(pad, data.action))));
            }
        }
        let (mut marked, mut open) = (Vec::with_capacity(steps.len() + 2 * ends.len()), None);
        for step in steps {
            if let (true, Step::Inst(index)) = (self.leaves_at(step), step) {
                let end = ends.get(&index).copied();
                let end = end.unwrap_or(Step::EndOfCalls(Block::NONE, 0));
                marked.extend(open.replace(end).filter(|&earlier| earlier != end));
            }
            marked.push(step);
        }
        marked.extend(open);
        marked
    }
}
