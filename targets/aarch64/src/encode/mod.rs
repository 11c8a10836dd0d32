//! Writes instructions into a code buffer, as words and, for assembly, as text beside them.

mod branch;
mod immediate;
mod print;
mod reference;

use std::ops::{Deref, DerefMut};

pub use branch::{A64, Branch, DISTANCE_TO_POINTER};
pub use immediate::*;
use rcc_codegen::asm::Scope;
use rcc_codegen::buffer::CodeBuffer;
pub use rcc_codegen::buffer::{Label, Referent};
use rcc_ir::{Align, Error, GlobalId, Result};
use rcc_object::{Code, Format, LocalData};
pub use reference::{Modifier, Reference};

use crate::inst::{Inst, SP, ZR};
use crate::table::{Field, Mode};

pub const INSTRUCTION_ALIGN: Align = Align::of(4);

impl Inst {
    /// `None` if an operand does not fit.
    #[inline]
    pub fn encode(&self) -> Option<u32> {
        let (form, shape) = (self.op.form(), self.shape);
        form.shapes.contains(shape).then_some(())?;
        let mut word = self.op.word(shape);
        let (mut registers, mut numbers) = (self.registers.iter(), self.numbers.iter());
        let mut listed = 0;
        for &field in &form.fields {
            word |= match field {
                Field::Register {
                    view,
                    places,
                    is_stack_pointer,
                    count,
                } => {
                    let register = *registers.next()?;
                    (register != if is_stack_pointer { ZR } else { SP }).then_some(())?;
                    if count > 0 {
                        listed = u32::from(count) * view.of(shape).bits() / 8;
                    }
                    u32::from(register.min(31)) * places
                }
                Field::Number(number) => number.encode(*numbers.next()?, shape, word)?,
                Field::Address(mode @ Mode::Repeated) => mode.encode(
                    self.address,
                    word,
                    listed * shape.lane_bits() / shape.bits(),
                )?,
                Field::Address(mode) => mode.encode(self.address, word, listed)?,
            };
        }
        Some(word)
    }
}

/// Serves one thread, one function after another. Labels, alignment, raw bytes, unwind steps and
/// constants are the [`CodeBuffer`]'s, whose methods this has too.
#[derive(Default)]
pub struct Writer {
    pub(crate) buffer: CodeBuffer<A64>,
    /// The labels of the function's inline assembly.
    pub(crate) scope: Scope,
    /// The first failure, which [`Self::finish`] reports.
    error: Option<Error>,
}

impl Writer {
    /// Starts a function, as `assembly` text or as bytes, with or without an `unwind` table.
    pub fn begin(&mut self, function: GlobalId, assembly: bool, unwind: bool) {
        self.buffer.begin(function, assembly, unwind);
        self.scope.begin(function);
        self.error = None;
    }

    #[inline]
    pub fn put(&mut self, inst: &Inst) {
        self.put_with(inst, None);
    }

    /// The reference stands for the instruction's addend or page, or for the offset of its address.
    #[inline]
    pub fn put_with(&mut self, inst: &Inst, reference: Option<&Reference>) {
        if self.buffer.is_text() {
            self.print(inst, reference);
        }
        match (inst.encode(), reference) {
            (Some(word), None) => self.put_word(word),
            (Some(word), Some(reference)) if reference.fits(word) => {
                self.put_referring(word, reference)
            }
            _ => self.fail(inst),
        }
    }

    /// Appends an instruction for which the caller writes the text.
    #[inline]
    pub(crate) fn put_word(&mut self, word: u32) {
        self.buffer.output().extend_from_slice(&word.to_le_bytes());
    }

    /// Whether assembly is in Apple's dialect.
    pub(crate) fn is_apple(&self) -> bool {
        self.format() == Format::MachO
    }

    #[cold]
    fn fail(&mut self, inst: &Inst) {
        let error = Error::internal(format_args!("cannot encode {inst:?}"));
        self.error.get_or_insert(error);
    }

    /// The function's code and data, or the first instruction that could not be encoded.
    pub fn finish(&mut self) -> Result<(Code, Vec<LocalData>)> {
        self.error.take().map_or(Ok(()), Err)?;
        self.scope.finish()?;
        self.buffer.finish()
    }
}

impl AsMut<Scope> for Writer {
    fn as_mut(&mut self) -> &mut Scope {
        &mut self.scope
    }
}

impl Deref for Writer {
    type Target = CodeBuffer<A64>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.buffer
    }
}

impl DerefMut for Writer {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.buffer
    }
}
