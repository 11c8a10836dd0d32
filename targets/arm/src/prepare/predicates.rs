//! `arm_mve.h` passes predicates about as 16-bit integers. This keeps them in P0 instead.

use rcc_ir::{BinaryOp, Builder, CastOp, Function, Module, Op, Value};

use super::called;

/// How many operations deep an integer is followed.
const MOST_DEPTH: u32 = 8;
const ALL_BYTES: u64 = 0xffff;

pub(super) fn fold_conversions(module: &Module, function: &mut Function) {
    let is_conversion = |&inst: &Value| {
        called(module, function, inst) == Some("pred.i2v") && function.operand_count(inst) == 1
    };
    for conversion in function
        .all_insts()
        .filter(is_conversion)
        .collect::<Vec<_>>()
    {
        let bits = function.operand(conversion, 0);
        if let Some(predicate) = (Folder {
            module,
            function,
            conversion,
        })
        .predicate(bits, MOST_DEPTH)
        {
            function.replace(conversion, predicate);
        }
    }
}

struct Folder<'a> {
    module: &'a Module,
    function: &'a mut Function,
    /// The call that makes a predicate from an integer.
    conversion: Value,
}

impl Folder<'_> {
    /// The predicate that has the low 16 bits of `bits`, if they are made from predicates alone.
    fn predicate(&mut self, bits: Value, depth: u32) -> Option<Value> {
        let (function, ty) = (&*self.function, self.function.ty(self.conversion));
        (function.ty(bits).is_int() && function.ty(bits).bits() >= 16 && depth > 0).then_some(())?;
        let first = function.operands(bits).next()?;
        match function.op(bits) {
            Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => {
                self.predicate(first, depth - 1)
            }
            Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) => {
                let second = function.operand(bits, 1);
                let is_all = function
                    .as_unsigned(second)
                    .is_some_and(|mask| mask & ALL_BYTES == ALL_BYTES);
                let left = self.predicate(first, depth / 2)?;
                let right = match is_all {
                    true if op == BinaryOp::And => return Some(left),
                    true => self.function.int(ty, -1),
                    false => self.predicate(second, depth / 2)?,
                };
                Some(Builder::before(self.function, self.conversion).binary(op, left, right))
            }
            _ if called(self.module, function, bits) != Some("pred.v2i") => None,
            _ if function.ty(first) == ty => Some(first),
            // Side by side, the two conversions are selected as nothing.
            _ => Some(
                [bits, self.conversion]
                    .into_iter()
                    .fold(first, |operand, original| {
                        let copy = self.function.copy_inst(original, &[operand]);
                        self.function.insert_before(copy, self.conversion);
                        copy
                    }),
            ),
        }
    }
}
