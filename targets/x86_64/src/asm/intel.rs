//! Parses the operands of an instruction in Intel syntax.

use iced_x86::Register;
use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result};

use super::operand::{Memory, Operand, Value, bare_register, scale};
use crate::encode::Emitter;

const SIZES: [(&str, usize); 12] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("fword", 6),
    ("qword", 8),
    ("mmword", 8),
    ("tbyte", 10),
    ("xword", 10),
    ("oword", 16),
    ("xmmword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
];

/// Steps over `word` if it comes next, in either case.
fn eat_word(cursor: &mut Cursor, word: &str) -> bool {
    let mut ahead = *cursor;
    let is_there = ahead.word().eq_ignore_ascii_case(word.as_bytes());
    if is_there {
        *cursor = ahead;
    }
    is_there
}

pub(super) fn parse_operand(emitter: &mut Emitter, cursor: &mut Cursor) -> Result<Operand> {
    if eat_word(cursor, "offset") {
        let _ = eat_word(cursor, "flat") && cursor.eat(":");
        return Value::new(Expression::parse(emitter, cursor)?).map(Operand::Immediate);
    }
    let size = SIZES.iter().find(|(word, _)| eat_word(cursor, word));
    let _ = size.is_some() && eat_word(cursor, "ptr") || eat_word(cursor, "short");
    let mut memory = Memory {
        size: size.map(|&(_, bytes)| bytes),
        is_indirect: size.is_some(),
        scale: 1,
        ..Memory::default()
    };
    match bare_register(cursor) {
        Some(segment) if segment.is_segment_register() && cursor.eat(":") => {
            memory.segment = segment
        }
        Some(register) => return Ok(Operand::Register(register)),
        None => {}
    }
    let mut displacement = match cursor.peek() {
        Some(b'[') => Expression::default(),
        _ => Expression::parse(emitter, cursor)?,
    };
    while cursor.eat("[") {
        memory.is_indirect = true;
        displacement = add_terms(emitter, cursor, &mut memory, displacement)?;
    }
    memory.displacement = Value::new(displacement)?;
    let is_number = memory.is_branch_target() && memory.displacement.reference.is_none();
    Ok(match is_number {
        true => Operand::Immediate(memory.displacement),
        false => Operand::Memory(memory),
    })
}

/// Parses what is between brackets, and the closing one.
fn add_terms(
    emitter: &mut Emitter,
    cursor: &mut Cursor,
    memory: &mut Memory,
    mut displacement: Expression,
) -> Result<Expression> {
    let mut is_first = true;
    while !cursor.eat("]") {
        let is_negative = cursor.eat("-");
        if !(is_negative || cursor.eat("+") || is_first) {
            return Err(cursor.expected("']'"));
        }
        is_first = false;
        match scaled_register(emitter, cursor)? {
            Some(_) if is_negative => return Err(Error::new("a register cannot be subtracted")),
            Some((register, factor)) => add_register(memory, register, factor)?,
            None => {
                let term = Expression::parse_product(emitter, cursor)?;
                displacement = displacement.apply(if is_negative { "-" } else { "+" }, term)?;
            }
        }
    }
    Ok(displacement)
}

/// `rax`, `rax * 4` or `4 * rax`, if that comes next.
fn scaled_register(
    emitter: &mut Emitter,
    cursor: &mut Cursor,
) -> Result<Option<(Register, Option<u32>)>> {
    if let Some(register) = bare_register(cursor) {
        let factor = cursor
            .eat("*")
            .then(|| scale(Expression::parse_product(emitter, cursor)?));
        return Ok(Some((register, factor.transpose()?)));
    }
    let mut ahead = *cursor;
    let word = ahead.word();
    let Some(register) = ahead.eat("*").then(|| bare_register(&mut ahead)).flatten() else {
        return Ok(None);
    };
    *cursor = ahead;
    let factor = scale(Expression::parse(emitter, &mut Cursor::new(word))?)?;
    Ok(Some((register, Some(factor))))
}

fn add_register(memory: &mut Memory, register: Register, factor: Option<u32>) -> Result<()> {
    if factor.is_none() && memory.base == Register::None && !register.is_vector_register() {
        memory.base = register;
    } else if memory.index != Register::None {
        return Err(Error::new("an address has too many registers"));
    } else if register == Register::RSP && factor.is_none() {
        // The stack pointer cannot be an index.
        memory.index = std::mem::replace(&mut memory.base, register);
    } else {
        (memory.index, memory.scale) = (register, factor.unwrap_or(1));
    }
    Ok(())
}
