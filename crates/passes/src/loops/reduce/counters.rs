//! Replaces a counter that only ends its loop: by a test of another induction, or else by a count
//! down to zero, which needs no register for the limit.

use rcc_analysis::{Recurrence, ScalarEvolution, Scev, TargetInfo, strip_offsets};
use rcc_ir::*;

use super::access_type;
use crate::loops::{SimpleLoop, exit_test};

/// The most that the count may cost to compute before the loop.
const MAX_COST: u32 = 4;

pub(super) fn replace_counter(
    evolution: &mut ScalarEvolution,
    _: &dyn TargetInfo,
    it: &SimpleLoop,
) -> Option<()> {
    let (test, exit) = exit_test(evolution.function, evolution.loops, it.id, it.latch)?;
    let counter = idle_counter(evolution.function, it, test)?;
    let counts = evolution.counts(it.id);
    let (_, count) = *counts.exits.iter().find(|exit| exit.0 == it.latch)?;
    let (exact, max) = (count.exact?, count.max?);
    (evolution.expansion_cost(exact)? <= MAX_COST).then_some(())?;
    let phis: Vec<Value> = evolution
        .function
        .phis(it.header)
        .filter(|&phi| phi != counter)
        .collect();
    let other = phis
        .into_iter()
        .find_map(|phi| Some((phi, distinct_step(evolution, it, phi, max)?)));
    let (next, last) = match other {
        Some((phi, step)) => last_value(evolution, it, phi, step, exact),
        None if evolution
            .function
            .operands(test)
            .any(|it| evolution.function.op(it).is_constant()) =>
        {
            return None;
        }
        None => count_down(evolution, it, exact),
    };
    let (function, predicate) = (
        &mut *evolution.function,
        [IntPredicate::Eq, IntPredicate::Ne][exit],
    );
    let branch = function.terminator(it.latch);
    let condition = Builder::before(function, branch).icmp(predicate, next, last);
    function.set_operand(branch, 0, condition);
    Some(())
}

/// The phi that nothing uses but its increment and `test`, which only the branch uses.
fn idle_counter(function: &Function, it: &SimpleLoop, test: Value) -> Option<Value> {
    (matches!(function.op(test), Op::ICmp(_)) && function.use_count(test) == 1).then_some(())?;
    function.phis(it.header).find(|&phi| {
        let next = function.operand(phi, it.latch_index);
        function.operands(next).any(|operand| operand == phi)
            && function
                .operands(test)
                .any(|operand| operand == phi || operand == next)
            && function.use_count(phi) + function.use_count(next) == 3
    })
}

/// The constant step of an induction that has no value twice in `max` iterations.
fn distinct_step(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    phi: Value,
    max: u64,
) -> Option<i64> {
    let (function, next) = (
        &*evolution.function,
        evolution.function.operand(phi, it.latch_index),
    );
    let step = match function.op(next) {
        Op::Address { scale: 0, offset } if function.operand_count(next) == 1 => offset,
        Op::Binary(BinaryOp::Add) => function.as_signed(function.operand(next, 1))?,
        _ => return None,
    };
    let bits = evolution
        .width(function.ty(phi))
        .filter(|_| function.operand(next, 0) == phi && step != 0)?;
    // A pointer that is used in each iteration cannot go all the way round the address space.
    let is_accessed = |inst: Value| {
        access_type(function, inst).is_some()
            && strip_offsets(function, function.operand(inst, 0)).0 == phi
            && function
                .block_of(inst)
                .is_some_and(|block| evolution.dominators.dominates(block, it.latch))
    };
    let stays_short = max
        .checked_mul(step.unsigned_abs())
        .is_some_and(|span| span <= low_mask(bits));
    let is_only_exit = evolution.loops.exits(function, it.id).count() == 1;
    (stays_short || is_only_exit && evolution.loops.insts(function, it.id).any(is_accessed))
        .then_some(step)
}

/// An induction's increment, and its value when the loop has taken its back edge `count` times.
fn last_value(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    phi: Value,
    step: i64,
    count: Scev,
) -> (Value, Value) {
    let (ty, end) = (
        evolution.function.ty(phi),
        evolution.function.terminator(it.preheader),
    );
    let bits = evolution.module.layout().scalar_bits(ty);
    let count = evolution.resize(count, bits, false);
    let distance = evolution.sum(bits, step as u64, &[(count, step as u64)]);
    let distance = evolution.expand(distance, end);
    // A branch now depends on the induction, so it must not be poison.
    let function = &mut *evolution.function;
    let [mut start, next] =
        [it.entry_index, it.latch_index].map(|index| function.operand(phi, index));
    function.set_flags(next, Flags::empty());
    let mut builder = Builder::before(function, end);
    if !matches!(builder.function.op(start), Op::Int(_)) {
        start = builder.inst(Op::Freeze, ty, &[start]);
    }
    let last = match (builder.function.as_signed(distance), ty.is_pointer()) {
        (Some(offset), true) => builder.offset(start, offset, Flags::empty()),
        (None, true) => builder.inst(
            Op::Address {
                scale: 1,
                offset: 0,
            },
            ty,
            &[start, distance],
        ),
        _ if builder.function.as_unsigned(start) == Some(0) => distance,
        _ => builder.binary(BinaryOp::Add, distance, start),
    };
    function.set_operand(phi, it.entry_index, start);
    (next, last)
}

fn count_down(evolution: &mut ScalarEvolution, it: &SimpleLoop, count: Scev) -> (Value, Value) {
    let recurrence = Recurrence {
        start: evolution.offset(count, 1),
        step: evolution.constant(evolution.bits(count), u64::MAX),
        within: it.id,
    };
    let (_, next) = evolution.add_induction(recurrence, None);
    (next, evolution.function.int(evolution.function.ty(next), 0))
}
