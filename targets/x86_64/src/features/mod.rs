//! Which instructions a function may use. Every processor and feature name of LLVM is accepted; a
//! feature is tracked if code can use it.

mod names;

use iced_x86::{Code, CpuidFeature};
use names::{BASELINE, FEATURES, PROCESSORS, REFUSED_FEATURES};
use rcc_codegen::features::{check_known, items, lists};
use rcc_ir::{Error, Result};

macro_rules! features {
    ($($bit:literal $flag:ident $name:literal $detected:tt $cpuid:ident [$($needed:ident)*])*) => {
        bitflags::bitflags! {
            /// Without `SSE2`, no XMM register is used, and floats are refused.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Features: u64 {
                $(const $flag = 1 << $bit;)*
                const CRC32 = 1 << 61;
                const X87 = 1 << 62;
                const SOFT_FLOAT = 1 << 63;
            }
        }

        impl Features {
            /// These features and all that they build on.
            const fn closure(self) -> Self {
                let mut all = self;
                $(if self.contains(Self::$flag) {
                    $(all = all.union(Self::$needed.closure());)*
                })*
                all
            }

            fn from_llvm_name(name: &str) -> Option<Self> {
                Some(match name {
                    $($name => const { Self::$flag.closure() },)*
                    _ => return None,
                })
            }

            fn exactly_named(name: &str) -> Self {
                match name {
                    $($name => Self::$flag,)*
                    _ => Self::empty(),
                }
            }

            /// Empty for what is not tracked.
            pub fn from_cpuid(feature: CpuidFeature) -> Self {
                match feature {
                    $(CpuidFeature::$cpuid => Self::$flag,)*
                    CpuidFeature::SSE => Self::SSE2,
                    _ => Self::empty(),
                }
            }

            /// The baseline, on a host that is no x86-64.
            fn of_host() -> Self {
                let found = BASELINE;
                #[cfg(target_arch = "x86_64")]
                let found = found $(| Self::$flag.only_if(std::is_x86_feature_detected!($detected)))*;
                found | Self::CRC32.only_if(found.contains(Self::SSE42))
            }
        }
    };
}

// The bit, the flag, its names in LLVM, Rust and iced-x86, and what it builds on.
features! {
    0 SSE2 "sse2" "sse2" SSE2 []
    1 SSE3 "sse3" "sse3" SSE3 [SSE2]
    2 SSSE3 "ssse3" "ssse3" SSSE3 [SSE3]
    3 SSE41 "sse4.1" "sse4.1" SSE4_1 [SSSE3]
    4 SSE42 "sse4.2" "sse4.2" SSE4_2 [SSE41]
    5 AVX "avx" "avx" AVX [SSE42]
    6 AVX2 "avx2" "avx2" AVX2 [AVX]
    7 FMA "fma" "fma" FMA [AVX]
    8 F16C "f16c" "f16c" F16C [AVX]
    9 AVXVNNI "avxvnni" "avxvnni" AVX_VNNI [AVX2]
    10 AVX512F "avx512f" "avx512f" AVX512F [AVX2 FMA F16C]
    11 AVX512VL "avx512vl" "avx512vl" AVX512VL [AVX512F]
    12 AVX512BW "avx512bw" "avx512bw" AVX512BW [AVX512F]
    13 AVX512DQ "avx512dq" "avx512dq" AVX512DQ [AVX512F]
    14 AVX512CD "avx512cd" "avx512cd" AVX512CD [AVX512F]
    15 AVX512VNNI "avx512vnni" "avx512vnni" AVX512_VNNI [AVX512F]
    16 AVX512IFMA "avx512ifma" "avx512ifma" AVX512_IFMA [AVX512F]
    17 AVX512VPOPCNTDQ "avx512vpopcntdq" "avx512vpopcntdq" AVX512_VPOPCNTDQ [AVX512F]
    18 AVX512VBMI "avx512vbmi" "avx512vbmi" AVX512_VBMI [AVX512BW]
    19 AVX512VBMI2 "avx512vbmi2" "avx512vbmi2" AVX512_VBMI2 [AVX512BW]
    20 AVX512BITALG "avx512bitalg" "avx512bitalg" AVX512_BITALG [AVX512BW]
    21 AES "aes" "aes" AES [SSE2]
    22 PCLMUL "pclmul" "pclmulqdq" PCLMULQDQ [SSE2]
    23 SHA "sha" "sha" SHA [SSE2]
    24 GFNI "gfni" "gfni" GFNI [SSE2]
    25 VAES "vaes" "vaes" VAES [AES AVX2]
    26 VPCLMULQDQ "vpclmulqdq" "vpclmulqdq" VPCLMULQDQ [PCLMUL AVX]
    27 BMI "bmi" "bmi1" BMI1 []
    28 BMI2 "bmi2" "bmi2" BMI2 []
    29 LZCNT "lzcnt" "lzcnt" LZCNT []
    30 POPCNT "popcnt" "popcnt" POPCNT []
    31 MOVBE "movbe" "movbe" MOVBE []
    32 ADX "adx" "adx" ADX []
    33 RDRND "rdrnd" "rdrand" RDRAND []
    34 RDSEED "rdseed" "rdseed" RDSEED []
    35 CX16 "cx16" "cmpxchg16b" CMPXCHG16B []
}

impl Features {
    /// The parts of AVX-512 that together give masks for vectors of every size and element.
    pub const AVX512: Self = Self::AVX512F
        .union(Self::AVX512VL)
        .union(Self::AVX512BW)
        .union(Self::AVX512DQ);

    /// A processor that is not known gets the baseline, as a newer front end may name one.
    pub fn of_processor(name: &str) -> Self {
        Self::of_known_processor(name).unwrap_or(BASELINE)
    }

    fn of_known_processor(name: &str) -> Option<Self> {
        // A row's first name is the usual one, and is found without cutting up any list.
        let leads = |names: &str| {
            names
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let listed = (PROCESSORS.iter().find(|(_, names)| leads(names)))
            .filter(|_| !name.contains(' '))
            .or_else(|| PROCESSORS.iter().find(|(_, names)| lists(names, name)));
        listed
            .map(|&(features, _)| features)
            .or_else(|| (name == "native").then(Self::of_host))
    }

    /// False for a feature that is not tracked.
    pub fn has_named(self, name: &str) -> bool {
        let named = match name {
            "cmov" | "cx8" | "fxsr" | "mmx" => Some(Self::empty()),
            "sse" => Some(Self::SSE2),
            "x87" => Some(Self::X87),
            "crc32" => Some(Self::CRC32),
            _ => Self::from_llvm_name(name),
        };
        named.is_some_and(|named| self.contains(named))
    }

    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// Applies a list such as `+avx2,-cx16`.
    pub fn apply(&mut self, list: &str) -> Result<()> {
        for (enabled, name) in items(list) {
            match name {
                "cmov" | "cx8" | "fxsr" | "mmx" => {}
                "x87" => self.set(Self::X87, enabled),
                "crc32" => self.set(Self::CRC32, enabled),
                "soft-float" => self.set(Self::SOFT_FLOAT, enabled),
                "sse" if enabled => {}
                "sse" => self.disable(Self::SSE2),
                _ if enabled => self.insert(Self::enabled_by(name)?),
                _ => self.disable(Self::exactly_named(name)),
            }
        }
        if self.contains(Self::SOFT_FLOAT) {
            self.disable(Self::SSE2 | Self::X87);
        }
        Ok(())
    }

    fn enabled_by(name: &str) -> Result<Self> {
        let implied = match name {
            _ if let Some(tracked) = Self::from_llvm_name(name) => return Ok(tracked),
            _ if name.starts_with("avx10") && !name.ends_with("-256") => {
                Self::AVX512 | Self::AVX512CD
            }
            "avx512bf16" | "avx512fp16" => Self::AVX512BW,
            _ if name.starts_with("avx512") => Self::AVX512F,
            _ if name.starts_with("avx") || name == "sha512" || name == "sm4" => Self::AVX2,
            "fma4" | "xop" | "sm3" => Self::AVX,
            "sse4a" => Self::SSE3,
            _ if lists(REFUSED_FEATURES, name) => {
                return Err(Error::unsupported(format_args!("the feature '{name}'")));
            }
            _ => return Ok(Self::empty()),
        };
        Ok(implied.closure())
    }

    /// Removes `features`, and all that build on them.
    fn disable(&mut self, features: Self) {
        if self.intersects(features) {
            *self = self
                .iter()
                .filter(|own| !own.closure().intersects(features))
                .collect();
        }
    }

    /// What the processor needs in order to run `code`.
    #[inline]
    pub fn needed_for(code: Code) -> Self {
        code.cpuid_features()
            .iter()
            .copied()
            .map(Self::from_cpuid)
            .collect()
    }

    /// The size of the widest vector register, in bits.
    pub fn vector_bits(self) -> u32 {
        match self {
            _ if self.contains(Self::AVX512F) => 512,
            _ if self.contains(Self::AVX) => 256,
            _ => 128,
        }
    }
}

/// Checks names that a user typed, where an unknown one is a mistake.
pub fn check_names(processor: Option<&str>, features: &str) -> Result<()> {
    let is_processor = |name: &str| Features::of_known_processor(name).is_some();
    check_known("an x86-64", processor, is_processor, features, FEATURES)
}

#[cfg(test)]
mod tests {
    use super::Features;

    #[test]
    fn features_bring_what_they_build_on_and_take_away_what_builds_on_them() {
        let mut features = Features::of_processor("x86-64");
        features.apply("+avx512bw,+bmi").unwrap();
        assert!(features.contains(Features::AVX512F | Features::FMA | Features::SSSE3));
        features.apply("-sse4.2").unwrap();
        assert!(features.contains(Features::SSE41 | Features::BMI));
        assert!(!features.intersects(Features::AVX | Features::FMA | Features::AVX512BW));
    }
}
