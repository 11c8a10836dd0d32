//! Reads one function body.
//!
//! A value that is used before its definition gets a placeholder. Labels, phi operands and debug
//! records are only noted, by their offsets, and are resolved once all blocks are known.

mod calls;
mod control;
mod debug;
mod instructions;
mod memory;

use std::ops::{Deref, DerefMut};

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::Result;
use super::metadata::NodePool;
use super::module::Definition;
use super::names::{Name, NameTable};
use super::parser::Parser;
use crate::ReadError;
use crate::construct::{Construction, Meaning, Memory};

/// Memory that one thread keeps from one body to the next, for one module.
#[derive(Default)]
pub struct Scratch<'t> {
    locals: NameTable<'t, Local>,
    /// Each placeholder, and the offset of its first use.
    placeholders: Vec<(Value, usize)>,
    /// For each instruction of the text, the first value that it made and its offset.
    offsets: Vec<(Value, usize)>,
    control: control::Pending,
    debug: debug::Pending,
    intrinsics: FxHashMap<Name<'t>, Meaning>,
    nodes: NodePool<'t>,
}

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Placeholder(Value),
    Block(Block),
}

struct Body<'a, 't> {
    text: Parser<'a, 't>,
    scratch: &'a mut Scratch<'t>,
    build: Construction<'a>,
    /// The number of the next value or block that has no name.
    next_number: u64,
    /// The offset of the instruction being read.
    start: usize,
    keep_names: bool,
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
    text: Parser<'a, 't>,
    definition: &Definition,
    keep_names: bool,
    (scratch, memory): (&'a mut Scratch<'t>, &'a mut Memory),
) -> Result<Function> {
    /// Low guesses at how many bytes of text make a value and a block.
    const BYTES_PER_VALUE: usize = 32;
    const BYTES_PER_BLOCK: usize = 256;

    let length = definition.body.len();
    let room = (length / BYTES_PER_VALUE, length / BYTES_PER_BLOCK);
    let mut build = Construction::new(text.module, definition.id, room, memory);
    build.function.subprogram = definition.subprogram;
    scratch.locals.reset(length);
    scratch.placeholders.clear();
    scratch.offsets.clear();
    scratch.control.clear();
    scratch.debug.clear();
    let mut body = Body {
        start: text.offset(),
        text,
        scratch,
        build,
        next_number: 0,
        keep_names,
    };
    body.name_arguments(definition)?;
    body.blocks()?;
    body.finish()
}

impl<'t> Body<'_, 't> {
    fn name_arguments(&mut self, definition: &Definition) -> Result<()> {
        for (argument, offset) in self.function.arguments().zip(&definition.parameter_names) {
            self.start = offset.unwrap_or(definition.body.start);
            let name = offset.map(|offset| self.local_name_at(offset));
            self.define_value(name.transpose()?, argument)?;
        }
        Ok(())
    }

    fn local_name_at(&self, offset: usize) -> Result<Name<'t>> {
        let mut cursor = *self.text;
        cursor.seek(offset);
        cursor.name(b'%')
    }

    fn blocks(&mut self) -> Result<()> {
        self.text.expect(b'{')?;
        loop {
            self.start = self.text.offset();
            let label = self.label()?;
            self.define_block(label)?;
            while !self.is_terminated() {
                self.statement()?;
            }
            if self.text.peek() == b'}' || self.text.is_at_word("uselistorder") {
                return Ok(());
            }
            self.block = self.function.create_block();
        }
    }

    #[inline]
    fn is_terminated(&self) -> bool {
        let last = self.function.last(self.block);
        last.is_some_and(|last| self.function.op(last).is_terminator())
    }

    /// Takes `name:`, if that comes next.
    fn label(&mut self) -> Result<Option<Name<'t>>> {
        let mut ahead = *self.text;
        if ahead.peek() != b'"' && ahead.peek_word().is_empty() {
            return Ok(None);
        }
        let name = ahead.name_after(0)?;
        Ok(ahead.eat(b':').then(|| {
            *self.text = ahead;
            name
        }))
    }

    /// An instruction with its name and attachments, or a debug record.
    #[inline]
    fn statement(&mut self) -> Result<()> {
        self.start = self.text.offset();
        match self.text.peek() {
            b'#' => self.note_debug_record(),
            b'%' => {
                let number = self.text.number_after(1);
                let name = number
                    .is_none()
                    .then(|| self.text.name_after(1))
                    .transpose()?;
                self.text.expect(b'=')?;
                let value = self.instruction_and_attachments()?;
                let value =
                    value.ok_or_else(|| self.error("this instruction gives no value to name"))?;
                match number {
                    Some(number) if self.scratch.locals.fill(number, Local::Value(value)) => {
                        self.next_number = number + 1;
                        Ok(())
                    }
                    _ => self.define_value(name.or(number.map(Name::Number)), value),
                }
            }
            _ => match self.instruction_and_attachments()? {
                Some(value) => self.define_value(None, value),
                None => Ok(()),
            },
        }
    }

    /// Gives the instruction's value, if it has one.
    #[inline]
    fn instruction_and_attachments(&mut self) -> Result<Option<Value>> {
        let first_value = Value::new(self.function.value_count());
        self.scratch.offsets.push((first_value, self.start));
        let previous = self.function.last(self.block);
        let result = self.instruction()?;
        if self.text.peek() == b',' {
            self.attachments(previous)?;
        }
        self.place_debug_records(previous);
        Ok((result.get()).filter(|&value| self.function.ty(value) != Type::VOID))
    }

    /// The attachments of the instruction that was read after `previous`. It may have become
    /// several, which all get its location, or none.
    fn attachments(&mut self, previous: Option<Value>) -> Result<()> {
        let mut attachments = Attachments::new();
        while self.text.eat(b',') {
            if self.text.eat_word("!dbg") {
                let location = self.location()?;
                self.locate_debug_intrinsic(location);
                self.build.locate(self.first_after(previous), location);
            } else if self.text.eat_word("!prof") {
                self.note_weights()?;
            } else {
                let kind = MetadataKind::from_keyword(self.text.name(b'!')?.text());
                attachments.extend(kind.zip(self.text.node_reference()?));
            }
        }
        let last = self.function.last(self.block);
        if let Some(last) = last.filter(|_| last != previous) {
            self.function.set_attachments(last, attachments);
        }
        Ok(())
    }

    #[inline]
    fn name_or_number(&mut self, name: Option<Name<'t>>) -> Name<'t> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number.wrapping_add(1);
        }
        name
    }

    #[inline]
    fn define_value(&mut self, name: Option<Name<'t>>, value: Value) -> Result<()> {
        let name = self.name_or_number(name);
        match self.scratch.locals.insert(&name, Local::Value(value)) {
            None => {}
            Some(Local::Placeholder(placeholder)) => {
                let fulfilled = self.fulfil(placeholder, value);
                fulfilled.map_err(|fault| self.error(format_args!("%{name} {fault}")))?;
            }
            Some(_) => return Err(self.error(format_args!("%{name} is defined twice"))),
        }
        if self.keep_names && !name.text().is_empty() && !self.function.op(value).is_constant() {
            let names = &mut self.function.value_names;
            names.entry(value).or_insert_with(|| name.text().into());
        }
        Ok(())
    }

    fn define_block(&mut self, label: Option<Name<'t>>) -> Result<()> {
        let name = self.name_or_number(label);
        if (self
            .scratch
            .locals
            .insert(&name, Local::Block(self.build.block)))
        .is_some()
        {
            return Err(self.error(format_args!("%{name} names a block and something else")));
        }
        if self.keep_names && !name.text().is_empty() {
            (self.build.function.block_names).insert(self.build.block, name.text().into());
        }
        Ok(())
    }

    /// An operand whose type, `ty`, has been parsed.
    #[inline]
    fn operand(&mut self, ty: Type) -> Result<Value> {
        let start = self.text.offset();
        if self.text.peek() != b'%' {
            return self.constant(ty);
        }
        if let Some(number) = self.text.number_after(1)
            && let Some(Local::Value(value)) = self.scratch.locals.get_numbered(number)
            && self.function.ty(value) == ty
        {
            return Ok(value);
        }
        self.text.seek(start);
        self.any_local(ty)
    }

    #[inline(never)]
    fn any_local(&mut self, ty: Type) -> Result<Value> {
        let start = self.text.offset();
        let name = self.text.name_after(1)?;
        match self.scratch.locals.get(&name) {
            Some(Local::Value(value) | Local::Placeholder(value)) => {
                self.text.require_type(start, self.function.ty(value), ty)?;
                Ok(value)
            }
            Some(Local::Block(_)) => Err(ReadError::at(
                start,
                format_args!("%{name} is a block, not a value"),
            )),
            None => {
                let placeholder = self.function.create(Op::Placeholder, ty, &[]);
                (self.scratch.locals).insert(&name, Local::Placeholder(placeholder));
                self.scratch.placeholders.push((placeholder, start));
                Ok(placeholder)
            }
        }
    }

    #[inline(never)]
    fn constant(&mut self, ty: Type) -> Result<Value> {
        if ty.is_int()
            && ty.scalar_bits() <= 64
            && let Some(value) = self.text.small_integer()
        {
            return Ok(self.function.int(ty, value as i64));
        }
        if ty.is_pointer() && self.text.peek() == b'@' {
            return Ok(self.build.function.global(ty, self.text.global()?, 0));
        }
        let constant = self.text.constant(ty)?;
        Ok(self.function.constant(constant))
    }

    #[inline]
    fn typed_operand(&mut self) -> Result<Value> {
        let ty = self.text.ty()?;
        self.operand(ty)
    }

    /// A comma, a type and an operand.
    #[inline]
    fn next_operand(&mut self) -> Result<Value> {
        // The address of nearly every load and store, as LLVM prints it.
        if self.text.ahead(0) == Some(*b", ptr %") {
            self.text.advance(", ptr".len());
            return self.operand(Type::PTR);
        }
        self.text.expect(b',')?;
        self.typed_operand()
    }

    /// An error in the instruction being read.
    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> ReadError {
        ReadError::at(self.start, message)
    }

    fn finish(mut self) -> Result<Function> {
        self.connect_blocks()?;
        self.read_debug_records()?;
        for &(placeholder, offset) in &self.scratch.placeholders {
            if self.function.op(placeholder) == Op::Placeholder {
                let name = self.local_name_at(offset)?;
                return Err(ReadError::at(
                    offset,
                    format_args!("%{name} is not defined"),
                ));
            }
        }
        if !self.scratch.placeholders.is_empty() {
            self.function.settle();
        }
        let verdict = verify_instructions(self.text.module, &self.function);
        verdict
            .map_err(|Violation { place, error }| ReadError::at(self.offset_of(place), error))?;
        Ok(self.build.function)
    }

    fn offset_of(&self, inst: Value) -> usize {
        let offsets = &self.scratch.offsets;
        offsets[offsets.partition_point(|entry| entry.0 <= inst) - 1].1
    }
}
