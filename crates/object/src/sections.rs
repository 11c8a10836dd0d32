//! Chooses the ELF section for each function, variable and constant.

use indexmap::IndexSet;
use object::elf::{self, SectionFlags, SectionType};
use rcc_ir::{
    Align, BString, ComdatId, Composite, ConstantKind, Error, GlobalId, GlobalKind, MetadataKind,
    MetadataValue, Module, Result, Type, UnnamedAddr,
};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::image::Image;
use crate::names::global_name;
use crate::{LocalData, Options, SectionRequest, Symbol};

/// Everything that tells one section from another. Two may share a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Section {
    pub name: BString,
    pub kind: SectionType,
    pub flags: SectionFlags,
    /// The size of the entries that the linker may merge, or 0.
    pub entry_size: u64,
    pub group: Option<ComdatId>,
    /// The global without which the linker may drop this section.
    pub associated: Option<GlobalId>,
}

const READ: SectionFlags = elf::SHF_ALLOC;
const WRITE: SectionFlags = SectionFlags(READ.0 | elf::SHF_WRITE.0);
const EXECUTE: SectionFlags = SectionFlags(READ.0 | elf::SHF_EXECINSTR.0);
const THREAD: SectionFlags = SectionFlags(WRITE.0 | elf::SHF_TLS.0);
/// x86-64's mark for data that the linker should put beyond the rest.
const LARGE: SectionFlags = SectionFlags(0x1000_0000);

/// How assembly spells the flags and the types.
pub(crate) const LETTERS: [(SectionFlags, u8); 9] = [
    (elf::SHF_ALLOC, b'a'),
    (elf::SHF_EXCLUDE, b'e'),
    (elf::SHF_WRITE, b'w'),
    (elf::SHF_EXECINSTR, b'x'),
    (elf::SHF_MERGE, b'M'),
    (elf::SHF_STRINGS, b'S'),
    (elf::SHF_TLS, b'T'),
    (elf::SHF_GNU_RETAIN, b'R'),
    (LARGE, b'l'),
];
pub(crate) const TYPES: [(SectionType, &str); 6] = [
    (elf::SHT_PROGBITS, "progbits"),
    (elf::SHT_NOBITS, "nobits"),
    (elf::SHT_NOTE, "note"),
    (elf::SHT_INIT_ARRAY, "init_array"),
    (elf::SHT_FINI_ARRAY, "fini_array"),
    (elf::SHT_PREINIT_ARRAY, "preinit_array"),
];

/// The type and the least flags of the sections with these names, alone or before a dot.
const KNOWN_NAMES: [(&str, SectionType, SectionFlags); 11] = [
    (".text", elf::SHT_PROGBITS, EXECUTE),
    (".rodata", elf::SHT_PROGBITS, READ),
    (".data", elf::SHT_PROGBITS, WRITE),
    (".bss", elf::SHT_NOBITS, WRITE),
    (".sbss", elf::SHT_NOBITS, WRITE),
    (".tdata", elf::SHT_PROGBITS, THREAD),
    (".tbss", elf::SHT_NOBITS, THREAD),
    (".init_array", elf::SHT_INIT_ARRAY, WRITE),
    (".fini_array", elf::SHT_FINI_ARRAY, WRITE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, WRITE),
    (".note", elf::SHT_NOTE, READ),
];

impl Section {
    /// A section with the type and flags that its name implies.
    pub fn named(name: impl Into<BString>) -> Self {
        let name: BString = name.into();
        let known = KNOWN_NAMES.iter().find(|(prefix, ..)| {
            let rest = name.strip_prefix(prefix.as_bytes());
            rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'.')))
        });
        let (kind, flags) = known.map_or((elf::SHT_PROGBITS, READ), |known| (known.1, known.2));
        Section {
            name,
            kind,
            flags,
            entry_size: 0,
            group: None,
            associated: None,
        }
    }

    /// The section that assembly asks for, in a function whose own is `home`.
    pub fn requested(request: &SectionRequest, home: &Section) -> Result<Self> {
        if request.name.is_empty() {
            return Ok(home.clone());
        }
        let mut section = Section::named(request.name.clone());
        section.entry_size = request.entry_size;
        if request.flags.is_some() {
            section.flags = SectionFlags(0);
        }
        for &letter in request.flags.iter().flat_map(|flags| flags.iter()) {
            match LETTERS.iter().find(|known| known.1 == letter) {
                Some(&(flag, _)) => section.flags |= flag,
                None if b"?G".contains(&letter) => section.group = home.group,
                None => {
                    let letter = letter.escape_ascii();
                    return Err(Error::unsupported(format!("the section flag '{letter}'")));
                }
            }
        }
        if !request.kind.is_empty() {
            let known = TYPES.iter().find(|known| request.kind == known.1);
            let unknown = || Error::unsupported(format!("the section type '{}'", request.kind));
            section.kind = known.ok_or_else(unknown)?.0;
        }
        Ok(section)
    }

    /// A section whose equal entries the linker may fold into one.
    fn mergeable(name: String, entry_size: u64, flags: SectionFlags) -> Self {
        Section {
            flags: READ | elf::SHF_MERGE | flags,
            entry_size,
            ..Section::named(name)
        }
    }

    fn for_constant(size: u64, align: Align) -> Option<Self> {
        let fits = matches!(size, 4 | 8 | 16 | 32) && align.bytes() <= size;
        fits.then(|| Section::mergeable(format!(".rodata.cst{size}"), size, SectionFlags(0)))
    }

    pub fn has(&self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// Whether it is all zeros, and takes no room in the file.
    pub fn is_virtual(&self) -> bool {
        self.kind == elf::SHT_NOBITS
    }
}

/// The sections in use, in order of first use.
pub(crate) struct Sections<'a> {
    module: &'a Module,
    options: &'a Options,
    /// The members of `llvm.used`, which the linker must keep.
    retained: FxHashSet<GlobalId>,
    pub all: IndexSet<Section, FxBuildHasher>,
}

impl<'a> Sections<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Self {
        let mut retained = FxHashSet::default();
        if let Some(id) = module.find_global(b"llvm.used")
            && let GlobalKind::Variable {
                initializer: Some(list),
                ..
            } = &module.globals[id].kind
        {
            list.for_each_global(&mut |member| {
                retained.insert(member);
            });
        }
        Sections {
            module,
            options,
            retained,
            all: IndexSet::from_iter([Section::named(".text")]),
        }
    }

    pub fn add(&mut self, section: Section) -> usize {
        self.all.insert_full(section).0
    }

    pub fn for_function(&mut self, id: GlobalId) -> usize {
        let mut section = match &self.module.globals[id].section {
            Some(name) => Section::named(name.clone()),
            None => self.default_for(id, ".text", self.options.function_sections),
        };
        section.kind = elf::SHT_PROGBITS;
        section.flags |= EXECUTE;
        self.add_for(id, section)
    }

    /// A table that points into its function is dropped along with it; constants are shared.
    pub fn for_local_data(&mut self, function: GlobalId, data: &LocalData) -> usize {
        let section = if data.relocations.is_empty() {
            Section::for_constant(data.bytes.len() as u64, data.align)
                .unwrap_or_else(|| Section::named(".rodata"))
        } else {
            Section {
                group: self.module.globals[function].comdat,
                ..self.default_for(function, ".rodata", self.options.function_sections)
            }
        };
        self.add(section)
    }

    pub fn for_variable(&mut self, id: GlobalId, image: &Image, align: Align) -> Result<usize> {
        let global = &self.module.globals[id];
        let GlobalKind::Variable { ty, constant, .. } = global.kind else {
            unreachable!("only variables have images");
        };
        let prefix = match (global.thread_local.is_some(), constant, image.is_zero()) {
            (true, _, true) => ".tbss",
            (true, _, false) => ".tdata",
            (false, false, true) => ".bss",
            (false, false, false) => ".data",
            _ if self.needs_loader(image) => ".data.rel.ro",
            _ => ".rodata",
        };
        let may_merge = prefix == ".rodata"
            && global.unnamed_addr == UnnamedAddr::Global
            && global.linkage.is_local()
            && image.fixups.is_empty()
            && !self.stands_alone(id);
        let section = if let Some(name) = &global.section {
            let mut section = Section::named(name.clone());
            section.flags |= Section::named(prefix).flags;
            section
        } else if (self.options.large_data).is_some_and(|least| image.size > least)
            && global.thread_local.is_none()
        {
            let (usual, name) = (Section::named(prefix), format!(".l{}", &prefix[1..]));
            Section {
                kind: usual.kind,
                flags: usual.flags | LARGE,
                ..self.default_for(id, &name, self.options.data_sections)
            }
        } else if may_merge && let Some(section) = self.for_merging(ty, image, align) {
            section
        } else {
            self.default_for(id, prefix, self.options.data_sections)
        };
        if section.is_virtual() && !image.is_zero() {
            let name = &section.name;
            return Err(Error::new(format!("section {name} can hold only zeros")));
        }
        Ok(self.add_for(id, section))
    }

    /// Whether the dynamic loader has to write to the image.
    fn needs_loader(&self, image: &Image) -> bool {
        let is_fixed = |symbol: &Symbol| match symbol {
            Symbol::Global(id) => self.module.globals[*id].binds_locally(),
            _ => true,
        };
        let mut fixups = image.fixups.iter();
        self.options.pic && fixups.any(|fixup| fixup.minus.is_none() || !is_fixed(&fixup.plus))
    }

    fn for_merging(&self, ty: Type, image: &Image, align: Align) -> Option<Section> {
        if let Some(&Composite::Array { element, length }) = self.module.types.composite(ty)
            && matches!(element, Type::I8 | Type::I16 | Type::I32)
        {
            let width = self.module.types.size(element);
            let characters = image.bytes.chunks(width as usize);
            let text = characters.take_while(|character| character.iter().any(|&byte| byte != 0));
            if text.count() as u64 + 1 == length {
                let name = format!(".rodata.str{width}.{}", align.bytes());
                return Some(Section::mergeable(name, width, elf::SHF_STRINGS));
            }
        }
        Section::for_constant(image.size, align)
    }

    /// Whether the linker decides for this global alone if it is kept.
    fn stands_alone(&self, id: GlobalId) -> bool {
        self.module.globals[id].comdat.is_some()
            || self.retained.contains(&id)
            || self.associated(id).is_some()
    }

    fn default_for(&self, id: GlobalId, prefix: &str, separate: bool) -> Section {
        if separate || self.stands_alone(id) {
            Section::named([prefix.as_bytes(), b".", &global_name(self.module, id)].concat())
        } else {
            Section::named(prefix)
        }
    }

    fn associated(&self, id: GlobalId) -> Option<GlobalId> {
        let mut attachments = self.module.globals[id].attachments.iter();
        let (_, node) = attachments.find(|entry| entry.0 == MetadataKind::Associated)?;
        match self.module.metadata[*node].element(0)? {
            MetadataValue::Constant(constant) => match constant.kind {
                ConstantKind::Global { id, .. } if self.module.globals[id].is_emitted() => Some(id),
                _ => None,
            },
            _ => None,
        }
    }

    fn add_for(&mut self, id: GlobalId, mut section: Section) -> usize {
        let global = &self.module.globals[id];
        section.group = global.comdat;
        section.associated = self.associated(id);
        if (global.attachments.iter()).any(|entry| entry.0 == MetadataKind::Exclude) {
            section.flags = elf::SHF_EXCLUDE;
        }
        if self.retained.contains(&id) {
            section.flags |= elf::SHF_GNU_RETAIN;
        }
        self.add(section)
    }
}
