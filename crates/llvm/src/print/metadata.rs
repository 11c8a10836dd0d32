//! Prints metadata. Nodes and locations are numbered in the order in which they are first named.

use std::fmt::{self, Write};

use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use super::names::{Identifier, Quoted};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Numbered {
    Node(MetadataId),
    Location(GlobalId, LocationId),
}

impl Printer<'_> {
    pub(super) fn reference(&mut self, to: Numbered) -> fmt::Result {
        let (number, _) = self.nodes.insert_full(to);
        write!(self, "!{number}")
    }

    pub(super) fn attachments(
        &mut self,
        attachments: &[(MetadataKind, MetadataId)],
        separator: &str,
    ) -> fmt::Result {
        for &(kind, node) in attachments {
            write!(self, "{separator}!{} ", kind.keyword())?;
            self.reference(Numbered::Node(node))?;
        }
        Ok(())
    }

    pub(super) fn metadata(&mut self, bodies: &FxHashMap<GlobalId, &Function>) -> fmt::Result {
        let module = self.module;
        self.write_str("\n")?;
        for (name, nodes) in &module.named_metadata {
            write!(self, "!{} = !{{", Identifier(name))?;
            self.separated(nodes, |printer, &id| printer.reference(Numbered::Node(id)))?;
            self.write_str("}\n")?;
        }
        let mut call_sites = FxHashSet::default();
        for (&id, function) in bodies {
            call_sites.extend(function.locations.values().map(|at| (id, at.inlined_at)));
        }
        let mut printed = 0;
        while let Some(&next) = self.nodes.get_index(printed) {
            write!(self, "!{printed} =")?;
            match next {
                Numbered::Node(id) => self.node(&module.metadata[id])?,
                Numbered::Location(function, id) => {
                    // Two calls at one place must stay two, or their callees' variables merge.
                    self.word_if(call_sites.contains(&(function, id)), "distinct")?;
                    self.location(function, &bodies[&function].locations[id])?;
                }
            }
            self.write_str("\n")?;
            printed += 1;
        }
        Ok(())
    }

    fn location(&mut self, function: GlobalId, location: &Location) -> fmt::Result {
        let Location { line, column, .. } = location;
        write!(self, " !DILocation(line: {line}, column: {column}, scope: ")?;
        self.reference(Numbered::Node(location.scope))?;
        if let Some(call) = location.inlined_at.get() {
            self.write_str(", inlinedAt: ")?;
            self.reference(Numbered::Location(function, call))?;
        }
        self.write_str(")")
    }

    fn node(&mut self, node: &MetadataNode) -> fmt::Result {
        self.word_if(node.distinct, "distinct")?;
        match &node.kind {
            Some(kind) => write!(self, " !{kind}(")?,
            None => self.write_str(" !{")?,
        }
        self.separated(&node.fields, |printer, field| {
            if let Some(name) = &field.name {
                write!(printer, "{name}: ")?;
            }
            // A field that may hold any metadata marks a string as a tuple does.
            let holds_anything = match field.name.as_deref() {
                None | Some("extraData") => true,
                name => name == Some("value") && node.kind.as_deref() != Some("DIMacro"),
            };
            if holds_anything && field.value.as_string().is_some() {
                printer.write_str("!")?;
            }
            printer.metadata_value(&field.value)
        })?;
        self.write_str(if node.kind.is_some() { ")" } else { "}" })
    }

    pub(super) fn metadata_value(&mut self, value: &MetadataValue) -> fmt::Result {
        match value {
            MetadataValue::Null => self.write_str("null"),
            MetadataValue::Node(id) => self.reference(Numbered::Node(*id)),
            MetadataValue::String(text) => write!(self, "{}", Quoted(text)),
            MetadataValue::Constant(constant) => self.typed_constant(constant),
            MetadataValue::Number(number) => write!(self, "{number}"),
            MetadataValue::Word(word) => self.write_str(word),
        }
    }
}
