//! Arithmetic and logic on lanes of integers.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, Intrinsic};
use regalloc2::VReg;

use crate::inst::Shape;
use crate::lower::Lower;
use crate::lower::operands::{Number, Read};
use crate::table::Op::{self, *};

/// The one instruction that takes two vectors and does `kind` on each pair of lanes.
fn lanewise(kind: Kind) -> Option<Op> {
    use Intrinsic as I;
    Some(match kind {
        Kind::Binary(BinaryOp::Add) => Add_v,
        Kind::Binary(BinaryOp::Sub) => Sub_v,
        Kind::Binary(BinaryOp::Mul) => Mul_v,
        Kind::Intrinsic(I::SMin) => Smin,
        Kind::Intrinsic(I::SMax) => Smax,
        Kind::Intrinsic(I::UMin) => Umin,
        Kind::Intrinsic(I::UMax) => Umax,
        Kind::Intrinsic(I::SAddSat) => Sqadd,
        Kind::Intrinsic(I::UAddSat) => Uqadd,
        Kind::Intrinsic(I::SSubSat) => Sqsub,
        Kind::Intrinsic(I::USubSat) => Uqsub,
        Kind::AbsDiff { signed } => [Uabd, Sabd][usize::from(signed)],
        Kind::Average { signed, rounds_up } => {
            [[Uhadd, Urhadd], [Shadd, Srhadd]][usize::from(signed)][usize::from(rounds_up)]
        }
        _ => return None,
    })
}

impl Lower<'_, '_> {
    pub(super) fn integer_lanes(&mut self, node: Node, shape: Shape) -> VReg {
        match self.dag.kind(node) {
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) => {
                self.lane_logic(node, op, shape.bytes())
            }
            Kind::Binary(op) if op.is_shift() => self.shift_lanes(node, op, shape),
            Kind::Binary(op) if let Some(result) = self.fused_lanes(node, op, shape) => result,
            kind if let Some(op) = lanewise(kind) => {
                let operands = self.inputs::<2>(node);
                self.define(op, shape, &operands)
            }
            Kind::Intrinsic(intrinsic) => self.lane_intrinsic(node, intrinsic, shape),
            _ => self.unselectable(node),
        }
    }

    /// An addition, subtraction or multiplication that takes in one of its operands.
    fn fused_lanes(&mut self, node: Node, op: BinaryOp, shape: Shape) -> Option<VReg> {
        let (left, right) = self.dag.pair(node);
        let subtracts = op == BinaryOp::Sub;
        if subtracts && self.dag.is_zeros(left) {
            let value = self.input(right);
            return Some(self.define(Neg_v, shape, &[value]));
        }
        if op == BinaryOp::Mul {
            return self.long_operation([Umull_v, Smull_v], None, left, right);
        }
        let orders = [(left, right), (right, left)];
        let orders = &orders[..if subtracts { 1 } else { 2 }];
        let [long, wide] = if subtracts {
            [[Usubl, Ssubl], [Usubw, Ssubw]]
        } else {
            [[Uaddl, Saddl], [Uaddw, Saddw]]
        };
        (orders
            .iter()
            .find_map(|&(total, term)| self.accumulate(total, term, subtracts, shape)))
        .or_else(|| self.long_operation(long, None, left, right))
        .or_else(|| {
            orders
                .iter()
                .find_map(|&(total, term)| self.wide_operation(wide, total, term))
        })
    }

    fn accumulate(
        &mut self,
        total: Node,
        term: Node,
        subtracts: bool,
        shape: Shape,
    ) -> Option<VReg> {
        let op = match self.dag.kind(term) {
            Kind::Binary(op) if self.has_one_use(term) => op,
            _ => return None,
        };
        let (left, right) = self.dag.pair(term);
        let (op, last) = match (op, self.dag.as_splat(right)) {
            (BinaryOp::Mul, _) => {
                let long = if subtracts {
                    [Umlsl, Smlsl]
                } else {
                    [Umlal, Smlal]
                };
                if let Some(result) = self.long_operation(long, Some(total), left, right) {
                    return Some(result);
                }
                (if subtracts { Mls } else { Mla }, self.input(right))
            }
            (BinaryOp::LShr, Some(amount)) if !subtracts => (Usra, Number(amount as i64)),
            (BinaryOp::AShr, Some(amount)) if !subtracts => (Ssra, Number(amount as i64)),
            _ => return None,
        };
        let (total, first) = (self.source(total), self.input(left));
        Some(self.update(op, shape, total, &[first, last]))
    }

    fn lane_logic(&mut self, node: Node, op: BinaryOp, bytes: Shape) -> VReg {
        let (left, right) = self.dag.pair(node);
        if let Some(value) = self.dag.inverted(node) {
            let value = self.input(value);
            return self.define(Mvn_v, bytes, &[value]);
        }
        let (plain, inverting) = match op {
            BinaryOp::And => (And_v, Some(Bic_v)),
            BinaryOp::Or => (Orr_v, Some(Orn_v)),
            _ => (Eor_v, None),
        };
        let (op, first, second) =
            match (inverting, self.dag.inverted(left), self.dag.inverted(right)) {
                (Some(op), _, Some(value)) => (op, left, value),
                (Some(op), Some(value), _) => (op, right, value),
                _ => (plain, left, right),
            };
        let operands = [self.input(first), self.input(second)];
        self.define(op, bytes, &operands)
    }

    /// A shift by a register goes left, or right where the amount is negative.
    fn shift_lanes(&mut self, node: Node, op: BinaryOp, shape: Shape) -> VReg {
        let (value, amounts) = self.dag.pair(node);
        let [immediate, variable] = match op {
            BinaryOp::Shl => [Shl, Ushl],
            BinaryOp::LShr => [Ushr, Ushl],
            _ => [Sshr, Sshl],
        };
        if let Some(amount) = self.dag.as_splat(amounts) {
            let args = [self.input(value), Number(amount as i64)];
            return self.define(immediate, shape, &args);
        }
        let [value, mut amounts] = self.inputs(node);
        if op != BinaryOp::Shl {
            amounts = Read(self.define(Neg_v, shape, &[amounts]));
        }
        self.define(variable, shape, &[value, amounts])
    }

    fn lane_intrinsic(&mut self, node: Node, intrinsic: Intrinsic, shape: Shape) -> VReg {
        let ([value], bytes) = (self.inputs(node), shape.bytes());
        let swap =
            (shape.size().checked_sub(1)).map(|size| [Rev16_v, Rev32_v, Rev64][size as usize]);
        match (intrinsic, swap) {
            (Intrinsic::Abs, _) => self.define(Abs, shape, &[value]),
            (Intrinsic::Ctlz, _) => self.define(Clz_v, shape, &[value]),
            (Intrinsic::Bswap, Some(swap)) => self.define(swap, bytes, &[value]),
            (Intrinsic::BitReverse, _) => {
                let reversed = self.define(Rbit_v, bytes, &[value]);
                swap.map_or(reversed, |swap| self.define(swap, bytes, &[Read(reversed)]))
            }
            (Intrinsic::Ctpop, _) => {
                (0..shape.size()).fold(self.define(Cnt, bytes, &[value]), |counts, size| {
                    self.define(
                        Uaddlp,
                        Shape::vector(8 << size, shape.bits()),
                        &[Read(counts)],
                    )
                })
            }
            _ => self.unselectable(node),
        }
    }
}
