//! Dependences through memory.
//!
//! Of two accesses, the vector loop does the earlier one for all lanes before the later one for any.
//! That is wrong only if the later one touches, in some lane, what the earlier one touches in a
//! higher lane. Interleaved copies run one after another, so they add no hazard.

use std::ops::RangeInclusive;

use rcc_analysis::{Aliases, Place, ScalarEvolution, Scev};
use rcc_ir::*;

use super::accesses::LoopAccess;
use super::groups::find_groups;
use super::hints::MAX_LANES;
use super::{Body, Checks, Hints, Memory, Verdict, require};

const DEPENDENCE: &str = "an access depends on an iteration shortly before";
/// A load of parts of two stores waits for them, if they are fewer than this many vectors back.
const STORES_IN_FLIGHT: i64 = 8;

pub(super) struct Hazards {
    pub max_lanes: u32,
    /// The pairs of streams that may overlap.
    unknown: Vec<Overlap>,
}

struct Overlap {
    streams: [usize; 2],
    /// Accesses, the earlier one first.
    pairs: Vec<[usize; 2]>,
    /// Whether the streams must share no byte in the whole loop. If not, they move in step, and need
    /// only keep their distance.
    must_be_disjoint: bool,
}

impl Hazards {
    /// Also gives `memory` the groups that can be formed.
    pub fn new(
        evolution: &mut ScalarEvolution,
        aliases: &Aliases,
        hints: &Hints,
        body: &Body,
        memory: &mut Memory,
    ) -> Verdict<Self> {
        let (module, function) = (evolution.module, &*evolution.function);
        let place = |access: &LoopAccess| {
            let own = Place::of_access(module, function, access.inst)?;
            let tag = if access.stored.len() > 1 {
                MetadataId::NONE
            } else {
                own.tag
            };
            Some(Place {
                size: None,
                tag,
                ..own
            })
        };
        let places: Vec<Place> = memory.accesses.iter().filter_map(place).collect();
        let is_parallel =
            |it: &LoopAccess| it.stored.len() < 2 && hints.is_parallel(module, function, it.inst);
        memory.groups = find_groups(body, memory);
        let mut hazards = Hazards {
            max_lanes: MAX_LANES,
            unknown: Vec::new(),
        };
        let mut pinned = Vec::new();
        for pair in
            (0..places.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]))
        {
            let [earlier, later] = pair.map(|index| &memory.accesses[index]);
            if !earlier.is_store() && !later.is_store() {
                continue;
            }
            let keeps_order = match (earlier.track, later.track) {
                (Some((stream, from)), Some((other, to))) if stream == other => {
                    let stride = memory.streams[stream].stride;
                    let lanes = safe_lanes(earlier, later, to - from, stride);
                    hazards.max_lanes = hazards.max_lanes.min(lanes);
                    require(lanes > 1, DEPENDENCE)?;
                    ever_meet(earlier, later, to - from, stride)
                }
                _ if !aliases.may_alias(function, &places[pair[0]], &places[pair[1]]) => false,
                _ if is_parallel(earlier) && is_parallel(later) => true,
                (Some((stream, _)), Some((other, _))) => {
                    hazards.note(memory, [stream, other], pair);
                    false
                }
                _ => return Err("an access whose address has no formula may overlap a store"),
            };
            if keeps_order && may_swap(memory, pair) {
                pinned.extend(pair);
            }
        }
        (memory.groups).retain(|group| {
            group
                .members
                .iter()
                .all(|member| !pinned.contains(&member.0))
        });
        Ok(hazards)
    }

    fn note(&mut self, memory: &Memory, mut streams: [usize; 2], pair: [usize; 2]) {
        streams.sort_unstable();
        let [first, second] = streams.map(|stream| memory.streams[stream].stride);
        let must_be_disjoint = first != second || first == 0 || may_swap(memory, pair);
        match self.unknown.iter_mut().find(|it| it.streams == streams) {
            Some(known) => {
                known.pairs.push(pair);
                known.must_be_disjoint |= must_be_disjoint;
            }
            None => self.unknown.push(Overlap {
                streams,
                pairs: vec![pair],
                must_be_disjoint,
            }),
        }
    }

    /// `checks`, and those that rule out every hazard among this many lanes.
    pub fn checks(
        &self,
        evolution: &mut ScalarEvolution,
        body: &Body,
        memory: &Memory,
        lanes: u32,
        mut checks: Checks,
    ) -> Verdict<Checks> {
        let mut widest_stride = 0;
        for overlap in &self.unknown {
            let sides = if overlap.must_be_disjoint {
                // What is sure to overlap within a few iterations is not worth a check.
                let few = evolution.constant(evolution.bits(body.count), body.max_count.min(8));
                let sides = overlap.disjoint(evolution, memory, few);
                Checks::default().assume(
                    evolution,
                    &body.it,
                    IntPredicate::Uge,
                    sides,
                    DEPENDENCE,
                )?;
                let strides = overlap
                    .streams
                    .map(|it| memory.streams[it].stride.unsigned_abs());
                widest_stride = strides.into_iter().fold(widest_stride, u64::max);
                overlap.disjoint(evolution, memory, body.count)
            } else {
                overlap.distant(evolution, memory, lanes)
            };
            checks.assume(evolution, &body.it, IntPredicate::Uge, sides, DEPENDENCE)?;
        }
        // The lengths of two streams must add up without wrapping.
        let bits = evolution.bits(body.count);
        if let Some(most) = (low_mask(bits) / 4)
            .checked_div(widest_stride)
            .filter(|&most| most < body.max_count)
        {
            let sides = [body.count, evolution.constant(bits, most)];
            checks.assume(evolution, &body.it, IntPredicate::Ule, sides, DEPENDENCE)?;
        }
        Ok(checks)
    }
}

/// Each of these gives two numbers, of which the first must be at least the second. They work on the
/// distance between the streams, so they hold even where a stream wraps round the address space.
impl Overlap {
    fn distant(&self, evolution: &mut ScalarEvolution, memory: &Memory, lanes: u32) -> [Scev; 2] {
        let [first, second] = self.streams.map(|stream| &memory.streams[stream]);
        let (mut least, mut most) = (i64::MAX, i64::MIN);
        for pair in &self.pairs {
            let [earlier, later] = pair.map(|index| &memory.accesses[index]);
            let [(stream, from), (_, to)] = [earlier, later].map(|it| it.track.unwrap_or_default());
            let sign = if stream == self.streams[0] { 1 } else { -1 };
            for ahead in [1, i64::from(lanes) - 1] {
                let (low, high) = meeting(earlier, later, first.stride * ahead).into_inner();
                for distance in [low, high].map(|end| sign * (end - (to - from))) {
                    (least, most) = (least.min(distance), most.max(distance));
                }
            }
        }
        let distance = evolution.subtract(second.start, first.start);
        let length = evolution.constant(evolution.bits(distance), (most - least + 1) as u64);
        [evolution.offset(distance, -least), length]
    }

    fn disjoint(&self, evolution: &mut ScalarEvolution, memory: &Memory, count: Scev) -> [Scev; 2] {
        let [(first, first_length), (second, second_length)] = self.streams.map(|stream| {
            let (mut from, mut to) = (i64::MAX, i64::MIN);
            for access in self
                .pairs
                .iter()
                .flatten()
                .map(|&index| &memory.accesses[index])
            {
                if let Some((_, offset)) = access.track.filter(|track| track.0 == stream) {
                    (from, to) = (from.min(offset), to.max(offset + access.size));
                }
            }
            let (own, bits) = (&memory.streams[stream], evolution.bits(count));
            let lowest = evolution.sum(
                bits,
                from as u64,
                &[(own.start, 1), (count, own.stride.min(0) as u64)],
            );
            (
                lowest,
                evolution.sum(
                    bits,
                    (to - from) as u64,
                    &[(count, own.stride.unsigned_abs())],
                ),
            )
        });
        let (bits, minus_one) = (evolution.bits(count), u64::MAX);
        [
            evolution.sum(
                bits,
                minus_one,
                &[(second, 1), (first, minus_one), (second_length, 1)],
            ),
            evolution.sum(bits, minus_one, &[(first_length, 1), (second_length, 1)]),
        ]
    }
}

/// The distances from `earlier` to `later` at which they overlap once `earlier` has `moved`.
fn meeting(earlier: &LoopAccess, later: &LoopAccess, moved: i64) -> RangeInclusive<i64> {
    moved - later.size + 1..=moved + earlier.size - 1
}

/// Whether they overlap in any two iterations.
fn ever_meet(earlier: &LoopAccess, later: &LoopAccess, distance: i64, stride: i64) -> bool {
    let nearest = distance.checked_rem_euclid(stride).unwrap_or(distance);
    [0, stride.abs()]
        .into_iter()
        .any(|moved| meeting(earlier, later, moved).contains(&nearest))
}

/// The most lanes with which two accesses of one stream are right, and do not stall.
fn safe_lanes(earlier: &LoopAccess, later: &LoopAccess, distance: i64, stride: i64) -> u32 {
    let meets =
        |&ahead: &u32| meeting(earlier, later, stride * i64::from(ahead)).contains(&distance);
    let mut lanes = 1 << (1..MAX_LANES).find(meets).unwrap_or(MAX_LANES).ilog2();
    if earlier.is_store() != later.is_store() && stride != 0 && distance % stride == 0 {
        // How many iterations before the load its bytes were stored.
        let age = distance / stride * if later.is_store() { 1 } else { -1 };
        let stalls = |lanes: i64| age > 0 && age % lanes != 0 && age < STORES_IN_FLIGHT * lanes;
        while stalls(lanes.into()) {
            lanes /= 2;
        }
    }
    lanes
}

/// Whether grouping may put two accesses in the other order: loads move up, and stores down.
fn may_swap(memory: &Memory, pair: [usize; 2]) -> bool {
    let [earlier, later] = pair.map(|index| {
        let group = memory
            .groups
            .iter()
            .find(|group| group.field_of(index).is_some());
        group.map_or(index, |group| group.leader())
    });
    earlier.max(pair[0]) > later.min(pair[1])
}
