//! The parser's state, what it knows of the module's names, and the small phrases that many
//! constructs share.

use std::ops::{Deref, DerefMut};

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::Result;
use super::cursor::Cursor;
use super::names::{Name, NameTable};
use crate::construct::is_intrinsic;
use crate::{FLAG_WORDS, ReadError};

/// What the module's names stand for. Named globals are in the [`Module`] itself.
#[derive(Default)]
pub(super) struct Symbols<'t> {
    pub types: NameTable<'t, NamedType>,
    pub numbered_globals: FxHashMap<u64, GlobalId>,
    pub comdats: FxHashMap<BString, ComdatId>,
    /// A group that cannot be honoured is an error only where it is used.
    pub attribute_groups: FxHashMap<u64, Result<FunctionAttributes>>,
    pub metadata: NameTable<'t, NumberedMetadata>,
    /// The number of each block whose address is taken.
    pub label_numbers: FxHashMap<(GlobalId, Name<'t>), u32>,
    /// For each function, where the text names those blocks, in the order of their numbers.
    pub labels: FxHashMap<GlobalId, Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(super) enum NamedType {
    Known(Type),
    /// Not yet parsed: its index among the module's type definitions.
    Pending(usize),
}

#[derive(Clone, Copy)]
pub(super) enum NumberedMetadata {
    Node(MetadataId),
    /// The offset of a `!DILocation`, which each function that uses it parses for itself.
    Location(usize),
}

pub(super) struct Parser<'a, 't> {
    cursor: Cursor<'t>,
    pub module: &'a Module,
    pub symbols: &'a Symbols<'t>,
    /// The [pending](NamedType::Pending) types whose layout was needed.
    pub missing_types: Vec<usize>,
    depth: u32,
}

impl<'t> Deref for Parser<'_, 't> {
    type Target = Cursor<'t>;

    #[inline]
    fn deref(&self) -> &Cursor<'t> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a, 't> Parser<'a, 't> {
    pub fn new(cursor: Cursor<'t>, module: &'a Module, symbols: &'a Symbols<'t>) -> Self {
        Parser {
            cursor,
            module,
            symbols,
            missing_types: Vec::new(),
            depth: 0,
        }
    }

    #[inline]
    pub fn types(&self) -> &'a Types {
        &self.module.types
    }

    /// Runs `parse` one level deeper. All recursion passes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let limit = Types::MAX_DEPTH;
        if self.depth >= limit {
            return Err(self.error(format_args!("this nests deeper than the limit of {limit}")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    pub fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = parse(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// The items of a list whose opening mark has been passed.
    pub fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (mut items, mut first) = (Vec::new(), true);
        while self.in_list(close, &mut first)? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes a comma, unless it leads to a metadata attachment.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let before = self.cursor;
        if self.eat(b',') && self.peek() != b'!' {
            return true;
        }
        self.cursor = before;
        false
    }

    /// The number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let start = self.offset();
        let invalid = || ReadError::at(start, "an alignment must be a power of two, up to 2^32");
        Align::new(self.number()?).ok_or_else(invalid)
    }

    /// `, align` and a single digit, as LLVM prints most.
    #[inline(always)]
    pub fn usual_alignment(&mut self) -> Option<Align> {
        let [start @ .., digit, b'\n' | b','] = self.ahead::<10>(0)? else {
            return None;
        };
        (start == *b", align " && digit.is_ascii_digit()).then_some(())?;
        let align = Align::new((digit - b'0').into())?;
        self.advance(start.len() + 1);
        Some(align)
    }

    /// An optional `addrspace(N)`.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        let space: u16 = self.in_parentheses(|parser| parser.number())?;
        Ok(Some(space.into()))
    }

    /// Words such as `nsw` and `fast`.
    #[inline]
    pub fn flags(&mut self) -> Flags {
        let lookup = |word: &[u8]| match word {
            // No flag in the IR says only that an address has no signed wrap.
            b"nusw" => Some(Flags::empty()),
            _ => Some(FLAG_WORDS.iter().find(|flag| flag.0.as_bytes() == word)?.1),
        };
        let mut flags = Flags::empty();
        loop {
            flags |= match self.peek() {
                b'i' if self.eat_word("inbounds") => Flags::INBOUNDS,
                b'n' if self.eat_word("nuw") => Flags::NUW,
                b'n' if self.eat_word("nsw") => Flags::NSW,
                b'%' | b'[' | b'i' | b'p' => return flags,
                _ if let Some(flag) = self.keyword(lookup) => flag,
                _ => return flags,
            };
        }
    }

    pub fn find_global(&self, name: &Name<'t>) -> Option<GlobalId> {
        match name {
            Name::Number(number) => self.symbols.numbered_globals.get(number).copied(),
            Name::Text(text) => self.module.find_global(text),
        }
    }

    /// A reference such as `@main`.
    pub fn global(&mut self) -> Result<GlobalId> {
        let start = self.offset();
        let name = self.name(b'@')?;
        self.find_global(&name).ok_or_else(|| {
            if is_intrinsic(name.text()) {
                return ReadError::at(start, format_args!("@{name} can only be called"));
            }
            ReadError::at(start, format_args!("@{name} is not defined"))
        })
    }
}

/// Gives an error from the IR its place in the text.
pub(super) fn at<T>(offset: usize, result: rcc_ir::Result<T>) -> Result<T> {
    result.map_err(|error| ReadError::at(offset, error))
}
