//! Replaces calls with the bodies of their callees, which have been optimised already.
//!
//! `legality` says what may be inlined, `cost` what is worth it, and `splice` does it. Three limits
//! keep the work linear: on a caller's growth, on how deep the calls that inlining uncovers are
//! followed, and on how often code that is inlined only for having one caller is copied again.

mod cost;
mod legality;
mod postpone;
mod splice;
mod unwind;

use rcc_analysis::underlying_object;
use rcc_ir::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::Context;
use crate::interprocedural::attributes::annotate_calls;
pub use postpone::{postpone, postpone_without_loops, resume};
use splice::Splicer;

/// A caller may grow to this multiple of its size, plus this many values.
const GROWTH_FACTOR: usize = 6;
const GROWTH_ALLOWANCE: usize = 12_000;
/// Nested `alwaysinline` calls can double a function at each level. Past this, they stay calls.
const MAX_FORCED_SIZE: usize = 4_000_000;
const MAX_UNCOVERED_DEPTH: u32 = 6;

#[derive(Clone, Copy)]
struct Site {
    call: Value,
    /// How many inlinings in this run it took to bring the call here.
    depth: u32,
}

/// A function that has left the stage.
#[derive(Clone, Copy)]
struct Callee<'a> {
    body: &'a Function,
    signature: &'a Signature,
}

/// Which calls a run considers.
enum Choice {
    Forced,
    All,
    /// Those to other functions than these.
    Besides(FxHashSet<GlobalId>),
}

pub fn run(function: &mut Function, cx: &mut Context) {
    inline_calls(function, cx, Choice::All);
    annotate_calls(function, cx);
    cx.judged_callees = has_indirect_calls(function).then(|| {
        let callees = function.all_insts().map(|x| function.direct_callee(x));
        callees.flatten().collect()
    });
}

pub fn run_always(function: &mut Function, cx: &mut Context) {
    inline_calls(function, cx, Choice::Forced);
}

/// Considers the calls whose callees have come to light since [`run`], as in a table of methods.
pub fn run_devirtualised(function: &mut Function, cx: &mut Context) {
    if let Some(judged) = cx.judged_callees.take() {
        inline_calls(function, cx, Choice::Besides(judged));
    }
}

fn has_indirect_calls(function: &Function) -> bool {
    let is_indirect = |inst: Value| {
        function.op(inst).signature().is_some()
            && function.block_of(function.operand(inst, 0)).is_some()
    };
    function.may_hold(Contents::CALL) && function.all_insts().any(is_indirect)
}

/// Inlines every call that has a body in `body_of`, and those that the bodies bring, whatever their
/// attributes say. The caller has ruled out recursion and calls that do not fit their callees.
pub fn inline_everything<'a>(
    module: &'a Module,
    function: &mut Function,
    body_of: impl Fn(GlobalId) -> Option<&'a Function>,
) {
    let is_call = |&inst: &Value| function.direct_callee(inst).is_some();
    let mut calls: Vec<Value> = function.all_insts().filter(is_call).collect();
    let mut splicer = Splicer::new(module);
    while let Some(call) = calls.pop() {
        if let Some(body) = function.direct_callee(call).and_then(&body_of) {
            let signature = body.own_signature(module);
            calls.extend(splicer.inline(function, call, Callee { body, signature }, &[]));
        }
    }
    splicer.finish(function);
}

fn inline_calls(function: &mut Function, cx: &mut Context, choice: Choice) {
    if !function.may_hold(Contents::CALL) {
        return;
    }
    let is_wanted = |&inst: &Value| match (function.direct_callee(inst), &choice) {
        (None, _) => false,
        (_, Choice::Forced) => function
            .call_flags(cx.module, inst)
            .contains(FunctionFlags::ALWAYSINLINE),
        (_, Choice::All) => true,
        (Some(callee), Choice::Besides(judged)) => !judged.contains(&callee),
    };
    // A call that has come to light was not counted among its callee's mentions.
    let depth = matches!(choice, Choice::Besides(_)).into();
    let calls = function.all_insts().filter(is_wanted);
    let mut sites: Vec<Site> = calls.map(|call| Site { call, depth }).collect();
    if sites.is_empty() {
        return;
    }
    let size_limit = GROWTH_FACTOR * function.value_count() + GROWTH_ALLOWANCE;
    let mut costs = cost::Model::new(function, cx, &sites);
    let mut splicer = Splicer::new(cx.module);
    // Taking the last call first means that splitting its block moves few instructions.
    while let Some(site) = sites.pop() {
        let Some(callee) = legality::inlinable_callee(function, cx, site.call) else {
            continue;
        };
        let new_size = function.value_count() + callee.body.value_count();
        let flags = function.call_flags(cx.module, site.call);
        let verdict = if flags.contains(FunctionFlags::ALWAYSINLINE) {
            let is_viable = new_size <= MAX_FORCED_SIZE && legality::has_viable_body(cx, callee);
            is_viable.then(cost::Verdict::default)
        } else if !matches!(choice, Choice::Forced) {
            costs.judge(function, cx, site, callee, new_size <= size_limit)
        } else {
            None
        };
        let Some(verdict) = verdict else {
            continue;
        };
        let arguments = function.operands(site.call).skip(1);
        let telling: SmallVec<[Value; 8]> = arguments
            .filter(|&value| is_telling(function, value))
            .collect();
        let new_calls = splicer.inline(function, site.call, callee, &verdict.decided_branches);
        legality::merge_attributes(cx, callee);
        if verdict.is_large {
            function.inlining_depth = function.inlining_depth.max(callee.body.inlining_depth + 1);
        }
        // The callee has judged its calls; only what this site tells them can change the verdict.
        let depth = site.depth + 1;
        let is_informed = |call: &Value| {
            depth <= MAX_UNCOVERED_DEPTH && function.operands(*call).any(|x| telling.contains(&x))
        };
        let informed = new_calls.into_iter().filter(is_informed);
        sites.extend(informed.map(|call| Site { call, depth }));
    }
    splicer.finish(function);
}

/// Whether a callee may be simpler for getting this argument.
fn is_telling(function: &Function, argument: Value) -> bool {
    function.op(argument).is_constant() || points_to_local(function, argument)
}

fn points_to_local(function: &Function, pointer: Value) -> bool {
    matches!(
        function.op(underlying_object(function, pointer)),
        Op::Alloca { .. }
    )
}
