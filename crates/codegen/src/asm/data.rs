//! The directives for alignment and data.

use bstr::ByteSlice;
use gimli::leb128::write::Leb128;
use rcc_ir::{Align, Error, Result, low_mask, sign_extend};
use rcc_object::Format;

use super::{Assembler, Cursor, Expression};

const MAX_ALIGN: u64 = 1 << 16;
/// The limit on a section that directives fill with repeated bytes.
const MAX_FILLED: u64 = 1 << 28;
/// The one-byte `nop` of x86, which stands for any.
const NOP: i64 = 0x90;

/// `None` if `name` is no such directive.
pub(super) fn directive<A: Assembler>(
    assembler: &mut A,
    name: &[u8],
    cursor: &mut Cursor,
) -> Option<Result<()>> {
    let size = match name {
        b".p2align" => return Some(align(assembler, cursor, false)),
        b".balign" => return Some(align(assembler, cursor, true)),
        b".align" => {
            let in_bytes = A::ALIGN_IN_BYTES && assembler.parts().0.format() != Format::MachO;
            return Some(align(assembler, cursor, in_bytes));
        }
        b".zero" | b".skip" | b".space" | b".fill" => return Some(fill(assembler, name, cursor)),
        b".ascii" | b".asciz" | b".string" | b".uleb128" | b".sleb128" => 0,
        b".float" | b".single" | b".double" => 0,
        b".byte" => 1,
        b".word" => A::WORD_SIZE,
        b".short" | b".hword" | b".value" | b".2byte" => 2,
        b".long" | b".int" | b".4byte" => 4,
        b".quad" | b".8byte" => 8,
        _ => return None,
    };
    while cursor.peek().is_some() {
        let result = match size {
            0 => encoded(assembler, name, cursor).map(|bytes| assembler.parts().0.bytes(&bytes)),
            _ => value(assembler, cursor, size),
        };
        if result.is_err() || !cursor.eat(",") && cursor.peek() != Some(b'"') {
            return Some(result);
        }
    }
    Some(Ok(()))
}

fn number(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<i64> {
    Expression::parse(assembler, cursor)?.as_number()
}

/// A number after a comma, either of which may be left out.
fn optional(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<Option<i64>> {
    let is_there = cursor.eat(",") && !matches!(cursor.peek(), None | Some(b','));
    is_there.then(|| number(assembler, cursor)).transpose()
}

/// `amount, fill, most bytes to skip`.
fn align(assembler: &mut impl Assembler, cursor: &mut Cursor, in_bytes: bool) -> Result<()> {
    let amount = number(assembler, cursor)?;
    let (fill, max_skip) = (optional(assembler, cursor)?, optional(assembler, cursor)?);
    let bytes = match in_bytes {
        true => amount.max(1) as u64,
        false => 1u64.unbounded_shl(amount.try_into().unwrap_or(u32::MAX)),
    };
    let invalid = || Error::new(format!("an alignment is a power of two up to {MAX_ALIGN}"));
    let align = Align::new(bytes)
        .filter(|_| bytes <= MAX_ALIGN)
        .ok_or_else(invalid)?;
    let max_skip = max_skip
        .and_then(|skip| u32::try_from(skip).ok())
        .filter(|&skip| skip > 0);
    let (buffer, _) = assembler.parts();
    let fill = match fill {
        None | Some(NOP) if buffer.holds_code() => None,
        _ => Some(fill.unwrap_or(0) as u8),
    };
    buffer.align_with(align, max_skip.unwrap_or(u32::MAX), fill);
    Ok(())
}

/// `count, size, value` for `.fill`, and else `count, value`.
fn fill(assembler: &mut impl Assembler, name: &[u8], cursor: &mut Cursor) -> Result<()> {
    let count = number(assembler, cursor)?.max(0) as u64;
    let size = match name {
        b".fill" => optional(assembler, cursor)?.unwrap_or(1).clamp(0, 8) as usize,
        _ => 1,
    };
    let value = optional(assembler, cursor)?.unwrap_or(0) as u32;
    let (buffer, _) = assembler.parts();
    if count.min(MAX_FILLED) * size as u64 + buffer.output().len() as u64 >= MAX_FILLED {
        return Err(Error::new(
            "the section is larger than the limit of 256 MiB",
        ));
    }
    if buffer.is_text() {
        buffer.write(format_args!("\t.fill\t{count}, {size}, {value}\n"));
    }
    buffer.unprinted_data(&u64::from(value).to_le_bytes()[..size].repeat(count as usize));
    Ok(())
}

/// The bytes of a string, a float or a number of variable length.
fn encoded(assembler: &mut impl Assembler, name: &[u8], cursor: &mut Cursor) -> Result<Vec<u8>> {
    let invalid = |_| Error::new("that is no floating-point number");
    Ok(match name {
        b".ascii" => cursor.string()?,
        b".asciz" | b".string" => [cursor.string()?, vec![0]].concat(),
        b".uleb128" => Leb128::unsigned(number(assembler, cursor)? as u64)
            .bytes()
            .into(),
        b".sleb128" => Leb128::signed(number(assembler, cursor)?).bytes().into(),
        b".double" => {
            f64::to_le_bytes(cursor.field().to_str_lossy().parse().map_err(invalid)?).into()
        }
        _ => f32::to_le_bytes(cursor.field().to_str_lossy().parse().map_err(invalid)?).into(),
    })
}

fn value(assembler: &mut impl Assembler, cursor: &mut Cursor, size: usize) -> Result<()> {
    let value = Expression::parse_with(&mut assembler.parts(), cursor)?;
    let (buffer, scope) = assembler.parts();
    match (&value.plus, &value.minus) {
        (None, None) => {
            let (bits, number) = (8 * size as u32, value.addend);
            if number as u64 > low_mask(bits) && sign_extend(number as u64, bits) != number {
                return Err(Error::new(format!("{number} does not fit in {bits} bits")));
            }
            buffer.bytes(&number.to_le_bytes()[..size]);
        }
        (Some(to), Some(from)) if value.modifier.is_empty() => {
            match [from, to].map(|end| scope.label_of(buffer, end)) {
                [Some(from), Some(to)] => buffer.distance(size, [from, to], value.addend),
                _ => buffer.difference(size, [to.symbol()?, from.symbol()?], value.addend),
            }
        }
        _ => {
            let value = value.with_labels(assembler);
            assembler.address(size, value)?
        }
    }
    Ok(())
}
