//! Recovers the subscripts of a many-dimensional array from a flat offset.
//!
//! The strides of the loops suggest the dimensions. The answer always gives the offset back, but
//! whether each subscript stays within its dimension is for the caller to check.

use super::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayAccess {
    /// The length of each dimension but the outermost.
    pub sizes: Vec<Scev>,
    /// One for each dimension, outermost first.
    pub subscripts: Vec<Scev>,
}

impl ScalarEvolution<'_> {
    /// The access at `offset` bytes into an array, if that shows two dimensions or more.
    pub fn delinearise(&mut self, offset: Scev, element_size: u64) -> Option<ArrayAccess> {
        let element = self.constant(self.bits(offset), element_size);
        let (mut index, misalignment) = self.divide_terms(offset, element);
        (self.as_unsigned(misalignment) == Some(0)).then_some(())?;
        let (mut strides, mut part) = (Vec::new(), index);
        while let Some(it) = self.as_recurrence(part) {
            let (coefficient, mut factors) = self.factors(it.step);
            let coefficient = sign_extend(coefficient, self.bits(offset)).unsigned_abs();
            // Beside an unknown length, a constant is more likely the subscript's own step.
            let coefficient = if factors.is_empty() { coefficient } else { 1 };
            let stride = self.product(self.bits(offset), coefficient, &mut factors);
            strides.push((factors.len(), coefficient, stride));
            part = it.start;
        }
        if strides.iter().any(|stride| stride.0 > 0) {
            strides.retain(|stride| stride.0 > 0);
        }
        strides.sort_unstable();
        let mut access = ArrayAccess {
            sizes: Vec::new(),
            subscripts: Vec::new(),
        };
        let mut done = self.constant(self.bits(offset), 1);
        for (_, _, stride) in strides {
            let (size, rest) = self.divide_terms(stride, done);
            if stride != done && self.as_unsigned(rest) == Some(0) {
                let (outer, subscript) = self.divide_terms(index, size);
                access.sizes.insert(0, size);
                access.subscripts.insert(0, subscript);
                (index, done) = (outer, stride);
            }
        }
        access.subscripts.insert(0, index);
        (!access.sizes.is_empty()).then_some(access)
    }

    /// Splits an expression into a multiple of `divisor` and the terms that are none.
    fn divide_terms(&mut self, scev: Scev, divisor: Scev) -> (Scev, Scev) {
        let bits = self.bits(scev);
        let quotient = match self.as_recurrence(scev) {
            Some(it) => {
                let [start, step] =
                    [it.start, it.step].map(|part| self.divide_terms(part, divisor).0);
                self.recurrence(start, step, it.within)
            }
            None => {
                let (constant, mut terms) = self.terms(scev);
                terms.push((self.constant(bits, 1), constant));
                let divided = terms
                    .into_iter()
                    .filter_map(|term| self.divide_term(term, divisor));
                let parts: Vec<(Scev, u64)> = divided.map(|part| (part, 1)).collect();
                self.sum(bits, 0, &parts)
            }
        };
        let multiple = self.multiply(quotient, divisor);
        (quotient, self.subtract(scev, multiple))
    }

    fn divide_term(&mut self, (term, coefficient): (Scev, u64), divisor: Scev) -> Option<Scev> {
        let bits = self.bits(term);
        let ((_, mut factors), (number, wanted)) = (self.factors(term), self.factors(divisor));
        for factor in wanted {
            factors.remove(factors.iter().position(|&own| own == factor)?);
        }
        let (coefficient, number) = (sign_extend(coefficient, bits), sign_extend(number, bits));
        (coefficient.checked_rem(number)? == 0)
            .then(|| self.product(bits, (coefficient / number) as u64, &mut factors))
    }
}
