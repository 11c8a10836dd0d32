//! Jumps among the items: those that are needless, and those that conditional instructions replace.

use rcc_codegen::buffer::Label;
use rcc_ir::SecondaryMap;

use super::Emit;
use super::item::{Item, Machine, reads_flags, sets_flags};
use crate::encode::size;
use crate::inst::{Condition, Inst};
use crate::mnemonic::Mnemonic::*;

/// The most instructions that are made conditional to spare one jump, and to spare two.
const MOST_PREDICATED: [usize; 2] = [2, 4];

impl Emit<'_, '_> {
    /// How many jumps go to each label. One whose address is known elsewhere counts as many.
    pub(super) fn references(&mut self) -> SecondaryMap<Label, u32> {
        let mut counts = SecondaryMap::new();
        self.function
            .labels()
            .chain(self.function.hidden_targets())
            .for_each(|block| counts[self.label(block)] = 2);
        for index in 0..self.items.len() {
            if let Item::JumpTable(_, table) = self.items[index] {
                self.function
                    .jump_table(table)
                    .for_each(|block| counts[self.label(block)] += 2);
            } else if let Some(&mut to) = self.items[index].target_mut() {
                counts[to] += 1;
            }
        }
        counts
    }

    /// Drops unused labels and unreachable code, and straightens jumps to jumps and over jumps.
    pub(super) fn tidy_branches(&mut self) {
        self.thread_jumps();
        let counts = self.references();
        let (mut kept, mut is_reached) = (0, true);
        for index in 0..self.items.len() {
            match self.items[index] {
                Item::Nothing => continue,
                Item::Label(label) if counts[label] == 0 => continue,
                Item::Label(label) => {
                    kept = straighten(&mut self.items[..kept], label);
                    is_reached = true;
                }
                Item::Align | Item::Unwind(_) | Item::EndOfCalls(_) => {}
                _ if !is_reached => continue,
                ref item => is_reached = item.falls_through(),
            }
            if kept != index {
                self.items[kept] = self.items[index];
                if let Some(&origin) = self.origins.get(index) {
                    self.origins[kept] = origin;
                }
            }
            kept += 1;
        }
        self.items.truncate(kept);
        self.origins.truncate(kept);
    }

    fn thread_jumps(&mut self) {
        let (mut onward, mut next) = (SecondaryMap::<Label, Option<Label>>::new(), None);
        for item in self.items.iter().rev() {
            match *item {
                Item::Label(label) => onward[label] = next,
                Item::Jump(Condition::Always, to) => next = Some(onward[to].unwrap_or(to)),
                Item::Nothing => {}
                _ => next = None,
            }
        }
        for to in self.items.iter_mut().filter_map(Item::target_mut) {
            *to = onward[*to].unwrap_or(*to);
        }
    }

    /// Makes short stretches that are jumped over conditional, which the writer puts in IT blocks.
    pub(super) fn predicate(&mut self) {
        self.drop_removed();
        let counts = self.references();
        for index in 0..self.items.len() {
            let Item::Jump(condition, over) = self.items[index] else {
                continue;
            };
            if condition == Condition::Always {
                continue;
            }
            let first = index + 1..index + 1 + self.predicable(index + 1);
            match self.items[first.end..] {
                [Item::Label(label), ..] if label == over && first.len() <= MOST_PREDICATED[0] => {}
                [Item::Jump(Condition::Always, end), Item::Label(label), ..]
                    if label == over && counts[over] == 1 =>
                {
                    let second = first.end + 2..first.end + 2 + self.predicable(first.end + 2);
                    if self.items.get(second.end) != Some(&Item::Label(end))
                        || first.len() + second.len() > MOST_PREDICATED[1]
                    {
                        continue;
                    }
                    self.items[first.end..second.start].fill(Item::Nothing);
                    make_conditional(&mut self.items[second], condition);
                }
                _ => continue,
            }
            self.items[index] = Item::Nothing;
            make_conditional(&mut self.items[first], condition.inverse());
        }
    }

    /// How many instructions from `start` on could be conditional, up to one more than is allowed.
    fn predicable(&self, start: usize) -> usize {
        let fits = |inst: &Inst| {
            let conditional = inst.when(Condition::Eq);
            inst.is_unconditional()
                && !reads_flags(inst)
                && !sets_flags(inst)
                && !matches!(inst.name, Udf | Bkpt)
                && size(&conditional, self.target.features).is_some()
        };
        let mut count = 0;
        for item in self.items[start..].iter().take(MOST_PREDICATED[1] + 1) {
            match item {
                Item::Plain(machine) if fits(&machine.inst) => count += 1,
                Item::Exit(inst) if fits(inst) => return count + 1,
                _ => break,
            }
        }
        count
    }
}

fn make_conditional(items: &mut [Item], condition: Condition) {
    for item in items {
        if let Item::Plain(Machine { inst, .. }) | Item::Exit(inst) = item {
            inst.condition = condition;
        }
    }
}

/// Simplifies the jumps that end `items`, given the label that follows. Gives the new length.
fn straighten(items: &mut [Item], next: Label) -> usize {
    let length = items.len();
    match items {
        [.., Item::Jump(Condition::Always, to)] if *to == next => {}
        [
            ..,
            Item::Jump(condition, over),
            Item::Jump(Condition::Always, to),
        ] if *over == next && *condition != Condition::Always => {
            (*condition, *over) = (condition.inverse(), *to);
        }
        [
            ..,
            Item::JumpIfZero(_, is_zero, over),
            Item::Jump(Condition::Always, to),
        ] if *over == next => {
            (*is_zero, *over) = (!*is_zero, *to);
        }
        _ => return length,
    }
    length - 1
}
