//! How often a loop takes its back edge.

use super::facts::{junction, negation};
use super::*;

/// How many `and`s and `or`s deep an exit's condition is followed.
const MAX_JUNCTIONS: u32 = 3;

/// How often one exit lets the loop go on, unless another ends it first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub exact: Option<Scev>,
    pub max: Option<u64>,
}

/// How often a loop takes its back edge, if no call ends it first.
#[derive(Debug, Default)]
pub struct LoopCounts {
    pub exact: Option<Scev>,
    pub max: Option<u64>,
    /// Each block that may leave the loop, in the order in which they run.
    pub exits: SmallVec<[(Block, Count); 2]>,
}

/// The exit whose count is sought.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub within: Loop,
    pub block: Block,
    /// Whether the loop can end in no other way, so that to miss the exit is to run until something
    /// wraps.
    pub is_only: bool,
}

impl ScalarEvolution<'_> {
    pub fn counts(&mut self, id: Loop) -> Rc<LoopCounts> {
        if let Some(known) = self.counts.get(&id) {
            return known.clone().unwrap_or_default();
        }
        self.counts.insert(id, None);
        let counts = Rc::new(self.deeper(|this| this.count_loop(id)).unwrap_or_default());
        self.counts.insert(id, Some(Rc::clone(&counts)));
        counts
    }

    /// How often the loop's header runs, in `bits`, which are no fewer than those of its count.
    pub fn trip_count(&mut self, id: Loop, bits: u32) -> Option<Scev> {
        let counts = self.counts(id);
        let count = counts.exact.filter(|&count| self.bits(count) <= bits)?;
        if counts.max < Some(low_mask(self.bits(count))) {
            let narrow = self.offset(count, 1);
            return Some(self.resize(narrow, bits, false));
        }
        let wide = self.resize(count, bits, false);
        Some(self.offset(wide, 1))
    }

    fn count_loop(&mut self, id: Loop) -> Option<LoopCounts> {
        let (function, module) = (&*self.function, self.module);
        let latch = self.loops.latch(function, id)?.block;
        let edges: SmallVec<[Edge; 4]> = self.loops.exits(function, id).collect();
        let continues = |inst| function.always_continues(module, inst);
        // A cycle within the loop might never end, and then nothing wraps either.
        let starts_cycle = |&block: &Block| self.loops.starts_cycle(function, block);
        let is_only = edges.len() == 1
            && !self.loops.blocks(id)[1..].iter().any(starts_cycle)
            && self.loops.insts(function, id).all(continues);
        let (mut counts, mut total) = (LoopCounts::default(), None);
        for edges in edges.chunk_by(|first, second| first.block == second.block) {
            let block = edges[0].block;
            let exit = Exit {
                within: id,
                block,
                is_only,
            };
            let runs_once =
                self.loops.loop_of(block) == Some(id) && self.dominators.dominates(block, latch);
            let count = match edges {
                [edge] if runs_once => self
                    .count_exit(exit, edge.index as usize)
                    .unwrap_or_default(),
                _ => Count::default(),
            };
            counts.exits.push((block, count));
            total = Some(total.map_or(count, |earlier| self.first_of(earlier, count)));
        }
        Count {
            exact: counts.exact,
            max: counts.max,
        } = total?;
        Some(counts)
    }

    /// The count of two exits, of which `second` is tested only if `first` is not taken.
    fn first_of(&mut self, first: Count, second: Count) -> Count {
        let exact = first.exact.zip(second.exact).map(|(first, second)| {
            let bits = self.bits(first).max(self.bits(second));
            let [first, second] = [first, second].map(|it| self.resize(it, bits, false));
            self.extremum(Extremum::SequentialUMin, first, second)
        });
        Count {
            exact: exact.filter(|&it| self.nodes[it].size <= 2 * MAX_SIZE),
            max: first.max.into_iter().chain(second.max).min(),
        }
    }

    fn count_exit(&mut self, exit: Exit, successor: usize) -> Option<Count> {
        let terminator = self.function.terminator(exit.block);
        let mut count = match self.function.op(terminator) {
            Op::Branch => {
                let condition = self.function.operand(terminator, 0);
                self.count_while(exit, condition, successor == 1, MAX_JUNCTIONS)
            }
            Op::Switch if successor > 0 => {
                let operands = [0, successor].map(|index| self.function.operand(terminator, index));
                self.count_comparison(exit, IntPredicate::Ne, operands)?
            }
            _ => return None,
        };
        if let Some(exact) = count.exact {
            let most = self.range_on_entry(exit.within, exact).umax;
            count.max = Some(count.max.map_or(most, |max| max.min(most)));
        }
        Some(count)
    }

    /// For how many iterations `condition` is `truth`.
    fn count_while(&mut self, exit: Exit, condition: Value, truth: bool, depth: u32) -> Count {
        let found = match self.function.op(condition) {
            Op::ICmp(predicate) => {
                let predicate = if truth {
                    predicate
                } else {
                    predicate.inverse()
                };
                self.count_comparison(exit, predicate, self.function.leading_operands(condition))
            }
            _ if depth == 0 => None,
            _ if let Some(operand) = negation(self.function, condition) => {
                return self.count_while(exit, operand, !truth, depth - 1);
            }
            _ if let Some((parts, is_and)) = junction(self.function, condition)
                && is_and == truth =>
            {
                let exit = Exit {
                    is_only: false,
                    ..exit
                };
                let [first, second] =
                    parts.map(|part| self.count_while(exit, part, truth, depth - 1));
                Some(self.first_of(first, second))
            }
            _ => None,
        };
        let found = found.unwrap_or_default();
        if found.exact.is_none()
            && let Some(count) = self.count_by_running(exit.within, condition, truth)
        {
            return Count {
                exact: Some(self.constant(u32::BITS, count)),
                max: Some(count),
            };
        }
        found
    }
}
