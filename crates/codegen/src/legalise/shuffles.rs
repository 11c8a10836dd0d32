//! Moving lanes: building, taking apart and shuffling vectors of illegal types.

use rcc_ir::{CastOp, Type};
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
            let right = self.resize_mask(right, self.ty(left));
            let wide = self.shuffle(left, right, mask);
            return self.bundle(ty, &[wide]);
        }
        if [from, ty]
            .iter()
            .any(|&side| !self.is_packed(side) && !self.is_predicate(side))
        {
            return self.shuffle_by_lanes(ty, &mask, left, right);
        }
        self.shuffle_by_twos(&mask, left, right).unwrap_or_else(|| {
            self.shuffle_in_pieces(ty, &mask, [left, right], self.chunk_lanes(ty))
        })
    }

    /// Takes every fourth or eighth lane, or interleaves four or eight vectors, in rounds of two.
    /// The members of a group then share their earlier rounds.
    fn shuffle_by_twos(&mut self, mask: &[i32], left: Node, right: Node) -> Option<Node> {
        let (from, length) = (self.ty(left), mask.len() as i32);
        let follows = |source: &dyn Fn(i32) -> i32| {
            (0..)
                .zip(mask)
                .all(|(lane, &picked)| picked == source(lane))
        };
        let (total, chunk) = (2 * from.lanes() as i32, self.chunk_lanes(from) as i32);
        for factor in [4, 8] {
            let (first, spanned) = (mask[0], length * factor);
            if length > 1
                && (0..factor).contains(&first)
                && (2 * chunk + 1..=total).contains(&spanned)
                && follows(&|lane| first + factor * lane)
            {
                let half = self.shuffle(
                    left,
                    right,
                    (0..spanned / 2).map(|lane| first % 2 + 2 * lane),
                );
                return Some(self.shuffle(
                    half,
                    half,
                    (0..length).map(|lane| first / 2 + factor / 2 * lane),
                ));
            }
            if length == total
                && length > 2 * chunk
                && length % factor == 0
                && follows(&|lane| lane % factor * (length / factor) + lane / factor)
            {
                let interleaved = |factor: i32| {
                    (0..length).map(move |lane| lane % factor * (length / factor) + lane / factor)
                };
                let pairs = self.shuffle(left, right, interleaved(2));
                return Some(self.shuffle(pairs, pairs, interleaved(factor / 2)));
            }
        }
        None
    }

    /// Makes the result in pieces of `lanes` lanes, from like pieces of the operands.
    pub(super) fn shuffle_in_pieces(
        &mut self,
        ty: Type,
        mask: &[i32],
        [left, right]: [Node; 2],
        lanes: u32,
    ) -> Node {
        let count = self.ty(left).lanes();
        let uses_right = left != right && mask.iter().any(|&lane| lane >= count as i32);
        let (mut sources, mut second) = (Nodes::new(), 0);
        if uses_right && 2 * self.chunk_lanes(self.ty(left)) <= lanes {
            let halves = [left, right].map(|side| self.piece(side, 0, lanes / 2));
            sources.push(self.concat(halves));
            second = lanes / 2;
        } else {
            for &side in &[left, right][..1 + usize::from(uses_right)] {
                second = sources.len() as u32 * lanes;
                sources.extend(
                    (0..count)
                        .step_by(lanes as usize)
                        .map(|first| self.piece(side, first, lanes)),
                );
            }
        }
        let place = |&lane: &i32| {
            if lane < count as i32 {
                lane
            } else {
                lane - count as i32 + second as i32
            }
        };
        let mut mask: Mask = mask.iter().map(place).collect();
        mask.resize(mask.len().next_multiple_of(lanes as usize), -1);
        self.piecewise(ty, lanes, |dag, first, _| {
            dag.gather_chunk(&sources, &mask[first as usize..][..lanes as usize])
        })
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
            .filter(|&source| self.kind(sources[source as usize]) != Kind::Undef)
            .collect();
        needed.sort_unstable();
        needed.dedup();
        let Some(&first) = needed.first() else {
            return self.undef(ty);
        };
        let target = self.target;
        if needed.len() > 2
            && let Some(result) = target.lower_shuffle(self, sources, wanted)
        {
            return result;
        }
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
}
