//! Removes the functions and variables that nothing can reach.

use std::sync::Arc;

use rcc_ir::*;

use crate::Options;

pub fn run(program: &mut Program, options: &Options) {
    remove_unreached(program, options.threads, |global| {
        global.is_declaration() || global.linkage.is_discardable()
    });
}

/// Removes only `alwaysinline` functions, which may not even compile on their own.
pub fn drop_inlined(program: &mut Program, options: &Options) {
    remove_unreached(program, options.threads, |global| {
        let is_inlined = |x: &Arc<Signature>| x.attributes.has(FunctionFlags::ALWAYSINLINE);
        global.linkage.is_discardable() && global.signature().is_some_and(is_inlined)
    });
}

fn remove_unreached(program: &mut Program, threads: &Threads, may_go: fn(&Global) -> bool) {
    if !program.module.globals.values().any(may_go) {
        return;
    }
    let live = find_live(program, threads, may_go);
    let dead = program
        .functions
        .extract_if(.., |function| !live[function.id]);
    threads.map(dead.collect::<Vec<Function>>(), drop);
    for id in program.module.globals.keys().filter(|&id| !live[id]) {
        program.module.remove_global(id);
    }
}

fn find_live(
    Program { module, functions }: &Program,
    threads: &Threads,
    may_go: fn(&Global) -> bool,
) -> SecondaryMap<GlobalId, bool> {
    let mut mentioned: SecondaryMap<GlobalId, Vec<GlobalId>> = SecondaryMap::new();
    for (function, ids) in functions.iter().zip(threads.map(functions, mentions)) {
        mentioned[function.id] = ids;
    }
    // The linker keeps or drops a comdat as a whole.
    let mut comdats: SecondaryMap<ComdatId, Vec<GlobalId>> = SecondaryMap::new();
    let mut work = Vec::new();
    for (id, global) in &module.globals {
        if let Some(comdat) = global.comdat {
            comdats[comdat].push(id);
        }
        if !may_go(global) {
            work.push(id);
        }
    }
    let mut live = SecondaryMap::new();
    while let Some(id) = work.pop() {
        if std::mem::replace(&mut live[id], true) {
            continue;
        }
        let global = &module.globals[id];
        if let Some(comdat) = global.comdat {
            work.append(&mut comdats[comdat]);
        }
        if let Some(constant) = global.defining_constant() {
            constant.for_each_global(&mut |id| work.push(id));
        }
        work.append(&mut mentioned[id]);
    }
    live
}

/// Constants are shared within a function, so those with uses are all that it mentions.
fn mentions(function: &Function) -> Vec<GlobalId> {
    let mut ids = Vec::with_capacity(function.value_count() / 8);
    for value in (0..function.value_count()).map(Value::new) {
        match function.op(value) {
            Op::Global { id, .. } if function.use_count(value) > 0 => ids.push(id),
            Op::Constant(id) if function.use_count(value) > 0 => {
                function
                    .constant_data(id)
                    .for_each_global(&mut |id| ids.push(id));
            }
            _ => {}
        }
    }
    ids
}

/// Turns what was defined only to be inlined or folded into declarations.
pub fn drop_external_bodies(Program { module, functions }: &mut Program, _: &Options) {
    let is_external = |global: &Global| global.linkage == Linkage::AvailableExternally;
    functions.retain(|function| !is_external(&module.globals[function.id]));
    for global in module
        .globals
        .values_mut()
        .filter(|global| is_external(global))
    {
        match &mut global.kind {
            GlobalKind::Function {
                defined,
                personality,
                ..
            } => {
                (*defined, *personality) = (false, None);
            }
            GlobalKind::Variable { initializer, .. } => *initializer = None,
            _ => continue,
        }
        (global.linkage, global.comdat) = (Linkage::External, None);
        global.attachments.clear();
    }
}
