//! Unrolls a loop whose count is known only at run time, or is too high to unroll fully.

use rcc_analysis::{Loops, ScalarEvolution};
use rcc_ir::*;

use super::{Chain, REQUESTED_SIZE};
use crate::loops::{SimpleLoop, add_branch, copy_size, exit_test};
use crate::{Context, Level};

/// The size that a partly unrolled loop may have, and the most copies in it.
const PARTIAL_SIZE: u32 = 28;
const MAX_FACTOR: u32 = 4;
/// The most that it may cost to compute the count of a loop that is unrolled partly.
const MAX_COUNT_COST: u32 = 4;

/// A new loop runs `factor` iterations at a time, for as long as more than that many are left. The old
/// loop runs the rest, so its exits and what it leaves behind do not change.
pub(super) struct PartialPlan {
    it: SimpleLoop,
    factor: u32,
    /// How often the old loop would have taken its back edge.
    count: Value,
    exit: usize,
}

/// Such a loop has no overhead to save, and with copies of its body could not switch off its own tail.
fn is_free_vector_loop(function: &Function, cx: &Context, it: SimpleLoop) -> bool {
    let mut types = function.insts(it.header).map(|inst| function.ty(inst));
    cx.target
        .vector_unit()
        .is_some_and(|unit| unit.prefers_folded_tail())
        && types.any(Type::is_vector)
}

impl PartialPlan {
    pub fn new(evolution: &mut ScalarEvolution, cx: &Context, it: SimpleLoop) -> Option<Self> {
        let (function, blocks) = (&*evolution.function, evolution.loops.blocks(it.id));
        let (_, exit) = exit_test(function, evolution.loops, it.id, it.latch)?;
        (!it.is_vectorised(function)).then_some(())?;
        let hint = |name| it.hint(cx.module, function, name);
        let factor = match hint("unroll.count").and_then(|node| node.element(1)?.as_u64()) {
            Some(asked) => (REQUESTED_SIZE
                / copy_size(cx.module, function, blocks, REQUESTED_SIZE)?)
            .min(asked.try_into().ok()?),
            None if hint("unroll.disable")
                .or(hint("unroll.runtime.disable"))
                .is_some() =>
            {
                return None;
            }
            None if cx.optimises_size() || cx.level == Level::O1 || blocks.len() > 1 => {
                return None;
            }
            None if function
                .insts(it.header)
                .any(|inst| function.op(inst).signature().is_some()) =>
            {
                return None;
            }
            None if is_free_vector_loop(function, cx, it) => return None,
            None => (PARTIAL_SIZE / copy_size(cx.module, function, blocks, PARTIAL_SIZE)?)
                .min(MAX_FACTOR),
        };
        let factor = 1 << factor.checked_ilog2().filter(|&log| log > 0)?;
        let counts = evolution.counts(it.id);
        let count = counts
            .exact
            .filter(|_| counts.exits.len() == 1 && counts.max >= Some(2 * u64::from(factor)))?;
        (evolution.expansion_cost(count)? <= MAX_COUNT_COST).then(|| PartialPlan {
            it,
            factor,
            count: evolution.expand(count, evolution.function.terminator(it.preheader)),
            exit,
        })
    }

    pub fn apply(self, function: &mut Function, loops: &Loops) {
        let PartialPlan {
            it,
            factor,
            count,
            exit,
        } = self;
        let ty = function.ty(count);
        let mut builder = Builder::before(function, function.terminator(it.preheader));
        // A call in the loop might have ended it before a poisoned count mattered.
        let count = builder.inst(Op::Freeze, ty, &[count]);
        let (rounds, zero) = (
            builder.binary_int(BinaryOp::LShr, count, factor.ilog2().into()),
            builder.function.int(ty, 0),
        );
        let is_short = builder.icmp(IntPredicate::Eq, rounds, zero);
        let rest = function.split_edge(it.preheader, 0);
        let [header, latch] = [(); 2].map(|()| function.create_block());
        add_branch(function, it.preheader, is_short, header);

        let phis: Vec<Value> = function.phis(it.header).collect();
        let mut builder = Builder::at_end(function, header);
        let mut first = CopyMap::default();
        for &phi in &phis {
            let start = builder.function.operand(phi, it.entry_index);
            first.values.insert(
                phi,
                builder.inst(Op::Phi, builder.function.ty(phi), &[start]),
            );
        }
        let left = builder.inst(Op::Phi, ty, &[rounds]);
        builder.jump(latch);
        let open = Some(Edge {
            block: header,
            index: 0,
        });
        let mut chain = Chain {
            it,
            blocks: loops.blocks(it.id),
            next: first.clone(),
            open,
        };
        for _ in 0..factor {
            chain.add_copy(function, [(it.latch, 1 - exit)].into_iter());
        }
        chain.end_at(function, latch);

        let mut builder = Builder::at_end(function, latch);
        let fewer = builder.binary_int(BinaryOp::Add, left, -1);
        let is_done = builder.icmp(IntPredicate::Eq, fewer, zero);
        builder.branch(is_done, rest, header);
        function.push_operand(left, fewer);
        for phi in phis {
            let (start, last) = (function.operand(phi, it.entry_index), chain.next.value(phi));
            function.push_operand(first.value(phi), last);
            let resumed =
                counter_after(function, &it, phi, rest, rounds, factor).unwrap_or_else(|| {
                    let merged = function.create(Op::Phi, function.ty(phi), &[start, last]);
                    function.prepend(merged, rest);
                    merged
                });
            function.set_operand(phi, it.entry_index, resumed);
        }
    }
}

/// Computes in `block` what a counter is after `rounds * factor` iterations, so that the new loop need
/// not keep it for that alone.
fn counter_after(
    function: &mut Function,
    it: &SimpleLoop,
    phi: Value,
    block: Block,
    rounds: Value,
    factor: u32,
) -> Option<Value> {
    let [start, next] = [it.entry_index, it.latch_index].map(|index| function.operand(phi, index));
    (function.op(next) == Op::Binary(BinaryOp::Add) && function.operand(next, 0) == phi)
        .then_some(())?;
    let (step, ty) = (
        function.as_signed(function.operand(next, 1))?,
        function.ty(phi),
    );
    let mut builder = Builder::before(function, function.terminator(block));
    let rounds = builder.resize(rounds, ty, false);
    let distance = builder.binary_int(BinaryOp::Mul, rounds, step.wrapping_mul(factor.into()));
    Some(builder.binary(BinaryOp::Add, distance, start))
}
