//! The opcodes for floats in vector registers. A [`ByFloat`] row has one for `float`, `double` and
//! their vectors.

use iced_x86::Code::{self, *};
use rcc_ir::Type;

pub struct ByFloat([Code; 4]);

impl ByFloat {
    pub fn of(&self, ty: Type) -> Code {
        self.0[usize::from(ty.scalar() == Type::F64) + 2 * usize::from(ty.is_vector())]
    }
}

pub const FLOAT_ADD: ByFloat = ByFloat([
    Addss_xmm_xmmm32,
    Addsd_xmm_xmmm64,
    Addps_xmm_xmmm128,
    Addpd_xmm_xmmm128,
]);
pub const FLOAT_SUB: ByFloat = ByFloat([
    Subss_xmm_xmmm32,
    Subsd_xmm_xmmm64,
    Subps_xmm_xmmm128,
    Subpd_xmm_xmmm128,
]);
pub const FLOAT_MUL: ByFloat = ByFloat([
    Mulss_xmm_xmmm32,
    Mulsd_xmm_xmmm64,
    Mulps_xmm_xmmm128,
    Mulpd_xmm_xmmm128,
]);
pub const FLOAT_DIV: ByFloat = ByFloat([
    Divss_xmm_xmmm32,
    Divsd_xmm_xmmm64,
    Divps_xmm_xmmm128,
    Divpd_xmm_xmmm128,
]);
pub const FLOAT_MIN: ByFloat = ByFloat([
    Minss_xmm_xmmm32,
    Minsd_xmm_xmmm64,
    Minps_xmm_xmmm128,
    Minpd_xmm_xmmm128,
]);
pub const FLOAT_MAX: ByFloat = ByFloat([
    Maxss_xmm_xmmm32,
    Maxsd_xmm_xmmm64,
    Maxps_xmm_xmmm128,
    Maxpd_xmm_xmmm128,
]);
pub const FLOAT_SQRT: ByFloat = ByFloat([
    Sqrtss_xmm_xmmm32,
    Sqrtsd_xmm_xmmm64,
    Sqrtps_xmm_xmmm128,
    Sqrtpd_xmm_xmmm128,
]);
pub const FLOAT_CMP: ByFloat = ByFloat([
    Cmpss_xmm_xmmm32_imm8,
    Cmpsd_xmm_xmmm64_imm8,
    Cmpps_xmm_xmmm128_imm8,
    Cmppd_xmm_xmmm128_imm8,
]);

pub const FLOAT_ROUND: ByFloat = ByFloat([
    Roundss_xmm_xmmm32_imm8,
    Roundsd_xmm_xmmm64_imm8,
    Roundps_xmm_xmmm128_imm8,
    Roundpd_xmm_xmmm128_imm8,
]);
pub const FLOAT_CMP_TO_MASK: ByFloat = ByFloat([
    EVEX_Vcmpss_kr_k1_xmm_xmmm32_imm8_sae,
    EVEX_Vcmpsd_kr_k1_xmm_xmmm64_imm8_sae,
    EVEX_Vcmpps_kr_k1_xmm_xmmm128b32_imm8,
    EVEX_Vcmppd_kr_k1_xmm_xmmm128b64_imm8,
]);
/// The addend is changed. By whether the product is negated, then whether the addend is.
pub const FUSED_231: [[ByFloat; 2]; 2] = [
    [
        ByFloat([
            VEX_Vfmadd231ss_xmm_xmm_xmmm32,
            VEX_Vfmadd231sd_xmm_xmm_xmmm64,
            VEX_Vfmadd231ps_xmm_xmm_xmmm128,
            VEX_Vfmadd231pd_xmm_xmm_xmmm128,
        ]),
        ByFloat([
            VEX_Vfmsub231ss_xmm_xmm_xmmm32,
            VEX_Vfmsub231sd_xmm_xmm_xmmm64,
            VEX_Vfmsub231ps_xmm_xmm_xmmm128,
            VEX_Vfmsub231pd_xmm_xmm_xmmm128,
        ]),
    ],
    [
        ByFloat([
            VEX_Vfnmadd231ss_xmm_xmm_xmmm32,
            VEX_Vfnmadd231sd_xmm_xmm_xmmm64,
            VEX_Vfnmadd231ps_xmm_xmm_xmmm128,
            VEX_Vfnmadd231pd_xmm_xmm_xmmm128,
        ]),
        ByFloat([
            VEX_Vfnmsub231ss_xmm_xmm_xmmm32,
            VEX_Vfnmsub231sd_xmm_xmm_xmmm64,
            VEX_Vfnmsub231ps_xmm_xmm_xmmm128,
            VEX_Vfnmsub231pd_xmm_xmm_xmmm128,
        ]),
    ],
];
/// Likewise, with the first factor changed.
pub const FUSED_213: [[ByFloat; 2]; 2] = [
    [
        ByFloat([
            VEX_Vfmadd213ss_xmm_xmm_xmmm32,
            VEX_Vfmadd213sd_xmm_xmm_xmmm64,
            VEX_Vfmadd213ps_xmm_xmm_xmmm128,
            VEX_Vfmadd213pd_xmm_xmm_xmmm128,
        ]),
        ByFloat([
            VEX_Vfmsub213ss_xmm_xmm_xmmm32,
            VEX_Vfmsub213sd_xmm_xmm_xmmm64,
            VEX_Vfmsub213ps_xmm_xmm_xmmm128,
            VEX_Vfmsub213pd_xmm_xmm_xmmm128,
        ]),
    ],
    [
        ByFloat([
            VEX_Vfnmadd213ss_xmm_xmm_xmmm32,
            VEX_Vfnmadd213sd_xmm_xmm_xmmm64,
            VEX_Vfnmadd213ps_xmm_xmm_xmmm128,
            VEX_Vfnmadd213pd_xmm_xmm_xmmm128,
        ]),
        ByFloat([
            VEX_Vfnmsub213ss_xmm_xmm_xmmm32,
            VEX_Vfnmsub213sd_xmm_xmm_xmmm64,
            VEX_Vfnmsub213ps_xmm_xmm_xmmm128,
            VEX_Vfnmsub213pd_xmm_xmm_xmmm128,
        ]),
    ],
];
