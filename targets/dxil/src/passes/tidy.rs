//! Cleans up after a pass: folds, numbers values, and removes what is dead or needless.
//!
//! Unlike the optimiser's simplifier it makes no instruction, so what was legal stays legal.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::emit::{Emitter, Values};

/// Each round sees through the branches that the one before decided.
const MAX_ROUNDS: usize = 4;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    for _ in 0..MAX_ROUNDS {
        function.remove_unreachable_blocks();
        number_values(module, function);
        if !fold_branches(function) {
            break;
        }
    }
    function.remove_unreachable_blocks();
    for block in reverse_postorder(function) {
        while !function.is_removed(block)
            && function.op(function.terminator(block)) == Op::Jump
            && function.predecessors(function.successor(block, 0)).len() == 1
        {
            function.merge_with_successor(block);
        }
    }
    function.remove_dead_instructions(module);
    function.compact();
    Ok(())
}

fn number_values(module: &Module, function: &mut Function) {
    let dominators = Dominators::new(function);
    let mut latest: FxHashMap<(Op, Type, Values), (Value, Block)> = FxHashMap::default();
    for block in dominators.preorder() {
        for inst in function.insts(block).collect::<Vec<Value>>() {
            let (op, ty) = (function.op(inst), function.ty(inst));
            let operands: Values = function.operands(inst).collect();
            let folded = match op {
                Op::Phi => function.only_incoming(inst),
                _ => Emitter::before(module, function, inst).fold(op, ty, &operands),
            };
            if let Some(value) = folded {
                function.replace(inst, value);
            } else if function.is_speculatable(inst) || matches!(op, Op::Binary(_)) {
                let entry = latest.entry((op, ty, operands)).or_insert((inst, block));
                if entry.0 != inst && dominators.dominates(entry.1, block) {
                    function.keep_common_promises(entry.0, inst);
                    function.replace(inst, entry.0);
                } else {
                    *entry = (inst, block);
                }
            }
        }
    }
}

fn fold_branches(function: &mut Function) -> bool {
    let before = function.versions().graph;
    for block in function.blocks().collect::<Vec<Block>>() {
        let end = function.terminator(block);
        let condition = function.operands(end).next();
        if let Some(taken) = condition.and_then(|x| function.taken_successor(end, x)) {
            function.keep_only_successor(block, taken);
        }
    }
    function.versions().graph != before
}

/// Removes the intrinsics that only inform the optimiser.
pub fn drop_hints(function: &mut Function) {
    use Intrinsic::*;
    for inst in function.all_insts().collect::<Vec<Value>>() {
        match function.op(inst) {
            Op::Intrinsic(
                LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | StackSave
                | StackRestore | Assume | NoAliasScopeDecl | SideEffect | DoNothing | Prefetch,
                _,
            ) => function.discard(inst),
            Op::Intrinsic(
                Expect
                | ExpectWithProbability
                | ArithmeticFence
                | ThreadLocalAddress
                | LaunderInvariantGroup
                | StripInvariantGroup,
                _,
            ) => function.replace(inst, function.operand(inst, 0)),
            _ => {}
        }
    }
}
