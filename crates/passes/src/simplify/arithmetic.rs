//! Rules for `add`, `sub` and `mul`.

use rcc_analysis::Bounds;
use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn add_rules(&mut self, inst: Value, x: Value, y: Value) -> Option<Value> {
        let (f, flags) = (&*self.f, self.f.flags(inst));
        if f.is_zero(y) {
            return Some(x);
        }
        if f.width(x) == 1 {
            return Some(self.binary(Xor, x, y));
        }
        if let Some(constant) = f.int_of(y) {
            return self.add_constant(x, constant, flags);
        }
        if x == y {
            return Some(self.flagged_int(Shl, x, 1, flags));
        }
        for (x, y) in [(x, y), (y, x)] {
            match f.binary_of(x, Sub) {
                Some((a, b)) if b == y => return Some(a),
                Some((a, b)) if f.is_zero(a) => return Some(self.binary(Sub, y, b)),
                _ if f.not_of(x) == Some(y) => return self.result(u64::MAX),
                _ => {}
            }
        }
        if let (Some(left), Some(right)) = (self.bounds(x), self.bounds(y))
            && left.possible_ones() & right.possible_ones() == 0
        {
            return Some(self.binary(Or, x, y));
        }
        self.gather_terms(Add, x, y)
    }

    fn add_constant(&mut self, x: Value, constant: u64, flags: Flags) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        if let Some((a, inner, inner_flags)) = f.offset_of(x) {
            let exact =
                Bounds::exactly(bits, inner).proven_flags(Add, &Bounds::exactly(bits, constant));
            return Some(self.flagged_int(
                Add,
                a,
                inner.wrapping_add(constant),
                flags & inner_flags & exact,
            ));
        }
        if let Some((minuend, a)) = self.difference_from_constant(x) {
            return Some(self.subtract_from(minuend.wrapping_add(constant), a));
        }
        None
    }

    /// `constant - x`, which `not x` is too.
    fn difference_from_constant(&self, value: Value) -> Option<(u64, Value)> {
        match self.f.binary_of(value, Sub) {
            Some((minuend, x)) => Some((self.f.int_of(minuend)?, x)),
            None => Some((u64::MAX, self.f.not_of(value)?)),
        }
    }

    pub(super) fn sub_rules(&mut self, inst: Value, x: Value, y: Value) -> Option<Value> {
        let (f, flags, bits) = (&*self.f, self.f.flags(inst), self.f.width(x));
        if f.is_zero(y) {
            return Some(x);
        }
        if x == y {
            return self.result(0);
        }
        if bits == 1 || f.is_all_ones(x) {
            return Some(self.binary(Xor, y, x));
        }
        if let Some(constant) = f.int_of(y) {
            let kept = if constant == 1 << (bits - 1) {
                Flags::empty()
            } else {
                Flags::NSW
            };
            return Some(self.flagged_int(Add, x, constant.wrapping_neg(), flags & kept));
        }
        if let Some(a) = f.negation_of(y) {
            return Some(self.binary(Add, x, a));
        }
        if let Some(constant) = f.int_of(x) {
            return self.subtract_from_constant(constant, y);
        }
        self.cancel_terms(x, y)
            .or_else(|| self.pointer_difference(x, y))
            .or_else(|| self.remainder_by_hand(x, y))
            .or_else(|| self.gather_terms(Sub, x, y))
    }

    fn subtract_from_constant(&mut self, constant: u64, y: Value) -> Option<Value> {
        let f = &*self.f;
        if let Some((a, offset, _)) = f.offset_of(y) {
            return Some(self.subtract_from(constant.wrapping_sub(offset), a));
        }
        if let Some((minuend, a)) = self.difference_from_constant(y) {
            return Some(self.binary_int(Add, a, constant.wrapping_sub(minuend)));
        }
        (constant == 0).then_some(())?;
        match f.op(y) {
            Op::Binary(Sub) if f.has_one_use(y) => {
                Some(self.binary(Sub, f.operand(y, 1), f.operand(y, 0)))
            }
            _ if let Some((a, signed)) = f.extension_of(y)
                && f.width(a) == 1 =>
            {
                Some(self.resize(a, f.ty(y), !signed))
            }
            _ if let Some((a, factor)) = f.with_int(y, Mul)
                && f.has_one_use(y) =>
            {
                Some(self.binary_int(Mul, a, factor.wrapping_neg()))
            }
            _ if let Some((a, amount)) = f.with_int(y, LShr)
                && amount + 1 == f.width(a).into() =>
            {
                Some(self.binary_int(AShr, a, amount))
            }
            _ => None,
        }
    }

    /// `x - y` where a term stands on both sides.
    fn cancel_terms(&mut self, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        let other_term = |sum: Value, term: Value| match f.binary_of(sum, Add)? {
            (a, b) if a == term => Some(b),
            (a, b) => (b == term).then_some(a),
        };
        if let Some(rest) = other_term(x, y) {
            return Some(rest);
        }
        if let Some(rest) = other_term(y, x) {
            return Some(self.subtract_from(0, rest));
        }
        match (f.binary_of(x, Sub), f.binary_of(y, Sub)) {
            (_, Some((a, b))) if a == x => return Some(b),
            (Some((a, b)), _) if a == y => return Some(self.subtract_from(0, b)),
            (Some((a, b)), Some((c, d))) if a == c => return Some(self.binary(Sub, d, b)),
            (Some((a, b)), Some((c, d))) if b == d => return Some(self.binary(Sub, a, c)),
            _ => {}
        }
        if let Some((a, mask)) = f.with_int(y, And)
            && a == x
            && f.has_one_use(y)
        {
            return Some(self.binary_int(And, x, !mask));
        }
        let (a, b) = f.binary_of(x, Add)?;
        let (left, right) = other_term(y, a)
            .map(|rest| (b, rest))
            .or_else(|| Some((a, other_term(y, b)?)))?;
        Some(self.binary(Sub, left, right))
    }

    /// `x - x / d * d`.
    fn remainder_by_hand(&mut self, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        let (a, b) = f.binary_of(y, Mul).filter(|_| f.has_one_use(y))?;
        let matches = |&(quotient, divisor, op): &(Value, Value, BinaryOp)| {
            f.has_one_use(quotient) && f.binary_of(quotient, op) == Some((x, divisor))
        };
        let (_, divisor, op) = [(a, b, UDiv), (a, b, SDiv), (b, a, UDiv), (b, a, SDiv)]
            .into_iter()
            .find(matches)?;
        Some(self.binary(if op == UDiv { URem } else { SRem }, x, divisor))
    }

    /// Adds or subtracts two multiples of one value, or two sums with constants.
    fn gather_terms(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        (bits <= 64).then_some(())?;
        let multiple = |value: Value| {
            self.multiple_of(value)
                .filter(|_| f.has_one_use(value))
                .unwrap_or((value, 1))
        };
        let ((a, first), (b, second)) = (multiple(x), multiple(y));
        if a == b {
            return Some(self.binary_int(Mul, a, fold::small_binary(op, bits, first, second)?));
        }
        let offset = |value: Value| f.with_int(value, Add).filter(|_| f.has_one_use(value));
        let ((a, first), (b, second)) = (offset(x)?, offset(y)?);
        let variable = self.binary(op, a, b);
        Some(self.binary_int(Add, variable, fold::small_binary(op, bits, first, second)?))
    }

    /// `x * constant`, also as a shift.
    pub(super) fn multiple_of(&self, value: Value) -> Option<(Value, u64)> {
        let shifted = self
            .f
            .with_int(value, Shl)
            .map(|(x, amount)| (x, 1 << amount));
        shifted.or_else(|| self.f.with_int(value, Mul))
    }

    pub(super) fn mul_rules(&mut self, inst: Value, x: Value, y: Value) -> Option<Value> {
        let (f, flags, bits) = (&*self.f, self.f.flags(inst), self.f.width(x));
        if bits == 1 || f.is_zero(y) {
            return Some(self.binary(And, x, y));
        }
        if f.is_all_ones(y) {
            let zero = self.f.zero(self.f.ty(x));
            return Some(self.flagged(Sub, zero, x, flags & Flags::NSW));
        }
        if let Some(factor) = f.lane_of(y).filter(|factor| factor.count_ones() == 1) {
            let kept = if factor.is_negative() {
                Flags::NUW
            } else {
                flags
            };
            return Some(self.flagged_int(Shl, x, factor.trailing_zeros().into(), flags & kept));
        }
        if let Some(factor) = f.int_of(y) {
            return self.multiply_by_constant(x, factor, flags);
        }
        if let (Some(a), Some(b)) = (f.negation_of(x), f.negation_of(y)) {
            return Some(self.binary(Mul, a, b));
        }
        for (x, y) in [(x, y), (y, x)] {
            if let Some((one, amount)) = f.binary_of(y, Shl)
                && f.int_of(one) == Some(1)
            {
                return Some(self.binary(Shl, x, amount));
            }
        }
        None
    }

    fn multiply_by_constant(&mut self, x: Value, factor: u64, flags: Flags) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        if let Some((a, inner)) = self.multiple_of(x) {
            let exact =
                Bounds::exactly(bits, inner).proven_flags(Mul, &Bounds::exactly(bits, factor));
            // As a factor the sign bit is negative, which a shift into it is not.
            let kept = if inner == 1 << (bits - 1) {
                Flags::empty()
            } else {
                flags & f.flags(x) & exact
            };
            return Some(self.flagged_int(Mul, a, inner.wrapping_mul(factor), kept));
        }
        let a = f.negation_of(x)?;
        Some(self.binary_int(Mul, a, factor.wrapping_neg()))
    }
}
