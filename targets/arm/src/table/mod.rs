//! The instruction table, which the encoder, the printer and the inline assembler all read.
//!
//! A line of the `.txt` files is `mnemonics .types | operands | bits | options`, and stands for a
//! row for each mnemonic and type. The first row that takes an instruction encodes it.
//!
//! In the bits, a letter names a field, and its capital holds the field's high bits where they
//! stand out of order. `o` is what follows a mnemonic's `=`, and `s` sets the flags. From the type
//! come `y` (unsigned), `j` (signed) and `zz` (log₂ of its bytes); among two sizes, a single `z`
//! marks the larger and `k` the smaller.
//!
//! | Operand | Takes |
//! |---|---|
//! | `Rd`, `Xd`, `Bd`, `Ad`, `Zd` | a core register that fits field `d`: not `sp` or `pc`; not `pc`; not `sp`; any; `zr` too |
//! | `Ed`, `Od` | an even or an odd core register, halved |
//! | `Sd`, `Dd`, `Qd`, `Vd` | a register of that bank; for `V`, S or D as the type says |
//! | `next` | the register after the operand before |
//! | `#i*4+1`, `#i(1..32)`, `#0` | field `i` scaled and offset; a range, cut to the field; that number |
//! | `#left`, `#right`, `#narrow` | a shift of a lane or half a lane, with the size marked above it |
//! | `#modified`, `#float`, `#bytes`, `#power` | a number in a packed form |
//! | `#width`, `#end` | a bit field's width, stored less one or as its last bit |
//! | `Rm:shift` | a register shifted by `i` in way `h`; also `lsl`, `asr`, `saturate`, `rotate` |
//! | `[Xn,#i*4]` | an offset; field `u` allows a negative one, `p` and `w` indexing |
//! | `[Xn,Rm,#i]`, `[Xn]!`, `Xn!`, `Dn[x]` | a shifted index; a base that is written back; a lane |
//! | `{0x40ff}`, `{Rt}`, `{Sd..}`, `{Qd..2}` | a list: of these registers; of one; a run; a run of two |
//! | `<barrier:i>`, `fpscr` | a word of the `set` with that name; that word |
//!
//! The options are the [`Features`] that a row needs, the [`Traits`] in lower case, `float` for the
//! features that the type needs, and `0!=1` for operands that must be different registers.

mod operand;
mod parse;
mod select;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::features::Features;
use crate::mnemonic::{Data, Mnemonic};

pub(crate) use operand::{Operand, float_immediate, modified_immediate};
pub(crate) use select::{Encoded, Width, encode};

const SOURCES: [&str; 6] = [
    include_str!("narrow.txt"),
    include_str!("wide.txt"),
    include_str!("dsp.txt"),
    include_str!("system.txt"),
    include_str!("float.txt"),
    include_str!("vector.txt"),
];

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// It sets the flags outside an IT block, and keeps them inside.
        const SETS = 1 << 0;
        /// It always sets the flags, and says so with an `s`.
        const FLAGS = 1 << 1;
        /// It may not stand in an IT block.
        const BARE = 1 << 2;
        /// The base register is in the list.
        const LISTED = 1 << 3;
        /// The type may be left out.
        const IMPLIED = 1 << 4;
        /// Any type may be given, and means nothing.
        const UNTYPED = 1 << 5;
        /// It may stand in a VPT block, and not in an IT block.
        const VECTOR = 1 << 6;
    }
}

/// One encoding.
#[derive(Debug)]
pub(crate) struct Row {
    /// For each operand, the kinds of argument that it might take.
    kinds: u64,
    pub data: [Data; 2],
    pub size: u8,
    pub traits: Traits,
    pub features: Features,
    /// The first halfword of a wide instruction is the high one.
    bits: u32,
    /// The bit that makes it set the flags, if there is one.
    flags_bit: u32,
    pub operands: Vec<Operand>,
    different: Vec<[usize; 2]>,
}

/// A word that an operand may be, and its encoding.
pub(crate) type Word = (&'static str, u32);

/// The lines of the sources, by the names that they define.
#[derive(Default)]
struct Index {
    rows: FxHashMap<&'static str, Vec<&'static str>>,
    /// The rest of each `set` and `types` line.
    definitions: FxHashMap<&'static str, &'static str>,
}

static INDEX: LazyLock<Index> = LazyLock::new(parse::index);

/// Whether some form of the instruction with lanes of this size may not write a register that it reads.
pub(crate) fn keeps_operands_apart(name: Mnemonic, data: Data) -> bool {
    let applies =
        |row: &Row| row.traits.contains(Traits::VECTOR) && row.data[0].bits() == data.bits();
    rows(name)
        .iter()
        .any(|row| applies(row) && !row.different.is_empty())
}

/// The encodings of `name`, shortest first. They are read on first use, as a program needs few.
#[inline]
pub(crate) fn rows(name: Mnemonic) -> &'static [Row] {
    const COUNT: usize = Mnemonic::ALL.len();
    static ROWS: [OnceLock<Vec<Row>>; COUNT] = [const { OnceLock::new() }; COUNT];
    ROWS[name as usize].get_or_init(|| parse::rows(name.keyword()))
}
