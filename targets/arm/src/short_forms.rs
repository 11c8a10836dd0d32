//! Which instructions would take two bytes if they had the right registers. This only guides the
//! renaming of registers: the instruction table has the last word.

use rcc_codegen::machine::ShortForm::{self, *};

use crate::inst::{Arg, Inst, SP};
use crate::mnemonic::Mnemonic::*;
use crate::selected::Selected;

const TIED: ShortForm = Tied { commutes: false };

fn short_if(fits: bool) -> ShortForm {
    if fits { Short } else { Never }
}

pub fn short_form(selected: &Selected) -> ShortForm {
    match selected {
        Selected::Plain(plain) => plain_form(&plain.inst),
        Selected::Word(value) => short_if(*value < 256 || *value > 0xffff),
        Selected::Address(_) | Selected::BranchIfZero(_) => Short,
        _ => Never,
    }
}

fn plain_form(inst: &Inst) -> ShortForm {
    use Arg::{Immediate, Indexed, Memory, Register};
    let access = |offset: i32, size: i32, count: i32| {
        short_if(offset % size == 0 && (0..count * size).contains(&offset))
    };
    match (inst.name, inst.args[1], inst.args[2]) {
        (Ldr | Str, Memory(base, offset, _), _) => {
            access(offset, 4, if base == SP { 256 } else { 32 })
        }
        (Ldrh | Strh, Memory(base, offset, _), _) if base != SP => access(offset, 2, 32),
        (Ldrb | Strb, Memory(base, offset, _), _) if base != SP => access(offset, 1, 32),
        (Ldr | Str | Ldrh | Strh | Ldrb | Strb | Ldrsh | Ldrsb, Indexed(_, _, 0), _) => Short,
        (Add, Register(SP), Immediate(offset)) => access(offset, 4, 256),
        (Add | Sub, _, Immediate(0..8)) | (Sub, _, Register(_)) | (Rsb, _, Immediate(0)) => Short,
        (Add | Sub, _, Immediate(8..256)) => TIED,
        (Add, _, Register(_)) => ShortOrTied,
        (Lsl | Lsr | Asr, _, Immediate(_)) => Short,
        (Lsl | Lsr | Asr | Ror | Bic | Sbc, _, Register(_)) => TIED,
        (And | Orr | Eor | Adc | Mul, _, Register(_)) => Tied { commutes: true },
        (Mov | Cmp, Immediate(0..256), _) => Short,
        (Tst | Cmn | Mvn | Uxtb | Uxth | Sxtb | Sxth | Rev | Rev16, Register(_), _) => Short,
        _ => Never,
    }
}
