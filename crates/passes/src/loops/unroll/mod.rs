//! `loop-unroll`: replaces a loop of few iterations by copies of its body, and makes a small loop
//! run several iterations between its tests.

mod full;
mod partial;

use rcc_ir::*;

use super::lcssa::close_loops;
use super::{Forest, SimpleLoop, move_hints, while_loops_vanish};
use crate::Context;
use full::FullPlan;
use partial::PartialPlan;

/// The size that a loop may have once unrolled, where the source asks for that.
const REQUESTED_SIZE: u32 = 16_000;

pub fn unroll_fully(function: &mut Function, cx: &mut Context) {
    while_loops_vanish(function, cx, |function, cx, forest, loops| {
        let mut evolution = forest.evolution(cx.module, function);
        let mut plans: Vec<FullPlan> = loops
            .into_iter()
            .filter_map(|it| FullPlan::new(&mut evolution, cx, it))
            .collect();
        close_loops(function, forest, &mut plans, |plan| &plan.it);
        for plan in plans {
            plan.apply(function, &forest.loops);
        }
    });
}

pub fn unroll_loops(function: &mut Function, cx: &mut Context) {
    unroll_fully(function, cx);
    let Some(forest) = Forest::simplified(function, cx) else {
        return;
    };
    let loops = forest.at_height(function, 0);
    let mut evolution = forest.evolution(cx.module, function);
    let plans: Vec<PartialPlan> = loops
        .into_iter()
        .filter_map(|it| PartialPlan::new(&mut evolution, cx, it))
        .collect();
    for plan in plans {
        plan.apply(function, &forest.loops);
    }
}

/// Lays copies of a loop's body end to end.
struct Chain<'a> {
    it: SimpleLoop,
    blocks: &'a [Block],
    /// What the header's phis stand for in the next copy.
    next: CopyMap,
    /// The edge that is to lead to the next copy.
    open: Option<Edge>,
}

impl Chain<'_> {
    /// Adds a copy. Each of `decided` is a block and the only successor that its copy keeps.
    fn add_copy(&mut self, function: &mut Function, decided: impl Iterator<Item = (Block, usize)>) {
        let mut map = std::mem::take(&mut self.next);
        function.copy_blocks(self.blocks, &mut map);
        move_hints(
            function,
            function.terminator(map.block(self.it.latch)),
            None,
        );
        for (block, successor) in decided {
            function.keep_only_successor(map.block(block), successor);
        }
        let header = map.block(self.it.header);
        let back_edge = function.predecessors(header).first().copied();
        if let Some(edge) = std::mem::replace(&mut self.open, back_edge) {
            function.redirect_edge(edge.block, edge.index as usize, header);
        }
        let carried = |phi| (phi, map.value(function.operand(phi, self.it.latch_index)));
        self.next
            .values
            .extend(function.phis(self.it.header).map(carried));
    }

    fn end_at(&self, function: &mut Function, block: Block) {
        if let Some(edge) = self.open {
            function.redirect_edge(edge.block, edge.index as usize, block);
        }
    }
}
