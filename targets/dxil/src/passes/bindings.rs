//! `dxil-resource-implicit-binding`: gives each resource without registers the lowest that are free.
//!
//! As with DXC, only resources that are still in use take up registers.

use std::collections::BTreeMap;

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::emit::{self, Emitter};
use crate::resource::{Binding, Class, Resource};

/// The first and last registers that are taken in each space of each class.
type Taken = FxHashMap<(Class, u32), BTreeMap<u32, u32>>;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    let (mut taken, mut implicit) = (Taken::default(), Vec::new());
    for inst in function.all_insts() {
        let Some(binding) = Binding::of(module, function, inst)? else {
            continue;
        };
        let class = Resource::new(&module.types, binding.handle)?.class;
        let ranges = taken.entry((class, binding.space)).or_default();
        if binding.is_implicit {
            implicit.push((binding, class));
        } else {
            ranges.insert(binding.first, binding.last());
        }
    }
    implicit.sort_by_key(|(binding, _)| binding.first);
    let mut registers = FxHashMap::default();
    for (binding, class) in implicit {
        if let std::collections::hash_map::Entry::Vacant(entry) = registers.entry(binding) {
            let ranges = taken.entry((class, binding.space)).or_default();
            entry.insert(allocate(ranges, binding).ok_or_else(|| {
                let (letter, space) = (class.letter(), binding.space);
                Error::new(format!("no '{letter}' registers are free in space {space}"))
            })?);
        }
    }
    emit::rewrite(module, function, |e: &Emitter, inst| {
        let binding = Binding::of(module, &e.function(), inst)?;
        let Some(&first) = binding.and_then(|binding| registers.get(&binding)) else {
            return Ok(None);
        };
        let mut arguments = e.operands(inst);
        (arguments[0], arguments[1]) = (arguments[1], e.word(first));
        e.dx("resource.handlefrombinding", e.ty(inst), &arguments)
            .map(Some)
    })
}

fn allocate(ranges: &mut BTreeMap<u32, u32>, binding: Binding) -> Option<u32> {
    let last = |first| Binding { first, ..binding }.last();
    let mut first = 0;
    for (&start, &end) in ranges.iter() {
        if last(first) < start {
            break;
        }
        first = first.max(end.checked_add(1)?);
    }
    ranges.insert(first, last(first));
    Some(first)
}
