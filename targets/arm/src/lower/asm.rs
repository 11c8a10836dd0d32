//! Inline assembly: the constraint letters, and the operands as emission sees them.

use std::sync::Arc;

use rcc_codegen::asm::Placed;
use rcc_codegen::constraints::{Clobber, Constraint};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{GlobalId, Result, Type};
use regalloc2::{Operand, PReg, PRegSet, RegClass};

use super::Lower;
use crate::Arm;
use crate::features::Features;
use crate::inst::{Bank, Register};
use crate::registers::{bank_of, core, float, span};
use crate::selected::{Selected, operand_register};

const LOW: [PReg; 6] = [core(0), core(1), core(2), core(3), core(4), core(5)];
const EVEN: [PReg; 6] = [core(0), core(2), core(4), core(12), core(8), core(10)];
const ODD: [PReg; 4] = [core(1), core(3), core(5), core(11)];
const HIGH: [PReg; 4] = [core(12), core(8), core(10), core(11)];
/// Whatever the unit, these are among the lower half of the floating-point registers.
const LOW_FLOATS: [PReg; 4] = [float(0), float(1), float(2), float(3)];

/// Registers stand for the allocator's operands.
#[derive(Clone, Copy)]
pub enum AsmPlace {
    Register(Register),
    Pair(Register, Register),
    Memory(Register),
    Immediate(i64),
    Symbol(GlobalId, i32),
    Label(u32),
}

fn named_register(name: &str) -> Option<Register> {
    let name = name.to_ascii_lowercase();
    let aliases = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"];
    if let Some(index) = aliases.iter().position(|&alias| alias == name) {
        return Some(Register::core(9 + index as u8));
    }
    let (bank, count) = match name.get(..1)? {
        "r" => (Bank::Core, 16),
        "s" => (Bank::S, 32),
        "d" => (Bank::D, 32),
        "q" => (Bank::Q, 16),
        _ => return None,
    };
    let number = name[1..].parse().ok().filter(|&number| number < count)?;
    Some(Register { bank, number })
}

impl Arm {
    pub(crate) fn constraint(&self, code: &str, ty: Type) -> Option<Constraint> {
        let has_floats = self.has(Features::FP_REGISTERS);
        Some(match code {
            "m" | "o" | "Q" | "^Um" | "^Un" | "^Uq" | "^Us" | "^Ut" | "^Uv" | "^Uy" => {
                Constraint::Memory
            }
            "i" | "n" | "s" => Constraint::Constant,
            "I" => {
                Constraint::Satisfies(|value| crate::encode::is_modified_immediate(value as u32))
            }
            "J" => Constraint::Integer(-4095..=4095),
            "K" => {
                Constraint::Satisfies(|value| crate::encode::is_modified_immediate(!value as u32))
            }
            "L" => Constraint::Satisfies(|value| {
                crate::encode::is_modified_immediate((value as u32).wrapping_neg())
            }),
            "M" => Constraint::Satisfies(|value| {
                (0..=32).contains(&value) || (value as u32).is_power_of_two()
            }),
            "j" => Constraint::Integer(0..=0xffff),
            "r" if ty.bits() <= 32 => Constraint::Register(RegClass::Int),
            "r" if ty.bits() == 64 => Constraint::Pair,
            "^Te" => Constraint::OneOf(&EVEN),
            "^To" => Constraint::OneOf(&ODD),
            "l" => Constraint::OneOf(&LOW),
            "h" => Constraint::OneOf(&HIGH),
            "t" | "w" if has_floats => Constraint::Register(RegClass::Float),
            "x" if has_floats => Constraint::OneOf(&LOW_FLOATS),
            _ => {
                Constraint::Fixed(self.fixed_register(code.strip_prefix('{')?.strip_suffix('}')?)?)
            }
        })
    }

    fn fixed_register(&self, name: &str) -> Option<PReg> {
        let register = named_register(name)?;
        if register.bank == Bank::Core {
            return (!matches!(register.number, 13 | 15)).then(|| core(register.number));
        }
        let (first, unit) = (
            usize::from(register.number) * span(register.bank),
            self.unit.span(),
        );
        (first < 32 && first.is_multiple_of(unit) && span(register.bank) <= unit)
            .then(|| float(first / unit))
    }

    pub(crate) fn clobber(&self, name: &str) -> Option<Clobber> {
        match name {
            "memory" | "cc" | "cpsr" | "apsr" | "fpscr" => return Some(Clobber::Other),
            "vpr" | "p0" => return Some(Clobber::Registers(self.unit.predicates())),
            _ => {}
        }
        let register = named_register(name)?;
        let first = usize::from(register.number) * span(register.bank);
        Some(match register.bank {
            Bank::Core if matches!(register.number, 13 | 15) => Clobber::Other,
            Bank::Core => Clobber::Register(core(register.number)),
            // What the processor lacks needs no saving.
            _ if !self.features.contains(Features::FP_REGISTERS) => Clobber::Other,
            bank => Clobber::Registers(self.unit.covering(first..first + span(bank))),
        })
    }
}

impl Lower<'_, '_> {
    pub(super) fn inline_asm(&mut self, node: Node, site: u32) -> Result<()> {
        let dag = self.dag;
        let site = &dag.tables.asms[site as usize];
        let (operands, placed) =
            self.asm_operands(node, site, |selector, address, _, operands| {
                operands.push(Operand::reg_use_at_end(selector.register(address)));
                Ok(operand_register(operands.len() - 1, Bank::Core, 0))
            })?;
        let place = |placed: Placed<Register>| match placed {
            Placed::Register(value, index) => {
                AsmPlace::Register(operand_register(index, bank_of(dag.ty(value)), 0))
            }
            Placed::Reserved(..) => unreachable!("no constraint asks for one"),
            Placed::Memory(base) => AsmPlace::Memory(base),
            Placed::Constant(value) => match dag.kind(value) {
                Kind::Global { id, offset } => AsmPlace::Symbol(id, offset as i32),
                _ => AsmPlace::Immediate(dag.as_signed(value).unwrap_or(0)),
            },
        };
        let mut places: Vec<AsmPlace> = placed.into_iter().map(place).collect();
        for &upper in site.upper_halves.iter().rev() {
            if let (AsmPlace::Register(high), AsmPlace::Register(low)) =
                (places.remove(upper), places[upper - 1])
            {
                places[upper - 1] = AsmPlace::Pair(low, high);
            }
        }
        places.extend(site.labels.clone().map(AsmPlace::Label));
        self.extras().asms.push((Arc::clone(&site.asm), places));
        let inst = Selected::Asm(self.extras().asms.len() as u32 - 1);
        self.emit_as(Role::Unique, inst, &operands, PRegSet::empty());
        Ok(())
    }
}
