//! Arithmetic on vectors of any shape: chunk by chunk where the target can, else lane by lane.

use rcc_ir::{BinaryOp, CastOp, IntPredicate, Intrinsic, Type};

use super::Form;
use super::masked::Request;
use crate::dag::{Dag, Kind, Node, Nodes, int_like};

impl Dag<'_> {
    pub(super) fn legalise_vector(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        use BinaryOp::{And, Or, Xor};
        let first = operands[0];
        match kind {
            _ if let Some(widened) = self.legalise_widened(kind, ty, operands) => widened,
            Kind::BuildVector => self.build_illegal_vector(ty, operands),
            Kind::ExtractLane(lane) => self.extract_from_illegal(first, lane),
            Kind::InsertLane(lane) => self.insert_into_illegal(first, lane, operands[1]),
            Kind::Shuffle(mask) => self.shuffle_illegal(ty, mask, first, operands[1]),
            Kind::LoadLanes(_)
            | Kind::StoreLanes(_)
            | Kind::Intrinsic(Intrinsic::ActiveLaneMask) => self.expand(kind, ty, operands),
            Kind::Intrinsic(_) if !ty.is_vector() => self.expand(kind, ty, operands),
            _ if let Some(bitwise) = self.as_bitwise(kind, operands) => bitwise,
            Kind::Widen | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                self.resize_vector(kind, first, ty)
            }
            Kind::Cast(op) => self
                .by_chunks(kind, ty, operands)
                .unwrap_or_else(|| self.convert_vector(op, first, ty)),
            Kind::Binary(op @ (And | Or | Xor)) if matches!(self.form(ty), Form::Mask(_)) => {
                let [left, right] = [first, operands[1]].map(|side| self.mask_lanes(side));
                let right = self.resize_mask(right, self.ty(left));
                let wide = self.binary(op, left, right);
                self.bundle(ty, &[wide])
            }
            Kind::ICmp(_) | Kind::FCmp(_)
                if self.is_packed(self.ty(first)) && !self.is_predicate(ty) =>
            {
                match self.by_chunks(kind, int_like(self.ty(first)), operands) {
                    Some(wide) => self.bundle(ty, &[wide]),
                    None => self.unroll(kind, ty, operands),
                }
            }
            Kind::Overflow { .. }
            | Kind::Intrinsic(
                Intrinsic::FpToSiSat | Intrinsic::FpToUiSat | Intrinsic::SCmp | Intrinsic::UCmp,
            ) if self.is_packed(self.ty(first)) => self.expand(kind, ty, operands),
            Kind::Select if self.is_packed(ty) && !self.is_predicate(self.ty(first)) => {
                let mask = self.resize(first, int_like(ty), true);
                let chosen = self.by_chunks(kind, ty, &[mask, operands[1], operands[2]]);
                chosen.unwrap_or_else(|| self.unroll(kind, ty, operands))
            }
            Kind::Select if self.is_mask(ty) => self.blend_bits(first, operands[1], operands[2]),
            _ => self
                .by_chunks(kind, ty, operands)
                .unwrap_or_else(|| self.unroll(kind, ty, operands)),
        }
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

    pub(super) fn expand_vector(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        let from = self.ty(operands[0]);
        if (self.is_legal_type(ty) && self.is_legal_type(from))
            && (self.is_predicate(ty) || self.is_predicate(from))
            && let Some(expanded) = self.expand_predicate(kind, ty, operands)
        {
            return Some(expanded);
        }
        Some(match (kind, operands) {
            (Kind::LoadLanes(access) | Kind::StoreLanes(access), _) => {
                self.legalise_lane_access(Request::new(self, access, ty, operands))
            }
            (Kind::Intrinsic(Intrinsic::ActiveLaneMask), &[first, count]) => {
                self.active_lanes(ty, first, count)
            }
            (Kind::Widen | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), &[value]) => {
                self.resize_vector(kind, value, ty)
            }
            (Kind::Cast(op), &[value]) if op != CastOp::Bitcast => {
                self.convert_vector(op, value, ty)
            }
            (Kind::Shuffle(mask), &[left, right]) if from != ty => {
                self.shuffle_illegal(ty, mask, left, right)
            }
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
                self.reduce(kind, Kind::reduction_step(intrinsic)?, vector)
            }
            // Reductions with a starting value are those that keep their order.
            (Kind::Intrinsic(intrinsic), &[start, vector]) => {
                self.reduce_in_order(Kind::reduction_step(intrinsic)?, start, vector, 0)
            }
            _ => return None,
        })
    }

    pub(super) fn blend_bits(&mut self, mask: Node, if_set: Node, if_clear: Node) -> Node {
        let inverse = self.not(mask);
        let kept = self.binary(BinaryOp::And, mask, if_set);
        let other = self.binary(BinaryOp::And, inverse, if_clear);
        self.binary(BinaryOp::Or, kept, other)
    }

    /// Folds the vector in halves for as long as it has them, or until the target can take over.
    fn reduce(&mut self, kind: Kind, step: Kind, mut vector: Node) -> Node {
        if self.is_mask(self.ty(vector)) {
            return self.reduce_mask(step, vector);
        }
        while self.is_packed(self.ty(vector)) && self.ty(vector).lanes().is_multiple_of(2) {
            let half = self.ty(vector).lanes() as i32 / 2;
            let halves = [0..half, half..2 * half].map(|lanes| self.shuffle(vector, vector, lanes));
            let ty = self.ty(halves[0]);
            vector = self.node(step, ty, &halves);
            if self.is_legal_type(ty) {
                return self.node(kind, ty.scalar(), &[vector]);
            }
        }
        let start = self.lane(vector, 0);
        self.reduce_in_order(step, start, vector, 1)
    }

    fn reduce_mask(&mut self, step: Kind, mask: Node) -> Node {
        let bits = self.bitcast(mask, Type::int(self.ty(mask).lanes()));
        match step {
            Kind::Binary(BinaryOp::Add | BinaryOp::Xor) => {
                let count = self.intrinsic(Intrinsic::Ctpop, &[bits]);
                self.cast(CastOp::Trunc, count, Type::I1)
            }
            Kind::Binary(BinaryOp::Or) | Kind::Intrinsic(Intrinsic::UMax | Intrinsic::SMin) => {
                self.icmp_int(IntPredicate::Ne, bits, 0)
            }
            _ => self.icmp_int(IntPredicate::Eq, bits, -1),
        }
    }

    /// Adds up the [`Kind::SumLanes`] or [`Kind::SumProducts`] of each chunk.
    pub(super) fn sum_by_chunks(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let from = self.ty(operands[0]);
        let (each, (limb, count)) = (self.chunk_lanes(from), self.member_types(ty));
        let mut total = self.int(ty, 0);
        for index in 0..from.lanes().div_ceil(each) {
            let mut chunks: Nodes = operands.iter().map(|&x| self.member(x, index)).collect();
            chunks[0] = self.clear_lanes_from(chunks[0], from.lanes() - index * each);
            let limbs = match count {
                1 => Nodes::from_slice(&[self.intern(kind, limb, &chunks)]),
                _ => self.tuple(kind, &[limb; 2], &chunks),
            };
            let sum = self.join(ty, &limbs);
            total = if index == 0 {
                sum
            } else {
                self.binary(BinaryOp::Add, total, sum)
            };
        }
        total
    }

    fn reduce_in_order(&mut self, step: Kind, start: Node, vector: Node, first_lane: u32) -> Node {
        (first_lane..self.ty(vector).lanes()).fold(start, |total, lane| {
            let next = self.lane(vector, lane);
            self.node(step, self.ty(total), &[total, next])
        })
    }
}
