//! DWARF's tables for unwinding, from the functions' unwind steps.

use std::ops::Range;

use gimli::write::{
    Address, CallFrameInstruction, CieId, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{DwEhPe, Register};
use rcc_ir::{Error, GlobalId, Result};
use rustc_hash::FxHashMap;

use super::Draft;
use super::layout::{Place, machine_code};
use crate::dwarf::{self, Output};
use crate::plan::Contents;
use crate::{ElfTarget, LocalData, MachineCode, UnwindRules, UnwindStep};

pub(crate) const DISTANCE_32: DwEhPe = DwEhPe(gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0);

/// A function, or a stretch of assembly, with unwind rules.
pub(crate) struct Procedure<'a> {
    /// `NONE` for assembly.
    pub function: GlobalId,
    pub start: Place,
    pub size: u32,
    /// The personality, and the table that it reads.
    pub handlers: Option<&'a (GlobalId, LocalData)>,
    /// Whether assembly has written any of its steps.
    pub is_written: bool,
    /// The offset from which those of `steps` count.
    first: u32,
    steps: &'a [(u32, UnwindStep)],
}

impl Procedure<'_> {
    /// Each step, and the offset from which it holds.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (u32, UnwindStep)> {
        (self.steps.iter()).map(|&(offset, step)| (offset.saturating_sub(self.first), step))
    }
}

/// An `.eh_frame` in the making. Addresses in it have the number of a section as their symbol.
pub(crate) struct Frames<'a> {
    target: &'a ElfTarget,
    rules: &'a UnwindRules,
    /// How it refers to code and to exception tables.
    encoding: DwEhPe,
    table: FrameTable,
    commons: FxHashMap<Option<Address>, CieId>,
}

impl<'a> Frames<'a> {
    pub fn new(target: &'a ElfTarget, rules: &'a UnwindRules, encoding: DwEhPe) -> Self {
        Frames {
            target,
            rules,
            encoding,
            table: FrameTable::default(),
            commons: FxHashMap::default(),
        }
    }

    /// `handlers` says where the personality's address is stored, and where its table is.
    pub fn add(&mut self, procedure: &Procedure, handlers: Option<(Address, Place)>) {
        let mut entry = FrameDescriptionEntry::new(address(procedure.start), procedure.size);
        add_steps(&mut entry, procedure.steps());
        entry.lsda = handlers.map(|(_, table)| address(table));
        let personality = handlers.map(|(pointer, _)| pointer);
        let common = self.commons.entry(personality).or_insert_with(|| {
            let mut common = common_entry(self.target, self.rules);
            common.fde_address_encoding = self.encoding;
            common.lsda_encoding = personality.map(|_| self.encoding);
            common.personality =
                personality.map(|pointer| (DISTANCE_32 | gimli::DW_EH_PE_indirect, pointer));
            self.table.add_cie(common)
        });
        self.table.add_fde(*common, entry);
    }

    /// `None` if it would be empty.
    pub fn finish(self) -> Result<Option<Output>> {
        let mut output = EhFrame(Output::new());
        (self.table.write_eh_frame(&mut output))
            .map_err(|error| Error::new(format!("cannot write the unwind tables: {error}")))?;
        Ok((self.table.fde_count() > 0).then_some(output.0))
    }
}

impl<'a> Draft<'a> {
    pub fn procedures(&self) -> Vec<Procedure<'a>> {
        let mut procedures = Vec::new();
        for (piece, &start) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            let Some(code) = piece.machine_code() else {
                continue;
            };
            match (&piece.contents, &code.unwind) {
                (_, None) => {}
                (Contents::Function(function), Some(steps)) => procedures.push(Procedure {
                    function: function.id,
                    start,
                    size: code.bytes.len() as u32,
                    handlers: code.exception_table.as_ref(),
                    is_written: code.has_written_steps,
                    first: 0,
                    steps,
                }),
                _ => procedures.extend(fragment_procedures(code, start)),
            }
        }
        procedures
    }

    /// For the functions with debug information that `.eh_frame` leaves out.
    pub(crate) fn debug_frame(&self) -> Result<Option<Output>> {
        let mut table = FrameTable::default();
        let common = table.add_cie(common_entry(self.target, &self.target.debug_unwind));
        for piece in &self.plan.pieces {
            if let Contents::Function(function) = piece.contents
                && let code = machine_code(function)
                && function.debug.is_some()
                && code.unwind.is_none()
            {
                let start = dwarf::address(function.id, 0);
                let mut entry = FrameDescriptionEntry::new(start, code.bytes.len() as u32);
                add_steps(&mut entry, code.debug_frame.iter().copied());
                table.add_fde(common, entry);
            }
        }
        let mut output = DebugFrame(Output::new());
        (table.write_debug_frame(&mut output)).map_err(dwarf::cannot_write)?;
        Ok((table.fde_count() > 0).then_some(output.0))
    }
}

fn fragment_procedures(code: &MachineCode, start: Place) -> impl Iterator<Item = Procedure<'_>> {
    let mut rest = code.unwind.as_deref().unwrap_or_default();
    code.procedures.iter().map(move |range: &Range<u32>| {
        let steps;
        (steps, rest) = rest.split_at(rest.partition_point(|step| step.0 < range.end));
        Procedure {
            function: GlobalId::NONE,
            start: start.plus(range.start.into()),
            size: range.end - range.start,
            handlers: None,
            is_written: true,
            first: range.start,
            steps,
        }
    })
}

pub(crate) fn address(place: Place) -> Address {
    Address::Symbol {
        symbol: place.section,
        addend: place.offset as i64,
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
    for step in rules.on_entry.iter().copied().filter_map(instruction) {
        entry.add_instruction(step);
    }
    entry
}

fn add_steps(entry: &mut FrameDescriptionEntry, steps: impl Iterator<Item = (u32, UnwindStep)>) {
    for (offset, step) in steps {
        if let Some(instruction) = instruction(step) {
            entry.add_instruction(offset, instruction);
        }
    }
}

fn instruction(step: UnwindStep) -> Option<CallFrameInstruction> {
    use CallFrameInstruction as Dwarf;
    Some(match step {
        UnwindStep::Cfa { register, offset } => Dwarf::Cfa(Register(register), offset),
        UnwindStep::CfaOffset(offset) => Dwarf::CfaOffset(offset),
        UnwindStep::Saved { register, offset } => Dwarf::Offset(Register(register), offset),
        UnwindStep::Restored(register) => Dwarf::Restore(Register(register)),
        UnwindStep::Moved { register, to } => Dwarf::Register(Register(register), Register(to)),
        UnwindStep::Undefined(register) => Dwarf::Undefined(Register(register)),
        UnwindStep::RememberState => Dwarf::RememberState,
        UnwindStep::RestoreState => Dwarf::RestoreState,
        UnwindStep::NegateReturnAddressState => Dwarf::NegateRaState,
        UnwindStep::Prologue(_) => return None,
    })
}
