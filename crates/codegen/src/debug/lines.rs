//! Gives each step of the finished code its offset and its point, and makes line rows of those.

use rcc_ir::{EntityRef, LocationId};
use rcc_object::{LineRow, MachineCode};

use super::{Notes, Point};
use crate::machine::{Finished, Step};

pub struct StepPlaces {
    /// One for each step, and one for the end.
    pub offsets: Vec<u32>,
    pub points: Vec<Point>,
}

impl StepPlaces {
    pub fn new<I: Copy>(notes: &Notes, function: &Finished<I>, code: &MachineCode) -> Self {
        // A step without a mark has no code, and stands where the next one does.
        let mut offsets = Vec::with_capacity(function.steps.len() + 1);
        for &(step, offset) in &code.marks {
            offsets.resize(offsets.len().max(step as usize + 1), offset);
        }
        offsets.resize(function.steps.len() + 1, code.bytes.len() as u32);

        let mut points = vec![0; function.steps.len()];
        for (block, span) in function.spans() {
            let source = function.machine.blocks[block].source;
            let mut next = notes.last_points[source];
            for position in span.rev() {
                points[position] = match function.steps[position] {
                    Step::Inst(inst) | Step::Branch { inst, .. } => {
                        let own = function.machine.origin(inst);
                        // A constant that has moved out of a loop belongs with what is around it.
                        if own == 0 || notes.places[own as usize].0 == source {
                            next = own;
                        }
                        next
                    }
                    // A spill belongs with what came before, and other moves with what they prepare.
                    Step::Move { to, .. } if to.is_stack() => 0,
                    Step::Block { .. } | Step::Prologue | Step::EndOfCalls(..) => 0,
                    _ => next,
                };
            }
        }
        StepPlaces { offsets, points }
    }

    /// Code without a location continues the row before it, but never that of another block.
    pub fn rows<I: Copy>(&self, notes: &Notes, function: &Finished<I>) -> Vec<LineRow> {
        let location_at = |position: usize| notes.places[self.points[position] as usize].1.get();
        let mut rows = vec![LineRow {
            offset: 0,
            location: LocationId::NONE,
        }];
        for (block, span) in function.spans() {
            let leading = span
                .clone()
                .find_map(location_at)
                .filter(|_| block.index() != 0);
            let mut current = leading;
            for position in span {
                current = location_at(position).or(current);
                let (offset, last) = (self.offsets[position], rows[rows.len() - 1].location);
                let is_new = |&location: &LocationId| {
                    last.get().map(|last| notes.locations[last]) != Some(notes.locations[location])
                };
                if let Some(location) = current.filter(is_new)
                    && offset < self.offsets[position + 1]
                {
                    rows.push(LineRow { offset, location });
                }
            }
        }
        rows
    }
}
