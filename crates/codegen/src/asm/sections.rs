//! The directives that change the section.

use bstr::ByteSlice;
use rcc_ir::{BString, Error, GlobalId, Result};
use rcc_object::{Format, SectionRequest};

use super::{Cursor, Scope};
use crate::buffer::{CodeBuffer, Encoding};

/// The directives that stand for one of Mach-O's sections.
const MACH_O_SECTIONS: [(&[u8], &str); 6] = [
    (b".const", "__TEXT,__const"),
    (b".const_data", "__DATA,__const"),
    (b".cstring", "__TEXT,__cstring"),
    (b".literal4", "__TEXT,__literal4"),
    (b".literal8", "__TEXT,__literal8"),
    (b".literal16", "__TEXT,__literal16"),
];

/// Follows the sections through one text, by the numbers of their parts.
#[derive(Default)]
pub(super) struct Switch {
    pub current: usize,
    previous: usize,
    pushed: Vec<[usize; 2]>,
}

impl Switch {
    /// The part that the directive `name` goes to; `None` if it is about something else.
    pub fn follow(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        scope: &mut Scope,
        name: &[u8],
        cursor: &mut Cursor,
    ) -> Result<Option<usize>> {
        let (request, subsection) = match name {
            b".previous" => {
                std::mem::swap(&mut self.current, &mut self.previous);
                return Ok(Some(self.current));
            }
            b".popsection" => {
                let unpaired = || Error::new("no '.pushsection' comes before");
                [self.current, self.previous] = self.pushed.pop().ok_or_else(unpaired)?;
                return Ok(Some(self.current));
            }
            b".text" | b".data" | b".bss" => (named(name.into()), cursor.word()),
            b".subsection" => (scope.section_of(self.current), cursor.word()),
            b".section" | b".pushsection" => {
                let request = match buffer.format() {
                    Format::Elf => parse_elf_request(cursor)?,
                    Format::Coff => parse_coff_request(cursor)?,
                    Format::MachO => parse_mach_o_request(cursor),
                };
                (request, &b""[..])
            }
            _ if buffer.format() == Format::MachO
                && let Some(known) = MACH_O_SECTIONS.iter().find(|known| known.0 == name) =>
            {
                (named(known.1.into()), &b""[..])
            }
            _ => return Ok(None),
        };
        if cursor.peek().is_some() {
            return Err(cursor.expected("the end of the statement"));
        }
        if name == b".pushsection" {
            self.pushed.push([self.current, self.previous]);
        }
        // A function's assembly means its own section by `.text`.
        let in_function = buffer.function() != GlobalId::NONE;
        let request = match in_function && request.name == ".text" {
            true => SectionRequest::default(),
            false => request,
        };
        let part = scope.part_for(
            buffer,
            request,
            if subsection == b"0" { b"" } else { subsection },
        );
        self.previous = std::mem::replace(&mut self.current, part);
        Ok(Some(part))
    }
}

fn named(name: BString) -> SectionRequest {
    SectionRequest {
        name,
        ..SectionRequest::default()
    }
}

/// `name, "flags", @type, size of entries, group, comdat`.
fn parse_elf_request(cursor: &mut Cursor) -> Result<SectionRequest> {
    let mut request = named(cursor.field().into());
    if request.name.is_empty() {
        return Err(cursor.expected("the name of a section"));
    }
    if !cursor.eat(",") {
        return Ok(request);
    }
    let flags = cursor.string()?;
    if cursor.eat(",") {
        request.kind = cursor.type_name().into();
    }
    if flags.contains(&b'M') {
        cursor.expect(",")?;
        request.entry_size = super::expression::parse_number(cursor.word())? as u64;
    }
    if flags.contains(&b'G') {
        cursor.expect(",")?;
        request.group = Some(cursor.field().into());
        if !(cursor.eat(",") && cursor.word() == b"comdat") {
            return Err(Error::unsupported("a group that is no 'comdat'"));
        }
    }
    request.flags = Some(flags.into());
    Ok(request)
}

/// `name, "flags", rule for COMDATs, key`.
fn parse_coff_request(cursor: &mut Cursor) -> Result<SectionRequest> {
    let mut request = named(cursor.field().into());
    if request.name.is_empty() {
        return Err(cursor.expected("the name of a section"));
    }
    if cursor.eat(",") {
        request.flags = Some(cursor.string()?.into());
    }
    if cursor.eat(",") {
        request.kind = cursor.word().into();
        cursor.expect(",")?;
        request.group = Some(cursor.field().into());
    }
    Ok(request)
}

/// `segment, section, type, attributes`, which the object's writer reads.
fn parse_mach_o_request(cursor: &mut Cursor) -> SectionRequest {
    let mut words = vec![cursor.field()];
    while cursor.eat(",") {
        words.push(cursor.field());
    }
    let is_code = words.get(1) == Some(&&b"__text"[..])
        || words
            .get(3)
            .is_some_and(|all| all.contains_str("pure_instructions"));
    SectionRequest {
        flags: is_code.then(|| "ax".into()),
        ..named(words.join(&b',').into())
    }
}
