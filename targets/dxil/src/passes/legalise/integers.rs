//! Spells out the integer intrinsics that DXIL lacks, at any width, and arithmetic on `i1`.

use rcc_ir::IntPredicate::*;
use rcc_ir::*;

use crate::bits;
use crate::emit::{Emitter, Values};
use crate::shader::{has_16_bits, is_legal};

pub fn expand(e: &Emitter, inst: Value) -> Result<Option<Value>> {
    let operands: Values = e.operands(inst).iter().map(|&x| e.defined(x)).collect();
    let Some(ty) = operands.first().map(|&x| e.ty(x)).filter(|ty| ty.is_int()) else {
        return Ok(None);
    };
    match e.op(inst) {
        Op::Intrinsic(intrinsic, _) => call(e, intrinsic, e.ty(inst), &operands),
        Op::Cast(CastOp::Trunc) if e.ty(inst) == Type::I1 => {
            Ok(Some(e.icmp(Ne, e.and(operands[0], 1), 0)))
        }
        op if ty == Type::I1 => Ok(on_truths(e, op, &operands)),
        _ => Ok(None),
    }
}

/// A device's truth values have only the logical operations.
fn on_truths(e: &Emitter, op: Op, operands: &[Value]) -> Option<Value> {
    use BinaryOp::*;
    let &[x, y] = operands else {
        return None;
    };
    Some(match op {
        Op::Binary(Add | Sub) | Op::ICmp(Ne) => e.xor(x, y),
        Op::Binary(Mul) => e.and(x, y),
        Op::Binary(Shl | LShr | AShr | UDiv | SDiv) => x,
        Op::Binary(URem | SRem) => e.zero(Type::I1),
        Op::ICmp(predicate) => e.icmp(
            predicate,
            e.resize_signed(x, Type::I32),
            e.resize_signed(y, Type::I32),
        ),
        _ => return None,
    })
}

fn call(
    e: &Emitter,
    intrinsic: Intrinsic,
    result: Type,
    arguments: &[Value],
) -> Result<Option<Value>> {
    use Intrinsic::*;
    let (x, y) = (arguments[0], arguments[arguments.len().min(2) - 1]);
    let (ty, bits) = (e.ty(x), e.ty(x).bits());
    let has_operations = ty != Type::I1 && is_legal(ty, has_16_bits(e.module));
    let pick = |predicate| e.select(e.icmp(predicate, x, y), x, y);
    Ok(Some(match intrinsic {
        SMin | SMax | UMin | UMax if has_operations => return Ok(None),
        Ctpop | BitReverse if bits == 32 => return Ok(None),
        SMin => pick(Slt),
        SMax => pick(Sgt),
        UMin => pick(Ult),
        UMax => pick(Ugt),
        Abs => e.intrinsic(SMax, &[x, e.neg(x)]),
        Ctpop => {
            let counts = words(e, x, 0)?
                .into_iter()
                .map(|word| e.intrinsic(Ctpop, &[word]));
            e.resize(counts.fold(e.word(0), |sum, count| e.add(sum, count)), ty)
        }
        BitReverse => {
            let words = top_aligned_words(e, x)?.into_iter().rev();
            let reversed: Values = words.map(|word| e.intrinsic(BitReverse, &[word])).collect();
            bits::extract(e, &reversed, 0, ty)?
        }
        Ctlz => {
            let words: Values = top_aligned_words(e, x)?.into_iter().rev().collect();
            count_zeros(e, "firstbituhigh", &words, ty, y)?
        }
        Cttz => count_zeros(e, "firstbitlow", &words(e, x, 0)?, ty, y)?,
        Bswap => swap_bytes(e, x),
        Fshl | Fshr => funnel_shift(e, intrinsic == Fshl, [x, y], arguments[2]),
        SCmp | UCmp => {
            let orders = if intrinsic == SCmp {
                [Sgt, Slt]
            } else {
                [Ugt, Ult]
            };
            let [above, below] = orders.map(|order| e.resize(e.icmp(order, x, y), result));
            e.sub(above, below)
        }
        USubSat => e.sub(e.intrinsic(UMax, &[x, y]), y),
        UAddSat | UShlSat => {
            let (value, overflows) = checked(e, intrinsic, x, y)?;
            e.select(overflows, e.int(ty, -1), value)
        }
        SAddSat | SSubSat | SShlSat => {
            let (value, overflows) = checked(e, intrinsic, x, y)?;
            let limit = e.xor(e.ashr(x, i64::from(bits) - 1), e.lshr(e.int(ty, -1), 1));
            e.select(overflows, limit, value)
        }
        SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow => {
            let (value, overflows) = checked(e, intrinsic, x, y)?;
            e.assemble(result, &[value, overflows])
        }
        _ => return Ok(None),
    }))
}

/// The lowest first, from bit number `start` on.
fn words(e: &Emitter, value: Value, start: i64) -> Result<Values> {
    let starts = (start..e.ty(value).bits().into()).step_by(32);
    starts
        .map(|start| bits::extract(e, &[value], start, Type::I32))
        .collect()
}

/// With zeros below the value, so that its top bit is that of the last word.
fn top_aligned_words(e: &Emitter, value: Value) -> Result<Values> {
    let bits = e.ty(value).bits();
    words(e, value, -i64::from(bits.next_multiple_of(32) - bits))
}

/// `search` gives -1 for a word of zeros, which then loses every comparison.
fn count_zeros(
    e: &Emitter,
    search: &str,
    words: &[Value],
    ty: Type,
    is_never_zero: Value,
) -> Result<Value> {
    let mut count = (e.as_signed(is_never_zero) == Some(0)).then(|| e.word(ty.bits()));
    for (passed, &word) in (0..).step_by(32).zip(words) {
        let found = e.or(e.dx(search, Type::I32, &[word])?, passed as i64);
        count = Some(count.map_or(found, |count| e.intrinsic(Intrinsic::UMin, &[count, found])));
    }
    Ok(e.resize(count.unwrap_or(e.word(0)), ty))
}

fn swap_bytes(e: &Emitter, value: Value) -> Value {
    let ty = e.ty(value);
    let last = i64::from(ty.bits()) - 8;
    (0..=last).step_by(8).fold(e.zero(ty), |result, from| {
        let to = last - from;
        let moved = if to > from {
            e.shl(value, to - from)
        } else {
            e.lshr(value, from - to)
        };
        let is_alone = from == 0 || to == 0;
        e.or(
            result,
            if is_alone {
                moved
            } else {
                e.and(moved, e.shl(e.int(ty, 255), to))
            },
        )
    })
}

fn funnel_shift(e: &Emitter, is_left: bool, [high, low]: [Value; 2], count: Value) -> Value {
    let bits = i64::from(e.ty(high).bits());
    let (near, far) = if is_left { (high, low) } else { (low, high) };
    let (towards, away) = match is_left {
        true => (BinaryOp::Shl, BinaryOp::LShr),
        false => (BinaryOp::LShr, BinaryOp::Shl),
    };
    let count = match bits {
        1 => return near,
        _ if bits.count_ones() == 1 => e.and(count, bits - 1),
        _ => e.binary(BinaryOp::URem, count, bits),
    };
    let entering = match e.as_signed(count) {
        Some(0) => return near,
        Some(count) => e.binary(away, far, bits - count),
        // Two steps, since one of the whole width would be poison.
        None => e.binary(
            away,
            e.binary(away, far, 1),
            e.sub(e.int(e.ty(high), bits - 1), count),
        ),
    };
    e.or(e.binary(towards, near, count), entering)
}

/// The wrapped result of an operation that saturates or reports overflow, and whether it overflows.
fn checked(e: &Emitter, intrinsic: Intrinsic, x: Value, y: Value) -> Result<(Value, Value)> {
    use Intrinsic::*;
    let value = match intrinsic {
        UAddSat | SAddSat | UAddOverflow | SAddOverflow => e.add(x, y),
        SSubSat | USubOverflow | SSubOverflow => e.sub(x, y),
        UShlSat | SShlSat => e.shl(x, y),
        _ => e.mul(x, y),
    };
    let overflows = match intrinsic {
        UAddSat | UAddOverflow => e.icmp(Ult, value, x),
        USubOverflow => e.icmp(Ult, x, y),
        SAddSat | SAddOverflow => e.xor(e.icmp(Slt, value, x), e.icmp(Slt, y, 0)),
        SSubSat | SSubOverflow => e.xor(e.icmp(Slt, value, x), e.icmp(Sgt, y, 0)),
        UShlSat => e.icmp(Ne, e.lshr(value, y), x),
        SShlSat => e.icmp(Ne, e.ashr(value, y), x),
        _ => {
            let double = Type::int(2 * super::wide::checked_width(e.ty(x))?);
            let extension = if intrinsic == SMulOverflow {
                CastOp::SExt
            } else {
                CastOp::ZExt
            };
            let [x, y, value] = [x, y, value].map(|x| e.cast(extension, x, double));
            e.icmp(Ne, e.mul(x, y), value)
        }
    };
    Ok((value, overflows))
}
