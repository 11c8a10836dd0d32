//! The first look at a module: where each top-level item starts, found without parsing any.
//!
//! With that, items can be parsed in the order that suits their references, and bodies later.

use std::ops::Range;

use memchr::{memmem, memrchr};

use super::Result;
use super::cursor::Cursor;
use super::names::Name;

/// A top-level item, from its first token to the first token of the next.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub start: usize,
    pub end: usize,
}

pub(super) struct GlobalItem<'t> {
    pub item: Item,
    pub name: Name<'t>,
    /// For a `define`, the body with its braces.
    pub body: Option<Range<usize>>,
    pub is_function: bool,
}

#[derive(Default)]
pub(super) struct Outline<'t> {
    /// `target`, `source_filename` and `module asm`.
    pub settings: Vec<Item>,
    pub types: Vec<Item>,
    pub comdats: Vec<Item>,
    pub attribute_groups: Vec<Item>,
    pub globals: Vec<GlobalItem<'t>>,
    pub metadata: Vec<Item>,
    pub named_metadata: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum ItemKind {
    Setting,
    Type,
    Comdat,
    AttributeGroup,
    Variable,
    Declaration,
    Definition,
    Metadata,
    NamedMetadata,
    /// Summaries for link-time optimisation, and the order of use lists.
    Ignored,
}

pub(super) const AN_ITEM: &str = "'define', 'declare', a global or another top-level item";

impl<'t> Outline<'t> {
    pub fn scan(mut cursor: Cursor<'t>) -> Result<Self> {
        let mut outline = Outline::default();
        while !cursor.is_at_end() {
            let kind = item_kind(cursor).ok_or_else(|| cursor.expected(AN_ITEM))?;
            outline.add(kind, &mut cursor)?;
        }
        Ok(outline)
    }

    fn add(&mut self, kind: ItemKind, cursor: &mut Cursor<'t>) -> Result<()> {
        let list = match kind {
            ItemKind::Setting => &mut self.settings,
            ItemKind::Type => &mut self.types,
            ItemKind::Comdat => &mut self.comdats,
            ItemKind::AttributeGroup => &mut self.attribute_groups,
            ItemKind::Metadata => &mut self.metadata,
            ItemKind::NamedMetadata => &mut self.named_metadata,
            ItemKind::Ignored => return skip_item(cursor).map(drop),
            ItemKind::Variable | ItemKind::Declaration | ItemKind::Definition => {
                self.globals.push(scan_global(kind, cursor)?);
                return Ok(());
            }
        };
        list.push(skip_item(cursor)?);
        Ok(())
    }
}

/// The kind of item that starts here, if one does.
fn item_kind(mut cursor: Cursor<'_>) -> Option<ItemKind> {
    let kind = match cursor.peek() {
        b'%' => ItemKind::Type,
        b'$' => ItemKind::Comdat,
        b'@' => ItemKind::Variable,
        b'^' => ItemKind::Ignored,
        b'!' if cursor.peek_at(1).is_ascii_digit() => ItemKind::Metadata,
        b'!' => ItemKind::NamedMetadata,
        _ => {
            return match cursor.word() {
                b"define" => Some(ItemKind::Definition),
                b"declare" => Some(ItemKind::Declaration),
                b"attributes" => Some(ItemKind::AttributeGroup),
                b"target" if cursor.peek() != b'(' => Some(ItemKind::Setting),
                b"source_filename" | b"module" => Some(ItemKind::Setting),
                b"uselistorder" | b"uselistorder_bb" => Some(ItemKind::Ignored),
                _ => None,
            };
        }
    };
    if cursor.peek_at(1) == b'"' {
        cursor.advance(1);
    }
    cursor.skip_token().ok()?;
    (cursor.peek() == b'=').then_some(kind)
}

fn skip_item(cursor: &mut Cursor<'_>) -> Result<Item> {
    let start = cursor.offset();
    loop {
        cursor.skip()?;
        if cursor.is_at_end() || item_kind(*cursor).is_some() {
            let end = cursor.offset();
            return Ok(Item { start, end });
        }
    }
}

fn scan_global<'t>(kind: ItemKind, cursor: &mut Cursor<'t>) -> Result<GlobalItem<'t>> {
    let start = cursor.offset();
    if kind != ItemKind::Variable {
        cursor.word();
        skip_to(cursor, b'@', "the function's name")?;
    }
    let name = cursor.name(b'@')?;
    let mut body = None;
    if kind == ItemKind::Definition {
        skip_to(cursor, b'{', "the function's body")?;
        let open = cursor.offset();
        cursor.skip()?;
        body = Some(open..cursor.offset());
    } else {
        skip_item(cursor)?;
    }
    let end = body.as_ref().map_or(cursor.offset(), |body| body.start);
    Ok(GlobalItem {
        item: Item { start, end },
        name,
        body,
        is_function: kind != ItemKind::Variable,
    })
}

/// Moves to `mark` in a function's header.
fn skip_to(cursor: &mut Cursor<'_>, mark: u8, what: &str) -> Result<()> {
    while cursor.peek() != mark {
        if cursor.is_at_end() || item_kind(*cursor).is_some() {
            return Err(cursor.expected(what));
        }
        if cursor.is_at_word("prefix") || cursor.is_at_word("prologue") {
            return Err(cursor.refuse_word("function data"));
        }
        if cursor.peek() == b'!' && cursor.peek_at(1) == b'{' {
            cursor.advance(1);
        }
        cursor.skip()?;
    }
    Ok(())
}

/// The place of each `blockaddress` keyword. Any body may name a block of any other, so these must
/// be known before the first body is read.
pub(super) fn block_addresses(text: &[u8]) -> impl Iterator<Item = Cursor<'_>> {
    let mut cursor = Cursor::new(text, 0);
    memmem::find_iter(text, b"blockaddress").filter_map(move |found| {
        // Lexing from the start of the line tells a keyword from a comment, string or name.
        if let Some(newline) = memrchr(b'\n', text.get(cursor.offset()..found)?) {
            cursor.advance(newline);
        }
        while cursor.offset() < found {
            cursor.skip_token().ok()?;
        }
        (cursor.offset() == found && cursor.is_at_word("blockaddress")).then_some(cursor)
    })
}
