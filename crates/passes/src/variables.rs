//! Keeps source variables in sight of a debugger when their allocas are split or promoted.

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// For each alloca, the records that say which variables live in it, each with the instruction
/// that it stood before.
#[derive(Default)]
pub struct Declarations(FxHashMap<Value, SmallVec<[(DebugRecord, Value); 1]>>);

impl Declarations {
    pub fn new(function: &Function) -> Self {
        let mut declarations = Declarations::default();
        if function.locations.is_empty() {
            return declarations;
        }
        for inst in function.all_insts() {
            for record in function.debug_records(inst) {
                if let (DebugRecordKind::Declare, &[address]) = (record.kind, &record.values[..]) {
                    let records = declarations.0.entry(function.resolve(address)).or_default();
                    records.push((record.clone(), inst));
                }
            }
        }
        declarations
    }

    /// Records, before `inst`, that the variables in `alloca` now have `value`.
    #[inline]
    pub fn note_value(&self, function: &mut Function, alloca: Value, value: Value, inst: Value) {
        for (declaration, _) in self.0.get(&alloca).into_iter().flatten() {
            if fragment(declaration).is_some() {
                let record = DebugRecord {
                    kind: DebugRecordKind::Value,
                    values: smallvec::smallvec![value],
                    ..declaration.clone()
                };
                function.add_debug_record(inst, record);
            }
        }
    }

    /// Declares that `piece` holds `size` bytes from `offset` of the variables in `alloca`, which
    /// has `whole` bytes.
    pub fn split(
        &mut self,
        function: &mut Function,
        (alloca, whole): (Value, u64),
        piece: Value,
        offset: u64,
        size: u64,
    ) {
        for (mut record, inst) in self.0.get(&alloca).cloned().unwrap_or_default() {
            let Some(start) = fragment(&record) else {
                continue;
            };
            record.values[0] = piece;
            if size < whole {
                record.expression = record.expression.with_fragment(Fragment {
                    offset: start.saturating_add(8 * offset),
                    size: 8 * size,
                });
            }
            let place = if function.block_of(inst).is_some() {
                inst
            } else {
                function.terminator(function.entry())
            };
            function.add_debug_record(place, record.clone());
            self.0.entry(piece).or_default().push((record, place));
        }
    }
}

/// The first bit of the variable that a record speaks of, if its expression computes nothing.
fn fragment(record: &DebugRecord) -> Option<u64> {
    let start = record.expression.fragment().map_or(0, |part| part.offset);
    record.expression.is_plain().then_some(start)
}

/// Says before `inst` that the variables which `blocks` assign have lost their values. For code that
/// is deleted, or replaced with some that has no records.
pub fn lose_assigned(function: &mut Function, blocks: &[Block], inst: Value) {
    if function.locations.is_empty() {
        return;
    }
    let insts = blocks.iter().flat_map(|&block| function.insts(block));
    let records = insts.flat_map(|inst| function.debug_records(inst));
    let assignments = records.filter(|record| record.kind == DebugRecordKind::Value);
    for mut record in assignments.cloned().collect::<Vec<DebugRecord>>() {
        record.values.clear();
        function.add_debug_record(inst, record);
    }
}

/// Makes records lose the values whose definitions some path to them now goes around.
pub fn lose_bypassed(function: &mut Function) {
    if function.locations.is_empty() {
        return;
    }
    let dominators = Dominators::new(function);
    for &block in dominators.order() {
        let is_certain = |value, own| dominators.dominates(own, block).then_some(value);
        function.rename_debug_values(block, is_certain);
    }
}
