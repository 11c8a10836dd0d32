//! Moving lanes: building, taking apart and shuffling vectors of illegal types, and the integer
//! casts that are shuffles in disguise.

use rcc_ir::{CastOp, IntPredicate, Type};
use smallvec::{SmallVec, smallvec};

use super::Form;
use crate::dag::{Dag, Kind, Node, Nodes};

type Mask = SmallVec<[i32; 16]>;

impl Dag<'_> {
    pub(super) fn build_illegal_vector(&mut self, ty: Type, lanes: &[Node]) -> Node {
        let mut members = Nodes::new();
        match self.form(ty) {
            Form::Chunks { chunk, .. } => {
                let padding = self.undef(ty.scalar());
                for group in lanes.chunks(chunk.lanes() as usize) {
                    let mut group = Nodes::from_slice(group);
                    group.resize(chunk.lanes() as usize, padding);
                    members.push(self.node(Kind::BuildVector, chunk, &group));
                }
            }
            Form::Mask(wide) => {
                let lanes: Nodes = lanes
                    .iter()
                    .map(|&lane| self.resize(lane, wide.scalar(), true))
                    .collect();
                members.push(self.node(Kind::BuildVector, wide, &lanes));
            }
            _ => members.extend_from_slice(lanes),
        }
        self.bundle(ty, &members)
    }

    pub(super) fn extract_from_illegal(&mut self, vector: Node, lane: u32) -> Node {
        match self.form(self.ty(vector)) {
            Form::Chunks { chunk, .. } => {
                let holder = self.member(vector, lane / chunk.lanes());
                self.lane(holder, lane % chunk.lanes())
            }
            Form::Mask(_) => {
                let wide = self.mask_lanes(vector);
                let bits = self.lane(wide, lane);
                self.cast(CastOp::Trunc, bits, Type::I1)
            }
            _ => self.member(vector, lane),
        }
    }

    pub(super) fn insert_into_illegal(&mut self, vector: Node, lane: u32, value: Node) -> Node {
        let ty = self.ty(vector);
        let mut members = self.members(vector);
        match self.form(ty) {
            Form::Chunks { chunk, .. } => {
                let holder = &mut members[(lane / chunk.lanes()) as usize];
                *holder = self.with_lane(*holder, lane % chunk.lanes(), value);
            }
            Form::Mask(wide) => {
                let bits = self.resize(value, wide.scalar(), true);
                members[0] = self.with_lane(members[0], lane, bits);
            }
            _ => members[lane as usize] = value,
        }
        self.bundle(ty, &members)
    }

    pub(super) fn shuffle_illegal(&mut self, ty: Type, mask: u32, left: Node, right: Node) -> Node {
        let from = self.ty(left);
        let mask = Mask::from_slice(self.mask(mask));
        if let (Form::Mask(_), Form::Mask(_)) = (self.form(from), self.form(ty)) {
            let [left, right] = [left, right].map(|side| self.mask_lanes(side));
            let right = self.resize(right, self.ty(left), true);
            let wide = self.shuffle(left, right, mask);
            return self.bundle(ty, &[wide]);
        }
        if !self.is_packed(from) || !self.is_packed(ty) {
            return self.shuffle_by_lanes(ty, &mask, left, right);
        }
        let mut sources = self.members(left);
        let padding = (sources.len() as u32 * self.ty(sources[0]).lanes() - from.lanes()) as i32;
        sources.extend(self.members(right));
        let skip_padding = |&lane: &i32| {
            if lane < from.lanes() as i32 {
                lane
            } else {
                lane + padding
            }
        };
        let mask: Mask = mask.iter().map(skip_padding).collect();
        let groups = mask.chunks(self.ty(sources[0]).lanes() as usize);
        let chunks: Nodes = groups
            .map(|group| self.gather_chunk(&sources, group))
            .collect();
        self.join(ty, &chunks)
    }

    pub(super) fn shuffle_by_lanes(
        &mut self,
        ty: Type,
        mask: &[i32],
        left: Node,
        right: Node,
    ) -> Node {
        let count = self.ty(left).lanes();
        let lanes = mask.iter().map(|&lane| match u32::try_from(lane) {
            Ok(lane) => self.lane(if lane < count { left } else { right }, lane % count),
            Err(_) => self.undef(ty.scalar()),
        });
        let lanes: Nodes = lanes.collect();
        self.node(Kind::BuildVector, ty, &lanes)
    }

    /// One chunk with the lanes `wanted` of `sources`, taking in one source after another.
    fn gather_chunk(&mut self, sources: &[Node], wanted: &[i32]) -> Node {
        let ty = self.ty(sources[0]);
        let width = ty.lanes() as i32;
        let mut needed: Mask = wanted
            .iter()
            .filter(|&&lane| lane >= 0)
            .map(|lane| lane / width)
            .collect();
        needed.sort_unstable();
        needed.dedup();
        let Some(&first) = needed.first() else {
            return self.undef(ty);
        };
        let mut result = sources[first as usize];
        let mut mask: Mask = smallvec![-1; width as usize];
        for (step, &source) in needed.iter().enumerate() {
            for (place, &lane) in mask.iter_mut().zip(wanted) {
                if lane >= 0 && lane / width == source {
                    *place = lane % width + if step == 0 { 0 } else { width };
                }
            }
            if step > 0 || needed.len() == 1 {
                result = self.shuffle(result, sources[source as usize], mask.iter().copied());
                (0..)
                    .zip(&mut mask)
                    .filter(|(_, place)| **place >= 0)
                    .for_each(|(lane, place)| *place = lane);
            }
        }
        result
    }

    /// Extends or truncates the lanes of a packed vector, by a factor of two at a time.
    pub(super) fn resize_lanes(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        let (lanes, bits) = (from.lanes() as i32, from.scalar_bits());
        let step = if kind == Kind::Cast(CastOp::Trunc) {
            let halves = self.bitcast(value, Type::int(bits / 2).vector(2 * from.lanes()));
            self.shuffle(halves, halves, (0..lanes).map(|lane| 2 * lane))
        } else {
            let upper = match kind {
                Kind::Cast(CastOp::SExt) => {
                    let is_negative = self.icmp_int(IntPredicate::Slt, value, 0);
                    self.resize(is_negative, from, true)
                }
                Kind::Cast(_) => self.int(from, 0),
                _ => value,
            };
            let pairs = self.shuffle(
                value,
                upper,
                (0..lanes).flat_map(|lane| [lane, lane + lanes]),
            );
            self.bitcast(pairs, from.with_scalar(Type::int(2 * bits)))
        };
        self.resize_with(kind, step, ty)
    }
}
