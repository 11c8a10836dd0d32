//! The names that the assembly of one function, or of the module, defines.
//!
//! Every label has a name that is unique in the module, by which expressions know it. Where it is
//! used in its own section, that name gives way to a label of the buffer, which needs no relocation.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use rcc_ir::{Error, Result};
use rcc_object::{SectionRequest, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::Names;
use super::{Definitions, Expression};
use crate::buffer::{CodeBuffer, Encoding, Label, Position, Referent};

/// With a number after it, stands in the text for an operand that is a symbol or a block.
const OPERAND_PREFIX: &str = ".Loperand.";

#[derive(Default)]
struct Entry {
    part: usize,
    label: Option<Label>,
    /// Known once it is defined, if the buffer has bytes.
    position: Option<Position>,
    is_defined: bool,
}

#[derive(Default)]
pub struct Scope {
    /// What the module's assembly has defined.
    inherited: Arc<Definitions>,
    pub(super) definitions: Arc<Definitions>,
    /// What each name that is set stands for at this point.
    values: FxHashMap<BString, Expression>,
    labels: FxHashMap<BString, Entry>,
    /// For each numeric label, how often it has been declared and how often defined.
    counts: FxHashMap<BString, [u32; 2]>,
    /// The labels that the linker may replace, or that have a tag in their address.
    symbolic: FxHashSet<BString>,
    /// Each section and subsection with its part. The function's own has no entry.
    parts: FxHashMap<(BString, Option<BString>, BString), usize>,
    sections: Vec<SectionRequest>,
    operands: Vec<Referent>,
    function: u32,
    statements: u32,
    /// How many names have been made up.
    inventions: u32,
}

fn is_number(name: &[u8]) -> bool {
    name.iter().all(u8::is_ascii_digit)
}

impl Scope {
    pub fn inherit(&mut self, definitions: Arc<Definitions>) {
        self.inherited = definitions;
    }

    /// Forgets the last function.
    pub fn begin(&mut self, function: rcc_ir::GlobalId) {
        *self = Scope {
            inherited: self.inherited.clone(),
            definitions: self.inherited.clone(),
            function: function.as_u32(),
            ..Scope::default()
        };
    }

    /// Starts a use of inline assembly, and returns its number within the function.
    pub(super) fn begin_statement(&mut self) -> u32 {
        self.operands.clear();
        self.statements += 1;
        self.statements
    }

    /// A name for `referent` that holds for this use of inline assembly.
    pub fn name_operand(&mut self, referent: Referent) -> String {
        self.operands.push(referent);
        format!("{OPERAND_PREFIX}{}", self.operands.len() - 1)
    }

    /// Gives names to the operands that are labels, so that other sections can use them.
    pub(super) fn export_operands(&mut self, buffer: &mut CodeBuffer<impl Encoding>) {
        for index in 0..self.operands.len() {
            if let Referent::Label(label) = self.operands[index] {
                let name = self.invent_name();
                buffer.name_label(name.clone(), label);
                let entry = Entry {
                    label: Some(label),
                    is_defined: true,
                    ..Entry::default()
                };
                self.labels.insert(name.clone(), entry);
                self.operands[index] = Symbol::Named(name).into();
            }
        }
    }

    /// Ends the function. Fails if a numeric label was used but never defined.
    pub fn finish(&mut self) -> Result<()> {
        let missing = self.labels.iter().filter(|(_, entry)| !entry.is_defined);
        match missing
            .filter_map(|(name, _)| name.rsplit_str(".").nth(1))
            .min()
        {
            None => Ok(()),
            Some(number) => Err(Error::new(format!(
                "assembly uses the label '{}', which does not follow",
                number.as_bstr()
            ))),
        }
    }

    pub(super) fn section_of(&self, part: usize) -> SectionRequest {
        let other = part
            .checked_sub(1)
            .map(|index| self.sections[index].clone());
        other.unwrap_or_default()
    }

    pub(super) fn part_for(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        section: SectionRequest,
        subsection: &[u8],
    ) -> usize {
        if section.name.is_empty() && subsection.is_empty() {
            return 0;
        }
        let key = (
            section.name.clone(),
            section.group.clone(),
            subsection.into(),
        );
        *self.parts.entry(key).or_insert_with(|| {
            buffer.add_part(section.clone());
            self.sections.push(section);
            self.sections.len()
        })
    }

    fn invent_name(&mut self) -> BString {
        self.inventions += 1;
        format!(".Lhere{}.{}", self.function, self.inventions).into()
    }

    /// The unique name of the definition of a numeric label with this count.
    fn numbered(&self, number: &[u8], count: u32) -> BString {
        format!(".Lnumber{}.{}.{count}", self.function, number.as_bstr()).into()
    }

    /// The unique name of the next declaration (0) or definition (1) of a label.
    fn next_name(&mut self, name: &[u8], stage: usize) -> BString {
        if !is_number(name) {
            return name.into();
        }
        let count = &mut self.counts.entry(name.into()).or_default()[stage];
        *count += 1;
        let count = *count;
        self.numbered(name, count)
    }

    /// Notes that a definition of `name` is to come in `part`.
    pub(super) fn declare(&mut self, name: &[u8], part: usize) {
        let name = self.next_name(name, 0);
        self.labels.entry(name).or_insert(Entry {
            part,
            ..Entry::default()
        });
    }

    pub(super) fn keep_symbolic(&mut self, name: &[u8]) {
        self.symbolic.insert(name.into());
    }

    pub(super) fn define(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        name: &[u8],
    ) -> Result<()> {
        let unique = self.next_name(name, 1);
        match self.labels.get(&unique) {
            Some(entry) if entry.is_defined => Err(Error::new("the label is defined twice")),
            // Earlier assembly took it to be in its own section.
            Some(entry) if entry.part != buffer.part() => {
                Err(Error::new("the label is used before, from another section"))
            }
            _ => {
                self.bind(buffer, unique);
                Ok(())
            }
        }
    }

    fn bind(&mut self, buffer: &mut CodeBuffer<impl Encoding>, name: BString) {
        let entry = self.labels.entry(name.clone()).or_default();
        (entry.part, entry.position, entry.is_defined) = (buffer.part(), buffer.position(), true);
        let label = *entry.label.get_or_insert_with(|| buffer.new_label());
        buffer.bind_named(name, label);
    }

    pub(super) fn set(&mut self, name: &[u8], value: Expression) {
        self.values.insert(name.into(), value);
    }

    pub(super) fn is_symbolic(&self, name: &[u8]) -> bool {
        self.symbolic.contains(name.as_bstr())
    }

    pub(super) fn is_declared(&self, name: &[u8]) -> bool {
        self.labels.contains_key(name.as_bstr())
    }

    /// The buffer's label for `referent`, if it has one in the current part.
    pub(super) fn label_of(
        &mut self,
        buffer: &mut CodeBuffer<impl Encoding>,
        referent: &Referent,
    ) -> Option<Label> {
        match referent {
            Referent::Label(label) => Some(*label),
            Referent::Symbol(Symbol::Named(name)) => {
                let entry = self.labels.get_mut(name)?;
                (entry.part == buffer.part())
                    .then(|| *entry.label.get_or_insert_with(|| buffer.new_label()))
            }
            Referent::Symbol(_) => None,
        }
    }

    fn position(&self, referent: &Referent) -> Option<Position> {
        match referent {
            Referent::Symbol(Symbol::Named(name)) => self.labels.get(name)?.position,
            _ => None,
        }
    }

    /// What `1b` or `1f` stands for.
    fn numeric(&mut self, number: &[u8], is_ahead: bool, part: usize) -> Result<BString> {
        let defined = self
            .counts
            .get(number.as_bstr())
            .map_or(0, |counts| counts[1]);
        if defined == 0 && !is_ahead {
            let number = number.as_bstr();
            return Err(Error::new(format!("no label comes before '{number}b'")));
        }
        let name = self.numbered(number, defined + u32::from(is_ahead));
        self.labels.entry(name.clone()).or_insert(Entry {
            part,
            ..Entry::default()
        });
        Ok(name)
    }
}

impl<E: Encoding> Names for (&mut CodeBuffer<E>, &mut Scope) {
    fn look_up(&mut self, name: &[u8]) -> Result<Expression> {
        let (buffer, scope) = self;
        if let Some(number) = name.strip_prefix(OPERAND_PREFIX.as_bytes())
            && let Ok(number) = number.to_str_lossy().parse::<usize>()
            && let Some(operand) = scope.operands.get(number)
        {
            return Ok(Expression::address(operand.clone()));
        }
        let name = match name {
            _ if let Some(value) = scope.values.get(name.as_bstr()) => return Ok(value.clone()),
            // It is set further on, or by the module.
            _ if let Some(number) = scope.definitions.number(name) => {
                return Ok(Expression::number(number));
            }
            b"." => {
                let here = scope.invent_name();
                scope.bind(buffer, here.clone());
                here
            }
            [number @ .., way @ (b'f' | b'b')] if name[0].is_ascii_digit() => {
                scope.numeric(number, *way == b'f', buffer.part())?
            }
            _ => name.into(),
        };
        Ok(Expression::address(Symbol::Named(name).into()))
    }

    fn distance(&self, from: &Referent, to: &Referent) -> Option<i64> {
        self.1.position(to)?.distance_from(self.1.position(from)?)
    }
}
