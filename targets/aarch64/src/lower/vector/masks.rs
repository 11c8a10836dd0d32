//! Comparisons of lanes, and selects by their masks.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, FloatPredicate, IntPredicate};
use regalloc2::VReg;

use crate::inst::Shape;
use crate::lower::Lower;
use crate::lower::operands::Number;
use crate::table::Op::{self, *};

impl Lower<'_, '_> {
    /// `with_zero` is the instruction for a second operand of zeros, if there is one.
    fn mask(&mut self, node: Node, op: Op, swaps: bool, with_zero: Option<Op>) -> VReg {
        let ((left, right), shape) = (self.dag.pair(node), Shape::of(self.dag.ty(node)));
        let left = self.input(left);
        if let Some(op) = with_zero.filter(|_| self.dag.is_zeros(right)) {
            return self.define(op, shape, &[left, Number(0)]);
        }
        let right = self.input(right);
        self.define(
            op,
            shape,
            &if swaps { [right, left] } else { [left, right] },
        )
    }

    pub(super) fn compare_lanes(&mut self, node: Node, predicate: IntPredicate) -> VReg {
        use IntPredicate::*;
        let (op, with_zero) = match predicate {
            Ne => return self.test_lanes(node),
            Eq => (Cmeq, Some(Cmeq_zero)),
            Sgt => (Cmgt, Some(Cmgt_zero)),
            Sge => (Cmge, Some(Cmge_zero)),
            Slt => (Cmgt, Some(Cmlt_zero)),
            Sle => (Cmge, Some(Cmle_zero)),
            Ugt | Ult => (Cmhi, None),
            Uge | Ule => (Cmhs, None),
        };
        self.mask(
            node,
            op,
            matches!(predicate, Slt | Sle | Ult | Ule),
            with_zero,
        )
    }

    /// The lanes that are not zero.
    fn test_lanes(&mut self, node: Node) -> VReg {
        let value = self.dag.operand(node, 0);
        let operands = match self.dag.kind(value) {
            Kind::Binary(BinaryOp::And) => self.inputs(value),
            _ => [self.input(value); 2],
        };
        self.define(Cmtst, Shape::of(self.dag.ty(node)), &operands)
    }

    pub(super) fn compare_float_lanes(&mut self, node: Node, predicate: FloatPredicate) -> VReg {
        use FloatPredicate::*;
        let (op, with_zero) = match predicate {
            Oeq => (Fcmeq, Fcmeq_zero),
            Ogt => (Fcmgt, Fcmgt_zero),
            Oge => (Fcmge, Fcmge_zero),
            Olt => (Fcmgt, Fcmlt_zero),
            Ole => (Fcmge, Fcmle_zero),
            _ => self.unselectable(node),
        };
        self.mask(node, op, matches!(predicate, Olt | Ole), Some(with_zero))
    }

    pub(super) fn blend(&mut self, node: Node) -> VReg {
        let (bytes, &[mask, yes, no]) = (
            Shape::of(self.dag.ty(node)).bytes(),
            self.dag.operands(node),
        ) else {
            self.unselectable(node)
        };
        let (op, operands) = match (self.dag.is_zeros(yes), self.dag.is_zeros(no)) {
            (_, true) => (And_v, [yes, mask]),
            (true, _) => (Bic_v, [no, mask]),
            // The instruction overwrites one of the three, which had best be needed no more.
            _ => {
                let (op, old, rest) = if self.has_one_use(mask) {
                    (Bsl, mask, [yes, no])
                } else {
                    (Bit, no, [yes, mask])
                };
                let (old, rest) = (self.source(old), rest.map(|operand| self.input(operand)));
                return self.update(op, bytes, old, &rest);
            }
        };
        let operands = operands.map(|operand| self.input(operand));
        self.define(op, bytes, &operands)
    }
}
