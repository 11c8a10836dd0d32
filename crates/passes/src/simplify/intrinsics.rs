//! Rules for intrinsics.

use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use super::Simplifier;
use crate::lower_constant_intrinsics::known_object_size;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn intrinsic_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        match intrinsic {
            Memcpy | Memmove | Memset => self.bulk_rules(inst, intrinsic),
            LifetimeStart | LifetimeEnd => self.lifetime_rules(inst),
            Assume => self.assumption_rules(inst),
            NoAliasScopeDecl => {
                self.has_lost_scopes = true;
                self.erase(inst)
            }
            ObjectSize => Some(
                self.f
                    .constant(known_object_size(self.module, self.f, inst)?),
            ),
            SMin | SMax | UMin | UMax => self.extreme_rules(inst, intrinsic),
            SAddSat | UAddSat | SSubSat | USubSat => {
                let ([x, y], (op, flag)) =
                    (self.f.leading_operands(inst), plain_operation(intrinsic)?);
                (self.f.is_zero(y) || self.cannot_overflow(op, x, y, flag))
                    .then(|| self.flagged(op, x, y, flag))
            }
            SAddOverflow | UAddOverflow | SMulOverflow | UMulOverflow => {
                self.put_constant_right(inst);
                None
            }
            Fshl | Fshr => self.funnel_shift_rules(inst, intrinsic),
            Abs | Ctlz | Cttz | Ctpop | Bswap | BitReverse => self.unary_rules(inst, intrinsic),
            _ => self.maths_rules(inst, intrinsic),
        }
    }

    fn assumption_rules(&mut self, inst: Value) -> Option<Value> {
        let condition = self.f.operand(inst, 0);
        match self.f.as_unsigned(condition) {
            Some(0) => self.f.cut_block_at(inst),
            Some(_) => return self.erase(inst),
            None => self.known.assume(self.f, condition, true),
        }
        None
    }

    fn extreme_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        self.put_constant_right(inst);
        let (f, [x, y]) = (&*self.f, self.f.leading_operands(inst));
        let prefers = match intrinsic {
            SMin => IntPredicate::Sle,
            SMax => IntPredicate::Sge,
            UMin => IntPredicate::Ule,
            _ => IntPredicate::Uge,
        };
        for (x, y) in [(x, y), (y, x)] {
            let includes_other = f.op(x) == f.op(inst) && f.operands(x).any(|operand| operand == y);
            if x == y || includes_other || self.known.decide(f, prefers, x, y) == Some(true) {
                return Some(x);
            }
        }
        (f.op(x) == f.op(inst) && f.op(y).is_constant() && f.op(f.operand(x, 1)).is_constant())
            .then_some(())?;
        let [a, inner] = f.leading_operands(x);
        let limit = self.intrinsic(intrinsic, &[inner, y]);
        Some(self.intrinsic(intrinsic, &[a, limit]))
    }

    fn cannot_overflow(&self, op: BinaryOp, x: Value, y: Value, flag: Flags) -> bool {
        let is_ordered = || {
            (op, flag) == (BinaryOp::Sub, Flags::NUW)
                && self.known.decide(self.f, IntPredicate::Uge, x, y) == Some(true)
        };
        self.bounds(x)
            .zip(self.bounds(y))
            .is_some_and(|(x, y)| x.proven_flags(op, &y).contains(flag))
            || is_ordered()
    }

    /// Member `index` of the result of arithmetic with an overflow check.
    pub(super) fn overflow_result(
        &mut self,
        intrinsic: Intrinsic,
        call: Value,
        index: u32,
    ) -> Option<Value> {
        let (op, flag) = plain_operation(intrinsic)?;
        let [x, y] = self.f.leading_operands(call);
        match index {
            0 if self.cannot_overflow(op, x, y, flag) => Some(self.flagged(op, x, y, flag)),
            _ if self.cannot_overflow(op, x, y, flag) => self.result(0),
            _ if intrinsic == UMulOverflow
                && let Some(factor @ 1..) = self.f.int_of(y) =>
            {
                Some(match index {
                    0 => self.binary(op, x, y),
                    _ => self.compare_int(IntPredicate::Ugt, x, low_mask(self.f.width(x)) / factor),
                })
            }
            _ if !self.f.has_one_use(call) => None,
            0 => Some(self.binary(op, x, y)),
            _ => (intrinsic == USubOverflow).then(|| self.compare(IntPredicate::Ult, x, y)),
        }
    }

    fn funnel_shift_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        let [high, low, amount] = self.f.leading_operands(inst);
        let bits = u64::from(self.f.width(high));
        let Some(constant) = self.f.int_of(amount) else {
            let amount = bits
                .is_power_of_two()
                .then(|| self.demanded(amount, bits - 1))??;
            return Some(self.intrinsic(intrinsic, &[high, low, amount]));
        };
        let left = match constant % bits {
            0 => return Some(if intrinsic == Fshl { high } else { low }),
            rest if intrinsic == Fshr => bits - rest,
            rest => (rest != constant).then_some(rest)?,
        };
        let left = self.int(self.f.ty(high), left);
        Some(self.intrinsic(Fshl, &[high, low, left]))
    }

    fn unary_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        let (f, x) = (&*self.f, self.f.operand(inst, 0));
        match intrinsic {
            Bswap | BitReverse => (f.op(x) == f.op(inst)).then(|| f.operand(x, 0)),
            Abs if self.is_non_negative(x) => Some(x),
            Abs => (self.bounds(x)?.smax <= 0).then(|| self.subtract_from(0, x)),
            Ctpop => (self.bounds(x)?.umax <= 1).then_some(x),
            _ => {
                (f.is_zero(f.operand(inst, 1)) && self.bounds(x)?.umin > 0).then_some(())?;
                let is_poison_at_zero = self.f.bool(true);
                Some(self.intrinsic(intrinsic, &[x, is_poison_at_zero]))
            }
        }
    }

    /// `isnan`, `isinf`, `isfinite` and their opposites, which are cheaper without the bits.
    fn compare_for_class(&mut self, x: Value, classes: u64) -> Option<Value> {
        const NAN: u64 = 0x3;
        const INFINITE: u64 = 0x204;
        const FINITE: u64 = 0x1f8;
        let ty = self.f.ty(x);
        // A comparison raises a flag for a signalling NaN, and x87 has encodings of no class.
        let is_strict = (self.f.own_signature(self.module).attributes).has(FunctionFlags::STRICTFP);
        (matches!(ty.scalar(), Type::F32 | Type::F64) && !is_strict).then_some(())?;
        let predicate = match classes {
            NAN => FloatPredicate::Uno,
            INFINITE => FloatPredicate::Oeq,
            FINITE => FloatPredicate::One,
            _ if classes == INFINITE | FINITE => FloatPredicate::Ord,
            _ if classes == NAN | FINITE => FloatPredicate::Une,
            _ if classes == NAN | INFINITE => FloatPredicate::Ueq,
            _ => return None,
        };
        let operands = match predicate {
            FloatPredicate::Uno | FloatPredicate::Ord => [x, self.f.zero(ty)],
            _ => [
                self.intrinsic(Fabs, &[x]),
                self.f.constant(fold::float_from_f64(ty, f64::INFINITY)),
            ],
        };
        let result = ty.with_scalar(Type::I1);
        Some(self.emit(Op::FCmp(predicate), result, &operands, Flags::empty()))
    }

    fn maths_rules(&mut self, inst: Value, intrinsic: Intrinsic) -> Option<Value> {
        let (f, ty, flags) = (&*self.f, self.f.ty(inst), self.f.flags(inst));
        let operand = |index| f.operand(inst, index);
        let is_rounding = |op: Op| {
            matches!(
                op,
                Op::Intrinsic(
                    Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven,
                    _
                )
            )
        };
        match intrinsic {
            Fabs if matches!(
                f.op(operand(0)),
                Op::FNeg | Op::Intrinsic(Fabs | CopySign, _)
            ) =>
            {
                Some(self.intrinsic(Fabs, &[f.operand(operand(0), 0)]))
            }
            _ if is_rounding(f.op(inst)) => {
                if let Some(narrow) = f.cast_of(operand(0), CastOp::FpExt) {
                    let rounded = self.intrinsic(intrinsic, &[narrow]);
                    return Some(self.cast(CastOp::FpExt, rounded, ty));
                }
                let op = f.op(operand(0));
                (is_rounding(op) || matches!(op, Op::Cast(CastOp::SiToFp | CastOp::UiToFp)))
                    .then(|| operand(0))
            }
            IsFpClass => self.compare_for_class(operand(0), f.as_unsigned(operand(1))?),
            MinNum | MaxNum | Minimum | Maximum => (operand(0) == operand(1)).then(|| operand(0)),
            Pow | Powi => {
                let is = |power: i64| match intrinsic {
                    Pow => self.is_float(operand(1), power as f64),
                    _ => f.as_signed(operand(1)) == Some(power),
                };
                let (x, power) = (
                    operand(0),
                    [-1, 0, 1, 2].into_iter().find(|&power| is(power))?,
                );
                let one = self.f.constant(fold::float_from_f64(ty, 1.0));
                Some(match power {
                    -1 => self.flagged(BinaryOp::FDiv, one, x, flags),
                    0 => one,
                    1 => x,
                    _ => self.flagged(BinaryOp::FMul, x, x, flags),
                })
            }
            _ => None,
        }
    }
}

/// What checked or saturating arithmetic does, and the flag that says that it does not overflow.
fn plain_operation(intrinsic: Intrinsic) -> Option<(BinaryOp, Flags)> {
    Some(match intrinsic {
        SAddSat | SAddOverflow => (BinaryOp::Add, Flags::NSW),
        UAddSat | UAddOverflow => (BinaryOp::Add, Flags::NUW),
        SSubSat | SSubOverflow => (BinaryOp::Sub, Flags::NSW),
        USubSat | USubOverflow => (BinaryOp::Sub, Flags::NUW),
        SMulOverflow => (BinaryOp::Mul, Flags::NSW),
        UMulOverflow => (BinaryOp::Mul, Flags::NUW),
        _ => return None,
    })
}
