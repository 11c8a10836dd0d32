//! The AAPCS for 32-bit Arm: an aggregate is a row of words, which may be split between registers and
//! the stack. With hard float, a homogeneous one goes in floating-point registers.

use rcc_ir::{Align, Type};

use super::{Classifier, Leaves, Passing};
use crate::Result;

/// Above this size, one copy is less code than moving each word. The places are the same.
const MOST_AS_WORDS: u64 = 64;

impl Classifier<'_> {
    pub(super) fn arm(&self, ty: Type, is_result: bool, is_hard: bool) -> Result<Passing> {
        let size = self.types().size(ty);
        if is_hard
            && !self.is_variadic
            && let Some((base, count)) = Leaves::of(self.module, ty).homogeneous(size)
            && !matches!(base, Type::F16 | Type::F128)
        {
            return self.array(base, count);
        }
        let align = self.types().align(ty).clamp(Align::of(4), Align::of(8));
        match size {
            0 => Ok(Passing::Ignored),
            1..=4 if is_result => Ok(Passing::Pieces(Type::I32, None)),
            _ if is_result => Ok(Passing::Indirect),
            1..=MOST_AS_WORDS => {
                let word = align.bytes();
                self.array(Type::int(word as u32 * 8), size.div_ceil(word))
            }
            _ => Ok(Passing::Stacked(align)),
        }
    }
}
