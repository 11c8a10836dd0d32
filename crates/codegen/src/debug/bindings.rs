//! Which value of the IR each source variable has, at the start and the end of each block.
//!
//! A variable keeps a value where paths join only if they agree on it, or if a phi merges just their
//! values. So a pass that copies or rearranges blocks need not give its new phis any records.

use std::ops::Range;

use indexmap::IndexSet;
use rcc_ir::*;
use rustc_hash::FxBuildHasher;

use super::Point;
use super::flow::{self, Problem, Solution, States};

/// The most variables and parts of them that have a value at once.
const MOST_BOUND: usize = 256;
/// The most phis of a block that are searched for one that merges a variable.
const MOST_PHIS: usize = 64;

/// That a variable, or a part of it, is computed from a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Binding {
    pub variable: u32,
    /// `NONE` if it was lost.
    pub value: Value,
    pub expression: DebugExpression,
    /// Whether the expression gives the variable's address, rather than its value.
    pub is_address: bool,
}

/// Pairs of the numbers of a variable and of a binding, in order.
#[derive(Clone, Default, PartialEq)]
pub struct Bound(pub Vec<(u32, u32)>);

impl Bound {
    fn range_of(&self, variable: u32) -> Range<usize> {
        let start = self.0.partition_point(|pair| pair.0 < variable);
        start..start + self.0[start..].partition_point(|pair| pair.0 == variable)
    }
}

#[derive(Default)]
pub struct Bindings {
    /// Each `DILocalVariable`, and the call that it was inlined at.
    pub variables: IndexSet<(MetadataId, LocationId), FxBuildHasher>,
    pub all: IndexSet<Binding, FxBuildHasher>,
    /// The bindings that give a variable an address for the whole function.
    pub fixed: IndexSet<u32, FxBuildHasher>,
    /// The other bindings, each with the point before which it is made.
    changes: Vec<(Point, u32)>,
    of_blocks: SecondaryMap<Block, Range<u32>>,
}

impl Bindings {
    pub fn new(function: &Function, order: &[Block], points: &SecondaryMap<Value, Point>) -> Self {
        let mut bindings = Bindings::default();
        for &block in order {
            let start = bindings.changes.len() as u32;
            for inst in function.insts(block) {
                for record in function.debug_records(inst) {
                    bindings.add(function, function.salvage(record), points[inst]);
                }
            }
            bindings.of_blocks[block] = start..bindings.changes.len() as u32;
        }
        bindings
    }

    fn add(&mut self, function: &Function, record: DebugRecord, point: Point) {
        if record.kind == DebugRecordKind::Label {
            return;
        }
        let value = match record.values[..] {
            [value] => function.debug_value(value),
            _ => None,
        };
        let value = value.filter(|&value| !matches!(function.op(value), Op::Undef | Op::Poison));
        let call = function.locations[record.location].inlined_at;
        let binding = Binding {
            variable: self.variables.insert_full((record.variable, call)).0 as u32,
            value: value.unwrap_or_default(),
            expression: record.expression,
            is_address: record.kind == DebugRecordKind::Declare,
        };
        // An address that was lost is that of a variable which now lives in values.
        if binding.is_address && value.is_none() {
            return;
        }
        let is_fixed = binding.is_address && function.is_static_alloca(binding.value);
        let number = self.all.insert_full(binding).0 as u32;
        if is_fixed {
            self.fixed.insert(number);
        } else {
            self.changes.push((point, number));
        }
    }

    pub fn changes(&self, block: Block) -> &[(Point, u32)] {
        let range = &self.of_blocks[block];
        &self.changes[range.start as usize..range.end as usize]
    }

    pub fn is_changing(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Makes a binding, which ends those of the same bits.
    pub fn bind(&self, bound: &mut Bound, number: u32) {
        let new = &self.all[number as usize];
        let overlaps = |old: &mut (u32, u32)| {
            let old = self.all[old.1 as usize].expression.fragment();
            (old.zip(new.expression.fragment())).is_none_or(|(old, new)| old.overlaps(new))
        };
        let own = bound.range_of(new.variable);
        bound.0.extract_if(own, overlaps).for_each(drop);
        if new.value == Value::NONE {
            return;
        }
        if bound.0.len() == MOST_BOUND {
            // The oldest variable of an inlined function has most likely gone out of scope.
            let is_inlined = |pair: &(u32, u32)| self.variables[pair.0 as usize].1.get().is_some();
            let oldest = bound.0.iter().position(is_inlined);
            bound.0.remove(oldest.unwrap_or(MOST_BOUND / 2));
        }
        let pair = (new.variable, number);
        let position = bound.0.partition_point(|&other| other < pair);
        bound.0.insert(position, pair);
    }

    pub fn solve(&mut self, function: &Function, order: &[Block]) -> Solution<Bound> {
        let order = if self.is_changing() { order } else { &[] };
        let mut joiner = Joiner {
            function,
            bindings: self,
        };
        flow::solve(&mut joiner, function, order)
    }
}

struct Joiner<'a> {
    function: &'a Function,
    bindings: &'a mut Bindings,
}

impl Joiner<'_> {
    /// The value that `bound` gives the same bits as `like` does, in the same way.
    fn value_like(&self, bound: &Bound, like: &Binding) -> Option<Value> {
        let own = bound.0[bound.range_of(like.variable)].iter();
        own.map(|pair| &self.bindings.all[pair.1 as usize])
            .find(|other| {
                other.expression == like.expression && other.is_address == like.is_address
            })
            .map(|other| other.value)
    }

    /// `incoming` has the number of each edge that has been reached, and its state.
    fn merged_value(
        &self,
        block: Block,
        like: &Binding,
        incoming: &[(usize, &Bound)],
        old: Option<&Bound>,
    ) -> Option<Value> {
        let value_on =
            |&(edge, bound): &(usize, &Bound)| Some((edge, self.value_like(bound, like)?));
        let values: Vec<(usize, Value)> = incoming.iter().map(value_on).collect::<Option<_>>()?;
        // What was assumed before and has only come round a loop will follow the new assumption.
        let assumed = old.and_then(|old| self.value_like(old, like));
        let mut others = values.iter().map(|x| x.1).filter(|&x| Some(x) != assumed);
        let phi = || {
            let merges = |&phi: &Value| {
                values
                    .iter()
                    .all(|x| self.function.operand(phi, x.0) == x.1)
            };
            self.function.phis(block).take(MOST_PHIS).find(merges)
        };
        let is_assumed_anew = Some(like.value) != assumed;
        match others.next() {
            None => Some(like.value),
            Some(first) if is_assumed_anew && others.all(|other| other == first) => Some(first),
            Some(_) => phi(),
        }
    }
}

impl Problem for Joiner<'_> {
    type State = Bound;

    fn meet(&mut self, block: Block, ends: &States<Bound>, old: Option<&Bound>) -> Bound {
        let edges = self.function.predecessors(block).iter().enumerate();
        let reached =
            edges.filter_map(|(index, edge)| Some((index, edge.block, ends[edge.block].as_ref()?)));
        let mut reached: Vec<(usize, Block, &Bound)> = reached.collect();
        // The first is then an edge from outside any loop that starts here.
        reached.sort_by_key(|edge| self.bindings.of_blocks[edge.1].end);
        let incoming: Vec<(usize, &Bound)> = reached.iter().map(|x| (x.0, x.2)).collect();
        let Some(&(_, first)) = incoming.first() else {
            return Bound::default();
        };
        if incoming.iter().all(|other| other.1 == first) {
            return first.clone();
        }
        let mut merged = Bound::default();
        for &(variable, number) in &first.0 {
            let like = &self.bindings.all[number as usize];
            if let Some(value) = self.merged_value(block, like, &incoming, old) {
                let binding = Binding {
                    value,
                    ..like.clone()
                };
                (merged.0).push((variable, self.bindings.all.insert_full(binding).0 as u32));
            }
        }
        merged.0.sort_unstable();
        merged
    }

    fn pass(&mut self, block: Block, state: &mut Bound) {
        for &(_, number) in self.bindings.changes(block) {
            self.bindings.bind(state, number);
        }
    }
}
