//! iced-x86's opcodes, arranged by operation. A [`Sized`] row has one for each integer size.

mod floats;
mod vectors;

pub use floats::*;
use iced_x86::Code::{self, *};
use iced_x86::ConditionCode;
pub use vectors::*;

use crate::inst::condition_number;
use crate::registers::Size;

/// By [`Size`]; `INVALID` where the instruction set has a gap.
pub type Sized = [Code; 4];

impl std::ops::Index<Size> for Sized {
    type Output = Code;

    #[inline]
    fn index(&self, size: Size) -> &Code {
        &self[size as usize]
    }
}

/// The three forms of a two-operand integer instruction.
pub struct Arithmetic {
    pub from_memory: Sized,
    pub to_memory: Sized,
    pub immediate: Sized,
}

pub struct Shift {
    pub by_immediate: Sized,
    pub by_cl: Sized,
}

pub const MOV: Arithmetic = Arithmetic {
    from_memory: [Mov_r8_rm8, Mov_r16_rm16, Mov_r32_rm32, Mov_r64_rm64],
    to_memory: [Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64],
    immediate: [Mov_rm8_imm8, Mov_rm16_imm16, Mov_rm32_imm32, Mov_rm64_imm32],
};
pub const ADD: Arithmetic = Arithmetic {
    from_memory: [Add_r8_rm8, Add_r16_rm16, Add_r32_rm32, Add_r64_rm64],
    to_memory: [Add_rm8_r8, Add_rm16_r16, Add_rm32_r32, Add_rm64_r64],
    immediate: [Add_rm8_imm8, Add_rm16_imm16, Add_rm32_imm32, Add_rm64_imm32],
};
pub const ADC: Arithmetic = Arithmetic {
    from_memory: [Adc_r8_rm8, Adc_r16_rm16, Adc_r32_rm32, Adc_r64_rm64],
    to_memory: [Adc_rm8_r8, Adc_rm16_r16, Adc_rm32_r32, Adc_rm64_r64],
    immediate: [Adc_rm8_imm8, Adc_rm16_imm16, Adc_rm32_imm32, Adc_rm64_imm32],
};
pub const SUB: Arithmetic = Arithmetic {
    from_memory: [Sub_r8_rm8, Sub_r16_rm16, Sub_r32_rm32, Sub_r64_rm64],
    to_memory: [Sub_rm8_r8, Sub_rm16_r16, Sub_rm32_r32, Sub_rm64_r64],
    immediate: [Sub_rm8_imm8, Sub_rm16_imm16, Sub_rm32_imm32, Sub_rm64_imm32],
};
pub const SBB: Arithmetic = Arithmetic {
    from_memory: [Sbb_r8_rm8, Sbb_r16_rm16, Sbb_r32_rm32, Sbb_r64_rm64],
    to_memory: [Sbb_rm8_r8, Sbb_rm16_r16, Sbb_rm32_r32, Sbb_rm64_r64],
    immediate: [Sbb_rm8_imm8, Sbb_rm16_imm16, Sbb_rm32_imm32, Sbb_rm64_imm32],
};
pub const AND: Arithmetic = Arithmetic {
    from_memory: [And_r8_rm8, And_r16_rm16, And_r32_rm32, And_r64_rm64],
    to_memory: [And_rm8_r8, And_rm16_r16, And_rm32_r32, And_rm64_r64],
    immediate: [And_rm8_imm8, And_rm16_imm16, And_rm32_imm32, And_rm64_imm32],
};
pub const OR: Arithmetic = Arithmetic {
    from_memory: [Or_r8_rm8, Or_r16_rm16, Or_r32_rm32, Or_r64_rm64],
    to_memory: [Or_rm8_r8, Or_rm16_r16, Or_rm32_r32, Or_rm64_r64],
    immediate: [Or_rm8_imm8, Or_rm16_imm16, Or_rm32_imm32, Or_rm64_imm32],
};
pub const XOR: Arithmetic = Arithmetic {
    from_memory: [Xor_r8_rm8, Xor_r16_rm16, Xor_r32_rm32, Xor_r64_rm64],
    to_memory: [Xor_rm8_r8, Xor_rm16_r16, Xor_rm32_r32, Xor_rm64_r64],
    immediate: [Xor_rm8_imm8, Xor_rm16_imm16, Xor_rm32_imm32, Xor_rm64_imm32],
};
pub const CMP: Arithmetic = Arithmetic {
    from_memory: [Cmp_r8_rm8, Cmp_r16_rm16, Cmp_r32_rm32, Cmp_r64_rm64],
    to_memory: [Cmp_rm8_r8, Cmp_rm16_r16, Cmp_rm32_r32, Cmp_rm64_r64],
    immediate: [Cmp_rm8_imm8, Cmp_rm16_imm16, Cmp_rm32_imm32, Cmp_rm64_imm32],
};

pub const SHL: Shift = Shift {
    by_immediate: [Shl_rm8_imm8, Shl_rm16_imm8, Shl_rm32_imm8, Shl_rm64_imm8],
    by_cl: [Shl_rm8_CL, Shl_rm16_CL, Shl_rm32_CL, Shl_rm64_CL],
};
pub const SHR: Shift = Shift {
    by_immediate: [Shr_rm8_imm8, Shr_rm16_imm8, Shr_rm32_imm8, Shr_rm64_imm8],
    by_cl: [Shr_rm8_CL, Shr_rm16_CL, Shr_rm32_CL, Shr_rm64_CL],
};
pub const SAR: Shift = Shift {
    by_immediate: [Sar_rm8_imm8, Sar_rm16_imm8, Sar_rm32_imm8, Sar_rm64_imm8],
    by_cl: [Sar_rm8_CL, Sar_rm16_CL, Sar_rm32_CL, Sar_rm64_CL],
};
pub const ROL: Shift = Shift {
    by_immediate: [Rol_rm8_imm8, Rol_rm16_imm8, Rol_rm32_imm8, Rol_rm64_imm8],
    by_cl: [Rol_rm8_CL, Rol_rm16_CL, Rol_rm32_CL, Rol_rm64_CL],
};
pub const ROR: Shift = Shift {
    by_immediate: [Ror_rm8_imm8, Ror_rm16_imm8, Ror_rm32_imm8, Ror_rm64_imm8],
    by_cl: [Ror_rm8_CL, Ror_rm16_CL, Ror_rm32_CL, Ror_rm64_CL],
};
pub const SHLD: Shift = Shift {
    by_immediate: [
        INVALID,
        Shld_rm16_r16_imm8,
        Shld_rm32_r32_imm8,
        Shld_rm64_r64_imm8,
    ],
    by_cl: [
        INVALID,
        Shld_rm16_r16_CL,
        Shld_rm32_r32_CL,
        Shld_rm64_r64_CL,
    ],
};
pub const SHRD: Shift = Shift {
    by_immediate: [
        INVALID,
        Shrd_rm16_r16_imm8,
        Shrd_rm32_r32_imm8,
        Shrd_rm64_r64_imm8,
    ],
    by_cl: [
        INVALID,
        Shrd_rm16_r16_CL,
        Shrd_rm32_r32_CL,
        Shrd_rm64_r64_CL,
    ],
};

pub const TEST: Sized = [Test_rm8_r8, Test_rm16_r16, Test_rm32_r32, Test_rm64_r64];
pub const XCHG: Sized = [Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64];
pub const XADD: Sized = [Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64];
pub const CMPXCHG: Sized = [
    Cmpxchg_rm8_r8,
    Cmpxchg_rm16_r16,
    Cmpxchg_rm32_r32,
    Cmpxchg_rm64_r64,
];
pub const TEST_IMMEDIATE: Sized = [
    Test_rm8_imm8,
    Test_rm16_imm16,
    Test_rm32_imm32,
    Test_rm64_imm32,
];
pub const NEG: Sized = [Neg_rm8, Neg_rm16, Neg_rm32, Neg_rm64];
pub const NOT: Sized = [Not_rm8, Not_rm16, Not_rm32, Not_rm64];
pub const MUL: Sized = [Mul_rm8, Mul_rm16, Mul_rm32, Mul_rm64];
pub const DIV: Sized = [Div_rm8, Div_rm16, Div_rm32, Div_rm64];
pub const IDIV: Sized = [Idiv_rm8, Idiv_rm16, Idiv_rm32, Idiv_rm64];
pub const IMUL_WIDE: Sized = [Imul_rm8, Imul_rm16, Imul_rm32, Imul_rm64];
pub const IMUL: Sized = [INVALID, Imul_r16_rm16, Imul_r32_rm32, Imul_r64_rm64];
pub const BSR: Sized = [INVALID, Bsr_r16_rm16, Bsr_r32_rm32, Bsr_r64_rm64];
pub const BSF: Sized = [INVALID, Bsf_r16_rm16, Bsf_r32_rm32, Bsf_r64_rm64];
pub const TZCNT: Sized = [INVALID, Tzcnt_r16_rm16, Tzcnt_r32_rm32, Tzcnt_r64_rm64];
pub const LZCNT: Sized = [INVALID, Lzcnt_r16_rm16, Lzcnt_r32_rm32, Lzcnt_r64_rm64];
pub const POPCNT: Sized = [INVALID, Popcnt_r16_rm16, Popcnt_r32_rm32, Popcnt_r64_rm64];
pub const MOVBE_LOAD: Sized = [INVALID, Movbe_r16_m16, Movbe_r32_m32, Movbe_r64_m64];
pub const MOVBE_STORE: Sized = [INVALID, Movbe_m16_r16, Movbe_m32_r32, Movbe_m64_r64];
pub const ANDN: Sized = [
    INVALID,
    INVALID,
    VEX_Andn_r32_r32_rm32,
    VEX_Andn_r64_r64_rm64,
];
pub const BLSR: Sized = [INVALID, INVALID, VEX_Blsr_r32_rm32, VEX_Blsr_r64_rm64];
pub const BLSI: Sized = [INVALID, INVALID, VEX_Blsi_r32_rm32, VEX_Blsi_r64_rm64];
pub const BLSMSK: Sized = [INVALID, INVALID, VEX_Blsmsk_r32_rm32, VEX_Blsmsk_r64_rm64];
pub const BZHI: Sized = [
    INVALID,
    INVALID,
    VEX_Bzhi_r32_rm32_r32,
    VEX_Bzhi_r64_rm64_r64,
];
pub const SHLX: Sized = [
    INVALID,
    INVALID,
    VEX_Shlx_r32_rm32_r32,
    VEX_Shlx_r64_rm64_r64,
];
pub const SHRX: Sized = [
    INVALID,
    INVALID,
    VEX_Shrx_r32_rm32_r32,
    VEX_Shrx_r64_rm64_r64,
];
pub const SARX: Sized = [
    INVALID,
    INVALID,
    VEX_Sarx_r32_rm32_r32,
    VEX_Sarx_r64_rm64_r64,
];
pub const RORX: Sized = [
    INVALID,
    INVALID,
    VEX_Rorx_r32_rm32_imm8,
    VEX_Rorx_r64_rm64_imm8,
];
pub const IMUL_IMMEDIATE: Sized = [
    INVALID,
    Imul_r16_rm16_imm16,
    Imul_r32_rm32_imm32,
    Imul_r64_rm64_imm32,
];
pub const BT: Sized = [INVALID, Bt_rm16_r16, Bt_rm32_r32, Bt_rm64_r64];
pub const LEA: Sized = [INVALID, Lea_r16_m, Lea_r32_m, Lea_r64_m];
pub const BSWAP: Sized = [INVALID, INVALID, Bswap_r32, Bswap_r64];
/// By the size of the source. The result has 32 bits, which clears the rest.
pub const ZERO_EXTEND: Sized = [Movzx_r32_rm8, Movzx_r32_rm16, Mov_r32_rm32, Mov_r64_rm64];
pub const SIGN_EXTEND_TO_DWORD: Sized = [Movsx_r32_rm8, Movsx_r32_rm16, INVALID, INVALID];
pub const SIGN_EXTEND_TO_QWORD: Sized = [Movsx_r64_rm8, Movsx_r64_rm16, Movsxd_r64_rm32, INVALID];

pub fn set_if(condition: ConditionCode) -> Code {
    const CODES: [Code; 16] = [
        Seto_rm8, Setno_rm8, Setb_rm8, Setae_rm8, Sete_rm8, Setne_rm8, Setbe_rm8, Seta_rm8,
        Sets_rm8, Setns_rm8, Setp_rm8, Setnp_rm8, Setl_rm8, Setge_rm8, Setle_rm8, Setg_rm8,
    ];
    CODES[condition_number(condition)]
}

/// For 32 or 64 bits.
pub fn move_if(condition: ConditionCode, size: Size) -> Code {
    const CODES: [[Code; 2]; 16] = [
        [Cmovo_r32_rm32, Cmovo_r64_rm64],
        [Cmovno_r32_rm32, Cmovno_r64_rm64],
        [Cmovb_r32_rm32, Cmovb_r64_rm64],
        [Cmovae_r32_rm32, Cmovae_r64_rm64],
        [Cmove_r32_rm32, Cmove_r64_rm64],
        [Cmovne_r32_rm32, Cmovne_r64_rm64],
        [Cmovbe_r32_rm32, Cmovbe_r64_rm64],
        [Cmova_r32_rm32, Cmova_r64_rm64],
        [Cmovs_r32_rm32, Cmovs_r64_rm64],
        [Cmovns_r32_rm32, Cmovns_r64_rm64],
        [Cmovp_r32_rm32, Cmovp_r64_rm64],
        [Cmovnp_r32_rm32, Cmovnp_r64_rm64],
        [Cmovl_r32_rm32, Cmovl_r64_rm64],
        [Cmovge_r32_rm32, Cmovge_r64_rm64],
        [Cmovle_r32_rm32, Cmovle_r64_rm64],
        [Cmovg_r32_rm32, Cmovg_r64_rm64],
    ];
    CODES[condition_number(condition)][usize::from(size == Size::Qword)]
}
