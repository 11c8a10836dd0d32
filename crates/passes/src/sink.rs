//! Moves an instruction past the branch that ends its block, when only one side needs its value.

use rcc_ir::*;

use crate::Context;

/// The most branches that one instruction moves past. Each step keeps its operands alive for longer.
const MAX_STEPS: u8 = 4;
const MAX_USES: u32 = 8;
/// A phi is searched once for each of its operands, so a larger one would cost its square.
const MAX_OPERANDS: usize = 1024;

pub fn run(function: &mut Function, cx: &mut Context) {
    let dominators = cx.dominators(function);
    let users = Users::new(function);
    let mut steps = vec![0u8; function.value_count()];
    for &block in dominators.order() {
        let terminator = function.terminator(block);
        if !matches!(function.op(terminator), Op::Branch | Op::Switch) {
            continue;
        }
        let mut is_memory_changed = false;
        let mut previous = function.previous(terminator);
        while let Some(inst) = previous {
            previous = function.previous(inst);
            let is_movable = match function.op(inst) {
                Op::Load(access) => access.is_plain() && !is_memory_changed,
                Op::Binary(_) => true,
                _ => function.is_speculatable(inst),
            };
            if !is_movable {
                is_memory_changed |= function.may_write(cx.module, inst);
            } else if steps[inst.index()] < MAX_STEPS
                && let Some(side) = only_side(function, &dominators, &users, block, inst)
            {
                function.insert_before(inst, function.insertion_point(side));
                steps[inst.index()] += 1;
            }
        }
    }
}

/// The successor, entered only from `block`, that dominates every use of `inst`.
fn only_side(
    function: &Function,
    dominators: &Dominators,
    users: &Users,
    block: Block,
    inst: Value,
) -> Option<Block> {
    const MAX_DEPTH: usize = 16;
    (function.use_count(inst) <= MAX_USES).then_some(())?;
    let mut common: Option<Block> = None;
    for user in users.of(function, inst) {
        (function.operand_count(user) <= MAX_OPERANDS).then_some(())?;
        let own = function.block_of(user)?;
        for (index, _) in function
            .operands(user)
            .enumerate()
            .filter(|operand| operand.1 == inst)
        {
            let place = if function.op(user) == Op::Phi {
                function.predecessors(own)[index].block
            } else {
                own
            };
            let mut above = std::iter::successors(Some(place), |&below| dominators.parent(below))
                .take(MAX_DEPTH);
            let side = (place != block)
                .then(|| above.find(|&side| dominators.parent(side) == Some(block)))??;
            (*common.get_or_insert(side) == side).then_some(())?;
        }
    }
    common.filter(|&side| function.predecessors(side).len() == 1)
}
