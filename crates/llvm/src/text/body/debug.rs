//! Reads source locations and debug records, which older releases write as calls of `llvm.dbg.*`.
//!
//! Records are parsed after the instructions, so that the constants which only they name cannot
//! change how the other values are numbered.

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Body, Result};
use crate::ReadError;
use crate::text::parser::{NumberedMetadata, at};

#[derive(Default)]
pub(super) struct Pending {
    records: Vec<NotedRecord>,
    /// How many of the records know their instruction.
    placed: usize,
    /// The locations that have been read, by offset; `NONE` while their callers are being read.
    locations: FxHashMap<usize, LocationId>,
}

#[derive(Clone, Copy)]
struct NotedRecord {
    kind: DebugRecordKind,
    /// The offsets of the statement and of its arguments.
    start: usize,
    arguments: usize,
    /// For an intrinsic, its `!dbg`. A record has its location among its arguments.
    location: Option<LocationId>,
    before: Value,
}

impl Pending {
    pub(super) fn clear(&mut self) {
        self.records.clear();
        self.placed = 0;
        self.locations = FxHashMap::default();
    }
}

impl Body<'_, '_> {
    pub(super) fn note_debug_record(&mut self) -> Result<()> {
        let start = *self.text;
        let kind = match self.text.name(b'#')?.text() {
            b"dbg_value" | b"dbg_assign" | b"dbg_declare_value" => DebugRecordKind::Value,
            b"dbg_declare" => DebugRecordKind::Declare,
            b"dbg_label" => DebugRecordKind::Label,
            _ => return Err(start.expected("an instruction")),
        };
        self.note(kind, None)
    }

    pub(super) fn note_debug_intrinsic(&mut self, kind: DebugRecordKind) -> Result<Value> {
        self.note(kind, Some(LocationId::NONE))?;
        (self.text).function_attributes(&mut FunctionAttributes::default())?;
        Ok(Value::NONE)
    }

    fn note(&mut self, kind: DebugRecordKind, location: Option<LocationId>) -> Result<()> {
        self.scratch.debug.records.push(NotedRecord {
            kind,
            start: self.start,
            arguments: self.text.offset(),
            location,
            before: Value::NONE,
        });
        self.text.skip_arguments()
    }

    /// Gives `location` to the statement being read, if that is a debug intrinsic.
    #[inline]
    pub(super) fn locate_debug_intrinsic(&mut self, location: LocationId) {
        let last = self.scratch.debug.records.last_mut();
        if let Some(record) = last.filter(|record| record.start == self.start) {
            record.location = Some(location);
        }
    }

    /// Puts the waiting records before the instruction that was read after `previous`, if any was.
    #[inline]
    pub(super) fn place_debug_records(&mut self, previous: Option<Value>) {
        if self.scratch.debug.placed < self.scratch.debug.records.len()
            && let Some(inst) = self.first_after(previous)
        {
            let pending = &mut self.scratch.debug;
            for record in &mut pending.records[pending.placed..] {
                record.before = inst;
            }
            pending.placed = pending.records.len();
        }
    }

    pub(super) fn read_debug_records(&mut self) -> Result<()> {
        for index in 0..self.scratch.debug.records.len() {
            let noted = self.scratch.debug.records[index];
            self.start = noted.start;
            self.text.seek(noted.arguments);
            let record = self.debug_record(noted)?;
            if record.location != LocationId::NONE {
                self.function.add_debug_record(noted.before, record);
            }
        }
        Ok(())
    }

    fn debug_record(&mut self, noted: NotedRecord) -> Result<DebugRecord> {
        let mut record = DebugRecord {
            kind: noted.kind,
            variable: MetadataId::NONE,
            values: SmallVec::new(),
            expression: DebugExpression::default(),
            location: noted.location.unwrap_or_default(),
        };
        let has_value = noted.kind != DebugRecordKind::Label;
        self.next_debug_argument(b'(')?;
        if has_value {
            record.values = self.debug_values()?;
            self.next_debug_argument(b',')?;
        }
        let variable = self.text.node_reference()?;
        record.variable = variable.ok_or_else(|| self.error("the record names no variable"))?;
        if has_value {
            self.next_debug_argument(b',')?;
            record.expression = self.debug_expression()?;
        }
        if noted.location.is_none() {
            // The location comes last, after what an assignment says of its store.
            let mut last = *self.text;
            while !self.text.eat(b')') && !self.text.is_at_end() {
                if self.text.eat(b',') {
                    last = *self.text;
                }
                self.text.skip()?;
            }
            *self.text = last;
            record.location = self.location()?;
        }
        Ok(record)
    }

    fn next_debug_argument(&mut self, mark: u8) -> Result<()> {
        self.text.expect(mark)?;
        self.text.eat_word("metadata");
        Ok(())
    }

    /// A value, a `!DIArgList` of them, or a node, which stands for a value that was lost.
    fn debug_values(&mut self) -> Result<SmallVec<[Value; 2]>> {
        let mut values = SmallVec::new();
        if self.text.eat_word("!DIArgList") {
            let mut first = true;
            self.text.expect(b'(')?;
            while self.text.in_list(b')', &mut first)? {
                values.push(self.typed_operand()?);
            }
        } else if self.text.peek() == b'!' {
            self.text.node_reference()?;
            values.push(self.function.poison(Type::PTR));
        } else {
            values.push(self.typed_operand()?);
        }
        Ok(values)
    }

    fn debug_expression(&mut self) -> Result<DebugExpression> {
        let node = if self.text.is_at_metadata_number() {
            let id = self.text.node_reference()?;
            id.map_or_else(MetadataNode::default, |id| {
                self.text.module.metadata[id].clone()
            })
        } else {
            self.text.node(&mut self.scratch.nodes)?
        };
        at(self.start, DebugExpression::from_node(&node))
    }

    /// A reference to a `!DILocation`, or one written in place.
    pub(super) fn location(&mut self) -> Result<LocationId> {
        let mut next = Some(self.location_offset()?);
        let after = *self.text;
        // The calls that it was inlined at must come first in the table.
        let mut unread: SmallVec<[(usize, Location); 4]> = SmallVec::new();
        let mut id = LocationId::NONE;
        while let Some(offset) = next {
            let known = self.scratch.debug.locations.get(&offset).copied();
            if let Some(known) = known {
                let cycle = || ReadError::at(offset, "the location is inlined at itself");
                id = known.get().ok_or_else(cycle)?;
                break;
            }
            self.scratch
                .debug
                .locations
                .insert(offset, LocationId::NONE);
            self.text.seek(offset);
            let location;
            (location, next) = self.location_fields()?;
            unread.push((offset, location));
        }
        for (offset, mut location) in unread.into_iter().rev() {
            location.inlined_at = id;
            id = self.function.locations.push(location);
            self.scratch.debug.locations.insert(offset, id);
        }
        *self.text = after;
        Ok(id)
    }

    fn location_offset(&mut self) -> Result<usize> {
        let start = *self.text;
        if start.is_at_word("!DILocation") {
            return self.text.skip_node().map(|()| start.offset());
        }
        match self.text.numbered_metadata()? {
            NumberedMetadata::Location(offset) => Ok(offset),
            NumberedMetadata::Node(_) => Err(start.expected("a !DILocation")),
        }
    }

    /// A location without its `inlined_at`, and the offset of that.
    fn location_fields(&mut self) -> Result<(Location, Option<usize>)> {
        let (start, mut first) = (*self.text, true);
        let (mut line, mut column, mut scope, mut caller) = (0, 0, None, None);
        self.text.skip_token()?;
        self.text.expect(b'(')?;
        while self.text.in_list(b')', &mut first)? {
            match self.text.field_name() {
                Some(b"line") => line = self.text.number()?,
                Some(b"column") => column = self.text.number()?,
                Some(b"scope") => scope = self.text.node_reference()?,
                Some(b"inlinedAt") if !self.text.is_at_word("null") => {
                    caller = Some(self.location_offset()?);
                }
                _ => self.text.skip_token()?,
            }
        }
        let location = Location {
            line,
            column,
            scope: scope.ok_or_else(|| start.error("the location has no scope"))?,
            inlined_at: LocationId::NONE,
        };
        Ok((location, caller))
    }
}
