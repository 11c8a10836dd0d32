//! The functions that take a context, in the header's groups. Their comments go into the header.

pub mod compiling;
pub mod computing;
pub mod control;
pub mod memory;
pub mod running;
pub mod symbols;
pub mod types;
