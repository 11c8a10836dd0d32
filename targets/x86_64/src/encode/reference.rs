//! Instructions and data that refer to a symbol or label, and the relocations that they need.

use iced_x86::{Code, Instruction, OpKind, Register};
use object::elf::*;
use rcc_codegen::buffer::Referent;
use rcc_object::{Format, IMAGE_OFFSET, SECTION_OFFSET};

use super::Emitter;

/// An address, or something that the linker derives from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub target: Referent,
    pub addend: i64,
    pub modifier: Modifier,
}

impl Reference {
    /// The plain address of a symbol or label.
    pub fn new(target: impl Into<Referent>) -> Self {
        Reference {
            target: target.into(),
            addend: 0,
            modifier: Modifier::None,
        }
    }
}

rcc_ir::keywords!(
    /// What follows an `@` in assembly.
    Modifier {
        None = "", Plt = "PLT", GotPcRel = "GOTPCREL", TpOff = "TPOFF", GotTpOff = "GOTTPOFF",
        TlsGd = "TLSGD", TlsLd = "TLSLD", DtpOff = "DTPOFF", SectionOffset = "SECREL32",
        ImageOffset = "IMGREL", Descriptor = "TLVP",
    }
);

impl Modifier {
    /// Whether assembly for `format` has it.
    pub fn is_in(self, format: Format) -> bool {
        match self {
            Modifier::None | Modifier::Plt | Modifier::GotPcRel => true,
            Modifier::SectionOffset | Modifier::ImageOffset => format == Format::Coff,
            Modifier::Descriptor => format == Format::MachO,
            _ => format == Format::Elf,
        }
    }
}

/// How the processor reads a field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Unsigned,
    SignExtended,
    /// From the end of the instruction, to data.
    Relative,
    /// From the end of the instruction, to code.
    Branch,
}

/// A field of the instruction that was just encoded.
#[derive(Clone, Copy)]
struct Field {
    /// The distance from its start to the instruction's end.
    back: usize,
    size: usize,
    usage: Usage,
}

pub(super) fn memory_operand(instruction: &Instruction) -> Option<u32> {
    (0..instruction.op_count()).find(|&index| instruction.op_kind(index) == OpKind::Memory)
}

impl Emitter {
    /// Emits an instruction with `reference` added to its memory operand's displacement, if it has
    /// one; else as its immediate or its branch target, which must not have been shortened.
    pub fn emit_referring(&mut self, instruction: Instruction, reference: Reference) {
        match memory_operand(&instruction) {
            Some(_) => self.emit_with(instruction, Some(reference), None),
            None => self.emit_with(instruction, None, Some(reference)),
        }
    }

    /// Emits an instruction with a reference in its displacement, in its immediate, or in both.
    pub fn emit_with(
        &mut self,
        mut instruction: Instruction,
        mut displacement: Option<Reference>,
        immediate: Option<Reference>,
    ) {
        let is_narrow =
            instruction.memory_base().is_gpr32() || instruction.memory_index().is_gpr32();
        if let Some(reference) = &mut displacement {
            let offset = instruction.memory_displacement64() as i64;
            reference.addend = reference.addend.wrapping_add(offset);
            instruction.set_memory_displacement64(0);
            instruction.set_memory_displ_size(if is_narrow { 4 } else { 8 });
        }
        let mut references = displacement.iter().chain(&immediate);
        if !references.all(|reference| reference.modifier.is_in(self.format())) {
            return self.fail(&instruction, "its '@' suffix is for another object format");
        }
        if self.is_text() {
            return self.print(&instruction, displacement.as_ref(), immediate.as_ref());
        }
        let Some(length) = self.encode(&instruction) else {
            return;
        };
        let offsets = self.encoder.get_constant_offsets();
        if let Some(reference) = displacement {
            let field = Field {
                back: length - offsets.displacement_offset(),
                size: offsets.displacement_size(),
                usage: match instruction.memory_base() {
                    Register::RIP => Usage::Relative,
                    _ if is_narrow => Usage::Unsigned,
                    _ => Usage::SignExtended,
                },
            };
            self.refer(&instruction, field, reference);
        }
        if let Some(reference) = immediate {
            let field = Field {
                back: length - offsets.immediate_offset(),
                size: offsets.immediate_size(),
                usage: match instruction.op_kind(instruction.op_count().saturating_sub(1)) {
                    OpKind::NearBranch64 => Usage::Branch,
                    OpKind::Immediate32to64 => Usage::SignExtended,
                    _ => Usage::Unsigned,
                },
            };
            self.refer(&instruction, field, reference);
        }
    }

    fn refer(&mut self, instruction: &Instruction, field: Field, reference: Reference) {
        let Field { back, size, usage } = field;
        let is_relative = matches!(usage, Usage::Relative | Usage::Branch);
        if let (true, Modifier::None, Referent::Label(label)) =
            (is_relative, reference.modifier, &reference.target)
        {
            let end = self.new_label();
            self.bind(end);
            return self.store_distance(back, size, [end, *label], reference.addend);
        }
        let Some(mut kind) = relocation(reference.modifier, usage, size) else {
            return self.fail(instruction, "no relocation fits its operand");
        };
        let output = self.output();
        let start = output.len() - back;
        output[start..start + size].fill(0);
        if kind == R_X86_64_GOTPCREL && reference.addend == 0 {
            kind = relaxable_got_load(instruction).unwrap_or(kind);
        }
        let bias = if is_relative { back as i64 } else { 0 };
        let addend = reference.addend.wrapping_sub(bias);
        self.relocate(back, kind.0, reference.target, addend);
    }

    /// Emits `reference` as 1, 2, 4 or 8 bytes of data; false if no relocation can store it.
    pub(crate) fn emit_address(&mut self, size: usize, reference: Reference) -> bool {
        let kind = relocation(reference.modifier, Usage::Unsigned, size);
        let Some(kind) = kind.filter(|_| reference.modifier.is_in(self.format())) else {
            return false;
        };
        if self.is_text() {
            self.write_data_directive(size);
            self.write_reference(&reference);
            self.write("\n");
        } else {
            self.bytes(&[0; 8][..size]);
            self.relocate(size, kind.0, reference.target, reference.addend);
        }
        true
    }
}

fn relocation(modifier: Modifier, usage: Usage, size: usize) -> Option<RelocationType> {
    use Usage::*;
    Some(match (modifier, usage, size) {
        (Modifier::None | Modifier::Plt, Branch, 4) | (Modifier::Plt, Relative, 4) => {
            R_X86_64_PLT32
        }
        (Modifier::None, Branch, 1) => R_X86_64_PC8,
        (_, Branch, _) => return None,
        (Modifier::None, Relative, 4) => R_X86_64_PC32,
        (Modifier::GotPcRel, Relative, 4) => R_X86_64_GOTPCREL,
        (Modifier::GotTpOff, Relative, 4) => R_X86_64_GOTTPOFF,
        (Modifier::TlsGd, Relative, 4) => R_X86_64_TLSGD,
        (Modifier::TlsLd, Relative, 4) => R_X86_64_TLSLD,
        (Modifier::Descriptor, Relative, 4) => R_X86_64_GOTPC32_TLSDESC,
        (_, Relative, _) => return None,
        (Modifier::None, _, 8) => R_X86_64_64,
        (Modifier::None, SignExtended, 4) => R_X86_64_32S,
        (Modifier::None, _, 4) => R_X86_64_32,
        (Modifier::None, _, 2) => R_X86_64_16,
        (Modifier::None, _, 1) => R_X86_64_8,
        (Modifier::SectionOffset, _, 4) => RelocationType(SECTION_OFFSET),
        (Modifier::ImageOffset, _, 4) => RelocationType(IMAGE_OFFSET),
        (Modifier::TpOff, _, 4) => R_X86_64_TPOFF32,
        (Modifier::TpOff, _, 8) => R_X86_64_TPOFF64,
        (Modifier::DtpOff, _, 4) => R_X86_64_DTPOFF32,
        (Modifier::DtpOff, _, 8) => R_X86_64_DTPOFF64,
        _ => return None,
    })
}

/// The relocation that lets the linker rewrite this use of the GOT into a direct one, if the ABI
/// lists the instruction as one that may be rewritten.
fn relaxable_got_load(instruction: &Instruction) -> Option<RelocationType> {
    use Code::*;
    match instruction.code() {
        Call_rm64 | Jmp_rm64 => Some(R_X86_64_GOTPCRELX),
        Mov_r32_rm32 if instruction.op0_register() < Register::R8D => Some(R_X86_64_GOTPCRELX),
        Mov_r32_rm32 | Mov_r64_rm64 | Test_rm64_r64 | Adc_r64_rm64 | Add_r64_rm64
        | And_r64_rm64 | Cmp_r64_rm64 | Or_r64_rm64 | Sbb_r64_rm64 | Sub_r64_rm64
        | Xor_r64_rm64 => Some(R_X86_64_REX_GOTPCRELX),
        _ => None,
    }
}
