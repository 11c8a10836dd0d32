//! Reads the text form of LLVM 15 to 22.
//!
//! [`Reader::new`] parses what lies outside function bodies and only skims those, so that they can
//! be read later, on any thread and in any order. Whatever the reader returns has been verified.

mod address;
mod attributes;
mod body;
mod constants;
mod cursor;
mod globals;
mod metadata;
mod module;
mod names;
mod numbers;
mod outline;
mod parser;
mod twins;
mod types;

use rcc_ir::{Function, Module, Program, Triple, parallel};

pub use body::Scratch;
pub(crate) use cursor::is_word_byte;

use crate::ReadError;
use cursor::Cursor;
use module::{Definition, ModuleParser};
use parser::{Parser, Symbols};

type Result<T, E = ReadError> = std::result::Result<T, E>;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Replaces the module's own triple.
    pub triple: Option<Triple>,
    /// Keeps the names of values and blocks, which only printing needs.
    pub keep_names: bool,
}

/// The function bodies of a module, ready to be read.
pub struct Reader<'t> {
    text: &'t [u8],
    keep_names: bool,
    symbols: Symbols<'t>,
    definitions: Vec<Definition>,
}

impl<'t> Reader<'t> {
    /// Reads all but the function bodies.
    pub fn new(text: &'t [u8], options: &ReadOptions) -> Result<(Module, Self)> {
        let start = match text {
            [0xef, 0xbb, 0xbf, ..] => 3,
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
                return Err(ReadError::of_whole_input(
                    "LLVM bitcode is not supported: use text, as from 'clang -S -emit-llvm' or 'llvm-dis'",
                ));
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                return Err(ReadError::of_whole_input(
                    "UTF-16 text is not supported: save the file as UTF-8",
                ));
            }
            _ => 0,
        };
        let parsed = ModuleParser::parse(text, start, options)?;
        let reader = Reader {
            text,
            keep_names: options.keep_names,
            symbols: parsed.symbols,
            definitions: parsed.definitions,
        };
        Ok((parsed.module, reader))
    }

    /// The number of bodies. They are indexed in source order.
    pub fn body_count(&self) -> usize {
        self.definitions.len()
    }

    /// Reads and verifies a body. `module` is the one that came with this reader.
    pub fn read_body(
        &self,
        module: &Module,
        index: usize,
        scratch: &mut Scratch<'t>,
    ) -> Result<Function> {
        let definition = &self.definitions[index];
        let cursor = Cursor::new(self.text, definition.body.start);
        let parser = Parser::new(cursor, module, &self.symbols);
        body::read(parser, definition, self.keep_names, scratch)
    }

    /// Reads every body, on up to `threads` threads.
    pub fn read_bodies(&self, module: &Module, threads: usize) -> Result<Vec<Function>> {
        let read = |scratch: &mut Scratch<'t>, index| self.read_body(module, index, scratch);
        parallel::try_map(threads, 0..self.body_count(), Scratch::default, read)
    }
}

/// Reads a whole module, on the calling thread.
pub fn read_program(text: &[u8], options: &ReadOptions) -> Result<Program> {
    let (module, reader) = Reader::new(text, options)?;
    let functions = reader.read_bodies(&module, 1)?;
    Ok(Program { module, functions })
}
