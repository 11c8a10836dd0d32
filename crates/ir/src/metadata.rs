//! Metadata: a graph of nodes in the module, attached to instructions and globals by kind.

use bstr::BString;
use smallvec::SmallVec;

use crate::{Constant, entity, keywords};

entity!(
    /// A node in [`Module::metadata`](crate::Module::metadata).
    MetadataId,
    "!"
);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MetadataNode {
    pub distinct: bool,
    /// `DISubprogram` and the like; `None` for a tuple.
    pub kind: Option<Word>,
    pub fields: Box<[MetadataField]>,
}

/// An identifier in a specialised node: its kind, a field's name, or `DW_TAG_member`.
pub type Word = std::sync::Arc<str>;

#[derive(Clone, Debug, PartialEq)]
pub struct MetadataField {
    /// `None` in a tuple or a `DIExpression`.
    pub name: Option<Word>,
    pub value: MetadataValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MetadataValue {
    Null,
    Node(MetadataId),
    String(BString),
    Constant(Constant),
    /// A bare number in a specialised node.
    Number(i128),
    /// Other bare text in a specialised node: `true`, `DW_ATE_signed`, `DIFlagA | DIFlagB`.
    Word(Word),
}

impl MetadataNode {
    /// The field called `name` of a specialised node.
    pub fn field(&self, name: &str) -> Option<&MetadataValue> {
        let found = self
            .fields
            .iter()
            .find(|field| field.name.as_deref() == Some(name));
        found.map(|field| &field.value)
    }

    /// Element `index` of a tuple.
    pub fn element(&self, index: usize) -> Option<&MetadataValue> {
        self.fields.get(index).map(|field| &field.value)
    }
}

impl MetadataValue {
    pub fn as_node(&self) -> Option<MetadataId> {
        match self {
            MetadataValue::Node(id) => Some(*id),
            _ => None,
        }
    }

    pub fn as_string(&self) -> Option<&[u8]> {
        match self {
            MetadataValue::String(text) => Some(text),
            _ => None,
        }
    }

    /// A tag, flags or the like, spelled as a word or as its number. A negative number wraps.
    pub fn as_code(&self) -> Option<u64> {
        match self {
            MetadataValue::Word(word) => crate::debug_word_number(word),
            MetadataValue::Number(number) => Some(*number as u64),
            _ => self.as_u64(),
        }
    }

    /// A bare number or an integer constant, if it is within `u64`.
    pub fn as_u64(&self) -> Option<u64> {
        match self {
            MetadataValue::Number(number) => u64::try_from(*number).ok(),
            MetadataValue::Constant(constant) => constant.as_bits()?.to_u64(),
            _ => None,
        }
    }
}

keywords!(
    /// The attachments that are kept; others are hints, and are dropped. On an instruction, `!dbg`
    /// becomes its location and branch weights go on its edges.
    MetadataKind {
        Tbaa = "tbaa", TbaaStruct = "tbaa.struct", AliasScope = "alias.scope", NoAlias = "noalias",
        Range = "range", NonNull = "nonnull", NoUndef = "noundef", Align = "align",
        Dereferenceable = "dereferenceable", InvariantLoad = "invariant.load",
        NonTemporal = "nontemporal", Loop = "llvm.loop", AccessGroup = "llvm.access.group",
        Unpredictable = "unpredictable", SrcLoc = "srcloc", FpMath = "fpmath", Dbg = "dbg",
        Associated = "associated", Exclude = "exclude", OutsideFrame = "coro.outside.frame",
        AbsoluteSymbol = "absolute_symbol",
    }
);

pub type Attachments = SmallVec<[(MetadataKind, MetadataId); 2]>;
