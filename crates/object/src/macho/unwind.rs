//! Builds `__compact_unwind`, which describes a frame in one word, `__eh_frame` for the frames that
//! no word describes, and `__gcc_except_tab`.

use gimli::write::{Address, RelocationTarget};
use rcc_ir::{Align, EntityRef, GlobalId, Result};

use super::{MachOTarget, sections};
use crate::UnwindStep;
use crate::draft::Draft;
use crate::draft::frames::{Frames, Procedure};
use crate::draft::layout::Place;
use crate::draft::symbols::SymbolId;
use crate::dwarf::Output;

const WORD: Align = Align::of(8);
const HAS_EXCEPTION_TABLE: u32 = 1 << 30;
/// A program has room for three personalities in compact entries. These are the ones to get them.
const COMMON_PERSONALITIES: [&str; 2] = ["__gxx_personality_v0", "__objc_personality_v0"];

/// A frame as it stands from the prologue to the epilogues. Registers have their DWARF numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SettledFrame {
    /// The register from which the canonical frame address counts, and the offset.
    pub base: (u16, i32),
    /// The offset from that address of each saved register, the highest first.
    pub saved: Vec<(u16, i32)>,
}

impl SettledFrame {
    /// `None` if the steps do more than build one frame and take it down.
    fn new(on_entry: &[UnwindStep], procedure: &Procedure) -> Option<Self> {
        let entry = on_entry.iter().find_map(|step| match *step {
            UnwindStep::Cfa { register, offset } => Some((register, offset)),
            _ => None,
        })?;
        let (mut base, mut saved, mut current) = (entry, Vec::new(), entry.0);
        let (mut depth, mut has_shrunk, mut remembered) = (entry.1, false, entry);
        for (_, step) in procedure.steps() {
            let offset = match step {
                UnwindStep::Cfa { register, offset } => {
                    current = register;
                    offset
                }
                UnwindStep::CfaOffset(offset) => offset,
                UnwindStep::Saved { register, offset } => {
                    if !saved.contains(&(register, offset)) {
                        saved.push((register, offset));
                    }
                    continue;
                }
                UnwindStep::Restored(_) => continue,
                UnwindStep::RememberState => {
                    remembered = (current, depth);
                    continue;
                }
                UnwindStep::RestoreState => {
                    (current, depth) = remembered;
                    continue;
                }
                _ => return None,
            };
            match (base.0 == entry.0, current == entry.0) {
                // After an epilogue, only the whole frame may come back.
                (true, true) if has_shrunk && offset > depth && offset != base.1 => return None,
                (true, true) => {
                    has_shrunk |= offset < depth;
                    (base.1, depth) = (base.1.max(offset), offset);
                }
                (true, false) => base = (current, offset),
                (false, false) if base != (current, offset) => return None,
                (false, _) => {}
            }
        }
        saved.sort_by_key(|&(_, offset)| std::cmp::Reverse(offset));
        Some(SettledFrame { base, saved })
    }
}

/// A field of `__eh_frame` that holds the distance to a place, and has no relocation.
pub(super) struct Distance {
    pub field: Place,
    pub size: u8,
    pub to: Place,
}

impl Draft<'_> {
    pub(super) fn add_unwind_tables(&mut self, target: &MachOTarget) -> Result<Vec<Distance>> {
        let (rules, procedures) = (&self.target.debug_unwind, self.procedures());
        let mut frames = Frames::new(self.target, rules, gimli::DW_EH_PE_pcrel);
        let (mut entries, mut tables) = (None, None);
        for procedure in procedures.iter().filter(|procedure| procedure.size > 0) {
            let mut handlers = None;
            if let Some((personality, table)) = procedure.handlers {
                let section = self.own_section(&mut tables, "__TEXT,__gcc_except_tab");
                let place = self.append_data(section, procedure.function, table)?;
                self.start_atom(place);
                handlers = Some((*personality, place));
            }
            let compact = self.compact_encoding(target, procedure);
            if compact.is_none() {
                frames.add(
                    procedure,
                    handlers.take().map(|(id, table)| (pointer(id), table)),
                );
            }
            let section = self.own_section(&mut entries, "__LD,__compact_unwind");
            let encoding = compact.unwrap_or(target.dwarf_encoding);
            self.add_compact_entry(section, procedure, encoding, handlers)?;
        }
        match frames.finish()? {
            Some(output) => self.add_frames(target, output),
            None => Ok(Vec::new()),
        }
    }

    fn own_section(&mut self, known: &mut Option<usize>, name: &str) -> usize {
        *known.get_or_insert_with(|| self.add_section(sections::named(name)))
    }

    fn compact_encoding(&self, target: &MachOTarget, procedure: &Procedure) -> Option<u32> {
        let globals = &self.plan.module.globals;
        let is_common = |id: GlobalId| COMMON_PERSONALITIES.iter().any(|x| globals[id].name == *x);
        (!procedure.is_written && procedure.handlers.is_none_or(|(id, _)| is_common(*id)))
            .then_some(())?;
        let frame = SettledFrame::new(self.target.debug_unwind.on_entry, procedure)?;
        (target.encode_frame)(&frame)
    }

    /// An entry has the code's address and size, the encoding, the personality, and its table.
    fn add_compact_entry(
        &mut self,
        section: usize,
        procedure: &Procedure,
        encoding: u32,
        handlers: Option<(GlobalId, Place)>,
    ) -> Result<()> {
        let encoding = encoding | handlers.map_or(0, |_| HAS_EXCEPTION_TABLE);
        let words = [
            0,
            u64::from(encoding) << 32 | u64::from(procedure.size),
            0,
            0,
        ];
        let bytes = words.map(u64::to_le_bytes);
        let entry = self.sections[section].append(section, bytes.as_flattened(), WORD);
        let code = self.by_section(procedure.start);
        self.add_address(entry, code)?;
        if let Some((personality, table)) = handlers {
            let (routine, table) = (self.symbols.of_global(personality), self.by_section(table));
            self.add_address(entry.plus(16), (routine, 0))?;
            self.add_address(entry.plus(24), table)?;
        }
        Ok(())
    }

    fn by_section(&mut self, place: Place) -> (SymbolId, i64) {
        (self.symbols.of_section(place.section), place.offset as i64)
    }

    fn address_kind(&self) -> u32 {
        self.target.absolute[3].expect("an address can be stored")
    }

    fn add_address(&mut self, field: Place, (symbol, offset): (SymbolId, i64)) -> Result<()> {
        self.add_relocation(field, self.address_kind(), symbol, offset)
    }

    fn add_frames(&mut self, target: &MachOTarget, output: Output) -> Result<Vec<Distance>> {
        let section = self.add_section(sections::named("__TEXT,__eh_frame"));
        let start = self.sections[section].append(section, output.bytes.slice(), WORD);
        let mut distances = Vec::new();
        for relocation in output.relocations {
            let RelocationTarget::Symbol(number) = relocation.target else {
                unreachable!("unwind tables refer to no section of DWARF");
            };
            let (field, size) = (start.plus(relocation.offset as i64), relocation.size);
            if relocation
                .eh_pe
                .is_some_and(|encoding| encoding.is_indirect())
            {
                let personality = self.symbols.of_global(GlobalId::new(number));
                self.add_relocation(field, target.distance_to_pointer, personality, 0)?;
                continue;
            }
            let to = Place {
                section: number,
                offset: relocation.addend as u64,
            };
            if target.relocates_frames {
                let atom = self.atom_of(to);
                self.add_difference(field, self.address_kind(), atom, field)?;
            } else {
                distances.push(Distance { field, size, to });
            }
        }
        Ok(distances)
    }
}

/// Stands for the linker's word that holds the address of a personality.
fn pointer(personality: GlobalId) -> Address {
    Address::Symbol {
        symbol: personality.index(),
        addend: 0,
    }
}
