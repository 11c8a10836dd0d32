//! An object before it has a format: the plan's pieces in their places, with symbols and
//! relocations as ELF has them.

mod debug;
pub(crate) mod frames;
pub(crate) mod layout;
mod named;
mod relocate;
pub(crate) mod symbols;

use rcc_ir::{Align, Module, Result};

use crate::plan::Plan;
use crate::sections::Section;
use crate::{Assembled, CompiledFunction, ElfTarget, Options, Translation};
use layout::{Layout, Place};
use symbols::{SymbolId, Symbols};

/// The module as an object file. Each function's code must be [`crate::Code::Machine`].
pub fn write_object(
    module: &Module,
    functions: &[CompiledFunction],
    module_assembly: &Assembled,
    options: &Options,
    target: &ElfTarget,
) -> Result<Vec<u8>> {
    let plan = Plan::new(module, functions, options, Some(module_assembly))?;
    let (layout, sections) = Layout::new(&plan, target)?;
    let mut draft = Draft {
        plan: &plan,
        target,
        layout: &layout,
        symbols: Symbols::new(&plan, &layout, target.code_tag),
        sections,
        atoms: Default::default(),
        pointers: Default::default(),
    };
    draft.add_named_symbols()?;
    match &target.translation {
        None => crate::elf::write(draft),
        Some(Translation::Coff(coff)) => crate::coff::write(draft, coff),
        Some(Translation::MachO(macho)) => crate::macho::write(draft, macho),
    }
}

pub(crate) struct Draft<'a> {
    pub plan: &'a Plan<'a>,
    pub target: &'a ElfTarget,
    pub layout: &'a Layout<'a>,
    pub symbols: Symbols<'a>,
    /// The plan's sections, by their numbers there, and then the format's own.
    pub sections: Vec<OutputSection>,
    /// Empty but for Mach-O.
    pub atoms: crate::macho::Atoms,
    /// The words that ELF has been given for [`Symbol::PointerTo`](crate::Symbol::PointerTo).
    pub pointers: rustc_hash::FxHashMap<rcc_ir::GlobalId, Place>,
}

pub(crate) struct OutputSection {
    pub header: Section,
    pub align: Align,
    pub size: u64,
    /// Empty if the section is virtual.
    pub bytes: Vec<u8>,
    pub relocations: Vec<OutputRelocation>,
}

pub(crate) struct OutputRelocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    /// In Mach-O, a symbol whose address is taken off.
    pub minus: Option<SymbolId>,
    pub addend: i64,
}

impl OutputSection {
    pub fn new(header: Section, bytes: Vec<u8>) -> Self {
        OutputSection {
            header,
            align: Align::ONE,
            size: bytes.len() as u64,
            bytes,
            relocations: Vec::new(),
        }
    }

    /// `section` is its own number.
    pub fn append(&mut self, section: usize, bytes: &[u8], align: Align) -> Place {
        let offset = align.round_up(self.size);
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend_from_slice(bytes);
        (self.size, self.align) = (self.bytes.len() as u64, self.align.max(align));
        Place { section, offset }
    }

    /// Stores the lowest `size` bytes of `value`.
    pub fn store(&mut self, offset: u64, size: u8, value: i64) {
        let size = usize::from(size);
        self.bytes[offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }

    /// Stores an addend, in a format that keeps it in its field.
    pub fn store_addend(&mut self, offset: u64, size: u8, addend: i64) -> Result<()> {
        if rcc_ir::sign_extend(addend as u64, 8 * u32::from(size)) != addend {
            return Err(rcc_ir::Error::new(format!(
                "the offset {addend} from a symbol does not fit in {size} bytes"
            )));
        }
        self.store(offset, size, addend);
        Ok(())
    }
}

impl Draft<'_> {
    pub fn add_section(&mut self, header: Section) -> usize {
        self.sections.push(OutputSection::new(header, Vec::new()));
        self.sections.len() - 1
    }
}
