//! Directives in general, and those about symbols.

use bstr::ByteSlice;
use rcc_ir::{Error, Result};
use rcc_object::{Attribute, Format, Mark, SymbolKind};

use super::commons::DEFAULT_ALIGN;
use super::{Assembler, Cursor, Expression, data, unwind};
use crate::buffer::{CodeBuffer, Encoding};

/// These change nothing in what the program does.
const IGNORED: [&[u8]; 7] = [
    b".file",
    b".loc",
    b".ident",
    b".extern",
    b".warning",
    b".addrsig",
    b".addrsig_sym",
];

/// COFF's description of a symbol, which only debuggers read.
const IGNORED_IN_COFF: [&[u8]; 4] = [b".def", b".scl", b".type", b".endef"];
/// The first is always done, and the others help disassemblers.
const IGNORED_IN_MACH_O: [&[u8]; 4] = [
    b".subsections_via_symbols",
    b".build_version",
    b".data_region",
    b".end_data_region",
];

pub(super) fn directive<A: Assembler>(assembler: &mut A, cursor: &mut Cursor) -> Result<()> {
    let name = cursor.word().to_ascii_lowercase();
    let ignored: &[&[u8]] = match assembler.parts().0.format() {
        Format::Elf => &[],
        Format::Coff => &IGNORED_IN_COFF,
        Format::MachO => &IGNORED_IN_MACH_O,
    };
    match &name[..] {
        name if ignored.contains(&name) => {
            cursor.skip_rest();
            Ok(())
        }
        b".set" | b".equ" | b".equiv" => {
            let name = cursor.name();
            cursor.expect(",")?;
            assign(assembler, name, cursor)
        }
        b".global" => mark(assembler, cursor, Mark::Global),
        name if let Some(known) = Mark::from_keyword(name) => mark(assembler, cursor, known),
        b".type" | b".size" | b".comm" | b".symver" => describe(assembler, &name, cursor),
        name if IGNORED.contains(&name) || A::FUNCTION_DIRECTIVE == Some(name) => {
            cursor.skip_rest();
            Ok(())
        }
        name if let Some(rule) = name.strip_prefix(b".cfi_") => {
            unwind::rule(assembler, rule, cursor)
        }
        name if let Some(result) = data::directive(assembler, name, cursor) => result,
        name if let Some(result) = assembler.directive(name, cursor) => result,
        name => Err(Error::unsupported(format!(
            "the directive '{:.40}'",
            name.to_str_lossy()
        ))),
    }
}

/// Makes `name` stand for the expression that comes next.
pub(super) fn assign(
    assembler: &mut impl Assembler,
    name: &[u8],
    cursor: &mut Cursor,
) -> Result<()> {
    let value = Expression::parse_with(&mut assembler.parts(), cursor)?;
    let (buffer, scope) = assembler.parts();
    // An address may be used before it is set, or from the IR.
    if scope.is_symbolic(name) || value.as_number().is_err() {
        let attribute = Attribute::Equals(value.as_difference()?);
        buffer.describe_symbol(name.into(), attribute);
    }
    if !scope.is_symbolic(name) || value.as_number().is_ok() {
        scope.set(name, value);
    }
    Ok(())
}

fn mark(assembler: &mut impl Assembler, cursor: &mut Cursor, mark: Mark) -> Result<()> {
    loop {
        let (name, buffer) = (symbol(cursor)?, assembler.parts().0);
        buffer.describe_symbol(name.into(), Attribute::Mark(mark));
        if !cursor.eat(",") {
            return Ok(());
        }
    }
}

fn symbol<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    match cursor.name() {
        [] => Err(cursor.expected("a symbol")),
        name => Ok(name),
    }
}

pub(super) fn describe_function(buffer: &mut CodeBuffer<impl Encoding>, name: &[u8]) {
    buffer.describe_symbol(name.into(), Attribute::Kind(SymbolKind::Function));
}

fn describe(assembler: &mut impl Assembler, directive: &[u8], cursor: &mut Cursor) -> Result<()> {
    let name = symbol(cursor)?;
    cursor.eat(",");
    let in_bytes = assembler.parts().0.format() == Format::Elf;
    let mut value = |cursor: &mut Cursor| Expression::parse_with(&mut assembler.parts(), cursor);
    let attribute = match directive {
        b".type" => Attribute::Kind(match cursor.type_name() {
            b"STT_FUNC" => SymbolKind::Function,
            b"STT_OBJECT" => SymbolKind::Object,
            word => SymbolKind::from_keyword(word)
                .ok_or_else(|| Error::unsupported("this type of symbol"))?,
        }),
        b".size" => Attribute::Size(value(cursor)?.as_difference()?),
        b".comm" => {
            let size = value(cursor)?.as_number()? as u64;
            let stated = cursor.eat(",").then(|| value(cursor)?.as_number());
            let align = stated
                .transpose()?
                .map_or(DEFAULT_ALIGN, |align| match in_bytes {
                    true => align as u64,
                    false => 1 << align.clamp(0, 32),
                });
            Attribute::Common { size, align }
        }
        _ => Attribute::Version(cursor.field().into()),
    };
    assembler.parts().0.describe_symbol(name.into(), attribute);
    Ok(())
}
