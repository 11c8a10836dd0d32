//! Spares a function the passes that its only caller will run on the same code, after inlining it.
//!
//! Otherwise code at the end of a chain of such calls would be optimised once for each link. A
//! function that stays after all gets the passes later. What `noalias` parameters promise is lost
//! in the caller, so a function with those must make use of them first.

use rcc_ir::*;

use super::cost::ONLY_CALL_SIZE;
use crate::Context;
use crate::interprocedural::attributes;

/// Ends the stage for a function that is likely to vanish into its caller.
pub fn postpone(function: &mut Function, cx: &mut Context) {
    let is_unaliased = |param: &Param| param.flags.contains(ParamFlags::NOALIAS);
    if !cx.signature.params.iter().any(is_unaliased) && is_likely_to_vanish(function, cx) {
        leave_to_caller(function, cx);
    }
}

/// The same for one that has been simplified, and has no loop that could gain from `noalias`.
pub fn postpone_without_loops(function: &mut Function, cx: &mut Context) {
    if is_likely_to_vanish(function, cx)
        && (function.is_straight_line() || cx.loops(function).all().len() == 0)
    {
        leave_to_caller(function, cx);
    }
}

/// Ends the stage for all but the functions that were postponed.
pub fn resume(function: &mut Function, cx: &mut Context) {
    cx.leaves_stage = !std::mem::take(&mut function.is_postponed);
}

fn is_likely_to_vanish(function: &Function, cx: &Context) -> bool {
    cx.module.globals[function.id].linkage.is_local()
        && (cx.call_graph()).is_some_and(|graph| graph.is_called_once(function.id))
        && !cx.has(FunctionFlags::NOINLINE)
        && function.all_insts().nth(ONLY_CALL_SIZE / 2).is_none()
}

fn leave_to_caller(function: &mut Function, cx: &mut Context) {
    // The caller needs these if it does not inline the call.
    attributes::run(function, cx);
    (function.is_postponed, cx.leaves_stage) = (true, true);
}
