//! Parses operands.

use bstr::ByteSlice;
use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result};

use crate::encode::{Literal, Reach, Writer};
use crate::inst::{Arg, Bank, Indexing, MOST_ARGS, RRX, Register, Shift};
use crate::mnemonic::Data;

/// What the mnemonic says of its operands.
pub(super) struct Context {
    /// The words other than registers that it may take.
    pub names: Vec<&'static str>,
    pub data: Data,
}

/// Steps over the next word if `read` makes something of it in lower case.
fn word_as<T>(cursor: &mut Cursor, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let mut ahead = *cursor;
    let value = read(&ahead.word().to_str().ok()?.to_ascii_lowercase())?;
    *cursor = ahead;
    Some(value)
}

fn register_named(name: &str) -> Option<Register> {
    const FROM_R9: [&str; 7] = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"];
    if let Some(index) = FROM_R9.iter().position(|&own| own == name) {
        return Some(Register::core(9 + index as u8));
    }
    let (letter, digits) = name.split_at_checked(1)?;
    let (bank, number) = match (letter, digits.parse().ok()?) {
        ("r", number @ ..16u8) => (Bank::Core, number),
        ("a", number @ 1..=4) => (Bank::Core, number - 1),
        ("v", number @ 1..=8) => (Bank::Core, number + 3),
        ("s", number @ ..32) => (Bank::S, number),
        ("d", number @ ..32) => (Bank::D, number),
        ("q", number @ ..16) => (Bank::Q, number),
        _ => return None,
    };
    Some(Register { bank, number })
}

pub(super) fn register(cursor: &mut Cursor) -> Result<Register> {
    word_as(cursor, register_named).ok_or_else(|| cursor.expected("a register"))
}

/// An expression, after any signs that mark it as an immediate.
pub(super) fn value(writer: &mut Writer, cursor: &mut Cursor) -> Result<Expression> {
    while cursor.eat("#") || cursor.eat("$") {}
    Expression::parse(writer, cursor)
}

pub(super) fn word(value: i64) -> Result<i32> {
    match (i64::from(i32::MIN)..=u32::MAX.into()).contains(&value) {
        true => Ok(value as i32),
        false => Err(Error::new(format!("{value} does not fit in 32 bits"))),
    }
}

fn small(writer: &mut Writer, cursor: &mut Cursor) -> Result<u8> {
    let number = value(writer, cursor)?.as_number()?;
    u8::try_from(number).map_err(|_| Error::new(format!("{number} is out of range")))
}

pub(super) fn literal(value: Expression) -> Result<Literal> {
    let addend = word(value.addend)?;
    match (value.plus, value.minus) {
        (None, None) => Ok(Literal::Word(addend as u32)),
        (Some(target), None) => Ok(Literal::Address {
            target,
            addend,
            kind: Reach::Absolute,
            from: None,
        }),
        _ => Err(Error::unsupported("this difference of addresses")),
    }
}

pub(super) fn operands(
    writer: &mut Writer,
    cursor: &mut Cursor,
    context: &Context,
) -> Result<Vec<Arg>> {
    let mut args = Vec::new();
    while cursor.peek().is_some() && (args.is_empty() || cursor.eat(",")) {
        if let Some(last @ &mut Arg::Register(register)) = args.last_mut()
            && let Some((shift, count)) = shift(writer, cursor)?
        {
            *last = Arg::Shifted(register, shift, count);
        } else if args.len() == MOST_ARGS {
            return Err(Error::new("too many operands"));
        } else {
            args.push(operand(writer, cursor, context)?);
        }
    }
    Ok(args)
}

fn shift(writer: &mut Writer, cursor: &mut Cursor) -> Result<Option<(Shift, u8)>> {
    if word_as(cursor, |word| (word == "rrx").then_some(())).is_some() {
        return Ok(Some((Shift::Ror, RRX)));
    }
    let named = |word: &str| match word {
        "asl" | "uxtw" => Some(Shift::Lsl),
        _ => Shift::from_keyword(word.as_bytes()),
    };
    let Some(shift) = word_as(cursor, named) else {
        return Ok(None);
    };
    match (shift, small(writer, cursor)?) {
        (Shift::Ror, RRX) => Err(Error::new("a rotation is by at most 31 bits")),
        both => Ok(Some(both)),
    }
}

fn operand(writer: &mut Writer, cursor: &mut Cursor, context: &Context) -> Result<Arg> {
    if cursor.eat("[") {
        return memory(writer, cursor);
    }
    if cursor.eat("{") {
        return list(cursor);
    }
    // Coprocessor registers are also written `cr7`.
    let known = |word: &str| {
        let word = word
            .strip_prefix("cr")
            .map_or(word.to_owned(), |rest| format!("c{rest}"));
        context
            .names
            .iter()
            .copied()
            .find(|name| name.eq_ignore_ascii_case(&word))
    };
    if let Some(name) = word_as(cursor, known) {
        return Ok(Arg::Name(name));
    }
    let Some(register) = word_as(cursor, register_named) else {
        return immediate(writer, cursor, context);
    };
    if cursor.eat("[") {
        let lane = small(writer, cursor)?;
        return cursor.expect("]").map(|()| Arg::Lane(register, lane));
    }
    Ok(if cursor.eat("!") {
        Arg::WrittenBack(register)
    } else {
        register.into()
    })
}

fn immediate(writer: &mut Writer, cursor: &mut Cursor, context: &Context) -> Result<Arg> {
    if let Some(float) = float(cursor) {
        return match float {
            _ if float.to_bits() == 0 => Ok(0.into()),
            _ if f64::from(float as f32) == float => Ok(Arg::Float((float as f32).to_bits())),
            _ => Err(Error::new(format!("no instruction holds {float}"))),
        };
    }
    let start = *cursor;
    let number = value(writer, cursor)?
        .as_number()
        .map_err(|_| start.expected("an operand that this instruction takes"))?;
    if context.data != Data::I64 {
        return word(number).map(Arg::Immediate);
    }
    let mask = number
        .to_be_bytes()
        .iter()
        .try_fold(0, |mask, byte| match byte {
            0 | 0xff => Ok(mask << 1 | byte & 1),
            _ => Err(Error::new("each byte of the number must be 0 or 0xff")),
        });
    mask.map(Arg::ByteMask)
}

/// A number with a point, if that comes next.
fn float(cursor: &mut Cursor) -> Option<f64> {
    let mut ahead = *cursor;
    ahead.eat("#");
    let mut text = if ahead.eat("-") {
        b"-".to_vec()
    } else {
        Vec::new()
    };
    text.extend(ahead.word());
    if let Some(b'e' | b'E') = text.last()
        && let Some(sign) = ["+", "-"].into_iter().find(|sign| ahead.eat(sign))
    {
        text.extend([sign.as_bytes(), ahead.word()].concat());
    }
    let float = text
        .to_str()
        .ok()
        .filter(|text| text.contains('.'))?
        .parse()
        .ok()?;
    *cursor = ahead;
    Some(float)
}

fn memory(writer: &mut Writer, cursor: &mut Cursor) -> Result<Arg> {
    let base = register(cursor)?;
    let mut offset = |cursor: &mut Cursor| word(value(writer, cursor)?.as_number()?);
    let inside = cursor.eat(",");
    if inside && let Some(index) = word_as(cursor, register_named) {
        let shifted = if cursor.eat(",") {
            shift(writer, cursor)?
        } else {
            Some((Shift::Lsl, 0))
        };
        let Some((Shift::Lsl, count)) = shifted else {
            return Err(Error::new("an index can only be shifted left"));
        };
        return cursor
            .expect("]")
            .map(|()| Arg::Indexed(base, index, count));
    }
    let distance = if inside { offset(cursor)? } else { 0 };
    cursor.expect("]")?;
    Ok(match () {
        () if cursor.eat("!") => Arg::Memory(base, distance, Indexing::Before),
        () if !inside && cursor.eat(",") => Arg::Memory(base, offset(cursor)?, Indexing::After),
        () => Arg::Memory(base, distance, Indexing::Offset),
    })
}

fn list(cursor: &mut Cursor) -> Result<Arg> {
    let (bank, mut mask) = (register(&mut { *cursor })?.bank, 0);
    loop {
        let first = register(cursor)?;
        let last = if cursor.eat("-") {
            register(cursor)?
        } else {
            first
        };
        if first.bank != bank || last.bank != bank || last.number < first.number {
            return Err(Error::new(
                "a list holds rising ranges of registers of one kind",
            ));
        }
        (first.number..=last.number).for_each(|number| mask |= 1 << number);
        if !cursor.eat(",") {
            return cursor.expect("}").map(|()| Arg::List(bank, mask));
        }
    }
}
