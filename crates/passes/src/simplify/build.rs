//! Builds instructions for rules, before the one in hand, and simplifies each as it is made.

use rcc_analysis::Interval;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let inst = self.place(op, ty, operands);
        self.f.set_flags(inst, flags);
        self.visit(inst)
    }

    /// Builds without simplifying.
    pub(super) fn place(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let next = match self.f.block_of(self.current) {
            Some(block) if self.f.op(self.current) == Op::Phi => self.f.insertion_point(block),
            _ => self.current,
        };
        Builder::before(self.f, next).inst(op, ty, operands)
    }

    /// `value` in each lane of `ty`, truncated or sign-extended.
    pub(super) fn int(&mut self, ty: Type, value: u64) -> Value {
        self.f.int(ty, value as i64)
    }

    /// The constant with the type of the instruction in hand.
    pub(super) fn result(&mut self, value: u64) -> Option<Value> {
        Some(self.int(self.f.ty(self.current), value))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.flagged(op, x, y, Flags::empty())
    }

    pub(super) fn flagged(&mut self, op: BinaryOp, x: Value, y: Value, flags: Flags) -> Value {
        self.emit(Op::Binary(op), self.f.ty(x), &[x, y], flags)
    }

    pub(super) fn binary_int(&mut self, op: BinaryOp, x: Value, y: u64) -> Value {
        self.flagged_int(op, x, y, Flags::empty())
    }

    pub(super) fn flagged_int(&mut self, op: BinaryOp, x: Value, y: u64, flags: Flags) -> Value {
        let y = self.int(self.f.ty(x), y);
        self.flagged(op, x, y, flags)
    }

    /// `constant - x`.
    pub(super) fn subtract_from(&mut self, constant: u64, x: Value) -> Value {
        let constant = self.int(self.f.ty(x), constant);
        self.binary(BinaryOp::Sub, constant, x)
    }

    pub(super) fn not(&mut self, x: Value) -> Value {
        // The `xor` would itself be a second use of `x`, and keep it from being inverted.
        self.not_rules(x)
            .unwrap_or_else(|| self.binary_int(BinaryOp::Xor, x, u64::MAX))
    }

    pub(super) fn cast(&mut self, op: CastOp, x: Value, ty: Type) -> Value {
        if self.f.ty(x) == ty {
            x
        } else {
            self.emit(Op::Cast(op), ty, &[x], Flags::empty())
        }
    }

    /// Truncates or extends an integer.
    pub(super) fn resize(&mut self, x: Value, ty: Type, signed: bool) -> Value {
        let op = match signed {
            _ if ty.scalar_bits() < self.f.width(x) => CastOp::Trunc,
            true => CastOp::SExt,
            false => CastOp::ZExt,
        };
        self.cast(op, x, ty)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Value {
        let ty = self.f.ty(x).with_scalar(Type::I1);
        self.emit(Op::ICmp(predicate), ty, &[x, y], Flags::empty())
    }

    pub(super) fn compare_int(&mut self, predicate: IntPredicate, x: Value, y: u64) -> Value {
        let y = self.int(self.f.ty(x), y);
        self.compare(predicate, x, y)
    }

    /// Whether `x` lies in `interval`.
    pub(super) fn range_test(&mut self, x: Value, interval: Interval) -> Value {
        if interval.is_full() {
            return self.int(self.f.ty(x).with_scalar(Type::I1), 1);
        }
        if let Some((predicate, constant)) = single_comparison(interval) {
            return self.compare_int(predicate, x, constant);
        }
        let moved = self.binary_int(BinaryOp::Add, x, interval.first.wrapping_neg());
        self.compare_int(IntPredicate::Ult, moved, interval.span + 1)
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(
            Op::Select,
            self.f.ty(if_true),
            &[condition, if_true, if_false],
            Flags::empty(),
        )
    }

    /// A call whose result has the type of its first argument.
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.emit(
            Op::intrinsic(intrinsic),
            self.f.ty(arguments[0]),
            arguments,
            Flags::empty(),
        )
    }
}

/// The comparison with a constant that exactly the members of `interval` pass, if there is one.
pub(super) fn single_comparison(interval: Interval) -> Option<(IntPredicate, u64)> {
    let outside = interval.complement()?;
    let sign = 1 << (interval.bits - 1);
    Some(match (interval.first, outside.first) {
        (only, _) if interval.span == 0 => (IntPredicate::Eq, only),
        (_, only) if outside.span == 0 => (IntPredicate::Ne, only),
        (first, end) if first == sign => (IntPredicate::Slt, end),
        (_, end) if end == sign => (IntPredicate::Sgt, outside.last()),
        (0, end) => (IntPredicate::Ult, end),
        (_, 0) => (IntPredicate::Ugt, outside.last()),
        _ => return None,
    })
}
