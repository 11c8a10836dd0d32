//! The System V calling convention, with LLVM's rules for what C cannot express.

use rcc_codegen::abi::{Assignment, Part};
use rcc_codegen::dag::{Dag, Memory, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{Align, BinaryOp, IntPredicate, ParamFlags, Type};
use regalloc2::{PReg, RegClass};

use crate::features::Features;
use crate::registers::*;

pub const INTEGER_ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const FLOAT_ARGUMENTS: [PReg; 8] = [
    xmm(0),
    xmm(1),
    xmm(2),
    xmm(3),
    xmm(4),
    xmm(5),
    xmm(6),
    xmm(7),
];
const INTEGER_RESULTS: [PReg; 3] = [RAX, RDX, RCX];
pub const STATIC_CHAIN: PReg = R10;

const WORD: Align = Align::of(8);
const DOUBLE_WORD: Align = Align::of(16);

/// Where the XMM registers start in a variadic function's register save area, and its size.
pub const SAVED_FLOATS: u64 = 8 * INTEGER_ARGUMENTS.len() as u64;
pub const SAVE_AREA_SIZE: u64 = SAVED_FLOATS + 16 * FLOAT_ARGUMENTS.len() as u64;

/// The fields of a `va_list`.
const INTEGER_OFFSET: u64 = 0;
const FLOAT_OFFSET: u64 = 4;
const OVERFLOW_AREA: u64 = 8;
const SAVE_AREA: u64 = 16;
pub const VA_LIST_SIZE: u64 = 24;

pub fn assign_arguments(parts: &[Part], mut integers: &[PReg]) -> Assignment {
    let mut assignment = Assignment::default();
    let mut floats = &FLOAT_ARGUMENTS[..];
    let mut pair_on_stack = false;
    for part in parts {
        // Both halves of an `i128` go in registers, or neither.
        let starts_pair = part.whole == Type::I128 && part.index == 0;
        pair_on_stack = if starts_pair {
            integers.len() < 2
        } else {
            pair_on_stack && part.index == 1
        };
        let is_placed = match part.ty {
            _ if part.copied.is_some() || pair_on_stack => false,
            _ if part.flags.contains(ParamFlags::NEST) => {
                assignment.try_register(&mut &[STATIC_CHAIN][..])
            }
            Type::F80 => false,
            // A variadic callee saves only the XMM registers.
            ty if ty.bits() > 128 && part.is_variadic => false,
            ty if ty.is_int() => assignment.try_register(&mut integers),
            _ => assignment.try_register(&mut floats),
        };
        if !is_placed {
            let own = u64::from(part.ty.bits().next_power_of_two() / 8).max(WORD.bytes());
            let natural = if starts_pair {
                DOUBLE_WORD
            } else {
                Align::of(own)
            };
            let size = part.copied.map_or(own, |size| WORD.round_up(size.max(1)));
            assignment.push_stack(size, part.align.unwrap_or(natural).max(WORD));
        }
    }
    assignment
}

pub fn assign_results(parts: &[Part]) -> Option<Assignment> {
    let mut assignment = Assignment::default();
    let (mut integers, mut floats, mut x87) = (
        &INTEGER_RESULTS[..],
        &FLOAT_ARGUMENTS[..4],
        &X87_RESULTS[..],
    );
    for part in parts {
        // Scalars have only the first two XMM registers.
        let scalar_fits = floats.len() > 2;
        let free = match part.ty {
            ty if ty.is_int() => &mut integers,
            Type::F80 => &mut x87,
            ty if ty.is_vector() || scalar_fits => &mut floats,
            Type::F32 | Type::F64 => &mut x87,
            _ => return None,
        };
        assignment.try_register(free).then_some(())?;
    }
    Some(assignment)
}

pub fn count_in_class(registers: impl Iterator<Item = PReg>, class: RegClass) -> u64 {
    registers
        .filter(|&register| register.class() == class && register != STATIC_CHAIN)
        .count() as u64
}

/// The caller of a variadic function also says in al how many XMM registers hold arguments.
pub fn unnamed_registers(named: &Assignment, features: Features) -> Vec<(PReg, Type)> {
    let integers = INTEGER_ARGUMENTS.into_iter().chain([RAX]);
    let floats = FLOAT_ARGUMENTS.into_iter();
    let floats = floats.filter(|_| features.contains(Features::SSE2));
    (integers.map(|register| (register, Type::I64)))
        .chain(floats.map(|register| (register, Type::I64.vector(2))))
        .filter(|&(register, _)| named.registers().all(|other| other != register))
        .collect()
}

pub fn lower_va_start(dag: &mut Dag, list: Node, named: &Assignment) {
    let [integers, floats] =
        [RegClass::Int, RegClass::Float].map(|class| count_in_class(named.registers(), class));
    let fields = [
        (INTEGER_OFFSET, dag.int(Type::I32, 8 * integers as i64)),
        (
            FLOAT_OFFSET,
            dag.int(Type::I32, (SAVED_FLOATS + 16 * floats) as i64),
        ),
        (
            OVERFLOW_AREA,
            dag.stack(Area::Incoming, named.stack_size as i32),
        ),
        (SAVE_AREA, dag.stack(Area::Variadic, 0)),
    ];
    for (offset, value) in fields {
        dag.store_at(value, list, offset, Memory::plain(WORD));
    }
}

/// Steps both the register and the stack cursor, by nothing for the one that does not apply, so
/// that no branch is needed.
pub fn lower_va_arg(dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node {
    let memory = Memory::plain(WORD);
    let size = u64::from((ty.bits() * count).next_power_of_two() / 8).max(WORD.bytes());
    let (field, step, end) = match ty {
        _ if ty == Type::F80 || size > 16 => (FLOAT_OFFSET, 16, 0),
        _ if ty.is_int() => (INTEGER_OFFSET, size, SAVED_FLOATS),
        _ => (FLOAT_OFFSET, 16, SAVE_AREA_SIZE),
    };
    let offset = dag.load_at(Type::I32, list, field, memory);
    let [overflow, saved] =
        [OVERFLOW_AREA, SAVE_AREA].map(|field| dag.load_at(Type::I64, list, field, memory));
    let next_offset = dag.offset(offset, step);
    let in_register = dag.icmp_int(IntPredicate::Ule, next_offset, end as i64);
    let padded = dag.offset(overflow, size - 1);
    let on_stack = dag.binary_int(BinaryOp::And, padded, -(size as i64));
    let next_overflow = dag.offset(on_stack, size);
    for (field, if_in_register, otherwise) in [
        (field, next_offset, offset),
        (OVERFLOW_AREA, overflow, next_overflow),
    ] {
        let value = dag.select(in_register, if_in_register, otherwise);
        dag.store_at(value, list, field, memory);
    }
    let offset = dag.resize(offset, Type::I64, false);
    let in_save_area = dag.binary(BinaryOp::Add, saved, offset);
    dag.select(in_register, in_save_area, on_stack)
}
