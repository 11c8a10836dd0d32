//! Splits integers of over 64 bits into words, the lowest first. The last may be narrower.

use rcc_ir::IntPredicate::*;
use rcc_ir::*;
use rcc_passes::expand::long_arithmetic;

use crate::bits;
use crate::emit::{Emitter, Values};
use crate::split::{self, Splitting};

const MAX_BITS: u32 = 2048;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    for inst in function.insts_last_first() {
        checked_width(function.ty(inst))?;
        if long_arithmetic::needs_loop(function, inst, 32) {
            long_arithmetic::expand(function, inst);
        }
    }
    split::run(module, function, &Words)
}

pub fn checked_width(ty: Type) -> Result<u32> {
    let too_wide = || {
        Error::new(format!(
            "{ty} is wider than DXIL's limit of {MAX_BITS} bits"
        ))
    };
    Some(ty.bits())
        .filter(|&bits| bits <= MAX_BITS)
        .ok_or_else(too_wide)
}

struct Words;

fn part_types(ty: Type) -> impl Iterator<Item = Type> {
    let (bits, step) = (ty.bits(), if ty.bits() > 64 { 32 } else { 64 });
    (0..bits)
        .step_by(step as usize)
        .map(move |start| Type::int(step.min(bits - start)))
}

impl Splitting for Words {
    fn splits(&self, _: &Types, ty: Type) -> bool {
        ty.is_int() && ty.bits() > 64
    }

    fn split(&self, e: &Emitter, whole: Value) -> Result<Values> {
        checked_width(e.ty(whole))?;
        bits::repack(e, &[whole], part_types(e.ty(whole)))
    }

    fn join(&self, e: &Emitter, ty: Type, parts: &[Value]) -> Result<Value> {
        bits::extract(e, parts, 0, ty)
    }

    fn rewrite(&self, e: &Emitter, inst: Value, operands: &[Values]) -> Result<Option<Values>> {
        use BinaryOp::*;
        let ty = e.ty(inst);
        Ok(Some(match (e.op(inst), operands) {
            (Op::Binary(op @ (And | Or | Xor)), [left, right]) => left
                .iter()
                .zip(right)
                .map(|(&x, &y)| e.binary(op, x, y))
                .collect(),
            (Op::Binary(op @ (Add | Sub)), [left, right]) => add(e, op, left, right),
            (Op::Binary(Mul), [left, right]) => multiply(e, left, right),
            (Op::Binary(op), [value, count]) if op.is_shift() => shift(e, op, ty, value, count[0])?,
            (Op::ICmp(predicate), [left, right]) => [compare(e, predicate, left, right)][..].into(),
            (Op::Cast(CastOp::Trunc), [parts]) if ty == Type::I1 => {
                [e.icmp(Ne, e.and(parts[0], 1), 0)][..].into()
            }
            (Op::Cast(CastOp::Trunc | CastOp::ZExt), [parts]) => {
                bits::repack(e, parts, part_types(ty))?
            }
            (Op::Cast(CastOp::SExt), [parts]) => {
                bits::repack(e, &with_signs(e, parts, ty), part_types(ty))?
            }
            _ => return Ok(None),
        }))
    }
}

/// Followed by enough copies of the sign to fill a `ty`.
fn with_signs(e: &Emitter, parts: &[Value], ty: Type) -> Values {
    let top = parts[parts.len() - 1];
    let sign = e.resize_signed(e.ashr(top, i64::from(e.ty(top).bits()) - 1), Type::I32);
    (parts.iter().copied())
        .chain(part_types(ty).map(|_| sign))
        .collect()
}

/// `left op right`, where the top word may be an `i1`, which has only the logical operations.
fn top_safe(e: &Emitter, op: BinaryOp, left: Value, right: Value) -> Value {
    e.binary(
        if e.ty(left) == Type::I1 {
            BinaryOp::Xor
        } else {
            op
        },
        left,
        right,
    )
}

fn add(e: &Emitter, op: BinaryOp, left: &[Value], right: &[Value]) -> Values {
    let mut carry = e.zero(Type::I1);
    let wraps = |before, after| e.icmp(if op == BinaryOp::Add { Ult } else { Ugt }, after, before);
    let word = |(&x, &y): (&Value, &Value)| {
        let partial = top_safe(e, op, x, y);
        let total = top_safe(e, op, partial, e.resize(carry, e.ty(x)));
        carry = e.or(wraps(x, partial), wraps(partial, total));
        total
    };
    left.iter().zip(right).map(word).collect()
}

fn multiply(e: &Emitter, left: &[Value], right: &[Value]) -> Values {
    let long = |word| e.resize(word, Type::I64);
    let mut sums = vec![e.zero(Type::I64); left.len()];
    for (position, &x) in left.iter().enumerate() {
        let mut carry = e.zero(Type::I64);
        for (sum, &y) in sums[position..].iter_mut().zip(right) {
            let total = e.add(e.add(e.mul(long(x), long(y)), *sum), carry);
            (*sum, carry) = (e.and(total, 0xffff_ffff), e.lshr(total, 32));
        }
    }
    sums.into_iter()
        .zip(left)
        .map(|(sum, &x)| e.resize(sum, e.ty(x)))
        .collect()
}

fn shift(e: &Emitter, op: BinaryOp, ty: Type, value: &[Value], count: Value) -> Result<Values> {
    let by = |value: &[Value], count: i64| {
        let source = if op == BinaryOp::AShr {
            with_signs(e, value, ty)
        } else {
            value.into()
        };
        let first = if op == BinaryOp::Shl { -count } else { count };
        let starts = (first..).step_by(32).zip(part_types(ty));
        starts
            .map(|(start, ty)| bits::extract(e, &source, start, ty))
            .collect::<Result<Values>>()
    };
    if let Some(count) = e.as_signed(count) {
        return by(value, count);
    }
    (0..=(ty.bits() - 1).ilog2()).try_fold(Values::from(value), |value, bit| {
        let is_set = e.icmp(Ne, e.and(count, 1 << bit), 0);
        let pairs = by(&value, 1 << bit)?.into_iter().zip(value);
        Ok(pairs
            .map(|(moved, kept)| e.select(is_set, moved, kept))
            .collect())
    })
}

/// The highest word that differs decides.
fn compare(e: &Emitter, predicate: IntPredicate, left: &[Value], right: &[Value]) -> Value {
    let mut result = e.icmp(predicate.unsigned(), left[0], right[0]);
    for index in 1..left.len() {
        let [x, y] = [left[index], right[index]].map(|word| e.resize_signed(word, Type::I32));
        let predicate = if index + 1 == left.len() {
            predicate
        } else {
            predicate.unsigned()
        };
        result = e.select(e.icmp(Eq, x, y), result, e.icmp(predicate, x, y));
    }
    result
}
