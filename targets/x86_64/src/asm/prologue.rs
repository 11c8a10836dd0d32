//! The `.seh_` directives, which describe a prologue to Windows' unwinder.

use iced_x86::Register;
use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result};
use rcc_object::{PrologueStep, UnwindStep};

use super::operand::bare_register;
use super::table::register_name;
use crate::encode::Emitter;

/// The most by which a frame pointer may lie above the stack pointer.
const MOST_FRAME_OFFSET: u32 = 240;

/// Without its `.seh_`.
pub fn print_prologue_step(step: PrologueStep) -> String {
    let general = |number: u8| register_name(Register::RAX + u32::from(number));
    match step {
        PrologueStep::Push(register) => format!("pushreg {}", general(register)),
        PrologueStep::Allocate(size) => format!("stackalloc {size}"),
        PrologueStep::SetFrame { register, offset } => {
            format!("setframe {}, {offset}", general(register))
        }
        PrologueStep::Save { register, offset } => {
            format!("savereg {}, {offset}", general(register))
        }
        PrologueStep::SaveVector { register, offset } => {
            format!("savexmm %xmm{register}, {offset}")
        }
        PrologueStep::End => "endprologue".to_owned(),
    }
}

impl Emitter {
    /// `name` is without its `.seh_`.
    pub(super) fn prologue_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<()> {
        let step = match name {
            b"proc" | b"endproc" => {
                cursor.skip_rest();
                return self.mark_procedure(name == b"proc", 0);
            }
            // The unwinder knows an epilogue by its instructions.
            b"startepilogue" | b"endepilogue" => return Ok(()),
            b"pushreg" => PrologueStep::Push(register(cursor, Register::is_gpr64)?),
            b"stackalloc" => PrologueStep::Allocate(self.multiple_of(8, u32::MAX, cursor)?),
            b"setframe" => PrologueStep::SetFrame {
                register: register(cursor, Register::is_gpr64)?,
                offset: self.multiple_of(16, MOST_FRAME_OFFSET, cursor)? as u8,
            },
            b"savereg" => PrologueStep::Save {
                register: register(cursor, Register::is_gpr64)?,
                offset: self.multiple_of(8, u32::MAX, cursor)?,
            },
            b"savexmm" => PrologueStep::SaveVector {
                register: register(cursor, Register::is_xmm)?,
                offset: self.multiple_of(16, u32::MAX, cursor)?,
            },
            b"endprologue" => PrologueStep::End,
            _ => return Err(Error::unsupported("this unwind rule")),
        };
        self.unwind(UnwindStep::Prologue(step));
        Ok(())
    }

    fn multiple_of(&mut self, unit: u32, most: u32, cursor: &mut Cursor) -> Result<u32> {
        cursor.eat(",");
        let number = Expression::parse(self, cursor)?.as_number()?;
        let fitting = u32::try_from(number)
            .ok()
            .filter(|own| *own <= most && own % unit == 0);
        fitting.ok_or_else(|| Error::new(format!("{number} is no multiple of {unit} up to {most}")))
    }
}

fn register(cursor: &mut Cursor, fits: fn(Register) -> bool) -> Result<u8> {
    let found = bare_register(cursor).filter(|&own| fits(own) && own.number() < 16);
    found
        .map(|own| own.number() as u8)
        .ok_or_else(|| Error::new("that register cannot be described"))
}
