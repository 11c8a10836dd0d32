//! Reads a block of metadata into the module.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::constants::Slot;
use super::debug_nodes::Schemas;
use super::stream::{Bits, Fields, Records, Stream};
use super::{damaged, entry};

const VALUE: u32 = 2;
const TUPLE: u32 = 3;
const NAME: u32 = 4;
const DISTINCT_TUPLE: u32 = 5;
const LOCATION: u32 = 7;
const NAMED_TUPLE: u32 = 10;
const EXPRESSION: u32 = 29;
const STRINGS: u32 = 35;
const GLOBAL_ATTACHMENTS: u32 = 36;
const INDEX_OFFSET: u32 = 38;
const INDEX: u32 = 39;
const ARGUMENT_LIST: u32 = 46;
const ASSIGNMENT: u32 = 47;

/// What the number of some metadata stands for.
pub enum Entry<'t> {
    String(&'t [u8]),
    Node(MetadataId),
    /// A node too, but debug records hold their own copy.
    Expression(MetadataId, Result<DebugExpression>),
    /// The number of a value, which may be a function's own.
    Value(u64),
    /// The numbers of entries that are values.
    ArgumentList(Box<[u64]>),
    Location(StoredLocation),
    Ignored,
}

/// The scope and the call are one more than the numbers of their entries, or zero for none.
#[derive(Clone, Copy)]
pub struct StoredLocation {
    pub line: u32,
    pub column: u32,
    pub scope: u64,
    pub inlined_at: u64,
}

/// The module's entries, and after them those of one block.
#[derive(Clone, Copy)]
pub struct Entries<'a, 't>(pub &'a [Entry<'t>], pub &'a [Entry<'t>]);

impl<'a, 't> Entries<'a, 't> {
    #[inline]
    pub fn get(self, number: u64) -> Result<&'a Entry<'t>> {
        match number.checked_sub(self.0.len() as u64) {
            None => Ok(&self.0[number as usize]),
            Some(own) => entry(self.1, own, "metadata"),
        }
    }

    #[inline]
    pub fn node(self, number: u64) -> Result<Option<MetadataId>> {
        Ok(match self.get(number)? {
            Entry::Node(id) | Entry::Expression(id, _) => Some(*id),
            _ => None,
        })
    }
}

/// What the operands of nodes refer to.
#[derive(Clone, Copy)]
pub struct Operands<'a, 't> {
    entries: Entries<'a, 't>,
    values: &'a [Slot],
}

impl Operands<'_, '_> {
    /// `field` is one more than the number of an entry, or zero. A location gives `None`: those
    /// belong to functions, and other nodes hold them only for remarks about loops.
    pub fn get(self, field: u64) -> Result<Option<MetadataValue>> {
        let Some(number) = field.checked_sub(1) else {
            return Ok(Some(MetadataValue::Null));
        };
        Ok(Some(match *self.entries.get(number)? {
            Entry::String(text) => MetadataValue::String(text.into()),
            Entry::Node(id) | Entry::Expression(id, _) => MetadataValue::Node(id),
            Entry::Value(number) => match self.values.get(number as usize) {
                Some(Slot::Constant(constant)) => MetadataValue::Constant(constant.clone()),
                _ => MetadataValue::Null,
            },
            Entry::Location(_) => return Ok(None),
            Entry::ArgumentList(_) | Entry::Ignored => MetadataValue::Null,
        }))
    }
}

#[derive(Clone, Copy)]
pub enum Attached {
    Kept(MetadataKind),
    Profile,
}

/// The kinds of attachment that are of use, by their numbers in the file.
pub struct Kinds(FxHashMap<u64, Attached>);

impl Kinds {
    pub fn read(records: &Records) -> Result<Self> {
        let mut kinds = FxHashMap::default();
        for (_, mut fields) in records.iter() {
            let (number, name) = (fields.next()?, fields.into_text());
            let kept = MetadataKind::from_keyword(&name).map(Attached::Kept);
            let kind = kept.or((name == "prof").then_some(Attached::Profile));
            kinds.extend(kind.map(|kind| (number, kind)));
        }
        Ok(Kinds(kinds))
    }

    /// Of pairs of a kind and a node, those that are of use.
    pub fn attachments(
        &self,
        entries: Entries<'_, '_>,
        pairs: Fields<'_>,
        mut attach: impl FnMut(Attached, MetadataId),
    ) -> Result<()> {
        for [kind, number] in pairs.0.as_chunks().0 {
            if let Some(&kind) = self.0.get(kind)
                && let Some(node) = entries.node(*number)?
            {
                attach(kind, node);
            }
        }
        Ok(())
    }
}

pub struct MetadataLoader<'a, 't> {
    module: &'a mut Module,
    stream: &'a Stream<'t>,
    values: &'a [Slot],
    kinds: &'a Kinds,
    schemas: Schemas,
}

impl<'a, 't> MetadataLoader<'a, 't> {
    pub fn new(
        module: &'a mut Module,
        stream: &'a Stream<'t>,
        values: &'a [Slot],
        kinds: &'a Kinds,
    ) -> Self {
        MetadataLoader {
            module,
            stream,
            values,
            kinds,
            schemas: Schemas::new(),
        }
    }

    /// Returns the block's entries, which are numbered after `earlier`.
    pub fn load(&mut self, earlier: &[Entry<'t>], records: &Records) -> Result<Vec<Entry<'t>>> {
        let (own, nodes) = self.number(records)?;
        let operands = Operands {
            entries: Entries(earlier, &own),
            values: self.values,
        };
        for (code, fields) in nodes {
            let node = match code {
                TUPLE | DISTINCT_TUPLE => tuple(code == DISTINCT_TUPLE, operands, fields)?,
                EXPRESSION => self.schemas.expression(fields),
                _ => self.schemas.node(code, operands, fields)?,
            };
            self.module.metadata.push(node);
        }
        self.attach(operands.entries, records)?;
        Ok(own)
    }

    /// Gives out the ids. Returns the entries, and the records of the nodes in the order of those.
    fn number<'r>(&self, records: &'r Records) -> Result<(Vec<Entry<'t>>, Vec<Unread<'r>>)> {
        let (mut entries, mut nodes) = (Vec::new(), Vec::new());
        for (code, mut fields) in records.iter() {
            let mut add_node = || {
                nodes.push((code, fields));
                MetadataId::new(self.module.metadata.len() + nodes.len() - 1)
            };
            entries.push(match code {
                NAME | NAMED_TUPLE | GLOBAL_ATTACHMENTS | INDEX_OFFSET | INDEX => continue,
                STRINGS => {
                    self.strings(fields, &mut entries)?;
                    continue;
                }
                VALUE => Entry::Value(fields.array::<2>()?[1]),
                ARGUMENT_LIST => Entry::ArgumentList(fields.0.into()),
                ASSIGNMENT => Entry::Ignored,
                LOCATION => {
                    let [_, line, column, scope, inlined_at] = fields.array()?;
                    Entry::Location(StoredLocation {
                        line: line as u32,
                        column: column as u32,
                        scope: scope.wrapping_add(1),
                        inlined_at,
                    })
                }
                EXPRESSION => {
                    let elements = fields.0.get(1..).unwrap_or_default();
                    Entry::Expression(add_node(), DebugExpression::new(elements))
                }
                _ => Entry::Node(add_node()),
            });
        }
        Ok((entries, nodes))
    }

    /// The blob holds the lengths, as a stream of bits, and then the text.
    fn strings(&self, mut fields: Fields<'_>, entries: &mut Vec<Entry<'t>>) -> Result<()> {
        let malformed = || damaged("the strings of the metadata are malformed");
        let [count, offset] = fields.array()?;
        let parts = self
            .stream
            .blob(&mut fields)?
            .split_at_checked(offset as usize);
        let (lengths, mut text) = parts
            .filter(|_| count / 2 <= offset)
            .ok_or_else(malformed)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let string = text.split_off(..lengths.variable(6) as usize);
            entries.push(Entry::String(string.ok_or_else(malformed)?));
        }
        Ok(())
    }

    /// Reads the named metadata, and the attachments of variables and declarations.
    fn attach(&mut self, entries: Entries<'_, 't>, records: &Records) -> Result<()> {
        let mut name = BString::default();
        for (code, mut fields) in records.iter() {
            match code {
                NAME => name = fields.into_text(),
                NAMED_TUPLE => {
                    let nodes = fields.0.iter().filter_map(|&x| entries.node(x).transpose());
                    let named = (std::mem::take(&mut name), nodes.collect::<Result<_>>()?);
                    self.module.named_metadata.push(named);
                }
                GLOBAL_ATTACHMENTS => {
                    let Some(id) = entry(self.values, fields.next()?, "global")?.global() else {
                        continue;
                    };
                    let attachments = &mut self.module.globals[id].attachments;
                    self.kinds.attachments(entries, fields, |kind, node| {
                        if let Attached::Kept(kind) = kind {
                            attachments.push((kind, node));
                        }
                    })?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A record's code and fields.
type Unread<'r> = (u32, Fields<'r>);

fn tuple(distinct: bool, operands: Operands<'_, '_>, fields: Fields<'_>) -> Result<MetadataNode> {
    let mut elements = Vec::with_capacity(fields.0.len());
    for &field in fields.0 {
        elements.extend((operands.get(field)?).map(|value| MetadataField { name: None, value }));
    }
    Ok(MetadataNode {
        distinct,
        kind: None,
        fields: elements.into(),
    })
}
