//! Shrink-wrapping: the prologue moves down to the first block that dominates all need of a frame,
//! so that early exits pay nothing for it. Every edge that leaves that block's subtree of the
//! dominator tree gets an epilogue.

use rcc_ir::{Block, EntityRef, FlowGraph, SecondaryMap};

use super::MachineFunction;
use super::graph::Profile;

/// The share of calls that must avoid the prologue for its move to be worth more epilogues.
const LEAST_SAVING: f32 = 0.05;

/// The block before which to put the prologue, given the blocks that need a frame.
pub(super) fn prologue_block<I>(
    function: &MachineFunction<I>,
    profile: &Profile,
    needy: impl Iterator<Item = Block>,
) -> Block {
    let Profile {
        dominators,
        loops,
        frequencies,
        ..
    } = profile;
    let entry = Block::new(0);
    let mut block = needy
        .reduce(|first, second| dominators.common(first, second))
        .unwrap_or(entry);
    while loops.loop_of(block).is_some() {
        block = dominators.parent(block).unwrap_or(entry);
    }
    let pays = frequencies[block] < 1.0 - LEAST_SAVING;
    if pays && !reaches_itself(function, block) {
        block
    } else {
        entry
    }
}

/// Finds the cycles that are no natural loops.
fn reaches_itself(graph: &impl FlowGraph, start: Block) -> bool {
    let mut seen: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut work = vec![start];
    while let Some(block) = work.pop() {
        work.extend(
            graph
                .successor_blocks(block)
                .filter(|&next| !std::mem::replace(&mut seen[next], true)),
        );
    }
    seen[start]
}
