//! Merges loads and stores of neighbouring words, and folds the stepping of a pointer into an
//! access. Both need to know the registers, so they come after allocation.

use smallvec::SmallVec;

use super::item::{Item, Machine, Registers, bit};
use crate::encode::size;
use crate::features::Features;
use crate::inst::{Arg, Bank, Condition, Flags, Indexing, Register, SP};
use crate::mnemonic::Mnemonic::*;

/// How far an access looks for its neighbour.
const PAIR_WINDOW: usize = 8;
/// How far an addition looks for an access.
const STEP_WINDOW: usize = 48;
const WORD: i32 = 4;

/// A load or store of one word that may be merged.
#[derive(Clone, Copy)]
struct Word {
    is_load: bool,
    register: Register,
    base: Register,
    offset: i32,
}

impl Word {
    fn of(item: &Item) -> Option<Word> {
        let Item::Plain(machine) = item else {
            return None;
        };
        (machine.mergeable && matches!(machine.inst.name, Ldr | Str | Vldr | Vstr)).then_some(())?;
        let [
            Arg::Register(register),
            Arg::Memory(base, offset, Indexing::Offset),
            ..,
        ] = machine.inst.args
        else {
            return None;
        };
        matches!(register.bank, Bank::Core | Bank::S).then_some(Word {
            is_load: machine.writes != 0,
            register,
            base,
            offset,
        })
    }

    fn is_like(self, other: Word) -> bool {
        (self.is_load, self.register.bank, self.base)
            == (other.is_load, other.register.bank, other.base)
    }

    fn overwrites_base(self) -> bool {
        self.is_load && self.register == self.base
    }

    /// Whether the access may change places with an item.
    fn can_pass(self, item: &Item) -> bool {
        let Some((mentions, writes)) = item.footprint() else {
            return false;
        };
        let own = bit(self.register);
        let registers_allow =
            writes & (own | bit(self.base)) == 0 && (!self.is_load || mentions & own == 0);
        registers_allow
            && match item {
                Item::Plain(machine) if machine.uses_memory() => {
                    self.is_load && machine.is_plain_load()
                        || Word::of(item).is_some_and(|other| {
                            other.base == self.base
                                && other.offset.abs_diff(self.offset) >= WORD as u32
                        })
                }
                _ => true,
            }
    }
}

fn merged(
    is_load: bool,
    names: [crate::mnemonic::Mnemonic; 2],
    args: &[Arg],
    registers: Registers,
) -> Machine {
    Machine {
        writes: if is_load { registers } else { 0 },
        mergeable: true,
        ..Machine::reading(names[usize::from(!is_load)], args)
    }
}

pub(super) fn merge(items: &mut [Item], features: Features) {
    for index in 0..items.len() {
        if let Some(first) = Word::of(&items[index]).filter(|first| !first.overwrites_base()) {
            merge_run(&mut items[index..], first)
                .or_else(|| merge_pair(&mut items[index..], first, features));
        }
    }
}

/// Three or more words from the base's own address on, in rising registers.
fn merge_run(items: &mut [Item], first: Word) -> Option<()> {
    (first.offset == 0).then_some(())?;
    let (mut last, mut mask, mut registers) =
        (first, 1u32 << first.register.number, bit(first.register));
    for next in items[1..].iter().map_while(Word::of) {
        let gap = i32::from(next.register.number) - i32::from(last.register.number);
        let follows = gap == 1 || gap > 1 && first.register.bank == Bank::Core;
        if !follows
            || !next.is_like(first)
            || next.offset != last.offset + WORD
            || next.overwrites_base()
        {
            break;
        }
        (last, mask, registers) = (
            next,
            mask | 1 << next.register.number,
            registers | bit(next.register),
        );
    }
    let count = Some(mask.count_ones() as usize).filter(|&count| count >= 3)?;
    let names = if first.register.bank == Bank::Core {
        [Ldm, Stm]
    } else {
        [Vldm, Vstm]
    };
    items[..count].fill(Item::Nothing);
    items[0] = Item::Plain(merged(
        first.is_load,
        names,
        &[first.base.into(), Arg::List(first.register.bank, mask)],
        registers,
    ));
    Some(())
}

fn pair(first: Word, second: Word) -> Option<Machine> {
    let (low, high) = if first.offset < second.offset {
        (first, second)
    } else {
        (second, first)
    };
    (first.is_like(second) && high.offset - low.offset == WORD).then_some(())?;
    let (place, registers) = (
        Arg::Memory(low.base, low.offset, Indexing::Offset),
        bit(low.register) | bit(high.register),
    );
    if low.register.bank == Bank::Core {
        // An interrupt spoils this on Cortex-M3 if the first register is the base.
        (!low.overwrites_base()).then_some(())?;
        (!low.is_load || low.register != high.register).then_some(())?;
        return Some(merged(
            low.is_load,
            [Ldrd, Strd],
            &[low.register.into(), high.register.into(), place],
            registers,
        ));
    }
    let double = Register {
        bank: Bank::D,
        number: low.register.number / 2,
    };
    (low.register.number.is_multiple_of(2) && high.register.number == low.register.number + 1).then(
        || {
            merged(
                low.is_load,
                [Vldr, Vstr],
                &[double.into(), place],
                registers,
            )
        },
    )
}

fn merge_pair(items: &mut [Item], first: Word, features: Features) -> Option<()> {
    let window = items.len().min(PAIR_WINDOW);
    let (index, second, both) = (1..window).find_map(|index| {
        let second = Word::of(&items[index])?;
        Some((
            index,
            second,
            pair(first, second).filter(|both| size(&both.inst, features).is_some())?,
        ))
    })?;
    let can_move = |word: Word| items[1..index].iter().all(|item| word.can_pass(item));
    let place = if can_move(second) {
        0
    } else {
        can_move(first).then_some(index)?
    };
    (items[0], items[index]) = (Item::Nothing, Item::Nothing);
    items[place] = Item::Plain(both);
    Some(())
}

/// The register that an item steps, and by how much.
fn as_step(item: &Item) -> Option<(Register, i32)> {
    let Item::Plain(machine) = item else {
        return None;
    };
    (matches!(machine.inst.name, Add | Sub)
        && machine.is_unconditional()
        && machine.inst.flags == Flags::Kept)
        .then_some(())?;
    let [
        Arg::Register(to),
        Arg::Register(from),
        Arg::Immediate(step),
        ..,
    ] = machine.inst.args
    else {
        return None;
    };
    (to == from && to != SP).then_some((
        to,
        if machine.inst.name == Add {
            step
        } else {
            step.wrapping_neg()
        },
    ))
}

/// The offset of an access that names `base` only as its base.
fn offset_from(machine: &Machine, base: Register) -> Option<i32> {
    let uses = machine
        .inst
        .args
        .iter()
        .filter(|arg| super::item::named_by(arg) & bit(base) != 0);
    (uses.count() == 1 && machine.writes & bit(base) == 0).then_some(())?;
    match machine.place() {
        Some((own, offset, _)) => (own == base).then_some(offset),
        None => (matches!(machine.inst.name, Ldm | Stm | Vldm | Vstm)
            && machine.inst.args[0] == base.into())
        .then_some(0),
    }
}

/// The access with its offset changed.
fn displaced(mut machine: Machine, distance: i32) -> Option<Machine> {
    let (base, offset, index) = machine.place()?;
    machine.inst.args[index] = Arg::Memory(base, offset.checked_add(distance)?, Indexing::Offset);
    Some(machine)
}

/// The access at `offset` from the unstepped base, as one that steps it too.
fn stepping(mut machine: Machine, base: Register, offset: i32, step: i32) -> Option<Machine> {
    // A predicate does not hold back the step.
    (machine.inst.condition == Condition::Always).then_some(())?;
    if let Arg::List(Bank::Q, registers) = machine.inst.args[0] {
        // The step of a group is its size, whichever of its stages comes last.
        (offset == 0 && step == 4 * WORD * registers.count_ones() as i32).then_some(())?;
        machine.inst.args[1] = Arg::Memory(base, 0, Indexing::Before);
        machine.writes |= bit(base);
        return Some(machine);
    }
    let list = match machine.inst.args {
        [_, Arg::List(bank, mask), ..] => Some((bank, mask)),
        [Arg::Register(register), ..] if matches!(machine.inst.name, Vldr | Vstr) => {
            (machine.inst.data[0] == crate::mnemonic::Data::None).then_some(())?;
            machine.inst.name = if machine.inst.name == Vldr {
                Vldm
            } else {
                Vstm
            };
            Some((register.bank, 1 << register.number))
        }
        _ => None,
    };
    if let Some((bank, mask)) = list {
        let words = mask.count_ones() as usize * crate::registers::span(bank);
        (offset == 0 && step == WORD * words as i32).then_some(())?;
        machine.inst.args[..2].copy_from_slice(&[Arg::WrittenBack(base), Arg::List(bank, mask)]);
    } else {
        let indexing = if offset == 0 {
            Indexing::After
        } else {
            (offset == step).then_some(Indexing::Before)?
        };
        machine.inst.args[machine.place()?.2] = Arg::Memory(base, step, indexing);
    }
    machine.writes |= bit(base);
    Some(machine)
}

pub(super) fn write_back(items: &mut [Item], features: Features, for_size: bool) {
    for index in 0..items.len() {
        if let Some((base, step)) = as_step(&items[index]) {
            let folding = Folding {
                index,
                base,
                step,
                features,
                for_size,
            };
            let earlier = (index.saturating_sub(STEP_WINDOW)..index).rev();
            let later = index + 1..items.len().min(index + STEP_WINDOW);
            folding
                .fold_into(items, earlier, 0)
                .or_else(|| folding.fold_into(items, later, step));
        }
    }
}

/// An addition to a pointer that looks for an access to do it.
struct Folding {
    index: usize,
    base: Register,
    step: i32,
    features: Features,
    for_size: bool,
}

impl Folding {
    /// Searches `positions`, where the base has been stepped by `stepped` so far. The accesses that
    /// are passed on the way see the other value afterwards, and get other offsets.
    fn fold_into(
        &self,
        items: &mut [Item],
        positions: impl Iterator<Item = usize>,
        stepped: i32,
    ) -> Option<()> {
        let mut changes = SmallVec::<[(usize, Machine); 4]>::new();
        let bytes = |machine: &Machine| {
            size(&machine.inst.with_flags(Flags::Dead), self.features)
                .or(size(&machine.inst, self.features))
        };
        let Item::Plain(addition) = &items[self.index] else {
            return None;
        };
        let mut gain = bytes(addition)? as i32;
        for position in positions {
            if items[position].footprint()?.0 & bit(self.base) == 0 {
                continue;
            }
            let Item::Plain(machine) = items[position] else {
                return None;
            };
            let offset = offset_from(&machine, self.base)?.checked_add(stepped)?;
            let folded = stepping(machine, self.base, offset, self.step)
                .filter(|folded| bytes(folded).is_some());
            let distance = if stepped == 0 {
                self.step.checked_neg()?
            } else {
                self.step
            };
            let changed = folded.or_else(|| displaced(machine, distance))?;
            gain += bytes(&machine)? as i32 - bytes(&changed)? as i32;
            changes.push((position, changed));
            if folded.is_some() {
                (gain >= 0 || !self.for_size).then_some(())?;
                changes
                    .into_iter()
                    .for_each(|(position, changed)| items[position] = Item::Plain(changed));
                items[self.index] = Item::Nothing;
                return Some(());
            }
        }
        None
    }
}
