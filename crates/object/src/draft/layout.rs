//! Gives each piece its offset in its section, and copies its bytes there.

use object::elf;
use rcc_ir::{Align, Error, GlobalId, Result, SecondaryMap, Types};
use rustc_hash::FxHashMap;

use super::OutputSection;
use crate::image::{MAX_DATA, too_much_data};
use crate::plan::{Contents, Piece, Plan};
use crate::{Code, CompiledFunction, ElfTarget, MachineCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub section: usize,
    pub offset: u64,
}

impl Place {
    pub fn plus(self, bytes: i64) -> Place {
        Place {
            offset: self.offset.wrapping_add_signed(bytes),
            ..self
        }
    }
}

#[derive(Default)]
pub(crate) struct Layout<'a> {
    /// One for each of the plan's pieces.
    pub pieces: Vec<Place>,
    /// The place and size of each definition.
    pub globals: SecondaryMap<GlobalId, Option<(Place, u64)>>,
    /// The places of functions' constants and tables.
    pub local_data: FxHashMap<(GlobalId, u32), Place>,
    /// The offsets of each function's blocks whose addresses are taken.
    pub labels: SecondaryMap<GlobalId, &'a [u32]>,
    /// The labels of assembly, and the names of what the format calls for.
    pub names: Vec<(&'a [u8], Place)>,
}

impl<'a> Layout<'a> {
    pub fn new(plan: &'a Plan<'a>, target: &ElfTarget) -> Result<(Self, Vec<OutputSection>)> {
        let mut layout = Layout::default();
        let headers = plan.sections.all.iter().cloned();
        let mut filler = Filler {
            sections: headers
                .map(|header| OutputSection::new(header, Vec::new()))
                .collect(),
            code_padding: target.code_padding,
            constants: FxHashMap::default(),
            file_size: 0,
        };
        for piece in &plan.pieces {
            let place = layout.add(piece, &mut filler)?;
            layout.pieces.push(place);
            let names = piece
                .machine_code()
                .into_iter()
                .flat_map(|code| &code.names);
            let placed =
                names.map(|(name, offset)| (name.as_slice(), place.plus((*offset).into())));
            layout.names.extend(placed);
            if let Contents::Support(name, _) = &piece.contents {
                layout.names.push((name, place));
            }
        }
        for alias in &plan.aliases {
            layout.globals[alias.id] = layout.globals[alias.base].map(|(place, size)| {
                let size = alias.data_size(plan.module).unwrap_or(size);
                (place.plus(alias.offset), size)
            });
        }
        Ok((layout, filler.sections))
    }

    fn add(&mut self, piece: &'a Piece<'a>, filler: &mut Filler<'a>) -> Result<Place> {
        let (id, bytes, size) = match &piece.contents {
            Contents::Function(function) => {
                let code = machine_code(function);
                self.labels[function.id] = &code.labels;
                (Some(function.id), &code.bytes, code.bytes.len() as u64)
            }
            Contents::Fragment(code) => {
                let bytes = &as_machine_code(code).bytes;
                (None, bytes, bytes.len() as u64)
            }
            Contents::Data(id, image) => (*id, &image.bytes, image.size),
            Contents::Support(_, image) => (None, &image.bytes, image.size),
            &Contents::Local(function, index) => {
                let place = filler.append_shared(piece, &function.data[index as usize].bytes)?;
                self.local_data.insert((function.id, index), place);
                return Ok(place);
            }
        };
        let place = filler.append(piece, bytes, size)?;
        if let Some(id) = id {
            self.globals[id] = Some((place, size));
        }
        Ok(place)
    }
}

pub(crate) fn machine_code(function: &CompiledFunction) -> &MachineCode {
    as_machine_code(&function.code)
}

impl<'a> Piece<'a> {
    /// The code of a function or a fragment.
    pub(crate) fn machine_code(&self) -> Option<&'a MachineCode> {
        match self.contents {
            Contents::Function(function) => Some(machine_code(function)),
            Contents::Fragment(code) => Some(as_machine_code(code)),
            _ => None,
        }
    }
}

pub(crate) fn as_machine_code(code: &Code) -> &MachineCode {
    match code {
        Code::Machine(code) => code,
        Code::Assembly(_) => unreachable!("objects are written from functions compiled to bytes"),
    }
}

struct Filler<'a> {
    sections: Vec<OutputSection>,
    code_padding: u8,
    constants: FxHashMap<&'a [u8], Place>,
    file_size: u64,
}

impl<'a> Filler<'a> {
    /// Adds `bytes`, and then zeros up to `size`.
    fn append(&mut self, piece: &Piece, bytes: &[u8], size: u64) -> Result<Place> {
        let section = &mut self.sections[piece.section];
        // The linker moves mergeable entries apart, each keeping only the section's alignment.
        let align = (piece.align).max(Align::new(section.header.entry_size).unwrap_or_default());
        let offset = align.round_up(section.size);
        let end = offset + size;
        if end > Types::MAX_SIZE {
            return Err(Error::new(
                "a section is larger than the limit of 2^60 bytes",
            ));
        }
        if !section.header.is_virtual() {
            self.file_size += end - section.size;
            if self.file_size > MAX_DATA {
                return Err(too_much_data());
            }
            let is_code = section.header.has(elf::SHF_EXECINSTR);
            let padding = if is_code { self.code_padding } else { 0 };
            section.bytes.resize(offset as usize, padding);
            section.bytes.extend_from_slice(bytes);
            section.bytes.resize(end as usize, 0);
        }
        (section.size, section.align) = (end, section.align.max(align));
        Ok(Place {
            section: piece.section,
            offset,
        })
    }

    /// Adds a function's data, unless it is a constant that another function has added.
    fn append_shared(&mut self, piece: &Piece, bytes: &'a [u8]) -> Result<Place> {
        let may_share = self.sections[piece.section].header.has(elf::SHF_MERGE);
        if may_share && let Some(&place) = self.constants.get(bytes) {
            return Ok(place);
        }
        let place = self.append(piece, bytes, bytes.len() as u64)?;
        if may_share {
            self.constants.insert(bytes, place);
        }
        Ok(place)
    }
}
