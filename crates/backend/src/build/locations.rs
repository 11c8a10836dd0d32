//! Source locations, and the debug metadata that a table of lines needs.

use rcc_ir::{Location, LocationId, MetadataField, MetadataId, MetadataNode, MetadataValue};
use rustc_hash::FxHashMap;

use super::Builder;
use crate::{Error, Module, Result};

use MetadataValue::{Node, Number};

/// LLVM's number for a module flag of which the first input's value stays.
const WARN_IF_DIFFERENT: i64 = 2;

#[derive(Default)]
pub(super) struct DebugNodes {
    unit: Option<MetadataId>,
    files: FxHashMap<String, MetadataId>,
    /// For a subprogram and another file than its own, the scope that stands for both.
    scopes: FxHashMap<(MetadataId, MetadataId), MetadataId>,
}

/// Source locations.
impl Builder<'_> {
    /// Says where in the source the next instructions come from. Lines and columns count from 1, and 0
    /// is none. Debuggers and profilers show this place, and so do the builder's errors.
    ///
    /// The first one is also the place of the function itself.
    pub fn set_location(&mut self, file: &str, line: u32, column: u32) -> Result<()> {
        self.check_module()?;
        let file = self.module.file_node(file);
        if self.function.subprogram == MetadataId::NONE {
            self.function.subprogram = self.module.add_subprogram(self.function.id, file, line);
        }
        self.location = self.function.locations.push(Location {
            line,
            // LLVM keeps 16 bits, and drops a column that needs more.
            column: u16::try_from(column).unwrap_or(0).into(),
            scope: self.module.scope_in(self.function.subprogram, file),
            inlined_at: LocationId::NONE,
        });
        Ok(())
    }

    /// Gives what was built before the first location that of the function, with no line. A call
    /// needs one, for what is inlined there to have a place.
    pub(super) fn complete_locations(&mut self) {
        let Some(scope) = self.function.subprogram.get() else {
            return;
        };
        let function = &mut self.function;
        let nowhere = function.locations.push(Location {
            line: 0,
            column: 0,
            scope,
            inlined_at: LocationId::NONE,
        });
        let lacks_one = |&inst: &_| {
            function.op(inst).signature().is_some() && function.location(inst) == LocationId::NONE
        };
        for call in function.all_insts().filter(lacks_one).collect::<Vec<_>>() {
            function.set_location(call, nowhere);
        }
    }

    /// Gives an error the function's name and a source location.
    #[cold]
    pub(super) fn place(&self, error: Error, location: LocationId) -> Error {
        if self.check_module().is_err() {
            return error;
        }
        let module = &self.module.program.module;
        let error = error.in_symbol(&module.globals[self.function.id].name);
        let Some(location) = location.get().map(|id| self.function.locations[id]) else {
            return error;
        };
        let file = module.metadata[location.scope]
            .field("file")
            .and_then(MetadataValue::as_node);
        let name = file.and_then(|file| module.metadata[file].field("filename")?.as_string());
        let name = String::from_utf8_lossy(name.unwrap_or_default());
        error.in_file(&name).at(location.line, location.column)
    }
}

impl Module {
    /// Adds an entry to `!llvm.module.flags`, unless there is one of that key.
    pub(crate) fn add_flag(&mut self, behaviour: i64, key: &str, value: i64) {
        if self.program.module.flag(key).is_none() {
            let number = |x| MetadataValue::Constant(rcc_ir::Constant::int(rcc_ir::Type::I32, x));
            let flag = self.add_tuple([number(behaviour), text(key), number(value)]);
            self.add_named("llvm.module.flags", flag);
        }
    }

    fn file_node(&mut self, name: &str) -> MetadataId {
        if let Some(&known) = self.declarations.debug.files.get(name) {
            return known;
        }
        let file = self.add_node(
            "DIFile",
            false,
            [("filename", text(name)), ("directory", text(""))],
        );
        self.declarations.debug.files.insert(name.to_owned(), file);
        file
    }

    fn unit(&mut self) -> MetadataId {
        if let Some(unit) = self.declarations.debug.unit {
            return unit;
        }
        let file = self.file_node(&self.name.clone());
        let fields = [
            // Debuggers know no user's language, and C's is the nearest to the IR.
            ("language", word("DW_LANG_C99")),
            ("file", Node(file)),
            (
                "producer",
                text(concat!("rcc-backend ", env!("CARGO_PKG_VERSION"))),
            ),
            ("emissionKind", word("FullDebug")),
        ];
        let unit = self.add_node("DICompileUnit", true, fields);
        self.add_named("llvm.dbg.cu", unit);
        self.add_flag(WARN_IF_DIFFERENT, "Debug Info Version", 3);
        *self.declarations.debug.unit.insert(unit)
    }

    fn add_subprogram(&mut self, id: rcc_ir::GlobalId, file: MetadataId, line: u32) -> MetadataId {
        let global = &self.program.module.globals[id];
        let name = MetadataValue::String(global.name.clone());
        let flags = match global.linkage.is_local() {
            true => "DISPFlagLocalToUnit | DISPFlagDefinition",
            false => "DISPFlagDefinition",
        };
        let no_types = self.add_tuple([]);
        let ty = self.add_node("DISubroutineType", false, [("types", Node(no_types))]);
        let fields = [
            ("name", name),
            ("scope", Node(file)),
            ("file", Node(file)),
            ("line", Number(line.into())),
            ("type", Node(ty)),
            ("scopeLine", Number(line.into())),
            ("spFlags", word(flags)),
            ("unit", Node(self.unit())),
        ];
        self.add_node("DISubprogram", true, fields)
    }

    fn scope_in(&mut self, subprogram: MetadataId, file: MetadataId) -> MetadataId {
        if self.program.module.metadata[subprogram].field("file") == Some(&Node(file)) {
            return subprogram;
        }
        if let Some(&known) = self.declarations.debug.scopes.get(&(subprogram, file)) {
            return known;
        }
        let fields = [
            ("scope", Node(subprogram)),
            ("file", Node(file)),
            ("discriminator", Number(0)),
        ];
        let scope = self.add_node("DILexicalBlockFile", false, fields);
        self.declarations
            .debug
            .scopes
            .insert((subprogram, file), scope);
        scope
    }

    fn add_node<const N: usize>(
        &mut self,
        kind: &str,
        distinct: bool,
        fields: [(&str, MetadataValue); N],
    ) -> MetadataId {
        let field = |(name, value): (&str, _)| MetadataField {
            name: Some(name.into()),
            value,
        };
        self.program.module.metadata.push(MetadataNode {
            distinct,
            kind: Some(kind.into()),
            fields: fields.map(field).into(),
        })
    }

    fn add_tuple<const N: usize>(&mut self, values: [MetadataValue; N]) -> MetadataId {
        self.program.module.metadata.push(MetadataNode {
            fields: values
                .map(|value| MetadataField { name: None, value })
                .into(),
            ..MetadataNode::default()
        })
    }

    fn add_named(&mut self, name: &str, node: MetadataId) {
        let lists = &mut self.program.module.named_metadata;
        match lists.iter_mut().find(|list| list.0 == name) {
            Some(list) => list.1.push(node),
            None => lists.push((name.into(), vec![node])),
        }
    }
}

fn text(text: &str) -> MetadataValue {
    MetadataValue::String(text.into())
}

fn word(word: &str) -> MetadataValue {
    MetadataValue::Word(word.into())
}
