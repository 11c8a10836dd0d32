//! The intrinsics that are one instruction, by their names without instruction set and width.

use iced_x86::{Code, ConditionCode};

macro_rules! rows {
    ($($name:literal $($letters:literal)? $code:ident)*) => {
        &[$(($name, Code::$code $(, $letters)?)),*]
    };
}

/// A letter for each argument:
///
/// - `v`: a vector or float; `x`: one that the instruction takes first; `u`: one that it takes twice;
/// - `g`: an integer in a register; `i`: an immediate;
/// - `k`: a mask; `p`: the lanes for where that is off; `f`: a mask to clear the result outside of;
/// - `r`: a rounding mode; `s`: whether to suppress exceptions. Narrow forms leave these out.
pub const INSTRUCTIONS: &[(&str, Code, &str)] = rows! {
    // Floats.
    "add.ps" "vvr" Addps_xmm_xmmm128
    "sub.ps" "vvr" Subps_xmm_xmmm128
    "mul.ps" "vvr" Mulps_xmm_xmmm128
    "div.ps" "vvr" Divps_xmm_xmmm128
    "min.ps" "vvs" Minps_xmm_xmmm128
    "max.ps" "vvs" Maxps_xmm_xmmm128
    "sqrt.ps" "vr" Sqrtps_xmm_xmmm128
    "cmp.ps" "vvi" Cmpps_xmm_xmmm128_imm8
    "round.ps" "vi" Roundps_xmm_xmmm128_imm8
    "addsub.ps" "vv" Addsubps_xmm_xmmm128
    "hadd.ps" "vv" Haddps_xmm_xmmm128
    "hsub.ps" "vv" Hsubps_xmm_xmmm128
    "dpps" "vvi" Dpps_xmm_xmmm128_imm8
    "vfmaddsub.ps" "vvvr" VEX_Vfmaddsub213ps_xmm_xmm_xmmm128
    "vfmadd.ps" "vvvr" VEX_Vfmadd213ps_xmm_xmm_xmmm128
    "add.pd" "vvr" Addpd_xmm_xmmm128
    "sub.pd" "vvr" Subpd_xmm_xmmm128
    "mul.pd" "vvr" Mulpd_xmm_xmmm128
    "div.pd" "vvr" Divpd_xmm_xmmm128
    "min.pd" "vvs" Minpd_xmm_xmmm128
    "max.pd" "vvs" Maxpd_xmm_xmmm128
    "sqrt.pd" "vr" Sqrtpd_xmm_xmmm128
    "cmp.pd" "vvi" Cmppd_xmm_xmmm128_imm8
    "round.pd" "vi" Roundpd_xmm_xmmm128_imm8
    "addsub.pd" "vv" Addsubpd_xmm_xmmm128
    "hadd.pd" "vv" Haddpd_xmm_xmmm128
    "hsub.pd" "vv" Hsubpd_xmm_xmmm128
    "dppd" "vvi" Dppd_xmm_xmmm128_imm8
    "vfmaddsub.pd" "vvvr" VEX_Vfmaddsub213pd_xmm_xmm_xmmm128
    "vfmadd.pd" "vvvr" VEX_Vfmadd213pd_xmm_xmm_xmmm128
    "min.ss" "vv" Minss_xmm_xmmm32
    "max.ss" "vv" Maxss_xmm_xmmm32
    "cmp.ss" "vvi" Cmpss_xmm_xmmm32_imm8
    "round.ss" "vvi" Roundss_xmm_xmmm32_imm8
    "min.sd" "vv" Minsd_xmm_xmmm64
    "max.sd" "vv" Maxsd_xmm_xmmm64
    "cmp.sd" "vvi" Cmpsd_xmm_xmmm64_imm8
    "round.sd" "vvi" Roundsd_xmm_xmmm64_imm8
    "vfmadd.f32" "vvvr" VEX_Vfmadd213ss_xmm_xmm_xmmm32
    "vfmadd.f64" "vvvr" VEX_Vfmadd213sd_xmm_xmm_xmmm64
    "dp.ps" "vvi" Dpps_xmm_xmmm128_imm8
    "insertps" "vvi" Insertps_xmm_xmmm32_imm8
    "rcp.ps" "v" Rcpps_xmm_xmmm128
    "rcp.ss" "u" Rcpss_xmm_xmmm32
    "rsqrt.ps" "v" Rsqrtps_xmm_xmmm128
    "rsqrt.ss" "u" Rsqrtss_xmm_xmmm32

    // Floats with AVX-512.
    "rcp14.ps" "vpk" EVEX_Vrcp14ps_xmm_k1z_xmmm128b32
    "rsqrt14.ps" "vpk" EVEX_Vrsqrt14ps_xmm_k1z_xmmm128b32
    "mask.getexp.ps" "vpks" EVEX_Vgetexpps_xmm_k1z_xmmm128b32
    "mask.scalef.ps" "vvpkr" EVEX_Vscalefps_xmm_k1z_xmm_xmmm128b32
    "mask.cmp.ps" "vvifs" EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8
    "mask.getmant.ps" "vipks" EVEX_Vgetmantps_xmm_k1z_xmmm128b32_imm8
    "mask.rndscale.ps" "vipks" EVEX_Vrndscaleps_xmm_k1z_xmmm128b32_imm8
    "mask.reduce.ps" "vipks" EVEX_Vreduceps_xmm_k1z_xmmm128b32_imm8
    "mask.range.ps" "vvipks" EVEX_Vrangeps_xmm_k1z_xmm_xmmm128b32_imm8
    "rcp14.pd" "vpk" EVEX_Vrcp14pd_xmm_k1z_xmmm128b64
    "rsqrt14.pd" "vpk" EVEX_Vrsqrt14pd_xmm_k1z_xmmm128b64
    "mask.getexp.pd" "vpks" EVEX_Vgetexppd_xmm_k1z_xmmm128b64
    "mask.scalef.pd" "vvpkr" EVEX_Vscalefpd_xmm_k1z_xmm_xmmm128b64
    "mask.cmp.pd" "vvifs" EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8
    "mask.getmant.pd" "vipks" EVEX_Vgetmantpd_xmm_k1z_xmmm128b64_imm8
    "mask.rndscale.pd" "vipks" EVEX_Vrndscalepd_xmm_k1z_xmmm128b64_imm8
    "mask.reduce.pd" "vipks" EVEX_Vreducepd_xmm_k1z_xmmm128b64_imm8
    "mask.range.pd" "vvipks" EVEX_Vrangepd_xmm_k1z_xmm_xmmm128b64_imm8
    "rcp14.ss" "vvpk" EVEX_Vrcp14ss_xmm_k1z_xmm_xmmm32
    "rsqrt14.ss" "vvpk" EVEX_Vrsqrt14ss_xmm_k1z_xmm_xmmm32
    "mask.getexp.ss" "vvpks" EVEX_Vgetexpss_xmm_k1z_xmm_xmmm32_sae
    "mask.scalef.ss" "vvpkr" EVEX_Vscalefss_xmm_k1z_xmm_xmmm32_er
    "mask.cmp.ss" "vvifs" EVEX_Vcmpss_kr_k1_xmm_xmmm32_imm8_sae
    "mask.getmant.ss" "vvipks" EVEX_Vgetmantss_xmm_k1z_xmm_xmmm32_imm8_sae
    "mask.rndscale.ss" "vvpkis" EVEX_Vrndscaless_xmm_k1z_xmm_xmmm32_imm8_sae
    "mask.reduce.ss" "vvpkis" EVEX_Vreducess_xmm_k1z_xmm_xmmm32_imm8_sae
    "mask.range.ss" "vvpkis" EVEX_Vrangess_xmm_k1z_xmm_xmmm32_imm8_sae
    "rcp14.sd" "vvpk" EVEX_Vrcp14sd_xmm_k1z_xmm_xmmm64
    "rsqrt14.sd" "vvpk" EVEX_Vrsqrt14sd_xmm_k1z_xmm_xmmm64
    "mask.getexp.sd" "vvpks" EVEX_Vgetexpsd_xmm_k1z_xmm_xmmm64_sae
    "mask.scalef.sd" "vvpkr" EVEX_Vscalefsd_xmm_k1z_xmm_xmmm64_er
    "mask.cmp.sd" "vvifs" EVEX_Vcmpsd_kr_k1_xmm_xmmm64_imm8_sae
    "mask.getmant.sd" "vvipks" EVEX_Vgetmantsd_xmm_k1z_xmm_xmmm64_imm8_sae
    "mask.rndscale.sd" "vvpkis" EVEX_Vrndscalesd_xmm_k1z_xmm_xmmm64_imm8_sae
    "mask.reduce.sd" "vvpkis" EVEX_Vreducesd_xmm_k1z_xmm_xmmm64_imm8_sae
    "mask.range.sd" "vvpkis" EVEX_Vrangesd_xmm_k1z_xmm_xmmm64_imm8_sae
    "fpclass.ps" "vi" EVEX_Vfpclassps_kr_k1_xmmm128b32_imm8
    "fpclass.pd" "vi" EVEX_Vfpclasspd_kr_k1_xmmm128b64_imm8
    "mask.fpclass.ss" "vif" EVEX_Vfpclassss_kr_k1_xmmm32_imm8
    "mask.sqrt.ss" "vvpkr" Sqrtss_xmm_xmmm32
    "mask.add.ss.round" "vvpkr" Addss_xmm_xmmm32
    "mask.sub.ss.round" "vvpkr" Subss_xmm_xmmm32
    "mask.mul.ss.round" "vvpkr" Mulss_xmm_xmmm32
    "mask.div.ss.round" "vvpkr" Divss_xmm_xmmm32
    "mask.min.ss.round" "vvpks" Minss_xmm_xmmm32
    "mask.max.ss.round" "vvpks" Maxss_xmm_xmmm32
    "mask.fpclass.sd" "vif" EVEX_Vfpclasssd_kr_k1_xmmm64_imm8
    "mask.sqrt.sd" "vvpkr" Sqrtsd_xmm_xmmm64
    "mask.add.sd.round" "vvpkr" Addsd_xmm_xmmm64
    "mask.sub.sd.round" "vvpkr" Subsd_xmm_xmmm64
    "mask.mul.sd.round" "vvpkr" Mulsd_xmm_xmmm64
    "mask.div.sd.round" "vvpkr" Divsd_xmm_xmmm64
    "mask.min.sd.round" "vvpks" Minsd_xmm_xmmm64
    "mask.max.sd.round" "vvpks" Maxsd_xmm_xmmm64

    // Conversions.
    "cvtps2dq" "v" Cvtps2dq_xmm_xmmm128
    "cvttps2dq" "v" Cvttps2dq_xmm_xmmm128
    "cvtpd2dq" "v" Cvtpd2dq_xmm_xmmm128
    "cvttpd2dq" "v" Cvttpd2dq_xmm_xmmm128
    "cvtpd2ps" "v" Cvtpd2ps_xmm_xmmm128
    "cvt.ps2dq" "v" Cvtps2dq_xmm_xmmm128
    "cvtt.ps2dq" "v" Cvttps2dq_xmm_xmmm128
    "cvt.pd2dq" "v" Cvtpd2dq_xmm_xmmm128
    "cvtt.pd2dq" "v" Cvttpd2dq_xmm_xmmm128
    "cvt.pd2.ps" "v" Cvtpd2ps_xmm_xmmm128
    "cvtsd2ss" "vv" Cvtsd2ss_xmm_xmmm64
    "vcvtps2ph" "vi" VEX_Vcvtps2ph_xmmm64_xmm_imm8
    "mask.vcvtps2ph" "vipk" VEX_Vcvtps2ph_xmmm64_xmm_imm8
    "mask.vcvtph2ps" "vpks" VEX_Vcvtph2ps_xmm_xmmm64
    "cvtss2si" "v" Cvtss2si_r32_xmmm32
    "cvtss2si64" "v" Cvtss2si_r64_xmmm32
    "cvttss2si" "vs" Cvttss2si_r32_xmmm32
    "cvttss2si64" "vs" Cvttss2si_r64_xmmm32
    "vcvtss2si32" "vr" Cvtss2si_r32_xmmm32
    "vcvtss2si64" "vr" Cvtss2si_r64_xmmm32
    "cvttss2usi" "vs" EVEX_Vcvttss2usi_r32_xmmm32_sae
    "cvttss2usi64" "vs" EVEX_Vcvttss2usi_r64_xmmm32_sae
    "vcvtss2usi32" "vr" EVEX_Vcvtss2usi_r32_xmmm32_er
    "vcvtss2usi64" "vr" EVEX_Vcvtss2usi_r64_xmmm32_er
    "cvtsd2si" "v" Cvtsd2si_r32_xmmm64
    "cvtsd2si64" "v" Cvtsd2si_r64_xmmm64
    "cvttsd2si" "vs" Cvttsd2si_r32_xmmm64
    "cvttsd2si64" "vs" Cvttsd2si_r64_xmmm64
    "vcvtsd2si32" "vr" Cvtsd2si_r32_xmmm64
    "vcvtsd2si64" "vr" Cvtsd2si_r64_xmmm64
    "cvttsd2usi" "vs" EVEX_Vcvttsd2usi_r32_xmmm64_sae
    "cvttsd2usi64" "vs" EVEX_Vcvttsd2usi_r64_xmmm64_sae
    "vcvtsd2usi32" "vr" EVEX_Vcvtsd2usi_r32_xmmm64_er
    "vcvtsd2usi64" "vr" EVEX_Vcvtsd2usi_r64_xmmm64_er
    "cvtsi2ss32" "vgr" Cvtsi2ss_xmm_rm32
    "cvtsi2ss64" "vgr" Cvtsi2ss_xmm_rm64
    "cvtsi2sd64" "vgr" Cvtsi2sd_xmm_rm64
    "cvtusi2ss" "vgr" EVEX_Vcvtusi2ss_xmm_xmm_rm32_er
    "cvtusi642ss" "vgr" EVEX_Vcvtusi2ss_xmm_xmm_rm64_er
    "cvtusi642sd" "vgr" EVEX_Vcvtusi2sd_xmm_xmm_rm64_er
    "mask.cvtps2dq" "vpkr" Cvtps2dq_xmm_xmmm128
    "mask.cvtps2udq" "vpkr" EVEX_Vcvtps2udq_xmm_k1z_xmmm128b32
    "mask.cvtps2qq" "vpkr" EVEX_Vcvtps2qq_xmm_k1z_xmmm64b32
    "mask.cvtps2uqq" "vpkr" EVEX_Vcvtps2uqq_xmm_k1z_xmmm64b32
    "mask.cvttps2dq" "vpks" Cvttps2dq_xmm_xmmm128
    "mask.cvttps2udq" "vpks" EVEX_Vcvttps2udq_xmm_k1z_xmmm128b32
    "mask.cvttps2qq" "vpks" EVEX_Vcvttps2qq_xmm_k1z_xmmm64b32
    "mask.cvttps2uqq" "vpks" EVEX_Vcvttps2uqq_xmm_k1z_xmmm64b32
    "mask.cvtpd2dq" "vpkr" Cvtpd2dq_xmm_xmmm128
    "mask.cvtpd2udq" "vpkr" EVEX_Vcvtpd2udq_xmm_k1z_xmmm128b64
    "mask.cvtpd2qq" "vpkr" EVEX_Vcvtpd2qq_xmm_k1z_xmmm128b64
    "mask.cvtpd2uqq" "vpkr" EVEX_Vcvtpd2uqq_xmm_k1z_xmmm128b64
    "mask.cvttpd2dq" "vpks" Cvttpd2dq_xmm_xmmm128
    "mask.cvttpd2udq" "vpks" EVEX_Vcvttpd2udq_xmm_k1z_xmmm128b64
    "mask.cvttpd2qq" "vpks" EVEX_Vcvttpd2qq_xmm_k1z_xmmm128b64
    "mask.cvttpd2uqq" "vpks" EVEX_Vcvttpd2uqq_xmm_k1z_xmmm128b64
    "mask.cvtpd2ps" "vpkr" Cvtpd2ps_xmm_xmmm128
    "mask.cvtps2pd" "vpks" Cvtps2pd_xmm_xmmm64
    "mask.cvtqq2ps" "vpk" EVEX_Vcvtqq2ps_xmm_k1z_xmmm128b64
    "mask.cvtuqq2ps" "vpk" EVEX_Vcvtuqq2ps_xmm_k1z_xmmm128b64
    "mask.cvtsd2ss.round" "vvpkr" Cvtsd2ss_xmm_xmmm64
    "mask.cvtss2sd.round" "vvpks" Cvtss2sd_xmm_xmmm32
    "mask.pmov.wb" "vpk" EVEX_Vpmovwb_xmmm64_k1z_xmm
    "mask.pmov.db" "vpk" EVEX_Vpmovdb_xmmm32_k1z_xmm
    "mask.pmov.dw" "vpk" EVEX_Vpmovdw_xmmm64_k1z_xmm
    "mask.pmov.qb" "vpk" EVEX_Vpmovqb_xmmm16_k1z_xmm
    "mask.pmov.qw" "vpk" EVEX_Vpmovqw_xmmm32_k1z_xmm
    "mask.pmov.qd" "vpk" EVEX_Vpmovqd_xmmm64_k1z_xmm
    "mask.pmovs.wb" "vpk" EVEX_Vpmovswb_xmmm64_k1z_xmm
    "mask.pmovs.db" "vpk" EVEX_Vpmovsdb_xmmm32_k1z_xmm
    "mask.pmovs.dw" "vpk" EVEX_Vpmovsdw_xmmm64_k1z_xmm
    "mask.pmovs.qb" "vpk" EVEX_Vpmovsqb_xmmm16_k1z_xmm
    "mask.pmovs.qw" "vpk" EVEX_Vpmovsqw_xmmm32_k1z_xmm
    "mask.pmovs.qd" "vpk" EVEX_Vpmovsqd_xmmm64_k1z_xmm
    "mask.pmovus.wb" "vpk" EVEX_Vpmovuswb_xmmm64_k1z_xmm
    "mask.pmovus.db" "vpk" EVEX_Vpmovusdb_xmmm32_k1z_xmm
    "mask.pmovus.dw" "vpk" EVEX_Vpmovusdw_xmmm64_k1z_xmm
    "mask.pmovus.qb" "vpk" EVEX_Vpmovusqb_xmmm16_k1z_xmm
    "mask.pmovus.qw" "vpk" EVEX_Vpmovusqw_xmmm32_k1z_xmm
    "mask.pmovus.qd" "vpk" EVEX_Vpmovusqd_xmmm64_k1z_xmm

    // Integer vectors.
    "packsswb" "vv" Packsswb_xmm_xmmm128
    "packssdw" "vv" Packssdw_xmm_xmmm128
    "packuswb" "vv" Packuswb_xmm_xmmm128
    "packusdw" "vv" Packusdw_xmm_xmmm128
    "pavg.b" "vv" Pavgb_xmm_xmmm128
    "pavg.w" "vv" Pavgw_xmm_xmmm128
    "pmulh.w" "vv" Pmulhw_xmm_xmmm128
    "pmulhu.w" "vv" Pmulhuw_xmm_xmmm128
    "pmul.hr.sw" "vv" Pmulhrsw_xmm_xmmm128
    "pmadd.wd" "vv" Pmaddwd_xmm_xmmm128
    "pmadd.ub.sw" "vv" Pmaddubsw_xmm_xmmm128
    "pmaddw.d" "vv" Pmaddwd_xmm_xmmm128
    "pmaddubs.w" "vv" Pmaddubsw_xmm_xmmm128
    "psad.bw" "vv" Psadbw_xmm_xmmm128
    "psign.b" "vv" Psignb_xmm_xmmm128
    "psign.w" "vv" Psignw_xmm_xmmm128
    "psign.d" "vv" Psignd_xmm_xmmm128
    "phadd.w" "vv" Phaddw_xmm_xmmm128
    "phadd.d" "vv" Phaddd_xmm_xmmm128
    "phadd.sw" "vv" Phaddsw_xmm_xmmm128
    "phsub.w" "vv" Phsubw_xmm_xmmm128
    "phsub.d" "vv" Phsubd_xmm_xmmm128
    "phsub.sw" "vv" Phsubsw_xmm_xmmm128
    "pmultishift.qb" "vv" EVEX_Vpmultishiftqb_xmm_k1z_xmm_xmmm128b64
    "phminposuw" "v" Phminposuw_xmm_xmmm128
    "mpsadbw" "vvi" Mpsadbw_xmm_xmmm128_imm8
    "dbpsadbw" "vvi" EVEX_Vdbpsadbw_xmm_k1z_xmm_xmmm128_imm8
    "vpshufbitqmb" "vv" EVEX_Vpshufbitqmb_kr_k1_xmm_xmmm128
    "psll.w" "vv" Psllw_xmm_xmmm128
    "psllv.w" "vv" EVEX_Vpsllvw_xmm_k1z_xmm_xmmm128
    "psll.d" "vv" Pslld_xmm_xmmm128
    "psllv.d" "vv" VEX_Vpsllvd_xmm_xmm_xmmm128
    "psll.q" "vv" Psllq_xmm_xmmm128
    "psllv.q" "vv" VEX_Vpsllvq_xmm_xmm_xmmm128
    "psrl.w" "vv" Psrlw_xmm_xmmm128
    "psrlv.w" "vv" EVEX_Vpsrlvw_xmm_k1z_xmm_xmmm128
    "psrl.d" "vv" Psrld_xmm_xmmm128
    "psrlv.d" "vv" VEX_Vpsrlvd_xmm_xmm_xmmm128
    "psrl.q" "vv" Psrlq_xmm_xmmm128
    "psrlv.q" "vv" VEX_Vpsrlvq_xmm_xmm_xmmm128
    "psra.w" "vv" Psraw_xmm_xmmm128
    "psrav.w" "vv" EVEX_Vpsravw_xmm_k1z_xmm_xmmm128
    "psra.d" "vv" Psrad_xmm_xmmm128
    "psrav.d" "vv" VEX_Vpsravd_xmm_xmm_xmmm128
    "psra.q" "vv" EVEX_Vpsraq_xmm_k1z_xmm_xmmm128
    "psrav.q" "vv" EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64
    "pternlog.d" "vvvi" EVEX_Vpternlogd_xmm_k1z_xmm_xmmm128b32_imm8
    "conflict.d" "v" EVEX_Vpconflictd_xmm_k1z_xmmm128b32
    "pternlog.q" "vvvi" EVEX_Vpternlogq_xmm_k1z_xmm_xmmm128b64_imm8
    "conflict.q" "v" EVEX_Vpconflictq_xmm_k1z_xmmm128b64
    "vpdpbusd" "vvv" EVEX_Vpdpbusd_xmm_k1z_xmm_xmmm128b32
    "vpdpbusds" "vvv" EVEX_Vpdpbusds_xmm_k1z_xmm_xmmm128b32
    "vpdpwssd" "vvv" EVEX_Vpdpwssd_xmm_k1z_xmm_xmmm128b32
    "vpdpwssds" "vvv" EVEX_Vpdpwssds_xmm_k1z_xmm_xmmm128b32
    "vpmadd52l.uq" "vvv" EVEX_Vpmadd52luq_xmm_k1z_xmm_xmmm128b64
    "vpmadd52h.uq" "vvv" EVEX_Vpmadd52huq_xmm_k1z_xmm_xmmm128b64

    // Shuffles.
    "pshuf.b" "vv" Pshufb_xmm_xmmm128
    "permd" "vx" VEX_Vpermd_ymm_ymm_ymmm256
    "permps" "vx" VEX_Vpermps_ymm_ymm_ymmm256
    "vpermilvar.ps" "vv" VEX_Vpermilps_xmm_xmm_xmmm128
    "vpermilvar.pd" "vv" VEX_Vpermilpd_xmm_xmm_xmmm128
    "permvar.qi" "vx" EVEX_Vpermb_xmm_k1z_xmm_xmmm128
    "permvar.hi" "vx" EVEX_Vpermw_xmm_k1z_xmm_xmmm128
    "permvar.si" "vx" VEX_Vpermd_ymm_ymm_ymmm256
    "permvar.di" "vx" EVEX_Vpermq_ymm_k1z_ymm_ymmm256b64
    "permvar.sf" "vx" VEX_Vpermps_ymm_ymm_ymmm256
    "permvar.df" "vx" EVEX_Vpermpd_ymm_k1z_ymm_ymmm256b64
    "vpermi2var.qi" "vvv" EVEX_Vpermt2b_xmm_k1z_xmm_xmmm128
    "vpermi2var.hi" "vvv" EVEX_Vpermt2w_xmm_k1z_xmm_xmmm128
    "vpermi2var.d" "vvv" EVEX_Vpermt2d_xmm_k1z_xmm_xmmm128b32
    "vpermi2var.q" "vvv" EVEX_Vpermt2q_xmm_k1z_xmm_xmmm128b64
    "vpermi2var.ps" "vvv" EVEX_Vpermt2ps_xmm_k1z_xmm_xmmm128b32
    "vpermi2var.pd" "vvv" EVEX_Vpermt2pd_xmm_k1z_xmm_xmmm128b64

    // Ciphers and checksums.
    "aesenc" "vv" Aesenc_xmm_xmmm128
    "aesenclast" "vv" Aesenclast_xmm_xmmm128
    "aesdec" "vv" Aesdec_xmm_xmmm128
    "aesdeclast" "vv" Aesdeclast_xmm_xmmm128
    "sha1msg1" "vv" Sha1msg1_xmm_xmmm128
    "sha1msg2" "vv" Sha1msg2_xmm_xmmm128
    "sha1nexte" "vv" Sha1nexte_xmm_xmmm128
    "sha256msg1" "vv" Sha256msg1_xmm_xmmm128
    "sha256msg2" "vv" Sha256msg2_xmm_xmmm128
    "aesimc" "v" Aesimc_xmm_xmmm128
    "aeskeygenassist" "vi" Aeskeygenassist_xmm_xmmm128_imm8
    "sha1rnds4" "vvi" Sha1rnds4_xmm_xmmm128_imm8
    "pclmulqdq" "vvi" Pclmulqdq_xmm_xmmm128_imm8
    "vgf2p8mulb" "vv" Gf2p8mulb_xmm_xmmm128
    "vgf2p8affineqb" "vvi" Gf2p8affineqb_xmm_xmmm128_imm8
    "vgf2p8affineinvqb" "vvi" Gf2p8affineinvqb_xmm_xmmm128_imm8
    "crc32.32.8" "gg" Crc32_r32_rm8
    "crc32.32.16" "gg" Crc32_r32_rm16
    "crc32.32.32" "gg" Crc32_r32_rm32
    "crc32.64.64" "gg" Crc32_r64_rm64

    // Bit manipulation.
    "bextr.32" "gg" VEX_Bextr_r32_rm32_r32
    "bextr.64" "gg" VEX_Bextr_r64_rm64_r64
    "bzhi.32" "gg" VEX_Bzhi_r32_rm32_r32
    "bzhi.64" "gg" VEX_Bzhi_r64_rm64_r64
    "pdep.32" "gg" VEX_Pdep_r32_r32_rm32
    "pdep.64" "gg" VEX_Pdep_r64_r64_rm64
    "pext.32" "gg" VEX_Pext_r32_r32_rm32
    "pext.64" "gg" VEX_Pext_r64_r64_rm64
};

/// Address, vector, mask.
pub const NARROWING_STORES: &[(&str, Code)] = rows! {
    "mask.pmov.wb.mem" EVEX_Vpmovwb_xmmm64_k1z_xmm
    "mask.pmov.db.mem" EVEX_Vpmovdb_xmmm32_k1z_xmm
    "mask.pmov.dw.mem" EVEX_Vpmovdw_xmmm64_k1z_xmm
    "mask.pmov.qb.mem" EVEX_Vpmovqb_xmmm16_k1z_xmm
    "mask.pmov.qw.mem" EVEX_Vpmovqw_xmmm32_k1z_xmm
    "mask.pmov.qd.mem" EVEX_Vpmovqd_xmmm64_k1z_xmm
    "mask.pmovs.wb.mem" EVEX_Vpmovswb_xmmm64_k1z_xmm
    "mask.pmovs.db.mem" EVEX_Vpmovsdb_xmmm32_k1z_xmm
    "mask.pmovs.dw.mem" EVEX_Vpmovsdw_xmmm64_k1z_xmm
    "mask.pmovs.qb.mem" EVEX_Vpmovsqb_xmmm16_k1z_xmm
    "mask.pmovs.qw.mem" EVEX_Vpmovsqw_xmmm32_k1z_xmm
    "mask.pmovs.qd.mem" EVEX_Vpmovsqd_xmmm64_k1z_xmm
    "mask.pmovus.wb.mem" EVEX_Vpmovuswb_xmmm64_k1z_xmm
    "mask.pmovus.db.mem" EVEX_Vpmovusdb_xmmm32_k1z_xmm
    "mask.pmovus.dw.mem" EVEX_Vpmovusdw_xmmm64_k1z_xmm
    "mask.pmovus.qb.mem" EVEX_Vpmovusqb_xmmm16_k1z_xmm
    "mask.pmovus.qw.mem" EVEX_Vpmovusqw_xmmm32_k1z_xmm
    "mask.pmovus.qd.mem" EVEX_Vpmovusqd_xmmm64_k1z_xmm
};

pub const RANDOM: &[(&str, Code)] = rows! {
    "rdrand.16" Rdrand_r16
    "rdrand.32" Rdrand_r32
    "rdrand.64" Rdrand_r64
    "rdseed.16" Rdseed_r16
    "rdseed.32" Rdseed_r32
    "rdseed.64" Rdseed_r64
};

/// The instructions for a constant count, and for one in a vector register.
pub const SHIFTS: &[(&str, Code, Code)] = &[
    ("pslli.w", Code::Psllw_xmm_imm8, Code::Psllw_xmm_xmmm128),
    ("pslli.d", Code::Pslld_xmm_imm8, Code::Pslld_xmm_xmmm128),
    ("pslli.q", Code::Psllq_xmm_imm8, Code::Psllq_xmm_xmmm128),
    ("psrli.w", Code::Psrlw_xmm_imm8, Code::Psrlw_xmm_xmmm128),
    ("psrli.d", Code::Psrld_xmm_imm8, Code::Psrld_xmm_xmmm128),
    ("psrli.q", Code::Psrlq_xmm_imm8, Code::Psrlq_xmm_xmmm128),
    ("psrai.w", Code::Psraw_xmm_imm8, Code::Psraw_xmm_xmmm128),
    ("psrai.d", Code::Psrad_xmm_imm8, Code::Psrad_xmm_xmmm128),
    (
        "psrai.q",
        Code::EVEX_Vpsraq_xmm_k1z_xmmm128b64_imm8,
        Code::EVEX_Vpsraq_xmm_k1z_xmm_xmmm128,
    ),
];

/// These give whether a condition holds after the instruction.
pub const TESTS: &[(&str, Code, ConditionCode)] = &[
    ("ptestz", Code::Ptest_xmm_xmmm128, ConditionCode::e),
    ("ptestc", Code::Ptest_xmm_xmmm128, ConditionCode::b),
    ("ptestnzc", Code::Ptest_xmm_xmmm128, ConditionCode::a),
    ("vtestz.ps", Code::VEX_Vtestps_xmm_xmmm128, ConditionCode::e),
    ("vtestc.ps", Code::VEX_Vtestps_xmm_xmmm128, ConditionCode::b),
    (
        "vtestnzc.ps",
        Code::VEX_Vtestps_xmm_xmmm128,
        ConditionCode::a,
    ),
    ("vtestz.pd", Code::VEX_Vtestpd_xmm_xmmm128, ConditionCode::e),
    ("vtestc.pd", Code::VEX_Vtestpd_xmm_xmmm128, ConditionCode::b),
    (
        "vtestnzc.pd",
        Code::VEX_Vtestpd_xmm_xmmm128,
        ConditionCode::a,
    ),
];

/// An instruction that has an effect or reads the processor's state.
#[derive(Clone, Copy)]
pub struct System {
    pub name: &'static str,
    pub code: Code,
    /// A letter for each argument, and after a `>` for each result: `m` for an address, `g` for any
    /// register, and `a`, `c` or `d` for that one. Results that start with `ad` are one number.
    /// `X` is no result, and says that every vector register is clobbered.
    pub registers: &'static str,
}

macro_rules! system {
    ($($name:literal $code:ident $registers:literal)*) => {
        &[$(System { name: $name, code: Code::$code, registers: $registers }),*]
    };
}

pub const SYSTEM: &[System] = system! {
    "pause" Pause ""
    "lfence" Lfence ""
    "sfence" Sfence ""
    "mfence" Mfence ""
    "mmx.emms" Emms ""
    "serialize" Serialize ""
    "wbinvd" Wbinvd ""
    "wbnoinvd" Wbnoinvd ""
    "vzeroupper" VEX_Vzeroupper ">X"
    "vzeroall" VEX_Vzeroall ">X"
    "clflush" Clflush_m8 "m"
    "clflushopt" Clflushopt_m8 "m"
    "clwb" Clwb_m8 "m"
    "cldemote" Cldemote_m8 "m"
    "ldmxcsr" Ldmxcsr_m32 "m"
    "stmxcsr" Stmxcsr_m32 "m"
    "fxsave" Fxsave_m512byte "m"
    "fxsave64" Fxsave64_m512byte "m"
    "fxrstor" Fxrstor_m512byte "m"
    "fxrstor64" Fxrstor64_m512byte "m"
    "xsave" Xsave_mem "mda"
    "xsave64" Xsave64_mem "mda"
    "xsavec" Xsavec_mem "mda"
    "xsavec64" Xsavec64_mem "mda"
    "xsaveopt" Xsaveopt_mem "mda"
    "xsaveopt64" Xsaveopt64_mem "mda"
    "xsaves" Xsaves_mem "mda"
    "xsaves64" Xsaves64_mem "mda"
    "xrstor" Xrstor_mem "mda"
    "xrstor64" Xrstor64_mem "mda"
    "xrstors" Xrstors_mem "mda"
    "xrstors64" Xrstors64_mem "mda"
    "rdtsc" Rdtsc ">ad"
    "rdtscp" Rdtscp ">adc"
    "rdpmc" Rdpmc "c>ad"
    "xgetbv" Xgetbv "c>ad"
    "xsetbv" Xsetbv "cda"
    "monitor" Monitorq "acd"
    "mwait" Mwait "ca"
    "rdfsbase.32" Rdfsbase_r32 ">g"
    "rdfsbase.64" Rdfsbase_r64 ">g"
    "rdgsbase.32" Rdgsbase_r32 ">g"
    "rdgsbase.64" Rdgsbase_r64 ">g"
    "wrfsbase.32" Wrfsbase_r32 "g"
    "wrfsbase.64" Wrfsbase_r64 "g"
    "wrgsbase.32" Wrgsbase_r32 "g"
    "wrgsbase.64" Wrgsbase_r64 "g"
};
