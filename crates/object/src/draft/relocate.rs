//! Turns the references of code and data into the file's relocations.

use object::elf;
use rcc_ir::{Error, GlobalId, GlobalKind, Linkage, Result};

use super::layout::{Place, as_machine_code, machine_code};
use super::{Draft, OutputRelocation, SymbolId};
use crate::image::Fixup;
use crate::names::find_symbol;
use crate::plan::Contents;
use crate::{Format, IMAGE_OFFSET, LocalData, Relocation, Symbol};

impl<'a> Draft<'a> {
    pub(crate) fn relocate(&mut self) -> Result<()> {
        let module = self.plan.module;
        for (piece, &start) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            for fixup in piece.machine_code().iter().flat_map(|code| &code.fixups) {
                self.add_fixup(start.plus(fixup.offset as i64), fixup, false)?;
            }
            let (function, relocations) = match &piece.contents {
                Contents::Function(function) => (function.id, &machine_code(function).relocations),
                Contents::Fragment(code) => (GlobalId::NONE, &as_machine_code(code).relocations),
                Contents::Local(function, index) => {
                    (function.id, &function.data[*index as usize].relocations)
                }
                Contents::Data(id, image) => {
                    let name = id.map_or(b"".as_slice(), |id| &module.globals[id].name);
                    for fixup in &image.fixups {
                        self.add_fixup(start.plus(fixup.offset as i64), fixup, id.is_none())
                            .map_err(|error| error.in_symbol(name))?;
                    }
                    continue;
                }
                Contents::Support(_, image) => {
                    for fixup in &image.fixups {
                        self.add_fixup(start.plus(fixup.offset as i64), fixup, false)?;
                    }
                    continue;
                }
            };
            self.add_relocations(function, start, relocations)?;
        }
        Ok(())
    }

    /// Adds the references of a function's code or data, which lies at `start`.
    fn add_relocations(
        &mut self,
        function: GlobalId,
        start: Place,
        relocations: &'a [Relocation],
    ) -> Result<()> {
        for relocation in relocations {
            let field = start.plus(relocation.offset.into());
            if let Some(distance) = self.distance_within(function, field, relocation) {
                self.sections[field.section].store_addend(field.offset, 4, distance)?;
                continue;
            }
            let (symbol, offset) = self.resolve(function, &relocation.symbol, relocation.kind)?;
            let addend = relocation.addend.wrapping_add(offset);
            self.add_relocation(field, relocation.kind, symbol, addend)?;
        }
        Ok(())
    }

    /// The value of a field that spans the way between a function and a table that follows it.
    fn distance_within(&self, function: GlobalId, field: Place, from: &Relocation) -> Option<i64> {
        let may_be_one = self.plan.format != Format::Elf
            && matches!(from.symbol, Symbol::Code | Symbol::Data(_))
            && Some(from.kind) == self.target.relative[2];
        let place = may_be_one.then(|| self.place_of(function, &from.symbol))??;
        let distance = place.plus(from.addend).offset.wrapping_sub(field.offset);
        (place.section == field.section).then_some(distance as i64)
    }

    /// Appends a function's data to a section that the writer has made.
    pub(crate) fn append_data(
        &mut self,
        section: usize,
        function: GlobalId,
        data: &'a LocalData,
    ) -> Result<Place> {
        let start = self.sections[section].append(section, &data.bytes, data.align);
        self.add_relocations(function, start, &data.relocations)?;
        Ok(start)
    }

    fn add_fixup(&mut self, field: Place, fixup: &'a Fixup, is_structor: bool) -> Result<()> {
        let place_of = |symbol| self.place_of(GlobalId::NONE, symbol);
        let mut addend = fixup.addend;
        let kinds = match fixup.minus.as_ref().map(place_of) {
            None if is_structor && let Some((kind, _)) = self.target.structor => [Some(kind); 4],
            None => self.target.absolute,
            Some(_) if self.counts_from_image(fixup) => [None, None, Some(IMAGE_OFFSET), None],
            Some(Some(minus))
                if let Some(plus) = place_of(&fixup.plus)
                    && self.is_fixed_distance(plus, minus, &fixup.plus) =>
            {
                let distance = plus.plus(addend).offset.wrapping_sub(minus.offset);
                self.sections[field.section].store(field.offset, fixup.size, distance as i64);
                return Ok(());
            }
            Some(Some(minus)) if self.plan.format == Format::MachO => {
                let kind = kind_of_size(self.target.absolute, fixup.size)?;
                let (symbol, offset) = self.resolve(GlobalId::NONE, &fixup.plus, kind)?;
                return self.add_difference(
                    field,
                    kind,
                    (symbol, addend.wrapping_add(offset)),
                    minus,
                );
            }
            Some(Some(minus)) if minus.section == field.section => {
                addend = addend.wrapping_add(field.offset.wrapping_sub(minus.offset) as i64);
                self.target.relative
            }
            Some(_) => return Err(Error::unsupported("a distance across sections")),
        };
        let kind = kind_of_size(kinds, fixup.size)?;
        let (symbol, offset) = self.resolve(GlobalId::NONE, &fixup.plus, kind)?;
        self.add_relocation(field, kind, symbol, addend.wrapping_add(offset))
    }

    /// Whether it is how the IR asks for an address relative to a Windows program's start.
    fn counts_from_image(&self, fixup: &Fixup) -> bool {
        self.plan.format == Format::Coff && fixup.counts_from_image(self.plan.module)
    }

    /// Whether the linker can neither move the two places apart nor replace `symbol`, the first.
    fn is_fixed_distance(&self, plus: Place, minus: Place, symbol: &Symbol) -> bool {
        let is_replaceable = matches!(symbol, Symbol::Global(id)
            if self.plan.module.globals[*id].linkage.is_interposable());
        plus.section == minus.section
            && !self.is_mergeable(plus)
            && !is_replaceable
            && self.atoms.start_of(plus) == self.atoms.start_of(minus)
    }

    fn is_mergeable(&self, place: Place) -> bool {
        // In COFF, only we merge constants.
        self.sections[place.section].header.has(elf::SHF_MERGE) && self.plan.format != Format::Coff
    }

    fn place_of(&self, function: GlobalId, symbol: &Symbol) -> Option<Place> {
        let start_of = |id: GlobalId| self.layout.globals[id].map(|(place, _)| place);
        match *symbol {
            Symbol::Global(id) => self.symbols.value(id),
            Symbol::Named(ref name) => match self.symbols.named_place(name) {
                Some((place, _)) => Some(place),
                None => self.symbols.value(find_symbol(self.plan.module, name)?),
            },
            Symbol::PointerTo(id) => self.pointers.get(&id).copied(),
            Symbol::BlockAddress { function, label } => {
                // A block that was removed is never jumped to, so any address will do.
                let offset = self.layout.labels[function].get(label as usize);
                Some(start_of(function)?.plus(offset.map_or(0, |&offset| offset.into())))
            }
            Symbol::Data(index) => self.layout.local_data.get(&(function, index)).copied(),
            Symbol::Code => start_of(function),
        }
    }

    /// The file's symbol, and the offset from it, by which a relocation of `kind` reaches `symbol`.
    fn resolve(
        &mut self,
        function: GlobalId,
        symbol: &'a Symbol,
        kind: u32,
    ) -> Result<(SymbolId, i64)> {
        let id = symbol.global(self.plan.module);
        if let (None, Symbol::Named(name)) = (id, symbol)
            && !matches!(self.symbols.named_place(name), Some((_, true)))
        {
            if self.plan.format.is_label(name) && self.symbols.named_place(name).is_none() {
                return Err(Error::new(format!("assembly never defines {name}")));
            }
            return Ok((self.symbols.of_name(name), 0));
        }
        if let Some(id) = id
            && let global = &self.plan.module.globals[id]
            && (global.linkage != Linkage::Private
                || global.thread_local.is_some()
                || self.plan.format == Format::MachO
                || self.symbols.is_tagged(id)
                || matches!(
                    global.kind,
                    GlobalKind::IFunc { .. } | GlobalKind::Alias { .. }
                ))
        {
            return Ok((self.symbols.of_global(id), 0));
        }
        let named = id.map(Symbol::Global);
        let place = (self.place_of(function, named.as_ref().unwrap_or(symbol)))
            .ok_or_else(|| Error::new("a local address is used, but is not in the output"))?;
        if self.plan.format == Format::MachO && !self.is_mergeable(place) {
            return Ok(self.atom_of(place));
        }
        // The linker finds a merged entry by a symbol's value, which an addend must not disturb.
        if !self.is_mergeable(place) && !(self.target.needs_symbol)(kind) {
            return Ok((self.symbols.of_section(place.section), place.offset as i64));
        }
        Ok(match id {
            Some(id) => (self.symbols.of_global(id), 0),
            None => (self.symbols.of_place(place), 0),
        })
    }

    pub(crate) fn add_relocation(
        &mut self,
        field: Place,
        kind: u32,
        symbol: SymbolId,
        addend: i64,
    ) -> Result<()> {
        let section = &mut self.sections[field.section];
        if let Some(store_addend) = self.target.store_addend {
            store_addend(kind, &mut section.bytes[field.offset as usize..], addend)?;
        }
        section.relocations.push(OutputRelocation {
            offset: field.offset,
            kind,
            symbol,
            minus: None,
            addend,
        });
        Ok(())
    }
}

fn kind_of_size(kinds: [Option<u32>; 4], size: u8) -> Result<u32> {
    kinds[size.ilog2() as usize]
        .ok_or_else(|| Error::unsupported(format!("an address in {size} bytes")))
}
