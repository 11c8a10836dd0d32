//! The names of instructions, and of the data types that follow them after a dot.

use rcc_ir::keywords;

keywords!(
    /// Without a condition, an `s` or a width.
    Mnemonic {
        Adc = "adc", Add = "add", Addw = "addw", And = "and", Asr = "asr", Asrl = "asrl",
        Bfc = "bfc", Bfi = "bfi", Bic = "bic", Bkpt = "bkpt", Blx = "blx", Blxns = "blxns",
        Bx = "bx", Bxns = "bxns", Cdp = "cdp", Cdp2 = "cdp2", Cinc = "cinc", Cinv = "cinv",
        Clrex = "clrex", Clz = "clz", Cmn = "cmn", Cmp = "cmp", Cneg = "cneg", Cps = "cps",
        Cpsid = "cpsid", Cpsie = "cpsie", Csdb = "csdb", Csel = "csel", Cset = "cset",
        Csetm = "csetm", Csinc = "csinc", Csinv = "csinv", Csneg = "csneg", Dbg = "dbg",
        Dls = "dls", Dlstp = "dlstp", Dmb = "dmb", Dsb = "dsb", Eor = "eor", Isb = "isb",
        Lctp = "lctp", Lda = "lda", Ldab = "ldab", Ldaex = "ldaex", Ldaexb = "ldaexb",
        Ldaexd = "ldaexd", Ldaexh = "ldaexh", Ldah = "ldah", Ldc = "ldc", Ldc2 = "ldc2",
        Ldc2l = "ldc2l", Ldcl = "ldcl", Ldm = "ldm", Ldmdb = "ldmdb", Ldr = "ldr", Ldrb = "ldrb",
        Ldrbt = "ldrbt", Ldrd = "ldrd", Ldrex = "ldrex", Ldrexb = "ldrexb", Ldrexd = "ldrexd",
        Ldrexh = "ldrexh", Ldrh = "ldrh", Ldrht = "ldrht", Ldrsb = "ldrsb", Ldrsbt = "ldrsbt",
        Ldrsh = "ldrsh", Ldrsht = "ldrsht", Ldrt = "ldrt", Lsl = "lsl", Lsll = "lsll", Lsr = "lsr",
        Lsrl = "lsrl", Mcr = "mcr", Mcr2 = "mcr2", Mcrr = "mcrr", Mcrr2 = "mcrr2", Mla = "mla",
        Mls = "mls", Mov = "mov", Movt = "movt", Movw = "movw", Mrc = "mrc", Mrc2 = "mrc2",
        Mrrc = "mrrc", Mrrc2 = "mrrc2", Mrs = "mrs", Msr = "msr", Mul = "mul", Mvn = "mvn",
        Nop = "nop", Orn = "orn", Orr = "orr", Pkhbt = "pkhbt", Pkhtb = "pkhtb", Pld = "pld",
        Pldw = "pldw", Pli = "pli", Pop = "pop", Pssbb = "pssbb", Push = "push", Qadd = "qadd",
        Qadd16 = "qadd16", Qadd8 = "qadd8", Qasx = "qasx", Qdadd = "qdadd", Qdsub = "qdsub",
        Qsax = "qsax", Qsub = "qsub", Qsub16 = "qsub16", Qsub8 = "qsub8", Rbit = "rbit",
        Rev = "rev", Rev16 = "rev16", Revsh = "revsh", Ror = "ror", Rrx = "rrx", Rsb = "rsb",
        Sadd16 = "sadd16", Sadd8 = "sadd8", Sasx = "sasx", Sbc = "sbc", Sbfx = "sbfx",
        Sdiv = "sdiv", Sel = "sel", Sev = "sev", Sg = "sg", Shadd16 = "shadd16", Shadd8 = "shadd8",
        Shasx = "shasx", Shsax = "shsax", Shsub16 = "shsub16", Shsub8 = "shsub8", Smlabb = "smlabb",
        Smlabt = "smlabt", Smlad = "smlad", Smladx = "smladx", Smlal = "smlal", Smlalbb = "smlalbb",
        Smlalbt = "smlalbt", Smlald = "smlald", Smlaldx = "smlaldx", Smlaltb = "smlaltb",
        Smlaltt = "smlaltt", Smlatb = "smlatb", Smlatt = "smlatt", Smlawb = "smlawb",
        Smlawt = "smlawt", Smlsd = "smlsd", Smlsdx = "smlsdx", Smlsld = "smlsld",
        Smlsldx = "smlsldx", Smmla = "smmla", Smmlar = "smmlar", Smmls = "smmls", Smmlsr = "smmlsr",
        Smmul = "smmul", Smmulr = "smmulr", Smuad = "smuad", Smuadx = "smuadx", Smulbb = "smulbb",
        Smulbt = "smulbt", Smull = "smull", Smultb = "smultb", Smultt = "smultt", Smulwb = "smulwb",
        Smulwt = "smulwt", Smusd = "smusd", Smusdx = "smusdx", Sqrshr = "sqrshr",
        Sqrshrl = "sqrshrl", Sqshl = "sqshl", Sqshll = "sqshll", Srshr = "srshr", Srshrl = "srshrl",
        Ssat = "ssat", Ssat16 = "ssat16", Ssax = "ssax", Ssbb = "ssbb", Ssub16 = "ssub16",
        Ssub8 = "ssub8", Stc = "stc", Stc2 = "stc2", Stc2l = "stc2l", Stcl = "stcl", Stl = "stl",
        Stlb = "stlb", Stlex = "stlex", Stlexb = "stlexb", Stlexd = "stlexd", Stlexh = "stlexh",
        Stlh = "stlh", Stm = "stm", Stmdb = "stmdb", Str = "str", Strb = "strb", Strbt = "strbt",
        Strd = "strd", Strex = "strex", Strexb = "strexb", Strexd = "strexd", Strexh = "strexh",
        Strh = "strh", Strht = "strht", Strt = "strt", Sub = "sub", Subw = "subw", Svc = "svc",
        Sxtab = "sxtab", Sxtab16 = "sxtab16", Sxtah = "sxtah", Sxtb = "sxtb", Sxtb16 = "sxtb16",
        Sxth = "sxth", Tbb = "tbb", Tbh = "tbh", Teq = "teq", Tst = "tst", Tt = "tt", Tta = "tta",
        Ttat = "ttat", Ttt = "ttt", Uadd16 = "uadd16", Uadd8 = "uadd8", Uasx = "uasx",
        Ubfx = "ubfx", Udf = "udf", Udiv = "udiv", Uhadd16 = "uhadd16", Uhadd8 = "uhadd8",
        Uhasx = "uhasx", Uhsax = "uhsax", Uhsub16 = "uhsub16", Uhsub8 = "uhsub8", Umaal = "umaal",
        Umlal = "umlal", Umull = "umull", Uqadd16 = "uqadd16", Uqadd8 = "uqadd8", Uqasx = "uqasx",
        Uqrshl = "uqrshl", Uqrshll = "uqrshll", Uqsax = "uqsax", Uqshl = "uqshl", Uqshll = "uqshll",
        Uqsub16 = "uqsub16", Uqsub8 = "uqsub8", Urshr = "urshr", Urshrl = "urshrl", Usad8 = "usad8",
        Usada8 = "usada8", Usat = "usat", Usat16 = "usat16", Usax = "usax", Usub16 = "usub16",
        Usub8 = "usub8", Uxtab = "uxtab", Uxtab16 = "uxtab16", Uxtah = "uxtah", Uxtb = "uxtb",
        Uxtb16 = "uxtb16", Uxth = "uxth", Vabav = "vabav", Vabd = "vabd", Vabs = "vabs",
        Vadc = "vadc", Vadci = "vadci", Vadd = "vadd", Vaddlv = "vaddlv", Vaddlva = "vaddlva",
        Vaddv = "vaddv", Vaddva = "vaddva", Vand = "vand", Vbic = "vbic", Vbrsr = "vbrsr",
        Vcadd = "vcadd", Vcls = "vcls", Vclz = "vclz", Vcmla = "vcmla", Vcmp = "vcmp",
        Vcmpe = "vcmpe", Vcmul = "vcmul", Vctp = "vctp", Vcvt = "vcvt", Vcvta = "vcvta",
        Vcvtb = "vcvtb", Vcvtm = "vcvtm", Vcvtn = "vcvtn", Vcvtp = "vcvtp", Vcvtr = "vcvtr",
        Vcvtt = "vcvtt", Vddup = "vddup", Vdiv = "vdiv", Vdup = "vdup", Vdwdup = "vdwdup",
        Veor = "veor", Vfma = "vfma", Vfmas = "vfmas", Vfms = "vfms", Vfnma = "vfnma",
        Vfnms = "vfnms", Vhadd = "vhadd", Vhcadd = "vhcadd", Vhsub = "vhsub", Vidup = "vidup",
        Vins = "vins", Viwdup = "viwdup", Vld20 = "vld20", Vld21 = "vld21", Vld40 = "vld40",
        Vld41 = "vld41", Vld42 = "vld42", Vld43 = "vld43", Vldm = "vldm", Vldmdb = "vldmdb",
        Vldr = "vldr", Vldrb = "vldrb", Vldrd = "vldrd", Vldrh = "vldrh", Vldrw = "vldrw",
        Vlldm = "vlldm", Vlstm = "vlstm", Vmax = "vmax", Vmaxa = "vmaxa", Vmaxav = "vmaxav",
        Vmaxnm = "vmaxnm", Vmaxnma = "vmaxnma", Vmaxnmav = "vmaxnmav", Vmaxnmv = "vmaxnmv",
        Vmaxv = "vmaxv", Vmin = "vmin", Vmina = "vmina", Vminav = "vminav", Vminnm = "vminnm",
        Vminnma = "vminnma", Vminnmav = "vminnmav", Vminnmv = "vminnmv", Vminv = "vminv",
        Vmla = "vmla", Vmladav = "vmladav", Vmladava = "vmladava", Vmladavax = "vmladavax",
        Vmladavx = "vmladavx", Vmlaldav = "vmlaldav", Vmlaldava = "vmlaldava",
        Vmlaldavax = "vmlaldavax", Vmlaldavx = "vmlaldavx", Vmlalv = "vmlalv", Vmlalva = "vmlalva",
        Vmlas = "vmlas", Vmlav = "vmlav", Vmlava = "vmlava", Vmls = "vmls", Vmlsdav = "vmlsdav",
        Vmlsdava = "vmlsdava", Vmlsdavax = "vmlsdavax", Vmlsdavx = "vmlsdavx",
        Vmlsldav = "vmlsldav", Vmlsldava = "vmlsldava", Vmlsldavax = "vmlsldavax",
        Vmlsldavx = "vmlsldavx", Vmov = "vmov", Vmovlb = "vmovlb", Vmovlt = "vmovlt",
        Vmovnb = "vmovnb", Vmovnt = "vmovnt", Vmovx = "vmovx", Vmrs = "vmrs", Vmsr = "vmsr",
        Vmul = "vmul", Vmulh = "vmulh", Vmullb = "vmullb", Vmullt = "vmullt", Vmvn = "vmvn",
        Vneg = "vneg", Vnmla = "vnmla", Vnmls = "vnmls", Vnmul = "vnmul", Vorn = "vorn",
        Vorr = "vorr", Vpnot = "vpnot", Vpop = "vpop", Vpsel = "vpsel", Vpush = "vpush",
        Vqabs = "vqabs", Vqadd = "vqadd", Vqdmladh = "vqdmladh", Vqdmladhx = "vqdmladhx",
        Vqdmlah = "vqdmlah", Vqdmlash = "vqdmlash", Vqdmlsdh = "vqdmlsdh", Vqdmlsdhx = "vqdmlsdhx",
        Vqdmulh = "vqdmulh", Vqdmullb = "vqdmullb", Vqdmullt = "vqdmullt", Vqmovnb = "vqmovnb",
        Vqmovnt = "vqmovnt", Vqmovunb = "vqmovunb", Vqmovunt = "vqmovunt", Vqneg = "vqneg",
        Vqrdmladh = "vqrdmladh", Vqrdmladhx = "vqrdmladhx", Vqrdmlah = "vqrdmlah",
        Vqrdmlash = "vqrdmlash", Vqrdmlsdh = "vqrdmlsdh", Vqrdmlsdhx = "vqrdmlsdhx",
        Vqrdmulh = "vqrdmulh", Vqrshl = "vqrshl", Vqrshrnb = "vqrshrnb", Vqrshrnt = "vqrshrnt",
        Vqrshrunb = "vqrshrunb", Vqrshrunt = "vqrshrunt", Vqshl = "vqshl", Vqshlu = "vqshlu",
        Vqshrnb = "vqshrnb", Vqshrnt = "vqshrnt", Vqshrunb = "vqshrunb", Vqshrunt = "vqshrunt",
        Vqsub = "vqsub", Vrev16 = "vrev16", Vrev32 = "vrev32", Vrev64 = "vrev64", Vrhadd = "vrhadd",
        Vrinta = "vrinta", Vrintm = "vrintm", Vrintn = "vrintn", Vrintp = "vrintp",
        Vrintr = "vrintr", Vrintx = "vrintx", Vrintz = "vrintz", Vrmlaldavh = "vrmlaldavh",
        Vrmlaldavha = "vrmlaldavha", Vrmlaldavhax = "vrmlaldavhax", Vrmlaldavhx = "vrmlaldavhx",
        Vrmlalvh = "vrmlalvh", Vrmlalvha = "vrmlalvha", Vrmlsldavh = "vrmlsldavh",
        Vrmlsldavha = "vrmlsldavha", Vrmlsldavhax = "vrmlsldavhax", Vrmlsldavhx = "vrmlsldavhx",
        Vrmulh = "vrmulh", Vrshl = "vrshl", Vrshr = "vrshr", Vrshrnb = "vrshrnb",
        Vrshrnt = "vrshrnt", Vsbc = "vsbc", Vsbci = "vsbci", Vseleq = "vseleq", Vselge = "vselge",
        Vselgt = "vselgt", Vselvs = "vselvs", Vshl = "vshl", Vshlc = "vshlc", Vshllb = "vshllb",
        Vshllt = "vshllt", Vshr = "vshr", Vshrnb = "vshrnb", Vshrnt = "vshrnt", Vsli = "vsli",
        Vsqrt = "vsqrt", Vsri = "vsri", Vst20 = "vst20", Vst21 = "vst21", Vst40 = "vst40",
        Vst41 = "vst41", Vst42 = "vst42", Vst43 = "vst43", Vstm = "vstm", Vstmdb = "vstmdb",
        Vstr = "vstr", Vstrb = "vstrb", Vstrd = "vstrd", Vstrh = "vstrh", Vstrw = "vstrw",
        Vsub = "vsub", Wfe = "wfe", Wfi = "wfi", Yield = "yield",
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
