//! What an atomic update computes.

use rcc_ir::{BinaryOp, Builder, IntPredicate, Intrinsic, RmwOp, Value};

/// What `op` stores, when memory holds `old`.
pub fn updated_value(builder: &mut Builder, op: RmwOp, old: Value, operand: Value) -> Value {
    use BinaryOp::*;
    let ty = builder.function.ty(old);
    let call = |builder: &mut Builder, intrinsic| builder.intrinsic(intrinsic, ty, &[old, operand]);
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => builder.binary(Add, old, operand),
        RmwOp::Sub => builder.binary(Sub, old, operand),
        RmwOp::And => builder.binary(And, old, operand),
        RmwOp::Or => builder.binary(Or, old, operand),
        RmwOp::Xor => builder.binary(Xor, old, operand),
        RmwOp::FAdd => builder.binary(FAdd, old, operand),
        RmwOp::FSub => builder.binary(FSub, old, operand),
        RmwOp::Max => call(builder, Intrinsic::SMax),
        RmwOp::Min => call(builder, Intrinsic::SMin),
        RmwOp::UMax => call(builder, Intrinsic::UMax),
        RmwOp::UMin => call(builder, Intrinsic::UMin),
        RmwOp::USubSat => call(builder, Intrinsic::USubSat),
        RmwOp::FMax => call(builder, Intrinsic::MaxNum),
        RmwOp::FMin => call(builder, Intrinsic::MinNum),
        RmwOp::FMaximum => call(builder, Intrinsic::Maximum),
        RmwOp::FMinimum => call(builder, Intrinsic::Minimum),
        RmwOp::Nand => {
            let both = builder.binary(And, old, operand);
            builder.binary_int(Xor, both, -1)
        }
        RmwOp::UIncWrap => {
            let (wraps, zero) = (
                builder.icmp(IntPredicate::Uge, old, operand),
                builder.function.zero(ty),
            );
            let next = builder.binary_int(Add, old, 1);
            builder.select(wraps, zero, next)
        }
        RmwOp::UDecWrap => {
            // Zero wraps round to a number that is not below the operand either.
            let next = builder.binary_int(Sub, old, 1);
            builder.intrinsic(Intrinsic::UMin, ty, &[next, operand])
        }
        RmwOp::USubCond => {
            let fits = builder.icmp(IntPredicate::Uge, old, operand);
            let difference = builder.binary(Sub, old, operand);
            builder.select(fits, difference, old)
        }
    }
}
