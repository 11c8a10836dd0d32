//! Emits x86-64 instructions into a code buffer: iced-x86's encoder makes the bytes, and its
//! formatter the text. Callers do the same for both.

mod branch;
mod print;
mod recent;
mod reference;
mod shorten;

use std::ops::{Deref, DerefMut};

use iced_x86::{Encoder, GasFormatter, Instruction};
use rcc_codegen::asm::Scope;
use rcc_codegen::buffer::CodeBuffer;
use rcc_ir::{Error, GlobalId, Result};
use rcc_object::{Code, LocalData};

pub use branch::X86Encoding;
use recent::{Form, Recent};

pub use rcc_codegen::buffer::{Label, Referent};
pub use reference::{Modifier, Reference};
pub use shorten::shorten;
pub(crate) use shorten::shorten_displacement;

/// Serves one thread, one function after another. Labels, alignment, raw bytes, unwind steps,
/// constants and jump tables are the [`CodeBuffer`]'s, whose methods this has too.
pub struct Emitter {
    pub(crate) buffer: CodeBuffer<X86Encoding>,
    /// The labels of the function's inline assembly.
    pub(crate) scope: Scope,
    /// Whether that assembly is in Intel syntax at this point.
    pub(crate) is_intel: bool,
    encoder: Encoder,
    recent: Recent,
    /// Made on first use, since its tables take time to build.
    formatter: Option<GasFormatter>,
    /// The first failure, which [`Self::finish`] reports.
    error: Option<Error>,
}

impl Emitter {
    pub fn new() -> Self {
        Emitter {
            buffer: CodeBuffer::default(),
            scope: Scope::default(),
            is_intel: false,
            encoder: Encoder::new(64),
            recent: Recent::default(),
            formatter: None,
            error: None,
        }
    }

    /// Starts a function, as `assembly` text or as bytes, with or without an `unwind` table.
    pub fn begin(&mut self, function: GlobalId, assembly: bool, unwind: bool) {
        self.buffer.begin(function, assembly, unwind);
        self.scope.begin(function);
        self.error = None;
    }

    /// Emits exactly the form given: see [`shorten`].
    pub fn emit(&mut self, instruction: &Instruction) {
        if self.buffer.is_text() {
            return self.print(instruction, None, None);
        }
        let form = Form::of(instruction);
        let repeat = |form| self.recent.repeat(form, instruction, self.buffer.output());
        if form.and_then(repeat).is_none() {
            self.encode_and_note(instruction, form);
        }
    }

    #[inline(never)]
    fn encode_and_note(&mut self, instruction: &Instruction, form: Option<Form>) {
        if let Some((length, form)) = self.encode(instruction).zip(form)
            && self.recent.wants(instruction)
        {
            let output = self.buffer.output();
            let encoded = &output[output.len() - length..];
            self.recent
                .note(form, encoded, self.encoder.get_constant_offsets());
        }
    }

    /// Appends the instruction's bytes, and returns their number unless it is invalid.
    #[inline]
    fn encode(&mut self, instruction: &Instruction) -> Option<usize> {
        let output = self.buffer.output();
        self.encoder.set_buffer(std::mem::take(output));
        let result = self.encoder.encode(instruction, 0);
        *output = self.encoder.take_buffer();
        result.map_err(|cause| self.fail(instruction, cause)).ok()
    }

    #[cold]
    fn fail(&mut self, instruction: &Instruction, cause: impl std::fmt::Display) {
        let message = format!("cannot encode '{instruction}': {cause}");
        self.error.get_or_insert(Error::new(message));
    }

    /// The function's code and data, or the first instruction that could not be encoded.
    pub fn finish(&mut self) -> Result<(Code, Vec<LocalData>)> {
        self.take_error()?;
        self.scope.finish()?;
        self.buffer.finish()
    }

    pub(crate) fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}

impl Default for Emitter {
    fn default() -> Self {
        Emitter::new()
    }
}

impl AsMut<Scope> for Emitter {
    fn as_mut(&mut self) -> &mut Scope {
        &mut self.scope
    }
}

impl Deref for Emitter {
    type Target = CodeBuffer<X86Encoding>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.buffer
    }
}

impl DerefMut for Emitter {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.buffer
    }
}
