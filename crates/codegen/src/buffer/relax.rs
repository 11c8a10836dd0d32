//! Chooses each branch's form and each padding's size.
//!
//! Branches start short and only ever grow, which settles in two or three rounds on real code. A
//! chain in which each growth causes the next could take a round a branch, so after a few rounds
//! every branch that is still in doubt grows at once, and the cost stays linear.

use rcc_ir::{Error, Result};

use super::{CodeBuffer, Encoding, Filling, Label, Place};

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
        self.measure(false)
    }

    /// Sizes the padding and sums up the gaps; at `worst`, as if each had its largest size.
    fn measure(&mut self, worst: bool) -> Result<()> {
        self.shifts.clear();
        let mut shift = 0;
        for gap in &mut self.gaps {
            self.shifts.push(shift as u32);
            let largest = match gap.filling {
                Filling::Branch { kind, .. } => E::branch_forms(kind).last().map_or(0, |f| f.size),
                Filling::Padding { align, max_skip } => {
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
            let Filling::Branch { kind, form, to } = self.gaps[index].filling else {
                continue;
            };
            let distance = self.branch_distance(index, to);
            let forms = &E::branch_forms(kind)[form.into()..];
            let steps = (forms.iter())
                .position(|form| (form.farthest_back..=form.farthest_ahead).contains(&distance))
                .ok_or_else(|| Error::new("a branch cannot reach its destination"))?;
            if steps > 0 {
                let form = form + steps as u8;
                self.gaps[index].filling = Filling::Branch { kind, form, to };
                self.gaps[index].size = forms[steps].size;
                grew = true;
            }
        }
        Ok(grew)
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
