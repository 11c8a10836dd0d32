//! One compile unit's tree of entries.
//!
//! A node gets its entry when it is first referred to, and its attributes later from a queue, so that
//! nothing recurses along the references between types.

use std::collections::VecDeque;

use gimli::write::{AttributeValue, Dwarf, FileId, Unit, UnitEntryId};
use gimli::*;
use rcc_ir::{DebugFlags, MetadataId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::{Facts, MAX_DEPTH, Node};
use super::{Described, lines};

pub struct UnitBuilder<'a> {
    pub facts: &'a Facts<'a>,
    node: Node<'a>,
    pub dwarf: &'a mut Dwarf,
    pub unit: Unit,
    pub files: FxHashMap<MetadataId, FileId>,
    /// The subprograms whose code has several copies, which each refer to one abstract entry.
    pub abstracts: FxHashSet<MetadataId>,
    pub entries: FxHashMap<MetadataId, UnitEntryId>,
    depths: FxHashMap<UnitEntryId, usize>,
    unfilled: VecDeque<(Node<'a>, UnitEntryId)>,
}

impl<'a> UnitBuilder<'a> {
    pub fn new(
        facts: &'a Facts<'a>,
        node: Node<'a>,
        encoding: Encoding,
        dwarf: &'a mut Dwarf,
    ) -> Self {
        UnitBuilder {
            facts,
            node,
            unit: Unit::new(encoding, lines::empty_program(node, encoding, dwarf)),
            dwarf,
            files: FxHashMap::default(),
            abstracts: FxHashSet::default(),
            entries: FxHashMap::default(),
            depths: FxHashMap::default(),
            unfilled: VecDeque::new(),
        }
    }

    pub(super) fn build(mut self, functions: &[Described<'a>]) -> Unit {
        self.describe_unit();
        self.add_code(functions);
        let unit = self.node;
        unit.list("globals").for_each(|pair| self.add_global(pair));
        for field in ["enums", "retainedTypes", "imports"] {
            unit.list(field).for_each(|node| _ = self.entry(node));
        }
        self.fill_all();
        self.unit
    }

    fn describe_unit(&mut self) {
        let (unit, root) = (self.node, self.unit.root());
        self.set_text(root, DW_AT_producer, unit.text("producer"));
        let language = AttributeValue::Language(DwLang(unit.number("language") as u16));
        self.set(root, DW_AT_language, language);
        if let Some(file) = unit.node("file") {
            self.set_text(root, DW_AT_name, file.text("filename"));
            self.set_text(root, DW_AT_comp_dir, file.text("directory"));
        }
    }

    /// Gives each entry that waits for them its attributes and members.
    pub fn fill_all(&mut self) {
        while let Some((node, entry)) = self.unfilled.pop_front() {
            match node.kind() {
                "DISubprogram" => self.fill_subprogram(node, entry),
                "DILocalVariable" | "DIGlobalVariable" => self.fill_variable(node, entry),
                "DIImportedEntity" => self.fill_import(node, entry),
                "DINamespace" | "DIModule" | "DICommonBlock" => self.fill_namespace(node, entry),
                "DILexicalBlock" => {}
                _ => self.fill_type(node, entry),
            }
        }
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        let depth = self.depths.get(&parent).map_or(1, |depth| depth + 1);
        let (parent, depth) = match depth {
            ..MAX_DEPTH => (parent, depth),
            _ => (self.unit.root(), 1),
        };
        let entry = self.unit.add(parent, tag);
        self.depths.insert(entry, depth);
        entry
    }

    /// The node's own entry, within those of its scopes.
    pub fn entry(&mut self, node: Node<'a>) -> UnitEntryId {
        let (mut missing, mut next) = (Vec::new(), Some(node));
        let mut parent = loop {
            let Some(node) = next.filter(|_| missing.len() < MAX_DEPTH) else {
                break self.unit.root();
            };
            if let Some(&known) = self.entries.get(&node.id) {
                break known;
            }
            missing.push(node);
            // The definition of a member stands outside its class.
            let scope = node
                .node("scope")
                .filter(|_| node.node("declaration").is_none());
            next = scope.and_then(|scope| self.facts.described_scope(scope));
        };
        for node in missing.into_iter().rev() {
            parent = self.entry_in(parent, node);
        }
        parent
    }

    /// The node's own entry, which is put into `parent` if it is new.
    pub fn entry_in(&mut self, parent: UnitEntryId, node: Node<'a>) -> UnitEntryId {
        if let Some(&known) = self.entries.get(&node.id) {
            return known;
        }
        let entry = self.add(parent, tag_of(node));
        self.entries.insert(node.id, entry);
        self.unfilled.push_back((node, entry));
        if node.kind() == "DISubprogram" {
            for parameter in parameters(node) {
                self.entry_in(entry, parameter);
            }
        }
        entry
    }

    pub fn set(&mut self, entry: UnitEntryId, name: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(name, value);
    }

    pub fn set_flag(&mut self, entry: UnitEntryId, name: DwAt, holds: bool) {
        if holds {
            self.set(entry, name, AttributeValue::FlagPresent);
        }
    }

    pub fn set_number(&mut self, entry: UnitEntryId, name: DwAt, number: u64) {
        self.set(entry, name, AttributeValue::Udata(number));
    }

    pub fn set_text(&mut self, entry: UnitEntryId, name: DwAt, text: Option<&[u8]>) {
        if let Some(text) = text {
            let id = self.dwarf.strings.add(text);
            self.set(entry, name, AttributeValue::StringRef(id));
        }
    }

    pub fn set_reference(&mut self, entry: UnitEntryId, name: DwAt, to: Option<Node<'a>>) {
        if let Some(to) = to {
            let to = self.entry(to);
            self.set(entry, name, AttributeValue::UnitRef(to));
        }
    }

    /// What most kinds of node have: a name, a place in the source, and some flags.
    pub fn set_common(&mut self, entry: UnitEntryId, node: Node<'a>) {
        self.set_text(entry, DW_AT_name, node.text("name"));
        self.set_text(entry, DW_AT_linkage_name, node.text("linkageName"));
        self.set_position(entry, node);
        let flags = node.flags();
        self.set_flag(
            entry,
            DW_AT_artificial,
            flags.contains(DebugFlags::ARTIFICIAL),
        );
        let access = match flags & DebugFlags::PUBLIC {
            DebugFlags::PUBLIC => Some(DW_ACCESS_public),
            DebugFlags::PROTECTED => Some(DW_ACCESS_protected),
            DebugFlags::PRIVATE => Some(DW_ACCESS_private),
            _ => None,
        };
        if let Some(access) = access {
            self.set(
                entry,
                DW_AT_accessibility,
                AttributeValue::Accessibility(access),
            );
        }
        if let bits @ 8.. = node.number("align") {
            self.set_number(entry, DW_AT_alignment, bits / 8);
        }
    }

    pub fn set_position(&mut self, entry: UnitEntryId, node: Node<'a>) {
        if let line @ 1.. = node.number("line") {
            let file = self.file_of(node);
            self.set(
                entry,
                DW_AT_decl_file,
                AttributeValue::FileIndex(Some(file)),
            );
            self.set_number(entry, DW_AT_decl_line, line);
        }
    }
}

/// The parameters that a subprogram keeps even if they have no location, in order.
pub fn parameters(subprogram: Node<'_>) -> Vec<Node<'_>> {
    let retained = subprogram.list("retainedNodes");
    let is_parameter = |node: &Node| node.kind() == "DILocalVariable" && node.number("arg") != 0;
    let mut parameters: Vec<Node> = retained.filter(is_parameter).collect();
    parameters.sort_by_key(|node| node.number("arg"));
    parameters
}

pub fn tag_of(node: Node<'_>) -> DwTag {
    match (node.kind(), node.number("tag") as u16) {
        (_, stated @ 1..) => DwTag(stated),
        ("DISubprogram", _) => DW_TAG_subprogram,
        ("DILexicalBlock", _) => DW_TAG_lexical_block,
        ("DILocalVariable", _) if node.number("arg") != 0 => DW_TAG_formal_parameter,
        ("DILocalVariable" | "DIGlobalVariable", _) => DW_TAG_variable,
        ("DINamespace", _) => DW_TAG_namespace,
        ("DIModule", _) => DW_TAG_module,
        ("DICommonBlock", _) => DW_TAG_common_block,
        ("DIBasicType" | "DIFixedPointType", _) => DW_TAG_base_type,
        ("DIStringType", _) => DW_TAG_string_type,
        ("DISubroutineType", _) => DW_TAG_subroutine_type,
        ("DISubrange" | "DISubrangeType" | "DIGenericSubrange", _) => DW_TAG_subrange_type,
        ("DIEnumerator", _) => DW_TAG_enumerator,
        ("DITemplateTypeParameter", _) => DW_TAG_template_type_parameter,
        ("DITemplateValueParameter", _) => DW_TAG_template_value_parameter,
        _ => DW_TAG_unspecified_type,
    }
}
