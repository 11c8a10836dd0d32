//! Facts about functions, as side tables. This crate is internal to rcc-backend and may change
//! freely.

mod alias;
mod bounds;
mod descriptors;
mod frequency;
mod loops;
mod objects;
mod scev;
mod target_info;
mod vector_unit;

pub use alias::*;
pub use bounds::*;
pub use descriptors::*;
pub use frequency::*;
pub use loops::*;
pub use objects::*;
pub use scev::*;
pub use target_info::*;
pub use vector_unit::*;
