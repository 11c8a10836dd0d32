//! Adds the sections of DWARF, and relocates what they refer to.

use gimli::SectionId;
use gimli::write::{Relocation, RelocationTarget};
use object::elf;
use rcc_ir::{EntityRef, Error, GlobalId, Result};

use super::layout::Place;
use super::{OutputSection, SymbolId, Writer};
use crate::dwarf::{self, Output};
use crate::plan::Contents;
use crate::sections::Section;

impl Writer<'_> {
    pub(super) fn add_debug_sections(&mut self) -> Result<()> {
        let functions = self
            .plan
            .pieces
            .iter()
            .filter_map(|piece| match piece.contents {
                Contents::Function(function) => Some(function),
                _ => None,
            });
        let mut outputs = dwarf::sections(self.plan.module, functions, self.target.address_size)?;
        if !outputs.is_empty() {
            outputs.extend(
                self.debug_frame()?
                    .map(|output| (SectionId::DebugFrame, output)),
            );
        }
        let (first, ids) = (
            self.sections.len(),
            Vec::from_iter(outputs.iter().map(|x| x.0)),
        );
        let number_of = |id: SectionId| Some(first + ids.iter().position(|&other| other == id)?);
        for (id, Output { bytes, relocations }) in outputs {
            let section = self.sections.len();
            self.sections
                .push(OutputSection::new(header(id), bytes.into_vec()));
            for relocation in relocations {
                self.add_debug_relocation(section, relocation, number_of)?;
            }
        }
        Ok(())
    }

    fn add_debug_relocation(
        &mut self,
        section: usize,
        relocation: Relocation,
        number_of: impl Fn(SectionId) -> Option<usize>,
    ) -> Result<()> {
        let mut kind = self.target.absolute[relocation.size.ilog2() as usize];
        let target = match relocation.target {
            RelocationTarget::Section(id) => number_of(id).map(|x| (self.symbols.of_section(x), 0)),
            RelocationTarget::Symbol(number) => {
                let id = GlobalId::new(number);
                if self.plan.module.globals[id].thread_local.is_some() {
                    kind = Some(self.target.thread_offset);
                }
                Some(self.own_address(id))
            }
        };
        let missing = || Error::new("internal error: debug information refers to nothing");
        let (kind, (symbol, start)) = kind.zip(target).ok_or_else(missing)?;
        let offset = relocation.offset as u64;
        self.add_relocation(
            Place { section, offset },
            kind,
            symbol,
            start + relocation.addend,
        )
    }

    /// Code is reached through its section, so that it is this file's copy and has no tag.
    fn own_address(&mut self, id: GlobalId) -> (SymbolId, i64) {
        match self.layout.globals[id] {
            Some((place, _)) if self.plan.module.globals[id].signature().is_some() => {
                (self.symbols.of_section(place.section), place.offset as i64)
            }
            _ => (self.symbols.of_global(id), 0),
        }
    }
}

fn header(id: SectionId) -> Section {
    let holds_strings = matches!(id, SectionId::DebugStr | SectionId::DebugLineStr);
    Section {
        kind: elf::SHT_PROGBITS,
        flags: match holds_strings {
            true => elf::SHF_MERGE | elf::SHF_STRINGS,
            false => elf::SectionFlags(0),
        },
        entry_size: holds_strings.into(),
        ..Section::named(id.name())
    }
}
