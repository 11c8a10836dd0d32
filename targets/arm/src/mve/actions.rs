//! Which operations on vectors MVE has instructions for, and what becomes of the others.

use rcc_codegen::dag::{Clamp, Dag, Kind, LaneAccess, Layout, Node, Nodes, int_like};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};

use super::{Call, Operation, arguments_of, full, is_predicate};
use crate::Arm;
use crate::features::Features;

/// A call of an intrinsic of the table, whose last arguments are these flags.
fn call(dag: &mut Dag, name: &str, ty: Type, operands: &[Node], flags: &[i64]) -> Node {
    let mut arguments = Nodes::from_slice(operands);
    arguments.extend(flags.iter().map(|&flag| dag.int(Type::I32, flag)));
    let call = Call::named(name).expect("the table has it");
    dag.node(Kind::Target(Operation::Call(call).op()), ty, &arguments)
}

fn is_comparison(dag: &Dag, node: Node) -> bool {
    matches!(dag.kind(node), Kind::ICmp(_) | Kind::FCmp(_))
}

/// Whether one instruction can make the predicate, and take in another as it does.
pub fn joins_predicates(dag: &Dag, node: Node) -> bool {
    is_comparison(dag, node) || arguments_of(dag, node, "vctp8").is_some()
}

fn is_constant(dag: &Dag, lanes: &[Node]) -> bool {
    let is_number =
        |&lane: &Node| matches!(dag.kind(lane), Kind::Int(_) | Kind::Float(_) | Kind::Undef);
    lanes.iter().all(is_number)
}

fn is_uniform(lanes: &[Node]) -> bool {
    lanes.iter().all(|&lane| lane == lanes[0])
}

fn predicate_action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    match kind {
        Kind::Binary(And) if operands.iter().any(|&side| joins_predicates(dag, side)) => Legal,
        Kind::Binary(Xor) if dag.is_ones(operands[1]) && !is_comparison(dag, operands[0]) => Legal,
        Kind::Binary(And | Or | Xor) | Kind::SignBits => Custom,
        Kind::BuildVector if is_constant(dag, operands) => Legal,
        Kind::BuildVector if is_uniform(operands) => Custom,
        Kind::MaskFromBits if ty.lanes() == 16 => Custom,
        Kind::Intrinsic(Intrinsic::ActiveLaneMask) if dag.ty(operands[0]) == Type::I32 => Custom,
        Kind::Undef | Kind::Input(_) | Kind::Export(_) | Kind::Freeze | Kind::Jump => Legal,
        Kind::Assemble | Kind::Part(_) => Legal,
        _ => Expand,
    }
}

fn integer_action(dag: &Dag, kind: Kind, operands: &[Node]) -> Action {
    use Intrinsic::*;
    match kind {
        Kind::Binary(op) if op.is_division() => Unroll,
        Kind::Binary(op) if op.is_shift() && dag.as_splat(operands[1]).is_none() => Custom,
        Kind::Intrinsic(SMin | SMax | UMin | UMax | Abs | Ctlz) => Legal,
        Kind::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat) => Legal,
        Kind::Intrinsic(BitReverse | Bswap | SShlSat | UShlSat) => Custom,
        Kind::Intrinsic(SMulFix | UMulFix | SMulFixSat | UMulFixSat) => Unroll,
        Kind::Intrinsic(_) | Kind::Overflow { .. } => Expand,
        _ => Legal,
    }
}

impl Arm {
    /// The result or the first operand is a vector.
    pub(crate) fn vector_action(
        &self,
        dag: &Dag,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Action {
        use Intrinsic::*;
        let from = operands.first().map_or(ty, |&first| dag.ty(first));
        match kind {
            Kind::Select if !is_predicate(ty) && from.is_vector() => Legal,
            Kind::Select if !is_predicate(ty) => Custom,
            Kind::ICmp(_) | Kind::FCmp(_) if !is_predicate(from) => {
                self.lane_action(dag, kind, ty, operands)
            }
            _ if is_predicate(ty) || is_predicate(from) => {
                predicate_action(dag, kind, ty, operands)
            }
            Kind::BuildVector
                if ty.has_floats() && is_uniform(operands) && !is_constant(dag, operands) =>
            {
                Custom
            }
            Kind::Shuffle(_) if from != ty => Expand,
            Kind::Cast(CastOp::Bitcast) if !(from.is_vector() && ty.is_vector()) => Expand,
            Kind::Cast(CastOp::Bitcast) => Legal,
            Kind::Intrinsic(ReduceAdd) => Legal,
            Kind::Intrinsic(_) if !ty.is_vector() && operands.len() == 1 => Custom,
            Kind::Intrinsic(_) if !ty.is_vector() => Expand,
            Kind::Binary(_)
            | Kind::FNeg
            | Kind::Cast(_)
            | Kind::Intrinsic(_)
            | Kind::Overflow { .. } => self.lane_action(dag, kind, ty, operands),
            _ => Legal,
        }
    }

    fn lane_action(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        use FloatPredicate::{False, One, Ord, True, Ueq, Uno};
        use Intrinsic::*;
        if !ty.has_floats() && !dag.ty(operands[0]).has_floats() {
            return integer_action(dag, kind, operands);
        }
        let computes = self.has(Features::MVE_FLOAT);
        match kind {
            Kind::FNeg | Kind::Intrinsic(Fabs) if computes => Legal,
            Kind::FNeg | Kind::Intrinsic(Fabs | CopySign) | Kind::FCmp(False | True) => Expand,
            _ if !computes => Unroll,
            Kind::FCmp(One | Ueq) => Expand,
            Kind::FCmp(Ord | Uno) => Custom,
            Kind::Binary(FAdd | FSub | FMul) | Kind::FCmp(_) | Kind::Cast(_) => Legal,
            Kind::Intrinsic(Fma | FMulAdd | MinNum | MaxNum | FpToSiSat | FpToUiSat) => Legal,
            Kind::Intrinsic(Floor | Ceil | Trunc | Rint | Round | RoundEven) => Legal,
            _ => Unroll,
        }
    }

    /// What [`Self::vector_action`] calls custom.
    pub(crate) fn lower_vector(
        &self,
        dag: &mut Dag,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        use Intrinsic::*;
        let first = operands[0];
        Some(match kind {
            Kind::Binary(op) if is_predicate(ty) => combine_predicates(dag, op, first, operands[1]),
            Kind::Binary(op) => shift(
                dag,
                first,
                operands[1],
                op != Shl,
                [0, 0, (op != AShr).into()],
            ),
            Kind::Intrinsic(which @ (SShlSat | UShlSat)) => shift(
                dag,
                first,
                operands[1],
                false,
                [1, 0, (which == UShlSat).into()],
            ),
            Kind::BuildVector if is_predicate(ty) => {
                let bits = dag.resize(first, Type::I32, true);
                call(dag, "pred.i2v", ty, &[bits], &[])
            }
            // An instruction takes the number from a core register, and all can share that.
            Kind::BuildVector => {
                let bits = dag.to_int(first);
                let copies = dag.splat(int_like(ty), bits);
                dag.bitcast(copies, ty)
            }
            Kind::MaskFromBits => call(dag, "pred.i2v", ty, operands, &[]),
            Kind::SignBits => lane_bits(dag, first),
            Kind::Select => {
                let mask = dag.splat(ty.with_scalar(Type::I1), first);
                dag.select(mask, operands[1], operands[2])
            }
            Kind::FCmp(predicate) => {
                let [left, right] =
                    [first, operands[1]].map(|side| dag.fcmp(FloatPredicate::Oeq, side, side));
                let ordered = dag.binary(And, left, right);
                if predicate == FloatPredicate::Ord {
                    ordered
                } else {
                    dag.not(ordered)
                }
            }
            Kind::Intrinsic(ActiveLaneMask) => {
                let remaining = dag.intrinsic(USubSat, &[operands[1], first]);
                call(dag, "vctp8", ty, &[remaining], &[])
            }
            Kind::Intrinsic(BitReverse) => {
                call(dag, "vbrsr", ty, &[first], &[ty.scalar_bits().into()])
            }
            Kind::Intrinsic(Bswap) => {
                let (bytes, last) = (
                    dag.bitcast(first, full(Type::I8)),
                    ty.scalar_bits() as i32 / 8 - 1,
                );
                let swapped = dag.shuffle(bytes, bytes, (0..16).map(|lane| lane ^ last));
                dag.bitcast(swapped, ty)
            }
            Kind::Intrinsic(which @ (ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax)) => {
                extreme(
                    dag,
                    first,
                    matches!(which, ReduceSMin | ReduceUMin),
                    matches!(which, ReduceSMin | ReduceSMax),
                )
            }
            Kind::Intrinsic(reduction) => reduce(dag, Kind::reduction_step(reduction)?, first),
            _ => return None,
        })
    }
}

/// The optional operations.
pub fn offers(kind: Kind, ty: Type, from: Type) -> bool {
    let sums_to = |least_for_long: u32| {
        ty.bits() <= 32 && ty.bits() >= 16 && ty.bits().is_power_of_two()
            || ty == Type::I64 && from.scalar_bits() >= least_for_long
    };
    match kind {
        Kind::Convert(CastOp::ZExt | CastOp::SExt) | Kind::Narrow(Clamp::None) => true,
        Kind::Average { .. } | Kind::AbsDiff { .. } | Kind::MulHigh { .. } => true,
        Kind::SumLanes { .. } => sums_to(32),
        Kind::SumProducts { .. } => sums_to(16),
        Kind::LoadLanes(access) | Kind::StoreLanes(access) => offers_access(access, ty, from),
        _ => false,
    }
}

fn offers_access(access: LaneAccess, ty: Type, index: Type) -> bool {
    let (size, lane) = (u64::from(access.bits / 8), ty.scalar_bits());
    let is_aligned = access.memory.access.align.bytes() >= size;
    let is_possible = match access.layout {
        // Bytes do for any lanes, since the predicate has a bit for each.
        Layout::Whole | Layout::Masked => is_aligned || u32::from(access.bits) == lane,
        Layout::Indexed { shift, signed } => {
            is_aligned
                && index.scalar_bits() == lane
                && (lane == 32 || !signed)
                && (shift == 0 || 1 << shift == size)
        }
        Layout::Packed => false,
    };
    is_possible && access.memory.address_space == 0
}

/// There are only shifts to the left, which go right by a negative amount. `flags` are the
/// intrinsic's: saturating, rounding, unsigned.
fn shift(dag: &mut Dag, value: Node, amounts: Node, is_right: bool, flags: [i64; 3]) -> Node {
    let (name, amount) = match dag.splatted(amounts) {
        Some(amount) => (
            "vshl.scalar",
            dag.resize_with(Kind::Widen, amount, Type::I32),
        ),
        None => ("vshl.vector", amounts),
    };
    let amount = if is_right { dag.negate(amount) } else { amount };
    call(dag, name, dag.ty(value), &[value, amount], &flags)
}

/// Only `and` with a comparison, and `not`, can be done in P0.
fn combine_predicates(dag: &mut Dag, op: BinaryOp, left: Node, right: Node) -> Node {
    let ty = dag.ty(left);
    let inverse = match dag.kind(left) {
        Kind::ICmp(predicate) => Some(Kind::ICmp(predicate.inverse())),
        Kind::FCmp(predicate) => Some(Kind::FCmp(predicate.inverse())),
        _ => None,
    };
    if let Some(inverse) = inverse.filter(|_| op == Xor && dag.is_ones(right)) {
        return dag.node(inverse, ty, &<[Node; 2]>::from(dag.pair(left)));
    }
    if op == Or && (is_comparison(dag, left) || is_comparison(dag, right)) {
        let [left, right] = [left, right].map(|side| dag.not(side));
        let neither = dag.binary(And, left, right);
        return dag.not(neither);
    }
    let [left, right] = [left, right].map(|side| byte_bits(dag, side));
    let bits = dag.binary(op, left, right);
    call(dag, "pred.i2v", ty, &[bits], &[])
}

/// The bits of a predicate as P0 has them. Those above may be anything.
fn byte_bits(dag: &mut Dag, predicate: Node) -> Node {
    match arguments_of(dag, predicate, "pred.i2v") {
        Some(&[bits]) => bits,
        _ => call(dag, "pred.v2i", Type::I32, &[predicate], &[]),
    }
}

/// One bit for each lane, from the predicate's bit for each byte.
fn lane_bits(dag: &mut Dag, predicate: Node) -> Node {
    let bits = call(dag, "pred.v2i", Type::I32, &[predicate], &[]);
    match dag.ty(predicate).lanes() {
        16 => bits,
        8 => {
            let lowest = dag.binary_int(And, bits, 0x5555);
            let rounds = [(1, 0x3333), (2, 0x0f0f), (4, 0x00ff)];
            rounds.into_iter().fold(lowest, |bits, (distance, kept)| {
                let lowered = dag.binary_int(LShr, bits, distance);
                let joined = dag.binary(Or, bits, lowered);
                dag.binary_int(And, joined, kept)
            })
        }
        _ => {
            // No two terms of the product meet, and four of them lie side by side at its top.
            let lowest = dag.binary_int(And, bits, 0x1111);
            let product = dag.binary_int(Mul, lowest, 0x1248_0000);
            dag.binary_int(LShr, product, 28)
        }
    }
}

/// The least or the greatest lane.
fn extreme(dag: &mut Dag, vector: Node, is_least: bool, signed: bool) -> Node {
    let element = dag.ty(vector).scalar();
    let greatest = rcc_ir::low_mask(element.bits() - u32::from(signed)) as i64;
    let start = dag.int(Type::I32, if is_least { greatest } else { !greatest });
    let found = call(
        dag,
        if is_least { "minv" } else { "maxv" },
        Type::I32,
        &[start, vector],
        &[(!signed).into()],
    );
    dag.resize(found, element, false)
}

/// Folds neighbours until each word has one value, and then the words.
fn reduce(dag: &mut Dag, step: Kind, mut vector: Node) -> Node {
    let ty = dag.ty(vector);
    let each = ty.lanes() / 4;
    for distance in [1, 2]
        .into_iter()
        .filter(|&distance| distance < each as i32)
    {
        let swapped = dag.shuffle(
            vector,
            vector,
            (0..ty.lanes() as i32).map(|lane| lane ^ (2 * distance - 1)),
        );
        vector = dag.node(step, ty, &[vector, swapped]);
    }
    let lanes = [0, 1, 2, 3].map(|word| dag.lane(vector, word * each));
    let halves = [&lanes[..2], &lanes[2..]].map(|pair| dag.node(step, ty.scalar(), pair));
    dag.node(step, ty.scalar(), &halves)
}
