//! Builds x64's `.pdata`, which lists the functions that have frames, and `.xdata`, which says how
//! to undo their prologues and holds their exception tables.

use object::pe;
use rcc_ir::{Align, Error, Result};

use super::IMAGE_OFFSET;
use crate::draft::Draft;
use crate::draft::frames::Procedure;
use crate::draft::layout::Place;
use crate::draft::symbols::SymbolId;
use crate::sections::{Class, Section};
use crate::{PrologueStep, UnwindStep};

const VERSION: u8 = 1;
/// The personality is called both in the search for a handler and on the way there.
const HAS_HANDLER: u8 = 3 << 3;
const FIELD: Align = Align::of(4);

/// The operations of unwind codes. Some have a far form, which is the next number.
const PUSH: u8 = 0;
const ALLOCATE_LARGE: u8 = 1;
const ALLOCATE_SMALL: u8 = 2;
const SET_FRAME: u8 = 3;
const SAVE: u8 = 4;
const SAVE_VECTOR: u8 = 8;

impl Draft<'_> {
    pub(super) fn add_function_tables(&mut self) -> Result<()> {
        // Sections that are no COMDAT share their tables, which have the first entry here.
        let mut tables: Vec<Option<[usize; 2]>> = vec![None; self.sections.len()];
        for procedure in self.procedures() {
            let code = procedure.start;
            if procedure.handlers.is_none() && procedure.steps().next().is_none() {
                continue;
            }
            let owner = self.sections[code.section].header.selection();
            let [details, list] =
                *tables[owner.map_or(0, |_| code.section)].get_or_insert_with(|| {
                    [".xdata", ".pdata"]
                        .map(|stem| self.add_section(self.table_section(stem, code)))
                });
            let info = self.sections[details].append(details, &unwind_info(&procedure)?, FIELD);
            if let Some((personality, table)) = procedure.handlers {
                let routine = self.symbols.of_global(*personality);
                self.add_image_offset(details, routine, 0)?;
                self.append_data(details, procedure.function, table)?;
            }
            for place in [code, code.plus(procedure.size.into()), info] {
                let section = self.symbols.of_section(place.section);
                self.add_image_offset(list, section, place.offset)?;
            }
        }
        Ok(())
    }

    /// A section for tables about the section of `code`, which is kept or dropped with that.
    fn table_section(&self, stem: &str, code: Place) -> Section {
        let header = &self.sections[code.section].header;
        let mut section = Section::of_class(stem, Class::ReadOnly);
        if header.selection().is_none() {
            return section;
        }
        if self.plan.module.triple.is_mingw() {
            let key = match (header.associated, header.group) {
                (Some(id), _) => crate::names::global_name(self.plan.module, id),
                (_, group) => group.map_or(&[][..], |id| self.plan.group(id).0).into(),
            };
            section.name.extend([b"$", &*key].concat());
            // GNU ld drops it by its name, and LLD finds the code by that.
            if header.is_replaceable() {
                return section.selecting(pe::IMAGE_COMDAT_SELECT_ANY);
            }
        }
        (section.associated, section.group) = (header.associated, header.group);
        section.selecting(pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE)
    }

    fn add_image_offset(&mut self, section: usize, symbol: SymbolId, offset: u64) -> Result<()> {
        let field = self.sections[section].append(section, &[0; 4], FIELD);
        self.add_relocation(field, IMAGE_OFFSET, symbol, offset as i64)
    }
}

/// The header and the codes, which list the prologue backwards.
fn unwind_info(procedure: &Procedure) -> Result<Vec<u8>> {
    let too_long = |_| Error::new("a prologue is longer than Windows' limit of 255 bytes");
    let flags = procedure.handlers.map_or(0, |_| HAS_HANDLER);
    let mut info = vec![VERSION | flags, 0, 0, 0];
    for (offset, step) in procedure.steps().rev() {
        let UnwindStep::Prologue(step) = step else {
            continue;
        };
        let offset = u8::try_from(offset).map_err(too_long)?;
        info[1] = info[1].max(offset);
        if let PrologueStep::SetFrame { register, offset } = step {
            info[3] = offset | register;
        }
        add_code(&mut info, offset, step);
    }
    info[2] = u8::try_from(info.len() / 2 - 2).map_err(too_long)?;
    info.resize(info.len().next_multiple_of(4), 0);
    Ok(info)
}

fn add_code(info: &mut Vec<u8>, end: u8, step: PrologueStep) {
    // A number follows in 16 bits if it fits as a count of units, and else in 32 as it is.
    let mut with_number =
        |[near, far]: [u8; 2], number: u32, unit: u32| match u16::try_from(number / unit) {
            Ok(count) => info.extend([[end, near], count.to_le_bytes()].concat()),
            Err(_) => info.extend([&[end, far][..], &number.to_le_bytes()].concat()),
        };
    let forms = |operation: u8, register: u8| [operation, operation + 1].map(|x| x | register << 4);
    match step {
        PrologueStep::Push(register) => info.extend([end, PUSH | register << 4]),
        PrologueStep::Allocate(size @ 8..=128) => {
            info.extend([end, ALLOCATE_SMALL | (size as u8 / 8 - 1) << 4]);
        }
        PrologueStep::Allocate(size) => {
            with_number([ALLOCATE_LARGE, ALLOCATE_LARGE | 1 << 4], size, 8);
        }
        PrologueStep::SetFrame { .. } => info.extend([end, SET_FRAME]),
        PrologueStep::Save { register, offset } => with_number(forms(SAVE, register), offset, 8),
        PrologueStep::SaveVector { register, offset } => {
            with_number(forms(SAVE_VECTOR, register), offset, 16);
        }
        PrologueStep::End => {}
    }
}
