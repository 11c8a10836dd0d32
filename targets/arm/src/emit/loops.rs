//! Low-overhead loops. Selection leaves a count in `lr`, a step and a branch, which are right as
//! they are. Where allocation and layout have left them in the right shape, they become `le`.

use rcc_codegen::buffer::Label;
use rcc_ir::{Block, SecondaryMap};
use regalloc2::PRegSet;

use super::Emit;
use super::item::{Item, Machine, Registers, bit};
use super::tail_predication::{is_vector, switch_off_tail};
use crate::inst::{Arg, Condition, Flags, LR, Register};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;

/// How far the items that belong together may be apart.
const WINDOW: usize = 48;

/// Whether an item is known not to name the register.
fn spares(item: &Item, register: Register) -> bool {
    item.footprint()
        .is_some_and(|(named, _)| named & bit(register) == 0)
}

/// Whether an item is known not to change the register.
fn keeps(item: &Item, register: Register) -> bool {
    item.footprint()
        .is_some_and(|(_, written)| written & bit(register) == 0)
}

/// The place of the last of `items` that does not pass.
fn last_obstacle(items: &[Item], passes: impl Fn(&Item) -> bool) -> Option<usize> {
    (0..items.len())
        .rev()
        .take(WINDOW)
        .find(|&index| !passes(&items[index]))
}

fn on_count(name: crate::mnemonic::Mnemonic, from: Register, number: Option<u32>) -> Machine {
    let number = number.map_or(Arg::None, |number| Arg::Immediate(number as i32));
    Machine::defining(name, &[LR.into(), from.into(), number])
}

/// Puts in `lr` how often a loop runs that takes a vector of `elements` at a time, and at least once.
fn count_iterations(elements: Register, lane: Data) -> [Item; 4] {
    let mut lowered = on_count(Sub, elements, Some(1));
    lowered.inst.flags = Flags::Set;
    let mut floored = on_count(Add, LR, Some(1));
    floored.inst.condition = Condition::Lo;
    let shift = (crate::mve::BITS / lane.bits()).ilog2();
    [
        lowered,
        floored,
        on_count(Lsr, LR, Some(shift)),
        on_count(Add, LR, Some(1)),
    ]
    .map(Item::Plain)
}

impl Emit<'_, '_> {
    /// Notes what is live after the loop that goes on at `body` or ends at `exit`.
    pub(super) fn note_loop_exit(&mut self, body: Block, exit: Block) {
        let (target, frame) = (self.target, &self.function.machine.frame);
        let all = PRegSet::from(&target.unit.environment(target.features, frame));
        let live = all
            .into_iter()
            .filter(|&register| self.function.is_live(exit, register));
        let live = live.fold(0, |mask, register| {
            mask | bit(target.unit.register(register, target.unit.0, 0))
        });
        let body = self.label(body);
        *self.live_after_loops.entry(body).or_default() |= live;
    }

    pub(super) fn form_loops(&mut self) {
        if !self.has_loop_counts {
            return;
        }
        let mut places = SecondaryMap::<Label, usize>::with_default(usize::MAX);
        let mut is_body = SecondaryMap::<Label, bool>::new();
        for index in 0..self.items.len() {
            match self.items[index] {
                Item::Label(label) => places[label] = index,
                Item::JumpIfZero(LR, false, body) if places[body] < index => {
                    is_body[body] |= end_loop(&mut self.items[..=index], body).is_some();
                }
                _ => {}
            }
        }
        let references = self.references();
        let mut origins = Vec::new();
        let (mut formed, mut tail) = (Vec::with_capacity(self.items.len()), Data::None);
        for index in 0..self.items.len() {
            match self.items[index] {
                Item::LoopCount(elements, lane) => {
                    match self.predicate_tail(index + 1, lane, &references) {
                        Some(()) => {
                            formed.extend(
                                (elements != LR)
                                    .then(|| Item::Plain(on_count(Mov, elements, None))),
                            );
                            tail = lane;
                        }
                        None => formed.extend(count_iterations(elements, lane)),
                    }
                }
                Item::LoopStep => formed.push(Item::Plain(on_count(Sub, LR, Some(1)))),
                Item::Label(label) if is_body[label] => {
                    let align = formed.pop_if(|item| *item == Item::Align);
                    start_loop(
                        &mut formed,
                        std::mem::replace(&mut tail, Data::None),
                        |exit| places[exit] > index,
                    );
                    formed.extend(align.into_iter().chain([Item::Label(label)]));
                }
                item => formed.push(item),
            }
            if let Some(&origin) = self.origins.get(index) {
                origins.resize(formed.len(), origin);
            }
        }
        (*self.items, self.origins) = (formed, origins);
    }

    /// Has the loop that the items from `start` on lead straight into switch off its own tail.
    fn predicate_tail(
        &mut self,
        start: usize,
        lane: Data,
        references: &SecondaryMap<Label, u32>,
    ) -> Option<()> {
        let is_straight = |item: &Item| *item == Item::Align || item.footprint().is_some();
        let items = &mut self.items[start..];
        let first = items.iter().position(|item| !is_straight(item))?;
        let length = items[first + 1..]
            .iter()
            .position(|item| !is_straight(item))?;
        let [
            Item::Label(label),
            body @ ..,
            Item::LoopEnd { has_tail, to },
        ] = &mut items[first..first + length + 2]
        else {
            return None;
        };
        (label == to && references[*label] == 1).then_some(())?;
        let live: Registers = *self.live_after_loops.get(label)?;
        switch_off_tail(body, lane, live)?;
        *has_tail = true;
        Some(())
    }
}

/// Joins the branch that ends `items` with the step of the count.
fn end_loop(items: &mut [Item], body: Label) -> Option<()> {
    let (branch, before) = items.split_last_mut()?;
    let step = last_obstacle(before, |item| spares(item, LR))
        .filter(|&step| before[step] == Item::LoopStep)?;
    before[step] = Item::Nothing;
    *branch = Item::LoopEnd {
        has_tail: false,
        to: body,
    };
    Some(())
}

/// Makes the copy of a count into `lr` start the loop that follows `items`. If that count has just
/// been tested for zero, the start takes the test's place.
fn start_loop(items: &mut Vec<Item>, lane: Data, is_ahead: impl Fn(Label) -> bool) {
    let copy = last_obstacle(items, |item| spares(item, LR)).and_then(|index| {
        let Item::Plain(machine) = items[index] else {
            return None;
        };
        let count = machine.inst.args[1]
            .register()
            .filter(|&count| count != crate::inst::SP)?;
        let is_kept = items[index..].iter().all(|item| keeps(item, count));
        (machine == on_count(Mov, count, None) && is_kept).then_some((index, count))
    });
    let Some((index, count)) = copy else {
        // The loop's end needs no start, unless it has a tail.
        return items.extend((lane != Data::None).then_some(Item::LoopStart {
            count: LR,
            lane,
            exit: None,
        }));
    };
    items[index] = Item::Nothing;
    let passes = |item: &Item| {
        spares(item, LR) && keeps(item, count) && (lane == Data::None || !is_vector(item))
    };
    match last_obstacle(items, passes).map(|index| (index, items[index])) {
        Some((index, Item::JumpIfZero(tested, true, exit)))
            if tested == count && is_ahead(exit) =>
        {
            items[index] = Item::LoopStart {
                count,
                lane,
                exit: Some(exit),
            };
        }
        _ => items.push(Item::LoopStart {
            count,
            lane,
            exit: None,
        }),
    }
}
