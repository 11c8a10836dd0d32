//! Solves for the first iteration in which a comparison with a recurrence fails.

use IntPredicate::*;

use super::algebra::inverse;
use super::casts::{limits, stays_in_range, wrap_flag};
use super::counts::Exit;
use super::*;

/// A recurrence that runs towards a limit, while `recurrence predicate limit` holds.
#[derive(Clone, Copy)]
struct Approach {
    it: Recurrence,
    predicate: IntPredicate,
    limit: Scev,
    /// 1 if it rises, -1 if it falls.
    direction: i64,
    /// The size of a step, which is positive.
    stride: Scev,
}

impl ScalarEvolution<'_> {
    /// For how many iterations the comparison of `operands` holds.
    pub(super) fn count_comparison(
        &mut self,
        exit: Exit,
        mut predicate: IntPredicate,
        mut operands: [Value; 2],
    ) -> Option<Count> {
        let [left, right] = operands.map(|operand| self.seen_from(exit.block, operand));
        let (mut left, mut right) = (left?, right?);
        if self.as_affine(left, exit.within).is_none() {
            (left, right, predicate) = (right, left, predicate.swapped());
            operands.reverse();
        }
        let it = self.as_affine(left, exit.within)?;
        // To branch on poison is undefined, so here the value's flags are facts.
        let flags = self.wrap_flags(operands[0], true);
        let direction = match predicate.unsigned() {
            Eq => return None,
            Ne => {
                let must_hit =
                    exit.is_only && !flags.is_empty() && self.is_invariant(right, exit.within);
                let difference = self.subtract(left, right);
                return self.count_to_zero(self.as_affine(difference, exit.within)?, must_hit);
            }
            Ult | Ule => 1,
            _ => -1,
        };
        let stride = self.scale(it.step, direction);
        let approach = Approach {
            it,
            predicate,
            limit: right,
            direction,
            stride,
        };
        self.count_approach(
            approach,
            flags.contains(wrap_flag(predicate.is_signed())),
            exit.is_only,
        )
    }

    /// `must_hit` says that the recurrence cannot step over zero.
    fn count_to_zero(&mut self, it: Recurrence, must_hit: bool) -> Option<Count> {
        let (step, bits) = (self.as_signed(it.step)?, self.bits(it.start));
        let (distance, stride) = (self.scale(it.start, -step.signum()), step.unsigned_abs());
        let twos = stride.trailing_zeros();
        let is_multiple = self.range_on_entry(it.within, distance).trailing_zeros() >= twos;
        let (dividend, divisor) = match () {
            _ if must_hit => (distance, stride),
            // Modulo a power of two, an odd factor can always be divided out.
            _ if is_multiple => (
                self.scale(distance, inverse(stride >> twos) as i64),
                1 << twos,
            ),
            _ => return None,
        };
        let divisor = self.constant(bits, divisor);
        Some(Count {
            exact: Some(self.divide(dividend, divisor)),
            max: None,
        })
    }

    fn count_approach(
        &mut self,
        mut approach: Approach,
        has_flag: bool,
        is_only: bool,
    ) -> Option<Count> {
        let Approach {
            it,
            predicate,
            limit,
            direction,
            stride,
        } = approach;
        let (signed, is_inclusive) = (
            predicate.is_signed(),
            predicate.accepts(std::cmp::Ordering::Equal),
        );
        let [starts, ends, strides] =
            [it.start, limit, stride].map(|part| self.range_on_entry(it.within, part));
        let overshoot =
            i128::from(direction) * (i128::from(strides.smax) - i128::from(!is_inclusive));
        let has_room = stays_in_range(&ends, overshoot, signed);
        if strides.smin <= 0 || !(has_room || has_flag) {
            return None;
        }
        let ((first_start, last_start), (first_end, last_end)) =
            (limits(&starts, signed), limits(&ends, signed));
        let farthest = if direction > 0 {
            last_end - first_start
        } else {
            last_start - first_end
        };
        let farthest = (farthest + i128::from(is_inclusive)).max(0) as u128;
        let max = u64::try_from(farthest.div_ceil(strides.smin as u128)).ok();
        if !self.is_invariant(limit, it.within) {
            return Some(Count { exact: None, max });
        }
        let mut exact = self.count_from_guard(approach, has_room);
        if exact.is_none()
            && (!is_inclusive || is_only || stays_in_range(&ends, direction.into(), signed))
        {
            if is_inclusive {
                approach.limit = self.offset(limit, direction);
            }
            exact = Some(self.count_to_strict_limit(approach));
        }
        Some(Count { exact, max })
    }

    /// The count of a rotated loop, whose guard has tested the value one step before the start.
    fn count_from_guard(&mut self, approach: Approach, has_room: bool) -> Option<Scev> {
        let Approach {
            it,
            predicate,
            limit,
            direction,
            stride,
        } = approach;
        let previous = self.subtract(it.start, it.step);
        let is_guarded = self.holds_on_entry(it.within, predicate, previous, limit)
            && (has_room || self.holds_on_entry(it.within, predicate, previous, it.start));
        is_guarded.then(|| {
            let is_strict = !predicate.accepts(std::cmp::Ordering::Equal);
            let ahead = self.subtract(limit, previous);
            let distance = self.sum(
                self.bits(limit),
                -i64::from(is_strict) as u64,
                &[(ahead, direction as u64)],
            );
            self.divide(distance, stride)
        })
    }

    /// The count for a limit that the recurrence must not reach, whatever the predicate says.
    fn count_to_strict_limit(&mut self, approach: Approach) -> Scev {
        let Approach {
            it,
            predicate,
            limit,
            direction,
            stride,
        } = approach;
        let farther = match (direction > 0, predicate.is_signed()) {
            (true, true) => Extremum::SMax,
            (true, false) => Extremum::UMax,
            (false, true) => Extremum::SMin,
            (false, false) => Extremum::UMin,
        };
        let end = match self.holds_on_entry(it.within, farther.keeps_left(), limit, it.start) {
            true => limit,
            false => self.extremum(farther, limit, it.start),
        };
        let ahead = self.subtract(end, it.start);
        let distance = self.scale(ahead, direction);
        // Rounds up, without the addition that might wrap.
        let one = self.constant(self.bits(limit), 1);
        let first = match self.holds_on_entry(it.within, Ne, end, it.start) {
            true => one,
            false => self.extremum(Extremum::UMin, distance, one),
        };
        let rest = self.subtract(distance, first);
        let quotient = self.divide(rest, stride);
        self.add(quotient, first)
    }
}
