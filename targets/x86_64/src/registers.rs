//! The register file. `x86_fp80` values belong to the XMM class too, but instructions only take
//! them in spill slots. The third class is the mask registers of AVX-512.

use iced_x86::Register;
pub use rcc_codegen::machine::register_set as set;
use rcc_ir::Type;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

use crate::features::Features;

pub const fn general(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub const fn xmm(number: usize) -> PReg {
    PReg::new(number, RegClass::Float)
}

pub const fn mask(number: usize) -> PReg {
    PReg::new(number, RegClass::Vector)
}

pub const RAX: PReg = general(0);
pub const RCX: PReg = general(1);
pub const RDX: PReg = general(2);
pub const RBX: PReg = general(3);
pub const RSP: PReg = general(4);
pub const RBP: PReg = general(5);
pub const RSI: PReg = general(6);
pub const RDI: PReg = general(7);
pub const R8: PReg = general(8);
pub const R9: PReg = general(9);
pub const R10: PReg = general(10);
pub const R11: PReg = general(11);
/// The top two places of the x87 stack, as places for results. They are never allocated.
pub const X87_RESULTS: [PReg; 2] = [mask(8), mask(9)];

/// rax, rcx, rdx, rsi, rdi and r8 to r11.
pub const VOLATILE: PRegSet = set(RegClass::Int, 0x0fc7);
/// rbx, rbp and r12 to r15.
pub const CALLEE_SAVED: PRegSet = set(RegClass::Int, 0xf028);
pub const XMM: PRegSet = set(RegClass::Float, 0xffff);

/// k1 to k7. An instruction cannot be masked by k0.
fn masks(features: Features) -> PRegSet {
    match features.contains(Features::AVX512F) {
        true => const { set(RegClass::Vector, 0xfe) },
        false => PRegSet::empty(),
    }
}

pub fn call_clobbers(features: Features) -> PRegSet {
    VOLATILE | XMM | masks(features)
}

pub fn environment(features: Features, has_frame_pointer: bool) -> MachineEnv {
    let mut saved = CALLEE_SAVED;
    if has_frame_pointer {
        saved.remove(RBP);
    }
    MachineEnv {
        preferred_regs_by_class: [VOLATILE, XMM, masks(features)],
        non_preferred_regs_by_class: [saved, PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

/// How much of a register an instruction names. The first four index the tables of opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
    /// Selection also says this for a vector register whose width the opcode decides.
    Xmm,
    Ymm,
    Zmm,
    Mask,
}

impl Size {
    /// The size of an integer, or of a vector's lanes.
    #[inline]
    pub fn of(ty: Type) -> Size {
        match ty.scalar_bits() {
            ..=8 => Size::Byte,
            16 => Size::Word,
            32 => Size::Dword,
            _ => Size::Qword,
        }
    }

    /// The size in which to compute a `ty` when the bits above it do not matter. Writing less than
    /// 32 bits would depend on the register's old contents.
    #[inline]
    pub fn at_least_dword(ty: Type) -> Size {
        Size::of(ty).max(Size::Dword)
    }

    /// The register that holds a vector of `bits` bits.
    #[inline]
    pub fn of_vector(bits: u32) -> Size {
        match bits {
            ..=128 => Size::Xmm,
            129..=256 => Size::Ymm,
            _ => Size::Zmm,
        }
    }

    /// The part of a mask register in which to compute `lanes` lanes. Those above them are unspecified.
    pub fn of_mask(lanes: u32) -> Size {
        Size::of(Type::int(lanes)).max(Size::Word)
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Size::Ymm | Size::Zmm)
    }

    pub fn bytes(self) -> usize {
        1 << self as u32
    }

    #[inline]
    pub fn bits(self) -> u32 {
        8 << self as u32
    }

    #[inline]
    pub fn name(self, register: PReg) -> Register {
        let number = register.hw_enc() as u32;
        match self {
            // ah, ch, dh and bh lie between bl and spl.
            Size::Byte => Register::AL + number + if number < 4 { 0u32 } else { 4 },
            Size::Word => Register::AX + number,
            Size::Dword => Register::EAX + number,
            Size::Qword => Register::RAX + number,
            Size::Xmm => Register::XMM0 + number,
            Size::Ymm => Register::YMM0 + number,
            Size::Zmm => Register::ZMM0 + number,
            Size::Mask => Register::K0 + number,
        }
    }
}

/// The register that `register` is, or is a part of.
pub fn containing(register: Register) -> Option<PReg> {
    match register.full_register() {
        full if full.is_gpr64() => Some(general(full.number())),
        full if full.is_zmm() && full.number() < 16 => Some(xmm(full.number())),
        full if full.is_k() && full != Register::K0 => Some(mask(full.number())),
        _ => None,
    }
}

pub fn dwarf_number(register: PReg) -> u16 {
    let number = register.hw_enc();
    [0, 2, 1, 3, 7, 6, 4, 5]
        .get(number)
        .copied()
        .unwrap_or(number as u16)
}
