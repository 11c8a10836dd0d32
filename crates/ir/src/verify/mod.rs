//! The verifier. Readers always run it, so later stages may trust whatever it checks.
//!
//! It costs one walk over the instructions, and builds dominators only for a function that uses a
//! value outside the block, other than the entry, that makes it.

mod bookkeeping;
mod dominance;
mod globals;
mod instructions;
mod intrinsics;
mod operations;
mod repeated_edges;

pub use globals::{MAX_DATA_SIZE, verify_global, verify_globals};
pub use instructions::{MAX_VALUE_SIZE, verify_instruction, verify_value_type};
pub use operations::verify_operation;

use crate::*;
use dominance::Dominance;
use instructions::is_plain_access;

/// A broken rule, and the instruction or global that breaks it.
#[derive(Clone, Debug)]
pub struct Violation<Place> {
    pub place: Place,
    pub error: Error,
}

/// Returns from a check with a formatted error, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::verify::broken(format_args!($($message)+)));
        }
    };
}
use require;

/// Keeps the making of messages out of the checks, which can then be inlined.
#[cold]
#[inline(never)]
fn broken(rule: std::fmt::Arguments) -> Error {
    Error::new(rule.to_string())
}

/// Checks everything: the rules of the language, and the links and counts that edits must keep.
pub fn verify_function(module: &Module, function: &Function) -> Result<()> {
    let describe = |Violation { place, error }: Violation<Value>| {
        let (op, block) = (function.op(place), function.block_of(place));
        let block = block.unwrap_or_default();
        Error::new(format!("{error} ({place} = {op:?} in {block})"))
    };
    bookkeeping::verify(module, function)
        .and_then(|()| verify_instructions(module, function).map_err(describe))
        .and_then(|()| repeated_edges::verify(function).map_err(describe))
        .map_err(|error| error.in_symbol(&module.globals[function.id].name))
}

/// Checks the rules of the language in a function whose blocks are known to be well linked and to
/// end in terminators, as a reader's are.
pub fn verify_instructions(module: &Module, function: &Function) -> Result<(), Violation<Value>> {
    let mut dominance = Dominance::new(function);
    for block in function.blocks() {
        let mut past_phis = false;
        for inst in function.insts(block) {
            let verdict = match is_plain_access(function, inst) {
                true => Ok(()),
                false => verify_position(function, block, inst, past_phis)
                    .and_then(|()| verify_instruction(module, function, block, inst)),
            };
            verdict
                .and_then(|()| dominance.verify(block, inst))
                .map_err(|error| Violation { place: inst, error })?;
            past_phis |= !matches!(function.op(inst), Op::Phi);
        }
    }
    Ok(())
}

/// Checks only that each value is made on every path to its uses.
pub fn verify_dominance(function: &Function) -> Result<(), Violation<Value>> {
    let mut dominance = Dominance::new(function);
    for block in function.blocks() {
        for inst in function.insts(block) {
            let verdict = dominance.verify(block, inst);
            verdict.map_err(|error| Violation { place: inst, error })?;
        }
    }
    Ok(())
}

#[inline]
fn verify_position(function: &Function, block: Block, inst: Value, past_phis: bool) -> Result<()> {
    match function.op(inst) {
        Op::Phi => require!(!past_phis, "a phi must stand at the start of its block"),
        Op::LandingPad { .. } => {
            require!(!past_phis, "only phis may come before a landingpad");
            require!(
                block != function.entry(),
                "the entry block cannot hold a landingpad"
            );
        }
        op if op.is_terminator() => {
            require!(
                function.next(inst).is_none(),
                "a terminator must end its block"
            );
            verify_edges(function, block, op)?;
        }
        _ => {}
    }
    Ok(())
}

fn verify_edges(function: &Function, block: Block, terminator: Op) -> Result<()> {
    for (index, edge) in function.successors(block).iter().enumerate() {
        require!(
            edge.block != function.entry(),
            "nothing may branch to the entry block"
        );
        let unwinds = matches!(terminator, Op::Invoke(_)) && index == 1;
        // Skipping the phis costs no more than checking their operands for this edge.
        let mut ops = function.insts(edge.block).map(|inst| function.op(inst));
        let first = ops.find(|op| !matches!(op, Op::Phi));
        let lands = matches!(first, Some(Op::LandingPad { .. }));
        require!(
            lands || !unwinds,
            "an invoke must unwind to a block that starts with a landingpad"
        );
        require!(
            unwinds || !lands,
            "only the unwind edge of an invoke may lead to a landingpad"
        );
    }
    Ok(())
}
