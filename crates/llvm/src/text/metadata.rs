//! Parses metadata nodes. Specialised nodes are read by their shape, whatever their kind and fields.

use bstr::ByteSlice;
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::Result;
use super::parser::{NumberedMetadata, Parser};

/// What parsing nodes makes on the side: shared words, and the nodes written inside others.
#[derive(Default)]
pub(super) struct NodePool<'t> {
    words: FxHashMap<&'t [u8], Word>,
    /// The id of the first of `inner_nodes`.
    pub first_id: usize,
    pub inner_nodes: Vec<MetadataNode>,
}

impl<'t> NodePool<'t> {
    fn word(&mut self, word: &'t [u8]) -> Word {
        let make = || word.to_str_lossy().into();
        self.words.entry(word).or_insert_with(make).clone()
    }

    fn add(&mut self, node: MetadataNode) -> MetadataId {
        self.inner_nodes.push(node);
        MetadataId::new(self.first_id + self.inner_nodes.len() - 1)
    }
}

impl<'t> Parser<'_, 't> {
    #[inline]
    pub fn is_at_metadata_number(&self) -> bool {
        self.peek() == b'!' && self.peek_at(1).is_ascii_digit()
    }

    /// A reference such as `!7`.
    #[inline]
    pub fn numbered_metadata(&mut self) -> Result<NumberedMetadata> {
        let start = **self;
        let name = self.name(b'!')?;
        let found = self.symbols.metadata.get(&name);
        found.ok_or_else(|| start.error(format_args!("!{name} is not defined")))
    }

    /// A reference to a node of the module. A node that is written in place gives `None`.
    #[inline]
    pub fn node_reference(&mut self) -> Result<Option<MetadataId>> {
        if !self.is_at_metadata_number() {
            return self.skip_node().map(|()| None);
        }
        Ok(match self.numbered_metadata()? {
            NumberedMetadata::Node(id) => Some(id),
            NumberedMetadata::Location(_) => None,
        })
    }

    pub fn skip_node(&mut self) -> Result<()> {
        self.expect(b'!')?;
        self.word();
        if !b"({".contains(&self.peek()) {
            return Err(self.expected("a metadata node"));
        }
        self.skip()
    }

    /// The attachment `!kind !node` of a global.
    pub fn global_attachment(&mut self, attachments: &mut Attachments) -> Result<()> {
        let kind = MetadataKind::from_keyword(self.name(b'!')?.text());
        attachments.extend(kind.zip(self.node_reference()?));
        Ok(())
    }

    /// `!{...}` or `!DIKind(...)`, perhaps `distinct`.
    pub fn node(&mut self, pool: &mut NodePool<'t>) -> Result<MetadataNode> {
        let distinct = self.eat_word("distinct");
        self.expect(b'!')?;
        let kind = Some(self.word()).filter(|kind| !kind.is_empty());
        let (open, close) = kind.map_or((b'{', b'}'), |_| (b'(', b')'));
        self.expect(open)?;
        let (mut fields, mut first) = (Vec::new(), true);
        while self.in_list(close, &mut first)? {
            let name = self.field_name().map(|name| pool.word(name));
            // Locations belong to functions. Other nodes hold them only for remarks about loops.
            if let Some(value) = self.nested(|parser| parser.metadata_value(pool))? {
                fields.push(MetadataField { name, value });
            }
        }
        Ok(MetadataNode {
            distinct,
            kind: kind.map(|kind| pool.word(kind)),
            fields: fields.into(),
        })
    }

    /// Takes `name:`, if that comes next.
    pub fn field_name(&mut self) -> Option<&'t [u8]> {
        let mut ahead = **self;
        let name = ahead.word();
        ahead.eat(b':').then(|| {
            **self = ahead;
            name
        })
    }

    /// `None` for a location.
    pub fn metadata_value(&mut self, pool: &mut NodePool<'t>) -> Result<Option<MetadataValue>> {
        if self.peek() == b'!' && self.peek_at(1) == b'"' {
            self.advance(1);
        }
        Ok(Some(match self.peek() {
            b'"' => MetadataValue::String(self.string()?.as_ref().into()),
            b'!' if self.is_at_metadata_number() || self.is_at_word("!DILocation") => {
                return Ok(self.node_reference()?.map(MetadataValue::Node));
            }
            b'!' => {
                let node = self.node(pool)?;
                MetadataValue::Node(pool.add(node))
            }
            _ if self.eat_word("null") => MetadataValue::Null,
            _ if self.is_at_type() => MetadataValue::Constant(self.typed_constant()?),
            _ => self.bare_value(pool)?,
        }))
    }

    /// A number, a word, or words joined by `|`.
    fn bare_value(&mut self, pool: &mut NodePool<'t>) -> Result<MetadataValue> {
        let first = self.word();
        if first.is_empty() {
            return Err(self.expected("a metadata value"));
        }
        if self.peek() != b'|' {
            let number = first.to_str().ok().and_then(|digits| digits.parse().ok());
            let word = || MetadataValue::Word(pool.word(first));
            return Ok(number.map_or_else(word, MetadataValue::Number));
        }
        let mut words = vec![first];
        while self.eat(b'|') {
            words.push(self.word());
        }
        let joined = bstr::join(" | ", words);
        Ok(MetadataValue::Word(joined.to_str_lossy().into()))
    }
}
