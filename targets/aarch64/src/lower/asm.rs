//! Inline assembly: the constraint letters, and the operands as emission sees them.

use std::sync::Arc;

use rcc_codegen::asm::Placed;
use rcc_codegen::constraints::{Clobber, Constraint};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{GlobalId, Result, Type};
use regalloc2::{Operand, PReg, PRegSet, RegClass};

use super::Lower;
use crate::encode::{is_addend, logical_immediate, make_integer};
use crate::inst::{Shape, ZR};
use crate::registers::{SCRATCH, general, named, vector};
use crate::selected::Selected;

/// These can be the factor of which one lane is taken.
const LOW_VECTORS: [PReg; 8] = [
    vector(0),
    vector(1),
    vector(2),
    vector(3),
    vector(4),
    vector(5),
    vector(6),
    vector(7),
];

/// Registers are the numbers of the allocator's operands.
#[derive(Clone, Copy)]
pub enum AsmPlace {
    Register(usize, Shape),
    Memory(usize),
    Immediate(i64),
    Symbol(GlobalId, i64),
    Label(u32),
}

/// `None` also for the registers that hold no value of the allocator's.
fn allocated(name: &str) -> Option<PReg> {
    match named(&name.to_ascii_lowercase())? {
        (SCRATCH | ZR.., Shape::W | Shape::X) => None,
        (number, Shape::W | Shape::X) => Some(general(number)),
        (number, _) => Some(vector(number)),
    }
}

pub fn asm_constraint(code: &str, ty: Type) -> Option<Constraint> {
    Some(match code {
        "m" | "o" | "Q" => Constraint::Memory,
        "i" | "n" | "s" | "S" => Constraint::Constant,
        "z" | "Z" => Constraint::Integer(0..=0),
        "I" => Constraint::Satisfies(|value| is_addend(value as u64)),
        "J" => Constraint::Satisfies(|value| is_addend(value.wrapping_neg() as u64)),
        "K" => Constraint::Satisfies(|value| logical_immediate(value as u64, 32).is_some()),
        "L" => Constraint::Satisfies(|value| logical_immediate(value as u64, 64).is_some()),
        "M" => Constraint::Satisfies(|value| make_integer(0, (value as u32).into()).len() == 1),
        "N" => Constraint::Satisfies(|value| make_integer(0, value as u64).len() == 1),
        "r" if ty.bits() <= 64 => Constraint::Register(RegClass::Int),
        "w" => Constraint::Register(RegClass::Float),
        "x" | "y" => Constraint::OneOf(&LOW_VECTORS),
        _ => Constraint::Fixed(allocated(code.strip_prefix('{')?.strip_suffix('}')?)?),
    })
}

pub fn asm_clobber(name: &str) -> Option<Clobber> {
    match allocated(name) {
        Some(register) => Some(Clobber::Register(register)),
        None => {
            let is_state = matches!(name, "memory" | "cc" | "nzcv" | "fpcr" | "fpsr" | "ffr");
            (is_state || named(name).is_some()).then_some(Clobber::Other)
        }
    }
}

impl Lower<'_, '_> {
    pub(super) fn inline_asm(&mut self, node: Node, site: u32) -> Result<()> {
        let dag = self.dag;
        let site = &dag.tables.asms[site as usize];
        let (operands, placed) =
            self.asm_operands(node, site, |selector, address, _, operands| {
                operands.push(Operand::reg_use_at_end(selector.register(address)));
                Ok(operands.len() - 1)
            })?;
        let place = |placed: Placed<usize>| match placed {
            Placed::Register(value, index) => AsmPlace::Register(index, Shape::of(dag.ty(value))),
            Placed::Reserved(..) => unreachable!("no constraint asks for one"),
            Placed::Memory(base) => AsmPlace::Memory(base),
            Placed::Constant(value) => match dag.kind(value) {
                Kind::Global { id, offset } => AsmPlace::Symbol(id, offset),
                _ => AsmPlace::Immediate(dag.as_signed(value).unwrap_or(0)),
            },
        };
        let labels = site.labels.clone().map(AsmPlace::Label);
        let places = placed.into_iter().map(place).chain(labels).collect();
        self.extras().asms.push((Arc::clone(&site.asm), places));
        let inst = Selected::Asm(self.extras().asms.len() as u32 - 1);
        self.emit_as(Role::Unique, inst, &operands, PRegSet::empty());
        Ok(())
    }
}
