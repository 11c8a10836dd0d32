//! COFF's section for each function, variable and constant.
//!
//! A COMDAT is one section, named by a symbol in it: its *key*, which is the section's `associated`
//! global here. Other sections may be *associative*, and stay or go with the section of their key.
//! GNU ld keeps all of those, and tells COMDATs apart by the names of their sections. So for MinGW
//! each name ends in the key's, and every external member of a comdat is a key itself.

use object::elf;
use object::pe::{self, ComdatSelection};
use rcc_ir::{ComdatKind, Error, GlobalId, GlobalKind, Linkage, Module, Result};

use crate::SectionRequest;
use crate::image::Sum;
use crate::names::global_name;
use crate::sections::{Class, Section, Tenant};

/// How assembly spells the rules for choosing among COMDATs.
pub(super) const SELECTIONS: [(ComdatSelection, &str); 6] = [
    (pe::IMAGE_COMDAT_SELECT_NODUPLICATES, "one_only"),
    (pe::IMAGE_COMDAT_SELECT_ANY, "discard"),
    (pe::IMAGE_COMDAT_SELECT_SAME_SIZE, "same_size"),
    (pe::IMAGE_COMDAT_SELECT_EXACT_MATCH, "same_contents"),
    (pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE, "associative"),
    (pe::IMAGE_COMDAT_SELECT_LARGEST, "largest"),
];

/// The section that holds options for the linker.
pub(super) const DIRECTIVES: &str = ".drectve";

impl Section {
    pub(super) fn selection(&self) -> Option<ComdatSelection> {
        (self.foreign != 0).then_some(ComdatSelection(self.foreign as u8))
    }

    pub(super) fn selecting(self, selection: ComdatSelection) -> Self {
        Section {
            foreign: selection.0.into(),
            ..self
        }
    }

    /// Whether the linker may take another object's section in its place.
    pub(super) fn is_replaceable(&self) -> bool {
        self.selection().is_some_and(|selection| {
            selection != pe::IMAGE_COMDAT_SELECT_NODUPLICATES
                && selection != pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE
        })
    }
}

/// The section that all of a class share.
pub(crate) fn usual(class: Class) -> Section {
    match class {
        Class::Code | Class::Data | Class::Zeros => Section::named(class.elf_name()),
        Class::ThreadData | Class::ThreadZeros => Section::of_class(".tls$", Class::Data),
        _ => Section::of_class(".rdata", Class::ReadOnly),
    }
}

pub(crate) fn choose(module: &Module, tenant: Tenant) -> Section {
    let global = &module.globals[tenant.id];
    let mut section = match (&global.section, tenant.class) {
        (None, class) => usual(class),
        (Some(name), class) if name.starts_with(b".bss") => Section {
            name: name.clone(),
            ..usual(class)
        },
        (Some(name), class) => Section {
            name: name.clone(),
            kind: elf::SHT_PROGBITS,
            ..usual(class)
        },
    };
    let Some((key, selection)) = comdat(module, tenant) else {
        return section;
    };
    if module.triple.is_mingw() && global.section.is_none() {
        section.name.push(b'$');
        section.name.extend(&*global_name(module, key));
    }
    section.associated = Some(key);
    section.selecting(selection)
}

/// The key and the rule of the COMDAT that a global belongs in.
fn comdat(module: &Module, tenant: Tenant) -> Option<(GlobalId, ComdatSelection)> {
    let (id, global) = (tenant.id, &module.globals[tenant.id]);
    let alone = pe::IMAGE_COMDAT_SELECT_NODUPLICATES;
    let Some(comdat) = global.comdat.map(|comdat| &module.comdats[comdat]) else {
        let may_be_key = matches!(global.linkage, Linkage::External | Linkage::Internal);
        return (tenant.is_separate && may_be_key && global.section.is_none())
            .then_some((id, alone));
    };
    let selection = match comdat.kind {
        ComdatKind::Any => pe::IMAGE_COMDAT_SELECT_ANY,
        ComdatKind::ExactMatch => pe::IMAGE_COMDAT_SELECT_EXACT_MATCH,
        ComdatKind::Largest => pe::IMAGE_COMDAT_SELECT_LARGEST,
        ComdatKind::NoDeduplicate => alone,
        ComdatKind::SameSize => pe::IMAGE_COMDAT_SELECT_SAME_SIZE,
    };
    let key = module.find_global(&comdat.name).filter(|&key| {
        let holder = &module.globals[holder_of(module, key)];
        holder.is_emitted()
            && holder.comdat == global.comdat
            && module.globals[key].linkage != Linkage::Private
    });
    match key {
        Some(key) if holder_of(module, key) == id => {
            let is_local = module.globals[key].linkage.is_local();
            Some((key, if is_local { alone } else { selection }))
        }
        _ if !global.linkage.is_local() && (key.is_none() || module.triple.is_mingw()) => {
            Some((id, selection))
        }
        _ => Some((key?, pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE)),
    }
}

/// The global that an alias points into; any other itself.
fn holder_of(module: &Module, id: GlobalId) -> GlobalId {
    let GlobalKind::Alias { aliasee, .. } = &module.globals[id].kind else {
        return id;
    };
    let base = Sum::of(&module.types, aliasee).ok();
    base.and_then(|sum| sum.as_global())
        .map_or(id, |base| base.0)
}

/// The section for constructors or destructors that stay or go with `key`. Linkers sort these by
/// their names.
pub(crate) fn for_structors(
    module: &Module,
    constructs: bool,
    priority: Option<u16>,
    key: Option<GlobalId>,
) -> Section {
    let section = if module.triple.is_mingw() {
        let stem = if constructs { ".ctors" } else { ".dtors" };
        let rank = priority.map(|priority| format!(".{:05}", u16::MAX - priority));
        Section::of_class(stem.to_owned() + &rank.unwrap_or_default(), Class::Data)
    } else {
        // The C library's own entries are under C and L, which clang calls 200 and 400.
        let rank = match priority {
            None => if constructs { "U" } else { "X" }.to_owned(),
            Some(200) => "C".to_owned(),
            Some(400) => "L".to_owned(),
            Some(number @ ..200) => format!("A{number:05}"),
            Some(number @ ..400) => format!("C{number:05}"),
            Some(number) => format!("T{number:05}"),
        };
        let stem = if constructs { ".CRT$XC" } else { ".CRT$XT" };
        Section::of_class(format!("{stem}{rank}"), Class::ReadOnly)
    };
    let tenant = key.map(|id| Tenant {
        id,
        class: Class::Data,
        size: 0,
        align: Default::default(),
        is_separate: false,
    });
    match tenant.and_then(|tenant| comdat(module, tenant)) {
        Some((key, _)) => Section {
            associated: Some(key),
            ..section.selecting(pe::IMAGE_COMDAT_SELECT_ASSOCIATIVE)
        },
        None => section,
    }
}

/// The section of the word `name`, which holds an address.
pub(super) fn for_pointer(name: &[u8]) -> Section {
    Section::of_class([b".rdata$", name].concat(), Class::ReadOnly)
        .selecting(pe::IMAGE_COMDAT_SELECT_ANY)
}

/// The section that assembly asks for.
pub(crate) fn requested(request: &SectionRequest) -> Result<Section> {
    let has = |letter| {
        request
            .flags
            .as_ref()
            .is_some_and(|all| all.contains(&letter))
    };
    let mut letters = request.flags.iter().flat_map(|flags| flags.iter());
    if let Some(letter) = letters.find(|letter| !b"abdnrwxyiD".contains(letter)) {
        let letter = letter.escape_ascii();
        return Err(Error::unsupported(format!("the section flag '{letter}'")));
    }
    let starts = |stem: &str| request.flags.is_none() && request.name.starts_with(stem.as_bytes());
    let class = match () {
        _ if has(b'x') || starts(".text") => Class::Code,
        _ if has(b'b') || starts(".bss") => Class::Zeros,
        _ if has(b'r') && !has(b'w') || starts(".rdata") => Class::ReadOnly,
        _ => Class::Data,
    };
    let mut section = Section::of_class(request.name.clone(), class);
    if has(b'n') || request.name == DIRECTIVES {
        section.flags = elf::SHF_EXCLUDE;
    } else if has(b'D') {
        section.flags = elf::SectionFlags(0);
    }
    if request.kind.is_empty() {
        return Ok(section);
    }
    let known = SELECTIONS.iter().find(|known| request.kind == known.1);
    let unknown = || Error::unsupported(format!("the kind of COMDAT '{}'", request.kind));
    Ok(section.selecting(known.ok_or_else(unknown)?.0))
}
