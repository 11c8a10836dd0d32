//! The bounds of the result of an integer operation.

use rcc_ir::{BinaryOp, Flags, low_mask, sign_extend};

use super::Bounds;

impl Bounds {
    /// Both operands have the same width.
    pub fn binary(&self, op: BinaryOp, flags: Flags, other: &Bounds) -> Bounds {
        let (bits, (x, y)) = (self.bits, (self, other));
        match op {
            BinaryOp::Add => x
                .sum_bits(y.zeros, y.ones, 0)
                .within(x.exact_range(op, y), flags),
            BinaryOp::Sub => x
                .sum_bits(y.ones, y.zeros, 1)
                .within(x.exact_range(op, y), flags),
            BinaryOp::Mul => {
                let zeros = low_mask((x.trailing_zeros() + y.trailing_zeros()).min(bits));
                Bounds::raw(bits, zeros, x.ones & y.ones & 1).within(x.exact_range(op, y), flags)
            }
            BinaryOp::And => Bounds {
                umax: x.umax.min(y.umax),
                ..Bounds::raw(bits, x.zeros | y.zeros, x.ones & y.ones)
            }
            .with_sign_bits_of(x, y),
            BinaryOp::Or => Bounds {
                umin: x.umin.max(y.umin),
                ..Bounds::raw(bits, x.zeros & y.zeros, x.ones | y.ones)
            }
            .with_sign_bits_of(x, y),
            BinaryOp::Xor => {
                let zeros = x.zeros & y.zeros | x.ones & y.ones;
                Bounds::raw(bits, zeros, x.zeros & y.ones | x.ones & y.zeros)
                    .with_sign_bits_of(x, y)
            }
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if y.umin < bits.into() => {
                x.shift(op, flags, y)
            }
            BinaryOp::UDiv => {
                Bounds::unsigned(bits, x.umin / y.umax.max(1), x.umax / y.umin.max(1))
            }
            BinaryOp::URem => Bounds::unsigned(bits, 0, x.umax.min(y.umax.saturating_sub(1))),
            BinaryOp::SDiv if y.smin > 0 => {
                let low = (x.smin / y.smin).min(x.smin / y.smax);
                Bounds::signed(bits, low, (x.smax / y.smin).max(x.smax / y.smax))
            }
            BinaryOp::SRem => {
                let limit = y
                    .smin
                    .unsigned_abs()
                    .max(y.smax.unsigned_abs())
                    .saturating_sub(1) as i64;
                Bounds::signed(bits, x.smin.clamp(-limit, 0), x.smax.clamp(0, limit))
            }
            _ => Bounds::unknown(bits),
        }
    }

    /// The flags that are true of an addition, subtraction, multiplication or left shift.
    pub fn proven_flags(&self, op: BinaryOp, other: &Bounds) -> Flags {
        let (unsigned, signed) = self.exact_range(op, other);
        let all = Bounds::unknown(self.bits);
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, unsigned.0 >= 0 && unsigned.1 <= all.umax.into());
        flags.set(
            Flags::NSW,
            signed.0 >= all.smin.into() && signed.1 <= all.smax.into(),
        );
        flags
    }

    pub fn truncate(&self, bits: u32) -> Bounds {
        let ranges = (
            (self.umin.into(), self.umax.into()),
            (self.smin.into(), self.smax.into()),
        );
        Bounds::raw(bits, self.zeros, self.ones).within(ranges, Flags::empty())
    }

    pub fn extend(&self, bits: u32, signed: bool) -> Bounds {
        if !signed {
            let zeros = self.zeros | !self.mask();
            return Bounds {
                umin: self.umin,
                umax: self.umax,
                ..Bounds::raw(bits, zeros, self.ones)
            }
            .sharpened();
        }
        let widen = |known: u64| sign_extend(known, self.bits) as u64;
        let known = Bounds::raw(bits, widen(self.zeros), widen(self.ones));
        Bounds {
            smin: self.smin,
            smax: self.smax,
            umin: self.umin.min(1),
            ..known
        }
        .sharpened()
    }

    /// Known bits that have not yet narrowed the ranges.
    fn raw(bits: u32, zeros: u64, ones: u64) -> Bounds {
        let all = Bounds::unknown(bits);
        Bounds {
            zeros: zeros & all.umax,
            ones: ones & all.umax,
            ..all
        }
    }

    /// A bitwise operation keeps the copies of the sign bit that both operands have.
    fn with_sign_bits_of(self, x: &Bounds, y: &Bounds) -> Bounds {
        let magnitude = (!x.smin).max(x.smax).max(!y.smin).max(y.smax);
        let smax = low_mask(64 - magnitude.leading_zeros()) as i64;
        Bounds {
            smin: !smax,
            smax,
            ..self
        }
        .sharpened()
    }

    /// A bit of a sum is known where those of both operands are, and the carry into it is the same
    /// in the least and the greatest sum.
    fn sum_bits(&self, zeros: u64, ones: u64, carry: u64) -> Bounds {
        let greatest = (!self.zeros).wrapping_add(!zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(ones).wrapping_add(carry);
        let known = (self.zeros | self.ones) & (zeros | ones) & !(greatest ^ least);
        Bounds::raw(self.bits, !least & known, least & known)
    }

    /// The unsigned and the signed range of a result, before it wraps.
    fn exact_range(&self, op: BinaryOp, other: &Bounds) -> Ranges {
        let apply = |(a, b): Range, (c, d): Range| match op {
            BinaryOp::Add => (a + c, b + d),
            BinaryOp::Sub => (a - d, b - c),
            _ => {
                let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y));
                let [p, q, r, s] = corners;
                (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
            }
        };
        let unsigned = |x: &Bounds| (x.umin.into(), x.umax.into());
        let signed = |x: &Bounds| (x.smin.into(), x.smax.into());
        if op == BinaryOp::Shl {
            let power = |amount: u64| 1i128 << amount.min(u64::from(self.bits) - 1);
            let factor = (power(other.umin), power(other.umax));
            return (apply(unsigned(self), factor), apply(signed(self), factor));
        }
        (
            apply(unsigned(self), unsigned(other)),
            apply(signed(self), signed(other)),
        )
    }

    /// Takes on exact ranges: clipped if the flags forbid wrapping, else wrapped if that leaves
    /// them in one piece.
    fn within(mut self, (unsigned, signed): Ranges, flags: Flags) -> Bounds {
        let bits = self.bits;
        let fit = |(low, high): Range, least: i128, clip: bool| {
            let greatest = least + i128::from(low_mask(bits));
            if clip {
                return (low.clamp(least, greatest), high.clamp(least, greatest));
            }
            let turns = |x: i128| x.saturating_sub(least) >> bits;
            match turns(low) == turns(high) && high < i128::MAX / 2 && low > i128::MIN / 2 {
                true => (low - (turns(low) << bits), high - (turns(low) << bits)),
                false => (least, greatest),
            }
        };
        let (umin, umax) = fit(unsigned, 0, flags.contains(Flags::NUW));
        let (smin, smax) = fit(signed, self.smin.into(), flags.contains(Flags::NSW));
        (self.umin, self.umax, self.smin, self.smax) =
            (umin as u64, umax as u64, smin as i64, smax as i64);
        self.sharpened()
    }

    fn shift(&self, op: BinaryOp, flags: Flags, amount: &Bounds) -> Bounds {
        let bits = self.bits;
        let (least, most) = (
            amount.umin as u32,
            amount.umax.min(u64::from(bits) - 1) as u32,
        );
        let moved = |shift: fn(u64, u32, u32) -> u64| match least == most {
            true => Bounds::raw(
                bits,
                shift(self.zeros, least, bits),
                shift(self.ones, least, bits),
            ),
            false => Bounds::unknown(bits),
        };
        match op {
            BinaryOp::Shl => {
                let mut known = moved(|x, by, _| x << by);
                known.zeros |= low_mask((self.trailing_zeros() + least).min(bits));
                known.within(self.exact_range(op, amount), flags)
            }
            BinaryOp::LShr => Bounds {
                umin: self.umin >> most,
                umax: self.umax >> least,
                ..moved(|x, by, _| x >> by)
            }
            .sharpened(),
            _ => Bounds {
                smin: (self.smin >> least).min(self.smin >> most),
                smax: (self.smax >> least).max(self.smax >> most),
                ..moved(|x, by, bits| (sign_extend(x, bits) >> by) as u64)
            }
            .sharpened(),
        }
    }
}

type Range = (i128, i128);
type Ranges = (Range, Range);
