//! The numbers that instructions can hold, and the instructions that make any other.

use rcc_ir::{Type, low_mask};
use smallvec::{SmallVec, smallvec};

use crate::inst::{Inst, Shape, ZR};
use crate::table::Op::*;

/// Whether an addition can hold `value`.
#[inline]
pub fn is_addend(value: u64) -> bool {
    value < 1 << 12 || value & !0xff_f000 == 0
}

/// The thirteen bits that stand for a mask of `bits` bits: a rotated run of ones, repeated.
#[inline]
pub fn logical_immediate(value: u64, bits: u32) -> Option<u32> {
    let fits = bits == 64 || matches!(value as i64 >> 32, 0 | -1);
    let value = if bits == 64 {
        value
    } else {
        (value & low_mask(32)) * 0x1_0000_0001
    };
    (fits && value != 0 && value != u64::MAX).then_some(())?;
    // Rotated so, a run starts at the lowest bit and zeros end at the highest.
    let start = (value & value.wrapping_add(1)).trailing_zeros() % 64;
    let plain = value.rotate_right(start);
    let ones = plain.trailing_ones();
    let period = ones + plain.leading_zeros();
    (period.is_power_of_two() && value.rotate_right(period) == value).then_some(())?;
    let rotation = start.wrapping_neg() % period;
    let length = ((2 * period).wrapping_neg() | (ones - 1)) & 63;
    Some(u32::from(period == 64) << 12 | rotation << 6 | length)
}

/// A bit for each byte, if each is all ones or zero.
pub fn byte_mask(value: u64) -> Option<u8> {
    let bytes = value.to_be_bytes();
    let is_mask = bytes.iter().all(|byte| matches!(byte, 0 | 0xff));
    is_mask.then(|| bytes.iter().fold(0, |bits, byte| bits << 1 | byte & 1))
}

/// The float that eight bits stand for: a sign, three of exponent and four of fraction.
pub fn float_value(code: u8) -> f64 {
    let exponent = i32::from((code >> 4 & 7) ^ 4) - 3;
    let magnitude = f64::from(16 + (code & 15)) / 16.0 * 2f64.powi(exponent);
    if code >> 7 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

/// The opposite of [`float_value`].
pub fn float_code(value: f64) -> Option<u8> {
    let bits = value.to_bits();
    let code = (bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u8;
    (float_value(code) == value).then_some(code)
}

/// [`float_code`] for the bits of a `float` or a `double`.
pub fn code_of_bits(bits: u64, ty: Type) -> Option<u8> {
    match ty {
        Type::F32 => float_code(f32::from_bits(bits as u32).into()),
        Type::F64 => float_code(f64::from_bits(bits)),
        _ => None,
    }
}

/// The instructions that put `value` in a general register. They leave the flags alone.
pub fn make_integer(register: u8, value: u64) -> SmallVec<[Inst; 4]> {
    let shape = Shape::general(64 - value.leading_zeros());
    let count = shape.bits() / 16;
    let half = |of: u64, index: u32| (of >> (16 * index) & 0xffff) as i64;
    let differing = |base: u64| (0..count).filter(move |&at| half(value, at) != half(base, at));
    let inverts = differing(u64::MAX).count() < differing(0).count();
    let filler = if inverts { u64::MAX } else { 0 };
    let move_half =
        |op, of: u64, at: u32| Inst::new(op, shape, &[register], &[half(of, at), (16 * at).into()]);
    let first = differing(filler).next().unwrap_or(0);
    let mut insts: SmallVec<[Inst; 4]> = smallvec![move_half(
        if inverts { Movn } else { Movz },
        value ^ filler,
        first
    )];
    insts.extend(
        differing(filler)
            .skip(1)
            .map(|at| move_half(Movk, value, at)),
    );
    // A mask may be the value itself, or have most of its halves.
    let [low, high] = [value & low_mask(32), value >> 32].map(|word| word * 0x1_0000_0001);
    for mask in [value, low, high] {
        if 1 + differing(mask).count() < insts.len()
            && logical_immediate(mask, shape.bits()).is_some()
        {
            insts = smallvec![Inst::new(Orr_imm, shape, &[register, ZR], &[mask as i64])];
            insts.extend(differing(mask).map(|at| move_half(Movk, value, at)));
        }
    }
    insts
}

/// The instruction that puts `pattern` in each half of vector register 0, or at least in the low one.
pub fn make_pattern(pattern: u64, bits: u32) -> Option<Inst> {
    let repeats = |period: u32| pattern.rotate_left(period) == pattern;
    let make = |op, lane_bits: u32, numbers: &[i64]| {
        Inst::new(op, Shape::vector(lane_bits, bits), &[0], numbers)
    };
    if byte_mask(pattern).is_some() {
        return Some(Inst::new(Movi_2d, Shape::D2, &[0], &[pattern as i64]));
    }
    if repeats(8) {
        return Some(make(Movi_bytes, 8, &[pattern as i64 & 0xff]));
    }
    let shifted = [(Movi_halves, 16, pattern), (Mvni_halves, 16, !pattern)];
    let words = [(Movi_words, 32, pattern), (Mvni_words, 32, !pattern)];
    for (op, lane_bits, lanes) in shifted.into_iter().chain(words) {
        let lane = lanes & low_mask(lane_bits);
        let shift = lane.trailing_zeros() / 8 * 8;
        if repeats(lane_bits) && lane >> shift < 256 {
            return Some(make(op, lane_bits, &[(lane >> shift) as i64, shift.into()]));
        }
    }
    if let Some(code) = code_of_bits(pattern, Type::F32).filter(|_| repeats(32)) {
        return Some(make(Fmov_singles, 32, &[code.into()]));
    }
    let code = code_of_bits(pattern, Type::F64)?;
    Some(Inst::new(Fmov_doubles, Shape::D2, &[0], &[code.into()]))
}
