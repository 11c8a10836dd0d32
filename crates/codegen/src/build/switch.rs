//! Switches, as a search tree whose leaves are comparisons, bit tests and jump tables.

use rcc_ir::{BinaryOp, Block, IntPredicate, Op, Result, Type, Value};
use regalloc2::VReg;
use rustc_hash::FxHashMap;

use super::Builder;
use crate::dag::Kind;
use crate::machine::JumpTable;
use crate::target::Target;

/// The fewest ranges that get a jump table.
const LEAST_IN_TABLE: usize = 4;
/// The most entries of a table for each range in it, when optimising for speed and for size.
const TABLE_SPARSITY: [i128; 2] = [10, 3];
/// The most clusters that are tested one after another.
const LONGEST_CHAIN: usize = 3;

/// Consecutive values with one destination.
#[derive(Clone, Copy)]
struct Case {
    low: i128,
    high: i128,
    to: Block,
    probability: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Compare,
    Table,
    Bits,
}

/// Neighbouring cases that are decided together.
#[derive(Clone, Copy)]
struct Cluster<'c> {
    cases: &'c [Case],
    method: Method,
}

impl Cluster<'_> {
    fn bounds(&self) -> (i128, i128) {
        (self.cases[0].low, self.cases[self.cases.len() - 1].high)
    }

    fn probability(&self) -> f32 {
        self.cases.iter().map(|case| case.probability).sum()
    }
}

/// What all parts of one switch's lowering share.
struct Switch {
    value: Value,
    signed: bool,
    default: Block,
    default_is_reachable: bool,
}

/// A part of the tree that is still to be built.
struct Subtree<'c> {
    block: Block,
    clusters: &'c [Cluster<'c>],
    /// The values that can come this far.
    bounds: (i128, i128),
    default_probability: f32,
}

fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 {
        (part / whole).clamp(0.0, 1.0)
    } else {
        0.5
    }
}

fn span(cases: &[Case]) -> i128 {
    cases[cases.len() - 1].high - cases[0].low + 1
}

fn destinations(cases: &[Case]) -> Vec<Block> {
    let mut blocks: Vec<Block> = cases.iter().map(|case| case.to).collect();
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_switch(&mut self, block: Block, inst: Value) -> Result<()> {
        let function = self.function;
        let (value, edges) = (function.operand(inst, 0), function.successors(block));
        let (ty, default) = (function.ty(value), self.edge_target(edges[0]));
        if ty.bits() > 64 {
            return self.build_wide_switch(block, inst, default);
        }
        let numbers = |signed: bool| {
            function
                .operands(inst)
                .skip(1)
                .map(move |case| match signed {
                    true => i128::from(function.as_signed(case).unwrap_or(0)),
                    false => i128::from(function.as_unsigned(case).unwrap_or(0)),
                })
        };
        let extent =
            |signed| numbers(signed).max().unwrap_or(0) - numbers(signed).min().unwrap_or(0);
        let signed = extent(true) < extent(false);
        let mut cases = Vec::with_capacity(edges.len());
        for (index, number) in (1..)
            .zip(numbers(signed))
            .filter(|&(index, _)| edges[index].block != edges[0].block)
        {
            let (to, probability) = (
                self.edge_target(edges[index]),
                self.probability(block, index),
            );
            cases.push(Case {
                low: number,
                high: number,
                to,
                probability,
            });
        }
        merge_neighbours(&mut cases);
        let default_is_reachable = function
            .first(edges[0].block)
            .is_some_and(|first| function.op(first) != Op::Unreachable);
        let switch = Switch {
            value,
            signed,
            default,
            default_is_reachable,
        };
        let clusters = self.cluster(&cases);
        let least = if signed { -(1 << (ty.bits() - 1)) } else { 0 };
        let bounds = (least, least + (1 << ty.bits()) - 1);
        let default_probability = self.probability(block, 0);
        let mut work = vec![Subtree {
            block: self.block,
            clusters: &clusters,
            bounds,
            default_probability,
        }];
        while let Some(subtree) = work.pop() {
            self.block = subtree.block;
            match subtree.clusters.len() {
                ..=LONGEST_CHAIN => self.build_chain(&switch, subtree)?,
                _ => work.extend(self.build_fork(&switch, subtree)?),
            }
        }
        Ok(())
    }

    fn build_wide_switch(&mut self, block: Block, inst: Value, default: Block) -> Result<()> {
        for (index, &edge) in self.function.successors(block).iter().enumerate().skip(1) {
            let (value, case) = (self.operand(inst, 0)?, self.operand(inst, index)?);
            let matches = self.dag.icmp(IntPredicate::Eq, value, case);
            let (to, otherwise) = (self.edge_target(edge), self.extra_block());
            self.branch(matches, to, otherwise, self.probability(block, index))?;
            self.block = otherwise;
        }
        self.jump(default)
    }

    /// Groups the sorted cases from left to right, each cluster as long as it can be.
    fn cluster<'c>(&self, mut cases: &'c [Case]) -> Vec<Cluster<'c>> {
        let sparsity = TABLE_SPARSITY[usize::from(self.settings.for_size)];
        let is_dense = |cases: &[Case]| span(cases) <= sparsity * cases.len() as i128;
        let word = i128::from(self.dag.pointer.bits());
        let mut clusters = Vec::new();
        while !cases.is_empty() {
            let longest = |fits: &dyn Fn(&[Case]) -> bool| {
                (1..=cases.len())
                    .take_while(|&end| fits(&cases[..end]))
                    .count()
            };
            let table = match self.settings.jump_tables {
                false => 0,
                true if is_dense(cases) => cases.len(),
                true => longest(&is_dense),
            };
            let bits = longest(&|cases| span(cases) <= word && destinations(cases).len() <= 3);
            let bits_pay = bits > 0 && bits > 2 * destinations(&cases[..bits]).len();
            let (method, length) = match table >= LEAST_IN_TABLE {
                true if !bits_pay || table > bits => (Method::Table, table),
                _ if bits_pay => (Method::Bits, bits),
                _ => (Method::Compare, 1),
            };
            clusters.push(Cluster {
                cases: &cases[..length],
                method,
            });
            cases = &cases[length..];
        }
        clusters
    }

    /// Splits the clusters where the two sides are about equally likely, but never so unevenly
    /// that the tree grows deep.
    fn build_fork<'c>(
        &mut self,
        switch: &Switch,
        subtree: Subtree<'c>,
    ) -> Result<[Subtree<'c>; 2]> {
        let Subtree {
            clusters,
            bounds,
            default_probability,
            ..
        } = subtree;
        let total: f32 = clusters.iter().map(Cluster::probability).sum();
        let mut before = 0.0;
        let median = clusters.iter().take_while(|cluster| {
            before += cluster.probability();
            before <= total / 2.0
        });
        let margin = clusters.len().div_ceil(8);
        let (lower, upper) =
            clusters.split_at(median.count().clamp(margin, clusters.len() - margin));
        let (pivot, _) = upper[0].bounds();
        let value = self.node(switch.value)?;
        let less = if switch.signed {
            IntPredicate::Slt
        } else {
            IntPredicate::Ult
        };
        let is_lower = self.dag.icmp_int(less, value, pivot as i64);
        let halves = [(upper, (pivot, bounds.1)), (lower, (bounds.0, pivot - 1))].map(
            |(clusters, bounds)| Subtree {
                block: self.extra_block(),
                clusters,
                bounds,
                default_probability: default_probability / 2.0,
            },
        );
        let lower_probability =
            lower.iter().map(Cluster::probability).sum::<f32>() + default_probability / 2.0;
        self.branch(
            is_lower,
            halves[1].block,
            halves[0].block,
            share(lower_probability, total + default_probability),
        )?;
        Ok(halves)
    }

    /// Tests a few clusters in turn, the likeliest first.
    fn build_chain(&mut self, switch: &Switch, subtree: Subtree) -> Result<()> {
        let mut clusters = subtree.clusters.to_vec();
        clusters.sort_by(|first, second| second.probability().total_cmp(&first.probability()));
        let mut remaining =
            clusters.iter().map(Cluster::probability).sum::<f32>() + subtree.default_probability;
        for (index, cluster) in clusters.iter().enumerate() {
            let (low, high) = cluster.bounds();
            let is_last = index + 1 == clusters.len();
            let inside = if cluster.method == Method::Compare {
                cluster.cases[0].to
            } else {
                self.extra_block()
            };
            let outside = if is_last {
                switch.default
            } else {
                self.extra_block()
            };
            let value = self.node(switch.value)?;
            let offset = self.dag.binary_int(BinaryOp::Sub, value, low as i64);
            let is_inside = match (low, high) {
                bounds if bounds == subtree.bounds || is_last && !switch.default_is_reachable => {
                    self.dag.int(Type::I1, 1)
                }
                _ if low == high => self.dag.icmp_int(IntPredicate::Eq, value, low as i64),
                _ => self
                    .dag
                    .icmp_int(IntPredicate::Ule, offset, (high - low) as i64),
            };
            let index = (cluster.method != Method::Compare).then(|| {
                let index = self.dag.resize(offset, self.dag.pointer, false);
                self.export_word(index)
            });
            self.branch(
                is_inside,
                inside,
                outside,
                share(cluster.probability(), remaining),
            )?;
            remaining -= cluster.probability();
            if let Some(index) = index {
                self.block = inside;
                match cluster.method {
                    Method::Table => self.build_table(switch, cluster.cases, index)?,
                    _ => self.build_bit_tests(switch, cluster.cases, index)?,
                }
            }
            self.block = outside;
        }
        if clusters.is_empty() {
            self.jump(switch.default)
        } else {
            Ok(())
        }
    }

    fn build_table(&mut self, switch: &Switch, cases: &[Case], index: VReg) -> Result<()> {
        let index = self.import_word(index);
        let total: f32 = cases.iter().map(|case| case.probability).sum();
        let mut successors: Vec<(Block, f32)> = Vec::new();
        let mut numbers: FxHashMap<Block, u32> = FxHashMap::default();
        let mut number_of = |to: Block, probability: f32| {
            let number = *numbers.entry(to).or_insert(successors.len() as u32);
            successors.resize(numbers.len(), (to, 0.0));
            successors[number as usize].1 += probability;
            number
        };
        let mut entries = Vec::with_capacity(span(cases) as usize);
        for case in cases {
            let start = (case.low - cases[0].low) as usize;
            if entries.len() < start {
                entries.resize(start, number_of(switch.default, 0.0));
            }
            entries.resize(
                (case.high - cases[0].low) as usize + 1,
                number_of(case.to, share(case.probability, total)),
            );
        }
        self.machine.jump_tables.push(JumpTable {
            block: self.block,
            successors: entries,
        });
        self.end_block(
            Kind::JumpTable(self.machine.jump_tables.len() as u32 - 1),
            &[index],
            &successors,
        )
    }

    fn build_bit_tests(&mut self, switch: &Switch, cases: &[Case], index: VReg) -> Result<()> {
        let blocks = destinations(cases);
        for (number, &to) in blocks.iter().enumerate() {
            let own = cases.iter().filter(|case| case.to == to);
            let bits = own
                .flat_map(|case| case.low..=case.high)
                .fold(0u64, |bits, value| bits | 1 << (value - cases[0].low));
            let (bits, index) = (
                self.dag.int(self.dag.pointer, bits as i64),
                self.import_word(index),
            );
            let shifted = self.dag.binary(BinaryOp::LShr, bits, index);
            let is_member = self.dag.resize(shifted, Type::I1, false);
            if number + 1 == blocks.len() {
                return self.branch(is_member, to, switch.default, 0.6);
            }
            let otherwise = self.extra_block();
            self.branch(
                is_member,
                to,
                otherwise,
                1.0 / (blocks.len() - number) as f32,
            )?;
            self.block = otherwise;
        }
        Ok(())
    }
}

/// Sorts the cases, and joins those that touch and go to the same block.
fn merge_neighbours(cases: &mut Vec<Case>) {
    cases.sort_by_key(|case| case.low);
    cases.dedup_by(|next, kept| {
        let joins = next.to == kept.to && next.low == kept.high + 1;
        if joins {
            (kept.high, kept.probability) = (next.high, kept.probability + next.probability);
        }
        joins
    });
}
