//! What the optimiser may know of an Arm processor.

use rcc_analysis::{AddressShape, TargetInfo, VectorUnit};
use rcc_ir::{InlineAsm, Module, Type};

use crate::encode::is_modified_immediate;
use crate::features::Features;
use crate::lower::Reach;

pub struct ArmInfo {
    pub(crate) features: Features,
}

impl TargetInfo for ArmInfo {
    fn is_legal_address(&self, _: &Module, shape: AddressShape, ty: Type) -> bool {
        let is_soft = ty.is_float() && !self.features.contains(Features::FP_REGISTERS);
        let reach = match ty.bits() {
            _ if !ty.is_primitive() => Reach::scaled(0, 1),
            _ if ty.is_vector() && self.features.contains(Features::MVE) => {
                Reach::vector(ty.scalar_bits().clamp(8, 32))
            }
            _ if ty.is_pointer() => Reach::CORE,
            ..=32 if ty.is_int() || is_soft => Reach::CORE,
            _ => Reach::VFP,
        };
        match shape {
            AddressShape {
                global: Some(_),
                has_base: false,
                scale: 0,
                offset,
            } => reach.allows(offset),
            AddressShape {
                global: Some(_), ..
            } => false,
            AddressShape {
                scale: 0, offset, ..
            }
            | AddressShape {
                has_base: false,
                scale: 1,
                offset,
                ..
            } => reach.allows(offset),
            AddressShape {
                has_base,
                scale,
                offset,
                ..
            } => has_base && reach.indexes && offset == 0 && matches!(scale, 1 | 2 | 4 | 8),
        }
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        u32::try_from(value.unsigned_abs())
            .is_ok_and(|size| size < 4096 || is_modified_immediate(size))
    }

    fn is_free_resize(&self, from: Type, to: Type) -> bool {
        from.is_int() && to.bits() < from.bits() && to != Type::I1
    }

    fn steps_pointers_freely(&self) -> bool {
        self.features.contains(Features::LOOPS)
    }

    fn has_bit_field_extract(&self) -> bool {
        true
    }

    fn has_widening_multiply(&self, from: Type, to: Type) -> bool {
        to == Type::I64 && from.bits() <= 32
    }

    fn is_byte_swap(&self, asm: &InlineAsm, bits: u32) -> bool {
        let words = asm
            .template
            .iter()
            .filter(|byte| !byte.is_ascii_whitespace());
        let takes_registers = [&b"=r,r"[..], b"=l,l"]
            .iter()
            .any(|start| asm.constraints.starts_with(start));
        bits == 32 && takes_registers && words.eq(b"rev$0,$1")
    }

    fn integer_registers(&self) -> u32 {
        14
    }

    fn has_fast_unaligned_access(&self) -> bool {
        !self.features.contains(Features::STRICT_ALIGN)
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        let has_mve =
            self.features.contains(Features::MVE) && !self.features.contains(Features::SOFT_FLOAT);
        has_mve.then_some(self)
    }

    fn has_square_root(&self, ty: Type) -> bool {
        self.features.contains(Features::for_computing(ty))
            && !self.features.contains(Features::SOFT_FLOAT)
    }

    fn instruction_sets(&self) -> u128 {
        (self.features - Features::RESTRICTIONS).bits().into()
    }
}
