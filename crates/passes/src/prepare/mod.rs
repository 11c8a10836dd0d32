//! `codegenprepare`: arranges the IR for instruction selection, which sees one block at a time.

mod branches;
mod calls;
mod increments;
mod returns;
mod selects;
mod sink;
mod square_roots;
mod three_way;

use rcc_ir::Function;

use crate::Context;

pub fn codegen_prepare(function: &mut Function, context: &mut Context) {
    calls::improve_calls(function, context);
    if !context.optimises_size() {
        selects::branch_around_slow_arms(function);
    }
    returns::copy_returns_after_tail_calls(function);
    three_way::split_three_way_switches(function, context.module);
    branches::split_conditions(function);
    let loops = context.loops(function);
    sink::sink_foldable_operands(function, context, &loops);
    increments::delay_increments(function, &loops);
}
