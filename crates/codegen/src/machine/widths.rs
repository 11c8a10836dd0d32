//! Removes the zero extensions of values whose upper bits are clear already. Many instructions
//! clear them for free, but only here is that known across blocks and through phis.

use super::{MachineFunction, Role};

/// What is known of a register about which nothing is.
pub(super) const UNKNOWN_WIDTH: u8 = u8::MAX;
/// If phis have not settled after this many rounds, nothing is assumed of any.
const MOST_ROUNDS: usize = 6;

impl<I: Copy> MachineFunction<I> {
    /// Notes that at most the low `bits` bits of a register are set.
    #[inline]
    pub fn limit_width(&mut self, register: regalloc2::VReg, bits: u32) {
        let width = &mut self.widths[register.vreg()];
        *width = (*width).min(bits as u8);
    }

    /// Aliases must be resolved before, and again afterwards.
    pub(super) fn remove_needless_extensions(&mut self, order: &[rcc_ir::Block]) {
        self.find_parameter_widths(order);
        for index in 0..self.entries.len() {
            let entry = self.entries[index];
            if let (Role::Extend(bits), &[result, source]) = (entry.role, self.operands_of(entry))
                && self.widths[source.vreg().vreg()] <= bits
            {
                self.alias(result.vreg(), source.vreg());
                self.entries[index].role = Role::Removed;
            }
        }
    }

    /// Starts from the best case, and widens each parameter to its widest argument.
    fn find_parameter_widths(&mut self, order: &[rcc_ir::Block]) {
        let indexes = order
            .iter()
            .flat_map(|&block| self.blocks[block].parameters.clone());
        let parameters: Vec<usize> = indexes
            .map(|index| self.block_values[index as usize].vreg())
            .collect();
        parameters
            .iter()
            .for_each(|&parameter| self.widths[parameter] = 0);
        for _ in 0..MOST_ROUNDS {
            let mut changed = false;
            for block in order
                .iter()
                .map(|&block| &self.blocks[block])
                .filter(|block| !block.arguments.is_empty())
            {
                for (argument, parameter) in block
                    .arguments
                    .clone()
                    .zip(self.blocks[block.successors[0].0].parameters.clone())
                {
                    let [argument, parameter] =
                        [argument, parameter].map(|index| self.block_values[index as usize].vreg());
                    changed |= self.widths[argument] > self.widths[parameter];
                    self.widths[parameter] = self.widths[parameter].max(self.widths[argument]);
                }
            }
            if !changed {
                return;
            }
        }
        parameters
            .iter()
            .for_each(|&parameter| self.widths[parameter] = UNKNOWN_WIDTH);
    }
}
