//! `loop-deletion`: removes loops that have no effect, leave no value behind, and are sure to end.

use rcc_analysis::{Loop, ScalarEvolution};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::lcssa::find_escapes;
use super::{SimpleLoop, exit_test, is_effect_free, move_hints, while_loops_vanish};
use crate::Context;

/// The most that it may cost to work out which exit a loop would take.
const MAX_COST: u32 = 40;

enum Plan {
    /// Goes straight to where this exit leads, since all exits are alike.
    Skip(Edge),
    /// Runs the first iteration up to this exit, whose predecessors now test if they would be taken.
    LeaveAt(Edge),
}

pub fn delete_loops(function: &mut Function, cx: &mut Context) {
    while_loops_vanish(function, cx, |function, cx, forest, mut loops| {
        loops.retain(|it| {
            let mut inner_blocks = forest.loops.blocks(it.id)[1..].iter();
            forest
                .loops
                .insts(function, it.id)
                .all(|inst| is_effect_free(cx.module, function, inst))
                && !inner_blocks.any(|&block| forest.loops.starts_cycle(function, block))
        });
        if loops.is_empty() {
            return;
        }
        let mut evolution = forest.evolution(cx.module, function);

        let is_unused = unused_loops(&evolution);
        let plan = |it: SimpleLoop| Some((it, plan(&mut evolution, cx, &it)?));
        let plans: Vec<_> = loops
            .into_iter()
            .filter(|it| is_unused(it.id))
            .filter_map(plan)
            .collect();

        for (it, plan) in plans {
            let start = function.terminator(it.preheader);
            crate::variables::lose_assigned(function, forest.loops.blocks(it.id), start);
            apply(function, &it, plan);
        }
    });
}

fn unused_loops(evolution: &ScalarEvolution) -> impl Fn(Loop) -> bool + use<> {
    let (function, loops) = (&*evolution.function, evolution.loops);
    let escapes = find_escapes(function, loops).into_iter();
    let used: FxHashSet<Loop> = escapes
        .filter_map(|escape| loops.loop_of(function.block_of(escape.value)?))
        .collect();
    move |id| !used.contains(&id)
}

fn plan(evolution: &mut ScalarEvolution, cx: &Context, it: &SimpleLoop) -> Option<Plan> {
    let counts = evolution.counts(it.id);
    let function = &*evolution.function;
    let exits: Vec<Edge> = evolution.loops.exits(function, it.id).collect();
    let target = |exit: &Edge| function.successors(exit.block)[exit.index as usize];
    let first = target(exits.first()?);
    let is_like_first = |edge: Edge| {
        let agrees = |phi| {
            function.operand(phi, edge.index as usize)
                == function.operand(phi, first.index as usize)
        };
        edge.block == first.block && function.phis(edge.block).all(agrees)
    };
    let ends = counts.max.is_some()
        || cx.has(FunctionFlags::MUSTPROGRESS)
        || it.hint(cx.module, function, "mustprogress").is_some();
    if exits.iter().map(target).all(is_like_first) {
        return ends.then_some(Plan::Skip(exits[0]));
    }
    let total = counts.exact.filter(|&total| {
        evolution
            .expansion_cost(total)
            .is_some_and(|cost| cost <= MAX_COST)
    })?;
    let (last, earlier) = exits.split_last()?;
    let test = |(exit, (_, count)): (&Edge, &(Block, rcc_analysis::Count))| {
        exit_test(function, evolution.loops, it.id, exit.block)?;
        Some((
            *exit,
            count
                .exact
                .filter(|&count| evolution.expansion_cost(count).is_some())?,
        ))
    };
    let tests: Vec<_> = earlier
        .iter()
        .zip(&counts.exits)
        .map(test)
        .collect::<Option<_>>()?;
    // The exit that is taken is the first whose count is the loop's.
    let end = function.terminator(it.preheader);
    for (exit, count) in tests {
        let count = evolution.resize(count, evolution.bits(total), false);
        let [count, total] = [count, total].map(|scev| evolution.expand(scev, end));
        let predicate = [IntPredicate::Eq, IntPredicate::Ne][exit.index as usize];
        let condition = Builder::before(evolution.function, end).icmp(predicate, count, total);
        evolution
            .function
            .set_operand(evolution.function.terminator(exit.block), 0, condition);
    }
    Some(Plan::LeaveAt(*last))
}

fn apply(function: &mut Function, it: &SimpleLoop, plan: Plan) {
    move_hints(function, function.terminator(it.latch), None);
    match plan {
        Plan::LeaveAt(exit) => function.keep_only_successor(exit.block, exit.index as usize),
        Plan::Skip(exit) => {
            let edge = function.successors(exit.block)[exit.index as usize];
            function.redirect_edge(it.preheader, 0, edge.block);
            for phi in function.phis(edge.block).collect::<Vec<_>>() {
                function.push_operand(phi, function.operand(phi, edge.index as usize));
            }
        }
    }
}
