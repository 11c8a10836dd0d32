//! Vector operations that the processor lacks, said in those that it has.

use rcc_codegen::dag::{Dag, Kind, Node, int_like};
use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{IntPredicate, Intrinsic, Type, WideInt};

use crate::features::Features;
use crate::opcodes::{PSADBW, PSHUFB};
use crate::operation::instruction;
use crate::shuffle;

/// `None` leaves the operation to the general expansion.
pub fn lower(
    features: Features,
    dag: &mut Dag,
    kind: Kind,
    ty: Type,
    operands: &[Node],
) -> Option<Node> {
    use Intrinsic::*;
    let has = |intrinsic| features.has_lanewise(Kind::Intrinsic(intrinsic), ty);
    let has_lookup = features.has_vector(PSHUFB, ty.bits());
    Some(match (kind, operands) {
        (Kind::Shuffle(mask), _) => {
            let mask = dag.mask(mask).to_vec();
            let whole = shuffle::lower(dag, features, operands, &mask);
            whole.or_else(|| (ty.bits() > 128).then(|| dag.split(kind, ty, operands)))?
        }
        (Kind::ICmp(predicate), &[left, right]) => compare(features, dag, predicate, left, right),
        (Kind::Binary(Mul), &[left, right]) if let Some((count, op)) = near_power(dag, right) => {
            let shifted = dag.binary_int(Shl, left, count);
            dag.binary(op, shifted, left)
        }
        (Kind::Binary(Mul), &[left, right]) => multiply_bytes(dag, left, right),
        (Kind::Binary(op), &[value, counts]) => shift(dag, op, value, counts),
        (Kind::Intrinsic(Round), &[value]) => round(dag, value),
        (Kind::Intrinsic(Ctpop), &[value]) if has_lookup => count_ones(dag, value),
        (Kind::Intrinsic(Bswap), &[value]) if has_lookup => {
            let (bytes, last) = (
                dag.bitcast(value, Type::I8.vector(ty.bits() / 8)),
                ty.scalar_bits() as i32 / 8 - 1,
            );
            let swapped = dag.shuffle(
                bytes,
                bytes,
                (0..ty.bits() as i32 / 8).map(|byte| byte ^ last),
            );
            dag.bitcast(swapped, ty)
        }
        (Kind::Intrinsic(Abs), &[value, _]) if has(SMax) || has(UMin) => {
            let negated = dag.negate(value);
            dag.intrinsic(if has(SMax) { SMax } else { UMin }, &[value, negated])
        }
        (Kind::Intrinsic(USubSat), &[left, right]) if has(UMax) => {
            let greater = dag.intrinsic(UMax, &[left, right]);
            dag.binary(Sub, greater, right)
        }
        (Kind::Intrinsic(UAddSat), &[left, right]) if has(UMin) => {
            let room = dag.not(right);
            let fitting = dag.intrinsic(UMin, &[left, room]);
            dag.binary(Add, fitting, right)
        }
        (Kind::Intrinsic(which @ (UMin | UMax)), &[left, right]) if has(USubSat) => {
            let excess = dag.intrinsic(USubSat, &[left, right]);
            if which == UMin {
                dag.binary(Sub, left, excess)
            } else {
                dag.binary(Add, right, excess)
            }
        }
        _ => return None,
    })
}

/// Without mask registers there are only equality and signed "greater".
fn compare(
    features: Features,
    dag: &mut Dag,
    predicate: IntPredicate,
    left: Node,
    right: Node,
) -> Node {
    use IntPredicate::*;
    let ty = dag.ty(left);
    let test =
        |dag: &mut Dag, predicate, left, right| dag.node(Kind::ICmp(predicate), ty, &[left, right]);
    let has_unsigned = features.has_lanewise(Kind::Intrinsic(Intrinsic::UMin), ty);
    match predicate {
        Slt => test(dag, Sgt, right, left),
        Ule | Uge if has_unsigned => {
            let bound = dag.intrinsic(
                if predicate == Ule {
                    Intrinsic::UMin
                } else {
                    Intrinsic::UMax
                },
                &[left, right],
            );
            test(dag, Eq, bound, left)
        }
        Ult | Ugt if !has_unsigned => {
            let sign = WideInt::signed_min(ty.scalar_bits());
            let [left, right] = [left, right].map(|side| dag.binary_wide(Xor, side, sign.clone()));
            test(dag, predicate.signed(), left, right)
        }
        _ => {
            let opposite = test(dag, predicate.inverse(), left, right);
            dag.not(opposite)
        }
    }
}

/// Multiplies words twice: for their low bytes, and for their high ones.
fn multiply_bytes(dag: &mut Dag, left: Node, right: Node) -> Node {
    let ty = dag.ty(left);
    let [left, right] =
        [left, right].map(|side| dag.bitcast(side, Type::I16.vector(ty.lanes() / 2)));
    let low = dag.binary(Mul, left, right);
    let (lowered, upper) = (
        dag.binary_int(LShr, left, 8),
        dag.binary_int(And, right, 0xff00),
    );
    let (even, odd) = (
        dag.binary_int(And, low, 0xff),
        dag.binary(Mul, lowered, upper),
    );
    let both = dag.binary(Or, even, odd);
    dag.bitcast(both, ty)
}

/// A shift of each lane by its own count.
fn shift(dag: &mut Dag, op: BinaryOp, value: Node, counts: Node) -> Node {
    let (ty, bits) = (dag.ty(value), dag.ty(value).scalar_bits());
    if op == Shl && dag.is_constant_vector(counts) {
        let one = dag.int(ty, 1);
        let factors = dag.binary(Shl, one, counts);
        return dag.binary(Mul, value, factors);
    }
    if bits == 64 {
        // Only the arithmetic shift is missing: zeros come in, and the sign is extended over them.
        let sign = dag.constant(ty, WideInt::signed_min(bits));
        let [shifted, sign] = [value, sign].map(|part| dag.binary(LShr, part, counts));
        return dag.negate_if(sign, shifted);
    }
    (0..bits.ilog2()).fold(value, |value, bit| {
        let (step, shifted) = (
            dag.binary_int(And, counts, 1 << bit),
            dag.binary_int(op, value, 1 << bit),
        );
        let is_clear = dag.icmp_int(IntPredicate::Eq, step, 0);
        dag.select(is_clear, value, shifted)
    })
}

/// Halves round away from zero. Adding a half itself would also carry the number just below it.
fn round(dag: &mut Dag, value: Node) -> Node {
    let ty = dag.ty(value);
    let half = if ty.scalar() == Type::F32 {
        0.5f32.to_bits().into()
    } else {
        0.5f64.to_bits()
    };
    let nearly_half = dag.constant(ty, WideInt::new(ty.scalar_bits(), (half - 1).into()));
    let outwards = dag.intrinsic(Intrinsic::CopySign, &[nearly_half, value]);
    let biased = dag.binary(FAdd, value, outwards);
    dag.intrinsic(Intrinsic::Trunc, &[biased])
}

/// Looks each nibble up in a table, and adds the counts of the bytes.
fn count_ones(dag: &mut Dag, value: Node) -> Node {
    let ty = int_like(dag.ty(value));
    let bytes = Type::I8.vector(ty.bits() / 8);
    let (value, table) = (
        dag.bitcast(value, bytes),
        dag.int_lanes(bytes, |lane| (lane % 16).count_ones().into()),
    );
    let nibbles = [
        dag.binary_int(And, value, 15),
        dag.binary_int(LShr, value, 4),
    ];
    let [low, high] = nibbles.map(|nibble| instruction(dag, PSHUFB, bytes, &[table, nibble], None));
    let counts = dag.binary(Add, low, high);
    if ty.scalar() == Type::I64 {
        let zero = dag.int(bytes, 0);
        return instruction(dag, PSADBW, ty, &[counts, zero], None);
    }
    let mut totals = dag.bitcast(counts, ty);
    for by in [8, 16].into_iter().filter(|&by| by < ty.scalar_bits()) {
        let raised = dag.binary_int(Shl, totals, by);
        totals = dag.binary(Add, totals, raised);
    }
    dag.binary_int(LShr, totals, ty.scalar_bits() - 8)
}

/// For a constant that is one more or less than a power of two: the exponent, and `Add` or `Sub`.
pub fn near_power(dag: &Dag, factor: Node) -> Option<(u32, BinaryOp)> {
    let factor = dag
        .as_splat(factor)
        .filter(|factor| (3..128).contains(factor))?;
    let powers = [(factor - 1, Add), (factor + 1, Sub)];
    let (power, op) = powers.into_iter().find(|power| power.0.is_power_of_two())?;
    Some((power.ilog2(), op))
}
