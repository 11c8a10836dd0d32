//! Addresses, and the instructions that read and write memory.

use rcc_backend::{Access, AtomicOp, Ordering, Symbol, Type, Value};

use crate::convert::Out;
use crate::export::export;

export! {
    /// The address of room in the frame: one for each call of the function, wherever this stands.
    fn rcc_stack_slot(cx, ty: Type) -> Value {
        cx.build(|b| b.stack_slot(ty))
    }

    /// C's alloca: new room each time that this runs, until the function returns.
    fn rcc_stack_array(cx, element: Type, count: Value) -> Value {
        cx.build(|b| b.stack_array(element, count))
    }

    /// The address of a function or global variable.
    fn rcc_address(cx, symbol: Symbol) -> Value {
        cx.build(|b| b.address(symbol))
    }

    /// The address of a field of the struct, or a member of the union, at `base`.
    fn rcc_field_address(cx, ty: Type, base: Value, index: u32) -> Value {
        cx.build(|b| b.field_address(ty, base, index))
    }

    /// C's &base[index]. The index is any integer, read as signed.
    fn rcc_element_address(cx, element: Type, base: Value, index: Value) -> Value {
        cx.build(|b| b.element_address(element, base, index))
    }

    /// The address must be aligned for the type.
    fn rcc_load(cx, ty: Type, address: Value) -> Value {
        cx.build(|b| b.load(ty, address))
    }

    fn rcc_store(cx, address: Value, value: Value) {
        cx.build(|b| b.store(address, value))
    }

    /// An unaligned or volatile load or store.
    fn rcc_load_with(cx, ty: Type, address: Value, access: Access) -> Value {
        cx.build(|b| b.load_with(ty, address, access))
    }

    fn rcc_store_with(cx, address: Value, value: Value, access: Access) {
        cx.build(|b| b.store_with(address, value, access))
    }

    /// C's memmove and memset. `byte` is an RCC_I8.
    fn rcc_copy_bytes(cx, to: Value, from: Value, size: Value) {
        cx.build(|b| b.copy_bytes(to, from, size))
    }

    fn rcc_fill_bytes(cx, to: Value, byte: Value, size: Value) {
        cx.build(|b| b.fill_bytes(to, byte, size))
    }

    /// The address of an atomic operation must be a multiple of the size.
    fn rcc_atomic_load(cx, ty: Type, address: Value, ordering: Ordering) -> Value {
        cx.build(|b| b.load_with(ty, address, Access::Atomic(ordering)))
    }

    fn rcc_atomic_store(cx, address: Value, value: Value, ordering: Ordering) {
        cx.build(|b| b.store_with(address, value, Access::Atomic(ordering)))
    }

    /// Gives the old value.
    fn rcc_atomic_update(cx, op: AtomicOp, address: Value, operand: Value, ordering: Ordering) -> Value {
        cx.build(|b| b.atomic_update(op, address, operand, ordering))
    }

    /// Stores `desired` if `expected` is there. Gives the old value, and in `stored` an RCC_BOOL.
    fn rcc_compare_exchange(
        cx,
        address: Value,
        expected: Value,
        desired: Value,
        ordering: Ordering,
        stored: Out<Value>,
    ) -> Value {
        let (old, did_store) = cx.build(|b| b.compare_exchange(address, expected, desired, ordering))?;
        stored.set(did_store, cx);
        Ok(old)
    }

    fn rcc_fence(cx, ordering: Ordering) {
        cx.build(|b| b.fence(ordering))
    }
}
