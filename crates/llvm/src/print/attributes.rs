//! Prints the attributes of parameters and functions. Each is printed with a space before it.

use std::fmt::{self, Write};

use rcc_ir::*;

use super::Printer;
use super::names::Quoted;

impl Printer<'_> {
    /// The convention, the result's attributes and its type.
    pub(super) fn result(&mut self, signature: &Signature) -> fmt::Result {
        let convention = signature.convention;
        self.word_if(convention != Convention::C, convention.keyword())?;
        self.param_attributes(&signature.result, &signature.attributes)?;
        self.write_str(" ")?;
        self.ty(signature.result.ty)
    }

    pub(super) fn param(&mut self, param: &Param, function: &FunctionAttributes) -> fmt::Result {
        self.ty(param.ty)?;
        self.param_attributes(param, function)
    }

    fn param_attributes(&mut self, param: &Param, function: &FunctionAttributes) -> fmt::Result {
        for (name, flag) in compatible(param.flags, function.memory).iter_names() {
            if flag == ParamFlags::NOCAPTURE {
                self.word("captures(none)")?;
                continue;
            }
            self.word(&name.to_ascii_lowercase())?;
            if flag.intersects(ParamFlags::BYVAL | ParamFlags::SRET | ParamFlags::ELEMENTTYPE) {
                self.write_str("(")?;
                self.ty(param.pointee)?;
                self.write_str(")")?;
            }
        }
        if let Some(align) = param.align {
            write!(self, " align {}", align.bytes())?;
        }
        if let Some(align) = param.stack_align {
            write!(self, " alignstack({})", align.bytes())?;
        }
        if param.dereferenceable != 0 {
            write!(self, " dereferenceable({})", param.dereferenceable)?;
        }
        if let Some((low, high)) = param.range.as_deref() {
            write!(self, " range(i{} {low}, {high})", low.bits())?;
        }
        Ok(())
    }

    pub(super) fn attribute_group(&mut self, attributes: &FunctionAttributes) -> fmt::Result {
        if *attributes == FunctionAttributes::default() {
            return Ok(());
        }
        let (number, _) = self.attribute_groups.insert_full(attributes.clone());
        write!(self, " #{number}")
    }

    pub(super) fn attribute_group_definitions(&mut self) -> fmt::Result {
        for (number, group) in std::mem::take(&mut self.attribute_groups)
            .iter()
            .enumerate()
        {
            let gap = if number == 0 { "\n" } else { "" };
            write!(self, "{gap}attributes #{number} = {{")?;
            self.function_attributes(group)?;
            self.write_str(" }\n")?;
        }
        Ok(())
    }

    fn function_attributes(&mut self, attributes: &FunctionAttributes) -> fmt::Result {
        for (name, _) in attributes.flags.iter_names() {
            self.word(&name.to_ascii_lowercase())?;
        }
        self.memory_effects(attributes.memory)?;
        if let Some(align) = attributes.stack_align {
            write!(self, " alignstack={}", align.bytes())?;
        }
        match attributes.alloc_size {
            Some((size, Some(count))) => write!(self, " allocsize({size},{count})")?,
            Some((size, None)) => write!(self, " allocsize({size})")?,
            None => {}
        }
        for (key, value) in attributes.strings.as_deref().unwrap_or_default() {
            write!(self, " {}", Quoted(key))?;
            if !value.is_empty() {
                write!(self, "={}", Quoted(value))?;
            }
        }
        Ok(())
    }

    fn memory_effects(&mut self, effects: MemoryEffects) -> fmt::Result {
        if effects.is_all() {
            return Ok(());
        }
        let access = |place: MemoryEffects| {
            let may = |kind| effects.intersects(place & kind);
            match (may(MemoryEffects::READ), may(MemoryEffects::WRITE)) {
                (false, false) => "none",
                (true, false) => "read",
                (false, true) => "write",
                (true, true) => "readwrite",
            }
        };
        let default = access(MemoryEffects::OTHER);
        let mut parts = Vec::new();
        if default != "none" || effects.is_empty() {
            parts.push(default.to_owned());
        }
        for (name, place) in [
            ("argmem", MemoryEffects::ARGUMENTS),
            ("inaccessiblemem", MemoryEffects::INACCESSIBLE),
        ] {
            if access(place) != default {
                parts.push(format!("{name}: {}", access(place)));
            }
        }
        write!(self, " memory({})", parts.join(", "))
    }
}

/// LLVM rejects some flags side by side, though all of them are true.
fn compatible(mut flags: ParamFlags, memory: MemoryEffects) -> ParamFlags {
    let one_way = ParamFlags::READONLY | ParamFlags::WRITEONLY;
    if flags.contains(one_way) || flags.contains(ParamFlags::READNONE) {
        flags = (flags - one_way) | ParamFlags::READNONE;
    }
    if flags.intersects(ParamFlags::READONLY | ParamFlags::READNONE)
        || !memory.contains(MemoryEffects::WRITE_ARGUMENTS)
    {
        flags -= ParamFlags::WRITABLE;
    }
    flags
}
