//! Shrink-wrapping: the prologue moves down to the first block that dominates all need of a frame,
//! so that early exits pay nothing for it. Every edge that leaves that block's subtree of the
//! dominator tree gets an epilogue.

use rcc_ir::{Block, EntityRef, FlowGraph, SecondaryMap};

use super::MachineFunction;
use super::graph::Profile;

/// The share of calls that must avoid the prologue for its move to be worth more epilogues.
const LEAST_SAVING: f32 = 0.05;

/// The block before which to put the prologue, given the blocks that name a part of the frame.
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
    let common = |first, second| dominators.common(first, second);
    let direct = needy.reduce(common);
    if direct == Some(entry) {
        return entry;
    }
    let indirect = indirect_users(function, profile).into_iter();
    let mut block = indirect.chain(direct).reduce(common).unwrap_or(entry);
    while loops.loop_of(block).is_some() {
        block = dominators.parent(block).unwrap_or(entry);
    }
    let pays = frequencies[block] < 1.0 - LEAST_SAVING;
    // Not every cycle is a natural loop.
    if pays && !reached_from(function, vec![block])[block] {
        block
    } else {
        entry
    }
}

/// The blocks that may follow a pointer to a local, which an earlier block has made. After the
/// epilogue, a signal or an interrupt would overwrite what it points to.
fn indirect_users<I>(function: &MachineFunction<I>, profile: &Profile) -> Vec<Block> {
    let blocks = profile.loops.order().iter().copied();
    let mut users: Vec<Block> = (blocks.clone())
        .filter(|&block| function.blocks[block].may_access_locals)
        .collect();
    if !users.is_empty() {
        let makers = blocks.filter(|&block| function.blocks[block].uses_frame);
        let reached = reached_from(function, makers.collect());
        users.retain(|&block| reached[block]);
    }
    users
}

/// The blocks to which one edge or more lead from any in `work`.
fn reached_from(graph: &impl FlowGraph, mut work: Vec<Block>) -> SecondaryMap<Block, bool> {
    let mut seen: SecondaryMap<Block, bool> = SecondaryMap::new();
    while let Some(block) = work.pop() {
        work.extend(
            graph
                .successor_blocks(block)
                .filter(|&next| !std::mem::replace(&mut seen[next], true)),
        );
    }
    seen
}
