//! Finds, in one sweep, the local functions whose calls are all known.

use rcc_ir::*;

use super::{matches_definition, may_change};

/// A call, and the index of its function in [`Program::functions`].
pub(super) type CallSite = (usize, Value);

/// The index and the calls of each function that only this module's direct calls can run, and
/// whose signature may change together with them.
pub(super) fn closed_functions(program: &Program) -> Vec<(usize, Vec<CallSite>)> {
    let module = &program.module;
    let mut calls: SecondaryMap<GlobalId, Option<Vec<CallSite>>> = SecondaryMap::new();
    for function in &program.functions {
        let is_closed = module.globals[function.id].linkage.is_local()
            && may_change(module, function)
            && !function.own_signature(module).is_variadic();
        calls[function.id] = is_closed.then(Vec::new);
    }
    for constant in module
        .globals
        .values()
        .filter_map(Global::defining_constant)
    {
        constant.for_each_global(&mut |id| calls[id] = None);
    }
    for (index, function) in program.functions.iter().enumerate() {
        note_calls(module, index, function, &mut calls);
    }
    let functions = program.functions.iter().enumerate();
    functions
        .filter_map(|(index, function)| Some((index, calls[function.id].take()?)))
        .collect()
}

/// Puts a copy of `call` in its place, and returns that. The caller disposes of the original.
pub(super) fn renew_call(function: &mut Function, call: Value) -> Value {
    let operands: Vec<Value> = function.operands(call).collect();
    let copy = function.copy_inst(call, &operands);
    function.insert_before(copy, call);
    function.move_debug_records(call, copy);
    copy
}

/// A function stays closed if all the uses of its address are as the callee of a plain call.
fn note_calls(
    module: &Module,
    index: usize,
    function: &Function,
    calls: &mut SecondaryMap<GlobalId, Option<Vec<CallSite>>>,
) {
    let mut call_counts: SecondaryMap<Value, u32> = SecondaryMap::new();
    let values = (0..function.value_count()).map(Value::new);
    for call in values.clone() {
        let Some(signature) = function.op(call).signature() else {
            continue;
        };
        if function.block_of(call).is_none() {
            continue;
        }
        if matches!(function.op(call), Op::Call(_, TailCall::Required)) {
            calls[function.id] = None;
        } else if let Some(id) = function.direct_callee(call)
            && let (Some(sites), Some(definition)) =
                (&mut calls[id], module.globals[id].signature())
            && matches_definition(function.signature(signature), definition)
        {
            sites.push((index, call));
            call_counts[function.operand(call, 0)] += 1;
        }
    }
    for value in values.filter(|&value| function.use_count(value) > call_counts[value]) {
        match function.op(value) {
            Op::Global { id, .. } => calls[id] = None,
            Op::Constant(id) => function
                .constant_data(id)
                .for_each_global(&mut |id| calls[id] = None),
            _ => {}
        }
    }
}
