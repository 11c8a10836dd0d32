//! Arithmetic on very wide integers, as loops over their bits: division, which the run-time library
//! has only for two registers, and multiplication, whose inline code grows with the square of the width.

use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{Builder, Function, IntPredicate, Intrinsic, Op, Type, Value};

use super::loops::insert_loop;

const WIDEST_INLINE_PRODUCT: u32 = 2048;

#[inline]
pub fn needs_loop(function: &Function, inst: Value, register_bits: u32) -> bool {
    let bits = function.ty(inst).scalar_bits();
    bits > 2 * register_bits
        && match function.op(inst) {
            Op::Binary(op) => op.is_division() || op == Mul && bits > WIDEST_INLINE_PRODUCT,
            // The count of a funnel shift is taken modulo the width.
            Op::Intrinsic(Intrinsic::Fshl | Intrinsic::Fshr, _) => !bits.is_power_of_two(),
            _ => false,
        }
}

/// Expands an instruction that [needs a loop](needs_loop).
pub fn expand(function: &mut Function, inst: Value) {
    let ty = function.ty(inst);
    let Op::Binary(op) = function.op(inst) else {
        let (count, width) = (
            function.operand(inst, 2),
            function.int(ty, ty.scalar_bits().into()),
        );
        let reduced = lanewise(function, inst, URem, [count, width]);
        return function.set_operand(inst, 2, reduced);
    };
    let result = lanewise(function, inst, op, function.leading_operands(inst));
    function.replace(inst, result);
}

/// Computes `op` before `inst`.
fn lanewise(function: &mut Function, inst: Value, op: BinaryOp, operands: [Value; 2]) -> Value {
    let ty = function.ty(inst);
    let compute = |function: &mut Function, operands| match op {
        Mul => multiply(function, inst, operands),
        _ => divide(function, inst, op, operands),
    };
    if !ty.is_vector() {
        return compute(function, operands);
    }
    (0..ty.lanes()).fold(function.poison(ty), |vector, lane| {
        let index = function.int(Type::I32, lane.into());
        let lanes = operands.map(|operand| {
            Builder::before(function, inst).inst(Op::ExtractElement, ty.scalar(), &[operand, index])
        });
        let result = compute(function, lanes);
        Builder::before(function, inst).inst(Op::InsertElement, ty, &[vector, result, index])
    })
}

fn multiply(function: &mut Function, inst: Value, [left, right]: [Value; 2]) -> Value {
    let zero = function.zero(function.ty(left));
    let [product, ..] = insert_loop(
        function,
        inst,
        [zero, left, right],
        |builder, [sum, term, factor]| {
            let is_odd = builder.resize(factor, Type::I1, false);
            let addend = builder.select(is_odd, term, zero);
            let next = [
                builder.binary(Add, sum, addend),
                builder.binary_int(Shl, term, 1),
                builder.binary_int(LShr, factor, 1),
            ];
            (next, builder.icmp(IntPredicate::Ne, next[2], zero))
        },
    );
    product
}

fn divide(function: &mut Function, inst: Value, op: BinaryOp, operands: [Value; 2]) -> Value {
    let wants_quotient = matches!(op, UDiv | SDiv);
    if matches!(op, UDiv | URem) {
        return divide_unsigned(function, inst, operands)[usize::from(!wants_quotient)];
    }
    let negate_if = |builder: &mut Builder, sign: Value, value: Value| {
        let flipped = builder.binary(Xor, value, sign);
        builder.binary(Sub, flipped, sign)
    };
    let top = i64::from(function.ty(operands[0]).bits()) - 1;
    let mut builder = Builder::before(function, inst);
    let signs = operands.map(|operand| builder.binary_int(AShr, operand, top));
    let sign = if wants_quotient {
        builder.binary(Xor, signs[0], signs[1])
    } else {
        signs[0]
    };
    let magnitudes = [0, 1].map(|index| negate_if(&mut builder, signs[index], operands[index]));
    let magnitude = divide_unsigned(function, inst, magnitudes)[usize::from(!wants_quotient)];
    negate_if(&mut Builder::before(function, inst), sign, magnitude)
}

/// The quotient and remainder, by restoring division: the dividend is shifted out of the variable
/// into which the quotient is shifted.
fn divide_unsigned(
    function: &mut Function,
    inst: Value,
    [dividend, divisor]: [Value; 2],
) -> [Value; 2] {
    let ty = function.ty(dividend);
    let (zero, steps) = (function.zero(ty), function.int(Type::I32, ty.bits().into()));
    let [quotient, remainder, _] = insert_loop(
        function,
        inst,
        [dividend, zero, steps],
        |builder, [quotient, remainder, steps]| {
            let next_bit = builder.binary_int(LShr, quotient, i64::from(ty.bits()) - 1);
            let doubled = builder.binary_int(Shl, remainder, 1);
            let partial = builder.binary(Or, doubled, next_bit);
            let fits = builder.icmp(IntPredicate::Uge, partial, divisor);
            let reduced = builder.binary(Sub, partial, divisor);
            let (shifted, digit) = (
                builder.binary_int(Shl, quotient, 1),
                builder.resize(fits, ty, false),
            );
            let next = [
                builder.binary(Or, shifted, digit),
                builder.select(fits, reduced, partial),
                builder.binary_int(Sub, steps, 1),
            ];
            let none = builder.function.zero(Type::I32);
            (next, builder.icmp(IntPredicate::Ne, next[2], none))
        },
    );
    [quotient, remainder]
}
