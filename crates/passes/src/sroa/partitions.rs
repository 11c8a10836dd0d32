//! Decides where an alloca is cut, and as what type each piece is held.
//!
//! Copies and fills may be cut anywhere. So may an integer that lies in no other access: a pair of
//! floats that is moved as one word ends up as two floats. Other accesses hold their bytes together.

use std::ops::Range;

use rcc_ir::*;

use super::expand::words;
use super::slices::{Slice, Use};
use crate::reinterpret::{fills_its_bytes, int_of_size};

/// The largest piece, in bytes, that is held as an integer though nothing accesses it as one.
const MAX_WIDENED: u64 = 16;
/// The largest piece that is cut into words because it is only copied.
const MAX_COPIED: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An SSA value of this type.
    Register(Type),
    Memory,
    /// Memory that is only copied and filled.
    Copied,
}

#[derive(Clone, Copy, Debug)]
pub struct Partition {
    pub start: u64,
    pub end: u64,
    pub form: Form,
}

/// What the slices that overlap a range have in common.
#[derive(Clone, Copy, Default)]
struct Survey {
    slices: u32,
    accesses: u32,
    pinned: bool,
    /// Whether some slice fills the range, or covers only a part of it.
    needs_bits: bool,
    /// Whether some access has a target's own type, whose bits cannot be read as another's.
    opaque: bool,
    /// The most telling type among the accesses of the whole range, and how many have it.
    whole: Option<(Type, u32)>,
}

/// The partitions that any slice touches, in order; `None` if splitting would cost too much.
pub fn find(module: &Module, slices: &[Slice], into_words: bool) -> Option<Vec<Partition>> {
    let cuts = cuts(slices);
    let mut surveys = vec![Survey::default(); cuts.len().saturating_sub(1)];
    let mut budget = 8 * slices.len() + 1024;
    for slice in slices {
        let first = cuts.partition_point(|&cut| cut <= slice.start) - 1;
        for index in (first..surveys.len()).take_while(|&index| cuts[index] < slice.end) {
            budget = budget.checked_sub(1)?;
            surveys[index].add(module, slice, cuts[index]..cuts[index + 1]);
        }
    }
    let mut partitions = Vec::new();
    for (survey, ends) in surveys
        .iter()
        .zip(cuts.windows(2))
        .filter(|x| x.0.slices > 0)
    {
        let (start, end) = (ends[0], ends[1]);
        match survey.form(module, end - start) {
            Form::Copied if into_words && end - start <= MAX_COPIED => {
                let word = |(start, size)| Partition {
                    start,
                    end: start + size,
                    form: Form::Register(int_of_size(size)),
                };
                partitions.extend(words(start, end).map(word));
            }
            form => partitions.push(Partition { start, end, form }),
        }
    }
    Some(partitions)
}

/// The ends of slices that lie in no slice which must stay whole, in order.
fn cuts(slices: &[Slice]) -> Vec<u64> {
    let accesses = Interior::of(
        slices
            .iter()
            .filter(|slice| matches!(slice.kind, Use::Access(_))),
    );
    let stays_whole = |slice: &&Slice| match slice.kind {
        _ if slice.pinned => true,
        Use::Access(ty) if ty.is_int() && ty.bits().is_multiple_of(8) => {
            accesses.contains(slice.start) || accesses.contains(slice.end)
        }
        kind => matches!(kind, Use::Access(_)),
    };
    let whole = Interior::of(slices.iter().filter(stays_whole));
    let ends = slices.iter().flat_map(|slice| [slice.start, slice.end]);
    let mut cuts: Vec<u64> = ends.filter(|&end| !whole.contains(end)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// The offsets strictly inside some slices, as disjoint ranges in order.
struct Interior(Vec<(u64, u64)>);

impl Interior {
    fn of<'a>(slices: impl Iterator<Item = &'a Slice>) -> Self {
        let mut ranges: Vec<(u64, u64)> = slices.map(|slice| (slice.start, slice.end)).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let overlaps = next.0 < kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        Interior(ranges)
    }

    fn contains(&self, offset: u64) -> bool {
        let before = &self.0[..self.0.partition_point(|range| range.0 < offset)];
        before.last().is_some_and(|range| offset < range.1)
    }
}

impl Survey {
    fn add(&mut self, module: &Module, slice: &Slice, range: Range<u64>) {
        self.slices += 1;
        self.pinned |= slice.pinned;
        self.needs_bits |=
            slice.kind == Use::Fill || slice.start > range.start || slice.end < range.end;
        let Use::Access(ty) = slice.kind else {
            return;
        };
        self.opaque |= !ty.is_primitive();
        self.accesses += 1;
        // A pointer held as an integer would lose its object, and a float its register class.
        let rank = |ty: Type| {
            (
                fills_its_bytes(module, ty),
                ty.is_vector(),
                ty.has_pointers(),
                ty.has_floats(),
            )
        };
        if (slice.start..slice.end) == range {
            self.whole = match self.whole {
                Some((best, count)) if rank(best) >= rank(ty) => {
                    Some((best, count + u32::from(best == ty)))
                }
                _ => Some((ty, 1)),
            };
        }
    }

    fn form(&self, module: &Module, size: u64) -> Form {
        match self.whole {
            _ if self.pinned => Form::Memory,
            Some((ty, count)) if self.opaque && count == self.accesses && !self.needs_bits => {
                Form::Register(ty)
            }
            _ if self.opaque => Form::Memory,
            Some((ty, count)) if fills_its_bytes(module, ty) || count == self.slices => {
                Form::Register(ty)
            }
            _ if self.accesses == 0 && !(size.is_power_of_two() && size <= 8) => Form::Copied,
            _ if size <= MAX_WIDENED => Form::Register(int_of_size(size)),
            _ => Form::Memory,
        }
    }
}
