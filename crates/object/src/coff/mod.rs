//! Translates a draft into a COFF object, for Windows.
//!
//! COFF has no global offset table. Code loads a far address from a word with a name of its own:
//! `__imp_NAME`, which an import library defines, or `.refptr.NAME`, which each object that uses
//! it defines in a COMDAT.

mod directives;
mod file;
mod order;
pub(crate) mod sections;
mod symbols;
pub(crate) mod text;
mod unwind;

use object::elf;
use rcc_ir::{Align, DllStorage, Error, Result};
use rustc_hash::FxHashMap;

use crate::draft::Draft;
use crate::draft::symbols::{Definition, Entry, SymbolId};
use crate::names::{find_symbol, pointer_name};

/// Starts the name of a word that holds the address of the symbol with the rest of the name.
pub const POINTER_PREFIX: &[u8] = b".refptr.";

/// A kind of relocation that ELF lacks: 32 bits of the distance from the program's start.
pub const IMAGE_OFFSET: u32 = 1 << 16;
/// The same from the start of the symbol's section.
pub const SECTION_OFFSET: u32 = IMAGE_OFFSET + 1;

/// One machine's flavour of COFF.
#[derive(Clone, Copy, Debug)]
pub struct CoffTarget {
    pub machine: u16,
    /// `None` for a kind of relocation that COFF lacks.
    pub translate: fn(kind: u32) -> Option<CoffRelocation>,
}

#[derive(Clone, Copy, Debug)]
pub struct CoffRelocation {
    pub kind: u16,
    /// The size of the field in bytes.
    pub size: u8,
    /// What the field holds more than ELF's addend.
    pub bias: i64,
    /// Whether it reaches for a word that holds the symbol's address.
    pub is_indirect: bool,
}

/// The symbol that names each COMDAT section which the plan does not know.
type Keys = FxHashMap<usize, SymbolId>;

pub(crate) fn write(mut draft: Draft, target: &CoffTarget) -> Result<Vec<u8>> {
    draft.relocate()?;
    draft.add_function_tables()?;
    draft.add_debug_sections()?;
    let mut pointers = Pointers::default();
    pointers.add_named(&mut draft)?;
    // The sections of new pointers join the end.
    let mut section = 0;
    while section < draft.sections.len() {
        translate_relocations(&mut draft, target, section, &mut pointers)?;
        section += 1;
    }
    file::write(draft, target, pointers.keys)
}

/// Gives each relocation COFF's number, and moves its addend into its field.
fn translate_relocations(
    draft: &mut Draft,
    target: &CoffTarget,
    section: usize,
    pointers: &mut Pointers,
) -> Result<()> {
    let mut relocations = std::mem::take(&mut draft.sections[section].relocations);
    for relocation in &mut relocations {
        let Some(own) = (target.translate)(relocation.kind) else {
            let name = bstr::BStr::new(&draft.symbols.entry(relocation.symbol).name);
            return Err(Error::unsupported(format!(
                "in COFF, this kind of reference to '{name}'"
            )));
        };
        if own.is_indirect {
            relocation.symbol = pointers.to(draft, relocation.symbol)?;
        }
        relocation.kind = own.kind.into();
        let addend = relocation.addend.wrapping_add(own.bias);
        draft.sections[section].store_addend(relocation.offset, own.size, addend)?;
    }
    draft.sections[section].relocations = relocations;
    Ok(())
}

/// The words that hold the addresses of symbols.
#[derive(Default)]
struct Pointers {
    of_symbols: FxHashMap<SymbolId, SymbolId>,
    keys: Keys,
}

impl Pointers {
    /// Defines those that assembly names, in place of its undefined symbols.
    fn add_named(&mut self, draft: &mut Draft) -> Result<()> {
        for index in 0..draft.symbols.globals.len() {
            let entry = &draft.symbols.globals[index];
            if let (std::borrow::Cow::Borrowed(name), Definition::Undefined) =
                (&entry.name, entry.definition)
                && let Some(name) = name.strip_prefix(POINTER_PREFIX)
            {
                let symbol = match find_symbol(draft.plan.module, name) {
                    Some(id) => draft.symbols.of_global(id),
                    None => draft.symbols.of_name(name),
                };
                self.define(draft, index, symbol)?;
            }
        }
        Ok(())
    }

    fn to(&mut self, draft: &mut Draft, symbol: SymbolId) -> Result<SymbolId> {
        if let Some(&known) = self.of_symbols.get(&symbol) {
            return Ok(known);
        }
        let (module, name) = (draft.plan.module, &draft.symbols.entry(symbol).name);
        let imported = find_symbol(module, name)
            .filter(|&id| module.globals[id].dll_storage == DllStorage::Import);
        let name = imported.map_or([POINTER_PREFIX, name].concat(), |id| {
            pointer_name(module, id)
        });
        let index = draft.symbols.globals.len();
        let pointer = draft.symbols.add(Entry {
            binding: elf::STB_GLOBAL,
            ..Entry::local(name, elf::STT_NOTYPE, Definition::Undefined)
        });
        self.of_symbols.insert(symbol, pointer);
        if imported.is_none() {
            self.define(draft, index, symbol)?;
        }
        Ok(pointer)
    }

    /// Makes the global symbol at `index` a word that holds the address of `symbol`.
    fn define(&mut self, draft: &mut Draft, index: usize, symbol: SymbolId) -> Result<()> {
        let size = usize::from(draft.target.address_size);
        let pointer = SymbolId::Global(index as u32);
        let mut header = sections::for_pointer(&draft.symbols.globals[index].name);
        // Other objects may have a local symbol of the same name.
        if matches!(symbol, SymbolId::Local(_)) {
            (header.foreign, draft.symbols.globals[index].binding) = (0, elf::STB_LOCAL);
        }
        let section = draft.add_section(header);
        let place =
            draft.sections[section].append(section, &[0; 8][..size], Align::of(size as u64));
        draft.symbols.globals[index].definition = Definition::At(place);
        self.of_symbols.insert(symbol, pointer);
        self.keys.insert(section, pointer);
        let kind = draft.target.absolute[size.ilog2() as usize].expect("an address can be stored");
        draft.add_relocation(place, kind, symbol, 0)
    }
}
