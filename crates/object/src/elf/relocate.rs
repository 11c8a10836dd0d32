//! Turns the references of code and data into the file's relocations.

use object::elf;
use rcc_ir::{Error, GlobalId, GlobalKind, Linkage, Result};

use super::layout::{Place, as_machine_code, machine_code};
use super::{OutputRelocation, SymbolId, Writer};
use crate::image::Fixup;
use crate::plan::Contents;
use crate::{LocalData, Relocation, Symbol};

impl<'a> Writer<'a> {
    pub(super) fn relocate(&mut self) -> Result<()> {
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
            let (symbol, offset) = self.resolve(function, &relocation.symbol, relocation.kind)?;
            let addend = relocation.addend.wrapping_add(offset);
            self.add_relocation(field, relocation.kind, symbol, addend)?;
        }
        Ok(())
    }

    /// Appends a function's data to a section that the writer has made.
    pub(super) fn append_data(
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
            Some(Some(minus))
                if let Some(plus) = place_of(&fixup.plus)
                    && self.is_fixed_distance(plus, minus, &fixup.plus) =>
            {
                let distance = plus.plus(addend).offset.wrapping_sub(minus.offset);
                let size = usize::from(fixup.size);
                self.sections[field.section].bytes[field.offset as usize..][..size]
                    .copy_from_slice(&distance.to_le_bytes()[..size]);
                return Ok(());
            }
            Some(Some(minus)) if minus.section == field.section => {
                addend = addend.wrapping_add(field.offset.wrapping_sub(minus.offset) as i64);
                self.target.relative
            }
            Some(_) => return Err(Error::unsupported("a distance across sections")),
        };
        let kind = kinds[fixup.size.ilog2() as usize]
            .ok_or_else(|| Error::unsupported(format!("an address in {} bytes", fixup.size)))?;
        let (symbol, offset) = self.resolve(GlobalId::NONE, &fixup.plus, kind)?;
        self.add_relocation(field, kind, symbol, addend.wrapping_add(offset))
    }

    /// Whether the linker can neither move the two places apart nor replace `symbol`, the first.
    fn is_fixed_distance(&self, plus: Place, minus: Place, symbol: &Symbol) -> bool {
        let is_replaceable = matches!(symbol, Symbol::Global(id)
            if self.plan.module.globals[*id].linkage.is_interposable());
        plus.section == minus.section && !self.is_mergeable(plus) && !is_replaceable
    }

    fn is_mergeable(&self, place: Place) -> bool {
        self.sections[place.section].header.has(elf::SHF_MERGE)
    }

    fn place_of(&self, function: GlobalId, symbol: &Symbol) -> Option<Place> {
        let start_of = |id: GlobalId| self.layout.globals[id].map(|(place, _)| place);
        match *symbol {
            Symbol::Global(id) => self.symbols.value(id),
            Symbol::Named(ref name) => match self.symbols.named_place(name) {
                Some((place, _)) => Some(place),
                None => self.symbols.value(self.plan.module.find_global(name)?),
            },
            Symbol::PointerTo(_) => None,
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
            if name.starts_with(b".L") && self.symbols.named_place(name).is_none() {
                return Err(Error::new(format!("assembly never defines {name}")));
            }
            return Ok((self.symbols.of_name(name), 0));
        }
        if let Some(id) = id
            && let global = &self.plan.module.globals[id]
            && (global.linkage != Linkage::Private
                || global.thread_local.is_some()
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
        // The linker finds a merged entry by a symbol's value, which an addend must not disturb.
        if !self.is_mergeable(place) && !(self.target.needs_symbol)(kind) {
            return Ok((self.symbols.of_section(place.section), place.offset as i64));
        }
        Ok(match id {
            Some(id) => (self.symbols.of_global(id), 0),
            None => (self.symbols.of_place(place), 0),
        })
    }

    pub(super) fn add_relocation(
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
            addend,
        });
        Ok(())
    }
}
