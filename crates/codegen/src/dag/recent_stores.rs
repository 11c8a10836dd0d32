//! Finds where the latest stores of a block cut some memory into pieces.
//!
//! A processor hands a stored value straight to a load that lies within it. A load that spans two
//! stores waits until both have reached the cache, which takes as long as a dozen other loads.

use rcc_ir::{BinaryOp, EntityRef};
use smallvec::SmallVec;

use super::{Dag, Kind, Node};

/// How many nodes the search goes back.
const SEARCH_LENGTH: usize = 96;

impl Dag<'_> {
    /// The offsets within the `size` bytes at `address` at which a recent store starts or ends, in
    /// order. Those that a later store has covered do not count.
    pub(super) fn store_boundaries(&self, address: Node, size: u64) -> SmallVec<[u64; 8]> {
        let mut boundaries = SmallVec::<[u64; 8]>::new();
        let earliest = self.nodes.len().saturating_sub(SEARCH_LENGTH);
        for node in (earliest.max(self.first)..self.nodes.len()).map(Node::new) {
            match (self.kind(node), self.operands(node)) {
                (Kind::Store(_), &[value, to]) if let Some(start) = self.distance(address, to) => {
                    let end = start.saturating_add(self.ty(value).bits().div_ceil(8).into());
                    boundaries.retain(|&mut at| !(start..=end).contains(&(at as i64)));
                    let ends = [start, end].map(|at| at as u64);
                    boundaries.extend(ends.into_iter().filter(|at| (1..size).contains(at)));
                }
                (Kind::Call(_), _) => boundaries.clear(),
                _ => {}
            }
        }
        boundaries.sort_unstable();
        boundaries
    }

    /// How far `to` lies past `from`, if the nodes show it.
    fn distance(&self, from: Node, to: Node) -> Option<i64> {
        let [(from, start), (to, end)] = [from, to].map(|address| {
            self.with_constant(address, BinaryOp::Add)
                .unwrap_or((address, 0))
        });
        let between_bases = match (self.kind(from), self.kind(to)) {
            (
                Kind::Stack { area, offset },
                Kind::Stack {
                    area: other,
                    offset: own,
                },
            ) => (area == other).then(|| i64::from(own) - i64::from(offset))?,
            _ => (from == to).then_some(0)?,
        };
        Some(between_bases.wrapping_add(end.wrapping_sub(start) as i64))
    }
}
