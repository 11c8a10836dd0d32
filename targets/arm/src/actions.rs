//! Which operations the processor has instructions for, and what becomes of the others.

use rcc_codegen::dag::{Dag, Kind, Memory, Node};
use rcc_codegen::target::Action::{self, *};
use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, FloatPredicate, Intrinsic, Type};

use crate::Arm;
use crate::features::Features;

const WIDER: Action = Promote(Type::I32);

fn legal_if(is_there: bool, otherwise: Action) -> Action {
    if is_there { Legal } else { otherwise }
}

impl Arm {
    #[inline]
    pub(crate) fn action_for(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        let from = operands.first().map_or(ty, |&first| dag.ty(first));
        match kind {
            _ if ty.is_vector() || from.is_vector() => self.vector_action(dag, kind, ty, operands),
            Kind::Intrinsic(Intrinsic::ReduceFAdd | Intrinsic::ReduceFMul) => Expand,
            Kind::Load(memory) => self.access_action(ty, memory),
            Kind::Store(memory) => self.access_action(from, memory),
            Kind::Cast(op) => self.cast_action(op, dag.kind(operands[0]), from, ty),
            _ if kind.is_arithmetic() => match from.is_int() {
                true => self.integer_action(kind, from, operands),
                false => self.float_action(kind, from, ty),
            },
            _ => Legal,
        }
    }

    fn access_action(&self, ty: Type, memory: Memory) -> Action {
        let is_aligned = memory.access.align.bytes() >= u64::from(ty.bits() / 8).min(4);
        let is_legal = match ty {
            Type::I1 => false,
            Type::F16 => is_aligned && self.has(Features::HALF),
            _ => is_aligned || ty.is_int() && !self.has(Features::STRICT_ALIGN),
        };
        legal_if(is_legal, Expand)
    }

    /// Whether floats of this legal type can be computed with.
    pub(crate) fn computes(&self, ty: Type) -> bool {
        self.has(Features::for_computing(ty))
    }

    fn cast_action(&self, op: CastOp, source: Kind, from: Type, to: Type) -> Action {
        use CastOp::*;
        match op {
            // Anything else is a mask, which other masks and shifts can absorb.
            ZExt => legal_if(from == Type::I1 || matches!(source, Kind::Load(_)), Expand),
            FpExt | FpTrunc if from.bits().max(to.bits()) == 4 * from.bits().min(to.bits()) => {
                let otherwise = if op == FpExt {
                    Promote(Type::F32)
                } else {
                    Expand
                };
                legal_if(self.has(Features::FP_V8), otherwise)
            }
            FpExt | FpTrunc => legal_if(self.has(Features::SINGLE), Library),
            SiToFp | UiToFp | FpToSi | FpToUi => {
                let (integer, float) = if from.is_int() {
                    (from, to)
                } else {
                    (to, from)
                };
                match float {
                    _ if integer != Type::I32 => WIDER,
                    // No integer rounds twice on its way through a single: it is exact or too large.
                    Type::F16 => legal_if(self.computes(float), Promote(Type::F32)),
                    _ => legal_if(self.computes(float), Library),
                }
            }
            _ => Legal,
        }
    }

    #[inline]
    fn integer_action(&self, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        use Intrinsic::*;
        let (bits, has_dsp) = (ty.bits(), self.has(Features::DSP));
        match kind {
            Kind::Binary(And | Or | Xor) if bits == 1 => Legal,
            Kind::Intrinsic(SAddSat | SSubSat) if bits > 1 && has_dsp => Legal,
            Kind::Intrinsic(UAddSat | USubSat) if matches!(bits, 8 | 16) && has_dsp => Legal,
            Kind::Intrinsic(Bswap) if bits == 16 => Legal,
            _ if bits < 32 => WIDER,
            Kind::Binary(op) if op.is_division() => match self.has(Features::DIVIDE) {
                true => Expand,
                false => Library,
            },
            Kind::Overflow { op, .. } => legal_if(op != Mul, Expand),
            Kind::Intrinsic(Fshl | Fshr) => legal_if(operands[0] == operands[1], Expand),
            Kind::Intrinsic(Ctlz | Cttz | Bswap | BitReverse | Abs | SMin | SMax | UMin | UMax) => {
                Legal
            }
            Kind::Intrinsic(_) => Expand,
            _ => Legal,
        }
    }

    fn float_action(&self, kind: Kind, ty: Type, result: Type) -> Action {
        use FloatPredicate::{False, One, True, Ueq};
        use Intrinsic::*;
        let (computes, is_v8) = (self.computes(ty), self.has(Features::FP_V8));
        let otherwise = if ty == Type::F16 {
            Promote(Type::F32)
        } else {
            Library
        };
        match kind {
            Kind::FNeg | Kind::Intrinsic(Fabs) => legal_if(computes, Expand),
            Kind::FCmp(False | True | One | Ueq) => Expand,
            Kind::Intrinsic(CopySign | IsFpClass | Canonicalize) => Expand,
            Kind::Intrinsic(Minimum | Maximum | MinimumNum | MaximumNum) => Expand,
            Kind::Intrinsic(FpToSiSat | FpToUiSat) => {
                legal_if(computes && result == Type::I32, Expand)
            }
            Kind::Intrinsic(FMulAdd) => legal_if(computes && self.has(Features::FMA), Expand),
            Kind::Intrinsic(MinNum | MaxNum) => legal_if(computes && is_v8, Expand),
            Kind::Intrinsic(Fma) if computes && self.has(Features::FMA) => Legal,
            Kind::Intrinsic(Fma) if ty == Type::F16 => Promote(Type::F64),
            Kind::Intrinsic(Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven) => {
                legal_if(computes && is_v8, otherwise)
            }
            Kind::Binary(FAdd | FSub | FMul | FDiv) | Kind::FCmp(_) | Kind::Intrinsic(Sqrt) => {
                legal_if(computes, otherwise)
            }
            _ => otherwise,
        }
    }
}
