//! Rules for casts.

use rcc_ir::BinaryOp::*;
use rcc_ir::CastOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

/// How deep an expression may be that is computed in a narrower type instead.
const MAX_NARROWED_DEPTH: u32 = 4;

impl Simplifier<'_> {
    pub(super) fn cast_rules(&mut self, inst: Value, op: CastOp) -> Option<Value> {
        let (f, x, ty) = (&*self.f, self.f.operand(inst, 0), self.f.ty(inst));
        let is_whole = |pointer: Type, int: Type| self.module.layout().int_type(pointer) == int;
        match op {
            _ if f.ty(x) == ty => Some(x),
            Trunc => self.truncation_rules(x, ty),
            ZExt => self.zero_extension_rules(inst, x, ty),
            SExt => self.sign_extension_rules(x, ty),
            PtrToInt
                if let Some(a) = f.cast_of(x, IntToPtr)
                    && is_whole(f.ty(x), f.ty(a)) =>
            {
                Some(self.resize(a, ty, false))
            }
            IntToPtr if let Some(a) = f.cast_of(x, PtrToInt) => {
                (f.ty(a) == ty && is_whole(ty, f.ty(x))).then_some(a)
            }
            IntToPtr if is_whole(ty, f.ty(x)) => self.load_as(x, ty),
            Bitcast if let Some(a) = f.cast_of(x, Bitcast) => Some(self.cast(Bitcast, a, ty)),
            Bitcast => self.load_as(x, ty),
            FpExt | FpTrunc | SiToFp | UiToFp | FpToSi | FpToUi => self.float_cast_rules(op, x, ty),
            _ => None,
        }
    }

    fn truncation_rules(&mut self, x: Value, ty: Type) -> Option<Value> {
        let f = &*self.f;
        if let Some((a, signed)) = f.extension_of(x) {
            return Some(self.resize(a, ty, signed));
        }
        if let Some((a, amount)) = f.with_int(x, LShr)
            && ty.scalar_bits() == 1
            && amount + 1 == f.width(x).into()
        {
            return Some(self.compare_int(IntPredicate::Slt, a, 0));
        }
        if let Some(a) = f
            .cast_of(x, Trunc)
            .or_else(|| self.low_part(x, ty.scalar_bits()))
        {
            return Some(self.cast(Trunc, a, ty));
        }
        if ty.scalar_bits() <= 64
            && let Some(simpler) = self.demanded(x, low_mask(ty.scalar_bits()))
        {
            return Some(self.cast(Trunc, simpler, ty));
        }
        let mut tally = Tally::default();
        self.tally_narrowing(x, ty.scalar_bits(), MAX_NARROWED_DEPTH, &mut tally);
        let is_good_type = ty.is_vector() || self.is_natural(ty) || !self.is_natural(self.f.ty(x));
        (is_good_type && tally.extensions > 0 && tally.truncations <= 1)
            .then(|| self.narrowed(x, ty, MAX_NARROWED_DEPTH))
    }

    /// The operand that holds the low `bits` of two parts joined by `or`. Wide integers have no
    /// bounds to show that.
    fn low_part(&self, joined: Value, bits: u32) -> Option<Value> {
        let (a, b) = self.f.binary_of(joined, Or)?;
        let is_above = |part: Value| {
            let amount = self
                .f
                .binary_of(part, Shl)
                .and_then(|(_, amount)| self.f.lane_of(amount)?.to_u64());
            amount.is_some_and(|amount| amount >= bits.into())
        };
        if is_above(a) {
            Some(b)
        } else {
            is_above(b).then_some(a)
        }
    }

    /// Whether integers of this type need no extra work on any target.
    pub(super) fn is_natural(&self, ty: Type) -> bool {
        matches!(ty.bits(), 1 | 8 | 16 | 32)
            || self.module.layout().native_widths().contains(&ty.bits())
    }

    /// Whether the low `bits` of `value` can be had by doing its operation at that width.
    fn can_narrow(&self, value: Value, bits: u32) -> bool {
        let f = &*self.f;
        f.has_one_use(value)
            && match f.op(value) {
                Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Select => true,
                Op::Binary(op @ (Shl | LShr | AShr)) => {
                    f.with_int(value, op).is_some_and(|(x, amount)| {
                        amount < bits.into()
                            && (op == Shl
                                || self.bounds(x).is_some_and(|x| x.fits(bits, op == AShr)))
                    })
                }
                _ => false,
            }
    }

    fn tally_narrowing(&self, value: Value, bits: u32, depth: u32, tally: &mut Tally) {
        let f = &*self.f;
        match f.extension_of(value) {
            _ if f.op(value).is_constant() => {}
            Some((x, _)) if f.width(x) == bits || f.has_one_use(value) => {
                tally.extensions += u32::from(f.width(x) <= bits)
            }
            _ if depth > 0 && self.can_narrow(value, bits) => {
                let skipped = usize::from(f.op(value) == Op::Select);
                f.operands(value)
                    .skip(skipped)
                    .for_each(|x| self.tally_narrowing(x, bits, depth - 1, tally));
            }
            _ => tally.truncations += 1,
        }
    }

    fn narrowed(&mut self, value: Value, ty: Type, depth: u32) -> Value {
        if depth == 0 || !self.can_narrow(value, ty.scalar_bits()) {
            return self.cast(Trunc, value, ty);
        }
        let last = self.f.operand_count(value) - 1;
        let [x, y] = [last - 1, last]
            .map(|index| self.narrowed(self.f.operand(value, index), ty, depth - 1));
        match self.f.op(value) {
            Op::Binary(op) => self.binary(op, x, y),
            _ => self.select(self.f.operand(value, 0), x, y),
        }
    }

    fn zero_extension_rules(&mut self, inst: Value, x: Value, ty: Type) -> Option<Value> {
        let (f, bits) = (&*self.f, self.f.width(x));
        if let Some(a) = f.cast_of(x, ZExt) {
            return Some(self.cast(ZExt, a, ty));
        }
        if let Some(a) = self.untruncated(x, false) {
            return Some(self.resize(a, ty, false));
        }
        let (masked, mask) = f
            .with_int(x, And)
            .filter(|_| f.has_one_use(x))
            .unwrap_or((x, low_mask(bits)));
        if let Some(a) = f
            .cast_of(masked, Trunc)
            .filter(|&a| f.ty(a) == ty && ty.scalar_bits() <= 64)
        {
            return Some(self.binary_int(And, a, mask));
        }
        // A byte is how a front end keeps a boolean, and it will be tested again.
        if ty.scalar_bits() > 8
            && let Some(bit) = self.tested_bit(x)
        {
            return Some(self.resize(bit, ty, false));
        }
        if self.is_non_negative(x) {
            self.f.set_flags(inst, Flags::NNEG);
        }
        None
    }

    /// What `value` was truncated from, if that lost nothing.
    pub(super) fn untruncated(&self, value: Value, signed: bool) -> Option<Value> {
        let wide = self.f.cast_of(value, Trunc)?;
        let is_promised =
            self.f
                .flags(value)
                .contains(if signed { Flags::NSW } else { Flags::NUW });
        (is_promised || self.bounds(wide)?.fits(self.f.width(value), signed)).then_some(wide)
    }

    /// A comparison that depends on one bit, as that bit moved to the bottom.
    fn tested_bit(&mut self, condition: Value) -> Option<Value> {
        let (predicate, x, zero) = self.f.comparison_of(condition)?;
        (self.f.int_of(zero) == Some(0)).then_some(())?;
        let position = match predicate {
            IntPredicate::Slt => self.f.width(x) - 1,
            IntPredicate::Ne => Some(self.bounds(x)?.possible_ones())
                .filter(|x| x.is_power_of_two())?
                .ilog2(),
            _ => return None,
        };
        (position == 0 || self.f.has_one_use(condition))
            .then(|| self.binary_int(LShr, x, position.into()))
    }

    fn sign_extension_rules(&mut self, x: Value, ty: Type) -> Option<Value> {
        let f = &*self.f;
        if let Some((a, signed)) = f.extension_of(x) {
            return Some(self.resize(a, ty, signed));
        }
        if let Some(a) = self.untruncated(x, true) {
            return Some(self.resize(a, ty, true));
        }
        if self.is_non_negative(x) {
            return Some(self.emit(Op::Cast(ZExt), ty, &[x], Flags::NNEG));
        }
        let (IntPredicate::Slt, a, zero) = f.comparison_of(x)? else {
            return None;
        };
        (f.is_zero(zero) && f.ty(a) == ty)
            .then(|| self.binary_int(AShr, a, u64::from(ty.scalar_bits()) - 1))
    }
}

/// What computing an expression in a narrower type would remove and add.
#[derive(Default)]
struct Tally {
    extensions: u32,
    truncations: u32,
}
