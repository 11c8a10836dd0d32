//! Picks the shortest encoding of an instruction, which iced-x86 leaves to its caller.

use iced_x86::{Code, Instruction, OpKind, Register};

/// Gives an instruction its shortest form with the same effect. An immediate that stands for a
/// symbol must keep its size, so this is not for such instructions.
#[inline]
pub fn shorten(instruction: &mut Instruction) {
    shorten_displacement(instruction);
    // Unused operands are registers, so an immediate is found without counting them.
    for operand in [1, 2, 0] {
        let value = match instruction.op_kind(operand) {
            OpKind::Immediate8 => (instruction.immediate8() as i8).into(),
            OpKind::Immediate16 => (instruction.immediate16() as i16).into(),
            OpKind::Immediate32 => (instruction.immediate32() as i32).into(),
            OpKind::Immediate32to64 => instruction.immediate32to64(),
            OpKind::Immediate64 => instruction.immediate64() as i64,
            _ => continue,
        };
        return shorten_immediate(instruction, operand, value);
    }
}

#[inline]
pub(crate) fn shorten_displacement(instruction: &mut Instruction) {
    if !matches!(instruction.memory_base(), Register::None | Register::RIP) {
        // The encoder takes a size of 1 to mean the least that holds the value.
        instruction.set_memory_displ_size((instruction.memory_displacement64() != 0).into());
    }
}

fn shorten_immediate(instruction: &mut Instruction, operand: u32, value: i64) {
    let code = instruction.code();
    let destination = match instruction.op0_kind() {
        OpKind::Register => instruction.op0_register(),
        _ => Register::None,
    };
    let is_accumulator = matches!(
        destination,
        Register::AL | Register::AX | Register::EAX | Register::RAX
    );
    if let (Ok(byte), Some(narrow)) = (i8::try_from(value), with_byte_immediate(code)) {
        let kind = match instruction.op_kind(operand) {
            OpKind::Immediate16 => OpKind::Immediate8to16,
            OpKind::Immediate32 => OpKind::Immediate8to32,
            _ => OpKind::Immediate8to64,
        };
        instruction.set_code(narrow);
        instruction.set_op_kind(operand, kind);
        instruction.set_immediate8to64(byte.into());
    } else if is_accumulator && let Some(short) = with_accumulator(code) {
        instruction.set_code(short);
    } else if let (1, Some(short)) = (value, shift_by_one(code)) {
        instruction.set_code(short);
    } else if destination != Register::None {
        shorten_move(instruction, destination, value);
    }
}

fn shorten_move(instruction: &mut Instruction, destination: Register, value: i64) {
    match instruction.code() {
        Code::Mov_rm8_imm8 => instruction.set_code(Code::Mov_r8_imm8),
        Code::Mov_rm16_imm16 => instruction.set_code(Code::Mov_r16_imm16),
        Code::Mov_rm32_imm32 => instruction.set_code(Code::Mov_r32_imm32),
        // Writing the low half of a register clears the rest.
        Code::Mov_rm64_imm32 | Code::Mov_r64_imm64 if u32::try_from(value).is_ok() => {
            instruction.set_code(Code::Mov_r32_imm32);
            instruction.set_op0_register(destination.full_register32());
            instruction.set_op1_kind(OpKind::Immediate32);
            instruction.set_immediate32(value as u32);
        }
        Code::Mov_r64_imm64 if i32::try_from(value).is_ok() => {
            instruction.set_code(Code::Mov_rm64_imm32);
            instruction.set_op1_kind(OpKind::Immediate32to64);
            instruction.set_immediate32to64(value);
        }
        _ => {}
    }
}

/// The form whose immediate is one sign-extended byte.
#[inline]
fn with_byte_immediate(code: Code) -> Option<Code> {
    use Code::*;
    Some(match code {
        Add_rm16_imm16 => Add_rm16_imm8,
        Add_rm32_imm32 => Add_rm32_imm8,
        Add_rm64_imm32 => Add_rm64_imm8,
        Or_rm16_imm16 => Or_rm16_imm8,
        Or_rm32_imm32 => Or_rm32_imm8,
        Or_rm64_imm32 => Or_rm64_imm8,
        Adc_rm16_imm16 => Adc_rm16_imm8,
        Adc_rm32_imm32 => Adc_rm32_imm8,
        Adc_rm64_imm32 => Adc_rm64_imm8,
        Sbb_rm16_imm16 => Sbb_rm16_imm8,
        Sbb_rm32_imm32 => Sbb_rm32_imm8,
        Sbb_rm64_imm32 => Sbb_rm64_imm8,
        And_rm16_imm16 => And_rm16_imm8,
        And_rm32_imm32 => And_rm32_imm8,
        And_rm64_imm32 => And_rm64_imm8,
        Sub_rm16_imm16 => Sub_rm16_imm8,
        Sub_rm32_imm32 => Sub_rm32_imm8,
        Sub_rm64_imm32 => Sub_rm64_imm8,
        Xor_rm16_imm16 => Xor_rm16_imm8,
        Xor_rm32_imm32 => Xor_rm32_imm8,
        Xor_rm64_imm32 => Xor_rm64_imm8,
        Cmp_rm16_imm16 => Cmp_rm16_imm8,
        Cmp_rm32_imm32 => Cmp_rm32_imm8,
        Cmp_rm64_imm32 => Cmp_rm64_imm8,
        Imul_r16_rm16_imm16 => Imul_r16_rm16_imm8,
        Imul_r32_rm32_imm32 => Imul_r32_rm32_imm8,
        Imul_r64_rm64_imm32 => Imul_r64_rm64_imm8,
        Pushq_imm32 => Pushq_imm8,
        _ => return None,
    })
}

/// The form for the accumulator, which has no ModRM byte.
#[inline]
fn with_accumulator(code: Code) -> Option<Code> {
    use Code::*;
    Some(match code {
        Add_rm8_imm8 => Add_AL_imm8,
        Add_rm16_imm16 => Add_AX_imm16,
        Add_rm32_imm32 => Add_EAX_imm32,
        Add_rm64_imm32 => Add_RAX_imm32,
        Or_rm8_imm8 => Or_AL_imm8,
        Or_rm16_imm16 => Or_AX_imm16,
        Or_rm32_imm32 => Or_EAX_imm32,
        Or_rm64_imm32 => Or_RAX_imm32,
        Adc_rm8_imm8 => Adc_AL_imm8,
        Adc_rm16_imm16 => Adc_AX_imm16,
        Adc_rm32_imm32 => Adc_EAX_imm32,
        Adc_rm64_imm32 => Adc_RAX_imm32,
        Sbb_rm8_imm8 => Sbb_AL_imm8,
        Sbb_rm16_imm16 => Sbb_AX_imm16,
        Sbb_rm32_imm32 => Sbb_EAX_imm32,
        Sbb_rm64_imm32 => Sbb_RAX_imm32,
        And_rm8_imm8 => And_AL_imm8,
        And_rm16_imm16 => And_AX_imm16,
        And_rm32_imm32 => And_EAX_imm32,
        And_rm64_imm32 => And_RAX_imm32,
        Sub_rm8_imm8 => Sub_AL_imm8,
        Sub_rm16_imm16 => Sub_AX_imm16,
        Sub_rm32_imm32 => Sub_EAX_imm32,
        Sub_rm64_imm32 => Sub_RAX_imm32,
        Xor_rm8_imm8 => Xor_AL_imm8,
        Xor_rm16_imm16 => Xor_AX_imm16,
        Xor_rm32_imm32 => Xor_EAX_imm32,
        Xor_rm64_imm32 => Xor_RAX_imm32,
        Cmp_rm8_imm8 => Cmp_AL_imm8,
        Cmp_rm16_imm16 => Cmp_AX_imm16,
        Cmp_rm32_imm32 => Cmp_EAX_imm32,
        Cmp_rm64_imm32 => Cmp_RAX_imm32,
        Test_rm8_imm8 => Test_AL_imm8,
        Test_rm16_imm16 => Test_AX_imm16,
        Test_rm32_imm32 => Test_EAX_imm32,
        Test_rm64_imm32 => Test_RAX_imm32,
        _ => return None,
    })
}

/// The form whose count of 1 is implied.
#[inline]
fn shift_by_one(code: Code) -> Option<Code> {
    use Code::*;
    Some(match code {
        Rol_rm8_imm8 => Rol_rm8_1,
        Rol_rm16_imm8 => Rol_rm16_1,
        Rol_rm32_imm8 => Rol_rm32_1,
        Rol_rm64_imm8 => Rol_rm64_1,
        Ror_rm8_imm8 => Ror_rm8_1,
        Ror_rm16_imm8 => Ror_rm16_1,
        Ror_rm32_imm8 => Ror_rm32_1,
        Ror_rm64_imm8 => Ror_rm64_1,
        Rcl_rm8_imm8 => Rcl_rm8_1,
        Rcl_rm16_imm8 => Rcl_rm16_1,
        Rcl_rm32_imm8 => Rcl_rm32_1,
        Rcl_rm64_imm8 => Rcl_rm64_1,
        Rcr_rm8_imm8 => Rcr_rm8_1,
        Rcr_rm16_imm8 => Rcr_rm16_1,
        Rcr_rm32_imm8 => Rcr_rm32_1,
        Rcr_rm64_imm8 => Rcr_rm64_1,
        Shl_rm8_imm8 => Shl_rm8_1,
        Shl_rm16_imm8 => Shl_rm16_1,
        Shl_rm32_imm8 => Shl_rm32_1,
        Shl_rm64_imm8 => Shl_rm64_1,
        Shr_rm8_imm8 => Shr_rm8_1,
        Shr_rm16_imm8 => Shr_rm16_1,
        Shr_rm32_imm8 => Shr_rm32_1,
        Shr_rm64_imm8 => Shr_rm64_1,
        Sar_rm8_imm8 => Sar_rm8_1,
        Sar_rm16_imm8 => Sar_rm16_1,
        Sar_rm32_imm8 => Sar_rm32_1,
        Sar_rm64_imm8 => Sar_rm64_1,
        _ => return None,
    })
}
