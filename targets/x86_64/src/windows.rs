//! Where Windows' calling convention puts arguments.
//!
//! Each has a word on the stack, and the first four come in a register instead, which their position
//! picks. What does not fit in a word is copied by the caller, who passes the copy's address.

use rcc_codegen::abi::{Assignment, Part, Place};
use rcc_codegen::dag::{Dag, Memory, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{Align, ParamFlags, Type};
use regalloc2::PReg;

use crate::abi::STATIC_CHAIN;
use crate::features::Features;
use crate::registers::*;

const WORD: Align = Align::of(8);
pub const ARGUMENTS: [PReg; 4] = [RCX, RDX, R8, R9];
/// The words for those, which a callee may use even if it has no arguments.
pub const HOME_SIZE: u64 = ARGUMENTS.len() as u64 * WORD.bytes();

fn is_by_reference(ty: Type) -> bool {
    ty.bits() > 64 || ty.is_vector()
}

pub fn assign_arguments(parts: &[Part]) -> Assignment {
    let mut assignment = Assignment::default();
    for (index, part) in parts.iter().enumerate() {
        if part.flags.contains(ParamFlags::NEST) {
            assignment.places.push(Place::Register(STATIC_CHAIN));
            continue;
        }
        let is_copied = part.copied.is_some() || is_by_reference(part.ty);
        assignment.by_reference.extend(is_copied.then_some(index));
        let position = (assignment.stack_size / WORD.bytes()) as usize;
        assignment.push_stack(WORD.bytes(), WORD);
        if let Some(&integer) = ARGUMENTS.get(position) {
            let is_integer = is_copied || part.ty.is_int();
            assignment.places[index] =
                Place::Register(if is_integer { integer } else { xmm(position) });
        }
    }
    assignment.stack_size = assignment.stack_size.max(HOME_SIZE);
    assignment
}

/// How many positions the parameters take.
fn positions(named: &Assignment) -> usize {
    let places = named.places.iter();
    places
        .filter(|&&place| place != Place::Register(STATIC_CHAIN))
        .count()
}

pub fn unnamed_registers(named: &Assignment, features: Features) -> Vec<(PReg, Type)> {
    let free = || positions(named)..ARGUMENTS.len();
    let floats = free().filter(|_| features.contains(Features::SSE2));
    (free().map(|position| (ARGUMENTS[position], Type::I64)))
        .chain(floats.map(|position| (xmm(position), Type::F64)))
        .collect()
}

/// The list is one pointer. The prologue stores the registers in their words on the stack.
pub fn lower_va_start(dag: &mut Dag, list: Node, named: &Assignment) {
    let offset = positions(named) as u64 * WORD.bytes();
    let first = dag.stack(Area::Incoming, offset as i32);
    dag.store(first, list, Memory::plain(WORD));
}

pub fn lower_va_arg(dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node {
    let address = dag.load(Type::I64, list, Memory::plain(WORD));
    let next = dag.offset(address, u64::from(count) * WORD.bytes());
    dag.store(next, list, Memory::plain(WORD));
    match is_by_reference(ty) {
        true => dag.load(Type::I64, address, Memory::plain(WORD)),
        false => address,
    }
}
