//! Puts a loop of one block in the middle of another block.

use rcc_ir::{Builder, Function, Op, Position, Value};

/// Builds, before `inst`, a loop whose variables start as `initial`. From their values, `body` gives
/// their next values and whether to go round again. Returns the last next values.
pub fn insert_loop<const N: usize>(
    function: &mut Function,
    inst: Value,
    initial: [Value; N],
    body: impl FnOnce(&mut Builder, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let mut builder = Builder::before(function, inst);
    let before = builder.block();
    let after = builder.function.split_block(inst);
    let inside = builder.function.create_block();
    builder.position = Position::End(before);
    builder.jump(inside);
    builder.position = Position::End(inside);
    let phis = initial.map(|value| builder.inst(Op::Phi, builder.function.ty(value), &[value]));
    let (next, again) = body(&mut builder, phis);
    builder.branch(again, inside, after);
    for (phi, value) in phis.into_iter().zip(next) {
        function.push_operand(phi, value);
    }
    next
}
