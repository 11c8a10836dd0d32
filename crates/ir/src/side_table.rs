//! A vector that gives every entity a value.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use smallvec::{SmallVec, smallvec};

use crate::EntityRef;

/// A flag for each of some entities. For most functions it needs no allocation, and one of zeroed
/// memory is slow.
#[inline]
pub fn no_marks(count: usize) -> SmallVec<[bool; 512]> {
    smallvec![false; count]
}

/// The fewest entries that a table grows to, so that a small function's is allocated once.
const LEAST_LENGTH: usize = 16;

/// Entities that have not been written hold the default. Unlike `cranelift_entity`'s map of this
/// name it grows by doubling, as tables are mostly filled in ascending order.
#[derive(Clone, Debug)]
pub struct SecondaryMap<K, V> {
    values: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Clone + Default> SecondaryMap<K, V> {
    pub fn new() -> Self {
        SecondaryMap::with_default(V::default())
    }

    /// A table with room for the entities below `count`.
    pub fn with_capacity(count: usize) -> Self {
        let mut table = SecondaryMap::new();
        table.resize(count);
        table
    }
}

impl<K, V: Clone + Default> Default for SecondaryMap<K, V> {
    fn default() -> Self {
        SecondaryMap::new()
    }
}

impl<K, V: Clone> SecondaryMap<K, V> {
    pub fn with_default(default: V) -> Self {
        SecondaryMap {
            values: Vec::new(),
            default,
            key: PhantomData,
        }
    }

    /// Whether nothing has been written, and no room made.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// All entries that have been written, and maybe others.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)>
    where
        K: EntityRef,
    {
        (0..).map(K::new).zip(&self.values)
    }

    /// Likewise.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.values.iter_mut()
    }

    pub fn clear(&mut self) {
        self.values.clear();
    }

    /// Makes room for the entities below `count`, and forgets the others.
    pub fn resize(&mut self, count: usize) {
        self.values.resize(count, self.default.clone());
    }

    /// The table in which entity number `n` has what `order[n]` has here.
    pub fn reordered(&self, order: &[K]) -> Self
    where
        K: EntityRef,
    {
        let mut table = SecondaryMap::with_default(self.default.clone());
        if !self.is_empty() {
            table.values = order.iter().map(|&key| self[key].clone()).collect();
        }
        table
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.resize((index + 1).max(2 * self.values.len()).max(LEAST_LENGTH));
    }
}

impl<K: EntityRef, V: Clone + Default> FromIterator<(K, V)> for SecondaryMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut table = SecondaryMap::new();
        entries
            .into_iter()
            .for_each(|(key, value)| table[key] = value);
        table
    }
}

impl<K: EntityRef, V> Index<K> for SecondaryMap<K, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, key: K) -> &V {
        self.values.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: EntityRef, V: Clone> IndexMut<K> for SecondaryMap<K, V> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.values.len() {
            self.grow(key.index());
        }
        &mut self.values[key.index()]
    }
}
