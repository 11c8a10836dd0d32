//! Literal pools: constants that stand in the code, within reach of the loads that read them.
//!
//! Pools are placed as the code is written, before any gap has its size. So distances are reckoned
//! as if each gap took its most, and a literal that is in reach then is in reach at the end.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{CodeBuffer, Encoding, Label};

/// A larger pool is placed at once, so that a load of short reach can always add to the next.
const LARGEST_POOL: u64 = 512;
/// A pool takes the next free place once its last entry is this far from its first load, since
/// the shortest loads reach only a little further.
const SOON: u64 = 720;
/// It does so too when less code than this is left before it would have to be jumped over.
const LAST_CHANCE: u64 = 320;

/// The literals of a function, with `V` as their values.
pub struct Pool<V> {
    waiting: Vec<(Label, V)>,
    /// The latest copy of each value.
    copies: FxHashMap<V, Entry>,
    /// Where each pool that has been placed starts at the latest.
    starts: Vec<u64>,
    /// The bytes that are waiting.
    size: u64,
    /// Where the first load that is waiting stands at the earliest.
    first_load: u64,
    /// Where the waiting literals have to start.
    deadline: u64,
}

struct Entry {
    label: Label,
    /// An index into `starts`, or its length while the copy waits.
    pool: usize,
    offset: u64,
}

impl<V> Default for Pool<V> {
    fn default() -> Self {
        Pool {
            waiting: Vec::new(),
            copies: FxHashMap::default(),
            starts: Vec::new(),
            size: 0,
            first_load: 0,
            deadline: u64::MAX,
        }
    }
}

impl<V: Clone + Eq + Hash> Pool<V> {
    pub fn clear(&mut self) {
        if !self.copies.is_empty() {
            *self = Pool::default();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The label of `value`, which has `size` bytes, for a load that comes next and reaches `reach`
    /// bytes either way.
    pub fn literal(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        value: V,
        size: u64,
        reach: u64,
    ) -> Label {
        let [earliest, latest] = buffer.size_bounds();
        let known = self.copies.get(&value);
        let (label, offset) = match known.map(|copy| (copy, self.starts.get(copy.pool))) {
            Some((copy, Some(start))) if latest - (start + copy.offset) <= reach => {
                return copy.label;
            }
            Some((copy, None)) => (copy.label, copy.offset),
            _ => {
                if self.is_empty() {
                    self.first_load = earliest;
                }
                self.add(buffer.new_label(), value, size)
            }
        };
        self.deadline = self.deadline.min(latest + reach - offset);
        label
    }

    fn add(&mut self, label: Label, value: V, size: u64) -> (Label, u64) {
        let (pool, offset) = (self.starts.len(), self.size);
        self.copies.insert(
            value.clone(),
            Entry {
                label,
                pool,
                offset,
            },
        );
        self.waiting.push((label, value));
        self.size += size;
        (label, offset)
    }

    /// Whether the pool cannot wait until another `bytes` have been written.
    #[inline]
    pub fn is_due(&self, buffer: &CodeBuffer<impl Encoding>, bytes: u64) -> bool {
        buffer.size_bounds()[1] + bytes > self.deadline || self.size > LARGEST_POOL
    }

    /// Whether the pool should take this place, which control does not fall into.
    pub fn is_ripe(&self, buffer: &CodeBuffer<impl Encoding>) -> bool {
        !self.is_empty()
            && (buffer.size_bounds()[0] + self.size - self.first_load > SOON
                || self.is_due(buffer, LAST_CHANCE))
    }

    /// The waiting literals, which the caller must bind and write next, in order and without gaps.
    pub fn take(&mut self, buffer: &CodeBuffer<impl Encoding>) -> Vec<(Label, V)> {
        self.starts.push(buffer.size_bounds()[1]);
        (self.size, self.deadline) = (0, u64::MAX);
        std::mem::take(&mut self.waiting)
    }
}
