//! The inline assembler for unified syntax. It writes through the same [`Writer`] as compiled code.

use rcc_ir::{Error, InlineAsm, Result};
use rcc_object::Symbol;

use crate::encode::{Label, Writer};
use crate::inst::Register;

/// What a template's `$0` stands for.
#[derive(Clone, Debug)]
pub enum AsmOperand {
    Register(Register),
    /// The low and the high half of a 64-bit value.
    Pair(Register, Register),
    /// The register holds the address.
    Memory(Register),
    Immediate(i64),
    Symbol(Symbol, i32),
    Label(Label),
}

impl Writer {
    /// Assembles one use of inline assembly.
    pub fn inline_asm(&mut self, asm: &InlineAsm, _: &[AsmOperand]) -> Result<()> {
        match asm.template.trim_ascii() {
            [] => Ok(()),
            _ => Err(Error::unsupported("inline assembly for Arm")),
        }
    }
}
