//! Vector instructions whose lanes change their size: conversions, packing and sums.

use iced_x86::Code;
use rcc_codegen::dag::{Clamp, Kind, Node};
use rcc_ir::{CastOp, Type};
use regalloc2::VReg;

use super::Lower;
use super::lanes::selector;
use super::operands::{Arg, byte, xmm};
use crate::opcodes::*;
use crate::registers::Size;

/// The immediate that makes an instruction round as the control register says.
pub const CURRENT_ROUNDING: u8 = 4;

impl Lower<'_, '_> {
    /// Converts the low lanes of a vector, or a scalar in the lowest.
    pub(super) fn convert_lanes(&mut self, node: Node, op: CastOp) -> VReg {
        let (value, to) = (self.dag.operand(node, 0), self.dag.ty(node));
        let (from, is_narrowing) = (
            self.dag.ty(value),
            op == CastOp::Trunc || to.scalar() == Type::F16,
        );
        let source = match is_narrowing || !from.is_vector() {
            true => self.in_register(value, Size::Xmm),
            false => self.float_source(value),
        };
        let args = [source, byte(CURRENT_ROUNDING)];
        let count = 1 + usize::from(to.scalar() == Type::F16);
        self.define(conversion_code(op, from, to), Size::Xmm, &args[..count])
    }

    /// Packing works within blocks of 128 bits, so wider results must be put in order.
    pub(super) fn narrow(&mut self, node: Node, clamp: Clamp) -> VReg {
        let (low, high) = self.dag.pair(node);
        let size = Size::of(self.dag.ty(low));
        let packed = match clamp {
            Clamp::Signed => self.sse_nodes(PACKSS[size], low, high),
            Clamp::Unsigned => self.sse_nodes(PACKUS[size], low, high),
            Clamp::None => {
                let (low, high) = (self.register(low), self.float_source(high));
                self.modify(
                    Code::Shufps_xmm_xmmm128_imm8,
                    Size::Xmm,
                    low,
                    &[high, selector([0, 2, 0, 2])],
                )
            }
        };
        match self.width {
            Size::Ymm => self.define(
                Code::VEX_Vpermq_ymm_ymmm256_imm8,
                Size::Xmm,
                &[xmm(packed), selector([0, 2, 1, 3])],
            ),
            Size::Zmm => {
                let order = [0u64, 2, 4, 6, 1, 3, 5, 7]
                    .into_iter()
                    .flat_map(u64::to_le_bytes);
                let order = self.load_constant(Type::I64.vector(8), order.collect());
                self.define(VPERM[Size::Qword], Size::Xmm, &[xmm(order), xmm(packed)])
            }
            _ => packed,
        }
    }

    /// [`Kind::SumLanes`] of bytes, or [`Kind::SumProducts`] of words.
    pub(super) fn sum(&mut self, node: Node) -> VReg {
        let (dag, first) = (self.dag, self.dag.operand(node, 0));
        let (size, mut sums) = match (dag.kind(node), dag.kind(first)) {
            (Kind::SumProducts { .. }, _) => (
                Size::Dword,
                self.sse_nodes(PMADD[Size::Dword], first, dag.operand(node, 1)),
            ),
            (_, Kind::AbsDiff { signed: false }) => (
                Size::Qword,
                self.sse_nodes(PSADBW, dag.operand(first, 0), dag.operand(first, 1)),
            ),
            _ => {
                let (zero, bytes): (VReg, Arg) = (self.zero(Size::Xmm), self.float_source(first));
                (Size::Qword, self.modify(PSADBW, Size::Xmm, zero, &[bytes]))
            }
        };
        while self.width.is_wide() {
            let half = Type::I8.vector(self.width.bytes() as u32 / 2);
            let high = self.extract_part(sums, half, 1);
            self.width = Size::of_vector(half.bits());
            sums = self.sse(PADD[size], sums, high);
        }
        for &order in &[[2, 3, 2, 3], [1; 4]][..if size == Size::Dword { 2 } else { 1 }] {
            let high = self.permute_dwords(sums, order);
            sums = self.sse(PADD[size], sums, high);
        }
        self.move_from_xmm(sums, Size::at_least_dword(dag.ty(node)))
    }
}
