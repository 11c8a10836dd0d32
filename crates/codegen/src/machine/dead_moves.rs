//! Liveness after register allocation, and the moves whose destination is never read.

use rcc_ir::{Block, FlowGraph, SecondaryMap};
use regalloc2::{Allocation, OperandKind};

use super::bodies::Bodies;
use super::{MachineFunction, Shape, Step};

/// If liveness has not settled after this many rounds, every move stays.
const MOST_ROUNDS: usize = 12;
const WORDS: usize = 4;
/// The first bit that stands for a spill slot. Slots past the last bit are always live.
const FIRST_SLOT: usize = 96;

/// A set of registers and spill slots.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Live([u64; WORDS]);

impl Live {
    /// The word and the bit in it.
    #[inline]
    fn position(place: Allocation) -> (usize, u64) {
        let number = match place.as_reg() {
            Some(register) => 32 * register.class() as usize + register.hw_enc(),
            None => FIRST_SLOT + place.index(),
        };
        (number / 64, 1 << (number % 64))
    }

    #[inline]
    pub(super) fn contains(&self, place: Allocation) -> bool {
        let (word, bit) = Self::position(place);
        self.0.get(word).is_none_or(|word| word & bit != 0)
    }

    #[inline]
    fn set(&mut self, place: Allocation, is_live: bool) {
        let (word, bit) = Self::position(place);
        if let Some(word) = self.0.get_mut(word) {
            *word = if is_live { *word | bit } else { *word & !bit };
        }
    }

    fn union(self, other: Live) -> Live {
        Live(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

/// Marks the dead moves as `removed`. A move that is dead does not keep its source alive.
/// Gives what is live at the start of each block, if that was settled.
pub(super) fn find<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &Bodies,
    removed: &mut [bool],
) -> Option<SecondaryMap<Block, Live>> {
    let mut at_start: SecondaryMap<Block, Live> =
        SecondaryMap::with_capacity(function.blocks.len());
    let mut is_current: SecondaryMap<Block, bool> =
        SecondaryMap::with_capacity(function.blocks.len());
    let mut dead = removed.to_vec();
    for _ in 0..MOST_ROUNDS {
        let mut changed = false;
        for &block in shape.order.iter().rev() {
            if std::mem::replace(&mut is_current[block], true) {
                continue;
            }
            let mut live = function
                .successor_blocks(block)
                .fold(Live::default(), |live, next| live.union(at_start[next]));
            pass_back(
                function,
                bodies,
                function.blocks[block].entries.end - 1,
                &mut live,
            );
            for position in bodies.ranges[block]
                .clone()
                .rev()
                .map(|position| position as usize)
                .filter(|&position| !removed[position])
            {
                match bodies.steps[position] {
                    Step::Inst(index) => pass_back(function, bodies, index, &mut live),
                    Step::Move { from, to } => {
                        dead[position] = !live.contains(to);
                        live.set(to, false);
                        live.set(from, !dead[position] || live.contains(from));
                    }
                    _ => {}
                }
            }
            if std::mem::replace(&mut at_start[block], live) != live {
                function
                    .predecessor_blocks(block)
                    .for_each(|before| is_current[before] = false);
                changed = true;
            }
        }
        if !changed {
            removed.copy_from_slice(&dead);
            return Some(at_start);
        }
    }
    None
}

#[inline]
fn pass_back<I: Copy>(function: &MachineFunction<I>, bodies: &Bodies, index: u32, live: &mut Live) {
    let operands = || {
        function
            .operands_of(function.entries[index as usize])
            .iter()
            .zip(bodies.places.of(index))
    };
    for kind in [OperandKind::Def, OperandKind::Use] {
        operands()
            .filter(|(operand, _)| operand.kind() == kind)
            .for_each(|(_, &place)| live.set(place, kind == OperandKind::Use));
    }
}
