//! Cutting vectors into legal pieces of any size, and putting the results together again.
//!
//! The legal vectors of one element have every power of two of lanes, from the fewest to the most.
//! A piece with fewer lanes than any of them lies in the low lanes of the narrowest.

use rcc_ir::{BinaryOp, Type};

use crate::dag::{Dag, Kind, Node, Nodes};
use crate::target::Action;

impl Dag<'_> {
    /// The type of a piece of `ty`, which is packed or a predicate.
    pub(super) fn piece_type(&self, ty: Type, lanes: u32) -> Type {
        self.vector_for(ty.scalar(), lanes).unwrap_or(ty)
    }

    pub(super) fn chunk_lanes(&self, ty: Type) -> u32 {
        self.member_types(ty).0.lanes()
    }

    /// `lanes` lanes of `vector`, from a multiple of that number on. Past its end they are undefined.
    pub(super) fn piece(&mut self, vector: Node, first: u32, lanes: u32) -> Node {
        let ty = self.ty(vector);
        let (wanted, chunk) = (self.piece_type(ty, lanes), self.chunk_lanes(ty));
        if first >= ty.lanes() {
            return self.undef(wanted);
        }
        if wanted.lanes() > chunk {
            let half = wanted.lanes() / 2;
            let halves = [first, first + half].map(|start| self.piece(vector, start, half));
            return self.concat(halves);
        }
        let (member, skipped) = (self.member(vector, first / chunk), first % wanted.lanes());
        let holder = self.subvector(member, first % chunk - skipped, wanted.lanes());
        let lowered = |lane: u32| {
            if lane < lanes {
                (lane + skipped) as i32
            } else {
                -1
            }
        };
        self.shuffle(holder, holder, (0..wanted.lanes()).map(lowered))
    }

    /// Makes a `ty` from pieces of `lanes` lanes, each from its first lane's number and its type.
    pub(super) fn piecewise(
        &mut self,
        ty: Type,
        lanes: u32,
        mut make: impl FnMut(&mut Self, u32, Type) -> Node,
    ) -> Node {
        let piece = self.piece_type(ty, lanes);
        let starts = (0..ty.lanes()).step_by(lanes as usize);
        let mut pieces: Nodes = starts.map(|first| make(self, first, piece)).collect();
        let (mut each, chunk) = (lanes, self.chunk_lanes(ty));
        while each < chunk {
            pieces = pieces
                .chunks(2)
                .map(|pair| self.join_pair(pair, each))
                .collect();
            each *= 2;
        }
        let chunks: Nodes = pieces
            .iter()
            .map(|&piece| self.subvector(piece, 0, chunk))
            .collect();
        self.join(ty, &chunks)
    }

    /// One piece from one or two of `each` lanes.
    fn join_pair(&mut self, pair: &[Node], each: u32) -> Node {
        let ty = self.ty(pair[0]);
        if each == ty.lanes() {
            let high = pair.get(1).copied().unwrap_or_else(|| self.undef(ty));
            return self.concat([pair[0], high]);
        }
        let source = |lane: u32| match (lane / each) as usize {
            side if side < pair.len() => (side as u32 * ty.lanes() + lane % each) as i32,
            _ => -1,
        };
        self.shuffle(pair[0], pair[pair.len() - 1], (0..ty.lanes()).map(source))
    }

    fn operand_pieces(&mut self, operands: &[Node], first: u32, lanes: u32) -> Nodes {
        let of = |&operand: &Node| match self.ty(operand).is_vector() {
            true => self.piece(operand, first, lanes),
            false => operand,
        };
        operands.iter().map(of).collect()
    }

    /// Does a lane-wise operation on `lanes` lanes at a time.
    pub(super) fn in_pieces(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
        lanes: u32,
    ) -> Node {
        self.piecewise(ty, lanes, |dag, first, piece| {
            let parts = dag.operand_pieces(operands, first, lanes);
            dag.node(kind, piece, &parts)
        })
    }

    /// Does a lane-wise operation on each chunk; `None` if the chunks do not line up, or if the
    /// target would unroll it and so compute the spare lanes too.
    pub(super) fn by_chunks(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        let types = operands.iter().map(|&operand| self.ty(operand)).chain([ty]);
        let mut data = types.filter(|&other| other.is_vector() && !self.is_predicate(other));
        let model = data.clone().next().unwrap_or(ty);
        let lines_up =
            |other: Type| self.is_packed(other) && other.scalar_bits() == model.scalar_bits();
        (ty.is_vector() && data.all(lines_up)).then_some(())?;
        let lanes = self.chunk_lanes(model);
        let (piece, parts) = (
            self.piece_type(ty, lanes),
            self.operand_pieces(operands, 0, lanes),
        );
        // Only a constant lets a combine spare the target a division.
        let is_uniform = operands
            .last()
            .is_some_and(|&last| self.is_uniform_constant(last));
        let is_simplified = is_uniform && self.combine(kind, piece, &parts).is_some();
        (is_simplified || self.action(kind, piece, &parts) != Action::Unroll)
            .then(|| self.in_pieces(kind, ty, operands, lanes))
    }

    fn is_uniform_constant(&mut self, vector: Node) -> bool {
        let members = self.members(vector);
        let first = self.as_splat(members[0]);
        first.is_some() && members.iter().all(|&member| self.as_splat(member) == first)
    }

    /// Does an operation on legal vectors half by half.
    pub fn split(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let half = ty.lanes().max(self.ty(operands[0]).lanes()) / 2;
        match kind {
            Kind::BuildVector => self.piecewise(ty, half, |dag, first, piece| {
                dag.node(kind, piece, &operands[first as usize..][..half as usize])
            }),
            Kind::ExtractLane(lane) => {
                let holder = self.subvector(operands[0], lane / half * half, half);
                self.lane(holder, lane % half)
            }
            Kind::InsertLane(lane) => {
                let mut halves = self.halves(operands[0]);
                let holder = &mut halves[(lane / half) as usize];
                *holder = self.with_lane(*holder, lane % half, operands[1]);
                self.concat(halves)
            }
            Kind::Shuffle(mask) => {
                let mask = self.mask(mask).to_vec();
                self.shuffle_in_pieces(ty, &mask, [operands[0], operands[1]], half)
            }
            Kind::SignBits => {
                let [low, high] = self.halves(operands[0]).map(|part| {
                    let bits = self.sign_bits(part);
                    self.resize(bits, ty, false)
                });
                let raised = self.binary_int(BinaryOp::Shl, high, half);
                self.binary(BinaryOp::Or, low, raised)
            }
            _ => self.in_pieces(kind, ty, operands, half),
        }
    }

    /// The most lanes at a time for which the target offers `kind`, from a `from` to a `ty`.
    pub(super) fn offered_lanes(&self, kind: Kind, ty: Type, from: Type) -> Option<u32> {
        (self.is_packed(ty) && self.is_packed(from)).then_some(())?;
        let mut lanes = self.chunk_lanes(ty).min(self.chunk_lanes(from));
        loop {
            let [ty, from] = [ty, from].map(|whole| self.piece_type(whole, lanes));
            (ty.lanes().min(from.lanes()) == lanes).then_some(())?;
            if self.target.offers(kind, ty, from) {
                return Some(lanes);
            }
            lanes /= 2;
        }
    }

    /// Does the optional lane-wise operation `kind`, if the target offers it.
    pub(super) fn if_offered(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        let lanes = self.offered_lanes(kind, ty, self.ty(operands[0]))?;
        Some(self.in_pieces(kind, ty, operands, lanes))
    }

    /// Clears the lanes of a legal vector of integers from number `kept` on.
    pub(super) fn clear_lanes_from(&mut self, vector: Node, kept: u32) -> Node {
        let ty = self.ty(vector);
        if kept >= ty.lanes() {
            return vector;
        }
        let keeps = self.int_lanes(ty, |lane| -i64::from(lane < kept));
        self.binary(BinaryOp::And, vector, keeps)
    }
}
