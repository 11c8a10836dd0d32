//! The object formats, and how each spells names.

use rcc_ir::{BString, BinaryFormat, Triple};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Elf,
    Coff,
    MachO,
}

impl Format {
    #[inline]
    pub fn of(triple: &Triple) -> Self {
        match triple.binary_format() {
            BinaryFormat::Coff => Format::Coff,
            BinaryFormat::Macho => Format::MachO,
            _ => Format::Elf,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["ELF", "COFF", "Mach-O"][self as usize]
    }

    /// What the linker's name for a C function or variable starts with.
    pub(crate) fn symbol_prefix(self) -> &'static [u8] {
        if self == Format::MachO { b"_" } else { b"" }
    }

    /// The same for a private global. Apple's linkers need a symbol wherever they may part a
    /// section, and leave these out of the program.
    pub(crate) fn private_prefix(self) -> &'static [u8] {
        if self == Format::MachO { b"l_" } else { b".L" }
    }

    /// What starts a label that an assembler keeps to itself.
    pub fn label_prefix(self) -> &'static str {
        if self == Format::MachO { "L" } else { ".L" }
    }

    /// `.L` serves in every format, for the labels that our own assembler makes up.
    pub fn is_label(self, name: &[u8]) -> bool {
        name.starts_with(b".L") || name.starts_with(self.label_prefix().as_bytes())
    }

    /// The linker's name for the C function or variable `name`.
    pub fn symbol_name(self, name: &[u8]) -> BString {
        [self.symbol_prefix(), name].concat().into()
    }
}
