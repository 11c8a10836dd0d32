//! What the vectorisers may ask about a processor's vector instructions.

use rcc_ir::Type;

pub trait VectorUnit {
    /// The width of the widest vectors that are worth making, in bits.
    fn register_bits(&self) -> u32;

    fn registers(&self) -> u32;

    /// Whether one instruction loads or stores the chosen lanes of a `ty`.
    fn has_masked_access(&self, ty: Type) -> bool;
}
