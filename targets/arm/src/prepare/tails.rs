//! Finds the loops that take a vector of elements at a time, and switch off the lanes past the last.
//! Their count is given in elements, so that emission may leave that to the processor.

use rcc_analysis::{ScalarEvolution, Scev};
use rcc_ir::{
    BinaryOp, Builder, Effects, Flags, Function, IntPredicate, Intrinsic, Module, Op, Type, Value,
};

use super::loops::{Counted, iterations};
use super::{Callee, called};
use crate::mve::is_predicate;

fn is_tail(module: &Module, function: &Function, inst: Value) -> bool {
    matches!(
        function.op(inst),
        Op::Intrinsic(Intrinsic::ActiveLaneMask, _)
    ) || called(module, function, inst).is_some_and(|name| name.starts_with("vctp"))
}

/// The one predicate for the tail, if the loop is one block and no predicate outlives an iteration.
fn only_tail(evolution: &ScalarEvolution, it: &Counted) -> Option<Value> {
    let function = &*evolution.function;
    (evolution.loops.blocks(it.id).len() == 1).then_some(())?;
    let insts = || function.insts(it.latch);
    let is_own = |&value: &Value| {
        is_predicate(function.ty(value)) && function.block_of(value) == Some(it.latch)
    };
    let all_uses: u32 = insts()
        .filter(is_own)
        .map(|inst| function.use_count(inst))
        .sum();
    let workers = insts().filter(|&inst| function.op(inst) != Op::Phi);
    (workers
        .flat_map(|inst| function.operands(inst))
        .filter(is_own)
        .count()
        == all_uses as usize)
        .then_some(())?;
    let mut tails = insts().filter(|&inst| is_tail(evolution.module, function, inst));
    let tail = tails.next().filter(|_| tails.next().is_none())?;
    let takes_words =
        function.operand_count(tail) > 0 && function.ty(function.operand(tail, 0)) == Type::I32;
    (takes_words && is_own(&tail) && matches!(function.ty(tail).lanes(), 4 | 8 | 16))
        .then_some(tail)
}

/// Gives the loop's count, and leaves its tail as a `vctp` of the elements that remain.
pub(super) fn count_elements(evolution: &mut ScalarEvolution, it: &Counted) -> Option<Value> {
    let (module, tail) = (evolution.module, only_tail(evolution, it)?);
    let (ty, start) = (
        evolution.function.ty(tail),
        Callee::new(module, "loop.start", Effects::Pure)?,
    );
    let lanes = i64::from(ty.lanes());
    let first = evolution.function.operand(tail, 0);
    let first = evolution.of(first)?;
    let recurrence = evolution.as_affine(first, it.id)?;
    let steps = [recurrence.start, recurrence.step].map(|scev| evolution.as_signed(scev));
    let elements = if called(module, evolution.function, tail).is_some() {
        (steps[1] == Some(-lanes) && evolution.expansion_cost(recurrence.start).is_some())
            .then_some(())?;
        remaining_elements(evolution, it, first, recurrence.start, lanes)?
    } else {
        let total = evolution.function.operand(tail, 1);
        let elements = evolution
            .of(total)
            .filter(|_| !evolution.loops.defines(evolution.function, it.id, total))?;
        (steps == [Some(0), Some(lanes)] && runs_for(evolution, it, elements, lanes))
            .then_some(())?;
        let callee = Callee::new(module, &format!("vctp{}", 128 / lanes), Effects::Pure)?;
        let step = |function: &mut Function, phi| {
            Builder::before(function, it.branch).binary_int(BinaryOp::Add, phi, -lanes)
        };
        let (remaining, _) = it.add_variable(evolution.function, total, step);
        let predicate = callee.call(evolution.function, tail, ty, &[remaining]);
        evolution.function.replace(tail, predicate);
        total
    };
    let lanes = evolution.function.int(Type::I32, lanes);
    Some(start.call(evolution.function, it.entry, Type::I32, &[elements, lanes]))
}

/// Whether the loop runs once for each vector, whole or not, of `elements`.
fn runs_for(evolution: &mut ScalarEvolution, it: &Counted, elements: Scev, lanes: i64) -> bool {
    let (zero, divisor) = (
        evolution.constant(32, 0),
        evolution.constant(32, lanes as u64),
    );
    let beyond = evolution.offset(elements, lanes - 1);
    let vectors = evolution.divide(beyond, divisor);
    // Should the sum wrap, the loop goes all the way round, which is as often as it should.
    let ends_at_rounded = exit_comparison(evolution, it).is_some_and(|(predicate, next, limit)| {
        let steps = evolution
            .as_affine(next, it.id)
            .map(|own| [own.start, own.step]);
        predicate == IntPredicate::Ne
            && steps == Some([divisor; 2])
            && is_rounded_down(evolution, it, limit, beyond, lanes)
    });
    let is_some = |evolution: &mut ScalarEvolution, count: Scev| {
        evolution.holds_on_entry(it.id, IntPredicate::Ne, count, zero)
    };
    ends_at_rounded && is_some(evolution, elements)
        || iterations(evolution, it).is_some_and(|count| {
            let earlier = evolution.offset(elements, -1);
            let whole = evolution.divide(earlier, divisor);
            count == vectors || count == evolution.offset(whole, 1) && is_some(evolution, elements)
        })
}

/// Whether `value` is `whole`, less what remains of its division by `lanes`.
fn is_rounded_down(
    evolution: &mut ScalarEvolution,
    it: &Counted,
    value: Value,
    whole: Scev,
    lanes: i64,
) -> bool {
    let function = &*evolution.function;
    if function.op(value) != Op::Binary(BinaryOp::And) {
        return false;
    }
    let [masked, mask] = function.leading_operands(value);
    let (mask, low_bits) = (function.as_unsigned(mask), lanes as u64 - 1);
    // High bits that cannot be set need not be in the mask.
    let keeps_rest = |evolution: &mut ScalarEvolution, mask: u64| {
        mask & low_bits == 0
            && (mask + low_bits + 1).is_power_of_two()
            && evolution.range_on_entry(it.id, whole).umax <= mask + low_bits
    };
    evolution.of(masked) == Some(whole) && mask.is_some_and(|mask| keeps_rest(evolution, mask))
}

/// The comparison under which the loop goes round, with what varies first.
fn exit_comparison(
    evolution: &mut ScalarEvolution,
    it: &Counted,
) -> Option<(IntPredicate, Scev, Value)> {
    let test = evolution.function.operand(it.branch, 0);
    let Op::ICmp(predicate) = evolution.function.op(test) else {
        return None;
    };
    let predicate = if it.repeats_if {
        predicate
    } else {
        predicate.inverse()
    };
    let [left, right] = evolution.function.leading_operands(test);
    Some(
        match evolution.loops.defines(evolution.function, it.id, left) {
            true => (predicate, evolution.of(left)?, right),
            false => (predicate.swapped(), evolution.of(right)?, left),
        },
    )
}

/// The elements for a loop whose `vctp` is of `remaining`, which is `start` at first.
fn remaining_elements(
    evolution: &mut ScalarEvolution,
    it: &Counted,
    remaining: Scev,
    start: Scev,
    lanes: i64,
) -> Option<Value> {
    let is_signed = match ends_with_last_vector(evolution, it, remaining, start, lanes) {
        Some(is_signed) => is_signed,
        None => runs_for(evolution, it, start, lanes).then_some(false)?,
    };
    let (elements, zero) = (evolution.expand(start, it.entry), evolution.constant(32, 0));
    if !is_signed || evolution.holds_on_entry(it.id, IntPredicate::Sge, start, zero) {
        return Some(elements);
    }
    // A negative number ends the loop at once, and has all the lanes on.
    let [zero, all] = [0, lanes].map(|number| evolution.function.int(Type::I32, number));
    let mut builder = Builder::before(evolution.function, it.entry);
    let is_negative = builder.icmp(IntPredicate::Slt, elements, zero);
    Some(builder.select(is_negative, all, elements))
}

/// If the loop goes round while `remaining` is more than `lanes`, whether it compares them as signed.
fn ends_with_last_vector(
    evolution: &mut ScalarEvolution,
    it: &Counted,
    remaining: Scev,
    start: Scev,
    lanes: i64,
) -> Option<bool> {
    use IntPredicate::*;
    let (predicate, compared, limit) = exit_comparison(evolution, it)?;
    let highest_left = evolution
        .function
        .as_signed(limit)?
        .checked_sub(matches!(predicate, Sge | Uge).into())?;
    matches!(predicate, Sgt | Sge | Ugt | Uge).then_some(())?;
    if compared == remaining {
        return (highest_left == lanes).then_some(predicate.is_signed());
    }
    let (test, zero) = (
        evolution.function.operand(it.branch, 0),
        evolution.constant(32, 0),
    );
    let function = &*evolution.function;
    let cannot_wrap = function.operands(test).any(|side| {
        function.flags(side).contains(Flags::NSW)
            && matches!(function.op(side), Op::Binary(BinaryOp::Add))
            && function.as_signed(function.operand(side, 1)) == Some(-lanes)
    }) || evolution.holds_on_entry(it.id, Sge, start, zero);
    let is_next = compared == evolution.offset(remaining, -lanes);
    (is_next && highest_left == 0 && predicate.is_signed() && cannot_wrap).then_some(true)
}
