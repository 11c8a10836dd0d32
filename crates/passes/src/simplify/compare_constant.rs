//! Rules for `icmp` of an integer with a constant.

use rcc_analysis::{Bounds, Interval};
use rcc_ir::BinaryOp::*;
use rcc_ir::IntPredicate::*;
use rcc_ir::*;

use super::Simplifier;
use super::build::single_comparison;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn compare_with_constant(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        constant: u64,
    ) -> Option<Value> {
        let bits = self.f.width(x);
        let Some(passing) = Interval::passing(predicate, bits, constant) else {
            return self.result(0);
        };
        if bits == 1 && passing.span == 0 {
            return Some(if passing.first == 1 { x } else { self.not(x) });
        }
        if single_comparison(passing) != Some((predicate, constant)) {
            return Some(self.range_test(x, passing));
        }
        // From here on, the predicate is an equality or strict, and both results are possible.
        if let Some(bounds) = self.bounds(x)
            && let Some(result) = self.compare_two_valued(predicate, x, constant, &bounds)
        {
            return Some(result);
        }
        match self.f.op(x) {
            Op::Cast(_) => self.compare_cast(predicate, x, constant),
            Op::Binary(Add) => self.compare_sum(predicate, x, constant, passing),
            Op::Binary(And) if predicate.is_equality() => {
                self.compare_masked(predicate, x, constant)
            }
            Op::Binary(op @ (LShr | AShr | UDiv)) => {
                self.compare_quotient(predicate, op, x, constant)
            }
            Op::Binary(op) => self.compare_binary(predicate, op, x, constant),
            Op::Intrinsic(intrinsic, _) => {
                self.compare_intrinsic(predicate, intrinsic, x, constant)
            }
            Op::Call(..) if constant == 0 && predicate.is_equality() => {
                self.compare_memory(predicate, x)
            }
            _ => None,
        }
    }

    /// A value that is zero or else one power of two is tested against zero.
    fn compare_two_valued(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        constant: u64,
        bounds: &Bounds,
    ) -> Option<Value> {
        let is_canonical = predicate.is_equality() && constant == 0;
        (bounds.possible_ones().is_power_of_two() && !is_canonical).then_some(())?;
        let passes = |value: u64| fold::small_compare(predicate, bounds.bits, value, constant);
        let (if_zero, if_set) = (passes(0), passes(bounds.possible_ones()));
        (if_zero != if_set).then(|| self.compare_int(if if_zero { Eq } else { Ne }, x, 0))
    }

    fn compare_cast(&mut self, predicate: IntPredicate, x: Value, constant: u64) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        if let Some((a, signed)) = f.extension_of(x) {
            let fits = Bounds::exactly(bits, constant).fits(f.width(a), signed);
            return fits.then(|| {
                self.compare_int(
                    if signed {
                        predicate
                    } else {
                        predicate.unsigned()
                    },
                    a,
                    constant,
                )
            });
        }
        if let Some(pointer) = f.cast_of(x, CastOp::PtrToInt) {
            let ty = f.ty(pointer);
            (constant == 0
                && predicate.is_equality()
                && self.module.layout().int_type(ty) == f.ty(x))
            .then_some(())?;
            let null = self.f.zero(ty);
            return Some(self.compare(predicate, pointer, null));
        }
        let signed = predicate.is_signed();
        let wide = self
            .untruncated(x, signed)
            .filter(|&wide| f.width(wide) <= 64 && f.has_one_use(x))?;
        Some(self.compare_int(
            predicate,
            wide,
            if signed {
                sign_extend(constant, bits) as u64
            } else {
                constant
            },
        ))
    }

    fn compare_sum(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        constant: u64,
        passing: Interval,
    ) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        // A counter's next value is better tested itself, or both would have to be kept.
        let (a, offset) = f
            .with_int(x, Add)
            .filter(|&(a, _)| f.has_one_use(x) || f.op(a) != Op::Phi)?;
        if let Some((predicate, constant)) = single_comparison(passing.moved(offset.wrapping_neg()))
        {
            return Some(self.compare_int(predicate, a, constant));
        }
        let exact =
            Bounds::exactly(bits, constant).proven_flags(Sub, &Bounds::exactly(bits, offset));
        if self.keeps_order(predicate, exact & f.flags(x)) {
            return Some(self.compare_int(predicate, a, constant.wrapping_sub(offset)));
        }
        // A range test of an extended value, within the values that it can have.
        let narrow = f.cast_of(a, CastOp::ZExt).filter(|_| f.has_one_use(x))?;
        let (inside, narrow_bits) = (passing.moved(offset.wrapping_neg()), f.width(narrow));
        let fits = inside.first <= inside.last() && inside.last() <= low_mask(narrow_bits);
        fits.then(|| {
            self.range_test(
                narrow,
                Interval {
                    bits: narrow_bits,
                    ..inside
                },
            )
        })
    }

    /// `(a & mask) == constant`.
    fn compare_masked(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        constant: u64,
    ) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        let (a, mask) = f
            .with_int(x, And)
            .filter(|&(_, mask)| f.has_one_use(x) && constant & !mask == 0)?;
        let rest = !mask & low_mask(bits);
        if rest == low_mask(rest.count_ones()) {
            let inside = Interval::inclusive(bits, constant, constant | rest);
            let (predicate, bound) = single_comparison(if predicate == Eq {
                inside
            } else {
                inside.complement()?
            })?;
            return Some(self.compare_int(predicate, a, bound));
        }
        let (source, amount) = f
            .with_int(a, LShr)
            .filter(|&(_, amount)| f.has_one_use(a) && mask <= low_mask(bits) >> amount)?;
        // A mask of over 31 bits would cost an instruction of its own.
        (mask << amount <= i32::MAX as u64).then_some(())?;
        let masked = self.binary_int(And, source, mask << amount);
        Some(self.compare_int(predicate, masked, constant << amount))
    }

    /// A quotient that is rounded down, against a constant.
    fn compare_quotient(
        &mut self,
        predicate: IntPredicate,
        op: BinaryOp,
        x: Value,
        constant: u64,
    ) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        let (a, right) = f.with_int(x, op).filter(|&(_, right)| right > 0)?;
        let (signed, is_exact) = (op == AShr, f.flags(x).contains(Flags::EXACT));
        let divisor = if op == UDiv {
            i128::from(right)
        } else {
            1 << right
        };
        let (all, quotient) = (Bounds::unknown(bits), Bounds::exactly(bits, constant));
        let (least, greatest, quotient): (i128, i128, i128) = match signed {
            true => (all.smin.into(), all.smax.into(), quotient.smin.into()),
            false => (0, all.umax.into(), constant.into()),
        };
        // The dividends that give the constant.
        let first = quotient
            .checked_mul(divisor)
            .filter(|first| (least..=greatest).contains(first))?;
        let last = (first + divisor - 1).min(greatest);
        let is_test_of_sign = signed && predicate.is_signed() && (first == 0 || last == -1);
        (f.has_one_use(x) || is_test_of_sign).then_some(())?;
        let (predicate, bound) = match predicate {
            Eq | Ne if is_exact => (predicate, first as u64),
            Eq | Ne => {
                let inside = Interval::inclusive(bits, first as u64, last as u64);
                single_comparison(if predicate == Eq {
                    inside
                } else {
                    inside.complement()?
                })?
            }
            _ if predicate.is_signed() != signed => return None,
            Ult | Slt => (predicate, first as u64),
            _ => (predicate, last as u64),
        };
        Some(self.compare_int(predicate, a, bound))
    }

    fn compare_binary(
        &mut self,
        predicate: IntPredicate,
        op: BinaryOp,
        x: Value,
        constant: u64,
    ) -> Option<Value> {
        let (f, flags) = (&*self.f, self.f.flags(x));
        let [a, b] = f.leading_operands(x);
        let (is_equality, is_sign_test) = (
            predicate.is_equality(),
            predicate.is_signed() && constant == 0,
        );
        let keeps_sign = constant == 0
            && (is_equality && !flags.is_empty() || is_sign_test && flags.contains(Flags::NSW));
        match op {
            Xor if is_equality && let Some(mask) = f.int_of(b) => {
                Some(self.compare_int(predicate, a, constant ^ mask))
            }
            Xor if f.is_all_ones(b) => Some(self.compare_int(predicate.swapped(), a, !constant)),
            Sub if is_equality && let Some(minuend) = f.int_of(a) => {
                Some(self.compare_int(predicate, b, minuend.wrapping_sub(constant)))
            }
            Xor | Sub
                if constant == 0
                    && f.has_one_use(x)
                    && (is_equality || op == Sub && keeps_sign) =>
            {
                Some(self.compare(predicate, a, b))
            }
            Shl if keeps_sign => Some(self.compare_int(predicate, a, 0)),
            Mul if keeps_sign
                && f.int_of(b)
                    .is_some_and(|factor| sign_extend(factor, f.width(b)) > 0) =>
            {
                Some(self.compare_int(predicate, a, 0))
            }
            SDiv if constant == 0 && is_equality && flags.contains(Flags::EXACT) => {
                Some(self.compare_int(predicate, a, 0))
            }
            SRem if constant == 0 && is_equality && f.has_one_use(x) => {
                let divisor = f.int_of(b).filter(|divisor| divisor.is_power_of_two())?;
                let low_bits = self.binary_int(And, a, divisor - 1);
                Some(self.compare_int(predicate, low_bits, 0))
            }
            _ => None,
        }
    }

    fn compare_intrinsic(
        &mut self,
        predicate: IntPredicate,
        intrinsic: Intrinsic,
        x: Value,
        constant: u64,
    ) -> Option<Value> {
        use Intrinsic::*;
        let (f, bits) = (&*self.f, self.f.width(x));
        match intrinsic {
            SCmp | UCmp => {
                let passes = |sign: i64| {
                    fold::small_compare(predicate, bits, sign as u64 & low_mask(bits), constant)
                };
                let signs = [-1, 0, 1];
                let fits = |candidate: &&IntPredicate| {
                    signs
                        .iter()
                        .all(|&sign| candidate.accepts(sign.cmp(&0)) == passes(sign))
                };
                let found = *IntPredicate::ALL.iter().find(fits)?;
                let [a, b] = f.leading_operands(x);
                Some(self.compare(
                    if intrinsic == SCmp {
                        found.signed()
                    } else {
                        found
                    },
                    a,
                    b,
                ))
            }
            _ if !predicate.is_equality() => None,
            Bswap => Some(self.compare_int(
                predicate,
                f.operand(x, 0),
                constant.swap_bytes() >> (64 - bits),
            )),
            Ctpop | Abs | BitReverse if constant == 0 => {
                Some(self.compare_int(predicate, f.operand(x, 0), 0))
            }
            _ => None,
        }
    }
}
