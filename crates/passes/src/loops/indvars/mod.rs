//! `indvars`: uses scalar evolution to simplify what depends on induction variables.
//!
//! It decides comparisons, computes what loops leave behind without running them, merges equal
//! inductions, widens those that are extended, and turns counted exits into tests of equality.

mod exit_values;
mod widen;

use rcc_analysis::{ScalarEvolution, Scev};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::{Forest, SimpleLoop, exit_test};
use crate::Context;

pub fn simplify_inductions(function: &mut Function, cx: &mut Context) {
    let Some(forest) = Forest::simplified(function, cx) else {
        return;
    };
    let (loops, before) = (forest.simple_loops(function), function.versions());
    let mut evolution = forest.evolution(cx.module, function);
    for it in &loops {
        decide_comparisons(&mut evolution, it);
    }
    exit_values::replace_exit_values(&mut evolution, &loops);
    for it in &loops {
        test_for_equality(&mut evolution, it);
    }
    widen::widen_inductions(&mut evolution, &loops);
    for it in &loops {
        merge_equal_inductions(function, it);
    }
    if function.versions() != before {
        function.remove_dead_instructions(cx.module);
    }
}

/// The predicate and the operands of a comparison of scalars.
fn comparison(evolution: &mut ScalarEvolution, inst: Value) -> Option<(IntPredicate, Scev, Scev)> {
    let Op::ICmp(predicate) = evolution.function.op(inst) else {
        return None;
    };
    let (block, operands) = (
        evolution.function.block_of(inst)?,
        evolution.function.leading_operands(inst),
    );
    let [left, right] = operands.map(|operand| evolution.seen_from(block, operand));
    Some((predicate, left?, right?))
}

fn decide_comparisons(evolution: &mut ScalarEvolution, it: &SimpleLoop) {
    let loops = evolution.loops;
    for &block in loops
        .blocks(it.id)
        .iter()
        .filter(|&&block| loops.loop_of(block) == Some(it.id))
    {
        let mut next = evolution.function.first(block);
        while let Some(inst) = next {
            next = evolution.function.next(inst);
            if let Some((predicate, left, right)) = comparison(evolution, inst)
                && [left, right]
                    .iter()
                    .any(|&side| evolution.as_recurrence(side).is_some())
                && let Some(outcome) = [predicate.inverse(), predicate]
                    .iter()
                    .position(|&claim| evolution.holds_at(block, claim, left, right))
            {
                let outcome = evolution.function.bool(outcome == 1);
                evolution.function.replace(inst, outcome);
            }
        }
    }
}

/// Of two phis with one start and one step, keeps the first, with the flags that both had.
fn merge_equal_inductions(function: &mut Function, it: &SimpleLoop) {
    let mut seen: FxHashMap<(Value, Op, Option<Value>), (Value, Value)> = FxHashMap::default();
    for phi in function.phis(it.header).collect::<Vec<_>>() {
        let [start, next] =
            [it.entry_index, it.latch_index].map(|index| function.operand(phi, index));
        let is_step = matches!(
            function.op(next),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::Address { .. }
        );
        if !is_step || function.operand(next, 0) != phi {
            continue;
        }
        let key = (start, function.op(next), function.operands(next).nth(1));
        let (first, first_next) = *seen.entry(key).or_insert((phi, next));
        if first != phi {
            function.set_flags(
                first_next,
                function.flags(first_next) & function.flags(next),
            );
            function.replace(phi, first);
        }
    }
}

/// Turns `i < n` into `i != n` where `i` counts up to `n` by ones, and likewise downwards. Such a
/// test can be made of any other induction, so that this one may go.
fn test_for_equality(evolution: &mut ScalarEvolution, it: &SimpleLoop) -> Option<()> {
    let (condition, exit) = exit_test(evolution.function, evolution.loops, it.id, it.latch)?;
    let (predicate, left, limit) = comparison(evolution, condition)?;
    let predicate = if exit == 0 {
        predicate.inverse()
    } else {
        predicate
    };
    let counter = evolution
        .as_affine(left, it.id)
        .filter(|_| evolution.is_invariant(limit, it.id))?;
    let not_past = match (predicate.unsigned(), evolution.as_signed(counter.step)?) {
        (IntPredicate::Ult, 1) | (IntPredicate::Ugt, -1) => predicate.swapped().inverse(),
        _ => return None,
    };
    evolution
        .holds_on_entry(it.id, not_past, counter.start, limit)
        .then(|| {
            evolution.function.set_op(
                condition,
                Op::ICmp([IntPredicate::Eq, IntPredicate::Ne][exit]),
            );
            evolution.function.set_flags(condition, Flags::empty());
        })
}
