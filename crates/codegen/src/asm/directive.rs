//! Directives: alignment and data.

use bstr::ByteSlice;
use rcc_ir::{Align, Error, Result, low_mask, sign_extend};

use super::{Assembler, Cursor, Expression};
use crate::buffer::Referent;

const MAX_ALIGN: u64 = 1 << 16;

pub(super) fn directive<A: Assembler>(assembler: &mut A, cursor: &mut Cursor) -> Result<()> {
    match cursor.word().to_ascii_lowercase().as_slice() {
        b".p2align" => align(assembler, cursor, false),
        b".balign" => align(assembler, cursor, true),
        b".align" => align(assembler, cursor, A::ALIGN_IN_BYTES),
        b".byte" => data(assembler, cursor, 1),
        b".word" => data(assembler, cursor, A::WORD_SIZE),
        b".short" | b".2byte" => data(assembler, cursor, 2),
        b".long" | b".int" | b".4byte" => data(assembler, cursor, 4),
        b".quad" | b".8byte" => data(assembler, cursor, 8),
        name if let Some(result) = assembler.directive(name, cursor) => result,
        name => Err(Error::unsupported(format!(
            "the directive '{:.40}'",
            name.to_str_lossy()
        ))),
    }
}

/// `amount, fill, most bytes to skip`. The fill can only be the one-byte `nop` of x86.
fn align(assembler: &mut impl Assembler, cursor: &mut Cursor, in_bytes: bool) -> Result<()> {
    const NOP: i64 = 0x90;
    let amount = Expression::parse(assembler, cursor)?.as_number()?;
    let mut optional = || match cursor.eat(",") && !matches!(cursor.peek(), None | Some(b',')) {
        true => Expression::parse(assembler, cursor)?.as_number().map(Some),
        false => Ok(None),
    };
    let (fill, max_skip) = (optional()?, optional()?);
    if fill.is_some_and(|fill| fill != NOP) {
        return Err(Error::unsupported("padding code with anything but nops"));
    }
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
    assembler
        .parts()
        .0
        .align(align, max_skip.unwrap_or(u32::MAX));
    Ok(())
}

fn data(assembler: &mut impl Assembler, cursor: &mut Cursor, size: usize) -> Result<()> {
    while cursor.peek().is_some() {
        let value = Expression::parse(assembler, cursor)?;
        let (buffer, _) = assembler.parts();
        match (&value.plus, &value.minus) {
            (None, None) => {
                let (bits, number) = (8 * size as u32, value.addend);
                if number as u64 > low_mask(bits) && sign_extend(number as u64, bits) != number {
                    return Err(Error::new(format!("{number} does not fit in {bits} bits")));
                }
                buffer.bytes(&number.to_le_bytes()[..size]);
            }
            (Some(Referent::Label(to)), Some(Referent::Label(from)))
                if value.modifier.is_empty() =>
            {
                buffer.distance(size, [*from, *to], value.addend);
            }
            _ => assembler.address(size, value)?,
        }
        if !cursor.eat(",") {
            break;
        }
    }
    Ok(())
}
