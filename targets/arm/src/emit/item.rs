//! A function as a list of items with real registers, which the last passes rewrite in place.

use rcc_codegen::buffer::Label;

use crate::encode::Save;
use crate::inst::{Arg, Bank, Condition, Flags, Indexing, Inst, LR, Register};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::{self, *};
use crate::registers::span;
use crate::selected::{Reference, Symbol};

/// A bit for each core register, then one for each S register.
pub type Registers = u64;
const FIRST_SINGLE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    /// What a pass has removed.
    Nothing,
    Plain(Machine),
    Literal(Register, u64),
    Address(Register, Reference),
    Call(Symbol),
    /// A call through a register, or a step of a sequence that must stay as it is.
    Fixed(Inst),
    /// The instruction in the finished function that has its operands.
    Asm(u32),
    Unwind(Save),
    /// The calls since the last such item unwind to this landing pad, with this action.
    EndOfCalls(Option<(Label, u32)>),
    Label(Label),
    Align,
    Jump(Condition, Label),
    JumpIfZero(Register, bool, Label),
    JumpTable(Register, u32),
    /// These two are what selection made of a loop's count: see [`Selected`](crate::selected::Selected).
    LoopCount(Register, Data),
    LoopStep,
    /// `dls`, or with an exit `wls`. With a lane, the count is of elements.
    LoopStart {
        count: Register,
        lane: Data,
        exit: Option<Label>,
    },
    LoopEnd {
        has_tail: bool,
        to: Label,
    },
    /// A return or an indirect jump.
    Exit(Inst),
    TailCall(Symbol),
    /// What comes before never continues.
    End,
}

/// An instruction that goes on to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    pub inst: Inst,
    pub writes: Registers,
    /// Whether it is a plain access to whole words, which may be merged with others.
    pub mergeable: bool,
}

pub fn bit(register: Register) -> Registers {
    match register.bank {
        Bank::Core => 1 << register.number,
        bank => {
            ((1 << span(bank)) - 1) << (FIRST_SINGLE + usize::from(register.number) * span(bank))
        }
    }
}

/// Every register that an operand names.
pub fn named_by(arg: &Arg) -> Registers {
    let mut all = 0;
    if let Arg::List(bank, mask) = *arg {
        let numbers = (0..32).filter(|number| mask >> number & 1 != 0);
        numbers.for_each(|number| all |= bit(Register { bank, number }));
    }
    { *arg }.rename(|register| {
        all |= bit(register);
        register
    });
    all
}

impl Machine {
    /// An instruction that writes its first operand alone.
    pub fn defining(name: Mnemonic, args: &[Arg]) -> Self {
        Machine {
            writes: named_by(&args[0]),
            ..Machine::reading(name, args)
        }
    }

    /// An instruction that writes no register.
    pub fn reading(name: Mnemonic, args: &[Arg]) -> Self {
        Machine {
            inst: Inst::new(name, args),
            writes: 0,
            mergeable: false,
        }
    }

    pub fn mentions(&self) -> Registers {
        self.inst
            .args
            .iter()
            .fold(self.writes, |all, arg| all | named_by(arg))
    }

    pub fn is_unconditional(&self) -> bool {
        self.inst.is_unconditional()
    }

    /// The base and offset of an access that does not write back, and the number of that operand.
    pub fn place(&self) -> Option<(Register, i32, usize)> {
        self.inst
            .args
            .iter()
            .enumerate()
            .find_map(|(index, arg)| match *arg {
                Arg::Memory(base, offset, Indexing::Offset) => Some((base, offset, index)),
                _ => None,
            })
    }

    /// Whether it may touch memory, or order accesses.
    pub fn uses_memory(&self) -> bool {
        let is_place =
            |arg: &Arg| matches!(arg, Arg::Memory(..) | Arg::Indexed(..) | Arg::List(..));
        self.writes == 0 && !sets_flags(&self.inst) || self.inst.args.iter().any(is_place)
    }

    pub fn is_plain_load(&self) -> bool {
        self.mergeable && matches!(self.inst.name, Ldr | Ldrd | Ldm | Vldr | Vldm)
    }
}

pub fn reads_flags(inst: &Inst) -> bool {
    inst.condition != Condition::Always
        || matches!(inst.name, Adc | Sbc | Csel | Csinc | Csinv | Csneg)
}

pub fn sets_flags(inst: &Inst) -> bool {
    inst.flags == Flags::Set
        || matches!(inst.name, Cmp | Cmn | Tst | Teq)
        || inst.name == Vmrs && matches!(inst.args[0], Arg::Name(_))
}

impl Item {
    /// The registers that it names and those that it writes, if that is all there is to know.
    pub fn footprint(&self) -> Option<(Registers, Registers)> {
        match self {
            Item::Nothing => Some((0, 0)),
            Item::LoopStep => Some((bit(LR), bit(LR))),
            Item::Plain(machine) => Some((machine.mentions(), machine.writes)),
            Item::Literal(register, _) | Item::Address(register, _) => {
                Some((bit(*register), bit(*register)))
            }
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        match self {
            Item::Jump(condition, _) | Item::Exit(Inst { condition, .. }) => {
                *condition != Condition::Always
            }
            Item::JumpTable(..) | Item::TailCall(_) | Item::End => false,
            _ => true,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Item::Jump(_, to) | Item::JumpIfZero(_, _, to) | Item::LoopEnd { to, .. } => Some(to),
            Item::LoopStart { exit, .. } => exit.as_mut(),
            _ => None,
        }
    }

    /// Whether the flags matter before it, given whether they do after. They never do at a label.
    pub fn needs_flags(&self, after: bool) -> bool {
        match self {
            Item::Plain(Machine { inst, .. }) | Item::Fixed(inst) | Item::Exit(inst) => {
                reads_flags(inst) || after && !sets_flags(inst)
            }
            Item::Jump(condition, _) => *condition != Condition::Always,
            Item::Nothing | Item::Literal(..) | Item::Address(..) | Item::Unwind(_) => after,
            _ => false,
        }
    }
}
