//! Decides what a module's output holds and in which sections, for objects and assembly alike.

use bstr::ByteSlice;
use indexmap::IndexSet;
use object::elf;
use rcc_ir::{
    Align, BString, ComdatId, ComdatKind, Constant, EntityRef, Error, GlobalId, GlobalKind,
    Linkage, MetadataValue, Module, Result, SecondaryMap,
};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::image::{Image, MAX_DATA, Sum, too_much_data};
use crate::names::{VERBATIM, find_prefixed, global_name};
use crate::sections::{Section, Sections};
use crate::structors::Structor;
use crate::{Assembled, Code, CompiledFunction, Format, Fragment, Options};

/// What the `.comment` section says.
pub(crate) const PRODUCER: &str = concat!("rcc-backend ", env!("CARGO_PKG_VERSION"));

pub(crate) struct Plan<'a> {
    pub module: &'a Module,
    pub format: Format,
    pub sections: Sections<'a>,
    pub pieces: Vec<Piece<'a>>,
    pub commons: Vec<Common>,
    pub aliases: Vec<Alias>,
    /// What the assembly of the module and of its functions has made.
    pub assembled: Vec<&'a Assembled>,
    /// The groups that only assembly names. Their ids follow the module's.
    groups: IndexSet<&'a BString, FxBuildHasher>,
    /// The group and the first symbol of each fragment that has both.
    grouped_symbols: FxHashSet<[&'a BString; 2]>,
    /// The bytes of variables that the file has to hold.
    data_size: u64,
}

/// A run of bytes in a section.
pub(crate) struct Piece<'a> {
    pub section: usize,
    pub align: Align,
    pub contents: Contents<'a>,
}

pub(crate) enum Contents<'a> {
    Function(&'a CompiledFunction),
    Fragment(&'a Code),
    /// An entry of a function's [`CompiledFunction::data`].
    Local(&'a CompiledFunction, u32),
    /// A variable, or without a name, the address of a constructor or destructor.
    Data(Option<GlobalId>, Image),
    /// What the format calls for, under a local symbol of this name.
    Support(BString, Image),
}

/// A variable for which the linker makes room.
pub(crate) struct Common {
    pub id: GlobalId,
    pub size: u64,
    pub align: Align,
}

/// An alias or ifunc, and where it points once other aliases are seen through.
#[derive(Clone, Copy)]
pub(crate) struct Alias {
    pub id: GlobalId,
    pub base: GlobalId,
    pub offset: i64,
    pub kind: elf::SymbolType,
}

impl<'a> Plan<'a> {
    pub fn new(
        module: &'a Module,
        functions: &'a [CompiledFunction],
        options: &'a Options,
        module_assembly: Option<&'a Assembled>,
    ) -> Result<Self> {
        let mut plan = Plan {
            module,
            format: Format::of(&module.triple),
            sections: Sections::new(module, options),
            pieces: Vec::with_capacity(module.globals.len()),
            commons: Vec::new(),
            aliases: Vec::new(),
            assembled: Vec::new(),
            groups: IndexSet::default(),
            grouped_symbols: FxHashSet::default(),
            data_size: 0,
        };
        if let Some(assembled) = module_assembly {
            plan.add_assembled(assembled, 0)?;
        }
        for function in functions {
            if module.globals[function.id].is_emitted() {
                plan.add_function(function)
                    .map_err(|error| error.in_symbol(&module.globals[function.id].name))?;
            }
        }
        let mut resolved = SecondaryMap::new();
        for (id, global) in &module.globals {
            plan.add_global(id, &mut resolved)
                .map_err(|error| error.in_symbol(&global.name))?;
        }
        match plan.format {
            Format::Elf => {}
            Format::Coff => plan.add_linker_directives()?,
            Format::MachO => plan.add_objective_c_info()?,
        }
        Ok(plan)
    }

    /// The signature of a group, and whether the linker keeps only one group of that signature.
    pub fn group(&self, id: ComdatId) -> (&'a BString, bool) {
        match self.module.comdats.get(id) {
            Some(comdat) => (&comdat.name, comdat.kind == ComdatKind::Any),
            None => (self.groups[id.index() - self.module.comdats.len()], true),
        }
    }

    /// `home` is the section of the function that the assembly is in.
    fn add_assembled(&mut self, assembled: &'a Assembled, home: usize) -> Result<()> {
        self.assembled.push(assembled);
        for Fragment {
            section,
            code,
            defines,
        } in &assembled.fragments
        {
            // Each function is assembled alone, so an `.ifndef` cannot keep it from repeating a group.
            if let (Some(group), Some(symbol)) = (&section.group, defines)
                && !self.grouped_symbols.insert([group, symbol])
            {
                continue;
            }
            let mut header = Section::requested(self.format, section, &self.sections.all[home])?;
            if let Some(signature) = &section.group {
                let number = self.module.comdats.len() + self.groups.insert_full(signature).0;
                header.group = Some(ComdatId::new(number));
            }
            if let Code::Machine(code) = code
                && header.is_virtual()
                && (code.bytes.iter().any(|&byte| byte != 0)
                    || code.relocations.len() + code.fixups.len() > 0)
            {
                return Err(Error::new(format!(
                    "section {} can hold only zeros",
                    header.name
                )));
            }
            self.pieces.push(Piece {
                section: self.sections.add(header),
                align: code.align(),
                contents: Contents::Fragment(code),
            });
        }
        Ok(())
    }

    fn add_function(&mut self, function: &'a CompiledFunction) -> Result<()> {
        let stated = self.module.globals[function.id].align;
        let section = self.sections.for_function(function.id)?;
        self.pieces.push(Piece {
            section,
            align: (function.align.max(function.code.align())).max(stated.unwrap_or_default()),
            contents: Contents::Function(function),
        });
        for (index, data) in (0..).zip(&function.data) {
            // Assembly has its jump tables in the code, and leaves their entries here empty.
            if !data.bytes.is_empty() {
                self.pieces.push(Piece {
                    section: self.sections.for_local_data(function.id, section, data),
                    align: data.align,
                    contents: Contents::Local(function, index),
                });
            }
        }
        self.add_assembled(function.code.assembled(), section)
    }

    fn add_global(
        &mut self,
        id: GlobalId,
        resolved: &mut SecondaryMap<GlobalId, Option<Alias>>,
    ) -> Result<()> {
        let global = &self.module.globals[id];
        self.check(id)?;
        match &global.kind {
            _ if !global.is_emitted() => {}
            GlobalKind::Variable {
                initializer: Some(initializer),
                ..
            } => match global.name.as_slice() {
                b"llvm.global_ctors" => self.add_structors(true, initializer)?,
                b"llvm.global_dtors" => self.add_structors(false, initializer)?,
                b"llvm.used" | b"llvm.compiler.used" => {}
                _ if global
                    .section
                    .as_ref()
                    .is_some_and(|s| s == "llvm.metadata") => {}
                _ => self.add_variable(id, initializer)?,
            },
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {
                self.aliases.push(self.resolve_alias(id, resolved)?);
            }
            _ => {}
        }
        Ok(())
    }

    /// Refuses what the format cannot express.
    fn check(&self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let comdat = global.comdat.map(|comdat| &self.module.comdats[comdat]);
        let names = [Some(&global.name), global.section.as_ref()];
        let mut names = names.into_iter().chain([comdat.map(|comdat| &comdat.name)]);
        if names.any(|name| name.is_some_and(|name| name.contains(&0))) {
            return Err(Error::unsupported("a name that holds a zero byte"));
        }
        let format = self.format.name();
        if self.format != Format::Elf && matches!(global.kind, GlobalKind::IFunc { .. }) {
            return Err(Error::unsupported(format!("in {format}, an ifunc")));
        }
        if let Some(kind) = comdat.map(|comdat| comdat.kind)
            && self.format != Format::Coff
            && !matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate)
        {
            let kind = kind.keyword();
            return Err(Error::unsupported(format!(
                "in {format}, a '{kind}' comdat"
            )));
        }
        if global.is_emitted()
            && let Some(twin) = self.twin(id)
            && self.module.globals[twin].is_emitted()
        {
            let name = global_name(self.module, id);
            return Err(Error::new(format!("{} is defined twice", name.as_bstr())));
        }
        Ok(())
    }

    /// For `\01name`, the global `name`, which is the same symbol.
    pub fn twin(&self, id: GlobalId) -> Option<GlobalId> {
        let name = self.module.globals[id].name.strip_prefix(VERBATIM)?;
        let twin = find_prefixed(self.module, name)?;
        (self.module.globals[twin].linkage != Linkage::Private).then_some(twin)
    }

    fn add_variable(&mut self, id: GlobalId, initializer: &Constant) -> Result<()> {
        const VECTOR_SIZE: u64 = 16;
        let (global, types) = (&self.module.globals[id], &self.module.types);
        let mut image = Image::new(types, initializer)?;
        if self.format == Format::MachO {
            // The linker would take an empty one for a second name of the next.
            image.size = image.size.max(1);
        }
        let natural = types.align(initializer.ty);
        let align = match global.align {
            // Entries of a named section often make up an array, which padding would break.
            Some(stated) if global.section.is_some() => stated,
            Some(stated) => stated.max(natural),
            None if image.size > VECTOR_SIZE => natural.max(Align::of(VECTOR_SIZE)),
            None => natural,
        };
        match global.linkage {
            Linkage::Appending => return Err(Error::unsupported("'appending' linkage here")),
            Linkage::Common if global.thread_local.is_none() => {
                let size = image.size.max(1);
                self.commons.push(Common { id, size, align });
                return Ok(());
            }
            _ => {}
        }
        let section = self.sections.for_variable(id, &image, align)?;
        if !self.sections.all[section].is_virtual() {
            self.data_size += image.size;
            if self.data_size > MAX_DATA {
                return Err(too_much_data());
            }
        }
        let contents = match (self.format, global.thread_local) {
            (Format::MachO, Some(_)) => Contents::Support(self.add_thread_descriptor(id), image),
            _ => Contents::Data(Some(id), image),
        };
        self.pieces.push(Piece {
            section,
            align,
            contents,
        });
        Ok(())
    }

    /// Lays out a list of `{ priority, function, key }`. An entry stays or goes with its key.
    fn add_structors(&mut self, constructs: bool, list: &Constant) -> Result<()> {
        let mut entries = Structor::list(self.module, list)?;
        match self.format {
            // MinGW's start-up code runs each list the other way.
            Format::Coff if self.module.triple.is_mingw() => entries.reverse(),
            // All priorities share a section.
            Format::MachO => entries.sort_by_key(|entry| entry.priority.unwrap_or(u16::MAX)),
            _ => {}
        }
        let (module, types) = (self.module, &self.module.types);
        for Structor {
            priority,
            function,
            key,
        } in entries
        {
            let section = match self.format {
                Format::Elf => {
                    crate::elf::sections::for_structors(&self.sections, constructs, priority, key)
                }
                Format::Coff => {
                    crate::coff::sections::for_structors(module, constructs, priority, key)
                }
                Format::MachO => crate::macho::sections::for_structors(constructs),
            };
            self.pieces.push(Piece {
                section: self.sections.add(section),
                align: types.align(function.ty),
                contents: Contents::Data(None, Image::new(types, &function)?),
            });
        }
        Ok(())
    }

    /// Follows a chain of aliases, and remembers the answer for each link.
    fn resolve_alias(
        &self,
        start: GlobalId,
        resolved: &mut SecondaryMap<GlobalId, Option<Alias>>,
    ) -> Result<Alias> {
        let undefined = || Error::new("an alias or ifunc must point into a definition");
        let (mut chain, mut id) = (Vec::new(), start);
        let mut alias = loop {
            let global = &self.module.globals[id];
            let target = match &global.kind {
                _ if let Some(known) = resolved[id] => break known,
                _ if !global.is_emitted() || global.linkage == Linkage::Common => None,
                _ if chain.len() > self.module.globals.len() => None,
                GlobalKind::Alias { aliasee: to, .. } | GlobalKind::IFunc { resolver: to } => {
                    Sum::of(&self.module.types, to)?.as_global()
                }
                _ => {
                    let (base, offset, kind) = (id, 0, symbol_type(self.module, id));
                    break Alias {
                        id,
                        base,
                        offset,
                        kind,
                    };
                }
            };
            let (next, offset) = target.ok_or_else(undefined)?;
            chain.push((id, offset));
            id = next;
        };
        for (id, offset) in chain.into_iter().rev() {
            (alias.id, alias.offset) = (id, alias.offset.wrapping_add(offset));
            if matches!(self.module.globals[id].kind, GlobalKind::IFunc { .. }) {
                alias.kind = elf::STT_GNU_IFUNC;
            }
            resolved[id] = Some(alias);
        }
        Ok(alias)
    }
}

impl Alias {
    /// The size of an alias of data. One of a function has the function's.
    pub fn data_size(&self, module: &Module) -> Option<u64> {
        match module.globals[self.id].kind {
            GlobalKind::Alias { ty, .. } if matches!(self.kind, elf::STT_OBJECT | elf::STT_TLS) => {
                Some(module.types.size(ty))
            }
            _ => None,
        }
    }
}

/// The type of the symbol of a function or variable.
pub(crate) fn symbol_type(module: &Module, id: GlobalId) -> elf::SymbolType {
    let global = &module.globals[id];
    match global.kind {
        _ if global.thread_local.is_some() => elf::STT_TLS,
        _ if !global.is_emitted() => elf::STT_NOTYPE,
        GlobalKind::Function { .. } => elf::STT_FUNC,
        _ => elf::STT_OBJECT,
    }
}

/// Whether the value of a symbol of this type is the address of instructions.
pub(crate) fn is_code(kind: elf::SymbolType) -> bool {
    matches!(kind, elf::STT_FUNC | elf::STT_GNU_IFUNC)
}

/// The strings of each entry of `llvm.linker.options`.
pub(crate) fn linker_options(module: &Module) -> impl Iterator<Item = Vec<&[u8]>> {
    let lists = module.named_metadata.iter();
    let entries = lists.filter(|list| list.0 == "llvm.linker.options");
    entries.flat_map(|list| &list.1).map(|&id| {
        let words = (0..).map_while(|index| module.metadata[id].element(index));
        words.filter_map(MetadataValue::as_string).collect()
    })
}

pub(crate) fn binding(module: &Module, id: GlobalId) -> elf::SymbolBind {
    use Linkage::*;
    let global = &module.globals[id];
    match global.linkage {
        Private | Internal => elf::STB_LOCAL,
        // COFF's linkers choose among the sections instead.
        _ if global.comdat.is_some()
            && global.is_emitted()
            && Format::of(&module.triple) == Format::Coff =>
        {
            elf::STB_GLOBAL
        }
        LinkOnce | LinkOnceOdr | Weak | WeakOdr | ExternWeak => elf::STB_WEAK,
        Common if global.thread_local.is_some() => elf::STB_WEAK,
        External | AvailableExternally | Common | Appending => elf::STB_GLOBAL,
    }
}
