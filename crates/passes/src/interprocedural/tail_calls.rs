//! Marks as `tail` the calls that cannot touch the caller's frame, and turns a function's calls of
//! itself into a loop where nothing but a return, or one associative operation, follows them.

use rcc_analysis::{captures, underlying_object};
use rcc_ir::*;

use super::{matches_definition, may_be_replaced};
use crate::Context;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.may_hold(Contents::CALL) {
        return;
    }
    let returns_twice = |inst| function.returns_twice(cx.module, inst);
    let is_disabled = cx.signature.attributes.string("disable-tail-calls") == Some("true".into());
    if is_disabled || function.all_insts().any(returns_twice) {
        return;
    }
    let calls = mark_tail_calls(cx, function);
    let is_by_value = |param: &Param| param.flags.contains(ParamFlags::BYVAL);
    let is_dynamic =
        |x| matches!(function.op(x), Op::Alloca { .. }) && !function.is_static_alloca(x);
    let mut recursions: Vec<Recursion> = calls
        .into_iter()
        .filter_map(|call| Recursion::find(cx, function, call))
        .collect();
    if recursions.is_empty()
        || cx.signature.is_variadic()
        || cx.signature.params.iter().any(is_by_value)
        || may_be_replaced(cx.module, function.id)
        || function.all_insts().any(is_dynamic)
    {
        return;
    }
    // The operation would come before every return, where a `musttail` call leaves no room for it.
    let is_required = |inst| matches!(function.op(inst), Op::Call(_, TailCall::Required));
    let operation = recursions
        .iter()
        .find_map(|recursion| recursion.operation)
        .filter(|_| !function.all_insts().any(is_required));
    recursions
        .retain(|recursion| recursion.operation.is_none() || recursion.operation == operation);
    if !recursions.is_empty() {
        make_loop(function, &recursions, operation);
    }
}

/// Returns the calls that have the mark.
fn mark_tail_calls(cx: &Context, function: &mut Function) -> Vec<Value> {
    let is_in_frame = |pointer: Value| match function.op(underlying_object(function, pointer)) {
        Op::Alloca { .. } => true,
        Op::Argument(index) => cx.signature.params[index as usize]
            .flags
            .contains(ParamFlags::BYVAL),
        op => matches!(
            op,
            Op::Intrinsic(
                Intrinsic::FrameAddress | Intrinsic::AddressOfReturnAddress,
                _
            )
        ),
    };
    let is_by_value = |param: &Param| param.flags.contains(ParamFlags::BYVAL);
    let has_frame = function.may_hold(Contents::ALLOCA | Contents::FRAME_ADDRESS)
        || cx.signature.params.iter().any(is_by_value);
    let mut is_exposed: SecondaryMap<Block, bool> = SecondaryMap::new();
    let (mut work, mut candidates) = (Vec::new(), Vec::new());
    for block in function.blocks() {
        let mut has_escaped = false;
        for inst in function.insts(block) {
            // The list points into the frame, wherever it is itself.
            has_escaped |= matches!(function.op(inst), Op::Intrinsic(Intrinsic::VaStart, _));
            let mut uses_frame = false;
            let operands = function
                .operands(inst)
                .take(if has_frame { usize::MAX } else { 0 });
            for (index, operand) in operands.enumerate() {
                if function.ty(operand).is_pointer() && is_in_frame(operand) {
                    uses_frame = true;
                    // Where a phi or select hides a pointer's origin, it counts as escaped.
                    let is_hidden = function.ty(inst).is_pointer()
                        && matches!(function.op(inst), Op::Phi | Op::Select | Op::Address { .. })
                        && !is_in_frame(inst);
                    has_escaped |= is_hidden || captures(cx.module, function, inst, index);
                }
            }
            if matches!(function.op(inst), Op::Call(..)) && !uses_frame && !has_escaped {
                candidates.push((block, inst));
            }
        }
        if has_escaped {
            work.extend(function.successor_blocks(block));
        }
    }
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut is_exposed[block], true) {
            work.extend(function.successor_blocks(block));
        }
    }
    let mut marked = Vec::new();
    for (_, call) in candidates
        .into_iter()
        .filter(|(block, _)| !is_exposed[*block])
    {
        match function.op(call) {
            Op::Call(id, TailCall::No) => function.set_op(call, Op::Call(id, TailCall::Allowed)),
            Op::Call(_, TailCall::Allowed) => {}
            _ => continue,
        }
        marked.push(call);
    }
    marked
}

/// A call of the function itself after which it only returns.
struct Recursion {
    call: Value,
    /// The operation that combines the call's result with another value before it is returned.
    operation: Option<BinaryOp>,
    /// That instruction, or else the call.
    last: Value,
}

impl Recursion {
    fn find(cx: &Context, function: &Function, call: Value) -> Option<Recursion> {
        let site = function.signature(function.op(call).signature()?);
        if function.direct_callee(call) != Some(function.id)
            || !matches_definition(site, &cx.signature)
        {
            return None;
        }
        let (mut operation, mut last) = (None, call);
        let mut next = function.next(call)?;
        while !function.op(next).is_terminator() {
            match function.op(next) {
                Op::Binary(op) if function.operands(next).any(|x| x == call) => {
                    let is_associative = op.is_commutative() && !op.is_float();
                    (is_associative && function.use_count(call) == 1).then_some(())?;
                    (operation, last) = (Some(op), next);
                }
                Op::Intrinsic(Intrinsic::LifetimeEnd, _) => {}
                _ if function.operands(next).any(|x| x == call || x == last) => return None,
                _ => function.is_speculatable(next).then_some(())?,
            }
            next = function.next(next)?;
        }
        let returned = returned_after(function, function.block_of(call)?)?;
        let is_only_returned = returned == Some(last) && function.use_count(last) == 1;
        let recursion = Recursion {
            call,
            operation,
            last,
        };
        (is_only_returned || returned.is_none()).then_some(recursion)
    }
}

/// If the function returns straight after `block`, the value that it returns, if any.
fn returned_after(function: &Function, block: Block) -> Option<Option<Value>> {
    let end = function.terminator(block);
    if function.op(end) == Op::Return {
        return Some(function.operands(end).next());
    }
    let edge = (function.op(end) == Op::Jump).then(|| function.successors(block)[0])?;
    let is_idle = |inst: &Value| {
        matches!(
            function.op(*inst),
            Op::Phi | Op::Intrinsic(Intrinsic::LifetimeEnd, _)
        )
    };
    let end = function.insts(edge.block).find(|inst| !is_idle(inst))?;
    let on_edge = |value| match function.block_of(value) == Some(edge.block) {
        true => function.operand(value, edge.index as usize),
        false => value,
    };
    (function.op(end) == Op::Return).then(|| function.operands(end).next().map(on_edge))
}

fn make_loop(function: &mut Function, recursions: &[Recursion], operation: Option<BinaryOp>) {
    let first = function.gather_static_allocas();
    let header = function.split_block(first);
    Builder::at_end(function, function.entry()).jump(header);
    let phi_of = |function: &mut Function, initial: Value| {
        let phi = function.create(Op::Phi, function.ty(initial), &[]);
        function.insert_before(phi, first);
        phi
    };
    let phis: Vec<(Value, Value)> = function
        .arguments()
        .map(|x| (x, phi_of(function, x)))
        .collect();
    function.redirect_uses(&phis);
    phis.iter()
        .for_each(|&(argument, phi)| function.push_operand(phi, argument));
    let accumulator = operation.map(|op| {
        let identity = match op {
            BinaryOp::Mul => 1,
            BinaryOp::And => -1,
            _ => 0,
        };
        let identity = function.int(function.ty(recursions[0].call), identity);
        let phi = phi_of(function, identity);
        function.push_operand(phi, identity);
        (op, phi)
    });
    for recursion in recursions {
        jump_back(
            function,
            recursion,
            header,
            &phis,
            accumulator.map(|pair| pair.1),
        );
    }
    if let Some((op, accumulator)) = accumulator {
        let ends = function.blocks().map(|block| function.terminator(block));
        for end in ends
            .filter(|&end| function.op(end) == Op::Return)
            .collect::<Vec<Value>>()
        {
            let result = function.operand(end, 0);
            let total = Builder::before(function, end).binary(op, accumulator, result);
            function.set_operand(end, 0, total);
        }
    }
}

fn jump_back(
    function: &mut Function,
    &Recursion {
        call,
        operation,
        last,
    }: &Recursion,
    header: Block,
    phis: &[(Value, Value)],
    accumulator: Option<Value>,
) {
    let block = function.block_of(call).unwrap_or_default();
    function.remove_successors(block);
    let end = function.terminator(block);
    function.set_op(end, Op::Jump);
    function.set_operands(end, &[]);
    function.add_edge(block, header);
    for (index, &(_, phi)) in phis.iter().enumerate() {
        function.push_operand(phi, function.operand(call, index + 1));
    }
    match (accumulator, operation) {
        (Some(accumulator), Some(_)) => {
            let position = usize::from(function.operand(last, 0) != call);
            function.set_operand(last, position, accumulator);
            // The terms now come in another order, in which they may wrap.
            function.set_flags(last, Flags::empty());
            function.push_operand(accumulator, last);
        }
        (Some(accumulator), None) => function.push_operand(accumulator, accumulator),
        (None, _) => {}
    }
    function.discard(call);
}
