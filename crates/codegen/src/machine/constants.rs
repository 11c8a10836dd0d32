//! Selection makes a constant anew for each use, since the allocator cannot. Where registers are to
//! spare, this takes that back: constants move out of inner loops, and close uses share one.

use rcc_analysis::Loop;
use rcc_ir::Block;
use regalloc2::{MachineEnv, OperandKind, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::Profile;
use super::{Entry, MachineFunction, Role, Shape};

/// The most instructions over which a constant is kept for its next use.
const LONGEST_WAIT: u32 = 16;
/// The most constants that are kept at once.
const MOST_KEPT: usize = 3;
/// The share of a loop's passes in which a constant must be made, to be moved out.
const LEAST_FREQUENCY: f32 = 0.3;
/// The most different constants of a loop that are considered.
const MOST_CANDIDATES: usize = 32;
/// Assembly with more operands and clobbers than this counts as a call.
const MOST_OPERANDS: u16 = 10;

impl Entry {
    /// Whether a constant would be spilled to get past it. The assembly for `__builtin_setjmp`
    /// takes every register, and when it returns again the slot may hold something else.
    fn is_like_call(self) -> bool {
        self.clobbers != 0 || self.role == Role::Unique && self.operand_count > MOST_OPERANDS
    }
}

impl<I: Copy + PartialEq> MachineFunction<I> {
    pub(crate) fn reuse_constants(&mut self, shape: &Shape, registers: &MachineEnv, hoists: bool) {
        let Some(profile) = &shape.profile else {
            return;
        };
        if !self
            .entries
            .iter()
            .any(|entry| entry.role == Role::Constant)
        {
            return;
        }
        for id in profile
            .loops
            .all()
            .filter(|&id| hoists && profile.loops.height(id) == 0)
        {
            self.hoist_constants(profile, id, registers);
        }
        for &block in &shape.order {
            self.share_constants(block);
        }
        self.resolve_aliases();
    }

    fn constant_of(&self, entry: Entry) -> (I, VReg) {
        (
            self.insts[entry.inst as usize],
            self.operands_of(entry)[0].vreg(),
        )
    }

    /// Drops the constant at `index` in favour of a register that has it.
    fn replace_constant(&mut self, index: u32, register: VReg) {
        let (_, own) = self.constant_of(self.entries[index as usize]);
        self.alias(own, register);
        self.entries[index as usize].role = Role::Removed;
    }

    fn share_constants(&mut self, block: Block) {
        // Each with the place of its last use.
        let mut kept = SmallVec::<[(I, VReg, u32); MOST_KEPT]>::new();
        for index in self.blocks[block].entries.clone() {
            let entry = self.entries[index as usize];
            if entry.is_like_call() {
                kept.clear();
            }
            if entry.role != Role::Constant {
                continue;
            }
            let (inst, mut register) = self.constant_of(entry);
            kept.retain(|known| index - known.2 <= LONGEST_WAIT);
            if let Some(position) = kept.iter().position(|known| known.0 == inst) {
                register = kept.remove(position).1;
                self.replace_constant(index, register);
            } else if kept.len() == MOST_KEPT {
                kept.remove(0);
            }
            kept.push((inst, register, index));
        }
    }

    fn hoist_constants(
        &mut self,
        profile: &Profile,
        id: Loop,
        registers: &MachineEnv,
    ) -> Option<()> {
        let (blocks, header) = (profile.loops.blocks(id), profile.loops.header(id));
        let mut outside = self.blocks[header]
            .predecessors
            .iter()
            .filter(|&&from| !profile.loops.contains(id, from));
        let preheader = *outside.next().filter(|_| outside.next().is_none())?;
        let mut candidates = self.loop_constants(profile, blocks)?;
        candidates.retain(|candidate| candidate.0 >= LEAST_FREQUENCY * profile.frequencies[header]);
        candidates.first()?;
        candidates.sort_by(|first, second| second.0.total_cmp(&first.0));

        let mut needed = self.pressure(blocks);
        let mut hoisted = Vec::new();
        for (_, indexes) in candidates {
            let entry = self.entries[indexes[0] as usize];
            let (_, register) = self.constant_of(entry);
            let class = register.class() as usize;
            let supply = registers.preferred_regs_by_class[class].len()
                + registers.non_preferred_regs_by_class[class].len();
            if needed[class] < supply as usize {
                needed[class] += 1;
                hoisted.push(entry);
                indexes
                    .iter()
                    .for_each(|&index| self.replace_constant(index, register));
            }
        }
        self.insert_before_exit(preheader, hoisted);
        Some(())
    }

    /// How often each constant is made, and where. `None` if the loop makes calls.
    fn loop_constants(
        &self,
        profile: &Profile,
        blocks: &[Block],
    ) -> Option<Vec<(f32, SmallVec<[u32; 4]>)>> {
        let mut found: Vec<(f32, SmallVec<[u32; 4]>)> = Vec::new();
        let inst_at = |index: u32| self.constant_of(self.entries[index as usize]).0;
        for &block in blocks {
            for index in self.blocks[block].entries.clone() {
                let entry = self.entries[index as usize];
                (!entry.is_like_call()).then_some(())?;
                if entry.role != Role::Constant {
                    continue;
                }
                let known = found
                    .iter()
                    .position(|known| inst_at(known.1[0]) == inst_at(index));
                if known.is_none() && found.len() < MOST_CANDIDATES {
                    found.push((profile.frequencies[block], smallvec::smallvec![index]));
                } else if let Some(known) = known {
                    found[known].0 += profile.frequencies[block];
                    found[known].1.push(index);
                }
            }
        }
        Some(found)
    }

    /// About the most registers of each class that a loop needs at once.
    fn pressure(&self, blocks: &[Block]) -> [usize; 3] {
        // Where each value is defined, unless that is outside the loop, and where it is last used.
        let mut ranges: FxHashMap<VReg, (Option<usize>, usize)> = FxHashMap::default();
        let mut position = 0;
        for block in blocks.iter().map(|&block| &self.blocks[block]) {
            for index in block.parameters.clone() {
                ranges.insert(
                    self.block_values[index as usize],
                    (Some(position), position),
                );
            }
            for entry in block
                .entries
                .clone()
                .map(|index| self.entries[index as usize])
            {
                position += 1;
                for operand in self
                    .operands_of(entry)
                    .iter()
                    .filter(|_| entry.role != Role::Removed)
                {
                    let start = (operand.kind() == OperandKind::Def).then_some(position);
                    ranges.entry(operand.vreg()).or_insert((start, 0)).1 = position;
                }
            }
            for index in block.arguments.clone() {
                ranges
                    .entry(self.block_values[index as usize])
                    .or_default()
                    .1 = position;
            }
        }
        let mut changes = vec![[0isize; 3]; position + 1];
        for (register, (start, end)) in ranges {
            changes[start.unwrap_or(0)][register.class() as usize] += 1;
            changes[start.map_or(position, |_| end)][register.class() as usize] -= 1;
        }
        std::array::from_fn(|class| {
            let live = changes.iter().scan(0, |live, change| {
                *live += change[class];
                Some(*live)
            });
            live.max().unwrap_or(0) as usize
        })
    }
}
