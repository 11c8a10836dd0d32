//! Builds `.ARM.exidx` and `.ARM.extab`, in the compact models of Arm's exception-handling ABI.
//! Each section of code has its own pair, which the linker keeps or drops with it.

use object::elf;
use rcc_ir::{Align, GlobalId, Result};

use super::layout::{Place, machine_code};
use super::{OutputSection, Writer};
use crate::IndexEntry;
use crate::plan::Contents;
use crate::sections::Section;

const CANNOT_UNWIND: u32 = 1;
/// The instruction that ends a list, and pads it.
const FINISH: u8 = 0xb0;
/// The routine that runs up to three instructions, and the one for more.
const PERSONALITIES: [&[u8]; 2] = [b"__aeabi_unwind_cpp_pr0", b"__aeabi_unwind_cpp_pr1"];

/// The numbers of the sections that describe one section of code.
#[derive(Clone, Copy, Default)]
struct Tables {
    index: Option<usize>,
    overflow: Option<usize>,
}

impl Writer<'_> {
    pub(super) fn add_exception_index(&mut self) -> Result<()> {
        let mut tables = vec![Tables::default(); self.sections.len()];
        for (piece, &start) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            if let Contents::Function(function) = piece.contents
                && let code = machine_code(function)
                && let Some(entry) = &code.index_entry
                && !code.bytes.is_empty()
            {
                self.add_index_entry(function.id, start, entry, &mut tables[start.section])?;
            }
        }
        Ok(())
    }

    fn add_index_entry(
        &mut self,
        function: GlobalId,
        start: Place,
        entry: &IndexEntry,
        tables: &mut Tables,
    ) -> Result<()> {
        let index = *tables.index.get_or_insert_with(|| {
            let header = Section {
                kind: elf::SHT_ARM_EXIDX,
                associated: Some(function),
                ..self.companion(".ARM.exidx", start)
            };
            self.add_word_section(header)
        });
        let field = self.add_pointer(index, start)?;
        let IndexEntry::Instructions(instructions) = entry else {
            self.add_words(index, &[CANNOT_UNWIND]);
            return Ok(());
        };
        let mut words = pack(instructions);
        // This relocation changes nothing, but has the linker bring the routine in.
        let routine = self
            .symbols
            .of_name(PERSONALITIES[usize::from(words.len() > 1)]);
        self.add_relocation(field, elf::R_ARM_NONE.0, routine, 0)?;
        if words.len() == 1 {
            self.add_words(index, &words);
            return Ok(());
        }
        let overflow = *(tables.overflow)
            .get_or_insert_with(|| self.add_word_section(self.companion(".ARM.extab", start)));
        // The list of handlers is empty.
        words.push(0);
        let table = self.add_words(overflow, &words);
        self.add_pointer(index, table).map(drop)
    }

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

    fn add_word_section(&mut self, header: Section) -> usize {
        self.sections.push(OutputSection {
            align: Align::of(4),
            ..OutputSection::new(header, Vec::new())
        });
        self.sections.len() - 1
    }

    fn add_words(&mut self, section: usize, words: &[u32]) -> Place {
        let output = &mut self.sections[section];
        let offset = output.size;
        output
            .bytes
            .extend(words.iter().flat_map(|word| word.to_le_bytes()));
        output.size = output.bytes.len() as u64;
        Place { section, offset }
    }

    fn add_pointer(&mut self, section: usize, to: Place) -> Result<Place> {
        let field = self.add_words(section, &[0]);
        let symbol = self.symbols.of_section(to.section);
        self.add_relocation(field, elf::R_ARM_PREL31.0, symbol, to.offset as i64)?;
        Ok(field)
    }
}

/// The instructions behind the number of their routine, each word filled from its top.
fn pack(instructions: &[u8]) -> Vec<u32> {
    let mut bytes = match instructions.len() {
        ..=3 => vec![0x80],
        count => vec![0x81, (count - 2).div_ceil(4) as u8],
    };
    bytes.extend(instructions);
    bytes.resize(bytes.len().next_multiple_of(4), FINISH);
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| u32::from_be_bytes(word)).collect()
}
