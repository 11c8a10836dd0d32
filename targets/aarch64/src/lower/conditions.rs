//! Comparisons and branches. Flags are never allocated: each user of a condition emits the
//! instructions that set them directly before itself.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::flags::{Condition, adjacent};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::bits::holdable_mask;
use super::integer::COMPARISON;
use super::operands::{Number, number};
use crate::encode::{Branch, is_addend};
use crate::inst::{Shape, Shift};
use crate::selected::Selected;
use crate::table::Op::*;

/// The most comparisons that are chained after a first.
const LONGEST_CHAIN: u32 = 6;

impl Lower<'_, '_> {
    /// Whether the `i1` arises in the flags.
    pub(super) fn is_test(&self, node: Node) -> bool {
        self.is_test_within(node, LONGEST_CHAIN)
    }

    fn is_test_within(&self, node: Node, depth: u32) -> bool {
        match self.dag.kind(node) {
            Kind::ICmp(_) | Kind::FCmp(_) | Kind::Overflow { .. } | Kind::WideLess { .. } => true,
            _ => self.chained(node, depth).is_some(),
        }
    }

    /// For an `and` or `or` of tests: the one to make first, and the comparison that follows it.
    fn chained(&self, node: Node, depth: u32) -> Option<(Node, Node)> {
        let is_logic = matches!(
            self.dag.kind(node),
            Kind::Binary(BinaryOp::And | BinaryOp::Or)
        );
        let (left, right) = (is_logic && depth > 0).then(|| self.dag.pair(node))?;
        let follows = |last: Node| matches!(self.dag.kind(last), Kind::ICmp(_) | Kind::FCmp(_));
        let (first, last) = if follows(right) && !self.is_mask_test(right) {
            (left, right)
        } else {
            (right, left)
        };
        (follows(last)
            && self.folds(first)
            && self.folds(last)
            && self.is_test_within(first, depth - 1))
        .then_some((first, last))
    }

    /// The test that the node extends with `op`, if its user can make it.
    pub(super) fn extended_test(&self, node: Node, op: CastOp) -> Option<Node> {
        let flag = (self.dag.kind(node) == Kind::Cast(op)).then(|| self.dag.operand(node, 0))?;
        (self.dag.ty(flag) == Type::I1 && self.is_test(flag) && self.has_one_use(flag))
            .then_some(flag)
    }

    /// Sets the flags, and gives the condition that holds if the `i1` is true.
    pub(super) fn test(&mut self, node: Node) -> Condition {
        let operands = self.dag.operands(node);
        match self.dag.kind(node) {
            Kind::ICmp(predicate) => self.compare(predicate, operands[0], operands[1]),
            Kind::FCmp(predicate) => self.compare_floats(predicate, node),
            Kind::Overflow {
                op: BinaryOp::Mul,
                signed,
            } => {
                self.test_product(node, signed);
                Condition::Ne
            }
            Kind::Overflow { op, signed } => {
                self.chain(node, op == BinaryOp::Add);
                Condition::of_overflow(op, signed)
            }
            Kind::WideLess { signed } => {
                self.chain(node, false);
                if signed { Condition::Lt } else { Condition::Lo }
            }
            _ if let Some((first, last)) = self.chained(node, LONGEST_CHAIN) => {
                self.test_chain(node, first, last)
            }
            _ if let Some(opposite) = self.complement(node) => self.test(opposite).inverse(),
            kind => {
                let is_low_bit = kind == Kind::Cast(CastOp::Trunc) && self.folds(node);
                let flag = self.input(if is_low_bit { operands[0] } else { node });
                self.op(Tst_imm, Shape::W, &[flag, Number(1)]);
                Condition::Ne
            }
        }
    }

    /// The last comparison is made only if the first leaves the outcome open.
    fn test_chain(&mut self, node: Node, first: Node, last: Node) -> Condition {
        let is_or = self.dag.kind(node) == Kind::Binary(BinaryOp::Or);
        let so_far = self.test(first);
        let (left, right) = self.dag.pair(last);
        let small = self
            .dag
            .as_signed(right)
            .filter(|value| value.unsigned_abs() < 32);
        let (op, second, condition) = match (self.dag.kind(last), small) {
            (Kind::ICmp(predicate), Some(value)) => (
                if value < 0 { Ccmn_imm } else { Ccmp_imm },
                Number(value.abs()),
                predicate.into(),
            ),
            (Kind::ICmp(predicate), None) => (Ccmp, self.input(right), predicate.into()),
            (Kind::FCmp(predicate), _) => (Fccmp, self.input(right), Condition::from(predicate)),
            _ => self.unselectable(last),
        };
        let (open, settled) = if is_or {
            (so_far.inverse(), condition)
        } else {
            (so_far, condition.inverse())
        };
        let args = [
            self.input(left),
            second,
            number(settled.satisfying_flags()),
            Number(open as i64),
        ];
        self.op(op, Shape::of(self.dag.ty(left)), &args);
        condition
    }

    /// Whether the node compares an `and` with zero that is only there for that.
    fn is_mask_test(&self, node: Node) -> bool {
        matches!(self.dag.kind(node), Kind::ICmp(predicate) if predicate.is_equality())
            && self.dag.as_int(self.dag.operand(node, 1)) == Some(0)
            && self.tested_mask(self.dag.operand(node, 0)).is_some()
    }

    /// The `and` of a value that is zero exactly if that is, and that nothing else needs.
    fn tested_mask(&self, mut node: Node) -> Option<Node> {
        if self.folds_once(node, Kind::Cast(CastOp::ZExt)) {
            node = self.dag.operand(node, 0);
            self.dag.with_constant(node, BinaryOp::And)?;
        }
        self.folds_once(node, Kind::Binary(BinaryOp::And))
            .then_some(node)
    }

    fn compare(&mut self, predicate: IntPredicate, left: Node, right: Node) -> Condition {
        let shape = Shape::of(self.dag.ty(left));
        let constant = self.dag.as_signed(right);
        if let Some(mask) = self
            .tested_mask(left)
            .filter(|_| constant == Some(0) && predicate.is_equality())
        {
            self.test_mask(mask, shape);
            return predicate.into();
        }
        let next = constant
            .filter(|value| !is_addend(value.unsigned_abs()))
            .and_then(|value| adjacent(predicate, value, shape.bits()));
        if let Some((predicate, value)) = next.filter(|next| is_addend(next.1.unsigned_abs())) {
            let args = [self.input(left), Number(value.abs())];
            self.op(COMPARISON.immediate[usize::from(value < 0)], shape, &args);
            return predicate.into();
        }
        let swaps = constant.is_none() && self.is_flexible(left) && !self.is_flexible(right);
        let (predicate, left, right) = if swaps {
            (predicate.swapped(), right, left)
        } else {
            (predicate, left, right)
        };
        let (op, args) = self.arithmetic(&COMPARISON, left, right);
        self.op(op, shape, &args);
        predicate.into()
    }

    fn test_mask(&mut self, mask: Node, shape: Shape) {
        let (left, right) = self.dag.pair(mask);
        let value = self.input(left);
        match self
            .dag
            .as_int(right)
            .and_then(|bits| holdable_mask(bits, shape.bits()))
        {
            Some(bits) => self.op(Tst_imm, shape, &[value, Number(bits as i64)]),
            None => {
                let [other, shift] = self.shifted_input(right);
                self.op(Tst, Shape::of(self.dag.ty(mask)), &[value, other, shift]);
            }
        }
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, node: Node) -> Condition {
        let (left, right) = self.dag.pair(node);
        let (shape, left) = (Shape::of(self.dag.ty(left)), self.input(left));
        match self.dag.kind(right) {
            Kind::Float(0) => self.op(Fcmp_zero, shape, &[left, Number(0)]),
            _ => {
                let right = self.input(right);
                self.op(Fcmp, shape, &[left, right]);
            }
        }
        predicate.into()
    }

    /// A branch on one bit of `value`, or on the bit of another value that it is a copy of.
    fn on_bit(&self, value: Node, bit: u32, unless: bool) -> (Node, Branch) {
        let (value, bit) = match (self.dag.kind(value), self.shifted(value)) {
            (Kind::Cast(CastOp::SExt), _) if self.folds(value) => (
                self.dag.operand(value, 0),
                bit.min(self.dag.source_type(value).bits() - 1),
            ),
            (_, Some((whole, Shift::Lsr, amount))) if bit + amount < self.dag.ty(value).bits() => {
                (whole, bit + amount)
            }
            _ => (value, bit),
        };
        (
            value,
            Branch::IfClear {
                register: 0,
                bit: bit as u8,
                unless,
            },
        )
    }

    /// The branch that needs no flags for a condition, and the value that it looks at.
    fn direct_branch(&self, node: Node) -> Option<(Node, Branch)> {
        use IntPredicate::*;
        let Kind::ICmp(predicate) = self.dag.kind(node) else {
            return match self.dag.kind(node) {
                _ if self.is_test(node) => None,
                _ if let Some(opposite) = self.complement(node) => self
                    .direct_branch(opposite)
                    .map(|(value, branch)| (value, branch.inverse())),
                Kind::Cast(CastOp::Trunc) if self.folds(node) => {
                    Some(self.on_bit(self.dag.operand(node, 0), 0, true))
                }
                _ => Some((
                    node,
                    Branch::IfZero {
                        register: 0,
                        shape: Shape::W,
                        unless: true,
                    },
                )),
            };
        };
        let (value, constant) = self.dag.pair(node);
        let (shape, unless) = (Shape::of(self.dag.ty(value)), predicate == Ne);
        match (predicate, self.dag.as_signed(constant)?) {
            (Slt, 0) | (Sle, -1) => Some(self.on_bit(value, shape.bits() - 1, true)),
            (Sge, 0) | (Sgt, -1) => Some(self.on_bit(value, shape.bits() - 1, false)),
            (Eq | Ne, 0) => match self.tested_mask(value) {
                Some(mask) => {
                    let (value, bits) = self.dag.with_constant(mask, BinaryOp::And)?;
                    bits.is_power_of_two()
                        .then(|| self.on_bit(value, bits.ilog2(), unless))
                }
                None => Some((
                    value,
                    Branch::IfZero {
                        register: 0,
                        shape,
                        unless,
                    },
                )),
            },
            _ => None,
        }
    }

    pub(super) fn branch(&mut self, node: Node) {
        let condition = self.dag.operand(node, 0);
        let (operand, branch) = match self.direct_branch(condition) {
            Some((value, branch)) => (Some(Operand::reg_use(self.register(value))), branch),
            None => (None, Branch::If(self.test(condition))),
        };
        self.emit_as(
            Role::Branch,
            Selected::Branch(branch),
            operand.as_slice(),
            PRegSet::empty(),
        );
    }

    /// The 0 or 1 of a test.
    pub(super) fn flag_value(&mut self, node: Node) -> VReg {
        let is_sign = self.dag.kind(node) == Kind::ICmp(IntPredicate::Slt)
            && self.dag.as_int(self.dag.operand(node, 1)) == Some(0);
        let result = if is_sign {
            let ([value], shape) = (self.inputs(node), Shape::of(self.dag.source_type(node)));
            self.define(Lsr_imm, shape, &[value, number(shape.bits() - 1)])
        } else {
            let condition = self.test(node);
            self.define(Cset, Shape::W, &[Number(condition as i64)])
        };
        self.machine.limit_width(result, 1);
        result
    }
}
