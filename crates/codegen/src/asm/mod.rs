//! The part of an inline assembler that no target changes: templates, statements, labels,
//! expressions and directives. A target parses and emits the instructions.

mod cursor;
mod directive;
mod expression;
mod operands;
mod scope;
mod template;

use bstr::ByteSlice;
use rcc_ir::{Error, Result};

use crate::buffer::{CodeBuffer, Encoding};

pub use cursor::Cursor;
pub use expression::Expression;
pub use operands::{Operands, Placed};
pub use scope::Scope;
pub use template::{Piece, expand_template};

/// The target's side of the assembler.
pub trait Assembler: Sized {
    type Encoding: Encoding;

    /// What starts a comment that runs to the end of its line, besides `//`.
    const COMMENT: u8;
    /// The size of a `.word` in bytes.
    const WORD_SIZE: usize;
    /// Whether `.align` takes a number of bytes rather than its logarithm.
    const ALIGN_IN_BYTES: bool;

    fn parts(&mut self) -> (&mut CodeBuffer<Self::Encoding>, &mut Scope);

    /// Parses and emits a statement that is no directive.
    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()>;

    /// Does a directive of the target's own, if `name` is one.
    fn directive(&mut self, _name: &[u8], _cursor: &mut Cursor) -> Option<Result<()>> {
        None
    }

    /// Emits `size` bytes of data that hold the address in `value`.
    fn address(&mut self, size: usize, value: Expression) -> Result<()>;
}

/// Assembles `text`, whose operands are filled in already.
pub fn assemble<A: Assembler>(assembler: &mut A, text: &[u8]) -> Result<()> {
    let text = cursor::split_statements(text, A::COMMENT)?;
    let (buffer, scope) = assembler.parts();
    // A name is a symbol unless it is defined here, which may be after its use.
    for line in text.lines() {
        let mut cursor = Cursor::new(line);
        while let Some(name) = cursor.label() {
            scope.declare(buffer, name);
        }
    }
    for line in text.lines() {
        statement(assembler, &mut Cursor::new(line)).map_err(|error| {
            let (cause, line) = (error.message(), line.trim_ascii().to_str_lossy());
            Error::new(format!("in the inline assembly '{line:.100}': {cause}"))
        })?;
    }
    Ok(())
}

fn statement(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<()> {
    let (buffer, scope) = assembler.parts();
    while let Some(name) = cursor.label() {
        scope.define(buffer, name)?;
    }
    match cursor.peek() {
        None => return Ok(()),
        Some(b'.') => directive::directive(assembler, cursor)?,
        Some(_) => assembler.instruction(cursor)?,
    }
    match cursor.peek() {
        None => Ok(()),
        Some(_) => Err(cursor.expected("the end of the statement")),
    }
}
