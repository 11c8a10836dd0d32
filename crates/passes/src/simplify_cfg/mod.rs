//! Simplifies the control-flow graph: merges and bypasses blocks, turns short branches into selects
//! and chains of comparisons into switches, and shares code that paths have in common.
//!
//! A round takes the blocks in reverse postorder and looks backwards from each, so inner shapes are
//! done before the ones round them, and a block is moved into its predecessor only once.

mod common_code;
mod forwarding;
mod selects;
mod switches;
mod terminators;

use rcc_ir::*;

use crate::Context;

const MAX_ROUNDS: usize = 4;
const MANY_PREDECESSORS: usize = 8;

/// What a run does besides tidying.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Nothing: each branch stays in sight of jump threading.
    Tidy,
    /// Forms selects and switches.
    Flatten,
    /// Also hoists and sinks common code, which hides facts from other passes.
    Share,
}

pub fn run(function: &mut Function, cx: &mut Context, effort: Effort) {
    for _ in 0..MAX_ROUNDS {
        let order = reverse_postorder(function);
        let mut graph = Graph {
            module: cx.module,
            effort,
            optimises_size: cx.optimises_size(),
            is_header: loop_headers(function, &order),
            is_reached: SecondaryMap::new(),
            crowded: Vec::new(),
            needs_another_round: false,
            f: function,
        };
        graph.is_reached.resize(graph.f.block_count());
        order.into_iter().for_each(|block| graph.visit(block));
        while let Some(block) = graph.crowded.pop() {
            if !graph.f.is_removed(block) {
                graph.bypass_if_empty(block);
            }
        }
        let is_finished = !graph.needs_another_round;
        function.remove_unreachable_blocks();
        if is_finished {
            return;
        }
    }
}

/// The blocks that an edge goes back to in `order`, a reverse postorder.
pub fn loop_headers(function: &Function, order: &[Block]) -> SecondaryMap<Block, bool> {
    let is_seen = &mut no_marks(function.block_count())[..];
    let mut is_header = SecondaryMap::with_capacity(function.block_count());
    for &block in order {
        is_seen[block.index()] = true;
        for edge in function
            .successors(block)
            .iter()
            .filter(|edge| is_seen[edge.block.index()])
        {
            is_header[edge.block] = true;
        }
    }
    is_header
}

/// Whether the edges out of `block` may be pointed elsewhere.
pub fn has_movable_edges(function: &Function, block: Block) -> bool {
    !matches!(
        function.op(function.terminator(block)),
        Op::IndirectBranch | Op::CallBr(_)
    )
}

/// Whether a branch's weights say that it nearly always goes one way.
pub fn is_predictable(function: &Function, block: Block) -> bool {
    let weights = function
        .weights(block)
        .iter()
        .map(|&weight| u64::from(weight));
    weights
        .clone()
        .max()
        .is_some_and(|most| 100 * most > 99 * weights.sum::<u64>())
}

struct Graph<'a> {
    f: &'a mut Function,
    module: &'a Module,
    effort: Effort,
    optimises_size: bool,
    is_header: SecondaryMap<Block, bool>,
    /// The blocks visited so far. Those that this round cuts off are not.
    is_reached: SecondaryMap<Block, bool>,
    /// Blocks with many predecessors. They are bypassed last and from the end, or a long chain of
    /// them would hand its edges on at every link.
    crowded: Vec<Block>,
    /// Whether a change may have given a visited block more to do.
    needs_another_round: bool,
}

impl Graph<'_> {
    fn visit(&mut self, mut block: Block) {
        let is_reached = self
            .f
            .predecessors(block)
            .iter()
            .any(|edge| self.is_reached[edge.block]);
        if !is_reached && block != self.f.entry() {
            return self.remove_if_orphan(block);
        }
        self.is_reached[block] = true;
        if self.effort == Effort::Share {
            self.sink_common_code(block);
        }
        if self.effort >= Effort::Flatten {
            self.form_selects(block);
        }
        self.remove_trivial_phis(block);
        self.simplify_terminator(block);
        if self.effort >= Effort::Flatten {
            self.join_condition_with_predecessor(block);
        }
        if let Some(from) = self
            .only_predecessor(block)
            .filter(|&from| self.jump_target(from).is_some())
        {
            self.f.merge_with_successor(from);
            block = from;
        }
        if self.effort == Effort::Share {
            self.hoist_common_code(block);
        }
        if self.effort >= Effort::Flatten {
            self.form_switch(block);
        }
        if self.f.predecessors(block).len() > MANY_PREDECESSORS {
            self.crowded.push(block);
        } else {
            self.bypass_if_empty(block);
        }
    }

    fn remove_if_orphan(&mut self, block: Block) {
        if self.f.predecessors(block).is_empty() && !self.f.is_removed(block) {
            self.f.remove_block(block);
        }
    }

    fn remove_trivial_phis(&mut self, block: Block) {
        let mut next = self.f.first(block);
        while let Some(phi) = next.filter(|&inst| self.f.op(inst) == Op::Phi) {
            next = self.f.next(phi);
            if self.f.use_count(phi) == 0 {
                self.f.erase(phi);
            } else if let Some(only) = self.f.only_incoming(phi) {
                self.f.replace(phi, only);
            }
        }
    }

    /// The one other block from which `block` can be entered, unless its address is taken.
    fn only_predecessor(&self, block: Block) -> Option<Block> {
        match *self.f.predecessors(block) {
            [edge] if edge.block != block && !self.f.is_labelled(block) => Some(edge.block),
            _ => None,
        }
    }

    fn jump_target(&self, block: Block) -> Option<Block> {
        (self.f.op(self.f.terminator(block)) == Op::Jump).then(|| self.f.successor(block, 0))
    }

    /// The condition of `block`'s two-way branch.
    fn condition(&self, block: Block) -> Option<Value> {
        let terminator = self.f.terminator(block);
        (self.f.op(terminator) == Op::Branch).then(|| self.f.operand(terminator, 0))
    }

    /// The instructions of `block` but its terminator.
    fn body(&self, block: Block) -> impl Iterator<Item = Value> + Clone + '_ {
        let terminator = self.f.terminator(block);
        self.f
            .insts(block)
            .take_while(move |&inst| inst != terminator)
    }

    /// Turns a branch or switch into a jump, and erases the condition if that was its last use.
    fn keep_only_successor(&mut self, block: Block, index: usize) {
        let condition = self.f.operand(self.f.terminator(block), 0);
        self.f.keep_only_successor(block, index);
        self.f.erase_if_dead(self.module, condition);
    }
}
