//! Turns a select into a branch where that saves real work: when one of its arms is slow to compute
//! and needed for nothing else.

use rcc_ir::{
    BinaryOp, Block, Builder, Contents, Function, Intrinsic, MetadataKind, Op, Position, Value,
};

pub fn branch_around_slow_arms(function: &mut Function) {
    if !function.may_hold(Contents::SELECT) {
        return;
    }
    let selects: Vec<Value> = function
        .all_insts()
        .filter(|&inst| function.op(inst) == Op::Select)
        .collect();
    // From the last on, so that each split moves only the instructions up to the previous one.
    for select in selects.into_iter().rev() {
        let [condition, if_true, if_false] = function.leading_operands(select);
        let is_candidate = !function.ty(condition).is_vector()
            && function
                .attachment(select, MetadataKind::Unpredictable)
                .is_none();
        let slow = [if_true, if_false].map(|arm| is_slow(function, arm, select));
        if is_candidate && slow.contains(&true) {
            make_branch(function, select, slow);
        }
    }
}

fn is_slow(function: &Function, arm: Value, select: Value) -> bool {
    let is_slow = match function.op(arm) {
        Op::Binary(BinaryOp::FDiv | BinaryOp::FRem) | Op::Intrinsic(Intrinsic::Sqrt, _) => true,
        Op::Binary(op) => op.is_division() && !function.op(function.operand(arm, 1)).is_constant(),
        _ => false,
    };
    is_slow && function.use_count(arm) == 1 && function.block_of(arm) == function.block_of(select)
}

fn make_branch(function: &mut Function, select: Value, slow: [bool; 2]) {
    let [condition, if_true, if_false] = function.leading_operands(select);
    let mut builder = Builder::before(function, select);
    let head = builder.block();
    // A select on poison gives poison, but a branch on it would be undefined.
    let condition = builder.inst(Op::Freeze, builder.function.ty(condition), &[condition]);
    let join = builder.function.split_block(select);
    let sides: [Block; 2] = [(); 2].map(|()| builder.function.create_block());
    builder.position = Position::End(head);
    builder.branch(condition, sides[0], sides[1]);
    for ((side, arm), is_slow) in sides.into_iter().zip([if_true, if_false]).zip(slow) {
        if is_slow {
            builder.function.append(arm, side);
        }
        builder.position = Position::End(side);
        builder.jump(join);
    }
    function.set_op(select, Op::Phi);
    function.set_operands(select, &[if_true, if_false]);
}
