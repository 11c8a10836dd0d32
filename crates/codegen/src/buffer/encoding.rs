//! What the buffer needs from a target.

use rcc_object::PrologueStep;
use smallvec::SmallVec;

use super::TypeReference;

/// One encoding of a branch. Distances count from the branch's first byte.
#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    pub size: u32,
    pub farthest_back: i64,
    pub farthest_ahead: i64,
}

/// A branch's `kind` is the target's own number.
pub trait Encoding {
    /// The relocation that stores the distance from a 32-bit field to an address.
    const DISTANCE_32: u32;

    const TYPE_REFERENCE: TypeReference;

    /// What takes the place of [`TypeReference::suffix`] in Mach-O.
    const MACH_O_TYPE_SUFFIX: &'static str = "@GOT-.";

    /// Whether text is laid out as machine code is, and its gaps printed once their forms are known.
    const LAYS_OUT_TEXT: bool = false;

    /// What the address of a block has added to it.
    const CODE_TAG: u32 = 0;

    /// The forms of a branch, shortest first. Any instruction that reaches for a label is one.
    fn branch_forms(kind: u16) -> &'static [BranchForm];

    fn write_branch(out: &mut Vec<u8>, kind: u16, form: usize, distance: i64);

    /// The directive for a step of a prologue, on a processor that Windows runs on.
    fn print_prologue_step(_step: PrologueStep) -> String {
        String::new()
    }

    /// Appends `count` bytes of instructions that do nothing.
    fn write_padding(out: &mut Vec<u8>, count: usize);

    /// The forms of a branch through a table that stands in the code, shortest first, if it has
    /// `count` entries. A form must reach each of them.
    fn table_forms(_kind: u16, _count: u32) -> SmallVec<[BranchForm; 3]> {
        SmallVec::new()
    }

    /// Returns how many of the bytes, at their end, are data.
    fn write_table(_out: &mut Vec<u8>, _kind: u16, _form: usize, _distances: &[i64]) -> usize {
        0
    }

    /// With [`Self::LAYS_OUT_TEXT`], the lines of a branch that goes to `label`.
    fn print_branch(_kind: u16, _form: usize, _label: &str) -> String {
        String::new()
    }

    /// Likewise, for a branch through a table.
    fn print_table(_kind: u16, _form: usize, _labels: &[String]) -> String {
        String::new()
    }
}
