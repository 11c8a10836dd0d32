//! Estimates of how likely each edge is, and from those how often each block runs.
//!
//! Weights in the IR come first. Without them, a few heuristics decide, after Ball and Larus.

use rcc_ir::{
    Block, FloatPredicate, FlowGraph, Function, FunctionFlags, IntPredicate, Module, Op,
    SecondaryMap, Value,
};
use smallvec::SmallVec;

use crate::Loops;

/// The weight of an edge to a block that ends the program, unwinds or calls something cold.
const COLD: f32 = 1.0 / 1024.0;
/// The weight of a loop's exit, against 1 for staying inside.
const LOOP_EXIT: f32 = 1.0 / 31.0;
/// The weight of the less likely outcome of a comparison.
const LESS_LIKELY: f32 = 0.6;
/// The most iterations that a loop is believed to make, which keeps nests of loops finite.
const MOST_ITERATIONS: f32 = 1024.0;

/// The probability of each edge of a function.
pub struct Probabilities {
    starts: SecondaryMap<Block, u32>,
    edges: Vec<f32>,
}

impl Probabilities {
    pub fn new(module: &Module, function: &Function, loops: &Loops) -> Self {
        let cold = cold_blocks(module, function, loops);
        let mut starts = SecondaryMap::new();
        let mut edges = Vec::with_capacity(2 * loops.order().len());
        for &block in loops.order() {
            starts[block] = edges.len() as u32;
            if function.successors(block).len() < 2 {
                edges.push(1.0);
                continue;
            }
            let mut weights: SmallVec<[f32; 4]> = function
                .weights(block)
                .iter()
                .map(|&weight| weight.max(1) as f32)
                .collect();
            if weights.is_empty() {
                weights = guess_weights(function, loops, &cold, block);
            }
            let total: f32 = weights.iter().sum();
            edges.extend(weights.iter().map(|weight| weight / total));
        }
        Probabilities { starts, edges }
    }

    /// The probability that the reachable `block` goes on to its successor number `index`.
    #[inline]
    pub fn of(&self, block: Block, index: usize) -> f32 {
        self.edges[self.starts[block] as usize + index]
    }
}

/// The blocks from which every path meets something cold.
fn cold_blocks(module: &Module, function: &Function, loops: &Loops) -> SecondaryMap<Block, bool> {
    let is_cold = |inst: Value| match function.op(inst) {
        Op::Unreachable | Op::Resume | Op::LandingPad { .. } => true,
        Op::Call(..) => function
            .call_flags(module, inst)
            .contains(FunctionFlags::COLD),
        _ => false,
    };
    let mut cold = SecondaryMap::new();
    for &block in loops.order().iter().rev() {
        let successors = function.successors(block);
        let leads_to_cold =
            !successors.is_empty() && successors.iter().all(|edge| cold[edge.block]);
        cold[block] = leads_to_cold || function.insts(block).any(is_cold);
    }
    cold
}

fn guess_weights(
    function: &Function,
    loops: &Loops,
    cold: &SecondaryMap<Block, bool>,
    block: Block,
) -> SmallVec<[f32; 4]> {
    let exits = |to: Block| {
        loops
            .loop_of(block)
            .is_some_and(|id| !loops.contains(id, to))
    };
    let weigh = |to: Block| match (cold[to], exits(to)) {
        (true, _) => COLD,
        (false, true) => LOOP_EXIT,
        (false, false) => 1.0,
    };
    let mut weights: SmallVec<[f32; 4]> = function.successor_blocks(block).map(weigh).collect();
    let terminator = function.terminator(block);
    if function.op(terminator) == Op::Branch
        && weights[0] == weights[1]
        && let Some(holds) = likely_outcome(function, function.operand(terminator, 0))
    {
        weights[usize::from(holds)] *= LESS_LIKELY;
    }
    weights
}

/// Pointers and floats are seldom equal, and integers are seldom zero or negative.
fn likely_outcome(function: &Function, condition: Value) -> Option<bool> {
    use IntPredicate::*;
    let predicate = match function.op(condition) {
        Op::FCmp(FloatPredicate::Oeq | FloatPredicate::Uno) => return Some(false),
        Op::FCmp(FloatPredicate::Une | FloatPredicate::Ord) => return Some(true),
        Op::ICmp(predicate) => predicate,
        _ => return None,
    };
    let [left, right] = function.leading_operands(condition);
    if function.ty(left).is_pointer() {
        return predicate.is_equality().then_some(predicate == Ne);
    }
    if tests_one_bit(function, left) {
        return None;
    }
    match (predicate, function.as_signed(right)?) {
        (Eq, 0 | -1) | (Slt, 0 | 1) => Some(false),
        (Ne | Sgt, 0 | -1) => Some(true),
        _ => None,
    }
}

fn tests_one_bit(function: &Function, value: Value) -> bool {
    function.op(value) == Op::Binary(rcc_ir::BinaryOp::And)
        && function
            .as_unsigned(function.operand(value, 1))
            .is_some_and(u64::is_power_of_two)
}

/// How often each block runs for one entry to the function.
///
/// Each loop is solved alone, inner ones first, for the chance of coming round again; the cost is
/// the number of edges times their depth, which is capped.
pub fn block_frequencies(
    graph: &impl FlowGraph,
    loops: &Loops,
    probability: impl Fn(Block, usize) -> f32,
) -> SecondaryMap<Block, f32> {
    const DEEPEST_SOLVED: u32 = 12;
    let mut frequencies = SecondaryMap::new();
    let mut iterations: SecondaryMap<Block, f32> = SecondaryMap::with_default(1.0);
    let mut spread = |blocks: &[Block], iterations: &SecondaryMap<Block, f32>| {
        let (first, end) = (blocks[0], loops.position(blocks[0]) + blocks.len() as u32);
        let mut returned = 0.0;
        blocks.iter().for_each(|&block| frequencies[block] = 0.0);
        frequencies[first] = 1.0;
        for &block in blocks {
            frequencies[block] *= iterations[block];
            for (index, to) in graph.successor_blocks(block).enumerate() {
                let flow = frequencies[block] * probability(block, index);
                if to == first {
                    returned += flow;
                } else if (loops.position(block) + 1..end).contains(&loops.position(to)) {
                    frequencies[to] += flow;
                }
            }
        }
        returned
    };
    for id in loops
        .all()
        .filter(|&id| loops.depth(loops.header(id)) <= DEEPEST_SOLVED)
    {
        let returned: f32 = spread(loops.blocks(id), &iterations);
        iterations[loops.header(id)] = 1.0 / (1.0 - returned).max(1.0 / MOST_ITERATIONS);
    }
    spread(loops.order(), &iterations);
    frequencies
}
