//! The numbers that the words of debug metadata stand for. Text spells a tag `DW_TAG_member`, and
//! bitcode holds only its number.

use std::sync::LazyLock;

use gimli::constants::*;
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// A node's `flags`, as far as they mean something in DWARF.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct DebugFlags: u64 {
        const PRIVATE = 1;
        const PROTECTED = 2;
        const PUBLIC = 3;
        const FWD_DECL = 1 << 2;
        const VIRTUAL = 1 << 5;
        const ARTIFICIAL = 1 << 6;
        const EXPLICIT = 1 << 7;
        const PROTOTYPED = 1 << 8;
        const OBJECT_POINTER = 1 << 10;
        const VECTOR = 1 << 11;
        const STATIC_MEMBER = 1 << 12;
        const L_VALUE_REFERENCE = 1 << 13;
        const R_VALUE_REFERENCE = 1 << 14;
        const EXPORT_SYMBOLS = 1 << 15;
        const BIT_FIELD = 1 << 19;
        const NO_RETURN = 1 << 20;
        const TYPE_PASS_BY_VALUE = 1 << 22;
        const TYPE_PASS_BY_REFERENCE = 1 << 23;
        const ENUM_CLASS = 1 << 24;
    }
}

bitflags::bitflags! {
    /// A subprogram's `spFlags`, as far as they mean something in DWARF.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SubprogramFlags: u64 {
        const VIRTUAL = 1;
        const PURE_VIRTUAL = 2;
        const LOCAL_TO_UNIT = 1 << 2;
        const DEFINITION = 1 << 3;
        const MAIN_SUBPROGRAM = 1 << 8;
        const DELETED = 1 << 9;
    }
}

/// The operations that LLVM adds to DWARF's, numbered from [`FIRST_LLVM_OPERATION`].
const LLVM_OPERATIONS: [&str; 8] = [
    "DW_OP_LLVM_fragment",
    "DW_OP_LLVM_convert",
    "DW_OP_LLVM_tag_offset",
    "DW_OP_LLVM_entry_value",
    "DW_OP_LLVM_implicit_pointer",
    "DW_OP_LLVM_arg",
    "DW_OP_LLVM_extract_bits_sext",
    "DW_OP_LLVM_extract_bits_zext",
];
const FIRST_LLVM_OPERATION: u64 = 0x1000;

const OTHER_WORDS: [(&str, u64); 9] = [
    ("false", 0),
    ("true", 1),
    ("NoDebug", 0),
    ("FullDebug", 1),
    ("LineTablesOnly", 2),
    ("DebugDirectivesOnly", 3),
    ("CSK_MD5", 1),
    ("CSK_SHA1", 2),
    ("CSK_SHA256", 3),
];

/// The name of an operation of a `DIExpression`.
pub fn debug_operation_name(code: u64) -> Option<&'static str> {
    match code.checked_sub(FIRST_LLVM_OPERATION) {
        Some(index) => LLVM_OPERATIONS.get(usize::try_from(index).ok()?).copied(),
        None => DwOp(code.try_into().ok()?).static_string(),
    }
}

/// The number of a word, or the union of flags joined by `|`, of which unknown ones count as none.
pub(crate) fn debug_word_number(word: &str) -> Option<u64> {
    static NUMBERS: LazyLock<FxHashMap<String, u64>> = LazyLock::new(all_words);
    let number = |word: &str| NUMBERS.get(word).copied().or_else(|| word.parse().ok());
    if word.contains('|') {
        return Some((word.split(" | ").filter_map(number)).fold(0, |all, flag| all | flag));
    }
    number(word)
}

fn all_words() -> FxHashMap<String, u64> {
    let mut words: FxHashMap<String, u64> = FxHashMap::default();
    let mut add = |name: Option<&str>, code: u64| words.extend(name.map(|x| (x.to_owned(), code)));
    // Vendors' tags and languages start at 0x4080 and 0x8000.
    for code in (0..0x100).chain(0x4080..0x4200).chain(0x8000..0x8010) {
        add(DwTag(code).static_string(), code.into());
        add(DwLang(code).static_string(), code.into());
    }
    for code in 0..=u8::MAX {
        add(DwOp(code).static_string(), code.into());
        add(DwAte(code).static_string(), code.into());
        add(DwVirtuality(code).static_string(), code.into());
    }
    let llvm_operations = LLVM_OPERATIONS.into_iter().zip(FIRST_LLVM_OPERATION..);
    for (name, code) in llvm_operations.chain(OTHER_WORDS) {
        add(Some(name), code);
    }
    words.extend(flag_words::<DebugFlags>("DIFlag"));
    words.extend(flag_words::<SubprogramFlags>("DISPFlag"));
    words
}

/// `FWD_DECL` is spelled `DIFlagFwdDecl`.
fn flag_words<F: bitflags::Flags<Bits = u64>>(prefix: &str) -> impl Iterator<Item = (String, u64)> {
    let capitalised = |part: &str| part[..1].to_owned() + &part[1..].to_lowercase();
    F::FLAGS.iter().map(move |flag| {
        let name: String = flag.name().split('_').map(capitalised).collect();
        (format!("{prefix}{name}"), flag.value().bits())
    })
}
