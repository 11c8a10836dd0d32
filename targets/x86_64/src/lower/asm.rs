//! Inline assembly: the constraint letters, and the operands as the register allocator sees them.

use std::sync::Arc;

use rcc_codegen::constraints::{self, Clobber, Constraint};
use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Align, GlobalId, InlineAsm, Result, Type};
use regalloc2::{
    Operand, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass, VReg,
};

use super::Lower;
use super::operands::Operands;
use crate::asm::find_register;
use crate::features::Features;
use crate::inst::{Address, Base, Inst};
use crate::registers::*;

/// What does not fit in an [`Inst`].
#[derive(Default)]
pub struct Extras {
    /// Each use of inline assembly, with its operands in the template's order.
    pub asms: Vec<(Arc<InlineAsm>, Vec<AsmPlace>)>,
}

/// Registers are numbers of the allocator's operands.
#[derive(Clone, Copy)]
pub enum AsmPlace {
    Register(u8, Size),
    Memory(Address<u8>),
    Immediate(i64),
    Symbol(GlobalId, i64),
    Label(u32),
}

/// Constraints name a register in either case, and without its `%`.
fn named_register(name: &str) -> Option<iced_x86::Register> {
    find_register(&format!("%{}", name.to_ascii_lowercase()))
}

/// The stack and frame pointers are not the allocator's to give.
fn allocatable(name: &str) -> Option<PReg> {
    containing(named_register(name)?).filter(|register| ![RSP, RBP].contains(register))
}

pub fn asm_constraint(code: &str, ty: Type) -> Option<Constraint> {
    Some(match code {
        "m" | "o" | "V" => Constraint::Memory,
        "i" | "n" | "s" => Constraint::Constant,
        "I" => Constraint::Integer(0..=31),
        "J" => Constraint::Integer(0..=63),
        "K" => Constraint::Integer(-128..=127),
        "M" => Constraint::Integer(0..=3),
        "N" => Constraint::Integer(0..=255),
        "O" => Constraint::Integer(0..=127),
        "e" => Constraint::Integer(i32::MIN.into()..=i32::MAX.into()),
        "Z" => Constraint::Integer(0..=u32::MAX.into()),
        _ if ty == Type::F80 => return None,
        "x" | "v" => Constraint::Register(RegClass::Float),
        "r" | "q" | "l" if ty.bits() <= 64 => Constraint::Register(RegClass::Int),
        "Q" => Constraint::OneOf(&[RAX, RCX, RDX, RBX]),
        "R" => Constraint::OneOf(&[RAX, RCX, RDX, RSI, RDI, RBX]),
        "a" => Constraint::Fixed(RAX),
        "b" => Constraint::Fixed(RBX),
        "c" => Constraint::Fixed(RCX),
        "d" => Constraint::Fixed(RDX),
        "S" => Constraint::Fixed(RSI),
        "D" => Constraint::Fixed(RDI),
        _ => Constraint::Fixed(
            allocatable(code.strip_prefix('{')?.strip_suffix('}')?)
                .filter(|register| register.class() != RegClass::Vector)?,
        ),
    })
}

pub fn asm_clobber(features: Features, name: &str) -> Option<Clobber> {
    let holds_no_value = matches!(
        name,
        "memory" | "cc" | "flags" | "eflags" | "dirflag" | "fpsr" | "fpcr" | "mxcsr"
    ) || name.starts_with("st")
        || name.starts_with('k') && !features.contains(Features::AVX512F)
        || named_register(name)
            .is_some_and(|register| containing(register).is_none_or(|whole| whole == RSP));
    if holds_no_value {
        Some(Clobber::Other)
    } else {
        allocatable(name).map(Clobber::Register)
    }
}

fn operand(
    register: VReg,
    fixed: Option<PReg>,
    kind: OperandKind,
    position: OperandPos,
) -> Operand {
    Operand::new(
        register,
        fixed.map_or(OperandConstraint::Reg, OperandConstraint::FixedReg),
        kind,
        position,
    )
}

impl Lower<'_, '_> {
    pub(super) fn inline_asm(&mut self, node: Node, site: u32) -> Result<()> {
        use constraints::AsmPlace::*;
        let dag = self.dag;
        let site = &dag.tables.asms[site as usize];
        let (mut results, mut inputs) = (dag.results(node), dag.operands(node).iter().copied());
        let (mut operands, mut places) = (Operands::new(), Vec::new());
        for &place in &site.places {
            let is_output = matches!(place, Output { .. });
            let value = if is_output {
                results.next()
            } else {
                inputs.next()
            }
            .expect("each place has a node");
            let (ty, number) = (dag.ty(value), operands.len());
            let size = if ty.is_int() {
                Size::of(ty)
            } else {
                Size::of_vector(ty.bits())
            };
            if size.is_wide() {
                let register = self.register(value);
                self.note_size(register, size);
            }
            let in_register = AsmPlace::Register(number as u8, size);
            places.push(match (place, dag.kind(value)) {
                (Output { fixed, early }, _) => {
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
                (Input { fixed }, _) => {
                    operands.push(operand(
                        self.register(value),
                        fixed,
                        OperandKind::Use,
                        OperandPos::Early,
                    ));
                    in_register
                }
                (Tied(output), _) => {
                    let AsmPlace::Register(output, _) = places[output] else {
                        self.unselectable(node)
                    };
                    self.tie(&mut operands, output.into(), value);
                    in_register
                }
                (Memory { address_space }, _) => {
                    super::address::segment(address_space)?;
                    AsmPlace::Memory(self.asm_address(value, address_space, &mut operands))
                }
                (Constant, Kind::Global { id, offset }) => AsmPlace::Symbol(id, offset),
                (Constant, _) => AsmPlace::Immediate(
                    self.small_constant(value)
                        .or(dag.as_signed(value))
                        .unwrap_or(0),
                ),
            });
        }
        places.extend(site.labels.clone().map(AsmPlace::Label));
        // As early results, clobbered registers are kept from the inputs too.
        for register in site.clobbers {
            operands.push(Operand::reg_fixed_def_at_start(
                self.machine.new_register(register.class()),
                register,
            ));
        }
        if site.asm.align_stack {
            self.note_call(0);
        }
        self.extras().asms.push((Arc::clone(&site.asm), places));
        let inst = Inst::Asm(self.extras().asms.len() as u32 - 1);
        self.emit_as(Role::Unique, inst, &operands, PRegSet::empty());
        Ok(())
    }

    /// Appends an input in the register of operand `output`. The input is a copy of its own, so
    /// that no other operand shares the register.
    fn tie(&mut self, operands: &mut Operands, output: usize, input: Node) {
        let (result, source) = (operands[output], self.register(input));
        let copy = self.machine.new_register(source.class());
        self.note_size(copy, Size::of_vector(self.dag.ty(input).bits()));
        self.emit_marker(
            Role::Copy,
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

    /// An address that needs at most one register, which stays valid throughout the assembly.
    fn asm_address(
        &mut self,
        node: Node,
        address_space: u16,
        operands: &mut Operands,
    ) -> Address<u8> {
        let mut address = self.memory_address(
            node,
            Memory {
                address_space,
                ..Memory::plain(Align::ONE)
            },
        );
        if address.index.is_some() {
            let computed = self.lea(Address {
                segment: iced_x86::Register::None,
                ..address
            });
            address = Address {
                segment: address.segment,
                ..Address::new(Base::Register(computed), 0)
            };
        }
        self.number_address(address, operands, Operand::reg_use_at_end)
    }
}
