//! Gives `sqrt` its instruction even where the call may set `errno`: only a negative number still
//! goes to the library.

use rcc_ir::{Builder, FloatPredicate, Function, Intrinsic, Op, Position, TailCall, Type, Value};

use crate::Context;
use crate::library::builtin_name;

/// The weights of the call and of the way past it.
const WEIGHTS: [u32; 2] = [1, 2000];

pub fn is_square_root(function: &Function, context: &Context, call: Value) -> bool {
    let ty = function.ty(call);
    let name = match ty {
        Type::F32 => "sqrtf",
        Type::F64 => "sqrt",
        _ => return false,
    };
    let arguments = function.operands(call).skip(1);
    matches!(function.op(call), Op::Call(_, tail) if tail != TailCall::Required)
        && arguments.map(|value| function.ty(value)).eq([ty])
        && builtin_name(context.module, function, call) == Some(name)
        && context.target.has_square_root(ty)
}

pub fn call_only_if_negative(function: &mut Function, call: Value) {
    let (ty, argument) = (function.ty(call), function.operand(call, 1));
    let operands: [Value; 2] = function.leading_operands(call);
    let (copy, zero) = (function.copy_inst(call, &operands), function.zero(ty));
    let mut builder = Builder::before(function, call);
    let head = builder.block();
    let root = builder.intrinsic(Intrinsic::Sqrt, ty, &[argument]);
    // The library would have taken poison, but a branch on it is undefined.
    let frozen = builder.inst(Op::Freeze, ty, &[argument]);
    let is_negative = builder.fcmp(FloatPredicate::Olt, frozen, zero);
    let join = builder.function.split_block(call);
    let slow = builder.function.create_block();
    builder.position = Position::End(head);
    builder.branch(is_negative, slow, join);
    builder.function.append(copy, slow);
    builder.position = Position::End(slow);
    builder.jump(join);
    function.set_weights(head, &WEIGHTS);
    let phi = function.add_phi(join, ty, &[root, copy]);
    function.replace(call, phi);
}
