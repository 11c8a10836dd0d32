//! Copy propagation after register allocation. The allocator splits a live range without looking at
//! what its neighbours hold, so it reloads values that are still in a register and spills values
//! that are in their slot already.
//!
//! One walk in reverse postorder tracks a bounded number of pairs of places that hold the same
//! value. At the top of a loop it assumes only what it is told.

use rcc_ir::{Block, SecondaryMap};
use regalloc2::{Allocation, OperandConstraint, OperandKind, OperandPos};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bodies::Bodies;
use super::{MachineFunction, Role, Shape, Step};

const MOST_PAIRS: usize = 24;

/// Pairs of a copy and its original.
#[derive(Default)]
pub(super) struct Equalities(SmallVec<[(Allocation, Allocation); 8]>);

/// `SmallVec`'s own takes the pairs one by one.
impl Clone for Equalities {
    fn clone(&self) -> Self {
        Equalities(SmallVec::from_slice(&self.0))
    }
}

impl Equalities {
    fn equals(&self, place: Allocation) -> impl Iterator<Item = Allocation> + '_ {
        self.0
            .iter()
            .filter_map(move |&(copy, original)| match place {
                _ if place == copy => Some(original),
                _ => (place == original).then_some(copy),
            })
    }

    pub fn add(&mut self, copy: Allocation, original: Allocation) {
        self.0.push((copy, original));
    }

    pub fn holds(&self, first: Allocation, second: Allocation) -> bool {
        first == second || self.equals(first).any(|other| other == second)
    }

    /// The best place from which to read `place`: a register, and the original rather than a copy.
    fn source_for(&self, place: Allocation) -> Allocation {
        let better = match place.is_stack() {
            true => self.equals(place).find(|other| other.is_reg()),
            false => self
                .0
                .iter()
                .find(|pair| pair.0 == place && pair.1.is_reg())
                .map(|pair| pair.1),
        };
        better.unwrap_or(place)
    }

    fn forget(&mut self, is_changed: impl Fn(Allocation) -> bool) {
        self.0
            .retain(|pair| !is_changed(pair.0) && !is_changed(pair.1));
    }

    #[inline]
    fn forget_clobbered<I: Copy>(&mut self, function: &MachineFunction<I>, index: u32) {
        if function.entries[index as usize].clobbers != 0 {
            let clobbers = function.clobbers(index);
            self.forget(|place| {
                place
                    .as_reg()
                    .is_some_and(|register| clobbers.contains(register))
            });
        }
    }

    fn note_move(&mut self, from: Allocation, to: Allocation) {
        self.forget(|place| place == to);
        let originals: SmallVec<[Allocation; 4]> = self.equals(from).chain([from]).collect();
        self.0
            .extend(originals.into_iter().map(|original| (to, original)));
        self.0.drain(..self.0.len().saturating_sub(MOST_PAIRS));
    }
}

/// Rewrites reads to their best source, and marks the moves that change nothing as `removed`.
/// Gives what holds at the end of each block.
pub(super) fn propagate<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &mut Bodies,
    removed: &mut [bool],
    at_top: &FxHashMap<Block, Equalities>,
) -> SecondaryMap<Block, Equalities> {
    let mut at_end: SecondaryMap<Block, Equalities> =
        SecondaryMap::with_capacity(function.blocks.len());
    for &block in &shape.order {
        let predecessors = &function.blocks[block].predecessors;
        let mut known = predecessors
            .first()
            .map(|&first| at_end[first].clone())
            .unwrap_or_default();
        for &other in predecessors.iter().skip(1) {
            known.0.retain(|pair| at_end[other].holds(pair.0, pair.1));
        }
        if let Some(given) = at_top.get(&block) {
            known = given.clone();
        }
        for position in bodies.ranges[block]
            .clone()
            .map(|position| position as usize)
        {
            match bodies.steps[position] {
                Step::Move { from, to } if known.holds(from, to) => removed[position] = true,
                Step::Move { from, to } => {
                    bodies.steps[position] = Step::Move {
                        from: known.source_for(from),
                        to,
                    };
                    known.note_move(from, to);
                }
                Step::Inst(index) if !known.0.is_empty() => {
                    pass_instruction(function, index, bodies.places.of_mut(index), &mut known)
                }
                _ => {}
            }
        }
        // The instruction that ends a block is no step, but a jump through a table may need a register.
        known.forget_clobbered(function, function.blocks[block].entries.end - 1);
        at_end[block] = known;
    }
    at_end
}

fn pass_instruction<I: Copy>(
    function: &MachineFunction<I>,
    index: u32,
    places: &mut [Allocation],
    known: &mut Equalities,
) {
    let entry = function.entries[index as usize];
    let operands = function.operands_of(entry);
    // An input that must differ from a result stays where it is.
    let writes_early = operands
        .iter()
        .any(|it| (it.kind(), it.pos()) == (OperandKind::Def, OperandPos::Early));
    for (number, (operand, place)) in operands.iter().zip(places.iter_mut()).enumerate() {
        let is_free = (operand.kind(), operand.pos()) == (OperandKind::Use, OperandPos::Early)
            && !writes_early
            && matches!(
                operand.constraint(),
                OperandConstraint::Reg | OperandConstraint::Any
            )
            && operands
                .iter()
                .all(|other| other.constraint() != OperandConstraint::Reuse(number));
        if is_free && entry.role != Role::Unique {
            *place = known.source_for(*place);
        }
    }
    for (_, &written) in operands
        .iter()
        .zip(&*places)
        .filter(|(operand, _)| operand.kind() == OperandKind::Def)
    {
        known.forget(|place| place == written);
    }
    known.forget_clobbered(function, index);
}
