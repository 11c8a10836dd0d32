//! Simplifies a value of which only some bits matter.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use super::Simplifier;
use crate::patterns::Patterns;

const MAX_DEPTH: u32 = 4;

impl Simplifier<'_> {
    /// A simpler value that equals `value` in the bits of `mask`. Its other bits may differ, so its
    /// user must drop its flags.
    pub(super) fn demanded(&mut self, value: Value, mask: u64) -> Option<Value> {
        self.demanded_within(value, mask, MAX_DEPTH)
    }

    fn demanded_within(&mut self, value: Value, mask: u64, depth: u32) -> Option<Value> {
        let (op, ty) = (self.f.op(value), self.f.ty(value));
        (depth > 0 && self.fuel > 0 && matches!(op, Op::Binary(_) | Op::Cast(_))).then_some(())?;
        let bounds = self.bounds(value).filter(|_| ty.is_int())?;
        let mask = mask & bounds.mask();
        if mask & !(bounds.zeros | bounds.ones) == 0 {
            return Some(self.int(ty, bounds.ones & mask));
        }
        if let Some(operand) = self.bypass(value, mask) {
            return Some(
                self.demanded_within(operand, mask, depth - 1)
                    .unwrap_or(operand),
            );
        }
        self.f.has_one_use(value).then_some(())?;
        match op {
            Op::Binary(op) => self.demanded_binary(value, op, mask, depth - 1),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                let x = self.f.operand(value, 0);
                if op == CastOp::SExt {
                    return (mask <= low_mask(self.f.width(x)))
                        .then(|| self.cast(CastOp::ZExt, x, ty));
                }
                let x = self.demanded_within(x, mask, depth - 1)?;
                Some(self.cast(op, x, ty))
            }
            _ => None,
        }
    }

    /// An operand whose bits in `mask` pass through `value` unchanged.
    fn bypass(&self, value: Value, mask: u64) -> Option<Value> {
        let Op::Binary(op) = self.f.op(value) else {
            return None;
        };
        let [x, y] = self.f.leading_operands(value);
        match op {
            And | Or | Xor => self.operand_that_is_result(op, x, y, mask),
            Add | Sub => self
                .operand_that_is_result(Xor, x, y, up_to_highest(mask))
                .filter(|&found| op == Add || found == x),
            AShr => {
                let (a, amount) = self
                    .f
                    .binary_of(x, Shl)
                    .filter(|&(_, amount)| amount == y)?;
                (mask
                    <= low_mask(self.f.width(a))
                        .unbounded_shr(self.f.int_of(amount)?.try_into().ok()?))
                .then_some(a)
            }
            _ => None,
        }
    }

    fn demanded_binary(
        &mut self,
        value: Value,
        op: BinaryOp,
        mask: u64,
        depth: u32,
    ) -> Option<Value> {
        let [x, y] = self.f.leading_operands(value);
        let ones = low_mask(self.f.width(x));
        let constant = self.f.with_int(value, op).map(|(_, constant)| constant);
        let operand_mask = match (op, constant) {
            (Or | Xor, Some(constant)) if constant & !mask != 0 && constant != ones => {
                return Some(self.binary_int(op, x, constant & mask));
            }
            (AShr, Some(amount)) if mask <= ones >> amount => return Some(self.binary(LShr, x, y)),
            (And, Some(constant)) => mask & constant,
            (Or, Some(constant)) => mask & !constant,
            (And | Or | Xor, _) => mask,
            (Add | Sub | Mul, _) => up_to_highest(mask),
            (Shl, Some(amount)) => mask >> amount,
            (LShr, Some(amount)) => mask << amount,
            _ => return None,
        };
        let new_x = self.demanded_within(x, operand_mask, depth);
        let new_y = constant
            .is_none()
            .then(|| self.demanded_within(y, operand_mask, depth))
            .flatten();
        new_x.or(new_y)?;
        Some(self.binary(op, new_x.unwrap_or(x), new_y.unwrap_or(y)))
    }
}

/// The bits from which a carry can reach those of `mask`, and those.
fn up_to_highest(mask: u64) -> u64 {
    low_mask(64 - mask.leading_zeros())
}
