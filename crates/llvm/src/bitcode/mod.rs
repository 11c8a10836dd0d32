//! Reads the bitcode of LLVM 15 to 22, and that of Zig's own writer.
//!
//! Every block states its length, so [`Reader::new`] finds the function bodies without reading them.
//! Tables hold errors in place of what is refused, because writers list more than a module uses.

mod attributes;
mod body;
mod constants;
mod debug_nodes;
mod globals;
mod metadata;
mod operations;
mod outline;
mod stream;
mod types;

use std::fmt::Display;

use rcc_ir::*;

pub use body::Scratch;
pub use outline::is_bitcode;

use crate::ReadOptions;
use crate::construct::{self, Memory};
use attributes::AttributeTable;
use constants::{Labels, Slot};
use globals::GlobalRecords;
use metadata::{Entry, Kinds, MetadataLoader};
use outline::{Outline, Prelude};
use stream::{BlockPlace, Stream};
use types::TypeTable;

/// The function bodies of a module, ready to be read, and the tables that they refer to by number.
pub struct Reader<'t> {
    stream: Stream<'t>,
    keep_names: bool,
    types: TypeTable,
    attributes: AttributeTable,
    /// The globals, and then the module's constants.
    values: Vec<Slot>,
    metadata: Vec<Entry<'t>>,
    kinds: Kinds,
    labels: Labels,
    bundle_tags: Vec<BString>,
    definitions: Vec<Definition<'t>>,
}

struct Definition<'t> {
    id: GlobalId,
    place: BlockPlace,
    /// What only this function uses. It is numbered after the module's.
    metadata: Vec<Entry<'t>>,
}

impl<'t> Reader<'t> {
    /// Reads all but the function bodies.
    pub fn new(input: &'t [u8], options: &ReadOptions) -> Result<(Module, Self)> {
        let outline = Outline::scan(input)?;
        let mut module = empty_module(&outline, options)?;
        let types = TypeTable::read(&module.types, &outline.block(outline::TYPES)?)?;
        let attributes = AttributeTable::read(&outline, &types)?;
        let mut globals = GlobalRecords::new(&outline, &types, &attributes);
        let mut values = globals.declare(&mut module)?;
        let bodies = globals.pair_with_bodies()?;

        let scan = |(): &mut (), (place, _)| Prelude::scan(&outline.stream, place);
        let tasks = bodies.iter().map(|&(id, place)| (place, id));
        let preludes = options.threads.try_map(tasks, || (), scan)?;
        let constants = outline.block(outline::CONSTANTS)?;
        let labels = Labels::number(&module, &values, &constants, &preludes);
        let context = constants::Context {
            module: &module,
            types: &types,
            labels: &labels,
            earlier: &values,
            first: values.len() as u64,
        };
        values.append(&mut context.read(&constants)?);
        globals.define(&mut module, &values)?;

        let kinds = Kinds::read(&outline.block(outline::METADATA_KINDS)?)?;
        let mut loader = MetadataLoader::new(&mut module, &outline.stream, &values, &kinds);
        let metadata = loader.load(&[], &outline.block(outline::METADATA)?)?;
        let mut definitions = Vec::with_capacity(bodies.len());
        for ((id, place), prelude) in bodies.into_iter().zip(preludes) {
            let metadata = loader.load(&metadata, &prelude.metadata)?;
            definitions.push(Definition {
                id,
                place,
                metadata,
            });
        }
        verify_globals(&module)
            .map_err(|Violation { place, error }| error.in_symbol(&module.globals[place].name))?;

        let tags = outline.block(outline::BUNDLE_TAGS)?;
        let reader = Reader {
            bundle_tags: tags.iter().map(|(_, tag)| tag.into_text()).collect(),
            stream: outline.stream,
            keep_names: options.keep_names,
            types,
            attributes,
            values,
            metadata,
            kinds,
            labels,
            definitions,
        };
        Ok((module, reader))
    }

    pub fn bodies(&self) -> Vec<GlobalId> {
        self.definitions.iter().map(|body| body.id).collect()
    }

    /// Reads and verifies a body. `module` is the one that came with this reader.
    pub fn read_body(
        &self,
        module: &Module,
        index: usize,
        scratch: (&mut Scratch, &mut Memory),
    ) -> Result<Function> {
        let definition = &self.definitions[index];
        body::read(self, module, definition, scratch)
            .map_err(|error| error.in_symbol(&module.globals[definition.id].name))
    }
}

fn empty_module(outline: &Outline<'_>, options: &ReadOptions) -> Result<Module> {
    const TRIPLE: u32 = 2;
    const DATA_LAYOUT: u32 = 3;
    const ASSEMBLY: u32 = 4;
    const SOURCE_FILENAME: u32 = 16;
    let text = |code| {
        let found = outline.records.with_code(code).last();
        found.map(|fields| fields.into_text()).unwrap_or_default()
    };
    let stated = |code| Some(text(code).to_string()).filter(|text| !text.is_empty());
    let triple = stated(TRIPLE).map(|text| Triple::parse(&text));
    let layout = stated(DATA_LAYOUT).map(|text| DataLayout::parse(&text));
    let mut module = construct::empty_module(options.triple.as_ref(), triple, layout)?;
    (module.source_filename, module.assembly) = (text(SOURCE_FILENAME), text(ASSEMBLY));
    if module.assembly.last().is_some_and(|&last| last != b'\n') {
        module.assembly.push(b'\n');
    }
    Ok(module)
}

#[cold]
fn damaged(what: impl Display) -> Error {
    Error::new(format!("the bitcode is damaged: {what}"))
}

/// For a code that no release from 15 to 22 writes.
#[cold]
fn unknown(what: &str, code: impl Display) -> Error {
    Error::new(format!(
        "unknown {what} {code}: the bitcode is damaged, or not from LLVM 15 to 22"
    ))
}

/// The entry of a table that a record names by its number.
#[inline]
fn entry<'a, T>(table: &'a [T], number: u64, what: &str) -> Result<&'a T> {
    let found = usize::try_from(number).ok().and_then(|at| table.get(at));
    found.ok_or_else(|| damaged(format_args!("there is no {what} {number}")))
}
