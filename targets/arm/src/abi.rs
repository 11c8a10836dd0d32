//! The Procedure Call Standard for the Arm Architecture (AAPCS), in its base and VFP variants.
//!
//! The variants differ only in the type of the parts that carry a value: a part of a floating-point
//! type goes in the floating-point registers, which are named here by their first S register.

use rcc_codegen::abi::{Assignment, Part, Place};
use rcc_codegen::dag::{Dag, Memory, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{Align, BinaryOp, Convention, ParamFlags, Type};
use regalloc2::RegClass;
use smallvec::SmallVec;

use crate::registers::{ARGUMENTS, FIRST_SAVED_SINGLE, IP, core_register, float};

const WORD: u64 = 4;
const DOUBLE_WORD: Align = Align::of(8);
/// The most members of a homogeneous aggregate.
const MOST_MEMBERS: usize = 4;

/// Whether the standard knows `ty` as one value that the VFP variant passes in its registers.
pub fn is_vfp_candidate(ty: Type) -> bool {
    match ty.is_vector() {
        true => matches!(ty.bits(), 64 | 128) && ty.scalar_bits() >= 8,
        false => ty.is_float() && ty.bits() <= 64,
    }
}

pub fn carrier(convention: Convention, ty: Type, is_legal: bool) -> Option<Type> {
    match ty {
        _ if ty.has_ints() && !is_vfp_candidate(ty) => None,
        _ if convention != Convention::AapcsVfp || !is_vfp_candidate(ty) => Some(Type::I32),
        _ if is_legal && ty.bits() >= 32 => None,
        _ => Some(Type::F32),
    }
}

fn words(parts: &[Part]) -> usize {
    parts
        .iter()
        .map(|part| part.ty.bits().div_ceil(32) as usize)
        .sum()
}

/// The alignment of an argument's place, which is never more than a double word's.
fn alignment(parts: &[Part]) -> Align {
    let is_wide = parts[0].whole.bits() > 32;
    let natural = Align::of(if is_wide { 8 } else { 4 });
    parts[0]
        .align
        .unwrap_or(natural)
        .clamp(Align::of(WORD), DOUBLE_WORD)
}

/// The runs of parts that are placed together: an array of integers, a homogeneous aggregate, or
/// else one scalar or vector.
fn groups(parts: &[Part]) -> impl Iterator<Item = &[Part]> {
    let arguments = parts.chunk_by(|_, next| !next.starts_argument);
    arguments.flat_map(|argument| {
        let first = argument[0];
        let members = argument.iter().filter(|part| part.index == 0).count();
        let is_uniform = argument.iter().all(|part| {
            part.whole == first.whole
                || part.whole.is_vector()
                    && first.whole.is_vector()
                    && part.whole.bits() == first.whole.bits()
        });
        let stays_whole = is_uniform
            && if first.ty.is_int() {
                first.in_array
            } else {
                members <= MOST_MEMBERS
            };
        argument.chunk_by(move |_, next| stays_whole || next.index > 0)
    })
}

#[derive(Default)]
struct Assigner {
    assignment: Assignment,
    next_core: usize,
    /// A bit for each S register that is no longer free.
    taken_singles: u32,
}

impl Assigner {
    fn place(&mut self, group: &[Part]) {
        match group[0].copied {
            Some(size) => self.place_copy(size, alignment(group)),
            None if group[0].flags.contains(ParamFlags::NEST) => {
                self.assignment.places.push(Place::Register(IP))
            }
            None if group[0].ty.is_int() => self.place_in_core(group),
            None => self.place_in_vfp(group),
        }
    }

    /// How many of an argument's words go in core registers, from `next_core` on.
    fn core_share(&mut self, words: usize, align: Align) -> usize {
        if align == DOUBLE_WORD {
            self.next_core = self.next_core.next_multiple_of(2);
        }
        let free = ARGUMENTS.len() - self.next_core;
        // What is split must continue right at the start of the stack.
        if words > free && self.assignment.stack_size > 0 {
            self.next_core = ARGUMENTS.len();
            return 0;
        }
        words.min(free)
    }

    fn place_in_core(&mut self, group: &[Part]) {
        let align = alignment(group);
        let count = self.core_share(group.len(), align);
        let registers = &ARGUMENTS[self.next_core..][..count];
        self.assignment
            .places
            .extend(registers.iter().copied().map(Place::Register));
        self.next_core += count;
        self.place_on_stack(&group[count..], align);
    }

    fn place_copy(&mut self, size: u64, align: Align) {
        let words = size.div_ceil(WORD);
        let count = self.core_share(words.min(u32::MAX.into()) as usize, align);
        if count == 0 {
            return self.assignment.push_stack(words * WORD, align);
        }
        let place = Place::Split {
            registers: &ARGUMENTS[self.next_core..][..count],
            home: (ARGUMENTS.len() - self.next_core) as u32 * WORD as u32,
        };
        if words > count as u64 {
            self.assignment
                .push_stack((words - count as u64) * WORD, align);
            self.assignment.places.pop();
        }
        self.assignment.places.push(place);
        self.next_core += count;
    }

    /// Takes the lowest run of free registers, which may be a gap that an earlier argument left.
    fn place_in_vfp(&mut self, group: &[Part]) {
        let (count, step) = (words(group), group[0].whole.bits().div_ceil(32) as usize);
        let run = |start: usize| ((1 << count) - 1) << start;
        let mut starts = (0..=FIRST_SAVED_SINGLE - count).step_by(step);
        let Some(mut next) = starts.find(|&start| self.taken_singles & run(start) == 0) else {
            self.taken_singles = u32::MAX;
            return self.place_on_stack(group, alignment(group));
        };
        self.taken_singles |= run(next);
        for part in group {
            self.assignment.places.push(Place::Register(float(next)));
            next += words(std::slice::from_ref(part));
        }
    }

    fn place_on_stack(&mut self, parts: &[Part], mut align: Align) {
        for part in parts {
            let size = words(std::slice::from_ref(part)) as u64 * WORD;
            self.assignment
                .push_stack(size, std::mem::replace(&mut align, Align::of(WORD)));
        }
    }
}

pub fn assign_arguments(parts: &[Part]) -> Assignment {
    let mut assigner = Assigner::default();
    groups(parts).for_each(|group| assigner.place(group));
    assigner.assignment
}

/// Results take the registers that they would as arguments. But as in LLVM, only a member for which
/// `is_aligned` holds skips an odd register: `{ i32, i64 }` is in r0, r1 and r2.
pub fn assign_results(parts: &[Part], is_aligned: impl Fn(Type) -> bool) -> Option<Assignment> {
    let pack = |&part: &Part| Part {
        align: (!is_aligned(part.whole)).then_some(Align::of(WORD)),
        ..part
    };
    let parts: SmallVec<[Part; 4]> = parts.iter().map(pack).collect();
    Some(assign_arguments(&parts)).filter(|assignment| assignment.stack_size == 0)
}

/// A `va_list` is one pointer. The prologue puts the unnamed registers right below the arguments
/// on the stack, so that it can walk from the ones into the others.
pub fn lower_va_start(dag: &mut Dag, list: Node, named: &Assignment) {
    let last_register = named.places.iter().rev().find_map(|place| match *place {
        Place::Register(register) => Some(register).filter(|_| register != IP),
        Place::Split { registers, .. } => registers.last().copied(),
        Place::Stack(_) => None,
    });
    let last_register = last_register.filter(|register| register.class() == RegClass::Int);
    let used = last_register.map_or(0, |register| core_register(register).number + 1);
    let unnamed = match named.stack_size {
        0 => (ARGUMENTS.len() as u64 - u64::from(used)) * WORD,
        _ => 0,
    };
    dag.tables.homed_size = dag.tables.homed_size.max(unnamed);
    let first = dag.stack(Area::Incoming, named.stack_size as i32 - unnamed as i32);
    dag.store(first, list, Memory::plain(Align::of(WORD)));
}

pub fn lower_va_arg(dag: &mut Dag, list: Node, size: u64) -> Node {
    let memory = Memory::plain(Align::of(WORD));
    let mut address = dag.load(dag.pointer, list, memory);
    if size > WORD {
        let beyond = dag.offset(address, DOUBLE_WORD.bytes() - 1);
        address = dag.binary_int(BinaryOp::And, beyond, -(DOUBLE_WORD.bytes() as i64));
    }
    let next = dag.offset(address, size.next_multiple_of(WORD));
    dag.store(next, list, memory);
    address
}
