//! Moving lanes with SSE2: building vectors, taking them apart, and the shuffles that have a short
//! sequence. Other shuffles are legalised into single lanes.

use iced_x86::Code;
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_ir::Type;
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, byte, immediate, read, xmm};
use crate::opcodes::*;
use crate::registers::Size;

const SIZES: [Size; 4] = [Size::Qword, Size::Dword, Size::Word, Size::Byte];

/// For each lane of the result, a lane of the two sources laid end to end.
type Mask = SmallVec<[Option<u8>; 16]>;

/// The immediate that picks four lanes.
pub fn selector(order: [u8; 4]) -> Arg {
    byte(
        order
            .iter()
            .rev()
            .fold(0u8, |rest, lane| rest << 2 | lane & 3),
    )
}

/// A way to do a shuffle. Sources are numbered 0 and 1.
#[derive(Clone, Copy)]
pub enum ShufflePlan {
    Interleave {
        size: Size,
        high: bool,
        sources: [u8; 2],
    },
    Dwords([u8; 4]),
    /// The bytes of one source from `skipped` on, followed by those of another if any are needed.
    Slide {
        skipped: u8,
        first: u8,
        second: Option<u8>,
    },
    /// The even or odd lanes of two sources.
    Pack {
        size: Size,
        odd: bool,
        sources: [u8; 2],
    },
    /// Dwords of one source, then words within each half, then perhaps the bytes of each word.
    Words {
        source: u8,
        dwords: [u8; 4],
        halves: [[u8; 4]; 2],
        swaps_bytes: bool,
    },
}

/// The mask in lanes of `size`, if each of those moves as a whole.
fn regroup(bytes: &[Option<u8>], size: Size) -> Option<Mask> {
    let width = size.bits() as u8 / 8;
    let whole_lane = |group: &[Option<u8>]| {
        let lane = group.iter().flatten().next().map(|byte| byte / width);
        let start = lane.unwrap_or(0) * width;
        agrees(group, |index| start + index).then_some(lane)
    };
    bytes.chunks(width.into()).map(whole_lane).collect()
}

/// Whether each defined lane of `mask` is what `expected` gives for its place.
fn agrees(mask: &[Option<u8>], expected: impl Fn(u8) -> u8) -> bool {
    (0..)
        .zip(mask)
        .all(|(index, lane)| lane.is_none_or(|lane| lane == expected(index)))
}

impl ShufflePlan {
    pub fn find(dag: &Dag, ty: Type, mask: u32, operands: &[Node]) -> Option<Self> {
        (ty.bits() == 128 && dag.ty(operands[0]) == ty && ty.scalar_bits().is_multiple_of(8))
            .then_some(())?;
        let (width, wrap) = (
            ty.scalar_bits() as u8 / 8,
            if operands[0] == operands[1] { 16 } else { 32 },
        );
        let of_lane = |&lane: &i32| {
            (0..width).map(move |byte| {
                u8::try_from(lane)
                    .ok()
                    .map(|lane| (lane * width + byte) % wrap)
            })
        };
        let bytes: Mask = dag.mask(mask).iter().flat_map(of_lane).collect();
        let dwords = regroup(&bytes, Size::Dword);
        let only_source = [0, 1]
            .into_iter()
            .find(|&source| bytes.iter().flatten().all(|byte| byte / 16 == source));
        let as_dwords = || dwords.as_ref().map(|dwords| Self::dwords(dwords));
        as_dwords()
            .filter(|_| only_source.is_some())
            .or_else(|| Self::two_source_pattern(&bytes))
            .or_else(as_dwords)
            .or_else(|| Self::words(&bytes, only_source?))
    }

    /// An undefined lane copies its neighbour, so that each pair draws on as few sources as it can.
    fn dwords(mask: &[Option<u8>]) -> Self {
        let any = mask.iter().flatten().next().copied().unwrap_or(0);
        ShufflePlan::Dwords(std::array::from_fn(|index| {
            mask[index].or(mask[index ^ 1]).unwrap_or(any)
        }))
    }

    fn two_source_pattern(bytes: &[Option<u8>]) -> Option<Self> {
        const PAIRS: [[u8; 2]; 4] = [[0, 0], [1, 1], [0, 1], [1, 0]];
        for (size, sources) in SIZES
            .into_iter()
            .flat_map(|size| PAIRS.map(|sources| (size, sources)))
        {
            let Some(mask) = regroup(bytes, size) else {
                continue;
            };
            let lanes = mask.len() as u8;
            let start = |side: u8| sources[usize::from(side)] * lanes;
            for second in [false, true] {
                if agrees(&mask, |index| {
                    start(index % 2) + index / 2 + u8::from(second) * lanes / 2
                }) {
                    return Some(ShufflePlan::Interleave {
                        size,
                        high: second,
                        sources,
                    });
                }
                if size <= Size::Word
                    && agrees(&mask, |index| {
                        start(2 * index / lanes) + 2 * index % lanes + u8::from(second)
                    })
                {
                    return Some(ShufflePlan::Pack {
                        size,
                        odd: second,
                        sources,
                    });
                }
            }
        }
        let slides = PAIRS
            .into_iter()
            .flat_map(|sources| (1..16).map(move |skipped| (sources, skipped)));
        let ([first, second], skipped) = slides.into_iter().find(|&(sources, skipped)| {
            agrees(bytes, |index| {
                16 * sources[usize::from((index + skipped) / 16)] + (index + skipped) % 16
            })
        })?;
        let needs_second = bytes[usize::from(16 - skipped)..]
            .iter()
            .any(Option::is_some);
        Some(ShufflePlan::Slide {
            skipped,
            first,
            second: needs_second.then_some(second),
        })
    }

    fn words(bytes: &[Option<u8>], source: u8) -> Option<Self> {
        let direct = regroup(bytes, Size::Word);
        let swaps_bytes = direct.is_none();
        let swapped: Mask = (0..16).map(|index| bytes[index ^ 1]).collect();
        let words = direct.or_else(|| regroup(&swapped, Size::Word))?;
        let (mut dwords, mut halves) = ([0; 4], [[0; 4]; 2]);
        for half in 0..2 {
            let mut needed = SmallVec::<[u8; 4]>::new();
            for (place, word) in halves[half].iter_mut().zip(&words[4 * half..]) {
                let Some(word) = word.map(|word| word % 8) else {
                    continue;
                };
                if !needed.contains(&(word / 2)) {
                    needed.push(word / 2);
                }
                *place = 2 * needed.iter().position(|&dword| dword == word / 2)? as u8 + word % 2;
            }
            dwords[2 * half..][..2]
                .get_mut(..needed.len())?
                .copy_from_slice(&needed);
        }
        Some(ShufflePlan::Words {
            source,
            dwords,
            halves,
            swaps_bytes,
        })
    }
}

impl Lower<'_, '_> {
    pub(super) fn move_lanes(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        match dag.kind(node) {
            Kind::BuildVector => self.build_vector(node),
            Kind::ExtractLane(lane) => self.extract_lane(dag.ty(node), dag.operand(node, 0), lane),
            Kind::InsertLane(lane) => self.insert_lane(dag.pair(node), lane),
            Kind::Shuffle(mask) => {
                match ShufflePlan::find(dag, dag.ty(node), mask, dag.operands(node)) {
                    Some(plan) => self.shuffle(plan, dag.operands(node)),
                    None => self.unselectable(node),
                }
            }
            _ => self.sign_bits(dag.operand(node, 0)),
        }
    }

    fn shuffle(&mut self, plan: ShufflePlan, operands: &[Node]) -> VReg {
        let source = |lower: &mut Self, number: u8| lower.register(operands[usize::from(number)]);
        match plan {
            ShufflePlan::Interleave {
                size,
                high,
                sources,
            } => {
                let [first, second] = sources.map(|number| source(self, number));
                self.sse(if high { PUNPCKH } else { PUNPCKL }[size], first, second)
            }
            ShufflePlan::Dwords(lanes) => {
                let sources = lanes.map(|lane| source(self, lane / 4));
                self.gather_dwords(sources, lanes)
            }
            ShufflePlan::Slide {
                skipped,
                first,
                second,
            } => {
                let first = source(self, first);
                let low = self.shift_by(Code::Psrldq_xmm_imm8, first, skipped.into());
                let Some(second) = second.map(|number| source(self, number)) else {
                    return low;
                };
                let high = self.shift_by(Code::Pslldq_xmm_imm8, second, (16 - skipped).into());
                self.sse(Code::Por_xmm_xmmm128, low, high)
            }
            ShufflePlan::Pack { size, odd, sources } => {
                let first = source(self, sources[0]);
                let first = self.isolate_lanes(first, size, odd);
                let second = (sources[0] != sources[1]).then(|| source(self, sources[1]));
                let second = second.map_or(first, |second| self.isolate_lanes(second, size, odd));
                self.sse(
                    if size == Size::Byte {
                        Code::Packsswb_xmm_xmmm128
                    } else {
                        Code::Packssdw_xmm_xmmm128
                    },
                    first,
                    second,
                )
            }
            ShufflePlan::Words {
                source: number,
                dwords,
                halves,
                swaps_bytes,
            } => {
                let value = source(self, number);
                self.permute_words(value, dwords, halves, swaps_bytes)
            }
        }
    }

    /// Sign-extends the even or odd lanes over their neighbours, so that packing cannot saturate.
    fn isolate_lanes(&mut self, value: VReg, size: Size, odd: bool) -> VReg {
        let wide = if size == Size::Byte {
            Size::Word
        } else {
            Size::Dword
        };
        let raised = if odd {
            value
        } else {
            self.shift_by(PSLL_IMMEDIATE[wide], value, size.bits())
        };
        self.shift_by(PSRA_IMMEDIATE[wide], raised, size.bits())
    }

    /// Lane `lanes[i]` of `sources[i]`, for each `i`.
    fn gather_dwords(&mut self, sources: [VReg; 4], lanes: [u8; 4]) -> VReg {
        let mut shufps = |low: VReg, high: VReg, order| {
            self.modify(
                Code::Shufps_xmm_xmmm128_imm8,
                Size::Xmm,
                low,
                &[xmm(high), selector(order)],
            )
        };
        match sources {
            [first, ..] if sources == [first; 4] => self.permute_dwords(first, lanes),
            [first, second, third, fourth] if first == second && third == fourth => {
                shufps(first, third, lanes)
            }
            _ => {
                let [low, high] = [0, 2].map(|at| {
                    shufps(
                        sources[at],
                        sources[at + 1],
                        [lanes[at], 0, lanes[at + 1], 0],
                    )
                });
                shufps(low, high, [0, 2, 0, 2])
            }
        }
    }

    fn permute_words(
        &mut self,
        value: VReg,
        dwords: [u8; 4],
        halves: [[u8; 4]; 2],
        swaps_bytes: bool,
    ) -> VReg {
        let mut result = self.permute_dwords(value, dwords);
        for (code, order) in [
            Code::Pshuflw_xmm_xmmm128_imm8,
            Code::Pshufhw_xmm_xmmm128_imm8,
        ]
        .into_iter()
        .zip(halves)
        {
            if order != [0, 1, 2, 3] {
                result = self.define(code, Size::Xmm, &[xmm(result), selector(order)]);
            }
        }
        if !swaps_bytes {
            return result;
        }
        let [high, low] = [PSLL_IMMEDIATE, PSRL_IMMEDIATE]
            .map(|shifts| self.shift_by(shifts[Size::Word], result, 8));
        self.sse(Code::Por_xmm_xmmm128, high, low)
    }

    /// Interleaves neighbours, at twice the width each time.
    fn build_vector(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        if let Some(bytes) = self.constant_bytes(node) {
            return self.load_constant(dag.ty(node), bytes);
        }
        let lanes = dag.operands(node);
        let is_lone = lanes[1..].iter().all(|&lane| dag.kind(lane) == Kind::Undef);
        let sizes = SIZES
            .into_iter()
            .rev()
            .filter(|&size| size >= Size::of(dag.ty(node)));
        if let Some(lane) = dag.splatted(node).filter(|_| !is_lone) {
            let mut value = self.in_xmm(lane);
            for size in sizes.take_while(|&size| size < Size::Dword) {
                value = self.sse(PUNPCKL[size], value, value);
            }
            return self.permute_dwords(
                value,
                if dag.ty(lane).bits() == 64 {
                    [0, 1, 0, 1]
                } else {
                    [0; 4]
                },
            );
        }
        let mut parts: Vec<Option<VReg>> = lanes
            .iter()
            .map(|&lane| (dag.kind(lane) != Kind::Undef).then(|| self.in_xmm(lane)))
            .collect();
        for size in sizes {
            let join = |pair: &[Option<VReg>]| {
                pair[1]
                    .map(|high| self.sse(PUNPCKL[size], pair[0].unwrap_or(high), high))
                    .or(pair[0])
            };
            parts = parts.chunks(2).map(join).collect();
        }
        parts[0].unwrap_or_else(|| self.unselectable(node))
    }

    fn extract_word(&mut self, vector: VReg, word: u32) -> VReg {
        self.define(
            Code::Pextrw_r32_xmm_imm8,
            Size::Dword,
            &[xmm(vector), byte(word)],
        )
    }

    fn extract_lane(&mut self, ty: Type, vector: Node, lane: u32) -> VReg {
        let (vector, first_byte) = (self.register(vector), lane * ty.bits() / 8);
        let lowered = match ty {
            _ if lane == 0 => vector,
            Type::I8 | Type::I16 => {
                let word = self.extract_word(vector, first_byte / 2);
                return if first_byte % 2 == 0 {
                    word
                } else {
                    self.modify(Code::Shr_rm32_imm8, Size::Dword, word, &[byte(8)])
                };
            }
            _ if ty.bits() == 16 => self.shift_by(Code::Psrldq_xmm_imm8, vector, first_byte),
            _ => self.permute_dwords(vector, [first_byte as u8 / 4, 3, 3, 3]),
        };
        if ty.is_int() {
            self.move_from_xmm(lowered, Size::at_least_dword(ty))
        } else {
            lowered
        }
    }

    fn insert_lane(&mut self, (vector, element): (Node, Node), lane: u32) -> VReg {
        let (ty, vector) = (self.dag.ty(element), self.register(vector));
        let (word, place) = match ty {
            Type::I8 => (self.merge_byte(vector, element, lane), lane / 2),
            Type::I16 => (self.register(element), lane),
            _ => {
                let value = self.in_xmm(element);
                match (ty.bits(), lane) {
                    (16, _) => (self.move_from_xmm(value, Size::Dword), lane),
                    (64, 0) => return self.sse(Code::Movsd_xmm_xmmm64, vector, value),
                    (64, _) => return self.sse(PUNPCKL[Size::Qword], vector, value),
                    (_, 0) => return self.sse(Code::Movss_xmm_xmmm32, vector, value),
                    _ => {
                        let (mut sources, mut lanes) = ([vector; 4], [0, 1, 2, 3]);
                        (sources[lane as usize], lanes[lane as usize]) = (value, 0);
                        return self.gather_dwords(sources, lanes);
                    }
                }
            }
        };
        self.modify(
            Code::Pinsrw_xmm_r32m16_imm8,
            Size::Xmm,
            vector,
            &[read(word, Size::Dword), byte(place)],
        )
    }

    /// The word that holds byte `lane` of `vector`, with `element` in its place.
    fn merge_byte(&mut self, vector: VReg, element: Node, lane: u32) -> VReg {
        let (size, shift) = (Size::Dword, 8 * (lane % 2));
        let old = self.extract_word(vector, lane / 2);
        let kept = self.arithmetic(&AND, size, old, immediate(0xff00 >> shift, size));
        let new = self.zero_extend(element);
        let placed = if shift == 0 {
            new
        } else {
            self.modify(SHL.by_immediate[size], size, new, &[byte(shift)])
        };
        self.arithmetic(&OR, size, kept, read(placed, size))
    }

    fn sign_bits(&mut self, vector: Node) -> VReg {
        let (size, mut value) = (Size::of(self.dag.ty(vector)), self.register(vector));
        if size == Size::Word {
            let zero = self.zero(Size::Xmm);
            value = self.sse(Code::Packsswb_xmm_xmmm128, value, zero);
        }
        let codes = [
            Code::Pmovmskb_r32_xmm,
            Code::Pmovmskb_r32_xmm,
            Code::Movmskps_r32_xmm,
            Code::Movmskpd_r32_xmm,
        ];
        self.define(codes[size], Size::Dword, &[xmm(value)])
    }
}
