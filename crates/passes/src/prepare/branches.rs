//! Turns a branch on `a && b` or `a || b` into two branches, each of which can use the flags of its
//! own comparison.

use rcc_ir::{Block, FlowGraph, Function, MetadataKind, Op, Value};

use crate::patterns::Patterns;

pub fn split_conditions(function: &mut Function) {
    let mut work: Vec<Block> = function.blocks().collect();
    while let Some(block) = work.pop() {
        if let Some(second) = split(function, block) {
            work.extend([block, second]);
        }
    }
}

/// The two sides of a logical operation, and the value of the first that decides it.
fn sides(function: &Function, condition: Value) -> Option<([Value; 2], bool)> {
    [false, true]
        .into_iter()
        .find_map(|decisive| Some((function.logic_of(condition, !decisive)?.into(), decisive)))
}

/// Returns the new block, which tests the second side.
fn split(function: &mut Function, block: Block) -> Option<Block> {
    let branch = function.terminator(block);
    if function.op(branch) != Op::Branch
        || function
            .attachment(branch, MetadataKind::Unpredictable)
            .is_some()
    {
        return None;
    }
    let condition = function.operand(branch, 0);
    let ([first, second], decisive) =
        sides(function, condition).filter(|_| function.use_count(condition) == 1)?;
    // The edge that the first side can take alone, and the one that needs both.
    let (short, long) = if decisive { (0, 1) } else { (1, 0) };
    let shortcut = function.successors(block)[short];
    if shortcut.block == function.successor(block, long) {
        return None;
    }
    let weights = function.weights(block).to_vec();
    let middle = function.split_edge(block, long);
    let test = function.terminator(middle);
    function.set_op(test, Op::Branch);
    function.set_operands(test, &[second]);
    function.add_edge(middle, shortcut.block);
    function.swap_successors(middle, 0, long);
    for phi in function.phis(shortcut.block).collect::<Vec<_>>() {
        function.push_operand(phi, function.operand(phi, shortcut.index as usize));
    }
    function.set_operand(branch, 0, first);
    function.erase(condition);
    if let &[_, _] = &weights[..] {
        share_weights(function, [block, middle], &weights, short);
    }
    move_into(function, second, test);
    Some(middle)
}

/// Each of the two branches takes half of the short way's weight.
fn share_weights(function: &mut Function, blocks: [Block; 2], weights: &[u32], short: usize) {
    let half = weights[short].div_ceil(2);
    for (block, onward) in blocks
        .into_iter()
        .zip([weights[1 - short].saturating_add(half), weights[1 - short]])
    {
        function.set_weights(
            block,
            &if short == 0 {
                [half, onward]
            } else {
                [onward, half]
            },
        );
    }
}

/// Moves a condition that only `user` needs, and the arithmetic that only it needs, before `user`.
fn move_into(function: &mut Function, condition: Value, user: Value) {
    const MOST_MOVED: usize = 6;
    let home = function.block_of(condition);
    let mut work = vec![(condition, user)];
    for _ in 0..MOST_MOVED {
        let Some((value, user)) = work.pop() else {
            break;
        };
        let is_pure = matches!(
            function.op(value),
            Op::ICmp(_) | Op::FCmp(_) | Op::Binary(_) | Op::Cast(_) | Op::Select
        );
        let is_near = home.is_some_and(|home| {
            function.block_of(value) == Some(home)
                && function
                    .successor_blocks(home)
                    .any(|next| Some(next) == function.block_of(user))
        });
        if is_pure && is_near && function.use_count(value) == 1 {
            function.insert_before(value, user);
            work.extend(function.operands(value).map(|operand| (operand, value)));
        }
    }
}
