//! Arithmetic on vectors of any shape: chunk by chunk where the target can, else lane by lane.

use rcc_ir::{BinaryOp, CastOp, IntPredicate, Intrinsic, Type};

use super::Form;
use crate::dag::{Dag, Kind, Node, Nodes, int_like};
use crate::target::Action;

/// The operation that a reduction repeats.
fn reduction_step(intrinsic: Intrinsic) -> Option<Kind> {
    use Intrinsic::*;
    Some(match intrinsic {
        ReduceAdd => Kind::Binary(BinaryOp::Add),
        ReduceMul => Kind::Binary(BinaryOp::Mul),
        ReduceAnd => Kind::Binary(BinaryOp::And),
        ReduceOr => Kind::Binary(BinaryOp::Or),
        ReduceXor => Kind::Binary(BinaryOp::Xor),
        ReduceFAdd => Kind::Binary(BinaryOp::FAdd),
        ReduceFMul => Kind::Binary(BinaryOp::FMul),
        ReduceSMin => Kind::Intrinsic(SMin),
        ReduceSMax => Kind::Intrinsic(SMax),
        ReduceUMin => Kind::Intrinsic(UMin),
        ReduceUMax => Kind::Intrinsic(UMax),
        ReduceFMin => Kind::Intrinsic(MinNum),
        ReduceFMax => Kind::Intrinsic(MaxNum),
        ReduceFMinimum => Kind::Intrinsic(Minimum),
        ReduceFMaximum => Kind::Intrinsic(Maximum),
        _ => return None,
    })
}

impl Dag<'_> {
    pub(super) fn legalise_vector(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        use BinaryOp::{And, Or, Xor};
        let first = operands[0];
        match kind {
            Kind::BuildVector => self.build_illegal_vector(ty, operands),
            Kind::ExtractLane(lane) => self.extract_from_illegal(first, lane),
            Kind::InsertLane(lane) => self.insert_into_illegal(first, lane, operands[1]),
            Kind::Shuffle(mask) => self.shuffle_illegal(ty, mask, first, operands[1]),
            Kind::Intrinsic(_) if !ty.is_vector() => self.expand(kind, ty, operands),
            Kind::Widen | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                self.resize_vector(kind, first, ty)
            }
            Kind::Binary(op @ (And | Or | Xor)) if matches!(self.form(ty), Form::Mask(_)) => {
                let [left, right] = [first, operands[1]].map(|side| self.mask_lanes(side));
                let right = self.resize(right, self.ty(left), true);
                let wide = self.binary(op, left, right);
                self.bundle(ty, &[wide])
            }
            Kind::ICmp(_) | Kind::FCmp(_) if self.is_packed(self.ty(first)) => {
                match self.by_chunks(kind, int_like(self.ty(first)), operands) {
                    Some(wide) => self.bundle(ty, &[wide]),
                    None => self.unroll(kind, ty, operands),
                }
            }
            Kind::Overflow { .. } if self.is_packed(self.ty(first)) => {
                self.expand(kind, ty, operands)
            }
            Kind::Select if self.is_packed(ty) => {
                let mask = self.resize(first, int_like(ty), true);
                let chosen = self.by_chunks(kind, ty, &[mask, operands[1], operands[2]]);
                chosen.unwrap_or_else(|| self.unroll(kind, ty, operands))
            }
            Kind::Select if matches!(self.form(ty), Form::Mask(_)) => {
                self.blend_bits(first, operands[1], operands[2])
            }
            _ => self
                .by_chunks(kind, ty, operands)
                .unwrap_or_else(|| self.unroll(kind, ty, operands)),
        }
    }

    /// Does a lane-wise operation on each chunk; `None` if the chunks do not line up, or if the
    /// target would unroll it and so compute the spare lanes too.
    fn by_chunks(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        let lines_up =
            |other: Type| self.is_packed(other) && other.scalar_bits() == ty.scalar_bits();
        let mut vectors = operands
            .iter()
            .map(|&operand| self.ty(operand))
            .filter(|other| other.is_vector());
        if !lines_up(ty) || !vectors.all(lines_up) {
            return None;
        }
        let (chunk, count) = self.member_types(ty);
        let mut chunks = Nodes::new();
        for index in 0..count {
            let of_chunk = |dag: &mut Self, operand: Node| match dag.ty(operand).is_vector() {
                true => dag.member(operand, index),
                false => operand,
            };
            let parts: Nodes = operands
                .iter()
                .map(|&operand| of_chunk(self, operand))
                .collect();
            let simpler = self.combine(kind, chunk, &parts);
            if simpler.is_none() && self.target.action(self, kind, chunk, &parts) == Action::Unroll
            {
                return None;
            }
            chunks.push(simpler.unwrap_or_else(|| self.node(kind, chunk, &parts)));
        }
        Some(self.join(ty, &chunks))
    }

    /// Does a lane-wise operation on each lane. Scalar operands go to every lane.
    pub(super) fn unroll(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let mut lanes = Nodes::new();
        for lane in 0..ty.lanes() {
            let of_lane = |dag: &mut Self, operand: Node| match dag.ty(operand).is_vector() {
                true => dag.lane(operand, lane),
                false => operand,
            };
            let scalars: Nodes = operands
                .iter()
                .map(|&operand| of_lane(self, operand))
                .collect();
            lanes.push(self.node(kind, ty.scalar(), &scalars));
        }
        self.node(Kind::BuildVector, ty, &lanes)
    }

    fn resize_vector(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        let is_mask = |dag: &Self, ty: Type| matches!(dag.form(ty), Form::Mask(_));
        if is_mask(self, from) && self.is_packed(ty) {
            let wide = self.mask_lanes(value);
            let mask = self.resize(wide, ty, true);
            if kind == Kind::Cast(CastOp::ZExt) {
                self.binary_int(BinaryOp::And, mask, 1)
            } else {
                mask
            }
        } else if self.is_packed(from) && is_mask(self, ty) {
            let bit = self.binary_int(BinaryOp::And, value, 1);
            let wide = self.negate(bit);
            self.bundle(ty, &[wide])
        } else if self.is_packed(from) && self.is_packed(ty) && 2 * ty.lanes() <= Type::MAX_LANES {
            self.resize_lanes(kind, value, ty)
        } else {
            self.unroll(kind, ty, &[value])
        }
    }

    pub(super) fn expand_vector(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        Some(match (kind, operands) {
            (Kind::Select, &[mask, if_true, if_false]) if self.ty(mask).is_vector() => {
                let [if_true, if_false] = [if_true, if_false].map(|arm| self.to_int(arm));
                let bits = self.blend_bits(mask, if_true, if_false);
                self.bitcast(bits, ty)
            }
            (Kind::Shuffle(mask), &[left, right]) => {
                let mask = self.mask(mask).to_vec();
                self.shuffle_by_lanes(ty, &mask, left, right)
            }
            (Kind::Intrinsic(intrinsic), &[vector]) => {
                self.reduce(reduction_step(intrinsic)?, vector)
            }
            // Reductions with a starting value are those that keep their order.
            (Kind::Intrinsic(intrinsic), &[start, vector]) => {
                self.reduce_in_order(reduction_step(intrinsic)?, start, vector, 0)
            }
            _ => return None,
        })
    }

    fn blend_bits(&mut self, mask: Node, if_set: Node, if_clear: Node) -> Node {
        let inverse = self.not(mask);
        let kept = self.binary(BinaryOp::And, mask, if_set);
        let other = self.binary(BinaryOp::And, inverse, if_clear);
        self.binary(BinaryOp::Or, kept, other)
    }

    /// Folds the vector in halves for as long as it has them.
    fn reduce(&mut self, step: Kind, mut vector: Node) -> Node {
        let ty = self.ty(vector);
        if let (Form::Mask(_), Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or))) =
            (self.form(ty), step)
        {
            let bits = self.bitcast(vector, Type::int(ty.lanes()));
            return match op {
                BinaryOp::And => self.icmp_int(IntPredicate::Eq, bits, -1),
                _ => self.icmp_int(IntPredicate::Ne, bits, 0),
            };
        }
        while self.is_packed(self.ty(vector)) && self.ty(vector).lanes().is_multiple_of(2) {
            let half = self.ty(vector).lanes() as i32 / 2;
            let halves = [0..half, half..2 * half].map(|lanes| self.shuffle(vector, vector, lanes));
            vector = self.node(step, self.ty(halves[0]), &halves);
        }
        let start = self.lane(vector, 0);
        self.reduce_in_order(step, start, vector, 1)
    }

    fn reduce_in_order(&mut self, step: Kind, start: Node, vector: Node, first_lane: u32) -> Node {
        (first_lane..self.ty(vector).lanes()).fold(start, |total, lane| {
            let next = self.lane(vector, lane);
            self.node(step, self.ty(total), &[total, next])
        })
    }
}
