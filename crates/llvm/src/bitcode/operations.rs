//! The numbers of operations, flags, orderings and conventions.

use rcc_ir::*;

use super::unknown;

fn numbered<T: Copy>(table: &[T], code: u64, what: &str) -> Result<T> {
    let found = usize::try_from(code).ok().and_then(|at| table.get(at));
    found.copied().ok_or_else(|| unknown(what, code))
}

pub fn cast(code: u64) -> Result<CastOp> {
    use CastOp::*;
    // The last is `ptrtoaddr`.
    #[rustfmt::skip]
    const CASTS: [CastOp; 14] = [
        Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr,
        Bitcast, AddrSpaceCast, PtrToInt,
    ];
    numbered(&CASTS, code, "cast")
}

/// Floats share their numbers with integers.
pub fn binary(code: u64, ty: Type) -> Result<BinaryOp> {
    use BinaryOp::*;
    let op = numbered(&BinaryOp::ALL[..FAdd as usize], code, "binary operation")?;
    Ok(match op {
        _ if !ty.has_floats() => op,
        Add => FAdd,
        Sub => FSub,
        Mul => FMul,
        SDiv => FDiv,
        SRem => FRem,
        _ => op,
    })
}

pub fn comparison(code: u64) -> Result<Op> {
    use IntPredicate::*;
    const INTEGER: [IntPredicate; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
    match code.checked_sub(32) {
        Some(code) => numbered(&INTEGER, code, "predicate").map(Op::ICmp),
        None => numbered(FloatPredicate::ALL, code, "predicate").map(Op::FCmp),
    }
}

pub fn atomic_update(code: u64) -> Result<RmwOp> {
    use RmwOp::*;
    const UPDATES: [RmwOp; 21] = [
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap,
        UDecWrap, USubCond, USubSat, FMaximum, FMinimum,
    ];
    numbered(&UPDATES, code, "atomic operation")
}

pub fn ordering(code: u64) -> Result<AtomicOrdering> {
    numbered(AtomicOrdering::ALL, code, "atomic ordering")
}

pub fn sync_scope(code: u64) -> SyncScope {
    match code {
        0 => SyncScope::SingleThread,
        _ => SyncScope::System,
    }
}

/// One more than the logarithm, or zero for none.
#[inline]
pub fn alignment(code: u64) -> Result<Option<Align>> {
    match code {
        0 => Ok(None),
        1..=33 => Ok(Align::new(1 << (code - 1))),
        _ => Err(unknown("alignment", code)),
    }
}

pub fn convention(code: u64) -> Result<Convention> {
    Ok(match code {
        0 => Convention::C,
        8 => Convention::Fast,
        9 => Convention::Cold,
        14 => Convention::PreserveMost,
        15 => Convention::PreserveAll,
        17 => Convention::FastTls,
        18 => Convention::Tail,
        21 => Convention::PreserveNone,
        67 => Convention::Aapcs,
        68 => Convention::AapcsVfp,
        78 => Convention::SysV64,
        79 => Convention::Win64,
        _ => {
            let what = format_args!("the calling convention 'cc{code}'");
            return Err(Error::unsupported(what));
        }
    })
}

/// The flags that `bits` stand for on `op`.
#[inline]
pub fn flags(op: Op, bits: u64) -> Flags {
    use {BinaryOp::*, CastOp::*};
    match op {
        _ if bits == 0 => Flags::empty(),
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(Trunc) => {
            chosen(&[Flags::NUW, Flags::NSW], bits)
        }
        Op::Binary(UDiv | SDiv | LShr | AShr) => chosen(&[Flags::EXACT], bits),
        Op::Binary(Or) => chosen(&[Flags::DISJOINT], bits),
        Op::Cast(ZExt | UiToFp) => chosen(&[Flags::NNEG], bits),
        Op::ICmp(_) => chosen(&[Flags::SAMESIGN], bits),
        _ => fast_math(bits),
    }
}

#[inline]
pub fn address_flags(bits: u64) -> Flags {
    chosen(&[Flags::INBOUNDS, Flags::empty(), Flags::NUW], bits)
}

pub fn fast_math(bits: u64) -> Flags {
    #[rustfmt::skip]
    const FLAGS: [Flags; 8] = [
        Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN,
        Flags::REASSOC,
    ];
    chosen(&FLAGS, bits)
}

#[inline]
fn chosen(flags: &[Flags], bits: u64) -> Flags {
    let numbered = flags.iter().enumerate();
    (numbered
        .filter(|(bit, _)| bits >> bit & 1 == 1)
        .map(|x| *x.1))
    .collect()
}
