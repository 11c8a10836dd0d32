//! The passes that each level runs, in order.

use crate::Level;

/// The names of the passes of `default<level>`, separated by commas or white space.
pub fn default_pipeline(level: Level) -> String {
    match level {
        Level::O0 => UNOPTIMISED.to_owned(),
        _ => [EARLY, WHOLE_MODULE, BOTTOM_UP, LATE].join(" "),
    }
}

const UNOPTIMISED: &str = "always-inline globaldce<always-inline>";

/// Puts each function into a form that the passes over the module can read.
const EARLY: &str = "
    globaldce inferattrs lower-expect
    sroa instcombine simplifycfg<no-speculate-blocks> jump-threading instcombine simplifycfg
";

const WHOLE_MODULE: &str = "globalopt ipsccp deadargelim globaldce";

/// Runs on callees before their callers.
const BOTTOM_UP: &str = "
    always-inline inline
    sroa instcombine simplifycfg<no-speculate-blocks> jump-threading simplifycfg
    tailcallelim loop-rotate licm simple-loop-unswitch instcombine
    indvars loop-idiom loop-deletion loop-unroll-full sroa
    memcpyopt sccp gvn licm jump-threading instcombine dse simplifycfg
    function-attrs
";

/// Runs once nothing more will be inlined.
const LATE: &str = "
    elim-avail-extern globaldce globalopt deadargelim
    lower-constant-intrinsics
    loop-rotate loop-deletion loop-unroll instcombine
    simplifycfg<hoist-common-insts;sink-common-insts> aggressive-instcombine instcombine simplifycfg
    reassociate merge-stores sink tailcallelim simplifycfg<switch-to-lookup> globaldce
";
