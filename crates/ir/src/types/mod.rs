//! Types. Scalars and vectors are encoded in their id; aggregates are interned in a [`Types`] table.

mod table;

use std::fmt;

pub use table::{Composite, Types};

/// A type, in 32 bits: a tag, then a lane count (0 for a scalar) and a width, or a table index.
///
/// Ids of aggregates depend on thread timing, so types have no order and are never sorted.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Type(u32);

const TAG_SHIFT: u32 = 29;
const LANES_SHIFT: u32 = 16;
const LANES_MASK: u32 = Type::MAX_LANES << LANES_SHIFT;
const SPECIAL: u32 = 0;
const INT: u32 = 1;
const FLOAT: u32 = 2;
const POINTER: u32 = 3;
const COMPOSITE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
}

impl FloatKind {
    const ALL: [Self; 6] = [
        Self::Half,
        Self::BFloat,
        Self::Single,
        Self::Double,
        Self::X87,
        Self::Quad,
    ];

    #[inline]
    pub const fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128][self as usize]
    }

    /// Bits of precision, the leading one included.
    pub const fn precision(self) -> u32 {
        [11, 8, 24, 53, 64, 113][self as usize]
    }

    pub const fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11, 15, 15][self as usize]
    }

    pub const fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128"][self as usize]
    }
}

impl Type {
    pub const MAX_INT_BITS: u32 = 0xffff;
    pub const MAX_ADDRESS_SPACE: u32 = 0xffff;
    pub const MAX_LANES: u32 = 0x1fff;

    pub const VOID: Type = Type::tagged(SPECIAL, 0);
    pub const LABEL: Type = Type::tagged(SPECIAL, 1);
    pub const TOKEN: Type = Type::tagged(SPECIAL, 2);
    pub const METADATA: Type = Type::tagged(SPECIAL, 3);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const F16: Type = Type::float(FloatKind::Half);
    pub const BF16: Type = Type::float(FloatKind::BFloat);
    pub const F32: Type = Type::float(FloatKind::Single);
    pub const F64: Type = Type::float(FloatKind::Double);
    pub const F80: Type = Type::float(FloatKind::X87);
    pub const F128: Type = Type::float(FloatKind::Quad);
    pub const PTR: Type = Type::pointer(0);

    #[inline]
    const fn tagged(tag: u32, payload: u32) -> Type {
        Type(tag << TAG_SHIFT | payload)
    }

    #[inline]
    const fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT
    }

    #[inline]
    const fn payload(self) -> u32 {
        self.0 & 0xffff
    }

    #[inline]
    pub const fn int(bits: u32) -> Type {
        assert!(bits >= 1 && bits <= Type::MAX_INT_BITS);
        Type::tagged(INT, bits)
    }

    #[inline]
    pub const fn float(kind: FloatKind) -> Type {
        Type::tagged(FLOAT, kind as u32)
    }

    #[inline]
    pub const fn pointer(address_space: u32) -> Type {
        assert!(address_space <= Type::MAX_ADDRESS_SPACE);
        Type::tagged(POINTER, address_space)
    }

    /// A vector of `lanes` lanes of this type's scalar.
    #[inline]
    pub const fn vector(self, lanes: u32) -> Type {
        assert!(lanes >= 1 && lanes <= Type::MAX_LANES && self.is_primitive());
        Type(self.0 & !LANES_MASK | lanes << LANES_SHIFT)
    }

    /// A vector's element; any other type itself.
    #[inline]
    pub const fn scalar(self) -> Type {
        if self.is_composite() {
            self
        } else {
            Type(self.0 & !LANES_MASK)
        }
    }

    /// `scalar` in this type's shape: a vector of as many lanes if this is a vector.
    #[inline]
    pub const fn with_scalar(self, scalar: Type) -> Type {
        if self.is_vector() {
            scalar.vector(self.lanes())
        } else {
            scalar
        }
    }

    /// The number of lanes, which is 1 for anything but a vector.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() {
            (self.0 & LANES_MASK) >> LANES_SHIFT
        } else {
            1
        }
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        !self.is_composite() && self.0 & LANES_MASK != 0
    }

    /// An integer, float or pointer, or a vector of them.
    #[inline]
    pub const fn is_primitive(self) -> bool {
        matches!(self.tag(), INT | FLOAT | POINTER)
    }

    /// A type that lives in the [`Types`] table.
    #[inline]
    pub const fn is_composite(self) -> bool {
        self.tag() == COMPOSITE
    }

    /// An integer or a vector of integers.
    #[inline]
    pub const fn has_ints(self) -> bool {
        self.tag() == INT
    }

    /// A float or a vector of floats.
    #[inline]
    pub const fn has_floats(self) -> bool {
        self.tag() == FLOAT
    }

    /// A pointer or a vector of pointers.
    #[inline]
    pub const fn has_pointers(self) -> bool {
        self.tag() == POINTER
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 >> LANES_SHIFT == INT << (TAG_SHIFT - LANES_SHIFT)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >> LANES_SHIFT == FLOAT << (TAG_SHIFT - LANES_SHIFT)
    }

    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> LANES_SHIFT == POINTER << (TAG_SHIFT - LANES_SHIFT)
    }

    /// The format of a float, or of a vector's floats.
    #[inline]
    pub const fn float_kind(self) -> Option<FloatKind> {
        if self.has_floats() {
            Some(FloatKind::ALL[self.payload() as usize])
        } else {
            None
        }
    }

    /// The address space of a pointer, or of a vector's pointers.
    #[inline]
    pub const fn address_space(self) -> Option<u32> {
        if self.has_pointers() {
            Some(self.payload())
        } else {
            None
        }
    }

    /// The width of an integer or float, or of one such lane; 0 otherwise. For pointers, see
    /// [`DataLayout::scalar_bits`].
    #[inline]
    pub const fn scalar_bits(self) -> u32 {
        match self.tag() {
            INT => self.payload(),
            FLOAT => FloatKind::ALL[self.payload() as usize].bits(),
            _ => 0,
        }
    }

    /// [`Self::scalar_bits`] over all lanes.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.scalar_bits() * self.lanes()
    }

    #[inline]
    const fn table_index(self) -> usize {
        (self.0 & !(u32::MAX << TAG_SHIFT)) as usize
    }
}

/// LLVM's spelling. A composite needs its table: see [`Types::display`].
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {}>", self.lanes(), self.scalar());
        }
        match (self.tag(), self.payload()) {
            (SPECIAL, index) => f.write_str(["void", "label", "token", "metadata"][index as usize]),
            (INT, bits) => write!(f, "i{bits}"),
            (FLOAT, kind) => f.write_str(FloatKind::ALL[kind as usize].name()),
            (POINTER, 0) => f.write_str("ptr"),
            (POINTER, space) => write!(f, "ptr addrspace({space})"),
            _ => f.write_str("aggregate"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
