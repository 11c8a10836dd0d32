//! Tail merging, for size: where two stretches of code end alike and go on to the same place, one
//! jumps into the other.

use rcc_codegen::buffer::Label;
use rustc_hash::FxHashMap;

use super::Emit;
use super::item::Item;
use crate::inst::{Condition, Inst};
use crate::selected::Symbol;

/// The most earlier stretches with which one is compared.
const MOST_RIVALS: usize = 24;
const LONGEST_TAIL: usize = 64;

/// Where a stretch goes on.
#[derive(PartialEq, Eq, Hash)]
enum Sequel {
    Label(Label),
    Exit(Inst),
    TailCall(Symbol),
    Nowhere,
}

/// How many items before the two ends are the same, as far back as a jump may enter them.
fn common_tail(items: &[Item], kept: usize, dropped: usize) -> usize {
    let pairs = items[..kept]
        .iter()
        .rev()
        .zip(items[..dropped].iter().rev());
    let (mut needs_flags, mut longest) = (false, 0);
    for (length, (item, other)) in (1..=LONGEST_TAIL).zip(pairs) {
        let is_shareable = !matches!(
            item,
            Item::Label(_) | Item::Asm(_) | Item::Unwind(_) | Item::Align | Item::Nothing
        );
        if !is_shareable || !item.falls_through() || item != other {
            break;
        }
        needs_flags = item.needs_flags(needs_flags);
        if !needs_flags {
            longest = length;
        }
    }
    longest
}

impl Emit<'_, '_> {
    /// Whether anything was merged.
    pub(super) fn merge_tails(&mut self) -> bool {
        self.drop_removed();
        let mut ends = self.fallthrough_ends();
        let mut entries: FxHashMap<usize, Label> = FxHashMap::default();
        // Later code is kept, so that the new jumps go forwards.
        for end in (0..self.items.len()).rev() {
            // A jump takes the place of the last item too, which must be worth it.
            let (sequel, least) = match self.items[end] {
                Item::Jump(Condition::Always, to) => (Sequel::Label(to), 1),
                Item::Exit(inst) => (Sequel::Exit(inst), 1),
                Item::TailCall(symbol) => (Sequel::TailCall(symbol), 0),
                Item::End => (Sequel::Nowhere, 1),
                _ => continue,
            };
            let rivals = ends.entry(sequel).or_default();
            let tails = rivals
                .iter()
                .rev()
                .take(MOST_RIVALS)
                .map(|&kept| (common_tail(self.items, kept, end), kept));
            match tails.max().filter(|&(length, _)| {
                length >= least && !(end - length..=end).any(|index| entries.contains_key(&index))
            }) {
                Some((length, kept)) => {
                    let entry = *entries
                        .entry(kept - length)
                        .or_insert_with(|| self.out.new_label());
                    self.items[end - length..=end].fill(Item::Nothing);
                    self.items[end - length] = Item::Jump(Condition::Always, entry);
                }
                None => rivals.push(end),
            }
        }
        let label_at = |index: usize| entries.get(&index).map(|&label| Item::Label(label));
        let labelled = self
            .items
            .iter()
            .enumerate()
            .flat_map(|(index, &item)| label_at(index).into_iter().chain([item]));
        if !entries.is_empty() {
            *self.items = labelled.collect();
            let copies = |index: usize| 1 + usize::from(entries.contains_key(&index));
            let origins = self.origins.iter().enumerate();
            self.origins = origins
                .flat_map(|(index, &origin)| std::iter::repeat_n(origin, copies(index)))
                .collect();
        }
        !entries.is_empty()
    }

    /// For each label that code falls into, where that code ends.
    fn fallthrough_ends(&self) -> FxHashMap<Sequel, Vec<usize>> {
        let (mut ends, mut end) = (FxHashMap::default(), None);
        for (index, item) in self.items.iter().enumerate() {
            match *item {
                Item::Label(label) => ends.extend(end.map(|end| (Sequel::Label(label), vec![end]))),
                _ => end = item.falls_through().then_some(index + 1),
            }
        }
        ends
    }
}
