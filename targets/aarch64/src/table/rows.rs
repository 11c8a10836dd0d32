//! The rows, with their encodings from the Arm Architecture Reference Manual. Where several fit what
//! is written, the assembler takes the first. See [`super::syntax`] for the notation.

use super::Sizing::*;
use super::{Group, Sizing};

const WX: &str = "w x";
const BYTES: &str = "8b 16b";
const NARROW: &str = "8b 16b 4h 8h 2s 4s";
const ACROSS: &str = "8b 16b 4h 8h 4s";
const VECTORS: &str = "8b 16b 4h 8h 2s 4s 2d";
const MEMORY: &str = "8b 16b 4h 8h 2s 4s 1d 2d";
const WITH_D: &str = "d 8b 16b 4h 8h 2s 4s 2d";
const WITH_SCALARS: &str = "b h s d 8b 16b 4h 8h 2s 4s 2d";
const SATURATED: &str = "b h s 8b 16b 4h 8h 2s 4s";
const DOUBLING: &str = "h s 4h 8h 2s 4s";
const FLOATS: &str = "4h 8h 2s 4s 2d";
const WITH_FLOATS: &str = "h s d 4h 8h 2s 4s 2d";

const UNARY: Sizing = FloatLanes(0, 0x0058_0000);
const BINARY: Sizing = FloatLanes(0x0020_c000, 0x0040_0000);
const BY_LANE: Sizing = FloatLanes(0x0080_0000, 0);

macro_rules! rows {
    ($($sizing:expr, $shapes:expr, $syntax:literal { $($name:ident = $bits:literal),* $(,)? })*) => {
        #[allow(non_camel_case_types, reason = "the underscore ends the mnemonic")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($($name,)*)*
        }

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$name,)*)*];
        }

        pub(super) const GROUPS: &[Group] = &[$(Group {
            sizing: $sizing,
            shapes: $shapes,
            syntax: $syntax,
            rows: &[$((stringify!($name), $bits),)*],
        },)*];
    };
}

rows! {
    // Arithmetic and logic
    General, WX, "Rd, Rn, Rm(, shift)" {
        Add = 0x0b00_0000, Adds = 0x2b00_0000, Sub = 0x4b00_0000, Subs = 0x6b00_0000,
    }
    General, WX, "Rn, Rm(, shift)" { Cmn = 0x2b00_001f, Cmp = 0x6b00_001f }
    General, WX, "Rd, Rm(, shift)" { Neg = 0x4b00_03e0, Negs = 0x6b00_03e0 }
    General, WX, "Rd|sp, Rn|sp, #addend" { Add_imm = 0x1100_0000, Sub_imm = 0x5100_0000 }
    General, WX, "Rd, Rn|sp, #addend" { Adds_imm = 0x3100_0000, Subs_imm = 0x7100_0000 }
    General, WX, "Rn|sp, #addend" { Cmn_imm = 0x3100_001f, Cmp_imm = 0x7100_001f }
    General, WX, "Rd|sp, Rn|sp, Wm, extend" { Add_ext = 0x0b20_0000, Sub_ext = 0x4b20_0000 }
    General, WX, "Rd, Rn|sp, Wm, extend" { Adds_ext = 0x2b20_0000, Subs_ext = 0x6b20_0000 }
    General, WX, "Rn|sp, Wm, extend" { Cmn_ext = 0x2b20_001f, Cmp_ext = 0x6b20_001f }
    General, "x", "Rd|sp, Rn|sp, Rm(, lsl #scale)" { Add_sp = 0x0b20_6000, Sub_sp = 0x4b20_6000 }
    General, "x", "Rn|sp, Rm(, lsl #scale)" { Cmp_sp = 0x6b20_601f }
    General, WX, "Rd, Rn, Rm(, rotation)" {
        And = 0x0a00_0000, Bic = 0x0a20_0000, Orr = 0x2a00_0000, Orn = 0x2a20_0000,
        Eor = 0x4a00_0000, Eon = 0x4a20_0000, Ands = 0x6a00_0000, Bics = 0x6a20_0000,
    }
    General, WX, "Rn, Rm(, rotation)" { Tst = 0x6a00_001f }
    General, WX, "Rd, Rm(, rotation)" { Mvn = 0x2a20_03e0 }
    General, WX, "Rd|sp, Rn, #mask" {
        And_imm = 0x1200_0000, Orr_imm = 0x3200_0000, Eor_imm = 0x5200_0000,
    }
    General, WX, "Rd|sp, Rn, #unmask" { Bic_imm = 0x1200_0000 }
    General, WX, "Rd, Rn, #mask" { Ands_imm = 0x7200_0000 }
    General, WX, "Rn, #mask" { Tst_imm = 0x7200_001f }
    General, WX, "Rd, Rm" { Mov = 0x2a00_03e0, Ngc = 0x5a00_03e0, Ngcs = 0x7a00_03e0 }
    General, WX, "Rd|sp, Rn|sp" { Mov_sp = 0x1100_0000 }
    General, WX, "Rd, #word(, lsl #half)" {
        Movn = 0x1280_0000, Movz = 0x5280_0000, Movk = 0x7280_0000,
    }
    Fixed, "x", "Rd, page" { Adrp = 0x9000_0000 }
    General, WX, "Rd, Rn, Rm" {
        Adc = 0x1a00_0000, Adcs = 0x3a00_0000, Sbc = 0x5a00_0000, Sbcs = 0x7a00_0000,
        Udiv = 0x1ac0_0800, Sdiv = 0x1ac0_0c00, Lsl = 0x1ac0_2000, Lsr = 0x1ac0_2400,
        Asr = 0x1ac0_2800, Ror = 0x1ac0_2c00, Mul = 0x1b00_7c00, Mneg = 0x1b00_fc00,
    }
    General, WX, "Rd, Rn, Rm, Ra" { Madd = 0x1b00_0000, Msub = 0x1b00_8000 }
    Fixed, "x", "Rd, Rn, Rm" { Smulh = 0x9b40_7c00, Umulh = 0x9bc0_7c00 }
    Fixed, "x", "Rd, Wn, Wm" {
        Smull = 0x9b20_7c00, Smnegl = 0x9b20_fc00, Umull = 0x9ba0_7c00, Umnegl = 0x9ba0_fc00,
    }
    Fixed, "x", "Rd, Wn, Wm, Ra" {
        Smaddl = 0x9b20_0000, Smsubl = 0x9b20_8000, Umaddl = 0x9ba0_0000, Umsubl = 0x9ba0_8000,
    }
    General, WX, "Rd, Rn" {
        Rbit = 0x5ac0_0000, Rev16 = 0x5ac0_0400, Clz = 0x5ac0_1000, Cls = 0x5ac0_1400,
    }
    Fixed, "w", "Rd, Rn" { Rev_w = 0x5ac0_0800, Uxtb = 0x5300_1c00, Uxth = 0x5300_3c00 }
    Fixed, "x", "Rd, Rn" { Rev_x = 0xdac0_0c00, Rev32 = 0xdac0_0800 }
    Fixed, "w", "Rd, Rn, Rm" {
        Crc32b = 0x1ac0_4000, Crc32h = 0x1ac0_4400, Crc32w = 0x1ac0_4800, Crc32cb = 0x1ac0_5000,
        Crc32ch = 0x1ac0_5400, Crc32cw = 0x1ac0_5800,
    }
    Fixed, "w", "Rd, Rn, Xm" { Crc32x = 0x9ac0_4c00, Crc32cx = 0x9ac0_5c00 }

    // Bit fields
    BitField, WX, "Rd, Rn, #bottom, #top" {
        Sbfm = 0x1300_0000, Bfm = 0x3300_0000, Ubfm = 0x5300_0000,
    }
    BitField, WX, "Rd, Rn, #bottom, #width" {
        Sbfx = 0x1300_0000, Bfxil = 0x3300_0000, Ubfx = 0x5300_0000,
    }
    BitField, WX, "Rd, Rn, #place, #count" {
        Sbfiz = 0x1300_0000, Bfi = 0x3300_0000, Ubfiz = 0x5300_0000,
    }
    BitField, WX, "Rd, Rn, #left" { Lsl_imm = 0x5300_0000 }
    BitField, WX, "Rd, Rn, #right" { Asr_imm = 0x1300_0000, Lsr_imm = 0x5300_0000 }
    BitField, WX, "Rd, Wn" { Sxtb = 0x1300_1c00, Sxth = 0x1300_3c00 }
    BitField, "x", "Rd, Wn" { Sxtw = 0x1300_7c00, Uxtw = 0x5300_7c00 }
    BitField, WX, "Rd, Rn, Rm, #top" { Extr = 0x1380_0000 }
    BitField, WX, "Rd, Rb, #top" { Ror_imm = 0x1380_0000 }

    // Conditions
    General, WX, "Rd, Rn, Rm, condition" {
        Csel = 0x1a80_0000, Csinc = 0x1a80_0400, Csinv = 0x5a80_0000, Csneg = 0x5a80_0400,
    }
    General, WX, "Rd, Rb, opposite" { Cinc = 0x1a80_0400, Cinv = 0x5a80_0000, Cneg = 0x5a80_0400 }
    General, WX, "Rd, opposite" { Cset = 0x1a9f_07e0, Csetm = 0x5a9f_03e0 }
    General, WX, "Rn, Rm, #flags, condition" { Ccmn = 0x3a40_0000, Ccmp = 0x7a40_0000 }
    General, WX, "Rn, #small, #flags, condition" { Ccmn_imm = 0x3a40_0800, Ccmp_imm = 0x7a40_0800 }

    // Loads and stores
    Access, "w x b h s d q", "Rt, single" { Str = 0x3800_0000, Ldr = 0x3840_0000 }
    Fixed, "w", "Rt, single" {
        Strb = 0x3800_0000, Ldrb = 0x3840_0000, Strh = 0x7800_0000, Ldrh = 0x7840_0000,
    }
    SignedLoad, WX, "Rt, single" { Ldrsb = 0x3880_0000, Ldrsh = 0x7880_0000 }
    Fixed, "x", "Rt, single" { Ldrsw = 0xb880_0000 }
    Access, "w x b h s d q", "Rt, unscaled" { Stur = 0x3800_0000, Ldur = 0x3840_0000 }
    Fixed, "w", "Rt, unscaled" {
        Sturb = 0x3800_0000, Ldurb = 0x3840_0000, Sturh = 0x7800_0000, Ldurh = 0x7840_0000,
    }
    SignedLoad, WX, "Rt, unscaled" { Ldursb = 0x3880_0000, Ldursh = 0x7880_0000 }
    Fixed, "x", "Rt, unscaled" { Ldursw = 0xb880_0000 }
    Fixed, "x", "prefetch, hinted" { Prfm = 0xf880_0000 }
    Fixed, "x", "prefetch, unscaled" { Prfum = 0xf880_0000 }
    Pair, "w x s d q", "Rt, Ru, pair" { Stp = 0x2800_0000, Ldp = 0x2840_0000 }
    Pair, "w x s d q", "Rt, Ru, streamed" { Stnp = 0x2800_0000, Ldnp = 0x2840_0000 }
    Fixed, "x", "Rt, Ru, pair" { Ldpsw = 0x6840_0000 }

    // Atomic accesses
    Exclusive, WX, "Rt, base" {
        Ldxr = 0x885f_7c00, Ldaxr = 0x885f_fc00, Ldar = 0x88df_fc00, Stlr = 0x889f_fc00,
        Ldapr = 0xb8bf_c000,
    }
    Fixed, "w", "Rt, base" {
        Ldxrb = 0x085f_7c00, Ldxrh = 0x485f_7c00, Ldaxrb = 0x085f_fc00, Ldaxrh = 0x485f_fc00,
        Ldarb = 0x08df_fc00, Ldarh = 0x48df_fc00, Stlrb = 0x089f_fc00, Stlrh = 0x489f_fc00,
        Ldaprb = 0x38bf_c000, Ldaprh = 0x78bf_c000,
    }
    Exclusive, WX, "Ws, Rt, base" { Stxr = 0x8800_7c00, Stlxr = 0x8800_fc00 }
    Fixed, "w", "Ws, Rt, base" {
        Stxrb = 0x0800_7c00, Stxrh = 0x4800_7c00, Stlxrb = 0x0800_fc00, Stlxrh = 0x4800_fc00,
    }
    Exclusive, WX, "Rt, Ru, base" { Ldxp = 0x887f_0000, Ldaxp = 0x887f_8000 }
    Exclusive, WX, "Ws, Rt, Ru, base" { Stxp = 0x8820_0000, Stlxp = 0x8820_8000 }
    Exclusive, WX, "Rs, Rt, base" {
        Cas = 0x88a0_7c00, Casa = 0x88e0_7c00, Casl = 0x88a0_fc00, Casal = 0x88e0_fc00,
    }
    Fixed, "w", "Rs, Rt, base" {
        Casb = 0x08a0_7c00, Cash = 0x48a0_7c00, Casab = 0x08e0_7c00, Casah = 0x48e0_7c00,
        Caslb = 0x08a0_fc00, Caslh = 0x48a0_fc00, Casalb = 0x08e0_fc00, Casalh = 0x48e0_fc00,
    }
    Exclusive, WX, "Rs, Rt, base" {
        Ldadd = 0xb820_0000, Ldadda = 0xb8a0_0000, Ldaddl = 0xb860_0000, Ldaddal = 0xb8e0_0000,
        Ldclr = 0xb820_1000, Ldclra = 0xb8a0_1000, Ldclrl = 0xb860_1000, Ldclral = 0xb8e0_1000,
        Ldeor = 0xb820_2000, Ldeora = 0xb8a0_2000, Ldeorl = 0xb860_2000, Ldeoral = 0xb8e0_2000,
        Ldset = 0xb820_3000, Ldseta = 0xb8a0_3000, Ldsetl = 0xb860_3000, Ldsetal = 0xb8e0_3000,
        Ldsmax = 0xb820_4000, Ldsmaxa = 0xb8a0_4000, Ldsmaxl = 0xb860_4000, Ldsmaxal = 0xb8e0_4000,
        Ldsmin = 0xb820_5000, Ldsmina = 0xb8a0_5000, Ldsminl = 0xb860_5000, Ldsminal = 0xb8e0_5000,
        Ldumax = 0xb820_6000, Ldumaxa = 0xb8a0_6000, Ldumaxl = 0xb860_6000, Ldumaxal = 0xb8e0_6000,
        Ldumin = 0xb820_7000, Ldumina = 0xb8a0_7000, Lduminl = 0xb860_7000, Lduminal = 0xb8e0_7000,
        Swp = 0xb820_8000, Swpa = 0xb8a0_8000, Swpl = 0xb860_8000, Swpal = 0xb8e0_8000,
    }
    Fixed, "w", "Rs, Rt, base" {
        Ldaddb = 0x3820_0000, Ldaddh = 0x7820_0000, Ldaddab = 0x38a0_0000, Ldaddah = 0x78a0_0000,
        Ldaddlb = 0x3860_0000, Ldaddlh = 0x7860_0000, Ldaddalb = 0x38e0_0000,
        Ldaddalh = 0x78e0_0000, Ldclrb = 0x3820_1000, Ldclrh = 0x7820_1000, Ldclrab = 0x38a0_1000,
        Ldclrah = 0x78a0_1000, Ldclrlb = 0x3860_1000, Ldclrlh = 0x7860_1000, Ldclralb = 0x38e0_1000,
        Ldclralh = 0x78e0_1000, Ldeorb = 0x3820_2000, Ldeorh = 0x7820_2000, Ldeorab = 0x38a0_2000,
        Ldeorah = 0x78a0_2000, Ldeorlb = 0x3860_2000, Ldeorlh = 0x7860_2000, Ldeoralb = 0x38e0_2000,
        Ldeoralh = 0x78e0_2000, Ldsetb = 0x3820_3000, Ldseth = 0x7820_3000, Ldsetab = 0x38a0_3000,
        Ldsetah = 0x78a0_3000, Ldsetlb = 0x3860_3000, Ldsetlh = 0x7860_3000, Ldsetalb = 0x38e0_3000,
        Ldsetalh = 0x78e0_3000, Ldsmaxb = 0x3820_4000, Ldsmaxh = 0x7820_4000,
        Ldsmaxab = 0x38a0_4000, Ldsmaxah = 0x78a0_4000, Ldsmaxlb = 0x3860_4000,
        Ldsmaxlh = 0x7860_4000, Ldsmaxalb = 0x38e0_4000, Ldsmaxalh = 0x78e0_4000,
        Ldsminb = 0x3820_5000, Ldsminh = 0x7820_5000, Ldsminab = 0x38a0_5000,
        Ldsminah = 0x78a0_5000, Ldsminlb = 0x3860_5000, Ldsminlh = 0x7860_5000,
        Ldsminalb = 0x38e0_5000, Ldsminalh = 0x78e0_5000, Ldumaxb = 0x3820_6000,
        Ldumaxh = 0x7820_6000, Ldumaxab = 0x38a0_6000, Ldumaxah = 0x78a0_6000,
        Ldumaxlb = 0x3860_6000, Ldumaxlh = 0x7860_6000, Ldumaxalb = 0x38e0_6000,
        Ldumaxalh = 0x78e0_6000, Lduminb = 0x3820_7000, Lduminh = 0x7820_7000,
        Lduminab = 0x38a0_7000, Lduminah = 0x78a0_7000, Lduminlb = 0x3860_7000,
        Lduminlh = 0x7860_7000, Lduminalb = 0x38e0_7000, Lduminalh = 0x78e0_7000,
        Swpb = 0x3820_8000, Swph = 0x7820_8000, Swpab = 0x38a0_8000, Swpah = 0x78a0_8000,
        Swplb = 0x3860_8000, Swplh = 0x7860_8000, Swpalb = 0x38e0_8000, Swpalh = 0x78e0_8000,
    }
    Exclusive, WX, "Rs, base" {
        Stadd = 0xb820_001f, Staddl = 0xb860_001f, Stclr = 0xb820_101f, Stclrl = 0xb860_101f,
        Steor = 0xb820_201f, Steorl = 0xb860_201f, Stset = 0xb820_301f, Stsetl = 0xb860_301f,
    }
    Fixed, "w", "Rs, base" {
        Staddb = 0x3820_001f, Staddh = 0x7820_001f, Staddlb = 0x3860_001f, Staddlh = 0x7860_001f,
        Stclrb = 0x3820_101f, Stclrh = 0x7820_101f, Stclrlb = 0x3860_101f, Stclrlh = 0x7860_101f,
        Steorb = 0x3820_201f, Steorh = 0x7820_201f, Steorlb = 0x3860_201f, Steorlh = 0x7860_201f,
        Stsetb = 0x3820_301f, Stseth = 0x7820_301f, Stsetlb = 0x3860_301f, Stsetlh = 0x7860_301f,
    }

    // Control and the system
    Fixed, "x", "Rn" { Br = 0xd61f_0000, Blr = 0xd63f_0000, Ret_to = 0xd65f_0000 }
    Fixed, "x", "" {
        Ret = 0xd65f_03c0, Eret = 0xd69f_03e0, Nop = 0xd503_201f, Yield = 0xd503_203f,
        Wfe = 0xd503_205f, Wfi = 0xd503_207f, Sev = 0xd503_209f, Sevl = 0xd503_20bf,
        Xpaclri = 0xd503_20ff, Csdb = 0xd503_229f, Paciaz = 0xd503_231f, Paciasp = 0xd503_233f,
        Pacibsp = 0xd503_237f, Autiaz = 0xd503_239f, Autiasp = 0xd503_23bf, Autibsp = 0xd503_23ff,
        Clrex = 0xd503_3f5f, Isb = 0xd503_3fdf,
    }
    Fixed, "x", "#word" {
        Svc = 0xd400_0001, Hvc = 0xd400_0002, Smc = 0xd400_0003, Brk = 0xd420_0000,
        Hlt = 0xd440_0000,
    }
    Fixed, "x", "#code" { Udf = 0x0000_0000 }
    Fixed, "x", "#hint" { Hint = 0xd503_201f }
    Fixed, "x", "(targets)" { Bti = 0xd503_241f }
    Fixed, "x", "barrier" { Dsb = 0xd503_309f, Dmb = 0xd503_30bf }
    Fixed, "x", "sy" { Isb_sy = 0xd503_3fdf }
    Fixed, "x", "Rt, system" { Mrs = 0xd520_0000 }
    Fixed, "x", "system, Rt" { Msr = 0xd500_0000 }
    Fixed, "x", "state, #nibble" { Msr_imm = 0xd500_001f }
    Fixed, "x", "datacache, Rt" { Dc = 0xd508_0000 }
    Fixed, "x", "codecache, Rt" { Ic = 0xd508_0000 }

    // Floats
    Float, "h s d", "Rd, Rn" {
        Fmov = 0x1e20_4000, Fabs = 0x1e20_c000, Fneg = 0x1e21_4000, Fsqrt = 0x1e21_c000,
        Frintn = 0x1e24_4000, Frintp = 0x1e24_c000, Frintm = 0x1e25_4000, Frintz = 0x1e25_c000,
        Frinta = 0x1e26_4000, Frintx = 0x1e27_4000, Frinti = 0x1e27_c000,
    }
    Float, "h d", "Sd, Rn" { Fcvt_s = 0x1e22_4000 }
    Float, "h s", "Dd, Rn" { Fcvt_d = 0x1e22_c000 }
    Float, "s d", "Hd, Rn" { Fcvt_h = 0x1e23_c000 }
    Float, "h s d", "Rd, Rn, Rm" {
        Fmul = 0x1e20_0800, Fdiv = 0x1e20_1800, Fadd = 0x1e20_2800, Fsub = 0x1e20_3800,
        Fmax = 0x1e20_4800, Fmin = 0x1e20_5800, Fmaxnm = 0x1e20_6800, Fminnm = 0x1e20_7800,
        Fnmul = 0x1e20_8800,
    }
    Float, "h s d", "Rd, Rn, Rm, Ra" {
        Fmadd = 0x1f00_0000, Fmsub = 0x1f00_8000, Fnmadd = 0x1f20_0000, Fnmsub = 0x1f20_8000,
    }
    Float, "h s d", "Rn, Rm" { Fcmp = 0x1e20_2000, Fcmpe = 0x1e20_2010 }
    Float, "h s d", "Rn, #floatzero" { Fcmp_zero = 0x1e20_2008, Fcmpe_zero = 0x1e20_2018 }
    Float, "h s d", "Rn, Rm, #flags, condition" { Fccmp = 0x1e20_0400, Fccmpe = 0x1e20_0410 }
    Float, "h s d", "Rd, Rn, Rm, condition" { Fcsel = 0x1e20_0c00 }
    Float, "h s d", "Rd, #float" { Fmov_imm = 0x1e20_1000 }
    Float, "h s d", "Wd, Rn" {
        Fcvtns_w = 0x1e20_0000, Fcvtnu_w = 0x1e21_0000, Fcvtas_w = 0x1e24_0000,
        Fcvtau_w = 0x1e25_0000, Fcvtps_w = 0x1e28_0000, Fcvtpu_w = 0x1e29_0000,
        Fcvtms_w = 0x1e30_0000, Fcvtmu_w = 0x1e31_0000, Fcvtzs_w = 0x1e38_0000,
        Fcvtzu_w = 0x1e39_0000,
    }
    Float, "h s d", "Rd, Wn" { Scvtf_w = 0x1e22_0000, Ucvtf_w = 0x1e23_0000 }
    Float, "h s d", "Wd, Rn, #fraction" {
        Fcvtzs_fixed_w = 0x1e18_0000, Fcvtzu_fixed_w = 0x1e19_0000,
    }
    Float, "h s d", "Rd, Wn, #fraction" { Scvtf_fixed_w = 0x1e02_0000, Ucvtf_fixed_w = 0x1e03_0000 }
    Float, "h s d", "Xd, Rn" {
        Fcvtns_x = 0x9e20_0000, Fcvtnu_x = 0x9e21_0000, Fcvtas_x = 0x9e24_0000,
        Fcvtau_x = 0x9e25_0000, Fcvtps_x = 0x9e28_0000, Fcvtpu_x = 0x9e29_0000,
        Fcvtms_x = 0x9e30_0000, Fcvtmu_x = 0x9e31_0000, Fcvtzs_x = 0x9e38_0000,
        Fcvtzu_x = 0x9e39_0000,
    }
    Float, "h s d", "Rd, Xn" { Scvtf_x = 0x9e22_0000, Ucvtf_x = 0x9e23_0000 }
    Float, "h s d", "Xd, Rn, #fraction" {
        Fcvtzs_fixed_x = 0x9e18_0000, Fcvtzu_fixed_x = 0x9e19_0000,
    }
    Float, "h s d", "Rd, Xn, #fraction" { Scvtf_fixed_x = 0x9e02_0000, Ucvtf_fixed_x = 0x9e03_0000 }
    Float, "h s", "Wd, Rn" { Fmov_to_w = 0x1e26_0000 }
    Float, "h s", "Rd, Wn" { Fmov_from_w = 0x1e27_0000 }
    Float, "d", "Xd, Rn" { Fmov_to_x = 0x9e26_0000 }
    Float, "d", "Rd, Xn" { Fmov_from_x = 0x9e27_0000 }

    // Vectors of integers
    Lanes, WITH_D, "Rd, Rn, Rm" {
        Add_v = 0x0e20_8400, Sub_v = 0x2e20_8400, Cmgt = 0x0e20_3400, Cmge = 0x0e20_3c00,
        Cmhi = 0x2e20_3400, Cmhs = 0x2e20_3c00, Cmtst = 0x0e20_8c00, Cmeq = 0x2e20_8c00,
        Sshl = 0x0e20_4400, Ushl = 0x2e20_4400, Srshl = 0x0e20_5400, Urshl = 0x2e20_5400,
    }
    Lanes, WITH_SCALARS, "Rd, Rn, Rm" {
        Sqadd = 0x0e20_0c00, Uqadd = 0x2e20_0c00, Sqsub = 0x0e20_2c00, Uqsub = 0x2e20_2c00,
        Sqshl = 0x0e20_4c00, Uqshl = 0x2e20_4c00, Sqrshl = 0x0e20_5c00, Uqrshl = 0x2e20_5c00,
    }
    Lanes, VECTORS, "Rd, Rn, Rm" {
        Addp = 0x0e20_bc00, Uzp1 = 0x0e00_1800, Trn1 = 0x0e00_2800, Zip1 = 0x0e00_3800,
        Uzp2 = 0x0e00_5800, Trn2 = 0x0e00_6800, Zip2 = 0x0e00_7800,
    }
    Lanes, NARROW, "Rd, Rn, Rm" {
        Shadd = 0x0e20_0400, Uhadd = 0x2e20_0400, Srhadd = 0x0e20_1400, Urhadd = 0x2e20_1400,
        Shsub = 0x0e20_2400, Uhsub = 0x2e20_2400, Smax = 0x0e20_6400, Umax = 0x2e20_6400,
        Smin = 0x0e20_6c00, Umin = 0x2e20_6c00, Sabd = 0x0e20_7400, Uabd = 0x2e20_7400,
        Mul_v = 0x0e20_9c00, Smaxp = 0x0e20_a400, Umaxp = 0x2e20_a400, Sminp = 0x0e20_ac00,
        Uminp = 0x2e20_ac00,
    }
    Lanes, NARROW, "+Rd, Rn, Rm" {
        Saba = 0x0e20_7c00, Uaba = 0x2e20_7c00, Mla = 0x0e20_9400, Mls = 0x2e20_9400,
    }
    Lanes, DOUBLING, "Rd, Rn, Rm" { Sqdmulh = 0x0e20_b400, Sqrdmulh = 0x2e20_b400 }
    Lanes, DOUBLING, "+Rd, Rn, Rm" { Sqrdmlah = 0x2e00_8400, Sqrdmlsh = 0x2e00_8c00 }
    Width, BYTES, "Rd, Rn, Rm" {
        And_v = 0x0e20_1c00, Bic_v = 0x0e60_1c00, Orr_v = 0x0ea0_1c00, Orn_v = 0x0ee0_1c00,
        Eor_v = 0x2e20_1c00, Pmul = 0x2e20_9c00,
    }
    Width, BYTES, "+Rd, Rn, Rm" { Bsl = 0x2e60_1c00, Bit = 0x2ea0_1c00, Bif = 0x2ee0_1c00 }
    Width, BYTES, "Rd, Rb" { Mov_v = 0x0ea0_1c00 }
    Width, BYTES, "Rd, Rn" {
        Rev16_v = 0x0e20_1800, Cnt = 0x0e20_5800, Mvn_v = 0x2e20_5800, Not = 0x2e20_5800,
        Rbit_v = 0x2e60_5800,
    }
    Lanes, "8b 16b 4h 8h", "Rd, Rn" { Rev32_v = 0x2e20_0800 }
    Lanes, NARROW, "Rd, Rn" { Rev64 = 0x0e20_0800, Cls_v = 0x0e20_4800, Clz_v = 0x2e20_4800 }
    Lanes, WITH_D, "Rd, Rn" { Abs = 0x0e20_b800, Neg_v = 0x2e20_b800 }
    Lanes, WITH_SCALARS, "Rd, Rn" { Sqabs = 0x0e20_7800, Sqneg = 0x2e20_7800 }
    Lanes, WITH_SCALARS, "+Rd, Rn" { Suqadd = 0x0e20_3800, Usqadd = 0x2e20_3800 }
    Width, "2s 4s", "Rd, Rn" { Urecpe = 0x0ea1_c800, Ursqrte = 0x2ea1_c800 }
    Lanes, WITH_D, "Rd, Rn, #zero" {
        Cmgt_zero = 0x0e20_8800, Cmge_zero = 0x2e20_8800, Cmeq_zero = 0x0e20_9800,
        Cmle_zero = 0x2e20_9800, Cmlt_zero = 0x0e20_a800,
    }
    Lanes, NARROW, "Pd, Rn" { Saddlp = 0x0e20_2800, Uaddlp = 0x2e20_2800 }
    Lanes, NARROW, "+Pd, Rn" { Sadalp = 0x0e20_6800, Uadalp = 0x2e20_6800 }
    Lanes, ACROSS, "Ed, Rn" {
        Addv = 0x0e31_b800, Smaxv = 0x0e30_a800, Umaxv = 0x2e30_a800, Sminv = 0x0e31_a800,
        Uminv = 0x2e31_a800,
    }
    Lanes, ACROSS, "Fd, Rn" { Saddlv = 0x0e30_3800, Uaddlv = 0x2e30_3800 }
    Fixed, "2d", "Ed, Rn" { Addp_across = 0x5ef1_b800 }
    Width, "2s 4s", "+Rd, Kn, Km" { Sdot = 0x0e80_9400, Udot = 0x2e80_9400, Usdot = 0x0e80_9c00 }
    Width, "2s 4s", "+Rd, Kn, Um[element]" { Sdot_lane = 0x0f80_e000, Udot_lane = 0x2f80_e000 }

    // Between lanes of two sizes
    Lanes, NARROW, "Ld, Rn, Rm" {
        Saddl = 0x0e20_0000, Uaddl = 0x2e20_0000, Ssubl = 0x0e20_2000, Usubl = 0x2e20_2000,
        Sabdl = 0x0e20_7000, Uabdl = 0x2e20_7000, Smull_v = 0x0e20_c000, Umull_v = 0x2e20_c000,
    }
    Lanes, NARROW, "+Ld, Rn, Rm" {
        Sabal = 0x0e20_5000, Uabal = 0x2e20_5000, Smlal = 0x0e20_8000, Umlal = 0x2e20_8000,
        Smlsl = 0x0e20_a000, Umlsl = 0x2e20_a000,
    }
    Lanes, "8b 16b 1d 2d", "Ld, Rn, Rm" { Pmull = 0x0e20_e000 }
    Lanes, DOUBLING, "Ld, Rn, Rm" { Sqdmull = 0x0e20_d000 }
    Lanes, DOUBLING, "+Ld, Rn, Rm" { Sqdmlal = 0x0e20_9000, Sqdmlsl = 0x0e20_b000 }
    Lanes, NARROW, "Ld, Ln, Rm" {
        Saddw = 0x0e20_1000, Uaddw = 0x2e20_1000, Ssubw = 0x0e20_3000, Usubw = 0x2e20_3000,
    }
    Lanes, NARROW, "Rd, Ln, Lm" {
        Addhn = 0x0e20_4000, Raddhn = 0x2e20_4000, Subhn = 0x0e20_6000, Rsubhn = 0x2e20_6000,
    }
    Lanes, NARROW, "Rd, Ln" { Xtn = 0x0e21_2800 }
    Lanes, SATURATED, "Rd, Ln" { Sqxtun = 0x2e21_2800, Sqxtn = 0x0e21_4800, Uqxtn = 0x2e21_4800 }
    Lanes, NARROW, "Ld, Rn, #lanebits" { Shll = 0x2e21_3800 }
    Width, NARROW, "Ld, Rn, #up" { Sshll = 0x0f00_a400, Ushll = 0x2f00_a400 }
    Extension, NARROW, "Ld, Rn" { Sxtl = 0x0f00_a400, Uxtl = 0x2f00_a400 }
    Width, NARROW, "Rd, Ln, #down" { Shrn = 0x0f00_8400, Rshrn = 0x0f00_8c00 }
    Width, SATURATED, "Rd, Ln, #down" {
        Sqshrun = 0x2f00_8400, Sqrshrun = 0x2f00_8c00, Sqshrn = 0x0f00_9400, Uqshrn = 0x2f00_9400,
        Sqrshrn = 0x0f00_9c00, Uqrshrn = 0x2f00_9c00,
    }

    // Shifts of lanes
    Width, WITH_D, "Rd, Rn, #up" { Shl = 0x0f00_5400 }
    Width, WITH_D, "+Rd, Rn, #up" { Sli = 0x2f00_5400 }
    Width, WITH_SCALARS, "Rd, Rn, #up" {
        Sqshlu = 0x2f00_6400, Sqshl_imm = 0x0f00_7400, Uqshl_imm = 0x2f00_7400,
    }
    Width, WITH_D, "Rd, Rn, #down" {
        Sshr = 0x0f00_0400, Ushr = 0x2f00_0400, Srshr = 0x0f00_2400, Urshr = 0x2f00_2400,
    }
    Width, WITH_D, "+Rd, Rn, #down" {
        Ssra = 0x0f00_1400, Usra = 0x2f00_1400, Srsra = 0x0f00_3400, Ursra = 0x2f00_3400,
        Sri = 0x2f00_4400,
    }
    Width, WITH_FLOATS, "Rd, Rn, #down" {
        Scvtf_fixed = 0x0f00_e400, Ucvtf_fixed = 0x2f00_e400, Fcvtzs_fixed = 0x0f00_fc00,
        Fcvtzu_fixed = 0x2f00_fc00,
    }

    // Products with one lane
    Lanes, "4h 8h 2s 4s", "Rd, Rn, Im[element]" { Mul_lane = 0x0f00_8000 }
    Lanes, "4h 8h 2s 4s", "+Rd, Rn, Im[element]" { Mla_lane = 0x2f00_0000, Mls_lane = 0x2f00_4000 }
    Lanes, "4h 8h 2s 4s", "Ld, Rn, Im[element]" {
        Smull_lane = 0x0f00_a000, Umull_lane = 0x2f00_a000,
    }
    Lanes, "4h 8h 2s 4s", "+Ld, Rn, Im[element]" {
        Smlal_lane = 0x0f00_2000, Umlal_lane = 0x2f00_2000, Smlsl_lane = 0x0f00_6000,
        Umlsl_lane = 0x2f00_6000,
    }
    Lanes, DOUBLING, "Rd, Rn, Im[element]" {
        Sqdmulh_lane = 0x0f00_c000, Sqrdmulh_lane = 0x0f00_d000,
    }
    Lanes, DOUBLING, "Ld, Rn, Im[element]" { Sqdmull_lane = 0x0f00_b000 }
    Lanes, DOUBLING, "+Ld, Rn, Im[element]" {
        Sqdmlal_lane = 0x0f00_3000, Sqdmlsl_lane = 0x0f00_7000,
    }
    BY_LANE, WITH_FLOATS, "Rd, Rn, Im[element]" {
        Fmul_lane = 0x0f80_9000, Fmulx_lane = 0x2f80_9000,
    }
    BY_LANE, WITH_FLOATS, "+Rd, Rn, Im[element]" {
        Fmla_lane = 0x0f80_1000, Fmls_lane = 0x0f80_5000,
    }

    // Vectors of floats
    BINARY, FLOATS, "Rd, Rn, Rm" {
        Fmaxnm_v = 0x0e20_c400, Fminnm_v = 0x0ea0_c400, Fadd_v = 0x0e20_d400, Fsub_v = 0x0ea0_d400,
        Fmax_v = 0x0e20_f400, Fmin_v = 0x0ea0_f400, Fmaxnmp = 0x2e20_c400, Fminnmp = 0x2ea0_c400,
        Faddp = 0x2e20_d400, Fmul_v = 0x2e20_dc00, Fmaxp = 0x2e20_f400, Fminp = 0x2ea0_f400,
        Fdiv_v = 0x2e20_fc00,
    }
    BINARY, FLOATS, "+Rd, Rn, Rm" { Fmla = 0x0e20_cc00, Fmls = 0x0ea0_cc00 }
    BINARY, WITH_FLOATS, "Rd, Rn, Rm" {
        Fmulx = 0x0e20_dc00, Fcmeq = 0x0e20_e400, Frecps = 0x0e20_fc00, Frsqrts = 0x0ea0_fc00,
        Fabd = 0x2ea0_d400, Fcmge = 0x2e20_e400, Fcmgt = 0x2ea0_e400, Facge = 0x2e20_ec00,
        Facgt = 0x2ea0_ec00,
    }
    UNARY, FLOATS, "Rd, Rn" {
        Fabs_v = 0x0ea0_f800, Fneg_v = 0x2ea0_f800, Fsqrt_v = 0x2ea1_f800, Frintn_v = 0x0e21_8800,
        Frintm_v = 0x0e21_9800, Frintp_v = 0x0ea1_8800, Frintz_v = 0x0ea1_9800,
        Frinta_v = 0x2e21_8800, Frintx_v = 0x2e21_9800, Frinti_v = 0x2ea1_9800,
    }
    UNARY, WITH_FLOATS, "Rd, Rn" {
        Fcvtns = 0x0e21_a800, Fcvtnu = 0x2e21_a800, Fcvtms = 0x0e21_b800, Fcvtmu = 0x2e21_b800,
        Fcvtas = 0x0e21_c800, Fcvtau = 0x2e21_c800, Fcvtps = 0x0ea1_a800, Fcvtpu = 0x2ea1_a800,
        Fcvtzs = 0x0ea1_b800, Fcvtzu = 0x2ea1_b800, Scvtf = 0x0e21_d800, Ucvtf = 0x2e21_d800,
        Frecpe = 0x0ea1_d800, Frsqrte = 0x2ea1_d800,
    }
    UNARY, "h s d", "Rd, Rn" { Frecpx = 0x0ea1_f800 }
    UNARY, WITH_FLOATS, "Rd, Rn, #floatzero" {
        Fcmgt_zero = 0x0ea0_c800, Fcmge_zero = 0x2ea0_c800, Fcmeq_zero = 0x0ea0_d800,
        Fcmle_zero = 0x2ea0_d800, Fcmlt_zero = 0x0ea0_e800,
    }
    NarrowFloats, "4h 8h 2s 4s", "Ld, Rn" { Fcvtl = 0x0e21_7800 }
    NarrowFloats, "4h 8h 2s 4s", "Rd, Ln" { Fcvtn = 0x0e21_6800 }
    NarrowFloats, "s 2s 4s", "Rd, Ln" { Fcvtxn = 0x2e21_6800 }
    FloatLanes(1 << 29, 0), "4h 8h 4s", "Ed, Rn" {
        Fmaxnmv = 0x2e30_c800, Fminnmv = 0x2eb0_c800, Fmaxv = 0x2e30_f800, Fminv = 0x2eb0_f800,
    }
    Float, "2s 2d", "Ed, Rn" {
        Fmaxnmp_across = 0x7e30_c800, Fminnmp_across = 0x7eb0_c800, Faddp_across = 0x7e30_d800,
        Fmaxp_across = 0x7e30_f800, Fminp_across = 0x7eb0_f800,
    }

    // Moving lanes
    Width, VECTORS, "Rd, In[lane]" { Dup_lane = 0x0e00_0400 }
    Width, "b h s d", "Rd, In[lane]" { Mov_scalar = 0x0e00_0400, Dup_scalar = 0x0e00_0400 }
    Duplicate, VECTORS, "Rd, Gn" { Dup = 0x0e00_0c00 }
    Fixed, "b h s d", "+Id[lane], Gn" { Ins = 0x4e00_1c00, Mov_in = 0x4e00_1c00 }
    Fixed, "b h s d", "+Id[lane], In[source]" { Ins_lane = 0x6e00_0400, Mov_lane = 0x6e00_0400 }
    Fixed, "b h s", "Wd, In[lane]" { Umov = 0x0e00_3c00 }
    Fixed, "d", "Xd, In[lane]" { Umov_x = 0x4e00_3c00, Mov_out_x = 0x4e00_3c00 }
    Fixed, "s", "Wd, In[lane]" { Mov_out = 0x0e00_3c00 }
    Fixed, "b h", "Wd, In[lane]" { Smov = 0x0e00_2c00 }
    Fixed, "b h s", "Xd, In[lane]" { Smov_x = 0x4e00_2c00 }
    Width, BYTES, "Rd, Rn, Rm, #start" { Ext = 0x2e00_0000 }
    Width, BYTES, "Rd, Vn.16b*1, Rm" { Tbl_1 = 0x0e00_0000 }
    Width, BYTES, "+Rd, Vn.16b*1, Rm" { Tbx_1 = 0x0e00_1000 }
    Width, BYTES, "Rd, Vn.16b*2, Rm" { Tbl_2 = 0x0e00_2000 }
    Width, BYTES, "+Rd, Vn.16b*2, Rm" { Tbx_2 = 0x0e00_3000 }
    Width, BYTES, "Rd, Vn.16b*3, Rm" { Tbl_3 = 0x0e00_4000 }
    Width, BYTES, "+Rd, Vn.16b*3, Rm" { Tbx_3 = 0x0e00_5000 }
    Width, BYTES, "Rd, Vn.16b*4, Rm" { Tbl_4 = 0x0e00_6000 }
    Width, BYTES, "+Rd, Vn.16b*4, Rm" { Tbx_4 = 0x0e00_7000 }
    Width, BYTES, "Rd, #byte" { Movi_bytes = 0x0f00_e400 }
    Width, "4h 8h", "Rd, #byte(, lsl #byteshift)" {
        Movi_halves = 0x0f00_8400, Mvni_halves = 0x2f00_8400, Orr_halves = 0x0f00_9400,
        Bic_halves = 0x2f00_9400,
    }
    Width, "2s 4s", "Rd, #byte(, lsl #byteshift)" {
        Movi_words = 0x0f00_0400, Mvni_words = 0x2f00_0400, Orr_words = 0x0f00_1400,
        Bic_words = 0x2f00_1400,
    }
    Fixed, "d", "Rd, #bytemask" { Movi_d = 0x2f00_e400 }
    Fixed, "2d", "Rd, #bytemask" { Movi_2d = 0x6f00_e400 }
    Width, "2s 4s", "Rd, #floats" { Fmov_singles = 0x0f00_f400 }
    Width, "2d", "Rd, #floats" { Fmov_doubles = 0x2f00_f400 }

    // Vectors in memory
    Structure, MEMORY, "Rt*1, stepped" { St1_1 = 0x0c00_7000, Ld1_1 = 0x0c40_7000 }
    Structure, MEMORY, "Rt*2, stepped" { St1_2 = 0x0c00_a000, Ld1_2 = 0x0c40_a000 }
    Structure, MEMORY, "Rt*3, stepped" { St1_3 = 0x0c00_6000, Ld1_3 = 0x0c40_6000 }
    Structure, MEMORY, "Rt*4, stepped" { St1_4 = 0x0c00_2000, Ld1_4 = 0x0c40_2000 }
    Structure, VECTORS, "Rt*2, stepped" { St2 = 0x0c00_8000, Ld2 = 0x0c40_8000 }
    Structure, VECTORS, "Rt*3, stepped" { St3 = 0x0c00_4000, Ld3 = 0x0c40_4000 }
    Structure, VECTORS, "Rt*4, stepped" { St4 = 0x0c00_0000, Ld4 = 0x0c40_0000 }
    Fixed, "b h s d", "It*1[slot], stepped" { St1_lane = 0x0d00_0000 }
    Fixed, "b h s d", "+It*1[slot], stepped" { Ld1_lane = 0x0d40_0000 }
    Structure, MEMORY, "Rt*1, repeated" { Ld1r = 0x0d40_c000 }
    Fixed, "b h s d", "It*2[slot], stepped" { St2_lane = 0x0d20_0000 }
    Fixed, "b h s d", "+It*2[slot], stepped" { Ld2_lane = 0x0d60_0000 }
    Structure, MEMORY, "Rt*2, repeated" { Ld2r = 0x0d60_c000 }
    Fixed, "b h s d", "It*3[slot], stepped" { St3_lane = 0x0d00_2000 }
    Fixed, "b h s d", "+It*3[slot], stepped" { Ld3_lane = 0x0d40_2000 }
    Structure, MEMORY, "Rt*3, repeated" { Ld3r = 0x0d40_e000 }
    Fixed, "b h s d", "It*4[slot], stepped" { St4_lane = 0x0d20_2000 }
    Fixed, "b h s d", "+It*4[slot], stepped" { Ld4_lane = 0x0d60_2000 }
    Structure, MEMORY, "Rt*4, repeated" { Ld4r = 0x0d60_e000 }

    // Cryptography
    Fixed, "16b", "+Rd, Rn" { Aese = 0x4e28_4800, Aesd = 0x4e28_5800 }
    Fixed, "16b", "Rd, Rn" { Aesmc = 0x4e28_6800, Aesimc = 0x4e28_7800 }
    Fixed, "s", "Rd, Rn" { Sha1h = 0x5e28_0800 }
    Fixed, "4s", "+Qd, Sn, Rm" { Sha1c = 0x5e00_0000, Sha1p = 0x5e00_1000, Sha1m = 0x5e00_2000 }
    Fixed, "4s", "+Qd, Qn, Rm" { Sha256h = 0x5e00_4000, Sha256h2 = 0x5e00_5000 }
    Fixed, "4s", "+Rd, Rn, Rm" { Sha1su0 = 0x5e00_3000, Sha256su1 = 0x5e00_6000 }
    Fixed, "4s", "+Rd, Rn" { Sha1su1 = 0x5e28_1800, Sha256su0 = 0x5e28_2800 }
    Fixed, "2d", "+Qd, Qn, Rm" { Sha512h = 0xce60_8000, Sha512h2 = 0xce60_8400 }
    Fixed, "2d", "+Rd, Rn, Rm" { Sha512su1 = 0xce60_8800 }
    Fixed, "2d", "+Rd, Rn" { Sha512su0 = 0xcec0_8000 }
    Fixed, "2d", "Rd, Rn, Rm" { Rax1 = 0xce60_8c00 }
    Fixed, "2d", "Rd, Rn, Rm, #top" { Xar = 0xce80_0000 }
    Fixed, "16b", "Rd, Rn, Rm, Ra" { Eor3 = 0xce00_0000, Bcax = 0xce20_0000 }
}
