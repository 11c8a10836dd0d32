//! What the shared passes may assume of DXIL.

use rcc_analysis::{AddressShape, TargetInfo};
use rcc_ir::{Function, Module, Type, Value};

use crate::intrinsics::{self, Meaning};
use crate::resource::{Class, Resource};

/// The address space of private memory and buffers, which is the flat one too.
pub const PRIVATE: u32 = 0;
pub const CONSTANT_BUFFER: u32 = 2;
pub const GROUP_SHARED: u32 = 3;

pub struct Dxil;

impl TargetInfo for Dxil {
    /// Addresses become indexes, which is simplest while they keep the source's form.
    fn is_legal_address(&self, _: &Module, _: AddressShape, _: Type) -> bool {
        false
    }

    fn is_legal_immediate(&self, _: i64) -> bool {
        true
    }

    fn is_free_resize(&self, _: Type, _: Type) -> bool {
        false
    }

    fn integer_registers(&self) -> u32 {
        64
    }

    fn flat_address_space(&self) -> Option<u32> {
        Some(PRIVATE)
    }

    fn assumed_address_space(
        &self,
        module: &Module,
        function: &Function,
        pointer: Value,
    ) -> Option<u32> {
        let Meaning::Pointer = intrinsics::meaning(module, function, pointer)? else {
            return None;
        };
        let handle = function.operands(pointer).next()?;
        let resource = Resource::new(&module.types, function.ty(handle)).ok()?;
        (resource.class == Class::Constants).then_some(CONSTANT_BUFFER)
    }
}
