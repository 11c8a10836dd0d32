//! Makes modules without text. The methods of [`Module`](crate::Module) here declare types and
//! symbols, and a [`Builder`] fills in one function.
//!
//! Nothing that users pass is trusted. Each handle names its owner, and each instruction goes through
//! the verifier as it is made, so that an error comes from the call that caused it.

mod abi;
mod calls;
mod constants;
mod control;
mod function;
mod locations;
mod memory;
mod operations;
mod signature;
mod symbols;
mod types;
mod varargs;
mod variables;
mod vectors;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rcc_ir::GlobalId;
use rustc_hash::FxHashMap;

pub use constants::Constant;
pub use control::Block;
pub use function::{Builder, Value};
pub use memory::{Access, AtomicOp, Ordering};
pub use operations::{BinaryOp, Cast, Comparison};
pub use signature::Signature;
pub use symbols::{Attribute, Linkage, Storage, Symbol};
pub use types::Type;
pub use variables::Variable;

/// Tells the handles of one module or builder from those of others. It is random, since a counter
/// would be global state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u32);

impl Default for Owner {
    fn default() -> Self {
        Owner(RandomState::new().hash_one(()) as u32)
    }
}

/// What a module knows of the things built in it, and its IR does not say.
#[derive(Default)]
pub(crate) struct Declarations {
    owner: Owner,
    signatures: FxHashMap<GlobalId, Arc<abi::Lowered>>,
    unions: types::Unions,
    debug: locations::DebugNodes,
}

/// Declares a public enum that mirrors one of the IR's, and the conversion.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident => $internal:ty {
        $($(#[$variant_doc:meta])* $variant:ident => $value:expr,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            fn internal(self) -> $internal {
                match self {
                    $($name::$variant => $value,)*
                }
            }
        }
    };
}
use mirror;
