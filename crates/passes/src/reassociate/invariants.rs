//! Regroups `(x op a) op b` as `x op (a op b)` where a loop changes only `x`, and computes `a op b`
//! before the loop.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;

use crate::Context;
use crate::patterns::Patterns;

pub fn group_invariants(function: &mut Function, cx: &mut Context) {
    let (dominators, loops) = (cx.dominators(function), cx.loops(function));
    for &block in dominators.order() {
        let Some(own) = loops.loop_of(block) else {
            continue;
        };
        let outside = dominators
            .parent(loops.header(own))
            .expect("the entry is no header");
        let varies = |function: &Function, value: Value| {
            function.op(value).is_terminator()
                || function
                    .block_of(value)
                    .is_some_and(|place| loops.contains(own, place))
        };
        for inst in function.insts(block).collect::<Vec<Value>>() {
            regroup(function, inst, outside, varies);
        }
    }
}

fn regroup(
    function: &mut Function,
    inst: Value,
    outside: Block,
    varies: impl Fn(&Function, Value) -> bool,
) -> Option<()> {
    let f = &*function;
    // The operation, the operand that varies and the one that does not.
    let split = |value: Value| match (f.op(value), f.block_of(value)?) {
        (Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)), _) => {
            match f.leading_operands(value).map(|x| (x, varies(f, x))) {
                [(x, true), (fixed, false)] => Some((op, x, fixed)),
                [(fixed, false), (x, true)] if op != Sub => Some((op, x, fixed)),
                _ => None,
            }
        }
        _ => None,
    };
    let (outer_op, inner, second) = split(inst)?;
    let (inner_op, x, first) = split(inner).filter(|_| f.has_one_use(inner))?;
    let combined = match (inner_op, outer_op) {
        (Add, Sub) | (Sub, Add) => Sub,
        (Sub, Sub) => Add,
        _ => (inner_op == outer_op).then_some(inner_op)?,
    };
    // An addition of a constant is mostly free, as part of an address or of another addition.
    let is_free = matches!(combined, Add | Sub)
        && [first, second].iter().any(|&term| f.op(term).is_constant());
    (!is_free).then_some(())?;
    let fixed = Builder::before_end(function, outside).binary(combined, first, second);
    let regrouped = Builder::before(function, inst).binary(inner_op, x, fixed);
    function.replace(inst, regrouped);
    function.erase(inner);
    Some(())
}
