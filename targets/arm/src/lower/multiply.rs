//! Products, and sums of products.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, Type};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Given, read, write};
use crate::features::Features;
use crate::inst::Shift;
use crate::mnemonic::Mnemonic::{self, *};

/// The instruction that multiplies by `factor` with one shifted operand, and the shift.
fn by_shifting(factor: u32) -> Option<(Mnemonic, u8)> {
    let ways = [
        (Add, factor.wrapping_sub(1)),
        (Rsb, factor.wrapping_add(1)),
        (Sub, 1u32.wrapping_sub(factor)),
    ];
    let (name, power) = ways
        .into_iter()
        .find(|&(_, power)| power > 1 && power.is_power_of_two())?;
    Some((name, power.ilog2() as u8))
}

impl Lower<'_, '_> {
    /// The register that has a signed factor as one of its halves, and whether that is the top.
    fn half(&self, node: Node) -> Option<(Node, bool)> {
        if let Some((source, 16)) = self.with_constant(node, BinaryOp::AShr) {
            return Some(match self.with_constant(source, BinaryOp::Shl) {
                Some((inner, 16)) => (inner, false),
                _ => (source, true),
            });
        }
        if self.dag.kind(node) == Kind::Cast(CastOp::SExt)
            && self.dag.ty(self.dag.operand(node, 0)) == Type::I16
        {
            let narrow = self.dag.operand(node, 0);
            let whole = (self.dag.kind(narrow) == Kind::Cast(CastOp::Trunc))
                .then(|| self.dag.operand(narrow, 0));
            return Some(match whole.and_then(|whole| self.as_shift(whole)) {
                Some((source, Shift::Lsr | Shift::Asr, 16)) => (source, true),
                _ => (narrow, false),
            });
        }
        (self.signed_width(node) <= 16).then_some((node, false))
    }

    /// Of four instructions for the bottom or top of each factor, the one that fits, and its factors.
    pub(super) fn by_halves(
        &mut self,
        names: [Mnemonic; 4],
        left: Node,
        right: Node,
    ) -> Option<(Mnemonic, [Given; 2])> {
        self.has(Features::DSP).then_some(())?;
        let (left, right) = (self.half(left)?, self.half(right)?);
        let name = names[2 * usize::from(left.1) + usize::from(right.1)];
        Some((name, [self.input(left.0), self.input(right.0)]))
    }

    pub(super) fn multiply(&mut self, left: Node, right: Node) -> VReg {
        if let Some((name, amount)) = self.as_word(right).and_then(by_shifting) {
            let value = self.register(left);
            return self.define(
                name,
                &[read(value), Given::Shifted(value, Shift::Lsl, amount)],
            );
        }
        let (name, factors) = self
            .by_halves([Smulbb, Smulbt, Smultb, Smultt], left, right)
            .unwrap_or_else(|| (Mul, [self.input(left), self.input(right)]));
        self.define(name, &factors)
    }

    /// The factors of a product that is only there to be added, and takes a multiplication.
    fn lone_product(&self, node: Node) -> Option<(Node, Node)> {
        (self.dag.kind(node) == Kind::Binary(BinaryOp::Mul) && self.has_one_use(node))
            .then_some(())?;
        let (left, right) = self.dag.pair(node);
        self.as_word(right)
            .and_then(by_shifting)
            .is_none()
            .then_some((left, right))
    }

    /// The factors, if the node is the upper half of a signed product whose lower half is unused.
    fn lone_high_product(&self, node: Node) -> Option<(Node, Node)> {
        (self.has_one_use(node) && self.has(Features::DSP)).then_some(())?;
        let product = match self.dag.kind(node) {
            Kind::MulHigh { signed: true } => node,
            Kind::Result(1) => Some(self.dag.operand(node, 0)).filter(|&tuple| {
                self.dag.kind(tuple) == Kind::MulWide { signed: true } && self.has_one_use(tuple)
            })?,
            _ => return None,
        };
        Some(self.dag.pair(product))
    }

    pub(super) fn accumulate(&mut self, sum: Node, term: Node) -> Option<VReg> {
        self.as_word(sum).is_none().then_some(())?;
        let (name, [left, right]) = match self.lone_high_product(term) {
            Some((left, right)) => (Smmla, [self.input(left), self.input(right)]),
            None => {
                let (left, right) = self.lone_product(term)?;
                self.by_halves([Smlabb, Smlabt, Smlatb, Smlatt], left, right)
                    .unwrap_or_else(|| (Mla, [self.input(left), self.input(right)]))
            }
        };
        let sum = self.input(sum);
        Some(self.define(name, &[left, right, sum]))
    }

    pub(super) fn multiply_subtract(&mut self, difference: Node, term: Node) -> Option<VReg> {
        let (left, right) = self
            .lone_product(term)
            .filter(|_| self.as_word(difference).is_none())?;
        let sources = [left, right, difference].map(|node| self.input(node));
        Some(self.define(Mls, &sources))
    }

    /// Both halves of a product, or the upper twice if that is all that is wanted.
    fn long_product(&mut self, node: Node, signed: bool, wants_low: bool) -> [VReg; 2] {
        let [left, right] = self.inputs(node);
        if signed && !wants_low && self.has(Features::DSP) {
            return [self.define(Smmul, &[left, right]); 2];
        }
        let halves = [self.fresh(), self.fresh()];
        self.op(
            if signed { Smull } else { Umull },
            &[write(halves[0]), write(halves[1]), left, right],
        );
        halves
    }

    pub(super) fn multiply_high(&mut self, node: Node, signed: bool) -> VReg {
        self.long_product(node, signed, false)[1]
    }

    pub(super) fn multiply_wide(&mut self, node: Node, signed: bool) {
        let wants_low = self
            .dag
            .results(node)
            .next()
            .is_some_and(|low| self.is_wanted(low));
        let halves = self.long_product(node, signed, wants_low);
        self.define_results(node, &halves);
    }
}
