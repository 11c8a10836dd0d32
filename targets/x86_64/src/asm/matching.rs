//! Finds the forms of an instruction that take the operands given, and picks the shortest.

use std::option::Option::None;

use iced_x86::OpCodeOperandKind::{self as Kind, *};
use iced_x86::{
    Code, CpuidFeature, Encoder, EncodingKind, Instruction, OpKind, Register, RoundingControl,
};
use rcc_ir::{Error, Result, low_mask, sign_extend};

use super::operand::{Memory, Operand, Options, Value};
use super::{spelling, table};
use crate::encode::{Reference, shorten_displacement};

#[derive(Default)]
pub(super) struct Match {
    pub instruction: Instruction,
    pub displacement: Option<Reference>,
    pub immediate: Option<Reference>,
}

pub(super) fn best_match(name: &str, operands: &[Operand], options: Options) -> Result<Match> {
    let name = if options.is_intel {
        spelling::usual_intel_name(name)
    } else {
        name
    };
    let mut encoder = Encoder::new(64);
    let (mut matches, mut is_known) = (Vec::new(), false);
    for (spelling, operands) in spelling::readings(name, operands, options.is_intel) {
        if spelling != name && !matches.is_empty() {
            break;
        }
        for &code in table::find_codes(&spelling, options.is_intel) {
            is_known = true;
            if let Some(found) = Match::new(code, &operands).and_then(|found| found.with(options))
                && found.has_stated_size(&operands)
                && let Ok(length) = encoder.encode(&found.instruction, 0)
            {
                let info = code.op_code();
                let is_wide =
                    info.w() == 1 || info.operand_size() == 64 || info.op_kinds().contains(&imm16);
                matches.push(((disfavour(code), length, is_wide), found));
            }
        }
    }
    matches.sort_by_key(|(rank, _)| *rank);
    let mut matches = matches.into_iter().map(|(_, found)| found);
    let Some(best) = matches.next() else {
        return Err(Error::new(match is_known {
            true => format!("'{name}' does not take these operands"),
            false => format!("unknown instruction '{name:.40}'"),
        }));
    };
    let size = |found: &Match| found.instruction.memory_size().size();
    let is_rival = |other: Match| {
        let [own, others] = [&best, &other].map(|found| disfavour(found.instruction.code()));
        own == others && size(&other) != size(&best)
    };
    let has_default = best.instruction.op_code().default_op_size64();
    if best.has_memory() && !has_default && matches.any(is_rival) {
        return Err(Error::new(format!(
            "'{name}' needs the size of its operand here"
        )));
    }
    Ok(best)
}

/// Forms with a higher number are chosen only when there is no other, however short they are.
fn disfavour(code: Code) -> u8 {
    use CpuidFeature::{AVX_IFMA, AVX_NE_CONVERT, AVX_VNNI};
    let info = code.op_code();
    match info.encoding() {
        // These came after their AVX-512 twins, which keep the plain names.
        _ if matches!(
            code.cpuid_features(),
            [AVX_VNNI | AVX_IFMA | AVX_NE_CONVERT]
        ) =>
        {
            2
        }
        EncodingKind::EVEX => 1,
        _ if code.is_call_far_indirect() || code.is_jmp_far_indirect() => {
            2 + u8::from(info.operand_size() == 16)
        }
        _ if info.op_kinds().contains(&br64_1) => 2,
        _ => (info.operand_size() == 16).into(),
    }
}

impl Match {
    pub fn new(code: Code, operands: &[Operand]) -> Option<Match> {
        let kinds = code.op_code().op_kinds();
        let mut found = Match::default();
        found.instruction.set_code(code);
        let omits = operands.len() < kinds.len();
        let mut given = operands.iter();
        for (index, &kind) in (0..).zip(kinds) {
            match omits
                .then(|| implied_operand(code, kind, operands))
                .flatten()
            {
                Some(implied) => found.fill(index, kind, &implied)?,
                None => found.fill(index, kind, given.next()?)?,
            }
        }
        // The short form of this is `nop`, which would not clear the upper half.
        let is_nop =
            code == Code::Xchg_r32_EAX && found.instruction.op0_register() == Register::EAX;
        (given.next().is_none() && !is_nop).then_some(found)
    }

    /// `None` if the instruction cannot do what `options` ask.
    fn with(mut self, options: Options) -> Option<Match> {
        let has_memory = self.has_memory();
        let (info, instruction) = (self.instruction.op_code(), &mut self.instruction);
        let rounds = options.rounding != RoundingControl::None;
        let is_masked = options.mask != Register::None;
        let can_zero = is_masked && instruction.op0_kind() != OpKind::Memory;
        let is_possible = options
            .encoding
            .is_none_or(|wanted| wanted == info.encoding())
            && (!is_masked || info.can_use_op_mask_register())
            && (!options.zeroing || can_zero && info.can_use_zeroing_masking())
            && (!options.quiet || info.can_suppress_all_exceptions())
            && (!rounds || info.can_use_rounding_control())
            // With an operand in memory, their bit means a broadcast.
            && !(has_memory && (rounds || options.quiet));
        let spreads_to = |lanes: usize| {
            let element = info.broadcast_memory_size().size();
            info.can_broadcast() && Some(info.memory_size().size()) == element.checked_mul(lanes)
        };
        (is_possible && options.broadcast.is_none_or(spreads_to)).then_some(())?;
        instruction.set_op_mask(options.mask);
        instruction.set_zeroing_masking(options.zeroing);
        instruction.set_suppress_all_exceptions(options.quiet);
        instruction.set_rounding_control(options.rounding);
        instruction.set_is_broadcast(options.broadcast.is_some());
        Some(self)
    }

    /// An instruction that only takes an address has any size.
    fn has_stated_size(&self, operands: &[Operand]) -> bool {
        let size = self.instruction.memory_size().size();
        operands.iter().all(|operand| match operand {
            Operand::Memory(memory) => memory.size.is_none_or(|stated| size == 0 || stated == size),
            _ => true,
        })
    }

    fn has_memory(&self) -> bool {
        use OpKind::{Memory, MemoryESRDI, MemorySegRSI};
        let mut kinds = self.instruction.op_kinds();
        kinds.any(|kind| matches!(kind, Memory | MemorySegRSI | MemoryESRDI))
    }

    fn fill(&mut self, index: u32, kind: Kind, operand: &Operand) -> Option<()> {
        let op_kind = match operand {
            Operand::Register(register) => {
                takes_register(kind, *register).then_some(())?;
                self.instruction.set_op_register(index, *register);
                OpKind::Register
            }
            Operand::Immediate(value) => return self.fill_immediate(index, kind, value),
            Operand::Memory(memory) => self.fill_memory(kind, memory)?,
        };
        self.instruction.try_set_op_kind(index, op_kind).ok()
    }

    fn fill_immediate(&mut self, index: u32, kind: Kind, value: &Value) -> Option<()> {
        let is_second = index > 0 && self.instruction.op_kind(index - 1) != OpKind::Register;
        let is_second = is_second && self.instruction.op_kind(index - 1) != OpKind::Memory;
        // The width of the field, and of the value that it is extended to.
        let (op_kind, field, width) = match kind {
            imm8_const_1 if value.number == 1 => (OpKind::Immediate8, 8, 8),
            imm8 if is_second => (OpKind::Immediate8_2nd, 8, 8),
            imm8 => (OpKind::Immediate8, 8, 8),
            imm16 => (OpKind::Immediate16, 16, 16),
            imm32 => (OpKind::Immediate32, 32, 32),
            imm64 => (OpKind::Immediate64, 64, 64),
            imm32sex64 => (OpKind::Immediate32to64, 32, 64),
            _ if value.reference.is_some() => return None,
            imm8sex16 => (OpKind::Immediate8to16, 8, 16),
            imm8sex32 => (OpKind::Immediate8to32, 8, 32),
            imm8sex64 => (OpKind::Immediate8to64, 8, 64),
            _ => return None,
        };
        let signed = sign_extend(value.number as u64, width);
        let fits_width = signed == value.number || value.number as u64 <= low_mask(width);
        (fits_width && sign_extend(signed as u64, field) == signed).then_some(())?;
        if value.reference.is_some() {
            // Only the last immediate has a place for a relocation.
            (!is_second && index + 1 == self.instruction.op_count()).then_some(())?;
            self.immediate = value.reference.clone();
        }
        self.instruction.try_set_op_kind(index, op_kind).ok()?;
        self.instruction.try_set_immediate_i64(index, signed).ok()
    }

    fn fill_memory(&mut self, kind: Kind, memory: &Memory) -> Option<OpKind> {
        let Value { number, reference } = &memory.displacement;
        let is_just = |base: Register| {
            (memory.base, memory.index, *number, reference) == (base, Register::None, 0, &None)
        };
        let instruction = &mut self.instruction;
        let is_branch =
            instruction.code().is_jmp_near_indirect() || instruction.is_call_near_indirect();
        let op_kind = match kind {
            br64_1 | br64_4 | xbegin_4 if memory.is_branch_target() => {
                self.immediate = Some(reference.clone()?);
                return Some(OpKind::NearBranch64);
            }
            _ if is_branch && memory.is_branch_target() => return None,
            es_rDI if is_just(Register::RDI) => {
                return matches!(memory.segment, Register::None | Register::ES)
                    .then_some(OpKind::MemoryESRDI);
            }
            seg_rSI if is_just(Register::RSI) => OpKind::MemorySegRSI,
            seg_rDI if is_just(Register::RDI) => OpKind::MemorySegRDI,
            seg_rBX_al if is_just(Register::RBX) => {
                instruction.set_memory_base(Register::RBX);
                instruction.set_memory_index(Register::AL);
                OpKind::Memory
            }
            mem_offs if !memory.is_absolute() => return None,
            mem_vsib32x | mem_vsib64x | mem_vsib32y | mem_vsib64y | mem_vsib32z | mem_vsib64z
                if memory.index == Register::None =>
            {
                return None;
            }
            _ if takes_memory(kind) && memory.base != Register::EIP => {
                instruction.set_memory_base(memory.base);
                instruction.set_memory_index(memory.index);
                instruction.set_memory_index_scale(memory.scale);
                instruction.set_memory_displacement64(*number as u64);
                instruction.set_memory_displ_size(if memory.index.is_gpr32() { 4 } else { 8 });
                shorten_displacement(instruction);
                self.displacement = reference.clone();
                OpKind::Memory
            }
            _ => return None,
        };
        instruction.set_segment_prefix(memory.segment);
        Some(op_kind)
    }
}

/// What an operand is when a statement leaves it out.
fn implied_operand(code: Code, kind: Kind, given: &[Operand]) -> Option<Operand> {
    let at = |base: Register| {
        Some(Operand::Memory(Memory {
            base,
            ..Memory::default()
        }))
    };
    let is_bare = given.is_empty();
    let register = match kind {
        imm8_const_1 => return Some(Operand::Immediate(Value::number(1))),
        seg_rDI => return at(Register::RDI),
        es_rDI if is_bare => return at(Register::RDI),
        seg_rSI if is_bare => return at(Register::RSI),
        seg_rBX_al => return at(Register::RBX),
        st0 => Register::ST0,
        // With no operands, arithmetic means the form that pops.
        sti_opcode if is_bare && !is_x87_arithmetic(code) => Register::ST1,
        _ if !(is_bare || code.is_string_instruction()) => return None,
        _ => fixed_register(kind)?,
    };
    Some(Operand::Register(register))
}

fn is_x87_arithmetic(code: Code) -> bool {
    use iced_x86::Mnemonic::*;
    matches!(
        code.mnemonic(),
        Fadd | Fmul | Fsub | Fsubr | Fdiv | Fdivr | Fld | Fst | Fstp
    )
}

fn fixed_register(kind: Kind) -> Option<Register> {
    Some(match kind {
        al => Register::AL,
        cl => Register::CL,
        ax => Register::AX,
        dx => Register::DX,
        eax => Register::EAX,
        rax => Register::RAX,
        fs => Register::FS,
        gs => Register::GS,
        st0 => Register::ST0,
        _ => return None,
    })
}

/// Whether the register is of the right class. The encoder checks that its number can be encoded.
pub(super) fn takes_register(kind: Kind, register: Register) -> bool {
    match kind {
        r8_or_mem | r8_reg | r8_opcode => register.is_gpr8(),
        r16_or_mem | r16_reg | r16_reg_mem | r16_rm | r16_opcode => register.is_gpr16(),
        r32_or_mem | r32_reg | r32_reg_mem | r32_rm | r32_opcode | r32_vvvv => register.is_gpr32(),
        r64_or_mem | r64_reg | r64_reg_mem | r64_rm | r64_opcode | r64_vvvv => register.is_gpr64(),
        mm_or_mem | mm_reg | mm_rm => register.is_mm(),
        xmm_or_mem | xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 => register.is_xmm(),
        ymm_or_mem | ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 => register.is_ymm(),
        zmm_or_mem | zmm_reg | zmm_rm | zmm_vvvv => register.is_zmm(),
        k_or_mem | k_reg | k_rm | k_vvvv => register.is_k(),
        tmm_reg | tmm_rm | tmm_vvvv => register.is_tmm(),
        seg_reg => register.is_segment_register(),
        cr_reg => register.is_cr(),
        dr_reg => register.is_dr(),
        sti_opcode => register.is_st(),
        _ => fixed_register(kind) == Some(register),
    }
}

pub(super) fn takes_memory(kind: Kind) -> bool {
    matches!(kind, mem | mem_offs | sibmem | mm_or_mem | k_or_mem)
        || matches!(kind, r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem)
        || matches!(kind, xmm_or_mem | ymm_or_mem | zmm_or_mem)
        || matches!(kind, mem_vsib32x | mem_vsib64x | mem_vsib32y | mem_vsib64y)
        || matches!(kind, mem_vsib32z | mem_vsib64z)
}
