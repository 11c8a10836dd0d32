//! What a processor has, from the triple, the processor's name and lists of features.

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
    }
}
