//! The target's own passes over the IR, for what selection cannot see within one block.

mod groups;
mod long_lanes;
mod loops;
mod predicates;
mod splats;
mod tails;

use rcc_ir::{Builder, Effects, Function, Intrinsic, Module, Op, Type, Value};
use rcc_passes::Context;

use crate::Arm;
use crate::features::Features;
use crate::mve::stem;

impl Arm {
    pub(crate) fn prepare_function(&self, function: &mut Function, context: &mut Context) {
        let (module, before) = (context.module, function.versions());
        let has_vectors = self.has_vectors(function);
        if has_vectors {
            predicates::fold_conversions(module, function);
            rcc_codegen::groups::form(module, function, &groups::Helium);
            long_lanes::pass_as_words(module, function);
            splats::sink_splats(module, function);
        }
        if self.has(Features::LOOPS) {
            loops::count_loops(function, context, has_vectors);
        }
        if function.versions() != before {
            function.remove_dead_instructions(module);
        }
    }
}

/// The name of the MVE intrinsic that `value` calls, without its prefix and its types.
fn called<'m>(module: &'m Module, function: &Function, value: Value) -> Option<&'m str> {
    let Op::Intrinsic(Intrinsic::Target(own), _) = function.op(value) else {
        return None;
    };
    module
        .target_intrinsics
        .name(own)
        .strip_prefix("arm.mve.")
        .map(stem)
}

/// Builds calls of one MVE intrinsic.
#[derive(Clone, Copy)]
struct Callee(Intrinsic);

impl Callee {
    /// `None` if the module can name no more intrinsics.
    fn new(module: &Module, name: &str, effects: Effects) -> Option<Self> {
        module
            .target_intrinsics
            .get(&format!("arm.mve.{name}"), effects)
            .ok()
            .map(Callee)
    }

    fn call(self, function: &mut Function, before: Value, ty: Type, arguments: &[Value]) -> Value {
        Builder::before(function, before).intrinsic(self.0, ty, arguments)
    }
}
