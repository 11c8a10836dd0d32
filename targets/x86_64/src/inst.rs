//! Machine instructions between selection and emission. Nearly all are one of iced-x86's opcodes
//! with a description of its operands; the rest depend on allocation or stand for a sequence.

use iced_x86::{Code, ConditionCode, OpKind, Register, RoundingControl};
use rcc_codegen::machine::Area;
use rcc_ir::GlobalId;

use crate::encode::Modifier;
use crate::registers::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inst {
    Plain(Plain),
    /// Clears its operand with an exclusive or, which changes the flags if that is no XMM register.
    Zero,
    /// Sets every bit of a vector register.
    Ones(Size),
    Branch(Condition),
    /// A conditional move between XMM registers, as a branch over a move. The result is tied to
    /// the second operand, and the third is moved.
    MoveIf(Condition),
    /// Lowers the stack pointer by the second operand, and gives the new space in the first.
    Allocate,
    /// Gives the address by which Windows' unwinder knows the frame.
    FrameBase,
    /// Jumps to the function's report of a smashed stack unless the flags say equal.
    FailUnlessEqual,
    /// The general-dynamic call that finds a thread-local variable, in the form that linkers relax.
    FindThreadLocal(GlobalId),
    /// An index into [`Extras::asms`](crate::lower::Extras::asms).
    Asm(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    pub code: Code,
    pub places: [Place; 4],
    pub prefixes: Prefixes,
    /// The number of the operand that masks it.
    pub mask: Option<u8>,
    /// The registers in it are numbers of operands.
    pub address: Address<u8>,
    pub immediate: i64,
}

/// What else an instruction does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prefixes {
    pub lock: bool,
    /// Whether lanes that the mask leaves out become zero.
    pub zeroing: bool,
    /// Whether exceptions are suppressed.
    pub quiet: bool,
    pub rounding: RoundingControl,
    /// Whether it goes to code that expects nothing above the XMM registers.
    pub leaves: bool,
    /// Whether an indirect branch may go to a place that is not marked for that.
    pub untracked: bool,
    /// Whether the place after a call is marked as one that indirect branches go to.
    pub marks_return: bool,
    /// For a call, the bytes that the callee takes off the stack. For a tail call, those to take
    /// from under the return address first.
    pub popped: u16,
}

/// One operand as the opcode sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    None,
    /// The allocator's operand with this number. In a spill slot, it is a memory operand.
    Operand(u8, Size),
    Named(Register),
    Memory,
    /// Memory whose index is a vector.
    Scattered(Size),
    Immediate(OpKind),
    /// A direct call or jump to the address's symbol.
    Callee,
}

/// `segment:[base + index * scale + symbol + displacement]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address<R> {
    pub base: Base<R>,
    pub index: Option<R>,
    pub scale: u8,
    pub segment: Register,
    pub displacement: i32,
    pub symbol: Option<(Symbol, Modifier)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base<R> {
    None,
    Register(R),
    Stack(Area),
    InstructionPointer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    Global(GlobalId),
    External(u32),
    /// A variable of the system's run-time library.
    System(SystemVariable),
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
    Constant(u32),
    JumpTable(u32),
}

rcc_ir::keywords!(SystemVariable {
    BlockIndex = "_tls_index", Guard = "__stack_chk_guard", MicrosoftGuard = "__security_cookie",
});

impl<R> Address<R> {
    pub const fn new(base: Base<R>, displacement: i32) -> Self {
        Address {
            base,
            index: None,
            scale: 1,
            segment: Register::None,
            displacement,
            symbol: None,
        }
    }

    pub fn of_symbol(symbol: Symbol, modifier: Modifier) -> Self {
        Address {
            symbol: Some((symbol, modifier)),
            ..Address::new(Base::InstructionPointer, 0)
        }
    }

    /// An offset from the thread pointer.
    pub fn in_thread(offset: i32) -> Self {
        Address {
            segment: Register::FS,
            ..Address::new(Base::None, offset)
        }
    }

    #[inline(always)]
    pub fn map<S>(self, mut rename: impl FnMut(R) -> S) -> Address<S> {
        let base = match self.base {
            Base::None => Base::None,
            Base::Register(register) => Base::Register(rename(register)),
            Base::Stack(area) => Base::Stack(area),
            Base::InstructionPointer => Base::InstructionPointer,
        };
        let Address {
            scale,
            segment,
            displacement,
            symbol,
            ..
        } = self;
        Address {
            base,
            index: self.index.map(rename),
            scale,
            segment,
            displacement,
            symbol,
        }
    }
}

/// A test of the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Is(ConditionCode),
    /// Equal, and no parity: two floats are equal.
    EqualAndOrdered,
    UnequalOrUnordered,
}

/// A condition's number in opcodes. Opposites differ in the lowest bit.
#[inline]
pub fn condition_number(code: ConditionCode) -> usize {
    code as usize - ConditionCode::o as usize
}

impl Condition {
    pub fn inverse(self) -> Self {
        use ConditionCode::*;
        match self {
            Condition::Is(code) => {
                let opposites = [no, o, ae, b, ne, e, a, be, ns, s, np, p, ge, l, g, le];
                Condition::Is(opposites[condition_number(code)])
            }
            Condition::EqualAndOrdered => Condition::UnequalOrUnordered,
            Condition::UnequalOrUnordered => Condition::EqualAndOrdered,
        }
    }
}
