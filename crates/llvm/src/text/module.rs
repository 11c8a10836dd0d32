//! Parses the top-level items of an [`Outline`], each kind after the kinds that it refers to.

use std::ops::Range;

use bstr::ByteSlice;
use rcc_ir::*;

use super::Result;
use super::cursor::Cursor;
use super::globals::ParameterNames;
use super::metadata::NodePool;
use super::names::{Name, NameTable};
use super::outline::{self, GlobalItem, Item, Outline};
use super::parser::{NamedType, NumberedMetadata, Parser, Symbols, at};
use crate::construct::{self, declare_intrinsic};
use crate::{ReadError, ReadOptions};

/// A function body that has yet to be read.
pub(super) struct Definition {
    pub id: GlobalId,
    pub subprogram: MetadataId,
    pub parameter_names: ParameterNames,
    pub body: Range<usize>,
}

pub(super) struct ModuleParser<'t> {
    text: &'t [u8],
    pub module: Module,
    pub symbols: Symbols<'t>,
    pub definitions: Vec<Definition>,
}

impl<'t> ModuleParser<'t> {
    pub fn parse(text: &'t [u8], start: usize, options: &ReadOptions) -> Result<Self> {
        let mut outline = Outline::scan(Cursor::new(text, start))?;
        // Intrinsics are operations in the IR, not globals.
        let is_intrinsic = |global: &mut GlobalItem| {
            global.is_function
                && global.body.is_none()
                && construct::is_intrinsic(global.name.text())
        };
        let intrinsics: Vec<GlobalItem> = outline.globals.extract_if(.., is_intrinsic).collect();
        let mut parser = ModuleParser {
            text,
            module: Settings::parse(text, &outline.settings)?.into_module(options)?,
            symbols: Symbols::default(),
            definitions: Vec::new(),
        };
        parser.types(&outline.types)?;
        parser.comdats(&outline.comdats)?;
        parser.attribute_groups(&outline.attribute_groups)?;
        parser.name_globals(&outline.globals)?;
        parser.number_labels(&outline.globals);
        parser.metadata(&outline)?;
        parser.globals(&outline.globals)?;
        parser.target_intrinsics(&intrinsics)?;
        Ok(parser)
    }

    /// Runs `parse`, which must take the whole of `item`.
    fn item<T>(
        &self,
        item: Item,
        parse: impl FnOnce(&mut Parser<'_, 't>) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Parser::new(self.cursor(item), &self.module, &self.symbols);
        let result = parse(&mut parser)?;
        expect_end(&parser, item)?;
        Ok(result)
    }

    fn cursor(&self, item: Item) -> Cursor<'t> {
        Cursor::new(self.text, item.start)
    }

    /// A type needs the layout of its members, so a definition that meets later ones waits for
    /// them on a stack, and is then parsed a second time.
    fn types(&mut self, items: &[Item]) -> Result<()> {
        let mut names = Vec::new();
        for (index, &item) in items.iter().enumerate() {
            let name = self.cursor(item).name(b'%')?;
            if (self.symbols.types.insert(&name, NamedType::Pending(index))).is_some() {
                return Err(defined_twice(item, '%', &name));
            }
            names.push(name);
        }
        let mut has_waited = vec![false; items.len()];
        let mut stack: Vec<usize> = (0..items.len()).rev().collect();
        while let Some(index) = stack.pop() {
            let (item, name) = (items[index], &names[index]);
            if let Some(NamedType::Known(_)) = self.symbols.types.get(name) {
                continue;
            }
            match self.item(item, type_definition)? {
                Ok(ty) => drop(self.symbols.types.insert(name, NamedType::Known(ty))),
                Err(missing) if !std::mem::replace(&mut has_waited[index], true) => {
                    stack.push(index);
                    stack.extend(missing);
                }
                Err(_) => {
                    let message = format_args!("%{name} is recursive: it contains itself");
                    return Err(ReadError::at(item.start, message));
                }
            }
        }
        Ok(())
    }

    fn comdats(&mut self, items: &[Item]) -> Result<()> {
        for &item in items {
            let (name, kind) = self.item(item, |parser| {
                let name = parser.name(b'$')?;
                parser.expect(b'=')?;
                parser.expect_word("comdat")?;
                let kind = parser.keyword(ComdatKind::from_keyword);
                Ok((
                    name,
                    kind.ok_or_else(|| parser.expected("a kind of comdat"))?,
                ))
            })?;
            let id = self.module.comdats.push(Comdat {
                name: name.spelling(),
                kind,
            });
            if self.symbols.comdats.insert(name.spelling(), id).is_some() {
                return Err(defined_twice(item, '$', &name));
            }
        }
        Ok(())
    }

    fn attribute_groups(&mut self, items: &[Item]) -> Result<()> {
        for &item in items {
            let (number, group) = self.item(item, |parser| {
                parser.word();
                parser.expect(b'#')?;
                let number = parser.number()?;
                parser.expect(b'=')?;
                let braces = **parser;
                let group = parser.attribute_group();
                **parser = braces;
                parser.skip()?;
                Ok((number, group))
            })?;
            if (self.symbols.attribute_groups.insert(number, group)).is_some() {
                return Err(defined_twice(item, '#', &Name::Number(number)));
            }
        }
        Ok(())
    }

    /// Gives out the ids, in source order.
    fn name_globals(&mut self, globals: &[GlobalItem<'t>]) -> Result<()> {
        for GlobalItem { item, name, .. } in globals {
            let unparsed = Global::new(name.text().into(), GlobalKind::Removed);
            let id = at(item.start, self.module.add_global(unparsed))?;
            if let &Name::Number(number) = name
                && self.symbols.numbered_globals.insert(number, id).is_some()
            {
                return Err(defined_twice(*item, '@', name));
            }
        }
        Ok(())
    }

    /// A `blockaddress` that is malformed gets its error when it is parsed in earnest.
    fn number_labels(&mut self, globals: &[GlobalItem<'t>]) {
        for cursor in outline::block_addresses(self.text) {
            let mut parser = Parser::new(cursor, &self.module, &self.symbols);
            parser.word();
            let parsed = parser.in_parentheses(|parser| {
                let function = parser.global()?;
                parser.expect(b',')?;
                Ok((function, parser.offset(), parser.name(b'%')?))
            });
            if let Ok((function, offset, name)) = parsed
                && globals[function.index()].body.is_some()
            {
                let labels = self.symbols.labels.entry(function).or_default();
                let number = self.symbols.label_numbers.entry((function, name));
                number.or_insert_with(|| {
                    labels.push(offset);
                    labels.len() as u32 - 1
                });
            }
        }
    }

    fn metadata(&mut self, outline: &Outline<'t>) -> Result<()> {
        let nodes = self.number_metadata(&outline.metadata)?;
        let mut pool = NodePool::default();
        pool.first_id = nodes.len();
        for item in nodes {
            let node = self.item(item, |parser| parser.node(&mut pool))?;
            self.module.metadata.push(node);
        }
        for &item in &outline.named_metadata {
            let (name, values) = self.item(item, |parser| {
                let name = parser.name(b'!')?.spelling();
                b"=!{".iter().try_for_each(|&mark| parser.expect(mark))?;
                Ok((
                    name,
                    parser.list(b'}', |parser| parser.metadata_value(&mut pool))?,
                ))
            })?;
            let nodes = values.iter().flatten().filter_map(MetadataValue::as_node);
            self.module.named_metadata.push((name, nodes.collect()));
        }
        for node in pool.inner_nodes {
            self.module.metadata.push(node);
        }
        let merged = merge_equal_tuples(&mut self.module.metadata);
        for entry in self.symbols.metadata.values_mut() {
            if let NumberedMetadata::Node(id) = entry {
                *id = merged[*id];
            }
        }
        Ok(())
    }

    /// Gives out the ids, and returns the text of each node after its `=`.
    fn number_metadata(&mut self, items: &[Item]) -> Result<Vec<Item>> {
        self.symbols.metadata = NameTable::for_text(self.text.len());
        let mut nodes = Vec::new();
        for &item in items {
            let mut cursor = self.cursor(item);
            let name = cursor.name(b'!')?;
            cursor.expect(b'=')?;
            let start = cursor.offset();
            cursor.eat_word("distinct");
            let entry = if cursor.is_at_word("!DILocation") {
                NumberedMetadata::Location(cursor.offset())
            } else {
                nodes.push(Item { start, ..item });
                NumberedMetadata::Node(MetadataId::new(nodes.len() - 1))
            };
            if self.symbols.metadata.insert(&name, entry).is_some() {
                return Err(defined_twice(item, '!', &name));
            }
        }
        Ok(nodes)
    }

    fn target_intrinsics(&self, declarations: &[GlobalItem<'t>]) -> Result<()> {
        for GlobalItem { item, name, .. } in declarations {
            let signature = || {
                let (global, _) = self.item(*item, |parser| parser.function_header()).ok()?;
                Some(Signature::clone(global.signature()?))
            };
            at(
                item.start,
                declare_intrinsic(&self.module, name.text(), signature),
            )?;
        }
        Ok(())
    }

    fn globals(&mut self, globals: &[GlobalItem<'t>]) -> Result<()> {
        for (index, global) in globals.iter().enumerate() {
            let id = GlobalId::new(index);
            if !global.is_function {
                self.module.globals[id] = self.item(global.item, |parser| parser.variable())?;
                continue;
            }
            let (mut function, parameter_names) =
                self.item(global.item, |parser| parser.function_header())?;
            if let Some(body) = global.body.clone() {
                let attachments = &mut function.attachments;
                let debug = attachments.iter().position(|x| x.0 == MetadataKind::Dbg);
                self.definitions.push(Definition {
                    id,
                    subprogram: debug.map_or(MetadataId::NONE, |index| attachments.remove(index).1),
                    parameter_names,
                    body,
                });
            }
            self.module.globals[id] = function;
        }
        verify_globals(&self.module).map_err(|Violation { place, error }| {
            ReadError::at(globals[place.index()].item.start, error)
        })
    }
}

/// `%name = type ...`: the type, or the pending definitions that it needs first.
fn type_definition(parser: &mut Parser<'_, '_>) -> Result<Result<Type, Vec<usize>>> {
    let start = parser.offset();
    let name = parser.name(b'%')?.spelling();
    parser.expect(b'=')?;
    parser.expect_word("type")?;
    let definition = if parser.eat_word("opaque") {
        Ok(Composite::Opaque { name })
    } else if parser.is_at_struct() {
        Ok(parser.struct_type(Some(name))?)
    } else {
        Err(parser.ty()?)
    };
    if !parser.missing_types.is_empty() {
        return Ok(Err(std::mem::take(&mut parser.missing_types)));
    }
    match definition {
        Ok(composite) => at(start, parser.types().intern(composite)).map(Ok),
        Err(other_type) => Ok(Ok(other_type)),
    }
}

fn expect_end(cursor: &Cursor<'_>, item: Item) -> Result<()> {
    if cursor.offset() == item.end {
        return Ok(());
    }
    Err(cursor.expected("the end of this definition"))
}

fn defined_twice(item: Item, sigil: char, name: &Name<'_>) -> ReadError {
    ReadError::at(item.start, format_args!("{sigil}{name} is defined twice"))
}

/// What a module says of itself. The triple and the layout come with their offsets.
#[derive(Default)]
struct Settings {
    triple: Option<(usize, String)>,
    layout: Option<(usize, String)>,
    source_filename: BString,
    assembly: BString,
}

impl Settings {
    fn parse(text: &[u8], items: &[Item]) -> Result<Self> {
        let mut settings = Settings::default();
        for &item in items {
            let mut cursor = Cursor::new(text, item.start);
            let start = cursor;
            let key = (cursor.word(), cursor.word());
            if key.0 != b"module" {
                cursor.expect(b'=')?;
            }
            let (offset, value) = (cursor.offset(), cursor.string()?);
            let stated = (!value.is_empty()).then(|| (offset, value.to_str_lossy().into_owned()));
            match key {
                (b"target", b"triple") => settings.triple = stated,
                (b"target", b"datalayout") => settings.layout = stated,
                (b"source_filename", b"") => settings.source_filename = value.as_ref().into(),
                (b"module", b"asm") => settings.assembly.extend(value.iter().chain(b"\n")),
                _ => return Err(start.expected(outline::AN_ITEM)),
            }
            expect_end(&cursor, item)?;
        }
        Ok(settings)
    }

    fn into_module(self, options: &ReadOptions) -> Result<Module> {
        let own = (self.triple).map(|(offset, text)| at(offset, Triple::parse(&text)));
        let layout = (self.layout).map(|(offset, text)| at(offset, DataLayout::parse(&text)));
        let mut module = construct::empty_module(options.triple.as_ref(), own, layout)?;
        (module.source_filename, module.assembly) = (self.source_filename, self.assembly);
        Ok(module)
    }
}
