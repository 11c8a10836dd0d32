//! Rules for two conditions joined by `and` or `or`.

use rcc_ir::BinaryOp::*;
use rcc_ir::IntPredicate::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::{Comparison, Outcomes, Patterns};

impl Simplifier<'_> {
    /// With `short_circuits`, `second` may be poison where `first` decides the result. So only what
    /// `first` uses may be used.
    pub(super) fn combine_conditions(
        &mut self,
        is_and: bool,
        first: Value,
        second: Value,
        short_circuits: bool,
    ) -> Option<Value> {
        if let Some(result) = self.combine_float_conditions(is_and, first, second) {
            return Some(result);
        }
        let (one, other) = (self.f.comparison_of(first)?, self.f.comparison_of(second)?);
        let frees_one = self.f.has_one_use(first) || self.f.has_one_use(second);
        // An `or` is the inverse of an `and` of the inverses.
        let [one, other] = [one, other].map(|(predicate, x, y)| {
            (
                if is_and {
                    predicate
                } else {
                    predicate.inverse()
                },
                x,
                y,
            )
        });
        let finish = |predicate: IntPredicate| {
            if is_and {
                predicate
            } else {
                predicate.inverse()
            }
        };
        if (one.1, one.2) == (other.1, other.2) || (one.1, one.2) == (other.2, other.1) {
            let second = if one.1 == other.1 {
                other.0
            } else {
                other.0.swapped()
            };
            let both = Outcomes(Outcomes::of(one.0).0 & Outcomes::of(second).0);
            return match IntPredicate::ALL
                .iter()
                .find(|&&predicate| Outcomes::of(predicate) == both)
            {
                Some(&predicate) => Some(self.compare(finish(predicate), one.1, one.2)),
                None => (both.0 == 0).then(|| self.result((!is_and).into()))?,
            };
        }
        frees_one.then_some(())?;
        if let Some(result) = self.combine_ranges(is_and, first, second) {
            return Some(result);
        }
        let (predicate, x, y) = self
            .combine_bit_tests(one, other)
            .or_else(|| self.combine_bound_checks(other, one))
            .or_else(|| {
                (!short_circuits).then(|| {
                    self.combine_bound_checks(one, other)
                        .or_else(|| self.combine_zero_tests(one, other))
                })?
            })?;
        Some(self.compare(finish(predicate), x, y))
    }

    fn combine_ranges(&mut self, is_and: bool, first: Value, second: Value) -> Option<Value> {
        let ((x, one), (same, other)) =
            (self.f.range_test_of(first)?, self.f.range_test_of(second)?);
        (x == same).then_some(())?;
        if !is_and {
            return Some(self.range_test(x, one.union(other)?));
        }
        match one.complement()?.union(other.complement()?)?.complement() {
            Some(both) => Some(self.range_test(x, both)),
            None => self.result(0),
        }
    }

    /// The value, the bits of it that a comparison tests, and what it wants them to be.
    fn bit_test(&self, (predicate, x, y): Comparison) -> Option<(Value, u64, u64)> {
        let ((value, mask), constant) = (self.f.with_int(x, And)?, self.f.int_of(y)?);
        match predicate {
            _ if constant & !mask != 0 => None,
            Eq => Some((value, mask, constant)),
            Ne if mask.is_power_of_two() => Some((value, mask, constant ^ mask)),
            _ => None,
        }
    }

    fn combine_bit_tests(&mut self, one: Comparison, other: Comparison) -> Option<Comparison> {
        let ((x, mask, wanted), (same, other_mask, other_wanted)) =
            (self.bit_test(one)?, self.bit_test(other)?);
        (x == same && (wanted ^ other_wanted) & mask & other_mask == 0).then_some(())?;
        let masked = self.binary_int(And, x, mask | other_mask);
        Some((Eq, masked, self.int(self.f.ty(x), wanted | other_wanted)))
    }

    /// `x >= 0 && x < limit`, with a limit that is not negative, is one unsigned comparison.
    fn combine_bound_checks(&self, lower: Comparison, upper: Comparison) -> Option<Comparison> {
        let (f, x) = (&*self.f, lower.1);
        (lower.0 == Sgt && f.is_all_ones(lower.2) || lower.0 == Sge && f.is_zero(lower.2))
            .then_some(())?;
        let (predicate, limit) = if upper.1 == x {
            (upper.0, upper.2)
        } else {
            (upper.2 == x).then_some((upper.0.swapped(), upper.1))?
        };
        (matches!(predicate, Slt | Sle) && self.is_non_negative(limit)).then_some((
            predicate.unsigned(),
            x,
            limit,
        ))
    }

    /// `x == 0 && y == 0` is `(x | y) == 0`.
    fn combine_zero_tests(&mut self, one: Comparison, other: Comparison) -> Option<Comparison> {
        let applies =
            (one.0, other.0) == (Eq, Eq) && one.2 == other.2 && self.f.int_of(one.2) == Some(0);
        applies.then(|| (Eq, self.binary(Or, one.1, other.1), one.2))
    }

    fn combine_float_conditions(
        &mut self,
        is_and: bool,
        first: Value,
        second: Value,
    ) -> Option<Value> {
        let f = &*self.f;
        let (Op::FCmp(one), Op::FCmp(other)) = (f.op(first), f.op(second)) else {
            return None;
        };
        let ([a, b], [c, d]) = (f.leading_operands(first), f.leading_operands(second));
        let other = if (a, b) == (c, d) {
            other
        } else {
            ((a, b) == (d, c)).then_some(other.swapped())?
        };
        let outcomes = if is_and {
            one as usize & other as usize
        } else {
            one as usize | other as usize
        };
        Some(self.emit(
            Op::FCmp(FloatPredicate::ALL[outcomes]),
            f.ty(first),
            &[a, b],
            Flags::empty(),
        ))
    }
}
