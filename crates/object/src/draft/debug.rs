//! Adds the sections of DWARF, and relocates what they refer to.

use gimli::SectionId;
use gimli::write::{Relocation, RelocationTarget};
use object::elf;
use rcc_ir::{EntityRef, Error, GlobalId, Result};

use super::layout::Place;
use super::{Draft, OutputSection, SymbolId};
use crate::dwarf::{self, Output};
use crate::plan::Contents;
use crate::sections::Section;
use crate::{Format, SECTION_OFFSET};

impl Draft<'_> {
    pub(crate) fn add_debug_sections(&mut self) -> Result<()> {
        let functions = self
            .plan
            .pieces
            .iter()
            .filter_map(|piece| match piece.contents {
                Contents::Function(function) => Some(function),
                _ => None,
            });
        let mut outputs = dwarf::sections(self.plan.module, functions, self.target)?;
        if !outputs.is_empty() && self.plan.format != Format::Coff {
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
            let header = match self.plan.format {
                Format::MachO => crate::macho::sections::for_debugging(id.name()),
                _ => header(id),
            };
            self.sections
                .push(OutputSection::new(header, bytes.into_vec()));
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
        let (format, offset) = (self.plan.format, relocation.offset as u64);
        let target = match relocation.target {
            // Apple's tools read these sections in the object; its linker never joins them.
            RelocationTarget::Section(_) if format == Format::MachO => {
                self.sections[section].store(offset, relocation.size, relocation.addend);
                return Ok(());
            }
            RelocationTarget::Section(id) => {
                if format == Format::Coff {
                    kind = Some(SECTION_OFFSET);
                }
                number_of(id).map(|x| (self.symbols.of_section(x), 0))
            }
            RelocationTarget::Symbol(number) => {
                let id = GlobalId::new(number);
                match (format, self.plan.module.globals[id].thread_local) {
                    (Format::Elf, Some(_)) => kind = self.target.thread_offset,
                    (Format::Coff, Some(_)) => kind = Some(SECTION_OFFSET),
                    // In Mach-O, debuggers want the address of the variable's descriptor.
                    _ => {}
                }
                Some(self.own_address(id))
            }
        };
        let missing = || Error::internal("debug information refers to nothing");
        let (kind, (symbol, start)) = kind.zip(target).ok_or_else(missing)?;
        self.add_relocation(
            Place { section, offset },
            kind,
            symbol,
            start + relocation.addend,
        )
    }

    /// Code is reached through its section, so that it is this file's copy and has no tag. Outside
    /// ELF, so is data.
    fn own_address(&mut self, id: GlobalId) -> (SymbolId, i64) {
        let is_code = self.plan.module.globals[id].signature().is_some();
        match self.layout.globals[id] {
            Some((place, _)) if is_code || self.plan.format != Format::Elf => {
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
