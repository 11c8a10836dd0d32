//! Carries constants into the functions that always get them, and out of those that always return
//! them.

use rcc_ir::*;

use super::uses::{CallSite, closed_functions, renew_call};
use crate::Options;

/// A constant crosses at least one call in each round.
const ROUNDS: usize = 3;

pub fn run(program: &mut Program, options: &Options) {
    let mut closed = closed_functions(program, options.threads);
    for _ in 0..ROUNDS {
        let mut changed = false;
        for (index, calls) in &mut closed {
            changed |= propagate_arguments(program, *index, calls);
            changed |= propagate_result(program, *index, calls);
        }
        if !changed {
            break;
        }
    }
}

fn propagate_arguments(program: &mut Program, index: usize, calls: &[CallSite]) -> bool {
    let Program { module, functions } = program;
    let mut replacements = Vec::new();
    let own = functions[index].own_signature(module);
    // Access through an argument that becomes a global is access to other memory.
    let may_name_globals = || {
        let sites = calls.iter().filter_map(|&(caller, call)| {
            Some(&**functions[caller].signature(functions[caller].op(call).signature()?))
        });
        sites
            .chain([own])
            .all(|x| x.attributes.memory.contains(MemoryEffects::OTHER))
    };
    let params = &own.params;
    for (argument, param) in functions[index].arguments().zip(params) {
        if functions[index].use_count(argument) == 0 || param.flags.contains(ParamFlags::BYVAL) {
            continue;
        }
        let passed = calls.iter().map(|&(caller, call)| {
            (
                caller,
                functions[caller].operand(call, argument.index() + 1),
            )
        });
        // A recursive call that passes the argument on adds no new value.
        let passed = passed.filter(|&given| given != (index, argument));
        let constants = passed.map(|(caller, value)| functions[caller].as_constant(value));
        if let Some(constant) = only_constant(module, constants)
            && (!param.ty.has_pointers() || may_name_globals())
        {
            replacements.push((argument, constant));
        }
    }
    let changed = !replacements.is_empty();
    let function = &mut functions[index];
    let replacements: Vec<(Value, Value)> = replacements
        .into_iter()
        .map(|(old, new)| (old, function.constant(new)))
        .collect();
    function.redirect_uses(&replacements);
    changed
}

fn propagate_result(program: &mut Program, index: usize, calls: &mut [CallSite]) -> bool {
    let Program { module, functions } = program;
    let callee = &functions[index];
    if callee.own_signature(module).result.ty == Type::VOID {
        return false;
    }
    let ends = callee.blocks().map(|block| callee.terminator(block));
    let results = ends
        .filter(|&end| callee.op(end) == Op::Return)
        .flat_map(|end| callee.operands(end));
    let Some(constant) = only_constant(module, results.map(|value| callee.as_constant(value)))
    else {
        return false;
    };
    let mut changed = false;
    for (caller, call) in calls {
        let caller = &mut functions[*caller];
        if caller.use_count(*call) > 0 {
            let (result, copy) = (caller.constant(constant.clone()), renew_call(caller, *call));
            caller.replace(std::mem::replace(call, copy), result);
            changed = true;
        }
    }
    changed
}

fn only_constant(
    module: &Module,
    mut values: impl Iterator<Item = Option<Constant>>,
) -> Option<Constant> {
    let first = values.next()??;
    // The address of a thread's variable is no constant to a coroutine that changes threads.
    let mut is_per_thread = false;
    first.for_each_global(&mut |id| is_per_thread |= module.globals[id].thread_local.is_some());
    (!is_per_thread && values.all(|other| other.as_ref() == Some(&first))).then_some(first)
}
