//! Builds `.eh_frame` from the functions' unwind steps, `.gcc_except_table` and `.debug_frame`.

use std::collections::hash_map::Entry;

use gimli::Register;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable, RelocationTarget,
};
use object::elf;
use rcc_ir::{Align, Error, GlobalId, Result};
use rustc_hash::FxHashMap;

use super::layout::{Place, as_machine_code, machine_code};
use super::{OutputSection, Writer};
use crate::dwarf::{self, Output};
use crate::plan::Contents;
use crate::sections::Section;
use crate::{ElfTarget, MachineCode, UnwindRules, UnwindStep};

impl Writer<'_> {
    pub(super) fn add_eh_frame(&mut self) -> Result<()> {
        let Some(rules) = &self.target.unwind else {
            return Ok(());
        };
        let table = self.frame_table(rules)?;
        if table.fde_count() == 0 {
            return Ok(());
        }
        let mut output = EhFrame(Output::new());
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
                unreachable!("unwind tables hold only 32-bit distances");
            };
            let (offset, symbol) = (relocation.offset as u64, self.symbols.of_section(code));
            self.add_relocation(Place { section, offset }, kind, symbol, relocation.addend)?;
        }
        Ok(())
    }

    /// Addresses in the table have the number of a section as their symbol.
    fn frame_table(&mut self, rules: &UnwindRules) -> Result<FrameTable> {
        let mut table = FrameTable::default();
        let (mut commons, mut handler_sections) = (FxHashMap::default(), FxHashMap::default());
        for (piece, &place) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            if let Contents::Fragment(code) = piece.contents {
                for entry in fragment_entries(as_machine_code(code), place) {
                    let common = commons.entry(None);
                    let common = common
                        .or_insert_with(|| table.add_cie(common_entry(self.target, rules, None)));
                    table.add_fde(*common, entry);
                }
            }
            let Contents::Function(function) = piece.contents else {
                continue;
            };
            let code = machine_code(function);
            let Some(steps) = &code.unwind else {
                continue;
            };
            let mut entry = FrameDescriptionEntry::new(address(place), code.bytes.len() as u32);
            for &(offset, step) in steps {
                entry.add_instruction(offset, instruction(step));
            }
            if let Some((_, handlers)) = &code.exception_table {
                let section = *handler_sections.entry(place.section).or_insert_with(|| {
                    self.add_section(self.companion(".gcc_except_table", place))
                });
                entry.lsda = Some(address(self.append_data(section, function.id, handlers)?));
            }
            let personality = code.exception_table.as_ref().map(|table| table.0);
            let common = match commons.entry(personality) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let pointer = personality.map(|id| self.add_pointer_to(id)).transpose()?;
                    *new.insert(table.add_cie(common_entry(self.target, rules, pointer)))
                }
            };
            table.add_fde(common, entry);
        }
        Ok(table)
    }

    /// For the functions with debug information that `.eh_frame` leaves out.
    pub(super) fn debug_frame(&self) -> Result<Option<Output>> {
        let mut entry = common_entry(self.target, &self.target.debug_unwind, None);
        entry.fde_address_encoding = gimli::DW_EH_PE_absptr;
        let mut table = FrameTable::default();
        let common = table.add_cie(entry);
        for piece in &self.plan.pieces {
            if let Contents::Function(function) = piece.contents
                && let code = machine_code(function)
                && function.debug.is_some()
                && code.unwind.is_none()
            {
                let start = dwarf::address(function.id, 0);
                let mut entry = FrameDescriptionEntry::new(start, code.bytes.len() as u32);
                for &(offset, step) in &code.debug_frame {
                    entry.add_instruction(offset, instruction(step));
                }
                table.add_fde(common, entry);
            }
        }
        let mut output = DebugFrame(Output::new());
        (table.write_debug_frame(&mut output)).map_err(dwarf::cannot_write)?;
        Ok((table.fde_count() > 0).then_some(output.0))
    }

    /// A word that holds the address of `global`, which may be in another library. Gold keeps its
    /// section only for the word "personality" in its name.
    fn add_pointer_to(&mut self, global: GlobalId) -> Result<Place> {
        let size = usize::from(self.target.address_size);
        let section = self.add_section(Section::named(".data.rel.ro.personality"));
        let place = self.sections[section].append(section, &[0; 8][..size], Align::of(size as u64));
        let kind = self.target.absolute[size.ilog2() as usize].expect("an address can be stored");
        let symbol = self.symbols.of_global(global);
        self.add_relocation(place, kind, symbol, 0)?;
        Ok(place)
    }
}

/// An entry for each procedure of a fragment of assembly.
fn fragment_entries(code: &MachineCode, start: Place) -> Vec<FrameDescriptionEntry> {
    let mut steps = code.unwind.iter().flatten().peekable();
    let entry_for = |range: &std::ops::Range<u32>| {
        let first = address(start.plus(range.start.into()));
        let mut entry = FrameDescriptionEntry::new(first, range.end - range.start);
        while let Some(&(offset, step)) = steps.next_if(|step| step.0 < range.end) {
            entry.add_instruction(offset.saturating_sub(range.start), instruction(step));
        }
        entry
    };
    code.procedures.iter().map(entry_for).collect()
}

fn address(place: Place) -> Address {
    Address::Symbol {
        symbol: place.section,
        addend: place.offset as i64,
    }
}

/// `personality` is where its address is stored.
fn common_entry(
    target: &ElfTarget,
    rules: &UnwindRules,
    personality: Option<Place>,
) -> CommonInformationEntry {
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
    let relative = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    entry.fde_address_encoding = relative;
    entry.lsda_encoding = personality.map(|_| relative);
    entry.personality =
        personality.map(|pointer| (relative | gimli::DW_EH_PE_indirect, address(pointer)));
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
        UnwindStep::Moved { register, to } => Dwarf::Register(Register(register), Register(to)),
        UnwindStep::Undefined(register) => Dwarf::Undefined(Register(register)),
        UnwindStep::RememberState => Dwarf::RememberState,
        UnwindStep::RestoreState => Dwarf::RestoreState,
        UnwindStep::NegateReturnAddressState => Dwarf::NegateRaState,
    }
}
