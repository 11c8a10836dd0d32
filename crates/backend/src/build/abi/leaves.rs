//! The scalars and vectors of a small aggregate, which are all that the conventions ask about.

use rcc_ir::{Composite, Type};

use crate::Module;

/// No convention puts more bytes in registers: four vectors of 16.
const MOST_BYTES: u64 = 64;

#[derive(Default)]
pub struct Leaves {
    /// With their offsets, which overlap in a union. Empty if the aggregate is too large to matter.
    pub all: Vec<(Type, u64)>,
    /// An array of no elements keeps an aggregate from being homogeneous.
    has_empty_array: bool,
}

impl Leaves {
    pub fn of(module: &Module, ty: Type) -> Self {
        Leaves::of_overlaid(module, &[ty])
    }

    /// Those of a union of `members`.
    pub fn of_overlaid(module: &Module, members: &[Type]) -> Self {
        let mut leaves = Leaves::default();
        if (members.iter()).all(|&ty| module.types().size(ty) <= MOST_BYTES) {
            members.iter().for_each(|&ty| leaves.add(module, ty, 0));
        }
        leaves
    }

    /// The type and number of the members of Arm's homogeneous aggregate: up to four of one float, or
    /// of vectors of one size, and no padding.
    pub fn homogeneous(&self, size: u64) -> Option<(Type, u64)> {
        let (first, _) = *self.all.first()?;
        let is_base = match first.is_vector() {
            true => matches!(first.bits(), 64 | 128),
            false => first.is_float() && first != Type::F80,
        };
        let is_like = |ty: Type| ty.is_vector() == first.is_vector() && ty.bits() == first.bits();
        let is_uniform = (self.all.iter()).all(|&(ty, _)| is_like(ty) && !ty.is_int());
        let count = size.checked_div((first.bits() / 8).into())?;
        (is_base && is_uniform && !self.has_empty_array && count <= 4).then_some((first, count))
    }

    fn add(&mut self, module: &Module, ty: Type, offset: u64) {
        let types = module.types();
        if let Some(union) = module.declarations.unions.get(ty) {
            self.has_empty_array |= union.leaves.has_empty_array;
            for &(leaf, inner) in &union.leaves.all {
                self.push(leaf, offset + inner);
            }
            return;
        }
        match types.composite(ty) {
            Some(Composite::Array { length: 0, .. }) => self.has_empty_array = true,
            Some(Composite::Array { .. } | Composite::Struct { .. }) if types.size(ty) == 0 => {}
            Some(Composite::Array { .. } | Composite::Struct { .. }) => {
                for (member, inner) in types.members(ty) {
                    self.add(module, member, offset + inner);
                }
            }
            Some(_) => self.push(Type::PTR, offset),
            None => self.push(ty, offset),
        }
    }

    fn push(&mut self, ty: Type, offset: u64) {
        if !self.all.contains(&(ty, offset)) {
            self.all.push((ty, offset));
        }
    }
}
