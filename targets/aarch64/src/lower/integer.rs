//! Integer arithmetic, with the shifts, extensions and products that its operands can take in.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::flags::Condition;
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type};
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, Number, Read, ZERO, number};
use crate::encode::is_addend;
use crate::inst::{Extend, Shape, Shift};
use crate::table::Op::{self, *};

/// The rows of one operation, by what its last operand is.
pub(super) struct Family {
    pub shifted: Op,
    pub extended: Op,
    /// With a number, and with the opposite of one.
    pub immediate: [Op; 2],
}

const SUM: Family = Family {
    shifted: Add,
    extended: Add_ext,
    immediate: [Add_imm, Sub_imm],
};
const DIFFERENCE: Family = Family {
    shifted: Sub,
    extended: Sub_ext,
    immediate: [Sub_imm, Add_imm],
};
pub(super) const FLAGGED_SUM: Family = Family {
    shifted: Adds,
    extended: Adds_ext,
    immediate: [Adds_imm, Subs_imm],
};
pub(super) const FLAGGED_DIFFERENCE: Family = Family {
    shifted: Subs,
    extended: Subs_ext,
    immediate: [Subs_imm, Adds_imm],
};
pub(super) const COMPARISON: Family = Family {
    shifted: Cmp,
    extended: Cmp_ext,
    immediate: [Cmp_imm, Cmn_imm],
};

type Args = SmallVec<[Arg; 4]>;

impl Lower<'_, '_> {
    pub(super) fn integer(&mut self, node: Node) -> VReg {
        let shape = Shape::of(self.dag.ty(node));
        match self.dag.kind(node) {
            Kind::Binary(op) => self.binary(node, op, shape),
            Kind::Cast(CastOp::Trunc) | Kind::Widen | Kind::Cast(CastOp::ZExt | CastOp::SExt) => {
                self.resize(node)
            }
            Kind::MulHigh { signed } => {
                let factors = self.inputs::<2>(node);
                self.define(if signed { Smulh } else { Umulh }, shape, &factors)
            }
            Kind::Intrinsic(Intrinsic::Abs) => {
                let [value] = self.inputs(node);
                self.op(Cmp_imm, shape, &[value, Number(0)]);
                self.define(Cneg, shape, &[value, Number(Condition::Mi as i64)])
            }
            Kind::Intrinsic(intrinsic) => self.bit_intrinsic(node, intrinsic, shape),
            _ => self.unselectable(node),
        }
    }

    fn binary(&mut self, node: Node, op: BinaryOp, shape: Shape) -> VReg {
        let (left, right) = self.dag.pair(node);
        match op {
            BinaryOp::Add => self.add(left, right, shape),
            BinaryOp::Sub => self.subtract(left, right, shape),
            BinaryOp::Mul => self.multiply(node, shape),
            BinaryOp::UDiv | BinaryOp::SDiv => {
                let operands = self.inputs::<2>(node);
                self.define(
                    if op == BinaryOp::UDiv { Udiv } else { Sdiv },
                    shape,
                    &operands,
                )
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => self.logic(node, op, shape),
            _ => self.shift(node, op, shape),
        }
    }

    /// The value, the kind and the amount of a shift by a constant that its user can do.
    #[inline]
    pub(super) fn shifted(&self, node: Node) -> Option<(Node, Shift, u32)> {
        let shift = match self.dag.kind(node) {
            Kind::Binary(BinaryOp::Shl) => Shift::Lsl,
            Kind::Binary(BinaryOp::LShr) => Shift::Lsr,
            Kind::Binary(BinaryOp::AShr) => Shift::Asr,
            _ => return None,
        };
        let (value, amount) = self.dag.pair(node);
        self.folds(node)
            .then_some((value, shift, self.dag.as_int(amount)? as u32))
    }

    /// The value, the width and the sign of an extension that would take an instruction.
    #[inline]
    pub(super) fn extension(&self, node: Node) -> Option<(Node, u32, bool)> {
        let (value, bits, signed) = match self.dag.kind(node) {
            Kind::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
                let (value, signed) = (self.dag.operand(node, 0), op == CastOp::SExt);
                let is_loaded = matches!(self.dag.kind(value), Kind::Load(_));
                let is_free = if signed {
                    self.can_fold_load(value)
                } else {
                    is_loaded
                };
                (!is_free).then_some((value, self.dag.ty(value).bits(), signed))?
            }
            Kind::Binary(BinaryOp::And) => {
                let (value, mask) = self.dag.with_constant(node, BinaryOp::And)?;
                (mask.count_ones() == mask.trailing_ones()).then_some((
                    value,
                    mask.count_ones(),
                    false,
                ))?
            }
            _ => return None,
        };
        (matches!(bits, 8 | 16 | 32) && self.folds(node)).then_some((value, bits, signed))
    }

    /// An extension with a small shift after it, as an operand has them.
    fn extended(&self, node: Node) -> Option<(Node, i64)> {
        let (inner, amount) = match self.shifted(node) {
            Some((inner, Shift::Lsl, amount @ ..=4)) => (inner, amount),
            _ => (node, 0),
        };
        let (value, bits, signed) = self.extension(inner)?;
        Some((value, Extend::from_bits(bits, signed).by(amount)))
    }

    /// Whether the node is better off as an instruction's last operand.
    #[inline]
    pub(super) fn is_flexible(&self, node: Node) -> bool {
        self.shifted(node).is_some() || self.extension(node).is_some()
    }

    /// The register and the shift of an instruction's last operand.
    pub(super) fn shifted_input(&mut self, node: Node) -> [Arg; 2] {
        match self.shifted(node) {
            Some((value, shift, amount)) => [self.input(value), Number(shift.by(amount))],
            None => [self.input_or_zero(node), Number(0)],
        }
    }

    /// The row of `family` that suits `right`, and its operands from `left` on.
    pub(super) fn arithmetic(&mut self, family: &Family, left: Node, right: Node) -> (Op, Args) {
        if let Some(value) = self
            .dag
            .as_signed(right)
            .filter(|value| is_addend(value.unsigned_abs()))
        {
            let args = [self.input(left), Number(value.abs())];
            return (
                family.immediate[usize::from(value < 0)],
                Args::from_slice(&args),
            );
        }
        if let Some((value, extend)) = self.extended(right) {
            let args = [self.input(left), self.input(value), Number(extend)];
            return (family.extended, Args::from_slice(&args));
        }
        let (left, [right, shift]) = (self.input_or_zero(left), self.shifted_input(right));
        (family.shifted, Args::from_slice(&[left, right, shift]))
    }

    pub(super) fn add_constant(&mut self, value: VReg, constant: i64, shape: Shape) -> VReg {
        let (op, size) = (
            if constant < 0 { Sub_imm } else { Add_imm },
            constant.unsigned_abs(),
        );
        if size >= 1 << 24 {
            let constant = self.integer_constant(constant as u64 & rcc_ir::low_mask(shape.bits()));
            return self.define(Add, shape, &[Read(value), Read(constant)]);
        }
        let parts = [size & !0xfff, size & 0xfff]
            .into_iter()
            .filter(|&part| part != 0);
        parts.fold(value, |sum, part| {
            self.define(op, shape, &[Read(sum), Number(part as i64)])
        })
    }

    fn add(&mut self, left: Node, right: Node, shape: Shape) -> VReg {
        for (base, term) in [(left, right), (right, left)] {
            if let Some(flag) = self.extended_test(term, CastOp::ZExt) {
                let (base, condition) = (self.input_or_zero(base), self.test(flag));
                return self.define(Cinc, shape, &[base, Number(condition as i64)]);
            }
            if self.is_plain_product(term) {
                let base = self.input(base);
                return self.product(term, [Madd, Umaddl, Smaddl], Some(base));
            }
        }
        if let Some(constant) = self.dag.as_signed(right) {
            let value = self.register(left);
            return self.add_constant(value, constant, shape);
        }
        let swaps = self.is_flexible(left) && !self.is_flexible(right);
        let (op, args) = if swaps {
            self.arithmetic(&SUM, right, left)
        } else {
            self.arithmetic(&SUM, left, right)
        };
        self.define(op, shape, &args)
    }

    fn subtract(&mut self, left: Node, right: Node, shape: Shape) -> VReg {
        if self.is_plain_product(right) {
            let base = self.input_or_zero(left);
            return self.product(right, [Msub, Umsubl, Smsubl], Some(base));
        }
        if self.dag.as_int(left) == Some(0) {
            let value = self.shifted_input(right);
            return self.define(Neg, shape, &value);
        }
        let (op, args) = self.arithmetic(&DIFFERENCE, left, right);
        self.define(op, shape, &args)
    }

    /// The shift that makes a product from one addition.
    fn as_shifted_sum(&self, product: Node) -> Option<u32> {
        let less = self
            .dag
            .as_int(self.dag.operand(product, 1))?
            .wrapping_sub(1);
        less.is_power_of_two().then(|| less.ilog2())
    }

    fn is_plain_product(&self, node: Node) -> bool {
        self.folds_once(node, Kind::Binary(BinaryOp::Mul)) && self.as_shifted_sum(node).is_none()
    }

    fn multiply(&mut self, node: Node, shape: Shape) -> VReg {
        let Some(amount) = self.as_shifted_sum(node) else {
            return self.product(node, [Mul, Umull, Smull], None);
        };
        let [value] = self.inputs(node);
        self.define(Add, shape, &[value, value, Number(Shift::Lsl.by(amount))])
    }

    /// A node whose low word gives `factor` when it is extended.
    fn word_factor(&self, factor: Node, signed: bool) -> Option<Node> {
        match self.dag.kind(factor) {
            Kind::Cast(op @ (CastOp::ZExt | CastOp::SExt))
                if (op == CastOp::SExt) == signed && self.dag.source_type(factor) == Type::I32 =>
            {
                Some(self.dag.operand(factor, 0))
            }
            Kind::Int(value) if signed => i32::try_from(value as i64).ok().map(|_| factor),
            _ => {
                (self.dag.possible_bits(factor) >> (32 - u32::from(signed)) == 0).then_some(factor)
            }
        }
    }

    /// `ops` are for whole factors, unsigned words and signed words.
    fn product(&mut self, node: Node, ops: [Op; 3], addend: Option<Arg>) -> VReg {
        let ((left, right), shape) = (self.dag.pair(node), Shape::of(self.dag.ty(node)));
        let of_words = |signed: bool| {
            (shape == Shape::X).then_some(())?;
            Some((
                ops[1 + usize::from(signed)],
                self.word_factor(left, signed)?,
                self.word_factor(right, signed)?,
            ))
        };
        let (op, left, right) = of_words(false)
            .or_else(|| of_words(true))
            .unwrap_or((ops[0], left, right));
        let mut args = Args::from_slice(&[self.input(left), self.input(right)]);
        args.extend(addend);
        self.define(op, shape, &args)
    }

    pub(super) fn multiply_wide(&mut self, node: Node, signed: bool) {
        let factors = self.inputs::<2>(node);
        for (half, op) in self
            .dag
            .results(node)
            .zip([Mul, if signed { Smulh } else { Umulh }])
        {
            if self.is_wanted(half) {
                let register = self.define(op, Shape::X, &factors);
                self.define_as(half, register);
            }
        }
    }

    /// Adds or subtracts the limbs that are the node's operands, and leaves the last one's flags.
    pub(super) fn chain(&mut self, node: Node, adds: bool) -> SmallVec<[VReg; 4]> {
        let operands = self.dag.operands(node);
        let (left, right) = operands.split_at(operands.len() / 2);
        let shape = Shape::of(self.dag.ty(left[0]));
        let (op, args) = self.arithmetic(
            if adds {
                &FLAGGED_SUM
            } else {
                &FLAGGED_DIFFERENCE
            },
            left[0],
            right[0],
        );
        let mut limbs = SmallVec::from_slice(&[self.define(op, shape, &args)]);
        for (&left, &right) in left.iter().zip(right).skip(1) {
            let args = [self.input_or_zero(left), self.input_or_zero(right)];
            limbs.push(self.define(if adds { Adcs } else { Sbcs }, shape, &args));
        }
        limbs
    }

    pub(super) fn carry_chain(&mut self, node: Node, op: BinaryOp) {
        let limbs = self.chain(node, op == BinaryOp::Add);
        self.define_results(node, &limbs);
    }

    /// Sets the flags to unequal if a product of two `i64` overflows.
    pub(super) fn test_product(&mut self, node: Node, signed: bool) {
        let factors = self.inputs::<2>(node);
        let high = Read(self.define(if signed { Smulh } else { Umulh }, Shape::X, &factors));
        let expected = if signed {
            Read(self.define(Mul, Shape::X, &factors))
        } else {
            ZERO
        };
        self.op(Cmp, Shape::X, &[high, expected, number(Shift::Asr.by(63))]);
    }
}
