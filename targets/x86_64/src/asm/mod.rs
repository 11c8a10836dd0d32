//! The inline assembler for AT&T syntax. It emits through the same [`Emitter`] as compiled code.

mod matching;
mod operand;
mod spelling;
mod substitute;
mod table;

pub(crate) use table::find_register;
#[cfg(test)]
mod tests;

use bstr::ByteSlice;
use iced_x86::{Instruction, MemoryOperand, Register};
use rcc_codegen::asm::{Assembler, Cursor, Expression, Piece, Scope, assemble, expand_template};
use rcc_codegen::buffer::CodeBuffer;
use rcc_ir::{Error, InlineAsm, Result};

use crate::encode::{Emitter, Label, Modifier, Reference, Referent, X86Encoding};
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
        if asm.intel_dialect {
            return Err(Error::unsupported("inline assembly in Intel syntax"));
        }
        let (function, number) = (self.function().as_u32(), self.scope.begin_statement());
        let text = expand_template(&asm.template, 0, |piece, out| {
            let text = match piece {
                Piece::Operand(index, modifier) => {
                    let missing = || Error::new(format!("inline assembly has no operand {index}"));
                    let operand = operands.get(index).ok_or_else(missing)?;
                    substitute::operand_text(&mut self.scope, operand, modifier)?
                }
                Piece::Special(b"uid") => format!("{function}{number:06}"),
                Piece::Special(b"comment") => "#".to_owned(),
                Piece::Special(b"private") => ".L".to_owned(),
                Piece::Special(name) => {
                    let name = name.to_str_lossy();
                    return Err(Error::unsupported(format!("the escape '${{:{name:.40}}}'")));
                }
            };
            out.extend_from_slice(text.as_bytes());
            Ok(())
        })?;
        assemble(self, &text)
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

    const COMMENT: u8 = b'#';
    const WORD_SIZE: usize = 2;
    const ALIGN_IN_BYTES: bool = true;

    fn parts(&mut self) -> (&mut CodeBuffer<X86Encoding>, &mut Scope) {
        (&mut self.buffer, &mut self.scope)
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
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
        let operands = operand::parse_operands(self, cursor)?;
        self.emit_match(matching::best_match(&name, &operands)?);
        self.take_error()
    }

    fn address(&mut self, size: usize, value: Expression) -> Result<()> {
        let reference = operand::Value::new(value)?.reference;
        if reference.is_some_and(|reference| self.emit_address(size, reference)) {
            return Ok(());
        }
        Err(Error::new("no relocation can store this address"))
    }
}
