//! Shuffles in which no byte leaves its block of sixteen. Most take the pattern of one block.

use super::*;
use crate::operation::{Operation, Style, Traits, styled_instruction};

/// The operands of an instruction, by their numbers among the sources.
const ORDERS: [[usize; 2]; 4] = [[0, 1], [1, 0], [0, 0], [1, 1]];

/// By how many bytes a block slides down over which sources, if that is all that it does.
fn slide(block: &Pattern) -> Option<(usize, [usize; 2])> {
    let (to, from) = block.moves().next()?;
    let skipped = (from + BLOCK - to) % BLOCK;
    let fits = |order: &[usize; 2]| {
        block.is(|to| order[(to + skipped) / BLOCK] * BLOCK + (to + skipped) % BLOCK)
    };
    Some((skipped, ORDERS.into_iter().rev().find(fits)?))
}

impl Shuffler<'_, '_> {
    pub(super) fn one_step_of_one(&mut self, block: &Pattern, source: Node) -> Option<Node> {
        if let Some(dwords) = block.regroup(4) {
            let codes = [
                Code::VEX_Vpermilps_xmm_xmmm128_imm8,
                Code::Pshufd_xmm_xmmm128_imm8,
            ];
            return self.make_either(codes, &[source], Some(Pattern::selector(&dwords.0)));
        }
        (self.interleave(block, [source; 2]))
            .or_else(|| self.shift(block, source))
            .or_else(|| self.align(block, [source; 2]))
            .or_else(|| self.slide_by_shifts(block, [source; 2]))
    }

    pub(super) fn one_step_of_two(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        (self.interleave(block, sources))
            .or_else(|| self.shift_in_zeros(block, sources))
            .or_else(|| self.pick_pairs(&block.regroup(4)?, sources))
            .or_else(|| self.align(block, sources))
    }

    pub(super) fn interleave(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        SIZES.into_iter().find_map(|size| {
            let lanes = block.regroup(size.bytes())?;
            let mut ways = ORDERS
                .into_iter()
                .flat_map(|order| [(order, 0), (order, 1)]);
            let (order, half) = ways.find(|&(order, half)| {
                lanes.is(|to| order[to % 2] * lanes.len() + half * lanes.len() / 2 + to / 2)
            })?;
            let codes = [[UNPCKL[size], PUNPCKL[size]], [UNPCKH[size], PUNPCKH[size]]];
            self.make_either(codes[half], &order.map(|number| sources[number]), None)
        })
    }

    /// Two dwords of one source, then two of another.
    fn pick_pairs(&mut self, dwords: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let order = ORDERS
            .into_iter()
            .find(|order| dwords.moves().all(|(to, from)| from / 4 == order[to / 2]))?;
        let selector = Pattern::selector(&dwords.0);
        self.make(
            Code::Shufps_xmm_xmmm128_imm8,
            &order.map(|number| sources[number]),
            Some(selector),
        )
    }

    /// Any dwords of two sources.
    pub(super) fn gather_dwords(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let dwords = block.regroup(4)?;
        let mut pair = |first: usize| {
            let spread = [dwords.0[first], None, dwords.0[first + 1], None];
            self.pick_pairs(&spread.into_iter().collect(), sources)
        };
        let pairs = [pair(0)?, pair(2)?];
        self.pick_pairs(&[0, 2, 4, 6].map(Some).into_iter().collect(), pairs)
    }

    fn shift_by(&mut self, code: Code, value: Node, count: usize) -> Option<Node> {
        let operation = Operation::new(code, Style::Merge, Traits::empty());
        self.has(code)
            .then(|| styled_instruction(self.dag, operation, self.ty, &[value], Some(count as u8)))
    }

    /// The instruction and count that shift the first source into place, within lanes or blocks,
    /// if whatever is shifted in is undefined or from the second source.
    fn as_shift(block: &Pattern) -> Option<(Code, usize)> {
        let (to, from) = block.moves().find(|&(_, from)| from < BLOCK)?;
        let (codes, whole) = match from > to {
            true => (PSRL_IMMEDIATE, Code::Psrldq_xmm_imm8),
            false => (PSLL_IMMEDIATE, Code::Pslldq_xmm_imm8),
        };
        let ways = [
            (2, codes[Size::Word], 8),
            (4, codes[Size::Dword], 8),
            (8, codes[Size::Qword], 8),
            (BLOCK, whole, 1),
        ];
        ways.into_iter().find_map(|(size, code, unit)| {
            let is_right =
                |(place, source): (usize, usize)| match (place % size + from).checked_sub(to) {
                    Some(within) if within < size => source == place / size * size + within,
                    _ => source >= BLOCK,
                };
            block
                .moves()
                .all(is_right)
                .then_some((code, from.abs_diff(to) * unit))
        })
    }

    fn shift(&mut self, block: &Pattern, source: Node) -> Option<Node> {
        let (code, count) = Self::as_shift(block)?;
        self.shift_by(code, source, count)
    }

    fn shift_in_zeros(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        match sources.map(|source| self.dag.is_zeros(source)) {
            [false, true] => self.shift(block, sources[0]),
            [true, false] => self.shift(&block.map(|_, from| Some(from ^ BLOCK)), sources[1]),
            _ => None,
        }
    }

    fn align(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let (skipped, [low, high]) = slide(block)?;
        self.make(
            Code::Palignr_xmm_xmmm128_imm8,
            &[sources[high], sources[low]],
            Some(skipped as u8),
        )
    }

    pub(super) fn slide_by_shifts(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let (skipped, [low, high]) = slide(block)?;
        let low = self.shift_by(Code::Psrldq_xmm_imm8, sources[low], skipped)?;
        let high = self.shift_by(Code::Pslldq_xmm_imm8, sources[high], BLOCK - skipped)?;
        Some(self.logic(BinaryOp::Or, low, high))
    }

    /// The even or the odd bytes or words of two sources.
    pub(super) fn pack(&mut self, block: &Pattern, sources: [Node; 2]) -> Option<Node> {
        [(Size::Word, Size::Dword), (Size::Byte, Size::Word)]
            .into_iter()
            .find_map(|(size, wide)| {
                let (lanes, bits) = (block.regroup(size.bytes())?, size.bits() as usize);
                let count = lanes.len();
                let mut ways = ORDERS
                    .into_iter()
                    .rev()
                    .flat_map(|order| [(order, 0), (order, 1)]);
                let (order, odd) = ways.find(|&(order, odd)| {
                    lanes.is(|to| order[2 * to / count] * count + 2 * to % count + odd)
                })?;
                // The wanted lanes are extended over their neighbours, so that packing cannot saturate.
                let clears = odd == 0 && self.has(PACKUS[wide]);
                let mut isolate = |source: Node| match (clears, odd) {
                    (true, _) => {
                        let ty = Type::int(wide.bits()).vector(self.ty.bits() / wide.bits());
                        let low = self.dag.int(ty, (1 << bits) - 1);
                        Some(self.logic(BinaryOp::And, source, low))
                    }
                    (_, 0) => {
                        let raised = self.shift_by(PSLL_IMMEDIATE[wide], source, bits)?;
                        self.shift_by(PSRA_IMMEDIATE[wide], raised, bits)
                    }
                    _ => self.shift_by(PSRA_IMMEDIATE[wide], source, bits),
                };
                let pair = [isolate(sources[order[0]])?, isolate(sources[order[1]])?];
                self.make(if clears { PACKUS } else { PACKSS }[wide], &pair, None)
            })
    }

    /// Takes from each source with `pshufb`, which gives zero for the rest.
    pub(super) fn look_up_bytes(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        bytes.stays_in_blocks().then_some(())?;
        let mut result = None;
        for (number, &source) in sources.iter().enumerate() {
            if !self.dag.is_zeros(source) {
                let index = |from: Option<usize>| from.map_or(-128, |from| (from % BLOCK) as i64);
                let indexes = self.constant(&bytes.part_from(number), Size::Byte, index);
                let part = self.make(PSHUFB, &[source, indexes], None)?;
                result =
                    Some(result.map_or(part, |earlier| self.logic(BinaryOp::Or, earlier, part)));
            }
        }
        result
    }

    /// With SSE2: dwords, then words within each half, then perhaps the bytes of each word.
    pub(super) fn permute_words(&mut self, block: &Pattern, source: Node) -> Option<Node> {
        let Some(words) = block.regroup(2) else {
            let swapped: Pattern = (0..BLOCK).map(|to| block.0[to ^ 1]).collect();
            swapped.regroup(2)?;
            let moved = self.permute_words(&swapped, source)?;
            let high = self.shift_by(PSLL_IMMEDIATE[Size::Word], moved, 8)?;
            let low = self.shift_by(PSRL_IMMEDIATE[Size::Word], moved, 8)?;
            return Some(self.logic(BinaryOp::Or, high, low));
        };
        let (mut dwords, mut within) = ([None; 4], [None; 8]);
        for (to, from) in words.moves() {
            let half = &mut dwords[to / 4 * 2..][..2];
            let known = half.iter().position(|&dword| dword == Some(from / 2));
            let free = [from / 2 % 2, 1 - from / 2 % 2]
                .into_iter()
                .find(|&place| half[place].is_none());
            let place = known.or(free)?;
            half[place] = Some(from / 2);
            within[to] = Some(2 * place + from % 2);
        }
        let steps = [
            (Code::Pshufd_xmm_xmmm128_imm8, &dwords[..]),
            (Code::Pshuflw_xmm_xmmm128_imm8, &within[..4]),
            (Code::Pshufhw_xmm_xmmm128_imm8, &within[4..]),
        ];
        steps.into_iter().try_fold(source, |value, (code, order)| {
            match Pattern::selector(order) {
                selector if selector == Pattern::selector(&[None; 4]) => Some(value),
                selector => self.make(code, &[value], Some(selector)),
            }
        })
    }
}
