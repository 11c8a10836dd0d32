//! Conversions between integers and floats, and to and from `bfloat`, from those that a target has.

use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, IntPredicate, Intrinsic, Type, WideInt};

use crate::dag::{Dag, Kind, Node};

impl Dag<'_> {
    /// The widest integer that the run-time library converts to or from a `float`.
    fn library_bits(&self, float: Type) -> u32 {
        if float.bits() > 64 {
            128
        } else {
            2 * self.pointer.bits()
        }
    }

    pub(super) fn expand_conversion(&mut self, op: CastOp, value: Node, ty: Type) -> Option<Node> {
        use CastOp::*;
        let from = self.ty(value);
        let (integer, float) = if from.has_ints() {
            (from, ty)
        } else {
            (ty, from)
        };
        Some(match op {
            ZExt if ty.is_int() => {
                let wide = self.node(Kind::Widen, ty, &[value]);
                self.binary_int(And, wide, rcc_ir::low_mask(from.bits()) as i64)
            }
            FpTrunc if ty == Type::F16 && from != Type::F32 => {
                let bits = self.single_bits_rounded_to_odd(value);
                let single = self.bitcast(bits, Type::F32);
                self.cast(FpTrunc, single, ty)
            }
            FpExt if from == Type::BF16 && ty == Type::F32 => {
                let bits = self.to_int(value);
                let wide = self.node(Kind::Widen, Type::I32, &[bits]);
                let raised = self.binary_int(Shl, wide, 16);
                self.bitcast(raised, ty)
            }
            FpTrunc if ty == Type::BF16 => self.round_to_bfloat(value),
            SiToFp | UiToFp | FpToSi | FpToUi => match integer.bits() {
                // A `double` would round it a first time.
                54.. if ty == Type::BF16 => {
                    let leading = self.long_to_float(value, Type::F64, op == SiToFp, 32);
                    self.cast(FpTrunc, leading, ty)
                }
                _ if float.bits() < 32 => self.promote(Kind::Cast(op), ty, &[value], Type::F64),
                bits if bits > self.library_bits(float) && from == integer => {
                    self.long_to_float(value, ty, op == SiToFp, self.library_bits(ty))
                }
                bits if bits > self.library_bits(float) => self.float_to_long(value, ty),
                _ if !self.is_legal_type(integer) || !self.is_legal_type(float) => {
                    self.library_operation(Kind::Cast(op), ty, &[value])
                }
                _ if op == UiToFp => self.unsigned_to_float(value, ty),
                _ if op == FpToUi => self.float_to_unsigned(value, ty),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn unsigned_to_float(&mut self, value: Node, ty: Type) -> Node {
        let bits = self.ty(value).bits();
        let is_large = self.icmp_int(IntPredicate::Slt, value, 0);
        let direct = self.cast(CastOp::SiToFp, value, ty);
        let large = if ty.float_kind().is_some_and(|kind| kind.precision() >= bits) {
            let wrap = self.power_of_two(ty, bits);
            self.binary(FAdd, direct, wrap)
        } else {
            // Halving keeps the lost bit in the lowest place, so that rounding still sees it.
            let (half, odd) = (
                self.binary_int(LShr, value, 1),
                self.binary_int(And, value, 1),
            );
            let sticky = self.binary(Or, half, odd);
            let converted = self.cast(CastOp::SiToFp, sticky, ty);
            self.binary(FAdd, converted, converted)
        };
        self.select(is_large, large, direct)
    }

    pub(super) fn float_to_unsigned(&mut self, value: Node, ty: Type) -> Node {
        let limit = self.power_of_two(self.ty(value), ty.scalar_bits() - 1);
        let direct = self.cast(CastOp::FpToSi, value, ty);
        let excess = self.binary(FSub, value, limit);
        let excess = self.cast(CastOp::FpToSi, excess, ty);
        let large = self.binary_wide(Xor, excess, WideInt::signed_min(ty.scalar_bits()));
        let is_large = self.fcmp(FloatPredicate::Oge, value, limit);
        self.select(is_large, large, direct)
    }

    /// Converts the `kept` leading bits, with a sticky bit for the rest, and scales the result.
    fn long_to_float(&mut self, value: Node, ty: Type, signed: bool, kept: u32) -> Node {
        let long = self.ty(value);
        let sign = if signed {
            self.sign_mask(value)
        } else {
            self.int(long, 0)
        };
        let magnitude = self.negate_if(sign, value);
        let zeros = self.count_zeros(Intrinsic::Ctlz, magnitude);
        let zeros = self.resize(zeros, Type::I32, false);
        let most = self.int(Type::I32, (long.bits() - kept).into());
        let dropped = self.intrinsic(Intrinsic::USubSat, &[most, zeros]);
        let amount = self.resize(dropped, long, false);
        let leading = self.binary(LShr, magnitude, amount);
        let restored = self.binary(Shl, leading, amount);
        let inexact = self.icmp(IntPredicate::Ne, restored, magnitude);
        let [leading, sticky] =
            [leading, inexact].map(|part| self.resize(part, Type::int(kept), false));
        let leading = self.binary(Or, leading, sticky);
        let converted = self.cast(CastOp::UiToFp, leading, ty);
        let positive = self.intrinsic(Intrinsic::Ldexp, &[converted, dropped]);
        let negative = self.node(Kind::FNeg, ty, &[positive]);
        let is_negative = self.resize(sign, Type::I1, false);
        self.select(is_negative, negative, positive)
    }

    /// Scales the number down into the library's range, converts it, and shifts it back.
    fn float_to_long(&mut self, value: Node, ty: Type) -> Node {
        let library_bits = self.library_bits(self.ty(value));
        let exponent = self.node(Kind::Intrinsic(Intrinsic::Frexp), Type::I32, &[value]);
        let excess = self.binary_int(Sub, exponent, library_bits - 1);
        let zero = self.int(Type::I32, 0);
        let dropped = self.intrinsic(Intrinsic::SMax, &[excess, zero]);
        let downwards = self.negate(dropped);
        let scaled = self.intrinsic(Intrinsic::Ldexp, &[value, downwards]);
        let leading = self.cast(CastOp::FpToSi, scaled, Type::int(library_bits));
        let (leading, amount) = (
            self.resize(leading, ty, true),
            self.resize(dropped, ty, false),
        );
        self.binary(Shl, leading, amount)
    }

    pub(super) fn convert_saturating(&mut self, value: Node, ty: Type, signed: bool) -> Node {
        let (float, bits) = (self.ty(value), ty.scalar_bits());
        let (op, least, most) = match signed {
            true => (
                CastOp::FpToSi,
                WideInt::signed_min(bits),
                WideInt::signed_max(bits),
            ),
            false => (CastOp::FpToUi, WideInt::zero(bits), WideInt::all_ones(bits)),
        };
        let ceiling = self.power_of_two(float, bits - u32::from(signed));
        let floor = if signed {
            self.node(Kind::FNeg, float, &[ceiling])
        } else {
            self.int(float, 0)
        };
        let mut result = self.cast(op, value, ty);
        for (predicate, bound, outcome) in [
            (FloatPredicate::Ole, floor, least),
            (FloatPredicate::Oge, ceiling, most),
            (FloatPredicate::Uno, value, WideInt::zero(bits)),
        ] {
            let (applies, outcome) = (
                self.fcmp(predicate, value, bound),
                self.constant(ty, outcome),
            );
            result = self.select(applies, outcome, result);
        }
        result
    }

    fn round_to_bfloat(&mut self, value: Node) -> Node {
        let bits = self.single_bits_rounded_to_odd(value);
        let top = self.binary_int(LShr, bits, 16);
        let odd = self.binary_int(And, top, 1);
        let bias = self.binary_int(Add, odd, 0x7fff);
        let biased = self.binary(Add, bits, bias);
        let rounded = self.binary_int(LShr, biased, 16);
        let quiet = self.binary_int(Or, top, 0x40);
        let is_nan = self.fcmp(FloatPredicate::Uno, value, value);
        let result = self.select(is_nan, quiet, rounded);
        let result = self.cast(CastOp::Trunc, result, Type::I16);
        self.bitcast(result, Type::BF16)
    }

    /// The bits of `value` as a `float`, rounded so that a second rounding cannot go wrong.
    fn single_bits_rounded_to_odd(&mut self, value: Node) -> Node {
        let ty = self.ty(value);
        if ty == Type::F32 {
            return self.to_int(value);
        }
        let nearest = self.cast(CastOp::FpTrunc, value, Type::F32);
        let restored = self.cast(CastOp::FpExt, nearest, ty);
        let [restored, exact] =
            [restored, value].map(|number| self.intrinsic(Intrinsic::Fabs, &[number]));
        let [went_up, inexact] = [FloatPredicate::Ogt, FloatPredicate::One].map(|predicate| {
            let holds = self.fcmp(predicate, restored, exact);
            self.resize(holds, Type::I32, false)
        });
        let bits = self.to_int(nearest);
        let truncated = self.binary(Sub, bits, went_up);
        self.binary(Or, truncated, inexact)
    }
}
