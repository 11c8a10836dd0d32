//! Takes moves out of the tops of loops. The allocator likes to split a live range there, and so
//! moves a value at the end of each pass only to move it back at the start of the next.

use rcc_ir::{Block, SecondaryMap};
use regalloc2::{Allocation, OperandKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bodies::Bodies;
use super::copies::Equalities;
use super::{MachineFunction, Role, Shape, Step};

/// How many steps at the top of a loop are looked at.
const MOST_STEPS: usize = 24;

/// Puts before each loop the moves that change nothing in any pass but the first, by what holds
/// `at_end` of each block. Gives what then holds at the tops of the loops.
pub(super) fn hoist<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    bodies: &mut Bodies,
    at_end: &SecondaryMap<Block, Equalities>,
) -> FxHashMap<Block, Equalities> {
    let mut at_top = FxHashMap::<Block, Equalities>::default();
    let mut appended = FxHashMap::<Block, Vec<Step>>::default();
    let mut removed = vec![false; bodies.steps.len()];
    for &header in &shape.order {
        let comes_later = |from: &Block| shape.positions[*from] >= shape.positions[header];
        let predecessors = function.blocks[header].predecessors.iter().copied();
        let jumps = |from: Block| function.exit_role(from) == Role::Jump;
        if !predecessors.clone().any(|from| comes_later(&from)) || !predecessors.clone().all(jumps)
        {
            continue;
        }
        let latches = predecessors.clone().filter(comes_later);
        let is_idle = |from, to| latches.clone().all(|latch| at_end[latch].holds(from, to));
        for (position, from, to) in idle_moves(function, bodies, header, is_idle) {
            removed[position] = true;
            // Reads then go to the place that the value keeps for the rest of the pass.
            at_top.entry(header).or_default().add(from, to);
            for entry in predecessors.clone().filter(|from| !comes_later(from)) {
                appended
                    .entry(entry)
                    .or_default()
                    .push(Step::Move { from, to });
            }
        }
    }
    if !at_top.is_empty() {
        bodies.remove(&shape.order, &removed);
        bodies.append(&shape.order, &appended);
    }
    at_top
}

/// The moves of `header` that are idle, and might as well come before all its other steps.
fn idle_moves<I: Copy>(
    function: &MachineFunction<I>,
    bodies: &Bodies,
    header: Block,
    is_idle: impl Fn(Allocation, Allocation) -> bool,
) -> Vec<(usize, Allocation, Allocation)> {
    let mut found = Vec::new();
    let [mut written, mut named] = [(); 2].map(|()| SmallVec::<[Allocation; 32]>::new());
    let positions = bodies.ranges[header]
        .clone()
        .map(|position| position as usize);
    for position in positions.take(MOST_STEPS) {
        match bodies.steps[position] {
            Step::Move { from, to } => {
                if !written.contains(&from) && !named.contains(&to) && is_idle(from, to) {
                    found.push((position, from, to));
                } else {
                    written.push(to);
                }
                named.extend([from, to]);
            }
            Step::Inst(index) if function.entries[index as usize].clobbers == 0 => {
                let operands = function.operands_of(function.entries[index as usize]);
                for (operand, &place) in operands.iter().zip(bodies.places.of(index)) {
                    written.extend((operand.kind() == OperandKind::Def).then_some(place));
                    named.push(place);
                }
            }
            _ => break,
        }
    }
    found
}
