//! The inline assembler for unified syntax. It writes through the same [`Writer`] as compiled code.
//!
//! An `it`, `vpt` or `vpst` only announces the instructions after it, which are checked against it.
//! The writer makes the blocks, so they may as well be left out.

mod operand;
mod spelling;
mod statement;
mod substitute;

use bstr::ByteSlice;
use rcc_codegen::asm::{Assembler, Cursor, Expression, Piece, Scope, assemble, expand_template};
use rcc_codegen::buffer::CodeBuffer;
use rcc_ir::{Align, Error, InlineAsm, Result};
use rcc_object::Symbol;

use crate::encode::{Label, Thumb, Writer};
use crate::inst::Register;

pub(crate) use statement::Announced;

/// What a template's `$0` stands for.
#[derive(Clone, Debug)]
pub enum AsmOperand {
    Register(Register),
    /// The low and the high half of a 64-bit value.
    Pair(Register, Register),
    /// The register holds the address.
    Memory(Register),
    Immediate(i64),
    Symbol(Symbol, i32),
    Label(Label),
}

impl Writer {
    /// Assembles one use of inline assembly.
    pub fn inline_asm(&mut self, asm: &InlineAsm, operands: &[AsmOperand]) -> Result<()> {
        self.assemble_template(&asm.template, operands)
    }

    pub(crate) fn assemble_template(
        &mut self,
        template: &[u8],
        operands: &[AsmOperand],
    ) -> Result<()> {
        if template.trim_ascii().is_empty() {
            return Ok(());
        }
        let (function, number) = (
            self.buffer.function().as_u32(),
            self.scope.begin_statement(),
        );
        let text = expand_template(template, 0, |piece, out| {
            let text = match piece {
                Piece::Operand(index, modifier) => {
                    let missing = || Error::new(format!("inline assembly has no operand {index}"));
                    let operand = operands.get(index).ok_or_else(missing)?;
                    substitute::operand_text(&mut self.scope, operand, modifier)?
                }
                Piece::Special(b"uid") => format!("{function}{number:06}"),
                Piece::Special(b"comment") => "@".to_owned(),
                Piece::Special(b"private") => ".L".to_owned(),
                Piece::Special(name) => {
                    let name = name.to_str_lossy();
                    return Err(Error::unsupported(format!("the escape '${{:{name:.40}}}'")));
                }
            };
            out.extend_from_slice(text.as_bytes());
            Ok(())
        })?;
        // Waiting literals go first if they might otherwise split the text, which may count bytes.
        let items = text.iter().filter(|byte| b"\n;,".contains(byte)).count() as u64;
        self.reserve(8 * (1 + items));
        self.end_block();
        assemble(self, &text)?;
        self.end_block();
        if self.buffer.output().len() % 2 == 1 || text.contains_str(".byte") {
            self.align(Align::of(2));
        }
        match std::mem::take(&mut self.announced).is_empty() {
            true => Ok(()),
            false => Err(Error::new("inline assembly ends inside an IT or VPT block")),
        }
    }

    /// `.inst`, whose operands are instructions of `size` bytes, or of the size that each needs.
    fn raw_instructions(&mut self, cursor: &mut Cursor, size: Option<u32>) -> Result<()> {
        loop {
            let value = Expression::parse(self, cursor)?.as_number()?;
            let size = size.unwrap_or(if value > 0xffff { 4 } else { 2 });
            if value >> (8 * size) != 0 || !self.announced.is_empty() {
                return Err(Error::new(format!(
                    "{value:#x} is no instruction of {size} bytes outside a block"
                )));
            }
            self.put_raw(value as u32, size);
            if !cursor.eat(",") {
                return Ok(());
            }
        }
    }
}

impl Assembler for Writer {
    type Encoding = Thumb;

    const COMMENT: u8 = b'@';
    const WORD_SIZE: usize = 4;
    const ALIGN_IN_BYTES: bool = false;

    fn parts(&mut self) -> (&mut CodeBuffer<Thumb>, &mut Scope) {
        (&mut self.buffer, &mut self.scope)
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.eat("#") {
            *cursor = Cursor::new(b"");
            return Ok(());
        }
        self.statement(cursor)?;
        self.take_error()
    }

    fn directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Option<Result<()>> {
        let mut only = |word: &str| match cursor.word().eq_ignore_ascii_case(word.as_bytes()) {
            true => Ok(()),
            false => Err(Error::unsupported(
                "anything but Thumb code in unified syntax",
            )),
        };
        Some(match name {
            b".syntax" => only("unified"),
            b".code" => only("16"),
            b".thumb" => Ok(()),
            b".inst" => self.raw_instructions(cursor, None),
            b".inst.n" => self.raw_instructions(cursor, Some(2)),
            b".inst.w" => self.raw_instructions(cursor, Some(4)),
            b".ltorg" | b".pool" => {
                self.place_pool();
                Ok(())
            }
            _ => return None,
        })
    }

    fn address(&mut self, size: usize, value: Expression) -> Result<()> {
        if size != 4 {
            return Err(Error::new("an address takes four bytes"));
        }
        self.put_literal(operand::literal(value)?);
        Ok(())
    }
}
