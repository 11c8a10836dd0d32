//! Estimates how much a caller grows by inlining a call, and how much it may.
//!
//! The estimate walks only the blocks that the call's constant arguments leave live, and stops when
//! it passes the threshold. Units and thresholds are close to LLVM's, to which programs are tuned.

use rcc_analysis::strip_offsets;
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Callee, Site, legality, points_to_local};
use crate::{Context, Level};

const INSTRUCTION: i32 = 5;
/// What a call costs beyond its instructions: spills, and facts that are lost across it.
const CALL: i32 = 25;
const DIRECT_CALL_BONUS: i32 = 100;
/// Inlining the only call of a local function removes the function.
const ONLY_CALL_BONUS: i32 = 15_000;
/// The number of instructions that this bonus pays for.
pub(super) const ONLY_CALL_SIZE: usize = (ONLY_CALL_BONUS / INSTRUCTION) as usize;
/// Code that has been inlined this often by that bonus alone gets it no more.
const MAX_ONLY_CALL_DEPTH: u32 = 10;
/// Without that bonus, a callee of more values than this is not even examined.
const MAX_EXAMINED_SIZE: usize = 2_000;
const MAX_STACK_BYTES: u64 = 1 << 16;
const MAX_RECURSIVE_STACK_BYTES: u64 = 1 << 10;

/// What was found out about a call that is to be inlined.
#[derive(Default)]
pub(super) struct Verdict {
    /// For each block of the callee whose branch the arguments decide, the successor that it takes.
    pub decided_branches: Vec<(Block, usize)>,
    /// Whether the callee would be too large if it had other calls.
    pub is_large: bool,
}

#[derive(Clone)]
enum Known {
    Constant(Constant),
    /// A fixed offset from this argument, which points to one of the caller's locals.
    Local {
        argument: usize,
        /// Whether the argument is a constant offset into the local. Any other may lead to null.
        is_fixed: bool,
    },
}

#[derive(Default)]
pub(super) struct Model {
    stack_limit: u64,
    /// The caller's calls in blocks that end the program.
    dying_calls: FxHashSet<Value>,
    known: FxHashMap<Value, Known>,
    /// For each argument, the cost of the accesses that vanish as long as it does not escape.
    savings: Vec<Option<i32>>,
    /// For each block that was reached, the one successor that it takes, if that is known.
    reached: FxHashMap<Block, Option<usize>>,
    queue: Vec<Block>,
    cost: i32,
    stack_bytes: u64,
}

impl Model {
    pub fn new(function: &Function, cx: &Context, sites: &[Site]) -> Self {
        let recurses = |site: &Site| {
            let pair = cx.call_graph().zip(function.direct_callee(site.call));
            pair.is_some_and(|(graph, callee)| graph.share_a_cycle(function.id, callee))
        };
        let is_dying = |call: &Value| {
            let end = function
                .block_of(*call)
                .map(|block| function.terminator(block));
            end.is_some_and(|end| function.op(end) == Op::Unreachable)
        };
        let is_recursive = sites.iter().any(recurses);
        Model {
            stack_limit: if is_recursive {
                MAX_RECURSIVE_STACK_BYTES
            } else {
                MAX_STACK_BYTES
            },
            dying_calls: sites
                .iter()
                .map(|site| site.call)
                .filter(is_dying)
                .collect(),
            ..Model::default()
        }
    }

    /// `None` if the call should stay. Unless the caller `may_grow`, only a gain in size counts.
    pub fn judge(
        &mut self,
        function: &Function,
        cx: &Context,
        site: Site,
        callee: Callee,
        may_grow: bool,
    ) -> Option<Verdict> {
        let id = callee.body.id;
        let is_only_call = site.depth == 0
            && cx.module.globals[id].linkage.is_local()
            && cx.call_graph().is_some_and(|graph| graph.mentions(id) == 1)
            && callee.body.inlining_depth < MAX_ONLY_CALL_DEPTH;
        if !is_only_call && callee.body.value_count() > MAX_EXAMINED_SIZE {
            return None;
        }
        let mut threshold = self.threshold(function, cx, site.call);
        let (usual_threshold, mut straight_line_bonus) = (threshold, threshold / 2);
        if is_only_call {
            threshold += ONLY_CALL_BONUS;
        }
        if !may_grow {
            (threshold, straight_line_bonus) = (0, 0);
        }
        self.start(function, site.call, callee);
        let mut decided_branches = Vec::new();
        let mut position = 0;
        while let Some(&block) = self.queue.get(position) {
            position += 1;
            for inst in callee.body.insts(block) {
                self.add(cx, callee.body, inst)?;
                if self.cost > threshold + straight_line_bonus {
                    return None;
                }
            }
            match self.leave(callee.body, block) {
                Some(taken) => decided_branches.push((block, taken)),
                None if callee.body.successors(block).len() > 1 => straight_line_bonus = 0,
                None => {}
            }
        }
        (self.cost <= threshold + straight_line_bonus).then_some(Verdict {
            decided_branches,
            is_large: self.cost > usual_threshold + straight_line_bonus,
        })
    }

    fn threshold(&self, function: &Function, cx: &Context, call: Value) -> i32 {
        let flags = function.call_flags(cx.module, call);
        let threshold = match cx.level {
            _ if self.dying_calls.contains(&call) => 0,
            _ if cx.level == Level::Oz || cx.has(FunctionFlags::MINSIZE) => 5,
            _ if cx.optimises_size() => 50,
            _ if flags.intersects(FunctionFlags::INLINEHINT | FunctionFlags::HOT) => 325,
            Level::O3 => 250,
            _ => 225,
        };
        let is_cold = flags.contains(FunctionFlags::COLD) || cx.has(FunctionFlags::COLD);
        if is_cold {
            threshold.min(45)
        } else {
            threshold
        }
    }

    fn start(&mut self, function: &Function, call: Value, callee: Callee) {
        self.known.clear();
        self.savings.clear();
        self.reached.clear();
        self.reached.insert(callee.body.entry(), None);
        self.queue = vec![callee.body.entry()];
        self.cost = -call_cost(function, call);
        self.stack_bytes = 0;
        let given = function.operands(call).skip(1);
        for (index, (argument, param)) in given.zip(&callee.signature.params).enumerate() {
            let is_copied = param.flags.contains(ParamFlags::BYVAL);
            let is_local = is_copied || points_to_local(function, argument);
            self.savings.push(is_local.then_some(0));
            let base = || function.op(strip_offsets(function, argument).0);
            let known = match is_local {
                true => Some(Known::Local {
                    argument: index,
                    is_fixed: is_copied || matches!(base(), Op::Alloca { .. }),
                }),
                false => function.as_constant(argument).map(Known::Constant),
            };
            self.known
                .extend(known.map(|known| (Value::new(index), known)));
        }
    }

    /// Adds what `inst` would cost in the caller; `None` if it cannot go there.
    fn add(&mut self, cx: &Context, callee: &Function, inst: Value) -> Option<()> {
        legality::is_viable(cx, callee, inst).then_some(())?;
        if let Op::Alloca { .. } = callee.op(inst) {
            callee.is_static_alloca(inst).then_some(())?;
            let size = callee.alloca_size(&cx.module.types, inst)?;
            self.stack_bytes = self.stack_bytes.saturating_add(size);
            return (self.stack_bytes <= self.stack_limit).then_some(());
        }
        let is_informed = callee.operands(inst).any(|x| self.known.contains_key(&x));
        if (is_informed || callee.op(inst) == Op::Phi)
            && let Some(constant) = self.fold(cx.module, callee, inst)
        {
            self.known.insert(inst, Known::Constant(constant));
        } else if !is_informed || !self.follow_locals(callee, inst) {
            self.cost += self.own_cost(callee, inst);
        }
        Some(())
    }

    fn constant(&self, callee: &Function, value: Value) -> Option<Constant> {
        match self.known.get(&value) {
            Some(Known::Constant(constant)) => Some(constant.clone()),
            _ => callee.as_constant(value),
        }
    }

    fn fold(&self, module: &Module, callee: &Function, inst: Value) -> Option<Constant> {
        let (op, ty) = (callee.op(inst), callee.ty(inst));
        match op {
            Op::Phi => self.fold_phi(callee, inst),
            Op::Load(access) if access.is_plain() => {
                match self.constant(callee, callee.operand(inst, 0))?.kind {
                    ConstantKind::Global { id, offset } => fold::load(module, id, offset, ty),
                    _ => None,
                }
            }
            Op::ICmp(predicate) if self.tests_local_for_null(callee, inst) => predicate
                .is_equality()
                .then(|| Constant::int(ty, (predicate == IntPredicate::Ne).into())),
            _ if callee.is_speculatable(inst) || matches!(op, Op::Binary(_)) => {
                let operands = callee.operands(inst).map(|x| self.constant(callee, x));
                let operands: SmallVec<[Constant; 3]> = operands.collect::<Option<_>>()?;
                // What is made of `undef` here, the caller's copy might make otherwise.
                let is_definite = operands.iter().all(|operand| !operand.is_undefined());
                fold::operation(module, op, ty, &operands).filter(|_| is_definite)
            }
            _ => None,
        }
    }

    fn tests_local_for_null(&self, callee: &Function, comparison: Value) -> bool {
        let [left, right] = callee.leading_operands(comparison);
        matches!(
            self.known.get(&left),
            Some(Known::Local { is_fixed: true, .. })
        ) && callee.op(right) == Op::Zero
    }

    /// The one constant that comes in on every edge which may be taken.
    fn fold_phi(&self, callee: &Function, phi: Value) -> Option<Constant> {
        let may_be_taken = |edge: &Edge| match self.reached.get(&edge.block) {
            Some(&Some(taken)) => taken == edge.index as usize,
            _ => true,
        };
        let incoming = callee
            .operands(phi)
            .zip(callee.predecessors(callee.block_of(phi)?));
        let live = incoming.filter(|(_, edge)| may_be_taken(edge));
        let mut values = live.map(|(value, _)| self.constant(callee, value));
        let first = values.next()??;
        values
            .all(|other| other.as_ref() == Some(&first))
            .then_some(first)
    }

    /// Follows pointers to the caller's locals, which are split into registers after inlining.
    /// Returns whether `inst` then vanishes.
    fn follow_locals(&mut self, callee: &Function, inst: Value) -> bool {
        let mut vanishes = false;
        for (position, operand) in callee.operands(inst).enumerate() {
            let Some(&Known::Local { argument, is_fixed }) = self.known.get(&operand) else {
                continue;
            };
            let has_fixed = |index| self.constant(callee, callee.operand(inst, index)).is_some();
            match callee.op(inst) {
                Op::Address { scale, .. } if scale == 0 || has_fixed(1) => {
                    self.known.insert(inst, Known::Local { argument, is_fixed });
                    vanishes = true;
                }
                Op::Load(access) | Op::Store(access) if position == 0 && access.is_plain() => {
                    if let Some(saved) = &mut self.savings[argument] {
                        *saved += INSTRUCTION;
                        vanishes = true;
                    }
                }
                Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memset, _) if has_fixed(2) => {}
                _ => self.cost += self.savings[argument].take().unwrap_or(0),
            }
        }
        vanishes
    }

    fn own_cost(&self, callee: &Function, inst: Value) -> i32 {
        use {CastOp::*, Intrinsic::*};
        let is_decided = || self.constant(callee, callee.operand(inst, 0)).is_some();
        match callee.op(inst) {
            Op::Phi | Op::Jump | Op::Return | Op::Unreachable | Op::Freeze => 0,
            Op::ExtractValue(_) | Op::Address { scale: 0, .. } => 0,
            Op::Cast(Bitcast | PtrToInt | IntToPtr | CastOp::Trunc) => 0,
            Op::Intrinsic(LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl, _) => 0,
            Op::Intrinsic(IsConstant | ObjectSize | Expect, _) => 0,
            Op::Branch | Op::Switch | Op::Select if is_decided() => 0,
            Op::Switch => {
                let cases = callee.operand_count(inst).min(1 << 20) as i32 - 1;
                INSTRUCTION * (2 * cases).min(cases + 4)
            }
            Op::Call(..) | Op::Invoke(_) => {
                let becomes_direct = callee.direct_callee(inst).is_none() && is_decided();
                call_cost(callee, inst) - i32::from(becomes_direct) * DIRECT_CALL_BONUS
            }
            Op::Intrinsic(Memcpy | Memmove | Memset, _) => 3 * INSTRUCTION,
            _ => INSTRUCTION,
        }
    }

    /// Queues the successors that may run. Returns the only one of several, if that is known.
    fn leave(&mut self, callee: &Function, block: Block) -> Option<usize> {
        let taken = self.taken_successor(callee, callee.terminator(block));
        self.reached.insert(block, taken);
        let successors = callee.successors(block);
        for edge in taken.map_or(successors, |taken| &successors[taken..=taken]) {
            self.reached.entry(edge.block).or_insert_with(|| {
                self.queue.push(edge.block);
                None
            });
        }
        taken
    }

    fn taken_successor(&self, callee: &Function, terminator: Value) -> Option<usize> {
        let op = callee.op(terminator);
        let condition =
            matches!(op, Op::Branch | Op::Switch).then(|| callee.operand(terminator, 0))?;
        let condition = self.constant(callee, condition)?;
        let is_zero = condition.as_bits()?.is_zero();
        if op == Op::Branch {
            return Some(is_zero.into());
        }
        let mut cases = callee.operands(terminator).skip(1);
        let found = cases.position(|case| callee.as_constant(case).as_ref() == Some(&condition));
        Some(found.map_or(0, |case| case + 1))
    }
}

fn call_cost(function: &Function, call: Value) -> i32 {
    CALL + INSTRUCTION * function.operand_count(call).min(1 << 20) as i32
}
