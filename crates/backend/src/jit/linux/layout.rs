//! Places an object's sections in one mapping, in a run of pages for each protection, and makes room
//! for reaching the symbols that lie outside it.

use std::ops::Range;

use object::{LittleEndian as LE, elf};

use super::elf::{Object, Section};
use super::memory::PAGE;
use super::unsupported;
use crate::{Error, ErrorKind, Result};

/// Code reaches all of its own image by 32-bit distances.
const MAX_SIZE: usize = 1 << 31;
/// A jump through a slot, padded.
pub const STUB_SIZE: usize = 8;
/// A symbol's entry in the table of addresses. A thread-local variable needs both words.
const SLOT_SIZE: usize = 16;
/// The unwinder reads `.eh_frame` up to an entry of length zero.
const FRAMES_END_SIZE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    /// With the code generator's own tables, so that a small module takes one page and one change of
    /// protection.
    Code,
    Constants,
    /// What each thread's variables start as.
    ThreadLocals,
    Data,
}

/// What a symbol needs besides its definition, as offsets.
#[derive(Clone, Copy, Default)]
pub struct Indirection {
    pub slot: Option<usize>,
    pub stub: Option<usize>,
}

/// Everything is an offset from the start of the mapping.
#[derive(Default)]
pub struct Layout {
    /// `None` for a section that is not loaded.
    pub sections: Vec<Option<usize>>,
    pub indirections: Vec<Indirection>,
    pub code: Range<usize>,
    /// With the thread-locals.
    pub constants: Range<usize>,
    pub thread_locals: Range<usize>,
    pub size: usize,
    /// The strictest of any section.
    pub align: usize,
}

impl Layout {
    pub fn new(object: &Object) -> Result<Self> {
        let segments: Vec<_> = object
            .sections
            .iter()
            .map(segment_of)
            .collect::<Result<_>>()?;
        let loaded = || {
            object
                .sections
                .iter()
                .zip(&segments)
                .filter(|pair| pair.1.is_some())
        };
        let mut layout = Layout {
            sections: vec![None; object.sections.len()],
            indirections: vec![Indirection::default(); object.symbols.len()],
            align: loaded()
                .map(|(section, _)| section.align)
                .max()
                .unwrap_or(1),
            ..Layout::default()
        };
        let references = || {
            let relocations = loaded().flat_map(|(section, _)| section.relocations);
            relocations.map(|x| (x.r_type(LE, false), x.r_sym(LE, false) as usize))
        };

        layout.add_segment(object, &segments, Segment::Code)?;
        for (kind, symbol) in references() {
            if kind == elf::R_X86_64_PLT32
                && object.symbols[symbol].may_be_far()
                && layout.indirections[symbol].stub.is_none()
            {
                layout.indirections[symbol].stub = Some(layout.add(STUB_SIZE, STUB_SIZE)?);
            }
        }
        for (kind, symbol) in references() {
            let Indirection { slot, stub } = layout.indirections[symbol];
            if slot.is_none() && (stub.is_some() || goes_through_slot(kind)) {
                layout.indirections[symbol].slot = Some(layout.add(SLOT_SIZE, SLOT_SIZE)?);
            }
        }
        layout.code = 0..layout.add(0, PAGE)?;

        layout.add_segment(object, &segments, Segment::Constants)?;
        let start = layout.add(0, layout.align)?;
        layout.add_segment(object, &segments, Segment::ThreadLocals)?;
        layout.thread_locals = start..layout.size;
        layout.constants = layout.code.end..layout.add(0, PAGE)?;

        layout.add_segment(object, &segments, Segment::Data)?;
        Ok(layout)
    }

    fn add_segment(
        &mut self,
        object: &Object,
        segments: &[Option<Segment>],
        segment: Segment,
    ) -> Result<()> {
        for (index, section) in object.sections.iter().enumerate() {
            if segments[index] == Some(segment) {
                let end = if section.name == b".eh_frame" {
                    FRAMES_END_SIZE
                } else {
                    0
                };
                // Even an empty variable has an address of its own.
                self.sections[index] = Some(self.add((section.size + end).max(1), section.align)?);
            }
        }
        Ok(())
    }

    fn add(&mut self, size: usize, align: usize) -> Result<usize> {
        let start = self.size.next_multiple_of(align);
        self.size = start + size;
        if self.size > MAX_SIZE {
            let message = "the module's code and data are larger than the JIT's limit of 2 GiB";
            return Err(Error::new(ErrorKind::Link, message));
        }
        Ok(start)
    }
}

pub fn goes_through_slot(kind: elf::RelocationType) -> bool {
    matches!(
        kind,
        elf::R_X86_64_GOTPCREL
            | elf::R_X86_64_GOTPCRELX
            | elf::R_X86_64_REX_GOTPCRELX
            | elf::R_X86_64_TLSGD
    )
}

fn segment_of(section: &Section) -> Result<Option<Segment>> {
    let is_written = section.has(elf::SHF_WRITE) && !section.name.starts_with(b".data.rel.ro");
    Ok(Some(match section.has(elf::SHF_EXECINSTR) {
        _ if !section.has(elf::SHF_ALLOC) => return Ok(None),
        true if is_written => {
            let name = section.name.escape_ascii();
            return Err(unsupported(format_args!(
                "the writable and executable section {name}"
            )));
        }
        true => Segment::Code,
        false if section.has(elf::SHF_TLS) => Segment::ThreadLocals,
        false if is_written => Segment::Data,
        false if section.name == b".eh_frame" || section.name.starts_with(b".rodata.cst") => {
            Segment::Code
        }
        false => Segment::Constants,
    }))
}
