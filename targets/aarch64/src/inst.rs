//! One instruction: a row of the table, the shape of its registers, and its operands.

use rcc_ir::{Type, keywords};

use crate::table::Op;

/// Register 31 is one of these two, as the instruction has it.
pub const ZR: u8 = 31;
pub const SP: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub shape: Shape,
    /// The operands of each sort, in the order in which they are written.
    pub registers: [u8; 4],
    pub numbers: [i64; 3],
    pub address: Address<u8>,
}

impl Inst {
    #[inline]
    pub fn new(op: Op, shape: Shape, registers: &[u8], numbers: &[i64]) -> Self {
        Inst {
            op,
            shape,
            registers: std::array::from_fn(|at| registers.get(at).copied().unwrap_or(0)),
            numbers: std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0)),
            address: Address::at(0, 0),
        }
    }

    /// An instruction without operands.
    pub fn bare(op: Op) -> Self {
        Inst::new(op, Shape::X, &[], &[])
    }

    #[inline]
    pub fn access(op: Op, shape: Shape, registers: &[u8], address: Address<u8>) -> Self {
        let mut inst = Inst::new(op, shape, registers, &[]);
        inst.address = address;
        inst
    }
}

keywords!(
    /// How much of a register is meant, and in which lanes.
    Shape {
        W = "w", X = "x", B = "b", H = "h", S = "s", D = "d", Q = "q", B8 = "8b", B16 = "16b",
        H4 = "4h", H8 = "8h", S2 = "2s", S4 = "4s", D1 = "1d", D2 = "2d", Q1 = "1q",
    }
);

impl Shape {
    /// The shape of a legal type.
    #[inline]
    pub fn of(ty: Type) -> Shape {
        match ty.is_int() {
            true => Shape::general(ty.bits()),
            false if ty.is_vector() => Shape::vector(ty.scalar_bits(), ty.bits()),
            false => Shape::scalar(ty.bits()),
        }
    }

    #[inline]
    pub fn general(bits: u32) -> Shape {
        if bits > 32 { Shape::X } else { Shape::W }
    }

    /// The low `bits` bits of a vector register.
    #[inline]
    pub fn scalar(bits: u32) -> Shape {
        Shape::ALL[Shape::B as usize + (bits / 8).ilog2() as usize]
    }

    #[inline]
    pub fn vector(lane_bits: u32, bits: u32) -> Shape {
        let number = 2 * (lane_bits / 8).ilog2() as usize + usize::from(bits > 64);
        Shape::ALL[(Shape::B8 as usize + number).min(Shape::Q1 as usize)]
    }

    #[inline]
    pub fn is_general(self) -> bool {
        self <= Shape::X
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self >= Shape::B8
    }

    /// The logarithm of a lane's size in bytes.
    #[inline]
    pub fn size(self) -> u32 {
        [2, 3, 0, 1, 2, 3, 4, 0, 0, 1, 1, 2, 2, 3, 3, 4][self as usize]
    }

    #[inline]
    pub fn lane_bits(self) -> u32 {
        8 << self.size()
    }

    #[inline]
    pub fn bits(self) -> u32 {
        use Shape::*;
        match self {
            B8 | H4 | S2 | D1 => 64,
            B16 | H8 | S4 | D2 => 128,
            _ => self.lane_bits(),
        }
    }

    /// The vector of bytes that covers it.
    pub fn bytes(self) -> Shape {
        Shape::vector(8, self.bits())
    }

    /// The vector of the same lanes that fills a register.
    pub fn full(self) -> Shape {
        Shape::vector(self.lane_bits(), 128)
    }
}

keywords!(
    /// In the order of their encodings.
    Shift { Lsl = "lsl", Lsr = "lsr", Asr = "asr", Ror = "ror" }
);

keywords!(
    /// In the order of their encodings.
    Extend {
        Uxtb = "uxtb", Uxth = "uxth", Uxtw = "uxtw", Uxtx = "lsl",
        Sxtb = "sxtb", Sxth = "sxth", Sxtw = "sxtw", Sxtx = "sxtx",
    }
);

impl Shift {
    /// As one of an instruction's numbers.
    pub fn by(self, amount: u32) -> i64 {
        (self as i64) << 8 | i64::from(amount)
    }
}

impl Extend {
    pub fn from_bits(bits: u32, signed: bool) -> Extend {
        Extend::ALL[(bits / 8).ilog2() as usize + 4 * usize::from(signed)]
    }

    /// As one of an instruction's numbers, with a shift to the left after it.
    pub fn by(self, amount: u32) -> i64 {
        (self as i64) << 8 | i64::from(amount)
    }

    /// The shape of the register that it extends.
    pub fn source(self) -> Shape {
        Shape::general(8 << (self as u32 & 3))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address<R> {
    pub base: R,
    pub offset: Offset<R>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offset<R> {
    Fixed(i32),
    /// The base is stepped by this before the access.
    Before(i32),
    After(i32),
    AfterBy(R),
    /// An index, extended and then shifted left.
    Index(R, Extend, u8),
}

impl<R> Address<R> {
    #[inline]
    pub const fn at(base: R, offset: i32) -> Self {
        Address {
            base,
            offset: Offset::Fixed(offset),
        }
    }

    #[inline]
    pub fn fixed_offset(&self) -> Option<i32> {
        match self.offset {
            Offset::Fixed(offset) => Some(offset),
            _ => None,
        }
    }

    #[inline]
    pub fn map<S>(self, mut rename: impl FnMut(R) -> S) -> Address<S> {
        Address {
            base: rename(self.base),
            offset: match self.offset {
                Offset::Fixed(offset) => Offset::Fixed(offset),
                Offset::Before(step) => Offset::Before(step),
                Offset::After(step) => Offset::After(step),
                Offset::AfterBy(step) => Offset::AfterBy(rename(step)),
                Offset::Index(index, extend, shift) => Offset::Index(rename(index), extend, shift),
            },
        }
    }
}
