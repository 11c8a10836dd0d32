//! Builds `.eh_frame` and `.gcc_except_table`.

use gimli::write::RelocationTarget;
use object::elf;
use rcc_ir::{Align, GlobalId, Result};
use rustc_hash::FxHashMap;

use crate::draft::frames::{DISTANCE_32, Frames, address};
use crate::draft::layout::Place;
use crate::draft::{Draft, OutputSection};
use crate::dwarf::Output;
use crate::sections::Section;
use crate::{Symbol, UnwindRules};

impl<'a> Draft<'a> {
    pub(super) fn add_eh_frame(&mut self) -> Result<()> {
        let Some(rules) = &self.target.unwind else {
            return Ok(());
        };
        let Some(Output { bytes, relocations }) = self.frames(rules)?.finish()? else {
            return Ok(());
        };
        let section = self.sections.len();
        let header = Section {
            kind: elf::SectionType(rules.section_type),
            ..Section::named(".eh_frame")
        };
        self.sections.push(OutputSection {
            align: Align::of(self.target.address_size.into()),
            ..OutputSection::new(header, bytes.into_vec())
        });
        for relocation in relocations {
            let kind = self.target.relative[relocation.size.ilog2() as usize];
            let (RelocationTarget::Symbol(code), Some(kind)) = (relocation.target, kind) else {
                unreachable!("unwind tables hold only 32-bit distances");
            };
            let (offset, symbol) = (relocation.offset as u64, self.symbols.of_section(code));
            self.add_relocation(Place { section, offset }, kind, symbol, relocation.addend)?;
        }
        Ok(())
    }

    fn frames(&mut self, rules: &'a UnwindRules) -> Result<Frames<'a>> {
        let mut frames = Frames::new(self.target, rules, DISTANCE_32);
        let mut handler_sections = FxHashMap::default();
        for procedure in self.procedures() {
            let Some((personality, table)) = procedure.handlers else {
                frames.add(&procedure, None);
                continue;
            };
            let code = procedure.start;
            let section = *(handler_sections.entry(code.section))
                .or_insert_with(|| self.add_section(self.companion(".gcc_except_table", code)));
            for relocation in &table.relocations {
                if let Symbol::PointerTo(id) = relocation.symbol {
                    self.pointer_to(id)?;
                }
            }
            let table = self.append_data(section, procedure.function, table)?;
            let pointer = self.pointer_to(*personality)?;
            frames.add(&procedure, Some((address(pointer), table)));
        }
        Ok(frames)
    }

    /// A word that holds the address of `global`, which may be in another library. Gold keeps its
    /// section only for the word "personality" in its name.
    fn pointer_to(&mut self, global: GlobalId) -> Result<Place> {
        if let Some(&known) = self.pointers.get(&global) {
            return Ok(known);
        }
        let size = usize::from(self.target.address_size);
        let section = self.add_section(Section::named(".data.rel.ro.personality"));
        let place = self.sections[section].append(section, &[0; 8][..size], Align::of(size as u64));
        let kind = self.target.absolute[size.ilog2() as usize].expect("an address can be stored");
        let symbol = self.symbols.of_global(global);
        self.add_relocation(place, kind, symbol, 0)?;
        self.pointers.insert(global, place);
        Ok(place)
    }
}
