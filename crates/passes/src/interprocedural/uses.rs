//! Finds, in one sweep, the local functions whose calls are all known.

use rcc_ir::*;

use super::{matches_definition, may_change};

/// A call, and the index of its function in [`Program::functions`].
pub(super) type CallSite = (usize, Value);

/// The index and the calls of each function that only this module's direct calls can run, and
/// whose signature may change together with them.
pub(super) fn closed_functions(
    program: &Program,
    threads: &Threads,
) -> Vec<(usize, Vec<CallSite>)> {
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
    let found = threads.map(&program.functions, |function| find_uses(module, function));
    for (index, uses) in found.into_iter().enumerate() {
        uses.opened.into_iter().for_each(|id| calls[id] = None);
        for (id, call) in uses.calls {
            if let Some(sites) = &mut calls[id] {
                sites.push((index, call));
            }
        }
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

/// What one function does with the addresses of globals.
#[derive(Default)]
struct Uses {
    calls: Vec<(GlobalId, Value)>,
    /// The globals that cannot be closed because of this function.
    opened: Vec<GlobalId>,
}

/// A function stays closed if all the uses of its address are as the callee of a plain call.
fn find_uses(module: &Module, function: &Function) -> Uses {
    let mut uses = Uses::default();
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
            uses.opened.push(function.id);
        } else if let Some(id) = function.direct_callee(call)
            && module.globals[id].linkage.is_local()
            && let Some(definition) = module.globals[id].signature()
            && matches_definition(function.signature(signature), definition)
        {
            uses.calls.push((id, call));
            call_counts[function.operand(call, 0)] += 1;
        }
    }
    for value in values.filter(|&value| function.use_count(value) > call_counts[value]) {
        match function.op(value) {
            Op::Global { id, .. } => uses.opened.push(id),
            Op::Constant(id) => function
                .constant_data(id)
                .for_each_global(&mut |id| uses.opened.push(id)),
            _ => {}
        }
    }
    uses
}
