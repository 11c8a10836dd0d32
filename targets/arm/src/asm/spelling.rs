//! Takes a statement's first word apart. `lsls`, `bls` and `vmovlt` can be cut in several places,
//! so each reading is offered, and the operands decide.

use rcc_ir::{Error, Result};

use crate::inst::Condition;
use crate::mnemonic::{Data, Mnemonic};
use crate::table::Width;

/// Other names for instructions. `neg` is given its zero by the caller.
const ALIASES: [(&str, Mnemonic); 14] = [
    ("ldmia", Mnemonic::Ldm),
    ("ldmfd", Mnemonic::Ldm),
    ("ldmea", Mnemonic::Ldmdb),
    ("stmia", Mnemonic::Stm),
    ("stmea", Mnemonic::Stm),
    ("stmfd", Mnemonic::Stmdb),
    ("vldmia", Mnemonic::Vldm),
    ("vstmia", Mnemonic::Vstm),
    ("swi", Mnemonic::Svc),
    ("cpy", Mnemonic::Mov),
    ("asl", Mnemonic::Lsl),
    ("neg", Mnemonic::Rsb),
    ("fmrx", Mnemonic::Vmrs),
    ("fmxr", Mnemonic::Vmsr),
];

/// A word, without what follows its dots.
pub(super) struct Word<'a> {
    pub stem: &'a str,
    pub width: Width,
    pub data: [Data; 2],
}

/// What ends a stem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suffix {
    Condition(Condition),
    Then,
    Else,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub name: Mnemonic,
    pub sets_flags: bool,
    pub suffix: Suffix,
}

pub(super) fn condition(text: &str) -> Option<Condition> {
    match text {
        "" => Some(Condition::Always),
        _ => Condition::named(text),
    }
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut parts = text.split('.');
        let mut word = Word {
            stem: parts.next().unwrap_or(""),
            width: Width::Any,
            data: [Data::None; 2],
        };
        let has_types = word.stem.starts_with('v') || word.stem.ends_with("lstp");
        for part in parts {
            let free = word.data.iter_mut().find(|data| **data == Data::None);
            match (part, free, Data::from_keyword(part.as_bytes())) {
                ("w", ..) => word.width = Width::Wide,
                ("n", ..) => word.width = Width::Narrow,
                (_, Some(free), Some(data)) if has_types => *free = data,
                _ => {
                    return Err(Error::new(format!(
                        "'.{part:.20}' is no type or width here"
                    )));
                }
            }
        }
        Ok(word)
    }

    /// The condition, if the stem is `name` and one.
    pub fn after(&self, name: &str) -> Option<Condition> {
        condition(self.stem.strip_prefix(name)?)
    }

    pub fn readings(&self) -> Vec<Reading> {
        let lengths = (self.stem.len().saturating_sub(3)..=self.stem.len()).rev();
        let cuts = lengths.filter_map(|length| self.stem.split_at_checked(length));
        cuts.filter_map(|(name, rest)| {
            let alias = ALIASES
                .iter()
                .find(|alias| alias.0 == name)
                .map(|alias| alias.1);
            let (sets_flags, rest) = rest
                .strip_prefix('s')
                .map_or((false, rest), |rest| (true, rest));
            let suffix = match rest {
                "t" => Suffix::Then,
                "e" => Suffix::Else,
                _ => Suffix::Condition(condition(rest)?),
            };
            Some(Reading {
                name: alias.or(Mnemonic::from_keyword(name.as_bytes()))?,
                sets_flags,
                suffix,
            })
        })
        .collect()
    }
}
