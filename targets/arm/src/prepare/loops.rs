//! Gives each counted innermost loop a count of its own, which emission makes a low-overhead loop.

use rcc_analysis::{Loop, Loops, ScalarEvolution, Scev};
use rcc_ir::{Block, Builder, Effects, Function, IntPredicate, Op, Type, Value};
use rcc_passes::Context;

use super::{Callee, tails};

/// The most that the count may cost to compute before the loop.
const MOST_COST: u32 = 8;
/// A longer loop gains too little to give up a register for, and its end may not reach its start.
const MOST_INSTRUCTIONS: usize = 600;

/// A loop that is entered from one block, and goes round by one branch that may also leave it.
pub(super) struct Counted {
    pub id: Loop,
    /// The jump into the loop.
    pub entry: Value,
    pub latch: Block,
    /// The branch that ends the latch, and whether it goes round if its condition holds.
    pub branch: Value,
    pub repeats_if: bool,
}

impl Counted {
    fn new(function: &Function, loops: &Loops, id: Loop) -> Option<Self> {
        let latch = loops.latch(function, id)?.block;
        let branch =
            Some(function.terminator(latch)).filter(|&it| function.op(it) == Op::Branch)?;
        let stays = [0, 1].map(|index| loops.contains(id, function.successor(latch, index)));
        (stays[0] != stays[1]).then_some(Counted {
            id,
            entry: function.terminator(loops.preheader(function, id)?),
            latch,
            branch,
            repeats_if: stays[0],
        })
    }

    /// A new phi that is `start` at first, and after that what `step` makes of it.
    pub fn add_variable(
        &self,
        function: &mut Function,
        start: Value,
        step: impl FnOnce(&mut Function, Value) -> Value,
    ) -> (Value, Value) {
        let header = function.successor(self.latch, usize::from(!self.repeats_if));
        let phi = function.create(Op::Phi, Type::I32, &[start, start]);
        function.prepend(phi, header);
        let next = step(function, phi);
        let from_latch = usize::from(function.predecessors(header)[1].block == self.latch);
        function.set_operand(phi, from_latch, next);
        (phi, next)
    }
}

/// A call would overwrite the count.
fn is_candidate(function: &Function, loops: &Loops, id: Loop) -> bool {
    use rcc_ir::Intrinsic::{Memcpy, Memmove, Memset};
    let is_plain = |(count, inst): (usize, Value)| {
        let op = function.op(inst);
        count < MOST_INSTRUCTIONS
            && op.signature().is_none()
            && !matches!(op, Op::Intrinsic(Memcpy | Memmove | Memset, _) if !function.op(function.operand(inst, 2)).is_constant())
    };
    loops.height(id) == 0 && loops.insts(function, id).enumerate().all(is_plain)
}

pub(super) fn count_loops(
    function: &mut Function,
    context: &mut Context,
    has_vectors: bool,
) -> Option<()> {
    let (module, for_size) = (context.module, context.optimises_size());
    (function.block_count() > 1 && (has_vectors || !for_size)).then_some(())?;
    rcc_passes::add_preheaders(function, &context.loops(function), is_candidate);
    let (loops, dominators) = (context.loops(function), context.dominators(function));
    let candidates = loops.all().filter(|&id| is_candidate(function, &loops, id));
    let candidates: Vec<Counted> = candidates
        .filter_map(|id| Counted::new(function, &loops, id))
        .collect();
    candidates.first()?;
    let step = Callee::new(module, "loop.step", Effects::Pure)?;
    let mut evolution = ScalarEvolution::new(module, function, &loops, &dominators);
    // Every count is found before any loop is changed, as one may depend on where another ended.
    let counts: Vec<Option<Value>> = candidates
        .iter()
        .map(|it| {
            let with_tail = has_vectors
                .then(|| tails::count_elements(&mut evolution, it))
                .flatten();
            with_tail.or_else(|| (!for_size).then(|| count_iterations(&mut evolution, it))?)
        })
        .collect();
    for (it, count) in candidates.iter().zip(counts) {
        let Some(count) = count else { continue };
        let (_, next) = it.add_variable(function, count, |function, phi| {
            step.call(function, it.branch, Type::I32, &[phi])
        });
        let predicate = if it.repeats_if {
            IntPredicate::Ne
        } else {
            IntPredicate::Eq
        };
        let zero = function.zero(Type::I32);
        let condition = Builder::before(function, it.branch).icmp(predicate, next, zero);
        function.set_operand(it.branch, 0, condition);
    }
    Some(())
}

/// How often the latch runs, if that is never zero and fits a register.
pub(super) fn iterations(evolution: &mut ScalarEvolution, it: &Counted) -> Option<Scev> {
    let counts = evolution.counts(it.id);
    let (_, count) = *counts.exits.iter().find(|exit| exit.0 == it.latch)?;
    let fits = count.max.is_some_and(|max| max < u32::MAX.into());
    let exact = count
        .exact
        .filter(|&exact| fits || evolution.bits(exact) <= 32)?;
    (fits || counts.exits.len() == 1 && walks_memory(evolution, it)).then_some(())?;
    let exact = evolution.resize(exact, 32, false);
    Some(evolution.offset(exact, 1))
}

/// Whether each iteration accesses an address a constant step on. Such a loop cannot run 2³² times,
/// since it would reach every page.
fn walks_memory(evolution: &mut ScalarEvolution, it: &Counted) -> bool {
    let (function, loops) = (&*evolution.function, evolution.loops);
    let runs_each_time = |inst: Value| {
        function
            .block_of(inst)
            .is_some_and(|block| evolution.dominators.dominates(block, it.latch))
    };
    let accesses = loops.insts(function, it.id).filter(|&inst| {
        matches!(function.op(inst), Op::Load(_) | Op::Store(_)) && runs_each_time(inst)
    });
    let addresses: Vec<Value> = accesses.map(|inst| function.operand(inst, 0)).collect();
    addresses.into_iter().any(|address| {
        let step = evolution
            .of(address)
            .and_then(|scev| evolution.as_signed(evolution.as_affine(scev, it.id)?.step));
        step.is_some_and(|step| (1..=256).contains(&step.unsigned_abs()))
    })
}

fn count_iterations(evolution: &mut ScalarEvolution, it: &Counted) -> Option<Value> {
    let count = iterations(evolution, it)?;
    (evolution.expansion_cost(count)? <= MOST_COST).then(|| evolution.expand(count, it.entry))
}
