//! Turns a switch on `llvm.scmp` or `llvm.ucmp` into two branches that compare its operands, so that
//! the number is never made. It is how Rust matches on an `Ordering`.

use rcc_ir::{
    Block, Builder, Contents, Function, IntPredicate, Intrinsic, Module, Op, Type, Value,
};

pub fn split_three_way_switches(function: &mut Function, module: &Module) {
    if !function.may_hold(Contents::SWITCH) {
        return;
    }
    let mut changed = false;
    for block in function.blocks().collect::<Vec<_>>() {
        changed |= split(function, module, block).is_some();
    }
    if changed {
        function.remove_unreachable_blocks();
    }
}

/// Where an outcome leads, with the operands of the phis there, and how likely it is.
struct Way {
    to: Block,
    inputs: Vec<(Value, Value)>,
    weight: Option<u32>,
}

fn way(function: &Function, block: Block, outcome: i64) -> Way {
    let mut cases = function.operands(function.terminator(block)).skip(1);
    let case = cases.position(|case| function.as_signed(case) == Some(outcome));
    let index = case.map_or(0, |case| case + 1);
    let edge = function.successors(block)[index];
    let input = |phi| (phi, function.operand(phi, edge.index as usize));
    Way {
        to: edge.block,
        inputs: function.phis(edge.block).map(input).collect(),
        weight: function.weights(block).get(index).copied(),
    }
}

fn connect(function: &mut Function, from: Block, way: &Way) {
    function.add_edge(from, way.to);
    for &(phi, input) in &way.inputs {
        function.push_operand(phi, input);
    }
}

fn split(function: &mut Function, module: &Module, block: Block) -> Option<()> {
    let switch = Some(function.terminator(block)).filter(|&end| function.op(end) == Op::Switch)?;
    let order = function.operand(switch, 0);
    let above = match function.op(order) {
        _ if function.ty(order).bits() > 64 => return None,
        Op::Intrinsic(Intrinsic::SCmp, _) => IntPredicate::Sgt,
        Op::Intrinsic(Intrinsic::UCmp, _) => IntPredicate::Ugt,
        _ => return None,
    };
    let operands: [Value; 2] = function.leading_operands(order);
    let [greater, less, equal] = [1, -1, 0].map(|outcome| way(function, block, outcome));
    let (middle, second) = (
        function.create_block(),
        function.create(Op::Branch, Type::VOID, &[]),
    );
    function.append(second, middle);
    function.set_location(second, function.location(switch));
    function.set_op(switch, Op::Branch);
    for (branch, predicate) in [(switch, above), (second, above.swapped())] {
        let holds =
            Builder::before(function, branch).inst(Op::ICmp(predicate), Type::I1, &operands);
        function.set_operands(branch, &[holds]);
    }
    function.remove_successors(block);
    connect(function, block, &greater);
    function.add_edge(block, middle);
    connect(function, middle, &less);
    connect(function, middle, &equal);
    if let (Some(greater), Some(less), Some(equal)) = (greater.weight, less.weight, equal.weight) {
        function.set_weights(block, &[greater, less.saturating_add(equal)]);
        function.set_weights(middle, &[less, equal]);
    }
    function.erase_if_dead(module, order);
    Some(())
}
