//! Every pass, under LLVM's name.

use crate::manager::Pass;
use crate::*;

pub const PASSES: &[Pass] = &[
    Pass::function("sroa", sroa::run),
    Pass::function("mem2reg", mem2reg::run),
    Pass::function("instcombine", simplify::run),
    Pass::function("instsimplify", simplify::run),
    Pass::function("early-cse", simplify::run),
    Pass::module("inferattrs", library::infer_attributes),
    Pass::function("dce", |f, cx| f.remove_dead_instructions(cx.module)),
    Pass::function("adce", |f, cx| f.remove_dead_instructions(cx.module)),
    Pass::function("lower-expect", |f, _| lower_expect(f)).required(),
    Pass::function("lower-constant-intrinsics", |f, cx| {
        lower_constant_intrinsics(cx.module, f)
    })
    .required(),
];
