//! The simplifier: folding, algebraic rules, value numbering, load forwarding and branch folding, in
//! one walk down the dominator tree.
//!
//! Operands are simplified before their users, so one walk does nearly all that a fixed point would.
//! A rule looks at one instruction and returns the value that replaces it; what it builds is
//! simplified at once. The graph only loses edges, so the dominator tree stays true throughout.
//!
//! Laws for rules:
//! - The result may be less poisonous than the original, never more. Flags are dropped unless the
//!   rule shows that they hold.
//! - A rule that builds more than one instruction needs those that it replaces to have one use.
//! - Canonical forms are LLVM's, so that code generation sees the same shapes from either.
//! - Constants stand on the right. `int_of` matches vectors of equal lanes too.

mod address;
mod aggregates;
mod arithmetic;
mod bitwise;
mod build;
mod casts;
mod compare;
mod compare_constant;
mod conditions;
mod control;
mod demanded;
mod division;
mod float;
mod intrinsics;
mod library;
mod memory;
mod phi;
mod select;
mod shifts;

use rcc_analysis::{Aliases, Base, Bounds, TargetInfo};
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::knowledge::Knowledge;

/// How many instructions rules may be tried on for one of the input's. It stops rules that undo
/// each other, and bounds the recursion.
const FUEL: u32 = 48;
/// In one block of up to this many instructions, a second walk would hardly ever find more.
const TINY_FUNCTION: usize = 16;

/// An operation with its type and operands.
type Expression = (Op, Type, [Value; 3]);

pub fn run(function: &mut Function, cx: &mut Context) {
    if cx.simplified == Some(function.versions()) {
        return;
    }
    let dominators = cx.dominators(function);
    let mut simplifier = Simplifier {
        module: cx.module,
        target: cx.target,
        dominators: &dominators,
        attributes: &cx.signature.attributes,
        aliases: &Aliases::new(cx.module),
        known: Knowledge::new(cx.module, function),
        expressions: FxHashMap::with_capacity_and_hasher(
            function.value_count() / 3,
            Default::default(),
        ),
        phis: FxHashMap::default(),
        accessed: FxHashSet::with_capacity_and_hasher(
            function.value_count() / 6,
            Default::default(),
        ),
        released: Vec::new(),
        current: Value::NONE,
        fuel: 0,
        has_lost_scopes: false,
        has_lost_flags: false,
        f: function,
    };
    simplifier.walk();
    if simplifier.has_lost_scopes {
        function.drop_alias_scopes();
    }
    function.remove_unreachable_blocks();
    function.remove_dead_instructions(cx.module);
    let is_tiny = function.is_straight_line() && function.all_insts().nth(TINY_FUNCTION).is_none();
    cx.simplified = is_tiny.then(|| function.versions());
}

struct Simplifier<'a> {
    f: &'a mut Function,
    module: &'a Module,
    target: &'a dyn TargetInfo,
    dominators: &'a Dominators,
    attributes: &'a FunctionAttributes,
    aliases: &'a Aliases<'a>,
    known: Knowledge<'a>,
    /// The latest instruction that computes each expression.
    expressions: FxHashMap<Expression, Value>,
    /// The latest phi with each hash of its block and operands.
    phis: FxHashMap<u64, Value>,
    /// Roughly where memory has been accessed. A load from anywhere else needs no search.
    accessed: FxHashSet<(Base, Value, i64)>,
    /// Values that have lost a use. Rules may still hold them, so they are erased later.
    released: Vec<Value>,
    /// The instruction that rules are looking at.
    current: Value,
    fuel: u32,
    /// Alias analysis does not read scopes, and their declarations would only be in the way.
    has_lost_scopes: bool,
    /// What is known of a value may rest on flags that something it is computed from no longer has.
    has_lost_flags: bool,
}

impl Simplifier<'_> {
    fn walk(&mut self) {
        let is_visited = &mut no_marks(self.f.block_count())[..];
        for block in self.dominators.preorder() {
            let edges = self.f.predecessors(block);
            // Rules rely on dominance, so a block waits for the next run unless it is sure to be reachable.
            if block == self.f.entry() || edges.iter().any(|edge| is_visited[edge.block.index()]) {
                is_visited[block.index()] = true;
                self.known.enter(self.f, self.dominators, block);
                self.visit_block(block);
            } else if edges
                .iter()
                .all(|edge| self.dominators.dominates(block, edge.block))
            {
                self.f.cut_block_at(self.f.terminator(block));
            }
        }
    }

    fn visit_block(&mut self, block: Block) {
        let mut next = self.f.first(block);
        while let Some(inst) = next.filter(|&inst| self.f.block_of(inst).is_some()) {
            next = self.f.next(inst);
            if self.f.op(inst) == Op::Jump {
                break;
            }
            self.fuel = FUEL;
            let is_phi = self.f.op(inst) == Op::Phi;
            if self.f.use_count(inst) == 0 && self.f.is_removable(self.module, inst) {
                self.erase(inst);
            } else {
                self.visit(inst);
            }
            // A phi's operands may lie ahead of the walk.
            if is_phi {
                self.released.clear();
            }
            self.erase_released();
        }
    }

    /// Returns the value that stands for `inst` afterwards.
    fn visit(&mut self, inst: Value) -> Value {
        let first_new = self.f.value_count();
        let outer = std::mem::replace(&mut self.current, inst);
        let replacement = self.simplify(inst).map(|new| self.f.resolve(new));
        self.current = outer;
        let Some(new) = replacement.filter(|&new| new != inst) else {
            return inst;
        };
        if new.index() >= first_new
            && self.f.block_of(new).is_some()
            && let Some(name) = self.f.value_names.remove(&inst)
        {
            self.f.value_names.insert(new, name);
        }
        self.released.extend(self.f.operands(inst));
        self.f.replace(inst, new);
        new
    }

    fn simplify(&mut self, inst: Value) -> Option<Value> {
        if self.f.op(inst) != Op::Phi {
            self.use_known_constants(inst);
            if let Some(constant) = fold::instruction(self.module, self.f, inst) {
                return Some(self.f.constant(constant));
            }
        }
        if self.fuel > 0 {
            self.fuel -= 1;
            if let Some(value) = self.apply_rules(inst) {
                return Some(value);
            }
        }
        self.f.block_of(inst)?;
        let bounds = self.known.learn(self.f, inst);
        match bounds.and_then(|bounds| bounds.constant()) {
            Some(constant)
                if self.f.ty(inst).is_int() && self.f.is_removable(self.module, inst) =>
            {
                Some(self.int(self.f.ty(inst), constant))
            }
            _ => self.earlier_twin(inst, bounds),
        }
    }

    fn apply_rules(&mut self, inst: Value) -> Option<Value> {
        match self.f.op(inst) {
            Op::Binary(op) => self.binary_rules(inst, op),
            Op::FNeg => self.float_negation_rules(inst),
            Op::Cast(op) => self
                .cast_rules(inst, op)
                .or_else(|| self.fold_into_choices(inst)),
            Op::ICmp(predicate) => self.compare_rules(inst, predicate),
            Op::FCmp(predicate) => self.float_compare_rules(inst, predicate),
            Op::Select => self.select_rules(inst),
            Op::Phi => self.phi_rules(inst),
            Op::Freeze => self.freeze_rules(inst),
            Op::Address { scale, offset } => self.address_rules(inst, scale, offset),
            Op::ExtractValue(index) => self.extract_value_rules(inst, index),
            Op::InsertValue(_) => self.insert_value_rules(inst),
            Op::ExtractElement => self.extract_element_rules(inst),
            Op::InsertElement => self.insert_element_rules(inst),
            Op::Shuffle(mask) => self.shuffle_rules(inst, mask),
            Op::Load(access) => self.load_rules(inst, access),
            Op::Store(access) => self.store_rules(inst, access),
            Op::Intrinsic(intrinsic, _) => self.intrinsic_rules(inst, intrinsic),
            Op::Call(..) => self.call_rules(inst),
            Op::Branch => self.branch_rules(inst),
            Op::Switch => self.switch_rules(inst),
            _ => None,
        }
    }

    fn binary_rules(&mut self, inst: Value, op: BinaryOp) -> Option<Value> {
        if op.is_commutative() {
            self.put_constant_right(inst);
        }
        let [x, y] = self.f.leading_operands(inst);
        match (self.f.op(x), self.f.op(y)) {
            (Op::Poison, _) | (_, Op::Poison) => return Some(self.f.poison(self.f.ty(inst))),
            _ if op.is_float() => return self.float_rules(inst, op, x, y),
            (Op::Undef, _) | (_, Op::Undef) => {
                let zero = self.f.zero(self.f.ty(inst));
                let [x, y] = [x, y].map(|v| if self.f.op(v) == Op::Undef { zero } else { v });
                return Some(self.binary(op, x, y));
            }
            _ => self.infer_flags(inst, op, x, y),
        };
        let result = match op {
            BinaryOp::Add => self.add_rules(inst, x, y),
            BinaryOp::Sub => self.sub_rules(inst, x, y),
            BinaryOp::Mul => self.mul_rules(inst, x, y),
            _ if op.is_division() => self.division_rules(inst, op, x, y),
            _ if op.is_shift() => self.shift_rules(inst, op, x, y),
            _ => self.bitwise_rules(op, x, y),
        };
        result.or_else(|| self.fold_into_choices(inst))
    }

    /// Exchanges the first two operands if only the first is constant, and says whether it did.
    fn put_constant_right(&mut self, inst: Value) -> bool {
        let [x, y] = self.f.leading_operands(inst);
        let is_reversed = self.f.op(x).is_constant() && !self.f.op(y).is_constant();
        if is_reversed {
            self.f.set_operand(inst, 0, y);
            self.f.set_operand(inst, 1, x);
        }
        is_reversed
    }

    fn infer_flags(&mut self, inst: Value, op: BinaryOp, x: Value, y: Value) -> Option<()> {
        use BinaryOp::*;
        let flags = self.f.flags(inst);
        let is_complete = flags.contains(Flags::NUW | Flags::NSW)
            || flags.intersects(Flags::EXACT | Flags::DISJOINT);
        (!is_complete && matches!(op, Add | Sub | Mul | Shl | LShr | AShr | Or)).then_some(())?;
        let (left, right) = (self.bounds(x)?, self.bounds(y)?);
        let proven = match op {
            Or => (left.possible_ones() & right.possible_ones() == 0).then_some(Flags::DISJOINT)?,
            LShr | AShr => (right.umax <= left.trailing_zeros().into()).then_some(Flags::EXACT)?,
            _ => left.proven_flags(op, &right),
        };
        self.f.set_flags(inst, flags | proven);
        Some(())
    }

    /// Replaces the operands whose values the branches on the way here have shown.
    fn use_known_constants(&mut self, inst: Value) {
        for index in 0..self.f.operand_count(inst) {
            let operand = self.f.operand(inst, index);
            let Some(constant) = self.known.assumed(operand).and_then(Bounds::constant) else {
                continue;
            };
            let new = match self.f.ty(operand) {
                ty if ty.is_int() => self.int(ty, constant),
                // Another pointer with the same address need not be allowed to reach the same object.
                Type::PTR if constant == 0 => self.f.zero(Type::PTR),
                _ => continue,
            };
            self.set_operand(inst, index, new);
        }
    }

    /// Value numbering: an instruction that dominates `inst` and computes the same.
    fn earlier_twin(&mut self, inst: Value, bounds: Option<Bounds>) -> Option<Value> {
        let expression = self.expression(inst)?;
        let slot = self.expressions.entry(expression).or_insert(inst);
        let (twin, block) = (*slot, self.f.block_of(inst)?);
        let signature = |call: Value| self.f.op(call).signature().map(|id| self.f.signature(id));
        let is_usable = self
            .f
            .block_of(twin)
            .is_some_and(|own| self.dominators.dominates(own, block));
        if twin == inst || !is_usable || signature(twin) != signature(inst) {
            *slot = inst;
            return None;
        }
        self.has_lost_flags |= !self.f.flags(inst).contains(self.f.flags(twin));
        self.f.keep_common_promises(twin, inst);
        self.known.allow_for(twin, bounds);
        Some(twin)
    }

    fn expression(&self, inst: Value) -> Option<Expression> {
        let mut op = match self.f.op(inst) {
            Op::Call(_, tail) if tail != TailCall::Required && self.is_pure_call(inst) => {
                Op::Call(SignatureId::NONE, TailCall::No)
            }
            op @ (Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Address { .. }) => op,
            Op::Load(_) | Op::Store(_) | Op::Branch | Op::Jump | Op::Phi => return None,
            op => self.f.is_speculatable(inst).then_some(op)?,
        };
        let mut operands = [Value::NONE; 3];
        for (index, operand) in self.f.operands(inst).enumerate() {
            *operands.get_mut(index)? = operand;
        }
        if operands[0] > operands[1] {
            match &mut op {
                Op::Binary(binary) if binary.is_commutative() => {}
                Op::ICmp(predicate) => *predicate = predicate.swapped(),
                Op::FCmp(predicate) => *predicate = predicate.swapped(),
                _ => return Some((op, self.f.ty(inst), operands)),
            }
            operands.swap(0, 1);
        }
        Some((op, self.f.ty(inst), operands))
    }

    fn is_pure_call(&self, call: Value) -> bool {
        let forbidding =
            FunctionFlags::CONVERGENT | FunctionFlags::NOMERGE | FunctionFlags::RETURNS_TWICE;
        self.f.ty(call) != Type::VOID
            && self.f.memory_effects(self.module, call).is_empty()
            && !self.f.call_flags(self.module, call).intersects(forbidding)
    }

    fn bounds(&self, value: Value) -> Option<Bounds> {
        self.known.bounds(self.f, value)
    }

    fn is_non_negative(&self, value: Value) -> bool {
        self.bounds(value)
            .is_some_and(|bounds| bounds.is_non_negative())
    }

    fn set_operand(&mut self, inst: Value, index: usize, value: Value) {
        self.released.push(self.f.operand(inst, index));
        self.f.set_operand(inst, index, value);
    }

    /// Erases an instruction that has no users. It returns `None`, for a rule to return.
    fn erase(&mut self, inst: Value) -> Option<Value> {
        self.released.extend(self.f.operands(inst));
        self.f.erase(inst);
        None
    }

    /// Keeps use counts exact, short of dead phis.
    fn erase_released(&mut self) {
        while let Some(value) = self.released.pop() {
            let is_dead = self.f.use_count(value) == 0 && self.f.block_of(value).is_some();
            if is_dead && self.f.op(value) != Op::Phi && self.f.is_removable(self.module, value) {
                self.erase(value);
            }
        }
    }
}
