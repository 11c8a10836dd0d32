//! Gives `llvm.objectsize` and `llvm.is.constant` their final answers, and removes the code that
//! those answers rule out. Fortified C relies on that to link, even without optimisation.

use rcc_analysis::object_size;
use rcc_ir::*;

pub fn lower_constant_intrinsics(module: &Module, function: &mut Function) {
    let is_query = |function: &Function, value: Value| {
        matches!(
            function.op(value),
            Op::Intrinsic(Intrinsic::ObjectSize | Intrinsic::IsConstant, _)
        ) && function.block_of(value).is_some()
    };
    let mut values = (0..function.value_count()).map(Value::new);
    if !function.may_hold(Contents::HINT) || !values.any(|value| is_query(function, value)) {
        return;
    }
    function.remove_unreachable_blocks();
    // Only what depends on an answer is folded, so unoptimised code stays as it was written.
    let mut users = Users::new(function);
    for block in reverse_postorder(function) {
        let queries: Vec<Value> = function
            .insts(block)
            .filter(|&x| is_query(function, x))
            .collect();
        for query in queries {
            if is_query(function, query) {
                let answer = answer(module, function, query);
                propagate(module, function, &mut users, query, answer);
            }
        }
    }
    function.remove_unreachable_blocks();
}

fn answer(module: &Module, function: &Function, query: Value) -> Constant {
    let ty = function.ty(query);
    if let Op::Intrinsic(Intrinsic::IsConstant, _) = function.op(query) {
        return fold::instruction(module, function, query).unwrap_or(Constant::zero(ty));
    }
    let wants_least = function.as_unsigned(function.operand(query, 1)) == Some(1);
    let unknown = Constant::int(ty, if wants_least { 0 } else { -1 });
    known_object_size(module, function, query).unwrap_or(unknown)
}

/// The answer to a call of `llvm.objectsize`, if the object is in sight.
pub fn known_object_size(module: &Module, function: &Function, query: Value) -> Option<Constant> {
    let [pointer, wants_least, null_is_unknown] = function.leading_operands(query);
    let is_set = |flag: Value| function.as_unsigned(flag) == Some(1);
    let ty = function.ty(query);
    if function.op(pointer) == Op::Zero && function.ty(pointer) == Type::PTR {
        return (!is_set(null_is_unknown)).then(|| Constant::zero(ty));
    }
    let size = object_size(module, function, pointer, is_set(wants_least))?;
    (size <= low_mask(ty.scalar_bits()) >> 1).then(|| Constant::int(ty, size as i64))
}

/// Replaces `inst` with `constant`, and folds the users and branches that become constant.
fn propagate(
    module: &Module,
    function: &mut Function,
    users: &mut Users,
    inst: Value,
    constant: Constant,
) {
    let mut work = vec![(inst, function.constant(constant))];
    while let Some((inst, value)) = work.pop() {
        if function.block_of(inst).is_none() || function.resolve(value) == inst {
            continue;
        }
        let affected: Vec<Value> = users.of(function, inst).collect();
        users.replace(function, inst, value);
        for user in affected {
            if let Some(value) = decided_value(module, function, user) {
                work.push((user, value));
            } else if let Some(block) = function.block_of(user)
                && function.operand_count(user) > 0
                && let Some(index) = function.taken_successor(user, function.operand(user, 0))
            {
                keep_successor(function, block, index, &mut work);
            }
        }
    }
}

fn decided_value(module: &Module, function: &mut Function, inst: Value) -> Option<Value> {
    let is_value = |x: Value, truth: u64| function.as_unsigned(x) == Some(truth);
    let has = |truth| function.operands(inst).find(|&x| is_value(x, truth));
    let decided = match function.op(inst) {
        _ if function.block_of(inst).is_none() => return None,
        Op::Phi => function.only_incoming(inst),
        Op::Select => (function.as_unsigned(function.operand(inst, 0)))
            .map(|truth| function.operand(inst, 2 - truth as usize)),
        Op::Binary(BinaryOp::And) => has(0),
        Op::Binary(BinaryOp::Or) if function.ty(inst) == Type::I1 => has(1),
        _ => None,
    };
    decided.or_else(|| Some(function.constant(fold::instruction(module, function, inst)?)))
}

/// Cuts a block's other edges and those of the blocks that are left without a way in, and notes
/// the phis that this decides.
fn keep_successor(
    function: &mut Function,
    block: Block,
    index: usize,
    work: &mut Vec<(Value, Value)>,
) {
    let mut losers: Vec<Block> = function.successor_blocks(block).collect();
    function.keep_only_successor(block, index);
    while let Some(loser) = losers.pop() {
        if function.predecessors(loser).is_empty() && !function.is_removed(loser) {
            losers.extend(function.successor_blocks(loser));
            function.remove_block(loser);
        }
        let decided = |phi| Some((phi, function.only_incoming(phi)?));
        work.extend(function.phis(loser).filter_map(decided));
    }
}
