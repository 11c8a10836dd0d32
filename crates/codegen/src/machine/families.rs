//! What the allocator will make of each value. It tries to keep in one place all that jumps pass
//! to the same parameter, so those count as one *family*.

use rcc_ir::Block;
use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};

use super::graph::Profile;
use super::{Entry, MachineFunction, Shape};

#[derive(Clone, Copy, Default)]
pub(super) struct Family {
    /// Whether a member lives across a call that is not cold. It is an estimate.
    pub crosses_calls: bool,
    pub is_used_in_loop: bool,
    /// How many operands need a member in one particular register.
    pub fixed_operands: u32,
    pub is_pinned: bool,
}

pub(super) struct Families {
    /// For each register, another of its family, or itself if it stands for them.
    parents: Vec<u32>,
    facts: Vec<Family>,
}

/// Where a register is defined, and how many calls come before that in the order of the blocks.
type Birth = (Block, u32);

pub(super) fn is_fixed(operand: Operand) -> bool {
    matches!(operand.constraint(), OperandConstraint::FixedReg(_))
        && operand.as_fixed_nonallocatable().is_none()
}

impl Families {
    pub fn new<I: Copy>(function: &MachineFunction<I>, shape: &Shape, profile: &Profile) -> Self {
        let count = function.register_count();
        let mut families = Families {
            parents: (0..count as u32).collect(),
            facts: vec![Family::default(); count],
        };
        let passed = shape.order.iter().flat_map(|&x| function.passed_from(x));
        for (parameter, argument) in passed {
            let roots = [parameter, argument].map(|register| families.root(register));
            families.parents[roots[1]] = roots[0] as u32;
        }
        families.note_uses(function, shape, profile);
        families
    }

    fn root(&mut self, register: VReg) -> usize {
        let mut index = register.vreg();
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }

    pub fn of(&mut self, register: VReg) -> &mut Family {
        let root = self.root(register);
        &mut self.facts[root]
    }

    /// Takes a value to live from its definition to its last use in the order of the blocks, and
    /// through the whole of a loop that it enters.
    fn note_uses<I: Copy>(
        &mut self,
        function: &MachineFunction<I>,
        shape: &Shape,
        profile: &Profile,
    ) {
        let is_call = |block: Block, entry: &Entry| entry.clobbers != 0 && !profile.cold[block];
        let totals = shape.order.iter().scan(0, |total, &block| {
            *total += function
                .kept_entries(block)
                .filter(|x| is_call(block, x))
                .count() as u32;
            Some(*total)
        });
        let calls_by_end: Vec<u32> = totals.collect();
        let mut births: Vec<Birth> = vec![(shape.order[0], 0); function.register_count()];
        let mut calls = 0;
        for &block in &shape.order {
            let around = profile.loops.loop_of(block);
            let note_use = |family: &mut Family, (home, calls_before): Birth, calls: u32| {
                let entered = around.filter(|&id| !profile.loops.contains(id, home));
                let last = entered.and_then(|id| profile.loops.blocks(id).last());
                let calls =
                    last.map_or(calls, |&last| calls_by_end[shape.positions[last] as usize]);
                family.crosses_calls |= calls > calls_before;
                family.is_used_in_loop |= around.is_some();
            };
            for parameter in function.parameters_of(block) {
                births[parameter.vreg()] = (block, calls);
            }
            for entry in function.kept_entries(block) {
                let after = calls + u32::from(is_call(block, &entry));
                for operand in function.virtual_operands(entry) {
                    let (family, birth) =
                        (self.of(operand.vreg()), &mut births[operand.vreg().vreg()]);
                    family.fixed_operands += u32::from(is_fixed(operand));
                    match operand.kind() {
                        OperandKind::Def => *birth = (block, after),
                        OperandKind::Use => note_use(family, *birth, calls),
                    }
                }
                calls = after;
            }
            for (_, argument) in function.passed_from(block) {
                note_use(self.of(argument), births[argument.vreg()], calls);
            }
        }
    }
}
