//! The run-time functions that the Arm ABI names, which libgcc and compiler-rt both have. They take
//! floats in core registers, whatever the program's own convention.

use rcc_codegen::dag::Kind;
use rcc_codegen::target::Routine;
use rcc_ir::BinaryOp::*;
use rcc_ir::CastOp::*;
use rcc_ir::FloatPredicate::*;
use rcc_ir::{Convention, Type};

pub fn routine(kind: Kind, from: Type, to: Type) -> Option<Routine> {
    const F16: Type = Type::F16;
    const F32: Type = Type::F32;
    const F64: Type = Type::F64;
    const I32: Type = Type::I32;
    const I64: Type = Type::I64;
    let name = match (kind, from, to) {
        (Kind::Binary(SDiv), I32, _) => "__aeabi_idiv",
        (Kind::Binary(UDiv), I32, _) => "__aeabi_uidiv",
        (Kind::Binary(SRem), I32, _) => "__aeabi_idivmod",
        (Kind::Binary(URem), I32, _) => "__aeabi_uidivmod",
        (Kind::Binary(SDiv | SRem), I64, _) => "__aeabi_ldivmod",
        (Kind::Binary(UDiv | URem), I64, _) => "__aeabi_uldivmod",

        (Kind::Binary(FAdd), F32, _) => "__aeabi_fadd",
        (Kind::Binary(FSub), F32, _) => "__aeabi_fsub",
        (Kind::Binary(FMul), F32, _) => "__aeabi_fmul",
        (Kind::Binary(FDiv), F32, _) => "__aeabi_fdiv",
        (Kind::Binary(FAdd), F64, _) => "__aeabi_dadd",
        (Kind::Binary(FSub), F64, _) => "__aeabi_dsub",
        (Kind::Binary(FMul), F64, _) => "__aeabi_dmul",
        (Kind::Binary(FDiv), F64, _) => "__aeabi_ddiv",

        (Kind::FCmp(Oeq), F32, _) => "__aeabi_fcmpeq",
        (Kind::FCmp(Olt), F32, _) => "__aeabi_fcmplt",
        (Kind::FCmp(Ole), F32, _) => "__aeabi_fcmple",
        (Kind::FCmp(Oge), F32, _) => "__aeabi_fcmpge",
        (Kind::FCmp(Ogt), F32, _) => "__aeabi_fcmpgt",
        (Kind::FCmp(Uno), F32, _) => "__aeabi_fcmpun",
        (Kind::FCmp(Oeq), F64, _) => "__aeabi_dcmpeq",
        (Kind::FCmp(Olt), F64, _) => "__aeabi_dcmplt",
        (Kind::FCmp(Ole), F64, _) => "__aeabi_dcmple",
        (Kind::FCmp(Oge), F64, _) => "__aeabi_dcmpge",
        (Kind::FCmp(Ogt), F64, _) => "__aeabi_dcmpgt",
        (Kind::FCmp(Uno), F64, _) => "__aeabi_dcmpun",

        (Kind::Cast(FpToSi), F32, I32) => "__aeabi_f2iz",
        (Kind::Cast(FpToUi), F32, I32) => "__aeabi_f2uiz",
        (Kind::Cast(FpToSi), F32, I64) => "__aeabi_f2lz",
        (Kind::Cast(FpToUi), F32, I64) => "__aeabi_f2ulz",
        (Kind::Cast(FpToSi), F64, I32) => "__aeabi_d2iz",
        (Kind::Cast(FpToUi), F64, I32) => "__aeabi_d2uiz",
        (Kind::Cast(FpToSi), F64, I64) => "__aeabi_d2lz",
        (Kind::Cast(FpToUi), F64, I64) => "__aeabi_d2ulz",
        (Kind::Cast(SiToFp), I32, F32) => "__aeabi_i2f",
        (Kind::Cast(UiToFp), I32, F32) => "__aeabi_ui2f",
        (Kind::Cast(SiToFp), I64, F32) => "__aeabi_l2f",
        (Kind::Cast(UiToFp), I64, F32) => "__aeabi_ul2f",
        (Kind::Cast(SiToFp), I32, F64) => "__aeabi_i2d",
        (Kind::Cast(UiToFp), I32, F64) => "__aeabi_ui2d",
        (Kind::Cast(SiToFp), I64, F64) => "__aeabi_l2d",
        (Kind::Cast(UiToFp), I64, F64) => "__aeabi_ul2d",

        (Kind::Cast(FpExt), F32, F64) => "__aeabi_f2d",
        (Kind::Cast(FpTrunc), F64, F32) => "__aeabi_d2f",
        // libgcc has these two by no other name.
        (Kind::Cast(FpExt), F16, F32) => "__gnu_h2f_ieee",
        (Kind::Cast(FpTrunc), F32, F16) => "__gnu_f2h_ieee",
        _ => return None,
    };
    Some(Routine {
        name,
        convention: Convention::Aapcs,
        // The quotient comes first.
        skipped_results: usize::from(matches!(kind, Kind::Binary(SRem | URem))),
    })
}
