//! Chooses the vector loops: their lanes, their interleaving, and what becomes of the tail.

use rcc_ir::*;

use super::body::{Kind, Method};
use super::groups::Group;
use super::price::{Price, scalar_price, vector_price};
use super::{Candidate, Hints, Stage, Verdict, require};

/// The iterations that a loop is taken to have if nothing says otherwise.
const USUAL_TRIPS: u64 = 256;
/// Costs are rough, and vector code is larger, so it must promise this much more speed.
const MARGIN: f32 = 1.2;
/// Of a check at run time, and of finding how many iterations go to which loop.
const CHECK_COST: u32 = 4;
const ENTRY_COST: u32 = 4;
/// The cost of a round beside which the loop's own test no longer matters.
const LONG_ROUND: u32 = 48;
/// A step from which the leftover iterations deserve a vector loop of their own.
const LONG_STEP: u32 = 16;
/// About what they then cost, in scalar iterations.
const SECOND_STAGE_COST: f32 = 5.0;

pub(super) struct Limits {
    pub lanes: u32,
    pub checks: usize,
    /// Whether the scalar loop must go.
    pub for_size: bool,
}

impl Candidate<'_> {
    /// The groups that a vector loop accesses whole.
    pub fn groups(&self, lanes: u32, is_folded: bool) -> impl Iterator<Item = &Group> {
        self.memory.groups.iter().filter(move |group| {
            !is_folded
                && self.unit.has_group(
                    group.ty.vector(lanes),
                    group.factor,
                    group.members.len() as u32,
                )
        })
    }

    /// How many of the last iterations the scalar loop must run after `stage`: the one that may exit
    /// halfway, and one that accesses what a group has read ahead.
    pub fn spare_iterations(&self, stage: Stage) -> u32 {
        let overreads = self
            .groups(stage.lanes, stage.is_folded)
            .any(Group::overreads);
        u32::from(self.body.only_exit.is_none()) + u32::from(overreads)
    }

    /// A sum in order is left out: it reads the lanes as scalars, also those that are off.
    fn can_fold(&self) -> bool {
        let body = &self.body;
        let is_ordered = body
            .reductions()
            .any(|(_, sum, method)| method == Method::Sum && sum.is_ordered);
        !is_ordered
            && body.only_exit.is_some()
            && body.results.iter().all(|&it| body.source_of(it).is_some())
    }

    /// The narrowest and the widest lanes that are loaded, stored or carried.
    fn lane_widths(&self, function: &Function) -> Option<(u32, u32)> {
        let carried = self
            .body
            .variables
            .iter()
            .filter(|it| !matches!(it.kind, Kind::Induction(_)));
        let types = self
            .memory
            .accesses
            .iter()
            .map(|it| it.ty)
            .chain(carried.map(|it| function.ty(it.phi)));
        let widths = types.map(|ty| self.module.layout().scalar_bits(ty).max(8));
        widths.clone().min().zip(widths.max())
    }
}

struct Chooser<'a> {
    candidate: &'a Candidate<'a>,
    scalar: f32,
    /// The number of iterations, or a guess at it.
    trips: u64,
    is_exact: bool,
}

pub(super) fn choose(
    function: &mut Function,
    candidate: &Candidate,
    hints: &Hints,
    limits: &Limits,
) -> Verdict<Vec<Stage>> {
    let exact = function
        .as_unsigned(candidate.outset.count)
        .map(|count| count.saturating_add(1));
    let chooser = Chooser {
        candidate,
        scalar: scalar_price(function, candidate),
        trips: exact.unwrap_or(USUAL_TRIPS.min(candidate.body.max_count / 4 * 3 + 2)),
        is_exact: exact.is_some(),
    };
    let mut stages = chooser.stages(function, hints, limits)?;
    if limits.for_size {
        stages
            .retain(|&stage| chooser.is_exact && chooser.leftover(stage) == 0.0 || stage.is_folded);
        require(
            !stages.is_empty(),
            "a loop for the leftover iterations would make the code larger",
        )?;
    }
    let priced = stages
        .into_iter()
        .map(|stage| (stage, vector_price(function, candidate, stage)));
    let priced: Vec<(Stage, Price)> = priced.collect();
    let &(mut main, price) = chooser
        .cheapest(priced.iter(), chooser.trips)
        .ok_or("it has too few iterations")?;
    let entry = ENTRY_COST * u32::from(!chooser.is_exact) + CHECK_COST * limits.checks as u32;
    let cost = chooser.cost(main, price, chooser.trips) + entry as f32;
    let pays = cost * MARGIN < chooser.scalar * chooser.trips as f32;
    require(pays || hints.is_forced, "vector code would be no faster")?;
    if main.is_folded || limits.for_size {
        return Ok(vec![main]);
    }
    main.copies = hints.copies.unwrap_or_else(|| chooser.copies(main, price));
    let second = chooser.second_stage(function, main, priced);
    Ok([main].into_iter().chain(second).collect())
}

impl Chooser<'_> {
    /// What is worth pricing.
    fn stages(&self, function: &Function, hints: &Hints, limits: &Limits) -> Verdict<Vec<Stage>> {
        let (candidate, unit) = (self.candidate, self.candidate.unit);
        let (narrowest, widest) = candidate
            .lane_widths(function)
            .ok_or("it has no work for vectors")?;
        let most = hints
            .lanes
            .unwrap_or(unit.register_bits() / narrowest)
            .min(limits.lanes);
        let least = hints
            .lanes
            .unwrap_or(unit.register_bits() / widest / 2)
            .min(most)
            .max(2);
        let (may_fold, must_fold) = match hints.folds_tail {
            _ if !candidate.can_fold() => (false, false),
            Some(asked) => (asked, asked),
            None => (unit.prefers_folded_tail(), false),
        };
        let widths = (least.ilog2()..=most.ilog2()).map(|log| 1 << log);
        let stages = widths.flat_map(|lanes| {
            [false, true].map(|is_folded| Stage {
                lanes,
                copies: 1,
                is_folded,
            })
        });
        let is_allowed = |stage: &Stage| match stage.is_folded {
            true => may_fold,
            false => !must_fold && self.can_run(*stage),
        };
        Ok(stages.filter(is_allowed).collect())
    }

    fn can_run(&self, stage: Stage) -> bool {
        let needed = stage.step() + self.candidate.spare_iterations(stage);
        u64::from(needed) - 1 <= self.candidate.body.max_count
    }

    /// How many iterations `stage` leaves to the scalar loop, on average.
    fn leftover(&self, stage: Stage) -> f32 {
        let spare = self.candidate.spare_iterations(stage);
        match self.is_exact {
            _ if stage.is_folded => 0.0,
            true => {
                ((self.trips - u64::from(spare)) % u64::from(stage.step()) + u64::from(spare))
                    as f32
            }
            false => (stage.step() - 1) as f32 / 2.0 + spare as f32,
        }
    }

    fn cost(&self, stage: Stage, price: Price, trips: u64) -> f32 {
        let leftover = self.leftover(stage).min(trips as f32);
        let rounds = match stage.is_folded {
            true => trips.div_ceil(stage.lanes.into()) as f32,
            false => (trips as f32 - leftover) / stage.lanes as f32,
        };
        // Going on to the scalar loop takes a test and its own setting up.
        let handover = if leftover > 0.0 { ENTRY_COST } else { 0 };
        let slow = if self.may_have_second_stage(stage) {
            leftover.min(SECOND_STAGE_COST)
        } else {
            leftover
        };
        rounds * price.round as f32 + slow * self.scalar + (price.once + handover) as f32
    }

    fn cheapest<'s>(
        &self,
        priced: impl Iterator<Item = &'s (Stage, Price)>,
        trips: u64,
    ) -> Option<&'s (Stage, Price)> {
        priced.min_by(|a, b| {
            self.cost(a.0, a.1, trips)
                .total_cmp(&self.cost(b.0, b.1, trips))
        })
    }

    /// Copies of a short body share the loop's test, and a reduction's need not wait for each other.
    fn copies(&self, stage: Stage, price: Price) -> u32 {
        let (body, unit) = (&self.candidate.body, self.candidate.unit);
        let is_summing = body.reductions().any(|(.., method)| method != Method::Sum);
        let by_length = LONG_ROUND * if is_summing { 2 } else { 1 } / price.round.max(1);
        let free = unit.registers().saturating_sub(price.registers);
        let by_registers = free
            .checked_div(price.accumulators)
            .map_or(u32::MAX, |more| 1 + more);
        let most_trips = if self.is_exact {
            self.trips
        } else {
            body.max_count / 2
        };
        let by_trips = u32::try_from(most_trips / u64::from(2 * stage.lanes)).unwrap_or(u32::MAX);
        let most = by_length
            .min(by_registers)
            .min(by_trips)
            .min(unit.max_interleave());
        1 << most.max(1).ilog2()
    }

    fn may_have_second_stage(&self, main: Stage) -> bool {
        main.step() >= LONG_STEP && self.candidate.unit.max_interleave() > 1
    }

    /// A narrower loop for what `main` leaves over.
    fn second_stage(
        &self,
        function: &mut Function,
        main: Stage,
        mut priced: Vec<(Stage, Price)>,
    ) -> Option<Stage> {
        let (candidate, leftover) = (self.candidate, self.leftover(main));
        self.may_have_second_stage(main).then_some(())?;
        let narrowest = priced.first()?.0.lanes;
        for lanes in [4, 8].into_iter().filter(|&lanes| lanes < narrowest) {
            let stage = Stage {
                lanes,
                copies: 1,
                is_folded: false,
            };
            priced.push((stage, vector_price(function, candidate, stage)));
        }
        let trips = leftover as u64;
        let fits = |(stage, _): &&(Stage, Price)| {
            !stage.is_folded
                && stage.lanes <= main.lanes
                && u64::from(stage.lanes) <= trips
                && candidate.spare_iterations(*stage) <= candidate.spare_iterations(main)
        };
        let &(stage, price) = self.cheapest(priced.iter().filter(fits), trips)?;
        (self.cost(stage, price, trips) < leftover * self.scalar).then_some(stage)
    }
}
