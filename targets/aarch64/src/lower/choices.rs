//! Selects on one condition, with the increments, inversions and negations that they can take in.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, Type};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Number, Read, ZERO};
use crate::inst::Shape;
use crate::table::Op::{self, *};

impl Lower<'_, '_> {
    pub(super) fn choice(&mut self, node: Node) -> VReg {
        let (ty, &[flag, yes, no]) = (self.dag.ty(node), self.dag.operands(node)) else {
            self.unselectable(node)
        };
        if ty.bits() == 128 {
            return self.choose_whole_register(flag, yes, no);
        }
        if !ty.is_int() {
            let args = [
                self.input(yes),
                self.input(no),
                Number(self.test(flag) as i64),
            ];
            return self.define(Fcsel, Shape::scalar(ty.bits().max(32)), &args);
        }
        let swaps = self.changed_arm(no).is_none() && self.changed_arm(yes).is_some();
        let (kept, other) = if swaps { (no, yes) } else { (yes, no) };
        let (op, other) = self.changed_arm(other).unwrap_or((Csel, Some(other)));
        let [kept, other] =
            [Some(kept), other].map(|arm| arm.map_or(ZERO, |arm| self.input_or_zero(arm)));
        let condition = self.test(flag);
        let condition = if swaps {
            condition.inverse()
        } else {
            condition
        };
        self.define(op, Shape::of(ty), &[kept, other, Number(condition as i64)])
    }

    /// The instruction that makes an arm from another value, or from zero.
    fn changed_arm(&self, arm: Node) -> Option<(Op, Option<Node>)> {
        if self.dag.as_int(arm) == Some(1) {
            return Some((Csinc, None));
        }
        (self.dag.ty(arm) != Type::I1).then_some(())?;
        Some(match self.dag.kind(arm) {
            Kind::Int(_) if self.dag.as_signed(arm) == Some(-1) => (Csinv, None),
            _ if !self.folds(arm) => return None,
            _ if let Some((value, 1)) = self.dag.with_constant(arm, BinaryOp::Add) => {
                (Csinc, Some(value))
            }
            Kind::Binary(BinaryOp::Sub) if self.dag.as_int(self.dag.operand(arm, 0)) == Some(0) => {
                (Csneg, Some(self.dag.operand(arm, 1)))
            }
            _ => (Csinv, Some(self.complement(arm)?)),
        })
    }

    fn choose_whole_register(&mut self, flag: Node, yes: Node, no: Node) -> VReg {
        let condition = self.test(flag);
        let bits = self.define(Csetm, Shape::W, &[Number(condition as i64)]);
        let mask = self.define(Dup, Shape::S4, &[Read(bits)]);
        let arms = [self.input(yes), self.input(no)];
        self.update(Bsl, Shape::B16, mask, &arms)
    }
}
