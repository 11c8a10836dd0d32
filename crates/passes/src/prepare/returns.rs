//! Gives a call in tail position a return of its own, so that it can become a jump.

use rcc_ir::{Block, Contents, Function, Intrinsic, Op, TailCall, Value};

pub fn copy_returns_after_tail_calls(function: &mut Function) {
    if !function.may_hold(Contents::CALL) {
        return;
    }
    let exits: Vec<Block> = function
        .blocks()
        .filter(|&block| only_returns(function, block))
        .collect();
    for exit in exits {
        // Removing an edge moves only the last one, which has been seen.
        for index in (0..function.predecessors(exit).len()).rev() {
            let from = function.predecessors(exit)[index].block;
            let returned = function
                .operands(function.terminator(exit))
                .next()
                .map(|value| match function.op(value) {
                    Op::Phi if function.block_of(value) == Some(exit) => {
                        function.operand(value, index)
                    }
                    _ => value,
                });
            if ends_in_tail_call(function, from, returned) {
                let jump = function.terminator(from);
                function.remove_successors(from);
                function.set_op(jump, Op::Return);
                function.set_operands(jump, returned.as_slice());
            }
        }
        if function.predecessors(exit).is_empty() && exit != function.entry() {
            function.remove_block(exit);
        }
    }
}

fn has_no_code(function: &Function, inst: Value) -> bool {
    matches!(
        function.op(inst),
        Op::Phi | Op::Intrinsic(Intrinsic::LifetimeEnd, _)
    )
}

fn only_returns(function: &Function, block: Block) -> bool {
    let first = function
        .insts(block)
        .find(|&inst| !has_no_code(function, inst));
    first.is_some_and(|inst| function.op(inst) == Op::Return)
}

fn ends_in_tail_call(function: &Function, block: Block, returned: Option<Value>) -> bool {
    let last = function
        .insts_backwards(block)
        .skip(1)
        .find(|&inst| !has_no_code(function, inst));
    function.op(function.terminator(block)) == Op::Jump
        && last.is_some_and(|call| {
            matches!(function.op(call), Op::Call(_, TailCall::Allowed))
                && returned.is_none_or(|value| value == call)
        })
}
