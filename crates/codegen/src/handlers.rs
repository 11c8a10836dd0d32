//! What a function's landing pads catch, as its exception table will list it.

use indexmap::IndexSet;
use rcc_ir::GlobalId;
use rustc_hash::FxBuildHasher;

/// Types have their numbers in [`Handlers::types`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(u32),
    /// Takes every exception that is none of these.
    Filter(Vec<u32>),
    Cleanup,
}

#[derive(Clone, Debug, Default)]
pub struct Handlers {
    /// `None` if the function has no landing pad.
    pub personality: Option<GlobalId>,
    /// The descriptors of types, which are numbered from 1. `None` matches anything.
    pub(crate) types: IndexSet<Option<GlobalId>, FxBuildHasher>,
    /// The distinct lists of clauses. A pad that only cleans up has an empty one.
    pub(crate) actions: IndexSet<Vec<Clause>, FxBuildHasher>,
}

impl Handlers {
    /// What a landing pad's selector is for an exception of this type.
    pub(crate) fn type_number(&mut self, descriptor: Option<GlobalId>) -> u32 {
        self.types.insert_full(descriptor).0 as u32 + 1
    }

    pub(crate) fn action_number(&mut self, clauses: Vec<Clause>) -> u32 {
        self.actions.insert_full(clauses).0 as u32
    }
}
