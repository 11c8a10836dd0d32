//! An instruction as the manual writes it, with every operand spelled out: `add r0, r0, r1`, not
//! `add r0, r1`. Which of its encodings it gets is left to the instruction table.

pub use rcc_codegen::flags::Condition;
use rcc_ir::keywords;

use crate::mnemonic::{Data, Mnemonic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub name: Mnemonic,
    pub data: [Data; 2],
    pub condition: Condition,
    pub flags: Flags,
    /// Whether a vector instruction acts only on the lanes that P0 has on.
    pub predicated: bool,
    pub args: [Arg; MOST_ARGS],
}

pub const MOST_ARGS: usize = 6;

/// What an instruction that has an `s` form does to the flags. Comparisons say `Kept`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flags {
    Kept,
    Set,
    /// Nothing reads them afterwards, so the shorter form is taken.
    Dead,
}

keywords!(
    /// In the order of their encodings.
    Shift { Lsl = "lsl", Lsr = "lsr", Asr = "asr", Ror = "ror" }
);

/// The count of a rotation by one bit through the carry.
pub const RRX: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Core,
    S,
    D,
    Q,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub bank: Bank,
    pub number: u8,
}

pub const SP: Register = Register::core(13);
pub const LR: Register = Register::core(14);
pub const PC: Register = Register::core(15);

/// When an access adds its offset to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// `[base, #offset]`
    Offset,
    /// `[base, #offset]!`
    Before,
    /// `[base], #offset`
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    None,
    Register(Register),
    Immediate(i32),
    /// The immediate of a floating-point `vmov`, as the bits of a single, whatever its type.
    Float(u32),
    /// The immediate of `vmov.i64`, with a bit for each byte of ones.
    ByteMask(u8),
    /// `r1, lsl #2`. The rotation of an extension is one too.
    Shifted(Register, Shift, u8),
    Memory(Register, i32, Indexing),
    /// `[base, index, lsl #shift]`
    Indexed(Register, Register, u8),
    /// `r0!`
    WrittenBack(Register),
    /// Registers of one bank, with a bit for each.
    List(Bank, u32),
    /// `d0[1]`
    Lane(Register, u8),
    /// A word that is no register of a bank, such as `fpscr` or `ish`.
    Name(&'static str),
}

impl Register {
    pub const fn core(number: u8) -> Self {
        Register {
            bank: Bank::Core,
            number,
        }
    }
}

impl Arg {
    /// The register, or the base of an address.
    pub(crate) fn register(&self) -> Option<Register> {
        match *self {
            // A gather must not overwrite its offsets.
            Arg::Indexed(_, index, _) if index.bank == Bank::Q => Some(index),
            Arg::Register(register) | Arg::WrittenBack(register) | Arg::Memory(register, ..) => {
                Some(register)
            }
            _ => None,
        }
    }

    /// Replaces each register that is named by itself, not in a list.
    #[inline]
    pub(crate) fn rename(&mut self, mut rename: impl FnMut(Register) -> Register) {
        match self {
            Arg::Indexed(base, index, _) => (*base, *index) = (rename(*base), rename(*index)),
            Arg::Register(own)
            | Arg::Shifted(own, ..)
            | Arg::Memory(own, ..)
            | Arg::WrittenBack(own)
            | Arg::Lane(own, _) => {
                *own = rename(*own);
            }
            _ => {}
        }
    }

    /// Whether this is `register`, or a list that has it.
    pub(crate) fn holds(&self, register: Register) -> bool {
        match *self {
            Arg::Register(own) => own == register,
            Arg::List(bank, mask) => bank == register.bank && mask >> register.number & 1 != 0,
            _ => false,
        }
    }
}

impl From<Register> for Arg {
    fn from(register: Register) -> Self {
        Arg::Register(register)
    }
}

impl From<i32> for Arg {
    fn from(value: i32) -> Self {
        Arg::Immediate(value)
    }
}

impl Inst {
    pub(crate) fn with_flags(self, flags: Flags) -> Self {
        Inst { flags, ..self }
    }

    pub(crate) fn when(self, condition: Condition) -> Self {
        Inst { condition, ..self }
    }

    pub(crate) fn is_unconditional(&self) -> bool {
        self.condition == Condition::Always && !self.predicated
    }

    #[inline]
    pub fn new(name: Mnemonic, given: &[Arg]) -> Self {
        let mut args = [Arg::None; MOST_ARGS];
        args[..given.len()].copy_from_slice(given);
        Inst {
            name,
            data: [Data::None; 2],
            condition: Condition::Always,
            flags: Flags::Kept,
            predicated: false,
            args,
        }
    }
}
