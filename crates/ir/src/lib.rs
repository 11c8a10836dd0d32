//! The intermediate representation of rcc-backend. This crate is internal and may change freely.
//!
//! A [`Module`] holds what functions share: types, globals and metadata. Bodies ([`Function`]) live
//! outside it, so that each thread can change one while all of them read the module.

mod attributes;
pub mod bug;
mod builder;
mod constant;
pub mod constrained;
mod debug;
mod debug_expression;
mod debug_words;
mod dominators;
mod error;
pub mod fold;
mod function;
mod graph;
mod intrinsic;
mod keywords;
mod layout;
mod link;
mod metadata;
mod module;
mod op;
mod parallel;
mod side_table;
mod ssa;
mod target_intrinsic;
mod triple;
mod twins;
mod types;
mod users;
mod verify;
mod wide_int;

pub use attributes::*;
pub use bstr::{BStr, BString};
pub use builder::*;
pub use constant::*;
pub use cranelift_entity::{EntityRef, PrimaryMap};
pub use debug::*;
pub use debug_expression::*;
pub use debug_words::*;
pub use dominators::*;
pub use error::*;
pub use function::*;
pub use graph::*;
pub use intrinsic::*;
pub use layout::*;
pub use link::link;
pub use metadata::*;
pub use module::*;
pub use op::*;
pub use parallel::{Task, Threads};
pub use side_table::{SecondaryMap, no_marks};
pub use ssa::*;
pub use target_intrinsic::*;
pub use triple::*;
pub use twins::*;
pub use types::*;
pub use users::*;
pub use verify::*;
pub use wide_int::*;

/// Declares a 32-bit index type that prints as `prefix` and its number.
#[macro_export]
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);

        impl $name {
            /// Stands for "no entity" in tables where an `Option` would double the size.
            pub const NONE: Self = Self(u32::MAX);

            /// `None` for [`Self::NONE`].
            #[inline]
            pub fn get(self) -> Option<Self> {
                (self != Self::NONE).then_some(self)
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                Self::NONE
            }
        }
    };
}
