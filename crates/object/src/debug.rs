//! What code generation says of a finished function for debuggers.

use std::ops::Range;

use rcc_ir::{DebugExpression, Location, LocationId, MetadataId, PrimaryMap, WideInt};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct FunctionDebug {
    pub subprogram: MetadataId,
    pub locations: PrimaryMap<LocationId, Location>,
    /// In the order of their offsets. The first is the prologue's, and has no location.
    pub lines: Vec<LineRow>,
    /// The DWARF number of the register from which most of the frame is reached.
    pub frame_register: u16,
    pub variables: Vec<Variable>,
}

/// The code from this offset on comes from this location.
#[derive(Clone, Copy, Debug)]
pub struct LineRow {
    pub offset: u32,
    pub location: LocationId,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// A `DILocalVariable`.
    pub node: MetadataId,
    pub inlined_at: LocationId,
    /// The parts that are in one place throughout.
    pub fixed: Vec<Piece>,
    /// The others, each with the stretch of code in which it is true.
    pub spans: Vec<(Range<u32>, Piece)>,
}

impl Variable {
    pub fn new(node: MetadataId, inlined_at: LocationId) -> Self {
        Variable {
            node,
            inlined_at,
            fixed: Vec::new(),
            spans: Vec::new(),
        }
    }
}

/// A variable, or the fragment that the expression names, as computed from one value.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Equal shares of the value, the lowest bits first.
    pub holders: SmallVec<[Holder; 1]>,
    /// The width of the value. What a register holds above it means nothing.
    pub bits: u32,
    pub expression: DebugExpression,
    /// Whether the expression gives the variable's address.
    pub is_address: bool,
}

/// Where a value is. Registers have their DWARF numbers.
#[derive(Clone, Debug)]
pub enum Holder {
    /// In a register, and whether that is one for integers.
    Register(u16, bool),
    /// In memory, at a register plus an offset.
    Memory(u16, i64),
    /// It is a register plus an offset.
    Address(u16, i64),
    Constant(WideInt),
}
