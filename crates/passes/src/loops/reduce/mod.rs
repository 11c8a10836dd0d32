//! `loop-reduce`: strength reduction, the last loop pass before code generation.
//!
//! An address that the target cannot form in the access itself is rebuilt on an induction, and a
//! counter that then only counts gives way to an induction that is needed anyway. It changes only
//! innermost loops without calls, and only while registers are to spare.

mod addresses;
mod counters;

use rcc_analysis::{Loop, Loops};
use rcc_ir::*;

use super::{Forest, SimpleLoop};
use crate::Context;

const MAX_INSTRUCTIONS: usize = 400;

pub fn reduce_strength(function: &mut Function, cx: &mut Context) {
    let Some(forest) = Forest::new(function, cx) else {
        return;
    };
    add_preheaders(function, &forest.loops, is_candidate);
    let Some(forest) = Forest::new(function, cx) else {
        return;
    };
    let mut loops: Vec<SimpleLoop> = forest.at_height(function, 0);
    loops.retain(|it| is_candidate(function, &forest.loops, it.id));
    for step in [addresses::reduce_addresses, counters::replace_counter] {
        let before = function.versions();
        let mut evolution = forest.evolution(cx.module, function);
        for it in &loops {
            step(&mut evolution, cx.target, it);
        }
        if function.versions() != before {
            function.remove_dead_instructions(cx.module);
        }
    }
}

/// Gives preheaders to the loops that are `wanted` alone, so that the rest of the code stays as it was.
pub fn add_preheaders(
    function: &mut Function,
    loops: &Loops,
    wanted: fn(&Function, &Loops, Loop) -> bool,
) {
    for id in loops.all() {
        if wanted(function, loops, id)
            && let Some(entry) = loops.entry(function, id)
            && function.op(function.terminator(entry.block)) == Op::Branch
        {
            let edge = function.predecessors(loops.header(id))[entry.index as usize];
            function.split_edge(edge.block, edge.index as usize);
        }
    }
}

fn is_candidate(function: &Function, loops: &Loops, id: Loop) -> bool {
    let is_plain =
        |(count, inst)| count < MAX_INSTRUCTIONS && function.op(inst).signature().is_none();
    loops.height(id) == 0
        && loops.latch(function, id).is_some()
        && loops.insts(function, id).enumerate().all(is_plain)
}

/// Which operand is an address that the instruction's own address mode could form, and what is there.
fn address_operand(function: &Function, inst: Value) -> Option<(usize, Type)> {
    match function.op(inst) {
        Op::Intrinsic(Intrinsic::MaskedLoad, _) => Some((0, function.ty(inst))),
        Op::Intrinsic(Intrinsic::MaskedStore, _) => {
            Some((1, function.ty(function.operand(inst, 0))))
        }
        Op::Intrinsic(Intrinsic::Target(own), _) if matches!(own.effects, Effects::Memory(_)) => {
            function
                .ty(function.operands(inst).next()?)
                .is_pointer()
                .then_some((0, Type::VOID))
        }
        _ => Some((0, access_type(function, inst)?)),
    }
}

/// The type that a load or store accesses.
fn access_type(function: &Function, inst: Value) -> Option<Type> {
    match function.op(inst) {
        Op::Load(_) => Some(function.ty(inst)),
        Op::Store(_) => Some(function.ty(function.operand(inst, 1))),
        _ => None,
    }
}
