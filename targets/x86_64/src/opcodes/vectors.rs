//! The opcodes for vectors, by the size of their lanes. Each names a whole family of encodings: see
//! [`encodings`](crate::encodings).

use iced_x86::Code::{self, *};
use rcc_ir::{CastOp, Type};

use super::Sized;
use crate::registers::Size;

pub const PAND: Code = Pand_xmm_xmmm128;
pub const PANDN: Code = Pandn_xmm_xmmm128;
pub const POR: Code = Por_xmm_xmmm128;
pub const PXOR: Code = Pxor_xmm_xmmm128;
pub const PSHUFB: Code = Pshufb_xmm_xmmm128;
pub const PSADBW: Code = Psadbw_xmm_xmmm128;
pub const VPTERNLOG: Code = EVEX_Vpternlogd_xmm_k1z_xmm_xmmm128b32_imm8;

pub const PADD: Sized = [
    Paddb_xmm_xmmm128,
    Paddw_xmm_xmmm128,
    Paddd_xmm_xmmm128,
    Paddq_xmm_xmmm128,
];
pub const PSUB: Sized = [
    Psubb_xmm_xmmm128,
    Psubw_xmm_xmmm128,
    Psubd_xmm_xmmm128,
    Psubq_xmm_xmmm128,
];
pub const PCMPEQ: Sized = [
    Pcmpeqb_xmm_xmmm128,
    Pcmpeqw_xmm_xmmm128,
    Pcmpeqd_xmm_xmmm128,
    Pcmpeqq_xmm_xmmm128,
];
pub const PCMPGT: Sized = [
    Pcmpgtb_xmm_xmmm128,
    Pcmpgtw_xmm_xmmm128,
    Pcmpgtd_xmm_xmmm128,
    Pcmpgtq_xmm_xmmm128,
];
pub const PADDS: Sized = [Paddsb_xmm_xmmm128, Paddsw_xmm_xmmm128, INVALID, INVALID];
pub const PADDUS: Sized = [Paddusb_xmm_xmmm128, Paddusw_xmm_xmmm128, INVALID, INVALID];
pub const PSUBS: Sized = [Psubsb_xmm_xmmm128, Psubsw_xmm_xmmm128, INVALID, INVALID];
pub const PSUBUS: Sized = [Psubusb_xmm_xmmm128, Psubusw_xmm_xmmm128, INVALID, INVALID];
pub const PMINS: Sized = [
    Pminsb_xmm_xmmm128,
    Pminsw_xmm_xmmm128,
    Pminsd_xmm_xmmm128,
    EVEX_Vpminsq_xmm_k1z_xmm_xmmm128b64,
];
pub const PMAXS: Sized = [
    Pmaxsb_xmm_xmmm128,
    Pmaxsw_xmm_xmmm128,
    Pmaxsd_xmm_xmmm128,
    EVEX_Vpmaxsq_xmm_k1z_xmm_xmmm128b64,
];
pub const PMINU: Sized = [
    Pminub_xmm_xmmm128,
    Pminuw_xmm_xmmm128,
    Pminud_xmm_xmmm128,
    EVEX_Vpminuq_xmm_k1z_xmm_xmmm128b64,
];
pub const PMAXU: Sized = [
    Pmaxub_xmm_xmmm128,
    Pmaxuw_xmm_xmmm128,
    Pmaxud_xmm_xmmm128,
    EVEX_Vpmaxuq_xmm_k1z_xmm_xmmm128b64,
];
pub const PMULL: Sized = [
    INVALID,
    Pmullw_xmm_xmmm128,
    Pmulld_xmm_xmmm128,
    EVEX_Vpmullq_xmm_k1z_xmm_xmmm128b64,
];
pub const PMULH: Sized = [INVALID, Pmulhw_xmm_xmmm128, INVALID, INVALID];
pub const PMULHU: Sized = [INVALID, Pmulhuw_xmm_xmmm128, INVALID, INVALID];
pub const PAVG: Sized = [Pavgb_xmm_xmmm128, Pavgw_xmm_xmmm128, INVALID, INVALID];
pub const PABS: Sized = [
    Pabsb_xmm_xmmm128,
    Pabsw_xmm_xmmm128,
    Pabsd_xmm_xmmm128,
    EVEX_Vpabsq_xmm_k1z_xmmm128b64,
];
pub const VPOPCNT: Sized = [
    EVEX_Vpopcntb_xmm_k1z_xmmm128,
    EVEX_Vpopcntw_xmm_k1z_xmmm128,
    EVEX_Vpopcntd_xmm_k1z_xmmm128b32,
    EVEX_Vpopcntq_xmm_k1z_xmmm128b64,
];
pub const VPLZCNT: Sized = [
    INVALID,
    INVALID,
    EVEX_Vplzcntd_xmm_k1z_xmmm128b32,
    EVEX_Vplzcntq_xmm_k1z_xmmm128b64,
];
pub const VPROLV: Sized = [
    INVALID,
    INVALID,
    EVEX_Vprolvd_xmm_k1z_xmm_xmmm128b32,
    EVEX_Vprolvq_xmm_k1z_xmm_xmmm128b64,
];
pub const VPRORV: Sized = [
    INVALID,
    INVALID,
    EVEX_Vprorvd_xmm_k1z_xmm_xmmm128b32,
    EVEX_Vprorvq_xmm_k1z_xmm_xmmm128b64,
];
pub const VPSLLV: Sized = [
    INVALID,
    EVEX_Vpsllvw_xmm_k1z_xmm_xmmm128,
    VEX_Vpsllvd_xmm_xmm_xmmm128,
    VEX_Vpsllvq_xmm_xmm_xmmm128,
];
pub const VPSRLV: Sized = [
    INVALID,
    EVEX_Vpsrlvw_xmm_k1z_xmm_xmmm128,
    VEX_Vpsrlvd_xmm_xmm_xmmm128,
    VEX_Vpsrlvq_xmm_xmm_xmmm128,
];
pub const VPSRAV: Sized = [
    INVALID,
    EVEX_Vpsravw_xmm_k1z_xmm_xmmm128,
    VEX_Vpsravd_xmm_xmm_xmmm128,
    EVEX_Vpsravq_xmm_k1z_xmm_xmmm128b64,
];
pub const PSLL: Sized = [
    INVALID,
    Psllw_xmm_xmmm128,
    Pslld_xmm_xmmm128,
    Psllq_xmm_xmmm128,
];
pub const PSLL_IMMEDIATE: Sized = [INVALID, Psllw_xmm_imm8, Pslld_xmm_imm8, Psllq_xmm_imm8];
pub const PSRL: Sized = [
    INVALID,
    Psrlw_xmm_xmmm128,
    Psrld_xmm_xmmm128,
    Psrlq_xmm_xmmm128,
];
pub const PSRL_IMMEDIATE: Sized = [INVALID, Psrlw_xmm_imm8, Psrld_xmm_imm8, Psrlq_xmm_imm8];
pub const PSRA: Sized = [
    INVALID,
    Psraw_xmm_xmmm128,
    Psrad_xmm_xmmm128,
    EVEX_Vpsraq_xmm_k1z_xmm_xmmm128,
];
pub const PSRA_IMMEDIATE: Sized = [
    INVALID,
    Psraw_xmm_imm8,
    Psrad_xmm_imm8,
    EVEX_Vpsraq_xmm_k1z_xmmm128b64_imm8,
];
pub const PMULDQ: Sized = [INVALID, INVALID, INVALID, Pmuldq_xmm_xmmm128];
pub const PMULUDQ: Sized = [INVALID, INVALID, INVALID, Pmuludq_xmm_xmmm128];
pub const PMADD: Sized = [INVALID, INVALID, Pmaddwd_xmm_xmmm128, INVALID];

pub const PUNPCKL: Sized = [
    Punpcklbw_xmm_xmmm128,
    Punpcklwd_xmm_xmmm128,
    Punpckldq_xmm_xmmm128,
    Punpcklqdq_xmm_xmmm128,
];
pub const PUNPCKH: Sized = [
    Punpckhbw_xmm_xmmm128,
    Punpckhwd_xmm_xmmm128,
    Punpckhdq_xmm_xmmm128,
    Punpckhqdq_xmm_xmmm128,
];
pub const UNPCKL: Sized = [INVALID, INVALID, Unpcklps_xmm_xmmm128, Unpcklpd_xmm_xmmm128];
pub const UNPCKH: Sized = [INVALID, INVALID, Unpckhps_xmm_xmmm128, Unpckhpd_xmm_xmmm128];
/// By the size of the sources.
pub const PACKSS: Sized = [INVALID, Packsswb_xmm_xmmm128, Packssdw_xmm_xmmm128, INVALID];
pub const PACKUS: Sized = [INVALID, Packuswb_xmm_xmmm128, Packusdw_xmm_xmmm128, INVALID];
pub const VPBROADCAST: Sized = [
    VEX_Vpbroadcastb_xmm_xmmm8,
    VEX_Vpbroadcastw_xmm_xmmm16,
    VEX_Vpbroadcastd_xmm_xmmm32,
    VEX_Vpbroadcastq_xmm_xmmm64,
];
/// Indexes, then the vector.
pub const VPERM: Sized = [
    EVEX_Vpermb_xmm_k1z_xmm_xmmm128,
    EVEX_Vpermw_xmm_k1z_xmm_xmmm128,
    VEX_Vpermd_ymm_ymm_ymmm256,
    EVEX_Vpermq_ymm_k1z_ymm_ymmm256b64,
];
pub const VPERMT2: Sized = [
    EVEX_Vpermt2b_xmm_k1z_xmm_xmmm128,
    EVEX_Vpermt2w_xmm_k1z_xmm_xmmm128,
    EVEX_Vpermt2d_xmm_k1z_xmm_xmmm128b32,
    EVEX_Vpermt2q_xmm_k1z_xmm_xmmm128b64,
];
pub const PINSR: Sized = [
    Pinsrb_xmm_r32m8_imm8,
    Pinsrw_xmm_r32m16_imm8,
    Pinsrd_xmm_rm32_imm8,
    Pinsrq_xmm_rm64_imm8,
];
pub const PEXTR: Sized = [
    Pextrb_r32m8_xmm_imm8,
    Pextrw_r32_xmm_imm8,
    Pextrd_rm32_xmm_imm8,
    Pextrq_rm64_xmm_imm8,
];
pub const BLENDV: Sized = [
    VEX_Vpblendvb_xmm_xmm_xmmm128_xmm,
    VEX_Vpblendvb_xmm_xmm_xmmm128_xmm,
    VEX_Vblendvps_xmm_xmm_xmmm128_xmm,
    VEX_Vblendvpd_xmm_xmm_xmmm128_xmm,
];
pub const MOVMSK: Sized = [
    Pmovmskb_r32_xmm,
    INVALID,
    Movmskps_r32_xmm,
    Movmskpd_r32_xmm,
];

pub const VPCMP: Sized = [
    EVEX_Vpcmpb_kr_k1_xmm_xmmm128_imm8,
    EVEX_Vpcmpw_kr_k1_xmm_xmmm128_imm8,
    EVEX_Vpcmpd_kr_k1_xmm_xmmm128b32_imm8,
    EVEX_Vpcmpq_kr_k1_xmm_xmmm128b64_imm8,
];
pub const VPCMPU: Sized = [
    EVEX_Vpcmpub_kr_k1_xmm_xmmm128_imm8,
    EVEX_Vpcmpuw_kr_k1_xmm_xmmm128_imm8,
    EVEX_Vpcmpud_kr_k1_xmm_xmmm128b32_imm8,
    EVEX_Vpcmpuq_kr_k1_xmm_xmmm128b64_imm8,
];
pub const VPTESTM: Sized = [
    EVEX_Vptestmb_kr_k1_xmm_xmmm128,
    EVEX_Vptestmw_kr_k1_xmm_xmmm128,
    EVEX_Vptestmd_kr_k1_xmm_xmmm128b32,
    EVEX_Vptestmq_kr_k1_xmm_xmmm128b64,
];
pub const VPTESTNM: Sized = [
    EVEX_Vptestnmb_kr_k1_xmm_xmmm128,
    EVEX_Vptestnmw_kr_k1_xmm_xmmm128,
    EVEX_Vptestnmd_kr_k1_xmm_xmmm128b32,
    EVEX_Vptestnmq_kr_k1_xmm_xmmm128b64,
];
pub const VPMOVM2: Sized = [
    EVEX_Vpmovm2b_xmm_kr,
    EVEX_Vpmovm2w_xmm_kr,
    EVEX_Vpmovm2d_xmm_kr,
    EVEX_Vpmovm2q_xmm_kr,
];
pub const VPBLENDM: Sized = [
    EVEX_Vpblendmb_xmm_k1z_xmm_xmmm128,
    EVEX_Vpblendmw_xmm_k1z_xmm_xmmm128,
    EVEX_Vpblendmd_xmm_k1z_xmm_xmmm128b32,
    EVEX_Vpblendmq_xmm_k1z_xmm_xmmm128b64,
];

pub const MASKED_LOAD: Sized = [
    EVEX_Vmovdqu8_xmm_k1z_xmmm128,
    EVEX_Vmovdqu16_xmm_k1z_xmmm128,
    EVEX_Vmovdqu32_xmm_k1z_xmmm128,
    EVEX_Vmovdqu64_xmm_k1z_xmmm128,
];
pub const MASKED_STORE: Sized = [
    EVEX_Vmovdqu8_xmmm128_k1z_xmm,
    EVEX_Vmovdqu16_xmmm128_k1z_xmm,
    EVEX_Vmovdqu32_xmmm128_k1z_xmm,
    EVEX_Vmovdqu64_xmmm128_k1z_xmm,
];
pub const MASKMOV_LOAD: Sized = [
    INVALID,
    INVALID,
    VEX_Vmaskmovps_xmm_xmm_m128,
    VEX_Vmaskmovpd_xmm_xmm_m128,
];
pub const MASKMOV_STORE: Sized = [
    INVALID,
    INVALID,
    VEX_Vmaskmovps_m128_xmm_xmm,
    VEX_Vmaskmovpd_m128_xmm_xmm,
];
pub const VPEXPAND: Sized = [
    EVEX_Vpexpandb_xmm_k1z_xmmm128,
    EVEX_Vpexpandw_xmm_k1z_xmmm128,
    EVEX_Vpexpandd_xmm_k1z_xmmm128,
    EVEX_Vpexpandq_xmm_k1z_xmmm128,
];
pub const VPCOMPRESS: Sized = [
    EVEX_Vpcompressb_xmmm128_k1z_xmm,
    EVEX_Vpcompressw_xmmm128_k1z_xmm,
    EVEX_Vpcompressd_xmmm128_k1z_xmm,
    EVEX_Vpcompressq_xmmm128_k1z_xmm,
];

/// By the size of the indexes, then that of the data: dwords and qwords.
pub type Indexed = [[Code; 2]; 2];

pub const VEX_GATHER: Indexed = [
    [VEX_Vpgatherdd_xmm_vm32x_xmm, VEX_Vpgatherdq_xmm_vm32x_xmm],
    [VEX_Vpgatherqd_xmm_vm64x_xmm, VEX_Vpgatherqq_xmm_vm64x_xmm],
];
pub const GATHER: Indexed = [
    [EVEX_Vpgatherdd_xmm_k1_vm32x, EVEX_Vpgatherdq_xmm_k1_vm32x],
    [EVEX_Vpgatherqd_xmm_k1_vm64x, EVEX_Vpgatherqq_xmm_k1_vm64x],
];
pub const SCATTER: Indexed = [
    [EVEX_Vpscatterdd_vm32x_k1_xmm, EVEX_Vpscatterdq_vm32x_k1_xmm],
    [EVEX_Vpscatterqd_vm64x_k1_xmm, EVEX_Vpscatterqq_vm64x_k1_xmm],
];

pub fn indexed_code(codes: &Indexed, index: Size, data: Size) -> Code {
    match index.min(data) {
        Size::Byte | Size::Word => INVALID,
        _ => codes[usize::from(index == Size::Qword)][usize::from(data == Size::Qword)],
    }
}

/// The instruction that converts lanes like those of `from` into lanes like those of `to`.
pub fn conversion_code(op: CastOp, from: Type, to: Type) -> Code {
    use CastOp::*;
    match (op, from.scalar(), to.scalar()) {
        (ZExt, Type::I8, Type::I16) => Pmovzxbw_xmm_xmmm64,
        (ZExt, Type::I8, Type::I32) => Pmovzxbd_xmm_xmmm32,
        (ZExt, Type::I8, Type::I64) => Pmovzxbq_xmm_xmmm16,
        (ZExt, Type::I16, Type::I32) => Pmovzxwd_xmm_xmmm64,
        (ZExt, Type::I16, Type::I64) => Pmovzxwq_xmm_xmmm32,
        (ZExt, Type::I32, Type::I64) => Pmovzxdq_xmm_xmmm64,
        (SExt, Type::I8, Type::I16) => Pmovsxbw_xmm_xmmm64,
        (SExt, Type::I8, Type::I32) => Pmovsxbd_xmm_xmmm32,
        (SExt, Type::I8, Type::I64) => Pmovsxbq_xmm_xmmm16,
        (SExt, Type::I16, Type::I32) => Pmovsxwd_xmm_xmmm64,
        (SExt, Type::I16, Type::I64) => Pmovsxwq_xmm_xmmm32,
        (SExt, Type::I32, Type::I64) => Pmovsxdq_xmm_xmmm64,
        (Trunc, Type::I16, Type::I8) => EVEX_Vpmovwb_xmmm64_k1z_xmm,
        (Trunc, Type::I32, Type::I8) => EVEX_Vpmovdb_xmmm32_k1z_xmm,
        (Trunc, Type::I64, Type::I8) => EVEX_Vpmovqb_xmmm16_k1z_xmm,
        (Trunc, Type::I32, Type::I16) => EVEX_Vpmovdw_xmmm64_k1z_xmm,
        (Trunc, Type::I64, Type::I16) => EVEX_Vpmovqw_xmmm32_k1z_xmm,
        (Trunc, Type::I64, Type::I32) => EVEX_Vpmovqd_xmmm64_k1z_xmm,
        (FpExt, Type::F16, Type::F32) => VEX_Vcvtph2ps_xmm_xmmm64,
        (FpExt, Type::F32, Type::F64) => Cvtps2pd_xmm_xmmm64,
        (FpTrunc, Type::F32, Type::F16) => VEX_Vcvtps2ph_xmmm64_xmm_imm8,
        (FpTrunc, Type::F64, Type::F32) => Cvtpd2ps_xmm_xmmm128,
        (SiToFp, Type::I32, Type::F32) => Cvtdq2ps_xmm_xmmm128,
        (SiToFp, Type::I32, Type::F64) => Cvtdq2pd_xmm_xmmm64,
        (SiToFp, Type::I64, Type::F32) => EVEX_Vcvtqq2ps_xmm_k1z_xmmm128b64,
        (SiToFp, Type::I64, Type::F64) => EVEX_Vcvtqq2pd_xmm_k1z_xmmm128b64,
        (UiToFp, Type::I32, Type::F32) => EVEX_Vcvtudq2ps_xmm_k1z_xmmm128b32,
        (UiToFp, Type::I32, Type::F64) => EVEX_Vcvtudq2pd_xmm_k1z_xmmm64b32,
        (UiToFp, Type::I64, Type::F32) => EVEX_Vcvtuqq2ps_xmm_k1z_xmmm128b64,
        (UiToFp, Type::I64, Type::F64) => EVEX_Vcvtuqq2pd_xmm_k1z_xmmm128b64,
        (FpToSi, Type::F32, Type::I32) => Cvttps2dq_xmm_xmmm128,
        (FpToSi, Type::F32, Type::I64) => EVEX_Vcvttps2qq_xmm_k1z_xmmm64b32,
        (FpToSi, Type::F64, Type::I32) => Cvttpd2dq_xmm_xmmm128,
        (FpToSi, Type::F64, Type::I64) => EVEX_Vcvttpd2qq_xmm_k1z_xmmm128b64,
        (FpToUi, Type::F32, Type::I32) => EVEX_Vcvttps2udq_xmm_k1z_xmmm128b32,
        (FpToUi, Type::F32, Type::I64) => EVEX_Vcvttps2uqq_xmm_k1z_xmmm64b32,
        (FpToUi, Type::F64, Type::I32) => EVEX_Vcvttpd2udq_xmm_k1z_xmmm128b64,
        (FpToUi, Type::F64, Type::I64) => EVEX_Vcvttpd2uqq_xmm_k1z_xmmm128b64,
        _ => INVALID,
    }
}

// For mask registers, by `Size::of_mask`.
pub const KAND: Sized = [
    INVALID,
    VEX_Kandw_kr_kr_kr,
    VEX_Kandd_kr_kr_kr,
    VEX_Kandq_kr_kr_kr,
];
pub const KANDN: Sized = [
    INVALID,
    VEX_Kandnw_kr_kr_kr,
    VEX_Kandnd_kr_kr_kr,
    VEX_Kandnq_kr_kr_kr,
];
pub const KOR: Sized = [
    INVALID,
    VEX_Korw_kr_kr_kr,
    VEX_Kord_kr_kr_kr,
    VEX_Korq_kr_kr_kr,
];
pub const KXOR: Sized = [
    INVALID,
    VEX_Kxorw_kr_kr_kr,
    VEX_Kxord_kr_kr_kr,
    VEX_Kxorq_kr_kr_kr,
];
pub const KXNOR: Sized = [
    INVALID,
    VEX_Kxnorw_kr_kr_kr,
    VEX_Kxnord_kr_kr_kr,
    VEX_Kxnorq_kr_kr_kr,
];
pub const KNOT: Sized = [INVALID, VEX_Knotw_kr_kr, VEX_Knotd_kr_kr, VEX_Knotq_kr_kr];
pub const KSHIFTR: Sized = [
    INVALID,
    VEX_Kshiftrw_kr_kr_imm8,
    VEX_Kshiftrd_kr_kr_imm8,
    VEX_Kshiftrq_kr_kr_imm8,
];
pub const KUNPCK: Sized = [
    INVALID,
    VEX_Kunpckbw_kr_kr_kr,
    VEX_Kunpckwd_kr_kr_kr,
    VEX_Kunpckdq_kr_kr_kr,
];
pub const KMOV_FROM_INTEGER: Sized = [
    INVALID,
    VEX_Kmovw_kr_r32,
    VEX_Kmovd_kr_r32,
    VEX_Kmovq_kr_r64,
];
pub const KMOV_TO_INTEGER: Sized = [
    INVALID,
    VEX_Kmovw_r32_kr,
    VEX_Kmovd_r32_kr,
    VEX_Kmovq_r64_kr,
];
