//! What a loop's `!llvm.loop` list asks of the vectoriser.

use rcc_ir::*;

use super::{Verdict, require};
use crate::loops::SimpleLoop;

pub(super) const MAX_LANES: u32 = 64;
const MAX_COPIES: u32 = 16;

pub(super) struct Hints {
    /// Vectorise whatever it costs. As in LLVM, this also lets floats be summed in another order.
    pub is_forced: bool,
    pub lanes: Option<u32>,
    pub copies: Option<u32>,
    pub folds_tail: Option<bool>,
    /// The access groups whose members never depend on each other across iterations.
    parallel: Vec<MetadataId>,
}

impl Hints {
    pub fn new(module: &Module, function: &Function, it: &SimpleLoop) -> Verdict<Self> {
        let hint = |name: &str| it.hint(module, function, name);
        let number = |name: &str| hint(name)?.element(1)?.as_u64();
        let count = |name: &str, most: u32| {
            let asked = u32::try_from(number(name)?).ok()?;
            (asked.is_power_of_two() && asked <= most).then_some(asked)
        };
        let is_done = number("isvectorized") == Some(1) || it.is_vectorised(function);
        require(!is_done, "it has been vectorised already")?;
        let (enabled, lanes) = (
            number("vectorize.enable"),
            count("vectorize.width", MAX_LANES),
        );
        let is_forced = enabled == Some(1) || lanes.is_some();
        let is_off = enabled == Some(0)
            || lanes == Some(1)
            || !is_forced && hint("disable_nonforced").is_some();
        require(!is_off, "a hint forbids it")?;
        let groups = hint("parallel_accesses").map_or(&[][..], |list| &list.fields);
        Ok(Hints {
            is_forced,
            lanes,
            copies: count("interleave.count", MAX_COPIES).or(hint("unroll.disable").map(|_| 1)),
            folds_tail: number("vectorize.predicate.enable").map(|asked| asked != 0),
            parallel: groups
                .iter()
                .filter_map(|field| field.value.as_node())
                .collect(),
        })
    }

    pub fn is_parallel(&self, module: &Module, function: &Function, access: Value) -> bool {
        function
            .attachment(access, MetadataKind::AccessGroup)
            .is_some_and(|own| {
                let listed = module.metadata[own].fields.iter();
                let mut groups = listed
                    .filter_map(|field| field.value.as_node())
                    .chain([own]);
                groups.any(|group| self.parallel.contains(&group))
            })
    }
}
