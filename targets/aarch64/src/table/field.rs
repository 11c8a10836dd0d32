//! The sorts of operand, and the bits that each puts into the word.

use rcc_ir::keywords;

use crate::encode::{byte_mask, logical_immediate};
use crate::inst::{Address, Extend, Offset, SP, Shape, Shift, ZR};

/// The shape of a register, given the instruction's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// `R`
    Own,
    /// `W`, `X`, `B`, `H`, `S`, `D`, `Q` or `V`
    Fixed(Shape),
    /// `L`: lanes of twice the size, in a whole register.
    Long,
    /// `P`: half as many lanes of twice the size.
    Paired,
    /// `E`: a scalar of the size of a lane.
    Element,
    /// `F`: a scalar of twice that size.
    LongElement,
    /// `G`: the general register that holds a lane.
    General,
    /// `K`: bytes.
    Bytes,
    /// `I`: a vector of which one lane is meant.
    Lane,
    FixedLane(Shape),
    /// `U`: a vector of which four bytes are meant.
    Quads,
}

impl View {
    #[inline]
    pub fn of(self, shape: Shape) -> Shape {
        let bits = shape.lane_bits();
        match self {
            View::Own => shape,
            View::Fixed(fixed) | View::FixedLane(fixed) => fixed,
            View::Long if shape.is_vector() => Shape::vector(2 * bits, 128),
            View::Paired => Shape::vector(2 * bits, shape.bits()),
            View::Element | View::Lane => Shape::scalar(bits),
            View::Long | View::LongElement => Shape::scalar(2 * bits),
            View::General => Shape::general(bits),
            View::Bytes => shape.bytes(),
            View::Quads => Shape::S,
        }
    }

    pub fn is_lane(self) -> bool {
        matches!(self, View::Lane | View::FixedLane(_) | View::Quads)
    }

    /// What follows the dot, for a register that is written as a vector.
    pub fn suffix(self, shape: Shape) -> Option<&'static str> {
        match self {
            View::Quads => Some("4b"),
            _ => (self.is_lane() || self.of(shape).is_vector()).then(|| self.of(shape).keyword()),
        }
    }
}

keywords!(Number {
    /// Twelve bits, perhaps shifted by twelve.
    Addend = "addend",
    Mask = "mask",
    /// A mask that is written as its complement.
    Unmask = "unmask",
    /// See [`Shift::by`]. Only logical instructions rotate.
    Shift = "shift", Rotation = "rotation",
    /// See [`Extend::by`].
    Extend = "extend",
    Scale = "scale",
    Word = "word", Half = "half",
    Condition = "condition", Opposite = "opposite", Flags = "flags", Small = "small",
    /// The amounts of shifts, and the places and widths of bit fields.
    Left = "left", Right = "right", Bottom = "bottom", Top = "top", Width = "width",
    Place = "place", Count = "count",
    Fraction = "fraction",
    /// The eight bits that stand for a float, in a scalar or a vector instruction.
    Float = "float", Floats = "floats",
    Zero = "zero", FloatZero = "floatzero",
    Byte = "byte", ByteShift = "byteshift", ByteMask = "bytemask",
    /// The amounts by which lanes are shifted.
    Up = "up", Down = "down", LaneBits = "lanebits",
    /// The number of a lane: of the first vector, of the second, of a factor, and in memory.
    Lane = "lane", Source = "source", Element = "element", Slot = "slot",
    Start = "start", Hint = "hint", Code = "code",
    Barrier = "barrier", Prefetch = "prefetch", Targets = "targets", State = "state",
    System = "system", DataCache = "datacache", CodeCache = "codecache", Nibble = "nibble",
    Page = "page",
});

/// `value` at bit `at`, if it is below `limit`.
#[inline]
fn below(value: i64, limit: u32, at: u32) -> Option<u32> {
    (0..limit.into())
        .contains(&value)
        .then(|| (value as u32) << at)
}

/// `value / unit` at bit `at`, if nothing is left over and it is below `limit`.
#[inline]
fn multiple(value: i64, unit: u32, limit: u32, at: u32) -> Option<u32> {
    below(value / i64::from(unit), limit, at).filter(|_| value % i64::from(unit) == 0)
}

#[inline]
fn signed(value: i32, bits: u32, at: u32) -> Option<u32> {
    let half = 1 << (bits - 1);
    (-half..half)
        .contains(&value)
        .then(|| (value as u32 & ((1 << bits) - 1)) << at)
}

fn spread_byte(value: i64) -> Option<u32> {
    below(value, 256, 0).map(|byte| (byte >> 5) << 16 | (byte & 31) << 5)
}

impl Number {
    /// The bits for `value`, in a word that has the operands before it.
    #[inline]
    pub fn encode(self, value: i64, shape: Shape, word: u32) -> Option<u32> {
        use Number::*;
        let (bits, size) = (shape.lane_bits(), shape.size());
        let (kind, amount, rotation) = (value >> 8, value & 0xff, word >> 16 & 63);
        let lanes = 16 >> size;
        Some(match self {
            Addend => below(value, 4096, 10)
                .or(multiple(value, 4096, 4096, 10).map(|high| high | 1 << 22))?,
            Mask => logical_immediate(value as u64, bits)? << 10,
            Unmask => logical_immediate(!value as u64, bits)? << 10,
            Shift => below(kind, self::Shift::Ror as u32, 22)? | below(amount, bits, 10)?,
            Rotation => below(kind, 4, 22)? | below(amount, bits, 10)?,
            Extend => below(kind, 8, 13).filter(|_| kind & 3 != 3)? | below(amount, 5, 10)?,
            Scale => below(value, 5, 10)?,
            Word => below(value, 1 << 16, 5)?,
            Half => multiple(value, 16, bits / 16, 21)?,
            Condition => below(value, 15, 12)?,
            Opposite => below(value ^ 1, 14, 12)?,
            Flags => below(value, 16, 0)?,
            Small => below(value, 32, 16)?,
            Left => Place.encode(value, shape, word)? | (bits - 1 - value as u32) << 10,
            Right => below(value, bits, 16)? | (bits - 1) << 10,
            Bottom => below(value, bits, 16)?,
            Top => below(value, bits, 10)?,
            Width => below(value.checked_sub(1)?, bits - rotation, 10)? + (rotation << 10),
            Place => ((bits - below(value, bits, 0)?) % bits) << 16,
            Count => below(
                value.checked_sub(1)?,
                if rotation == 0 { bits } else { rotation },
                10,
            )?,
            Fraction => (63 - below(value.checked_sub(1)?, 32 << (word >> 31), 0)?) << 10,
            Float => below(value, 256, 13)?,
            Floats | Byte => spread_byte(value)?,
            Zero | FloatZero | Page => below(value, 1, 0)?,
            ByteShift => multiple(value, 8, bits / 8, 13)?,
            ByteMask => spread_byte(byte_mask(value as u64)?.into())?,
            Up => below(value, bits, 16)? | bits << 16,
            Down => (2 * bits - 1 - below(value.checked_sub(1)?, bits, 0)?) << 16,
            LaneBits => (value == bits.into()).then_some(0)?,
            Lane => below(value, lanes, 17 + size)? | 1 << (16 + size),
            Source => below(value, lanes, 11 + size)?,
            Element => {
                // A lane of halves takes the top bit of its register's number.
                (size > 1 || word >> 20 & 1 == 0).then_some(())?;
                let place = below(value, lanes, size - 1)?;
                (place >> 2) << 11 | (place & 3) << 20
            }
            Slot => {
                let place = below(value, lanes, size)? | u32::from(size == 3);
                (place >> 3) << 30 | (place & 7) << 10 | size.min(2) << 14
            }
            Start => below(value, shape.bits() / 8, 11)?,
            Code => below(value, 1 << 16, 0)?,
            Hint => below(value, 128, 5)?,
            Barrier | Nibble => below(value, 16, 8)?,
            Prefetch => below(value, 32, 0)?,
            Targets => below(value, 4, 6)?,
            System => below(value, 1 << 16, 5).filter(|_| value >> 15 == 1)?,
            State | DataCache | CodeCache => below(value, 1 << 14, 5)?,
        })
    }
}

keywords!(
    /// The addresses that an instruction takes.
    Mode {
        Single = "single", Unscaled = "unscaled", Pair = "pair", Base = "base",
        /// Like `Single` and `Pair`, but the base is never stepped.
        Hinted = "hinted", Streamed = "streamed",
        /// The base, which may then be stepped by a register or by the size of the access.
        Stepped = "stepped",
        /// Likewise, where one lane is loaded for a whole vector.
        Repeated = "repeated",
    }
);

/// The logarithm of the size of what a single load or store accesses.
#[inline]
pub fn access_size(word: u32) -> u32 {
    let is_quad = word & 0x0480_0000 == 0x0480_0000;
    if is_quad { 4 } else { word >> 30 }
}

impl Mode {
    /// The bits for `address`. `total` is the size of the access, if it has a list of registers.
    #[inline]
    pub fn encode(self, address: Address<u8>, word: u32, total: u32) -> Option<u32> {
        (address.base != ZR).then_some(())?;
        let base = u32::from(address.base.min(31)) << 5;
        let offset = match (self, address.offset) {
            (Mode::Single, offset)
            | (Mode::Hinted, offset @ (Offset::Fixed(_) | Offset::Index(..))) => {
                single(offset, access_size(word))?
            }
            (Mode::Unscaled, Offset::Fixed(offset)) => signed(offset, 9, 12)?,
            (Mode::Pair, Offset::Fixed(offset)) => paired(offset, word)? | 2 << 23,
            (Mode::Pair, Offset::Before(step)) => paired(step, word)? | 3 << 23,
            (Mode::Pair, Offset::After(step)) => paired(step, word)? | 1 << 23,
            (Mode::Streamed, Offset::Fixed(offset)) => paired(offset, word)?,
            (Mode::Base | Mode::Stepped | Mode::Repeated, Offset::Fixed(0)) => 0,
            (Mode::Stepped | Mode::Repeated, Offset::After(step)) if step == total as i32 => {
                1 << 23 | 31 << 16
            }
            (Mode::Stepped | Mode::Repeated, Offset::AfterBy(step @ ..ZR)) => {
                1 << 23 | u32::from(step) << 16
            }
            _ => return None,
        };
        Some(base | offset)
    }
}

#[inline]
fn single(offset: Offset<u8>, size: u32) -> Option<u32> {
    Some(match offset {
        Offset::Fixed(offset) => match multiple(offset.into(), 1 << size, 4096, 10) {
            Some(scaled) => scaled | 1 << 24,
            None => signed(offset, 9, 12)?,
        },
        Offset::Before(step) => signed(step, 9, 12)? | 3 << 10,
        Offset::After(step) => signed(step, 9, 12)? | 1 << 10,
        Offset::Index(index @ ..SP, extend, shift) => {
            let is_whole_word = extend as u32 & Extend::Uxtw as u32 != 0;
            (is_whole_word && (shift == 0 || u32::from(shift) == size)).then_some(())?;
            let scaled = u32::from(shift > 0) << 12;
            0x0020_0800 | u32::from(index) << 16 | (extend as u32) << 13 | scaled
        }
        _ => return None,
    })
}

fn paired(offset: i32, word: u32) -> Option<u32> {
    let is_vector = word >> 26 & 1 != 0;
    let size = 2 + if is_vector { word >> 30 } else { word >> 31 };
    signed(offset >> size, 7, 15).filter(|_| offset.trailing_zeros() >= size)
}
