//! The processors to generate code for.

use std::io::Write;

use rcc_tests::platform::{AARCH64, ARMV7, CORTEX_M3, CORTEX_M4, CORTEX_M55, HOST, Platform};

pub struct Level {
    pub platform: &'static Platform,
    /// What selects it.
    pub flags: &'static str,
    /// The features that running its code needs, as Linux names them.
    needs: &'static str,
    /// What only its code contains, in a disassembly of wide vectors.
    pub mark: &'static str,
}

const fn level(flags: &'static str, needs: &'static str, mark: &'static str) -> Level {
    Level {
        platform: &HOST,
        flags,
        needs,
        mark,
    }
}

const fn emulated(platform: &'static Platform, flags: &'static str) -> Level {
    Level {
        platform,
        ..level(flags, "", "")
    }
}

const V3: &str = "avx2 bmi2 f16c fma movbe";
const V4: &str = "avx512bw avx512cd avx512dq avx512vl";

pub const BASELINE: [Level; 2] = [level("-O0", "sse2", ""), level("-O2", "sse2", "")];
/// Scalar code differs only at these.
pub const SCALAR: [Level; 8] = [
    emulated(&AARCH64, "-O0"),
    emulated(&AARCH64, "-O2"),
    emulated(&ARMV7, "-O2"),
    emulated(&CORTEX_M3, "-Os"),
    emulated(&CORTEX_M4, "-O0"),
    emulated(&CORTEX_M55, "-O2"),
    level("-O2 --cpu x86-64-v3", V3, ""),
    level("-O2 --cpu x86-64-v4", V4, ""),
];
pub const VECTOR: [Level; 11] = [
    emulated(&AARCH64, "-O0"),
    emulated(&AARCH64, "-O2"),
    emulated(&CORTEX_M55, "-O0"),
    emulated(&CORTEX_M55, "-O2"),
    level("-O2 --cpu x86-64-v2", "sse4_2", ""),
    level("-O2 --features +avx", "avx", "%ymm"),
    level("-O2 --cpu x86-64-v3", V3, "%ymm"),
    level("-O2 --features +avx512f", "avx512f", "%zmm"),
    level("-O0 --cpu x86-64-v4", V4, "%zmm"),
    level("-O2 --cpu x86-64-v4", V4, "%zmm"),
    level(
        "-O2 --cpu icelake-server",
        "avx512_vbmi2 avx512_bitalg avx512_vpopcntdq",
        "%zmm",
    ),
];

impl Level {
    /// Says so, past the capture of a test's output, if this machine cannot run the level's code.
    pub fn can_run(&self) -> bool {
        let host = std::fs::read_to_string("/proc/cpuinfo").unwrap();
        let has = |feature: &str| host.split_whitespace().any(|word| word == feature);
        let can_run = self.needs.split_whitespace().all(has);
        if !can_run {
            let note = format!(
                "NOT RUN, only disassembled: the code for '{}'\n",
                self.flags
            );
            std::io::stderr().write_all(note.as_bytes()).unwrap();
        }
        can_run
    }
}
