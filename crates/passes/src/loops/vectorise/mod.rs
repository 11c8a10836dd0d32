//! `loop-vectorize`: makes an innermost loop do several iterations at once, one in each lane.
//!
//! The vector loop runs the body's instructions in their order, each for all lanes, with masks in
//! place of branches. The old loop stays for the iterations that are left over, and for the runs in
//! which a check of the pointers fails.
//!
//! - [`body`] finds whether the loop has a form that can be widened, the cheapest questions first.
//! - [`accesses`], [`hazards`] and [`groups`] describe its memory, and [`checks`] holds what can be
//!   known only at run time.
//! - [`recipes`] picks the narrowest lanes for each operation.
//! - [`widen`] builds the vector instructions. [`choose`] has it draft them for each number of lanes
//!   and prices the drafts, so that the cost model sees the very code that will run.
//! - [`skeleton`] builds the control flow around them.

mod accesses;
mod body;
mod checks;
mod choose;
mod counters;
mod groups;
mod hazards;
mod hints;
mod price;
mod recipes;
mod skeleton;
mod widen;

use rcc_analysis::{Aliases, Loop, Loops, ScalarEvolution, VectorUnit};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::{Forest, SimpleLoop};
use crate::{Context, Level};
use accesses::Memory;
use body::Body;
use checks::Checks;
use counters::Outset;
use hazards::Hazards;
use hints::Hints;
use recipes::Recipes;

/// The error says why the loop stays as it is.
type Verdict<T> = std::result::Result<T, &'static str>;

fn require(holds: bool, refusal: &'static str) -> Verdict<()> {
    holds.then_some(()).ok_or(refusal)
}

/// All that is known of a loop that may be vectorised.
struct Candidate<'a> {
    module: &'a Module,
    unit: &'a dyn VectorUnit,
    body: Body,
    memory: Memory,
    recipes: Recipes,
    outset: Outset,
}

/// One vector loop.
#[derive(Clone, Copy)]
struct Stage {
    lanes: u32,
    /// How many vectors' worth of iterations it does between two tests.
    copies: u32,
    /// Whether it runs to the very end, with the lanes past that switched off.
    is_folded: bool,
}

impl Stage {
    fn step(self) -> u32 {
        self.lanes * self.copies
    }
}

struct Plan<'a> {
    candidate: Candidate<'a>,
    /// Each takes up where the one before stopped, with a smaller step.
    stages: Vec<Stage>,
    /// An instruction in the preheader that says whether the vector loops may run.
    permission: Option<Value>,
}

pub fn vectorise_loops(function: &mut Function, cx: &mut Context) {
    let is_forbidden = cx.has(FunctionFlags::NOIMPLICITFLOAT | FunctionFlags::STRICTFP);
    let unit = cx.target.vector_unit().filter(|_| !is_forbidden);
    if unit.is_none() && !cx.wants_remarks {
        return;
    }
    let Some(forest) = Forest::simplified(function, cx) else {
        return;
    };

    let aliases = Aliases::new(cx.module);
    let mut evolution = forest.evolution(cx.module, function);
    let mut plans = Vec::new();
    for id in forest
        .loops
        .all()
        .filter(|&id| forest.loops.height(id) == 0)
    {
        let verdict = unit
            .ok_or("the function may use no vector instructions")
            .and_then(|unit| plan(&mut evolution, &aliases, cx, unit, id));
        if cx.wants_remarks {
            remark(evolution.function, cx, &forest.loops, id, &verdict);
        }
        plans.extend(verdict);
    }
    if !plans.is_empty() {
        apply(function, &forest.loops, &plans);
        function.remove_dead_instructions(cx.module);
    }
}

fn plan<'a>(
    evolution: &mut ScalarEvolution,
    aliases: &Aliases,
    cx: &Context<'a>,
    unit: &'a dyn VectorUnit,
    id: Loop,
) -> Verdict<Plan<'a>> {
    let it = SimpleLoop::new(evolution.function, evolution.loops, id)
        .ok_or("it has no single entry and back edge")?;
    let hints = Hints::new(cx.module, evolution.function, &it)?;
    let is_tiny = cx.level == Level::Oz || cx.has(FunctionFlags::MINSIZE);
    require(hints.is_forced || !is_tiny, "the code is to be small")?;
    let mut checks = Checks::default();
    let body = Body::new(evolution, it, unit, &hints, &mut checks)?;
    let mut memory = Memory::new(evolution, &body, &mut checks)?;
    let hazards = Hazards::new(evolution, aliases, &hints, &body, &mut memory)?;
    let limits = choose::Limits {
        lanes: hazards.max_lanes,
        checks: hazards
            .checks(evolution, &body, &memory, 2, checks.clone())?
            .len(),
        for_size: cx.optimises_size() && !hints.is_forced,
    };
    require(
        !limits.for_size || limits.checks == 0,
        "checks at run time would make the code larger",
    )?;
    let candidate = Candidate {
        module: cx.module,
        unit,
        recipes: recipes::find_recipes(evolution, &body, &memory),
        outset: Outset::new(evolution, &body, &memory)?,
        body,
        memory,
    };
    let stages = choose::choose(evolution.function, &candidate, &hints, &limits)?;
    let Candidate { body, memory, .. } = &candidate;
    let checks = hazards.checks(evolution, body, memory, stages[0].lanes, checks)?;
    Ok(Plan {
        permission: checks.expand(evolution, &it),
        candidate,
        stages,
    })
}

fn apply(function: &mut Function, loops: &Loops, plans: &[Plan]) {
    let mut merged: FxHashMap<Value, (Value, Loop)> = FxHashMap::default();
    for plan in plans {
        let id = plan.candidate.body.it.id;
        let start = function.terminator(plan.candidate.body.it.preheader);
        crate::variables::lose_assigned(function, loops.blocks(id), start);
        let results = skeleton::build(function, plan).into_iter();
        merged.extend(results.map(|(value, phi)| (value, (phi, id))));
    }
    // This comes last, because one loop's plan may hold the results of another.
    if !merged.is_empty() {
        for user in function.all_insts().collect::<Vec<_>>() {
            let block = function.block_of(user).unwrap_or_default();
            for index in 0..function.operand_count(user) {
                if let Some(&(phi, id)) = merged.get(&function.operand(user, index))
                    && user != phi
                    && !loops.contains(id, block)
                {
                    function.set_operand(user, index, phi);
                }
            }
        }
    }
    function.remove_unreachable_blocks();
}

fn remark(function: &Function, cx: &mut Context, loops: &Loops, id: Loop, verdict: &Verdict<Plan>) {
    let text = match verdict.as_ref().map(|plan| plan.stages[0]) {
        Ok(Stage {
            lanes,
            is_folded: true,
            ..
        }) => {
            format!("loop vectorised: {lanes} lanes, with a folded tail")
        }
        Ok(Stage {
            lanes, copies: 1, ..
        }) => format!("loop vectorised: {lanes} lanes"),
        Ok(Stage { lanes, copies, .. }) => {
            format!("loop vectorised: {lanes} lanes, interleaved {copies} times")
        }
        Err(reason) => format!("loop not vectorised: {reason}"),
    };
    // The branch back stands at the loop's own line.
    let latch = loops.latch(function, id).map(|edge| edge.block);
    let places = latch.map(|block| function.terminator(block)).into_iter();
    let mut locations = places
        .chain(loops.insts(function, id))
        .map(|inst| function.location(inst));
    let location = locations.find_map(LocationId::get);
    cx.remark(location.map(|id| &function.locations[id]), &text);
}
