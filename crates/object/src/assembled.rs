//! What assembly adds to an object besides a function's own code: sections and symbols.

use rcc_ir::BString;

use crate::{Code, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Assembled {
    pub fragments: Vec<Fragment>,
    /// What directives say about each symbol. Text has them in place instead.
    pub symbols: Vec<(BString, Attribute)>,
}

/// Code or data that assembly puts in a section of its choice.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub section: SectionRequest,
    pub code: Code,
    /// Its first label that is not temporary.
    pub defines: Option<BString>,
}

/// The operands of a `.section` directive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SectionRequest {
    /// Empty for the section of the function. In Mach-O, it is all the operands.
    pub name: BString,
    /// Letters such as `ax`; `None` for those that the name implies.
    pub flags: Option<BString>,
    /// A word such as `progbits`, or COFF's `discard`; empty for the one that the name implies.
    pub kind: BString,
    pub entry_size: u64,
    /// The signature of its COMDAT group.
    pub group: Option<BString>,
}

impl SectionRequest {
    pub fn is_code(&self) -> bool {
        match &self.flags {
            Some(flags) => flags.contains(&b'x'),
            None => self.name.is_empty() || self.name.starts_with(b".text"),
        }
    }
}

rcc_ir::keywords!(
    /// The directives that only name a symbol.
    Mark {
        Global = ".globl", Weak = ".weak", Local = ".local", Hidden = ".hidden",
        Protected = ".protected", Internal = ".internal", PrivateExtern = ".private_extern",
        WeakDefinition = ".weak_definition", WeakReference = ".weak_reference",
    }
);

rcc_ir::keywords!(SymbolKind {
    Function = "function", Object = "object", ThreadLocal = "tls_object",
    Indirect = "gnu_indirect_function", Unknown = "notype",
});

#[derive(Clone, Debug)]
pub enum Attribute {
    Mark(Mark),
    Kind(SymbolKind),
    Size(Difference),
    /// It is another symbol plus an offset, or a number.
    Equals(Difference),
    Common {
        size: u64,
        align: u64,
    },
    /// It is also known by this name, which has an `@` and a version.
    Version(BString),
}

/// `plus - minus + addend`.
#[derive(Clone, Debug)]
pub struct Difference {
    pub plus: Option<Symbol>,
    pub minus: Option<Symbol>,
    pub addend: i64,
}
