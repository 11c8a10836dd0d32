//! Regroups sums and the like, so that less is done in a loop, and more at the same time.

mod chains;
mod invariants;

use rcc_ir::Function;

use crate::Context;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !cx.optimises_size() {
        chains::shorten_chains(function);
    }
    invariants::group_invariants(function, cx);
}
