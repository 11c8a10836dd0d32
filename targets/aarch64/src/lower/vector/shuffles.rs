//! Shuffles: one of the permuting instructions if the mask is theirs, and else a table look-up.

use rcc_codegen::dag::Node;
use regalloc2::VReg;

use crate::inst::Shape;
use crate::lower::Lower;
use crate::lower::operands::{Arg, Number, Read, number};
use crate::table::Op::{self, *};

/// Given the number of lanes and a lane of the result, the lane of the two operands that it takes.
type Pattern = fn(u32, u32) -> u32;

const PERMUTATIONS: [(Op, Pattern); 6] = [
    (Zip1, |count, lane| lane / 2 + lane % 2 * count),
    (Zip2, |count, lane| (count + lane) / 2 + lane % 2 * count),
    (Uzp1, |_, lane| 2 * lane),
    (Uzp2, |_, lane| 2 * lane + 1),
    (Trn1, |count, lane| (lane & !1) + lane % 2 * count),
    (Trn2, |count, lane| (lane | 1) + lane % 2 * count),
];

/// The lanes that are wanted of two operands.
struct Request {
    mask: Vec<i32>,
    shape: Shape,
}

impl Request {
    fn count(&self) -> u32 {
        self.mask.len() as u32
    }

    /// For each operand of an instruction with this pattern, which of the request's it must be.
    fn operands_for(&self, pattern: impl Fn(u32) -> u32) -> Option<[usize; 2]> {
        let (count, mut sides) = (self.count(), [None; 2]);
        for (lane, &wanted) in (0..).zip(&self.mask).filter(|(_, wanted)| **wanted >= 0) {
            let (taken, side) = (pattern(lane), (wanted as u32 / count) as usize);
            let known = *sides[(taken / count) as usize].get_or_insert(side);
            (taken % count == wanted as u32 % count && known == side).then_some(())?;
        }
        Some([
            sides[0].or(sides[1]).unwrap_or(0),
            sides[1].or(sides[0]).unwrap_or(0),
        ])
    }

    /// The same request in lanes of twice the size, if it moves them in pairs.
    fn in_pairs(&self) -> Option<Request> {
        let merged = |pair: &[i32]| match *pair {
            [..0, ..0] => Some(-1),
            [..0, high] => (high % 2 == 1).then_some(high / 2),
            [low, high] => (low % 2 == 0 && (high < 0 || high == low + 1)).then_some(low / 2),
            _ => None,
        };
        (self.count() > 2).then_some(())?;
        Some(Request {
            mask: self.mask.chunks(2).map(merged).collect::<Option<_>>()?,
            shape: Shape::vector(2 * self.shape.lane_bits(), self.shape.bits()),
        })
    }

    /// The lanes that are not where they are in operand `side`.
    fn strays(&self, side: u32) -> impl Iterator<Item = (u32, u32)> {
        let wanted = (0..).zip(&self.mask).filter(|(_, wanted)| **wanted >= 0);
        let wanted = wanted.map(|(lane, &wanted)| (lane, wanted as u32));
        wanted.filter(move |&(lane, wanted)| wanted != lane + side * self.count())
    }
}

impl Lower<'_, '_> {
    pub(super) fn shuffle(&mut self, node: Node, mask: u32) -> VReg {
        let (left, right) = self.dag.pair(node);
        let mut request = Request {
            mask: self.dag.mask(mask).to_vec(),
            shape: Shape::of(self.dag.ty(node)),
        };
        if left == right {
            let count = request.count() as i32;
            request.mask.iter_mut().for_each(|lane| *lane %= count);
        }
        while let Some(wider) = request.in_pairs() {
            request = wider;
        }
        let sources = [left, right];
        (self.permute(&request, sources))
            .or_else(|| self.insert_strays(&request, sources))
            .unwrap_or_else(|| self.look_up(&request, sources))
    }

    fn permute(&mut self, request: &Request, sources: [Node; 2]) -> Option<VReg> {
        let (shape, count) = (request.shape, request.count());
        let (first_lane, first) = request.strays(2).next()?;
        let mut try_pattern =
            |op, shape, arity: usize, extra: Option<Arg>, pattern: &dyn Fn(u32) -> u32| {
                let sides = request.operands_for(pattern)?;
                let mut args: Vec<Arg> = sides[..arity]
                    .iter()
                    .map(|&side| self.input(sources[side]))
                    .collect();
                args.extend(extra);
                Some(self.define(op, shape, &args))
            };
        let (repeated, start) = (first % count, (first + count - first_lane) % count);
        let skipped = number(start * shape.lane_bits() / 8);
        let mut reversals = [(Rev16_v, 16), (Rev32_v, 32), (Rev64, 64)].into_iter();
        let single = try_pattern(Dup_lane, shape, 1, Some(number(repeated)), &|_| repeated)
            .or_else(|| try_pattern(Ext, shape.bytes(), 2, Some(skipped), &|lane| start + lane))
            .or_else(|| {
                PERMUTATIONS.iter().find_map(|&(op, pattern)| {
                    try_pattern(op, shape, 2, None, &|lane| pattern(count, lane))
                })
            })
            .or_else(|| {
                reversals.find_map(|(op, bits)| {
                    let flipped = (bits / shape.lane_bits())
                        .checked_sub(1)
                        .filter(|&flipped| flipped > 0)?;
                    try_pattern(op, shape, 1, None, &|lane| lane ^ flipped)
                })
            });
        if single.is_some() {
            return single;
        }
        let halves = try_pattern(Rev64, shape, 1, None, &|lane| count - 1 - lane)?;
        Some(self.define(Ext, Shape::B16, &[Read(halves), Read(halves), Number(8)]))
    }

    /// Starts from an operand that has all but a lane or two in place.
    fn insert_strays(&mut self, request: &Request, sources: [Node; 2]) -> Option<VReg> {
        let side = (0..2).min_by_key(|&side| request.strays(side).count())?;
        (request.strays(side).count() <= 2).then_some(())?;
        let (count, shape) = (request.count(), Shape::scalar(request.shape.lane_bits()));
        let start = self.source(sources[side as usize]);
        Some(request.strays(side).fold(start, |vector, (lane, wanted)| {
            let source = self.input(sources[(wanted / count) as usize]);
            self.update(
                Mov_lane,
                shape,
                vector,
                &[number(lane), source, number(wanted % count)],
            )
        }))
    }

    /// One look-up for each operand, which spares them consecutive registers.
    fn look_up(&mut self, request: &Request, sources: [Node; 2]) -> VReg {
        let (size, count, bytes) = (
            request.shape.lane_bits() / 8,
            request.count(),
            request.shape.bytes(),
        );
        let mut result = None;
        for (side, source) in (0..).zip(sources) {
            let is_own = |lane: &i32| *lane >= 0 && *lane as u32 / count == side;
            if !request.mask.iter().any(is_own) {
                continue;
            }
            let mut indexes = [0xff; 16];
            for (byte, index) in (0..count * size).zip(&mut indexes) {
                if let Some(lane) = Some(request.mask[(byte / size) as usize]).filter(is_own) {
                    *index = (lane as u32 % count * size + byte % size) as u8;
                }
            }
            let args = [
                self.input(source),
                Read(self.vector_constant(u128::from_le_bytes(indexes), bytes.bits())),
            ];
            result = Some(match result {
                Some(old) => self.update(Tbx_1, bytes, old, &args),
                None => self.define(Tbl_1, bytes, &args),
            });
        }
        result.expect("a mask that wants no lane has no strays")
    }
}
