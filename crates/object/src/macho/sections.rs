//! Mach-O's section for each function, variable and constant. Its name here is `SEGMENT,SECTION`.

use bstr::ByteSlice;
use object::macho::*;
use rcc_ir::{Error, Linkage, Module, Result};

use crate::sections::{Class, Section, Tenant};

const NAME_LIMIT: usize = 16;
pub(super) const TYPE_MASK: u32 = 0xff;

/// How assembly spells the types and the attributes.
pub(super) const TYPES: [(SectionType, &str); 14] = [
    (S_REGULAR, "regular"),
    (S_ZEROFILL, "zerofill"),
    (S_CSTRING_LITERALS, "cstring_literals"),
    (S_4BYTE_LITERALS, "4byte_literals"),
    (S_8BYTE_LITERALS, "8byte_literals"),
    (S_16BYTE_LITERALS, "16byte_literals"),
    (S_LITERAL_POINTERS, "literal_pointers"),
    (S_MOD_INIT_FUNC_POINTERS, "mod_init_funcs"),
    (S_MOD_TERM_FUNC_POINTERS, "mod_term_funcs"),
    (S_COALESCED, "coalesced"),
    (S_INTERPOSING, "interposing"),
    (S_THREAD_LOCAL_REGULAR, "thread_local_regular"),
    (S_THREAD_LOCAL_ZEROFILL, "thread_local_zerofill"),
    (S_THREAD_LOCAL_VARIABLES, "thread_local_variables"),
];
pub(super) const ATTRIBUTES: [(SectionFlags, &str); 7] = [
    (S_ATTR_PURE_INSTRUCTIONS, "pure_instructions"),
    (S_ATTR_NO_TOC, "no_toc"),
    (S_ATTR_STRIP_STATIC_SYMS, "strip_static_syms"),
    (S_ATTR_NO_DEAD_STRIP, "no_dead_strip"),
    (S_ATTR_LIVE_SUPPORT, "live_support"),
    (S_ATTR_SELF_MODIFYING_CODE, "self_modifying_code"),
    (S_ATTR_DEBUG, "debug"),
];

/// The sections that have their type and attributes even where their name stands alone.
const KNOWN: [(&str, SectionType, u32); 13] = [
    ("__TEXT,__text", S_REGULAR, S_ATTR_PURE_INSTRUCTIONS.0),
    ("__TEXT,__cstring", S_CSTRING_LITERALS, 0),
    ("__TEXT,__literal4", S_4BYTE_LITERALS, 0),
    ("__TEXT,__literal8", S_8BYTE_LITERALS, 0),
    ("__TEXT,__literal16", S_16BYTE_LITERALS, 0),
    ("__DATA,__bss", S_ZEROFILL, 0),
    ("__DATA,__mod_init_func", S_MOD_INIT_FUNC_POINTERS, 0),
    ("__DATA,__mod_term_func", S_MOD_TERM_FUNC_POINTERS, 0),
    ("__DATA,__thread_data", S_THREAD_LOCAL_REGULAR, 0),
    ("__DATA,__thread_bss", S_THREAD_LOCAL_ZEROFILL, 0),
    ("__DATA,__thread_vars", S_THREAD_LOCAL_VARIABLES, 0),
    ("__LD,__compact_unwind", S_REGULAR, S_ATTR_DEBUG.0),
    (
        "__TEXT,__eh_frame",
        S_COALESCED,
        S_ATTR_NO_TOC.0 | S_ATTR_STRIP_STATIC_SYMS.0 | S_ATTR_LIVE_SUPPORT.0,
    ),
];

fn new(name: &[u8], kind: SectionType, attributes: u32) -> Section {
    let class = match kind {
        S_ZEROFILL | S_THREAD_LOCAL_ZEROFILL => Class::Zeros,
        _ if attributes & S_ATTR_PURE_INSTRUCTIONS.0 != 0 => Class::Code,
        _ => Class::Data,
    };
    let section = Section {
        foreign: u32::from(kind.0) | attributes,
        ..Section::of_class(name, class)
    };
    match kind {
        S_4BYTE_LITERALS => section.merging(4),
        S_8BYTE_LITERALS => section.merging(8),
        S_16BYTE_LITERALS => section.merging(16),
        S_CSTRING_LITERALS => section.merging(1),
        _ => section,
    }
}

/// A section with the type and attributes that its name implies.
pub(super) fn named(name: impl AsRef<[u8]>) -> Section {
    let name = name.as_ref();
    match KNOWN.iter().find(|known| known.0.as_bytes() == name) {
        Some(&(_, kind, attributes)) => new(name, kind, attributes),
        None => new(name, S_REGULAR, 0),
    }
}

/// The section that all of a class share.
pub(crate) fn usual(class: Class) -> Section {
    named(match class {
        Class::Code => "__TEXT,__text",
        Class::Constant(4) => "__TEXT,__literal4",
        Class::Constant(8) => "__TEXT,__literal8",
        Class::Constant(16) => "__TEXT,__literal16",
        Class::String(1) => "__TEXT,__cstring",
        Class::Constant(_) | Class::String(_) | Class::ReadOnly => "__TEXT,__const",
        Class::Relocated => "__DATA,__const",
        Class::Data => "__DATA,__data",
        Class::Zeros => "__DATA,__bss",
        Class::ThreadData => "__DATA,__thread_data",
        Class::ThreadZeros => "__DATA,__thread_bss",
    })
}

pub(crate) fn choose(module: &Module, tenant: Tenant) -> Result<Section> {
    let global = &module.globals[tenant.id];
    let is_weak = !global.linkage.is_local() && global.linkage != Linkage::External;
    Ok(match (&global.section, tenant.class) {
        (Some(_), Class::ThreadData | Class::ThreadZeros) => {
            return Err(Error::unsupported(
                "in Mach-O, a thread-local variable in a section of its choice",
            ));
        }
        (Some(stated), Class::Code) => {
            let section = parse(stated)?;
            let attributes = section.foreign & !TYPE_MASK | S_ATTR_PURE_INSTRUCTIONS.0;
            new(&section.name, S_REGULAR, attributes)
        }
        (Some(stated), _) => parse(stated)?,
        // The linker chooses only among definitions that have bytes, and packs strings tight.
        (None, Class::Zeros) if is_weak => usual(Class::Data),
        (None, Class::String(_)) if tenant.align.log2() > 0 => usual(Class::ReadOnly),
        (None, class) => usual(class),
    })
}

pub(crate) fn for_structors(constructs: bool) -> Section {
    named(match constructs {
        true => "__DATA,__mod_init_func",
        false => "__DATA,__mod_term_func",
    })
}

/// The section that ELF calls `name`.
pub(crate) fn for_debugging(name: &str) -> Section {
    let name = format!("__DWARF,__{:.14}", &name[1..]);
    new(name.as_bytes(), S_REGULAR, S_ATTR_DEBUG.0)
}

/// `SEGMENT,SECTION[,type[,attribute+...]]`, or a directive that stands for that.
pub(crate) fn parse(text: &[u8]) -> Result<Section> {
    let words: Vec<&[u8]> = text.split_str(",").map(<[u8]>::trim_ascii).collect();
    let unknown = |word: &[u8]| {
        Error::unsupported(format!(
            "in the section '{}', '{}'",
            text.as_bstr(),
            word.as_bstr()
        ))
    };
    let fits = |name: &[u8]| (1..=NAME_LIMIT).contains(&name.len());
    let (name, rest) = match words[..] {
        [b".text"] => return Ok(usual(Class::Code)),
        [b".data"] => return Ok(usual(Class::Data)),
        [b".bss"] => return Ok(usual(Class::Zeros)),
        [segment, section, ref rest @ ..] if fits(segment) && fits(section) => {
            ([segment, b",", section].concat(), rest)
        }
        _ => {
            return Err(Error::new(format!(
                "the section '{}' is not 'SEGMENT,SECTION', with names of up to 16 bytes",
                text.as_bstr()
            )));
        }
    };
    let (kind, attributes) = match *rest {
        [] => return Ok(named(name)),
        [kind] => (kind, &b""[..]),
        [kind, attributes] => (kind, attributes),
        [_, _, extra, ..] => return Err(unknown(extra)),
    };
    let known = TYPES.iter().find(|known| known.1.as_bytes() == kind);
    let mut flags = 0;
    for word in attributes.split_str("+").map(<[u8]>::trim_ascii) {
        match ATTRIBUTES.iter().find(|known| known.1.as_bytes() == word) {
            Some((flag, _)) => flags |= flag.0,
            None if matches!(word, b"" | b"none") => {}
            None => return Err(unknown(word)),
        }
    }
    Ok(new(&name, known.ok_or_else(|| unknown(kind))?.0, flags))
}
