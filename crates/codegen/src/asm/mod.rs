//! The part of an assembler that no target changes: templates, macros, statements, labels,
//! expressions, sections and directives. A target parses and emits the instructions.
//!
//! A text is first expanded into plain statements. One walk over those finds the section of each
//! label, since a use may come first, and a second one emits them.

mod commons;
mod cursor;
mod data;
mod directive;
mod expression;
mod macros;
mod operands;
mod scope;
mod sections;
mod template;
mod unwind;

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use rcc_ir::{Error, Result};
use rcc_object::Format;

use crate::buffer::{CodeBuffer, Encoding};

pub use cursor::Cursor;
pub use expression::Expression;
pub use macros::Definitions;
pub use operands::{Operands, Placed};
pub use scope::Scope;
use sections::Switch;
use template::{Piece, expand_template};

/// The target's side of the assembler.
pub trait Assembler: Sized {
    type Encoding: Encoding;

    /// What starts a comment that runs to the end of its line, besides `//`.
    const COMMENT: &'static str;
    /// The size of a `.word` in bytes.
    const WORD_SIZE: usize;
    /// Whether `.align` takes a number of bytes rather than its logarithm.
    const ALIGN_IN_BYTES: bool;
    /// The directive that says that the next label is a function, if there is one.
    const FUNCTION_DIRECTIVE: Option<&'static [u8]> = None;
    /// How far above the stack pointer the frame is on entry; `None` if no DWARF rules are written.
    const ENTRY_CFA_OFFSET: Option<i32> = None;

    fn parts(&mut self) -> (&mut CodeBuffer<Self::Encoding>, &mut Scope);

    /// Parses and emits a statement that is no directive.
    fn instruction(&mut self, cursor: &mut Cursor) -> Result<()>;

    /// Does a directive of the target's own, if `name` is one.
    fn directive(&mut self, _name: &[u8], _cursor: &mut Cursor) -> Option<Result<()>> {
        None
    }

    /// Emits `size` bytes of data that hold the address in `value`.
    fn address(&mut self, size: usize, value: Expression) -> Result<()>;

    /// The DWARF number of the register that comes next, if one does.
    fn dwarf_register(&mut self, _cursor: &mut Cursor) -> Option<u16> {
        None
    }

    /// Goes on in another part of the buffer.
    fn switch_to(&mut self, part: usize) {
        self.parts().0.switch_to(part);
    }

    /// Is told that statements come, in which at most `count` instructions and values are written.
    fn expect(&mut self, _count: u64) {}
}

/// Assembles one use of inline assembly. `print` gives the text of the operand with a number, as a
/// modifier asks.
pub fn assemble_inline<A: Assembler>(
    assembler: &mut A,
    template: &[u8],
    dialect: usize,
    mut print: impl FnMut(&mut Scope, usize, Option<u8>) -> Option<Result<String>>,
) -> Result<()> {
    let (buffer, scope) = assembler.parts();
    let (function, number) = (buffer.function().as_u32(), scope.begin_statement());
    let text = expand_template(template, dialect, |piece, out| {
        let text = match piece {
            Piece::Operand(index, modifier) => {
                let missing = || Error::new(format!("inline assembly has no operand {index}"));
                print(scope, index, modifier).ok_or_else(missing)??
            }
            Piece::Special(b"uid") => format!("{function}{number:06}"),
            Piece::Special(b"comment") => A::COMMENT.into(),
            Piece::Special(b"private") => ".L".to_owned(),
            Piece::Special(name) => {
                let name = name.to_str_lossy();
                return Err(Error::unsupported(format!("the escape '${{:{name:.40}}}'")));
            }
        };
        out.extend_from_slice(text.as_bytes());
        Ok(())
    })?;
    assemble(assembler, &text)?;
    match assembler.parts().0.part() {
        0 => Ok(()),
        _ => Err(Error::new("inline assembly does not return to its section")),
    }
}

/// The error for an operand that cannot be printed as its modifier asks.
pub fn unfit_modifier(modifier: Option<u8>) -> Error {
    let modifier = modifier.unwrap_or_default().escape_ascii();
    Error::new(format!(
        "in inline assembly, the modifier '{modifier}' does not fit its operand"
    ))
}

/// Assembles the text of `module asm` into the other parts of a buffer that has no function. Gives
/// the macros and numbers that it leaves for inline assembly.
pub fn assemble_module<A: Assembler>(assembler: &mut A, text: &[u8]) -> Result<Arc<Definitions>> {
    assemble(assembler, &[b".text\n", text].concat())?;
    assembler.switch_to(0);
    Ok(assembler.parts().1.definitions.clone())
}

fn in_statement(line: &[u8]) -> impl FnOnce(Error) -> Error {
    move |error| {
        let (cause, line) = (error.message(), line.trim_ascii().to_str_lossy());
        Error::new(format!("in the assembly '{line:.100}': {cause}"))
    }
}

fn assemble<A: Assembler>(assembler: &mut A, text: &[u8]) -> Result<()> {
    let mut lines = macros::expand(assembler.parts().1, text, A::COMMENT)?;
    if assembler.parts().0.format() == Format::Elf {
        lines = commons::define_locals(lines);
    }
    let commas = lines
        .iter()
        .flat_map(|line| line.iter())
        .filter(|&&byte| byte == b',');
    assembler.expect((lines.len() + commas.count()) as u64);
    let parts = survey(assembler, &lines)?;
    for (line, part) in lines.iter().zip(parts) {
        match part {
            Some(part) => assembler.switch_to(part),
            None => statement(assembler, &mut Cursor::new(line)).map_err(in_statement(line))?,
        }
    }
    Ok(())
}

/// Declares the labels. Gives, for each line that changes the section, the part that it goes to.
fn survey<A: Assembler>(assembler: &mut A, lines: &[BString]) -> Result<Vec<Option<usize>>> {
    let (buffer, scope) = assembler.parts();
    let (mut switch, mut parts) = (Switch::default(), Vec::with_capacity(lines.len()));
    let mut is_function = false;
    for line in lines {
        let mut cursor = Cursor::new(line);
        if let Some(name) = cursor.label() {
            scope.declare(name, switch.current);
            if std::mem::take(&mut is_function) {
                scope.keep_symbolic(name);
                directive::describe_function(buffer, name);
            }
            parts.push(None);
            continue;
        }
        let name = cursor.word().to_ascii_lowercase();
        is_function |= A::FUNCTION_DIRECTIVE == Some(&name);
        if matches!(
            &name[..],
            b".globl" | b".global" | b".weak" | b".weak_definition" | b".type"
        ) {
            scope.keep_symbolic({ cursor }.name());
        }
        let part = switch.follow(buffer, scope, &name, &mut cursor);
        parts.push(part.map_err(in_statement(line))?);
    }
    if parts.iter().any(Option::is_some) {
        scope.export_operands(buffer);
    }
    Ok(parts)
}

fn statement(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<()> {
    if let Some(name) = cursor.label() {
        let (buffer, scope) = assembler.parts();
        return scope.define(buffer, name);
    }
    match (cursor.assignment(), cursor.peek()) {
        (Some(name), _) => directive::assign(assembler, name, cursor)?,
        (None, Some(b'.')) => directive::directive(assembler, cursor)?,
        (None, _) => assembler.instruction(cursor)?,
    }
    match cursor.peek() {
        None => Ok(()),
        Some(_) => Err(cursor.expected("the end of the statement")),
    }
}
