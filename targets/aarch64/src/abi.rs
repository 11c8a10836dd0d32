//! The procedure call standard and Apple's variant, with LLVM's rules for what C cannot express.
//!
//! Apple packs named arguments on the stack by their own size, does not round a pair of registers up
//! to an even one, and passes every variable argument on the stack.

use rcc_codegen::abi::{Assignment, Part};
use rcc_codegen::dag::{Dag, Memory, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{Align, BinaryOp, Convention, IntPredicate, ParamFlags, Type};
use regalloc2::{PReg, RegClass};

use crate::registers::{general, vector};

macro_rules! registers {
    ($class:ident: $($number:literal)*) => { &[$($class($number)),*] };
}

pub const INTEGER_ARGUMENTS: &[PReg] = registers!(general: 0 1 2 3 4 5 6 7);
pub const FLOAT_ARGUMENTS: &[PReg] = registers!(vector: 0 1 2 3 4 5 6 7);
/// For `preserve_none`.
const ALL_ARGUMENTS: &[PReg] =
    registers!(general: 20 21 22 23 24 25 26 27 28 0 1 2 3 4 5 6 7 10 11 12 13 14 9);
const RESULT_ADDRESS: PReg = general(8);
const STATIC_CHAIN: PReg = general(15);

const WORD: Align = Align::of(8);
const DOUBLE_WORD: Align = Align::of(16);

/// A variadic function saves the vector registers, and the general ones above them.
pub const SAVED_INTEGERS: u64 = 16 * FLOAT_ARGUMENTS.len() as u64;
pub const SAVE_AREA_SIZE: u64 = SAVED_INTEGERS + 8 * INTEGER_ARGUMENTS.len() as u64;

/// The fields of a `va_list`. Each offset is negative until its registers are used up.
const STACK: u64 = 0;
const INTEGERS_END: u64 = 8;
const FLOATS_END: u64 = 16;
const INTEGER_OFFSET: u64 = 24;
const FLOAT_OFFSET: u64 = 28;
pub const VA_LIST_SIZE: u64 = 32;

struct Assigner {
    assignment: Assignment,
    integers: &'static [PReg],
    floats: &'static [PReg],
    is_apple: bool,
}

fn size(ty: Type) -> u64 {
    u64::from(ty.bits().div_ceil(8).next_power_of_two())
}

/// Whether it is the first of the registers of a wide integer.
fn starts_pair(part: &Part) -> bool {
    part.index == 0 && !part.whole.is_vector() && part.whole.bits() > part.ty.bits()
}

impl Assigner {
    fn free(&mut self, ty: Type) -> &mut &'static [PReg] {
        if ty.is_int() {
            &mut self.integers
        } else {
            &mut self.floats
        }
    }

    fn try_register(&mut self, ty: Type) -> bool {
        let mut free = *self.free(ty);
        let is_placed = self.assignment.try_register(&mut free);
        *self.free(ty) = free;
        is_placed
    }

    fn place(&mut self, part: &Part) {
        let special = match part.flags {
            flags if flags.contains(ParamFlags::SRET) => Some(RESULT_ADDRESS),
            flags => flags.contains(ParamFlags::NEST).then_some(STATIC_CHAIN),
        };
        if let Some(register) = special {
            self.assignment.try_register(&mut &[register][..]);
            return;
        }
        if let Some(size) = part.copied {
            let align = part.align.unwrap_or(WORD).max(WORD);
            return self
                .assignment
                .push_stack(WORD.round_up(size.max(1)), align);
        }
        let starts_pair = starts_pair(part);
        if starts_pair
            && (self.integers.len() == 1 || !self.is_apple && self.integers.len() % 2 == 1)
        {
            self.integers = &self.integers[1..];
        }
        let is_unnamed = self.is_apple && part.is_unnamed;
        if is_unnamed || !self.try_register(part.ty) {
            let size = match self.is_apple && !is_unnamed {
                true => size(part.packed),
                false => size(part.ty).max(WORD.bytes()),
            };
            let align = if starts_pair {
                DOUBLE_WORD
            } else {
                Align::of(size)
            };
            self.assignment.push_stack(size, align);
        }
    }

    /// The members of an array go in consecutive registers, or else all on the stack, side by side.
    fn place_block(&mut self, members: &[Part]) {
        let (first, ty) = (&members[0], members[0].ty);
        let is_unnamed = self.is_apple && first.is_unnamed;
        if !is_unnamed && self.free(ty).len() >= members.len() {
            return members.iter().for_each(|_| _ = self.try_register(ty));
        }
        *self.free(ty) = &[];
        let natural = first
            .align
            .unwrap_or(Align::of(size(first.whole)))
            .min(DOUBLE_WORD);
        let mut align = if self.is_apple && !is_unnamed {
            natural
        } else {
            natural.max(WORD)
        };
        for _ in members {
            self.assignment
                .push_stack(size(ty), std::mem::take(&mut align));
        }
    }
}

pub fn assign_arguments(convention: Convention, parts: &[Part], is_apple: bool) -> Assignment {
    let takes_all =
        convention == Convention::PreserveNone && !parts.iter().any(|part| part.is_variadic);
    let mut assigner = Assigner {
        assignment: Assignment::default(),
        integers: if takes_all {
            ALL_ARGUMENTS
        } else {
            INTEGER_ARGUMENTS
        },
        floats: FLOAT_ARGUMENTS,
        is_apple,
    };
    for argument in parts.chunk_by(|_, next| !next.starts_argument) {
        match argument
            .iter()
            .all(|part| part.in_array && part.whole == argument[0].whole)
        {
            true => assigner.place_block(argument),
            false => argument.iter().for_each(|part| assigner.place(part)),
        }
    }
    assigner.assignment.closed = [assigner.integers, assigner.floats].map(<[PReg]>::is_empty);
    assigner.assignment.stack_size = WORD.round_up(assigner.assignment.stack_size);
    assigner.assignment
}

pub fn assign_results(parts: &[Part]) -> Option<Assignment> {
    let mut assignment = Assignment::default();
    let (mut integers, mut floats) = (INTEGER_ARGUMENTS, FLOAT_ARGUMENTS);
    for part in parts {
        let starts_pair = starts_pair(part);
        if starts_pair && !part.in_array && integers.len() % 2 == 1 {
            integers = &integers[1..];
        }
        let free = if part.ty.is_int() {
            &mut integers
        } else {
            &mut floats
        };
        assignment.try_register(free).then_some(())?;
    }
    Some(assignment)
}

/// The argument registers of this class that come after those of `named`.
fn unused(named: &Assignment, class: RegClass) -> &'static [PReg] {
    let all = if class == RegClass::Int {
        INTEGER_ARGUMENTS
    } else {
        FLOAT_ARGUMENTS
    };
    let last = all
        .iter()
        .rposition(|&own| named.registers().any(|other| other == own));
    let is_closed = named.closed[class as usize];
    &all[if is_closed {
        all.len()
    } else {
        last.map_or(0, |last| last + 1)
    }..]
}

pub fn unnamed_registers(named: &Assignment, has_floats: bool) -> Vec<(PReg, Type)> {
    let result = Some(RESULT_ADDRESS).filter(|&own| named.registers().all(|other| other != own));
    let integers = unused(named, RegClass::Int).iter().copied().chain(result);
    let floats = unused(named, RegClass::Float).iter().filter(|_| has_floats);
    let integers = integers.map(|register| (register, Type::I64));
    integers
        .chain(floats.map(|&register| (register, Type::F128)))
        .collect()
}

pub fn lower_va_start(dag: &mut Dag, list: Node, named: &Assignment, is_apple: bool) {
    let memory = Memory::plain(WORD);
    let stack = dag.stack(Area::Incoming, named.stack_size as i32);
    dag.store_at(stack, list, STACK, memory);
    if is_apple {
        return;
    }
    let [integers, floats] =
        [RegClass::Int, RegClass::Float].map(|class| unused(named, class).len() as i64);
    let offsets = (-16 * floats) << 32 | (-8 * integers) & 0xffff_ffff;
    let fields = [
        (
            INTEGERS_END,
            dag.stack(Area::Variadic, SAVE_AREA_SIZE as i32),
        ),
        (FLOATS_END, dag.stack(Area::Variadic, SAVED_INTEGERS as i32)),
        (INTEGER_OFFSET, dag.int(Type::I64, offsets)),
    ];
    for (offset, value) in fields {
        dag.store_at(value, list, offset, memory);
    }
}

/// Steps both the register and the stack cursor, by nothing for the one that does not apply, so
/// that no branch is needed.
pub fn lower_va_arg(dag: &mut Dag, list: Node, ty: Type, count: u32, is_apple: bool) -> Node {
    let memory = Memory::plain(WORD);
    let size = (size(ty) * u64::from(count)).max(WORD.bytes());
    let rounded = |dag: &mut Dag, cursor: Node, size: u64| {
        let padded = dag.offset(cursor, size - WORD.bytes());
        if size == WORD.bytes() {
            padded
        } else {
            dag.binary_int(BinaryOp::And, padded, -(size as i64))
        }
    };
    let stack = dag.load_at(Type::I64, list, STACK, memory);
    let on_stack = rounded(dag, stack, size);
    let next_stack = dag.offset(on_stack, size);
    if is_apple {
        dag.store_at(next_stack, list, STACK, memory);
        return on_stack;
    }
    let (field, end, step) = match ty.is_int() {
        true => (INTEGER_OFFSET, INTEGERS_END, size),
        false => (FLOAT_OFFSET, FLOATS_END, 16),
    };
    let (offset, end) = (
        dag.load_at(Type::I32, list, field, memory),
        dag.load_at(Type::I64, list, end, memory),
    );
    let offset = rounded(dag, offset, step);
    let in_register = dag.icmp_int(IntPredicate::Slt, offset, 0);
    let next_offset = dag.offset(offset, step);
    for (field, if_in_register, otherwise) in
        [(field, next_offset, offset), (STACK, stack, next_stack)]
    {
        let value = dag.select(in_register, if_in_register, otherwise);
        dag.store_at(value, list, field, memory);
    }
    let offset = dag.resize(offset, Type::I64, true);
    let in_save_area = dag.binary(BinaryOp::Add, end, offset);
    dag.select(in_register, in_save_area, on_stack)
}
