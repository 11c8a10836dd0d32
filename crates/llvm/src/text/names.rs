//! Names as the text spells them, and tables that find numbered ones without hashing.

use std::borrow::Cow;
use std::fmt;

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

/// What follows a sigil. `%5` and `%"5"` are different names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'t> {
    Number(u64),
    Text(Cow<'t, [u8]>),
}

impl Name<'_> {
    /// Empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Name::Number(_) => b"",
            Name::Text(text) => text,
        }
    }

    /// The text, or the number's digits.
    pub fn spelling(&self) -> BString {
        match self {
            Name::Number(number) => number.to_string().into(),
            Name::Text(text) => text.as_ref().into(),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.200}", self.spelling().as_bstr())
    }
}

pub(super) struct NameTable<'t, T> {
    numbered: Vec<Option<T>>,
    /// Higher numbers are hashed, so that memory stays in proportion to the text.
    number_limit: u64,
    others: FxHashMap<Name<'t>, T>,
}

impl<T> Default for NameTable<'_, T> {
    fn default() -> Self {
        NameTable {
            numbered: Vec::new(),
            number_limit: 0,
            others: FxHashMap::default(),
        }
    }
}

impl<'t, T: Copy> NameTable<'t, T> {
    pub fn for_text(length: usize) -> Self {
        let mut table = NameTable::default();
        table.reset(length);
        table
    }

    /// Empties the table, for the names of `length` bytes of text.
    pub fn reset(&mut self, length: usize) {
        self.numbered.clear();
        self.number_limit = length as u64 / 8;
        // Clearing costs as much as the capacity, which one huge function must not set for all.
        let used = self.others.len();
        self.others.clear();
        self.others.shrink_to(4 * used.max(256));
    }

    #[inline]
    pub fn get(&self, name: &Name<'t>) -> Option<T> {
        match *name {
            Name::Number(number) if number < self.number_limit => self.get_numbered(number),
            _ => self.others.get(name).copied(),
        }
    }

    /// Misses the numbers that are so high that they are hashed.
    #[inline]
    pub fn get_numbered(&self, number: u64) -> Option<T> {
        *self.numbered.get(usize::try_from(number).ok()?)?
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.numbered
            .iter_mut()
            .flatten()
            .chain(self.others.values_mut())
    }

    /// Gives a number its first meaning, if that needs neither hashing nor more room.
    #[inline]
    pub fn fill(&mut self, number: u64, value: T) -> bool {
        let slot = (number < self.number_limit).then(|| self.numbered.get_mut(number as usize));
        let empty = slot.flatten().filter(|slot| slot.is_none());
        empty.map(|slot| *slot = Some(value)).is_some()
    }

    /// Returns what the name stood for before.
    #[inline]
    pub fn insert(&mut self, name: &Name<'t>, value: T) -> Option<T> {
        match *name {
            Name::Number(number) if number < self.number_limit => {
                if self.numbered.len() <= number as usize {
                    self.numbered.resize(number as usize + 32, None);
                }
                self.numbered[number as usize].replace(value)
            }
            _ => self.others.insert(name.clone(), value),
        }
    }
}
