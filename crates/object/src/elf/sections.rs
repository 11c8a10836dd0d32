//! ELF's section for each function, variable and constant.

use object::elf::{self, SectionFlags, SectionType};
use rcc_ir::{Align, Error, GlobalId, MetadataKind, Result};

use crate::SectionRequest;
use crate::names::global_name;
use crate::sections::{Class, Section, Sections, Tenant};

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

/// The section that assembly asks for, in a function whose own is `home`.
pub(crate) fn requested(request: &SectionRequest, home: &Section) -> Result<Section> {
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

/// The section that all of a class share.
pub(crate) fn usual(class: Class, align: Align) -> Section {
    match class {
        Class::Constant(size) => Section::named(format!(".rodata.cst{size}")).merging(size),
        Class::String(width) => {
            let mut section = Section::named(format!(".rodata.str{width}.{}", align.bytes()));
            section.flags |= elf::SHF_STRINGS;
            section.merging(width)
        }
        _ => Section::named(class.elf_name()),
    }
}

pub(crate) fn for_table(sections: &Sections, function: GlobalId) -> Section {
    let is_separate = sections.options.function_sections;
    Section {
        group: sections.module.globals[function].comdat,
        ..default_for(sections, function, ".rodata", is_separate)
    }
}

/// The section for constructors or destructors that stay or go with the group of `key`.
pub(crate) fn for_structors(
    sections: &Sections,
    constructs: bool,
    priority: Option<u16>,
    key: Option<GlobalId>,
) -> Section {
    let prefix = if constructs {
        ".init_array"
    } else {
        ".fini_array"
    };
    let name = priority.map_or(prefix.to_owned(), |number| format!("{prefix}.{number}"));
    Section {
        group: key.and_then(|key| sections.module.globals[key].comdat),
        ..Section::named(name)
    }
}

pub(crate) fn choose(sections: &Sections, tenant: Tenant) -> Section {
    let (id, global) = (tenant.id, &sections.module.globals[tenant.id]);
    let mut section = name_and_kind(sections, tenant);
    section.group = global.comdat;
    section.associated = sections.associated(id);
    if (global.attachments.iter()).any(|entry| entry.0 == MetadataKind::Exclude) {
        section.flags = elf::SHF_EXCLUDE;
    }
    if sections.retained.contains(&id) {
        section.flags |= elf::SHF_GNU_RETAIN;
    }
    section
}

fn name_and_kind(sections: &Sections, tenant: Tenant) -> Section {
    let (global, prefix) = (&sections.module.globals[tenant.id], tenant.class.elf_name());
    if let Some(name) = &global.section {
        let mut section = Section::named(name.clone());
        section.flags |= Section::named(prefix).flags;
        if tenant.class == Class::Code {
            section.kind = elf::SHT_PROGBITS;
        }
        return section;
    }
    let is_large = (sections.options.large_data).is_some_and(|least| tenant.size > least);
    if is_large && global.thread_local.is_none() {
        let (usual, name) = (Section::named(prefix), format!(".l{}", &prefix[1..]));
        return Section {
            kind: usual.kind,
            flags: usual.flags | LARGE,
            ..default_for(sections, tenant.id, &name, tenant.is_separate)
        };
    }
    match tenant.class {
        Class::Constant(_) | Class::String(_) => usual(tenant.class, tenant.align),
        _ => default_for(sections, tenant.id, prefix, tenant.is_separate),
    }
}

fn default_for(sections: &Sections, id: GlobalId, prefix: &str, is_separate: bool) -> Section {
    if is_separate || sections.stands_alone(id) {
        Section::named([prefix.as_bytes(), b".", &global_name(sections.module, id)].concat())
    } else {
        Section::named(prefix)
    }
}
