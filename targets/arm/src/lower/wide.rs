//! Integers of several words: carry chains, long multiply-accumulates and shifts.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::BinaryOp;
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Given, Opcode, immediate, read};
use crate::encode::is_modified_immediate;
use crate::inst::Condition;
use crate::mnemonic::Mnemonic::{self, *};

impl Lower<'_, '_> {
    pub(super) fn carry_chain(&mut self, node: Node, op: BinaryOp) {
        let operands = self.dag.operands(node);
        let (left, right) = operands.split_at(operands.len() / 2);
        let is_sum = op == BinaryOp::Add;
        let accumulated = is_sum.then(|| {
            self.accumulate_long(node, left, right)
                .or_else(|| self.accumulate_long(node, right, left))
        });
        if let Some(Some(halves)) = accumulated {
            return self.define_results(node, &halves);
        }
        let limbs = self.chain(is_sum, left, right, false);
        self.define_results(node, &limbs);
    }

    /// Adds or subtracts limb by limb. With `keeps_flags`, they are those of the whole result.
    pub(super) fn chain(
        &mut self,
        is_sum: bool,
        left: &[Node],
        right: &[Node],
        keeps_flags: bool,
    ) -> SmallVec<[VReg; 4]> {
        let mut limbs = SmallVec::new();
        for (index, (&a, &b)) in left.iter().zip(right).enumerate() {
            let (a, b) = if is_sum { self.ordered(a, b) } else { (a, b) };
            let names = if index == 0 { [Sub, Add] } else { [Sbc, Adc] };
            // The opposite instruction gives the same carry, from the negative or the inverse.
            let opposite = self
                .as_word(b)
                .filter(|&value| !is_modified_immediate(value) || value == u32::MAX);
            let opposite = opposite.map(|value| {
                if index == 0 {
                    value.wrapping_neg()
                } else {
                    !value
                }
            });
            let (name, sources) = match opposite.filter(|&value| is_modified_immediate(value)) {
                Some(value) => (
                    names[usize::from(!is_sum)],
                    [self.input(a), immediate(value)],
                ),
                None if index == 0
                    && !is_sum
                    && self.as_word(a).is_some_and(is_modified_immediate) =>
                {
                    (Rsb, [self.input(b), self.flexible(a)])
                }
                None => (
                    names[usize::from(is_sum)],
                    [self.input(a), self.flexible(b)],
                ),
            };
            let sets_flags = keeps_flags || index + 1 < left.len();
            let opcode = if sets_flags {
                Opcode::setting_flags(name)
            } else {
                name.into()
            };
            limbs.push(self.define(opcode, &sources));
        }
        limbs
    }

    /// `smlal` and its kin, where `term` is a product that is only there to be added.
    fn accumulate_long(&mut self, node: Node, sum: &[Node], term: &[Node]) -> Option<[VReg; 2]> {
        let &[low, high] = term else { return None };
        if let Some(words) = self.accumulate_lanes(self.dag.results(node).next()?, sum, term) {
            return Some([words[0], words[1]]);
        }
        let (name, factors) = self
            .long_term(low, high)
            .or_else(|| self.extended_term(low, high))?;
        let sum = [self.register(sum[0]), self.register(sum[1])];
        Some(self.update_pair(name, sum, &factors))
    }

    fn long_term(&mut self, low: Node, high: Node) -> Option<(Mnemonic, [Given; 2])> {
        let dag = self.dag;
        ((dag.kind(low), dag.kind(high)) == (Kind::Result(0), Kind::Result(1))).then_some(())?;
        let product = dag.operand(low, 0);
        let Kind::MulWide { signed } = dag.kind(product) else {
            return None;
        };
        (dag.operand(high, 0) == product && self.has_one_use(low) && self.has_one_use(high))
            .then_some(())?;
        let (left, right) = dag.pair(product);
        let halves = signed
            .then(|| self.by_halves(LONG_BY_HALVES, left, right))
            .flatten();
        Some(halves.unwrap_or_else(|| (if signed { Smlal } else { Umlal }, self.inputs(product))))
    }

    /// The sign extension of a product of halfwords, which cannot overflow.
    fn extended_term(&mut self, low: Node, high: Node) -> Option<(Mnemonic, [Given; 2])> {
        let is_extension = self.with_constant(high, BinaryOp::AShr) == Some((low, 31));
        (is_extension && self.dag.kind(low) == Kind::Binary(BinaryOp::Mul) && !self.is_wanted(low))
            .then_some(())?;
        let (left, right) = self.dag.pair(low);
        self.by_halves(LONG_BY_HALVES, left, right)
    }

    /// Emits an instruction that changes its first two operands, which hold `old` before.
    pub(super) fn update_pair(
        &mut self,
        opcode: impl Into<Opcode>,
        old: [VReg; 2],
        sources: &[Given],
    ) -> [VReg; 2] {
        let new = [self.fresh(), self.fresh()];
        let mut given: SmallVec<[Given; 6]> = (0..2)
            .map(|index| Given::Update(new[index].into(), old[index]))
            .collect();
        given.extend_from_slice(sources);
        self.op(opcode, &given);
        new
    }

    /// A shift by a register gives zero from 32 to 255, so the words that do not count fall away.
    pub(super) fn double_shift(&mut self, node: Node, op: BinaryOp) {
        let [low, high, amount] = self.inputs(node);
        // Bits flow from the `outer` word into the `inner`.
        let (outer, inner, forwards, backwards) = match op {
            BinaryOp::Shl => (low, high, Lsl, Lsr),
            _ => (high, low, Lsr, Lsl),
        };
        let rest = self.define(Rsb, &[amount, immediate(32)]);
        let incoming = self.define(backwards, &[outer, read(rest)]);
        let own = self.define(forwards, &[inner, amount]);
        let near = self.define(Orr, &[read(own), read(incoming)]);
        let outer_shift = if op == BinaryOp::AShr { Asr } else { forwards };
        let excess = self.define(Opcode::setting_flags(Sub), &[amount, immediate(32)]);
        let far = Opcode::from(outer_shift).when(Condition::Pl);
        let inner = self.update(far, near, &[outer, read(excess)]);
        let outer = self.define(outer_shift, &[outer, amount]);
        let halves = if op == BinaryOp::Shl {
            [outer, inner]
        } else {
            [inner, outer]
        };
        self.define_results(node, &halves);
    }
}

const LONG_BY_HALVES: [Mnemonic; 4] = [Smlalbb, Smlalbt, Smlaltb, Smlaltt];
