//! Integer vector arithmetic, and the sequences that fill its gaps. They work block by block, and so
//! at any width.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, IntPredicate, Intrinsic};
use regalloc2::VReg;

use super::Lower;
use super::operands::{byte, xmm};
use crate::actions::lanewise_code;

use crate::opcodes::*;
use crate::registers::Size;

impl Lower<'_, '_> {
    fn has_code(&self, code: Code) -> bool {
        self.target.features.has_vector(code, self.width.bits())
    }

    pub(super) fn vector(&mut self, node: Node) -> VReg {
        use Intrinsic::*;
        let (kind, ty, operands) = (
            self.dag.kind(node),
            self.dag.ty(node),
            self.dag.operands(node),
        );
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let (size, code) = (Size::of(ty), lanewise_code(kind, ty));
        match kind {
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) => {
                self.logic(op, left, right)
            }
            Kind::Binary(op)
                if op.is_shift()
                    && let Some(count) = self.dag.splatted(right)
                    && (size > Size::Byte || self.dag.as_int(count).is_some()) =>
            {
                self.shift_lanes(op, size, left, count)
            }
            Kind::ICmp(predicate) => self.compare_lanes(predicate, size, left, right),
            Kind::AbsDiff { signed } => {
                let (left, right) = (self.register(left), self.register(right));
                let bounds = if signed {
                    [PMAXS, PMINS]
                } else {
                    [PMAXU, PMINU]
                };
                let [greater, lesser] = bounds.map(|codes| self.sse(codes[size], left, right));
                self.sse(PSUB[size], greater, lesser)
            }
            _ if !self.has_code(code) => {
                let (left, right) = (self.register(left), self.register(right));
                match (kind, size) {
                    (Kind::Binary(BinaryOp::Mul), Size::Dword) => {
                        self.multiply_dwords(PMULUDQ, left, right, 0)
                    }
                    (Kind::MulHigh { signed }, Size::Dword) => {
                        self.multiply_dwords(if signed { PMULDQ } else { PMULUDQ }, left, right, 1)
                    }
                    (Kind::Binary(BinaryOp::Mul), Size::Qword) => self.multiply_qwords(left, right),
                    _ => self.unselectable(node),
                }
            }
            Kind::Intrinsic(Abs | Ctpop | Ctlz) => {
                let source = self.float_source(left);
                self.define(code, Size::Xmm, &[source])
            }
            Kind::Intrinsic(SSubSat | USubSat | Fshl | Fshr) => self.sse_nodes(code, left, right),
            Kind::Binary(op) if !op.is_commutative() => self.sse_nodes(code, left, right),
            _ => {
                let (left, right) = self.commute(left, right);
                self.sse_nodes(code, left, right)
            }
        }
    }

    pub(super) fn logic_code(&self, op: BinaryOp, for_floats: bool) -> Code {
        let codes = match op {
            BinaryOp::Or => [POR, Code::Orps_xmm_xmmm128],
            BinaryOp::Xor => [PXOR, Code::Xorps_xmm_xmmm128],
            _ => [PAND, Code::Andps_xmm_xmmm128],
        };
        self.preferred(codes, for_floats)
    }

    /// Of an integer and a float instruction that do the same, one that this width has.
    fn preferred(&self, codes: [Code; 2], for_floats: bool) -> Code {
        let wanted = usize::from(for_floats);
        codes[if !self.width.is_wide() || self.has_code(codes[wanted]) {
            wanted
        } else {
            1 - wanted
        }]
    }

    fn logic(&mut self, op: BinaryOp, left: Node, right: Node) -> VReg {
        if op == BinaryOp::And
            && let Some((inverted, other)) = self.and_not(left, right)
        {
            return self.sse_nodes(
                self.preferred([PANDN, Code::Andnps_xmm_xmmm128], false),
                inverted,
                other,
            );
        }
        let (left, right) = self.commute(left, right);
        self.sse_nodes(self.logic_code(op, false), left, right)
    }

    /// `(x, y)`, if the operands are `!x` and `y` in some order.
    pub(super) fn and_not(&self, left: Node, right: Node) -> Option<(Node, Node)> {
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(first, other)| Some((self.dag.inverted(first)?, other)))
    }

    /// Picks the dwords `order` of `value`.
    pub(super) fn permute_dwords(&mut self, value: VReg, order: [u8; 4]) -> VReg {
        self.define(
            Code::Pshufd_xmm_xmmm128_imm8,
            Size::Xmm,
            &[xmm(value), super::lanes::selector(order)],
        )
    }

    pub(super) fn shift_by(&mut self, code: Code, value: VReg, count: u32) -> VReg {
        self.modify(code, Size::Xmm, value, &[byte(count)])
    }

    fn with_repeated(&mut self, code: Code, value: VReg, lane: u64, size: Size) -> VReg {
        let constant = self.repeated(lane.into(), size.bits());
        self.modify(code, Size::Xmm, value, &[constant])
    }

    /// The low (0) or high (1) halves of the lanes' products, which `codes` makes of the even ones.
    fn multiply_dwords(&mut self, codes: Sized, left: VReg, right: VReg, half: u8) -> VReg {
        let [odd_left, odd_right] =
            [left, right].map(|side| self.permute_dwords(side, [1, 1, 3, 3]));
        let products = [
            self.sse(codes[Size::Qword], left, right),
            self.sse(codes[Size::Qword], odd_left, odd_right),
        ];
        let [even, odd] =
            products.map(|product| self.permute_dwords(product, [half, half + 2, 0, 0]));
        self.sse(PUNPCKL[Size::Dword], even, odd)
    }

    fn multiply_qwords(&mut self, left: VReg, right: VReg) -> VReg {
        let size = Size::Qword;
        let [first, second] = [(left, right), (right, left)].map(|(high, low)| {
            let high = self.permute_dwords(high, [1, 1, 3, 3]);
            self.sse(PMULUDQ[size], high, low)
        });
        let cross = self.sse(PADD[size], first, second);
        let raised = self.shift_by(PSLL_IMMEDIATE[size], cross, 32);
        let low = self.sse(PMULUDQ[size], left, right);
        self.sse(PADD[size], low, raised)
    }

    /// All lanes shift by the same count.
    fn shift_lanes(&mut self, op: BinaryOp, size: Size, value: Node, count: Node) -> VReg {
        let value = self.register(value);
        if op != BinaryOp::AShr || self.has_code(PSRA[size]) {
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

    /// Equality, or signed "greater".
    fn compare_lanes(
        &mut self,
        predicate: IntPredicate,
        size: Size,
        left: Node,
        right: Node,
    ) -> VReg {
        let is_equality = predicate == IntPredicate::Eq;
        let code = if is_equality { PCMPEQ } else { PCMPGT }[size];
        if self.has_code(code) {
            return self.sse_nodes(code, left, right);
        }
        let (left, right) = (self.register(left), self.register(right));
        if is_equality {
            self.equal_qwords(left, right)
        } else {
            self.greater_qwords(left, right)
        }
    }

    fn equal_qwords(&mut self, left: VReg, right: VReg) -> VReg {
        let equal = self.sse(PCMPEQ[Size::Dword], left, right);
        let other_half = self.permute_dwords(equal, [1, 0, 3, 2]);
        self.sse(PAND, equal, other_half)
    }

    /// Only signed dwords can be compared, so the sign bit of each low half is flipped first.
    fn greater_qwords(&mut self, left: VReg, right: VReg) -> VReg {
        let [left, right] =
            [left, right].map(|side| self.with_repeated(PXOR, side, 1 << 31, Size::Qword));
        let greater = self.sse(PCMPGT[Size::Dword], left, right);
        let equal = self.sse(PCMPEQ[Size::Dword], left, right);
        let [high_equal, low_greater, high_greater] = [(equal, 1), (greater, 0), (greater, 1)]
            .map(|(mask, half)| self.permute_dwords(mask, [half, half, half + 2, half + 2]));
        let decided_below = self.sse(PAND, high_equal, low_greater);
        self.sse(POR, high_greater, decided_below)
    }
}
