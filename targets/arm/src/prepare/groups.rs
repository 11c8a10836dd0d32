//! Interleaved accesses become `vld2` or `vld4`, and `vst2` or `vst4`.

use rcc_codegen::groups::Groups;
use rcc_ir::{Access, Type};

use crate::mve::BITS;

pub(super) struct Helium;

impl Groups for Helium {
    const STORES_IN_STAGES: bool = true;

    fn fits(&self, field: Type, count: u32, access: Access) -> bool {
        let has_lanes = matches!(
            field.scalar(),
            Type::I8 | Type::I16 | Type::I32 | Type::F16 | Type::F32
        );
        let is_aligned = 8 * access.align.bytes() >= field.scalar_bits().into();
        has_lanes && is_aligned && field.bits() == BITS && matches!(count, 2 | 4)
    }

    fn intrinsic(&self, is_store: bool, count: u32) -> String {
        format!("arm.mve.v{}{count}q", if is_store { "st" } else { "ld" })
    }
}
