//! Finds the locals that can share a stack slot, because their lifetimes never overlap.
//!
//! A local may be alive wherever a path leads from a `lifetime.start` of it, or from a plain write
//! to it, without a `lifetime.end`. Two conflict if one starts while the other may be alive.

use rcc_ir::{Block, FlowGraph, Function, Intrinsic, Module, Op, SecondaryMap, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The largest this many locals take part, and fewer where there are many blocks.
const MOST_LOCALS: usize = 4096;
const MOST_BITS: usize = 1 << 25;
/// If liveness has not settled after this many rounds, nothing is shared.
const MOST_ROUNDS: usize = 16;
const MOST_ADDRESS_STEPS: usize = 4;

/// A set of locals, by their numbers.
#[derive(Clone, Default, PartialEq)]
struct Set(SmallVec<[u64; 2]>);

impl Set {
    fn empty(count: usize) -> Self {
        Set(smallvec![0; count.div_ceil(64)])
    }

    fn contains(&self, local: usize) -> bool {
        self.0[local / 64] >> (local % 64) & 1 != 0
    }

    fn set(&mut self, local: usize, is_in: bool) {
        let word = &mut self.0[local / 64];
        *word = *word & !(1 << (local % 64)) | u64::from(is_in) << (local % 64);
    }

    fn add_all(&mut self, other: &Set) {
        (self.0.iter_mut().zip(&other.0)).for_each(|(own, other)| *own |= other);
    }

    fn intersects(&self, other: &Set) -> bool {
        (self.0.iter().zip(&other.0)).any(|(own, other)| own & other != 0)
    }
}

/// A local's number, and whether it is alive from here on.
type Event = (usize, bool);

/// For each of `candidates` that can use another's slot, that other. It is no smaller.
pub(super) fn share_slots(
    module: &Module,
    function: &Function,
    order: &[Block],
    mut candidates: Vec<Value>,
) -> FxHashMap<Value, Value> {
    candidates.sort_by_cached_key(|&local| {
        let size = function.alloca_size(&module.types, local);
        (std::cmp::Reverse(size), local)
    });
    candidates.dedup();
    candidates.truncate(MOST_LOCALS.min(MOST_BITS / order.len()));
    let events = find_events(function, order, &candidates);
    let mut owners = FxHashMap::default();
    let Some(conflicts) = find_conflicts(function, order, &events, candidates.len()) else {
        return owners;
    };
    // Each slot's first local, all its locals, and those that are alive when one of them starts.
    let mut slots: Vec<(Value, Set, Set)> = Vec::new();
    for ((number, &local), own) in candidates.iter().enumerate().zip(conflicts) {
        let is_free =
            |slot: &(Value, Set, Set)| !slot.2.contains(number) && !slot.1.intersects(&own);
        let index = slots.iter().position(is_free).unwrap_or_else(|| {
            let none = Set::empty(candidates.len());
            slots.push((local, none.clone(), none));
            slots.len() - 1
        });
        let (owner, members, rivals) = &mut slots[index];
        members.set(number, true);
        rivals.add_all(&own);
        owners.extend((*owner != local).then_some((local, *owner)));
    }
    owners
}

fn find_events(
    function: &Function,
    order: &[Block],
    locals: &[Value],
) -> SecondaryMap<Block, Vec<Event>> {
    let numbers: FxHashMap<Value, usize> = locals.iter().copied().zip(0..).collect();
    let number_of = |address: Value| {
        let step = |&address: &Value| {
            matches!(function.op(address), Op::Address { .. }).then(|| function.operand(address, 0))
        };
        let bases = std::iter::successors(Some(address), step).take(MOST_ADDRESS_STEPS);
        numbers.get(&bases.last()?).copied()
    };
    let mut events = SecondaryMap::<Block, Vec<Event>>::new();
    for &block in order {
        for inst in function.insts(block) {
            use Intrinsic::*;
            let is_alive = match function.op(inst) {
                Op::Intrinsic(LifetimeEnd, _) => false,
                Op::Store(_) | Op::Intrinsic(LifetimeStart | Memset | Memcpy | Memmove, _) => true,
                _ => continue,
            };
            let number = number_of(function.operand(inst, 0));
            events[block].extend(number.map(|number| (number, is_alive)));
        }
    }
    events
}

/// For each local, those that may be alive when it starts.
fn find_conflicts(
    function: &Function,
    order: &[Block],
    events: &SecondaryMap<Block, Vec<Event>>,
    count: usize,
) -> Option<Vec<Set>> {
    let mut at_end = SecondaryMap::<Block, Set>::new();
    let mut conflicts = vec![Set::empty(count); count];
    for _ in 0..MOST_ROUNDS {
        let mut changed = false;
        for &block in order {
            let mut alive = Set::empty(count);
            (function.predecessor_blocks(block)).for_each(|from| alive.add_all(&at_end[from]));
            for &(local, is_alive) in &events[block] {
                // That it may be alive already does not mean that it is.
                if is_alive {
                    conflicts[local].add_all(&alive);
                }
                alive.set(local, is_alive);
            }
            changed |= alive != at_end[block];
            at_end[block] = alive;
        }
        if !changed {
            return Some(conflicts);
        }
    }
    None
}
