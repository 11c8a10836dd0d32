//! Integer vector arithmetic with SSE2, and the sequences that fill its gaps.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, IntPredicate, Intrinsic, Type, low_mask};
use regalloc2::VReg;

use super::Lower;
use super::operands::{byte, xmm};
use crate::opcodes::*;
use crate::registers::Size;

const PAND: Code = Code::Pand_xmm_xmmm128;
const POR: Code = Code::Por_xmm_xmmm128;
const PXOR: Code = Code::Pxor_xmm_xmmm128;
const PMULUDQ: Code = Code::Pmuludq_xmm_xmmm128;

/// The one instruction that does `kind` on each lane of `ty`, or `INVALID`.
pub fn lanewise_code(kind: Kind, ty: Type) -> Code {
    let size = Size::of(ty);
    match kind {
        Kind::Binary(BinaryOp::Add) => PADD[size],
        Kind::Binary(BinaryOp::Sub) => PSUB[size],
        Kind::Binary(BinaryOp::And) => PAND,
        Kind::Binary(BinaryOp::Or) => POR,
        Kind::Binary(BinaryOp::Xor) => PXOR,
        Kind::Binary(BinaryOp::Mul) if size == Size::Word => Code::Pmullw_xmm_xmmm128,
        Kind::MulHigh { signed: true } if size == Size::Word => Code::Pmulhw_xmm_xmmm128,
        Kind::MulHigh { signed: false } if size == Size::Word => Code::Pmulhuw_xmm_xmmm128,
        Kind::Intrinsic(Intrinsic::SAddSat) => PADDS[size],
        Kind::Intrinsic(Intrinsic::UAddSat) => PADDUS[size],
        Kind::Intrinsic(Intrinsic::SSubSat) => PSUBS[size],
        Kind::Intrinsic(Intrinsic::USubSat) => PSUBUS[size],
        Kind::Intrinsic(Intrinsic::SMin) => PMINS[size],
        Kind::Intrinsic(Intrinsic::SMax) => PMAXS[size],
        Kind::Intrinsic(Intrinsic::UMin) => PMINU[size],
        Kind::Intrinsic(Intrinsic::UMax) => PMAXU[size],
        _ => Code::INVALID,
    }
}

impl Lower<'_, '_> {
    pub(super) fn vector(&mut self, node: Node) -> VReg {
        let (kind, ty, (left, right)) =
            (self.dag.kind(node), self.dag.ty(node), self.dag.pair(node));
        let size = Size::of(ty);
        match (kind, lanewise_code(kind, ty)) {
            (Kind::Binary(BinaryOp::And), _)
                if let Some((inverted, other)) = self.and_not(left, right) =>
            {
                self.sse_nodes(Code::Pandn_xmm_xmmm128, inverted, other)
            }
            (Kind::Binary(op), Code::INVALID) if op.is_shift() => {
                self.shift_lanes(op, size, left, right)
            }
            (Kind::ICmp(predicate), _) => self.compare_lanes(predicate, size, left, right),
            (_, Code::INVALID) => {
                let (left, right) = (self.register(left), self.register(right));
                match (kind, size) {
                    (Kind::Binary(BinaryOp::Mul), Size::Dword) => {
                        self.multiply_dwords(left, right, 0)
                    }
                    (Kind::MulHigh { .. }, Size::Dword) => self.multiply_dwords(left, right, 1),
                    (Kind::Binary(BinaryOp::Mul), Size::Qword) => self.multiply_qwords(left, right),
                    _ => self.unselectable(node),
                }
            }
            (Kind::Binary(op), code) if op.is_commutative() => {
                let (left, right) = self.commute(left, right);
                self.sse_nodes(code, left, right)
            }
            (_, code) => self.sse_nodes(code, left, right),
        }
    }

    /// `(x, y)`, if the operands are `!x` and `y` in some order.
    fn and_not(&self, left: Node, right: Node) -> Option<(Node, Node)> {
        let ones = low_mask(self.dag.ty(left).scalar_bits());
        let is_not = |node: Node| {
            self.dag.kind(node) == Kind::Binary(BinaryOp::Xor)
                && self.dag.as_splat(self.dag.operand(node, 1)) == Some(ones)
        };
        let (inverted, other) = [(left, right), (right, left)]
            .into_iter()
            .find(|&(first, _)| is_not(first))?;
        Some((self.dag.operand(inverted, 0), other))
    }

    /// Picks the dwords `order` of `value`.
    pub(super) fn permute_dwords(&mut self, value: VReg, order: [u8; 4]) -> VReg {
        self.define(
            Code::Pshufd_xmm_xmmm128_imm8,
            Size::Xmm,
            &[xmm(value), super::shuffle::selector(order)],
        )
    }

    pub(super) fn shift_by(&mut self, code: Code, value: VReg, count: u32) -> VReg {
        self.modify(code, Size::Xmm, value, &[byte(count)])
    }

    fn with_repeated(&mut self, code: Code, value: VReg, lane: u64, size: Size) -> VReg {
        let constant = self.repeated(lane.into(), size.bits());
        self.modify(code, Size::Xmm, value, &[constant])
    }

    /// The low (0) or high (1) halves of the lanes' unsigned products.
    fn multiply_dwords(&mut self, left: VReg, right: VReg, half: u8) -> VReg {
        let [odd_left, odd_right] =
            [left, right].map(|side| self.permute_dwords(side, [1, 1, 3, 3]));
        let products = [
            self.sse(PMULUDQ, left, right),
            self.sse(PMULUDQ, odd_left, odd_right),
        ];
        let [even, odd] =
            products.map(|product| self.permute_dwords(product, [half, half + 2, 0, 0]));
        self.sse(PUNPCKL[Size::Dword], even, odd)
    }

    fn multiply_qwords(&mut self, left: VReg, right: VReg) -> VReg {
        let size = Size::Qword;
        let [first, second] = [(left, right), (right, left)].map(|(high, low)| {
            let high = self.permute_dwords(high, [1, 1, 3, 3]);
            self.sse(PMULUDQ, high, low)
        });
        let cross = self.sse(PADD[size], first, second);
        let raised = self.shift_by(PSLL_IMMEDIATE[size], cross, 32);
        let low = self.sse(PMULUDQ, left, right);
        self.sse(PADD[size], low, raised)
    }

    /// All lanes shift by the same count.
    fn shift_lanes(&mut self, op: BinaryOp, size: Size, value: Node, counts: Node) -> VReg {
        let count = self
            .dag
            .splatted(counts)
            .unwrap_or_else(|| self.unselectable(counts));
        let value = self.register(value);
        if op != BinaryOp::AShr || PSRA[size] != Code::INVALID {
            return self.shift_register(op, size, value, count);
        }
        // Shift in zeros, then extend the sign from where it has arrived.
        let sign = self.repeated(1 << (size.bits() - 1), size.bits());
        let sign = self.define(Code::Movups_xmm_xmmm128, Size::Xmm, &[sign]);
        let [shifted, sign] =
            [value, sign].map(|part| self.shift_register(BinaryOp::LShr, size, part, count));
        let flipped = self.sse(PXOR, shifted, sign);
        self.sse(PSUB[size], flipped, sign)
    }

    fn shift_register(&mut self, op: BinaryOp, size: Size, value: VReg, count: Node) -> VReg {
        let (by_register, by_immediate) = match op {
            BinaryOp::Shl => (PSLL, PSLL_IMMEDIATE),
            BinaryOp::LShr => (PSRL, PSRL_IMMEDIATE),
            _ => (PSRA, PSRA_IMMEDIATE),
        };
        let Some(count) = self.dag.as_int(count).map(|count| count.min(64) as u32) else {
            let count = self.zero_extend(count);
            let count = self.move_to_xmm(count, Size::Dword);
            return self.sse(by_register[size], value, count);
        };
        let shifted = self.shift_by(by_immediate[size.max(Size::Word)], value, count);
        if size != Size::Byte {
            return shifted;
        }
        let kept = if op == BinaryOp::Shl {
            0xffu8.unbounded_shl(count)
        } else {
            0xffu8.unbounded_shr(count)
        };
        self.with_repeated(PAND, shifted, kept.into(), size)
    }

    fn compare_lanes(
        &mut self,
        predicate: IntPredicate,
        size: Size,
        left: Node,
        right: Node,
    ) -> VReg {
        use IntPredicate::*;
        let (left, right) = (self.register(left), self.register(right));
        let (mask, inverted) = match predicate.unsigned() {
            Eq | Ne => (self.equal_lanes(size, left, right), predicate == Ne),
            relation @ (Ugt | Ule) => (
                self.greater_lanes(size, predicate.is_signed(), left, right),
                relation == Ule,
            ),
            relation => (
                self.greater_lanes(size, predicate.is_signed(), right, left),
                relation == Uge,
            ),
        };
        if !inverted {
            return mask;
        }
        let ones = self.ones();
        self.sse(PXOR, mask, ones)
    }

    fn equal_lanes(&mut self, size: Size, left: VReg, right: VReg) -> VReg {
        let equal = self.sse(PCMPEQ[size.min(Size::Dword)], left, right);
        if size != Size::Qword {
            return equal;
        }
        let other_half = self.permute_dwords(equal, [1, 0, 3, 2]);
        self.sse(PAND, equal, other_half)
    }

    /// Only signed dwords and smaller can be compared, so the sign bit of whatever is unsigned is
    /// flipped first, the low half of a qword included.
    fn greater_lanes(&mut self, size: Size, signed: bool, left: VReg, right: VReg) -> VReg {
        let low_half = if size == Size::Qword { 1 << 31 } else { 0 };
        let flipped = low_half | u64::from(!signed) << (size.bits() - 1);
        let [left, right] = [left, right].map(|side| {
            if flipped == 0 {
                side
            } else {
                self.with_repeated(PXOR, side, flipped, size)
            }
        });
        let greater = self.sse(PCMPGT[size.min(Size::Dword)], left, right);
        if size != Size::Qword {
            return greater;
        }
        let equal = self.sse(PCMPEQ[Size::Dword], left, right);
        let [high_equal, low_greater, high_greater] = [(equal, 1), (greater, 0), (greater, 1)]
            .map(|(mask, half)| self.permute_dwords(mask, [half, half, half + 2, half + 2]));
        let decided_below = self.sse(PAND, high_equal, low_greater);
        self.sse(POR, high_greater, decided_below)
    }
}
