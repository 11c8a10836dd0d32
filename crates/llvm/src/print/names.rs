//! Spells strings and names, and gives each value and block of a function a name of its own.

use std::fmt::{self, Write};

use rcc_ir::*;
use rustc_hash::FxHashSet;

use crate::text::is_word_byte;

/// A string in quotes.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'"' | b'\\' | ..b' ' | b'\x7f'.. => write!(f, "\\{byte:02X}")?,
                _ => f.write_char(byte.into())?,
            }
        }
        f.write_char('"')
    }
}

/// A name without its sigil, in quotes if it needs them.
pub(super) struct Identifier<'a>(pub &'a [u8]);

impl fmt::Display for Identifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let starts_well = self.0.first().is_some_and(|first| !first.is_ascii_digit());
        if starts_well && self.0.iter().all(|&byte| is_word_byte(byte)) {
            return self
                .0
                .iter()
                .try_for_each(|&byte| f.write_char(byte.into()));
        }
        Quoted(self.0).fmt(f)
    }
}

#[derive(Clone, Default)]
pub(super) enum LocalName {
    /// Only broken IR, printed to find a fault, uses a value that stands in no block.
    #[default]
    Missing,
    Number(u32),
    Text(BString),
}

impl fmt::Display for LocalName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LocalName::Missing => f.write_str("<missing>"),
            LocalName::Number(number) => number.fmt(f),
            LocalName::Text(text) => Identifier(text).fmt(f),
        }
    }
}

#[derive(Default)]
pub(super) struct LocalNames {
    pub values: SecondaryMap<Value, LocalName>,
    pub blocks: SecondaryMap<Block, LocalName>,
    taken: FxHashSet<BString>,
    next_number: u32,
    next_suffix: u32,
}

impl LocalNames {
    pub fn new(function: &Function) -> Self {
        let mut names = LocalNames::default();
        for argument in function.arguments() {
            names.values[argument] = names.choose(function.value_names.get(&argument));
        }
        for block in function.blocks() {
            names.blocks[block] = names.choose(function.block_names.get(&block));
            for inst in function.insts(block) {
                if function.ty(inst) != Type::VOID {
                    names.values[inst] = names.choose(function.value_names.get(&inst));
                }
            }
        }
        names
    }

    /// A new name as near to `wanted` as can be; without that, the next number.
    pub fn choose(&mut self, wanted: Option<&BString>) -> LocalName {
        let Some(wanted) = wanted else {
            self.next_number += 1;
            return LocalName::Number(self.next_number - 1);
        };
        let mut name = wanted.clone();
        while !self.taken.insert(name.clone()) {
            self.next_suffix += 1;
            name = [wanted, format!(".{}", self.next_suffix).as_bytes()]
                .concat()
                .into();
        }
        LocalName::Text(name)
    }
}
