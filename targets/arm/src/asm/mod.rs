//! The inline assembler for unified syntax. It writes through the same [`Writer`] as compiled code.
//!
//! An `it`, `vpt` or `vpst` only announces the instructions after it, which are checked against it.
//! The writer makes the blocks, so they may as well be left out.

mod operand;
mod spelling;
mod statement;
mod substitute;

use std::sync::Arc;

use bstr::ByteSlice;
use rcc_codegen::asm::{
    Assembler, Cursor, Definitions, Expression, Scope, assemble_inline, assemble_module,
};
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
        assemble_inline(self, template, 0, |scope, index, modifier| {
            Some(substitute::operand_text(
                scope,
                operands.get(index)?,
                modifier,
            ))
        })?;
        if self.buffer.output().len() % 2 == 1 || template.contains_str(".byte") {
            self.align(Align::of(2));
        }
        self.end_assembly()
    }

    /// Assembles the text of `module asm`.
    pub fn module_asm(&mut self, text: &[u8]) -> Result<Arc<Definitions>> {
        let definitions = assemble_module(self, text)?;
        self.end_assembly().map(|()| definitions)
    }

    /// Places the literals that wait in other sections.
    fn end_assembly(&mut self) -> Result<()> {
        for part in (1..self.buffer.part_count()).chain([0]) {
            self.switch_to(part);
            if part > 0 {
                self.place_pool();
            }
        }
        match std::mem::take(&mut self.announced).is_empty() {
            true => Ok(()),
            false => Err(Error::new("assembly ends inside an IT or VPT block")),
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

    const COMMENT: &str = "@";
    const WORD_SIZE: usize = 4;
    const ALIGN_IN_BYTES: bool = false;
    const FUNCTION_DIRECTIVE: Option<&'static [u8]> = Some(b".thumb_func");

    fn parts(&mut self) -> (&mut CodeBuffer<Thumb>, &mut Scope) {
        (&mut self.buffer, &mut self.scope)
    }

    fn switch_to(&mut self, part: usize) {
        self.end_block();
        self.switch_pool(part);
        self.buffer.switch_to(part);
        if self.buffer.holds_code() {
            self.buffer.assume_align(Align::of(2));
        }
    }

    /// Waiting literals go first if they might otherwise split the text, which may count bytes.
    fn expect(&mut self, count: u64) {
        self.reserve(8 * (1 + count));
        self.end_block();
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.eat("#") {
            cursor.skip_rest();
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
            // The processor is the function's, and what has no unwind entry cannot be unwound.
            b".arch" | b".cpu" | b".fpu" | b".eabi_attribute" | b".fnstart" | b".cantunwind"
            | b".fnend" => {
                cursor.skip_rest();
                Ok(())
            }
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
