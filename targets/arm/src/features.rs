//! What a processor has, from the triple, the processor's name and lists of features.

mod names;

use rcc_ir::{Error, Result, Triple, Type};

pub use names::check_names;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// The microcontroller profile.
        const M_PROFILE = 1 << 0;
        /// Loads that acquire and stores that release.
        const ACQUIRE_RELEASE = 1 << 1;
        /// Armv8.1-M: conditional selects and low-overhead loops.
        const V8_1M = 1 << 2;
        const DSP = 1 << 3;
        const DIVIDE = 1 << 4;
        /// The floating-point registers, with their loads, stores and moves.
        const FP_REGISTERS = 1 << 5;
        /// Single-precision arithmetic.
        const SINGLE = 1 << 6;
        const DOUBLE = 1 << 7;
        /// Registers d16 to d31.
        const D32 = 1 << 8;
        /// VFPv3: `vmov` of an immediate, and fixed-point conversions.
        const VFP3 = 1 << 9;
        /// Conversions between half and single precision.
        const HALF_CONVERSION = 1 << 10;
        /// VFPv4: fused multiply-add.
        const FMA = 1 << 11;
        /// FPv5: `vsel`, `vrint`, `vmaxnm` and conversions that name their rounding.
        const FP_V8 = 1 << 12;
        /// Half-precision arithmetic.
        const HALF = 1 << 13;
        const NEON = 1 << 14;
        const MVE = 1 << 15;
        const MVE_FLOAT = 1 << 16;
        /// No access may be unaligned.
        const STRICT_ALIGN = 1 << 17;
        /// Code may not be read as data.
        const EXECUTE_ONLY = 1 << 18;
        /// Calls go through a register.
        const LONG_CALLS = 1 << 19;
        const NO_MOVT = 1 << 20;
        const RESERVE_R9 = 1 << 21;
        /// Compiled code leaves the floating-point unit alone.
        const SOFT_FLOAT = 1 << 22;
        /// Armv7 or later, and so all of Thumb-2.
        const V7 = 1 << 23;
        const V8 = 1 << 24;
        /// The application or the real-time profile.
        const CLASSIC = 1 << 25;
        const R_PROFILE = 1 << 26;
        /// The security extension of Armv8-M.
        const SECURITY = 1 << 27;
        const MULTIPROCESSING = 1 << 28;
        /// Low-overhead loops.
        const LOOPS = 1 << 29;
        /// Moves, loads and stores of halves, which integer MVE has too.
        const HALF_MOVES = 1 << 30;
        /// `vmov.f64` between registers, which integer MVE has too.
        const DOUBLE_MOVES = 1 << 31;
    }
}

impl Features {
    /// What forbids something, rather than adding instructions.
    pub(crate) const RESTRICTIONS: Features = Self::STRICT_ALIGN
        .union(Self::EXECUTE_ONLY)
        .union(Self::LONG_CALLS)
        .union(Self::NO_MOVT)
        .union(Self::RESERVE_R9)
        .union(Self::SOFT_FLOAT);

    /// What arithmetic on this scalar float needs.
    pub(crate) fn for_computing(ty: Type) -> Features {
        match ty {
            Type::F16 => Features::HALF,
            Type::F32 => Features::SINGLE,
            _ => Features::DOUBLE,
        }
    }

    /// What compiled code may use. Inline assembly may use the rest too.
    pub(crate) fn usable(self) -> Self {
        let units = Self::FP_REGISTERS | Self::SINGLE | Self::HALF | Self::MVE | Self::MVE_FLOAT;
        if self.contains(Self::SOFT_FLOAT) {
            (self - units).consistent()
        } else {
            self
        }
    }

    /// Applies `lists` such as `+dsp,-fp64` in turn. A processor that is not known counts as the
    /// triple's, as a newer front end may name one.
    pub fn new(triple: &Triple, cpu: Option<&str>, lists: &[&str]) -> Result<Self> {
        let version = triple.arm_version().unwrap_or("");
        if version.contains("eb") {
            return Err(Error::unsupported(format_args!(
                "big-endian Arm ({triple})"
            )));
        }
        let own = cpu.and_then(|name| Some((name, names::processor(name)?)));
        let mut features =
            own.map_or_else(|| names::architecture(version), |(_, features)| features);
        for (enabled, name) in lists
            .iter()
            .flat_map(|list| rcc_codegen::features::items(list))
        {
            features = match enabled {
                true => features | names::enabled_by(name)?,
                false => features - names::disabled_by(name),
            };
        }
        if features.contains(Features::V7) {
            return Ok(features.consistent());
        }
        let name = own.map_or_else(|| triple.to_string(), |(name, _)| name.to_owned());
        Err(Error::new(format!(
            "'{name}' is not supported: code needs the Thumb-2 of Armv7 or later"
        )))
    }

    /// Without what only extends something that is missing, and with what follows from the rest.
    fn consistent(mut self) -> Self {
        if !self.contains(Features::SINGLE) {
            self -= Features::DOUBLE | Features::D32 | Features::HALF_CONVERSION;
        }
        let has_vectors = self.contains(Features::MVE);
        self.set(Features::CLASSIC, !self.contains(Features::M_PROFILE));
        self.set(
            Features::HALF_MOVES,
            has_vectors || self.contains(Features::HALF),
        );
        self.set(
            Features::DOUBLE_MOVES,
            has_vectors || self.contains(Features::DOUBLE),
        );
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(triple: &str, cpu: Option<&str>, list: &str) -> Result<Features> {
        Features::new(&Triple::parse(triple).unwrap(), cpu, &[list])
    }

    #[test]
    fn features_imply_each_other_both_ways() {
        let m55 = |list| features("thumbv8.1m.main-none-eabi", Some("cortex-m55"), list).unwrap();
        assert!(m55("").contains(Features::MVE_FLOAT | Features::DOUBLE | Features::LOOPS));
        assert!(!m55("-dsp").intersects(Features::MVE | Features::MVE_FLOAT));
        assert!(!m55("-vfp2sp").intersects(Features::MVE_FLOAT | Features::DOUBLE | Features::FMA));
        assert!(m55("-vfp2sp").contains(Features::MVE | Features::FP_REGISTERS));
        assert_eq!(m55("-vfp4,-fp-armv8,-d32,-thumb-mode"), m55(""));
        let m4 = features("thumbv7em-none-eabihf", None, "+vfp4d16sp").unwrap();
        assert_eq!(
            m4,
            features("arm-none-eabi", Some("cortex-m4"), "").unwrap()
        );
    }

    #[test]
    fn what_cannot_be_served_is_refused_by_name() {
        for (triple, cpu, list, name) in [
            ("thumbv6m-none-eabi", None, "", "thumbv6m"),
            (
                "thumbv8m.base-none-eabi",
                None,
                "+armv8-m.base",
                "thumbv8m.base",
            ),
            (
                "thumbv7m-none-eabi",
                Some("cortex-m0plus"),
                "",
                "cortex-m0plus",
            ),
            ("arm-linux-gnueabihf", None, "+v6,+vfp2", "arm-linux"),
            ("thumbebv7m-none-eabi", None, "", "big-endian"),
            (
                "armv7-linux-gnueabihf",
                None,
                "+harden-sls-blr",
                "harden-sls-blr",
            ),
        ] {
            let error = features(triple, cpu, list).unwrap_err();
            assert!(error.message().contains(name), "{error}");
        }
        assert!(check_names(Some("cortex-m0"), "+mve.fp,-armv9.7-a").is_ok());
        assert!(check_names(Some("cortex-m5"), "").is_err() && check_names(None, "+sse2").is_err());
    }
}
