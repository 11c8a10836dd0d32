//! Builds `.ARM.exidx` and `.ARM.extab`, as Arm's exception-handling ABI defines them.
//! Each section of code has its own pair, which the linker keeps or drops with it.

use object::elf;
use rcc_ir::{Align, GlobalId, Result};

use crate::draft::Draft;
use crate::draft::layout::{Place, machine_code};
use crate::plan::Contents;
use crate::sections::Section;
use crate::{IndexEntry, LocalData};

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

impl<'a> Draft<'a> {
    pub(super) fn add_exception_index(&mut self) -> Result<()> {
        let mut tables = vec![Tables::default(); self.sections.len()];
        for (piece, &start) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            if let Contents::Function(function) = piece.contents
                && let code = machine_code(function)
                && let Some(entry) = &code.index_entry
                && !code.bytes.is_empty()
            {
                let (handlers, tables) =
                    (code.exception_table.as_ref(), &mut tables[start.section]);
                self.add_index_entry(function.id, start, entry, handlers, tables)?;
            }
        }
        Ok(())
    }

    fn add_index_entry(
        &mut self,
        function: GlobalId,
        start: Place,
        entry: &IndexEntry,
        handlers: Option<&'a (GlobalId, LocalData)>,
        tables: &mut Tables,
    ) -> Result<()> {
        let index = *tables.index.get_or_insert_with(|| {
            let header = Section {
                kind: elf::SHT_ARM_EXIDX,
                associated: Some(function),
                ..self.companion(".ARM.exidx", start)
            };
            self.add_section(header)
        });
        let field = self.add_pointer(index, start)?;
        let IndexEntry::Instructions(instructions) = entry else {
            self.add_words(index, &[CANNOT_UNWIND]);
            return Ok(());
        };
        if let Some((personality, handlers)) = handlers {
            let overflow = self.overflow_section(start, tables);
            let (table, routine) = (
                self.add_words(overflow, &[0]),
                self.symbols.of_global(*personality),
            );
            self.add_relocation(table, elf::R_ARM_PREL31.0, routine, 0)?;
            let more_words = instructions.len().saturating_sub(3).div_ceil(4);
            self.add_words(overflow, &pack(&[more_words as u8], instructions));
            self.append_data(overflow, function, handlers)?;
            return self.add_pointer(index, table).map(drop);
        }
        let mut words = match instructions.len() {
            ..=3 => pack(&[0x80], instructions),
            count => pack(&[0x81, (count - 2).div_ceil(4) as u8], instructions),
        };
        // This relocation changes nothing, but has the linker bring the routine in.
        let routine = self
            .symbols
            .of_name(PERSONALITIES[usize::from(words.len() > 1)]);
        self.add_relocation(field, elf::R_ARM_NONE.0, routine, 0)?;
        if words.len() == 1 {
            self.add_words(index, &words);
            return Ok(());
        }
        let overflow = self.overflow_section(start, tables);
        // The list of handlers is empty.
        words.push(0);
        let table = self.add_words(overflow, &words);
        self.add_pointer(index, table).map(drop)
    }

    fn overflow_section(&mut self, code: Place, tables: &mut Tables) -> usize {
        *(tables.overflow)
            .get_or_insert_with(|| self.add_section(self.companion(".ARM.extab", code)))
    }

    fn add_words(&mut self, section: usize, words: &[u32]) -> Place {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.sections[section].append(section, &bytes, Align::of(4))
    }

    fn add_pointer(&mut self, section: usize, to: Place) -> Result<Place> {
        let field = self.add_words(section, &[0]);
        let symbol = self.symbols.of_section(to.section);
        self.add_relocation(field, elf::R_ARM_PREL31.0, symbol, to.offset as i64)?;
        Ok(field)
    }
}

/// The instructions behind their header, each word filled from its top.
fn pack(header: &[u8], instructions: &[u8]) -> Vec<u32> {
    let mut bytes = [header, instructions].concat();
    bytes.resize(bytes.len().next_multiple_of(4), FINISH);
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| u32::from_be_bytes(word)).collect()
}
