//! What a loop costs: as it is, and as a draft of its vector form.

use rcc_analysis::Fusion;
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::widen::{Site, State, widen};
use super::{Candidate, Stage};

/// A register too few costs a store and a load.
const SPILL_COST: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Price {
    /// Of each round of the loop.
    pub round: u32,
    /// Of what comes before and after it.
    pub once: u32,
    /// The vector registers that it needs.
    pub registers: u32,
    /// Those among them that each further copy of the body needs again.
    pub accumulators: u32,
}

/// The cost of one iteration. A conditional block is taken to run half of the time.
pub(super) fn scalar_price(function: &Function, candidate: &Candidate) -> f32 {
    let body = &candidate.body;
    let of_block = |&block: &Block| {
        let costs = function
            .insts(block)
            .map(|inst| candidate.unit.cost(function, inst));
        let guess = if body.forks(function, block) {
            candidate.unit.branch_penalty()
        } else {
            0
        };
        (costs.sum::<u32>() + guess) as f32 * if body.is_conditional(block) { 0.5 } else { 1.0 }
    };
    body.blocks.iter().map(of_block).sum()
}

/// Builds `stage` in the preheader, prices it, and erases it again.
pub(super) fn vector_price(function: &mut Function, candidate: &Candidate, stage: Stage) -> Price {
    let (it, count) = (candidate.body.it, candidate.outset.count);
    let mut builder = Builder::before_end(function, it.preheader);
    let marks = [(); 4].map(|()| builder.intrinsic(Intrinsic::DoNothing, Type::VOID, &[]));
    let site = Site {
        before: marks[1],
        inside: marks[2],
        after: marks[3],
    };
    let start = State::initial(function, candidate);
    let end = widen(function, candidate, stage, site, &start, count);
    let parts = [0, 1, 2].map(|part| {
        let following =
            std::iter::successors(function.next(marks[part]), |&inst| function.next(inst));
        following
            .take_while(|&inst| inst != marks[part + 1])
            .collect::<Vec<Value>>()
    });

    let drafted = || parts.iter().flatten().copied();
    let stores = drafted().filter(|&inst| function.ty(inst) == Type::VOID);
    let roots = stores
        .chain(end.variables)
        .chain(end.results)
        .chain([end.index]);
    let selected = select(function, candidate, &drafted().collect(), roots.collect());
    let [before, inside, after]: [u32; 3] = parts.each_ref().map(|part| {
        part.iter()
            .filter_map(|inst| selected.get(inst))
            .map(|it| it.cost)
            .sum()
    });
    let (registers, accumulators) = pressure(function, candidate, &parts[1], &selected);
    let spills = registers.saturating_sub(candidate.unit.registers());
    let branch = candidate.unit.cost(function, function.terminator(it.latch));
    drafted().chain(marks).for_each(|inst| function.erase(inst));
    Price {
        round: inside + branch + SPILL_COST * spills,
        once: before + after,
        registers,
        accumulators,
    }
}

/// The drafted instructions that `roots` need, as the code generator will see them.
fn select(
    function: &Function,
    candidate: &Candidate,
    drafted: &FxHashSet<Value>,
    mut work: Vec<Value>,
) -> FxHashMap<Value, Fusion> {
    let (unit, mut selected) = (candidate.unit, FxHashMap::default());
    while let Some(inst) = work.pop() {
        if drafted.contains(&inst) && !selected.contains_key(&inst) {
            let alone = || Fusion {
                cost: unit.cost(function, inst),
                inputs: function.operands(inst).collect(),
            };
            let fusion = unit.fusion(function, inst).unwrap_or_else(alone);
            work.extend_from_slice(&fusion.inputs);
            selected.insert(inst, fusion);
        }
    }
    selected
}

/// The most vector registers in use at once, and those that phis take. Invariants count half, as an
/// instruction can often read them from memory or from a scalar register.
fn pressure(
    function: &Function,
    candidate: &Candidate,
    body: &[Value],
    selected: &FxHashMap<Value, Fusion>,
) -> (u32, u32) {
    let registers = |value: &Value| match function.ty(*value) {
        ty if ty.is_vector() && ty.scalar() != Type::I1 && function.op(*value) != Op::Poison => (8
            * candidate.module.types.store_size(ty) as u32)
            .div_ceil(candidate.unit.register_bits()),
        _ => 0,
    };
    let needed = body
        .iter()
        .copied()
        .filter(|inst| selected.contains_key(inst));
    let (phis, steps): (Vec<Value>, Vec<Value>) =
        needed.partition(|&inst| function.op(inst) == Op::Phi);
    let own: FxHashSet<Value> = body.iter().copied().collect();
    let mut live: FxHashSet<Value> = phis.iter().map(|&phi| function.operand(phi, 1)).collect();
    let mut invariants = FxHashSet::default();
    let mut in_use: u32 = live.iter().map(registers).sum();
    let mut most = in_use;
    for inst in steps.iter().rev() {
        if live.remove(inst) {
            in_use -= registers(inst);
        }
        for input in &selected[inst].inputs {
            if !own.contains(input) {
                invariants.insert(*input);
            } else if live.insert(*input) {
                in_use += registers(input);
            }
        }
        most = most.max(in_use);
    }
    (
        most + invariants.iter().map(registers).sum::<u32>() / 2,
        phis.iter().map(registers).sum(),
    )
}
