//! Processor and feature names. All are accepted, but code uses SSE2 and `cmpxchg16b` at most; the
//! rest is tracked only where it changes the ABI or asks for something that would be left undone.

use rcc_ir::{Error, Result};

/// Processors without `cmpxchg16b`.
const BASIC_PROCESSORS: &str = "\
    athlon-fx athlon64 generic k8 opteron x86-64";
/// Processors with `cmpxchg16b` but without AVX.
const CX16_PROCESSORS: &str = "\
    amdfam10 athlon64-sse3 atom atom_sse4_2 atom_sse4_2_movbe barcelona bonnell btver1 core2 \
    core_2_duo_sse4_1 core_2_duo_ssse3 core_aes_pclmulqdq core_i7_sse4_2 corei7 goldmont \
    goldmont-plus goldmont_plus k8-sse3 nehalem nocona opteron-sse3 penryn silvermont slm \
    tremont westmere x86-64-v2";
/// Processors with both.
const AVX_PROCESSORS: &str = "\
    alderlake arrowlake arrowlake-s arrowlake_s bdver1 bdver2 bdver3 bdver4 broadwell btver2 \
    cannonlake cascadelake clearwaterforest cooperlake core-avx-i core-avx2 core_2nd_gen_avx \
    core_3rd_gen_avx core_4th_gen_avx core_4th_gen_avx_tsx core_5th_gen_avx core_5th_gen_avx_tsx \
    corei7-avx diamondrapids emeraldrapids gracemont grandridge graniterapids graniterapids-d \
    graniterapids_d haswell icelake-client icelake-server icelake_client icelake_server \
    ivybridge knl knm lunarlake meteorlake mic_avx512 novalake pantherlake raptorlake rocketlake \
    sandybridge sapphirerapids sierraforest skx skylake skylake-avx512 skylake_avx512 tigerlake \
    wildcatlake x86-64-v3 x86-64-v4 znver1 znver2 znver3 znver4 znver5";
/// The features that LLVM 15 to 22 know.
const FEATURES: &str = "\
    16bit-mode 32bit-mode 3dnow 3dnowa 64bit 64bit-mode adx aes allow-light-256-bit amx-avx512 \
    amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs amx-tf32 amx-tile amx-transpose avx \
    avx10.1 avx10.1-256 avx10.1-512 avx10.2 avx10.2-256 avx10.2-512 avx2 avx512bf16 avx512bitalg \
    avx512bw avx512cd avx512dq avx512er avx512f avx512fp16 avx512ifma avx512pf avx512vbmi \
    avx512vbmi2 avx512vl avx512vnni avx512vp2intersect avx512vpopcntdq avxifma avxneconvert \
    avxvnni avxvnniint16 avxvnniint8 bmi bmi2 branch-hint branchfusion ccmp cf cldemote \
    clflushopt clwb clzero cmov cmpccxadd crc32 cx16 cx8 egpr enqcmd ermsb evex512 f16c \
    false-deps-getmant false-deps-lzcnt-tzcnt false-deps-mulc false-deps-mullq false-deps-perm \
    false-deps-popcnt false-deps-range fast-11bytenop fast-15bytenop fast-7bytenop fast-bextr \
    fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe fast-scalar-fsqrt \
    fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle \
    fast-variable-perlane-shuffle fast-vector-fsqrt fast-vector-shift-masks \
    faster-shift-than-shuffle fma fma4 fsgsbase fsrm fxsr gfni harden-sls-ijmp harden-sls-ret \
    hreset idivl-to-divb idivq-to-divl inline-asm-use-gpr32 invpcid kl lea-sp lea-uses-ag \
    lvi-cfi lvi-load-hardening lwp lzcnt macrofusion mmx movbe movdir64b movdiri movrs mwaitx \
    ndd nf no-bypass-delay no-bypass-delay-blend no-bypass-delay-mov no-bypass-delay-shuffle \
    nopl pad-short-functions pclmul pconfig pku popcnt ppx prefer-128-bit prefer-256-bit \
    prefer-legacy-setcc prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather \
    prefer-no-scatter prefetchi prefetchwt1 prfchw ptwrite push2pop2 raoint rdpid rdpru rdrnd \
    rdseed retpoline retpoline-external-thunk retpoline-indirect-branches \
    retpoline-indirect-calls rtm sahf sbb-dep-breaking serialize seses sgx sha sha512 shstk \
    slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld slow-pmullq slow-shld \
    slow-two-mem-ops slow-unaligned-mem-16 slow-unaligned-mem-32 sm3 sm4 soft-float sse \
    sse-unaligned-mem sse2 sse3 sse4.1 sse4.2 sse4a ssse3 tagged-globals tbm tsxldtrk \
    tuning-fast-imm-vector-shift uintr use-glm-div-sqrt-costs use-slm-arith-costs usermsr vaes \
    vpclmulqdq vzeroupper waitpkg wbnoinvd widekl x32 x87 xop xsave xsavec xsaveopt xsaves zu";
/// Features that ask for hardening or for another execution mode.
const REFUSED_FEATURES: &str = "\
    16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
    retpoline-external-thunk retpoline-indirect-branches retpoline-indirect-calls seses x32";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// Without it, no XMM register is used, and floats are refused.
    pub sse2: bool,
    pub x87: bool,
    pub cx16: bool,
    pub avx: bool,
}

impl Features {
    /// A processor that is not known gets the baseline, as a newer front end may name one.
    pub fn of_processor(name: &str) -> Self {
        let avx = name != "x86-64" && lists(AVX_PROCESSORS, name);
        let cx16 = avx || name != "x86-64" && lists(CX16_PROCESSORS, name);
        Features {
            sse2: true,
            x87: true,
            cx16,
            avx,
        }
    }

    /// Applies a list such as `+avx2,-cx16`.
    pub fn apply(&mut self, list: &str) -> Result<()> {
        for (enabled, name) in items(list) {
            match name {
                "cx16" => self.cx16 = enabled,
                "x87" => self.x87 = enabled,
                "sse" | "sse2" => self.sse2 &= enabled,
                "soft-float" if enabled => (self.sse2, self.x87) = (false, false),
                "avx" => self.avx = enabled,
                "cmov" | "cx8" | "fxsr" | "mmx" => {}
                _ if enabled && lists(REFUSED_FEATURES, name) => {
                    return Err(Error::unsupported(format_args!("the feature '{name}'")));
                }
                _ => {
                    self.avx |=
                        enabled && (name.starts_with("avx") || matches!(name, "fma" | "f16c"))
                }
            }
        }
        Ok(())
    }
}

fn items(list: &str) -> impl Iterator<Item = (bool, &str)> {
    let items = list.split(',').filter(|item| !item.is_empty());
    items.map(|item| (!item.starts_with('-'), item.trim_start_matches(['+', '-'])))
}

/// Checks names that a user typed, where an unknown one is a mistake.
pub fn check_names(processor: Option<&str>, features: &str) -> Result<()> {
    let is_known = |name| {
        [BASIC_PROCESSORS, CX16_PROCESSORS, AVX_PROCESSORS, "native"]
            .iter()
            .any(|names| lists(names, name))
    };
    if let Some(name) = processor.filter(|&name| !is_known(name)) {
        return Err(Error::new(format!("'{name}' is not an x86-64 processor")));
    }
    match items(features).find(|(_, name)| !lists(FEATURES, name)) {
        Some((_, name)) => Err(Error::new(format!("'{name}' is not an x86-64 feature"))),
        None => Ok(()),
    }
}
