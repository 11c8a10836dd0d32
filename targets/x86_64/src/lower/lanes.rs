//! Building vectors and taking them apart.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::Type;
use regalloc2::VReg;

use super::Lower;
use super::operands::{Arg, byte, immediate, read, xmm};
use crate::features::Features;
use crate::opcodes::*;
use crate::registers::Size;

/// The immediate that picks four lanes.
pub fn selector(order: [u8; 4]) -> Arg {
    byte(
        order
            .iter()
            .rev()
            .fold(0u8, |rest, lane| rest << 2 | lane & 3),
    )
}

impl Lower<'_, '_> {
    pub(super) fn move_lanes(&mut self, node: Node) -> VReg {
        let (dag, first) = (self.dag, self.dag.operand(node, 0));
        match dag.kind(node) {
            Kind::BuildVector => self.build_vector(node),
            Kind::ExtractLane(lane) => self.extract_lane(dag.ty(node), first, lane),
            Kind::InsertLane(lane) => {
                let vector = self.register(first);
                self.insert_lane(vector, dag.operand(node, 1), lane)
            }
            Kind::Subvector(lane) => {
                let whole = self.register(first);
                self.extract_part(whole, dag.ty(node), lane / dag.ty(node).lanes())
            }
            _ => self.concatenate(node),
        }
    }

    /// Part number `index`, of type `part`, of a vector of the current width.
    pub(super) fn extract_part(&mut self, whole: VReg, part: Type, index: u32) -> VReg {
        let code = match (self.width, part.bits()) {
            _ if index == 0 => return whole,
            (Size::Zmm, 128) => Code::EVEX_Vextracti32x4_xmmm128_k1z_zmm_imm8,
            (Size::Zmm, _) => Code::EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8,
            _ if part.has_ints() && self.has(Features::AVX2) => {
                Code::VEX_Vextracti128_xmmm128_ymm_imm8
            }
            _ => Code::VEX_Vextractf128_xmmm128_ymm_imm8,
        };
        self.define(code, Size::Xmm, &[xmm(whole), byte(index)])
    }

    fn concatenate(&mut self, node: Node) -> VReg {
        let (low, high) = self.dag.pair(node);
        let code = match self.width {
            _ if self.dag.kind(high) == Kind::Undef => return self.register(low),
            Size::Zmm => Code::EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8,
            _ if self.dag.ty(node).has_ints() && self.has(Features::AVX2) => {
                Code::VEX_Vinserti128_ymm_ymm_xmmm128_imm8
            }
            _ => Code::VEX_Vinsertf128_ymm_ymm_xmmm128_imm8,
        };
        let args = [
            self.in_register(low, Size::Xmm),
            self.float_source(high),
            byte(1),
        ];
        self.define(code, Size::Xmm, &args)
    }

    fn build_vector(&mut self, node: Node) -> VReg {
        let dag = self.dag;
        if let Some(bytes) = self.constant_bytes(node) {
            return self.load_constant(dag.ty(node), bytes);
        }
        let lanes = dag.operands(node);
        let element = dag.ty(lanes[0]);
        let has_insertion = element == Type::I16
            || self.has(Features::SSE41) && (element.is_int() || element == Type::F32);
        match dag.splatted(node) {
            _ if lanes[1..].iter().all(|&lane| dag.kind(lane) == Kind::Undef) => {
                self.in_xmm(lanes[0])
            }
            Some(lane) => self.broadcast(lane),
            None if has_insertion => self.build_by_insertion(dag.ty(node), lanes),
            None => self
                .build_by_interleaving(lanes)
                .unwrap_or_else(|| self.unselectable(node)),
        }
    }

    fn broadcast(&mut self, lane: Node) -> VReg {
        let size = Size::of(self.dag.ty(lane));
        if self.has(Features::AVX2) {
            let source = self.folded_load(lane, size.bits()).map(Arg::Memory);
            let source = source.unwrap_or_else(|| xmm(self.in_xmm(lane)));
            return self.define(VPBROADCAST[size], Size::Xmm, &[source]);
        }
        let mut value = self.in_xmm(lane);
        for narrow in [Size::Byte, Size::Word]
            .into_iter()
            .filter(|&narrow| narrow >= size)
        {
            value = self.sse(PUNPCKL[narrow], value, value);
        }
        self.permute_dwords(
            value,
            if size == Size::Qword {
                [0, 1, 0, 1]
            } else {
                [0; 4]
            },
        )
    }

    /// Starts from the constant lanes, or else from the first.
    fn build_by_insertion(&mut self, ty: Type, lanes: &[Node]) -> VReg {
        let dag = self.dag;
        let has_constants = lanes.iter().any(|&lane| dag.bits(lane).is_some());
        let bytes_of = |&lane: &Node| {
            dag.bits(lane)
                .unwrap_or(rcc_ir::WideInt::zero(ty.scalar_bits()))
                .le_bytes()
                .collect::<Vec<u8>>()
        };
        let start = match has_constants {
            true => self.load_constant(ty, lanes.iter().flat_map(bytes_of).collect()),
            false => self.in_xmm(lanes[0]),
        };
        let rest = (0..).zip(lanes).skip(usize::from(!has_constants));
        let variable =
            rest.filter(|&(_, &lane)| dag.bits(lane).is_none() && dag.kind(lane) != Kind::Undef);
        variable.fold(start, |vector, (index, &lane)| {
            self.insert_lane(vector, lane, index)
        })
    }

    /// Interleaves neighbours, at twice the width each time.
    fn build_by_interleaving(&mut self, lanes: &[Node]) -> Option<VReg> {
        let dag = self.dag;
        let in_register = |&lane: &Node| (dag.kind(lane) != Kind::Undef).then(|| self.in_xmm(lane));
        let mut parts: Vec<Option<VReg>> = lanes.iter().map(in_register).collect();
        let sizes = [Size::Byte, Size::Word, Size::Dword, Size::Qword];
        for size in sizes
            .into_iter()
            .filter(|&size| size >= Size::of(dag.ty(lanes[0])))
        {
            let join = |pair: &[Option<VReg>]| {
                pair[1]
                    .map(|high| self.sse(PUNPCKL[size], pair[0].unwrap_or(high), high))
                    .or(pair[0])
            };
            parts = parts.chunks(2).map(join).collect();
        }
        parts[0]
    }

    fn extract_word(&mut self, vector: VReg, word: u32) -> VReg {
        self.define(PEXTR[Size::Word], Size::Dword, &[xmm(vector), byte(word)])
    }

    fn extract_lane(&mut self, ty: Type, vector: Node, lane: u32) -> VReg {
        let (vector, first_byte) = (self.register(vector), lane * ty.bits() / 8);
        let lowered = match ty {
            _ if lane == 0 => vector,
            _ if ty.is_int() && self.has(Features::SSE41) => {
                let result = self.define(
                    PEXTR[Size::of(ty)],
                    Size::at_least_dword(ty),
                    &[xmm(vector), byte(lane)],
                );
                self.machine.limit_width(result, ty.bits());
                return result;
            }
            Type::I8 | Type::I16 => {
                let word = self.extract_word(vector, first_byte / 2);
                return match first_byte % 2 {
                    0 => word,
                    _ => self.modify(Code::Shr_rm32_imm8, Size::Dword, word, &[byte(8)]),
                };
            }
            _ if ty.bits() == 16 => self.shift_by(Code::Psrldq_xmm_imm8, vector, first_byte),
            _ => self.permute_dwords(vector, [first_byte as u8 / 4, 3, 3, 3]),
        };
        match ty.is_int() {
            true => self.move_from_xmm(lowered, Size::at_least_dword(ty)),
            false => lowered,
        }
    }

    fn insert_lane(&mut self, vector: VReg, element: Node, lane: u32) -> VReg {
        let ty = self.dag.ty(element);
        let (code, source, place) = match ty {
            _ if ty == Type::I16 || ty.is_int() && self.has(Features::SSE41) => {
                let source = self.folded_load(element, ty.bits()).map(Arg::Memory);
                let source =
                    source.unwrap_or_else(|| self.in_register(element, Size::at_least_dword(ty)));
                (PINSR[Size::of(ty)], source, lane)
            }
            Type::F32 if self.has(Features::SSE41) => (
                Code::Insertps_xmm_xmmm32_imm8,
                self.float_source(element),
                lane << 4,
            ),
            Type::I8 => (
                PINSR[Size::Word],
                read(self.merge_byte(vector, element, lane), Size::Dword),
                lane / 2,
            ),
            _ => {
                let value = self.in_xmm(element);
                match (ty.bits(), lane) {
                    (16, _) => (
                        PINSR[Size::Word],
                        read(self.move_from_xmm(value, Size::Dword), Size::Dword),
                        lane,
                    ),
                    (64, 0) => return self.sse(Code::Movsd_xmm_xmmm64, vector, value),
                    (64, _) => return self.sse(PUNPCKL[Size::Qword], vector, value),
                    (_, 0) => return self.sse(Code::Movss_xmm_xmmm32, vector, value),
                    _ => return self.insert_dword(vector, value, lane as u8),
                }
            }
        };
        self.modify(code, Size::Xmm, vector, &[source, byte(place)])
    }

    /// With SSE2, and not in lane 0: puts the value beside its neighbour, then that pair in place.
    fn insert_dword(&mut self, vector: VReg, value: VReg, lane: u8) -> VReg {
        let mut pick = |low, high, order| {
            self.modify(
                Code::Shufps_xmm_xmmm128_imm8,
                Size::Xmm,
                low,
                &[xmm(high), selector(order)],
            )
        };
        let pair = pick(value, vector, [0, 0, lane ^ 1, 0]);
        match lane {
            1 => pick(pair, vector, [2, 0, 2, 3]),
            2 => pick(vector, pair, [0, 1, 0, 2]),
            _ => pick(vector, pair, [0, 1, 2, 0]),
        }
    }

    /// The word that holds byte `lane` of `vector`, with `element` in its place.
    fn merge_byte(&mut self, vector: VReg, element: Node, lane: u32) -> VReg {
        let (size, shift) = (Size::Dword, 8 * (lane % 2));
        let old = self.extract_word(vector, lane / 2);
        let kept = self.arithmetic(&AND, size, old, immediate(0xff00 >> shift, size));
        let new = self.zero_extend(element);
        let placed = match shift {
            0 => new,
            _ => self.modify(SHL.by_immediate[size], size, new, &[byte(shift)]),
        };
        self.arithmetic(&OR, size, kept, read(placed, size))
    }
}
