//! Comparisons and branches. Flags are never allocated: each user of a condition emits the
//! instructions that set them directly before itself.

use rcc_codegen::dag::{Kind, Node, field_of};
use rcc_codegen::flags::adjacent;
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::operands::{Opcode, immediate, read, word};
use crate::encode::is_modified_immediate;
use crate::inst::Condition::{self, *};
use crate::mnemonic::Mnemonic::*;
use crate::selected::Selected;

/// How many bytes it takes to compare with a number, roughly.
fn comparison_cost(value: u32) -> u32 {
    match value {
        0 => 0,
        1..256 => 2,
        _ if is_modified_immediate(value) || is_modified_immediate(value.wrapping_neg()) => 4,
        _ => 6,
    }
}

impl Lower<'_, '_> {
    /// Whether the node's value arises in the flags.
    pub(super) fn is_test(&self, node: Node) -> bool {
        matches!(
            self.dag.kind(node),
            Kind::ICmp(_) | Kind::FCmp(_) | Kind::Overflow { .. } | Kind::WideLess { .. }
        )
    }

    /// Sets the flags, and gives the condition that holds if the `i1` is true.
    pub(super) fn test(&mut self, node: Node) -> Condition {
        let operands = self.dag.operands(node);
        match self.dag.kind(node) {
            Kind::ICmp(predicate) => self.compare(predicate, operands[0], operands[1]),
            Kind::FCmp(predicate) => self.compare_floats(predicate, operands[0], operands[1]),
            Kind::Overflow { op, signed } => {
                self.chain(op == BinaryOp::Add, &operands[..1], &operands[1..], true);
                Condition::of_overflow(op, signed)
            }
            Kind::WideLess { signed } => {
                let (left, right) = operands.split_at(operands.len() / 2);
                self.chain(false, left, right, true);
                if signed { Lt } else { Lo }
            }
            Kind::Cast(CastOp::Trunc) if !self.is_wanted(node) => {
                self.test_bits(operands[0], 1).inverse()
            }
            Kind::Binary(BinaryOp::Xor)
                if self.as_word(operands[1]) == Some(1) && !self.is_wanted(node) =>
            {
                let flag = self.input(operands[0]);
                self.op(Cmp, &[flag, immediate(0)]);
                Eq
            }
            _ => {
                let flag = self.input(node);
                self.op(Cmp, &[flag, immediate(0)]);
                Ne
            }
        }
    }

    pub(super) fn compare(
        &mut self,
        predicate: IntPredicate,
        left: Node,
        right: Node,
    ) -> Condition {
        if let Some(value) = self.as_word(right) {
            return self.compare_with_word(predicate, left, right, value);
        }
        let swaps = self.ordered(left, right).0 != left;
        let (predicate, left, right) = if swaps {
            (predicate.swapped(), right, left)
        } else {
            (predicate, left, right)
        };
        let operands = [self.input(left), self.flexible(right)];
        self.op(Cmp, &operands);
        predicate.into()
    }

    fn compare_with_word(
        &mut self,
        predicate: IntPredicate,
        left: Node,
        right: Node,
        value: u32,
    ) -> Condition {
        if value == 0
            && predicate.is_equality()
            && let Some(is_zero) = self.test_masked(left)
        {
            return if predicate == IntPredicate::Eq {
                is_zero
            } else {
                is_zero.inverse()
            };
        }
        let cheaper = adjacent(predicate, (value as i32).into(), 32)
            .map(|(predicate, next)| (predicate, next as u32))
            .filter(|&(_, next)| comparison_cost(next) < comparison_cost(value));
        let (predicate, value) = cheaper.unwrap_or((predicate, value));
        let (left, negated) = (self.input(left), value.wrapping_neg());
        match value {
            // Two bytes in low registers, where `cmn` and `cmp` take four.
            _ if (1..8).contains(&negated) && self.target.for_size => {
                self.define(Opcode::setting_flags(Add), &[left, immediate(negated)]);
            }
            _ if is_modified_immediate(value) => self.op(Cmp, &[left, immediate(value)]),
            _ if is_modified_immediate(negated) => self.op(Cmn, &[left, immediate(negated)]),
            _ => {
                let right = self.input(right);
                self.op(Cmp, &[left, right]);
            }
        }
        // These leave out the overflow flag, so that an earlier instruction's flags can serve.
        match (predicate, value) {
            (IntPredicate::Slt, 0) => Mi,
            (IntPredicate::Sge, 0) => Pl,
            _ => predicate.into(),
        }
    }

    /// If the node is an `and` that is only there to be tested, the condition that it is zero.
    fn test_masked(&mut self, node: Node) -> Option<Condition> {
        self.is_lone_mask(node).then_some(())?;
        let (left, right) = self.dag.pair(node);
        if let Some(mask) = self.as_word(right) {
            return Some(self.test_bits(left, mask));
        }
        let (left, right) = self.ordered(left, right);
        let operands = [self.input(left), self.flexible(right)];
        self.op(Tst, &operands);
        Some(Eq)
    }

    fn is_lone_mask(&self, node: Node) -> bool {
        self.dag.kind(node) == Kind::Binary(BinaryOp::And)
            && self.has_one_use(node)
            && !self.is_extension(node)
    }

    /// Whether a mask only extends a narrow value, which may well need no instruction.
    fn is_extension(&self, node: Node) -> bool {
        self.with_constant(node, BinaryOp::And)
            .is_some_and(|(value, mask)| {
                self.dag.kind(value) == Kind::Widen
                    && mask.count_ones() == self.dag.ty(self.dag.operand(value, 0)).bits()
            })
    }

    /// The condition that `value & mask` is zero.
    fn test_bits(&mut self, value: Node, mask: u32) -> Condition {
        let (value, is_immediate) = (self.input(value), is_modified_immediate(mask));
        // A shift takes two bytes in low registers, and needs no constant.
        let field = field_of(mask).filter(|_| self.target.for_size || !is_immediate);
        let (name, amount, is_zero) = match field {
            Some((lowest @ ..31, 1)) => (Lsl, 31 - lowest, Pl),
            Some((0, width @ ..32)) => (Lsl, 32 - width, Eq),
            Some((lowest @ 1.., width)) if lowest + width == 32 => (Lsr, lowest, Eq),
            _ if is_modified_immediate(!mask) && !is_immediate => (Bic, !mask, Eq),
            _ => {
                let mask = if is_immediate {
                    immediate(mask)
                } else {
                    read(self.word_constant(mask))
                };
                self.op(Tst, &[value, mask]);
                return Eq;
            }
        };
        self.define(Opcode::setting_flags(name), &[value, immediate(amount)]);
        is_zero
    }

    fn compare_floats(&mut self, predicate: FloatPredicate, left: Node, right: Node) -> Condition {
        let ty = self.dag.ty(left);
        let is_zero =
            matches!(self.dag.kind(right), Kind::Float(bits) if bits << (65 - ty.bits()) == 0);
        let operands = [
            self.input(left),
            if is_zero {
                immediate(0)
            } else {
                self.input(right)
            },
        ];
        self.op(Opcode::typed(Vcmp, super::float::data(ty)), &operands);
        self.op(Vmrs, &[word("APSR_nzcv"), word("fpscr")]);
        predicate.into()
    }

    /// The integer that a condition compares with zero, and whether it holds if that is zero.
    fn zero_test(&self, node: Node) -> Option<(Node, bool)> {
        match self.dag.kind(node) {
            Kind::ICmp(predicate) if predicate.is_equality() => {
                let (value, zero) = self.dag.pair(node);
                (self.as_word(zero) == Some(0) && !self.is_lone_mask(value))
                    .then_some((value, predicate == IntPredicate::Eq))
            }
            Kind::Cast(CastOp::Trunc) => {
                let whole = self.dag.operand(node, 0);
                (self.dag.ty(whole) == Type::I32 && self.dag.possible_bits(whole) <= 1)
                    .then_some((whole, false))
            }
            Kind::Binary(BinaryOp::Xor)
                if let Some((flag, 1)) = self.with_constant(node, BinaryOp::Xor) =>
            {
                Some((flag, true))
            }
            _ => (!self.is_test(node)).then_some((node, false)),
        }
    }

    pub(super) fn branch(&mut self, node: Node) {
        let condition = self.dag.operand(node, 0);
        if let Some((value, is_zero)) = self.zero_test(condition) {
            let operand = Operand::reg_use(self.register(value));
            return self.emit_as(
                Role::Branch,
                Selected::BranchIfZero(is_zero),
                &[operand],
                PRegSet::empty(),
            );
        }
        let condition = self.test(condition);
        self.emit_as(
            Role::Branch,
            Selected::Branch(condition),
            &[],
            PRegSet::empty(),
        );
    }

    /// The 0 or 1 of a comparison.
    pub(super) fn flag_value(&mut self, node: Node) -> VReg {
        let result = match (self.zero_test(node), self.dag.kind(node)) {
            (Some((value, true)), _) => {
                let value = self.input(value);
                let zeros = self.define(Clz, &[value]);
                self.define(Lsr, &[read(zeros), immediate(5)])
            }
            (Some((value, false)), _) => {
                let value = self.register(value);
                self.op(Cmp, &[read(value), immediate(0)]);
                self.update(Opcode::from(Mov).when(Ne), value, &[immediate(1)])
            }
            (_, Kind::ICmp(IntPredicate::Slt))
                if self.as_word(self.dag.operand(node, 1)) == Some(0) =>
            {
                let [value] = self.inputs(node);
                self.define(Lsr, &[value, immediate(31)])
            }
            _ => {
                let (zero, condition) = (self.define(Mov, &[immediate(0)]), self.test(node));
                self.update(Opcode::from(Mov).when(condition), zero, &[immediate(1)])
            }
        };
        self.machine.limit_width(result, 1);
        result
    }
}
