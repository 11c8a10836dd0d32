//! Reads source locations and debug records, which older releases write as calls of `llvm.dbg.*`.
//!
//! Records are made after the instructions, so that the constants which only they name cannot change
//! how the other values are numbered.

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Body;
use crate::bitcode::constants::Slot;
use crate::bitcode::damaged;
use crate::bitcode::metadata::{Entry, StoredLocation};
use crate::bitcode::stream::Fields;

const SAME_LOCATION: u32 = 33;
const LOCATION: u32 = 35;
const VALUE: u32 = 61;
const DECLARE: u32 = 62;
const SIMPLE_VALUE: u32 = 64;
const LABEL: u32 = 65;
const DECLARE_VALUE: u32 = 66;

#[inline]
pub(super) fn is_debug_record(code: u32) -> bool {
    matches!(code, SAME_LOCATION | LOCATION | VALUE..=DECLARE_VALUE)
}

#[derive(Default)]
pub(super) struct Pending {
    records: Vec<NotedRecord>,
    /// How many of the records know their instruction.
    placed: usize,
    /// Whether the last instruction was a call of `llvm.dbg.*`, and so the last record.
    after_intrinsic: bool,
    last_location: LocationId,
    /// The entries that have been read as locations; `NONE` while their callers are being read.
    locations: FxHashMap<u64, LocationId>,
}

/// The variable and the expression are the numbers of entries.
#[derive(Clone, Copy)]
struct NotedRecord {
    kind: DebugRecordKind,
    subject: Subject,
    variable: u64,
    expression: u64,
    location: LocationId,
    before: Value,
}

#[derive(Clone, Copy)]
enum Subject {
    None,
    Entry(u64),
    Value(u64),
}

impl Pending {
    pub(super) fn clear(&mut self) {
        self.records.clear();
        self.placed = 0;
        self.after_intrinsic = false;
        self.last_location = LocationId::NONE;
        self.locations = FxHashMap::default();
    }

    #[inline]
    pub(super) fn begin_instruction(&mut self) {
        self.after_intrinsic = false;
    }
}

impl NotedRecord {
    fn new(kind: DebugRecordKind) -> Self {
        NotedRecord {
            kind,
            subject: Subject::None,
            variable: 0,
            expression: 0,
            location: LocationId::NONE,
            before: Value::NONE,
        }
    }
}

impl Body<'_, '_> {
    /// Each of these follows the instruction that it belongs to.
    pub(super) fn debug_record(&mut self, code: u32, mut fields: Fields<'_>) -> Result<()> {
        if code == LOCATION {
            let [line, column, scope, inlined_at] = fields.array()?;
            let stored = StoredLocation {
                line: line as u32,
                column: column as u32,
                scope,
                inlined_at,
            };
            let call = self.numbered_location(inlined_at)?;
            self.scratch.debug.last_location = self.add_location(stored, call)?;
        } else if code != SAME_LOCATION {
            return self.note_variable(code, fields);
        }
        let pending = &mut self.scratch.debug;
        match pending.records.last_mut() {
            Some(record) if pending.after_intrinsic => record.location = pending.last_location,
            _ => self.build.locate(self.first, pending.last_location),
        }
        Ok(())
    }

    fn note_variable(&mut self, code: u32, mut fields: Fields<'_>) -> Result<()> {
        let mut record = NotedRecord::new(match code {
            DECLARE => DebugRecordKind::Declare,
            LABEL => DebugRecordKind::Label,
            _ => DebugRecordKind::Value,
        });
        record.location = self.numbered_location(fields.next()?.wrapping_add(1))?;
        record.variable = fields.next()?;
        if code != LABEL {
            record.expression = fields.next()?;
            record.subject = match code {
                SIMPLE_VALUE => Subject::Value(self.operand_number(&mut fields)?),
                _ => Subject::Entry(fields.next()?),
            };
        }
        self.scratch.debug.records.push(record);
        self.place_debug_records();
        Ok(())
    }

    pub(super) fn note_debug_intrinsic(
        &mut self,
        kind: DebugRecordKind,
        fields: &mut Fields<'_>,
    ) -> Result<Value> {
        let mut record = NotedRecord::new(kind);
        if kind == DebugRecordKind::Label {
            record.variable = self.operand_number(fields)?;
        } else {
            record.subject = Subject::Entry(self.operand_number(fields)?);
            record.variable = self.operand_number(fields)?;
            record.expression = self.operand_number(fields)?;
        }
        self.scratch.debug.records.push(record);
        self.scratch.debug.after_intrinsic = true;
        Ok(Value::NONE)
    }

    /// Puts the waiting records before the last instruction, if that left anything in the IR.
    #[inline]
    pub(super) fn place_debug_records(&mut self) {
        let pending = &mut self.scratch.debug;
        if let Some(inst) = self.first {
            for record in &mut pending.records[pending.placed..] {
                record.before = inst;
            }
            pending.placed = pending.records.len();
        }
    }

    pub(super) fn add_debug_records(&mut self) -> Result<()> {
        for index in 0..self.scratch.debug.placed {
            let noted = self.scratch.debug.records[index];
            if noted.location != LocationId::NONE {
                let record = self.complete_record(noted)?;
                self.function.add_debug_record(noted.before, record);
            }
        }
        Ok(())
    }

    fn complete_record(&mut self, noted: NotedRecord) -> Result<DebugRecord> {
        let variable = self.entries.node(noted.variable)?;
        let expression = match (noted.subject, self.entries.get(noted.expression)?) {
            (Subject::None, _) => DebugExpression::default(),
            (_, Entry::Expression(_, expression)) => expression.clone()?,
            _ => return Err(damaged("a debug record has no expression")),
        };
        Ok(DebugRecord {
            kind: noted.kind,
            variable: variable.ok_or_else(|| damaged("a debug record names no variable"))?,
            values: self.debug_values(noted.subject)?,
            expression,
            location: noted.location,
        })
    }

    fn debug_values(&mut self, subject: Subject) -> Result<SmallVec<[Value; 2]>> {
        match subject {
            Subject::None => Ok(SmallVec::new()),
            Subject::Value(number) => Ok(smallvec![self.debug_value(number)?]),
            Subject::Entry(number) => match self.entries.get(number)? {
                Entry::ArgumentList(list) => list.iter().map(|&x| self.entry_value(x)).collect(),
                _ => Ok(smallvec![self.entry_value(number)?]),
            },
        }
    }

    /// A node stands for a value that was lost.
    fn entry_value(&mut self, number: u64) -> Result<Value> {
        match *self.entries.get(number)? {
            Entry::Value(number) => self.debug_value(number),
            _ => Ok(self.function.poison(Type::PTR)),
        }
    }

    fn debug_value(&mut self, number: u64) -> Result<Value> {
        match self.slot(number) {
            None | Some(Slot::Constant(_)) => self.value(number, Type::PTR),
            Some(_) => Ok(self.function.poison(Type::PTR)),
        }
    }

    /// The location that is the entry before `field`, or none for zero.
    fn numbered_location(&mut self, mut field: u64) -> Result<LocationId> {
        // The calls that it was inlined at must come first in the table.
        let mut unread: SmallVec<[(u64, StoredLocation); 4]> = SmallVec::new();
        let mut id = LocationId::NONE;
        while let Some(number) = field.checked_sub(1) {
            let locations = &mut self.scratch.debug.locations;
            if let Some(known) = locations.get(&number) {
                id = (known.get()).ok_or_else(|| damaged("a location is inlined at itself"))?;
                break;
            }
            locations.insert(number, LocationId::NONE);
            let &Entry::Location(stored) = self.entries.get(number)? else {
                return Err(damaged("other metadata stands in place of a location"));
            };
            unread.push((number, stored));
            field = stored.inlined_at;
        }
        for (number, stored) in unread.into_iter().rev() {
            id = self.add_location(stored, id)?;
            self.scratch.debug.locations.insert(number, id);
        }
        Ok(id)
    }

    fn add_location(&mut self, stored: StoredLocation, call: LocationId) -> Result<LocationId> {
        let Some(scope) = stored.scope.checked_sub(1) else {
            return Ok(LocationId::NONE);
        };
        let scope = self.entries.node(scope)?;
        Ok(self.function.locations.push(Location {
            line: stored.line,
            column: stored.column,
            scope: scope.ok_or_else(|| damaged("a location has no scope"))?,
            inlined_at: call,
        }))
    }
}
