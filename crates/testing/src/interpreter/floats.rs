//! `float` and `double` in the host's arithmetic, without fast-math flags.
//!
//! A `float` operation is done in `double` and rounded again, which for these gives the same.

use rcc_ir::*;

fn decode(bits: &WideInt) -> f64 {
    match bits.bits() {
        32 => f32::from_bits(bits.word(0) as u32).into(),
        64 => f64::from_bits(bits.word(0)),
        width => panic!("the interpreter knows no float of {width} bits"),
    }
}

fn encode(value: f64, width: u32) -> WideInt {
    match width {
        32 => WideInt::new(32, (value as f32).to_bits().into()),
        _ => WideInt::new(64, value.to_bits().into()),
    }
}

pub(super) fn is_nan(bits: &WideInt) -> bool {
    decode(bits).is_nan()
}

/// `width` is that of the result. `None` is poison.
pub(super) fn operation(op: Op, operands: &[&WideInt], width: u32) -> Option<WideInt> {
    let float = |index: usize| decode(operands[index]);
    let result = match op {
        Op::Binary(BinaryOp::FAdd) => float(0) + float(1),
        Op::Binary(BinaryOp::FSub) => float(0) - float(1),
        Op::Binary(BinaryOp::FMul) => float(0) * float(1),
        Op::Binary(BinaryOp::FDiv) => float(0) / float(1),
        Op::FNeg => -float(0),
        Op::Intrinsic(Intrinsic::Fabs, _) => float(0).abs(),
        Op::Intrinsic(Intrinsic::MaxNum, _) => float(0).max(float(1)),
        Op::Intrinsic(Intrinsic::CopySign, _) => float(0).copysign(float(1)),
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => float(0),
        Op::Cast(op @ (CastOp::SiToFp | CastOp::UiToFp)) => {
            let whole = super::arithmetic::extended(operands[0], 128, op == CastOp::SiToFp);
            let whole = whole.low_u128() as i128;
            if width == 32 {
                (whole as f32).into()
            } else {
                whole as f64
            }
        }
        Op::Cast(op @ (CastOp::FpToSi | CastOp::FpToUi)) => {
            let whole = WideInt::signed(128, float(0) as i128);
            let fits = super::arithmetic::fits(&whole, width, op == CastOp::FpToSi);
            return (fits && !float(0).is_nan()).then(|| whole.resize(width));
        }
        Op::FCmp(predicate) => {
            let holds = predicate.accepts(float(0).partial_cmp(&float(1)));
            return Some(WideInt::new(1, holds.into()));
        }
        _ => panic!("the interpreter does not know {op:?}"),
    };
    Some(encode(result, width))
}
