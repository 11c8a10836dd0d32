//! Selects, minima and maxima, as conditional instructions; and saturation.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, EntityRef, IntPredicate, Intrinsic, Type};
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Lower;
use super::calls::float_move;
use super::operands::{Given, Opcode, immediate, read, word};
use crate::encode::is_modified_immediate;
use crate::features::Features;
use crate::inst::{Bank, Condition, Shift};
use crate::mnemonic::Mnemonic::*;

/// The most selects that share one comparison.
const MOST_SHARING: usize = 4;

impl Lower<'_, '_> {
    /// Selects a `select`, and with it those right before it that have the same condition, as the
    /// limbs of a wide one do.
    pub(super) fn choice(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        let mut group = SmallVec::<[Node; MOST_SHARING]>::from_elem(node, 1);
        for earlier in (0..node.index())
            .rev()
            .take(MOST_SHARING - 1)
            .map(Node::new)
        {
            let is_alike = dag.kind(earlier) == Kind::Select
                && dag.operand(earlier, 0) == dag.operand(node, 0);
            if !is_alike || !self.is_wanted(earlier) {
                break;
            }
            group.push(earlier);
        }
        let condition = self.test(dag.operand(node, 0));
        for &earlier in group[1..].iter().rev() {
            let result = self.choose(condition, dag.operand(earlier, 1), dag.operand(earlier, 2));
            self.define_as(earlier, result);
            self.extras().done.push(earlier);
        }
        self.choose(condition, dag.operand(node, 1), dag.operand(node, 2))
    }

    /// The operation of an arm that one conditional instruction can compute in place of a move.
    fn computable(&self, arm: Node) -> Option<BinaryOp> {
        use BinaryOp::*;
        match self.dag.kind(arm) {
            Kind::Binary(op @ (Add | Sub | And | Or | Xor | Shl | LShr | AShr))
                if self.has_one_use(arm) =>
            {
                let (left, right) = self.dag.pair(arm);
                let is_cheap = |operand: Node| {
                    self.as_word(operand)
                        .is_none_or(|value| value < 256 || op == Add)
                };
                let is_plain = |operand: Node| self.dag.kind(operand) != Kind::Binary(Mul);
                [left, right]
                    .into_iter()
                    .all(|operand| is_cheap(operand) && is_plain(operand))
                    .then_some(op)
            }
            _ => None,
        }
    }

    /// How much is saved by making this arm the conditional instruction.
    fn gain(&self, arm: Node) -> u32 {
        match self.as_word(arm) {
            Some(value) => u32::from(
                is_modified_immediate(value) || is_modified_immediate(!value) || value <= 0xffff,
            ),
            None => 2 * u32::from(self.computable(arm).is_some()),
        }
    }

    pub(super) fn choose(&mut self, condition: Condition, if_true: Node, if_false: Node) -> VReg {
        // The other arm's register is overwritten, which needs a copy if it has further users.
        let rank = |arm: Node| (self.gain(arm), !self.has_one_use(arm));
        let (condition, arm, otherwise) = match rank(if_false) > rank(if_true) {
            true => (condition.inverse(), if_false, if_true),
            false => (condition, if_true, if_false),
        };
        let old = self.view(otherwise);
        if old.bank != Bank::Core {
            let source = self.input(arm);
            return self.update(float_move(old.bank).when(condition), old, &[source]);
        }
        if let Some(op) = self.computable(arm) {
            let simple = self.simple(arm, op);
            return self.update(
                Opcode::from(simple.name).when(condition),
                old,
                &simple.sources,
            );
        }
        let (name, source) = match self.as_word(arm) {
            Some(value) if is_modified_immediate(value) || value <= 0xffff => {
                (Mov, immediate(value))
            }
            Some(value) if is_modified_immediate(!value) => (Mvn, immediate(!value)),
            _ if self.has(Features::V8_1M) => {
                let sources = [self.input(arm), Given::Read(old), word(condition.keyword())];
                return self.define(Csel, &sources);
            }
            _ => (Mov, self.input(arm)),
        };
        self.update(Opcode::from(name).when(condition), old, &[source])
    }

    /// The value that a minimum of a maximum clamps, the width of the result and whether it is signed.
    pub(super) fn as_saturation(&self, node: Node) -> Option<(Node, u32, bool)> {
        let bound = |node: Node, which: Intrinsic| {
            (self.dag.kind(node) == Kind::Intrinsic(which) && self.dag.ty(node) == Type::I32)
                .then_some(())?;
            let (value, bound) = self.dag.pair(node);
            Some((value, self.as_word(bound)?))
        };
        let (value, lowest, highest) =
            match (bound(node, Intrinsic::SMin), bound(node, Intrinsic::SMax)) {
                (Some((inner, highest)), _) => {
                    bound(inner, Intrinsic::SMax).map(|(value, lowest)| (value, lowest, highest))?
                }
                (_, Some((inner, lowest))) => bound(inner, Intrinsic::SMin)
                    .map(|(value, highest)| (value, lowest, highest))?,
                // What is not negative has the same minimum, signed or not.
                _ => {
                    let (inner, highest) = bound(node, Intrinsic::UMin)?;
                    bound(inner, Intrinsic::SMax)
                        .filter(|&(_, lowest)| lowest == 0)
                        .map(|(value, _)| (value, 0, highest))?
                }
            };
        (highest < 1 << 31 && (highest + 1).is_power_of_two()).then_some(())?;
        match lowest {
            0 => Some((value, highest.count_ones(), false)),
            _ => (lowest == !highest).then_some((value, highest.count_ones() + 1, true)),
        }
    }

    /// `ssat` or `usat`, which can shift their operand first.
    pub(super) fn saturate(&mut self, value: Node, width: u32, signed: bool) -> VReg {
        let source = match self.as_shift(value).filter(|_| self.folds(value)) {
            Some((source, shift @ (Shift::Lsl | Shift::Asr), amount)) => {
                Given::Shifted(self.register(source), shift, amount)
            }
            _ => self.input(value),
        };
        self.define(
            if signed { Ssat } else { Usat },
            &[immediate(width), source],
        )
    }

    pub(super) fn extreme(&mut self, node: Node, which: Intrinsic) -> VReg {
        if let Some((value, width, signed)) = self.as_saturation(node) {
            return self.saturate(value, width, signed);
        }
        let (left, right) = self.dag.pair(node);
        let predicate = match (which, self.as_word(right)) {
            (Intrinsic::SMin | Intrinsic::SMax, Some(0)) => {
                let value = self.register(left);
                let name = if which == Intrinsic::SMin { And } else { Bic };
                return self.define(name, &[read(value), Given::Shifted(value, Shift::Asr, 31)]);
            }
            (Intrinsic::SMin, _) => IntPredicate::Slt,
            (Intrinsic::SMax, _) => IntPredicate::Sgt,
            (Intrinsic::UMin, _) => IntPredicate::Ult,
            _ => IntPredicate::Ugt,
        };
        // Each operand is used twice here, so neither may be folded into either use.
        let (value, bound) = (
            self.register(left),
            self.as_word(right)
                .filter(|&bound| is_modified_immediate(bound)),
        );
        let other = bound.map_or_else(|| self.input(right), immediate);
        self.op(Cmp, &[read(value), other]);
        let loses = Condition::from(predicate.swapped());
        match other {
            Given::Read(other) if self.has_one_use(right) && !self.has_one_use(left) => self
                .update(
                    Opcode::from(Mov).when(loses.inverse()),
                    other,
                    &[read(value)],
                ),
            _ => self.update(Opcode::from(Mov).when(loses), value, &[other]),
        }
    }
}
