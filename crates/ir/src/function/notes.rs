//! What is noted beside an instruction: its source location, metadata and debug records.

use super::*;

impl Function {
    /// `NONE` if the instruction has no location.
    #[inline]
    pub fn location(&self, inst: Value) -> LocationId {
        self.value_locations[inst]
    }

    #[inline]
    pub fn set_location(&mut self, inst: Value, location: LocationId) {
        // Without debug information, the table stays empty.
        if self.value_locations[inst] != location {
            self.value_locations[inst] = location;
        }
    }

    #[inline]
    pub fn attachments(&self, inst: Value) -> &[(MetadataKind, MetadataId)] {
        match self.value_attachments[inst] {
            0 => &[],
            set => &self.attachment_sets[set as usize - 1],
        }
    }

    #[inline]
    pub fn attachment(&self, inst: Value, kind: MetadataKind) -> Option<MetadataId> {
        self.attachments(inst)
            .iter()
            .find(|entry| entry.0 == kind)
            .map(|entry| entry.1)
    }

    pub fn set_attachments(&mut self, inst: Value, attachments: Attachments) {
        if !attachments.is_empty() {
            self.value_attachments[inst] =
                self.attachment_sets.insert_full(attachments).0 as u32 + 1;
        } else if self.value_attachments[inst] != 0 {
            self.value_attachments[inst] = 0;
        }
    }

    /// Leaves `kept` only the flags and metadata that `twin` has too, so that it may stand for both.
    pub fn keep_common_promises(&mut self, kept: Value, twin: Value) {
        self.set_flags(kept, self.flags(kept) & self.flags(twin));
        let (own, other) = (self.attachments(kept), self.attachments(twin));
        if own != other {
            let shared = own.iter().copied().filter(|x| other.contains(x));
            self.set_attachments(kept, shared.collect());
        }
    }

    /// The debug records that stand before `inst`, in order.
    pub fn debug_records(&self, inst: Value) -> impl Iterator<Item = &DebugRecord> {
        let last = self.last_records[inst];
        let first = last.get().map(|last| self.records[last].1);
        std::iter::successors(first, move |&id| (id != last).then(|| self.records[id].1))
            .map(|id| &self.records[id].0)
    }

    /// Puts a record directly before `inst`, after any that are there.
    pub fn add_debug_record(&mut self, inst: Value, record: DebugRecord) {
        let id = self.records.next_key();
        self.records.push((record, id));
        self.last_records[inst] = self.join_rings(self.last_records[inst], id);
    }

    /// Gives the records in `block` other values, for a pass that does so with operands. `rename` is
    /// asked about each value that an instruction makes, with that one's block. `None` loses it.
    pub fn rename_debug_values(
        &mut self,
        block: Block,
        rename: impl Fn(Value, Block) -> Option<Value>,
    ) {
        if self.records.is_empty() {
            return;
        }
        for inst in self.insts(block).collect::<Vec<Value>>() {
            let (last, mut next) = (self.last_records[inst], self.last_records[inst].get());
            while let Some(previous) = next {
                let id = self.records[previous].1;
                let mut record = self.salvage(&self.records[id].0);
                let renamed = record
                    .values
                    .iter()
                    .map(|&value| match self.block_of(value) {
                        Some(own) => rename(value, own),
                        None => self.debug_value(value),
                    });
                record.values = renamed.collect::<Option<_>>().unwrap_or_default();
                (self.records[id].0, next) = (record, (id != last).then_some(id));
            }
        }
    }

    /// What one of a record's values has become; `None` if it was erased.
    pub fn debug_value(&self, value: Value) -> Option<Value> {
        let value = self.resolve(value);
        let op = self.op(value);
        let exists = op.is_constant() || matches!(op, Op::Argument(_));
        (exists || self.block_of(value).is_some()).then_some(value)
    }

    /// Moves the records before `from` to before those of `to`.
    #[inline]
    pub fn move_debug_records(&mut self, from: Value, to: Value) {
        if let Some(moved) = self.last_records[from].get() {
            self.last_records[from] = RecordId::NONE;
            self.last_records[to] = self.join_rings(moved, self.last_records[to]);
        }
    }

    /// Joins two rings, each known by its last record, and returns the last record of both.
    fn join_rings(&mut self, earlier: RecordId, later: RecordId) -> RecordId {
        if earlier == RecordId::NONE || later == RecordId::NONE {
            return earlier.min(later);
        }
        let first = self.records[earlier].1;
        self.records[earlier].1 = std::mem::replace(&mut self.records[later].1, first);
        later
    }
}
