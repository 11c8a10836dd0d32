//! A finished function as plain data: what code generation hands to the writers.

use std::ops::Range;

use rcc_ir::{Align, BString, GlobalId, Module};

use crate::names::find_symbol;
use crate::{Assembled, Fixup};

/// What a relocation refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// A name as the linker sees it, which the IR need not mention, such as that of a run-time library
    /// function. It is the module's own global if there is one of that name.
    Named(BString),
    /// The block of `function` with this number in [`rcc_ir::Function::labels`].
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
    /// An entry of this function's [`CompiledFunction::data`].
    Data(u32),
    /// The first byte of this function's own code, even if its symbol can be interposed.
    Code,
    /// A word that holds the address of this global.
    PointerTo(GlobalId),
}

impl Symbol {
    /// The module's global that this stands for.
    pub(crate) fn global(&self, module: &Module) -> Option<GlobalId> {
        match self {
            Symbol::Global(id) => Some(*id),
            Symbol::Named(name) => find_symbol(module, name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    /// ELF's number for the kind of relocation.
    pub kind: u32,
    pub symbol: Symbol,
    pub addend: i64,
}

/// Read-only data that belongs to one function: a constant or a jump table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LocalData {
    pub align: Align,
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// One change to the rules for finding the caller's frame. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnwindStep {
    /// The canonical frame address is now this register plus this offset.
    Cfa {
        register: u16,
        offset: i32,
    },
    /// The canonical frame address is now the same register plus this offset.
    CfaOffset(i32),
    /// The caller's value of the register is at this offset from the canonical frame address.
    Saved {
        register: u16,
        offset: i32,
    },
    /// The register has the rule that it had on entry.
    Restored(u16),
    /// The caller's value of the register is in another.
    Moved {
        register: u16,
        to: u16,
    },
    /// The caller's value of the register is lost.
    Undefined(u16),
    RememberState,
    RestoreState,
    /// On AArch64, the return address is now signed if it was not, and the other way round.
    NegateReturnAddressState,
    /// Windows has these in place of the others.
    Prologue(PrologueStep),
}

/// What an instruction of a prologue has done, for Windows' unwinder to undo. Registers have the
/// processor's numbers, and offsets count from the stack pointer at the prologue's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrologueStep {
    Push(u8),
    Allocate(u32),
    SetFrame { register: u8, offset: u8 },
    Save { register: u8, offset: u32 },
    SaveVector { register: u8, offset: u32 },
    End,
}

#[derive(Clone, Debug)]
pub struct CompiledFunction {
    pub id: GlobalId,
    pub align: Align,
    pub code: Code,
    pub data: Vec<LocalData>,
    pub debug: Option<Box<crate::FunctionDebug>>,
}

#[derive(Clone, Debug)]
pub enum Code {
    Machine(Box<MachineCode>),
    Assembly(AssemblyCode),
}

impl Code {
    /// What the code assumes of its start.
    pub(crate) fn align(&self) -> Align {
        match self {
            Code::Machine(code) => code.align,
            Code::Assembly(code) => code.align,
        }
    }

    pub fn assembled(&self) -> &Assembled {
        match self {
            Code::Machine(code) => &code.assembled,
            Code::Assembly(code) => &code.assembled,
        }
    }
}

/// The lines between the function's label and its end: instructions, local labels, `.cfi_`
/// directives, and jump tables. The tables' entries in [`CompiledFunction::data`] are empty.
#[derive(Clone, Debug, Default)]
pub struct AssemblyCode {
    /// What the layout of the code assumes of its start.
    pub align: Align,
    pub text: Vec<u8>,
    /// The places in the text where a symbol's name belongs, in order.
    pub symbols: Vec<(usize, Symbol)>,
    pub assembled: Assembled,
}

#[derive(Clone, Debug, Default)]
pub struct MachineCode {
    /// What the padding within the code assumes of its start.
    pub align: Align,
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// The offset of each of [`rcc_ir::Function::labels`].
    pub labels: Vec<u32>,
    /// Each step and the offset from which it holds; `None` if the function needs no unwind table.
    pub unwind: Option<Vec<(u32, UnwindStep)>>,
    /// Whether assembly has added steps, which may change the frame anywhere.
    pub has_written_steps: bool,
    /// The steps for debuggers, if the function has debug information but no `unwind`.
    pub debug_frame: Vec<(u32, UnwindStep)>,
    /// With debug information, pairs of a step of code generation and the offset of its code.
    pub marks: Vec<(u32, u32)>,
    /// What stands in for `unwind` under Arm's exception-handling ABI.
    pub index_entry: Option<IndexEntry>,
    /// The personality of a function that has landing pads, and the table that it reads.
    pub exception_table: Option<(GlobalId, LocalData)>,
    /// The bytes that are no instructions, in order.
    pub data_runs: Vec<Range<u32>>,
    /// The labels of assembly, with their offsets.
    pub names: Vec<(BString, u32)>,
    /// The distances in assembly's data that reach into other sections.
    pub fixups: Vec<Fixup>,
    /// In a fragment, the stretches that `unwind` describes.
    pub procedures: Vec<Range<u32>>,
    pub assembled: Assembled,
}

/// A function's entry in `.ARM.exidx`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IndexEntry {
    CannotUnwind,
    /// The instructions that undo its prologue.
    Instructions(Vec<u8>),
}
