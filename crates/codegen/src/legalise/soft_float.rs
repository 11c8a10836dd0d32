//! Floats that no register holds. Their bits are in limbs, and the run-time library computes.

use rcc_ir::{CastOp, Error, Intrinsic, Type};

use crate::dag::{Dag, Kind, Node};

impl Dag<'_> {
    pub(super) fn legalise_soft_float(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let from = operands.first().map_or(ty, |&first| self.ty(first));
        let float = if self.is_legal_type(from) { ty } else { from };
        if !self.target.has_soft_float() || float == Type::F80 {
            let error = Error::unsupported(format_args!("'{float}' on this processor"));
            return self.fail(ty, error);
        }
        match kind {
            Kind::Float(_) | Kind::Wide(_) => self.constant_in_limbs(kind, ty),
            Kind::Cast(op) => self.convert_soft_float(op, operands[0], ty),
            Kind::FNeg
            | Kind::Intrinsic(Intrinsic::Fabs | Intrinsic::CopySign | Intrinsic::IsFpClass) => {
                self.expand(kind, ty, operands)
            }
            // Only a `double` is wide enough to round a fused result just once.
            Kind::Intrinsic(Intrinsic::Fma) if from.bits() < 32 => {
                self.promote(kind, ty, operands, Type::F64)
            }
            _ if from.bits() < 32 => self.promote(kind, ty, operands, Type::F32),
            Kind::FCmp(_) => self.library_operation(kind, ty, operands),
            _ => self
                .expand_float(kind, ty, operands)
                .unwrap_or_else(|| self.library_operation(kind, ty, operands)),
        }
    }

    fn convert_soft_float(&mut self, op: CastOp, value: Node, ty: Type) -> Node {
        let (kind, from) = (Kind::Cast(op), self.ty(value));
        if [from, ty].iter().any(|ty| ty.is_int() && ty.bits() < 32) {
            return self.promote(kind, ty, &[value], Type::I32);
        }
        if op == CastOp::FpExt && from.bits() < 32 && ty != Type::F32 {
            return self.promote(kind, ty, &[value], Type::F32);
        }
        self.expand_conversion(op, value, ty)
            .unwrap_or_else(|| self.library_operation(kind, ty, &[value]))
    }

    /// A bit cast between scalars, of which one at least is in limbs.
    pub(super) fn bitcast_scalar(&mut self, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        if [from, ty]
            .iter()
            .any(|&ty| ty.is_float() && !self.is_legal_type(ty))
        {
            if self.member_types(from) == self.member_types(ty) {
                let limbs = self.members(value);
                return self.join(ty, &limbs);
            }
            let bits = self.bitcast(value, Type::int(ty.bits()));
            return self.bitcast(bits, ty);
        }
        match (from, ty) {
            (Type::F64, _) => {
                let words = [0, 1].map(|index| self.node(Kind::Part(index), Type::I32, &[value]));
                self.bundle(ty, &words)
            }
            (_, Type::F64) => {
                let words = self.members(value);
                self.node(Kind::Assemble, ty, &words)
            }
            _ => self.bitcast_in_memory(value, ty),
        }
    }
}
