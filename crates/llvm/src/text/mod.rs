//! Reads the text form of LLVM 15 to 22.
//!
//! [`Reader::new`] parses what lies outside function bodies, and finds those by a lexical scan.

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
mod types;

use rcc_ir::{Function, GlobalId, Module};

pub use body::Scratch;
pub(crate) use cursor::is_word_byte;

use crate::construct::Memory;
use crate::{ReadError, ReadOptions};
use cursor::Cursor;
use module::{Definition, ModuleParser};
use parser::{Parser, Symbols};

type Result<T, E = ReadError> = std::result::Result<T, E>;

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

    pub fn bodies(&self) -> Vec<GlobalId> {
        self.definitions.iter().map(|body| body.id).collect()
    }

    /// Reads and verifies a body. `module` is the one that came with this reader.
    pub fn read_body(
        &self,
        module: &Module,
        index: usize,
        scratch: (&mut Scratch<'t>, &mut Memory),
    ) -> Result<Function> {
        let definition = &self.definitions[index];
        let cursor = Cursor::new(self.text, definition.body.start);
        let parser = Parser::new(cursor, module, &self.symbols);
        body::read(parser, definition, self.keep_names, scratch)
    }
}
