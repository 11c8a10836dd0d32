//! The registers as the allocator sees them.
//!
//! It knows nothing of registers that overlap, so each function divides the floating-point
//! registers into one [`Unit`], and a narrower value lies at the bottom of its unit.

use rcc_codegen::machine::Frame;
use rcc_ir::Type;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

use crate::features::Features;
use crate::inst::{Bank, Register};

/// The core registers in the allocator's order, the even low ones first.
const CORE_ORDER: [u8; 16] = [0, 2, 4, 6, 1, 3, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub const fn core(number: u8) -> PReg {
    let position = if number < 8 {
        number / 2 + number % 2 * 4
    } else {
        number
    };
    PReg::new(position as usize, RegClass::Int)
}

/// A floating-point register of the function's unit, or in a calling convention an S register.
pub const fn float(number: usize) -> PReg {
    PReg::new(number, RegClass::Float)
}

/// The allocator's limits for an even low register, and for any low one.
pub const EVEN_LIMIT: usize = 4;
pub const LOW_LIMIT: usize = 8;

/// P0, which is a class by itself.
pub const PREDICATE: PReg = PReg::new(0, RegClass::Vector);
pub const ARGUMENTS: [PReg; 4] = [core(0), core(1), core(2), core(3)];
pub const R0: PReg = core(0);
pub const IP: PReg = core(12);
pub const LINK: PReg = core(14);
/// The stack pointer as it was after the prologue, in a function that moves it.
pub const BASE_POINTER: Register = Register::core(6);
pub const FRAME_POINTER: Register = Register::core(7);
/// The S registers below this one are the caller's to save, and hold arguments.
pub const FIRST_SAVED_SINGLE: usize = 16;
const SINGLES: usize = 32;

#[inline]
pub fn core_register(register: PReg) -> Register {
    Register::core(CORE_ORDER[register.hw_enc()])
}

/// Lower for a register that costs less to name and to save. The short `push` can take `lr`.
pub fn rank(register: PReg) -> usize {
    match register {
        IP => 8,
        LINK => 9,
        _ if register.class() != RegClass::Int => register.hw_enc(),
        _ => match core_register(register).number.into() {
            low @ ..8 => low,
            high => high + 2,
        },
    }
}

pub fn cores(numbers: impl IntoIterator<Item = u8>) -> PRegSet {
    numbers.into_iter().map(core).collect()
}

/// How many S registers one register of the bank spans.
pub const fn span(bank: Bank) -> usize {
    match bank {
        Bank::Core | Bank::S => 1,
        Bank::D => 2,
        Bank::Q => 4,
    }
}

#[inline]
pub fn class_of(ty: Type) -> RegClass {
    match ty {
        _ if ty.is_int() => RegClass::Int,
        _ if crate::mve::is_predicate(ty) => RegClass::Vector,
        _ => RegClass::Float,
    }
}

/// The bank whose registers are just large enough for a legal type.
#[inline]
pub fn bank_of(ty: Type) -> Bank {
    match ty {
        _ if ty.is_int() => Bank::Core,
        _ if ty.is_vector() => Bank::Q,
        Type::F64 => Bank::D,
        _ => Bank::S,
    }
}

/// The bank of the floating-point registers that the allocator hands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit(pub Bank);

impl Unit {
    pub fn span(self) -> usize {
        span(self.0)
    }

    /// The register of `bank` that is number `lane` within an allocated one.
    #[inline]
    pub fn register(self, register: PReg, bank: Bank, lane: u8) -> Register {
        if register.class() == RegClass::Int {
            return core_register(register);
        }
        let number = (register.hw_enc() * self.span() / span(bank)) as u8 + lane;
        Register { bank, number }
    }

    /// The registers that overlap a range of S registers.
    pub fn covering(self, singles: std::ops::Range<usize>) -> PRegSet {
        let end = singles.end.min(SINGLES).div_ceil(self.span());
        (singles.start / self.span()..end).map(float).collect()
    }

    pub fn call_clobbers(self) -> PRegSet {
        cores([0, 1, 2, 3, 12, 14]) | self.covering(0..FIRST_SAVED_SINGLE) | self.predicates()
    }

    pub fn predicates(self) -> PRegSet {
        (self.0 == Bank::Q)
            .then_some(PREDICATE)
            .into_iter()
            .collect()
    }

    pub fn callee_saved(self) -> PRegSet {
        cores((4..=11).chain([14])) | self.covering(FIRST_SAVED_SINGLE..SINGLES)
    }

    pub fn environment(self, features: Features, frame: &Frame) -> MachineEnv {
        let is_reserved = |number: &u8| match number {
            6 => frame.is_dynamic,
            7 => frame.has_frame_pointer(),
            9 => features.contains(Features::RESERVE_R9),
            _ => false,
        };
        let others = (4..=12).chain([14]).filter(|number| !is_reserved(number));
        let none = PRegSet::empty();
        MachineEnv {
            preferred_regs_by_class: [
                cores(0..4),
                self.covering(0..FIRST_SAVED_SINGLE),
                self.predicates(),
            ],
            non_preferred_regs_by_class: [
                cores(others),
                self.covering(FIRST_SAVED_SINGLE..SINGLES),
                none,
            ],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }
}
