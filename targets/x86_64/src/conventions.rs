//! What sets the calling conventions apart: who preserves which registers, and where Windows puts
//! its arguments.

use rcc_codegen::abi::{Assignment, CallStyle, Part, Place};
use rcc_codegen::dag::{Dag, Memory, Node};
use rcc_codegen::machine::Area;
use rcc_ir::{Align, Convention, Error, ParamFlags, Result, Type};
use regalloc2::{PReg, PRegSet, RegClass};

use crate::abi::STATIC_CHAIN;
use crate::features::Features;
use crate::registers::*;

const WORD: Align = Align::of(8);
pub const WINDOWS_ARGUMENTS: [PReg; 4] = [RCX, RDX, R8, R9];
/// `preserve_nonecc` starts with the registers that C functions preserve.
pub const ALL_ARGUMENTS: [PReg; 12] = [
    general(12),
    general(13),
    general(14),
    general(15),
    RDI,
    RSI,
    RDX,
    RCX,
    R8,
    R9,
    R11,
    RAX,
];

/// What a function must preserve, unless its result is there.
pub fn preserved(convention: Convention, features: Features) -> PRegSet {
    let general = CALLEE_SAVED | VOLATILE;
    let but = |register: PReg| general & PRegSet::empty().with(register).invert();
    let vectors = match features.contains(Features::SSE2) {
        true => XMM,
        false => PRegSet::empty(),
    };
    match convention {
        Convention::PreserveMost => but(R11),
        Convention::PreserveAll => but(R11) | vectors,
        Convention::Cold => but(RAX) | vectors,
        Convention::PreserveNone => PRegSet::empty().with(RBP),
        Convention::Win64 => {
            CALLEE_SAVED.with(RSI).with(RDI) | vectors & const { set(RegClass::Float, 0xffc0) }
        }
        _ => CALLEE_SAVED,
    }
}

/// What a call may change, besides its results. No convention is trusted with vectors, since their
/// upper halves may be lost, and the unwinder restores only what C preserves.
pub fn clobbered(style: CallStyle, features: Features) -> PRegSet {
    let usual = call_clobbers(features);
    match style.convention {
        Convention::PreserveNone => usual | CALLEE_SAVED & PRegSet::empty().with(RBP).invert(),
        Convention::PreserveMost | Convention::PreserveAll if !style.catches => {
            (usual & VOLATILE.invert()).with(R11).with(RAX)
        }
        _ => usual,
    }
}

pub fn allows_tail_call(own: Convention, callee: Convention) -> bool {
    use Convention::*;
    match own {
        // The epilogue would restore the registers that hold the arguments.
        Cold | PreserveMost | PreserveAll => false,
        Win64 => callee == Win64,
        PreserveNone => true,
        _ => callee != PreserveNone,
    }
}

/// A register that holds no argument.
pub fn spare_register(convention: Convention) -> PReg {
    match convention {
        Convention::PreserveNone => R10,
        _ => R11,
    }
}

/// Each argument has a word on the stack. The first four come in a register instead, which their
/// position picks.
pub fn assign_windows_arguments(parts: &[Part]) -> Result<Assignment> {
    let mut assignment = Assignment::default();
    for part in parts {
        if part.copied.is_some() || part.ty.bits() > 64 {
            return Err(Error::unsupported(
                "in 'win64cc', an argument that is 'byval' or wider than 64 bits",
            ));
        }
        if part.flags.contains(ParamFlags::NEST) {
            assignment.places.push(Place::Register(STATIC_CHAIN));
            continue;
        }
        let position = (assignment.stack_size / WORD.bytes()) as usize;
        assignment.push_stack(WORD.bytes(), WORD);
        if let Some(&integer) = WINDOWS_ARGUMENTS.get(position) {
            let register = if part.ty.is_int() {
                integer
            } else {
                xmm(position)
            };
            assignment.places.pop();
            assignment.places.push(Place::Register(register));
        }
    }
    let homes = WINDOWS_ARGUMENTS.len() as u64 * WORD.bytes();
    assignment.stack_size = assignment.stack_size.max(homes);
    Ok(assignment)
}

/// The list is one pointer. The prologue stores the registers in their words on the stack.
pub fn lower_windows_va_start(dag: &mut Dag, list: Node, named: &Assignment) {
    let offset = named.places.len() as u64 * WORD.bytes();
    let first = dag.stack(Area::Incoming, offset as i32);
    dag.store(first, list, Memory::plain(WORD));
}

pub fn lower_windows_va_arg(dag: &mut Dag, list: Node, count: u32) -> Node {
    let address = dag.load(Type::I64, list, Memory::plain(WORD));
    let next = dag.offset(address, u64::from(count) * WORD.bytes());
    dag.store(next, list, Memory::plain(WORD));
    address
}
