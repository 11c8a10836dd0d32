//! `loop-unroll`: replaces a loop of few iterations by copies of its body, and makes a small loop
//! run several iterations between its tests.

use rcc_analysis::{Loops, ScalarEvolution};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::lcssa::close_loops;
use super::{
    Forest, SimpleLoop, add_branch, copy_size, exit_test, move_hints, size, while_loops_vanish,
};
use crate::{Context, Level};

/// The size that a fully unrolled loop may have: usually, at -O3, and where the source asks for it.
const FULL_SIZE: u32 = 150;
const FULL_SIZE_AT_O3: u32 = 300;
const REQUESTED_SIZE: u32 = 16_000;
/// The most iterations for which a loop is unrolled fully though it may end sooner.
const MAX_UNCERTAIN_TRIPS: u64 = 4;
/// The size that a partly unrolled loop may have, and the most copies in it.
const PARTIAL_SIZE: u32 = 28;
const MAX_FACTOR: u32 = 4;
/// The most that it may cost to compute the count of a loop that is unrolled partly.
const MAX_COUNT_COST: u32 = 4;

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

struct FullPlan {
    it: SimpleLoop,
    trips: u64,
    /// The exits that are known to be taken in one iteration and no earlier.
    known_exits: Vec<(Edge, u64)>,
}

impl FullPlan {
    fn new(evolution: &mut ScalarEvolution, cx: &Context, it: SimpleLoop) -> Option<Self> {
        let counts = evolution.counts(it.id);
        let (trips, function) = (counts.max?.checked_add(1)?, &*evolution.function);
        let known = |&(block, count): &(Block, rcc_analysis::Count)| {
            let (_, index) = exit_test(function, evolution.loops, it.id, block)?;
            Some((
                Edge {
                    block,
                    index: index as u32,
                },
                evolution.as_unsigned(count.exact?)?,
            ))
        };
        let known_exits: Vec<(Edge, u64)> = counts.exits.iter().filter_map(known).collect();
        let is_certain = known_exits.iter().any(|exit| exit.1 + 1 == trips);
        let has_hint = |name| it.hint(cx.module, function, name).is_some();
        let blocks = evolution.loops.blocks(it.id);
        let rolled = copy_size(cx.module, function, blocks, REQUESTED_SIZE)?;
        let limit = match () {
            _ if trips == 1 => rolled,
            _ if has_hint("unroll.disable") => return None,
            _ if has_hint("unroll.full") || has_hint("unroll.enable") => REQUESTED_SIZE,
            _ if !is_certain && trips > MAX_UNCERTAIN_TRIPS => return None,
            _ if cx.optimises_size() => rolled,
            _ if cx.level == Level::O3 => FULL_SIZE_AT_O3,
            _ => FULL_SIZE,
        };
        // What folds away is still copied first.
        let copied = u64::from(rolled).checked_mul(trips)?;
        (copied <= 8 * u64::from(limit)
            && u64::from(unrolled_size(cx.module, function, blocks, &it)) * trips <= limit.into())
        .then_some(FullPlan {
            it,
            trips,
            known_exits,
        })
    }

    fn apply(self, function: &mut Function, loops: &Loops) {
        // The header keeps an edge from outside, so that its phis' operands keep their places.
        function.split_edge(self.it.preheader, 0);
        let mut chain = Chain {
            it: self.it,
            blocks: loops.blocks(self.it.id),
            next: self.it.first_iteration(function),
            open: Some(Edge {
                block: self.it.preheader,
                index: 0,
            }),
        };
        for trip in 0..self.trips {
            let outcome = |&(exit, count): &(Edge, u64)| {
                (exit.block, exit.index as usize ^ usize::from(trip < count))
            };
            chain.add_copy(function, self.known_exits.iter().map(outcome));
        }
        let end = function.create_block();
        Builder::at_end(function, end).terminate(Op::Unreachable, &[], &[]);
        chain.end_at(function, end);
    }
}

/// The size of one copy of the body, once what is constant in it has folded.
fn unrolled_size(module: &Module, function: &Function, blocks: &[Block], it: &SimpleLoop) -> u32 {
    let mut constants: FxHashSet<Value> = FxHashSet::default();
    let mut total = 0;
    for inst in blocks.iter().flat_map(|&block| function.insts(block)) {
        let is_constant =
            |value: Value| function.op(value).is_constant() || constants.contains(&value);
        let folds = match function.op(inst) {
            Op::Phi => {
                function.block_of(inst) == Some(it.header)
                    && counts_by_constants(function, it, inst)
            }
            Op::Load(_) => {
                is_constant(function.operand(inst, 0))
                    && reads_constant_table(module, function, inst)
            }
            Op::Branch | Op::Switch | Op::Binary(_) => function.operands(inst).all(is_constant),
            _ => function.is_speculatable(inst) && function.operands(inst).all(is_constant),
        };
        let is_offset = matches!(function.op(inst), Op::Address { .. })
            && function.operands(inst).skip(1).all(is_constant);
        if folds {
            constants.insert(inst);
        } else if !is_offset {
            total += size(function, inst);
        }
    }
    total
}

fn counts_by_constants(function: &Function, it: &SimpleLoop, phi: Value) -> bool {
    let [start, next] = [it.entry_index, it.latch_index].map(|index| function.operand(phi, index));
    function.op(start).is_constant()
        && matches!(function.op(next), Op::Binary(_) | Op::Address { .. })
        && function
            .operands(next)
            .all(|operand| operand == phi || function.op(operand).is_constant())
}

fn reads_constant_table(module: &Module, function: &Function, load: Value) -> bool {
    let object = rcc_analysis::underlying_object(function, function.operand(load, 0));
    matches!(function.op(object), Op::Global { id, .. } if fold::constant_initializer(module, id).is_some())
}

/// A new loop runs `factor` iterations at a time, for as long as more than that many are left. The old
/// loop runs the rest, so its exits and what it leaves behind do not change.
struct PartialPlan {
    it: SimpleLoop,
    factor: u32,
    /// How often the old loop would have taken its back edge.
    count: Value,
    exit: usize,
}

impl PartialPlan {
    fn new(evolution: &mut ScalarEvolution, cx: &Context, it: SimpleLoop) -> Option<Self> {
        let (function, blocks) = (&*evolution.function, evolution.loops.blocks(it.id));
        let (_, exit) = exit_test(function, evolution.loops, it.id, it.latch)?;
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

    fn apply(self, function: &mut Function, loops: &Loops) {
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
            let merged = function.create(Op::Phi, function.ty(phi), &[start, last]);
            function.prepend(merged, rest);
            function.set_operand(phi, it.entry_index, merged);
        }
    }
}
