//! Serialises a COFF object: the headers, each section's bytes and relocations, the symbols, and the
//! long names. The `object` crate cannot write the "big" form, which more than 65,279 sections need.

use std::hash::BuildHasher;

use object::{elf, pe};
use rcc_ir::{Align, Error, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sections::DIRECTIVES;
use super::{CoffTarget, Keys};
use crate::draft::symbols::{Definition, Entry, SymbolId};
use crate::draft::{Draft, OutputSection};
use crate::names::find_symbol;

const MOST_SECTIONS: usize = 65279;
const MOST_ALIGN: Align = Align::of(8192);
const SECTION_HEADER_SIZE: usize = 40;
const FUNCTION_TYPE: u16 = 0x20;

/// Appends numbers of any width.
macro_rules! put {
    ($out:expr, $($number:expr),+) => {{ $($out.extend_from_slice(&$number.to_le_bytes());)+ }};
}

/// How a section takes part in a COMDAT.
#[derive(Clone, Copy, Default)]
struct Role {
    selection: u8,
    /// The symbol that names it, which must come right after the section's own.
    key: Option<SymbolId>,
    /// The number of the section that it stays or goes with, or 0.
    leader: u32,
}

struct File<'d, 'a> {
    draft: &'d Draft<'a>,
    is_big: bool,
    symbols: Vec<u8>,
    strings: Vec<u8>,
    /// The number of each of the draft's symbols.
    numbers: FxHashMap<SymbolId, u32>,
    /// What makes the names of the defaults of weak symbols differ from those of other objects.
    signature: Option<Vec<u8>>,
}

pub(super) fn write(mut draft: Draft, target: &CoffTarget, keys: Keys) -> Result<Vec<u8>> {
    let roles = roles(&mut draft, keys);
    let own_symbols: Vec<SymbolId> = (0..draft.sections.len())
        .map(|section| draft.symbols.of_section(section))
        .collect();
    let mut file = File {
        draft: &draft,
        is_big: draft.sections.len() > MOST_SECTIONS,
        symbols: Vec::new(),
        strings: vec![0; 4],
        numbers: FxHashMap::default(),
        signature: None,
    };
    // GNU ld needs the names of sections to come early among the strings.
    let names: Vec<[u8; 8]> = (draft.sections.iter())
        .map(|section| file.section_name(&section.header.name))
        .collect();
    file.add_source_name();
    for (index, (&role, symbol)) in roles.iter().zip(own_symbols).enumerate() {
        file.add_section_symbol(symbol, index, role);
    }
    for (symbol, entry) in draft.symbols.iter() {
        if entry.kind != elf::STT_FILE && !file.numbers.contains_key(&symbol) {
            file.add_symbol(symbol, entry.binding)?;
        }
    }
    file.finish(target, &roles, names)
}

fn roles(draft: &mut Draft, mut keys: Keys) -> Vec<Role> {
    for (index, section) in draft.sections.iter().enumerate() {
        let name = (section.header.group).map(|id| draft.plan.group(id).0.as_slice());
        let global = name.and_then(|name| find_symbol(draft.plan.module, name));
        match (section.header.associated.or(global), name) {
            (Some(id), _) => keys.insert(index, draft.symbols.of_global(id)),
            (None, Some(name)) => keys.insert(index, draft.symbols.of_name(name)),
            (None, None) => None,
        };
    }
    let role = |(index, section): (usize, &OutputSection)| {
        let selection = section.header.selection()?;
        let key = keys.get(&index).copied();
        let home = key.map(|key| Some(draft.symbols.entry(key).place()?.section));
        let (key, leader) = match home {
            Some(home) if selection == pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE => {
                let home = home.filter(|&home| home != index)?;
                draft.sections[home].header.selection()?;
                (None, home as u32 + 1)
            }
            Some(home) if home != Some(index) => return None,
            _ => (key, 0),
        };
        Some(Role {
            selection: selection.0,
            key,
            leader,
        })
    };
    let sections = draft.sections.iter().enumerate();
    sections.map(|own| role(own).unwrap_or_default()).collect()
}

impl File<'_, '_> {
    fn record_size(&self) -> usize {
        if self.is_big { 20 } else { 18 }
    }

    fn symbol_count(&self) -> u32 {
        (self.symbols.len() / self.record_size()) as u32
    }

    fn string(&mut self, text: &[u8]) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text);
        self.strings.push(0);
        offset
    }

    /// A long name is its offset among the strings: in decimal if that fits, and else in base 64.
    fn section_name(&mut self, name: &[u8]) -> [u8; 8] {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        if name.len() <= 8 && !name.starts_with(b"/") {
            return padded(name);
        }
        match self.string(name) {
            offset @ ..10_000_000 => padded(format!("/{offset}").as_bytes()),
            offset => {
                let digits =
                    [30, 24, 18, 12, 6, 0].map(|shift| DIGITS[offset as usize >> shift & 63]);
                padded(&[b"//", &digits[..]].concat())
            }
        }
    }

    /// Appends a symbol, and the records that `extra` fills.
    fn record(
        &mut self,
        name: &[u8],
        at: (i32, u32),
        kind: u16,
        class: pe::SymbolClass,
        extra: &[u8],
    ) {
        let name = match name.len() {
            1..=8 => padded(name),
            _ => (u64::from(self.string(name)) << 32).to_le_bytes(),
        };
        let ((section, value), size) = (at, self.record_size());
        let out = &mut self.symbols;
        out.extend(name);
        put!(out, value);
        out.extend(&section.to_le_bytes()[..if self.is_big { 4 } else { 2 }]);
        put!(out, kind, class.0, extra.len().div_ceil(size) as u8);
        out.extend(extra);
        out.resize(out.len().next_multiple_of(size), 0);
    }

    fn add_source_name(&mut self) {
        let name = self.draft.plan.module.source_basename();
        let name = &name[..name.len().min(usize::from(u8::MAX) * self.record_size())];
        if !name.is_empty() {
            let nowhere = (pe::IMAGE_SYM_DEBUG.0, 0);
            self.record(b".file", nowhere, 0, pe::IMAGE_SYM_CLASS_FILE, name);
        }
    }

    fn add_section_symbol(&mut self, symbol: SymbolId, index: usize, role: Role) {
        let section = &self.draft.sections[index];
        let count = u16::try_from(section.relocations.len()).unwrap_or(u16::MAX);
        let (line_count, checksum) = (0u16, 0u32);
        let mut extra = Vec::new();
        put!(extra, section.size as u32, count, line_count, checksum);
        put!(
            extra,
            role.leader as u16,
            u16::from(role.selection),
            (role.leader >> 16) as u16
        );
        self.numbers.insert(symbol, self.symbol_count());
        let (start, class) = ((index as i32 + 1, 0), pe::IMAGE_SYM_CLASS_STATIC);
        self.record(&section.header.name, start, 0, class, &extra);
        if let Some(key) = role.key {
            let entry = self.draft.symbols.entry(key);
            let (offset, class) = (
                entry.place().map_or(0, |at| at.offset),
                class_of(entry.binding),
            );
            self.numbers.insert(key, self.symbol_count());
            self.record(
                &entry.name,
                (start.0, offset as u32),
                type_of(entry),
                class,
                &[],
            );
        }
    }

    fn add_symbol(&mut self, symbol: SymbolId, binding: elf::SymbolBind) -> Result<()> {
        let entry = self.draft.symbols.entry(symbol);
        let (section, value) = match entry.definition {
            Definition::At(place) => (place.section as i32 + 1, place.offset),
            Definition::Absolute(value) => (pe::IMAGE_SYM_ABSOLUTE.0, value),
            Definition::Common { .. } => (0, entry.size),
            _ if binding == elf::STB_WEAK => (pe::IMAGE_SYM_ABSOLUTE.0, 0),
            _ => (0, 0),
        };
        let at = (section, u32::try_from(value).map_err(|_| too_large())?);
        self.numbers.insert(symbol, self.symbol_count());
        if binding != elf::STB_WEAK {
            self.record(&entry.name, at, type_of(entry), class_of(binding), &[]);
            return Ok(());
        }
        // A weak symbol is an undefined one that names another to stand in for it.
        let mut extra = Vec::new();
        put!(
            extra,
            self.symbol_count() + 2,
            pe::IMAGE_WEAK_EXTERN_SEARCH_ALIAS.0
        );
        self.record(
            &entry.name,
            (0, 0),
            0,
            pe::IMAGE_SYM_CLASS_WEAK_EXTERNAL,
            &extra,
        );
        let signature = self.signature.get_or_insert_with(|| signature(self.draft));
        let default = [b".weak.", &*entry.name, b".default.", signature].concat();
        self.record(&default, at, type_of(entry), class_of(binding), &[]);
        Ok(())
    }

    fn file_header(&self, target: &CoffTarget, symbols_at: u32) -> Vec<u8> {
        let (sections, time) = (self.draft.sections.len(), 0u32);
        let mut out = Vec::new();
        if self.is_big {
            let (signature, version) = (0xffff_0000u32, 2u16);
            put!(out, signature, version, target.machine, time);
            out.extend(pe::ANON_OBJECT_HEADER_BIGOBJ_CLASS_ID.0);
            out.extend([0; 16]);
            put!(out, sections as u32, symbols_at, self.symbol_count());
        } else {
            put!(out, target.machine, sections as u16, time);
            put!(out, symbols_at, self.symbol_count(), 0u32);
        }
        out
    }

    fn finish(
        mut self,
        target: &CoffTarget,
        roles: &[Role],
        names: Vec<[u8; 8]>,
    ) -> Result<Vec<u8>> {
        let start = self.file_header(target, 0).len();
        let mut out = vec![0; start + SECTION_HEADER_SIZE * roles.len()];
        let mut headers = Vec::new();
        for ((section, role), name) in self.draft.sections.iter().zip(roles).zip(names) {
            let size = u32::try_from(section.size).map_err(|_| too_large())?;
            let bytes_at = if section.bytes.is_empty() {
                0
            } else {
                out.len()
            };
            out.extend_from_slice(&section.bytes);
            let relocations_at = if section.relocations.is_empty() {
                0
            } else {
                out.len()
            };
            let (count, overflow) = self.write_relocations(section, &mut out);
            headers.extend(name);
            put!(
                headers,
                0u64,
                size,
                bytes_at as u32,
                relocations_at as u32,
                0u32
            );
            put!(headers, count, 0u16, flags(section, role)? | overflow);
        }
        let header = self.file_header(target, out.len() as u32);
        out[..start + headers.len()].copy_from_slice(&[header, headers].concat());
        let size = self.strings.len() as u32;
        self.strings[..4].copy_from_slice(&size.to_le_bytes());
        out.extend(self.symbols);
        out.extend(self.strings);
        u32::try_from(out.len()).map_err(|_| too_large())?;
        Ok(out)
    }

    /// Gives the count for the section's header, and the flag for one that does not fit there.
    fn write_relocations(&self, section: &OutputSection, out: &mut Vec<u8>) -> (u16, u32) {
        let count = u16::try_from(section.relocations.len()).unwrap_or(u16::MAX);
        let mut overflow = 0;
        if count == u16::MAX {
            put!(out, section.relocations.len() as u32 + 1, 0u32, 0u16);
            overflow = pe::IMAGE_SCN_LNK_NRELOC_OVFL.0;
        }
        for relocation in &section.relocations {
            let symbol = self.numbers[&relocation.symbol];
            put!(
                out,
                relocation.offset as u32,
                symbol,
                relocation.kind as u16
            );
        }
        (count, overflow)
    }
}

fn too_large() -> Error {
    Error::new("the object, a section or a symbol is larger than COFF's limit of 4 GiB")
}

fn padded(name: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
}

fn class_of(binding: elf::SymbolBind) -> pe::SymbolClass {
    match binding {
        elf::STB_LOCAL => pe::IMAGE_SYM_CLASS_STATIC,
        _ => pe::IMAGE_SYM_CLASS_EXTERNAL,
    }
}

fn type_of(entry: &Entry) -> u16 {
    if entry.kind == elf::STT_FUNC {
        FUNCTION_TYPE
    } else {
        0
    }
}

/// The name of a symbol that no other object may define, or else a hash of the contents.
fn signature(draft: &Draft) -> Vec<u8> {
    let is_unique = |entry: &&Entry| {
        let home = entry
            .place()
            .map(|place| &draft.sections[place.section].header);
        entry.binding == elf::STB_GLOBAL && home.is_some_and(|home| home.selection().is_none())
    };
    if let Some(entry) = draft.symbols.globals.iter().find(is_unique) {
        return entry.name.to_vec();
    }
    let bytes = Vec::from_iter(draft.sections.iter().map(|section| &section.bytes));
    let names = Vec::from_iter(draft.symbols.iter().map(|(_, entry)| &entry.name));
    format!("{:016x}", FxBuildHasher.hash_one((bytes, names))).into_bytes()
}

fn flags(section: &OutputSection, role: &Role) -> Result<u32> {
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
