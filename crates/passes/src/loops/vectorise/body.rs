//! The form of a loop: its instructions, its count, and what it carries from one iteration to the
//! next.

use rcc_analysis::{
    Describer, Descriptor, Induction, Loops, Narrowing, Reduction, ReductionKind, ScalarEvolution,
    Scev, VectorUnit,
};
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checks, Hints, Verdict, require};
use crate::loops::{SimpleLoop, exit_test};

const MAX_BLOCKS: usize = 32;
const MAX_INSTRUCTIONS: usize = 600;
const MAX_CASES: usize = 8;

pub(super) struct Body {
    pub it: SimpleLoop,
    /// Each comes after its predecessors, but for the back edge.
    pub blocks: Vec<Block>,
    /// The blocks that some iterations skip.
    conditional: Vec<Block>,
    /// The instructions, each after its operands. A recurrence's phi comes after the value that it
    /// lags behind.
    pub order: Vec<Value>,
    pub variables: Vec<Variable>,
    /// The latch's successor that leaves the loop, if there is no other way out. If there is, the
    /// vector loop stops short of the last iteration, and so takes no exit.
    pub only_exit: Option<usize>,
    /// The values that are used after that exit.
    pub results: Vec<Value>,
    /// How often the back edge is taken, in the type of an index.
    pub count: Scev,
    pub max_count: u64,
}

/// A phi of the header.
pub(super) struct Variable {
    pub phi: Value,
    pub start: Value,
    pub next: Value,
    pub kind: Kind,
}

pub(super) enum Kind {
    Induction(Induction),
    Reduction(Reduction, Method),
    /// It holds what `next` was one iteration ago.
    Recurrence,
}

/// How a reduction is kept while the vector loop runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Each lane has a result of its own, and they are combined after the loop.
    Lanes,
    /// As one scalar, to which each vector is added.
    Sum,
    /// Each lane notes whether, or in which iteration, the value was last replaced.
    Marks,
}

impl Body {
    pub fn new(
        evolution: &mut ScalarEvolution,
        it: SimpleLoop,
        unit: &dyn VectorUnit,
        hints: &Hints,
        checks: &mut Checks,
    ) -> Verdict<Self> {
        let (loops, dominators) = (evolution.loops, evolution.dominators);
        check_instructions(evolution.function, loops, &it)?;
        let (count, max_count) = count(evolution, &it)?;
        let variables = variables(evolution, &it, unit, hints)?;
        for variable in &variables {
            assume_narrow_start(evolution, &it, variable, checks)?;
        }
        let function = &*evolution.function;
        let only_exit = exit_test(function, loops, it.id, it.latch)
            .filter(|_| loops.exits(function, it.id).count() == 1)
            .map(|(_, exit)| exit);
        let blocks = loops.blocks(it.id).to_vec();
        let is_skipped = |&block: &Block| !dominators.dominates(block, it.latch);
        let order = schedule(function, loops, &it, &variables)?;
        Ok(Body {
            it,
            conditional: blocks.iter().copied().filter(is_skipped).collect(),
            blocks,
            results: only_exit.map_or_else(Vec::new, |_| used_outside(function, &order)),
            order,
            variables,
            only_exit,
            count,
            max_count,
        })
    }

    pub fn is_conditional(&self, block: Block) -> bool {
        self.conditional.contains(&block)
    }

    pub fn defines(&self, function: &Function, value: Value) -> bool {
        function
            .block_of(value)
            .is_some_and(|block| self.blocks.contains(&block))
    }

    /// Whether the terminator of `block` chooses between places within one iteration.
    pub fn forks(&self, function: &Function, block: Block) -> bool {
        let edges = function.successors(block).iter();
        edges
            .filter(|edge| self.blocks[1..].contains(&edge.block))
            .count()
            > 1
    }

    pub fn variable(&self, phi: Value) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.phi == phi)
    }

    pub fn reductions(&self) -> impl Iterator<Item = (&Variable, &Reduction, Method)> {
        self.variables
            .iter()
            .filter_map(|variable| match &variable.kind {
                Kind::Reduction(reduction, method) => Some((variable, reduction, *method)),
                _ => None,
            })
    }

    /// The reduction that `inst` is a part of.
    pub fn reduction_of(&self, inst: Value) -> Option<(&Variable, &Reduction, Method)> {
        self.reductions()
            .find(|(_, reduction, _)| reduction.members.contains(&inst))
    }

    /// The variable that gives `result` after the loop, with no need to look at the last lane.
    pub fn source_of(&self, result: Value) -> Option<&Variable> {
        self.variables.iter().find(|variable| match variable.kind {
            Kind::Induction(_) => result == variable.phi || result == variable.next,
            Kind::Reduction(..) => result == variable.next,
            Kind::Recurrence => false,
        })
    }
}

impl Variable {
    /// How an induction is cut to fewer bits, and whether its step is added after that.
    pub fn narrowing(&self, function: &Function) -> Option<(Narrowing, bool)> {
        let Kind::Induction(Induction::Integer { narrow, .. }) = self.kind else {
            return None;
        };
        let steps_last = matches!(
            function.op(self.next),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub)
        );
        Some((narrow?, steps_last))
    }
}

fn check_instructions(function: &Function, loops: &Loops, it: &SimpleLoop) -> Verdict<()> {
    let blocks = loops.blocks(it.id);
    require(blocks.len() <= MAX_BLOCKS, "it has too many branches")?;
    for (count, inst) in loops.insts(function, it.id).enumerate() {
        require(count < MAX_INSTRUCTIONS, "it is too long")?;
        check_instruction(function, inst)?;
    }
    let is_tangled = |&block: &Block| loops.starts_cycle(function, block);
    require(
        !blocks[1..].iter().any(is_tangled),
        "it holds another cycle",
    )
}

fn check_instruction(function: &Function, inst: Value) -> Verdict<()> {
    const NO_FORM: &str = "an operation has no vector form";
    match function.op(inst) {
        Op::Intrinsic(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl, _) => return Ok(()),
        Op::Call(..) | Op::Invoke(_) | Op::CallBr(_) => return Err("it calls a function"),
        Op::Load(access) | Op::Store(access) => {
            require(access.is_plain(), "an access is volatile or atomic")?
        }
        Op::Intrinsic(intrinsic, _) => require(works_by_lane(intrinsic), NO_FORM)?,
        Op::Switch => require(
            function.operand_count(inst) <= 1 + MAX_CASES,
            "a switch has too many cases",
        )?,
        Op::Cast(op) => require(op != CastOp::AddrSpaceCast, NO_FORM)?,
        Op::Phi | Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select => {}
        Op::Freeze | Op::Address { .. } | Op::Jump | Op::Branch => {}
        _ => return Err(NO_FORM),
    }
    let fits_a_lane = |value: Value| {
        use Type as T;
        let ty = function.ty(value);
        matches!(ty, T::PTR | T::I1 | T::I8 | T::I16 | T::I32 | T::I64)
            || matches!(ty, T::F16 | T::F32 | T::F64 | T::VOID)
    };
    require(
        function.operands(inst).chain([inst]).all(fits_a_lane),
        "a value's type cannot be a lane",
    )
}

fn works_by_lane(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Ctpop | Bswap | BitReverse | Abs | Ctlz | Cttz | Fshl | Fshr
    ) || matches!(intrinsic, SMin | SMax | UMin | UMax | SCmp | UCmp)
        || matches!(intrinsic, SAddSat | UAddSat | SSubSat | USubSat)
        || matches!(
            intrinsic,
            Fabs | Sqrt | CopySign | Fma | FMulAdd | IsFpClass
        )
        || matches!(
            intrinsic,
            Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven
        )
        || matches!(
            intrinsic,
            MinNum | MaxNum | Minimum | Maximum | FpToSiSat | FpToUiSat
        )
        || matches!(intrinsic, Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow)
}

fn count(evolution: &mut ScalarEvolution, it: &SimpleLoop) -> Verdict<(Scev, u64)> {
    const UNKNOWN: &str = "the number of iterations is not known when it starts";
    let counts = evolution.counts(it.id);
    let (exact, max) = counts.exact.zip(counts.max).ok_or(UNKNOWN)?;
    let bits = evolution.width(Type::PTR).ok_or(UNKNOWN)?;
    require(
        max <= low_mask(bits),
        "it may have more iterations than an index can count",
    )?;
    require(max > 0, "it has too few iterations")?;
    let count = evolution.resize(exact, bits, false);
    evolution.expansion_cost(count).ok_or(UNKNOWN)?;
    Ok((count, max))
}

fn variables(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    unit: &dyn VectorUnit,
    hints: &Hints,
) -> Verdict<Vec<Variable>> {
    const UNKNOWN: &str =
        "a value depends on the iteration before, and is no induction or reduction";
    let function = &*evolution.function;
    let ends = |phi| [it.entry_index, it.latch_index].map(|index| function.operand(phi, index));
    let phis: Vec<_> = function
        .phis(it.header)
        .map(|phi| (phi, ends(phi)))
        .collect();
    let mut describer = Describer::new(evolution, it.id).ok_or(UNKNOWN)?;
    let describe = |(phi, [start, next]): (Value, [Value; 2])| {
        let kind = match describer.describe(phi).ok_or(UNKNOWN)? {
            Descriptor::Induction(Induction::Float {
                may_reassociate: false,
                ..
            }) if !hints.is_forced => {
                return Err("a floating-point counter must round at each step");
            }
            Descriptor::Induction(induction) => Kind::Induction(induction),
            Descriptor::Reduction(reduction) => {
                let method = method(&reduction, unit, hints)?;
                Kind::Reduction(reduction, method)
            }
            Descriptor::Recurrence(_) => Kind::Recurrence,
        };
        Ok(Variable {
            phi,
            start,
            next,
            kind,
        })
    };
    phis.into_iter().map(describe).collect()
}

fn method(reduction: &Reduction, unit: &dyn VectorUnit, hints: &Hints) -> Verdict<Method> {
    let is_straight = !reduction.is_conditional && reduction.narrow.is_none();
    match reduction.kind {
        ReductionKind::AnyOf(_) | ReductionKind::FindLast(_) => Ok(Method::Marks),
        kind if reduction.is_ordered && !hints.is_forced => {
            // Of two terms, every lane of the first would be added before any of the second.
            let is_sum = is_straight
                && kind == ReductionKind::Binary(BinaryOp::FAdd)
                && reduction.chain.len() == 1;
            require(is_sum, "floating-point operations must stay in their order")?;
            Ok(Method::Sum)
        }
        ReductionKind::Binary(BinaryOp::Add) if is_straight && unit.sums_in_loop() => {
            Ok(Method::Sum)
        }
        _ => Ok(Method::Lanes),
    }
}

/// An induction that passes through a narrower type has a formula only if it starts within that.
fn assume_narrow_start(
    evolution: &mut ScalarEvolution,
    it: &SimpleLoop,
    variable: &Variable,
    checks: &mut Checks,
) -> Verdict<()> {
    const MISFIT: &str = "a counter starts outside its narrow type";
    let (Some((narrow, steps_last)), Kind::Induction(Induction::Integer { step, .. })) =
        (variable.narrowing(evolution.function), &variable.kind)
    else {
        return Ok(());
    };
    let mut start = evolution
        .seen_from(it.preheader, variable.start)
        .ok_or(MISFIT)?;
    if steps_last {
        start = evolution.subtract(start, *step);
    }
    let cut = evolution.resize(start, narrow.bits, false);
    let restored = evolution.resize(cut, evolution.bits(start), narrow.signed);
    checks.assume(evolution, it, IntPredicate::Eq, [start, restored], MISFIT)
}

/// The loop's own order, but that what needs a recurrence waits for the value behind it.
fn schedule(
    function: &Function,
    loops: &Loops,
    it: &SimpleLoop,
    variables: &[Variable],
) -> Verdict<Vec<Value>> {
    const TOO_EARLY: &str = "a value of the iteration before is needed too early";
    let lagging = variables
        .iter()
        .filter(|it| matches!(it.kind, Kind::Recurrence));
    let lagging: FxHashMap<Value, Value> = lagging.map(|it| (it.phi, it.next)).collect();
    if lagging.is_empty() {
        return Ok(loops.insts(function, it.id).collect());
    }
    let is_ready = |inst: Value, done: &FxHashSet<Value>| {
        let is_there =
            |value: Value| done.contains(&value) || !loops.defines(function, it.id, value);
        match lagging.get(&inst) {
            Some(&next) => is_there(next),
            None => {
                variables.iter().any(|it| it.phi == inst) || function.operands(inst).all(is_there)
            }
        }
    };
    let (mut order, mut waiting, mut done) = (Vec::new(), Vec::new(), FxHashSet::default());
    for inst in loops.insts(function, it.id) {
        let can_wait = lagging.contains_key(&inst) || function.is_speculatable(inst);
        require(can_wait || is_ready(inst, &done), TOO_EARLY)?;
        waiting.push(inst);
        while let Some(index) = waiting.iter().position(|&inst| is_ready(inst, &done)) {
            done.insert(waiting[index]);
            order.push(waiting.remove(index));
        }
    }
    require(waiting.is_empty(), TOO_EARLY).map(|()| order)
}

fn used_outside(function: &Function, insts: &[Value]) -> Vec<Value> {
    let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
    for operand in insts.iter().flat_map(|&inst| function.operands(inst)) {
        *uses.entry(operand).or_default() += 1;
    }
    let has_more = |inst: &Value| function.use_count(*inst) > uses.get(inst).copied().unwrap_or(0);
    insts.iter().copied().filter(has_more).collect()
}
