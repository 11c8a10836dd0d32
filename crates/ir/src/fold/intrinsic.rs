//! Calls of pure intrinsics.

use smallvec::SmallVec;

use super::{bits, float, int, is_poison, lane_by_lane, or_poison};
use crate::Intrinsic::*;
use crate::*;

pub(super) fn call(
    module: &Module,
    which: Intrinsic,
    ty: Type,
    args: &[Constant],
) -> Option<Constant> {
    let types = &module.types;
    if which.info().effects != Effects::Pure || args.is_empty() {
        return None;
    }
    if let Some(step) = which.reduction_step() {
        return reduce(module, step, ty, args);
    }
    match which {
        Expect | ExpectWithProbability | ArithmeticFence => Some(args[0].clone()),
        Target(_) => None,
        ActiveLaneMask => {
            let (first, count) = (bits(&args[0])?.to_u64()?, bits(&args[1])?.to_u64()?);
            let is_active = |lane: u32| u64::from(lane) < count.saturating_sub(first);
            let lanes = (0..ty.lanes()).map(|lane| Constant::int(Type::I1, is_active(lane).into()));
            Some(Constant::aggregate(ty, lanes.collect()))
        }
        IsConstant => is_manifest(&args[0]).then(|| Constant::int(ty, 1)),
        _ if ty.is_composite() => {
            let field = |(index, (ty, _))| {
                lane_by_lane(types, ty, args, |ty, lane| scalar(which, index, ty, lane))
            };
            let fields = types.members(ty).enumerate().map(field);
            Some(Constant::aggregate(ty, fields.collect::<Option<_>>()?))
        }
        _ => lane_by_lane(types, ty, args, |ty, lane| scalar(which, 0, ty, lane)),
    }
}

/// Whether a constant's value is known before linking.
fn is_manifest(constant: &Constant) -> bool {
    let mut manifest = true;
    constant.for_each_global(&mut |_| manifest = false);
    manifest
}

fn reduce(module: &Module, step: Op, ty: Type, args: &[Constant]) -> Option<Constant> {
    let (vector, start) = args.split_last()?;
    let lanes = (0..vector.ty.lanes()).map(|lane| vector.member(&module.types, lane.into()));
    let mut terms = start.iter().cloned().map(Some).chain(lanes);
    let first = terms.next()??;
    terms.try_fold(first, |total, term| {
        super::operation(module, step, ty, &[total, term?])
    })
}

/// One lane of result number `field`.
fn scalar(which: Intrinsic, field: usize, ty: Type, args: &[Constant]) -> Option<Constant> {
    let values: SmallVec<[WideInt; 3]> = args.iter().map(bits).collect::<Option<_>>()?;
    if args.iter().any(is_poison) {
        return Some(Constant::poison(ty));
    }
    let result = match args[0].ty.float_kind() {
        Some(kind) => Some(of_floats(which, field, kind, ty.scalar_bits(), &values)?),
        None => of_ints(which, field, ty.scalar_bits(), &values)?,
    };
    Some(or_poison(ty, result))
}

fn of_floats(
    which: Intrinsic,
    field: usize,
    kind: FloatKind,
    width: u32,
    args: &[WideInt],
) -> Option<WideInt> {
    let round_to_int = |mode| {
        let rounded = float::intrinsic(kind, mode, args)?;
        float::to_int(kind, &rounded, width, true).ok()
    };
    match which {
        FpToSiSat | FpToUiSat if width <= 128 => {
            let result = float::to_int(kind, &args[0], width, which == FpToSiSat);
            Some(result.unwrap_or_else(|saturated| saturated))
        }
        LRound | LLRound if width <= 128 => round_to_int(Round),
        LRint | LLRint if width <= 128 => round_to_int(RoundEven),
        IsFpClass => {
            let is_wanted = args[1].bit(float::class(kind, &args[0]));
            Some(WideInt::new(1, is_wanted.into()))
        }
        Frexp if field == 0 => Some(float::frexp(kind, &args[0])?.0),
        Frexp => Some(WideInt::signed(
            width,
            float::frexp(kind, &args[0])?.1.into(),
        )),
        Modf if field == 1 => float::intrinsic(kind, Trunc, args),
        Modf => {
            float::frexp(kind, &args[0])?;
            let whole = float::intrinsic(kind, Trunc, args)?;
            let fraction = float::binary(kind, BinaryOp::FSub, &args[0], &whole);
            float::intrinsic(kind, CopySign, &[fraction, args[0].clone()])
        }
        SinCos => float::intrinsic(kind, [Sin, Cos][field], args),
        _ => float::intrinsic(kind, which, args),
    }
}

/// `Some(None)` is poison.
fn of_ints(
    which: Intrinsic,
    field: usize,
    width: u32,
    args: &[WideInt],
) -> Option<Option<WideInt>> {
    let x = &args[0];
    let count = |count: u32| WideInt::new(width, count.into());
    let pick = |predicate| args[usize::from(!int::compare(predicate, x, &args[1]))].clone();
    Some(Some(match which {
        Ctpop => count(x.count_ones()),
        Ctlz | Cttz if x.is_zero() && !args[1].is_zero() => return Some(None),
        Ctlz => count(x.leading_zeros()),
        Cttz => count(x.trailing_zeros()),
        Abs => x.abs(),
        Bswap | BitReverse => reverse(x, which == BitReverse),
        SMin => pick(IntPredicate::Slt),
        SMax => pick(IntPredicate::Sgt),
        UMin => pick(IntPredicate::Ult),
        UMax => pick(IntPredicate::Ugt),
        SCmp => WideInt::signed(width, x.cmp_signed(&args[1]) as i128),
        UCmp => WideInt::signed(width, x.cmp_unsigned(&args[1]) as i128),
        Fshl | Fshr => {
            let amount = args[2].resize(width + 1);
            let modulus = WideInt::new(width + 1, width.into());
            let amount = amount.div_rem(&modulus)?.1.word(0) as u32;
            let left = if which == Fshl {
                amount
            } else {
                width - amount
            };
            x.shl(left).or(&args[1].lshr(width - left))
        }
        _ => return checked_arithmetic(which, field, args),
    }))
}

fn reverse(value: &WideInt, bits_too: bool) -> WideInt {
    let mut bytes: Vec<u8> = value.le_bytes().collect();
    bytes.reverse();
    if bits_too {
        bytes.iter_mut().for_each(|x| *x = x.reverse_bits());
    }
    let padded = 8 * bytes.len() as u32;
    let reversed = WideInt::from_le_bytes(padded, &bytes);
    reversed.lshr(padded - value.bits()).resize(value.bits())
}

/// Overflowing, saturating and fixed-point arithmetic, worked out exactly at twice the width.
fn checked_arithmetic(which: Intrinsic, field: usize, args: &[WideInt]) -> Option<Option<WideInt>> {
    let width = args[0].bits();
    let signed = matches!(which, SAddOverflow | SSubOverflow | SMulOverflow)
        || matches!(which, SAddSat | SSubSat | SShlSat | SMulFix | SMulFixSat);
    let widen = |value: &WideInt| match signed {
        true => value.resize_signed(2 * width + 1),
        false => value.resize(2 * width + 1),
    };
    let (x, y) = (widen(&args[0]), widen(args.get(1)?));
    let exact = match which {
        SAddOverflow | UAddOverflow | SAddSat | UAddSat => x.add(&y),
        SSubOverflow | USubOverflow | SSubSat | USubSat => x.sub(&y),
        SMulOverflow | UMulOverflow => x.mul(&y),
        SMulFix | UMulFix | SMulFixSat | UMulFixSat => x.mul(&y).ashr(args[2].word(0) as u32),
        SShlSat | UShlSat => match int::shift_amount(&args[1]) {
            Some(amount) => x.shl(amount),
            None => return Some(None),
        },
        _ => return None,
    };
    let wrapped = exact.resize(width);
    let overflows = widen(&wrapped) != exact;
    let saturates = matches!(which, SAddSat | UAddSat | SSubSat | USubSat)
        || matches!(which, SShlSat | UShlSat | SMulFixSat | UMulFixSat);
    Some(Some(match (signed, exact.is_negative()) {
        _ if field == 1 => WideInt::new(1, overflows.into()),
        _ if !(saturates && overflows) => wrapped,
        (true, true) => WideInt::signed_min(width),
        (true, false) => WideInt::signed_max(width),
        (false, true) => WideInt::zero(width),
        (false, false) => WideInt::all_ones(width),
    }))
}
