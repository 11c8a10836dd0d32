//! Proves that a loop does the same if the processor switches off its tail, and takes out the
//! instructions that did so.
//!
//! Between `dlstp` and `letp`, every vector instruction is predicated, copies and spills too. Only
//! the last iteration has lanes that are off. So one walk follows that iteration, and tracks the
//! registers that would be different in those lanes. None of them may be stored, summed, moved into
//! other lanes or read after the loop.

use smallvec::SmallVec;

use super::item::{Item, Machine, Registers, bit, named_by};
use crate::inst::{Arg, Bank, Flags, Inst, Register};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;

const CORE_REGISTERS: Registers = 0xffff;

/// What P0 holds in the loop as it was.
#[derive(Clone, Copy, PartialEq)]
enum Predicate {
    /// The lanes that the processor will have on.
    Tail,
    /// Some of those.
    Within,
    /// It may have other lanes on.
    Other,
}

fn names_vector(arg: &Arg) -> bool {
    let mut found = matches!(arg, Arg::List(Bank::Q, _));
    { *arg }.rename(|register| {
        found |= register.bank == Bank::Q;
        register
    });
    found
}

/// Whether the processor would predicate the item.
pub(super) fn is_vector(item: &Item) -> bool {
    matches!(item, Item::Plain(Machine { inst, .. }) if matches!(inst.name, Vctp | Vpnot) || inst.args.iter().any(names_vector))
}

/// The size of the aligned group of bytes on which each byte of the result depends.
fn reach(inst: &Inst) -> Option<u32> {
    let lane = inst.data[0].bits().max(inst.data[1].bits()).max(8) / 8;
    Some(match inst.name {
        _ if inst
            .args
            .iter()
            .any(|arg| matches!(arg, Arg::Lane(..) | Arg::List(..))) =>
        {
            return None;
        }
        Vshlc => return None,
        Vrev16 => 2,
        Vrev32 => 4,
        Vrev64 => 8,
        Vmovlb | Vmovlt | Vshllb | Vshllt | Vmullb | Vmullt | Vqdmullb | Vqdmullt => 2 * lane,
        Vcadd | Vhcadd | Vcmul | Vcmla => 2 * lane,
        Vqdmladh | Vqdmladhx | Vqrdmladh | Vqrdmladhx => 2 * lane,
        Vqdmlsdh | Vqdmlsdhx | Vqrdmlsdh | Vqrdmlsdhx => 2 * lane,
        Vmladavx | Vmladavax | Vmlsdavx | Vmlsdavax | Vmlaldavx | Vmlaldavax => 2 * lane,
        Vmlsldavx | Vmlsldavax | Vrmlaldavhx | Vrmlaldavhax | Vrmlsldavhx | Vrmlsldavhax => {
            2 * lane
        }
        _ => lane,
    })
}

/// Whether a lane of zeros in any of its vectors adds nothing to the result.
fn ignores_zeros(inst: &Inst) -> bool {
    matches!(
        inst.name,
        Vaddv | Vaddva | Vaddlv | Vaddlva | Vmladav | Vmladava | Vmlaldav | Vmlaldava
    )
}

/// Whether the first operand is a vector that it writes, or is none at all.
fn only_writes_lanes(machine: &Machine) -> bool {
    matches!(machine.inst.name, Vcmp | Vpnot)
        || machine.writes & named_by(&machine.inst.args[0]) & !CORE_REGISTERS != 0
}

struct Walk {
    /// The size of the loop's lanes in bytes.
    lane: u32,
    predicate: Predicate,
    /// The predicates that this iteration has spilled, and where.
    spilled: SmallVec<[(Arg, Predicate); 2]>,
    /// The registers that may be different in the lanes that are off.
    differing: Registers,
    /// Those that are zero there, in the loop as it was.
    zeroed: Registers,
    /// The registers from which `vctp` takes the elements that remain.
    counters: SmallVec<[Register; 2]>,
}

impl Walk {
    /// What the item becomes.
    fn pass(&mut self, item: Item) -> Option<Item> {
        match item {
            Item::Plain(machine) if machine.inst.name == Vctp => self.pass_tail(&machine.inst),
            Item::Plain(machine) if is_vector(&item) => self.pass_vector(machine).map(Item::Plain),
            Item::Plain(machine) if machine.inst.args.contains(&Arg::Name("p0")) => {
                self.pass_transfer(machine)
            }
            _ => {
                let (named, written) = item.footprint()?;
                let is_load = matches!(
                    item,
                    Item::Literal(..)
                        | Item::Plain(Machine {
                            inst: Inst { name: Vldr, .. },
                            ..
                        })
                );
                (is_load || named & self.differing == 0).then_some(())?;
                self.differing &= !written;
                self.zeroed &= !written;
                Some(item)
            }
        }
    }

    fn pass_tail(&mut self, inst: &Inst) -> Option<Item> {
        (inst.data[0].bits() == 8 * self.lane).then_some(())?;
        self.counters.push(inst.args[0].register()?);
        self.predicate = match self.predicate {
            Predicate::Within | Predicate::Other if inst.predicated => Predicate::Within,
            _ => Predicate::Tail,
        };
        Some(Item::Nothing)
    }

    /// A move of P0. The tail itself is never made any more, so it needs no place.
    fn pass_transfer(&mut self, machine: Machine) -> Option<Item> {
        let place = machine.inst.args[1];
        match machine.inst.name {
            Vstr => {
                self.spilled.retain(|known| known.0 != place);
                self.spilled.push((place, self.predicate));
            }
            Vldr => {
                let known = self.spilled.iter().find(|known| known.0 == place);
                self.predicate = known.map_or(Predicate::Other, |known| known.1);
            }
            Vmsr => self.predicate = Predicate::Other,
            _ => return None,
        }
        // A slot that is far off is reached through a register, which says nothing of which it is.
        let is_known = machine.inst.name == Vmsr || place.register() == Some(crate::inst::SP);
        is_known.then_some(if self.predicate == Predicate::Tail {
            Item::Nothing
        } else {
            Item::Plain(machine)
        })
    }

    fn pass_vector(&mut self, mut machine: Machine) -> Option<Machine> {
        let inst = machine.inst;
        let (written, is_load) = (
            machine.writes & !CORE_REGISTERS,
            matches!(inst.name, Vldrb | Vldrh | Vldrw | Vldrd),
        );
        let is_covered = inst.predicated && self.predicate != Predicate::Other;
        let stays_in_lane = reach(&inst)? <= self.lane;
        // What a result held before counts lane by lane, even where the inputs do not.
        let skipped =
            usize::from(only_writes_lanes(&machine) && inst.data[0].bits() <= 8 * self.lane);
        let read = inst.args[skipped..]
            .iter()
            .fold(0, |all, arg| all | named_by(arg));
        (stays_in_lane || read & self.differing == 0).then_some(())?;
        let adds_zeros = || {
            let is_zeroed = |arg: &Arg| names_vector(arg) && named_by(arg) & !self.zeroed == 0;
            ignores_zeros(&inst) && stays_in_lane && inst.args.iter().any(is_zeroed)
        };
        (is_covered || only_writes_lanes(&machine) || adds_zeros()).then_some(())?;

        if self.predicate == Predicate::Tail {
            machine = without_predicate(machine)?;
        }
        let loaded = if is_load { named_by(&inst.args[0]) } else { 0 };
        self.zeroed &= !written;
        match is_covered {
            true => {
                (self.differing, self.zeroed) = (self.differing & !loaded, self.zeroed | loaded)
            }
            false => self.differing |= written,
        }
        if matches!(inst.name, Vcmp | Vpnot) {
            self.predicate = if is_covered {
                Predicate::Within
            } else {
                Predicate::Other
            };
        }
        Some(machine)
    }
}

/// The instruction as it is once P0 no longer holds the tail.
fn without_predicate(mut machine: Machine) -> Option<Machine> {
    machine.inst.predicated = false;
    match machine.inst.name {
        Vpnot => return None,
        Vpsel => (machine.inst.name, machine.inst.args[2]) = (Vmov, Arg::None),
        _ => {}
    }
    Some(machine)
}

/// Removes the step of a counter that nothing reads any more.
fn remove_counter(body: &mut [Item], counter: Register) {
    let names_it = |item: &&mut Item| {
        item.footprint()
            .is_some_and(|(named, _)| named & bit(counter) != 0)
    };
    let mut users = body.iter_mut().filter(names_it);
    if let (Some(only), None) = (users.next(), users.next())
        && let Item::Plain(Machine { inst, writes, .. }) = *only
        && matches!(inst.name, Add | Sub)
        && inst.flags == Flags::Kept
        && writes == bit(counter)
    {
        *only = Item::Nothing;
    }
}

/// Rewrites the straight `body` of a loop, or leaves it alone. `live` is read after the loop.
pub(super) fn switch_off_tail(body: &mut [Item], lane: Data, live: Registers) -> Option<()> {
    let mut walk = Walk {
        lane: lane.bits() / 8,
        predicate: Predicate::Other,
        spilled: SmallVec::new(),
        differing: 0,
        zeroed: 0,
        counters: SmallVec::new(),
    };
    let rewritten: Vec<Item> = body
        .iter()
        .map(|&item| walk.pass(item))
        .collect::<Option<_>>()?;
    (walk.differing & live == 0).then_some(())?;
    body.copy_from_slice(&rewritten);
    for counter in walk
        .counters
        .into_iter()
        .filter(|&counter| bit(counter) & live == 0)
    {
        remove_counter(body, counter);
    }
    Some(())
}
