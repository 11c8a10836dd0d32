//! Truncation and extension, and the proofs that let an extension move into a recurrence.

use super::algebra::Terms;
use super::*;

/// `NSW` or `NUW`. Of a recurrence it says that, with its step read as signed, it never steps across
/// the end of the signed or unsigned numbers, upwards or downwards.
pub(super) fn wrap_flag(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

impl ScalarEvolution<'_> {
    /// Truncates or extends to `bits`.
    pub fn resize(&mut self, scev: Scev, bits: u32, signed: bool) -> Scev {
        match bits.cmp(&self.bits(scev)) {
            std::cmp::Ordering::Equal => scev,
            std::cmp::Ordering::Less => self.truncate(scev, bits),
            std::cmp::Ordering::Greater => self.extend(scev, bits, signed),
        }
    }

    fn truncate(&mut self, scev: Scev, bits: u32) -> Scev {
        match self.expr(scev).clone() {
            Expr::Constant(value) => self.constant(bits, value),
            Expr::Truncate(operand) => self.truncate(operand, bits),
            Expr::Extend { operand, signed } => self.resize(operand, bits, signed),
            Expr::Sum(constant, terms) => {
                let narrow = |&(term, coefficient)| (self.truncate(term, bits), coefficient);
                let terms: Terms = terms.iter().map(narrow).collect();
                self.sum(bits, constant, &terms)
            }
            Expr::Recurrence(it) => {
                let (start, step) = (self.truncate(it.start, bits), self.truncate(it.step, bits));
                self.recurrence(start, step, it.within)
            }
            _ => self.intern(Expr::Truncate(scev), bits),
        }
    }

    fn extend(&mut self, scev: Scev, bits: u32, signed: bool) -> Scev {
        let from = self.bits(scev);
        match self.expr(scev).clone() {
            Expr::Constant(value) if signed => self.constant(bits, sign_extend(value, from) as u64),
            Expr::Constant(value) => self.constant(bits, value),
            Expr::Extend {
                operand,
                signed: inner,
            } if signed || !inner => self.extend(operand, bits, inner),
            Expr::Truncate(operand) if self.range(operand).fits(from, signed) => {
                self.resize(operand, bits, signed)
            }
            Expr::Recurrence(it) if self.never_wraps(scev, signed) => {
                let (start, step) = (
                    self.extend(it.start, bits, signed),
                    self.extend(it.step, bits, true),
                );
                self.recurrence(start, step, it.within)
            }
            Expr::Sum(1.., _)
                if let (rest, constant) = self.split_constant(scev)
                    && stays_in_range(&self.range(rest), constant.into(), signed) =>
            {
                let wide = self.extend(rest, bits, signed);
                self.offset(wide, constant)
            }
            _ => {
                let signed = signed && !self.range(scev).is_non_negative();
                self.intern(
                    Expr::Extend {
                        operand: scev,
                        signed,
                    },
                    bits,
                )
            }
        }
    }

    /// Whether an affine recurrence provably has the [`wrap_flag`] in all iterations that run.
    pub fn never_wraps(&mut self, scev: Scev, signed: bool) -> bool {
        let Some(it) = self
            .as_recurrence(scev)
            .filter(|it| self.is_invariant(it.step, it.within))
        else {
            return false;
        };
        if self.travelled_range(it, signed).is_some() {
            return true;
        }
        // With a step of one, it has wrapped only if it ends on the wrong side of its start.
        let order = match self.as_signed(it.step) {
            Some(1) => IntPredicate::Ule,
            Some(-1) => IntPredicate::Uge,
            _ => return false,
        };
        let order = if signed { order.signed() } else { order };
        let counts = self.counts(it.within);
        let mut limits = counts.exits.iter().filter_map(|(_, count)| count.exact);
        limits.any(|limit| {
            (self.bits(limit) <= self.bits(scev) || self.range(limit).fits(self.bits(scev), false))
                && (self.at_iteration(scev, it.within, limit))
                    .is_some_and(|last| self.holds_on_entry(it.within, order, it.start, last))
        })
    }
}

/// The least and the greatest value, in one signedness.
pub(super) fn limits(bounds: &Bounds, signed: bool) -> (i128, i128) {
    if signed {
        (bounds.smin.into(), bounds.smax.into())
    } else {
        (bounds.umin.into(), bounds.umax.into())
    }
}

/// Whether `amount` can be added to every value within `bounds` without wrapping.
pub(super) fn stays_in_range(bounds: &Bounds, amount: i128, signed: bool) -> bool {
    let (least, greatest) = limits(bounds, signed);
    let (floor, ceiling) = limits(&Bounds::unknown(bounds.bits), signed);
    least + amount >= floor && greatest + amount <= ceiling
}
