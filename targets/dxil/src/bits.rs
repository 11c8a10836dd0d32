//! Reads a list of numbers as one string of bits, the lowest first.

use rcc_ir::*;

use crate::emit::{Emitter, Values};

/// The `ty` that starts `start` bits into `parts`. Bits outside them are zero.
pub fn extract(e: &Emitter, parts: &[Value], start: i64, ty: Type) -> Result<Value> {
    let width = i64::from(ty.bits());
    let mut overlapping = Vec::new();
    let mut position = -start;
    for &part in parts {
        let bits = i64::from(e.ty(part).bits());
        if position == 0 && bits == width {
            return Ok(e.bitcast(part, ty));
        }
        if position < width && position + bits > 0 {
            overlapping.push((position, part));
        }
        position += bits;
    }
    // A double is made of two words and taken apart into them, so that the device need not have
    // 64-bit integers.
    if ty == Type::F64 {
        let [low, high] = [0, 32].map(|offset| extract(e, parts, start + offset, Type::I32));
        return e.dx("asdouble", ty, &[low?, high?]);
    }
    let integer = Type::int(ty.bits());
    let mut result = e.zero(integer);
    for (position, part) in overlapping {
        for (position, piece) in (position..width).step_by(32).zip(integers(e, part)?) {
            result = e.or(result, placed(e, piece, position, integer));
        }
    }
    Ok(e.bitcast(result, ty))
}

/// The same bits, as numbers of these types.
pub fn repack(
    e: &Emitter,
    parts: &[Value],
    types: impl IntoIterator<Item = Type>,
) -> Result<Values> {
    let (mut parts, mut start) = (parts, 0);
    let next = |ty: Type| {
        while let [first, rest @ ..] = parts
            && i64::from(e.ty(*first).bits()) <= start
        {
            (parts, start) = (rest, start - i64::from(e.ty(*first).bits()));
        }
        start += i64::from(ty.bits());
        extract(e, parts, start - i64::from(ty.bits()), ty)
    };
    types.into_iter().map(next).collect()
}

/// A number as an integer, or a double as two.
fn integers(e: &Emitter, number: Value) -> Result<Values> {
    let ty = e.ty(number);
    if ty != Type::F64 {
        return Ok([e.bitcast(number, Type::int(ty.bits()))][..].into());
    }
    let words = e.dx(
        "splitdouble",
        e.module.types.tuple(&[Type::I32; 2])?,
        &[number],
    )?;
    Ok([e.member(words, 0), e.member(words, 1)][..].into())
}

/// `piece` moved so that its lowest bit is bit number `position` of a `ty`.
fn placed(e: &Emitter, piece: Value, position: i64, ty: Type) -> Value {
    match position {
        0.. => e.shl(e.resize(piece, ty), position),
        _ if -position >= i64::from(e.ty(piece).bits()) => e.zero(ty),
        _ => e.resize(e.lshr(piece, -position), ty),
    }
}
