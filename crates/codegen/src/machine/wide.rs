//! Finds the blocks in which a vector register holds more than its class's usual spill slot does.
//!
//! The allocator's moves have no type. Outside these blocks they can stay narrow, so that one loop
//! with wide vectors costs the rest of its function nothing.

use rcc_ir::{Block, FlowGraph, SecondaryMap};
use regalloc2::{OperandKind, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MachineFunction, Shape};

#[derive(Default)]
pub struct WideBlocks {
    /// The size in bytes of the widest vector; 0 if none is wide.
    pub size: u32,
    holding: SecondaryMap<Block, bool>,
    following: SecondaryMap<Block, bool>,
}

impl WideBlocks {
    pub(super) fn new<I: Copy>(function: &MachineFunction<I>, shape: &Shape) -> Self {
        let mut wide = WideBlocks {
            size: function.widest,
            ..WideBlocks::default()
        };
        if wide.size > 0 {
            wide.follow_live_ranges(function, shape);
            // These take over the moves at the end of the fork.
            for &block in shape.order.iter().filter(|&&block| function.is_fork(block)) {
                for next in function.successor_blocks(block) {
                    wide.holding[next] |= wide.holding[block];
                }
            }
            wide.follow_until_calls(function, shape);
        }
        wide
    }

    /// Whether a wide value is live anywhere in `block`.
    #[inline]
    pub fn holds(&self, block: Block) -> bool {
        self.holding[block]
    }

    /// Whether `block` may start after a wide value was live, with no call since.
    #[inline]
    pub fn follows(&self, block: Block) -> bool {
        self.following[block]
    }

    /// Walks back from each wide use to the definition, and on through block parameters.
    fn follow_live_ranges<I: Copy>(&mut self, function: &MachineFunction<I>, shape: &Shape) {
        let homes = homes(function, shape);
        let resolved =
            |&(block, register): &(Block, VReg)| (block, function.aliases[register.vreg()]);
        let mut work: Vec<(Block, VReg)> = function.wide_uses.iter().map(resolved).collect();
        let mut seen = FxHashSet::default();
        while let Some((block, register)) = work.pop() {
            if !seen.insert((block, register)) {
                continue;
            }
            self.holding[block] = true;
            let before = function.predecessor_blocks(block);
            match homes.get(&register).filter(|(home, _)| *home == block) {
                None => work.extend(before.map(|from| (from, register))),
                Some(&(_, Some(number))) => work.extend(before.map(|from| {
                    let argument = function.blocks[from].arguments.start + number;
                    (from, function.block_values[argument as usize])
                })),
                Some(_) => {}
            }
        }
    }

    fn follow_until_calls<I: Copy>(&mut self, function: &MachineFunction<I>, shape: &Shape) {
        let mut work: Vec<Block> = shape
            .order
            .iter()
            .copied()
            .filter(|&block| self.holding[block])
            .collect();
        while let Some(block) = work.pop() {
            for next in function.successor_blocks(block) {
                let is_new = !std::mem::replace(&mut self.following[next], true);
                if is_new
                    && function
                        .entries_of(next)
                        .iter()
                        .all(|entry| entry.clobbers == 0)
                {
                    work.push(next);
                }
            }
        }
    }
}

/// The block that defines each register, and its number if it is a parameter there.
fn homes<I: Copy>(
    function: &MachineFunction<I>,
    shape: &Shape,
) -> FxHashMap<VReg, (Block, Option<u32>)> {
    let mut homes = FxHashMap::default();
    for &block in &shape.order {
        for (number, at) in (0..).zip(function.blocks[block].parameters.clone()) {
            homes.insert(function.block_values[at as usize], (block, Some(number)));
        }
        let operands = function
            .entries_of(block)
            .iter()
            .flat_map(|&entry| function.operands_of(entry));
        let results = operands.filter(|operand| operand.kind() == OperandKind::Def);
        homes.extend(results.map(|result| (result.vreg(), (block, None))));
    }
    homes
}
