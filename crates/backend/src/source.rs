//! LLVM IR to be read.

use std::fmt;

use rcc_ir::{Program, Threads};
use rcc_llvm::{ReadOptions, Reader};

use crate::bodies::Bodies;
use crate::{Error, Result, Target};

/// The text or bitcode of a module of LLVM 15 to 22. Which of the two it is is told by its content.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Source<'a> {
    /// `name` is what errors call it.
    pub fn new(name: &'a str, content: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Source {
            name,
            bytes: content.as_ref(),
        }
    }

    /// Reads all but the bodies of functions.
    pub(crate) fn open(self, options: &ReadOptions) -> Result<(rcc_ir::Module, Bodies<'a>)> {
        let (module, reader) =
            Reader::new(self.bytes, options).map_err(|error| Error::from_reader(error, self))?;
        Ok((module, Bodies::Unread(reader, self)))
    }

    pub(crate) fn read(self, options: &ReadOptions) -> Result<Program> {
        let (module, bodies) = self.open(options)?;
        bodies.into_program(module, &options.threads)
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({:?}, {} bytes)", self.name, self.bytes.len())
    }
}

pub(crate) fn read_options(target: &Target, keep_names: bool, threads: &Threads) -> ReadOptions {
    ReadOptions {
        triple: (!target.follows_source).then(|| target.triple.clone()),
        keep_names,
        threads: threads.clone(),
    }
}
