//! Computes the values that a loop leaves behind from its count.

use rcc_analysis::{Loop, ScalarEvolution, Scev};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::loops::lcssa::{Escape, find_escapes};
use crate::loops::{SimpleLoop, is_effect_free};

/// What a formula may cost if it lets the whole loop go. Otherwise it must be free.
const MAX_COST_TO_DELETE: u32 = 100;

pub(super) fn replace_exit_values(evolution: &mut ScalarEvolution, loops: &[SimpleLoop]) {
    let mut escapes: FxHashMap<Loop, Vec<Escape>> = FxHashMap::default();
    for escape in find_escapes(evolution.function, evolution.loops) {
        escapes.entry(escape.left).or_default().push(escape);
    }
    for it in loops {
        if let Some(escapes) = escapes.get(&it.id)
            && evolution.counts(it.id).exact.is_some()
        {
            replace(evolution, it, escapes);
        }
    }
}

fn replace(evolution: &mut ScalarEvolution, it: &SimpleLoop, escapes: &[Escape]) {
    let formulas: Vec<_> = escapes
        .iter()
        .map(|escape| Formula::new(evolution, it.id, escape.value))
        .collect();
    let (module, function) = (evolution.module, &*evolution.function);
    let is_affordable =
        |formula: &Option<Formula>| formula.is_some_and(|it| it.cost <= MAX_COST_TO_DELETE);
    let frees_loop = formulas.iter().all(is_affordable)
        && evolution
            .loops
            .insts(function, it.id)
            .all(|inst| is_effect_free(module, function, inst));
    let end = function.terminator(it.preheader);
    let mut pointers: FxHashMap<Value, Value> = FxHashMap::default();
    for (escape, formula) in escapes.iter().zip(formulas) {
        let value = match formula.filter(|formula| frees_loop || formula.cost == 0) {
            Some(Formula {
                scev,
                base: Some(base),
                ..
            }) => *pointers
                .entry(escape.value)
                .or_insert_with(|| evolution.expand_pointer(scev, base, end)),
            Some(Formula { scev, .. }) => evolution.expand(scev, end),
            None => continue,
        };
        evolution
            .function
            .set_operand(escape.user, escape.index, value);
    }
}

#[derive(Clone, Copy)]
struct Formula {
    scev: Scev,
    /// For a pointer, the one that it derives from.
    base: Option<Value>,
    cost: u32,
}

impl Formula {
    fn new(evolution: &mut ScalarEvolution, id: Loop, value: Value) -> Option<Self> {
        let scev = evolution.exit_value(value, id)?;
        if !evolution.function.ty(value).is_pointer() {
            let cost = evolution.expansion_cost(scev)?;
            return Some(Formula {
                scev,
                base: None,
                cost,
            });
        }
        let base = evolution.base_pointer(value, id)?;
        let cost = evolution.pointer_cost(scev, base, id)?;
        Some(Formula {
            scev,
            base: Some(base),
            cost,
        })
    }
}
