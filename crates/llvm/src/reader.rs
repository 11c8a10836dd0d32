//! Reads a module in either form, which is told by its first bytes.
//!
//! [`Reader::new`] reads what lies outside function bodies and only finds those, so that they can be
//! read later, on any thread and in any order. Whatever the reader returns has been verified.

use rcc_ir::{Function, Module, Program, Triple, parallel};

use crate::{ReadError, bitcode, construct, text};

type Result<T> = std::result::Result<T, ReadError>;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Replaces the module's own triple.
    pub triple: Option<Triple>,
    /// Keeps the names of values and blocks, which only printing needs.
    pub keep_names: bool,
    /// How many threads may work on what lies outside the bodies.
    pub threads: usize,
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

    /// The number of bodies. They are indexed in source order.
    pub fn body_count(&self) -> usize {
        match &self.0 {
            Form::Text(reader) => reader.body_count(),
            Form::Bitcode(reader) => reader.body_count(),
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

    /// Reads every body, on up to `threads` threads.
    pub fn read_bodies(&self, module: &Module, threads: usize) -> Result<Vec<Function>> {
        let read = |scratch: &mut Scratch<'t>, index| self.read_body(module, index, scratch);
        parallel::try_map(threads, 0..self.body_count(), Scratch::default, read)
    }
}

/// Reads a whole module, on the calling thread.
pub fn read_program(input: &[u8], options: &ReadOptions) -> Result<Program> {
    let (module, reader) = Reader::new(input, options)?;
    let functions = reader.read_bodies(&module, 1)?;
    Ok(Program { module, functions })
}
