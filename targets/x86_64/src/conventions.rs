//! What sets the calling conventions apart: who preserves which registers.

use rcc_codegen::abi::CallStyle;
use rcc_ir::Convention;
use regalloc2::{PReg, PRegSet, RegClass};

use crate::features::Features;
use crate::registers::*;
use crate::system::System;

/// xmm6 to xmm15, whose low 128 bits Windows preserves.
pub const WINDOWS_VECTORS: PRegSet = set(RegClass::Float, 0xffc0);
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
        Convention::FastTls => but(RAX) & but(RDI),
        Convention::Win64 => CALLEE_SAVED.with(RSI).with(RDI) | vectors & WINDOWS_VECTORS,
        _ => CALLEE_SAVED,
    }
}

/// What a call may change, besides its results. No convention is trusted with vectors that have upper
/// halves to lose, and the unwinder restores only what the system's C preserves.
pub fn clobbered(style: CallStyle, features: Features, system: System) -> PRegSet {
    let usual = call_clobbers(features);
    match style.convention {
        Convention::Win64 if system.is_windows() => {
            let wide = features.contains(Features::AVX).then_some(WINDOWS_VECTORS);
            usual & preserved(style.convention, features).invert() | wide.unwrap_or_default()
        }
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
        Cold | PreserveMost | PreserveAll | FastTls => false,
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
