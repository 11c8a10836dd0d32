//! COFF's symbol table, and the strings that hold long names.

use std::hash::BuildHasher;

use object::{elf, pe};
use rcc_ir::Result;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file::{put, too_large};
use super::order::Member;
use crate::draft::Draft;
use crate::draft::symbols::{Definition, Entry, SymbolId};

const FUNCTION_TYPE: u16 = 0x20;

pub(super) struct Table<'d, 'a> {
    draft: &'d Draft<'a>,
    /// Whether the numbers of sections have 32 bits.
    pub is_big: bool,
    pub symbols: Vec<u8>,
    /// The first four bytes are left for their size.
    pub strings: Vec<u8>,
    /// The number of each of the draft's symbols.
    pub numbers: FxHashMap<SymbolId, u32>,
    /// The same for its sections.
    sections: Vec<i32>,
    /// What makes the names of the defaults of weak symbols differ from those of other objects.
    signature: Option<Vec<u8>>,
}

impl<'d, 'a> Table<'d, 'a> {
    pub fn new(draft: &'d Draft<'a>, members: &[Member], is_big: bool) -> Self {
        let mut sections = vec![0; members.len()];
        for (member, number) in members.iter().zip(1..) {
            sections[member.index] = number;
        }
        Table {
            draft,
            is_big,
            symbols: Vec::new(),
            strings: vec![0; 4],
            numbers: FxHashMap::default(),
            sections,
            signature: None,
        }
    }

    pub fn add_all(&mut self, members: &[Member]) -> Result<()> {
        self.add_source_name();
        for &member in members {
            self.add_section(member);
            if let Some(key) = member.role.key {
                self.add_symbol(key, false)?;
            }
        }
        let relocations = self.draft.sections.iter().flat_map(|own| &own.relocations);
        let used: FxHashSet<SymbolId> = relocations.map(|relocation| relocation.symbol).collect();
        for (symbol, entry) in self.draft.symbols.iter() {
            // Of an imported variable, a library defines only the pointer.
            let is_needed = match entry.definition {
                Definition::Undefined => used.contains(&symbol),
                _ => entry.kind != elf::STT_FILE,
            };
            if is_needed && !self.numbers.contains_key(&symbol) {
                self.add_symbol(symbol, entry.binding == elf::STB_WEAK)?;
            }
        }
        Ok(())
    }

    fn record_size(&self) -> usize {
        if self.is_big { 20 } else { 18 }
    }

    pub fn symbol_count(&self) -> u32 {
        (self.symbols.len() / self.record_size()) as u32
    }

    fn string(&mut self, text: &[u8]) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend_from_slice(text);
        self.strings.push(0);
        offset
    }

    /// A long name is its offset among the strings: in decimal if that fits, and else in base 64.
    pub fn section_name(&mut self, name: &[u8]) -> [u8; 8] {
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

    fn add_section(&mut self, member: Member) {
        let section = &self.draft.sections[member.index];
        let count = u16::try_from(section.relocations.len()).unwrap_or(u16::MAX);
        let leader = member.role.leader.map_or(0, |leader| self.sections[leader]);
        let (line_count, checksum, selection) = (0u16, 0u32, u16::from(member.role.selection));
        let mut extra = Vec::new();
        put!(extra, section.size as u32, count, line_count, checksum);
        put!(extra, leader as u16, selection, (leader >> 16) as u16);
        self.numbers.insert(member.symbol, self.symbol_count());
        let (start, class) = ((self.sections[member.index], 0), pe::IMAGE_SYM_CLASS_STATIC);
        self.record(&section.header.name, start, 0, class, &extra);
    }

    fn add_symbol(&mut self, symbol: SymbolId, is_weak: bool) -> Result<()> {
        let entry = self.draft.symbols.entry(symbol);
        let (section, value) = match entry.definition {
            Definition::At(place) => (self.sections[place.section], place.offset),
            Definition::Absolute(value) => (pe::IMAGE_SYM_ABSOLUTE.0, value),
            Definition::Common { .. } => (0, entry.size),
            _ if is_weak => (pe::IMAGE_SYM_ABSOLUTE.0, 0),
            _ => (0, 0),
        };
        let at = (section, u32::try_from(value).map_err(|_| too_large())?);
        let kind = u16::from(entry.kind == elf::STT_FUNC) * FUNCTION_TYPE;
        let class = match entry.binding {
            elf::STB_LOCAL => pe::IMAGE_SYM_CLASS_STATIC,
            _ => pe::IMAGE_SYM_CLASS_EXTERNAL,
        };
        self.numbers.insert(symbol, self.symbol_count());
        match is_weak {
            true => {
                let default = self.add_weak(&entry.name);
                self.record(&default, at, kind, class, &[]);
            }
            false => self.record(&entry.name, at, kind, class, &[]),
        }
        Ok(())
    }

    /// A weak symbol is an undefined one, for which the next stands in. Gives the name for that.
    fn add_weak(&mut self, name: &[u8]) -> Vec<u8> {
        let (default, search) = (self.symbol_count() + 2, pe::IMAGE_WEAK_EXTERN_SEARCH_ALIAS);
        let mut extra = Vec::new();
        put!(extra, default, search.0);
        self.record(name, (0, 0), 0, pe::IMAGE_SYM_CLASS_WEAK_EXTERNAL, &extra);
        let signature = self.signature.get_or_insert_with(|| signature(self.draft));
        [b".weak.", name, b".default.", signature].concat()
    }
}

fn padded(name: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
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
