//! Stands in on a host that has no JIT.

use crate::{Error, ErrorKind, Module, Options, Result, Target};

/// There is never one.
pub enum Linker {}

impl Linker {
    pub fn new() -> Result<Self> {
        let message = format!(
            "the JIT needs x86-64 Linux with glibc, and the cargo feature 'x86-64'; this is {}",
            Target::host().triple()
        );
        Err(Error::new(ErrorKind::Target, message))
    }

    pub fn define(&mut self, _: &str, _: usize) -> Result<()> {
        match *self {}
    }

    pub fn search_process(&mut self, _: bool) {}

    pub fn enable_perf_map(&mut self) -> Result<()> {
        match *self {}
    }

    pub fn enable_debugger(&mut self) {}

    pub unsafe fn add(&mut self, _: Module, _: &Options) -> Result<()> {
        match *self {}
    }

    pub fn address(&self, _: &str) -> Option<usize> {
        match *self {}
    }
}
