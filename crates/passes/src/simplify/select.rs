//! Rules for `select` and `freeze`.

use rcc_analysis::Bounds;
use rcc_ir::BinaryOp::*;
use rcc_ir::IntPredicate::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::{Comparison, Patterns, is_well_defined};

const DEFINEDNESS_DEPTH: u32 = 3;

impl Simplifier<'_> {
    pub(super) fn select_rules(&mut self, inst: Value) -> Option<Value> {
        let (f, ty, flags) = (&*self.f, self.f.ty(inst), self.f.flags(inst));
        let [condition, x, y] = f.leading_operands(inst);
        let may_become = |arm: Value, other: Value| match f.op(arm) {
            Op::Undef => self.is_well_defined(other),
            op => op == Op::Poison,
        };
        if x == y
            || f.is_all_ones(condition)
            || may_become(y, x)
            || matches!(f.op(condition), Op::Undef | Op::Poison)
        {
            return Some(x);
        }
        if f.is_zero(condition) || may_become(x, y) {
            return Some(y);
        }
        if let Some(inverse) = f.not_of(condition) {
            return Some(self.emit(Op::Select, ty, &[inverse, y, x], flags));
        }
        let arm = |value: Value, index| match f.op(value) == Op::Select
            && f.operand(value, 0) == condition
        {
            true => f.operand(value, index),
            false => value,
        };
        if (arm(x, 1), arm(y, 2)) != (x, y) {
            return Some(self.select(condition, arm(x, 1), arm(y, 2)));
        }
        if f.ty(condition) == ty {
            return self.boolean_select(condition, x, y);
        }
        self.select_on_comparison(condition, x, y)
            .or_else(|| self.select_before_truncation(condition, x, y))
            .or_else(|| self.select_of_constants(condition, x, y))
            .or_else(|| self.select_of_operations(condition, x, y))
    }

    fn is_well_defined(&self, value: Value) -> bool {
        is_well_defined(self.module, self.f, value, DEFINEDNESS_DEPTH)
    }

    pub(super) fn freeze_rules(&mut self, inst: Value) -> Option<Value> {
        let x = self.f.operand(inst, 0);
        // Its bounds may hold only where it used to be no poison, so the next run decides.
        let may_be_stale = self.has_lost_flags && self.f.block_of(x).is_some();
        (!may_be_stale && self.is_well_defined(x)).then_some(x)
    }

    fn boolean_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        let (is_and, other) = match (f.int_of(x), f.int_of(y)) {
            (Some(1), Some(0)) => return Some(condition),
            (Some(0), Some(1)) => return Some(self.not(condition)),
            _ if x == condition || y == condition => {
                let [yes, no] = [1, 0].map(|truth| self.int(ty, truth));
                return Some(self.select(
                    condition,
                    if x == condition { yes } else { x },
                    if y == condition { no } else { y },
                ));
            }
            (_, Some(0)) => (true, x),
            (Some(1), _) => (false, y),
            (Some(0), _) | (_, Some(1)) if self.is_free_to_invert(condition) => {
                let inverse = self.not(condition);
                return Some(self.select(inverse, y, x));
            }
            _ => return None,
        };
        if self.is_well_defined(other) {
            return Some(self.binary(if is_and { And } else { Or }, condition, other));
        }
        self.combine_conditions(is_and, condition, other, true)
    }

    fn select_on_comparison(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        let (predicate, a, b) = f
            .comparison_of(condition)
            .filter(|&(_, a, _)| f.ty(a) == f.ty(x))?;
        if predicate.is_equality() {
            // Equal pointers may still belong to different objects, but nothing is reached through null.
            let are_alike = f.ty(x).has_ints()
                || f.op(b) == Op::Zero && b == if predicate == Eq { x } else { y };
            let is_redundant = are_alike && ((a, b) == (x, y) || (a, b) == (y, x));
            return is_redundant.then_some(if predicate == Eq { y } else { x });
        }
        f.ty(x).has_ints().then_some(())?;
        if let Some(clamp) = self.clamp((predicate, a, b), x, y) {
            return Some(clamp);
        }
        let f = &*self.f;
        // Turned so that `a` is chosen when the predicate holds.
        let (predicate, a, b, other) = match (x, y) {
            _ if x == a => (predicate, a, b, y),
            _ if y == a => (predicate.inverse(), a, b, x),
            _ => return None,
        };
        if f.negation_of(other) == Some(a) {
            let limit = sign_extend(f.int_of(b)?, f.width(a));
            let keeps_positive = matches!((predicate, limit), (Sgt, -1 | 0) | (Sge, 0 | 1));
            let is_poison_at_least = keeps_positive.then(|| f.flags(other).contains(Flags::NSW))?;
            let flag = self.f.bool(is_poison_at_least);
            return Some(self.intrinsic(Intrinsic::Abs, &[a, flag]));
        }
        (other == b || self.is_next_to(predicate, b, other)).then_some(())?;
        let extreme = match predicate {
            Slt | Sle => Intrinsic::SMin,
            Sgt | Sge => Intrinsic::SMax,
            Ult | Ule => Intrinsic::UMin,
            _ => Intrinsic::UMax,
        };
        Some(self.intrinsic(extreme, &[a, other]))
    }

    /// `a > 255 ? -1 : trunc(a)` as `trunc(min(a, 255))`, and the like.
    fn select_before_truncation(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        let is_first = f.op(x).is_constant();
        let (constant, cut) = if is_first { (x, y) } else { (y, x) };
        let (whole, constant) = (f.cast_of(cut, CastOp::Trunc)?, f.int_of(constant)?);
        let (predicate, a, b) = f.comparison_of(condition)?;
        (f.ty(a) == f.ty(whole) && f.has_one_use(cut) && !predicate.is_equality()).then_some(())?;
        let limit = f.int_of(b)?;
        let mut near = [0, 1, -1]
            .map(|step| limit.wrapping_add_signed(step))
            .into_iter();
        let limit = near.find(|limit| limit & low_mask(ty.scalar_bits()) == constant)?;
        let limit = self.f.int(self.f.ty(a), limit as i64);
        let (x, y) = if is_first {
            (limit, whole)
        } else {
            (whole, limit)
        };
        let extreme = self.select_on_comparison(condition, x, y)?;
        Some(self.resize(extreme, ty, false))
    }

    /// `a > high ? high : max(a, low)` as `min(max(a, low), high)`, and its mirror images.
    fn clamp(&mut self, (predicate, a, b): Comparison, x: Value, y: Value) -> Option<Value> {
        use Intrinsic::{SMax, SMin, UMax, UMin};
        let f = &*self.f;
        let (predicate, limit, inner) = match f.op(x).is_constant() {
            true => (predicate, x, y),
            false => (predicate.inverse(), y, x),
        };
        let outer = match (predicate, f.op(inner)) {
            (Sgt | Sge, Op::Intrinsic(SMax, _)) => SMin,
            (Slt | Sle, Op::Intrinsic(SMin | UMin, _)) => SMax,
            (Ugt | Uge, Op::Intrinsic(UMax, _)) => UMin,
            (Ult | Ule, Op::Intrinsic(UMin, _)) => UMax,
            _ => return None,
        };
        let [source, other_limit] = f.leading_operands(inner);
        let [own, other] =
            [f.int_of(limit)?, f.int_of(other_limit)?].map(|it| Bounds::exactly(f.width(a), it));
        let is_clamp = source == a
            && own.compare(predicate, &other) == Some(true)
            && (limit == b || self.is_next_to(predicate, b, limit));
        is_clamp.then_some(())?;
        // Above a limit that is not negative, the two kinds of minimum agree.
        let inner = match (outer, f.op(inner)) {
            (SMax, Op::Intrinsic(UMin, _)) => own
                .is_non_negative()
                .then(|| self.intrinsic(SMin, &[a, other_limit]))?,
            _ => inner,
        };
        Some(self.intrinsic(outer, &[inner, limit]))
    }

    /// Whether comparing with the constant `other` would differ from comparing with `limit` only in
    /// being strict or not.
    fn is_next_to(&self, predicate: IntPredicate, limit: Value, other: Value) -> bool {
        let (Some(limit), Some(constant), bits) = (
            self.f.int_of(limit),
            self.f.int_of(other),
            self.f.width(other),
        ) else {
            return false;
        };
        let number = |value: u64| {
            if predicate.is_signed() {
                sign_extend(value, bits).into()
            } else {
                i128::from(value)
            }
        };
        number(constant) - number(limit)
            == if matches!(predicate.unsigned(), Ult | Uge) {
                -1
            } else {
                1
            }
    }

    fn select_of_constants(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (f, ty, bits) = (&*self.f, self.f.ty(x), self.f.width(x));
        let (if_true, if_false) = (f.int_of(x)?, f.int_of(y)?);
        (f.ty(condition) == ty.with_scalar(Type::I1)).then_some(())?;
        let (condition, step) = match (if_true, if_false) {
            (step, 0) if step == 1 || step == low_mask(bits) => (condition, step),
            (0, step) if step == 1 || step == low_mask(bits) => (self.not(condition), step),
            _ => return None,
        };
        Some(self.resize(condition, ty, step != 1))
    }

    /// `select c, f(a), f(b)` as `f(select c, a, b)`, and `select c, x op k, x` as `x op (select c, k, 0)`.
    fn select_of_operations(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        for (changed, same, is_true) in [(x, y, true), (y, x, false)] {
            if let Op::Binary(op @ (Add | Or | Xor)) = f.op(changed)
                && f.with_int(changed, op).is_some_and(|(a, step)| {
                    a == same && (step == 1 || op == Add && step == low_mask(f.width(a)))
                })
                && f.has_one_use(changed)
            {
                let (step, flags) = (f.operand(changed, 1), f.flags(changed));
                let zero = self.f.zero(ty);
                let step = if is_true {
                    self.select(condition, step, zero)
                } else {
                    self.select(condition, zero, step)
                };
                return Some(self.flagged(op, same, step, flags));
            }
        }
        (f.op(x) == f.op(y)
            && f.has_one_use(x)
            && f.has_one_use(y)
            && !f.ty(condition).is_vector())
        .then_some(())?;
        match f.op(x) {
            Op::Binary(op) if !op.is_division() => {}
            Op::Cast(_) | Op::FNeg => {}
            _ => return None,
        }
        let (op, flags) = (f.op(x), f.flags(x) & f.flags(y));
        let mut operands: smallvec::SmallVec<[Value; 2]> = f.operands(x).collect();
        let mut differing =
            (0..operands.len()).filter(|&index| operands[index] != f.operand(y, index));
        let index = differing.next().filter(|_| differing.next().is_none())?;
        let other =
            Some(f.operand(y, index)).filter(|&other| f.ty(other) == f.ty(operands[index]))?;
        operands[index] = self.select(condition, operands[index], other);
        Some(self.emit(op, ty, &operands, flags))
    }

    /// Does an operation whose other operand is constant on each choice of a select or phi, where
    /// that leaves less to do.
    pub(super) fn fold_into_choices(&mut self, inst: Value) -> Option<Value> {
        let (f, choice) = (&*self.f, self.f.operand(inst, 0));
        matches!(f.op(choice), Op::Select | Op::Phi).then_some(())?;
        (f.operands(inst).skip(1).all(|x| f.op(x).is_constant()) && f.is_speculatable(inst))
            .then_some(())?;
        let (op, ty) = (f.op(inst), f.ty(inst));
        if f.op(choice) == Op::Phi {
            return self.fold_into_phi(inst, choice);
        }
        let [condition, x, y] = f.leading_operands(choice);
        let folds = |&arm: &Value| match op {
            _ if f.op(arm).is_constant() => true,
            Op::ICmp(predicate) => self
                .known
                .decide(f, predicate, arm, f.operand(inst, 1))
                .is_some(),
            _ => false,
        };
        let constants = [x, y].into_iter().filter(folds).count();
        let is_compare = ty == Type::I1;
        let pays = match f.has_one_use(choice) {
            true => constants == 2 || constants == 1 && is_compare,
            false => constants == 2 && is_compare,
        };
        (pays && !f.ty(condition).is_vector()).then_some(())?;
        let mut operands: smallvec::SmallVec<[Value; 2]> = f.operands(inst).collect();
        let [x, y] = [x, y].map(|arm| {
            operands[0] = arm;
            self.emit(op, ty, &operands, Flags::empty())
        });
        Some(self.select(condition, x, y))
    }
}
