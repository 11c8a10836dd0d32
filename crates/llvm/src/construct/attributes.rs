//! Which attributes are kept, which are dropped as hints, and which are refused. They are known by
//! their words in LLVM's text.

use std::sync::Arc;

use bitflags::Flags as FlagSet;
use rcc_ir::*;

#[rustfmt::skip]
const PARAM_HINTS: &[&str] = &[
    "allocalign", "allocptr", "byref", "dereferenceable_or_null", "immarg", "initializes", "noext",
    "nofpclass", "nofree",
];
#[rustfmt::skip]
const REFUSED_PARAM_ATTRIBUTES: &[&str] = &[
    "inalloca", "preallocated", "swiftasync", "swifterror", "swiftself",
];
#[rustfmt::skip]
const FUNCTION_HINTS: &[&str] = &[
    "allockind", "coro_elide_safe", "coro_only_destroy_when_complete",
    "disable_sanitizer_instrumentation", "jumptable", "nocreateundeforpoison", "nodivergencesource",
    "nooutline", "noprofile", "nosanitize_bounds", "nosanitize_coverage", "optdebug",
    "optforfuzzing", "skipprofile", "vscale_range",
];
#[rustfmt::skip]
const REFUSED_FUNCTION_ATTRIBUTES: &[&str] = &[
    "fn_ret_thunk_extern", "hybrid_patchable", "preallocated", "safestack", "shadowcallstack",
    "speculative_load_hardening",
];
/// String attributes that only make sense beside `allockind`, which is not kept.
const DROPPED_STRINGS: &[&str] = &["alloc-family", "alloc-variant-zeroed"];
/// String attributes that ask for other code in a function, or for a section by the kind of a symbol.
#[rustfmt::skip]
const REFUSED_STRINGS: &[&str] = &[
    "fentry-call", "function-instrument", "instrument-function-entry",
    "instrument-function-entry-inlined", "instrument-function-exit",
    "instrument-function-exit-inlined", "no_callee_saved_registers", "no_caller_saved_registers",
    "patchable-function", "patchable-function-entry", "patchable-function-prefix", "split-stack",
    "xray-instruction-threshold", "zero-call-used-regs", "indirect-tls-seg-refs", "trap-func-name",
    "bss-section", "data-section", "implicit-section-name", "relro-section", "rodata-section",
];

fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| entry.as_bytes() == word)
}

/// The flag whose name is `word` in capitals.
fn flag_named<F: FlagSet + Copy>(word: &[u8]) -> Option<F> {
    let mut flags = F::FLAGS.iter();
    let found = flags.find(|flag| flag.name().as_bytes().eq_ignore_ascii_case(word))?;
    Some(*found.value())
}

/// What becomes of an attribute whose arguments, if it has any, are of no use.
pub enum Treatment<F> {
    Flag(F),
    Hint,
    Refused,
}

#[inline]
pub fn of_parameter(word: &[u8]) -> Option<Treatment<ParamFlags>> {
    match flag_named(word) {
        Some(flag) => Some(Treatment::Flag(flag)),
        None if is_among(word, PARAM_HINTS) => Some(Treatment::Hint),
        None => is_among(word, REFUSED_PARAM_ATTRIBUTES).then_some(Treatment::Refused),
    }
}

#[inline]
pub fn of_function(word: &[u8]) -> Option<Treatment<FunctionFlags>> {
    let is_refused =
        || word.starts_with(b"sanitize_") || is_among(word, REFUSED_FUNCTION_ATTRIBUTES);
    match flag_named(word) {
        Some(flag) => Some(Treatment::Flag(flag)),
        None if is_among(word, FUNCTION_HINTS) => Some(Treatment::Hint),
        None => is_refused().then_some(Treatment::Refused),
    }
}

/// Whether a function keeps the attribute `"key"="value"`.
pub fn keeps_string(key: &[u8], value: &[u8]) -> Result<bool> {
    if is_among(key, REFUSED_STRINGS) && !is_among(value, &["0", "false", "skip", "xray-never"]) {
        let key = BStr::new(key);
        return Err(Error::unsupported(format_args!("the attribute \"{key}\"")));
    }
    Ok(!is_among(key, DROPPED_STRINGS))
}

/// Of two strings with one key, the later counts.
pub fn add_strings(attributes: &mut FunctionAttributes, later: Arc<[(BString, BString)]>) {
    attributes.strings = Some(match attributes.strings.take() {
        None => later,
        Some(earlier) => {
            let is_kept = |old: &&(BString, BString)| later.iter().all(|new| new.0 != old.0);
            let kept = earlier.iter().filter(is_kept);
            kept.chain(later.iter()).cloned().collect()
        }
    });
}

/// The attributes that `memory` replaced in LLVM 16.
pub fn old_memory_attribute(word: &[u8]) -> Option<MemoryEffects> {
    Some(match word {
        b"readnone" => MemoryEffects::empty(),
        b"readonly" => MemoryEffects::READ,
        b"writeonly" => MemoryEffects::WRITE,
        b"argmemonly" => MemoryEffects::ARGUMENTS,
        b"inaccessiblememonly" => MemoryEffects::INACCESSIBLE,
        b"inaccessiblemem_or_argmemonly" => !MemoryEffects::OTHER,
        _ => return None,
    })
}
