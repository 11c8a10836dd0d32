//! The names of symbols, and how assembly spells them.

use std::borrow::Cow;
use std::io::Write;

use rcc_ir::{DllStorage, GlobalId, Linkage, Module};

use crate::{Format, POINTER_PREFIX, Symbol};

/// Marks a name that must be used as it is, with no prefix.
pub(crate) const VERBATIM: &[u8] = b"\x01";

/// The name that the linker sees.
pub(crate) fn global_name(module: &Module, id: GlobalId) -> Cow<'_, [u8]> {
    let (global, format) = (&module.globals[id], Format::of(&module.triple));
    if let Some(verbatim) = global.name.strip_prefix(VERBATIM) {
        return verbatim.into();
    }
    let name: Cow<[u8]> = if global.name.is_empty() {
        format!("__unnamed_{}", id.as_u32()).into_bytes().into()
    } else {
        global.name.as_slice().into()
    };
    match (global.linkage, format.symbol_prefix()) {
        (Linkage::Private, _) => [format.private_prefix(), &name].concat().into(),
        (_, []) => name,
        (_, prefix) => [prefix, &name].concat().into(),
    }
}

/// The global that the linker would know as `name`, unless the IR gives its name verbatim.
pub(crate) fn find_prefixed(module: &Module, name: &[u8]) -> Option<GlobalId> {
    module.find_global(name.strip_prefix(Format::of(&module.triple).symbol_prefix())?)
}

/// The global that the linker knows as `name`.
pub(crate) fn find_symbol(module: &Module, name: &[u8]) -> Option<GlobalId> {
    find_prefixed(module, name).or_else(|| match Format::of(&module.triple) {
        Format::Elf => None,
        _ => module.find_global(&[VERBATIM, name].concat()),
    })
}

/// In COFF, the name of the word that holds a global's address.
pub(crate) fn pointer_name(module: &Module, id: GlobalId) -> Vec<u8> {
    let prefix = match module.globals[id].dll_storage {
        DllStorage::Import => b"__imp_",
        _ => POINTER_PREFIX,
    };
    [prefix, &global_name(module, id)].concat()
}

/// Appends the assembly spelling of `symbol`, as the code of `function` refers to it.
pub(crate) fn write_symbol(
    out: &mut Vec<u8>,
    module: &Module,
    function: GlobalId,
    symbol: &Symbol,
) {
    let (number, format) = (function.as_u32(), Format::of(&module.triple));
    let prefix = format.label_prefix();
    // Writing to a vector cannot fail.
    let _ = match symbol {
        Symbol::Global(id) => return write_name(out, &global_name(module, *id)),
        Symbol::Named(name) => match (find_symbol(module, name), name.strip_prefix(b".L")) {
            (Some(id), _) => return write_name(out, &global_name(module, id)),
            (None, Some(label)) => return write_name(out, &[prefix.as_bytes(), label].concat()),
            (None, None) => return write_name(out, name),
        },
        Symbol::BlockAddress { function, label } => {
            write!(out, "{prefix}block{}_{label}", function.as_u32())
        }
        Symbol::Data(index) => write!(out, "{prefix}CPI{number}_{index}"),
        Symbol::PointerTo(id) if format == Format::Coff => {
            return write_name(out, &pointer_name(module, *id));
        }
        Symbol::PointerTo(id) => write!(out, "{prefix}pointer{}", id.as_u32()),
        Symbol::Code => write!(out, "{prefix}func_begin{number}"),
    };
}

/// Appends a symbol's name, in quotes unless it is a plain word.
pub(crate) fn write_name(out: &mut Vec<u8>, name: &[u8]) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
    let after_dot = name.strip_prefix(b".").unwrap_or(name);
    let starts_as_word = matches!(after_dot.first(), Some(b'a'..=b'z' | b'A'..=b'Z' | b'_'));
    if starts_as_word && name.iter().all(is_plain) {
        return out.extend_from_slice(name);
    }
    out.push(b'"');
    for &byte in name {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}

/// Appends any bytes as a string literal.
pub(crate) fn write_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b' '..=b'~' => out.push(byte),
            _ => {
                out.push(b'\\');
                out.extend([6, 3, 0].map(|shift| b'0' + (byte >> shift & 7)));
            }
        }
    }
    out.push(b'"');
}
