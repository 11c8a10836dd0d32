//! Types and signatures.

use rcc_backend::{Signature, Type};

use crate::export::export;

export! {
    /// An integer of 1 to 65,535 bits.
    fn rcc_int_type(cx, bits: u32) -> Type {
        cx.module(|_| Type::int(bits))
    }

    /// The integer that is as wide as a pointer.
    fn rcc_size_type(cx) -> Type {
        cx.module(|module| Ok(module.size_type()))
    }

    /// A vector of integers, floats or pointers.
    fn rcc_vector_type(cx, element: Type, lanes: u32) -> Type {
        cx.module(|_| element.vector(lanes))
    }

    /// Arrays, structs and unions are laid out as the target's C compiler would.
    fn rcc_array_type(cx, element: Type, length: u64) -> Type {
        cx.module(|module| module.array_type(element, length))
    }

    fn rcc_struct_type(cx, fields[count]: Vec<Type>) -> Type {
        cx.module(|module| module.struct_type(&fields))
    }

    fn rcc_packed_struct_type(cx, fields[count]: Vec<Type>) -> Type {
        cx.module(|module| module.packed_struct_type(&fields))
    }

    fn rcc_union_type(cx, members[count]: Vec<Type>) -> Type {
        cx.module(|module| module.union_type(&members))
    }

    /// LLVM's target("name", types, integers), such as a shader's handle of a resource.
    fn rcc_target_type(
        cx,
        name: &str,
        types[type_count]: Vec<Type>,
        integers[integer_count]: Vec<u32>,
    ) -> Type {
        cx.module(|module| module.target_type(name, &types, &integers))
    }

    /// C's sizeof, alignof and offsetof, on the target.
    fn rcc_size_of(cx, ty: Type) -> u64 {
        cx.module(|module| module.size_of(ty))
    }

    fn rcc_align_of(cx, ty: Type) -> u64 {
        cx.module(|module| module.align_of(ty))
    }

    fn rcc_offset_of(cx, ty: Type, index: u32) -> u64 {
        cx.module(|module| module.offset_of(ty, index))
    }

    /// Every function follows the target's C convention. A struct, array or union here is passed by
    /// value, while the builder deals only in its address: that is the argument of a call, the
    /// parameter of a definition, what rcc_ret takes and what a call gives.
    fn rcc_make_signature(cx, result: Type, params[count]: Vec<Type>) -> Signature {
        cx.module(|_| Ok(Signature::new(result, &params)))
    }

    /// A signature with "..." after the parameters of `fixed`. A declaration has no `arguments`. An
    /// indirect call states them if its values do not tell: for aggregates, and for integers of 8 or 16
    /// bits.
    fn rcc_variadic_signature(cx, fixed: Signature, arguments[count]: Vec<Type>) -> Signature {
        cx.module(|_| Ok(fixed.with_variadic_arguments(&arguments)))
    }
}
