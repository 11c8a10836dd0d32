//! A module's functions and global variables, and constants.

use rcc_backend::{Attribute, Constant, ErrorKind, Linkage, Signature, Storage, Symbol, Type};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::export::export;
use crate::handles::Contents;

fn leaf(context: &mut Context, constant: Constant) -> Result<Contents> {
    context.module(|_| Ok(Contents::leaf(constant)))
}

export! {
    /// A name may be declared again in the same way. An internal symbol may have an empty name.
    fn rcc_declare_function(cx, name: &str, signature: Signature, linkage: Linkage) -> Symbol {
        cx.module(|module| module.declare_function(name, &signature, linkage))
    }

    fn rcc_declare_global(cx, name: &str, ty: Type, storage: Storage, linkage: Linkage) -> Symbol {
        cx.module(|module| module.declare_global(name, ty, storage, linkage))
    }

    /// Gives a global variable its first contents.
    fn rcc_define_global(cx, global: Symbol, contents: Contents) {
        cx.module(|module| module.define_global(global, &contents.constant))
    }

    /// A constant global without a name, which holds these bytes and then a zero.
    fn rcc_string(cx, bytes[size]: &[u8]) -> Symbol {
        cx.module(|module| module.string(bytes))
    }

    /// A symbol that was declared or parsed. It is an error if there is none.
    fn rcc_find_symbol(cx, name: &str) -> Symbol {
        let missing = || Error::new(ErrorKind::Undefined, format_args!("there is no @{name}"));
        cx.module(|module| Ok(module.symbol(name)))?.ok_or_else(missing)
    }

    /// These may come before or after the definition.
    fn rcc_set_section(cx, symbol: Symbol, name: &str) {
        cx.module(|module| module.set_attribute(symbol, Attribute::Section(name.into())))
    }

    fn rcc_set_align(cx, symbol: Symbol, bytes: u64) {
        cx.module(|module| module.set_attribute(symbol, Attribute::Align(bytes)))
    }

    fn rcc_set_attribute(cx, function: Symbol, attribute: Attribute) {
        cx.module(|module| module.set_attribute(function, attribute))
    }

    /// One of LLVM's "key"="value" attributes, such as "target-features".
    fn rcc_set_text_attribute(cx, function: Symbol, key: &str, value: &str) {
        cx.module(|module| module.set_attribute(function, Attribute::Text(key.into(), value.into())))
    }

    /// Makes it the entry of a compute shader, with this many threads in a group along each axis.
    fn rcc_set_compute_shader(cx, function: Symbol, x: u32, y: u32, z: u32) {
        cx.module(|module| module.set_attribute(function, Attribute::ComputeShader([x, y, z])))
    }

    /// A constant takes the type of the place where it is used. This one, all zero bits, fits any.
    fn rcc_constant_zero(cx) -> Contents {
        leaf(cx, Constant::Zero)
    }

    /// An integer, or each lane of a vector. It must fit as a signed or an unsigned number.
    fn rcc_constant_int(cx, number: i64) -> Contents {
        leaf(cx, Constant::Int(number.into()))
    }

    /// A float, or each lane of a vector.
    fn rcc_constant_float(cx, number: f64) -> Contents {
        leaf(cx, Constant::Float(number))
    }

    /// An array of exactly this many 8-bit integers.
    fn rcc_constant_bytes(cx, bytes[size]: &[u8]) -> Contents {
        leaf(cx, Constant::Bytes(bytes.to_vec()))
    }

    fn rcc_constant_address(cx, symbol: Symbol, offset: i64) -> Contents {
        leaf(cx, Constant::Address(symbol, offset))
    }

    /// Every field of a struct, element of an array or lane of a vector.
    fn rcc_constant_members(cx, members[count]: Vec<Contents>) -> Contents {
        cx.module(|_| Ok(Contents::of_members(members)))?
    }
}
