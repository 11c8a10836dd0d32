//! Rules for `and`, `or` and `xor`.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

impl Simplifier<'_> {
    pub(super) fn bitwise_rules(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        match op {
            And if f.is_zero(y) => return Some(y),
            Or if f.is_all_ones(y) => return Some(y),
            Xor if x == y => return self.result(0),
            _ if x == y || f.is_zero(y) || op == And && f.is_all_ones(y) => return Some(x),
            Xor if f.is_all_ones(y)
                && let Some(inverse) = self.not_rules(x) =>
            {
                return Some(inverse);
            }
            _ => {}
        }
        if let Some(operand) = self.operand_that_is_result(op, x, y, u64::MAX) {
            return Some(operand);
        }
        if let Some(constant) = self.f.int_of(y) {
            return self.bitwise_with_constant(op, x, constant);
        }
        for (x, y) in [(x, y), (y, x)] {
            if let Some(result) = self.absorb(op, x, y) {
                return Some(result);
            }
            if op == Or
                && let Some(result) = self.funnel_shift(x, y)
            {
                return Some(result);
            }
        }
        if op != Xor
            && self.f.width(x) == 1
            && let Some(result) = self.combine_conditions(op == And, x, y, false)
        {
            return Some(result);
        }
        self.hoist_shared_operation(op, x, y)
    }

    /// The operand that known bits show to equal `x op y` in the bits of `mask`.
    pub(super) fn operand_that_is_result(
        &self,
        op: BinaryOp,
        x: Value,
        y: Value,
        mask: u64,
    ) -> Option<Value> {
        let (left, right) = (self.bounds(x)?, self.bounds(y)?);
        let mask = mask & left.mask();
        let choices = [(x, left, right), (y, right, left)];
        let found = choices.into_iter().find(|(_, own, other)| match op {
            And => mask & !(own.zeros | other.ones) == 0,
            Or => mask & !(own.ones | other.zeros) == 0,
            _ => mask & !other.zeros == 0,
        });
        Some(found?.0)
    }

    pub(super) fn not_rules(&mut self, x: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        let operand = |index| f.operand(x, index);
        match f.op(x) {
            _ if let Some(a) = f.not_of(x) => Some(a),
            _ if !f.has_one_use(x) => None,
            Op::ICmp(predicate) => Some(self.compare(predicate.inverse(), operand(0), operand(1))),
            Op::FCmp(predicate) => Some(self.emit(
                Op::FCmp(predicate.inverse()),
                ty,
                &[operand(0), operand(1)],
                f.flags(x),
            )),
            Op::Binary(Add) if let Some(offset) = f.int_of(operand(1)) => {
                Some(self.subtract_from(!offset, operand(0)))
            }
            Op::Binary(Sub) if let Some(minuend) = f.int_of(operand(0)) => {
                Some(self.binary_int(Add, operand(1), !minuend))
            }
            Op::Binary(op @ (And | Or)) if f.operands(x).all(|a| self.is_free_to_invert(a)) => {
                let [a, b] = f.leading_operands(x).map(|a| self.not(a));
                Some(self.binary(if op == And { Or } else { And }, a, b))
            }
            _ => None,
        }
    }

    pub(super) fn is_free_to_invert(&self, value: Value) -> bool {
        let f = &*self.f;
        f.not_of(value).is_some()
            || matches!(f.op(value), Op::ICmp(_) | Op::FCmp(_)) && f.has_one_use(value)
    }

    fn bitwise_with_constant(&mut self, op: BinaryOp, x: Value, constant: u64) -> Option<Value> {
        let (f, ty, bits) = (&*self.f, self.f.ty(x), self.f.width(x));
        if let Some((a, inner)) = f.with_int(x, op) {
            return Some(self.binary_int(op, a, fold::small_binary(op, bits, inner, constant)?));
        }
        let demanded = if op == And {
            constant
        } else {
            !constant & low_mask(bits)
        };
        if op != Xor
            && let Some(simpler) = self.demanded(x, demanded)
        {
            return Some(self.binary_int(op, simpler, constant));
        }
        let f = &*self.f;
        let narrow = f.cast_of(x, CastOp::ZExt).filter(|_| f.has_one_use(x))?;
        (op == And || constant <= low_mask(f.width(narrow))).then_some(())?;
        let result = self.binary_int(op, narrow, constant);
        Some(self.cast(CastOp::ZExt, result, ty))
    }

    /// `x op y`, where `y` is computed from `x`.
    fn absorb(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let f = &*self.f;
        if f.not_of(y) == Some(x) {
            return self.result(if op == And { 0 } else { u64::MAX });
        }
        let Op::Binary(inner @ (And | Or | Xor)) = f.op(y) else {
            return None;
        };
        let [a, b] = f.leading_operands(y);
        if op != Xor && inner != Xor && inner != op {
            for (inverse, other) in [(a, b), (b, a)] {
                if f.not_of(inverse) == Some(x) {
                    return Some(self.binary(op, x, other));
                }
            }
        }
        let other = if a == x { b } else { (b == x).then_some(a)? };
        match (op, inner) {
            (Xor, Xor) => Some(other),
            (And, And) | (Or, Or) => Some(y),
            (And, Or) | (Or, And) => Some(x),
            (Or, Xor) => Some(self.binary(Or, x, other)),
            _ => None,
        }
    }

    /// `f(a) op f(b)` as `f(a op b)`.
    fn hoist_shared_operation(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(x));
        (f.op(x) == f.op(y) && f.has_one_use(x) && f.has_one_use(y)).then_some(())?;
        match f.op(x) {
            Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) => {
                let (a, b) = (f.operand(x, 0), f.operand(y, 0));
                (f.ty(a) == f.ty(b)).then_some(())?;
                let narrow = self.binary(op, a, b);
                Some(self.cast(cast, narrow, ty))
            }
            Op::Binary(Xor) if op != Xor => {
                let (a, b) = (f.not_of(x)?, f.not_of(y)?);
                let dual = self.binary(if op == And { Or } else { And }, a, b);
                Some(self.not(dual))
            }
            Op::Binary(inner) => {
                let ([a, b], [c, d]) = (f.leading_operands(x), f.leading_operands(y));
                let distributes = inner.is_shift()
                    || inner == And
                    || (inner, op) == (Or, And)
                    || (inner, op) == (Xor, Xor);
                let arrangements = [(a, b, c, d), (b, a, c, d), (a, b, d, c), (b, a, d, c)];
                let usable = if inner.is_shift() { 1 } else { 4 };
                let &(a, shared, c, _) = arrangements[..usable]
                    .iter()
                    .find(|x| distributes && x.1 == x.3)?;
                let rest = self.binary(op, a, c);
                Some(if inner == Xor {
                    rest
                } else {
                    self.binary(inner, rest, shared)
                })
            }
            _ => None,
        }
    }
}
