//! Debug information: the source line of each byte of code, and where each variable is.
//!
//! None of it enters the DAG or the machine code, so it cannot change them. The IR's instructions are
//! numbered as *points*, and a machine instruction knows only the point that it came from. Which value
//! a variable has is worked out on the IR, and which place holds a value on the finished code.

mod bindings;
mod flow;
mod holdings;
mod lines;
mod notes;
mod variables;

use rcc_ir::Result;
use rcc_object::{FunctionDebug, MachineCode};

pub(crate) use notes::{Notes, Source};

use crate::machine::{Finished, Shape};
use crate::target::Target;

/// An instruction of the IR, counted from 1 in the order of selection. Zero stands for none.
pub(crate) type Point = u32;

/// A register's DWARF number, and an offset from it.
pub type FrameAddress = (u16, i64);

/// Where a function's frame is while it stands.
#[derive(Clone, Copy)]
pub struct Anchors {
    /// The first spill slot.
    pub spills: FrameAddress,
    /// The arguments that the caller put on the stack.
    pub incoming: FrameAddress,
}

/// The points of a growing list of things, of which runs share one. Without debug information it
/// stays empty.
#[derive(Default)]
pub(crate) struct Origins(Vec<(u32, Point)>);

impl Origins {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The things from number `first` on come from `point`.
    pub fn begin(&mut self, first: usize, point: Point) {
        if self.0.last().is_none_or(|last| last.1 != point) {
            self.0.push((first as u32, point));
        }
    }

    /// Starts the list again, with the last point.
    #[inline]
    pub fn restart(&mut self) {
        if let Some(&(_, point)) = self.0.last() {
            self.0.clear();
            self.0.push((0, point));
        }
    }

    pub fn of(&self, number: usize) -> Point {
        let after = self.0.partition_point(|run| run.0 as usize <= number);
        self.0[..after].last().map_or(0, |run| run.1)
    }
}

pub(crate) fn describe<T: Target>(
    target: &T,
    notes: Notes,
    function: &Finished<T::Inst>,
    shape: &Shape,
    code: &MachineCode,
) -> Result<FunctionDebug> {
    let anchors = target.anchors(function)?;
    let steps = lines::StepPlaces::new(&notes, function, code);
    Ok(FunctionDebug {
        subprogram: notes.subprogram,
        frame_register: anchors.spills.0,
        lines: steps.rows(&notes, function),
        variables: variables::locate(target, &notes, function, shape, &steps, anchors),
        locations: notes.locations,
    })
}
