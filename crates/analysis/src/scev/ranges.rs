//! The bounds of expressions.

use super::casts::{limits, stays_in_range};
use super::facts::Fact;
use super::*;

/// How many levels of operands give the bounds of an opaque value.
const OPERAND_DEPTH: u32 = 2;

impl ScalarEvolution<'_> {
    /// The bounds of an expression wherever it is used.
    pub fn range(&mut self, scev: Scev) -> Bounds {
        self.range_given(scev, &[])
    }

    /// The bounds of an expression in a loop, under the conditions that lead to it.
    pub fn range_on_entry(&mut self, id: Loop, scev: Scev) -> Bounds {
        if let Some(value) = self.as_unsigned(scev) {
            return Bounds::exactly(self.bits(scev), value);
        }
        let facts = self.facts_at(self.loops.header(id));
        self.range_given(scev, &facts)
    }

    pub(super) fn range_given(&mut self, scev: Scev, facts: &[Fact]) -> Bounds {
        let mut bounds = self.range_of_parts(scev, facts);
        for fact in facts.iter().flat_map(|fact| [*fact, fact.swapped()]) {
            let Some(offset) = self.constant_difference(scev, fact.left) else {
                continue;
            };
            if offset == 0 {
                bounds = (bounds.given(fact.predicate, &self.range(fact.right))).unwrap_or(bounds);
                continue;
            }
            let offset = Bounds::exactly(bounds.bits, offset);
            let subject = bounds.binary(BinaryOp::Sub, Flags::empty(), &offset);
            if let Some(subject) = subject.given(fact.predicate, &self.range(fact.right)) {
                bounds = bounds.refined(&subject.binary(BinaryOp::Add, Flags::empty(), &offset));
            }
        }
        bounds
    }

    /// `left - right`, if both are the same but for their constant terms, and are not constants.
    pub(super) fn constant_difference(&self, left: Scev, right: Scev) -> Option<u64> {
        let bits = self.bits(left);
        if bits != self.bits(right) || self.nodes[left].latest != self.nodes[right].latest {
            return None;
        }
        if let (Some(first), Some(second)) = (self.as_recurrence(left), self.as_recurrence(right)) {
            ((first.step, first.within) == (second.step, second.within)).then_some(())?;
            return match (
                self.as_unsigned(first.start),
                self.as_unsigned(second.start),
            ) {
                (Some(first), Some(second)) => Some(first.wrapping_sub(second) & low_mask(bits)),
                _ => self.constant_difference(first.start, second.start),
            };
        }
        let ((first, terms), (second, others)) = (self.terms(left), self.terms(right));
        (terms == others && !terms.is_empty()).then(|| first.wrapping_sub(second) & low_mask(bits))
    }

    fn range_of_parts(&mut self, scev: Scev, facts: &[Fact]) -> Bounds {
        let bits = self.bits(scev);
        let apply = |left: Bounds, op, right: Bounds| left.binary(op, Flags::empty(), &right);
        match self.expr(scev).clone() {
            Expr::Constant(value) => Bounds::exactly(bits, value),
            Expr::Global(_) => Bounds::unknown(bits),
            Expr::Unknown(value) => *self.ranges.entry(scev).or_insert_with(|| {
                let value = self.function.resolve(value);
                crate::bounds_of(self.module, self.function, value, OPERAND_DEPTH)
                    .unwrap_or(Bounds::unknown(bits))
            }),
            Expr::Truncate(operand) => self.range_given(operand, facts).truncate(bits),
            Expr::Extend { operand, signed } => {
                self.range_given(operand, facts).extend(bits, signed)
            }
            Expr::Sum(constant, terms) => terms.iter().fold(
                Bounds::exactly(bits, constant),
                |sum, &(term, coefficient)| {
                    let (term, signed) = (
                        self.range_given(term, facts),
                        sign_extend(coefficient, bits),
                    );
                    let magnitude = Bounds::exactly(bits, signed.unsigned_abs());
                    let op = if signed < 0 {
                        BinaryOp::Sub
                    } else {
                        BinaryOp::Add
                    };
                    match (signed, sum.constant()) {
                        (1, Some(0)) => term,
                        (1 | -1, _) => apply(sum, op, term),
                        _ => apply(sum, op, apply(term, BinaryOp::Mul, magnitude)),
                    }
                },
            ),
            Expr::Product(factors) => factors
                .iter()
                .fold(Bounds::exactly(bits, 1), |product, &factor| {
                    apply(product, BinaryOp::Mul, self.range_given(factor, facts))
                }),
            Expr::Quotient(left, right) => apply(
                self.range_given(left, facts),
                BinaryOp::UDiv,
                self.range_given(right, facts),
            ),
            Expr::Extremum(kind, left, right) => {
                let (left, right) = (
                    self.range_given(left, facts),
                    self.range_given(right, facts),
                );
                let narrowed = |bounds: Bounds, by: Bounds| {
                    bounds.given(kind.keeps_left(), &by).unwrap_or(bounds)
                };
                narrowed(narrowed(left.union(&right), left), right)
            }
            Expr::Recurrence(it) => self.recurrence_range(scev, it),
        }
    }

    fn recurrence_range(&mut self, scev: Scev, it: Recurrence) -> Bounds {
        let bits = self.bits(scev);
        if let Some(&known) = self.ranges.get(&scev) {
            return known;
        }
        let found = self.deeper(|this| {
            let zeros = [it.start, it.step].map(|part| this.range(part).trailing_zeros());
            let mut bounds = Bounds::from_bits(bits, low_mask(zeros[0].min(zeros[1]).min(bits)), 0);
            if let Some((least, greatest)) = this.travelled_range(it, false) {
                bounds = bounds.refined(&Bounds::unsigned(bits, least as u64, greatest as u64));
            }
            if let Some((least, greatest)) = this.travelled_range(it, true) {
                bounds = bounds.refined(&Bounds::signed(bits, least as i64, greatest as i64));
            }
            Some(bounds)
        });
        let bounds = found.unwrap_or(Bounds::unknown(bits));
        // While the loop's count is being worked out, the bounds are only for the time being.
        if !matches!(self.counts.get(&it.within), Some(None)) {
            self.ranges.insert(scev, bounds);
        }
        bounds
    }

    /// The least and greatest value of a recurrence, if its loop ends before it could wrap.
    pub(super) fn travelled_range(&mut self, it: Recurrence, signed: bool) -> Option<(i128, i128)> {
        self.is_invariant(it.step, it.within).then_some(())?;
        let steps = i128::from(self.counts(it.within).max?);
        let [start, step] = [it.start, it.step].map(|part| self.range_on_entry(it.within, part));
        let down = steps.checked_mul(step.smin.min(0).into())?.max(-1 << 65);
        let up = steps.checked_mul(step.smax.max(0).into())?.min(1 << 65);
        let (least, greatest) = limits(&start, signed);
        (stays_in_range(&start, down, signed) && stays_in_range(&start, up, signed))
            .then_some((least + down, greatest + up))
    }
}
