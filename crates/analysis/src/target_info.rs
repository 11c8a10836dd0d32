//! What passes may ask about the target, so that none of them has to know which one it serves.

use std::sync::{Arc, Mutex, PoisonError};

use rcc_ir::{BString, Function, FunctionAttributes, GlobalId, InlineAsm, Module, Type, Value};
use rustc_hash::FxHashMap;

use crate::VectorUnit;

/// The shape of an address: `global + base + index * scale + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AddressShape {
    pub global: Option<GlobalId>,
    pub has_base: bool,
    /// 0 if there is no index.
    pub scale: i64,
    pub offset: i64,
}

/// The answers for one processor with one set of features.
pub trait TargetInfo: Send + Sync {
    /// Whether one instruction can load or store a `ty` at an address of this shape.
    fn is_legal_address(&self, module: &Module, shape: AddressShape, ty: Type) -> bool;

    /// Whether an addition or comparison can hold `value` in the instruction itself.
    fn is_legal_immediate(&self, value: i64) -> bool;

    /// Whether an integer of type `from` is in the register that holds it already a valid `to`,
    /// when truncated or zero-extended.
    fn is_free_resize(&self, from: Type, to: Type) -> bool;

    /// Whether an access can step its pointer, and a loop needs no counter that could be an index.
    fn steps_pointers_freely(&self) -> bool {
        false
    }

    /// Whether one instruction can shift a value right and keep its low bits.
    fn has_bit_field_extract(&self) -> bool {
        false
    }

    /// Whether a multiplication of `to`s is cheaper if it sees that a factor is an extended `from`.
    fn has_widening_multiply(&self, _from: Type, _to: Type) -> bool {
        false
    }

    /// Whether one instruction takes the square root of this scalar float.
    fn has_square_root(&self, _ty: Type) -> bool {
        false
    }

    /// Whether `asm` does nothing but reverse the bytes of its one operand, of `bits` bits.
    fn is_byte_swap(&self, _asm: &InlineAsm, _bits: u32) -> bool {
        false
    }

    /// The number of registers that the allocator has for integers and pointers.
    fn integer_registers(&self) -> u32;

    /// Whether an integer may be loaded or stored at any address, at little extra cost.
    fn has_fast_unaligned_access(&self) -> bool {
        false
    }

    /// A bit, of the target's choosing, for each optional group of instructions that is there. Code
    /// may move only to a function that has all of its bits.
    fn instruction_sets(&self) -> u128 {
        0
    }

    /// Whether the processor is known to have the feature that LLVM calls `name`.
    fn has_feature(&self, _name: &str) -> bool {
        false
    }

    /// The address space whose pointers can point into all the others, if there is one.
    fn flat_address_space(&self) -> Option<u32> {
        None
    }

    /// The space that a flat pointer is known to point into, though it was not cast from there.
    fn assumed_address_space(&self, _: &Module, _: &Function, _pointer: Value) -> Option<u32> {
        None
    }

    /// `None` if scalar code is not to be turned into vector code.
    fn vector_unit(&self) -> Option<&dyn VectorUnit> {
        None
    }
}

type Describe<'a> = dyn Fn(&FunctionAttributes) -> Arc<dyn TargetInfo> + Sync + 'a;
/// The answers for a list of string attributes, which is kept so that its address stays its own.
type Described = (Option<Arc<[(BString, BString)]>>, Arc<dyn TargetInfo>);

/// The answers for every function of a module. Functions share their lists of string attributes,
/// and each list is read once.
pub struct TargetInfos<'a> {
    describe: Box<Describe<'a>>,
    by_address: Mutex<FxHashMap<usize, Described>>,
}

impl<'a> TargetInfos<'a> {
    /// The answers of `describe` must depend on the string attributes alone.
    pub fn new(describe: impl Fn(&FunctionAttributes) -> Arc<dyn TargetInfo> + Sync + 'a) -> Self {
        TargetInfos {
            describe: Box::new(describe),
            by_address: Mutex::default(),
        }
    }

    /// [`GenericTarget`] for every function.
    pub fn generic() -> Self {
        TargetInfos::new(|_| Arc::new(GenericTarget))
    }

    pub fn of(&self, attributes: &FunctionAttributes) -> Arc<dyn TargetInfo> {
        let strings = &attributes.strings;
        let address = strings.as_ref().map_or(0, |list| list.as_ptr().addr());
        let mut known = (self.by_address.lock()).unwrap_or_else(PoisonError::into_inner);
        let entry = known.entry(address);
        let (_, info) = entry.or_insert_with(|| (strings.clone(), (self.describe)(attributes)));
        Arc::clone(info)
    }
}

/// A plain load-store machine, for running passes without a code generator.
pub struct GenericTarget;

impl TargetInfo for GenericTarget {
    fn is_legal_address(&self, _: &Module, shape: AddressShape, _: Type) -> bool {
        let is_short = i16::try_from(shape.offset).is_ok();
        shape.global.is_none()
            && (shape.scale == 0 && is_short || shape.scale == 1 && shape.offset == 0)
    }

    fn is_legal_immediate(&self, value: i64) -> bool {
        i16::try_from(value).is_ok()
    }

    fn is_free_resize(&self, from: Type, to: Type) -> bool {
        to.bits() < from.bits()
    }

    fn integer_registers(&self) -> u32 {
        14
    }

    fn flat_address_space(&self) -> Option<u32> {
        Some(0)
    }
}
