//! What the optimiser may know of an x86-64 processor.

use rcc_analysis::{AddressShape, TargetInfo, VectorUnit};
use rcc_ir::{InlineAsm, Module, Type};

use crate::X86;
use crate::features::Features;
use crate::system::System;
use crate::target::SYMBOL_OFFSET_LIMIT;
use crate::vector_costs::Vectors;

pub struct X86Info {
    features: Features,
    system: System,
    vectors: Option<Vectors>,
}

impl X86Info {
    pub(crate) fn new(target: &X86) -> Self {
        X86Info {
            features: target.features,
            system: target.system,
            vectors: Vectors::new(target.features, target.preferred_vector_bits),
        }
    }
}

impl TargetInfo for X86Info {
    fn is_legal_address(&self, module: &Module, shape: AddressShape, _: Type) -> bool {
        match shape.global {
            Some(id) => {
                let stands_alone = !shape.has_base && shape.scale == 0;
                stands_alone
                    && self.system.is_near(&module.globals[id])
                    && shape.offset.unsigned_abs() < SYMBOL_OFFSET_LIMIT
            }
            None => {
                let has_scale = matches!(shape.scale, 0 | 1 | 2 | 4 | 8)
                    || !shape.has_base && matches!(shape.scale, 3 | 5 | 9);
                has_scale && self.is_legal_immediate(shape.offset)
            }
        }
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        i32::try_from(value).is_ok()
    }

    fn is_free_resize(&self, from: Type, to: Type) -> bool {
        from.is_int()
            && from.bits() <= 64
            && (to.bits() < from.bits() && to != Type::I1 || (from, to) == (Type::I32, Type::I64))
    }

    fn is_byte_swap(&self, asm: &InlineAsm, bits: u32) -> bool {
        let words: Vec<u8> = asm
            .template
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace())
            .collect();
        let swapped_bits = match &words[..] {
            b"bswap$0" if bits >= 32 => bits,
            b"bswapl$0" => 32,
            b"bswapq$0" | b"bswap${0:q}" | b"bswapq${0:q}" => 64,
            b"rorw$$8,${0:w}" | b"rolw$$8,${0:w}" => 16,
            _ => return false,
        };
        bits == swapped_bits && bits <= 64 && asm.constraints.starts_with(b"=r,0")
    }

    fn integer_registers(&self) -> u32 {
        15
    }

    fn has_fast_unaligned_access(&self) -> bool {
        true
    }

    fn instruction_sets(&self) -> u128 {
        self.features.bits().into()
    }

    fn has_feature(&self, name: &str) -> bool {
        self.features.has_named(name)
    }

    fn has_square_root(&self, _: Type) -> bool {
        self.features.contains(Features::SSE2)
    }

    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        Some(self.vectors.as_ref()?)
    }
}
