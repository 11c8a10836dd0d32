//! Removes the parameters and results of local functions that nobody uses.

use std::sync::Arc;

use rcc_ir::*;

use super::uses::{CallSite, closed_functions, renew_call};
use crate::Options;

/// Dropping a parameter may leave its callers' own unused, for the next round.
const ROUNDS: usize = 3;

/// What a function no longer needs.
struct Unused {
    params: Vec<bool>,
    result: bool,
}

pub fn run(program: &mut Program, options: &Options) {
    let mut closed = closed_functions(program, options.threads);
    for _ in 0..ROUNDS {
        let mut changed = false;
        for (index, calls) in &mut closed {
            let unused = find_unused(program, *index, calls);
            if unused.result || unused.params.contains(&true) {
                remove(program, *index, calls, &unused);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
}

fn find_unused(program: &Program, index: usize, calls: &[CallSite]) -> Unused {
    let function = &program.functions[index];
    let is_unused = |argument: Value| {
        let passes_it_on = |&&(caller, call): &&CallSite| {
            caller == index && function.operand(call, argument.index() + 1) == argument
        };
        function.use_count(argument) as usize == calls.iter().filter(passes_it_on).count()
    };
    let is_ignored = |&(caller, call): &CallSite| program.functions[caller].use_count(call) == 0;
    let has_result = function.own_signature(&program.module).result.ty != Type::VOID;
    Unused {
        params: function.arguments().map(is_unused).collect(),
        result: has_result && calls.iter().all(is_ignored),
    }
}

fn remove(program: &mut Program, index: usize, calls: &mut [CallSite], unused: &Unused) {
    for (caller, call) in calls {
        *call = narrow_call(&mut program.functions[*caller], *call, unused);
    }
    let function = &mut program.functions[index];
    function.remove_arguments(&unused.params);
    let ends = function.blocks().map(|block| function.terminator(block));
    let returns: Vec<Value> = ends.filter(|&end| function.op(end) == Op::Return).collect();
    for end in returns.into_iter().filter(|_| unused.result) {
        function.set_operands(end, &[]);
    }
    if let GlobalKind::Function { signature, .. } = &mut program.module.globals[function.id].kind {
        *signature = narrowed(signature, unused);
    }
}

fn narrow_call(function: &mut Function, call: Value, unused: &Unused) -> Value {
    let is_dropped = std::iter::once(&false).chain(&unused.params);
    let kept = function
        .operands(call)
        .zip(is_dropped)
        .filter(|(_, is_dropped)| !**is_dropped);
    let operands: Vec<Value> = kept.map(|(operand, _)| operand).collect();
    function.set_operands(call, &operands);
    let mut op = function.op(call);
    if let Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id) = &mut op {
        *id = function.add_signature(narrowed(function.signature(*id), unused));
    }
    function.set_op(call, op);
    if !unused.result {
        return call;
    }
    // Debug records may name the old value, so it cannot just change its type.
    let copy = renew_call(function, call);
    function.set_type(copy, Type::VOID);
    function.set_attachments(copy, Attachments::new());
    function.erase(call);
    copy
}

fn narrowed(signature: &Signature, unused: &Unused) -> Arc<Signature> {
    let mut signature = signature.clone();
    let mut is_unused = unused.params.iter();
    signature
        .params
        .retain(|_| is_unused.next() == Some(&false));
    signature.attributes.alloc_size = None;
    if unused.result {
        signature.result = Param::new(Type::VOID);
        for param in &mut signature.params {
            param.flags -= ParamFlags::RETURNED;
        }
    }
    Arc::new(signature)
}
