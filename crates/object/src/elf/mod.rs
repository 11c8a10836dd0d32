//! Writes a relocatable ELF file: places the plan's pieces, resolves what refers to them, and
//! serialises the result.

mod debug;
mod eh_frame;
mod exception_index;
mod file;
mod layout;
mod mapping;
mod named;
mod relocate;
mod symbols;

use object::elf;
use rcc_ir::{Align, Module, Result};

use crate::plan::{PRODUCER, Plan};
use crate::sections::Section;
use crate::{Assembled, CompiledFunction, ElfTarget, Options};
use layout::{Layout, Place};
use symbols::{SymbolId, Symbols};

/// The module as an object file. Each function's code must be [`crate::Code::Machine`].
pub fn write_object(
    module: &Module,
    functions: &[CompiledFunction],
    module_assembly: &Assembled,
    options: &Options,
    target: &ElfTarget,
) -> Result<Vec<u8>> {
    let plan = Plan::new(module, functions, options, Some(module_assembly))?;
    let (layout, sections) = Layout::new(&plan, target)?;
    let mut writer = Writer {
        plan: &plan,
        target,
        layout: &layout,
        symbols: Symbols::new(&plan, &layout, target.code_tag),
        sections,
    };
    writer.add_named_symbols()?;
    writer.relocate()?;
    writer.add_eh_frame()?;
    writer.add_exception_index()?;
    writer.add_debug_sections()?;
    writer.add_mapping_symbols();
    writer.add_attributes();
    writer.add_notes();
    writer.finish()
}

struct Writer<'a> {
    plan: &'a Plan<'a>,
    target: &'a ElfTarget,
    layout: &'a Layout<'a>,
    symbols: Symbols<'a>,
    /// The plan's sections, by their numbers there, and then the writer's own.
    sections: Vec<OutputSection>,
}

struct OutputSection {
    header: Section,
    align: Align,
    size: u64,
    /// Empty if the section is virtual.
    bytes: Vec<u8>,
    relocations: Vec<OutputRelocation>,
}

struct OutputRelocation {
    offset: u64,
    kind: u32,
    symbol: SymbolId,
    addend: i64,
}

impl OutputSection {
    fn new(header: Section, bytes: Vec<u8>) -> Self {
        OutputSection {
            header,
            align: Align::ONE,
            size: bytes.len() as u64,
            bytes,
            relocations: Vec::new(),
        }
    }

    /// `section` is its own number.
    fn append(&mut self, section: usize, bytes: &[u8], align: Align) -> Place {
        let offset = align.round_up(self.size);
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
        (self.size, self.align) = (self.bytes.len() as u64, self.align.max(align));
        Place { section, offset }
    }
}

impl Writer<'_> {
    fn add_section(&mut self, header: Section) -> usize {
        self.sections.push(OutputSection::new(header, Vec::new()));
        self.sections.len() - 1
    }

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
