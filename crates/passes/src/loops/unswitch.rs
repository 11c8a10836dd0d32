//! `simple-loop-unswitch`: takes branches on invariant conditions out of loops.
//!
//! A *trivial* one leaves the loop before anything has happened, and simply moves before it. Any
//! other needs a copy of the loop for each outcome.

use rcc_analysis::Loops;
use rcc_ir::*;

use super::lcssa::close_loops;
use super::{SimpleLoop, add_branch, copy_size, exit_test, for_each_height, is_effect_free};
use crate::Context;

const MAX_COPY_SIZE: u32 = 50;

pub fn unswitch_loops(function: &mut Function, cx: &mut Context, may_copy: bool) {
    let may_copy = may_copy && !cx.optimises_size();
    for_each_height(function, cx, |function, cx, forest, loops| {
        let plan = |it: SimpleLoop| {
            let trivial = trivial_exits(cx.module, function, &forest.loops, &it);
            let other = (may_copy && trivial.is_empty())
                .then(|| invariant_branch(cx.module, function, &forest.loops, &it))
                .flatten();
            (!trivial.is_empty() || other.is_some()).then_some((it, trivial, other))
        };
        let mut plans: Vec<_> = loops.into_iter().filter_map(plan).collect();
        close_loops(function, forest, &mut plans, |plan| &plan.0);
        for (mut it, trivial, other) in plans {
            for block in trivial {
                if hoist_exit(function, &forest.loops, &mut it, block).is_none() {
                    break;
                }
            }
            if let Some(block) = other {
                copy_for_each_outcome(function, &forest.loops, &it, block);
            }
        }
    });
}

/// The blocks with invariant exit tests that an iteration reaches before it has any effect.
fn trivial_exits(
    module: &Module,
    function: &Function,
    loops: &Loops,
    it: &SimpleLoop,
) -> Vec<Block> {
    let (mut found, mut block) = (Vec::new(), it.header);
    while function
        .insts(block)
        .all(|inst| is_effect_free(module, function, inst))
    {
        let onward = match exit_test(function, loops, it.id, block) {
            Some((condition, exit)) if is_invariant(function, loops, it, condition) => {
                found.push(block);
                1 - exit
            }
            _ if function.op(function.terminator(block)) == Op::Jump => 0,
            _ => break,
        };
        block = function.successor(block, onward);
        if function.predecessors(block).len() > 1 {
            break;
        }
    }
    found
}

fn is_invariant(function: &Function, loops: &Loops, it: &SimpleLoop, condition: Value) -> bool {
    !loops.defines(function, it.id, condition) && !function.op(condition).is_constant()
}

/// Moves the test that ends `block` before the loop, unless its exit needs what the loop computes.
fn hoist_exit(
    function: &mut Function,
    loops: &Loops,
    it: &mut SimpleLoop,
    block: Block,
) -> Option<()> {
    let (condition, exit) = exit_test(function, loops, it.id, block)?;
    let (edge, first) = (
        function.successors(block)[exit],
        it.first_iteration(function),
    );
    let incoming = function.phis(edge.block).map(|phi| {
        let value = first.value(function.operand(phi, edge.index as usize));
        (!loops.defines(function, it.id, value)).then_some((phi, value))
    });
    let incoming: Vec<(Value, Value)> = incoming.collect::<Option<_>>()?;
    let guard = it.preheader;
    it.preheader = function.split_edge(guard, 0);
    add_branch(function, guard, condition, edge.block);
    if exit == 0 {
        function.swap_successors(guard, 0, 1);
    }
    let weights = function.weights(block).to_vec();
    function.set_weights(guard, &weights);
    for (phi, value) in incoming {
        function.push_operand(phi, value);
    }
    function.keep_only_successor(block, 1 - exit);
    Some(())
}

/// A block of a small loop that branches on an invariant.
fn invariant_branch(
    module: &Module,
    function: &Function,
    loops: &Loops,
    it: &SimpleLoop,
) -> Option<Block> {
    copy_size(module, function, loops.blocks(it.id), MAX_COPY_SIZE)?;
    loops.blocks(it.id).iter().copied().find(|&block| {
        let branch = function.terminator(block);
        function.op(branch) == Op::Branch
            && is_invariant(function, loops, it, function.operand(branch, 0))
    })
}

fn copy_for_each_outcome(function: &mut Function, loops: &Loops, it: &SimpleLoop, block: Block) {
    let mut map = CopyMap::default();
    function.copy_blocks(loops.blocks(it.id), &mut map);
    // The loop might never have reached the branch, so its condition might be poison.
    let condition = function.operand(function.terminator(block), 0);
    let frozen = Builder::before(function, function.terminator(it.preheader)).inst(
        Op::Freeze,
        Type::I1,
        &[condition],
    );
    add_branch(function, it.preheader, frozen, map.block(it.header));
    for phi in function.phis(it.header).collect::<Vec<_>>() {
        function.push_operand(map.value(phi), function.operand(phi, it.entry_index));
    }
    function.keep_only_successor(block, 0);
    function.keep_only_successor(map.block(block), 1);
}
