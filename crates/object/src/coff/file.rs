//! Serialises a COFF object: the headers, each section's bytes and relocations, the symbols, and the
//! long names. The `object` crate cannot write the "big" form, which more than 65,279 sections need.

use object::{elf, pe};
use rcc_ir::{Align, Error, Result};

use super::order::{Member, Role, members};
use super::sections::DIRECTIVES;
use super::symbols::Table;
use super::{CoffTarget, Keys};
use crate::draft::{Draft, OutputSection};

const MOST_SECTIONS: usize = 65279;
const MOST_ALIGN: Align = Align::of(8192);
const SECTION_HEADER_SIZE: usize = 40;

/// Appends numbers of any width.
macro_rules! put {
    ($out:expr, $($number:expr),+) => {{ $($out.extend_from_slice(&$number.to_le_bytes());)+ }};
}
pub(super) use put;

pub(super) fn write(mut draft: Draft, target: &CoffTarget, keys: Keys) -> Result<Vec<u8>> {
    let members = members(&mut draft, keys);
    let section_of = |member: &Member| &draft.sections[member.index];
    let mut table = Table::new(&draft, &members, members.len() > MOST_SECTIONS);
    // GNU ld needs the names of sections to come early among the strings.
    let names: Vec<[u8; 8]> = (members.iter())
        .map(|member| table.section_name(&section_of(member).header.name))
        .collect();
    table.add_all(&members)?;

    let start = file_header(target, &table, members.len(), 0).len();
    let mut out = vec![0; start + SECTION_HEADER_SIZE * members.len()];
    let mut headers = Vec::new();
    for (member, name) in members.iter().zip(names) {
        headers.extend(name);
        write_section(
            section_of(member),
            member.role,
            &table,
            &mut headers,
            &mut out,
        )?;
    }
    let header = file_header(target, &table, members.len(), out.len() as u32);
    out[..start + headers.len()].copy_from_slice(&[header, headers].concat());
    out.extend(table.symbols);
    put!(out, table.strings.len() as u32);
    out.extend(&table.strings[4..]);
    u32::try_from(out.len()).map_err(|_| too_large())?;
    Ok(out)
}

fn file_header(target: &CoffTarget, table: &Table, sections: usize, symbols_at: u32) -> Vec<u8> {
    let (mut out, time) = (Vec::new(), 0u32);
    if table.is_big {
        let (signature, version) = (0xffff_0000u32, 2u16);
        put!(out, signature, version, target.machine, time);
        out.extend(pe::ANON_OBJECT_HEADER_BIGOBJ_CLASS_ID.0);
        out.extend([0; 16]);
        put!(out, sections as u32, symbols_at, table.symbol_count());
    } else {
        put!(out, target.machine, sections as u16, time);
        put!(out, symbols_at, table.symbol_count(), 0u32);
    }
    out
}

/// Appends a section's bytes and relocations to `out`, and all of its header but the name to `headers`.
fn write_section(
    section: &OutputSection,
    role: Role,
    table: &Table,
    headers: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let size = u32::try_from(section.size).map_err(|_| too_large())?;
    let offset_if = |is_there: bool, out: &[u8]| if is_there { out.len() as u32 } else { 0 };
    let bytes_at = offset_if(!section.bytes.is_empty(), out);
    out.extend_from_slice(&section.bytes);

    let count = u16::try_from(section.relocations.len()).unwrap_or(u16::MAX);
    let (relocations_at, mut flags) = (offset_if(count > 0, out), flags(section, role)?);
    if count == u16::MAX {
        // The first relocation holds the true count.
        put!(out, section.relocations.len() as u32 + 1, 0u32, 0u16);
        flags |= pe::IMAGE_SCN_LNK_NRELOC_OVFL.0;
    }
    for relocation in &section.relocations {
        let (symbol, kind) = (table.numbers[&relocation.symbol], relocation.kind as u16);
        put!(out, relocation.offset as u32, symbol, kind);
    }
    let (address, lines_at, line_count) = (0u64, 0u32, 0u16);
    put!(headers, address, size, bytes_at, relocations_at, lines_at);
    put!(headers, count, line_count, flags);
    Ok(())
}

pub(super) fn too_large() -> Error {
    Error::new("the object, a section or a symbol is larger than COFF's limit of 4 GiB")
}

fn flags(section: &OutputSection, role: Role) -> Result<u32> {
    let header = &section.header;
    if section.align > MOST_ALIGN {
        return Err(Error::new(format!(
            "section {} is aligned past COFF's limit of 8192 bytes",
            header.name
        )));
    }
    let read = pe::IMAGE_SCN_MEM_READ;
    let mut flags = match () {
        _ if header.name == DIRECTIVES => pe::IMAGE_SCN_LNK_INFO,
        _ if header.has(elf::SHF_EXECINSTR) => {
            pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_EXECUTE | read
        }
        _ if header.is_virtual() => pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA | read,
        _ => pe::IMAGE_SCN_CNT_INITIALIZED_DATA | read,
    };
    let is_removed = header.has(elf::SHF_EXCLUDE);
    for (holds, flag) in [
        (header.has(elf::SHF_WRITE), pe::IMAGE_SCN_MEM_WRITE),
        (is_removed, pe::IMAGE_SCN_LNK_REMOVE),
        (
            !is_removed && !header.has(elf::SHF_ALLOC),
            pe::IMAGE_SCN_MEM_DISCARDABLE,
        ),
        (role.selection != 0, pe::IMAGE_SCN_LNK_COMDAT),
    ] {
        if holds {
            flags |= flag;
        }
    }
    Ok(flags.0 | (section.align.log2() + 1) << 20)
}
