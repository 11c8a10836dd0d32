//! The target's own pass over the IR: interleaved accesses become `ld2` to `ld4` and `st2` to `st4`.

use rcc_codegen::groups::{self, Groups};
use rcc_ir::{Access, Function, Module, Type};

struct Neon {
    is_strict: bool,
}

/// Whether one instruction accesses `count` interleaved vectors of type `field`.
pub fn has_group(field: Type, count: u32) -> bool {
    let has_lanes = !field.has_pointers() && matches!(field.scalar_bits(), 8 | 16 | 32 | 64);
    has_lanes && field.lanes() > 1 && matches!(field.bits(), 64 | 128) && (2..=4).contains(&count)
}

impl Groups for Neon {
    fn fits(&self, field: Type, count: u32, access: Access) -> bool {
        has_group(field, count)
            && (!self.is_strict || 8 * access.align.bytes() >= field.scalar_bits().into())
    }

    fn intrinsic(&self, is_store: bool, count: u32) -> String {
        format!("aarch64.neon.{}{count}", if is_store { "st" } else { "ld" })
    }
}

pub fn form_groups(module: &Module, function: &mut Function, is_strict: bool) {
    let before = function.versions();
    groups::form(module, function, &Neon { is_strict });
    if function.versions() != before {
        function.remove_dead_instructions(module);
    }
}
