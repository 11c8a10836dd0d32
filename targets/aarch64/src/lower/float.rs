//! Arithmetic on floats and conversions, for scalars and for vectors.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, CastOp, Intrinsic, Type};
use regalloc2::VReg;

use super::Lower;
use super::operands::{Arg, Read, number};
use crate::inst::Shape;
use crate::table::Op::{self, *};

/// The instruction for a scalar, and that for a vector.
fn rows(kind: Kind) -> Option<[Op; 2]> {
    use Intrinsic as I;
    Some(match kind {
        Kind::Binary(BinaryOp::FAdd) => [Fadd, Fadd_v],
        Kind::Binary(BinaryOp::FSub) => [Fsub, Fsub_v],
        Kind::Binary(BinaryOp::FMul) => [Fmul, Fmul_v],
        Kind::Binary(BinaryOp::FDiv) => [Fdiv, Fdiv_v],
        Kind::FNeg => [Fneg, Fneg_v],
        Kind::Intrinsic(I::Fabs) => [Fabs, Fabs_v],
        Kind::Intrinsic(I::Sqrt) => [Fsqrt, Fsqrt_v],
        Kind::Intrinsic(I::MinNum) => [Fminnm, Fminnm_v],
        Kind::Intrinsic(I::MaxNum) => [Fmaxnm, Fmaxnm_v],
        Kind::Intrinsic(I::Minimum) => [Fmin, Fmin_v],
        Kind::Intrinsic(I::Maximum) => [Fmax, Fmax_v],
        Kind::Intrinsic(I::Floor) => [Frintm, Frintm_v],
        Kind::Intrinsic(I::Ceil) => [Frintp, Frintp_v],
        Kind::Intrinsic(I::Trunc) => [Frintz, Frintz_v],
        Kind::Intrinsic(I::Rint) => [Frintx, Frintx_v],
        Kind::Intrinsic(I::NearbyInt) => [Frinti, Frinti_v],
        Kind::Intrinsic(I::Round) => [Frinta, Frinta_v],
        Kind::Intrinsic(I::RoundEven) => [Frintn, Frintn_v],
        _ => return None,
    })
}

/// The conversion with a 32-bit integer, with a 64-bit one, and between lanes of one size.
pub(super) fn conversion_rows(kind: Kind) -> Option<[Op; 3]> {
    use Intrinsic::*;
    Some(match kind {
        Kind::Cast(CastOp::SiToFp) => [Scvtf_w, Scvtf_x, Scvtf],
        Kind::Cast(CastOp::UiToFp) => [Ucvtf_w, Ucvtf_x, Ucvtf],
        Kind::Cast(CastOp::FpToSi) | Kind::Intrinsic(FpToSiSat | LRint | LLRint) => {
            [Fcvtzs_w, Fcvtzs_x, Fcvtzs]
        }
        Kind::Cast(CastOp::FpToUi) | Kind::Intrinsic(FpToUiSat) => [Fcvtzu_w, Fcvtzu_x, Fcvtzu],
        Kind::Intrinsic(LRound | LLRound) => [Fcvtas_w, Fcvtas_x, Fcvtas],
        _ => return None,
    })
}

impl Lower<'_, '_> {
    pub(super) fn float(&mut self, node: Node) -> VReg {
        let (kind, ty, from) = (
            self.dag.kind(node),
            self.dag.ty(node),
            self.dag.source_type(node),
        );
        let shape = Shape::of(if from.has_floats() { from } else { ty });
        match kind {
            Kind::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd) => self.multiply_add(node, shape),
            Kind::Intrinsic(Intrinsic::CopySign) => self.copy_sign(node, shape),
            Kind::Binary(BinaryOp::FMul) if let Some(args) = self.by_lane(self.dag.pair(node)) => {
                self.define(Fmul_lane, shape, &args)
            }
            Kind::Cast(CastOp::FpExt | CastOp::FpTrunc) => {
                let value = self.inputs::<1>(node);
                self.define(
                    [Fcvt_h, Fcvt_s, Fcvt_d][ty.bits() as usize / 32],
                    shape,
                    &value,
                )
            }
            _ if let Some(rows) = rows(kind) => {
                let op = rows[usize::from(ty.is_vector())];
                match *self.dag.operands(node) {
                    [value] => {
                        let value = self.input(value);
                        self.define(op, shape, &[value])
                    }
                    _ => {
                        let operands = self.inputs::<2>(node);
                        self.define(op, shape, &operands)
                    }
                }
            }
            _ if let Some(rows) = conversion_rows(kind) => self.convert(node, rows, shape),
            _ => self.unselectable(node),
        }
    }

    fn convert(&mut self, node: Node, rows: [Op; 3], shape: Shape) -> VReg {
        let (ty, from) = (self.dag.ty(node), self.dag.source_type(node));
        let [mut value] = self.inputs(node);
        if matches!(
            self.dag.kind(node),
            Kind::Intrinsic(Intrinsic::LRint | Intrinsic::LLRint)
        ) {
            value = Read(self.define(Frintx, shape, &[value]));
        }
        let row = if ty.is_vector() {
            2
        } else {
            usize::from(ty == Type::I64 || from == Type::I64)
        };
        self.define(rows[row], shape, &[value])
    }

    /// A node without its negation, and whether it had one.
    fn without_negation(&self, node: Node) -> (Node, bool) {
        match self.dag.kind(node) {
            Kind::FNeg => (self.dag.operand(node, 0), true),
            _ => (node, false),
        }
    }

    /// The operands of a product of vectors, if one factor is a lane of a register in every lane.
    fn by_lane(&mut self, (left, right): (Node, Node)) -> Option<[Arg; 3]> {
        let mut orders = [(left, right), (right, left)].into_iter();
        let (whole, (source, lane)) =
            orders.find_map(|(whole, other)| Some((whole, self.repeated_lane(other)?)))?;
        Some([self.input(whole), self.input(source), number(lane)])
    }

    fn multiply_add(&mut self, node: Node, shape: Shape) -> VReg {
        let [(left, first), (right, second), (addend, third)] =
            [0, 1, 2].map(|index| self.without_negation(self.dag.operand(node, index)));
        let subtracts = usize::from(first != second);
        if !shape.is_vector() {
            let op = [[Fmadd, Fmsub], [Fnmsub, Fnmadd]][usize::from(third)][subtracts];
            let args = [left, right, addend].map(|operand| self.input(operand));
            return self.define(op, shape, &args);
        }
        let addend = self.source(self.dag.operand(node, 2));
        if let Some(args) = self.by_lane((left, right)) {
            return self.update([Fmla_lane, Fmls_lane][subtracts], shape, addend, &args);
        }
        let factors = [self.input(left), self.input(right)];
        self.update([Fmla, Fmls][subtracts], shape, addend, &factors)
    }

    fn copy_sign(&mut self, node: Node, shape: Shape) -> VReg {
        let signs = (u128::MAX / u128::from(rcc_ir::low_mask(shape.lane_bits())))
            << (shape.lane_bits() - 1);
        let mask = self.vector_constant(signs, shape.bits().max(64));
        let [magnitude, sign] = self.inputs(node);
        self.update(Bsl, shape.bytes(), mask, &[sign, magnitude])
    }
}
