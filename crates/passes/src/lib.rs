//! The optimiser: one module a pass, and the manager that runs them. This crate is internal to
//! rcc-backend and may change freely.

mod address_spaces;
mod adjacent_accesses;
mod available;
mod bytes;
mod copies;
mod coroutines;
mod dead_stores;
pub mod expand;
mod inline;
mod interprocedural;
mod jump_threading;
mod knowledge;
mod library;
mod load_pre;
mod loops;
mod lower_constant_intrinsics;
mod lower_expect;
mod manager;
mod mem2reg;
mod patterns;
mod pipelines;
mod prepare;
mod reassociate;
mod reinterpret;
mod sccp;
mod simplify;
mod simplify_cfg;
mod sink;
mod sroa;
mod switch_tables;
mod table;
mod variables;

pub use coroutines::{has_coroutines, lower_coroutines};
pub use inline::inline_everything;
pub use interprocedural::matches_definition;
pub use loops::{add_preheaders, reduce_strength};
pub use lower_constant_intrinsics::lower_constant_intrinsics;
pub use lower_expect::lower_expect;
pub use manager::{CallGraph, Context, Level, Options, Pass, Pipeline};
pub use prepare::codegen_prepare;
