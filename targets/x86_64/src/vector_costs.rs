//! What SSE, AVX and AVX-512 operations cost, in about the micro-operations of a recent processor.

use rcc_analysis::{
    Fusion, ShuffleKind, VectorUnit, averaged, cost_by_lane, is_constant_splat, is_free_scalar,
    is_splat, unextended, worked_vector,
};
use rcc_ir::BinaryOp::*;
use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use crate::features::Features;

const CALL: u32 = 20;
const DIVISION: u32 = 16;

pub struct Vectors {
    features: Features,
    bits: u32,
}

impl Vectors {
    /// Unless asked, 512 bits are not used: they slow the clock of many processors.
    pub fn new(features: Features, preferred_bits: Option<u32>) -> Option<Self> {
        let widest = match features {
            _ if features.contains(Features::AVX512) => 512,
            _ if features.contains(Features::AVX) => 256,
            _ => 128,
        };
        let bits = 1 << preferred_bits.unwrap_or(256).clamp(128, widest).ilog2();
        features
            .contains(Features::SSE2)
            .then_some(Vectors { features, bits })
    }

    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// `with` if the processor has `features`, or else `without`.
    fn pick(&self, features: Features, with: u32, without: u32) -> u32 {
        if self.has(features) { with } else { without }
    }

    /// The registers that a `ty` is worked on in.
    fn parts(&self, ty: Type) -> u32 {
        let is_full = ty.has_floats() || self.has(Features::AVX2);
        ty.bits().div_ceil(if is_full { self.bits } else { 128 })
    }

    fn scalar_cost(&self, function: &Function, inst: Value) -> u32 {
        match function.op(inst) {
            _ if is_free_scalar(function, inst) => 0,
            // It is one with its comparison.
            Op::Branch => 0,
            Op::Switch => function.operand_count(inst) as u32,
            Op::Store(_) => 2,
            Op::Binary(op)
                if op.is_division() && function.op(function.operand(inst, 1)).is_constant() =>
            {
                4
            }
            Op::Binary(op) if op.is_division() => DIVISION,
            Op::Binary(FDiv) | Op::Intrinsic(Sqrt, _) => 10,
            Op::Cast(CastOp::SiToFp | CastOp::UiToFp | CastOp::FpToSi | CastOp::FpToUi) => 2,
            Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _) => 2,
            Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat | SCmp | UCmp, _) => 4,
            Op::Intrinsic(Ctpop, _) => self.pick(Features::POPCNT, 1, 12),
            Op::Intrinsic(BitReverse, _) => 14,
            _ if function.ty(inst).is_float() => self.float_cost(function, inst).unwrap_or(CALL),
            _ => 1,
        }
    }

    /// For one register; `None` if it takes a call.
    fn float_cost(&self, function: &Function, inst: Value) -> Option<u32> {
        Some(match function.op(inst) {
            Op::Binary(FRem)
            | Op::Intrinsic(Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow, _) => return None,
            Op::Binary(FDiv) | Op::Intrinsic(Sqrt, _) => 14,
            Op::Intrinsic(Fma, _) => self.has(Features::FMA).then_some(1)?,
            Op::Intrinsic(FMulAdd, _) => self.pick(Features::FMA, 1, 2),
            Op::Intrinsic(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven, _) => {
                self.has(Features::SSE41).then_some(2)?
            }
            Op::Intrinsic(Round, _) => self.has(Features::SSE41).then_some(5)?,
            Op::Intrinsic(MinNum | MaxNum, _) if !function.flags(inst).contains(Flags::NNAN) => {
                2 + self.blend()
            }
            Op::Intrinsic(Minimum | Maximum, _) => 3 + 3 * self.blend(),
            Op::Intrinsic(CopySign, _) => 3,
            Op::Select => self.blend(),
            _ => 1,
        })
    }

    fn blend(&self) -> u32 {
        self.pick(Features::AVX512, 1, self.pick(Features::SSE41, 2, 3))
    }

    /// For one register of integer lanes of `bits`; `None` if it is done lane by lane.
    fn integer_cost(&self, function: &Function, inst: Value, bits: u32) -> Option<u32> {
        let second = || function.operand(inst, 1);
        let greater = if bits == 64 {
            self.pick(Features::SSE42, 1, 8)
        } else {
            1
        };
        Some(match (function.op(inst), bits) {
            (Op::Binary(Mul), 8) => 6,
            (Op::Binary(Mul), 16) => 1,
            (Op::Binary(Mul), 32) => self.pick(Features::SSE41, 2, 6),
            (Op::Binary(Mul), _) => self.pick(Features::AVX512, 3, 8),
            (Op::Binary(op), _) if op.is_shift() => {
                self.shift_cost(op, bits, is_splat(function, second()))?
            }
            (Op::Binary(op), 8..=32)
                if op.is_division() && is_constant_splat(function, second()) =>
            {
                (if bits == 16 { 4 } else { 10 }) + if matches!(op, URem | SRem) { 4 } else { 0 }
            }
            (Op::Binary(op), _) if op.is_division() => return None,
            (Op::ICmp(_), _) if self.has(Features::AVX512) => 1,
            (Op::ICmp(predicate), _) => {
                greater + u32::from(!predicate.is_signed() && predicate != IntPredicate::Eq)
            }
            (Op::Select, _) => self.blend(),
            (Op::Address { .. }, _) => 2,
            (Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _), 64) => {
                self.pick(Features::AVX512, 1, greater + 1 + self.blend())
            }
            (Op::Intrinsic(SMin | SMax, _), 16) | (Op::Intrinsic(UMin | UMax, _), 8) => 1,
            (Op::Intrinsic(SMin | SMax | UMin | UMax, _), _) => self.pick(Features::SSE41, 1, 4),
            (Op::Intrinsic(Abs, _), _) => self.pick(Features::SSSE3, 1, 3),
            (Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat, _), 8 | 16) => 1,
            (Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat | SCmp | UCmp, _), _) => {
                4 + 2 * greater
            }
            (Op::Intrinsic(Bswap, _), _) => self.pick(Features::SSSE3, 1, 7),
            (Op::Intrinsic(Fshl | Fshr, _), _) => {
                1 + 2 * self.shift_cost(
                    LShr,
                    bits,
                    is_splat(function, function.operand(inst, 2)),
                )?
            }
            (Op::Intrinsic(Ctpop | BitReverse, _), _) => self.pick(Features::SSSE3, 10, 16),
            (Op::Intrinsic(Ctlz | Cttz, _), _) => 24,
            (Op::Intrinsic(..), _) => return None,
            _ => 1,
        })
    }

    fn shift_cost(&self, op: BinaryOp, bits: u32, is_uniform: bool) -> Option<u32> {
        let has_lane_counts = self.has(if bits == 16 {
            Features::AVX512
        } else {
            Features::AVX2
        });
        match (op, bits) {
            (_, 8) => is_uniform.then_some(if op == AShr { 4 } else { 2 }),
            _ if !is_uniform && !has_lane_counts => None,
            (AShr, 64) => Some(self.pick(Features::AVX512, 1, 4)),
            _ => Some(1),
        }
    }

    fn cast_cost(&self, op: CastOp, from: Type, to: Type) -> Option<u32> {
        use CastOp::*;
        let (narrow, wide) = if from.bits() < to.bits() {
            (from, to)
        } else {
            (to, from)
        };
        let (parts, doublings) = (
            self.parts(wide),
            (wide.bits() / narrow.bits().max(1)).max(1).ilog2(),
        );
        let as_words = |ty: Type| ty.with_scalar(Type::I32);
        Some(match op {
            PtrToInt | IntToPtr | Bitcast => 0,
            _ if narrow.scalar() == Type::I1 => 2 * parts,
            ZExt | SExt if self.has(Features::SSE41) => 2 * parts - self.parts(narrow),
            ZExt => (1..=doublings)
                .map(|step| self.parts(wide).div_ceil(1 << (step - 1)))
                .sum(),
            SExt => parts + self.cast_cost(ZExt, from, to)?,
            Trunc => 2 * parts + doublings - 1,
            _ if [from, to].iter().any(|ty| ty.scalar() == Type::F16) => return None,
            FpExt | FpTrunc => 2 * parts,
            _ if [from, to].iter().any(|ty| ty.scalar() == Type::I64) => {
                self.has(Features::AVX512).then_some(2 * parts)?
            }
            SiToFp | UiToFp if from.scalar_bits() < 32 => {
                parts + self.cast_cost(SExt, from, as_words(from))?
            }
            FpToSi | FpToUi if to.scalar_bits() < 32 => {
                parts + self.cast_cost(Trunc, as_words(to), to)?
            }
            UiToFp | FpToUi => parts * self.pick(Features::AVX512, 1, 7),
            _ => parts * (1 + doublings),
        })
    }

    /// `ty` is the result's type.
    fn shuffle_cost(&self, kind: ShuffleKind, ty: Type) -> u32 {
        let (parts, bits) = (self.parts(ty), ty.scalar_bits().max(8));
        let crosses_halves = u32::from(ty.bits() > 128 && self.bits > 128);
        let any_order = if bits < 32 {
            self.pick(Features::SSSE3, 1, 7)
        } else {
            1
        };
        match kind {
            ShuffleKind::Join => 0,
            ShuffleKind::Splat => 1,
            ShuffleKind::Splice => parts * (self.pick(Features::SSSE3, 1, 3) + crosses_halves),
            ShuffleKind::Reverse => parts * (any_order + crosses_halves),
            ShuffleKind::Field(factor) | ShuffleKind::Interleave(factor) => {
                let is_field = matches!(kind, ShuffleKind::Field(_));
                let each = match factor.is_power_of_two() {
                    true if !is_field => factor.ilog2(),
                    true => (factor - 1) * if bits < 32 { 3 } else { 1 },
                    // The bytes then go one by one through general registers.
                    false if bits == 8 && !self.has(Features::SSSE3) => 16 * 5,
                    false => factor * (any_order + 1) - 1,
                };
                parts * (each + crosses_halves * factor / 2)
            }
        }
    }

    /// `ty` is what is loaded or stored.
    fn masked_cost(&self, intrinsic: Intrinsic, ty: Type) -> u32 {
        let has_word_masks = self.has(Features::AVX) && ty.scalar_bits() >= 32;
        match intrinsic {
            MaskedLoad | MaskedStore if self.has(Features::AVX512) => 2 * self.parts(ty),
            MaskedLoad if has_word_masks => 2 * self.parts(ty),
            MaskedStore if has_word_masks => 4 * self.parts(ty),
            Gather if self.has(Features::AVX2) && has_word_masks => 8 + 6 * ty.lanes(),
            Scatter if self.has(Features::AVX512) && has_word_masks => 4 + 4 * ty.lanes(),
            _ => ty.lanes() * (6 + self.branch_penalty()),
        }
    }

    /// `None` if it is done lane by lane. `ty` is the widest vector that it works on.
    fn vector_cost(&self, function: &Function, inst: Value, ty: Type) -> Option<u32> {
        let (own, parts) = (function.ty(inst), self.parts(ty));
        let sized = |own: Type| {
            if own.has_pointers() {
                own.with_scalar(Type::I64)
            } else {
                own
            }
        };
        let operand = |index: usize| sized(function.ty(function.operand(inst, index)));
        Some(match function.op(inst) {
            Op::Phi | Op::Freeze => 0,
            Op::Load(_) => parts,
            Op::Store(_) => 2 * parts,
            Op::ExtractElement | Op::InsertElement => {
                1 + u32::from(ty.bits() > 128 || !self.has(Features::SSE41))
            }
            Op::Shuffle(_) => self.shuffle_cost(ShuffleKind::of(function, inst)?, sized(own)),
            Op::Intrinsic(intrinsic, _) if let Some(address) = intrinsic.masked_address() => self
                .masked_cost(
                    intrinsic,
                    if address == 0 { sized(own) } else { operand(0) },
                ),
            Op::Intrinsic(ActiveLaneMask, _) => 2 + 2 * self.parts(own.with_scalar(Type::I64)),
            Op::Intrinsic(ReduceFAdd, _) if !function.flags(inst).contains(Flags::REASSOC) => {
                2 * ty.lanes()
            }
            Op::Intrinsic(..) if !own.is_vector() => parts + 2 * ty.lanes().ilog2(),
            Op::Cast(op) => self.cast_cost(op, operand(0), sized(own))?,
            _ if ty.scalar() == Type::F16 => return None,
            Op::Intrinsic(FpToSiSat | FpToUiSat | IsFpClass, _) => return None,
            _ if ty.has_floats() => parts * self.float_cost(function, inst)?,
            _ if ty.scalar() == Type::I1 => {
                self.pick(Features::AVX512, 1, self.parts(ty.with_scalar(Type::I32)))
            }
            _ => parts * self.integer_cost(function, inst, ty.scalar_bits())?,
        })
    }
}

impl VectorUnit for Vectors {
    fn register_bits(&self) -> u32 {
        self.bits
    }

    fn registers(&self) -> u32 {
        // The further ones of AVX-512 are not allocated.
        16
    }

    fn cost(&self, function: &Function, inst: Value) -> u32 {
        let Some(ty) = worked_vector(function, inst, 64) else {
            return self.scalar_cost(function, inst);
        };
        let by_lane = || {
            let own = if ty.has_floats() {
                CALL
            } else {
                self.scalar_cost(function, inst)
            };
            cost_by_lane(function, inst, ty, own)
        };
        self.vector_cost(function, inst, ty).unwrap_or_else(by_lane)
    }

    fn fusion(&self, function: &Function, inst: Value) -> Option<Fusion> {
        let ty = Some(function.ty(inst)).filter(|ty| ty.is_vector())?;
        let source = function.operands(inst).next()?;
        match function.op(inst) {
            Op::Cast(CastOp::ZExt | CastOp::SExt)
                if matches!(function.op(source), Op::Load(_)) && self.has(Features::SSE41) =>
            {
                Some(Fusion::new(self.parts(ty), [source]))
            }
            Op::Cast(CastOp::Trunc) if ty.scalar_bits() <= 16 => {
                let (sources, _) = averaged(function, inst).filter(|&(_, rounds_up)| rounds_up)?;
                Some(Fusion::new(self.parts(ty), sources))
            }
            // `pmaddwd` or `pmuldq` multiplies the low halves of lanes.
            Op::Binary(Mul) if ty.scalar_bits() >= 32 => {
                let is_half = |factor: Value| {
                    let own = function.splat_source(factor).unwrap_or(factor);
                    2 * function.ty(unextended(function, own)).scalar_bits() <= ty.scalar_bits()
                };
                let cost = self.parts(ty)
                    * self.pick(
                        Features::SSE41,
                        1,
                        if ty.scalar_bits() == 32 { 2 } else { 6 },
                    );
                function
                    .operands(inst)
                    .all(is_half)
                    .then(|| Fusion::new(cost, function.operands(inst)))
            }
            _ => None,
        }
    }

    fn branch_penalty(&self) -> u32 {
        3
    }

    /// The microcode of many processors makes a gather several times slower than its loads.
    fn has_gather(&self, _: Type, _: bool) -> bool {
        false
    }

    fn has_group(&self, _: Type, factor: u32, used: u32) -> bool {
        factor <= 4 || 2 * used > factor
    }

    fn least_align(&self, _: Type) -> Align {
        Align::ONE
    }

    /// An SSE instruction takes its operand from memory only if that is aligned.
    fn best_align(&self, ty: Type) -> Align {
        Align::of(u64::from(ty.bits() / 8).clamp(1, 16))
    }

    fn multiplies_halves(&self, ty: Type) -> bool {
        match ty.scalar_bits() {
            32 => !self.has(Features::SSE41),
            bits => bits == 64 && !self.has(Features::AVX512),
        }
    }

    fn max_interleave(&self) -> u32 {
        self.pick(Features::AVX, 4, 2)
    }
}
