//! Turns a vector instruction, as selection wrote it for SSE, into the AVX one for the current width.

use iced_x86::Code;
use regalloc2::{Operand, OperandConstraint, VReg};

use super::Lower;
use super::operands::{Arg, Args};
use crate::encodings::{Demand, index_size, register_size};
use crate::inst::Address;
use crate::registers::Size;

impl Lower<'_, '_> {
    /// Selects what `emit` says for vectors of `bits` bits.
    pub(super) fn at_width<R>(&mut self, bits: u32, emit: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.width, Size::of_vector(bits));
        let result = emit(self);
        self.width = outer;
        result
    }

    /// Notes that all of a register of this size matters.
    pub(super) fn note_size(&mut self, register: VReg, size: Size) {
        if size.is_wide() {
            self.note_wide(register, size.bytes() as u32);
        }
    }

    /// `None` for an instruction that AVX does not change.
    pub(super) fn with_avx(&mut self, code: Code, args: &[Arg]) -> Option<(Code, Args)> {
        let is_vector = |arg: &Arg| match arg {
            // What must be in a spill slot is an `x86_fp80`.
            Arg::Operand(operand, Size::Xmm) => operand.constraint() != OperandConstraint::Stack,
            _ => matches!(arg, Arg::Tied(_, _, Size::Xmm)),
        };
        args.iter().any(is_vector).then_some(())?;
        let demand = Demand {
            bits: self.width.bits(),
            evex: args
                .iter()
                .any(|arg| !arg.has_place() && !matches!(arg, Arg::Hidden(_))),
            memory: args
                .iter()
                .any(|arg| matches!(arg, Arg::Memory(_) | Arg::Scattered(..))),
        };
        let Some(code) = self.target.features.encode_as(code, demand) else {
            // The encoder reports this, where the narrow instruction would be wrong in silence.
            return self.width.is_wide().then(|| (Code::INVALID, Args::new()));
        };
        let (kinds, mut args) = (code.op_code().op_kinds(), Args::from_slice(args));
        if let Arg::Tied(result, input, size) = args[0]
            && kinds.len() > args.iter().filter(|arg| arg.has_place()).count()
        {
            args[0] = Arg::Operand(Operand::reg_use(input), size);
            args.insert(0, Arg::Operand(Operand::reg_def(result), size));
        }
        for (arg, &kind) in args.iter_mut().filter(|arg| arg.has_place()).zip(kinds) {
            let (register, size) = match arg {
                Arg::Operand(operand, size @ Size::Xmm) => (operand.vreg(), size),
                Arg::Tied(_, input, size @ Size::Xmm) => (*input, size),
                Arg::Scattered(
                    Address {
                        index: Some(index), ..
                    },
                    size,
                ) => (*index, size),
                _ => continue,
            };
            *size = register_size(kind)
                .or(index_size(kind))
                .unwrap_or(Size::Xmm);
            self.note_size(register, *size);
        }
        Some((code, args))
    }
}
