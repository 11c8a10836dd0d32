//! The file in which `perf` looks up the names of generated code.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use super::Place;
use super::elf::{Home, Object};
use crate::{Error, ErrorKind, Result};

pub struct PerfMap(File);

impl PerfMap {
    pub fn open() -> Result<Self> {
        let mut options = File::options();
        // Other JITs of this process share the file, and anyone could have left a link in its place.
        options
            .create(true)
            .append(true)
            .custom_flags(libc::O_NOFOLLOW);
        options.open(path()).map(PerfMap).map_err(cannot_write)
    }

    /// A line for each function: its address, size and name.
    pub(super) fn add(&mut self, object: &Object, places: &[Place]) -> Result<()> {
        let mut lines = String::new();
        for (symbol, place) in object.symbols.iter().zip(places) {
            if let (object::elf::STT_FUNC, Home::Section(_), Place::Address(address)) =
                (symbol.kind, symbol.home, place)
            {
                let name = String::from_utf8_lossy(symbol.name).replace(char::is_control, " ");
                _ = writeln!(lines, "{address:x} {:x} {name}", symbol.size);
            }
        }
        self.0.write_all(lines.as_bytes()).map_err(cannot_write)
    }
}

fn path() -> String {
    format!("/tmp/perf-{}.map", std::process::id())
}

fn cannot_write(cause: io::Error) -> Error {
    Error::new(
        ErrorKind::System,
        format_args!("cannot write {}: {cause}", path()),
    )
}
