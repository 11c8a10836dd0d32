//! Moves the update of a loop variable down to where it is first needed. If the old value is dead by
//! then, both can have one register and the back edge needs no copy.

use rcc_analysis::{Loops, strip_offsets};
use rcc_ir::{BinaryOp, Function, Op, Value};

/// How far an update is moved at most.
const LONGEST_MOVE: usize = 64;

pub fn delay_increments(function: &mut Function, loops: &Loops) {
    let mut updates = Vec::new();
    for header in loops.all().map(|id| loops.header(id)) {
        for phi in function.phis(header) {
            updates.extend(
                function
                    .operands(phi)
                    .filter(|&value| is_step(function, value, phi))
                    .map(|value| (value, phi)),
            );
        }
    }
    for (update, phi) in updates {
        let may_use = |user: Value, value: Value| {
            function.operand_count(user) > LONGEST_MOVE
                || function.operands(user).any(|operand| operand == value)
        };
        // A constant offset is folded into whatever uses it.
        let needs_old = |user: Value| {
            may_use(user, phi)
                || function
                    .operands(user)
                    .any(|operand| strip_offsets(function, operand).0 == phi)
        };
        let later = std::iter::successors(function.next(update), |&inst| function.next(inst));
        let movable = later
            .take(LONGEST_MOVE)
            .take_while(|&inst| !may_use(inst, update) && !function.op(inst).is_terminator());
        if let Some(next) = movable
            .filter(|&inst| needs_old(inst))
            .last()
            .and_then(|last| function.next(last))
        {
            // The last user may only be an address, folded into an access further on.
            let needs_update =
                |inst: &Value| may_use(*inst, update) || function.op(*inst).is_terminator();
            let rest = std::iter::successors(Some(next), |&inst| function.next(inst));
            let place = rest.take(LONGEST_MOVE).find(needs_update).unwrap_or(next);
            function.insert_before(update, place);
        }
    }
}

fn is_step(function: &Function, value: Value, phi: Value) -> bool {
    matches!(
        function.op(value),
        Op::Address { .. } | Op::Binary(BinaryOp::Add | BinaryOp::Sub)
    ) && strip_offsets(function, function.operand(value, 0)).0 == phi
        && function
            .operands(value)
            .skip(1)
            .all(|step| function.block_of(step) != function.block_of(value))
}
