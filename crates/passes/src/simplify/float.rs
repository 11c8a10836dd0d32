//! Rules for floating point. Without fast-math flags they change no result but a NaN's bits.

use rcc_ir::BinaryOp::*;
use rcc_ir::CastOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    /// Whether `value` has exactly the bits of `number` in each lane.
    pub(super) fn is_float(&self, value: Value, number: f64) -> bool {
        matches!(self.f.op(value), Op::Constant(_) | Op::Zero)
            && self.f.as_constant(value) == Some(fold::float_from_f64(self.f.ty(value), number))
    }

    fn float_negation_of(&self, value: Value) -> Option<Value> {
        (self.f.op(value) == Op::FNeg).then(|| self.f.operand(value, 0))
    }

    fn negate_float(&mut self, x: Value, flags: Flags) -> Value {
        self.emit(Op::FNeg, self.f.ty(x), &[x], flags)
    }

    pub(super) fn float_negation_rules(&mut self, inst: Value) -> Option<Value> {
        self.float_negation_of(self.f.operand(inst, 0))
    }

    pub(super) fn float_rules(
        &mut self,
        inst: Value,
        op: BinaryOp,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        let (ty, flags) = (self.f.ty(x), self.f.flags(inst));
        let ignores_zero_sign = flags.contains(Flags::NSZ);
        let negations = (self.float_negation_of(x), self.float_negation_of(y));
        match (op, negations) {
            (FAdd, _) if self.is_float(y, -0.0) || ignores_zero_sign && self.f.is_zero(y) => {
                Some(x)
            }
            (FSub, _) if self.f.is_zero(y) => Some(x),
            (FSub, _) if self.is_float(x, -0.0) || ignores_zero_sign && self.f.is_zero(x) => {
                Some(self.negate_float(y, flags))
            }
            (FSub, _) if x == y && flags.contains(Flags::NNAN) => Some(self.f.zero(ty)),
            (FMul | FDiv, _) if self.is_float(y, 1.0) => Some(x),
            (FMul | FDiv, _) if self.is_float(y, -1.0) => Some(self.negate_float(x, flags)),
            (FMul, _) if self.f.is_zero(y) && flags.contains(Flags::NNAN | Flags::NSZ) => Some(y),
            (FMul | FDiv, (Some(a), Some(b))) => Some(self.flagged(op, a, b, flags)),
            (FAdd, (_, Some(b))) => Some(self.flagged(FSub, x, b, flags)),
            (FAdd, (Some(a), _)) => Some(self.flagged(FSub, y, a, flags)),
            (FSub, (_, Some(b))) => Some(self.flagged(FAdd, x, b, flags)),
            (FDiv, _) => self.multiply_by_reciprocal(x, y, flags),
            (FAdd | FMul, _) => self.regroup_float_constants(op, x, y, flags),
            _ => None,
        }
    }

    fn multiply_by_reciprocal(&mut self, x: Value, y: Value, flags: Flags) -> Option<Value> {
        let (ty, divisor) = (self.f.ty(x), self.f.lane_of(y)?);
        let reciprocal = match fold::exact_inverse(ty.float_kind()?, &divisor) {
            Some(exact) => Constant::from_bits(ty.scalar(), exact).splat(ty),
            None if flags.contains(Flags::ARCP) => {
                self.normal_result(FDiv, fold::float_from_f64(ty, 1.0), y)?
            }
            None => return None,
        };
        let reciprocal = self.f.constant(reciprocal);
        Some(self.flagged(FMul, x, reciprocal, flags))
    }

    fn regroup_float_constants(
        &mut self,
        op: BinaryOp,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        let shared = flags & self.f.flags(x);
        let (a, inner) = self
            .f
            .binary_of(x, op)
            .filter(|_| shared.contains(Flags::REASSOC | Flags::NSZ))?;
        let combined = self.normal_result(op, self.f.as_constant(inner)?, y)?;
        let combined = self.f.constant(combined);
        Some(self.flagged(op, a, combined, shared))
    }

    /// `left op right`, if that is a scalar constant which has neither overflowed nor underflowed.
    fn normal_result(&self, op: BinaryOp, left: Constant, right: Value) -> Option<Constant> {
        const NORMAL_CLASSES: i64 = 1 << 3 | 1 << 8;
        let result = fold::operation(
            self.module,
            Op::Binary(op),
            left.ty,
            &[left, self.f.as_constant(right)?],
        )?;
        let test = [
            Some(result.clone()).filter(|x| x.ty.is_float())?,
            Constant::int(Type::I32, NORMAL_CLASSES),
        ];
        let is_normal = fold::operation(
            self.module,
            Op::intrinsic(Intrinsic::IsFpClass),
            Type::I1,
            &test,
        )?;
        (!is_normal.is_zero()).then_some(result)
    }

    /// `value` as a `ty`, if it is an extension of one or a constant that one holds exactly.
    fn exactly_narrowed(&mut self, value: Value, ty: Type) -> Option<Value> {
        if let Some(source) = self.f.cast_of(value, FpExt) {
            return (self.f.ty(source) == ty).then_some(source);
        }
        let wide = self.f.as_constant(value)?;
        let narrow = fold::operation(
            self.module,
            Op::Cast(FpTrunc),
            ty,
            std::slice::from_ref(&wide),
        )?;
        let restored = fold::operation(
            self.module,
            Op::Cast(FpExt),
            wide.ty,
            std::slice::from_ref(&narrow),
        )?;
        (restored == wide).then(|| self.f.constant(narrow))
    }

    pub(super) fn float_cast_rules(&mut self, op: CastOp, x: Value, ty: Type) -> Option<Value> {
        let f = &*self.f;
        match (op, f.op(x)) {
            (FpExt | FpToSi | FpToUi, Op::Cast(FpExt)) | (SiToFp, Op::Cast(SExt)) => {
                Some(self.cast(op, f.operand(x, 0), ty))
            }
            (FpTrunc, Op::Cast(FpExt)) => self.exactly_narrowed(x, ty),
            (FpTrunc, Op::Binary(inner @ (FAdd | FSub | FMul | FDiv))) if f.has_one_use(x) => {
                // Rounding twice is harmless when the first keeps over twice the precision.
                let (wide, narrow) = (f.ty(x).float_kind()?, ty.float_kind()?);
                (wide.precision() >= 2 * narrow.precision() + 2
                    && wide.exponent_bits() > narrow.exponent_bits())
                .then_some(())?;
                let [a, b] = f.leading_operands(x);
                let (a, b) = (self.exactly_narrowed(a, ty)?, self.exactly_narrowed(b, ty)?);
                Some(self.binary(inner, a, b))
            }
            (FpToSi, Op::Cast(SiToFp)) | (FpToUi, Op::Cast(UiToFp)) => {
                let source = Some(f.operand(x, 0)).filter(|&a| {
                    Some(f.width(a)) <= f.ty(x).float_kind().map(FloatKind::precision)
                })?;
                Some(self.resize(source, ty, op == FpToSi))
            }
            // Most machines convert only signed integers.
            (UiToFp, _) if self.is_non_negative(x) => Some(self.cast(SiToFp, x, ty)),
            _ => None,
        }
    }

    pub(super) fn float_compare_rules(
        &mut self,
        inst: Value,
        mut predicate: FloatPredicate,
    ) -> Option<Value> {
        use FloatPredicate::*;
        if self.put_constant_right(inst) {
            predicate = predicate.swapped();
            self.f.set_op(inst, Op::FCmp(predicate));
        }
        let (f, ty, flags) = (&*self.f, self.f.ty(inst), self.f.flags(inst));
        let [x, y] = f.leading_operands(inst);
        let possible = self.possible_outcomes(x, y, flags);
        let accepted = predicate as u8 & possible;
        if accepted == 0 || accepted == possible {
            return self.result((accepted != 0).into());
        }
        let (x, y) = match (self.float_negation_of(x), self.float_negation_of(y)) {
            _ if x == y => {
                let zero = self.f.zero(self.f.ty(x));
                let test = if accepted == Uno as u8 { Uno } else { Ord };
                return Some(self.emit(Op::FCmp(test), ty, &[x, zero], flags));
            }
            (Some(a), Some(b)) => (b, a),
            _ => {
                let a = f.cast_of(x, FpExt)?;
                (a, self.exactly_narrowed(y, f.ty(a))?)
            }
        };
        Some(self.emit(Op::FCmp(predicate), ty, &[x, y], flags))
    }

    /// As a predicate's bits: how `x` and `y` may compare.
    fn possible_outcomes(&self, x: Value, y: Value, flags: Flags) -> u8 {
        use FloatPredicate::*;
        let f = &*self.f;
        let is_nan = |value: Value| {
            Some(fold::float_is_nan(
                f.ty(value).float_kind()?,
                &f.lane_of(value)?,
            ))
        };
        let is_number = |value: Value| {
            is_nan(value) == Some(false) || matches!(f.op(value), Op::Cast(SiToFp | UiToFp))
        };
        let is_magnitude = matches!(
            f.op(x),
            Op::Intrinsic(Intrinsic::Fabs, _) | Op::Cast(UiToFp)
        );
        let possible = match is_nan(y) {
            Some(true) => return Uno as u8,
            _ if x == y => Ueq,
            _ if is_magnitude && f.is_zero(y) => Uge,
            _ if self.is_float(y, f64::INFINITY) => Ule,
            _ if self.is_float(y, f64::NEG_INFINITY) => Uge,
            _ => True,
        };
        let is_ordered = flags.contains(Flags::NNAN) || is_number(x) && is_number(y);
        possible as u8 & if is_ordered { Ord } else { True } as u8
    }
}
