//! What comparisons test.

use crate::keywords;

keywords!(IntPredicate {
    Eq = "eq", Ne = "ne", Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
});

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    #[inline]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    #[inline]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// The same relation between unsigned numbers.
    #[inline]
    pub fn unsigned(self) -> Self {
        if self.is_signed() {
            Self::ALL[self as usize - 4]
        } else {
            self
        }
    }

    /// The same relation between signed numbers.
    #[inline]
    pub fn signed(self) -> Self {
        if self.is_signed() || self.is_equality() {
            self
        } else {
            Self::ALL[self as usize + 4]
        }
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Slt
    }

    #[inline]
    pub fn is_equality(self) -> bool {
        self <= IntPredicate::Ne
    }

    /// Whether this holds of operands that compare as `ordering`, in this predicate's signedness.
    #[inline]
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self.unsigned() {
            IntPredicate::Eq => ordering.is_eq(),
            IntPredicate::Ne => ordering.is_ne(),
            IntPredicate::Ult => ordering.is_lt(),
            IntPredicate::Ule => ordering.is_le(),
            IntPredicate::Ugt => ordering.is_gt(),
            _ => ordering.is_ge(),
        }
    }
}

keywords!(
    /// The discriminant is the set of outcomes accepted: equal 1, greater 2, less 4, unordered 8.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
);

impl FloatPredicate {
    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    #[inline]
    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }

    /// Whether this holds of operands that compare as `ordering`, where `None` is unordered.
    pub fn accepts(self, ordering: Option<std::cmp::Ordering>) -> bool {
        let outcome = ordering.map_or(8, |ordering| [4, 1, 2][(ordering as i8 + 1) as usize]);
        self as u8 & outcome != 0
    }
}
