//! Reads one function body.
//!
//! Values are numbered: the module's, the arguments, the function's constants, and the results of its
//! instructions. A constant enters the function when it is first used, and a result that is used
//! before it is made gets a placeholder.

mod calls;
mod control;
mod debug;
mod instructions;
mod memory;

use std::ops::{Deref, DerefMut};

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::constants::{self, Slot};
use super::metadata::{Attached, Entries};
use super::outline::{ATTACHMENTS, CONSTANTS, DECLARE_BLOCKS, NAMES};
use super::stream::{BlockPlace, Fields, Item, Records};
use super::{Definition, Reader, damaged, entry};
use crate::construct::{Construction, Memory, branch_weights};

const BLOCK_ADDRESS_USERS: u32 = 60;

/// Memory that one thread keeps from one body to the next, for one module.
#[derive(Default)]
pub struct Scratch {
    fields: Vec<u64>,
    records: Records,
    /// The values after the module's. A constant is `NONE` until it is used.
    locals: Vec<Value>,
    /// What the function's constants stand for.
    slots: Vec<Slot>,
    placeholders: FxHashMap<u64, Value>,
    /// For each of LLVM's instructions, the last one that it became, or `NONE`.
    instructions: Vec<Value>,
    control: control::Pending,
    debug: debug::Pending,
}

struct Body<'a, 't> {
    reader: &'a Reader<'t>,
    entries: Entries<'a, 't>,
    scratch: &'a mut Scratch,
    build: Construction<'a>,
    /// The first instruction that the last record of one became.
    first: Option<Value>,
    finished_blocks: usize,
    has_placeholders: bool,
    /// The tag of an operand bundle that waits for its call.
    bundle: Option<u64>,
}

impl<'a> Deref for Body<'a, '_> {
    type Target = Construction<'a>;

    #[inline]
    fn deref(&self) -> &Construction<'a> {
        &self.build
    }
}

impl DerefMut for Body<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.build
    }
}

pub(super) fn read<'a, 't>(
    reader: &'a Reader<'t>,
    module: &'a Module,
    definition: &'a Definition<'t>,
    (scratch, memory): (&'a mut Scratch, &'a mut Memory),
) -> Result<Function> {
    /// A low guess.
    const BITS_PER_VALUE: usize = 48;
    let room = (definition.place.bits() / BITS_PER_VALUE, 0);
    let build = Construction::new(module, definition.id, room, memory);
    scratch.locals.clear();
    scratch.locals.extend(build.function.arguments());
    scratch.slots.clear();
    scratch.placeholders.clear();
    scratch.instructions.clear();
    scratch.control.clear();
    scratch.debug.clear();
    let mut body = Body {
        reader,
        entries: Entries(&reader.metadata, &definition.metadata),
        scratch,
        build,
        first: None,
        finished_blocks: 0,
        has_placeholders: false,
        bundle: None,
    };
    body.records(definition.place)?;
    body.finish()
}

impl<'a> Body<'a, '_> {
    fn records(&mut self, place: BlockPlace) -> Result<()> {
        let mut cursor = self.reader.stream.open(place);
        let mut fields = std::mem::take(&mut self.scratch.fields);
        loop {
            fields.clear();
            match cursor.next(&mut fields)? {
                Item::Record(DECLARE_BLOCKS) => self.declare_blocks(Fields(&fields), place)?,
                Item::Record(BLOCK_ADDRESS_USERS) => {}
                Item::Record(calls::BUNDLE) => self.note_bundle(Fields(&fields))?,
                Item::Record(code) if debug::is_debug_record(code) => {
                    self.debug_record(code, Fields(&fields))?;
                }
                Item::Record(code) => self.statement(code, Fields(&fields))?,
                Item::Block(inner) => self.inner_block(inner)?,
                Item::End => break,
            }
        }
        self.scratch.fields = fields;
        Ok(())
    }

    fn declare_blocks(&mut self, mut fields: Fields<'_>, place: BlockPlace) -> Result<()> {
        let count = fields.next()?;
        if count > place.bits() as u64 || self.function.block_count() > 1 {
            return Err(damaged("the number of blocks is wrong"));
        }
        self.function.reserve(0, count as usize);
        for _ in 1..count {
            self.function.create_block();
        }
        Ok(())
    }

    #[inline]
    fn statement(&mut self, code: u32, fields: Fields<'_>) -> Result<()> {
        self.block = self.block_numbered(self.finished_blocks as u64)?;
        let previous = self.function.last(self.block);
        self.scratch.debug.begin_instruction();
        let result = self.instruction(code, fields)?;
        self.first = self.first_after(previous);
        let last = self.first.and(self.function.last(self.block));
        self.scratch.instructions.push(last.unwrap_or_default());
        self.place_debug_records();
        if last.is_some_and(|last| self.function.op(last).is_terminator()) {
            self.finished_blocks += 1;
        }
        match result.get() {
            Some(value) if self.function.ty(value) != Type::VOID => self.define(value),
            _ => Ok(()),
        }
    }

    #[inline]
    fn next_number(&self) -> u64 {
        (self.reader.values.len() + self.scratch.locals.len()) as u64
    }

    #[inline]
    fn define(&mut self, value: Value) -> Result<()> {
        if !self.scratch.placeholders.is_empty()
            && let Some(placeholder) = self.scratch.placeholders.remove(&self.next_number())
        {
            let fulfilled = self.fulfil(placeholder, value);
            fulfilled.map_err(|fault| damaged(format_args!("a value {fault}")))?;
        }
        self.scratch.locals.push(value);
        Ok(())
    }

    /// What a number stands for, if that is no argument or instruction.
    #[inline]
    fn slot(&self, number: u64) -> Option<&Slot> {
        let (number, shared) = (usize::try_from(number).ok()?, &self.reader.values);
        shared.get(number).or_else(|| {
            let own = (number - shared.len()).checked_sub(self.function.arguments().len())?;
            self.scratch.slots.get(own)
        })
    }

    /// The value with this number. `ty` is needed only if it is still to come.
    #[inline]
    fn value(&mut self, number: u64, ty: Type) -> Result<Value> {
        let local = (number as usize).wrapping_sub(self.reader.values.len());
        match self.scratch.locals.get(local) {
            Some(&value) if value != Value::NONE => Ok(value),
            _ => self.new_value(number, local, ty),
        }
    }

    fn new_value(&mut self, number: u64, local: usize, ty: Type) -> Result<Value> {
        let Some(slot) = self.slot(number) else {
            self.has_placeholders = true;
            let create = || self.build.function.create(Op::Placeholder, ty, &[]);
            return Ok(*self
                .scratch
                .placeholders
                .entry(number)
                .or_insert_with(create));
        };
        let constant = slot.constant()?.clone();
        let value = self.function.constant(constant);
        if let Some(known) = self.scratch.locals.get_mut(local) {
            *known = value;
        }
        Ok(value)
    }

    /// The number of an operand, which the record gives as a distance back.
    #[inline]
    fn operand_number(&self, fields: &mut Fields<'_>) -> Result<u64> {
        let distance = fields.next()? as u32;
        Ok((self.next_number() as u32).wrapping_sub(distance).into())
    }

    /// An operand whose type the instruction implies.
    #[inline]
    fn operand(&mut self, fields: &mut Fields<'_>, ty: Type) -> Result<Value> {
        let number = self.operand_number(fields)?;
        self.value(number, ty)
    }

    /// The number of an operand, and its type, which follows only if it is still to come.
    #[inline]
    fn typed_number(&self, fields: &mut Fields<'_>) -> Result<(u64, Type)> {
        match self.operand_number(fields)? {
            number if number < self.next_number() => Ok((number, Type::VOID)),
            number => Ok((number, self.ty(fields)?)),
        }
    }

    #[inline]
    fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (number, ty) = self.typed_number(fields)?;
        self.value(number, ty)
    }

    #[inline]
    fn ty(&self, fields: &mut Fields<'_>) -> Result<Type> {
        self.reader.types.get(fields.next()?)
    }

    #[inline]
    fn block_numbered(&self, number: u64) -> Result<Block> {
        if number >= self.function.block_count() as u64 {
            return Err(damaged(format_args!("there is no block {number}")));
        }
        Ok(Block::new(number as usize))
    }

    fn inner_block(&mut self, place: BlockPlace) -> Result<()> {
        let read = match place.id {
            CONSTANTS => Self::constants,
            ATTACHMENTS => Self::attachments,
            NAMES if self.reader.keep_names => Self::names,
            _ => return Ok(()),
        };
        let mut records = std::mem::take(&mut self.scratch.records);
        records.clear();
        self.reader.stream.read(place, &mut records)?;
        read(self, &records)?;
        self.scratch.records = records;
        Ok(())
    }

    fn constants(&mut self, records: &Records) -> Result<()> {
        let arguments = self.function.arguments().len();
        if self.scratch.locals.len() != arguments || !self.scratch.instructions.is_empty() {
            return Err(damaged("constants come after other values"));
        }
        let context = constants::Context {
            module: self.module,
            types: &self.reader.types,
            labels: &self.reader.labels,
            earlier: &self.reader.values,
            first: self.next_number(),
        };
        self.scratch.slots = context.read(records)?;
        let count = arguments + self.scratch.slots.len();
        self.scratch.locals.resize(count, Value::NONE);
        Ok(())
    }

    fn attachments(&mut self, records: &Records) -> Result<()> {
        let (kinds, entries) = (&self.reader.kinds, self.entries);
        for (_, mut fields) in records.iter() {
            if fields.0.len().is_multiple_of(2) {
                kinds.attachments(entries, fields, |kind, node| {
                    if let Attached::Kept(MetadataKind::Dbg) = kind {
                        self.build.function.subprogram = node;
                    }
                })?;
                continue;
            }
            let inst = *entry(&self.scratch.instructions, fields.next()?, "instruction")?;
            let mut attachments = Attachments::new();
            kinds.attachments(entries, fields, |kind, node| match kind {
                Attached::Kept(MetadataKind::Dbg) => {}
                Attached::Kept(kind) => attachments.push((kind, node)),
                Attached::Profile => self.note_weights(inst, node),
            })?;
            if inst != Value::NONE {
                self.function.set_attachments(inst, attachments);
            }
        }
        Ok(())
    }

    fn note_weights(&mut self, inst: Value, node: MetadataId) {
        if inst != Value::NONE
            && self.function.op(inst).is_terminator()
            && let Some(block) = self.function.block_of(inst)
            && let Some(weights) = branch_weights(&self.module.metadata[node])
        {
            self.weigh(block, &weights);
        }
    }

    fn names(&mut self, records: &Records) -> Result<()> {
        const VALUE_NAME: u32 = 1;
        const BLOCK_NAME: u32 = 2;
        for mut fields in records.with_code(BLOCK_NAME) {
            let block = self.block_numbered(fields.next()?)?;
            self.function.block_names.insert(block, fields.into_text());
        }
        // Where one value stands for several, the first names it.
        let mut named: Vec<Fields<'_>> = records.with_code(VALUE_NAME).collect();
        named.sort_by_key(|fields| fields.0.first());
        for mut fields in named {
            let local = fields.next()?.wrapping_sub(self.reader.values.len() as u64);
            let value = *entry(&self.scratch.locals, local, "local value")?;
            if value != Value::NONE && !self.function.op(value).is_constant() {
                let names = &mut self.function.value_names;
                names.entry(value).or_insert_with(|| fields.into_text());
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Function> {
        if self.finished_blocks != self.function.block_count() {
            return Err(damaged("a block has no terminator"));
        }
        self.complete_control()?;
        self.add_debug_records()?;
        if !self.scratch.placeholders.is_empty() {
            return Err(damaged("a value is used but never made"));
        }
        if self.has_placeholders {
            self.function.settle();
        }
        verify_instructions(self.module, &self.function).map_err(|violation| violation.error)?;
        Ok(self.build.function)
    }
}
