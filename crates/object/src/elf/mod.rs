//! Writes a draft as a relocatable ELF file.

mod eh_frame;
mod exception_index;
mod file;
mod mapping;
pub(crate) mod sections;
pub(crate) mod text;

use object::elf;
use rcc_ir::{Align, Result};

use crate::draft::layout::Place;
use crate::draft::{Draft, OutputSection};
use crate::plan::PRODUCER;
use crate::sections::Section;

pub(crate) fn write(mut draft: Draft) -> Result<Vec<u8>> {
    draft.relocate()?;
    draft.add_eh_frame()?;
    draft.add_exception_index()?;
    draft.add_debug_sections()?;
    draft.add_mapping_symbols();
    draft.add_attributes();
    draft.add_notes();
    draft.finish()
}

impl Draft<'_> {
    /// A section for tables about the section of `code`, which is kept or dropped with that.
    fn companion(&self, prefix: &str, code: Place) -> Section {
        let header = &self.sections[code.section].header;
        let suffix = if header.name == ".text" {
            &[]
        } else {
            &header.name[..]
        };
        Section {
            group: header.group,
            ..Section::named([prefix.as_bytes(), suffix].concat())
        }
    }

    fn add_attributes(&mut self) {
        if let Some(attributes) = &self.target.attributes {
            let header = Section::named(attributes.section_name);
            let mut section = OutputSection::new(header, attributes.bytes.clone());
            section.header.kind = elf::SectionType(attributes.section_type);
            // The loader reads notes, and only the linker the rest.
            match section.header.kind {
                elf::SHT_NOTE => section.align = Align::of(self.target.address_size.into()),
                _ => section.header.flags = elf::SectionFlags(0),
            }
            self.sections.push(section);
        }
    }

    /// Names the producer, and says that the stack need not be executable.
    fn add_notes(&mut self) {
        let comment = Section {
            flags: elf::SHF_MERGE | elf::SHF_STRINGS,
            entry_size: 1,
            ..Section::named(".comment")
        };
        let stack = Section {
            kind: elf::SHT_PROGBITS,
            flags: elf::SectionFlags(0),
            ..Section::named(".note.GNU-stack")
        };
        self.sections.extend([
            OutputSection::new(comment, format!("\0{PRODUCER}\0").into_bytes()),
            OutputSection::new(stack, Vec::new()),
        ]);
    }
}
