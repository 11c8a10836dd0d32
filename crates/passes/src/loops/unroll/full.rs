//! Replaces a loop by one copy of its body for each iteration.

use rcc_analysis::{Count, Loops, ScalarEvolution};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::{Chain, REQUESTED_SIZE};
use crate::loops::{SimpleLoop, copy_size, exit_test, size};
use crate::{Context, Level};

/// The size that a fully unrolled loop may have: usually, and at -O3.
const FULL_SIZE: u32 = 150;
const FULL_SIZE_AT_O3: u32 = 300;
/// The most iterations for which a loop is unrolled fully though it may end sooner.
const MAX_UNCERTAIN_TRIPS: u64 = 4;

pub(super) struct FullPlan {
    pub it: SimpleLoop,
    trips: u64,
    /// The exits that are known to be taken in one iteration and no earlier.
    known_exits: Vec<(Edge, u64)>,
}

impl FullPlan {
    pub fn new(evolution: &mut ScalarEvolution, cx: &Context, it: SimpleLoop) -> Option<Self> {
        let counts = evolution.counts(it.id);
        let (trips, function) = (counts.max?.checked_add(1)?, &*evolution.function);
        let known = |&(block, count): &(Block, Count)| {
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
        let is_certain = known_exits.iter().any(|exit| exit.1 == trips - 1);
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

    pub fn apply(self, function: &mut Function, loops: &Loops) {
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
