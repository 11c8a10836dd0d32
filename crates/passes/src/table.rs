//! Every pass, under LLVM's name where it has one.

use crate::interprocedural::{arguments, attributes, constants, dead_globals, globals, tail_calls};
use crate::manager::Pass;
use crate::simplify_cfg::Effort;
use crate::*;

pub const PASSES: &[Pass] = &[
    Pass::function("sroa", sroa::run),
    Pass::function("mem2reg", mem2reg::run),
    Pass::function("instcombine", simplify::run),
    Pass::function("instsimplify", simplify::run),
    Pass::function("early-cse", simplify::run),
    Pass::module("inferattrs", library::infer_attributes),
    Pass::function("correlated-propagation", simplify::run),
    Pass::function("gvn", |f, cx| {
        simplify::run(f, cx);
        if !f.is_straight_line() {
            load_pre::run(f, cx);
        }
    }),
    Pass::function("load-pre", load_pre::run),
    Pass::function("simplifycfg", |f, cx| {
        simplify_cfg::run(f, cx, Effort::Flatten)
    })
    .on_branches(),
    Pass::function("simplifycfg<no-speculate-blocks>", |f, cx| {
        simplify_cfg::run(f, cx, Effort::Tidy)
    })
    .on_branches(),
    Pass::function(
        "simplifycfg<hoist-common-insts;sink-common-insts>",
        |f, cx| simplify_cfg::run(f, cx, Effort::Share),
    )
    .on_branches(),
    Pass::function("jump-threading", jump_threading::run).on_branches(),
    Pass::function("dse", dead_stores::run),
    Pass::function("memcpyopt", copies::run),
    Pass::function("aggressive-instcombine", bytes::run),
    Pass::function("infer-address-spaces", address_spaces::run),
    Pass::function("sink", sink::run).on_branches(),
    Pass::adds_globals("simplifycfg<switch-to-lookup>", switch_tables::run),
    Pass::function("codegenprepare", codegen_prepare),
    Pass::function("sccp", sccp::run).on_branches(),
    Pass::function("reassociate", reassociate::run),
    Pass::function("merge-stores", bytes::stores::run),
    Pass::bottom_up("inline", inline::run),
    Pass::bottom_up("inline<devirtualised>", inline::run_devirtualised),
    Pass::bottom_up("postpone", inline::postpone),
    Pass::bottom_up("postpone<no-loops>", inline::postpone_without_loops),
    Pass::function("only-postponed", inline::resume),
    Pass::bottom_up("always-inline", inline::run_always).required(),
    Pass::bottom_up("function-attrs", attributes::run),
    Pass::function("tailcallelim", tail_calls::run),
    Pass::module("ipsccp", constants::run),
    Pass::module("deadargelim", arguments::run),
    Pass::module("globalopt", globals::run),
    Pass::module("globaldce", dead_globals::run),
    Pass::module("globaldce<always-inline>", dead_globals::drop_inlined).required(),
    Pass::module("elim-avail-extern", dead_globals::drop_external_bodies),
    Pass::function("dce", |f, cx| f.remove_dead_instructions(cx.module)),
    Pass::function("adce", |f, cx| f.remove_dead_instructions(cx.module)),
    Pass::function("lower-expect", |f, _| lower_expect(f)).required(),
    Pass::function("lower-constant-intrinsics", |f, cx| {
        lower_constant_intrinsics(cx.module, f)
    })
    .required(),
    Pass::function("loop-simplify", loops::simplify_loops),
    Pass::function("lcssa", loops::form_lcssa),
    Pass::function("loop-rotate", loops::rotate_loops).on_branches(),
    Pass::function("licm", loops::move_invariants).on_branches(),
    Pass::function("simple-loop-unswitch", |f, cx| {
        loops::unswitch_loops(f, cx, cx.level == Level::O3)
    })
    .on_branches(),
    Pass::function("simple-loop-unswitch<nontrivial>", |f, cx| {
        loops::unswitch_loops(f, cx, true)
    }),
    Pass::function("indvars", loops::simplify_inductions).on_branches(),
    Pass::function("loop-idiom", loops::recognise_idioms).on_branches(),
    Pass::function("loop-deletion", loops::delete_loops).on_branches(),
    Pass::function("loop-unroll-full", loops::unroll_fully).on_branches(),
    Pass::function("loop-unroll", loops::unroll_loops).on_branches(),
    Pass::function("loop-vectorize", loops::vectorise_loops).on_branches(),
    Pass::function("load-store-vectorizer", adjacent_accesses::run),
    Pass::function("loop-reduce", reduce_strength),
    Pass::function("print<iv-descriptors>", loops::print_descriptors).required(),
    Pass::function("print<scalar-evolution>", loops::print_scalar_evolution).required(),
    Pass::function("print<delinearization>", loops::print_delinearisation).required(),
];
