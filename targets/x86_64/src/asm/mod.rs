//! The assembler, for AT&T and Intel syntax. It emits through the same [`Emitter`] as compiled code.

mod intel;
mod matching;
mod operand;
mod prologue;
mod spelling;
mod substitute;
mod table;

pub(crate) use prologue::print_prologue_step;
pub(crate) use table::find_register;
#[cfg(test)]
pub(crate) mod tests;

use bstr::ByteSlice;
use iced_x86::{Instruction, MemoryOperand, Register};
use rcc_codegen::asm::{Assembler, Cursor, Expression, Scope, assemble_inline};
use rcc_codegen::buffer::CodeBuffer;
use rcc_ir::{Error, InlineAsm, Result};
use rcc_object::Format;

use crate::encode::{Emitter, Label, Modifier, Reference, Referent, X86Encoding};
use crate::registers::{containing, dwarf_number};
use matching::Match;

/// What a template's `$0` stands for.
#[derive(Clone, Debug)]
pub enum AsmOperand {
    /// At the operand's own width.
    Register(Register),
    /// The reference is added to the displacement.
    Memory(MemoryOperand, Option<Reference>),
    Immediate(i64),
    Symbol(Reference),
    Label(Label),
}

impl Emitter {
    /// Assembles one use of inline assembly.
    pub fn inline_asm(&mut self, asm: &InlineAsm, operands: &[AsmOperand]) -> Result<()> {
        if asm.template.trim_ascii().is_empty() {
            return Ok(());
        }
        let is_intel = asm.intel_dialect;
        self.is_intel = is_intel;
        assemble_inline(
            self,
            &asm.template,
            is_intel.into(),
            |scope, index, modifier| {
                Some(substitute::operand_text(
                    scope,
                    operands.get(index)?,
                    modifier,
                    is_intel,
                ))
            },
        )
    }

    fn emit_match(&mut self, found: Match) {
        let Match {
            instruction,
            mut displacement,
            immediate,
        } = found;
        if let Some(label) = jump_label(&instruction, immediate.as_ref()) {
            return self.jump_if(instruction.condition_code(), label);
        }
        // A bare number before `(%rip)` counts from the end of the instruction.
        let end = (instruction.memory_base() == Register::RIP && displacement.is_none())
            .then(|| self.new_label());
        displacement = displacement.or(end.map(Reference::new));
        self.emit_with(instruction, displacement, immediate);
        if let Some(end) = end {
            self.bind(end);
        }
    }
}

/// Where a `jmp` or conditional jump goes, if that is a label, so that the buffer may shorten it.
fn jump_label(instruction: &Instruction, target: Option<&Reference>) -> Option<Label> {
    match target? {
        Reference {
            target: Referent::Label(label),
            addend: 0,
            modifier: Modifier::None,
        } if instruction.is_jmp_near() || instruction.is_jcc_near() => Some(*label),
        _ => None,
    }
}

impl Assembler for Emitter {
    type Encoding = X86Encoding;

    const COMMENT: &str = "#";
    const WORD_SIZE: usize = 2;
    const ALIGN_IN_BYTES: bool = true;
    const ENTRY_CFA_OFFSET: Option<i32> = Some(8);

    fn parts(&mut self) -> (&mut CodeBuffer<X86Encoding>, &mut Scope) {
        (&mut self.buffer, &mut self.scope)
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
        let encoding = spelling::requested_encoding(cursor)?;
        let mut name = cursor.word().to_str_lossy().to_ascii_lowercase();
        while let Some(prefix) = spelling::prefix(&name) {
            self.bytes(&[prefix]);
            if cursor.peek().is_none() {
                return Ok(());
            }
            name = cursor.word().to_str_lossy().to_ascii_lowercase();
        }
        if name.is_empty() {
            return Err(cursor.expected("an instruction"));
        }
        let (operands, mut options) = operand::parse_operands(self, cursor)?;
        (options.encoding, options.is_intel) = (encoding, self.is_intel);
        self.emit_match(matching::best_match(&name, &operands, options)?);
        self.take_error()
    }

    fn directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Option<Result<()>> {
        match name {
            b".intel_syntax" | b".att_syntax" => self.is_intel = name == b".intel_syntax",
            b".code64" => {}
            _ if self.format() == Format::Coff
                && let Some(rule) = name.strip_prefix(b".seh_") =>
            {
                return Some(self.prologue_directive(rule, cursor));
            }
            _ => return None,
        }
        // Whether registers have a prefix; they always may.
        cursor.word();
        Some(Ok(()))
    }

    fn dwarf_register(&mut self, cursor: &mut Cursor) -> Option<u16> {
        Some(match operand::bare_register(cursor)? {
            Register::RIP => 16,
            vector if vector.is_xmm() => 17 + vector.number() as u16,
            register => dwarf_number(containing(register)?),
        })
    }

    fn address(&mut self, size: usize, value: Expression) -> Result<()> {
        let reference = operand::Value::new(value)?.reference;
        if reference.is_some_and(|reference| self.emit_address(size, reference)) {
            return Ok(());
        }
        Err(Error::new("no relocation can store this address"))
    }
}
