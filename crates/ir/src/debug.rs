//! Debug information inside a function: source locations, and records of where variables are.

use smallvec::SmallVec;

use crate::{DebugExpression, MetadataId, Value, entity};

entity!(
    /// An entry in [`Function::locations`](crate::Function::locations).
    LocationId,
    "location"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: MetadataId,
    /// The call that this was inlined at, or `NONE`. It comes earlier in the table, and two copies
    /// of a callee never share one.
    pub inlined_at: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugRecordKind {
    /// From here on, the variable has this value. A `#dbg_assign` is read as one of these.
    Value,
    /// The variable lives at this address.
    Declare,
    Label,
}

/// A note that stands before an instruction. It is no instruction and no use of its values, so it
/// cannot change the code.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// A `DILocalVariable` or `DILabel`.
    pub variable: MetadataId,
    /// Read these through [`Function::debug_value`](crate::Function::debug_value).
    pub values: SmallVec<[Value; 2]>,
    pub expression: DebugExpression,
    pub location: LocationId,
}
