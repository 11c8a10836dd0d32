//! The symbol table. Declarations and private globals enter it only when something needs them.

use std::borrow::Cow;

use object::elf;
use rcc_ir::{GlobalId, Linkage, Module, SecondaryMap, Visibility};
use rustc_hash::FxHashMap;

use super::layout::{Layout, Place};
use crate::Format;
use crate::names::{find_symbol, global_name};
use crate::plan::{Plan, binding, is_code, symbol_type};

/// ELF lists local symbols first, so the final numbers are known only at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SymbolId {
    Local(u32),
    Global(u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Undefined,
    Absolute(u64),
    Common {
        align: u64,
    },
    At(Place),
    /// In the group section with this number.
    Group(u32),
}

#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub name: Cow<'a, [u8]>,
    pub binding: elf::SymbolBind,
    pub kind: elf::SymbolType,
    pub visibility: elf::SymbolVisibility,
    pub definition: Definition,
    pub size: u64,
}

impl<'a> Entry<'a> {
    pub fn place(&self) -> Option<Place> {
        match self.definition {
            Definition::At(place) => Some(place),
            _ => None,
        }
    }

    pub fn local(name: impl Into<Cow<'a, [u8]>>, kind: elf::SymbolType, at: Definition) -> Self {
        Entry {
            name: name.into(),
            binding: elf::STB_LOCAL,
            kind,
            visibility: elf::STV_DEFAULT,
            definition: at,
            size: 0,
        }
    }
}

pub(crate) struct Symbols<'a> {
    module: &'a Module,
    layout: &'a Layout<'a>,
    format: Format,
    code_tag: u8,
    pub locals: Vec<Entry<'a>>,
    pub globals: Vec<Entry<'a>>,
    of_globals: SecondaryMap<GlobalId, Option<SymbolId>>,
    of_sections: Vec<Option<SymbolId>>,
    of_places: FxHashMap<Place, SymbolId>,
    of_names: FxHashMap<&'a [u8], SymbolId>,
    /// The labels of assembly that start with `.L`.
    labels: FxHashMap<&'a [u8], Place>,
    /// The types of aliases, which are those of what they point to.
    alias_kinds: FxHashMap<GlobalId, elf::SymbolType>,
}

impl<'a> Symbols<'a> {
    pub fn new(plan: &'a Plan<'a>, layout: &'a Layout<'a>, code_tag: u8) -> Self {
        let module = plan.module;
        let mut symbols = Symbols {
            module,
            layout,
            format: plan.format,
            code_tag,
            locals: Vec::new(),
            globals: Vec::new(),
            of_globals: SecondaryMap::new(),
            of_sections: vec![None; plan.sections.all.len()],
            of_places: FxHashMap::default(),
            of_names: FxHashMap::default(),
            labels: FxHashMap::default(),
            alias_kinds: plan.aliases.iter().map(|a| (a.id, a.kind)).collect(),
        };
        if let Some(file @ [_, ..]) = module.source_basename().split(|&byte| byte == 0).next() {
            symbols.add(Entry::local(file, elf::STT_FILE, Definition::Absolute(0)));
        }
        for common in &plan.commons {
            let align = common.align.bytes();
            symbols.of_globals[common.id] = Some(symbols.add(Entry {
                definition: Definition::Common { align },
                size: common.size,
                ..symbols.describe(common.id)
            }));
        }
        for (id, global) in &module.globals {
            let is_listed = global.linkage != Linkage::Private || plan.format == Format::MachO;
            if layout.globals[id].is_some() && is_listed {
                symbols.of_global(id);
            }
            if let Some(twin) = plan.twin(id) {
                let symbol = symbols.of_global(if global.is_emitted() { id } else { twin });
                (symbols.of_globals[id], symbols.of_globals[twin]) = (Some(symbol), Some(symbol));
            }
        }
        symbols
    }

    pub fn add(&mut self, entry: Entry<'a>) -> SymbolId {
        if entry.binding == elf::STB_LOCAL {
            self.locals.push(entry);
            SymbolId::Local(self.locals.len() as u32 - 1)
        } else {
            self.globals.push(entry);
            SymbolId::Global(self.globals.len() as u32 - 1)
        }
    }

    fn kind(&self, id: GlobalId) -> elf::SymbolType {
        let alias_kind = self.alias_kinds.get(&id).copied();
        alias_kind.unwrap_or_else(|| symbol_type(self.module, id))
    }

    /// Whether the global's address has the target's tag for code in it.
    pub fn is_tagged(&self, id: GlobalId) -> bool {
        self.code_tag != 0 && is_code(self.kind(id))
    }

    /// The address of a definition, with its tag.
    pub fn value(&self, id: GlobalId) -> Option<Place> {
        let (mut place, _) = self.layout.globals[id]?;
        if self.is_tagged(id) {
            place.offset |= u64::from(self.code_tag);
        }
        Some(place)
    }

    pub fn add_marker(&mut self, name: &'static str, place: Place) {
        self.add(Entry::local(
            name.as_bytes(),
            elf::STT_NOTYPE,
            Definition::At(place),
        ));
    }

    pub fn describe(&self, id: GlobalId) -> Entry<'a> {
        let placed = self.layout.globals[id];

        Entry {
            name: global_name(self.module, id),
            binding: binding(self.module, id),
            kind: self.kind(id),
            visibility: match self.module.globals[id].visibility {
                Visibility::Default => elf::STV_DEFAULT,
                Visibility::Hidden => elf::STV_HIDDEN,
                Visibility::Protected => elf::STV_PROTECTED,
            },
            definition: self.value(id).map_or(Definition::Undefined, Definition::At),
            size: placed.map_or(0, |(_, size)| size),
        }
    }

    /// The module's global of this name, or else an undefined symbol.
    pub fn describe_named(&self, name: &'a [u8]) -> Entry<'a> {
        match find_symbol(self.module, name) {
            Some(id) if let Some(symbol) = self.of_globals[id] => self.entry(symbol).clone(),
            Some(id) => self.describe(id),
            None => Entry {
                binding: elf::STB_GLOBAL,
                ..Entry::local(name, elf::STT_NOTYPE, Definition::Undefined)
            },
        }
    }

    pub fn entry(&self, symbol: SymbolId) -> &Entry<'a> {
        match symbol {
            SymbolId::Local(index) => &self.locals[index as usize],
            SymbolId::Global(index) => &self.globals[index as usize],
        }
    }

    /// Makes `entry` the symbol that `name` stands for, as assembly has left it.
    pub fn add_named(&mut self, name: &'a [u8], mut entry: Entry<'a>) {
        if let (true, Definition::At(place)) = (is_code(entry.kind), &mut entry.definition) {
            place.offset |= u64::from(self.code_tag);
        }
        let id = find_symbol(self.module, name);
        let is_local = entry.binding == elf::STB_LOCAL;
        let is_label = is_local && self.format.is_label(name) && entry.kind == elf::STT_NOTYPE;
        let symbol = match id.and_then(|id| self.of_globals[id]) {
            None if is_label
                && id.is_none()
                && let Some(place) = entry.place() =>
            {
                self.labels.insert(name, place);
                return;
            }
            Some(symbol @ SymbolId::Local(index)) if is_local => {
                self.locals[index as usize] = entry;
                symbol
            }
            Some(symbol @ SymbolId::Global(index)) if !is_local => {
                self.globals[index as usize] = entry;
                symbol
            }
            _ => self.add(entry),
        };
        self.of_names.insert(name, symbol);
        if let Some(id) = id {
            self.of_globals[id] = Some(symbol);
        }
    }

    /// The place of what assembly has defined, and whether it is a mere label without a symbol.
    pub fn named_place(&self, name: &[u8]) -> Option<(Place, bool)> {
        match self.labels.get(name) {
            Some(&place) => Some((place, true)),
            None => Some((self.entry(*self.of_names.get(name)?).place()?, false)),
        }
    }

    pub fn of_global(&mut self, id: GlobalId) -> SymbolId {
        let symbol = self.of_globals[id].unwrap_or_else(|| self.add(self.describe(id)));
        self.of_globals[id] = Some(symbol);
        symbol
    }

    pub fn of_section(&mut self, section: usize) -> SymbolId {
        if section >= self.of_sections.len() {
            self.of_sections.resize(section + 1, None);
        }
        let symbol = self.of_sections[section].unwrap_or_else(|| {
            let start = Definition::At(Place { section, offset: 0 });
            self.add(Entry::local(b"".as_slice(), elf::STT_SECTION, start))
        });
        self.of_sections[section] = Some(symbol);
        symbol
    }

    /// A local symbol for a place that has no name.
    pub fn of_place(&mut self, place: Place) -> SymbolId {
        if let Some(&symbol) = self.of_places.get(&place) {
            return symbol;
        }
        let number = format!("C{}", self.of_places.len());
        let name = match self.format {
            Format::MachO => [b"l", number.as_bytes()].concat(),
            _ => [b".L", number.as_bytes()].concat(),
        };
        let symbol = self.add(Entry::local(name, elf::STT_NOTYPE, Definition::At(place)));
        self.of_places.insert(place, symbol);
        symbol
    }

    /// An undefined symbol that the module does not declare.
    pub fn of_name(&mut self, name: &'a [u8]) -> SymbolId {
        if let Some(&symbol) = self.of_names.get(name) {
            return symbol;
        }
        let symbol = self.add(self.describe_named(name));
        self.of_names.insert(name, symbol);
        symbol
    }

    /// The symbol whose name is the signature of the group section with this number.
    pub fn of_group(&mut self, name: &'a [u8], number: u32) -> SymbolId {
        match self.module.find_global(name) {
            Some(id)
                if self.layout.globals[id].is_some() && global_name(self.module, id) == name =>
            {
                self.of_global(id)
            }
            _ => self.add(Entry::local(
                name,
                elf::STT_NOTYPE,
                Definition::Group(number),
            )),
        }
    }

    /// The symbol of a global, if it has one.
    pub fn find(&self, id: GlobalId) -> Option<SymbolId> {
        self.of_globals[id]
    }

    /// The same for a name in assembly.
    pub fn find_named(&self, name: &[u8]) -> Option<SymbolId> {
        self.of_names.get(name).copied()
    }

    /// All symbols, the local ones first.
    pub fn iter(&self) -> impl Iterator<Item = (SymbolId, &Entry<'a>)> {
        let locals = (0..).map(SymbolId::Local).zip(&self.locals);
        locals.chain((0..).map(SymbolId::Global).zip(&self.globals))
    }

    /// A symbol's number in an ELF file, once no more are added. It is one more than its place in
    /// [`Self::iter`].
    pub fn number(&self, symbol: SymbolId) -> u32 {
        match symbol {
            SymbolId::Local(index) => 1 + index,
            SymbolId::Global(index) => 1 + self.locals.len() as u32 + index,
        }
    }
}
