//! The names of instructions, and of the data types that follow them after a dot.

use rcc_ir::keywords;

keywords!(
    /// Without a condition, an `s` or a width.
    Mnemonic {
        Adc = "adc", Add = "add", Addw = "addw", And = "and", Asr = "asr", Bfc = "bfc", Bfi = "bfi",
        Bic = "bic", Bkpt = "bkpt", Blx = "blx", Blxns = "blxns", Bx = "bx", Bxns = "bxns",
        Cdp = "cdp", Cdp2 = "cdp2", Cinc = "cinc", Cinv = "cinv", Clrex = "clrex", Clz = "clz",
        Cmn = "cmn", Cmp = "cmp", Cneg = "cneg", Cps = "cps", Cpsid = "cpsid", Cpsie = "cpsie",
        Csdb = "csdb", Csel = "csel", Cset = "cset", Csetm = "csetm", Csinc = "csinc",
        Csinv = "csinv", Csneg = "csneg", Dbg = "dbg", Dmb = "dmb", Dsb = "dsb", Eor = "eor",
        Isb = "isb", Lda = "lda", Ldab = "ldab", Ldaex = "ldaex", Ldaexb = "ldaexb",
        Ldaexd = "ldaexd", Ldaexh = "ldaexh", Ldah = "ldah", Ldc = "ldc", Ldc2 = "ldc2",
        Ldc2l = "ldc2l", Ldcl = "ldcl", Ldm = "ldm", Ldmdb = "ldmdb", Ldr = "ldr", Ldrb = "ldrb",
        Ldrbt = "ldrbt", Ldrd = "ldrd", Ldrex = "ldrex", Ldrexb = "ldrexb", Ldrexd = "ldrexd",
        Ldrexh = "ldrexh", Ldrh = "ldrh", Ldrht = "ldrht", Ldrsb = "ldrsb", Ldrsbt = "ldrsbt",
        Ldrsh = "ldrsh", Ldrsht = "ldrsht", Ldrt = "ldrt", Lsl = "lsl", Lsr = "lsr", Mcr = "mcr",
        Mcr2 = "mcr2", Mcrr = "mcrr", Mcrr2 = "mcrr2", Mla = "mla", Mls = "mls", Mov = "mov",
        Movt = "movt", Movw = "movw", Mrc = "mrc", Mrc2 = "mrc2", Mrrc = "mrrc", Mrrc2 = "mrrc2",
        Mrs = "mrs", Msr = "msr", Mul = "mul", Mvn = "mvn", Nop = "nop", Orn = "orn", Orr = "orr",
        Pkhbt = "pkhbt", Pkhtb = "pkhtb", Pld = "pld", Pldw = "pldw", Pli = "pli", Pop = "pop",
        Pssbb = "pssbb", Push = "push", Qadd = "qadd", Qadd16 = "qadd16", Qadd8 = "qadd8",
        Qasx = "qasx", Qdadd = "qdadd", Qdsub = "qdsub", Qsax = "qsax", Qsub = "qsub",
        Qsub16 = "qsub16", Qsub8 = "qsub8", Rbit = "rbit", Rev = "rev", Rev16 = "rev16",
        Revsh = "revsh", Ror = "ror", Rrx = "rrx", Rsb = "rsb", Sadd16 = "sadd16", Sadd8 = "sadd8",
        Sasx = "sasx", Sbc = "sbc", Sbfx = "sbfx", Sdiv = "sdiv", Sel = "sel", Sev = "sev",
        Sg = "sg", Shadd16 = "shadd16", Shadd8 = "shadd8", Shasx = "shasx", Shsax = "shsax",
        Shsub16 = "shsub16", Shsub8 = "shsub8", Smlabb = "smlabb", Smlabt = "smlabt",
        Smlad = "smlad", Smladx = "smladx", Smlal = "smlal", Smlalbb = "smlalbb",
        Smlalbt = "smlalbt", Smlald = "smlald", Smlaldx = "smlaldx", Smlaltb = "smlaltb",
        Smlaltt = "smlaltt", Smlatb = "smlatb", Smlatt = "smlatt", Smlawb = "smlawb",
        Smlawt = "smlawt", Smlsd = "smlsd", Smlsdx = "smlsdx", Smlsld = "smlsld",
        Smlsldx = "smlsldx", Smmla = "smmla", Smmlar = "smmlar", Smmls = "smmls", Smmlsr = "smmlsr",
        Smmul = "smmul", Smmulr = "smmulr", Smuad = "smuad", Smuadx = "smuadx", Smulbb = "smulbb",
        Smulbt = "smulbt", Smull = "smull", Smultb = "smultb", Smultt = "smultt", Smulwb = "smulwb",
        Smulwt = "smulwt", Smusd = "smusd", Smusdx = "smusdx", Ssat = "ssat", Ssat16 = "ssat16",
        Ssax = "ssax", Ssbb = "ssbb", Ssub16 = "ssub16", Ssub8 = "ssub8", Stc = "stc",
        Stc2 = "stc2", Stc2l = "stc2l", Stcl = "stcl", Stl = "stl", Stlb = "stlb", Stlex = "stlex",
        Stlexb = "stlexb", Stlexd = "stlexd", Stlexh = "stlexh", Stlh = "stlh", Stm = "stm",
        Stmdb = "stmdb", Str = "str", Strb = "strb", Strbt = "strbt", Strd = "strd",
        Strex = "strex", Strexb = "strexb", Strexd = "strexd", Strexh = "strexh", Strh = "strh",
        Strht = "strht", Strt = "strt", Sub = "sub", Subw = "subw", Svc = "svc", Sxtab = "sxtab",
        Sxtab16 = "sxtab16", Sxtah = "sxtah", Sxtb = "sxtb", Sxtb16 = "sxtb16", Sxth = "sxth",
        Tbb = "tbb", Tbh = "tbh", Teq = "teq", Tst = "tst", Tt = "tt", Tta = "tta", Ttat = "ttat",
        Ttt = "ttt", Uadd16 = "uadd16", Uadd8 = "uadd8", Uasx = "uasx", Ubfx = "ubfx", Udf = "udf",
        Udiv = "udiv", Uhadd16 = "uhadd16", Uhadd8 = "uhadd8", Uhasx = "uhasx", Uhsax = "uhsax",
        Uhsub16 = "uhsub16", Uhsub8 = "uhsub8", Umaal = "umaal", Umlal = "umlal", Umull = "umull",
        Uqadd16 = "uqadd16", Uqadd8 = "uqadd8", Uqasx = "uqasx", Uqsax = "uqsax",
        Uqsub16 = "uqsub16", Uqsub8 = "uqsub8", Usad8 = "usad8", Usada8 = "usada8", Usat = "usat",
        Usat16 = "usat16", Usax = "usax", Usub16 = "usub16", Usub8 = "usub8", Uxtab = "uxtab",
        Uxtab16 = "uxtab16", Uxtah = "uxtah", Uxtb = "uxtb", Uxtb16 = "uxtb16", Uxth = "uxth",
        Vabs = "vabs", Vadd = "vadd", Vcmp = "vcmp", Vcmpe = "vcmpe", Vcvt = "vcvt",
        Vcvta = "vcvta", Vcvtb = "vcvtb", Vcvtm = "vcvtm", Vcvtn = "vcvtn", Vcvtp = "vcvtp",
        Vcvtr = "vcvtr", Vcvtt = "vcvtt", Vdiv = "vdiv", Vfma = "vfma", Vfms = "vfms",
        Vfnma = "vfnma", Vfnms = "vfnms", Vins = "vins", Vldm = "vldm", Vldmdb = "vldmdb",
        Vldr = "vldr", Vlldm = "vlldm", Vlstm = "vlstm", Vmaxnm = "vmaxnm", Vminnm = "vminnm",
        Vmla = "vmla", Vmls = "vmls", Vmov = "vmov", Vmovx = "vmovx", Vmrs = "vmrs", Vmsr = "vmsr",
        Vmul = "vmul", Vneg = "vneg", Vnmla = "vnmla", Vnmls = "vnmls", Vnmul = "vnmul",
        Vpop = "vpop", Vpush = "vpush", Vrinta = "vrinta", Vrintm = "vrintm", Vrintn = "vrintn",
        Vrintp = "vrintp", Vrintr = "vrintr", Vrintx = "vrintx", Vrintz = "vrintz",
        Vseleq = "vseleq", Vselge = "vselge", Vselgt = "vselgt", Vselvs = "vselvs", Vsqrt = "vsqrt",
        Vstm = "vstm", Vstmdb = "vstmdb", Vstr = "vstr", Vsub = "vsub", Wfe = "wfe", Wfi = "wfi",
        Yield = "yield",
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

impl Data {
    /// The size in bits, or 0 for `None`.
    pub fn bits(self) -> u32 {
        use Data::*;
        match self {
            None => 0,
            B8 | I8 | S8 | U8 | P8 => 8,
            B16 | I16 | S16 | U16 | F16 | P16 => 16,
            B32 | I32 | S32 | U32 | F32 => 32,
            B64 | I64 | S64 | U64 | F64 => 64,
        }
    }

    /// The letter before the size.
    pub(crate) fn letter(self) -> Option<u8> {
        self.keyword()
            .bytes()
            .next()
            .filter(u8::is_ascii_alphabetic)
    }

    /// Whether this may be written where the manual has `general`.
    pub(crate) fn is_a(self, general: Data) -> bool {
        self.bits() == general.bits()
            && match general.letter() {
                None => true,
                Some(b'i') => matches!(self.letter(), Some(b'i' | b's' | b'u')),
                letter => letter == self.letter(),
            }
    }
}
