//! Calls that are better as something else: byte swaps written in assembly, fortified library calls
//! whose check cannot fail, square roots, and block operations on locals that could be better aligned.

use rcc_analysis::strip_offsets;
use rcc_ir::{Align, Builder, Contents, Function, FunctionFlags, Intrinsic, Op, Type, Value};

use super::square_roots::{call_only_if_negative, is_square_root};
use crate::Context;

pub fn improve_calls(function: &mut Function, context: &Context) {
    if !function.may_hold(Contents::CALL | Contents::BULK) {
        return;
    }
    let is_call = |inst: &Value| matches!(function.op(*inst), Op::Call(..) | Op::Intrinsic(..));
    let calls: Vec<Value> = function.all_insts().filter(is_call).collect();
    // From the last on, so that splitting a block moves only the instructions up to the last split.
    for call in calls.into_iter().rev() {
        let replacement = match function.op(call) {
            _ if is_square_root(function, context, call) && !context.optimises_size() => {
                call_only_if_negative(function, call);
                None
            }
            Op::Call(..) => byte_swap(function, context, call)
                .or_else(|| unchecked_block_operation(function, context, call)),
            _ => {
                align_arguments(function, context, call);
                None
            }
        };
        if let Some(replacement) = replacement {
            function.replace(call, replacement);
        }
    }
}

fn byte_swap(function: &mut Function, context: &Context, call: Value) -> Option<Value> {
    let Op::InlineAsm(asm) = function.op(function.operand(call, 0)) else {
        return None;
    };
    let (asm, ty) = (function.asm(asm), function.ty(call));
    let value = function
        .operands(call)
        .nth(1)
        .filter(|&value| function.operand_count(call) == 2 && function.ty(value) == ty)?;
    let is_pure = !asm.side_effects && !asm.constraints.windows(6).any(|word| word == b"memory");
    (is_pure && ty.is_int() && context.target.is_byte_swap(asm, ty.bits()))
        .then(|| Builder::before(function, call).intrinsic(Intrinsic::Bswap, ty, &[value]))
}

/// `__memcpy_chk(to, from, size, room)` and its kin, where the room is unknown or enough. Gives the
/// call's result.
fn unchecked_block_operation(
    function: &mut Function,
    context: &Context,
    call: Value,
) -> Option<Value> {
    let callee = &context.module.globals[function.direct_callee(call)?];
    let (intrinsic, second) = match &callee.name[..] {
        b"__memcpy_chk" => (Intrinsic::Memcpy, Type::PTR),
        b"__memmove_chk" => (Intrinsic::Memmove, Type::PTR),
        b"__memset_chk" => (Intrinsic::Memset, Type::I32),
        _ => return None,
    };
    let word = context.module.layout().int_type(Type::PTR);
    let has_signature = function.ty(call) == Type::PTR
        && function
            .operands(call)
            .skip(1)
            .map(|value| function.ty(value))
            .eq([Type::PTR, second, word, word]);
    let is_builtin = callee.is_declaration()
        && !function
            .call_flags(context.module, call)
            .contains(FunctionFlags::NOBUILTIN);
    (has_signature && is_builtin).then_some(())?;
    let [_, to, source, size, room] = function.leading_operands(call);
    let fits = function
        .as_unsigned(size)
        .zip(function.as_unsigned(room))
        .is_some_and(|(size, room)| size <= room);
    (fits || size == room || function.as_signed(room) == Some(-1)).then_some(())?;
    let mut builder = Builder::before(function, call);
    let source = if intrinsic == Intrinsic::Memset {
        builder.resize(source, Type::I8, false)
    } else {
        source
    };
    let volatile = builder.function.bool(false);
    builder.intrinsic(intrinsic, Type::VOID, &[to, source, size, volatile]);
    Some(to)
}

/// Gives a block operation the alignment of the locals that it works on. Where unaligned words are
/// slow, those locals are first aligned to a word.
fn align_arguments(function: &mut Function, context: &Context, call: Value) {
    let Op::Intrinsic(
        intrinsic @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset),
        mut aligns,
    ) = function.op(call)
    else {
        return;
    };
    let word = context.module.types.align(Type::PTR);
    let wanted = if context.target.has_fast_unaligned_access() {
        Align::ONE
    } else {
        word
    };
    for (index, known) in aligns.iter_mut().enumerate() {
        let (base, offset) = strip_offsets(function, function.operand(call, index));
        let offset = offset as u64;
        if let Op::Alloca { element, align } = function.op(base) {
            let align = align.max(wanted.at_offset(offset));
            function.set_op(base, Op::Alloca { element, align });
            *known = align.at_offset(offset).max(*known);
        }
    }
    function.set_op(call, Op::Intrinsic(intrinsic, aligns));
}
