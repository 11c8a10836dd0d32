//! The order of the blocks in memory, after Pettis and Hansen: edges, the most frequent first, join
//! blocks into chains that fall through. Chains keep the order of the graph, with cold ones last.

use rcc_ir::{Block, SecondaryMap};

use super::graph::{Profile, Shape};
use super::{MachineFunction, Role};

/// Falling through a jump saves an instruction as well as a taken branch.
const JUMP_BONUS: f32 = 1.05;
/// A loop that is tested at the bottom is best left with its header on top.
const BACKWARD_BRANCH_PENALTY: f32 = 0.25;
/// A loop's top is aligned if the loop runs this often for each call, and for each time that it is
/// entered by falling through the padding.
const ALIGNED_FREQUENCY: f32 = 4.0;

pub(super) struct Layout {
    pub blocks: Vec<Block>,
    pub aligned: SecondaryMap<Block, bool>,
}

struct Flow {
    from: Block,
    to: Block,
    frequency: f32,
}

/// Orders the blocks that are their own `destination`; the others are skipped by every jump.
pub(super) fn lay_out<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    destinations: &SecondaryMap<Block, Block>,
) -> Layout {
    let mut blocks: Vec<Block> = shape
        .order
        .iter()
        .copied()
        .filter(|&block| destinations[block] == block)
        .collect();
    let Some(profile) = &shape.profile else {
        blocks.sort_by_key(|&block| (function.blocks[block].source, block));
        return Layout {
            blocks,
            aligned: SecondaryMap::new(),
        };
    };
    let mut flows = Vec::with_capacity(2 * blocks.len());
    for &from in &blocks {
        // Only the first successor of a fork can be fallen into.
        let count = if function.is_fork(from) {
            1
        } else {
            usize::MAX
        };
        flows.extend(function.blocks[from].successors.iter().take(count).map(
            |&(to, probability)| Flow {
                from,
                to: destinations[to],
                frequency: profile.frequencies[from] * probability,
            },
        ));
    }
    let next = form_chains(function, shape, profile, &flows);
    let blocks = order_chains(&blocks, &next, profile);
    Layout {
        aligned: loop_tops(&blocks, &flows, profile),
        blocks,
    }
}

/// For each block, the one that it falls into.
fn form_chains<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
    profile: &Profile,
    flows: &[Flow],
) -> SecondaryMap<Block, Block> {
    let worth = |flow: &Flow| {
        let goes_back = shape.positions[flow.to] <= shape.positions[flow.from];
        let factor = match function.exit_role(flow.from) {
            _ if profile.cold[flow.from] != profile.cold[flow.to] => return None,
            Role::Jump | Role::Fork | Role::Invoke => JUMP_BONUS,
            Role::Branch if goes_back => BACKWARD_BRANCH_PENALTY,
            Role::Branch => 1.0,
            _ => return None,
        };
        Some((flow.frequency * factor, flow.from, flow.to))
    };
    let mut candidates: Vec<(f32, Block, Block)> = flows.iter().filter_map(worth).collect();
    candidates.sort_by(|first, second| second.0.total_cmp(&first.0));

    let mut next: SecondaryMap<Block, Block> = SecondaryMap::new();
    let mut is_entered: SecondaryMap<Block, bool> = SecondaryMap::new();
    // For the first block of a chain its last, and the reverse.
    let mut other_end: SecondaryMap<Block, Block> = SecondaryMap::new();
    for (_, from, to) in candidates {
        let (first, last) = (
            other_end[from].get().unwrap_or(from),
            other_end[to].get().unwrap_or(to),
        );
        if next[from] == Block::NONE && !is_entered[to] && first != to {
            (next[from], is_entered[to]) = (to, true);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    next
}

/// Each chain stands where its earliest block does in `blocks`.
fn order_chains(
    blocks: &[Block],
    next: &SecondaryMap<Block, Block>,
    profile: &Profile,
) -> Vec<Block> {
    let mut previous: SecondaryMap<Block, Block> = SecondaryMap::new();
    for &block in blocks {
        if let Some(following) = next[block].get() {
            previous[following] = block;
        }
    }
    let mut placed: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut order = Vec::with_capacity(blocks.len());
    for cold in [false, true] {
        for &block in blocks.iter().filter(|&&block| profile.cold[block] == cold) {
            if placed[block] {
                continue;
            }
            let first = std::iter::successors(Some(block), |&block| previous[block].get()).last();
            for member in std::iter::successors(first, |&block| next[block].get()) {
                placed[member] = true;
                order.push(member);
            }
        }
    }
    order
}

/// The blocks of loops that hot branches go back to.
fn loop_tops(blocks: &[Block], flows: &[Flow], profile: &Profile) -> SecondaryMap<Block, bool> {
    let mut positions: SecondaryMap<Block, u32> = SecondaryMap::new();
    (0..)
        .zip(blocks)
        .for_each(|(position, &block)| positions[block] = position);
    let mut backward: SecondaryMap<Block, f32> = SecondaryMap::new();
    let mut falling: SecondaryMap<Block, f32> = SecondaryMap::new();
    for flow in flows {
        if positions[flow.to] <= positions[flow.from] {
            backward[flow.to] += flow.frequency;
        } else if positions[flow.to] == positions[flow.from] + 1 {
            falling[flow.to] += flow.frequency;
        }
    }
    let mut aligned = SecondaryMap::new();
    for &block in blocks {
        let Some(id) = profile.loops.loop_of(block) else {
            continue;
        };
        let is_main_path =
            backward[block] * ALIGNED_FREQUENCY >= profile.frequencies[profile.loops.header(id)];
        aligned[block] =
            is_main_path && backward[block] >= ALIGNED_FREQUENCY * falling[block].max(1.0);
    }
    aligned
}
