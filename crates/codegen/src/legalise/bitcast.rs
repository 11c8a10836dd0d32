//! Bit casts between types that are held in different forms.

use rcc_ir::{BinaryOp, Type};

use crate::dag::{Dag, Kind, Node, Nodes, int_like};

impl Dag<'_> {
    pub(super) fn legalise_bitcast(&mut self, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        if self.is_packed(from) && self.is_packed(ty) {
            return self.memberwise(ty, &[value], |dag, chunk, old| dag.bitcast(old[0], chunk));
        }
        if from.is_vector() && ty.is_vector() && from.lanes() == ty.lanes() {
            return self.unroll(Kind::Cast(rcc_ir::CastOp::Bitcast), ty, &[value]);
        }
        let in_bytes = |ty: Type| ty.scalar_bits().is_multiple_of(8);
        match (from.is_vector(), ty.is_vector()) {
            (true, false) if ty.is_int() => self.vector_to_integer(value, ty),
            (false, true) if from.is_int() => self.integer_to_vector(value, ty),
            (false, false) => self.bitcast_scalar(value, ty),
            _ if ty.bits() > Type::MAX_INT_BITS
                || ty.bits() > 64 && in_bytes(ty) && in_bytes(from) =>
            {
                self.bitcast_in_memory(value, ty)
            }
            _ => {
                let bits = self.bitcast(value, Type::int(ty.bits()));
                // The combiner would make one cast of the two again.
                match ty.is_vector() && !self.is_legal_type(ty) {
                    true => self.integer_to_vector(bits, ty),
                    false => self.bitcast(bits, ty),
                }
            }
        }
    }

    pub(super) fn bitcast_in_memory(&mut self, value: Node, ty: Type) -> Node {
        let (address, memory) =
            self.temporary(u64::from(ty.bits().div_ceil(8)).next_power_of_two());
        self.store(value, address, memory);
        self.load(ty, address, memory)
    }

    fn vector_to_integer(&mut self, vector: Node, ty: Type) -> Node {
        let from = self.ty(vector);
        let mut pieces = Nodes::new();
        let mut piece_bits = from.scalar_bits();
        if self.is_mask(from) {
            let wide = if self.is_predicate(from) {
                vector
            } else {
                self.mask_lanes(vector)
            };
            piece_bits = self.member_types(self.ty(wide)).0.lanes();
            for chunk in self.members(wide) {
                pieces.push(self.sign_bits(chunk));
            }
        } else if self.is_packed(from) {
            let (limb, count) = self.member_types(ty);
            let chunks = self.members(vector);
            let chunk_bits = self.ty(chunks[0]).bits();
            for first in (0..count).map(|index| index * limb.bits()) {
                pieces.push(self.piece_of(
                    chunks[(first / chunk_bits) as usize],
                    limb,
                    first % chunk_bits,
                ));
            }
            return self.join(ty, &pieces);
        } else {
            for index in 0..from.lanes() {
                let lane = self.lane(vector, index);
                pieces.push(self.to_int(lane));
            }
        }
        let mut result = self.int(ty, 0);
        for (index, piece) in (0..).zip(pieces) {
            let wide = self.resize(piece, ty, false);
            let placed = self.binary_int(BinaryOp::Shl, wide, index * piece_bits);
            result = self.binary(BinaryOp::Or, result, placed);
        }
        result
    }

    fn integer_to_vector(&mut self, integer: Node, ty: Type) -> Node {
        if let Some(mask) = self.integer_to_mask(integer, ty) {
            return mask;
        }
        if !self.is_packed(ty) {
            let lanes = (0..ty.lanes()).map(|lane| {
                let bits = self.piece_of(integer, int_like(ty.scalar()), lane * ty.scalar_bits());
                self.bitcast(bits, ty.scalar())
            });
            let lanes: Nodes = lanes.collect();
            return self.node(Kind::BuildVector, ty, &lanes);
        }
        let (chunk, _) = self.member_types(ty);
        let limbs = self.members(integer);
        let limb = self.ty(limbs[0]);
        let (per_chunk, padding) = (chunk.bits() / limb.bits(), self.undef(limb));
        let mut chunks = Nodes::new();
        for group in limbs.chunks(per_chunk as usize) {
            let mut lanes = Nodes::from_slice(group);
            lanes.resize(per_chunk as usize, padding);
            let built = self.node(Kind::BuildVector, limb.vector(per_chunk), &lanes);
            chunks.push(self.bitcast(built, chunk));
        }
        self.join(ty, &chunks)
    }
}
