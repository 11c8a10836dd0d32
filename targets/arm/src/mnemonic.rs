//! The names of instructions, and of the data types that follow them after a dot.

use rcc_ir::keywords;

keywords!(
    /// Without a condition, an `s` or a width.
    Mnemonic {
        Adc = "adc", Add = "add", And = "and", Asr = "asr", Bfc = "bfc", Bfi = "bfi", Bic = "bic",
    }
);

keywords!(
    /// `B8` to `B64` give only a size.
    Data {
        None = "",
        B8 = "8", B16 = "16", B32 = "32", B64 = "64",
        I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64",
        S8 = "s8", S16 = "s16", S32 = "s32", S64 = "s64",
        U8 = "u8", U16 = "u16", U32 = "u32", U64 = "u64",
        F16 = "f16", F32 = "f32", F64 = "f64",
        P8 = "p8", P16 = "p16",
    }
);
