//! The pure integer intrinsics. A result of `None` is poison.

use std::cmp::{max_by, min_by};

use rcc_ir::Intrinsic::*;
use rcc_ir::{BinaryOp, Intrinsic, Op, WideInt};

use super::Datum;
use super::arithmetic::{exact, fits};

/// `bits` is the width of the result.
pub(super) fn pure(intrinsic: Intrinsic, operands: &[&WideInt], bits: u32) -> Option<WideInt> {
    let x = operands[0];
    let count = |count: u32| WideInt::new(bits, count.into());
    let from_bits = |source: &dyn Fn(u32) -> bool| {
        let set = (0..bits).filter(|&bit| source(bit));
        set.fold(count(0), |all, bit| all.or(&WideInt::single_bit(bits, bit)))
    };
    Some(match (intrinsic, &operands[1..]) {
        (Expect, _) => x.clone(),
        (Ctpop, []) => count(x.count_ones()),
        (Ctlz | Cttz, [is_poison]) if x.is_zero() && !is_poison.is_zero() => return None,
        (Ctlz, _) => count(x.leading_zeros()),
        (Cttz, _) => count(x.trailing_zeros()),
        (Abs, [is_poison]) if *x == WideInt::signed_min(bits) && !is_poison.is_zero() => {
            return None;
        }
        (Abs, _) => x.abs(),
        (BitReverse, []) => from_bits(&|bit| x.bit(bits - 1 - bit)),
        (Bswap, []) => from_bits(&|bit| x.bit(bits - 8 - bit / 8 * 8 + bit % 8)),
        (SMin, &[y]) => min_by(x, y, |a, b| a.cmp_signed(b)).clone(),
        (SMax, &[y]) => max_by(x, y, |a, b| a.cmp_signed(b)).clone(),
        (UMin, &[y]) => min_by(x, y, |a, b| a.cmp_unsigned(b)).clone(),
        (UMax, &[y]) => max_by(x, y, |a, b| a.cmp_unsigned(b)).clone(),
        (SCmp, [y]) => WideInt::signed(bits, x.cmp_signed(y) as i128),
        (UCmp, [y]) => WideInt::signed(bits, x.cmp_unsigned(y) as i128),
        (SAddSat, [y]) => saturated(BinaryOp::Add, x, y, true),
        (UAddSat, [y]) => saturated(BinaryOp::Add, x, y, false),
        (SSubSat, [y]) => saturated(BinaryOp::Sub, x, y, true),
        (USubSat, [y]) => saturated(BinaryOp::Sub, x, y, false),
        (Fshl | Fshr, [low, amount]) => {
            let amount = (amount.low_u128() % u128::from(bits)) as u32;
            let first = if intrinsic == Fshl {
                bits - amount
            } else {
                amount
            };
            let joined = |bit: u32| {
                bit.checked_sub(bits)
                    .map_or(low.bit(bit), |high| x.bit(high))
            };
            from_bits(&|bit| joined(first + bit))
        }
        _ => panic!("the interpreter does not know {intrinsic:?}"),
    })
}

/// The operation that a `vector.reduce` intrinsic applies from the first lane to the last.
pub(super) fn reduction_step(intrinsic: Intrinsic) -> Option<Op> {
    Some(match intrinsic {
        ReduceAdd => Op::Binary(BinaryOp::Add),
        ReduceMul => Op::Binary(BinaryOp::Mul),
        ReduceAnd => Op::Binary(BinaryOp::And),
        ReduceOr => Op::Binary(BinaryOp::Or),
        ReduceXor => Op::Binary(BinaryOp::Xor),
        ReduceFAdd => Op::Binary(BinaryOp::FAdd),
        ReduceFMul => Op::Binary(BinaryOp::FMul),
        ReduceSMin => Op::intrinsic(SMin),
        ReduceSMax => Op::intrinsic(SMax),
        ReduceUMin => Op::intrinsic(UMin),
        ReduceUMax => Op::intrinsic(UMax),
        ReduceFMax => Op::intrinsic(MaxNum),
        _ => return None,
    })
}

fn saturated(op: BinaryOp, left: &WideInt, right: &WideInt, signed: bool) -> WideInt {
    let (result, bits) = (exact(op, left, right, signed), left.bits());
    match (signed, result.is_negative()) {
        _ if fits(&result, bits, signed) => result.resize(bits),
        (true, true) => WideInt::signed_min(bits),
        (true, false) => WideInt::signed_max(bits),
        (false, true) => WideInt::zero(bits),
        (false, false) => WideInt::all_ones(bits),
    }
}

pub(super) fn with_overflow(intrinsic: Intrinsic, operands: &[Datum]) -> Datum {
    let op = match intrinsic {
        SAddOverflow | UAddOverflow => BinaryOp::Add,
        SSubOverflow | USubOverflow => BinaryOp::Sub,
        SMulOverflow | UMulOverflow => BinaryOp::Mul,
        _ => panic!("the interpreter does not know {intrinsic:?}"),
    };
    let [Datum::Bits(left), Datum::Bits(right)] = operands else {
        return Datum::List(vec![Datum::Poison; 2]);
    };
    let signed = matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
    let (result, bits) = (exact(op, left, right, signed), left.bits());
    let overflows = Datum::int(1, (!fits(&result, bits, signed)).into());
    Datum::List(vec![Datum::Bits(result.resize(bits)), overflows])
}
