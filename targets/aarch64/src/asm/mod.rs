//! The inline assembler. It writes through the same [`Writer`] as compiled code.

mod branches;
mod operand;
mod statement;
mod substitute;

use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;
use object::elf::{R_AARCH64_ABS32, R_AARCH64_ABS64};
use rcc_codegen::asm::{
    Assembler, Cursor, Definitions, Expression, Scope, assemble_inline, assemble_module,
};
use rcc_codegen::buffer::CodeBuffer;
use rcc_ir::{Error, Result};

use crate::encode::{A64, INSTRUCTION_ALIGN, Label, Referent, Writer};
use crate::inst::Shape;

/// What a template's `$0` stands for.
#[derive(Clone, Debug)]
pub enum AsmOperand {
    Register(u8, Shape),
    /// The register holds the address.
    Memory(u8),
    Immediate(i64),
    Symbol(Referent, i64),
    Label(Label),
}

impl Writer {
    /// Assembles one use of inline assembly.
    pub fn inline_asm(&mut self, template: &[u8], operands: &[AsmOperand]) -> Result<()> {
        if template.trim_ascii().is_empty() {
            return Ok(());
        }
        assemble_inline(
            self,
            &self.in_common_dialect(template),
            0,
            |scope, index, modifier| {
                Some(substitute::operand_text(
                    scope,
                    operands.get(index)?,
                    modifier,
                ))
            },
        )?;
        if !self.output().len().is_multiple_of(4) || template.contains_str("align") {
            self.align(INSTRUCTION_ALIGN, u32::MAX);
        }
        Ok(())
    }

    /// Assembles the text of `module asm`.
    pub fn module_asm(&mut self, text: &[u8]) -> Result<Arc<Definitions>> {
        assemble_module(self, &self.in_common_dialect(text))
    }

    /// Apple's assembler starts comments with `;`, and separates statements with `%%`.
    fn in_common_dialect<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        if !self.is_apple() {
            return text.into();
        }
        let outside_strings = |(index, part): (usize, &[u8])| match index % 2 {
            0 => part.replace(";", "//").replace("%%", "\n"),
            _ => part.to_vec(),
        };
        bstr::join("\"", text.split_str("\"").enumerate().map(outside_strings)).into()
    }

    /// `.inst`, whose operands are whole instructions.
    fn raw_instructions(&mut self, cursor: &mut Cursor) -> Result<()> {
        loop {
            let value = Expression::parse(self, cursor)?.as_number()?;
            let invalid = |_| Error::new(format!("{value:#x} is no instruction"));
            self.put_word(value.try_into().map_err(invalid)?);
            if self.is_text() {
                self.write(format_args!("\t.inst\t{value:#010x}\n"));
            }
            if !cursor.eat(",") {
                return Ok(());
            }
        }
    }

    fn descriptor_call(&mut self, cursor: &mut Cursor) -> Result<()> {
        let variable = Expression::parse(self, cursor)?.plus;
        self.mark_descriptor_call(variable.ok_or_else(|| cursor.expected("a symbol"))?);
        Ok(())
    }
}

impl Assembler for Writer {
    type Encoding = A64;

    const COMMENT: &str = "//";
    const WORD_SIZE: usize = 4;
    const ALIGN_IN_BYTES: bool = false;
    const ENTRY_CFA_OFFSET: Option<i32> = Some(0);

    fn parts(&mut self) -> (&mut CodeBuffer<A64>, &mut Scope) {
        (&mut self.buffer, &mut self.scope)
    }

    fn switch_to(&mut self, part: usize) {
        self.buffer.switch_to(part);
        if self.holds_code() {
            self.assume_align(INSTRUCTION_ALIGN);
        }
    }

    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()> {
        if cursor.eat("#") {
            cursor.skip_rest();
            return Ok(());
        }
        self.statement(cursor)
    }

    fn directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Option<Result<()>> {
        Some(match name {
            // Every instruction is accepted on every processor, and no literal waits for a pool.
            b".arch" | b".arch_extension" | b".cpu" | b".ltorg" | b".pool" => {
                cursor.skip_rest();
                Ok(())
            }
            b".inst" => self.raw_instructions(cursor),
            b".tlsdesccall" => self.descriptor_call(cursor),
            _ => return None,
        })
    }

    fn dwarf_register(&mut self, cursor: &mut Cursor) -> Option<u16> {
        let (number, shape) = operand::register(cursor)?;
        Some(u16::from(number.min(31)) + if shape.is_general() { 0 } else { 64 })
    }

    fn address(&mut self, size: usize, value: Expression) -> Result<()> {
        let kind = match size {
            4 => R_AARCH64_ABS32,
            8 => R_AARCH64_ABS64,
            _ => return Err(Error::new("an address takes four or eight bytes")),
        };
        let (target, addend) = operand::plain_address(value)?;
        if self.is_text() {
            self.write_data_directive(size);
            self.write_referent(&target);
            self.write_addend(addend);
            self.write("\n");
        }
        self.unprinted_data(&[0; 8][..size]);
        self.relocate(size, kind.0, target, addend);
        Ok(())
    }
}
