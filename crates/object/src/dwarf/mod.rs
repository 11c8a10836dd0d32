//! Turns debug metadata, and what code generation says of each function, into DWARF 4 or 5.
//!
//! Each compile unit describes all that it refers to, so units never point into each other. Nothing
//! has checked the metadata: what is missing or of the wrong kind is left out.

mod code;
mod declarations;
mod lines;
mod locations;
mod nodes;
mod types;
mod unit;

use gimli::write::{
    Address, Dwarf, EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LittleEndian, SectionId};
use indexmap::IndexMap;
use rcc_ir::{EntityRef, Error, GlobalId, MetadataId, MetadataValue, Module, Result};
use rustc_hash::FxBuildHasher;

use crate::{Code, CompiledFunction, FunctionDebug};
use nodes::{Facts, Node};
use unit::UnitBuilder;

/// A section's bytes, and the fields in them that the linker fills.
#[derive(Clone)]
pub(crate) struct Output {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl Output {
    pub fn new() -> Self {
        Output {
            bytes: EndianVec::new(LittleEndian),
            relocations: Vec::new(),
        }
    }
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

/// A function that has debug information.
#[derive(Clone, Copy)]
struct Described<'a> {
    id: GlobalId,
    size: u32,
    debug: &'a FunctionDebug,
}

/// The symbol of a relocation is the number of a global.
pub(crate) fn address(id: GlobalId, offset: u32) -> Address {
    Address::Symbol {
        symbol: id.index(),
        addend: offset.into(),
    }
}

pub(crate) fn cannot_write(error: gimli::write::Error) -> Error {
    Error::new(format!("cannot write the debug information: {error}"))
}

/// The sections that are not empty. The address of a thread-local variable stands for its offset.
pub(crate) fn sections<'a>(
    module: &Module,
    functions: impl Iterator<Item = &'a CompiledFunction>,
    target: &crate::ElfTarget,
) -> Result<Vec<(SectionId, Output)>> {
    let units = units(module, functions);
    if units.is_empty() {
        return Ok(Vec::new());
    }
    let stated = module.flag("Dwarf Version").and_then(MetadataValue::as_u64);
    let encoding = Encoding {
        format: Format::Dwarf32,
        version: stated.unwrap_or(4).clamp(4, 5) as u16,
        address_size: target.address_size,
    };
    let (mut facts, mut dwarf) = (Facts::new(module), Dwarf::new());
    if target.thread_offset.is_none() && target.translation.is_none() {
        let is_shared = |(id, _): &(GlobalId, _)| module.globals[*id].thread_local.is_none();
        facts
            .storage
            .retain(|_, stored| stored.iter().all(is_shared));
    }
    for (&id, functions) in &units {
        let unit = UnitBuilder::new(&facts, Node::new(module, id), encoding, &mut dwarf);
        let unit = unit.build(functions);
        dwarf.units.add(unit);
    }
    let mut sections = Sections::new(Output::new());
    dwarf.write(&mut sections).map_err(cannot_write)?;
    let mut written = Vec::new();
    sections.for_each_mut(|id, output| {
        if !output.bytes.slice().is_empty() {
            written.push((id, std::mem::replace(output, Output::new())));
        }
        Ok::<(), Error>(())
    })?;
    for (_, output) in &mut written {
        make_thread_offsets(module, output);
    }
    Ok(written)
}

/// The compile units that ask for debug information, each with its functions.
fn units<'a>(
    module: &Module,
    functions: impl Iterator<Item = &'a CompiledFunction>,
) -> IndexMap<MetadataId, Vec<Described<'a>>, FxBuildHasher> {
    let listed = module
        .named_metadata
        .iter()
        .filter(|x| x.0 == "llvm.dbg.cu");
    let is_wanted = |id: &&MetadataId| Node::new(module, **id).number("emissionKind") != 0;
    let listed = listed.flat_map(|x| &x.1).filter(is_wanted);
    let mut units: IndexMap<_, Vec<_>, _> = listed.map(|&id| (id, Vec::new())).collect();
    for function in functions {
        if let (Some(debug), Code::Machine(code)) = (&function.debug, &function.code)
            && let Some(unit) = Node::new(module, debug.subprogram).node("unit")
            && let Some(own) = units.get_mut(&unit.id)
            && !code.bytes.is_empty()
        {
            let (id, size) = (function.id, code.bytes.len() as u32);
            own.push(Described { id, size, debug });
        }
    }
    units
}

/// gimli relocates no constant, so a thread-local offset was written as an address.
fn make_thread_offsets(module: &Module, output: &mut Output) {
    let mut bytes = output.bytes.take();
    for relocation in &output.relocations {
        if let RelocationTarget::Symbol(number) = relocation.target
            && module.globals[GlobalId::new(number)].thread_local.is_some()
        {
            bytes[relocation.offset - 1] = match relocation.size {
                4 => gimli::DW_OP_const4u.0,
                _ => gimli::DW_OP_const8u.0,
            };
        }
    }
    // Writing to a vector cannot fail.
    let _ = gimli::write::Writer::write(&mut output.bytes, &bytes);
}
