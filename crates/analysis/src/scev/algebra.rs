//! Builds sums, products, quotients and extrema in one canonical form, modulo their width.

use super::*;

pub(super) type Terms = SmallVec<[(Scev, u64); 6]>;

/// The highest degree of a polynomial in a loop's iteration number.
pub(super) const MAX_DEGREE: u32 = 3;

impl ScalarEvolution<'_> {
    /// `value`, truncated.
    pub fn constant(&mut self, bits: u32, value: u64) -> Scev {
        self.intern(Expr::Constant(value & low_mask(bits)), bits)
    }

    pub fn recurrence(&mut self, start: Scev, step: Scev, within: Loop) -> Scev {
        if self.as_unsigned(step) == Some(0) {
            return start;
        }
        let recurrence = Recurrence {
            start,
            step,
            within,
        };
        self.intern(Expr::Recurrence(recurrence), self.bits(start))
    }

    pub fn add(&mut self, left: Scev, right: Scev) -> Scev {
        self.sum(self.bits(left), 0, &[(left, 1), (right, 1)])
    }

    pub fn subtract(&mut self, left: Scev, right: Scev) -> Scev {
        self.sum(self.bits(left), 0, &[(left, 1), (right, u64::MAX)])
    }

    pub fn offset(&mut self, scev: Scev, amount: i64) -> Scev {
        self.sum(self.bits(scev), amount as u64, &[(scev, 1)])
    }

    pub fn scale(&mut self, scev: Scev, factor: i64) -> Scev {
        self.sum(self.bits(scev), 0, &[(scev, factor as u64)])
    }

    /// `constant` plus each of `parts` times its coefficient.
    pub fn sum(&mut self, bits: u32, mut constant: u64, parts: &[(Scev, u64)]) -> Scev {
        let mut terms = Terms::new();
        for &(part, factor) in parts {
            let (own, inner) = self.terms(part);
            constant = constant.wrapping_add(own.wrapping_mul(factor));
            for (term, coefficient) in inner {
                let coefficient = coefficient.wrapping_mul(factor);
                match terms.iter_mut().find(|known| known.0 == term) {
                    Some(known) => known.1 = known.1.wrapping_add(coefficient),
                    None => terms.push((term, coefficient)),
                }
            }
        }
        terms.retain(|term| {
            term.1 &= low_mask(bits);
            term.1 != 0
        });
        let loops = terms.iter().filter_map(|term| self.as_recurrence(term.0));
        let innermost = (loops.map(|it| it.within))
            .max_by_key(|&id| self.loops.position(self.loops.header(id)));
        match innermost {
            Some(id) => self.sum_within(bits, constant, terms, id),
            None => self.plain_sum(bits, constant, terms),
        }
    }

    /// Folds the recurrences of a loop, and all that is invariant in it, into one recurrence.
    fn sum_within(&mut self, bits: u32, constant: u64, mut terms: Terms, id: Loop) -> Scev {
        let (mut starts, mut steps) = (Terms::new(), Terms::new());
        terms.retain(|&mut (term, coefficient)| {
            match self.as_recurrence(term) {
                Some(it) if it.within == id => {
                    starts.push((it.start, coefficient));
                    steps.push((it.step, coefficient));
                }
                _ if self.is_invariant(term, id) => starts.push((term, coefficient)),
                _ => return true,
            }
            false
        });
        let (start, step) = (self.sum(bits, constant, &starts), self.sum(bits, 0, &steps));
        let folded = self.recurrence(start, step, id);
        let (constant, folded_terms) = self.terms(folded);
        terms.extend(folded_terms);
        self.plain_sum(bits, constant, terms)
    }

    fn plain_sum(&mut self, bits: u32, constant: u64, mut terms: Terms) -> Scev {
        terms.sort_unstable();
        match (constant & low_mask(bits), terms.as_slice()) {
            (constant, []) => self.constant(bits, constant),
            (0, &[(only, 1)]) => only,
            (constant, terms) => self.intern(Expr::Sum(constant, terms.into()), bits),
        }
    }

    /// Any expression as a constant and terms.
    pub(super) fn terms(&self, scev: Scev) -> (u64, Terms) {
        match self.expr(scev) {
            Expr::Constant(constant) => (*constant, Terms::new()),
            Expr::Sum(constant, terms) => (*constant, Terms::from_slice(terms)),
            _ => (0, Terms::from_slice(&[(scev, 1)])),
        }
    }

    /// An expression without its constant term, which for a recurrence is in its start, and that term.
    pub fn split_constant(&mut self, scev: Scev) -> (Scev, i64) {
        let mut start = scev;
        while let Some(recurrence) = self.as_recurrence(start) {
            start = recurrence.start;
        }
        let constant = sign_extend(self.terms(start).0, self.bits(scev));
        (self.offset(scev, constant.wrapping_neg()), constant)
    }

    /// Any expression as a coefficient and factors.
    pub(super) fn factors(&self, scev: Scev) -> (u64, SmallVec<[Scev; 4]>) {
        match *self.expr(scev) {
            Expr::Constant(constant) => (constant, SmallVec::new()),
            Expr::Product(ref factors) => (1, SmallVec::from_slice(factors)),
            Expr::Sum(0, ref terms) if terms.len() == 1 => (terms[0].1, self.factors(terms[0].0).1),
            _ => (1, SmallVec::from_slice(&[scev])),
        }
    }

    pub(super) fn product(&mut self, bits: u32, coefficient: u64, factors: &mut [Scev]) -> Scev {
        factors.sort_unstable();
        let product = match *factors {
            [] => return self.constant(bits, coefficient),
            [only] => only,
            _ => self.intern(Expr::Product((&*factors).into()), bits),
        };
        self.sum(bits, 0, &[(product, coefficient)])
    }

    pub fn multiply(&mut self, left: Scev, right: Scev) -> Scev {
        for (varying, other) in [(left, right), (right, left)] {
            if let Some(it) = self.as_recurrence(varying)
                && self.is_invariant(other, it.within)
            {
                let (start, step) = (
                    self.multiply(it.start, other),
                    self.multiply(it.step, other),
                );
                return self.recurrence(start, step, it.within);
            }
        }
        if let (Some(f), Some(g)) = (self.as_recurrence(left), self.as_recurrence(right))
            && f.within == g.within
            && self.degree(left, f.within) + self.degree(right, f.within) <= MAX_DEGREE
        {
            // (f + Δf)(g + Δg) - fg = fΔg + Δf g + Δf Δg
            let pairs = [(left, g.step), (f.step, right), (f.step, g.step)];
            let parts = pairs.map(|(a, b)| (self.multiply(a, b), 1));
            let (start, step) = (
                self.multiply(f.start, g.start),
                self.sum(self.bits(left), 0, &parts),
            );
            return self.recurrence(start, step, f.within);
        }
        let ((first, mut factors), (second, more)) = (self.factors(left), self.factors(right));
        factors.extend(more);
        self.product(self.bits(left), first.wrapping_mul(second), &mut factors)
    }

    fn degree(&self, scev: Scev, id: Loop) -> u32 {
        let own = self.as_recurrence(scev).filter(|it| it.within == id);
        own.map_or(0, |it| 1 + self.degree(it.step, id))
    }

    /// Unsigned, and rounded down.
    pub fn divide(&mut self, left: Scev, right: Scev) -> Scev {
        let bits = self.bits(left);
        match (self.as_unsigned(left), self.as_unsigned(right)) {
            (_, Some(1)) | (Some(0), _) => left,
            (Some(left), Some(right @ 1..)) => self.constant(bits, left / right),
            // A multiple that cannot have wrapped.
            (_, Some(divisor @ 1..))
                if let (0, terms) = self.terms(left)
                    && let [(term, coefficient)] = terms[..]
                    && coefficient.is_multiple_of(divisor)
                    && self.range(term).umax <= low_mask(bits) / coefficient =>
            {
                self.sum(bits, 0, &[(term, coefficient / divisor)])
            }
            _ => self.intern(Expr::Quotient(left, right), bits),
        }
    }

    pub fn extremum(&mut self, kind: Extremum, left: Scev, right: Scev) -> Scev {
        let (first, second) = (self.range(left), self.range(right));
        if left == right || first.compare(kind.keeps_left(), &second) == Some(true) {
            return left;
        }
        if second.compare(kind.keeps_left(), &first) == Some(true) {
            return right;
        }
        let expr = match kind {
            Extremum::SequentialUMin => Expr::Extremum(kind, left, right),
            _ => Expr::Extremum(kind, left.min(right), left.max(right)),
        };
        self.intern(expr, self.bits(left))
    }
}

impl Extremum {
    /// The relation of the result to both operands.
    pub(super) fn keeps_left(self) -> IntPredicate {
        match self {
            Extremum::UMin | Extremum::SequentialUMin => IntPredicate::Ule,
            Extremum::UMax => IntPredicate::Uge,
            Extremum::SMin => IntPredicate::Sle,
            Extremum::SMax => IntPredicate::Sge,
        }
    }

    /// The extremum that picks its first operand where that stands in this relation to its second.
    pub fn picking(predicate: IntPredicate) -> Option<Self> {
        use IntPredicate::*;
        match predicate {
            Eq | Ne => None,
            Ult | Ule => Some(Extremum::UMin),
            Ugt | Uge => Some(Extremum::UMax),
            Slt | Sle => Some(Extremum::SMin),
            Sgt | Sge => Some(Extremum::SMax),
        }
    }

    pub fn of_intrinsic(intrinsic: Intrinsic) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|kind| kind.intrinsic() == intrinsic)
    }

    pub fn intrinsic(self) -> Intrinsic {
        match self {
            Extremum::UMin | Extremum::SequentialUMin => Intrinsic::UMin,
            Extremum::UMax => Intrinsic::UMax,
            Extremum::SMin => Intrinsic::SMin,
            Extremum::SMax => Intrinsic::SMax,
        }
    }
}

/// The `x` with `x * odd = 1`, modulo any power of two.
pub(super) fn inverse(odd: u64) -> u64 {
    // Each of Newton's steps doubles the number of right bits, from three.
    (0..5).fold(odd, |x, _| {
        x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x)))
    })
}
