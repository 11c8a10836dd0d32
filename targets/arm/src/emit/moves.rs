//! Copies, spills, and the loading of constants. None of them needs the flags changed.

use regalloc2::{Allocation, RegClass};

use super::Emit;
use super::item::{Item, Machine, bit};
use crate::encode::{Reach, is_modified_immediate};
use crate::features::Features;
use crate::inst::{Arg, Bank, Indexing, Register, SP};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::registers::PREDICATE;
use crate::selected::Reference;

impl Emit<'_, '_> {
    pub(super) fn copy(&mut self, from: Allocation, to: Allocation) {
        let register = to
            .as_reg()
            .or(from.as_reg())
            .expect("no move is between slots");
        let bank = match register.class() {
            RegClass::Int => Bank::Core,
            _ => self.target.unit.0,
        };
        let own = match register {
            PREDICATE => Arg::Name("p0"),
            _ => self.target.unit.register(register, bank, 0).into(),
        };
        let Some(slot) = from.as_stack().or(to.as_stack()) else {
            let mut copy = Machine::defining(
                if bank == Bank::Core { Mov } else { Vmov },
                &[own, self.allocated(from, bank, 0).into()],
            );
            copy.inst.data[0] = match bank {
                Bank::S => Data::F32,
                Bank::D => Data::F64,
                _ => Data::None,
            };
            return self.push(copy);
        };
        let args = [own, Arg::Memory(SP, 0, Indexing::Offset)];
        let is_vector = bank == Bank::Q && register != PREDICATE;
        let names = match bank {
            Bank::Core => [Str, Ldr],
            _ if is_vector => [Vstrw, Vldrw],
            _ => [Vstr, Vldr],
        };
        let mut access = match to.is_stack() {
            true => Machine::reading(names[0], &args),
            false => Machine::defining(names[1], &args),
        };
        access.mergeable = bank != Bank::Q;
        access.inst.data[0] = if is_vector { Data::B32 } else { Data::None };
        self.in_frame(access, self.frame.locate_spill(slot));
    }

    /// Whether to load a word from the literal pool, rather than make it by halves. On Cortex-M
    /// that takes no longer, and it is smaller.
    pub(super) fn prefers_pool(&self) -> bool {
        let is_better = self.function.settings.for_size
            || self
                .target
                .features
                .intersects(Features::M_PROFILE | Features::NO_MOVT);
        is_better && !self.target.has(Features::EXECUTE_ONLY)
    }

    pub(super) fn word(&mut self, to: Register, value: u32) {
        let (name, immediate) = match value {
            _ if value <= 0xffff || is_modified_immediate(value) => (Mov, value),
            _ if is_modified_immediate(!value) => (Mvn, !value),
            _ if self.prefers_pool() => return self.items.push(Item::Literal(to, value.into())),
            _ => {
                self.word(to, value & 0xffff);
                (Movt, value >> 16)
            }
        };
        self.push(Machine::defining(
            name,
            &[to.into(), (immediate as i32).into()],
        ));
    }

    pub(super) fn address(&mut self, to: Register, reference: Reference) {
        self.items.push(Item::Address(to, reference));
        if matches!(reference.reach, Reach::GotSlot | Reach::TlsInitialExec) {
            self.push(Machine::defining(
                Ldr,
                &[to.into(), Arg::Memory(to, 0, Indexing::Offset)],
            ));
        }
    }
}

/// The core and the S register of a move between the two, and whether it goes to the core one.
fn as_transfer(item: &Item) -> Option<(Register, Register, bool)> {
    let Item::Plain(machine) = item else {
        return None;
    };
    (machine.inst.name == Vmov && machine.inst.data[0] == Data::None && machine.is_unconditional())
        .then_some(())?;
    match machine.inst.args[..3] {
        [Arg::Register(to), Arg::Register(from), Arg::None] => match (to.bank, from.bank) {
            (Bank::Core, Bank::S) => Some((to, from, true)),
            (Bank::S, Bank::Core) => Some((from, to, false)),
            _ => None,
        },
        _ => None,
    }
}

/// Joins two moves of the halves of a D register.
pub(super) fn pair_transfers(items: &mut [Item]) {
    for index in 1..items.len() {
        let (Some(first), Some(second)) =
            (as_transfer(&items[index - 1]), as_transfer(&items[index]))
        else {
            continue;
        };
        if first.2 != second.2
            || first.1.number ^ second.1.number != 1
            || first.2 && first.0 == second.0
        {
            continue;
        }
        let (low, high) = if first.1.number < second.1.number {
            (first.0, second.0)
        } else {
            (second.0, first.0)
        };
        let double = Register {
            bank: Bank::D,
            number: first.1.number / 2,
        };
        items[index - 1] = Item::Nothing;
        items[index] = Item::Plain(match first.2 {
            true => Machine {
                writes: bit(low) | bit(high),
                ..Machine::reading(Vmov, &[low.into(), high.into(), double.into()])
            },
            false => Machine::defining(Vmov, &[double.into(), low.into(), high.into()]),
        });
    }
}
