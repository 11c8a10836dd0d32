//! Translates a draft into a Mach-O object, for macOS.
//!
//! Apple's linkers part each section into *atoms* at its symbols, and move or drop each alone. So a
//! reference names the symbol of the atom that it points into, and only a distance within one atom
//! is known here.

mod file;
mod relocate;
pub(crate) mod sections;
mod support;
pub(crate) mod text;
mod unwind;

use std::collections::BTreeMap;

use object::elf;
use rcc_ir::Result;
use rustc_hash::FxHashSet;

use crate::draft::layout::Place;
use crate::draft::symbols::SymbolId;
use crate::draft::{Draft, OutputRelocation};
use crate::plan::Contents;
pub use unwind::SettledFrame;

/// One machine's flavour of Mach-O.
#[derive(Clone, Copy, Debug)]
pub struct MachOTarget {
    pub cpu_type: u32,
    pub cpu_subtype: u32,
    /// Says a relocation in Mach-O's terms, given its kind, its addend, and the bytes before its
    /// field. `None` for one that Mach-O lacks.
    pub translate: fn(kind: u32, addend: i64, before: &[u8]) -> Option<MachORelocation>,
    /// The relocation that takes a symbol's address off that of the next relocation.
    pub subtractor: u8,
    /// ELF's relocation for the 32-bit distance to a word that holds a symbol's address.
    pub distance_to_pointer: u32,
    /// Whether the distances in `__eh_frame` have relocations.
    pub relocates_frames: bool,
    /// The compact encoding of a frame, if there is one.
    pub encode_frame: fn(&SettledFrame) -> Option<u32>,
    /// The encoding that sends the unwinder to `__eh_frame`.
    pub dwarf_encoding: u32,
    /// The first version of macOS that ran on the machine.
    pub first_version: [u8; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct MachORelocation {
    pub kind: u8,
    /// The size of the field in bytes.
    pub size: u8,
    pub is_relative: bool,
    /// What the field holds, unless it is an instruction.
    pub stored: Option<i64>,
    /// The kind and the number of a relocation that comes before, to carry the addend.
    pub prefix: Option<(u8, u32)>,
}

/// The symbol at the start of each atom, by its section and offset.
#[derive(Default)]
pub(crate) struct Atoms(BTreeMap<(usize, u64), SymbolId>);

impl Atoms {
    fn find(&self, place: Place) -> Option<(u64, SymbolId)> {
        let before = self
            .0
            .range((place.section, 0)..=(place.section, place.offset));
        before
            .map(|(&(_, start), &symbol)| (start, symbol))
            .next_back()
    }

    /// Where the atom starts that holds `place`.
    pub fn start_of(&self, place: Place) -> u64 {
        self.find(place).map_or(0, |(start, _)| start)
    }
}

pub(crate) fn write(mut draft: Draft, target: &MachOTarget) -> Result<Vec<u8>> {
    draft.find_atoms();
    draft.relocate()?;
    let frames = draft.add_unwind_tables(target)?;
    draft.add_debug_sections()?;
    file::write(draft, target, frames)
}

impl Draft<'_> {
    fn find_atoms(&mut self) {
        // Local symbols come first, and a reference through one cannot end up at another object's copy.
        let named = self.symbols.iter().filter_map(|(symbol, entry)| {
            let place = entry.place()?;
            Some(((place.section, place.offset), symbol))
        });
        let is_inner = self.inner_symbols();
        for (place, symbol) in named.filter(|(_, symbol)| !is_inner.contains(symbol)) {
            self.atoms.0.entry(place).or_insert(symbol);
        }
        // Constants and assembly must not go the way of what happens to lie before them.
        for (piece, &place) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            let is_apart = match piece.contents {
                Contents::Local(function, index) => {
                    function.data[index as usize].relocations.is_empty()
                }
                Contents::Fragment(_) => piece.machine_code().is_some_and(|x| !x.bytes.is_empty()),
                _ => false,
            };
            if is_apart {
                self.start_atom(place);
            }
        }
    }

    /// The symbols that lie in an atom without ending it: aliases, and labels of inline assembly.
    fn inner_symbols(&self) -> FxHashSet<SymbolId> {
        let aliases = self.plan.aliases.iter().filter(|alias| alias.offset != 0);
        let functions = self.plan.pieces.iter();
        let labels = functions
            .filter(|piece| matches!(piece.contents, Contents::Function(_)))
            .flat_map(|piece| {
                piece
                    .machine_code()
                    .into_iter()
                    .flat_map(|code| &code.names)
            });
        (aliases.filter_map(|alias| self.symbols.find(alias.id)))
            .chain(labels.filter_map(|(name, _)| self.symbols.find_named(name)))
            .collect()
    }

    fn start_atom(&mut self, place: Place) -> SymbolId {
        let atom = self.atoms.0.entry((place.section, place.offset));
        *atom.or_insert_with(|| self.symbols.of_place(place))
    }

    /// The symbol of the atom that holds `place`, and the offset from it.
    pub(crate) fn atom_of(&mut self, place: Place) -> (SymbolId, i64) {
        let (start, symbol) = (self.atoms.find(place))
            .unwrap_or_else(|| (0, self.start_atom(Place { offset: 0, ..place })));
        (symbol, (place.offset - start) as i64)
    }

    /// Has the linker store a symbol's address, plus an addend, less the address of `minus`.
    pub(crate) fn add_difference(
        &mut self,
        field: Place,
        kind: u32,
        (symbol, addend): (SymbolId, i64),
        minus: Place,
    ) -> Result<()> {
        let (minus, offset) = self.atom_of(minus);
        self.sections[field.section]
            .relocations
            .push(OutputRelocation {
                offset: field.offset,
                kind,
                symbol,
                minus: Some(minus),
                addend: addend.wrapping_sub(offset),
            });
        Ok(())
    }

    /// The section that `symbol` stands for, if it is no symbol in Mach-O.
    fn as_section(&self, symbol: SymbolId) -> Option<usize> {
        let entry = self.symbols.entry(symbol);
        (entry.kind == elf::STT_SECTION).then_some(entry.place()?.section)
    }
}
