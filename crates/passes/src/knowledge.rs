//! What is known of values at the point that a walk down the dominator tree has reached.
//!
//! Bounds are worked out once, where a value is defined, and hold wherever it is used. What branches
//! and assumptions add holds only in the code that they dominate, and is forgotten on leaving it.

use rcc_analysis::{Bounds, Interval, bounds_of, bounds_width, transfer};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::patterns::{Outcomes, Patterns, for_each_implied};

/// How much had been assumed at some point.
#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

/// Says that a value has been looked at in vain.
const NOTHING: u32 = u32::MAX;
/// Room for this many dominators and assumptions spares most functions from growing the lists.
const USUAL_DEPTH: usize = 20;

#[derive(Clone, Copy, Default)]
struct Slots {
    /// One more than an index into `learnt`, or 0, or [`NOTHING`].
    learnt: u32,
    /// One more than an index into `assumed`, or 0.
    assumed: u32,
}

pub struct Knowledge<'a> {
    module: &'a Module,
    null_is_invalid: bool,
    slots: SecondaryMap<Value, Slots>,
    learnt: Vec<Bounds>,
    /// Each with its value and the slot that it hides.
    assumed: Vec<(Bounds, Value, u32)>,
    /// How two values may compare, the lower-numbered one first.
    relations: FxHashMap<(Value, Value), Outcomes>,
    hidden_relations: Vec<((Value, Value), Outcomes)>,
    /// The dominators of the block in hand, and how much was assumed before each.
    path: Vec<(Block, Mark)>,
    /// If only some values will be asked about, which.
    wanted: Option<&'a [bool]>,
}

impl<'a> Knowledge<'a> {
    pub fn new(module: &'a Module, function: &Function) -> Self {
        let usual_depth = (2 * function.block_count()).min(USUAL_DEPTH);
        let mut known = Knowledge {
            module,
            null_is_invalid: !function
                .own_signature(module)
                .attributes
                .has(FunctionFlags::NULL_POINTER_IS_VALID),
            slots: SecondaryMap::new(),
            learnt: Vec::with_capacity(function.value_count() / 4),
            assumed: Vec::with_capacity(usual_depth),
            relations: FxHashMap::default(),
            hidden_relations: Vec::new(),
            path: Vec::with_capacity(usual_depth),
            wanted: None,
        };
        known.slots.resize(function.value_count());
        for argument in function.arguments() {
            known.learn(function, argument);
        }
        known
    }

    /// Has it pass over the comparisons that say nothing of the values that are marked.
    pub fn only_of(self, wanted: &'a [bool]) -> Self {
        Knowledge {
            wanted: Some(wanted),
            ..self
        }
    }

    /// Moves on to `block`, which is the next in preorder or a later one.
    pub fn enter(&mut self, function: &Function, dominators: &Dominators, block: Block) {
        while let Some((_, mark)) = self
            .path
            .pop_if(|open| !dominators.dominates(open.0, block))
        {
            self.forget_since(mark);
        }
        self.path.push((block, self.mark()));
        if let [edge] = *function.predecessors(block) {
            self.assume_edge(function, edge);
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.assumed.len(), self.hidden_relations.len())
    }

    pub fn forget_since(&mut self, mark: Mark) {
        for &(_, value, hidden) in self.assumed[mark.0..].iter().rev() {
            self.slots[value].assumed = hidden;
        }
        self.assumed.truncate(mark.0);
        while self.hidden_relations.len() > mark.1
            && let Some((pair, hidden)) = self.hidden_relations.pop()
        {
            match hidden {
                Outcomes::ALL => self.relations.remove(&pair),
                _ => self.relations.insert(pair, hidden),
            };
        }
    }

    #[inline]
    pub fn assumed(&self, value: Value) -> Option<&Bounds> {
        let index = self.slots[value].assumed.checked_sub(1)?;
        Some(&self.assumed[index as usize].0)
    }

    /// The bounds that hold wherever `value` is used.
    #[inline(always)]
    fn general(&self, function: &Function, value: Value) -> Option<Bounds> {
        match (self.slots[value].learnt, function.op(value)) {
            (0, Op::Int(constant)) => Some(Bounds::exactly(function.width(value), constant)),
            (0, op) if op.is_constant() => bounds_of(self.module, function, value, 0),
            (0 | NOTHING, _) => bounds_width(self.module, function.ty(value)).map(Bounds::unknown),
            (slot, _) => Some(self.learnt[slot as usize - 1]),
        }
    }

    #[inline]
    fn direct(&self, function: &Function, value: Value) -> Option<Bounds> {
        self.assumed(value)
            .copied()
            .or_else(|| self.general(function, value))
    }

    /// The bounds of `value` here.
    pub fn bounds(&self, function: &Function, value: Value) -> Option<Bounds> {
        let bounds = self.direct(function, value)?;
        // A branch after its definition may have tested its operand.
        if matches!(function.op(value), Op::Cast(_) | Op::Binary(_))
            && self.assumed(function.operand(value, 0)).is_some()
        {
            let fresh = transfer(self.module, function, value, &|x| self.direct(function, x))?;
            return Some(bounds.refined(&fresh));
        }
        Some(bounds)
    }

    /// Works out and notes the bounds of a value at its definition.
    pub fn learn(&mut self, function: &Function, value: Value) -> Option<Bounds> {
        let bounds = match function.op(value) {
            Op::Store(_) | Op::Branch | Op::Jump => return None,
            Op::Load(_) if !promises_bounds(function, value) => {
                bounds_width(self.module, function.ty(value)).map(Bounds::unknown)
            }
            Op::ICmp(_) if function.ty(value) == Type::I1 => Some(Bounds::unknown(1)),
            Op::Phi => transfer(
                self.module,
                function,
                value,
                &|x| match self.slots[x].learnt {
                    // It comes round a loop, and has not been visited yet.
                    0 => bounds_of(
                        self.module,
                        function,
                        x,
                        u32::from(function.op(x) != Op::Phi),
                    ),
                    _ => self.general(function, x),
                },
            ),
            _ => transfer(self.module, function, value, &|x| self.bounds(function, x)),
        }?;
        self.slots[value].learnt = if bounds == Bounds::unknown(bounds.bits) {
            NOTHING
        } else {
            self.learnt.push(bounds);
            self.learnt.len() as u32
        };
        Some(bounds)
    }

    /// Widens the bounds of `value`, which is taking over the users of a value with these. Its own
    /// may rest on flags that it or its operands have just lost.
    pub fn allow_for(&mut self, value: Value, other: Option<Bounds>) {
        let index = self.slots[value].learnt.wrapping_sub(1) as usize;
        if let Some(own) = self.learnt.get_mut(index) {
            *own = other.map_or(Bounds::unknown(own.bits), |other| own.union(&other));
        }
    }

    /// The result of a comparison here, if it is known.
    pub fn decide(
        &self,
        function: &Function,
        predicate: IntPredicate,
        x: Value,
        y: Value,
    ) -> Option<bool> {
        let (predicate, x, y) = in_order(predicate, x, y);
        let may_be_related =
            predicate.is_equality() || !is_number(function, x) && !is_number(function, y);
        let relation = may_be_related
            .then(|| self.relations.get(&(x, y)))
            .flatten();
        let by_relation = relation.and_then(|outcomes| outcomes.decide(predicate));
        by_relation.or_else(|| {
            self.bounds(function, x)?
                .compare(predicate, &self.bounds(function, y)?)
        })
    }

    /// Takes on what holds along `edge`, an entry of a list of predecessors.
    pub fn assume_edge(&mut self, function: &Function, edge: Edge) {
        /// Beyond this many cases, the default edge teaches nothing.
        const MAX_EXCLUDED: usize = 8;
        let terminator = function.terminator(edge.block);
        let operand = |index| function.operand(terminator, index);
        match (function.op(terminator), edge.index as usize) {
            (Op::Branch, index) => self.assume(function, operand(0), index == 0),
            (Op::Switch, 0) => {
                for case in function.operands(terminator).skip(1).take(MAX_EXCLUDED) {
                    self.assume_comparison(function, IntPredicate::Ne, operand(0), case);
                }
            }
            (Op::Switch, index) => {
                self.assume_comparison(function, IntPredicate::Eq, operand(0), operand(index))
            }
            _ => {}
        }
    }

    pub fn assume(&mut self, function: &Function, condition: Value, truth: bool) {
        for_each_implied(function, condition, truth, &mut |condition, truth| {
            self.assume_bounds(function, condition, Bounds::exactly(1, truth.into()));
            if let Some((predicate, x, y)) = function.comparison_of(condition) {
                self.assume_comparison(
                    function,
                    if truth {
                        predicate
                    } else {
                        predicate.inverse()
                    },
                    x,
                    y,
                );
            }
        });
    }

    /// Takes on that the pointer which a plain load or store went through is not null.
    pub fn assume_dereferenced(&mut self, function: &Function, access: Value) {
        let ty = match function.op(access) {
            Op::Store(_) => function.ty(function.operand(access, 1)),
            _ => function.ty(access),
        };
        if ty.is_composite() && self.module.types.size(ty) == 0 {
            return;
        }
        let mut pointer = function.operand(access, 0);
        if matches!(function.op(pointer), Op::Address { .. })
            && function.flags(pointer).contains(Flags::INBOUNDS)
        {
            pointer = function.operand(pointer, 0);
        }
        if self.null_is_invalid
            && function.ty(pointer) == Type::PTR
            && !function.op(pointer).is_constant()
            && let Some(bounds) = self
                .direct(function, pointer)
                .filter(|bounds| bounds.umin == 0 && bounds.umax > 0)
        {
            self.assume_bounds(function, pointer, Bounds { umin: 1, ..bounds });
        }
    }

    fn assume_comparison(
        &mut self,
        function: &Function,
        predicate: IntPredicate,
        x: Value,
        y: Value,
    ) {
        if let Some(wanted) = self.wanted {
            let is_wanted =
                |value: Value| wanted[value.index()] && !function.op(value).is_constant();
            let source = matches!(function.op(x), Op::Binary(_) | Op::Cast(_));
            if !(is_wanted(x) || is_wanted(y) || source && is_wanted(function.operand(x, 0))) {
                return;
            }
        }
        // Of a comparison with a number, bounds keep all but a hole in the middle.
        if !is_number(function, y) || predicate == IntPredicate::Ne && !function.is_zero(y) {
            let (ordered, first, second) = in_order(predicate, x, y);
            let outcomes = self
                .relations
                .entry((first, second))
                .or_insert(Outcomes::ALL);
            self.hidden_relations.push(((first, second), *outcomes));
            outcomes.0 &= Outcomes::of(ordered).0;
        }
        let (Some(left), Some(right)) = (self.bounds(function, x), self.bounds(function, y)) else {
            return;
        };
        if let Some(bounds) = left.given(predicate, &right) {
            self.assume_bounds(function, x, bounds);
            self.assume_of_operand(function, x, &bounds);
        }
        if !function.op(y).is_constant()
            && let Some(bounds) = right.given(predicate.swapped(), &left)
        {
            self.assume_bounds(function, y, bounds);
        }
    }

    /// Passes the new bounds of `value` on to what it is computed from.
    fn assume_of_operand(
        &mut self,
        function: &Function,
        value: Value,
        bounds: &Bounds,
    ) -> Option<()> {
        let (source, implied) = if let Some((x, offset, _)) = function.offset_of(value) {
            let interval = Interval::inclusive(bounds.bits, bounds.umin, bounds.umax);
            (x, interval.moved(offset.wrapping_neg()).bounds())
        } else if let Some((x, mask)) = function.with_int(value, BinaryOp::And) {
            let only_bit = if mask.is_power_of_two() && bounds.umin > 0 {
                mask
            } else {
                0
            };
            (
                x,
                Bounds::from_bits(
                    bounds.bits,
                    bounds.zeros & mask & !only_bit,
                    bounds.ones & mask | only_bit,
                ),
            )
        } else {
            let (x, _) = function.extension_of(value)?;
            (x, bounds.truncate(function.width(x)))
        };
        let refined = self.direct(function, source)?.intersection(&implied)?;
        self.assume_bounds(function, source, refined);
        Some(())
    }

    fn assume_bounds(&mut self, function: &Function, value: Value, bounds: Bounds) {
        if !function.op(value).is_constant() {
            self.assumed
                .push((bounds, value, self.slots[value].assumed));
            self.slots[value].assumed = self.assumed.len() as u32;
        }
    }
}

fn in_order(predicate: IntPredicate, x: Value, y: Value) -> (IntPredicate, Value, Value) {
    if x <= y {
        (predicate, x, y)
    } else {
        (predicate.swapped(), y, x)
    }
}

fn promises_bounds(function: &Function, load: Value) -> bool {
    let mut kinds = function.attachments(load).iter().map(|entry| entry.0);
    kinds.any(|kind| matches!(kind, MetadataKind::Range | MetadataKind::NonNull))
}

fn is_number(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Op::Int(_) | Op::Zero)
}
