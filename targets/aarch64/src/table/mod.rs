//! The table of instructions, which feeds selection, the encoder, the printer and the assembler.
//!
//! Rows come in groups that share a syntax, a set of shapes, and a rule for putting the shape into
//! the word. An instruction's mnemonic is its name up to the underscore. Branches and whatever else
//! reaches for a label are not here: see [`crate::encode::Branch`].

mod field;
mod names;
mod rows;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use field::{Mode, Number, View, access_size};
pub use names::{system_register, system_register_name};
pub use rows::Op;
pub use syntax::{Field, Piece};

use crate::inst::Shape;

/// How a shape goes into the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Fixed,
    /// Bit 31 for 64 bits.
    General,
    /// Bits 31 and 22 for 64 bits.
    BitField,
    /// Bit 22 for 32 bits.
    SignedLoad,
    Access,
    Pair,
    /// Bit 30 for 64 bits.
    Exclusive,
    Float,
    /// The width of the vector and the size of its lanes. A scalar has bits of its own.
    Lanes,
    /// Likewise, but an operand says how large the lanes are.
    Width,
    /// Likewise, for floats. Halves take these bits away and add those.
    FloatLanes(u32, u32),
    /// The lanes are the narrow side of a conversion between floats.
    NarrowFloats,
    /// The width, and the size of the lanes as a shift by nothing has it.
    Extension,
    /// The width, and the size of the lanes as lane 0 has it.
    Duplicate,
    /// For the loads and stores of whole vectors.
    Structure,
}

impl Sizing {
    #[inline]
    pub fn bits(self, shape: Shape) -> u32 {
        let (size, is_long) = (shape.size(), u32::from(shape == Shape::X));
        let width = match shape.is_vector() {
            true => u32::from(shape.bits() == 128) << 30,
            false => 0x5000_0000,
        };
        let vector_bank = u32::from(!shape.is_general()) << 26;
        match self {
            Sizing::Fixed => 0,
            Sizing::General => is_long << 31,
            Sizing::BitField => is_long << 31 | is_long << 22,
            Sizing::SignedLoad => (1 - is_long) << 22,
            Sizing::Access => vector_bank | (size & 3) << 30 | (size >> 2) << 23,
            Sizing::Pair if shape.is_general() => is_long << 31,
            Sizing::Pair => vector_bank | (size - 2) << 30,
            Sizing::Exclusive => is_long << 30,
            Sizing::Float => (size ^ 2) << 22,
            Sizing::Lanes => width | size << 22,
            Sizing::Width => width,
            Sizing::FloatLanes(_, added) if size == 1 => width | added,
            Sizing::FloatLanes(..) => width | (size - 2) << 22,
            Sizing::NarrowFloats => width | (size - 1) << 22,
            Sizing::Extension => width | 8 << 16 << size,
            Sizing::Duplicate => width | 1 << 16 << size,
            Sizing::Structure => width | size << 10,
        }
    }
}

/// A set of shapes.
#[derive(Clone, Copy)]
pub struct Shapes(u16);

impl Shapes {
    pub fn contains(self, shape: Shape) -> bool {
        self.0 >> shape as u16 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Shape> {
        let all = Shape::ALL.iter().copied();
        all.filter(move |&shape| self.contains(shape))
    }
}

/// Rows as they are written down.
struct Group {
    sizing: Sizing,
    shapes: &'static str,
    syntax: &'static str,
    rows: &'static [(&'static str, u32)],
}

/// What the rows of a group share.
pub struct Form {
    pub sizing: Sizing,
    pub shapes: Shapes,
    pub pieces: Vec<Piece>,
    /// The operands among the pieces.
    pub fields: Vec<Field>,
    /// Whether the first register is read as well as written.
    pub accumulates: bool,
    /// Whether it works between lanes of two sizes, and so has a second variant for upper halves.
    changes_size: bool,
}

struct Row {
    name: &'static str,
    bits: u32,
    form: &'static Form,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| rows::GROUPS.iter().map(Form::new).collect());

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let groups = rows::GROUPS.iter().zip(&*FORMS);
    let rows = groups.flat_map(|(group, form)| {
        (group.rows.iter()).map(move |&(name, bits)| Row { name, bits, form })
    });
    rows.collect()
});

static BY_MNEMONIC: LazyLock<HashMap<String, Vec<(Op, Shape)>>> = LazyLock::new(|| {
    let mut index = HashMap::<String, Vec<(Op, Shape)>>::new();
    for &op in Op::ALL {
        for shape in op.form().shapes.iter() {
            index
                .entry(op.mnemonic(shape))
                .or_default()
                .push((op, shape));
        }
    }
    index
});

/// The instructions that have this mnemonic, in the order of the table.
pub fn named(mnemonic: &str) -> &'static [(Op, Shape)] {
    BY_MNEMONIC.get(mnemonic).map_or(&[], Vec::as_slice)
}

impl Op {
    #[inline]
    pub fn form(self) -> &'static Form {
        ROWS[self as usize].form
    }

    /// The word before any operand is put in.
    #[inline]
    pub fn word(self, shape: Shape) -> u32 {
        let Row { bits, form, .. } = ROWS[self as usize];
        let kept = match form.sizing {
            Sizing::FloatLanes(removed, _) if shape.size() == 1 => bits & !removed,
            _ => bits,
        };
        kept | form.sizing.bits(shape)
    }

    pub fn mnemonic(self, shape: Shape) -> String {
        let Row { name, form, .. } = ROWS[self as usize];
        let stem = name.split_once('_').map_or(name, |parts| parts.0);
        let is_upper = form.changes_size && shape.bits() == 128;
        stem.to_ascii_lowercase() + if is_upper { "2" } else { "" }
    }

    /// The shape of its first register.
    #[inline]
    pub fn first_shape(self, shape: Shape) -> Shape {
        match self.form().fields.first() {
            Some(Field::Register { view, .. }) => view.of(shape),
            _ => shape,
        }
    }
}
