//! Passing values across calls: cutting them into parts, and moving each part to the place that the
//! target's convention assigns it.

mod calls;
mod library;
mod parts;

use rcc_ir::{Align, Convention, Error, ParamFlags, Result, Type};
use regalloc2::PReg;
use smallvec::SmallVec;

use crate::dag::{Memory, Nodes};
use crate::machine::FRAME_LIMIT;

pub type Parts = SmallVec<[Part; 6]>;

/// One register's worth of an argument or result, or one `byval` argument.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub ty: Type,
    pub flags: ParamFlags,
    /// The scalar or vector of which this is part number `index`.
    pub whole: Type,
    pub index: u32,
    /// The size of what a `byval` pointer points to.
    pub copied: Option<u64>,
    /// The alignment that a `byval` pointer is known to have.
    pub source_align: Align,
    /// The alignment of the part's place on the stack, if the IR states one.
    pub align: Option<Align>,
    /// Whether it is the first part of its argument or result.
    pub starts_argument: bool,
    pub in_array: bool,
    /// Whether it is an argument of a variadic function.
    pub is_variadic: bool,
    /// Whether it is one of those that the function does not name.
    pub is_unnamed: bool,
    /// Its type before any extension that the IR asks for.
    pub packed: Type,
}

impl Part {
    /// How to read what a `byval` pointer points to.
    fn source_memory(&self) -> Memory {
        Memory::plain(self.source_align)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PReg),
    /// An offset from the stack pointer at the call.
    Stack(u64),
    /// A `byval` argument whose first words go in these registers, and the rest at the start of the
    /// stack. The callee finds it whole, `home` bytes below the incoming arguments.
    Split {
        registers: &'static [PReg],
        home: u32,
    },
}

/// The place of each part.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub places: SmallVec<[Place; 6]>,
    pub stack_size: u64,
    pub stack_align: Align,
    /// The numbers of the parts whose place holds the address of a copy, in order.
    pub by_reference: Vec<usize>,
    /// For the first two classes, whether no later argument may have a register, even an unused one.
    pub closed: [bool; 2],
}

impl Assignment {
    /// Gives the next part the next of `free`, if there is one.
    #[inline]
    pub fn try_register(&mut self, free: &mut &[PReg]) -> bool {
        let Some(&register) = free.split_off_first() else {
            return false;
        };
        self.places.push(Place::Register(register));
        true
    }

    /// Gives the next part a place on the stack.
    pub fn push_stack(&mut self, size: u64, align: Align) {
        let offset = align.round_up(self.stack_size);
        self.places.push(Place::Stack(offset));
        self.stack_size = (offset + size).min(FRAME_LIMIT);
        self.stack_align = self.stack_align.max(align);
    }

    #[inline]
    pub fn is_by_reference(&self, part: usize) -> bool {
        self.by_reference.binary_search(&part).is_ok()
    }

    pub fn registers(&self) -> impl Iterator<Item = PReg> + '_ {
        self.places.iter().filter_map(|place| match place {
            Place::Register(register) => Some(*register),
            Place::Stack(_) | Place::Split { .. } => None,
        })
    }
}

/// The registers of a call, a return or a function's entry.
#[derive(Clone, Debug, Default)]
pub struct Transfer {
    /// Where the node's operands go, the callee aside.
    pub operands: SmallVec<[PReg; 8]>,
    /// Where the node's results come from.
    pub results: SmallVec<[PReg; 8]>,
    pub stack_size: u64,
    /// The bytes of arguments that a call's callee takes off the stack, or that a return or a tail
    /// call must.
    pub popped: u16,
    pub style: CallStyle,
}

#[derive(Clone, Copy, Debug)]
pub struct CallStyle {
    pub convention: Convention,
    pub variadic: bool,
    /// Whether the callee takes its arguments off the stack.
    pub pops: bool,
    /// Whether the call may unwind to a landing pad.
    pub catches: bool,
    /// Whether the callee need not be marked as a target of indirect branches.
    pub is_untracked: bool,
    pub returns_twice: bool,
}

impl Default for CallStyle {
    fn default() -> Self {
        CallStyle {
            convention: Convention::C,
            variadic: false,
            pops: false,
            catches: false,
            is_untracked: false,
            returns_twice: false,
        }
    }
}

/// Return instructions have sixteen bits for it.
pub(crate) fn checked_pop(size: u64) -> Result<u16> {
    let too_large = |_| Error::new("'tailcc' arguments are larger than the limit of 64 KiB");
    size.try_into().map_err(too_large)
}

/// Values on their way to a callee or caller.
#[derive(Default)]
pub(crate) struct Outgoing {
    pub parts: Parts,
    pub values: Nodes,
}
