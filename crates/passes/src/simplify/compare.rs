//! Rules for `icmp` of two variables.

use rcc_analysis::strip_offsets;
use rcc_ir::BinaryOp::*;
use rcc_ir::IntPredicate::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn compare_rules(
        &mut self,
        inst: Value,
        mut predicate: IntPredicate,
    ) -> Option<Value> {
        if self.put_constant_right(inst) {
            predicate = predicate.swapped();
            self.f.set_op(inst, Op::ICmp(predicate));
        }
        let [x, y] = self.f.leading_operands(inst);
        if x == y || matches!(self.f.op(y), Op::Undef | Op::Poison) {
            return self.result(predicate.accepts(std::cmp::Ordering::Equal).into());
        }
        if let Some(truth) = self.known.decide(self.f, predicate, x, y) {
            return self.result(truth.into());
        }
        let result = match self.f.int_of(y) {
            _ if self.f.ty(x).has_pointers() => self.compare_pointers(predicate, x, y),
            Some(constant) => self.compare_with_constant(predicate, x, constant),
            None => self.compare_variables(predicate, x, y),
        };
        result.or_else(|| self.fold_into_choices(inst))
    }

    fn compare_variables(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        if f.width(x) == 1 && predicate.is_equality() {
            let differ = self.binary(Xor, x, y);
            return Some(if predicate == Ne {
                differ
            } else {
                self.not(differ)
            });
        }
        if let (Some(a), Some(b)) = (f.not_of(x), f.not_of(y)) {
            return Some(self.compare(predicate, b, a));
        }
        if let (Some(p), Some(q)) = (
            f.cast_of(x, CastOp::PtrToInt),
            f.cast_of(y, CastOp::PtrToInt),
        ) {
            let is_whole = f.ty(p) == f.ty(q) && self.module.layout().int_type(f.ty(p)) == f.ty(x);
            return is_whole.then(|| self.compare(predicate, p, q));
        }
        self.compare_extensions(predicate, x, y)
            .or_else(|| self.compare_like_operations(predicate, x, y))
            .or_else(|| self.compare_with_own_operand(predicate, x, y))
            .or_else(|| self.compare_with_own_operand(predicate.swapped(), y, x))
    }

    fn compare_extensions(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        let ((a, a_signed), (b, b_signed)) = (f.extension_of(x)?, f.extension_of(y)?);
        let is_either = |value: Value| f.flags(value).contains(Flags::NNEG);
        let signed = a_signed || b_signed;
        let agree = (a_signed == signed || is_either(x)) && (b_signed == signed || is_either(y));
        let (narrower, ty) = if f.width(a) < f.width(b) {
            (x, f.ty(b))
        } else {
            (y, f.ty(a))
        };
        (agree && (f.ty(a) == f.ty(b) || f.has_one_use(narrower))).then_some(())?;
        let [a, b] = [a, b].map(|value| self.resize(value, ty, signed));
        Some(self.compare(
            if signed {
                predicate
            } else {
                predicate.unsigned()
            },
            a,
            b,
        ))
    }

    /// Whether the order that `predicate` asks about survives arithmetic with these flags.
    pub(super) fn keeps_order(&self, predicate: IntPredicate, flags: Flags) -> bool {
        predicate.is_equality()
            || flags.contains(if predicate.is_signed() {
                Flags::NSW
            } else {
                Flags::NUW
            })
    }

    /// `a op c` against `b op c`.
    fn compare_like_operations(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        let f = &*self.f;
        let Op::Binary(op) = Some(f.op(x)).filter(|&op| op == f.op(y))? else {
            return None;
        };
        let ([a, b], [c, d], flags) = (
            f.leading_operands(x),
            f.leading_operands(y),
            f.flags(x) & f.flags(y),
        );
        let is_monotonic = match op {
            Add | Sub => self.keeps_order(predicate, flags),
            Xor => predicate.is_equality(),
            Shl => !flags.is_empty() && self.keeps_order(predicate, flags),
            AShr => flags.contains(Flags::EXACT),
            _ => false,
        };
        let (left, right) = match op {
            _ if !is_monotonic => return None,
            _ if b == d => (a, c),
            Sub if a == c => (d, b),
            Add | Xor if a == c => (b, d),
            Add | Xor if a == d => (b, c),
            Add | Xor if b == c => (a, d),
            _ => return None,
        };
        Some(self.compare(predicate, left, right))
    }

    /// `x` against `y`, where `x` is computed from `y`.
    fn compare_with_own_operand(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        let f = &*self.f;
        (matches!(f.op(x), Op::Binary(_) | Op::Intrinsic(..)) && f.operand_count(x) == 2)
            .then_some(())?;
        let [a, b] = f.leading_operands(x);
        let other = if a == y { b } else { (b == y).then_some(a)? };
        let holds = match f.op(x) {
            Op::Binary(Add) if self.keeps_order(predicate, f.flags(x)) => {
                return Some(self.compare_int(predicate, other, 0));
            }
            Op::Binary(Xor) if predicate.is_equality() => {
                return Some(self.compare_int(predicate, other, 0));
            }
            Op::Binary(Sub) if a == y && self.keeps_order(predicate, f.flags(x)) => {
                return Some(self.compare_int(predicate.swapped(), b, 0));
            }
            Op::Binary(LShr | UDiv | URem) if a == y => Ule,
            Op::Binary(URem) => Ult,
            Op::Binary(And) | Op::Intrinsic(Intrinsic::UMin, _) => Ule,
            Op::Binary(Or) | Op::Intrinsic(Intrinsic::UMax, _) => Uge,
            Op::Intrinsic(Intrinsic::SMin, _) => Sle,
            Op::Intrinsic(Intrinsic::SMax, _) => Sge,
            _ => return None,
        };
        self.result(
            crate::patterns::Outcomes::of(holds)
                .decide(predicate)?
                .into(),
        )
    }

    fn compare_pointers(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        f.ty(x).is_pointer().then_some(())?;
        let is_in_bounds = |value: Value| {
            matches!(f.op(value), Op::Address { .. }) && f.flags(value).contains(Flags::INBOUNDS)
        };
        if f.op(y) == Op::Zero && predicate.is_equality() {
            let index_type = self.module.layout().int_type(f.ty(x));
            return match f.cast_of(x, CastOp::IntToPtr) {
                Some(a) => (f.ty(a) == index_type).then(|| self.compare_int(predicate, a, 0)),
                None => (is_in_bounds(x) && self.null_is_invalid(x))
                    .then(|| self.compare(predicate, self.f.operand(x, 0), y)),
            };
        }
        if predicate.is_equality() && self.are_local_and_global(x, y) {
            return self.result((predicate == Ne).into());
        }
        // One step from a shared base, as an optional index with its scale, and an offset.
        let step = |value: Value, base: Value| match f.op(value) {
            _ if value == base => Some((None, 0)),
            Op::Address { scale, offset } if f.operand(value, 0) == base && is_in_bounds(value) => {
                Some(((scale != 0).then(|| (f.operand(value, 1), scale)), offset))
            }
            _ => None,
        };
        let base_of = |value: Value| is_in_bounds(value).then(|| f.operand(value, 0));
        let mut bases = [Some(x), Some(y), base_of(x)]
            .into_iter()
            .flatten()
            .filter(|_| !predicate.is_signed());
        match bases.find_map(|base| step(x, base).zip(step(y, base)))? {
            ((first, a), (second, b)) if first == second => {
                self.result(predicate.accepts(a.cmp(&b)).into())
            }
            ((Some((i, scale)), a), (Some((j, same)), b))
                if a == b && scale == same && scale > 0 =>
            {
                Some(self.compare(predicate.signed(), i, j))
            }
            ((Some((i, 1..)), a), (None, b)) if a == b => {
                Some(self.compare_int(predicate.signed(), i, 0))
            }
            ((None, a), (Some((j, 1..)), b)) if a == b => {
                Some(self.compare_int(predicate.signed().swapped(), j, 0))
            }
            _ => None,
        }
    }

    /// Whether `x` is inside an alloca and `y` inside a global.
    fn are_local_and_global(&self, x: Value, y: Value) -> bool {
        let f = &*self.f;
        let is_in_local = |pointer: Value| {
            let (base, offset) = strip_offsets(f, pointer);
            f.alloca_size(&self.module.types, base)
                .is_some_and(|size| (offset as u64) < size)
        };
        let is_in_global = |pointer: Value| match f.op(pointer) {
            Op::Global { id, offset } => {
                fold::global_size(self.module, id).is_some_and(|size| (offset as u64) < size)
            }
            _ => false,
        };
        is_in_local(x) && is_in_global(y)
    }

    pub(super) fn null_is_invalid(&self, pointer: Value) -> bool {
        self.f.ty(pointer) == Type::PTR
            && !self.attributes.has(FunctionFlags::NULL_POINTER_IS_VALID)
    }
}
