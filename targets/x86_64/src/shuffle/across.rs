//! Shuffles that move bytes from one block of sixteen to another.

use super::*;

const VPERMQ: [Code; 2] = [
    Code::VEX_Vpermpd_ymm_ymmm256_imm8,
    Code::VEX_Vpermq_ymm_ymmm256_imm8,
];
/// The order of qwords that makes sense of what was packed block by block. It is its own inverse.
const MIDDLE_SWAPPED: [usize; 4] = [0, 2, 1, 3];

impl Shuffler<'_, '_> {
    pub(super) fn broadcast(&mut self, bytes: &Pattern, source: Node) -> Option<Node> {
        let size = SIZES
            .into_iter()
            .find(|size| bytes.is(|to| to % size.bytes()))?;
        self.make(VPBROADCAST[size], &[source], None)
    }

    /// One instruction on one source.
    pub(super) fn permute_across(&mut self, bytes: &Pattern, source: Node) -> Option<Node> {
        if self.ty.bits() == 256
            && let Some(qwords) = bytes.regroup(8)
            && let Some(result) =
                self.make_either(VPERMQ, &[source], Some(Pattern::selector(&qwords.0)))
        {
            return Some(result);
        }
        self.pick_blocks(bytes, [source; 2]).or_else(|| {
            let (size, indexes) = self.indexes_for(&VPERM, bytes)?;
            self.make(VPERM[size], &[indexes, source], None)
        })
    }

    pub(super) fn permute_two(
        &mut self,
        bytes: &Pattern,
        [first, second]: [Node; 2],
    ) -> Option<Node> {
        let (size, indexes) = self.indexes_for(&VPERMT2, bytes)?;
        self.make(VPERMT2[size], &[first, indexes, second], None)
    }

    /// The largest lanes for which one of `codes` will do, and the vector of their numbers.
    fn indexes_for(&mut self, codes: &Sized, bytes: &Pattern) -> Option<(Size, Node)> {
        let mut sizes = SIZES.into_iter().filter(|&size| self.has(codes[size]));
        let (size, lanes) = sizes.find_map(|size| Some((size, bytes.regroup(size.bytes())?)))?;
        Some((
            size,
            self.constant(&lanes, size, |from| from.unwrap_or(0) as i64),
        ))
    }

    /// Two whole blocks, of 256 bits.
    pub(super) fn pick_blocks(&mut self, bytes: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let blocks = bytes.regroup(BLOCK).filter(|blocks| blocks.len() == 2)?;
        let picked = [0, 1].map(|to| blocks.0[to].map(|from| (sources[from / 2], from % 2)));
        self.join_blocks(picked)
    }

    /// The vector of 256 bits with these blocks of these sources.
    fn join_blocks(&mut self, [low, high]: [Option<(Node, usize)>; 2]) -> Option<Node> {
        let (low, high) = (
            low.or(high.map(|(source, _)| (source, 0)))?,
            high.or(low.map(|(source, _)| (source, 1)))?,
        );
        match (low, high) {
            ((first, 0), (second, 1)) => {
                let blend = (0..2 * BLOCK)
                    .map(|to| Some(to + to / BLOCK * 2 * BLOCK))
                    .collect();
                self.shuffle(&blend, &[first, second])
            }
            ((first, 0), (second, 0)) => {
                let halves = [first, second].map(|source| self.dag.halves(source)[0]);
                Some(self.dag.concat(halves))
            }
            _ => {
                let codes = [
                    Code::VEX_Vperm2f128_ymm_ymm_ymmm256_imm8,
                    Code::VEX_Vperm2i128_ymm_ymm_ymmm256_imm8,
                ];
                self.make_either(
                    codes,
                    &[low.0, high.0],
                    Some((low.1 | (2 + high.1) << 4) as u8),
                )
            }
        }
    }

    /// What interleaves or deinterleaves whole vectors of 256 bits does so block by block, and then
    /// puts the blocks or qwords in order.
    pub(super) fn rounds_then_blocks(
        &mut self,
        bytes: &Pattern,
        sources: [Node; 2],
    ) -> Option<Node> {
        (self.ty.bits() == 256 && !bytes.stays_in_blocks()).then_some(())?;
        let mut interleaved = |to: usize| {
            let wanted: Pattern = bytes.0[to * BLOCK..][..BLOCK].iter().copied().collect();
            let home = wanted.moves().next()?.1 / BLOCK % 2;
            wanted
                .moves()
                .all(|(_, from)| from / BLOCK % 2 == home)
                .then_some(())?;
            let block = wanted.map(|_, from| Some(from / (2 * BLOCK) * BLOCK + from % BLOCK));
            Some((self.interleave(&block, sources)?, home))
        };
        match [interleaved(0), interleaved(1)] {
            blocks @ [Some(_), Some(_)] => self.join_blocks(blocks),
            _ => self.blocks_then_qwords(bytes, &sources),
        }
    }

    fn blocks_then_qwords(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        let before: Pattern = (0..bytes.len())
            .map(|to| bytes.0[MIDDLE_SWAPPED[to / 8] * 8 + to % 8])
            .collect();
        before.stays_in_blocks().then_some(())?;
        let packed = self.shuffle(&before, sources)?;
        self.make_either(
            VPERMQ,
            &[packed],
            Some(Pattern::selector(&MIDDLE_SWAPPED.map(Some))),
        )
    }

    /// For 256 bits: brings each block that is needed to where it is needed, and goes on from there.
    pub(super) fn across_blocks(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        // The halves of a joined vector are at hand, and are better shuffled as they are.
        let is_joined = sources
            .iter()
            .all(|&source| self.dag.kind(source) == Kind::Concat);
        (self.ty.bits() == 256 && !bytes.stays_in_blocks() && !is_joined && self.has(PSHUFB))
            .then_some(())?;
        if let Some(result) = self.blocks_then_qwords(bytes, sources) {
            return Some(result);
        }
        let needed = [0, 1].map(|half| {
            let moves = bytes.moves().filter(|(to, _)| to / BLOCK == half);
            let mut blocks: SmallVec<[usize; 16]> = moves.map(|(_, from)| from / BLOCK).collect();
            blocks.sort_unstable();
            blocks.dedup();
            blocks
        });
        let mut aligned = SmallVec::<[Node; 4]>::new();
        for round in 0..needed[0].len().max(needed[1].len()) {
            let block = |half: usize| {
                needed[half]
                    .get(round)
                    .map(|block| (sources[block / 2], block % 2))
            };
            aligned.push(self.join_blocks([block(0), block(1)])?);
        }
        let within = bytes.map(|to, from| {
            let round = needed[to / BLOCK]
                .iter()
                .position(|&block| block == from / BLOCK)?;
            Some(round * bytes.len() + to / BLOCK * BLOCK + from % BLOCK)
        });
        self.shuffle(&within, &aligned)
    }
}
