//! The passes that each level runs, in order.
//!
//! A `|` starts a group. A pass with a `?` cleans up: it runs on a function only if the passes before
//! it in its group changed that function. Passes ask the level themselves how much code to spend.

use crate::Level;

/// The names of the passes of `default<level>`, separated by white space.
pub fn default_pipeline(level: Level) -> String {
    match level {
        Level::O0 => UNOPTIMISED.to_owned(),
        Level::O1 => QUICK.to_owned(),
        _ => [
            EARLY,
            WHOLE_MODULE,
            INLINE,
            THOROUGH,
            AFTER_INLINING,
            THOROUGH,
            LATE,
        ]
        .join(" "),
    }
}

const UNOPTIMISED: &str = "always-inline globaldce<always-inline>";

/// For JITs and quick builds. What has no allocas and inlines nothing is simplified only once.
const QUICK: &str = "
    globaldce inferattrs lower-expect
    | sroa always-inline inline sroa? instcombine? simplifycfg<no-speculate-blocks>? memcpyopt?
    gvn simplifycfg licm dse function-attrs
    elim-avail-extern globaldce
    | lower-constant-intrinsics instcombine? simplifycfg? globaldce
";

/// Puts each function into a form that the passes over the module can read.
const EARLY: &str = "
    globaldce inferattrs lower-expect
    sroa instcombine simplifycfg<no-speculate-blocks> jump-threading simplifycfg
";

const WHOLE_MODULE: &str = "globalopt ipsccp deadargelim globaldce";

/// Starts the stage that runs on callees before their callers.
const INLINE: &str = "
    always-inline inline postpone
    sroa? instcombine? simplifycfg<no-speculate-blocks>? jump-threading? simplifycfg
    | inline<devirtualised> sroa? instcombine? simplifycfg?
    postpone<no-loops>
";

const THOROUGH: &str = "
    | tailcallelim loop-rotate licm simple-loop-unswitch instcombine?
    indvars loop-idiom loop-deletion
    | loop-unroll-full sroa?
    memcpyopt sccp gvn licm
    | jump-threading instcombine?
    dse simplifycfg
";

/// Ends that stage, and starts one for the functions that were postponed but not inlined.
const AFTER_INLINING: &str = "
    function-attrs elim-avail-extern globaldce
    only-postponed sroa instcombine simplifycfg jump-threading
";

/// Runs once nothing more will be inlined.
const LATE: &str = "
    globaldce globalopt deadargelim
    lower-constant-intrinsics loop-rotate loop-deletion loop-vectorize loop-unroll
    simplifycfg<hoist-common-insts;sink-common-insts> instcombine simplifycfg
    aggressive-instcombine reassociate merge-stores sink tailcallelim
    simplifycfg<switch-to-lookup> globaldce
";
