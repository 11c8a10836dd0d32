//! AAPCS64 and Apple's variant: a homogeneous aggregate goes in vector registers, another of up to 16
//! bytes in general ones, and the rest by reference.

use rcc_ir::{Align, Type};

use super::{Classifier, Convention, Leaves, Passing};
use crate::Result;

impl Classifier<'_> {
    pub(super) fn aarch64(&self, ty: Type, is_result: bool) -> Result<Passing> {
        let size = self.types().size(ty);
        if let Some((base, count)) = Leaves::of(self.module, ty).homogeneous(size) {
            return self.array(base, count);
        }
        Ok(match size {
            0 => Passing::Ignored,
            1..=8 if is_result => Passing::Pieces(Type::int(size as u32 * 8), None),
            1..=8 => Passing::Pieces(Type::I64, None),
            9..=16 if self.types().align(ty).bytes() == 16 => Passing::Pieces(Type::I128, None),
            9..=16 => self.array(Type::I64, 2)?,
            _ => Passing::Indirect,
        })
    }

    /// The alignment of a homogeneous aggregate that ends up on the stack, where Apple packs it.
    pub(super) fn aarch64_stack_align(&self, ty: Type) -> Option<Align> {
        if self.convention != (Convention::Aarch64 { is_apple: false }) {
            return None;
        }
        Leaves::of(self.module, ty).homogeneous(self.types().size(ty))?;
        Some(self.types().align(ty).clamp(Align::of(8), Align::of(16)))
    }
}
