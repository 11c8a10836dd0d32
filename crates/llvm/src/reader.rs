//! Reads a module in either form, which is told by its first bytes.
//!
//! [`Reader::new`] reads what lies outside function bodies and only finds those, so that they can be
//! read later, on any thread and in any order. Whatever the reader returns has been verified.

use rcc_ir::{Function, GlobalId, Module, Program, Threads, Triple};

use crate::{ReadError, bitcode, construct, text};

type Result<T> = std::result::Result<T, ReadError>;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Replaces the module's own triple.
    pub triple: Option<Triple>,
    /// Keeps the names of values and blocks, which only printing needs.
    pub keep_names: bool,
    /// Those that may work on what lies outside the bodies.
    pub threads: Threads,
}

/// The function bodies of a module, ready to be read.
pub struct Reader<'t>(Form<'t>);

enum Form<'t> {
    Text(Box<text::Reader<'t>>),
    Bitcode(Box<bitcode::Reader<'t>>),
}

/// Memory that one thread keeps from one body to the next, for one module.
#[derive(Default)]
pub struct Scratch<'t> {
    shared: construct::Memory,
    text: text::Scratch<'t>,
    bitcode: bitcode::Scratch,
}

impl<'t> Reader<'t> {
    /// Reads all but the function bodies.
    pub fn new(input: &'t [u8], options: &ReadOptions) -> Result<(Module, Self)> {
        if bitcode::is_bitcode(input) {
            let read = bitcode::Reader::new(input, options);
            let (module, reader) = read.map_err(ReadError::of_whole_input)?;
            return Ok((module, Reader(Form::Bitcode(Box::new(reader)))));
        }
        let (module, reader) = text::Reader::new(input, options)?;
        Ok((module, Reader(Form::Text(Box::new(reader)))))
    }

    /// The function of each body. Bodies are indexed in this order, which is the source's.
    pub fn bodies(&self) -> Vec<GlobalId> {
        match &self.0 {
            Form::Text(reader) => reader.bodies(),
            Form::Bitcode(reader) => reader.bodies(),
        }
    }

    /// Reads and verifies a body. `module` is the one that came with this reader.
    pub fn read_body(
        &self,
        module: &Module,
        index: usize,
        scratch: &mut Scratch<'t>,
    ) -> Result<Function> {
        let shared = &mut scratch.shared;
        match &self.0 {
            Form::Text(reader) => reader.read_body(module, index, (&mut scratch.text, shared)),
            Form::Bitcode(reader) => reader
                .read_body(module, index, (&mut scratch.bitcode, shared))
                .map_err(ReadError::of_whole_input),
        }
    }
}

/// Reads a whole module, on the calling thread.
pub fn read_program(input: &[u8], options: &ReadOptions) -> Result<Program> {
    let (module, reader) = Reader::new(input, options)?;
    let mut scratch = Scratch::default();
    let read = |index| reader.read_body(&module, index, &mut scratch);
    let functions = (0..reader.bodies().len())
        .map(read)
        .collect::<Result<_>>()?;
    Ok(Program { module, functions })
}
