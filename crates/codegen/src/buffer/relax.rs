//! Chooses each branch's form and each padding's size.
//!
//! Branches start short and only ever grow, which settles in two or three rounds on real code. A
//! chain in which each growth causes the next could take a round a branch, so after a few rounds
//! every branch that is still in doubt grows at once, and the cost stays linear.

use rcc_ir::{Error, Result};

use super::{BranchForm, CodeBuffer, Encoding, Filling, Label, Place};

const HOPEFUL_ROUNDS: usize = 8;
const MAX_CODE_SIZE: u64 = i32::MAX as u64;

impl<E: Encoding> CodeBuffer<E> {
    pub(super) fn relax(&mut self) -> Result<()> {
        for _ in 0..HOPEFUL_ROUNDS {
            self.measure(false)?;
            if !self.grow_branches()? {
                return Ok(());
            }
        }
        self.measure(true)?;
        self.grow_branches()?;
        self.measure(false)?;
        // A destination can also be too near for a form.
        while self.grow_branches()? {
            self.measure(false)?;
        }
        Ok(())
    }

    /// Sizes the padding and sums up the gaps; at `worst`, as if each had its largest size.
    fn measure(&mut self, worst: bool) -> Result<()> {
        self.shifts.clear();
        let mut shift = 0;
        for gap in &mut self.gaps {
            self.shifts.push(shift as u32);
            let largest = match gap.filling {
                Filling::Branch { kind, .. } => E::branch_forms(kind).last().map_or(0, |f| f.size),
                Filling::Table { kind, list, .. } => {
                    let count = self.lists[list as usize].len() as u32;
                    E::table_forms(kind, count).last().map_or(0, |f| f.size)
                }
                Filling::Padding {
                    align, max_skip, ..
                } => {
                    let offset = u64::from(gap.bytes) + shift;
                    let skip = (align.round_up(offset) - offset) as u32;
                    gap.size = if skip <= max_skip { skip } else { 0 };
                    max_skip
                }
            };
            shift += u64::from(if worst { largest } else { gap.size });
        }
        self.shifts.push(shift as u32);
        if shift + self.bytes.len() as u64 > MAX_CODE_SIZE {
            return Err(Error::new("the code is larger than the limit of 2 GiB"));
        }
        Ok(())
    }

    /// Lengthens the branches that do not reach, and tells whether there were any.
    fn grow_branches(&mut self) -> Result<bool> {
        let mut grew = false;
        for index in 0..self.gaps.len() {
            let (chosen, size) = match self.gaps[index].filling {
                Filling::Branch { kind, form, to } => first_to_reach(
                    E::branch_forms(kind),
                    form,
                    [self.branch_distance(index, to); 2],
                )?,
                Filling::Table { kind, form, list } => {
                    let forms = E::table_forms(kind, self.lists[list as usize].len() as u32);
                    let span = (self.table_distances(index, list))
                        .fold([i64::MAX, i64::MIN], |[low, high], next| {
                            [low.min(next), high.max(next)]
                        });
                    first_to_reach(&forms, form, span)?
                }
                Filling::Padding { .. } => continue,
            };
            let gap = &mut self.gaps[index];
            if let Filling::Branch { form, .. } | Filling::Table { form, .. } = &mut gap.filling {
                grew |= *form != chosen;
                (*form, gap.size) = (chosen, size);
            }
        }
        Ok(grew)
    }

    pub(super) fn table_distances(&self, gap: usize, list: u32) -> impl Iterator<Item = i64> {
        let labels = self.lists[list as usize].iter();
        labels.map(move |&to| self.branch_distance(gap, to))
    }

    #[inline]
    pub(super) fn branch_distance(&self, gap: usize, to: Label) -> i64 {
        i64::from(self.label_offset(to)) - i64::from(self.gaps[gap].bytes + self.shifts[gap])
    }

    #[inline]
    pub(super) fn offset(&self, place: Place) -> u32 {
        place.bytes + self.shifts[place.gaps as usize]
    }

    #[inline]
    pub(super) fn label_offset(&self, label: Label) -> u32 {
        self.offset(self.labels[label].expect("every label that is used is bound"))
    }
}

/// The number and the size of the first form, from `start` on, that reaches both distances.
#[inline]
fn first_to_reach(forms: &[BranchForm], start: u8, [low, high]: [i64; 2]) -> Result<(u8, u32)> {
    let mut rest = (start..).zip(&forms[start.into()..]);
    rest.find(|(_, form)| form.farthest_back <= low && high <= form.farthest_ahead)
        .map(|(number, form)| (number, form.size))
        .ok_or_else(|| Error::new("an instruction cannot reach its label"))
}
