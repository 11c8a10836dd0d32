//! The register file. Floats and vectors share one class, and the third is unused.
//!
//! x17 is the scratch register of emission, x18 may belong to the platform, and x29 and x30 make the
//! frame record. None of them is allocated.

use rcc_codegen::machine::register_set;
use rcc_ir::Convention;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

use crate::inst::{SP, Shape, ZR};

/// A linker's veneer may change it, so it holds nothing on entry.
pub const VENEER: u8 = 16;
pub const SCRATCH: u8 = 17;
pub const FP: u8 = 29;
pub const LR: u8 = 30;

pub const fn general(number: u8) -> PReg {
    PReg::new(number as usize, RegClass::Int)
}

pub const fn vector(number: u8) -> PReg {
    PReg::new(number as usize, RegClass::Float)
}

const fn set(generals: u32, vectors: u32) -> [PRegSet; 2] {
    [
        register_set(RegClass::Int, generals),
        register_set(RegClass::Float, vectors),
    ]
}

/// x0 to x16; v0 to v7 and v16 to v31.
const VOLATILE: [PRegSet; 2] = set(0x0001_ffff, 0xffff_00ff);
/// x19 to x28; v8 to v15.
const SAVED: [PRegSet; 2] = set(0x1ff8_0000, 0xff00);
/// A call preserves only the lower halves of these.
pub const HALF_SAVED: PRegSet = SAVED[1];
/// x1 to x8 and x10 to x14, which the function that finds a C++ thread-local variable preserves too.
const KEPT_BY_WRAPPERS: PRegSet = register_set(RegClass::Int, 0x7dfe);
const RECORD: PRegSet = register_set(RegClass::Int, 1 << FP | 1 << LR);
/// What `preserve_most` adds, x9 to x15, and what `preserve_all` adds to that.
const MOST: [PRegSet; 2] = set(0xfe00, 0xffff_0000);

/// What a function of this convention must preserve.
pub fn preserved(convention: Convention) -> PRegSet {
    let usual = SAVED[0] | SAVED[1] | RECORD;
    match convention {
        Convention::PreserveNone => RECORD,
        Convention::PreserveMost => usual | MOST[0],
        Convention::PreserveAll => usual | MOST[0] | MOST[1],
        Convention::FastTls => usual | KEPT_BY_WRAPPERS | VOLATILE[1],
        _ => usual,
    }
}

/// What a call of this convention changes, the upper halves of [`HALF_SAVED`] aside.
pub fn clobbered(convention: Convention) -> PRegSet {
    // A wrapper keeps only the low halves of the vectors, so it is trusted no more than C.
    if convention == Convention::FastTls {
        return clobbered(Convention::C);
    }
    let all = VOLATILE[0] | VOLATILE[1] | SAVED[0] | SAVED[1];
    (all & preserved(convention).invert())
        .with(general(LR))
        .with(general(18))
}

/// `reserved` are the registers that the user keeps from the compiler.
pub fn environment(reserved: PRegSet) -> MachineEnv {
    let free = |[generals, vectors]: [PRegSet; 2]| {
        [generals & reserved.invert(), vectors, PRegSet::empty()]
    };
    MachineEnv {
        preferred_regs_by_class: free(VOLATILE),
        non_preferred_regs_by_class: free(SAVED),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

pub fn dwarf_number(register: PReg) -> u16 {
    register.hw_enc() as u16
        + if register.class() == RegClass::Int {
            0
        } else {
            64
        }
}

/// The name of a register that is not written as a vector.
pub fn name(register: u8, shape: Shape) -> String {
    match (register, shape) {
        (SP, Shape::X) => "sp".into(),
        (SP, Shape::W) => "wsp".into(),
        (ZR, Shape::W | Shape::X) => format!("{}zr", shape.keyword()),
        _ => format!("{}{register}", shape.keyword()),
    }
}

/// The opposite of [`name`], for lower case. `v0` counts as `q0`.
pub fn named(name: &str) -> Option<(u8, Shape)> {
    Some(match name {
        "sp" => (SP, Shape::X),
        "wsp" => (SP, Shape::W),
        "xzr" => (ZR, Shape::X),
        "wzr" => (ZR, Shape::W),
        "ip0" => (VENEER, Shape::X),
        "ip1" => (SCRATCH, Shape::X),
        "fp" => (FP, Shape::X),
        "lr" => (LR, Shape::X),
        _ => {
            let (letter, number) = name.split_at_checked(1)?;
            let shape = Shape::from_keyword(if letter == "v" {
                b"q"
            } else {
                letter.as_bytes()
            })?;
            let limit = if shape.is_general() { ZR } else { 32 };
            (number.parse().ok().filter(|&number| number < limit)?, shape)
        }
    })
}
