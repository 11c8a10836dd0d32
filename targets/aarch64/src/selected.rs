//! Machine instructions between selection and emission. Most are a row of the table whose registers
//! stand for the allocator's operands; the rest depend on the frame or stand for a sequence.

use rcc_codegen::machine::Area;
use rcc_ir::{GlobalId, RmwOp};

use crate::encode::{Branch, Modifier};
use crate::inst::{Inst, Shape};

/// A register from this number on is the allocator's operand that many places further.
pub const FIRST_OPERAND: u8 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selected {
    Plain(Plain),
    /// Puts these bits in a general register, in a scalar, or in each lane of a vector.
    Bits(u64, Shape),
    /// Loads an entry of the function's constants.
    Literal(u32, Shape),
    Address(Symbol, i32),
    /// Loads an address from the global offset table.
    ListedAddress(Symbol),
    StackAddress(Area, i32),
    /// Without a symbol, the callee is the first operand.
    Call(Option<Symbol>, CallEnd),
    /// With the bytes of arguments to take off the stack first.
    TailCall(Option<Symbol>, u16),
    Return(u16),
    /// Its register, if it has one, is the operand.
    Branch(Branch),
    JumpTable(u32),
    Unreachable,
    /// Lowers the stack pointer by the second operand, and gives the new space in the first.
    Allocate,
    /// Calls `__stack_chk_fail` unless the flags say equal.
    FailUnlessEqual,
    /// Gives a thread-local variable's offset in x0, or on Apple's systems its address.
    FindThreadLocal(GlobalId),
    /// Copies a return address without its signature.
    Unsigned,
    /// Old value, new value, status; address, operand.
    AtomicUpdate(RmwOp, Exclusive),
    /// Status, address; then the old, the expected and the new value of each register's worth.
    CompareExchange(Exclusive),
    /// An index into [`Extras::asms`](crate::lower::Extras::asms).
    Asm(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    pub inst: Inst,
    /// The part of the frame that takes the place of the address's base.
    pub area: Option<Area>,
    pub reference: Option<(Symbol, Modifier, i32)>,
    /// Whether it has an effect that no other instruction may pass or share.
    pub is_ordered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Global(GlobalId),
    External(u32),
    /// Of the run-time library.
    Named(&'static str),
    /// An atomic operation of the run-time library.
    Outlined(&'static str, Exclusive),
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
}

/// What follows a call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CallEnd {
    /// The bytes that the callee has taken off the stack.
    pub popped: u16,
    /// Whether an indirect jump may come back here.
    pub returns_twice: bool,
}

/// The size in bytes and the ordering of an atomic update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exclusive {
    pub size: u8,
    pub acquires: bool,
    pub releases: bool,
}

impl Exclusive {
    pub fn shape(self) -> Shape {
        Shape::general(8 * u32::from(self.size))
    }

    /// What a mnemonic ends with for the size.
    pub fn size_suffix(self) -> &'static str {
        match self.size {
            1 => "b",
            2 => "h",
            _ => "",
        }
    }

    /// The one of four that suits the ordering: neither, acquire, release, both.
    pub fn choose(self, names: [&'static str; 4]) -> &'static str {
        names[usize::from(self.acquires) + 2 * usize::from(self.releases)]
    }
}
