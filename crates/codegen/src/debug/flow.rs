//! Solves a forward problem whose facts must hold on every path.

use rcc_ir::{Block, FlowGraph, SecondaryMap};

/// A round settles one level of loops.
const MOST_ROUNDS: usize = 16;

/// `None` for a block that has not been reached yet.
pub type States<S> = SecondaryMap<Block, Option<S>>;

pub trait Problem {
    type State: Clone + Default + PartialEq;

    /// The state at the start of `block`, from those at the ends of others and its own so far.
    fn meet(
        &mut self,
        block: Block,
        ends: &States<Self::State>,
        old: Option<&Self::State>,
    ) -> Self::State;

    fn pass(&mut self, block: Block, state: &mut Self::State);
}

pub struct Solution<S: Clone> {
    pub starts: States<S>,
    pub ends: States<S>,
}

/// `order` is a reverse postorder. If hope does not settle, nothing is assumed at the top of a loop.
pub fn solve<P: Problem>(
    problem: &mut P,
    graph: &impl FlowGraph,
    order: &[Block],
) -> Solution<P::State> {
    let mut solution = Solution {
        starts: States::new(),
        ends: States::new(),
    };
    let mut is_current: SecondaryMap<Block, bool> = SecondaryMap::new();
    for _ in 0..MOST_ROUNDS {
        let mut changed = false;
        for &block in order {
            if !std::mem::replace(&mut is_current[block], true) && solution.update(problem, block) {
                (graph.successor_blocks(block)).for_each(|next| is_current[next] = false);
                changed = true;
            }
        }
        if !changed {
            return solution;
        }
    }
    solution.starts.clear();
    for &block in order {
        solution.ends[block] = Some(P::State::default());
    }
    for &block in order {
        solution.update(problem, block);
    }
    solution
}

impl<S: Clone + PartialEq> Solution<S> {
    /// Whether the state at the block's start changed.
    fn update(&mut self, problem: &mut impl Problem<State = S>, block: Block) -> bool {
        let mut state = problem.meet(block, &self.ends, self.starts[block].as_ref());
        if self.starts[block].as_ref() == Some(&state) {
            return false;
        }
        self.starts[block] = Some(state.clone());
        problem.pass(block, &mut state);
        self.ends[block] = Some(state);
        true
    }
}
