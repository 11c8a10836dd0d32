//! The operands of inline assembly, as the register allocator sees them.

use rcc_ir::Result;
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, VReg};
use smallvec::SmallVec;

use crate::constraints::{AsmPlace, AsmSite};
use crate::dag::Node;
use crate::select::Selector;
use crate::target::Target;

pub type Operands = SmallVec<[Operand; 8]>;

/// What has become of one of a site's places.
pub enum Placed<A> {
    /// The value, and the number of the allocator's operand that holds it.
    Register(Node, usize),
    Memory(A),
    Constant(Node),
    /// The value, and the number of a place that the target fills or empties itself.
    Reserved(Node, u8),
}

fn operand(
    register: VReg,
    fixed: Option<PReg>,
    kind: OperandKind,
    position: OperandPos,
) -> Operand {
    let constraint = fixed.map_or(OperandConstraint::Reg, OperandConstraint::FixedReg);
    Operand::new(register, constraint, kind, position)
}

fn fixed_registers(operands: &[Operand], kind: OperandKind) -> PRegSet {
    let of_kind = operands.iter().filter(|operand| operand.kind() == kind);
    let fixed = of_kind.filter_map(|operand| match operand.constraint() {
        OperandConstraint::FixedReg(register) => Some(register),
        _ => None,
    });
    fixed.collect()
}

/// Beside a tie, the allocator has every other input outlive the instruction, which one cannot whose
/// fixed register is an output too. Then the ties get fixed registers as well.
fn fix_ties(operands: &mut [Operand], available: PRegSet) {
    let [read, written] =
        [OperandKind::Use, OperandKind::Def].map(|kind| fixed_registers(operands, kind));
    if read & written == PRegSet::empty() {
        return;
    }
    let mut free = available & (read | written).invert();
    for output in 0..operands.len() {
        let result = operands[output];
        if let OperandConstraint::Reuse(input) = result.constraint()
            && let Some(register) = free.into_iter().find(|it| it.class() == result.class())
        {
            free.remove(register);
            operands[output] = Operand::reg_fixed_def(result.vreg(), register);
            operands[input] = Operand::reg_fixed_use(operands[input].vreg(), register);
        }
    }
}

impl<T: Target> Selector<'_, T> {
    /// `address` is given each address with its space, and appends the registers that it needs.
    pub fn asm_operands<A>(
        &mut self,
        node: Node,
        site: &AsmSite,
        mut address: impl FnMut(&mut Self, Node, u16, &mut Operands) -> Result<A>,
    ) -> Result<(Operands, Vec<Placed<A>>)> {
        let dag = self.dag;
        let (mut results, mut inputs) = (dag.results(node), dag.operands(node).iter().copied());
        let (mut operands, mut placed) = (Operands::new(), Vec::new());
        for &place in &site.places {
            let is_output = matches!(
                place,
                AsmPlace::Output { .. } | AsmPlace::Reserved { output: true, .. }
            );
            let value = if is_output {
                results.next()
            } else {
                inputs.next()
            }
            .expect("each place has a node");
            let in_register = Placed::Register(value, operands.len());
            placed.push(match place {
                AsmPlace::Output { fixed, early } => {
                    let position = if early {
                        OperandPos::Early
                    } else {
                        OperandPos::Late
                    };
                    operands.push(operand(
                        self.result(value),
                        fixed,
                        OperandKind::Def,
                        position,
                    ));
                    in_register
                }
                AsmPlace::Input { fixed } => {
                    operands.push(operand(
                        self.register(value),
                        fixed,
                        OperandKind::Use,
                        OperandPos::Early,
                    ));
                    in_register
                }
                AsmPlace::Tied(output) => {
                    let Placed::Register(_, output) = placed[output] else {
                        unreachable!("inputs are tied only to outputs in registers")
                    };
                    self.tie(&mut operands, output, value);
                    in_register
                }
                AsmPlace::Memory { address_space } => {
                    Placed::Memory(address(self, value, address_space, &mut operands)?)
                }
                AsmPlace::Reserved { number, .. } => Placed::Reserved(value, number),
                AsmPlace::Constant => Placed::Constant(value),
            });
        }
        // As early results, clobbered registers are kept from the inputs too.
        for register in site.clobbers {
            let clobbered = self.machine.new_register(register.class());
            operands.push(Operand::reg_fixed_def_at_start(clobbered, register));
        }
        fix_ties(&mut operands, self.target.asm_registers());
        if site.asm.align_stack {
            self.note_call(0);
        }
        Ok((operands, placed))
    }

    /// Appends an input in the register of operand `output`. The input is a copy of its own, so
    /// that no other operand shares the register.
    fn tie(&mut self, operands: &mut Operands, output: usize, input: Node) {
        let (result, source) = (operands[output], self.register(input));
        let copy = self.machine.new_register(source.class());
        self.emit_marker(
            crate::machine::Role::Copy,
            &[Operand::reg_def(copy), Operand::reg_use(source)],
        );
        if let OperandConstraint::FixedReg(register) = result.constraint() {
            operands[output] = Operand::reg_fixed_def(result.vreg(), register);
            operands.push(Operand::reg_fixed_use(copy, register));
        } else {
            operands[output] = Operand::reg_reuse_def(result.vreg(), operands.len());
            operands.push(Operand::reg_use(copy));
        }
    }
}
