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
        // `target-lexicon` knows no DXIL, whose target reads the shader model and stage itself.
        if is_dxil(text) {
            return Ok(Triple {
                text: text.to_owned(),
                parts: target_lexicon::Triple::unknown(),
            });
        }
        for word in &mut words[1..] {
            *word = match without_version(word) {
                name if name.starts_with("macos") => "macosx",
                name => name,
            };
        }
        // `target-lexicon` knows only some of Arm's versions, so `arm_version` reads them.
        if let Some(version) = arm_version(words[0]) {
            words[0] = if version.contains("eb") {
                "armeb"
            } else {
                "arm"
            };
        }
        // Distributions put their own name in the vendor's place; it never changes the code.
        if words.get(2) == Some(&"linux") {
            words[1] = "unknown";
        }
        // MinGW's own spelling, and the vendor that clang keeps of it.
        match words[..] {
            [architecture, .., "mingw32"] => words = vec![architecture, "pc", "windows", "gnu"],
            [_, "w64", ..] => words[1] = "pc",
            _ => {}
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

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn architecture(&self) -> Architecture {
        self.parts.architecture
    }

    /// Whether it is 32-bit Arm, with either instruction set.
    pub fn is_arm(&self) -> bool {
        matches!(self.architecture(), Architecture::Arm(_))
    }

    pub fn is_dxil(&self) -> bool {
        is_dxil(&self.text)
    }

    /// What follows `arm` or `thumb`, such as `v8.1m.main`.
    pub fn arm_version(&self) -> Option<&str> {
        arm_version(self.text.split('-').next()?)
    }

    /// Whether Arm passes floats in floating-point registers.
    pub fn is_hard_float(&self) -> bool {
        use Environment::*;
        matches!(
            self.environment(),
            Eabihf | Gnueabihf | Musleabihf | Uclibceabihf
        )
    }

    pub fn is_linux(&self) -> bool {
        self.operating_system() == OperatingSystem::Linux
    }

    pub fn is_windows(&self) -> bool {
        self.operating_system() == OperatingSystem::Windows
    }

    /// Whether it is Windows with GNU's conventions rather than Microsoft's.
    pub fn is_mingw(&self) -> bool {
        self.is_windows() && matches!(self.environment(), Environment::Gnu | Environment::GnuLlvm)
    }

    pub fn is_macos(&self) -> bool {
        use OperatingSystem::*;
        matches!(self.operating_system(), Darwin(_) | MacOSX(_))
    }

    /// The version of macOS that it names, with zeros for what it leaves out.
    pub fn macos_version(&self) -> Option<[u8; 3]> {
        let mut words = self.text.split('-');
        let word = words.find(|word| word.starts_with("macos") || word.starts_with("darwin"))?;
        let numbers = word
            .trim_start_matches(char::is_alphabetic)
            .split_terminator('.');
        let mut version = [0; 3];
        for (number, text) in version.iter_mut().zip(numbers) {
            *number = text.parse().ok()?;
        }
        // The kernel has versions of its own.
        Some(match version[0] {
            _ if word.starts_with("macos") => version,
            ..4 => [0; 3],
            kernel @ ..20 => [10, kernel - 4, 0],
            kernel @ ..25 => [kernel - 9, 0, 0],
            kernel => [kernel.checked_add(1)?, 0, 0],
        })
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
            Architecture::X86_64 => &format!(
                "e-m:{}-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
                match self.binary_format() {
                    BinaryFormat::Coff => 'w',
                    BinaryFormat::Macho => 'o',
                    _ => 'e',
                }
            ),
            Architecture::Aarch64(_) if self.binary_format() == BinaryFormat::Macho => {
                "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32"
            }
            Architecture::Aarch64(_) => {
                "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64\
                 -S128-Fn32"
            }
            Architecture::Arm(_) => "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
            _ if self.is_dxil() => {
                "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64\
                 -v48:16:16-v96:32:32-v192:64:64"
            }
            _ => "e",
        };
        DataLayout::parse(text).expect("the built-in layouts are valid")
    }
}

fn is_dxil(triple: &str) -> bool {
    triple.starts_with("dxil-") || triple.starts_with("dxilv1.")
}

fn arm_version(architecture: &str) -> Option<&str> {
    let version = architecture
        .strip_prefix("thumb")
        .or(architecture.strip_prefix("arm"))?;
    (version.is_empty() || version.starts_with(['v', 'e'])).then_some(version)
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
    fn arm_triples_tell_their_version_system_and_float_abi() {
        for (text, version, is_linux, is_hard) in [
            ("thumbv7m-none-eabi", "v7m", false, false),
            ("thumbv7em-unknown-none-eabihf", "v7em", false, true),
            ("thumbv8.1m.main-none-eabihf", "v8.1m.main", false, true),
            ("thumbv7a-linux-gnueabihf", "v7a", true, true),
            ("thumbv7-unknown-linux-gnueabihf", "v7", true, true),
            ("armv7l-unknown-linux-musleabi", "v7l", true, false),
            ("arm-none-eabi", "", false, false),
        ] {
            let triple = Triple::parse(text).unwrap();
            assert!(triple.is_arm() && triple.binary_format() == BinaryFormat::Elf);
            assert_eq!(triple.arm_version(), Some(version));
            assert_eq!(
                (triple.is_linux(), triple.is_hard_float()),
                (is_linux, is_hard)
            );
        }
        assert!(!Triple::parse("arm64-apple-darwin").unwrap().is_arm());
    }

    #[test]
    fn windows_and_macos_have_many_spellings() {
        for (text, is_mingw) in [
            ("x86_64-w64-mingw32", true),
            ("x86_64-w64-windows-gnu", true),
            ("x86_64-pc-windows-gnu", true),
            ("x86_64-pc-windows-msvc19.33.0", false),
            ("x86_64-unknown-windows", false),
        ] {
            let triple = Triple::parse(text).unwrap();
            assert_eq!(triple.binary_format(), BinaryFormat::Coff, "{text}");
            assert_eq!(triple.is_mingw(), is_mingw, "{text}");
        }
        for (text, version) in [
            ("arm64-apple-macosx13.4.1", [13, 4, 1]),
            ("x86_64-apple-macos14", [14, 0, 0]),
            ("x86_64-apple-darwin19.6.0", [10, 15, 0]),
            ("aarch64-apple-darwin23", [14, 0, 0]),
            ("x86_64-apple-darwin", [0, 0, 0]),
        ] {
            let triple = Triple::parse(text).unwrap();
            assert!(triple.is_macos() && triple.binary_format() == BinaryFormat::Macho);
            assert_eq!(triple.macos_version(), Some(version), "{text}");
        }
    }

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
