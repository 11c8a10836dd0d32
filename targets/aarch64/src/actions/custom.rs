//! Operations that the processor lacks, said in those that it has.

use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};

/// `None` leaves the operation to the general expansion.
pub fn lower(dag: &mut Dag, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
    Some(match (kind, operands) {
        (Kind::Binary(op @ (URem | SRem)), &[left, right]) => {
            let quotient = dag.binary(if op == URem { UDiv } else { SDiv }, left, right);
            let product = dag.binary(Mul, quotient, right);
            dag.binary(Sub, left, product)
        }
        (Kind::Intrinsic(Intrinsic::Ctpop), &[value]) => {
            let long = dag.resize(value, Type::I64, false);
            let bytes = dag.bitcast(long, Type::I8.vector(8));
            let counts = dag.intrinsic(Intrinsic::Ctpop, &[bytes]);
            let total = sum(dag, counts);
            dag.resize(total, ty, false)
        }
        (Kind::ICmp(predicate), _) => {
            let opposite = dag.node(Kind::ICmp(predicate.inverse()), ty, operands);
            dag.not(opposite)
        }
        (Kind::FCmp(predicate), _) => compare_floats(dag, predicate, ty, operands),
        (Kind::Binary(Mul), &[left, right]) => {
            let (extension, _) = half_factors(dag, operands)?;
            let factors =
                [left, right].map(
                    |factor| match dag.kind(factor) == Kind::Convert(extension) {
                        true => factor,
                        false => {
                            let half = dag.cast(CastOp::Trunc, factor, ty.with_scalar(Type::I32));
                            dag.node(Kind::Convert(extension), ty, &[half])
                        }
                    },
                );
            dag.node(kind, ty, &factors)
        }
        (Kind::SignBits, &[mask]) => sign_bits(dag, mask, ty),
        _ => return None,
    })
}

fn sum(dag: &mut Dag, vector: Node) -> Node {
    dag.node(
        Kind::Intrinsic(Intrinsic::ReduceAdd),
        dag.ty(vector).scalar(),
        &[vector],
    )
}

/// The extension that gives both factors from their low halves, and whether both plainly are that.
pub(super) fn half_factors(dag: &Dag, factors: &[Node]) -> Option<(CastOp, bool)> {
    [CastOp::ZExt, CastOp::SExt].into_iter().find_map(|op| {
        let is_plain = |&factor: &Node| dag.kind(factor) == Kind::Convert(op);
        let fits = |factor: &Node| is_plain(factor) || dag.fits_in(*factor, 32, op == CastOp::SExt);
        factors
            .iter()
            .all(fits)
            .then(|| (op, factors.iter().all(is_plain)))
    })
}

/// The instructions give false for a NaN.
fn compare_floats(dag: &mut Dag, predicate: FloatPredicate, ty: Type, operands: &[Node]) -> Node {
    use FloatPredicate::*;
    let mut test = |predicate| dag.node(Kind::FCmp(predicate), ty, operands);
    match predicate {
        One | Ord => {
            let (less, rest) = (test(Olt), test(if predicate == One { Ogt } else { Oge }));
            dag.binary(Or, less, rest)
        }
        _ => {
            let opposite = test(predicate.inverse());
            dag.not(opposite)
        }
    }
}

/// Each lane keeps its own bit, and the lanes are added up. A byte has room for eight.
fn sign_bits(dag: &mut Dag, mask: Node, ty: Type) -> Node {
    let lanes = dag.ty(mask);
    let weights = dag.int_lanes(lanes, |lane| 1 << (lane % 8));
    let mut kept = dag.binary(And, mask, weights);
    if lanes.lanes() == 16 {
        let paired = dag.shuffle(kept, kept, (0..16).map(|lane| lane / 2 + lane % 2 * 8));
        kept = dag.bitcast(paired, Type::I16.vector(8));
    }
    let total = sum(dag, kept);
    dag.resize(total, ty, false)
}
