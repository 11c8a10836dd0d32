//! Which instructions the vector loop needs, and in how narrow lanes each can be computed.
//!
//! C computes in `int` what fits in bytes, and narrower lanes are more lanes. A walk forwards finds
//! each value's *natural* width: one that holds its whole range, and is no less than its operands'
//! (so that nothing is packed only to be unpacked again). A walk backwards finds how many low bits
//! are demanded of it. Most operations take the lesser of the two.

use rcc_analysis::{Bounds, Induction, ScalarEvolution, bounds_of, transfer};
use rcc_ir::BinaryOp::*;
use rcc_ir::Intrinsic::*;
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::{Kind, Method};
use super::{Body, Memory};
use crate::patterns::Patterns;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
/// As a demand or a width: all that the type has.
pub(super) const WHOLE: u32 = u32::MAX;
const INVARIANT_DEPTH: u32 = 3;

/// An instruction that has none is not needed.
pub(super) type Recipes = FxHashMap<Value, Recipe>;

pub(super) struct Recipe {
    pub work: Work,
    pub operands: SmallVec<[Value; 3]>,
    /// The width that integer operands are brought to, and that of an integer result.
    pub operand_bits: u32,
    pub bits: u32,
    /// How the result is extended for a user with wider lanes.
    pub signed: bool,
    pub flags: Flags,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    Op(Op),
    /// A cast between integers, which is only its operand in lanes of some width.
    Copy,
    /// A product whose factors fit in half of its lanes.
    WideningProduct {
        signed: bool,
    },
    /// The greater operand less the lesser.
    Distance {
        signed: bool,
    },
}

/// What the walk forwards finds of an integer. A condition has the width of what was compared.
#[derive(Clone, Copy)]
struct Range {
    bounds: Bounds,
    natural: u32,
}

struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    body: &'a Body,
    ranges: FxHashMap<Value, Range>,
    demands: FxHashMap<Value, u32>,
}

pub(super) fn find_recipes(
    evolution: &mut ScalarEvolution,
    body: &Body,
    memory: &Memory,
) -> Recipes {
    let ranges = induction_ranges(evolution, body);
    let (module, function) = (evolution.module, &*evolution.function);
    let mut planner = Planner {
        module,
        function,
        body,
        ranges,
        demands: FxHashMap::default(),
    };
    for &inst in &body.order {
        if let Some(range) = planner.find_range(inst) {
            planner.ranges.entry(inst).or_insert(range);
        }
    }
    planner.demand_effects(memory);
    let mut recipes = Recipes::default();
    for &inst in body.order.iter().rev() {
        let Some(&demand) = planner.demands.get(&inst) else {
            continue;
        };
        let (recipe, passed_on) = planner.recipe(memory, inst, demand);
        for &operand in &recipe.operands {
            planner.demand(operand, passed_on);
        }
        recipes.insert(inst, recipe);
    }
    recipes
}

fn induction_ranges(evolution: &mut ScalarEvolution, body: &Body) -> FxHashMap<Value, Range> {
    let ranges = body.variables.iter().filter_map(|variable| {
        matches!(
            variable.kind,
            Kind::Induction(Induction::Integer { narrow: None, .. })
        )
        .then_some(())?;
        let scev = evolution.of(variable.phi)?;
        let bounds = evolution.range(scev);
        Some((
            variable.phi,
            Range {
                bounds,
                natural: width_for(&bounds, 32),
            },
        ))
    });
    ranges.collect()
}

/// The first width from `least` on that passes `test`, or else all of `bits`.
fn first_width(least: u32, bits: u32, test: impl Fn(u32) -> bool) -> u32 {
    let found = WIDTHS
        .into_iter()
        .find(|&width| width >= least && width < bits && test(width));
    found.unwrap_or(bits)
}

fn width_for(bounds: &Bounds, least: u32) -> u32 {
    first_width(least, bounds.bits, |width| {
        bounds.fits(width, true) || bounds.fits(width, false)
    })
}

/// The width of a lane that holds `bits`.
pub(super) fn lane_width(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

/// What an operation needs in order to work in narrower lanes.
enum Need {
    /// The low bits of its result depend only on those of its operands.
    Nothing,
    /// Its operands must fit, as signed or unsigned numbers.
    Fit { signed: bool },
    /// It cannot.
    WholeType,
}

impl Planner<'_> {
    fn range(&self, value: Value) -> Option<Range> {
        self.ranges.get(&value).copied().or_else(|| {
            let ty = Some(self.function.ty(value)).filter(|ty| ty.is_int())?;
            if self.body.defines(self.function, value) {
                return Some(Range {
                    bounds: Bounds::unknown(ty.bits()),
                    natural: ty.bits(),
                });
            }
            let bounds = bounds_of(self.module, self.function, value, INVARIANT_DEPTH)?;
            // It is cut to size before the loop, which costs nothing.
            Some(Range { bounds, natural: 1 })
        })
    }

    fn fits(&self, value: Value, bits: u32, signed: bool) -> bool {
        self.range(value)
            .is_some_and(|range| range.bounds.fits(bits, signed))
    }

    fn natural(&self, value: Value) -> u32 {
        let own = self.function.ty(value).bits();
        self.range(value).map_or(own, |range| range.natural)
    }

    fn shift_amount(&self, inst: Value) -> Option<u32> {
        let is_shift = matches!(self.function.op(inst), Op::Binary(op) if op.is_shift());
        let amount =
            is_shift.then(|| self.function.as_unsigned(self.function.operand(inst, 1)))??;
        u32::try_from(amount)
            .ok()
            .filter(|&amount| amount < self.function.width(inst))
    }

    fn need(&self, inst: Value) -> Need {
        match self.function.op(inst) {
            Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Select => Need::Nothing,
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => Need::Nothing,
            Op::Phi if self.body.variable(inst).is_none() => Need::Nothing,
            Op::Binary(op) if op.is_shift() && self.shift_amount(inst).is_none() => Need::WholeType,
            Op::Binary(Shl) => Need::Nothing,
            Op::Binary(LShr | UDiv | URem) | Op::Intrinsic(UMin | UMax, _) => {
                Need::Fit { signed: false }
            }
            Op::Binary(AShr) | Op::Intrinsic(SMin | SMax | Abs, _) => Need::Fit { signed: true },
            _ => Need::WholeType,
        }
    }

    fn find_range(&self, inst: Value) -> Option<Range> {
        let (function, ty) = (self.function, self.function.ty(inst));
        (ty.is_int() && self.body.variable(inst).is_none()).then_some(())?;
        let bounds = transfer(self.module, function, inst, &|it| {
            Some(self.range(it)?.bounds)
        })?;
        let widest = function
            .operands(inst)
            .map(|it| self.natural(it))
            .max()
            .unwrap_or(0);
        let least = widest.max(self.shift_amount(inst).map_or(0, |amount| amount + 1));
        let natural = match self.need(inst) {
            _ if matches!(function.op(inst), Op::ICmp(_)) => self.comparison(inst).1,
            _ if ty == Type::I1 => widest,
            _ if let Some(fused) = self.fused(inst) => fused.bits,
            Need::Nothing if function.op(inst) == Op::Phi => {
                width_for(&bounds, least.max(self.widest_condition()))
            }
            Need::Nothing => width_for(&bounds, least),
            Need::Fit { signed } => {
                let inputs = function.operands(inst).filter(|&it| function.ty(it) == ty);
                let holds = |width: u32| bounds.fits(width, true) || bounds.fits(width, false);
                first_width(least, ty.bits(), |width| {
                    holds(width) && inputs.clone().all(|it| self.fits(it, width, signed))
                })
            }
            Need::WholeType => ty.bits(),
        };
        Some(Range { bounds, natural })
    }

    fn conditions(&self) -> impl Iterator<Item = Value> + '_ {
        let forks = self
            .body
            .blocks
            .iter()
            .filter(|&&block| self.body.forks(self.function, block));
        forks.map(|&block| self.function.operand(self.function.terminator(block), 0))
    }

    fn widest_condition(&self) -> u32 {
        self.conditions()
            .map(|it| self.natural(it))
            .max()
            .unwrap_or(0)
    }

    /// The predicate and the width with which an `icmp` is made.
    fn comparison(&self, inst: Value) -> (Op, u32) {
        let (op, sides) = (
            self.function.op(inst),
            self.function.leading_operands::<2>(inst),
        );
        let ty = self.function.ty(sides[0]);
        let (Op::ICmp(predicate), true) = (op, ty.is_int()) else {
            return (op, self.module.layout().scalar_bits(ty));
        };
        let fit = |width: u32, signed: bool| sides.iter().all(|&it| self.fits(it, width, signed));
        let least = self.natural(sides[0]).max(self.natural(sides[1]));
        let width = first_width(least, ty.bits(), |width| {
            fit(width, true) || fit(width, false)
        });
        match width == ty.bits() || fit(width, true) {
            true => (op, width),
            false => (Op::ICmp(predicate.unsigned()), width),
        }
    }

    /// One narrow operation for a sum or difference that is clamped, or made absolute.
    fn fused(&self, inst: Value) -> Option<Recipe> {
        let function = self.function;
        let (mut inner, mut limits) = (inst, [None, None]);
        for _ in 0..limits.len() {
            if let Op::Intrinsic(kind @ (SMin | SMax), _) = function.op(inner)
                && let slot @ None = &mut limits[usize::from(kind == SMin)]
            {
                *slot = Some(function.as_signed(function.operand(inner, 1))?);
                inner = function.operand(inner, 0);
            }
        }
        let outer = function.op(inst);
        if let Op::Intrinsic(kind @ (UMin | Abs), _) = outer {
            inner = function.operand(inst, 0);
            limits[1] = function
                .as_signed(function.operand(inst, 1))
                .filter(|_| kind == UMin);
        }
        let Op::Binary(op @ (Add | Sub)) = function.op(inner) else {
            return None;
        };
        let operands: SmallVec<[Value; 3]> = function.operands(inner).collect();
        let widths = WIDTHS
            .into_iter()
            .filter(|&width| width < function.width(inst));
        let mut forms = widths.flat_map(|width| [(width, false), (width, true)]);
        forms.find_map(|(bits, signed)| {
            let most = low_mask(bits - u32::from(signed)) as i64;
            let saturating = |intrinsic| Work::Op(Op::intrinsic(intrinsic));
            let work = match (op, signed, limits) {
                (Sub, ..) if matches!(outer, Op::Intrinsic(Abs, _)) => Work::Distance { signed },
                (_, true, _) if limits == [Some(!most), Some(most)] => {
                    saturating(if op == Add { SAddSat } else { SSubSat })
                }
                (Add, false, [None, Some(limit)]) if limit == most => saturating(UAddSat),
                (Sub, false, [Some(0), None]) => saturating(USubSat),
                _ => return None,
            };
            let is_narrow = |&it: &Value| self.fits(it, bits, signed) && self.natural(it) <= bits;
            operands.iter().all(is_narrow).then(|| Recipe {
                work,
                operands: operands.clone(),
                operand_bits: bits,
                bits,
                signed: signed && matches!(work, Work::Op(_)),
                flags: Flags::empty(),
            })
        })
    }

    fn demand(&mut self, value: Value, bits: u32) {
        let bits = bits.min(self.function.ty(value).bits());
        let known = self.demands.entry(value).or_default();
        *known = bits.max(*known);
    }

    /// Demands what decides the loop's stores, branches, variables and results.
    fn demand_effects(&mut self, memory: &Memory) {
        let body = self.body;
        let mut whole: Vec<Value> = self.conditions().collect();
        for store in memory.accesses.iter().filter(|it| it.is_store()) {
            if body
                .reductions()
                .all(|(_, reduction, _)| reduction.store != Some(store.inst))
            {
                whole.push(store.inst);
                whole.extend_from_slice(&store.stored);
            }
        }
        whole.extend(
            body.results
                .iter()
                .filter(|&&it| body.source_of(it).is_none()),
        );
        for variable in &body.variables {
            let bits = match &variable.kind {
                Kind::Induction(_) => continue,
                Kind::Reduction(reduction, _) => reduction.narrow.map_or(WHOLE, |it| it.bits),
                Kind::Recurrence => WHOLE,
            };
            self.demand(variable.phi, bits);
            self.demand(variable.next, bits);
        }
        whole
            .into_iter()
            .for_each(|value| self.demand(value, WHOLE));
    }

    /// The recipe for `demand` low bits of `inst`, and how many that demands of the operands.
    fn recipe(&self, memory: &Memory, inst: Value, demand: u32) -> (Recipe, u32) {
        let (function, op, ty) = (
            self.function,
            self.function.op(inst),
            self.function.ty(inst),
        );
        let mut recipe = Recipe {
            work: Work::Op(op),
            operands: function.operands(inst).collect(),
            operand_bits: WHOLE,
            bits: WHOLE,
            signed: false,
            flags: function.flags(inst),
        };
        let reduction = self.body.reduction_of(inst);
        if reduction.is_some() {
            // A lane's own sum may overflow where the whole sum never does.
            recipe.flags &= Flags::FAST;
        }
        match (op, reduction.map(|it| it.2)) {
            (Op::Phi, _) if self.body.variable(inst).is_some() => recipe.operands.clear(),
            (Op::Load(_) | Op::Store(_), _) => {
                let needs_address = memory.of(inst).is_some_and(|it| it.track.is_none());
                recipe.operands.truncate(needs_address.into());
            }
            (_, Some(Method::Sum | Method::Marks)) => {}
            (Op::ICmp(_), _) => {
                let (op, bits) = self.comparison(inst);
                (recipe.work, recipe.operand_bits, recipe.flags) =
                    (Work::Op(op), bits, Flags::empty());
            }
            // Every vector unit converts from `i32`, and few from anything else.
            (Op::Cast(CastOp::SiToFp | CastOp::UiToFp), _)
                if ty != Type::F16 && function.width(recipe.operands[0]) == 64 =>
            {
                let (source, signed) = (recipe.operands[0], op == Op::Cast(CastOp::SiToFp));
                if self.fits(source, 32, true) && (signed || self.fits(source, 32, false)) {
                    (recipe.work, recipe.operand_bits) = (Work::Op(Op::Cast(CastOp::SiToFp)), 32);
                    recipe.flags = Flags::empty();
                }
            }
            _ if ty.is_int() && ty != Type::I1 => return self.narrowed(inst, demand, recipe),
            _ => {}
        }
        (recipe, WHOLE)
    }

    fn narrowed(&self, inst: Value, demand: u32, mut recipe: Recipe) -> (Recipe, u32) {
        let (function, op, whole) = (
            self.function,
            self.function.op(inst),
            self.function.width(inst),
        );
        let (mut natural, amount) = (self.natural(inst), self.shift_amount(inst));
        let mut signed = None;
        let passed_on = match (self.need(inst), amount) {
            _ if let Some(fused) = self.fused(inst) => return (fused, WHOLE),
            (Need::WholeType, _) => return (recipe, WHOLE),
            (Need::Nothing, None) => {
                if self.is_summed_product(inst) {
                    natural = natural.max(whole.min(32));
                }
                recipe.bits = natural.min(lane_width(demand));
                let mask = function
                    .with_int(inst, And)
                    .map_or(u64::MAX, |(_, mask)| mask);
                demand.min(natural).min(u64::BITS - mask.leading_zeros())
            }
            (Need::Nothing, Some(amount)) => {
                recipe.bits = natural.min(lane_width(demand.max(amount + 1)));
                demand.min(natural).saturating_sub(amount)
            }
            (Need::Fit { .. }, Some(amount)) => {
                let source = recipe.operands[0];
                let own = lane_width(self.natural(source).max(amount + 1));
                // Where no bit that is shifted in is demanded, either kind of shift will do.
                if demand + amount <= whole && own < natural && self.fits(source, own, true) {
                    (recipe.work, natural, signed) = (Work::Op(Op::Binary(AShr)), own, Some(true));
                }
                recipe.bits = natural.min(lane_width(demand + amount));
                natural.min(demand + amount)
            }
            (Need::Fit { .. }, None) => {
                recipe.bits = natural;
                WHOLE
            }
        };
        recipe.operand_bits = recipe.bits;
        recipe.signed = signed.unwrap_or_else(|| !self.fits(inst, recipe.bits, false));
        if recipe.bits < whole || passed_on < whole {
            recipe.flags = Flags::empty();
        }
        if matches!(op, Op::Cast(_)) && function.ty(recipe.operands[0]) != Type::I1 {
            recipe.work = Work::Copy;
        }
        if let Some(signed) = self.has_narrow_factors(inst, recipe.bits) {
            recipe.work = Work::WideningProduct { signed };
        }
        (recipe, passed_on.max(1))
    }

    /// Whether both factors of a product are signed, or both unsigned, in half of `bits`.
    fn has_narrow_factors(&self, inst: Value, bits: u32) -> Option<bool> {
        let (left, right) = self.function.binary_of(inst, Mul)?;
        let is_narrow = |it: Value, signed: bool| {
            self.natural(it) <= bits / 2 && self.fits(it, bits / 2, signed)
        };
        [true, false]
            .into_iter()
            .find(|&signed| is_narrow(left, signed) && is_narrow(right, signed))
    }

    /// Whether it is a product that one instruction may multiply and add up, which the code generator
    /// looks for in lanes of 32 bits or more.
    fn is_summed_product(&self, inst: Value) -> bool {
        let function = self.function;
        let is_term = |term: Value| {
            term == inst || function.extension_of(term).is_some_and(|it| it.0 == inst)
        };
        let mut sums = self.body.reductions().filter(|it| it.2 == Method::Sum);
        function.op(inst) == Op::Binary(Mul)
            && sums.any(|(_, sum, _)| {
                sum.chain
                    .iter()
                    .flat_map(|&it| function.operands(it))
                    .any(is_term)
            })
    }
}
