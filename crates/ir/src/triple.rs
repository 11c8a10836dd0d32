//! Target triples: `target-lexicon`, behind a type that keeps the user's spelling and drops the
//! version numbers that it rejects.

use std::fmt;

pub use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem};

use crate::{DataLayout, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    text: String,
    parts: target_lexicon::Triple,
}

impl Triple {
    pub fn parse(text: &str) -> Result<Self> {
        let mut words: Vec<&str> = text.split('-').collect();
        for word in &mut words[1..] {
            *word = without_version(word);
        }
        // Distributions put their own name in the vendor's place; it never changes the code.
        if words.get(2) == Some(&"linux") {
            words[1] = "unknown";
        }
        let unknown = |_| Error::new(format!("unknown target triple '{text:.80}'"));
        Ok(Triple {
            text: text.to_owned(),
            parts: words.join("-").parse().map_err(unknown)?,
        })
    }

    pub fn host() -> Self {
        Triple {
            text: target_lexicon::HOST.to_string(),
            parts: target_lexicon::HOST,
        }
    }

    pub fn architecture(&self) -> Architecture {
        self.parts.architecture
    }

    pub fn operating_system(&self) -> OperatingSystem {
        self.parts.operating_system
    }

    pub fn environment(&self) -> Environment {
        self.parts.environment
    }

    pub fn binary_format(&self) -> BinaryFormat {
        match self.parts.binary_format {
            BinaryFormat::Unknown => BinaryFormat::Elf,
            format => format,
        }
    }

    /// The layout of a module that states none.
    pub fn default_layout(&self) -> DataLayout {
        let text = match self.architecture() {
            Architecture::X86_64 => {
                "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
            }
            _ => "e",
        };
        DataLayout::parse(text).expect("the built-in layouts are valid")
    }
}

/// `linux5.10.0` as `linux`. Digits that are part of a name (`gnux32`, `win32`) stay.
fn without_version(word: &str) -> &str {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let versioned = word.contains('.') || name == "android" || name.ends_with("bsd");
    if versioned { name } else { word }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_spellings_are_understood_and_kept() {
        for text in [
            "x86_64-linux-gnu",
            "x86_64-suse-linux",
            "x86_64-unknown-linux5.10.0-gnu2.31.0",
        ] {
            let triple = Triple::parse(text).unwrap();
            assert_eq!(triple.operating_system(), OperatingSystem::Linux);
            assert_eq!(triple.to_string(), text);
        }
        assert!(
            Triple::parse("z80-unknown-none")
                .unwrap_err()
                .message()
                .contains("z80")
        );
    }
}
