//! The names that LLVM has for Arm's architectures, processors and features, and what each implies.

use rcc_codegen::features::{check_known, lists};
use rcc_ir::{Error, Result};

use super::Features;

/// The features that LLVM 22 knows, and a few that earlier versions did.
const FEATURES: &str = "\
    32bit 8msecext a12 a15 a17 a32 a35 a5 a53 a55 a57 a7 a72 a73 a75 a76 a77 a78c a8 a9 \
    aapcs-frame-chain aclass acquire-release aes armv4 armv4t armv5t armv5te armv5tej armv6 \
    armv6-m armv6j armv6k armv6kz armv6s-m armv6t2 armv7-a armv7-m armv7-r armv7e-m armv7k \
    armv7s armv7ve armv8-a armv8-m.base armv8-m.main armv8-r armv8.1-a armv8.1-m.main armv8.2-a \
    armv8.3-a armv8.4-a armv8.5-a armv8.6-a armv8.7-a armv8.8-a armv8.9-a armv9-a armv9.1-a \
    armv9.2-a armv9.3-a armv9.4-a armv9.5-a armv9.6-a armv9.7-a atomics-32 avoid-movs-shop \
    avoid-muls avoid-partial-cpsr bf16 big-endian-instructions branch-align-64 cde cdecp0 cdecp1 \
    cdecp2 cdecp3 cdecp4 cdecp5 cdecp6 cdecp7 cheap-predicable-cpsr clrbhb cortex-a510 \
    cortex-a710 cortex-a78 cortex-a78ae cortex-x1 cortex-x1c crc crypto d32 db dfb \
    disable-postra-scheduler dont-widen-vmovs dotprod dsp execute-only expand-fp-mlx exynos \
    fix-cmse-cve-2021-35465 fix-cortex-a57-aes-1742098 fp-armv8 fp-armv8d16 fp-armv8d16sp \
    fp-armv8sp fp16 fp16fml fp64 fpao fpregs fpregs16 fpregs64 fullfp16 fuse-aes fuse-literals \
    harden-sls-blr harden-sls-nocomdat harden-sls-retbr hwdiv hwdiv-arm i8mm iwmmxt iwmmxt2 \
    krait kryo lob long-calls loop-align m3 m55 m7 m85 mclass mp muxed-units mve mve.fp mve1beat \
    mve2beat mve4beat neon neon-fpmovs neonfp neoverse-v1 no-branch-predictor \
    no-bti-at-return-twice no-movt no-neg-immediates noarm nonpipelined-vfp pacbti perfmon \
    prefer-ishst prefer-vmovsr prof-unpr r4 r5 r52 r52plus r7 ras rclass read-tp-tpidrprw \
    read-tp-tpidruro read-tp-tpidrurw reserve-r9 ret-addr-stack sb sha2 slow-fp-brcc \
    slow-load-D-subreg slow-odd-reg slow-vdup32 slow-vgetlni32 slowfpvfmx slowfpvmlx soft-float \
    splat-vfp-neon strict-align swift thumb-mode thumb2 trustzone use-mipipeliner use-misched \
    v4t v5t v5te v6 v6k v6m v6t2 v7 v7clrex v8 v8.1a v8.1m.main v8.2a v8.3a v8.4a v8.5a v8.6a \
    v8.7a v8.8a v8.9a v8m v8m.main v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a v9a vfp2 vfp2sp \
    vfp3 vfp3d16 vfp3d16sp vfp3sp vfp4 vfp4d16 vfp4d16sp vfp4sp virtualization vldn-align \
    vmlx-forwarding vmlx-hazards wide-stride-vfp xscale zcz read-tp-hard aapcs-frame-chain-leaf";
/// Processors from before Armv7, and those that have only a part of Thumb-2.
const OLD_PROCESSORS: &str = "\
    arm1020e arm1020t arm1022e arm10e arm10tdmi arm1136j-s arm1136jf-s arm1156t2-s arm1156t2f-s \
    arm1176jz-s arm1176jzf-s arm710t arm720t arm7tdmi arm7tdmi-s arm8 arm810 arm9 arm920 arm920t \
    arm922t arm926ej-s arm940t arm946e-s arm966e-s arm968e-s arm9e arm9tdmi cortex-m0 \
    cortex-m0plus cortex-m1 cortex-m23 ep9312 iwmmxt mpcore mpcorenovfp sc000 strongarm \
    strongarm110 strongarm1100 strongarm1110 xscale";

/// The union of earlier constants and of flags.
macro_rules! all {
    ($($base:ident),*; $($flag:ident)*) => {
        Features::empty()$(.union($base))*$(.union(Features::$flag))*
    };
}

const VFP2: Features = all!(; FP_REGISTERS SINGLE);
const VFP3: Features = all!(VFP2; VFP3);
const VFP4: Features = all!(VFP3; HALF_CONVERSION FMA);
const FPV5: Features = all!(VFP4; FP_V8);
const NEON: Features = all!(VFP3; DOUBLE D32 NEON);

const V7M: Features = all!(; V7 M_PROFILE DIVIDE);
const V8M: Features = all!(V7M; V8 ACQUIRE_RELEASE SECURITY);
const V8_1M: Features = all!(V8M; V8_1M LOOPS);
const V7A: Features = all!(NEON; V7 DSP);
const V7R: Features = all!(; V7 R_PROFILE DSP DIVIDE);
const V8A: Features = all!(V7A, FPV5; V8 ACQUIRE_RELEASE DIVIDE MULTIPROCESSING);

/// By what follows `arm` or `thumb` in a triple or a feature. An old one has nothing.
pub(super) fn architecture(version: &str) -> Features {
    match version {
        "v7m" | "v7-m" => V7M,
        "v7em" | "v7e-m" => all!(V7M; DSP),
        "v8m.main" | "v8-m.main" => V8M,
        "v8.1m.main" | "v8.1-m.main" => V8_1M,
        "v7r" | "v7-r" => V7R,
        "v8r" | "v8-r" => all!(V7R, FPV5; V8 ACQUIRE_RELEASE MULTIPROCESSING),
        "v7ve" => all!(V7A; DIVIDE MULTIPROCESSING),
        _ if version.ends_with(".base") => Features::empty(),
        _ if version.starts_with("v7") => V7A,
        _ if version.starts_with("v8") || version.starts_with("v9") => V8A,
        _ => Features::empty(),
    }
}

pub(super) fn processor(name: &str) -> Option<Features> {
    Some(match name {
        "generic" => return None,
        "cortex-m3" | "sc300" => V7M,
        "cortex-m4" => all!(V7M, VFP4; DSP),
        "cortex-m7" => all!(V7M, FPV5; DSP DOUBLE),
        "cortex-m33" | "cortex-m35p" | "star-mc1" => all!(V8M, FPV5; DSP),
        "cortex-m52" | "cortex-m55" | "cortex-m85" | "star-mc3" => {
            all!(V8_1M, FPV5; DSP DOUBLE HALF MVE MVE_FLOAT)
        }
        "cortex-r4" => V7R,
        "cortex-r4f" | "cortex-r5" => all!(V7R, VFP3; DOUBLE),
        "cortex-r7" | "cortex-r8" => all!(V7R, VFP3; DOUBLE HALF_CONVERSION MULTIPROCESSING),
        "cortex-r52" | "cortex-r52plus" => all!(V8A; R_PROFILE),
        "cortex-a8" => V7A,
        "cortex-a9" => all!(V7A; HALF_CONVERSION MULTIPROCESSING),
        "cortex-a5" => all!(V7A, VFP4; MULTIPROCESSING),
        "krait" => all!(V7A, VFP4; DIVIDE),
        "cortex-a7" | "cortex-a12" | "cortex-a15" | "cortex-a17" | "swift" => {
            all!(V7A, VFP4; DIVIDE MULTIPROCESSING)
        }
        _ if lists(V8_PROCESSORS, name) => V8A,
        _ if lists(OLD_PROCESSORS, name) => Features::empty(),
        _ => return None,
    })
}

const V8_PROCESSORS: &str = "\
    cortex-a32 cortex-a35 cortex-a510 cortex-a53 cortex-a55 cortex-a57 cortex-a710 cortex-a72 \
    cortex-a73 cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-a78c \
    cortex-x1 cortex-x1c cyclone exynos-m3 exynos-m4 exynos-m5 kryo neoverse-n1 neoverse-n2 \
    neoverse-v1";

/// What `+name` adds.
pub(super) fn enabled_by(name: &str) -> Result<Features> {
    Ok(match name {
        "thumb-mode" => Features::empty(),
        "dsp" => Features::DSP,
        "fpregs" | "fpregs16" | "fpregs64" => Features::FP_REGISTERS,
        "fp64" => all!(; FP_REGISTERS DOUBLE),
        "d32" => Features::D32,
        "fp16" => Features::HALF_CONVERSION,
        "vfp2sp" => VFP2,
        "vfp2" => all!(VFP2; DOUBLE),
        "vfp3d16sp" => VFP3,
        "vfp3d16" => all!(VFP3; DOUBLE),
        "vfp3sp" => all!(VFP3; D32),
        "vfp3" => all!(VFP3; DOUBLE D32),
        "vfp4d16sp" => VFP4,
        "vfp4d16" => all!(VFP4; DOUBLE),
        "vfp4sp" => all!(VFP4; D32),
        "vfp4" => all!(VFP4; DOUBLE D32),
        "fp-armv8d16sp" => FPV5,
        "fp-armv8d16" => all!(FPV5; DOUBLE),
        "fp-armv8sp" => all!(FPV5; D32),
        "fp-armv8" => all!(FPV5; DOUBLE D32),
        "fullfp16" => all!(FPV5; HALF),
        "fp16fml" => all!(FPV5, NEON; HALF),
        "neon" | "aes" | "sha2" | "crypto" | "dotprod" | "bf16" | "i8mm" => NEON,
        "mve" => all!(; V7 V8 V8_1M DSP FP_REGISTERS MVE),
        "mve.fp" => all!(FPV5; V7 V8 V8_1M DSP HALF MVE MVE_FLOAT),
        "v7" => Features::V7,
        "v8m.main" => all!(; V7 V8),
        "v8.1m.main" => all!(; V7 V8 V8_1M),
        "v8m" => Features::empty(),
        "mclass" => Features::M_PROFILE,
        "rclass" => Features::R_PROFILE,
        "big-endian-instructions"
        | "harden-sls-blr"
        | "harden-sls-retbr"
        | "aapcs-frame-chain"
        | "aapcs-frame-chain-leaf"
        | "read-tp-tpidrprw"
        | "read-tp-tpidrurw" => {
            return Err(Error::unsupported(format_args!("the feature '{name}'")));
        }
        _ if let Some(version) = name.strip_prefix("arm") => architecture(version),
        _ if name.starts_with("v8") || name.starts_with("v9") => all!(; V7 V8 ACQUIRE_RELEASE),
        _ => switch(name),
    })
}

/// What `-name` takes away: the feature, and those that imply it. Names such as `vfp4` only bundle
/// others, which stay.
pub(super) fn disabled_by(name: &str) -> Features {
    const ABOVE_HALF: Features = all!(; HALF MVE_FLOAT);
    const ABOVE_FMA: Features = all!(ABOVE_HALF; FMA FP_V8);
    const ABOVE_VFP3: Features = all!(ABOVE_FMA; VFP3 NEON);
    match name {
        "fpregs" => all!(ABOVE_VFP3; FP_REGISTERS SINGLE DOUBLE MVE),
        "fpregs16" => all!(ABOVE_HALF; MVE),
        "fpregs64" => all!(; DOUBLE NEON MVE MVE_FLOAT),
        "vfp2sp" => all!(ABOVE_VFP3; SINGLE),
        "vfp3d16sp" => ABOVE_VFP3,
        "fp16" => all!(ABOVE_FMA; HALF_CONVERSION),
        "vfp4d16sp" => ABOVE_FMA,
        "fp-armv8d16sp" => all!(ABOVE_HALF; FP_V8),
        "fullfp16" => ABOVE_HALF,
        "fp64" => all!(; DOUBLE NEON),
        "d32" => all!(; D32 NEON),
        "neon" | "vfp2" | "vfp3" | "vfp3sp" | "vfp3d16" => Features::NEON,
        "dsp" => all!(; DSP MVE MVE_FLOAT),
        "mve" => all!(; MVE MVE_FLOAT),
        "mve.fp" => Features::MVE_FLOAT,
        "v8.1m.main" => all!(; V8_1M MVE MVE_FLOAT),
        "v7" | "thumb2" => Features::V7,
        _ => switch(name),
    }
}

/// The features that stand alone.
fn switch(name: &str) -> Features {
    match name {
        "hwdiv" => Features::DIVIDE,
        "acquire-release" => Features::ACQUIRE_RELEASE,
        "8msecext" => Features::SECURITY,
        "mp" => Features::MULTIPROCESSING,
        "lob" => Features::LOOPS,
        "strict-align" => Features::STRICT_ALIGN,
        "execute-only" => Features::EXECUTE_ONLY,
        "long-calls" => Features::LONG_CALLS,
        "no-movt" => Features::NO_MOVT,
        "reserve-r9" => Features::RESERVE_R9,
        "soft-float" => Features::SOFT_FLOAT,
        _ => Features::empty(),
    }
}

/// Checks names that a user typed, where an unknown one is a mistake.
pub fn check_names(cpu: Option<&str>, features: &str) -> Result<()> {
    let is_processor = |name: &str| name == "generic" || processor(name).is_some();
    check_known("an Arm", cpu, is_processor, features, FEATURES)
}
