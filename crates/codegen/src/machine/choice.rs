//! Picks the register allocator for a function, and the registers that it is shown.

use regalloc2::{Algorithm, MachineEnv, OperandConstraint, PRegSet, RegClass};

use super::{MachineFunction, Role};

/// With this many integer registers that calls may change, unoptimised code can do without the rest.
const AMPLE_REGISTERS: u32 = 9;
/// It can if no instruction has more operands than this.
const MOST_OPERANDS: u16 = 7;

/// What the operands of a function ask for.
struct Needs {
    fixed: PRegSet,
    has_class: [bool; 3],
    /// Whether one is limited to the stack or to some registers.
    has_limits: bool,
}

impl Needs {
    fn of<I>(function: &MachineFunction<I>) -> Self {
        let mut needs = Needs {
            fixed: PRegSet::empty(),
            has_class: [false; 3],
            has_limits: false,
        };
        for operand in &function.operands {
            needs.has_class[operand.class() as usize] = true;
            match operand.constraint() {
                OperandConstraint::Stack | OperandConstraint::Limit(_) => needs.has_limits = true,
                OperandConstraint::FixedReg(register) => needs.fixed.add(register),
                _ => {}
            }
        }
        needs
    }

    fn is_within(&self, registers: PRegSet) -> bool {
        self.fixed & registers == self.fixed
    }
}

/// The fast allocator, if it can serve `function`. Then `registers` lose those that would only cost
/// it time.
pub(super) fn choose_unoptimised<I>(
    function: &MachineFunction<I>,
    registers: &mut MachineEnv,
) -> Algorithm {
    let (needs, vectors) = (Needs::of(function), RegClass::Vector as usize);
    // It takes a result that is written to a spill slot to be in a register, knows no limits and no
    // registers but its own, and cannot do with a class of one register.
    let is_cramped = registers.preferred_regs_by_class[vectors].len() == 1;
    if needs.has_limits
        || !needs.is_within(PRegSet::from(&*registers))
        || is_cramped && needs.has_class[vectors]
    {
        return Algorithm::Ion;
    }
    for class in [RegClass::Float as usize, vectors] {
        if !needs.has_class[class] {
            registers.preferred_regs_by_class[class] = PRegSet::empty();
            registers.non_preferred_regs_by_class[class] = PRegSet::empty();
        }
    }
    // It takes all registers in turn, so every function would save all that it may use.
    let integers = RegClass::Int as usize;
    let is_modest =
        |entry: &super::Entry| entry.operand_count <= MOST_OPERANDS && entry.role != Role::Unique;
    if registers.preferred_regs_by_class[integers].len() >= AMPLE_REGISTERS
        && needs.is_within(registers.non_preferred_regs_by_class[integers].invert())
        && function.entries.iter().all(is_modest)
    {
        registers.non_preferred_regs_by_class[integers] = PRegSet::empty();
    }
    Algorithm::Fastalloc
}
