//! What a row's operand takes, and the bits that it makes of it.

use super::Word;
use crate::inst::{Arg, Bank, Indexing, PC, RRX, Register, Shift};

/// Some bits of an instruction, which need not be adjacent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Field {
    low: u32,
    /// Where the bits go that `low` has no room for.
    high: u32,
    width: u8,
    /// Whether all bits are adjacent, as nearly all are.
    is_plain: bool,
}

impl Field {
    pub(super) fn new(low: u32, high: u32) -> Self {
        let run = low.unbounded_shr(low.trailing_zeros());
        Field {
            low,
            high,
            width: (low | high).count_ones() as u8,
            is_plain: high == 0 && low != 0 && run & (run + 1) == 0,
        }
    }

    pub(super) fn width(self) -> u8 {
        self.width
    }

    /// The low bits of `value`, each in its place.
    #[inline]
    pub(super) fn spread(self, mut value: u32) -> u32 {
        if self.is_plain {
            return value << self.low.trailing_zeros() & self.low;
        }
        let mut bits = 0;
        for mut mask in [self.low, self.high] {
            while mask != 0 {
                let start = mask.trailing_zeros();
                let length = (mask >> start).trailing_ones();
                let run = ((1 << length) - 1) << start;
                bits |= value << start & run;
                (value, mask) = (value >> length, mask & !run);
            }
        }
        bits
    }
}

/// An instruction's bits so far.
pub(super) struct Bits {
    pub value: u32,
    /// The fields that have been filled.
    pub filled: u32,
}

impl Bits {
    /// Fails if the field holds another value already, as when a source must be the destination.
    #[inline]
    fn put(&mut self, field: Field, value: u32) -> Option<()> {
        let (mask, bits) = (field.low | field.high, field.spread(value));
        require((self.value ^ bits) & mask & self.filled == 0)?;
        self.value |= bits;
        self.filled |= mask;
        Some(())
    }
}

#[inline]
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The registers that an operand takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class {
    pub bank: Bank,
    pub allowed: u32,
    pub(super) is_halved: bool,
    /// Whether the number of `pc` means zero.
    pub has_zero: bool,
    pub(super) field: Field,
}

impl Class {
    #[inline]
    fn put(&self, register: Register, bits: &mut Bits) -> Option<()> {
        let number = u32::from(register.number);
        require(register.bank == self.bank && self.allowed.unbounded_shr(number) & 1 != 0)?;
        let value = match self.bank {
            Bank::S => number >> 1 | (number & 1) << 4,
            _ if self.is_halved => number >> 1,
            // A field of double width holds the register twice.
            Bank::Core => number * 0x11,
            Bank::Q => number * 0o11,
            _ => number,
        };
        bits.put(self.field, value)
    }
}

/// A number in `range` that is `scale` times its field, plus `bias`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    pub(super) field: Field,
    pub range: [i64; 2],
    pub scale: i64,
    pub(super) bias: i64,
}

impl Number {
    #[inline]
    fn put(&self, value: u32, bits: &mut Bits) -> Option<()> {
        let value = i64::from(value);
        require(self.range[0] <= value && value <= self.range[1])?;
        let (distance, step) = (
            value.abs_diff(self.bias) as u32,
            self.scale.unsigned_abs() as u32,
        );
        let count = if step.is_power_of_two() {
            distance >> step.trailing_zeros()
        } else {
            distance / step
        };
        require(count * step == distance)?;
        bits.put(self.field, count)
    }
}

/// How a register may be shifted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shifts {
    Any,
    Left,
    /// Arithmetically, and by at least one.
    Right,
    Saturate,
    /// By whole bytes.
    Rotate,
}

impl Shifts {
    /// The fields for the way and the amount.
    fn encode(self, shift: Shift, amount: u8) -> Option<(u32, u32)> {
        let count = u32::from(amount);
        Some(match (self, shift, amount) {
            (Shifts::Right, Shift::Asr, 1..=32) => (0, count),
            (Shifts::Right, ..) => return None,
            (_, _, 0) => (0, 0),
            (Shifts::Rotate, Shift::Ror, 8 | 16 | 24) => (0, count / 8),
            (Shifts::Left | Shifts::Saturate, Shift::Lsl, ..32) => (0, count),
            (Shifts::Saturate, Shift::Asr, ..32) => (1, count),
            (Shifts::Any, _, ..32)
            | (Shifts::Any, Shift::Lsr | Shift::Asr, 32)
            | (Shifts::Any, Shift::Ror, RRX) => (shift as u32, count % 32),
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub(crate) enum Operand {
    Register(Class),
    Next,
    WrittenBack(Class),
    Lane(Class, Number),
    Shifted {
        class: Class,
        shifts: Shifts,
        way: Field,
        amount: Field,
    },
    Immediate(Number),
    Modified(Field),
    Float(Field),
    Bytes(Field),
    Power(Field),
    Width {
        field: Field,
        is_end: bool,
    },
    /// `up`, `before` and `back` are the bits that say so, or 0 where there is no choice.
    Memory {
        base: Class,
        offset: Number,
        up: u32,
        before: u32,
        back: u32,
    },
    /// A base that steps on by the size of the access.
    Stepped(Class),
    Indexed {
        base: Class,
        index: Class,
        shift: Number,
    },
    List {
        allowed: u32,
        least: u32,
        field: Field,
    },
    Run {
        first: Class,
        count: Number,
    },
    Name(Vec<Word>, Field),
}

// The kinds of argument, by which most rows are passed over at a glance.
const ABSENT: u64 = 1 << 0;
const LOW: u64 = 1 << 1;
const HIGH: u64 = 1 << 2;
const FLOAT: u64 = 1 << 3;
const VECTOR: u64 = 1 << 4;
const NUMBER: u64 = 1 << 5;
const MEMORY: u64 = 1 << 6;
const OTHER: u64 = 1 << 7;

#[inline]
pub(super) fn kind(arg: &Arg) -> u64 {
    match arg {
        Arg::None => ABSENT,
        Arg::Register(register) => match register.bank {
            Bank::Core if register.number < 8 => LOW,
            Bank::Core => HIGH,
            Bank::S | Bank::D => FLOAT,
            Bank::Q => VECTOR,
        },
        Arg::Immediate(_) => NUMBER,
        Arg::Memory(..) => MEMORY,
        _ => OTHER,
    }
}

impl Operand {
    pub(super) fn kinds(operand: Option<&Self>) -> u64 {
        let when = |holds: bool, kind| if holds { kind } else { 0 };
        match operand {
            None => ABSENT,
            Some(Operand::Register(class)) => match class.bank {
                Bank::Core => {
                    when(class.allowed & 0xff != 0, LOW)
                        | when(class.allowed > 0xff, HIGH)
                        | when(class.has_zero, OTHER)
                }
                Bank::S | Bank::D => FLOAT,
                Bank::Q => VECTOR,
            },
            Some(Operand::Next) => FLOAT,
            Some(Operand::Shifted { .. }) => LOW | HIGH | OTHER,
            Some(
                Operand::Immediate(_)
                | Operand::Modified(_)
                | Operand::Power(_)
                | Operand::Width { .. },
            ) => NUMBER,
            Some(Operand::Memory { .. } | Operand::Stepped(_)) => MEMORY,
            Some(_) => OTHER,
        }
    }

    /// Adds `arg`, which follows `previous`, if this takes it.
    #[inline]
    pub(super) fn put(&self, arg: &Arg, previous: &Arg, bits: &mut Bits) -> Option<()> {
        match (self, *arg) {
            (Operand::Register(class), Arg::Register(register))
            | (Operand::WrittenBack(class), Arg::WrittenBack(register))
            | (Operand::Stepped(class), Arg::Memory(register, 0, Indexing::Before)) => {
                class.put(register, bits)
            }
            (Operand::Register(class), Arg::Name("zr")) => class.put(PC, bits),
            (Operand::Immediate(number), Arg::Immediate(value)) => number.put(value as u32, bits),
            (Operand::Modified(field), Arg::Immediate(value)) => {
                bits.put(*field, modified_immediate(value as u32)?)
            }
            (Operand::Shifted { class, shifts, .. }, Arg::Register(register)) => {
                require(*shifts != Shifts::Right)?;
                class.put(register, bits)
            }
            (
                Operand::Shifted {
                    class,
                    shifts,
                    way,
                    amount,
                },
                Arg::Shifted(register, shift, count),
            ) => {
                let (shift, count) = shifts.encode(shift, count)?;
                bits.value |= way.spread(shift) | amount.spread(count);
                class.put(register, bits)
            }
            (
                Operand::Memory {
                    base,
                    offset,
                    up,
                    before,
                    back,
                },
                Arg::Memory(register, distance, indexing),
            ) => {
                require(
                    (distance >= 0 || *up != 0) && (indexing == Indexing::Offset || *back != 0),
                )?;
                require(indexing != Indexing::After || *before != 0)?;
                bits.value |= if distance >= 0 { *up } else { 0 };
                bits.value |= match indexing {
                    Indexing::Offset => *before,
                    Indexing::Before => before | back,
                    Indexing::After => *back,
                };
                base.put(register, bits)?;
                offset.put(distance.unsigned_abs(), bits)
            }
            (Operand::Indexed { base, index, shift }, Arg::Indexed(first, second, count)) => {
                base.put(first, bits)?;
                index.put(second, bits)?;
                shift.put(count.into(), bits)
            }
            _ => self.put_rare(arg, previous, bits),
        }
    }

    fn put_rare(&self, arg: &Arg, previous: &Arg, bits: &mut Bits) -> Option<()> {
        match (self, *arg, *previous) {
            (Operand::Next, Arg::Register(second), Arg::Register(first)) => {
                require(second.bank == first.bank && second.number == first.number + 1)
            }
            (Operand::Lane(class, lanes), Arg::Lane(register, lane), _) => {
                class.put(register, bits)?;
                lanes.put(lane.into(), bits)
            }
            (Operand::Float(field), Arg::Float(single), _) => {
                bits.put(*field, float_immediate(single)?)
            }
            (Operand::Bytes(field), Arg::ByteMask(mask), _) => bits.put(*field, mask.into()),
            (Operand::Power(field), Arg::Immediate(value @ (1 | 2 | 4 | 8)), _) => {
                bits.put(*field, value.ilog2())
            }
            (
                Operand::Width { field, is_end },
                Arg::Immediate(width @ 1..=32),
                Arg::Immediate(start),
            ) => {
                require(start + width <= 32)?;
                bits.put(*field, (width - 1 + if *is_end { start } else { 0 }) as u32)
            }
            (
                Operand::List {
                    allowed,
                    least,
                    field,
                },
                Arg::List(Bank::Core, mask),
                _,
            ) => {
                const LR_AND_PC: u32 = 0xc000;
                require(mask & !allowed == 0 && mask.count_ones() >= *least && mask < LR_AND_PC)?;
                bits.put(*field, gather(mask, *allowed))
            }
            (Operand::Run { first, count }, Arg::List(bank, mask @ 1..), _) => {
                let number = mask.trailing_zeros();
                require(
                    (mask >> number).trailing_ones() == mask.count_ones()
                        && (bank != Bank::Q || mask <= 0xff),
                )?;
                first.put(
                    Register {
                        bank,
                        number: number as u8,
                    },
                    bits,
                )?;
                count.put(mask.count_ones(), bits)
            }
            (Operand::Name(words, field), Arg::Name(name), _) => {
                let (_, value) = words
                    .iter()
                    .find(|(word, _)| word.eq_ignore_ascii_case(name))?;
                bits.put(*field, *value)
            }
            _ => None,
        }
    }
}

/// The bits of `value` that `mask` selects, side by side.
fn gather(value: u32, mask: u32) -> u32 {
    let selected = (0..16).rev().filter(|bit| mask >> bit & 1 != 0);
    selected.fold(0, |packed, bit| packed << 1 | value >> bit & 1)
}

/// The twelve bits for a byte that is repeated or shifted.
#[inline]
pub(crate) fn modified_immediate(value: u32) -> Option<u32> {
    let [first, second, ..] = value.to_le_bytes().map(u32::from);
    Some(match value {
        ..=0xff => value,
        _ if value == first * 0x0001_0001 => 0x100 | first,
        _ if value == second * 0x0100_0100 => 0x200 | second,
        _ if value == first * 0x0101_0101 => 0x300 | first,
        _ => {
            let shift = 24 - value.leading_zeros();
            require(value.trailing_zeros() >= shift)?;
            (32 - shift) << 7 | value >> shift & 0x7f
        }
    })
}

/// The eight bits for a single with four bits of fraction and an exponent from -3 to 4.
pub(crate) fn float_immediate(single: u32) -> Option<u32> {
    require(single.trailing_zeros() >= 19 && (124..=131).contains(&(single >> 23 & 0xff)))?;
    Some(single >> 24 & 0x80 | single >> 19 & 0x7f)
}
