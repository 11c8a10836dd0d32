//! What the processor does with vectors. An integer vector may be legal at a width at which the
//! processor can only move it, and then its operations are split.

use iced_x86::Code;
use rcc_codegen::dag::{Clamp, Dag, Kind, LaneAccess, Layout, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::{self, *};
use rcc_ir::{CastOp, FloatPredicate, IntPredicate, Intrinsic, Type};

use super::custom::near_power;
use super::float_action;
use crate::features::Features;
use crate::lower::as_extreme;
use crate::opcodes::*;
use crate::registers::Size;

fn is_predicate(ty: Type) -> bool {
    ty.is_vector() && ty.scalar() == Type::I1
}

impl Features {
    /// Whether there are instructions for integers of the shape of `ty`.
    pub fn computes_on(self, ty: Type) -> bool {
        self.has_vector(PADD[Size::of(ty)], ty.bits())
    }

    /// Whether one instruction does `kind` on each lane of the integers `ty`.
    pub fn has_lanewise(self, kind: Kind, ty: Type) -> bool {
        self.has_vector(lanewise_code(kind, ty), ty.bits())
    }

    fn has_conversion(self, op: CastOp, from: Type, to: Type) -> bool {
        self.has_vector(conversion_code(op, from, to), from.bits().max(to.bits()))
    }

    /// The optional operations.
    pub fn offers(self, kind: Kind, ty: Type, from: Type) -> bool {
        let (size, bits) = (Size::of(from), from.bits());
        match kind {
            Kind::Convert(op) => self.has_conversion(op, from, ty),
            Kind::Narrow(Clamp::None) => size == Size::Qword && self.computes_on(from),
            Kind::Narrow(Clamp::Signed) => self.has_vector(PACKSS[size], bits),
            Kind::Narrow(Clamp::Unsigned) => self.has_vector(PACKUS[size], bits),
            Kind::AbsDiff { signed } => {
                self.has_vector(if signed { PMAXS } else { PMAXU }[size], bits)
            }
            Kind::SumLanes { signed } => {
                !signed
                    && size == Size::Byte
                    && ty.bits() <= 64
                    && ty.bits().is_power_of_two()
                    && self.computes_on(from)
            }
            Kind::SumProducts { signed } => {
                signed && size == Size::Word && ty == Type::I32 && self.computes_on(from)
            }
            Kind::LoadLanes(access) => self.offers_access(access, false, ty, from),
            Kind::StoreLanes(access) => self.offers_access(access, true, ty, from),
            _ => self.has_lanewise(kind, from),
        }
    }

    fn offers_access(self, access: LaneAccess, is_store: bool, ty: Type, index: Type) -> bool {
        let (size, bits) = (Size::of(ty), ty.bits());
        let narrow = Type::int(access.bits.into());
        match access.layout {
            Layout::Whole if is_store => self.has_conversion(CastOp::Trunc, ty, narrow),
            Layout::Whole => self.has_conversion(CastOp::ZExt, narrow, ty),
            _ if narrow.bits() != size.bits() => false,
            Layout::Masked if self.contains(Features::AVX512) || bits == 512 => {
                self.has_masked(MASKED_LOAD[size], bits)
            }
            Layout::Masked => self.has_vector(MASKMOV_LOAD[size], bits),
            Layout::Packed => self.has_masked(VPEXPAND[size], bits),
            Layout::Indexed { signed, .. } => {
                let (index_size, bits) = (Size::of(index), bits.max(index.bits()));
                let has_gather =
                    !is_store && self.has_vector(indexed_code(&VEX_GATHER, index_size, size), bits);
                signed
                    && (has_gather
                        || self.has_masked(indexed_code(&SCATTER, index_size, size), bits))
            }
        }
    }
}

/// The result or the first operand is a vector.
pub(super) fn action(
    features: Features,
    dag: &Dag,
    kind: Kind,
    ty: Type,
    operands: &[Node],
) -> Action {
    let from = operands.first().map_or(ty, |&first| dag.ty(first));
    if is_predicate(from) && (kind != Kind::Select || is_predicate(ty))
        || is_predicate(ty) && !matches!(kind, Kind::ICmp(_) | Kind::FCmp(_))
    {
        return predicate_action(dag, kind, ty, operands);
    }
    match kind {
        Kind::Shuffle(_) if from == ty => Custom,
        Kind::Shuffle(_)
        | Kind::Widen
        | Kind::FCmp(FloatPredicate::False | FloatPredicate::True) => Expand,
        Kind::BuildVector
            if ty.bits() > 128
                && !operands
                    .iter()
                    .all(|&lane| dag.bits(lane).is_some() || dag.kind(lane) == Kind::Undef) =>
        {
            let is_splat = operands.iter().all(|&lane| lane == operands[0]);
            if is_splat && features.has_vector(VPBROADCAST[Size::of(ty)], ty.bits()) {
                Legal
            } else {
                Split
            }
        }
        Kind::ExtractLane(_) | Kind::InsertLane(_) if from.bits() > 128 => Split,
        Kind::SignBits if from.bits() == 256 && Size::of(from) == Size::Word => Split,
        Kind::SignBits if !features.computes_on(from) => Split,
        Kind::Select if from.is_vector() && !is_predicate(from) => {
            select_action(features, dag, ty, operands)
        }
        Kind::Cast(CastOp::Bitcast) => Legal,
        Kind::Cast(op)
            if from.scalar_bits() == ty.scalar_bits() && features.has_conversion(op, from, ty) =>
        {
            Legal
        }
        Kind::Cast(_) => Expand,
        Kind::Intrinsic(_) if !ty.is_vector() => Expand,
        _ if kind.is_arithmetic() => match from.has_floats() {
            true => float_vector_action(features, kind, ty, from),
            false => integer_action(features, dag, kind, from, operands),
        },
        _ => Legal,
    }
}

fn predicate_action(dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
    let is_constant = |&lane: &Node| matches!(dag.kind(lane), Kind::Int(_) | Kind::Undef);
    match kind {
        Kind::Binary(And | Or | Xor) => Legal,
        Kind::BuildVector if operands.iter().all(is_constant) => Legal,
        Kind::Concat if ty.lanes() >= 16 || dag.kind(operands[1]) == Kind::Undef => Legal,
        Kind::Subvector(_) | Kind::SignBits | Kind::MaskFromBits => Legal,
        Kind::Undef
        | Kind::Input(_)
        | Kind::Export(_)
        | Kind::Freeze
        | Kind::Jump
        | Kind::Assemble
        | Kind::Part(_) => Legal,
        _ => Expand,
    }
}

/// The mask has lanes as wide as the arms'.
fn select_action(features: Features, dag: &Dag, ty: Type, operands: &[Node]) -> Action {
    let is_logic = operands[1..]
        .iter()
        .any(|&arm| dag.is_zeros(arm) || dag.is_ones(arm));
    let has_blend = match ty.bits() {
        512 => features.computes_on(ty),
        bits => features.has_vector(BLENDV[Size::of(ty)], bits),
    };
    if as_extreme(dag, operands).is_some() || has_blend && !is_logic {
        Legal
    } else {
        Expand
    }
}

fn float_vector_action(features: Features, kind: Kind, ty: Type, from: Type) -> Action {
    match float_action(features, kind, from.scalar()) {
        action @ (Legal | Expand | Custom) => action,
        Promote(Type::F32) if features.contains(Features::F16C) && ty.scalar() == Type::F16 => {
            Promote(ty.with_scalar(Type::F32))
        }
        _ => Unroll,
    }
}

fn integer_action(
    features: Features,
    dag: &Dag,
    kind: Kind,
    ty: Type,
    operands: &[Node],
) -> Action {
    use Intrinsic::*;
    let (size, doubled) = (
        Size::of(ty),
        ty.with_scalar(Type::int(2 * Size::of(ty).bits())),
    );
    let has_high_product = size < Size::Dword
        || size == Size::Dword
            && (kind == Kind::MulHigh { signed: false } || features.contains(Features::SSE41));
    match kind {
        Kind::Binary(And | Or | Xor) => Legal,
        Kind::Binary(op) if op.is_division() => Unroll,
        Kind::MulHigh { .. } if !has_high_product => Unroll,
        Kind::Intrinsic(SShlSat | UShlSat | SMulFix | UMulFix | SMulFixSat | UMulFixSat) => Unroll,
        Kind::Overflow { .. } | Kind::Intrinsic(SCmp | UCmp) => Expand,
        Kind::Intrinsic(Fshl | Fshr) if operands[0] != operands[1] => Expand,
        _ if features.has_lanewise(kind, ty) => Legal,
        _ if !features.computes_on(ty) => Split,
        Kind::Binary(op) if op.is_shift() => shift_action(features, dag, op, ty, operands[1]),
        Kind::Binary(Mul) if size != Size::Word && near_power(dag, operands[1]).is_some() => Custom,
        Kind::Binary(Mul) if size == Size::Byte => Custom,
        Kind::MulHigh { .. } if size == Size::Byte => Promote(doubled),
        Kind::Binary(Mul) | Kind::MulHigh { .. } => Legal,
        Kind::ICmp(IntPredicate::Eq | IntPredicate::Sgt) => Legal,
        Kind::ICmp(_) if features.contains(Features::AVX512) || ty.bits() == 512 => Legal,
        _ => Custom,
    }
}

fn shift_action(features: Features, dag: &Dag, op: BinaryOp, ty: Type, counts: Node) -> Action {
    let size = Size::of(ty);
    let doubled = ty.with_scalar(Type::int(2 * size.bits()));
    let has_wider = size < Size::Dword
        && features.has_lanewise(Kind::Binary(op), doubled.vector(64 / size.bits()));
    match dag.splatted(counts) {
        Some(count) if size > Size::Byte || dag.as_int(count).is_some() => Legal,
        _ if has_wider && !(op == Shl && dag.is_constant_vector(counts)) => Promote(doubled),
        _ if size == Size::Qword && !features.contains(Features::AVX2) => Unroll,
        _ => Custom,
    }
}

/// The one instruction that does `kind` on each lane of `ty` on some processor, or `INVALID`.
pub fn lanewise_code(kind: Kind, ty: Type) -> Code {
    use Intrinsic::*;
    let codes = match kind {
        Kind::Binary(Add) => PADD,
        Kind::Binary(Sub) => PSUB,
        Kind::Binary(Mul) => PMULL,
        Kind::Binary(Shl) => VPSLLV,
        Kind::Binary(LShr) => VPSRLV,
        Kind::Binary(AShr) => VPSRAV,
        Kind::MulHigh { signed } => {
            if signed {
                PMULH
            } else {
                PMULHU
            }
        }
        Kind::MulHalves { signed } => {
            if signed {
                PMULDQ
            } else {
                PMULUDQ
            }
        }
        Kind::MulAddPairs => PMADD,
        Kind::Average {
            signed: false,
            rounds_up: true,
        } => PAVG,
        Kind::Intrinsic(SAddSat) => PADDS,
        Kind::Intrinsic(UAddSat) => PADDUS,
        Kind::Intrinsic(SSubSat) => PSUBS,
        Kind::Intrinsic(USubSat) => PSUBUS,
        Kind::Intrinsic(SMin) => PMINS,
        Kind::Intrinsic(SMax) => PMAXS,
        Kind::Intrinsic(UMin) => PMINU,
        Kind::Intrinsic(UMax) => PMAXU,
        Kind::Intrinsic(Abs) => PABS,
        Kind::Intrinsic(Ctpop) => VPOPCNT,
        Kind::Intrinsic(Ctlz) => VPLZCNT,
        Kind::Intrinsic(Fshl) => VPROLV,
        Kind::Intrinsic(Fshr) => VPRORV,
        _ => return Code::INVALID,
    };
    codes[Size::of(ty)]
}
