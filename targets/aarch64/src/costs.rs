//! What the optimiser may know of an AArch64 processor.

use rcc_analysis::{AddressShape, TargetInfo, VectorUnit};
use rcc_ir::{Module, Type};

use crate::encode::is_addend;
use crate::features::Features;
use crate::lower::is_legal_offset;
use crate::target::is_near;
use crate::vector_costs::Neon;

pub struct AArch64Info {
    pub(crate) features: Features,
    pub(crate) is_apple: bool,
}

impl TargetInfo for AArch64Info {
    fn is_legal_address(&self, module: &Module, shape: AddressShape, ty: Type) -> bool {
        let size = match ty {
            _ if ty.has_pointers() => 8,
            _ if ty.is_primitive() => ty.bits().div_ceil(8).next_power_of_two().min(16),
            _ => 1,
        };
        let is_near = |id| is_near(&module.globals[id], self.is_apple);
        match (shape.global, shape.has_base, shape.scale) {
            (Some(id), false, 0) => is_near(id) && is_legal_offset(shape.offset, size),
            (Some(_), ..) => false,
            (None, _, 0) | (None, false, 1) => is_legal_offset(shape.offset, size),
            (None, has_base, scale) => {
                has_base && shape.offset == 0 && (scale == 1 || scale == size.into())
            }
        }
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        is_addend(value.unsigned_abs())
    }

    fn is_free_resize(&self, from: Type, to: Type) -> bool {
        from.is_int()
            && from.bits() <= 64
            && (to.bits() < from.bits() && to != Type::I1 || (from, to) == (Type::I32, Type::I64))
    }

    fn has_bit_field_extract(&self) -> bool {
        true
    }

    fn has_widening_multiply(&self, from: Type, to: Type) -> bool {
        to == Type::I64 && from.bits() <= 32
    }

    fn integer_registers(&self) -> u32 {
        27
    }

    fn has_fast_unaligned_access(&self) -> bool {
        !self.features.contains(Features::STRICT_ALIGN)
    }

    fn instruction_sets(&self) -> u128 {
        self.features.instruction_sets().into()
    }

    fn has_feature(&self, name: &str) -> bool {
        self.features.intersects(Features::named(name))
    }

    fn has_square_root(&self, _: Type) -> bool {
        self.features.contains(Features::FP)
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        let is_usable = self.features.contains(Features::NEON) && self.has_fast_unaligned_access();
        is_usable.then_some(&Neon)
    }
}
