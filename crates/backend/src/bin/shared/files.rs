//! Reads the input, and writes the output so that a failure leaves the old one alone.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::{Failure, temporary};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Standard input or output.
    Standard,
    File(PathBuf),
}

impl From<OsString> for Place {
    fn from(argument: OsString) -> Self {
        if argument == "-" {
            Place::Standard
        } else {
            Place::File(argument.into())
        }
    }
}

/// The name of the place as an input.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Standard => f.write_str("<stdin>"),
            Place::File(path) => path.display().fmt(f),
        }
    }
}

impl Place {
    pub fn read(&self) -> Result<Vec<u8>, Failure> {
        let mut piped = Vec::new();
        let text = match self {
            Place::Standard => io::stdin().read_to_end(&mut piped).map(|_| piped),
            Place::File(path) => fs::read(path),
        };
        text.map_err(|error| Failure::new(format_args!("cannot read {self}: {error}")))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        let (name, result) = match self {
            Place::Standard => {
                let mut out = io::stdout();
                (
                    "the output".into(),
                    out.write_all(bytes).and_then(|()| out.flush()),
                )
            }
            Place::File(path) => (self.to_string(), replace(path, bytes)),
        };
        result.map_err(|error| Failure::new(format_args!("cannot write {name}: {error}")))
    }
}

/// Writes beside the file and renames. Devices and pipes are written in place.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    // A symbolic link stays, and its target is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let create = |temporary: &Path| fs::File::create_new(temporary);
    let mut file = temporary::guarded(|| tempfile::Builder::new().make_in(folder, create))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path)?;
    Ok(())
}

/// Writes to standard error. If that is closed, there is nobody left to tell.
pub fn log(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}
