//! A view of debug metadata in which a field that is missing reads as zero or none.

use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The limit on how deep scopes nest. It also ends any cycle of them.
pub const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    module: &'a Module,
    pub id: MetadataId,
    pub data: &'a MetadataNode,
}

impl<'a> Node<'a> {
    pub fn new(module: &'a Module, id: MetadataId) -> Self {
        let data = &module.metadata[id];
        Node { module, id, data }
    }

    pub fn kind(self) -> &'a str {
        self.data.kind.as_deref().unwrap_or_default()
    }

    pub fn follow(self, value: &MetadataValue) -> Option<Node<'a>> {
        Some(Node::new(self.module, value.as_node()?))
    }

    pub fn node(self, field: &str) -> Option<Node<'a>> {
        self.follow(self.data.field(field)?)
    }

    pub fn number(self, field: &str) -> u64 {
        let value = self.data.field(field);
        value.and_then(MetadataValue::as_code).unwrap_or(0)
    }

    /// DWARF's strings end at a zero byte. An empty one counts as none.
    pub fn text(self, field: &str) -> Option<&'a [u8]> {
        let mut parts = self
            .data
            .field(field)?
            .as_string()?
            .split(|&byte| byte == 0);
        parts.next().filter(|text| !text.is_empty())
    }

    /// The elements of the tuple in a field; `None` for each that is no node.
    pub fn slots(self, field: &str) -> impl Iterator<Item = Option<Node<'a>>> + use<'a> {
        let elements = self.node(field).into_iter().flat_map(|x| &x.data.fields);
        elements.map(move |element| self.follow(&element.value))
    }

    pub fn list(self, field: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.slots(field).flatten()
    }

    pub fn flags(self) -> DebugFlags {
        DebugFlags::from_bits_truncate(self.number("flags"))
    }

    pub fn subprogram_flags(self) -> SubprogramFlags {
        SubprogramFlags::from_bits_truncate(self.number("spFlags"))
    }

    /// This scope, and those around it.
    pub fn scopes(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(Some(self), |node| node.node("scope")).take(MAX_DEPTH)
    }

    pub fn subprogram(self) -> Option<Node<'a>> {
        self.scopes().find(|node| node.kind() == "DISubprogram")
    }

    /// The size of a type in bits, seen through names and qualifiers.
    pub fn size(self) -> u64 {
        let underlying = std::iter::successors(Some(self), |ty| ty.node("baseType"));
        let mut sizes = underlying.take(MAX_DEPTH).map(|ty| ty.number("size"));
        sizes.find(|&size| size != 0).unwrap_or(0)
    }

    pub fn is_block(self) -> bool {
        self.kind().starts_with("DILexicalBlock")
    }
}

/// What all units need to know of the module.
pub struct Facts<'a> {
    pub module: &'a Module,
    /// The lexical blocks in which something is declared. The others get no entry.
    populated: FxHashSet<MetadataId>,
    /// For each `DIGlobalVariable`, the globals that hold it, each with its expression.
    pub storage: FxHashMap<MetadataId, Vec<(GlobalId, DebugExpression)>>,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (mut populated, mut storage) =
            (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        for node in module.metadata.keys().map(|id| Node::new(module, id)) {
            if !node.is_block() && node.kind() != "DILabel" {
                let mut around = node.node("scope").into_iter().flat_map(Node::scopes);
                let block = around.find(|scope| scope.kind() != "DILexicalBlockFile");
                populated.extend(block.filter(|x| x.is_block()).map(|block| block.id));
            }
        }
        for (id, global) in &module.globals {
            let is_stored = global.is_emitted() && global.signature().is_none();
            let attached = global
                .attachments
                .iter()
                .filter(|x| x.0 == MetadataKind::Dbg);
            for pair in attached
                .map(|x| Node::new(module, x.1))
                .filter(|_| is_stored)
            {
                if let (Some(variable), Some(expression)) = (pair.node("var"), expression_of(pair))
                {
                    storage
                        .entry(variable.id)
                        .or_default()
                        .push((id, expression));
                }
            }
        }
        Facts {
            module,
            populated,
            storage,
        }
    }

    /// The innermost of `scope` and those around it that has an entry; `None` for the unit's.
    pub fn described_scope(&self, scope: Node<'a>) -> Option<Node<'a>> {
        let has_entry = |scope: &Node| !scope.is_block() || self.populated.contains(&scope.id);
        let found = scope.scopes().find(has_entry)?;
        (!matches!(found.kind(), "DIFile" | "DICompileUnit")).then_some(found)
    }
}

/// That of a `DIGlobalVariableExpression`.
pub fn expression_of(pair: Node<'_>) -> Option<DebugExpression> {
    DebugExpression::from_node(pair.node("expr")?.data).ok()
}
