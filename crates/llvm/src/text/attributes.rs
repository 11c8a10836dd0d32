//! Parses calling conventions and attributes.

use std::sync::Arc;

use rcc_ir::*;

use super::Result;
use super::parser::{Parser, at};
use crate::ReadError;
use crate::construct::attributes::{self, Treatment, add_strings, old_memory_attribute};

impl Parser<'_, '_> {
    #[inline]
    pub fn convention(&mut self) -> Result<Convention> {
        let word = self.peek_word();
        if matches!(
            word,
            [] | [b'i', b'0'..=b'9', ..] | b"void" | b"ptr" | b"noundef"
        ) {
            return Ok(Convention::C);
        }
        if let Some(convention) = self.keyword(Convention::from_keyword) {
            return Ok(convention);
        }
        let families: [&[u8]; 6] = [b"amdgpu_", b"ptx_", b"spir_", b"aarch64_", b"riscv_", b"cc"];
        if word.ends_with(b"cc") || families.iter().any(|family| word.starts_with(family)) {
            return Err(self.refuse_word("calling convention"));
        }
        Ok(Convention::C)
    }

    /// Adds to `param` the attributes that come next.
    #[inline]
    pub fn param_attributes(&mut self, param: &mut Param) -> Result<()> {
        loop {
            match self.peek() {
                b'n' if self.eat_word("noundef") => param.flags |= ParamFlags::NOUNDEF,
                b'i' if self.peek_at(1).is_ascii_digit() => return Ok(()),
                b'a'..=b'z' if self.param_attribute(param)? => {}
                b'"' => drop(self.string_attribute()?),
                _ => return Ok(()),
            }
        }
    }

    /// False if the next word is no attribute.
    fn param_attribute(&mut self, param: &mut Param) -> Result<bool> {
        let start = **self;
        match self.word() {
            b"void" | b"ptr" | b"null" => {
                **self = start;
                return Ok(false);
            }
            b"align" if self.peek() != b'(' => param.align = Some(self.alignment()?),
            b"align" => param.align = Some(self.in_parentheses(Self::alignment)?),
            b"alignstack" => param.stack_align = Some(self.in_parentheses(Self::alignment)?),
            b"dereferenceable" => {
                let bytes: u64 = self.in_parentheses(|parser| parser.number())?;
                param.dereferenceable = bytes.try_into().unwrap_or(u32::MAX);
            }
            b"range" => param.range = self.in_parentheses(Self::range)?,
            b"captures" => {
                let mut inside = **self;
                if inside.eat(b'(') && inside.eat_word("none") && inside.eat(b')') {
                    param.flags |= ParamFlags::NOCAPTURE;
                }
                self.skip_arguments()?;
            }
            // With a size, this says less than the flag does.
            b"dead_on_return" if self.peek() == b'(' => self.skip()?,
            word if let Some(treatment) = attributes::of_parameter(word) => match treatment {
                Treatment::Flag(flag) => {
                    param.flags |= flag;
                    if flag
                        .intersects(ParamFlags::BYVAL | ParamFlags::SRET | ParamFlags::ELEMENTTYPE)
                    {
                        param.pointee = self.in_parentheses(Self::ty)?;
                    }
                }
                Treatment::Hint => self.skip_arguments()?,
                Treatment::Refused => return Err(start.refuse_word("attribute")),
            },
            _ => {
                **self = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` for the empty range, which is only a hint that the value is poison.
    fn range(&mut self) -> Result<Option<Arc<(WideInt, WideInt)>>> {
        let start = **self;
        let ty = self.ty()?;
        if !ty.is_int() {
            return Err(start.expected("an integer type"));
        }
        let low = self.integer(ty.scalar_bits())?;
        self.expect(b',')?;
        let high = self.integer(ty.scalar_bits())?;
        Ok((low != high).then(|| Arc::new((low, high))))
    }

    fn string_attribute(&mut self) -> Result<(BString, BString)> {
        let key = self.string()?.as_ref().into();
        if !self.eat(b'=') {
            return Ok((key, BString::default()));
        }
        Ok((key, self.string()?.as_ref().into()))
    }

    /// The braces of `attributes #0 = { ... }`. New releases of LLVM add hints, so a word that is
    /// unknown here is passed over.
    pub fn attribute_group(&mut self) -> Result<FunctionAttributes> {
        let mut attributes = FunctionAttributes::default();
        self.expect(b'{')?;
        loop {
            self.function_attributes(&mut attributes)?;
            if self.word().is_empty() {
                self.expect(b'}')?;
                return Ok(attributes);
            }
            if self.eat(b'=') {
                self.skip_token()?;
            }
            self.skip_arguments()?;
        }
    }

    /// Adds to `attributes` the attributes and groups that come next.
    #[inline]
    pub fn function_attributes(&mut self, attributes: &mut FunctionAttributes) -> Result<()> {
        loop {
            match self.peek() {
                b'#' if self.peek_at(1).is_ascii_digit() => self.group_reference(attributes)?,
                b'a'..=b'z' if self.function_attribute(attributes)? => {}
                b'"' => self.string_attributes(attributes)?,
                _ => return Ok(()),
            }
        }
    }

    fn group_reference(&mut self, attributes: &mut FunctionAttributes) -> Result<()> {
        let number = self.number_after(1);
        let number = number.ok_or_else(|| self.expected("an attribute group"))?;
        // Like LLVM, take a group that is never defined as empty: people cut them from examples.
        let Some(group) = self.symbols.attribute_groups.get(&number) else {
            return Ok(());
        };
        let group = group.as_ref().map_err(ReadError::clone)?;
        attributes.flags |= group.flags;
        attributes.memory &= group.memory;
        attributes.stack_align = group.stack_align.or(attributes.stack_align);
        attributes.alloc_size = group.alloc_size.or(attributes.alloc_size);
        if let Some(strings) = &group.strings {
            add_strings(attributes, Arc::clone(strings));
        }
        Ok(())
    }

    fn string_attributes(&mut self, attributes: &mut FunctionAttributes) -> Result<()> {
        let mut strings = Vec::new();
        while self.peek() == b'"' {
            let (start, (key, value)) = (self.offset(), self.string_attribute()?);
            if at(start, attributes::keeps_string(&key, &value))? {
                strings.push((key, value));
            }
        }
        if !strings.is_empty() {
            add_strings(attributes, strings.into());
        }
        Ok(())
    }

    /// False if the next word is no attribute.
    fn function_attribute(&mut self, attributes: &mut FunctionAttributes) -> Result<bool> {
        let start = **self;
        match self.word() {
            // What most often follows a call is the next instruction.
            b"br" | b"store" | b"call" | b"ret" | b"tail" | b"to" | b"unreachable" => {
                **self = start;
                return Ok(false);
            }
            b"memory" => attributes.memory &= self.memory_effects()?,
            b"alignstack" if self.eat(b'=') => attributes.stack_align = Some(self.alignment()?),
            b"alignstack" => attributes.stack_align = Some(self.in_parentheses(Self::alignment)?),
            b"allocsize" => {
                attributes.alloc_size = Some(self.in_parentheses(|parser| {
                    let size = parser.number()?;
                    let count = parser.eat(b',').then(|| parser.number());
                    Ok((size, count.transpose()?))
                })?);
            }
            word if let Some(effects) = old_memory_attribute(word) => attributes.memory &= effects,
            word if let Some(treatment) = attributes::of_function(word) => {
                match treatment {
                    Treatment::Flag(flag) => attributes.flags |= flag,
                    Treatment::Hint => {}
                    Treatment::Refused => return Err(start.refuse_word("attribute")),
                }
                self.skip_arguments()?;
            }
            _ => {
                **self = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let (mut effects, mut finer) = (MemoryEffects::empty(), MemoryEffects::empty());
        let mut first = true;
        self.expect(b'(')?;
        while self.in_list(b')', &mut first)? {
            if let Some(access) = self.keyword(access_kind) {
                effects = access;
                continue;
            }
            let place = self.word();
            self.expect(b':')?;
            let access = self.keyword(access_kind);
            let access = access.ok_or_else(|| self.expected("a kind of memory access"))?;
            let only = |place: MemoryEffects| effects & !place | access & place;
            match place {
                b"argmem" => effects = only(MemoryEffects::ARGUMENTS),
                b"inaccessiblemem" => effects = only(MemoryEffects::INACCESSIBLE),
                // These places are parts of the IR's coarser ones, so they can only add to them.
                b"target_mem0" | b"target_mem1" => finer |= access & MemoryEffects::INACCESSIBLE,
                _ => finer |= access & MemoryEffects::OTHER,
            }
        }
        Ok(effects | finer)
    }
}

fn access_kind(word: &[u8]) -> Option<MemoryEffects> {
    Some(match word {
        b"none" => MemoryEffects::empty(),
        b"read" => MemoryEffects::READ,
        b"write" => MemoryEffects::WRITE,
        b"readwrite" => MemoryEffects::all(),
        _ => return None,
    })
}
