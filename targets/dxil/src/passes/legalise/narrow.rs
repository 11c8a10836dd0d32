//! Widens the integers of up to 64 bits that DXIL has no type for. The added bits are always zero.

use rcc_ir::*;

use crate::emit::{Emitter, Values};
use crate::shader::is_legal;
use crate::split::{self, Splitting};

pub fn run(module: &Module, function: &mut Function, has_16_bits: bool) -> Result<()> {
    split::run(module, function, &Widening { has_16_bits })
}

struct Widening {
    has_16_bits: bool,
}

impl Widening {
    fn widened(&self, ty: Type) -> Type {
        match ty.bits() {
            _ if !ty.is_int() || is_legal(ty, self.has_16_bits) => ty,
            ..=32 => Type::I32,
            33..=64 => Type::I64,
            _ => ty,
        }
    }
}

/// Clears the bits above those of `ty`.
fn cleared(e: &Emitter, value: Value, ty: Type) -> Value {
    e.and(value, low_mask(ty.bits().min(64)) as i64)
}

/// Fills the bits above those of `ty` with its sign.
fn signed(e: &Emitter, value: Value, ty: Type) -> Value {
    let spare = i64::from(e.ty(value).bits() - ty.bits());
    e.ashr(e.shl(value, spare), spare)
}

impl Splitting for Widening {
    fn splits(&self, _: &Types, ty: Type) -> bool {
        self.widened(ty) != ty
    }

    fn split(&self, e: &Emitter, whole: Value) -> Result<Values> {
        Ok([e.resize(whole, self.widened(e.ty(whole)))][..].into())
    }

    fn join(&self, e: &Emitter, ty: Type, parts: &[Value]) -> Result<Value> {
        Ok(e.resize(parts[0], ty))
    }

    fn rewrite(&self, e: &Emitter, inst: Value, operands: &[Values]) -> Result<Option<Values>> {
        use {BinaryOp::*, CastOp::*};
        let Some(&first) = e.operands(inst).first() else {
            return Ok(None);
        };
        let (from, to, wide) = (e.ty(first), e.ty(inst), self.widened(e.ty(inst)));
        let plain = |index: usize| operands[index][0];
        let extended = |index| signed(e, plain(index), from);
        let result = match e.op(inst) {
            Op::Binary(op @ (And | Or | Xor | LShr | UDiv | URem)) => {
                e.binary(op, plain(0), plain(1))
            }
            Op::Binary(AShr) => cleared(e, e.ashr(extended(0), plain(1)), to),
            Op::Binary(op @ (SDiv | SRem)) => {
                cleared(e, e.binary(op, extended(0), extended(1)), to)
            }
            Op::Binary(op) => cleared(e, e.binary(op, plain(0), plain(1)), to),
            Op::ICmp(predicate) if predicate.is_signed() => {
                e.icmp(predicate, extended(0), extended(1))
            }
            Op::ICmp(predicate) => e.icmp(predicate, plain(0), plain(1)),
            Op::Cast(ZExt) => e.resize(plain(0), wide),
            Op::Cast(Trunc) if to == Type::I1 => e.icmp(IntPredicate::Ne, e.and(plain(0), 1), 0),
            Op::Cast(Trunc) => cleared(e, e.resize(plain(0), wide), to),
            Op::Cast(SExt) => cleared(e, e.resize_signed(extended(0), wide), to),
            Op::Cast(op @ (UiToFp | FpToUi)) => e.cast(op, plain(0), wide),
            Op::Cast(SiToFp) => e.cast(SiToFp, extended(0), wide),
            Op::Cast(FpToSi) => cleared(e, e.cast(FpToSi, plain(0), wide), to),
            _ => return Ok(None),
        };
        Ok(Some([result][..].into()))
    }
}
