//! Helps values that live across calls to saved registers.
//!
//! If one operand needs a value in a particular register, the allocator wants it there for all of its
//! life, and splits the life when it cannot have that. After two splits it gives up, and keeps the
//! value on the stack between uses. So such an operand gets a copy of its own.

use regalloc2::{MachineEnv, Operand, OperandKind, PRegSet, RegClass};

use super::families::{Families, is_fixed};
use super::{Entry, MachineFunction, Role, Shape, register_set, with_register};

impl<I: Copy> MachineFunction<I> {
    /// Takes out of `registers` those of the `saved` ones that it [gives away](super::pins).
    pub(crate) fn favour_values_across_calls(
        &mut self,
        shape: &Shape,
        saved: PRegSet,
        registers: &mut MachineEnv,
    ) {
        let makes_calls = self.clobber_sets.len() > 1;
        let Some(profile) = shape.profile.as_ref().filter(|_| makes_calls) else {
            return;
        };
        let mut families = Families::new(self, shape, profile);
        let saved = saved & PRegSet::from(&*registers) & register_set(RegClass::Int, u32::MAX);
        let pins = self.choose_pins(shape, profile, &mut families, saved);
        self.isolate_operands(shape, |operand| {
            let is_candidate = is_fixed(operand) && operand.class() == RegClass::Int;
            is_candidate && {
                let family = families.of(operand.vreg());
                family.crosses_calls && (family.is_used_in_loop || family.fixed_operands > 1)
            }
        });
        if let Some(pins) = pins {
            self.pin(&pins, registers);
        }
    }

    fn isolate_operands(&mut self, shape: &Shape, mut is_wanted: impl FnMut(Operand) -> bool) {
        let mut entries = Vec::with_capacity(self.entries.len() + self.entries.len() / 8);
        for &block in &shape.order {
            let start = entries.len() as u32;
            for index in self.blocks[block].entries.clone() {
                let entry = self.entries[index as usize];
                if entry.role != Role::Removed {
                    self.isolate(entry, &mut is_wanted, &mut entries);
                }
            }
            self.blocks[block].entries = start..entries.len() as u32;
        }
        self.entries = entries;
    }

    /// Appends `entry`, between the copies to and from those of its operands that are wanted.
    fn isolate(
        &mut self,
        entry: Entry,
        is_wanted: &mut impl FnMut(Operand) -> bool,
        entries: &mut Vec<Entry>,
    ) {
        let mut position = entries.len();
        entries.push(entry);
        for index in (entry.first_operand as usize..).take(entry.operand_count.into()) {
            let operand = self.operands[index];
            if !is_wanted(operand) {
                continue;
            }
            let (value, own) = (operand.vreg(), self.new_register(RegClass::Int));
            self.operands[index] = with_register(operand, own);
            let mut copy =
                |to, from| self.new_entry(Role::Copy, None, &[to, from], PRegSet::empty());
            if operand.kind() == OperandKind::Use {
                entries.insert(
                    position,
                    copy(Operand::reg_def(own), Operand::any_use(value)),
                );
                position += 1;
            } else {
                entries.push(copy(Operand::any_def(value), Operand::reg_use(own)));
            }
        }
    }
}
