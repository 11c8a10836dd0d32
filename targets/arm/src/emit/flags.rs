//! The flags after allocation: which comparisons an earlier instruction has made already, and
//! where they are dead, so that the short encodings that set them can be used.

use super::item::{Item, Machine, bit, named_by, reads_flags, sets_flags};
use crate::encode::size;
use crate::features::Features;
use crate::inst::{Arg, Condition, Flags, Inst, Register, SP};
use crate::mnemonic::Mnemonic::*;

/// How far a comparison looks back, and ahead for its users.
const WINDOW: usize = 12;

/// Whether the instruction has a form that sets the sign and zero flags by its result.
fn can_set_flags(inst: &Inst) -> bool {
    matches!(
        inst.name,
        Add | Sub
            | Rsb
            | Adc
            | Sbc
            | And
            | Orr
            | Eor
            | Bic
            | Orn
            | Mov
            | Mvn
            | Lsl
            | Lsr
            | Asr
            | Ror
            | Mul
    )
}

pub(super) fn mark_dead(items: &mut [Item]) {
    let mut live = false;
    for item in items.iter_mut().rev() {
        if let Item::Plain(Machine { inst, .. }) = item
            && !live
            && can_set_flags(inst)
        {
            inst.flags = Flags::Dead;
        }
        live = item.needs_flags(live);
    }
}

pub(super) fn spare_comparisons(items: &mut [Item], features: Features, for_size: bool) {
    for index in 0..items.len() {
        match items[index] {
            Item::Plain(Machine { inst, .. }) if inst.name == Cmp && inst.is_unconditional() => {
                let is_spared = is_repeated(&items[..index], &inst)
                    || match inst.args[..2] {
                        [Arg::Register(register), Arg::Immediate(0)] => {
                            needs_only_sign_and_zero(&items[index + 1..])
                                && take_over(&mut items[..index], register, features, for_size)
                                    .is_some()
                        }
                        _ => false,
                    };
                if is_spared {
                    items[index] = Item::Nothing;
                }
            }
            Item::JumpIfZero(register, is_zero, to) => {
                let condition = if is_zero {
                    Condition::Eq
                } else {
                    Condition::Ne
                };
                let spared = take_over(&mut items[..index], register, features, for_size);
                items[index] = spared.map_or(items[index], |()| Item::Jump(condition, to));
            }
            _ => {}
        }
    }
}

/// Whether the same comparison comes just before, with only users of its flags in between.
fn is_repeated(before: &[Item], comparison: &Inst) -> bool {
    let compared = named_by(&comparison.args[0]) | named_by(&comparison.args[1]);
    let is_harmless = |item: &&Item| match item {
        Item::Plain(machine) => {
            !machine.is_unconditional()
                && !sets_flags(&machine.inst)
                && machine.writes & compared == 0
        }
        _ => matches!(item, Item::Nothing | Item::Jump(..)),
    };
    let first_other = before
        .iter()
        .rev()
        .take(WINDOW)
        .find(|item| !is_harmless(item));
    matches!(first_other, Some(Item::Plain(machine)) if machine.inst == *comparison)
}

fn needs_only_sign_and_zero(after: &[Item]) -> bool {
    use Condition::*;
    let suffices = |condition: Condition| matches!(condition, Eq | Ne | Mi | Pl | Always);
    for item in after.iter().take(4 * WINDOW) {
        match item {
            Item::Plain(Machine { inst, .. }) | Item::Fixed(inst) | Item::Exit(inst) => {
                if !suffices(inst.condition) || reads_flags(&inst.when(Always)) {
                    return false;
                }
                if sets_flags(inst) && inst.condition == Always {
                    return true;
                }
            }
            Item::Jump(condition, _) if !suffices(*condition) => return false,
            // Only a comparison that is spared as a repeat could need more, and it is still there.
            Item::Jump(..) => return true,
            _ if !item.needs_flags(true) => return true,
            _ => {}
        }
    }
    after.len() <= 4 * WINDOW
}

/// Makes the instruction that last wrote `register` set the flags, if they would last until now.
fn take_over(
    before: &mut [Item],
    register: Register,
    features: Features,
    for_size: bool,
) -> Option<()> {
    for item in before.iter_mut().rev().take(WINDOW) {
        let (_, writes) = item.footprint()?;
        let Item::Plain(Machine { inst, .. }) = item else {
            (writes & bit(register) == 0).then_some(())?;
            continue;
        };
        let copies_it =
            inst.name == Mov && inst.args[1] == register.into() && inst.args[0] != SP.into();
        let size_with = |flags: Flags| size(&inst.with_flags(flags), features);
        if writes & bit(register) != 0 || copies_it {
            (can_set_flags(inst)
                && inst.is_unconditional()
                && size_with(Flags::Set)? <= size_with(Flags::Dead)?)
            .then_some(())?;
            inst.flags = Flags::Set;
            return Some(());
        }
        let would_grow =
            for_size && can_set_flags(inst) && size_with(Flags::Kept) != size_with(Flags::Dead);
        (!would_grow && !reads_flags(inst) && !sets_flags(inst)).then_some(())?;
    }
    None
}
