//! `loop-rotate`: turns `while (test) body` into `if (test) do body while (test)`.
//!
//! The header is copied before the loop and becomes its last block. Each iteration then takes one
//! branch, and the body is sure to run once the loop is entered, which lets loads be hoisted.

use rcc_analysis::Loops;
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::lcssa::close_loops;
use super::{SimpleLoop, copy_size, exit_test, for_each_height, move_hints};
use crate::{Context, Level};

const MAX_HEADER_SIZE: u32 = 16;

pub fn rotate_loops(function: &mut Function, cx: &mut Context) {
    if cx.level == Level::Oz || cx.has(FunctionFlags::MINSIZE) {
        return;
    }
    for_each_height(function, cx, |function, cx, forest, mut loops| {
        loops.retain(|it| should_rotate(cx.module, function, &forest.loops, it));
        close_loops(function, forest, &mut loops, |it| it);
        for it in &loops {
            rotate(cx.module, function, &forest.loops, it);
        }
    });
}

fn should_rotate(module: &Module, function: &Function, loops: &Loops, it: &SimpleLoop) -> bool {
    // A latch that only jumps back is no reason to rotate a loop that ends in its test.
    let last = match function.predecessors(it.latch) {
        [only]
            if function
                .first(it.latch)
                .is_some_and(|first| function.op(first) == Op::Jump) =>
        {
            only.block
        }
        _ => it.latch,
    };
    let leaves = |edge: &Edge| !loops.contains(it.id, edge.block);
    !function.successors(last).iter().any(leaves)
        && exit_test(function, loops, it.id, it.header).is_some()
        && copy_size(module, function, &[it.header], MAX_HEADER_SIZE).is_some()
}

fn rotate(module: &Module, function: &mut Function, loops: &Loops, it: &SimpleLoop) {
    let Some((_, exit)) = exit_test(function, loops, it.id, it.header) else {
        return;
    };
    let uses = uses_after_header(function, loops, it);
    let body = function.split_edge(it.header, 1 - exit);
    let mut map = it.first_iteration(function);
    function.copy_blocks(&[it.header], &mut map);
    let guard = map.block(it.header);

    // The body becomes the header, with a phi for each value that the old one gave it.
    let mut phis: FxHashMap<Value, Value> = FxHashMap::default();
    for (user, index) in uses {
        let value = function.operand(user, index);
        let phi = *phis.entry(value).or_insert_with(|| {
            let phi = function.create(Op::Phi, function.ty(value), &[value, map.value(value)]);
            function.insert_before(phi, function.terminator(body));
            phi
        });
        function.set_operand(user, index, phi);
    }
    for &block in loops
        .blocks(it.id)
        .iter()
        .filter(|&&block| block != it.header)
    {
        function.rename_debug_values(block, |value, own| match own == it.header {
            true => phis.get(&value).copied(),
            false => Some(value),
        });
    }
    function.redirect_edge(it.preheader, 0, guard);
    move_hints(
        function,
        function.terminator(it.latch),
        Some(function.terminator(it.header)),
    );
    fold_guard(module, function, guard);
    for block in [it.latch, body, it.preheader] {
        let is_jump =
            !function.is_removed(block) && function.op(function.terminator(block)) == Op::Jump;
        if is_jump && is_only_way_into_successor(function, block) {
            function.merge_with_successor(block);
        }
    }
}

fn is_only_way_into_successor(function: &Function, block: Block) -> bool {
    let next = function.successor(block, 0);
    next != block && function.predecessors(next).len() == 1 && !function.is_labelled(next)
}

/// The operands that use a value of the header once control has gone on into the loop.
fn uses_after_header(function: &Function, loops: &Loops, it: &SimpleLoop) -> Vec<(Value, usize)> {
    let mut uses = Vec::new();
    for &block in loops.blocks(it.id) {
        let others = function
            .insts(block)
            .filter(|&inst| block != it.header && function.op(inst) != Op::Phi);
        uses.extend(
            others
                .flat_map(|inst| (0..function.operand_count(inst)).map(move |index| (inst, index))),
        );
        for edge in function.successors(block) {
            if block != it.header || loops.contains(it.id, edge.block) {
                uses.extend(
                    function
                        .phis(edge.block)
                        .map(|phi| (phi, edge.index as usize)),
                );
            }
        }
    }
    uses.retain(|&(user, index)| {
        function.block_of(function.operand(user, index)) == Some(it.header)
    });
    uses
}

/// The first test is often of constants.
fn fold_guard(module: &Module, function: &mut Function, guard: Block) {
    for inst in function.insts(guard).collect::<Vec<_>>() {
        if let Some(constant) = fold::instruction(module, function, inst) {
            let value = function.constant(constant);
            function.replace(inst, value);
        }
    }
    let branch = function.terminator(guard);
    if let Some(taken) = function.taken_successor(branch, function.operand(branch, 0)) {
        function.keep_only_successor(guard, taken);
    }
}
