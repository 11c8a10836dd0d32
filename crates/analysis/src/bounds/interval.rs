//! The exact set of integers that pass a comparison with a constant.

use rcc_ir::{IntPredicate, low_mask, sign_extend};

use super::Bounds;

/// The `span + 1` integers from `first` on, wrapping round. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub bits: u32,
    pub first: u64,
    pub span: u64,
}

impl Interval {
    pub fn inclusive(bits: u32, first: u64, last: u64) -> Self {
        let mask = low_mask(bits);
        Interval {
            bits,
            first: first & mask,
            span: last.wrapping_sub(first) & mask,
        }
    }

    /// The `x` for which `x predicate constant` holds, if there are any.
    pub fn passing(predicate: IntPredicate, bits: u32, constant: u64) -> Option<Self> {
        let least = u64::from(predicate.is_signed()) << (bits - 1);
        match predicate.unsigned() {
            IntPredicate::Eq => Some(Interval::inclusive(bits, constant, constant)),
            IntPredicate::Ule => Some(Interval::inclusive(bits, least, constant)),
            IntPredicate::Uge => Some(Interval::inclusive(bits, constant, least.wrapping_sub(1))),
            _ => Interval::passing(predicate.inverse(), bits, constant)?.complement(),
        }
    }

    pub fn last(self) -> u64 {
        self.first.wrapping_add(self.span) & low_mask(self.bits)
    }

    pub fn is_full(self) -> bool {
        self.span == low_mask(self.bits)
    }

    pub fn complement(self) -> Option<Self> {
        let (first, last) = (self.last().wrapping_add(1), self.first.wrapping_sub(1));
        (!self.is_full()).then(|| Interval::inclusive(self.bits, first, last))
    }

    /// Each member plus `offset`.
    pub fn moved(self, offset: u64) -> Self {
        Interval {
            first: self.first.wrapping_add(offset) & low_mask(self.bits),
            ..self
        }
    }

    /// The members of either, if they form one interval.
    pub fn union(self, other: Self) -> Option<Self> {
        let mask = low_mask(self.bits);
        let join = |start: Self, rest: Self| {
            let gap = u128::from(rest.first.wrapping_sub(start.first) & mask);
            let span = (gap + u128::from(rest.span)).clamp(start.span.into(), mask.into()) as u64;
            (gap <= u128::from(start.span) + 1).then_some(Interval { span, ..start })
        };
        join(self, other).or_else(|| join(other, self))
    }

    pub fn bounds(self) -> Bounds {
        let (first, last) = (self.first, self.last());
        let mut bounds = Bounds::unknown(self.bits);
        if first <= last {
            (bounds.umin, bounds.umax) = (first, last);
        }
        let (first, last) = (sign_extend(first, self.bits), sign_extend(last, self.bits));
        if first <= last {
            (bounds.smin, bounds.smax) = (first, last);
        }
        bounds.sharpened()
    }
}
