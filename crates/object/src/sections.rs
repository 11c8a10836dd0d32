//! Sorts functions, variables and constants into classes, for which each format has its sections.

use indexmap::IndexSet;
use object::elf::{self, SectionFlags, SectionType};
use rcc_ir::{
    Align, BString, ComdatId, Composite, ConstantKind, Error, GlobalId, GlobalKind, MetadataKind,
    MetadataValue, Module, Result, Type, UnnamedAddr,
};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::image::Image;
use crate::{Format, LocalData, Options, SectionRequest, Symbol};

/// Everything that tells one section from another, in ELF's terms. Two may share a name.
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
    /// What ELF cannot say: COFF's rule for choosing among COMDATs, or Mach-O's type and attributes.
    pub foreign: u32,
}

/// What decides the section of something that does not name one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Code,
    /// Read-only bytes of this size, whose address does not matter.
    Constant(u64),
    /// The same for characters of this size, up to a zero.
    String(u64),
    ReadOnly,
    /// Read-only once the loader has filled in addresses.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

impl Class {
    pub fn elf_name(self) -> &'static str {
        match self {
            Class::Code => ".text",
            Class::Constant(_) | Class::String(_) | Class::ReadOnly => ".rodata",
            Class::Relocated => ".data.rel.ro",
            Class::Data => ".data",
            Class::Zeros => ".bss",
            Class::ThreadData => ".tdata",
            Class::ThreadZeros => ".tbss",
        }
    }

    fn of_constant(size: u64, align: Align) -> Self {
        match matches!(size, 4 | 8 | 16 | 32) && align.bytes() <= size {
            true => Class::Constant(size),
            false => Class::ReadOnly,
        }
    }
}

/// A function or variable that needs a section.
#[derive(Clone, Copy)]
pub(crate) struct Tenant {
    pub id: GlobalId,
    pub class: Class,
    pub size: u64,
    pub align: Align,
    /// Whether the command line asks for a section of its own.
    pub is_separate: bool,
}

const READ: SectionFlags = elf::SHF_ALLOC;
const WRITE: SectionFlags = SectionFlags(READ.0 | elf::SHF_WRITE.0);
const EXECUTE: SectionFlags = SectionFlags(READ.0 | elf::SHF_EXECINSTR.0);
const THREAD: SectionFlags = SectionFlags(WRITE.0 | elf::SHF_TLS.0);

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
            foreign: 0,
        }
    }

    /// The section that assembly asks for, in a function whose own is `home`.
    pub fn requested(format: Format, request: &SectionRequest, home: &Section) -> Result<Self> {
        match format {
            _ if request.name.is_empty() => Ok(home.clone()),
            Format::Elf => crate::elf::sections::requested(request, home),
            Format::Coff => crate::coff::sections::requested(request),
            Format::MachO => crate::macho::sections::parse(&request.name),
        }
    }

    /// A section with the type and flags that suit what it holds.
    pub fn of_class(name: impl Into<BString>, class: Class) -> Self {
        Section {
            name: name.into(),
            ..Section::named(class.elf_name())
        }
    }

    /// Lets equal entries of this size be folded into one.
    pub fn merging(self, entry_size: u64) -> Self {
        Section {
            flags: self.flags | elf::SHF_MERGE,
            entry_size,
            ..self
        }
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
    pub module: &'a Module,
    pub options: &'a Options,
    pub format: Format,
    /// The members of `llvm.used`, which the linker must keep.
    pub retained: FxHashSet<GlobalId>,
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
        let format = Format::of(&module.triple);
        let text = match format {
            Format::MachO => crate::macho::sections::usual(Class::Code),
            _ => Section::named(".text"),
        };
        Sections {
            module,
            options,
            format,
            retained,
            all: IndexSet::from_iter([text]),
        }
    }

    pub fn add(&mut self, section: Section) -> usize {
        // Mach-O knows a section by its name alone, and has few. The first use says what it is.
        if self.format == Format::MachO
            && let Some(known) = self.all.iter().position(|old| old.name == section.name)
        {
            return known;
        }
        self.all.insert_full(section).0
    }

    fn add_for(&mut self, tenant: Tenant) -> Result<usize> {
        let section = match self.format {
            Format::Elf => crate::elf::sections::choose(self, tenant),
            Format::Coff => crate::coff::sections::choose(self.module, tenant),
            Format::MachO => crate::macho::sections::choose(self.module, tenant)?,
        };
        Ok(self.add(section))
    }

    pub fn for_function(&mut self, id: GlobalId) -> Result<usize> {
        self.add_for(Tenant {
            id,
            class: Class::Code,
            size: 0,
            align: Align::ONE,
            is_separate: self.options.function_sections,
        })
    }

    /// A table that points into its function, which is in `home`, is dropped along with it;
    /// constants are shared.
    pub fn for_local_data(&mut self, function: GlobalId, home: usize, data: &LocalData) -> usize {
        let class = Class::of_constant(data.bytes.len() as u64, data.align);
        let section = match (self.format, data.relocations.is_empty()) {
            (Format::Elf, true) => crate::elf::sections::usual(class, data.align),
            (Format::Elf, false) => crate::elf::sections::for_table(self, function),
            (Format::Coff, true) => crate::coff::sections::usual(class),
            (Format::MachO, true) => crate::macho::sections::usual(class),
            (_, false) => return home,
        };
        self.add(section)
    }

    pub fn for_variable(&mut self, id: GlobalId, image: &Image, align: Align) -> Result<usize> {
        let section = self.add_for(Tenant {
            id,
            class: self.classify(id, image, align),
            size: image.size,
            align,
            is_separate: self.options.data_sections,
        })?;
        if self.all[section].is_virtual() && !image.is_zero() {
            let name = &self.all[section].name;
            return Err(Error::new(format!("section {name} can hold only zeros")));
        }
        Ok(section)
    }

    fn classify(&self, id: GlobalId, image: &Image, align: Align) -> Class {
        let global = &self.module.globals[id];
        let GlobalKind::Variable { ty, constant, .. } = global.kind else {
            unreachable!("only variables have images");
        };
        let may_merge = || {
            global.unnamed_addr == UnnamedAddr::Global
                && global.linkage.is_local()
                && image.fixups.is_empty()
                && !self.stands_alone(id)
        };
        match (global.thread_local.is_some(), constant, image.is_zero()) {
            (true, _, true) => Class::ThreadZeros,
            (true, _, false) => Class::ThreadData,
            (false, false, true) => Class::Zeros,
            (false, false, false) => Class::Data,
            _ if self.needs_loader(image) => Class::Relocated,
            _ if may_merge() => self.class_for_merging(ty, image, align),
            _ => Class::ReadOnly,
        }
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

    fn class_for_merging(&self, ty: Type, image: &Image, align: Align) -> Class {
        if let Some(&Composite::Array { element, length }) = self.module.types.composite(ty)
            && matches!(element, Type::I8 | Type::I16 | Type::I32)
        {
            let width = self.module.types.size(element);
            let characters = image.bytes.chunks(width as usize);
            let text = characters.take_while(|character| character.iter().any(|&byte| byte != 0));
            if text.count() as u64 + 1 == length {
                return Class::String(width);
            }
        }
        Class::of_constant(image.size, align)
    }

    /// Whether the linker decides for this global alone if it is kept.
    pub fn stands_alone(&self, id: GlobalId) -> bool {
        self.module.globals[id].comdat.is_some()
            || self.retained.contains(&id)
            || self.associated(id).is_some()
    }

    pub fn associated(&self, id: GlobalId) -> Option<GlobalId> {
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
}
