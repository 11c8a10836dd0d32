//! The `.cfi_` directives, which say how to find the caller's frame.

use rcc_ir::{Error, Result};
use rcc_object::{Format, UnwindStep};

use super::{Assembler, Cursor, Expression};

/// `name` is without its `.cfi_`.
pub(super) fn rule<A: Assembler>(
    assembler: &mut A,
    name: &[u8],
    cursor: &mut Cursor,
) -> Result<()> {
    let is_read = name != b"sections" && assembler.parts().0.format() != Format::Coff;
    let Some(on_entry) = A::ENTRY_CFA_OFFSET.filter(|_| is_read) else {
        cursor.skip_rest();
        return Ok(());
    };
    let current = assembler.parts().0.cfa_offset().unwrap_or(on_entry);
    let step = match name {
        b"startproc" => return assembler.parts().0.mark_procedure(true, on_entry),
        b"endproc" => return assembler.parts().0.mark_procedure(false, on_entry),
        b"def_cfa" => UnwindStep::Cfa {
            register: register(assembler, cursor)?,
            offset: offset(assembler, cursor)?,
        },
        b"def_cfa_register" => UnwindStep::Cfa {
            register: register(assembler, cursor)?,
            offset: current,
        },
        b"def_cfa_offset" => UnwindStep::CfaOffset(offset(assembler, cursor)?),
        b"adjust_cfa_offset" => {
            UnwindStep::CfaOffset(current.wrapping_add(offset(assembler, cursor)?))
        }
        b"offset" | b"rel_offset" => {
            let base = if name == b"offset" { 0 } else { current };
            UnwindStep::Saved {
                register: register(assembler, cursor)?,
                offset: offset(assembler, cursor)?.wrapping_sub(base),
            }
        }
        b"restore" | b"same_value" => UnwindStep::Restored(register(assembler, cursor)?),
        b"undefined" => UnwindStep::Undefined(register(assembler, cursor)?),
        b"register" => UnwindStep::Moved {
            register: register(assembler, cursor)?,
            to: register(assembler, cursor)?,
        },
        b"remember_state" => UnwindStep::RememberState,
        b"restore_state" => UnwindStep::RestoreState,
        b"negate_ra_state" => UnwindStep::NegateReturnAddressState,
        _ => return Err(Error::unsupported("this unwind rule")),
    };
    assembler.parts().0.unwind_as_written(step);
    Ok(())
}

fn offset(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<i32> {
    cursor.eat(",");
    let number = Expression::parse(assembler, cursor)?.as_number()?;
    (number.try_into()).map_err(|_| Error::new(format!("{number} is out of range")))
}

fn register(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<u16> {
    cursor.eat(",");
    match assembler.dwarf_register(cursor) {
        Some(number) => Ok(number),
        None => {
            (offset(assembler, cursor)?.try_into()).map_err(|_| Error::new("that is no register"))
        }
    }
}
