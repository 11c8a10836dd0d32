//! Computes an operation in a wider type and narrows the result.

use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, Intrinsic, Type, WideInt};

use crate::dag::{Dag, Kind, Node, Nodes};

const ANY: Kind = Kind::Widen;
const ZERO: Kind = Kind::Cast(CastOp::ZExt);
const SIGN: Kind = Kind::Cast(CastOp::SExt);

impl Dag<'_> {
    /// `wide` replaces the operation's integer type if it is an integer, and else its float type.
    pub(super) fn promote(&mut self, kind: Kind, ty: Type, operands: &[Node], wide: Type) -> Node {
        if wide.has_floats() {
            return self.promote_float(kind, ty, operands, wide);
        }
        let by_sign = |signed: bool| if signed { SIGN } else { ZERO };
        let extensions: &[Kind] = match kind {
            Kind::Binary(Add | Sub | Mul | And | Or | Xor) => &[ANY, ANY],
            Kind::Binary(Shl) => &[ANY, ZERO],
            Kind::Binary(AShr) => &[SIGN, ZERO],
            Kind::Binary(LShr | UDiv | URem) => &[ZERO, ZERO],
            Kind::Binary(SDiv | SRem) => &[SIGN, SIGN],
            Kind::ICmp(predicate) => &[by_sign(predicate.is_signed()); 2],
            Kind::Cast(CastOp::SiToFp) => &[SIGN],
            Kind::Cast(CastOp::UiToFp) | Kind::Intrinsic(Intrinsic::Ctpop) => &[ZERO],
            Kind::Cast(CastOp::FpToSi | CastOp::FpToUi) => &[],
            Kind::MulHigh { signed } => {
                let [left, right] = [0, 1].map(|index| self.resize(operands[index], wide, signed));
                let product = self.binary(Mul, left, right);
                let high = self.binary_int(LShr, product, ty.scalar_bits());
                return self.cast(CastOp::Trunc, high, ty);
            }
            Kind::Intrinsic(intrinsic) => {
                return self.promote_intrinsic(intrinsic, ty, operands, wide);
            }
            _ => return self.expand(kind, ty, operands),
        };
        let mut widened = Nodes::from_slice(operands);
        for (operand, &extension) in widened.iter_mut().zip(extensions) {
            // A small negative number stays small.
            let is_number =
                matches!(kind, Kind::Binary(Add | Mul)) && self.as_int(*operand).is_some();
            *operand = self.resize_with(if is_number { SIGN } else { extension }, *operand, wide);
        }
        // The wider type holds every unsigned value as a signed one, which is cheaper to convert.
        let result = match kind {
            Kind::ICmp(_) => return self.node(kind, ty, &widened),
            Kind::Cast(CastOp::SiToFp | CastOp::UiToFp) => {
                return self.cast(CastOp::SiToFp, widened[0], ty);
            }
            Kind::Cast(_) => self.cast(CastOp::FpToSi, widened[0], wide),
            _ => self.node(kind, wide, &widened),
        };
        self.cast(CastOp::Trunc, result, ty)
    }

    fn promote_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        operands: &[Node],
        wide: Type,
    ) -> Node {
        let (bits, wide_bits) = (ty.scalar_bits(), wide.scalar_bits());
        let result = match intrinsic {
            Intrinsic::Ctlz => {
                let value = self.resize(operands[0], wide, false);
                let count = self.intrinsic(intrinsic, &[value, operands[1]]);
                self.binary_int(Sub, count, wide_bits - bits)
            }
            Intrinsic::Cttz => {
                let value = self.resize_with(ANY, operands[0], wide);
                let stopped = self.binary_wide(Or, value, WideInt::single_bit(wide_bits, bits));
                let never_zero = self.int(Type::I1, 1);
                self.intrinsic(intrinsic, &[stopped, never_zero])
            }
            Intrinsic::Bswap | Intrinsic::BitReverse => {
                let value = self.resize_with(ANY, operands[0], wide);
                let reversed = self.intrinsic(intrinsic, &[value]);
                self.binary_int(LShr, reversed, wide_bits - bits)
            }
            _ => return self.expand(Kind::Intrinsic(intrinsic), ty, operands),
        };
        self.cast(CastOp::Trunc, result, ty)
    }

    fn promote_float(&mut self, kind: Kind, ty: Type, operands: &[Node], wide: Type) -> Node {
        let mut widened = Nodes::from_slice(operands);
        for operand in &mut widened {
            if self.ty(*operand).has_floats() {
                *operand = self.cast(CastOp::FpExt, *operand, wide);
            }
        }
        if !ty.has_floats() || kind == Kind::Cast(CastOp::FpExt) {
            return self.node(kind, ty, &widened);
        }
        let result = self.node(kind, wide, &widened);
        self.cast(CastOp::FpTrunc, result, ty)
    }
}
