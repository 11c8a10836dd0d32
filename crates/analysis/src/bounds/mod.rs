//! What is known of an integer or pointer of up to 64 bits: its bits, and its unsigned and signed
//! range. Each of the three sharpens the others. All of it holds only if the value is not poison.

mod arithmetic;
mod interval;
mod transfer;

use rcc_ir::{IntPredicate, low_mask, sign_extend};

pub use interval::Interval;
pub use transfer::{bounds_of, bounds_width, transfer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub bits: u32,
    /// The bits that are known to be clear.
    pub zeros: u64,
    /// The bits that are known to be set.
    pub ones: u64,
    pub umin: u64,
    pub umax: u64,
    pub smin: i64,
    pub smax: i64,
}

impl Bounds {
    #[inline]
    pub const fn unknown(bits: u32) -> Self {
        let smax = (low_mask(bits) >> 1) as i64;
        Bounds {
            bits,
            zeros: 0,
            ones: 0,
            umin: 0,
            umax: low_mask(bits),
            smin: !smax,
            smax,
        }
    }

    /// `value` is zero-extended.
    #[inline]
    pub const fn exactly(bits: u32, value: u64) -> Self {
        let signed = sign_extend(value, bits);
        Bounds {
            bits,
            zeros: !value & low_mask(bits),
            ones: value,
            umin: value,
            umax: value,
            smin: signed,
            smax: signed,
        }
    }

    pub fn from_bits(bits: u32, zeros: u64, ones: u64) -> Self {
        let mask = low_mask(bits);
        Bounds {
            zeros: zeros & mask,
            ones: ones & mask,
            ..Bounds::unknown(bits)
        }
        .sharpened()
    }

    pub fn unsigned(bits: u32, umin: u64, umax: u64) -> Self {
        Bounds {
            umin,
            umax,
            ..Bounds::unknown(bits)
        }
        .sharpened()
    }

    pub fn signed(bits: u32, smin: i64, smax: i64) -> Self {
        Bounds {
            smin,
            smax,
            ..Bounds::unknown(bits)
        }
        .sharpened()
    }

    #[inline]
    pub fn mask(&self) -> u64 {
        low_mask(self.bits)
    }

    #[inline]
    pub fn constant(&self) -> Option<u64> {
        (self.umin == self.umax).then_some(self.umin)
    }

    /// The bits that may be set.
    #[inline]
    pub fn possible_ones(&self) -> u64 {
        !self.zeros & self.mask()
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.smin >= 0
    }

    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn contains(&self, value: u64) -> bool {
        value & self.zeros == 0
            && !value & self.ones == 0
            && (self.umin..=self.umax).contains(&value)
            && (self.smin..=self.smax).contains(&sign_extend(value, self.bits))
    }

    /// Whether truncating to `bits` and extending again gives the value back.
    pub fn fits(&self, bits: u32, signed: bool) -> bool {
        let narrow = Bounds::unknown(bits);
        match signed {
            true => self.smin >= narrow.smin && self.smax <= narrow.smax,
            false => self.umax <= narrow.umax,
        }
    }

    /// What holds of a value that is either.
    pub fn union(&self, other: &Bounds) -> Bounds {
        Bounds {
            bits: self.bits,
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            umin: self.umin.min(other.umin),
            umax: self.umax.max(other.umax),
            smin: self.smin.min(other.smin),
            smax: self.smax.max(other.smax),
        }
    }

    /// What holds of a value that is both; `None` if it is clear that none is.
    pub fn intersection(&self, other: &Bounds) -> Option<Bounds> {
        Bounds {
            bits: self.bits,
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            umin: self.umin.max(other.umin),
            umax: self.umax.min(other.umax),
            smin: self.smin.max(other.smin),
            smax: self.smax.min(other.smax),
        }
        .sharpen()
    }

    /// [`Self::intersection`], or else `self`: of a value that cannot exist, anything is true.
    pub fn refined(&self, other: &Bounds) -> Bounds {
        self.intersection(other).unwrap_or(*self)
    }

    fn sharpened(self) -> Bounds {
        self.sharpen().unwrap_or(Bounds::unknown(self.bits))
    }

    #[inline]
    fn sharpen(mut self) -> Option<Bounds> {
        let (bits, mask) = (self.bits, self.mask());
        let (sign, possible) = (1 << (bits - 1), self.possible_ones());
        self.umin = self.umin.max(self.ones);
        self.umax = self.umax.min(possible);
        self.smin = self
            .smin
            .max(sign_extend(self.ones | possible & sign, bits));
        self.smax = self
            .smax
            .min(sign_extend(possible & !sign | self.ones & sign, bits));
        // A range that stays on one side of the sign bit means the same in both readings.
        if (self.smin < 0) == (self.smax < 0) {
            self.umin = self.umin.max(self.smin as u64 & mask);
            self.umax = self.umax.min(self.smax as u64 & mask);
        }
        if (self.umin ^ self.umax) & sign == 0 {
            self.smin = self.smin.max(sign_extend(self.umin, bits));
            self.smax = self.smax.min(sign_extend(self.umax, bits));
            self.umin = self.smin as u64 & mask;
            self.umax = self.smax as u64 & mask;
        }
        let common = mask & !low_mask(64 - (self.umin ^ self.umax).leading_zeros());
        self.zeros |= common & !self.umin;
        self.ones |= common & self.umin;
        let is_possible =
            self.umin <= self.umax && self.smin <= self.smax && self.zeros & self.ones == 0;
        is_possible.then_some(self)
    }

    /// The result of comparing any value of `self` with any of `other`, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, other: &Bounds) -> Option<bool> {
        use IntPredicate::*;
        let decide = |always: bool, never: bool| (always || never).then_some(always);
        match predicate {
            Eq => {
                let bits_differ = self.zeros & other.ones | self.ones & other.zeros != 0;
                let ranges_differ = self.umax < other.umin
                    || other.umax < self.umin
                    || self.smax < other.smin
                    || other.smax < self.smin;
                decide(
                    self.constant().is_some() && self.constant() == other.constant(),
                    bits_differ || ranges_differ,
                )
            }
            Ult => decide(self.umax < other.umin, self.umin >= other.umax),
            Slt => decide(self.smax < other.smin, self.smin >= other.smax),
            Ugt | Sgt => other.compare(predicate.swapped(), self),
            _ => self.compare(predicate.inverse(), other).map(|holds| !holds),
        }
    }

    /// What is left of `self` where `self predicate other` holds; `None` if nothing is.
    pub fn given(&self, predicate: IntPredicate, other: &Bounds) -> Option<Bounds> {
        use IntPredicate::*;
        let mut limit = Bounds::unknown(self.bits);
        match predicate {
            Eq => limit = *other,
            Ne => {
                if let Some(hole) = other.constant() {
                    (self.constant() != Some(hole)).then_some(())?;
                    limit = *self;
                    limit.umin = self.umin.saturating_add((self.umin == hole).into());
                    limit.umax = self.umax.saturating_sub((self.umax == hole).into());
                    limit.smin = self.smin.saturating_add((self.smin == other.smin).into());
                    limit.smax = self.smax.saturating_sub((self.smax == other.smin).into());
                }
            }
            Ult => limit.umax = other.umax.checked_sub(1)?,
            Ule => limit.umax = other.umax,
            Ugt => limit.umin = other.umin.checked_add(1).filter(|&x| x <= limit.umax)?,
            Uge => limit.umin = other.umin,
            Slt => limit.smax = other.smax.checked_sub(1).filter(|&x| x >= limit.smin)?,
            Sle => limit.smax = other.smax,
            Sgt => limit.smin = other.smin.checked_add(1).filter(|&x| x <= limit.smax)?,
            Sge => limit.smin = other.smin,
        }
        self.intersection(&limit)
    }
}

#[cfg(test)]
mod tests;
