//! Builds `.eh_frame` from the functions' unwind steps.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec,
    FrameDescriptionEntry, FrameTable, RelocateWriter, Relocation, RelocationTarget,
};
use gimli::{LittleEndian, Register};
use object::elf;
use rcc_ir::{Align, Error, Result};

use super::layout::{Place, machine_code};
use super::{OutputSection, Writer};
use crate::plan::Contents;
use crate::sections::Section;
use crate::{ElfTarget, UnwindRules, UnwindStep};

impl Writer<'_> {
    pub(super) fn add_eh_frame(&mut self) -> Result<()> {
        let Some(rules) = &self.target.unwind else {
            return Ok(());
        };
        let table = self.frame_table(rules);
        if table.fde_count() == 0 {
            return Ok(());
        }
        let mut output = EhFrame(Output {
            bytes: EndianVec::new(LittleEndian),
            relocations: Vec::new(),
        });
        (table.write_eh_frame(&mut output))
            .map_err(|error| Error::new(format!("cannot write the unwind tables: {error}")))?;
        let Output { bytes, relocations } = output.0;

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
                unreachable!("unwind tables hold only 32-bit distances to code");
            };
            let (offset, symbol) = (relocation.offset as u64, self.symbols.of_section(code));
            self.add_relocation(Place { section, offset }, kind, symbol, relocation.addend)?;
        }
        Ok(())
    }

    /// Addresses in the table have the number of a section as their symbol.
    fn frame_table(&self, rules: &UnwindRules) -> FrameTable {
        let mut table = FrameTable::default();
        let common = table.add_cie(common_entry(self.target, rules));
        for (piece, place) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            if let Contents::Function(function) = piece.contents
                && let code = machine_code(function)
                && let Some(steps) = &code.unwind
            {
                let start = Address::Symbol {
                    symbol: place.section,
                    addend: place.offset as i64,
                };
                let mut entry = FrameDescriptionEntry::new(start, code.bytes.len() as u32);
                for &(offset, step) in steps {
                    entry.add_instruction(offset, instruction(step));
                }
                table.add_fde(common, entry);
            }
        }
        table
    }
}

fn common_entry(target: &ElfTarget, rules: &UnwindRules) -> CommonInformationEntry {
    let encoding = gimli::Encoding {
        format: gimli::Format::Dwarf32,
        version: 1,
        address_size: target.address_size,
    };

    let mut entry = CommonInformationEntry::new(
        encoding,
        rules.code_alignment,
        rules.data_alignment,
        Register(rules.return_address),
    );
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    for &step in rules.on_entry {
        entry.add_instruction(instruction(step));
    }
    entry
}

fn instruction(step: UnwindStep) -> CallFrameInstruction {
    use CallFrameInstruction as Dwarf;
    match step {
        UnwindStep::Cfa { register, offset } => Dwarf::Cfa(Register(register), offset),
        UnwindStep::CfaOffset(offset) => Dwarf::CfaOffset(offset),
        UnwindStep::Saved { register, offset } => Dwarf::Offset(Register(register), offset),
        UnwindStep::Restored(register) => Dwarf::Restore(Register(register)),
        UnwindStep::RememberState => Dwarf::RememberState,
        UnwindStep::RestoreState => Dwarf::RestoreState,
    }
}

struct Output {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Output {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
