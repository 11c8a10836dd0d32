//! Machine instructions between selection and emission. Nearly all are an [`Inst`] whose registers
//! stand for the allocator's operands; the rest depend on the frame or stand for a sequence.

use rcc_codegen::machine::Area;
use rcc_ir::{GlobalId, RmwOp};

use crate::encode::Reach;
use crate::inst::{Bank, Condition, Inst, Register};
use crate::mnemonic::{Data, Mnemonic};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selected {
    Plain(Plain),
    /// Puts a number in its operand.
    Word(u32),
    /// Loads its operand from the literal pool.
    Literal(Bank, u64),
    /// Loads a vector from the literal pool, by halves.
    Vector([u64; 2]),
    /// The first of the [`stages`] that load a group, which stands for them all.
    LoadGroup(Plain),
    /// Puts in `lr` the count of a loop over so many elements of this size.
    LoopStart(Data),
    /// Takes one from the count in `lr`.
    LoopStep,
    /// Puts an address in its operand. For a slot of the global offset table, it loads the slot.
    Address(Reference),
    Branch(Condition),
    /// On whether its operand is zero, or on the opposite.
    BranchIfZero(bool),
    /// Without a symbol, the callee's address is the first operand.
    /// The number is [`Transfer::popped`](rcc_codegen::abi::Transfer::popped).
    Call(Option<Symbol>, u16),
    TailCall(Option<Symbol>, u16),
    Return(u16),
    /// Its operand is the index. It may change `r12`.
    JumpTable(u32),
    Unreachable,
    /// Puts in its operand the address right above the outgoing arguments.
    AboveArguments,
    /// Old value, new value, status; address, operand.
    AtomicUpdate(RmwOp, Exclusive),
    /// Status, address; then for each word its old, expected and new value.
    CompareExchange(Exclusive),
    /// Jumps to the function's call of `__stack_chk_fail` unless the flags say equal.
    FailUnlessEqual,
    /// An index into [`Extras::asms`](crate::lower::Extras::asms).
    Asm(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    pub inst: Inst,
    /// The part of the frame from whose start the instruction's offset from `sp` counts.
    pub area: Option<Area>,
    /// Whether it is an access that may be merged with its neighbours: plain, and word-aligned.
    pub mergeable: bool,
    /// Whether no later pass may change it, or move anything past it.
    pub is_pinned: bool,
}

impl Plain {
    #[inline]
    pub fn new(inst: Inst) -> Self {
        Plain {
            inst,
            area: None,
            mergeable: false,
            is_pinned: false,
        }
    }
}

/// The instructions that load or store a group of two or four interleaved vectors.
pub fn stages(is_store: bool, count: usize) -> &'static [Mnemonic] {
    use Mnemonic::*;
    match (is_store, count) {
        (false, 2) => &[Vld20, Vld21],
        (false, _) => &[Vld40, Vld41, Vld42, Vld43],
        (true, 2) => &[Vst20, Vst21],
        (true, _) => &[Vst40, Vst41, Vst42, Vst43],
    }
}

/// The size of an exclusive access in bytes, and whether it acquires and releases by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exclusive {
    pub size: u8,
    pub acquires: bool,
    pub releases: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    External(u32),
    Named(&'static str),
    BlockAddress { function: GlobalId, label: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub symbol: Symbol,
    pub addend: i32,
    pub reach: Reach,
}

/// Register numbers from here on stand for operands.
const FIRST_OPERAND: u8 = 32;
/// The most registers of one bank within an allocated register.
const LANES: u8 = 4;

/// Stands for a register of `bank` that is number `lane` within the operand with this index.
#[inline]
pub fn operand_register(index: usize, bank: Bank, lane: u8) -> Register {
    Register {
        bank,
        number: FIRST_OPERAND + index as u8 * LANES + lane,
    }
}

/// The index and lane of the operand that `register` stands for, if it is no real register.
#[inline]
pub fn operand_of(register: Register) -> Option<(usize, u8)> {
    let code = register.number.checked_sub(FIRST_OPERAND)?;
    Some((usize::from(code / LANES), code % LANES))
}
