//! The names of processors and features.

use super::Features as F;

const fn all(parts: &[F]) -> F {
    match parts {
        [first, rest @ ..] => first.closure().union(all(rest)),
        [] => F::empty(),
    }
}

pub const BASELINE: F = all(&[F::SSE2, F::X87]);
const NOCONA: F = all(&[BASELINE, F::CX16, F::SSE3]);
const CORE2: F = all(&[NOCONA, F::SSSE3]);
const V2: F = all(&[CORE2, F::SSE42, F::POPCNT, F::CRC32]);
const V3: F = all(&[
    V2,
    F::AVX2,
    F::BMI,
    F::BMI2,
    F::F16C,
    F::FMA,
    F::LZCNT,
    F::MOVBE,
]);
const V4: F = all(&[V3, F::AVX512, F::AVX512CD]);
const SILVERMONT: F = all(&[V2, F::MOVBE, F::PCLMUL, F::RDRND]);
const GOLDMONT: F = all(&[SILVERMONT, F::AES, F::RDSEED, F::SHA]);
const SANDY_BRIDGE: F = all(&[V2, F::AVX, F::PCLMUL]);
const HASWELL: F = all(&[V3, F::PCLMUL, F::RDRND]);
const BROADWELL: F = all(&[HASWELL, F::ADX, F::RDSEED]);
const SKYLAKE: F = all(&[BROADWELL, F::AES]);
const KNIGHTS_LANDING: F = all(&[SKYLAKE, F::AVX512CD]);
const CANNON_LAKE: F = all(&[SKYLAKE, V4, F::AVX512IFMA, F::AVX512VBMI, F::SHA]);
const WIDE_CIPHERS: F = all(&[F::SHA, F::VAES, F::VPCLMULQDQ]);
const ICE_LAKE: F = all(&[
    CANNON_LAKE,
    WIDE_CIPHERS,
    F::GFNI,
    F::AVX512BITALG,
    F::AVX512VBMI2,
    F::AVX512VNNI,
    F::AVX512VPOPCNTDQ,
]);
const BULLDOZER: F = all(&[SANDY_BRIDGE, F::AES, F::LZCNT]);
const PILEDRIVER: F = all(&[BULLDOZER, F::BMI, F::F16C, F::FMA]);

pub const PROCESSORS: &[(F, &str)] = &[
    (BASELINE, "x86-64 generic athlon-fx athlon64 k8 opteron"),
    (V2, "x86-64-v2 core_i7_sse4_2 corei7 nehalem"),
    (V3, "x86-64-v3"),
    (V4, "x86-64-v4"),
    (NOCONA, "nocona"),
    (CORE2, "core2 core_2_duo_ssse3"),
    (all(&[CORE2, F::SSE41]), "penryn core_2_duo_sse4_1"),
    (all(&[V2, F::PCLMUL]), "westmere core_aes_pclmulqdq"),
    (SANDY_BRIDGE, "sandybridge core_2nd_gen_avx corei7-avx"),
    (
        all(&[SANDY_BRIDGE, F::F16C, F::RDRND]),
        "ivybridge core-avx-i core_3rd_gen_avx",
    ),
    (
        HASWELL,
        "haswell core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx",
    ),
    (BROADWELL, "broadwell core_5th_gen_avx core_5th_gen_avx_tsx"),
    (SKYLAKE, "skylake"),
    (all(&[SKYLAKE, V4]), "skylake-avx512 skylake_avx512 skx"),
    (all(&[SKYLAKE, V4, F::AVX512VNNI]), "cascadelake cooperlake"),
    (CANNON_LAKE, "cannonlake"),
    (
        ICE_LAKE,
        "icelake-client icelake-server icelake_client icelake_server rocketlake tigerlake \
         znver4",
    ),
    (
        all(&[ICE_LAKE, F::AVXVNNI]),
        "sapphirerapids emeraldrapids graniterapids graniterapids-d graniterapids_d \
         diamondrapids novalake znver5",
    ),
    (
        all(&[SKYLAKE, WIDE_CIPHERS, F::GFNI, F::AVXVNNI]),
        "alderlake arrowlake arrowlake-s arrowlake_s clearwaterforest gracemont grandridge \
         lunarlake meteorlake pantherlake raptorlake sierraforest wildcatlake",
    ),
    (KNIGHTS_LANDING, "knl mic_avx512"),
    (all(&[KNIGHTS_LANDING, F::AVX512VPOPCNTDQ]), "knm"),
    (all(&[CORE2, F::MOVBE]), "atom bonnell"),
    (SILVERMONT, "silvermont slm atom_sse4_2"),
    (
        GOLDMONT,
        "goldmont goldmont-plus goldmont_plus atom_sse4_2_movbe",
    ),
    (all(&[GOLDMONT, F::GFNI]), "tremont"),
    (
        all(&[BASELINE, F::SSE3]),
        "athlon64-sse3 k8-sse3 opteron-sse3",
    ),
    (all(&[NOCONA, F::LZCNT, F::POPCNT]), "amdfam10 barcelona"),
    (all(&[CORE2, F::LZCNT, F::POPCNT]), "btver1"),
    (all(&[BULLDOZER, F::BMI, F::F16C, F::MOVBE]), "btver2"),
    (BULLDOZER, "bdver1"),
    (PILEDRIVER, "bdver2 bdver3"),
    (all(&[PILEDRIVER, HASWELL]), "bdver4"),
    (all(&[SKYLAKE, F::SHA]), "znver1 znver2"),
    (all(&[SKYLAKE, WIDE_CIPHERS]), "znver3"),
];

/// The features that LLVM 15 to 22 know.
pub const FEATURES: &str = "\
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
pub const REFUSED_FEATURES: &str = "\
    16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
    retpoline-external-thunk retpoline-indirect-branches retpoline-indirect-calls seses x32";
