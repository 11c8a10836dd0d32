//! Conditions on the four flags N, Z, C and V, for the processors whose subtraction sets the carry
//! when it does not borrow.

use rcc_ir::{BinaryOp, FloatPredicate, IntPredicate, keywords, low_mask, sign_extend};

keywords!(
    /// In the order of their encodings, so that opposites differ in the lowest bit.
    Condition {
        Eq = "eq", Ne = "ne", Hs = "hs", Lo = "lo", Mi = "mi", Pl = "pl", Vs = "vs", Vc = "vc",
        Hi = "hi", Ls = "ls", Ge = "ge", Lt = "lt", Gt = "gt", Le = "le", Always = "al",
    }
);

use Condition::*;

impl Condition {
    /// By any of the words that assemblers know.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "cs" => Some(Hs),
            "cc" => Some(Lo),
            _ => Condition::from_keyword(word.as_bytes()),
        }
    }

    /// What follows a mnemonic.
    pub fn suffix(self) -> &'static str {
        if self == Always { "" } else { self.keyword() }
    }

    /// Not for `Always`.
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// After an addition or a subtraction.
    pub fn of_overflow(op: BinaryOp, signed: bool) -> Self {
        match (signed, op) {
            (true, _) => Vs,
            (false, BinaryOp::Add) => Hs,
            (false, _) => Lo,
        }
    }

    /// Flags for which it holds, with N as the highest of four bits.
    pub fn satisfying_flags(self) -> u8 {
        match self {
            Mi | Lt => 8,
            Eq | Le => 4,
            Hs | Hi => 2,
            Vs => 1,
            Ne | Lo | Pl | Vc | Ls | Ge | Gt | Always => 0,
        }
    }
}

impl From<IntPredicate> for Condition {
    fn from(predicate: IntPredicate) -> Self {
        match predicate {
            IntPredicate::Eq => Eq,
            IntPredicate::Ne => Ne,
            IntPredicate::Ult => Lo,
            IntPredicate::Ule => Ls,
            IntPredicate::Ugt => Hi,
            IntPredicate::Uge => Hs,
            IntPredicate::Slt => Lt,
            IntPredicate::Sle => Le,
            IntPredicate::Sgt => Gt,
            IntPredicate::Sge => Ge,
        }
    }
}

/// The predicates that need two conditions, or none, must have been expanded.
impl From<FloatPredicate> for Condition {
    fn from(predicate: FloatPredicate) -> Self {
        match predicate {
            FloatPredicate::Oeq => Eq,
            FloatPredicate::Ogt => Gt,
            FloatPredicate::Oge => Ge,
            FloatPredicate::Olt => Mi,
            FloatPredicate::Ole => Ls,
            FloatPredicate::Ord => Vc,
            _ => Condition::from(predicate.inverse()).inverse(),
        }
    }
}

/// The same comparison with the next number up or down, unless that would wrap. The numbers have
/// `bits` bits, and are sign-extended.
pub fn adjacent(predicate: IntPredicate, value: i64, bits: u32) -> Option<(IntPredicate, i64)> {
    use IntPredicate::*;
    let (other, step) = match predicate {
        Ult => (Ule, -1),
        Uge => (Ugt, -1),
        Ule => (Ult, 1),
        Ugt => (Uge, 1),
        Slt => (Sle, -1),
        Sge => (Sgt, -1),
        Sle => (Slt, 1),
        Sgt => (Sge, 1),
        Eq | Ne => return None,
    };
    let next = sign_extend(value.wrapping_add(step) as u64 & low_mask(bits), bits);
    let rises = if predicate.is_signed() {
        next > value
    } else {
        next as u64 > value as u64
    };
    (rises == (step > 0)).then_some((other, next))
}
