//! Builds one vector loop: what comes before it, its body, and what makes scalars of it afterwards.
//!
//! It builds freely, and leaves what turns out to be unused for dead-code removal.

mod inductions;
mod masks;
mod memory;
mod variables;

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Method;
use super::recipes::{Recipe, WHOLE, Work};
use super::{Candidate, Stage};
use inductions::Ramp;
use variables::Carried;

/// The instructions before which the three parts are built.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub before: Value,
    pub inside: Value,
    pub after: Value,
}

/// The scalars that pass from one loop to the next.
#[derive(Clone)]
pub(super) struct State {
    /// How many iterations have been done.
    pub index: Value,
    /// One for each variable. An induction's stays its start, since the index tells the rest.
    pub variables: Vec<Value>,
    /// One for each of the body's results; poison if a variable gives it, or before any iteration.
    pub results: Vec<Value>,
}

impl State {
    pub fn initial(function: &mut Function, candidate: &Candidate) -> Self {
        let body = &candidate.body;
        State {
            index: function.int(function.ty(candidate.outset.count), 0),
            variables: body
                .variables
                .iter()
                .map(|variable| variable.start)
                .collect(),
            results: body
                .results
                .iter()
                .map(|&it| function.poison(function.ty(it)))
                .collect(),
        }
    }
}

/// Builds `stage` from `state` on, for a loop of `trips` iterations. In the state after it, the index
/// is that for the next round. The phis have their operand from before the loop first.
pub(super) fn widen(
    function: &mut Function,
    candidate: &Candidate,
    stage: Stage,
    site: Site,
    state: &State,
    trips: Value,
) -> State {
    let ty = function.ty(state.index);
    let index = Builder::before(function, site.inside).inst(Op::Phi, ty, &[state.index]);
    let mut widener = Widener {
        location: function.location(site.inside),
        function,
        candidate,
        lanes: stage.lanes,
        site,
        first: state.index,
        index,
        splats: FxHashMap::default(),
        ramps: Vec::new(),
        copy: Part::default(),
    };
    let mut carried: Vec<Carried> = (candidate.body.variables.iter().zip(&state.variables))
        .map(|(variable, &start)| Carried::new(variable, start))
        .collect();
    for number in 0..stage.copies {
        widener.copy = Part {
            number,
            ..Part::default()
        };
        if stage.is_folded {
            widener.copy.active =
                Some(widener.inside().active_lane_mask(stage.lanes, index, trips));
        }
        widener.build_copy(&mut carried);
    }
    let results = candidate
        .body
        .results
        .iter()
        .map(|&it| widener.result(it))
        .collect();
    widener.close_ramps();
    let variables = carried
        .iter()
        .map(|it| widener.finish(it, &carried))
        .collect();
    widener.location = widener.function.location(site.inside);
    let next = widener
        .inside()
        .binary_int(BinaryOp::Add, index, stage.step().into());
    widener.function.push_operand(index, next);
    State {
        index: next,
        variables,
        results,
    }
}

struct Widener<'a> {
    function: &'a mut Function,
    candidate: &'a Candidate<'a>,
    lanes: u32,
    site: Site,
    location: LocationId,
    /// The number of the iteration in the first lane: at the start, and in this round.
    first: Value,
    index: Value,
    /// Invariants, by value and width.
    splats: FxHashMap<(Value, u32), Value>,
    ramps: Vec<Ramp>,
    copy: Part,
}

/// What belongs to one copy of the body.
#[derive(Default)]
struct Part {
    number: u32,
    /// With a folded tail, the lanes that are not past the end.
    active: Option<Value>,
    vectors: FxHashMap<Value, Value>,
    resized: FxHashMap<(Value, u32), Value>,
    masks: FxHashMap<Block, Option<Value>>,
    /// The wide load of each group, by its leader.
    groups: FxHashMap<usize, Value>,
}

impl Widener<'_> {
    fn builder(&mut self, next: Value) -> Builder<'_> {
        Builder {
            function: self.function,
            position: Position::Before(next),
            location: self.location,
        }
    }

    fn before(&mut self) -> Builder<'_> {
        self.builder(self.site.before)
    }

    fn inside(&mut self) -> Builder<'_> {
        self.builder(self.site.inside)
    }

    fn after(&mut self) -> Builder<'_> {
        self.builder(self.site.after)
    }

    /// A phi of the vector loop. The caller pushes its second operand.
    fn phi(&mut self, start: Value) -> Value {
        let ty = self.function.ty(start);
        self.builder(self.index).inst(Op::Phi, ty, &[start])
    }

    fn build_copy(&mut self, carried: &mut [Carried]) {
        let candidate = self.candidate;
        for &inst in &candidate.body.order {
            let Some(recipe) = candidate.recipes.get(&inst) else {
                continue;
            };
            self.location = self.function.location(inst);
            let vector = match (self.function.op(inst), candidate.body.reduction_of(inst)) {
                (Op::Load(_) | Op::Store(_), _) => self.access(inst),
                _ if let Some(own) = carried.iter_mut().find(|it| it.variable.phi == inst) => {
                    self.enter(own)
                }
                (_, Some((variable, sum, Method::Sum))) => {
                    Some(self.add_to_sum(variable, sum, inst))
                }
                (_, Some((variable, search, Method::Marks))) => {
                    Some(self.mark(variable, search, inst))
                }
                _ => Some(self.compute(inst, recipe)),
            };
            self.copy
                .vectors
                .extend(vector.map(|vector| (inst, vector)));
        }
        carried.iter_mut().for_each(|own| self.leave(own));
        self.advance_ramps();
    }

    /// The type of `value` in lanes of `bits`, which matter only for an integer that is no condition.
    fn lane_type(&self, value: Value, bits: u32) -> Type {
        match self.function.ty(value) {
            ty if ty.is_int() && ty != Type::I1 && bits != WHOLE => Type::int(bits),
            ty => ty,
        }
    }

    fn whole(&mut self, value: Value) -> Value {
        self.vector(value, WHOLE)
    }

    /// `value` for all lanes, in lanes of `bits`, which are no wider than its type.
    fn vector(&mut self, value: Value, bits: u32) -> Value {
        let lane = self.lane_type(value, bits);
        if !self.candidate.body.defines(self.function, value) {
            return self.invariant(value, lane);
        }
        let Some(&own) = self.copy.vectors.get(&value) else {
            return self.induction(value, lane);
        };
        let (key, ty) = ((value, lane.bits()), lane.vector(self.lanes));
        if let Some(&known) = self.copy.resized.get(&key) {
            return known;
        }
        let signed = self.candidate.recipes[&value].signed;
        let resized = self.inside().resize(own, ty, signed);
        self.copy.resized.insert(key, resized);
        resized
    }

    fn is_variable_invariant(&self, value: Value) -> bool {
        !self.candidate.body.defines(self.function, value) && !self.function.op(value).is_constant()
    }

    fn invariant(&mut self, value: Value, lane: Type) -> Value {
        if let Some(&known) = self.splats.get(&(value, lane.bits())) {
            return known;
        }
        let scalar = match self.function.as_signed(value) {
            Some(known) => self.function.int(lane, known),
            None => self.before().resize(value, lane, false),
        };
        let lanes = self.lanes;
        let vector = self.before().splat(scalar, lanes);
        self.splats.insert((value, lane.bits()), vector);
        vector
    }

    fn compute(&mut self, inst: Value, recipe: &Recipe) -> Value {
        let ty = self.lane_type(inst, recipe.bits).vector(self.lanes);
        let block = self.function.block_of(inst).unwrap_or_default();
        let mut operands: SmallVec<[Value; 3]> = SmallVec::new();
        for (index, &operand) in recipe.operands.iter().enumerate() {
            operands.push(match recipe.work {
                // The least of a narrower type is no overflow.
                Work::Op(Op::Intrinsic(Intrinsic::Abs, _)) if index == 1 => {
                    self.function.bool(false)
                }
                Work::Op(Op::Intrinsic(own, _))
                    if matches!(own.info().params[index], Shape::Immediate(_)) =>
                {
                    operand
                }
                // Code generation sees only the extensions that are within the loop.
                Work::WideningProduct { signed }
                    if self.candidate.unit.multiplies_halves(ty)
                        && self.is_variable_invariant(operand) =>
                {
                    let half = self.vector(operand, recipe.bits / 2);
                    self.inside().resize(half, ty, signed)
                }
                _ => self.vector(operand, recipe.operand_bits),
            });
        }
        match recipe.work {
            Work::Copy => operands[0],
            Work::WideningProduct { .. } => {
                self.inside()
                    .flagged(Op::Binary(BinaryOp::Mul), ty, &operands, recipe.flags)
            }
            Work::Op(Op::Phi) => self.blend(block, &operands),
            Work::Distance { signed } => {
                use Intrinsic::{SMax, SMin, UMax, UMin};
                let ends = if signed { [SMax, SMin] } else { [UMax, UMin] };
                let [greater, lesser] = ends.map(|end| self.inside().intrinsic(end, ty, &operands));
                self.inside().binary(BinaryOp::Sub, greater, lesser)
            }
            Work::Op(op) => {
                // Only a division can trap.
                if !self.function.is_speculatable(inst)
                    && let Some(mask) = self.running_lanes(block)
                {
                    let one = self.function.int(ty, 1);
                    operands[1] = self.inside().select(mask, operands[1], one);
                }
                self.inside().flagged(op, ty, &operands, recipe.flags)
            }
        }
    }

    fn result(&mut self, value: Value) -> Value {
        if self.candidate.body.source_of(value).is_some() {
            return self.function.poison(self.function.ty(value));
        }
        let (vector, last) = (self.whole(value), self.lanes - 1);
        self.after().extract_lane(vector, last)
    }

    /// The constant `0, step, 2 * step` and so on, in lanes of the integer type `lane`.
    fn steps(&mut self, lane: Type, step: i64) -> Value {
        let numbers = (0..self.lanes).map(|number| Constant::int(lane, i64::from(number) * step));
        self.function.constant(Constant::aggregate(
            lane.vector(self.lanes),
            numbers.collect(),
        ))
    }
}
