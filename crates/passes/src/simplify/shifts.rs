//! Rules for shifts, and for the rotations that pairs of them spell.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn shift_rules(
        &mut self,
        inst: Value,
        op: BinaryOp,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        let (f, flags, bits) = (&*self.f, self.f.flags(inst), self.f.width(x));
        if f.is_zero(y) || f.is_zero(x) || op == AShr && f.is_all_ones(x) {
            return Some(x);
        }
        if op == AShr && self.is_non_negative(x) {
            return Some(self.flagged(LShr, x, y, flags));
        }
        if let Some(a) = self.unshifted(op, x, y) {
            return Some(a);
        }
        let Some(amount) = f.int_of(y) else {
            return self.wide_shift_rules(op, x, y);
        };
        if amount >= bits.into() {
            return Some(self.f.poison(self.f.ty(x)));
        }
        let demanded = if op == Shl {
            low_mask(bits) >> amount
        } else {
            u64::MAX << amount & low_mask(bits)
        };
        self.shift_of_shift(op, x, amount, flags)
            .or_else(|| self.shift_of_operation(op, x, amount, flags))
            .or_else(|| {
                let x = self.demanded(x, demanded)?;
                Some(self.binary(op, x, y))
            })
    }

    /// `x` shifted back by as much as it was shifted without losing a bit.
    fn unshifted(&self, op: BinaryOp, x: Value, amount: Value) -> Option<Value> {
        let lossless = match (self.f.op(x), op) {
            (Op::Binary(Shl), LShr) => Flags::NUW,
            (Op::Binary(Shl), AShr) => Flags::NSW,
            (Op::Binary(LShr | AShr), Shl) => Flags::EXACT,
            _ => return None,
        };
        (self.f.operand(x, 1) == amount && self.f.flags(x).contains(lossless))
            .then(|| self.f.operand(x, 0))
    }

    /// Takes apart the integers of over 64 bits that are put together from halves.
    fn wide_shift_rules(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        let amount = f
            .lane_of(y)?
            .to_u64()
            .filter(|&amount| op == LShr && amount < bits.into())?;
        let is_below = |part: Value| {
            f.cast_of(part, CastOp::ZExt)
                .is_some_and(|a| u64::from(f.width(a)) <= amount)
        };
        if is_below(x) {
            return self.result(0);
        }
        if let Some((a, same)) = f.binary_of(x, Shl)
            && same == y
        {
            let narrow = f.cast_of(a, CastOp::ZExt)?;
            return (u64::from(f.width(narrow)) + amount <= bits.into()).then_some(a);
        }
        let (a, b) = f.binary_of(x, Or)?;
        let rest = if is_below(a) {
            b
        } else {
            is_below(b).then_some(a)?
        };
        Some(self.binary(LShr, rest, y))
    }

    fn shift_of_shift(
        &mut self,
        op: BinaryOp,
        x: Value,
        amount: u64,
        flags: Flags,
    ) -> Option<Value> {
        let (f, bits) = (&*self.f, u64::from(self.f.width(x)));
        let Op::Binary(inner_op @ (Shl | LShr | AShr)) = f.op(x) else {
            return None;
        };
        let ((a, inner), inner_flags) = (f.with_int(x, inner_op)?, f.flags(x));
        let ones = low_mask(bits as u32);
        // The one shift that moves the bits as far as a left and a right shift do together.
        let net = |right: BinaryOp| {
            let (left_by, right_by) = if op == Shl {
                (amount, inner)
            } else {
                (inner, amount)
            };
            if left_by >= right_by {
                (Shl, left_by - right_by)
            } else {
                (right, right_by - left_by)
            }
        };
        let lossless = match (inner_op, op) {
            (AShr, AShr) => return Some(self.binary_int(AShr, a, (inner + amount).min(bits - 1))),
            _ if inner_op == op && inner + amount >= bits => return self.result(0),
            _ if inner_op == op => {
                return Some(self.flagged_int(op, a, inner + amount, flags & inner_flags));
            }
            (AShr, LShr) => return (amount == bits - 1).then(|| self.binary_int(LShr, a, amount)),
            (LShr, AShr) => return None,
            (Shl, AShr) => Flags::NSW,
            (Shl, _) => Flags::NUW,
            _ => Flags::EXACT,
        };
        let (net_op, net_amount) = net(if op == Shl { inner_op } else { op });
        if inner_flags.contains(lossless) {
            let kept = if net_op == Shl && op != Shl {
                lossless
            } else {
                Flags::empty()
            };
            return Some(self.flagged_int(net_op, a, net_amount, kept));
        }
        if op == AShr {
            let narrow = f.extension_of(a)?.0;
            return (inner == amount && u64::from(f.width(narrow)) + amount == bits)
                .then(|| self.resize(narrow, self.f.ty(x), true));
        }
        (net_amount == 0 || f.has_one_use(x)).then_some(())?;
        let moved = self.binary_int(net_op, a, net_amount);
        Some(self.binary_int(
            And,
            moved,
            if op == Shl {
                ones << amount
            } else {
                ones >> amount
            },
        ))
    }

    /// Moves a shift inside an operation with a constant, where it may meet another.
    fn shift_of_operation(
        &mut self,
        op: BinaryOp,
        x: Value,
        amount: u64,
        flags: Flags,
    ) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        let Op::Binary(inner_op) = f.op(x) else {
            return None;
        };
        let (a, constant) = f.with_int(x, inner_op).filter(|_| f.has_one_use(x))?;
        let moved = fold::small_binary(op, bits, constant, amount)?;
        let meets_shift = matches!(f.op(a), Op::Binary(Shl | LShr))
            && f.has_one_use(a)
            && f.int_of(f.operand(a, 1)).is_some();
        match (inner_op, op) {
            (Mul, Shl) => {
                let is_exact = sign_extend(moved, bits) >> amount == sign_extend(constant, bits)
                    && amount + 1 < bits.into();
                let kept = if is_exact {
                    flags & f.flags(x)
                } else {
                    Flags::empty()
                };
                Some(self.flagged_int(Mul, a, moved, kept))
            }
            (And | Or | Xor, Shl | LShr) if meets_shift || op == LShr && inner_op == And => {
                let shifted = self.binary_int(op, a, amount);
                Some(self.binary_int(inner_op, shifted, moved))
            }
            _ => None,
        }
    }

    /// `high << n | low >> (width - n)` as a funnel shift.
    pub(super) fn funnel_shift(&mut self, left: Value, right: Value) -> Option<Value> {
        let (f, bits) = (&*self.f, u64::from(self.f.width(left)));
        let ((high, up), (low, down)) = (f.binary_of(left, Shl)?, f.binary_of(right, LShr)?);
        // With two sources, this is a slower instruction than the shifts are.
        (high == low && (f.has_one_use(left) || f.has_one_use(right))).then_some(())?;
        if let (Some(first), Some(second)) = (f.int_of(up), f.int_of(down)) {
            return (first < bits && second < bits && first + second == bits)
                .then(|| self.intrinsic(Intrinsic::Fshl, &[high, low, up]));
        }
        let is_rest = |amount: Value, other: Value| {
            let narrowed = |value: Value| {
                f.cast_of(value, CastOp::ZExt)
                    .filter(|&a| f.width(a) >= 8 && bits <= 128)
                    .unwrap_or(value)
            };
            let masked = |value: Value| {
                f.with_int(value, And)
                    .filter(|x| bits.is_power_of_two() && x.1 == bits - 1)
                    .map(|x| x.0)
            };
            let (amount, other) = (narrowed(amount), narrowed(other));
            let Some((minuend, subtrahend)) = f.binary_of(masked(other).unwrap_or(other), Sub)
            else {
                return false;
            };
            match masked(other) {
                Some(_) => {
                    f.int_of(minuend).is_some_and(|x| x.is_multiple_of(bits))
                        && (subtrahend == amount || Some(subtrahend) == masked(amount))
                }
                None => f.int_of(minuend) == Some(bits) && subtrahend == amount,
            }
        };
        let (intrinsic, amount) = if is_rest(up, down) {
            (Intrinsic::Fshl, up)
        } else {
            is_rest(down, up).then_some((Intrinsic::Fshr, down))?
        };
        Some(self.intrinsic(intrinsic, &[high, low, amount]))
    }
}
