//! Operations spelled out in simpler IR, for the targets that lack them.

mod atomics;
pub mod long_arithmetic;
mod loops;

pub use atomics::updated_value;
pub use loops::insert_loop;
