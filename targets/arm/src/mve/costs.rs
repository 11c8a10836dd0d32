//! What MVE operations cost, in instructions.
//!
//! A vector always fills its register: four bytes take four lanes of 32 bits, so loads extend and
//! stores truncate for nothing. One that takes several registers is awkward, since there is no
//! instruction to spread lanes over them, and one predicate register.

use rcc_analysis::{
    Fusion, ShuffleKind, VectorUnit, averaged, is_constant_splat, is_free_scalar, unextended,
    worked_vector,
};
use rcc_ir::BinaryOp::*;
use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use super::BITS;
use crate::costs::ArmInfo;
use crate::features::Features;

const CALL: u32 = 20;

fn parts(ty: Type) -> u32 {
    ty.bits().div_ceil(BITS)
}

/// The width of a lane in the register.
fn container(ty: Type) -> u32 {
    (BITS / ty.lanes()).max(ty.scalar_bits())
}

/// The type with words in place of pointers.
fn sized(ty: Type) -> Type {
    if ty.has_pointers() {
        ty.with_scalar(Type::I32)
    } else {
        ty
    }
}

fn is_tail_mask(function: &Function, mask: Value) -> bool {
    matches!(function.op(mask), Op::Intrinsic(ActiveLaneMask, _))
}

/// What it costs to do one instruction under `mask`. The loop itself switches off its tail.
fn predication(function: &Function, mask: Value) -> u32 {
    (!is_tail_mask(function, mask) && !function.op(mask).is_constant()).into()
}

/// The cost and the inputs of a consecutive access whose lanes in registers are those of `ty`.
fn access(function: &Function, inst: Value, ty: Type) -> Option<Fusion> {
    let (masking, skipped) = match function.op(inst) {
        Op::Load(_) | Op::Store(_) => (0, None),
        Op::Intrinsic(own @ (MaskedLoad | MaskedStore), [align, _]) => {
            let address = own.masked_address()?;
            let moved = function.ty(function.operand(inst, 2 - 2 * address));
            let is_aligned = 8 * align.bytes() >= moved.scalar_bits().into();
            (is_aligned && parts(ty) == 1).then_some(())?;
            (
                predication(function, function.operand(inst, address + 1)),
                Some(address),
            )
        }
        _ => return None,
    };
    let address = function.operand(inst, skipped.unwrap_or(0));
    let mask = skipped.map(|index| function.operand(inst, index + 1));
    (container(ty) <= 32 || skipped.is_none() && ty.scalar_bits() == 64 && ty == function.ty(inst))
        .then(|| Fusion::new(parts(ty) + masking, [address].into_iter().chain(mask)))
}

/// A gather or scatter whose lanes in registers are those of `ty`.
fn indexed_access(function: &Function, inst: Value, ty: Type) -> Option<Fusion> {
    let Op::Intrinsic(own @ (Gather | Scatter), _) = function.op(inst) else {
        return None;
    };
    let [addresses, mask] =
        [0, 1].map(|index| function.operand(inst, index + usize::from(own == Scatter)));
    (parts(ty) == 1 && container(ty) <= 32).then_some(())?;
    // It is one instruction, but takes a cycle for each lane.
    let cost = ty.lanes() / 2 + predication(function, mask);
    if let Op::Address { scale, offset: 0 } = function.op(addresses)
        && scale > 0
        && let Some(base) = function.splat_source(function.operand(addresses, 0))
    {
        let offsets = function.operand(addresses, 1);
        let fits = |constant: Constant| match &constant.kind {
            ConstantKind::Aggregate(lanes) => lanes.iter().all(|lane| {
                lane.as_bits()
                    .is_some_and(|bits| bits.word(0) <= low_mask(container(ty)))
            }),
            _ => true,
        };
        let is_narrow = function.op(offsets) == Op::Cast(CastOp::ZExt)
            && function.ty(unextended(function, offsets)).scalar_bits() <= container(ty)
            && (scale == 1 || 8 * scale as u32 == ty.scalar_bits());
        if container(ty) == 32 || function.as_constant(offsets).is_some_and(fits) {
            return Some(Fusion::new(cost, [base, offsets, mask]));
        } else if is_narrow {
            return Some(Fusion::new(
                cost,
                [base, unextended(function, offsets), mask],
            ));
        }
    }
    (container(ty) == 32).then(|| Fusion::new(cost, [addresses, mask]))
}

/// `vaddva`, `vmlava` and their long forms, which `sum` adds to a scalar.
fn widening_sum(function: &Function, sum: Value) -> Option<Fusion> {
    let [total, across] = function.leading_operands(sum);
    (function.op(across) == Op::intrinsic(ReduceAdd)).then_some(())?;
    let mut term = function.operand(across, 0);
    if function.op(term) == Op::Select && is_tail_mask(function, function.operand(term, 0)) {
        term = function.operand(term, 1);
    }
    let inner = unextended(function, term);
    let is_product = function.op(inner) == Op::Binary(Mul);
    let mut terms = if is_product {
        function.leading_operands(inner)
    } else {
        [term; 2]
    };
    let fills =
        |value: Value| function.ty(value).bits() == BITS && function.ty(value).scalar_bits() > 1;
    if terms.iter().any(|&it| parts(function.ty(it)) > 1) {
        let is_alike = function.op(terms[0]) == function.op(terms[1]);
        terms = terms.map(|mut value| {
            while !fills(value) && is_alike && unextended(function, value) != value {
                value = function.operand(value, 0);
            }
            value
        });
    }
    let least = if function.ty(sum) != Type::I64 {
        8
    } else if is_product {
        16
    } else {
        32
    };
    let is_usable = |&it: &Value| {
        parts(function.ty(it)) == 1 && (least..=32).contains(&container(function.ty(it)))
    };
    terms
        .iter()
        .all(is_usable)
        .then(|| Fusion::new(1, [total].into_iter().chain(terms)))
}

impl ArmInfo {
    /// The cost of an instruction for one lane of type `ty`.
    fn scalar_cost(&self, op: Op, ty: Type) -> u32 {
        let unit = match ty {
            Type::F64 => Features::DOUBLE,
            Type::F32 => Features::SINGLE,
            _ => Features::HALF,
        };
        match op {
            Op::Load(_) | Op::Store(_) | Op::Branch => 1,
            Op::Binary(FRem)
            | Op::Intrinsic(Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow, _) => 2 * CALL,
            _ if ty.is_float() && !self.features.contains(unit) => CALL,
            Op::Binary(op) if op.is_division() && ty == Type::I64 => 2 * CALL,
            Op::Binary(op) if op.is_division() => 2,
            Op::FCmp(_) | Op::Intrinsic(SMin | SMax | UMin | UMax | Abs, _) => 2,
            Op::Intrinsic(Ctpop, _) => 10,
            _ => 1 + u32::from(ty == Type::I64),
        }
    }

    /// For one register; `None` if it is done lane by lane.
    fn operation_cost(&self, function: &Function, inst: Value, ty: Type) -> Option<u32> {
        // The high bits of a lane that is wider than its value must be filled in first.
        let fills = function.operands(inst).filter(|&it| {
            ty.bits() < BITS && unextended(function, it) == it && !function.op(it).is_constant()
        });
        let filling = fills.count() as u32;
        Some(match function.op(inst) {
            Op::Select if is_tail_mask(function, function.operand(inst, 0)) => 0,
            Op::Select | Op::Binary(And | Or | Xor) | Op::FNeg => 1,
            _ if ty.has_floats()
                && (!self.features.contains(Features::MVE_FLOAT) || ty.bits() < BITS) =>
            {
                return None;
            }
            Op::Binary(Add | Sub | Mul | Shl | FAdd | FSub | FMul) => 1,
            Op::Binary(LShr | AShr) | Op::ICmp(_) | Op::FCmp(_) => 1 + filling,
            Op::Binary(op)
                if op.is_division() && is_constant_splat(function, function.operand(inst, 1)) =>
            {
                4
            }
            Op::Address { .. } => 2,
            Op::Intrinsic(SMin | SMax | UMin | UMax | Abs | Ctlz | Bswap | BitReverse, _) => {
                1 + filling
            }
            Op::Intrinsic(SAddSat | UAddSat | SSubSat | USubSat, _) => 1 + 2 * filling,
            Op::Intrinsic(Fabs | Fma | FMulAdd | MinNum | MaxNum, _) => 1,
            Op::Intrinsic(Floor | Ceil | Trunc | Rint | Round | RoundEven, _) => 1,
            Op::Intrinsic(Cttz | Fshl | Fshr | CopySign, _) => 3,
            Op::Intrinsic(Ctpop, _) => 12,
            _ => return None,
        })
    }

    fn cast_cost(&self, op: CastOp, from: Type, to: Type) -> Option<u32> {
        use CastOp::*;
        let wide = if from.bits() < to.bits() { to } else { from };
        let converts = self.features.contains(Features::MVE_FLOAT);
        match op {
            PtrToInt | IntToPtr | Bitcast => Some(0),
            _ if [from, to].iter().any(|ty| ty.scalar() == Type::I1) => {
                (parts(wide) == 1).then_some(1)
            }
            Trunc | ZExt | SExt if parts(wide) == 1 => Some((op != Trunc).into()),
            // They go through the stack.
            Trunc | ZExt | SExt => Some(2 * parts(wide) + 2),
            FpExt | FpTrunc => None,
            _ if !converts || !wide.has_floats() && from.bits() != to.bits() => None,
            _ if from.bits() == to.bits() => Some(parts(wide)),
            _ => (parts(wide) == 1).then_some(1 + u32::from(to.has_floats())),
        }
    }

    /// `None` if it is done lane by lane. `ty` is the widest vector that it works on.
    fn vector_cost(&self, function: &Function, inst: Value, ty: Type) -> Option<u32> {
        let own = function.ty(inst);
        let is_predicated = function
            .operands(inst)
            .chain([inst])
            .any(|it| function.ty(it).scalar() == Type::I1 && function.ty(it).is_vector());
        match function.op(inst) {
            Op::Phi | Op::Freeze => Some(0),
            Op::ExtractElement | Op::InsertElement => Some(1),
            _ if container(ty) > 32 || ty.lanes() > 16 && is_predicated => None,
            Op::Intrinsic(ActiveLaneMask, _) => Some(0),
            Op::Shuffle(_) => match ShuffleKind::of(function, inst)? {
                _ if is_predicated => None,
                ShuffleKind::Splat => Some(1),
                ShuffleKind::Join | ShuffleKind::Field(_) | ShuffleKind::Interleave(_) => Some(0),
                ShuffleKind::Reverse => Some(5 * parts(ty)),
                ShuffleKind::Splice => Some(ty.lanes() * if container(ty) == 32 { 1 } else { 2 }),
            },
            Op::Intrinsic(ReduceFAdd, _) => {
                Some(ty.lanes() * if ty.scalar() == Type::F32 { 1 } else { 2 })
            }
            Op::Intrinsic(ReduceAdd | ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax, _) => {
                Some(1 + parts(ty))
            }
            Op::Intrinsic(..) if !own.is_vector() => None,
            Op::Cast(op) => self.cast_cost(
                op,
                sized(function.ty(function.operand(inst, 0))),
                sized(own),
            ),
            // Conditions are joined by one more comparison in a block, or else in core registers.
            op if ty.scalar() == Type::I1 => Some(if op == Op::Binary(Or) { 3 } else { 1 }),
            _ if is_predicated && parts(ty) > 1 => None,
            _ => Some(parts(ty) * self.operation_cost(function, inst, ty)?),
        }
    }
}

impl VectorUnit for ArmInfo {
    fn register_bits(&self) -> u32 {
        BITS
    }

    fn registers(&self) -> u32 {
        8
    }

    fn cost(&self, function: &Function, inst: Value) -> u32 {
        let op = function.op(inst);
        let Some(ty) = worked_vector(function, inst, 32) else {
            let types = function
                .operands(inst)
                .chain([inst])
                .map(|it| function.ty(it));
            let widest = types
                .max_by_key(|ty| (ty.is_float(), ty.bits()))
                .unwrap_or(Type::I32);
            return match op {
                _ if is_free_scalar(function, inst) => 0,
                Op::Switch => 2 * function.operand_count(inst) as u32,
                _ => self.scalar_cost(op, widest),
            };
        };
        // A float of 32 bits is in a scalar register of its own already.
        let moves = if ty.scalar() == Type::F32 && function.ty(inst) == ty && op == Op::Binary(FDiv)
        {
            0
        } else {
            3
        };
        let is_masked = matches!(op, Op::Intrinsic(own, _) if own.masked_address().is_some());
        let by_lane =
            || ty.lanes() * (self.scalar_cost(op, ty.scalar()) + moves + 3 * u32::from(is_masked));
        self.vector_cost(function, inst, ty)
            .filter(|_| !is_masked)
            .unwrap_or_else(by_lane)
    }

    fn fusion(&self, function: &Function, inst: Value) -> Option<Fusion> {
        let any_access = |inst: Value, ty: Type| {
            access(function, inst, sized(ty)).or_else(|| indexed_access(function, inst, sized(ty)))
        };
        let ty = function.ty(inst);
        match function.op(inst) {
            Op::Binary(Add) if !ty.is_vector() => widening_sum(function, inst),
            op @ (Op::Store(_) | Op::Intrinsic(MaskedStore | Scatter, _)) => {
                let value = Some(function.operand(inst, matches!(op, Op::Store(_)).into()))
                    .filter(|&it| function.ty(it).is_vector())?;
                let is_narrowed = function.op(value) == Op::Cast(CastOp::Trunc)
                    && averaged(function, value).is_none();
                let mut sources = is_narrowed
                    .then(|| function.operand(value, 0))
                    .into_iter()
                    .chain([value]);
                sources.find_map(|source| {
                    let mut fusion = any_access(inst, function.ty(source))?;
                    fusion.inputs.push(source);
                    Some(fusion)
                })
            }
            _ if !ty.is_vector() => None,
            Op::Cast(CastOp::ZExt | CastOp::SExt) => any_access(unextended(function, inst), ty),
            Op::Cast(CastOp::Trunc) if ty.bits() == BITS => {
                Some(Fusion::new(1, averaged(function, inst)?.0))
            }
            _ => any_access(inst, ty),
        }
    }

    fn branch_penalty(&self) -> u32 {
        0
    }

    fn has_gather(&self, ty: Type, _: bool) -> bool {
        parts(ty) <= 1 && container(ty) <= 32
    }

    fn has_group(&self, field: Type, factor: u32, _: u32) -> bool {
        matches!(factor, 2 | 4) && field.bits() == BITS && field.scalar_bits() <= 32
    }

    fn least_align(&self, ty: Type) -> Align {
        Align::of(u64::from(ty.scalar_bits() / 8).min(4))
    }

    fn best_align(&self, ty: Type) -> Align {
        Align::of(u64::from(ty.bits() / 8).min(4))
    }

    fn prefers_folded_tail(&self) -> bool {
        true
    }

    fn sums_in_loop(&self) -> bool {
        true
    }
}
