//! `lcssa`: makes every use outside a loop of a value from within go through a phi in an exit block.
//! A copy of a closed loop then needs only more operands in those phis.

use rcc_analysis::{Loop, Loops};
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Forest, SimpleLoop, for_each_height};
use crate::Context;

/// Each value that leaves a loop may need a phi for each exit.
const MAX_EXITS: usize = 64;

pub fn form_lcssa(function: &mut Function, cx: &mut Context) {
    for_each_height(function, cx, |function, _, forest, mut loops| {
        close_loops(function, forest, &mut loops, |it| it);
    });
}

/// A use of a value outside the innermost loop that computes it.
#[derive(Clone, Copy)]
pub(super) struct Escape {
    pub user: Value,
    pub index: usize,
    pub value: Value,
    /// The outermost loop that the value has left.
    pub left: Loop,
}

pub(super) fn find_escapes(function: &Function, loops: &Loops) -> Vec<Escape> {
    let mut escapes = Vec::new();
    for &block in loops.order() {
        for user in function.insts(block) {
            for (index, value) in function.operands(user).enumerate() {
                let elsewhere = function.block_of(value).filter(|&own| own != block);
                let Some(own) = elsewhere.and_then(|own| loops.loop_of(own)) else {
                    continue;
                };
                let around = std::iter::successors(Some(own), |&id| loops.parent(id));
                let left = around.take_while(|&id| !loops.contains(id, block)).last();
                escapes.extend(left.map(|left| Escape {
                    user,
                    index,
                    value,
                    left,
                }));
            }
        }
    }
    escapes
}

/// Closes the loops of `plans`, which do not overlap, and drops the plans for which it cannot.
pub(super) fn close_loops<T>(
    function: &mut Function,
    forest: &Forest,
    plans: &mut Vec<T>,
    loop_of: impl Fn(&T) -> &SimpleLoop,
) {
    plans.retain(|plan| has_own_exits(function, &forest.loops, loop_of(plan).id));
    if plans.is_empty() {
        return;
    }
    let mut owners: SecondaryMap<Block, Loop> = SecondaryMap::new();
    let mut closers: FxHashMap<Loop, Closer> = FxHashMap::default();
    for id in plans.iter().map(|plan| loop_of(plan).id) {
        forest
            .loops
            .blocks(id)
            .iter()
            .for_each(|&block| owners[block] = id);
    }
    let owner = |function: &Function, value| owners[function.block_of(value)?].get();
    for Escape {
        user, index, value, ..
    } in find_escapes(function, &forest.loops)
    {
        let own = function.block_of(user).unwrap_or_default();
        let block = match function.op(user) {
            Op::Phi => function.predecessors(own)[index].block,
            _ => own,
        };
        if let Some(id) = owner(function, value).filter(|&id| !forest.loops.contains(id, block)) {
            let closer = closers.entry(id).or_insert_with(|| Closer::new(forest, id));
            let closed = closer.value_in(function, value, block);
            function.set_operand(user, index, closed);
        }
    }
    for &block in forest.loops.order() {
        function.rename_debug_values(block, |value, own| match owners[own].get() {
            Some(id) if !forest.loops.contains(id, block) => closers.get(&id)?.known(value, block),
            _ => Some(value),
        });
    }
    // A phi that merges one loop's exits may have had to go into another loop, and opens that again.
    let updaters = closers.values().flat_map(|closer| closer.updaters.values());
    let merges = updaters.flat_map(|updater| updater.phis());
    let opened: FxHashSet<Loop> = merges.filter_map(|&phi| owner(function, phi)).collect();
    plans.retain(|plan| !opened.contains(&loop_of(plan).id));
}

/// Whether the loop has few exits, and nothing else reaches them.
pub(super) fn has_own_exits(function: &Function, loops: &Loops, id: Loop) -> bool {
    loops.exits(function, id).enumerate().all(|(count, exit)| {
        let edges = function.predecessors(function.successor(exit.block, exit.index as usize));
        count < MAX_EXITS && edges.iter().all(|edge| loops.contains(id, edge.block))
    })
}

struct Closer<'a> {
    forest: &'a Forest,
    id: Loop,
    /// The blocks outside whose immediate dominators are inside: the exits, and where they merge.
    frontier: Vec<Block>,
    phis: FxHashMap<(Value, Block), Value>,
    updaters: FxHashMap<Value, SsaUpdater>,
}

impl<'a> Closer<'a> {
    fn new(forest: &'a Forest, id: Loop) -> Self {
        let blocks = forest.loops.blocks(id).iter();
        let children = blocks.flat_map(|&block| forest.dominators.children(block));
        Closer {
            forest,
            id,
            frontier: children
                .filter(|&child| !forest.loops.contains(id, child))
                .collect(),
            phis: FxHashMap::default(),
            updaters: FxHashMap::default(),
        }
    }

    fn is_exit(&self, function: &Function, block: Block) -> bool {
        self.forest
            .loops
            .contains(self.id, function.predecessors(block)[0].block)
    }

    /// The closed form of `value` in `block`, if an exit before that has it already.
    fn known(&self, value: Value, block: Block) -> Option<Value> {
        let mut tops = self.frontier.iter();
        let top = tops.find(|&&top| self.forest.dominators.dominates(top, block))?;
        self.phis.get(&(value, *top)).copied()
    }

    /// The closed form of `value` for a use in `block`.
    fn value_in(&mut self, function: &mut Function, value: Value, block: Block) -> Value {
        let dominators = &self.forest.dominators;
        let top = self
            .frontier
            .iter()
            .find(|&&top| dominators.dominates(top, block));
        let top = *top.expect("a value dominates its uses");
        if self.is_exit(function, top) {
            return self.exit_phi(function, value, top);
        }
        let mut updater = self.updaters.remove(&value).unwrap_or_else(|| {
            let mut updater = SsaUpdater::new(function.ty(value));
            let own = function.block_of(value).unwrap_or_default();
            for exit in self.frontier.clone() {
                if self.is_exit(function, exit) && self.is_defined_in(function, value, own, exit) {
                    updater.define(exit, self.exit_phi(function, value, exit));
                }
            }
            updater
        });
        let closed = updater.value_at_start(function, top);
        self.updaters.insert(value, updater);
        closed
    }

    /// Whether `value`, of block `own`, exists in `exit`. An `invoke` gives none to its landing pad.
    fn is_defined_in(&self, function: &Function, value: Value, own: Block, exit: Block) -> bool {
        let from = match function.op(value).is_terminator() {
            true => function.successor(own, 0),
            false => own,
        };
        self.forest.dominators.dominates(from, exit)
    }

    fn exit_phi(&mut self, function: &mut Function, value: Value, exit: Block) -> Value {
        *self.phis.entry((value, exit)).or_insert_with(|| {
            let operands = vec![value; function.predecessors(exit).len()];
            let phi = function.create(Op::Phi, function.ty(value), &operands);
            function.prepend(phi, exit);
            phi
        })
    }
}
