//! Simplifies the local variables whose every access is in sight: one that is never changed becomes
//! a constant, and the stores to one that is never read are removed.

use rcc_analysis::underlying_object;
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::may_change;
use crate::Options;

#[derive(Clone, Default)]
struct Accesses {
    /// Its address is used for something other than plain loads, stores and copies.
    escapes: bool,
    is_read: bool,
    is_changed: bool,
    /// Each write, with the index of its function.
    writes: Vec<(usize, Value)>,
}

pub fn run(program: &mut Program, options: &Options) {
    let mut accesses = find_accesses(program, options.threads);
    let Program { module, functions } = program;
    for id in module.globals.keys() {
        let Accesses {
            escapes,
            is_read,
            is_changed,
            writes,
        } = std::mem::take(&mut accesses[id]);
        if escapes || !is_candidate(&module.globals[id]) || is_read && is_changed {
            continue;
        }
        for (index, write) in writes {
            functions[index].erase_with_operands(module, write);
        }
        if let GlobalKind::Variable {
            constant,
            initializer,
            ty,
            ..
        } = &mut module.globals[id].kind
        {
            // As a constant, a large block of zeros would take room in the file.
            const MAX_ZERO_BYTES: u64 = 1 << 12;
            let is_blank = initializer
                .as_ref()
                .is_some_and(|x| x.is_zero() || x.is_undefined());
            *constant = is_read && (!is_blank || module.types.size(*ty) <= MAX_ZERO_BYTES);
        }
    }
}

fn is_candidate(global: &Global) -> bool {
    let is_plain = matches!(
        global.kind,
        GlobalKind::Variable {
            constant: false,
            externally_initialized: false,
            ..
        }
    );
    is_plain
        && global.linkage.is_local()
        && global.section.is_none()
        && global.thread_local.is_none()
}

fn find_accesses(
    Program { module, functions }: &Program,
    threads: &Threads,
) -> SecondaryMap<GlobalId, Accesses> {
    let mut accesses: SecondaryMap<GlobalId, Accesses> = SecondaryMap::new();
    for constant in module
        .globals
        .values()
        .filter_map(Global::defining_constant)
    {
        constant.for_each_global(&mut |id| accesses[id].escapes = true);
    }
    let in_function = |(index, function)| accesses_in(module, index, function);
    for (id, found) in threads
        .map(functions.iter().enumerate(), in_function)
        .into_iter()
        .flatten()
    {
        let all = &mut accesses[id];
        all.escapes |= found.escapes;
        all.is_read |= found.is_read;
        all.is_changed |= found.is_changed;
        all.writes.extend(found.writes);
    }
    accesses
}

fn accesses_in(
    module: &Module,
    index: usize,
    function: &Function,
) -> FxHashMap<GlobalId, Accesses> {
    let mut accesses: FxHashMap<GlobalId, Accesses> = FxHashMap::default();
    let mut mentions_candidate = false;
    for value in (0..function.value_count()).map(Value::new) {
        match function.op(value) {
            Op::Global { id, .. } => mentions_candidate |= is_candidate(&module.globals[id]),
            Op::Constant(id) if function.use_count(value) > 0 => {
                function
                    .constant_data(id)
                    .for_each_global(&mut |id| accesses.entry(id).or_default().escapes = true);
            }
            _ => {}
        }
    }
    if mentions_candidate {
        note_accesses(module, index, function, &mut accesses);
    }
    accesses
}

fn note_accesses(
    module: &Module,
    index: usize,
    function: &Function,
    accesses: &mut FxHashMap<GlobalId, Accesses>,
) {
    use Intrinsic::{Memcpy, Memmove, Memset};
    let object = |pointer| function.op(underlying_object(function, pointer));
    let is_fixed = !may_change(module, function);
    for inst in function.all_insts() {
        for (position, operand) in function.operands(inst).enumerate() {
            let Op::Global { id, .. } = object(operand) else {
                continue;
            };
            let found = accesses.entry(id).or_default();
            match (function.op(inst), position) {
                _ if is_fixed || function.is_volatile(inst) => found.escapes = true,
                // The search for the object has a limit, past which the address is lost from sight.
                (Op::Address { .. }, 0) if matches!(object(inst), Op::Global { .. }) => {}
                (Op::Load(access), 0) if access.is_plain() => found.is_read = true,
                (Op::Intrinsic(Memcpy | Memmove, _), 1) => found.is_read = true,
                (Op::Store(access), 0) if access.is_plain() => {
                    found.is_changed |= !stores_initial_value(module, function, inst);
                    found.writes.push((index, inst));
                }
                (Op::Intrinsic(Memcpy | Memmove | Memset, _), 0) => {
                    found.is_changed = true;
                    found.writes.push((index, inst));
                }
                (Op::ICmp(_), _) => {}
                _ => found.escapes = true,
            }
        }
    }
}

fn stores_initial_value(module: &Module, function: &Function, store: Value) -> bool {
    let [address, value] = function.leading_operands(store);
    let (Op::Global { id, offset: 0 }, Some(stored)) =
        (function.op(address), function.as_constant(value))
    else {
        return false;
    };
    module.globals[id].defining_constant() == Some(&stored)
}
