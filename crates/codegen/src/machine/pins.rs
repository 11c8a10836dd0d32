//! Keeps an interpreter's busiest values in saved registers of their own.
//!
//! Such a value lives through hundreds of cases but is used only once or twice in each, so the
//! allocator takes it for idle, and gives its register to any case that asks. A use in a fixed
//! register at the dispatch, with that register withheld from all else, prevents that.

use rcc_ir::Block;
use regalloc2::{MachineEnv, Operand, OperandKind, PReg, PRegSet, RegClass, VReg};

use super::families::Families;
use super::graph::Profile;
use super::{MachineFunction, Role, Shape};

/// An indirect jump in a loop is an interpreter's if it has this many destinations.
const LEAST_CASES: usize = 16;
/// How often a value must be used for each dispatch.
const LEAST_USES: f32 = 0.15;
/// How many saved registers are left to the cases.
const SPARE_REGISTERS: usize = 2;
const MOST_PINS: usize = 4;

pub(super) struct Pins {
    dispatch: Block,
    values: Vec<(VReg, PReg)>,
}

impl<I: Copy> MachineFunction<I> {
    /// Gives some of the `saved` registers to values that cross calls, at most one to a family.
    pub(super) fn choose_pins(
        &self,
        shape: &Shape,
        profile: &Profile,
        families: &mut Families,
        saved: PRegSet,
    ) -> Option<Pins> {
        let cases = |block: &Block| self.blocks[*block].successors.len();
        let jumps = shape.order.iter().copied().filter(|&block| {
            self.exit_role(block) == Role::Indirect && profile.loops.loop_of(block).is_some()
        });
        let dispatch = jumps
            .max_by_key(cases)
            .filter(|x| cases(x) >= LEAST_CASES)?;
        // Inline assembly may need every register.
        (!self.entries.iter().any(|entry| entry.role == Role::Unique)).then_some(())?;
        let uses = self.uses_in_cases(profile, dispatch)?;
        let least = LEAST_USES * profile.frequencies[dispatch];
        let mut busy = self.values_before(profile, dispatch);
        busy.retain(|value| value.class() == RegClass::Int && uses[value.vreg()] >= least);
        busy.sort_by(|x, y| uses[y.vreg()].total_cmp(&uses[x.vreg()]));
        busy.retain(|&value| {
            let family = families.of(value);
            family.crosses_calls && !std::mem::replace(&mut family.is_pinned, true)
        });
        let supply = saved.into_iter().count().saturating_sub(SPARE_REGISTERS);
        busy.truncate(supply.min(MOST_PINS));
        let values = busy.into_iter().zip(saved).collect();
        Some(Pins { dispatch, values })
    }

    /// How often the loop round `dispatch` uses each register after it.
    fn uses_in_cases(&self, profile: &Profile, dispatch: Block) -> Option<Vec<f32>> {
        let mut uses = vec![0.0; self.register_count()];
        for &block in profile.loops.blocks(profile.loops.loop_of(dispatch)?) {
            if block != dispatch && profile.dominators.dominates(dispatch, block) {
                for register in self.registers_of_kind(block, OperandKind::Use) {
                    uses[register.vreg()] += profile.frequencies[block];
                }
            }
        }
        Some(uses)
    }

    /// The registers that are sure to have been defined by the end of `block`.
    fn values_before(&self, profile: &Profile, block: Block) -> Vec<VReg> {
        let mut values = Vec::new();
        for block in std::iter::successors(Some(block), |&x| profile.dominators.parent(x)) {
            values.extend(self.parameters_of(block));
            values.extend(self.registers_of_kind(block, OperandKind::Def));
        }
        values
    }

    fn registers_of_kind(&self, block: Block, kind: OperandKind) -> impl Iterator<Item = VReg> {
        let operands = self
            .kept_entries(block)
            .flat_map(|x| self.virtual_operands(x));
        operands
            .filter(move |operand| operand.kind() == kind)
            .map(Operand::vreg)
    }

    pub(super) fn pin(&mut self, pins: &Pins, registers: &mut MachineEnv) {
        let mut operands = Vec::new();
        for &(value, register) in &pins.values {
            registers.preferred_regs_by_class[RegClass::Int as usize].remove(register);
            registers.non_preferred_regs_by_class[RegClass::Int as usize].remove(register);
            operands.push(Operand::reg_fixed_use(value, register));
        }
        let marker = self.new_entry(Role::Definition, None, &operands, PRegSet::empty());
        self.insert_before_exit(pins.dispatch, [marker]);
    }
}
