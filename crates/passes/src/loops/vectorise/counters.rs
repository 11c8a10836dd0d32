//! What is computed before the loop, and the formulas that give an induction in any iteration.

use rcc_analysis::{Induction, Narrowing, ReductionKind, ScalarEvolution, Scev};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::body::{Kind, Variable};
use super::{Body, Memory, Verdict};

/// Values that the preheader has.
pub(super) struct Outset {
    /// How often the back edge is taken.
    pub count: Value,
    /// The first address of each stream.
    pub streams: Vec<Value>,
    /// By phi: each induction, and what each reduction that finds a last iteration takes from that.
    pub counters: FxHashMap<Value, Counter>,
}

#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub start: Value,
    /// In bytes, for a pointer.
    pub step: Value,
    pub op: BinaryOp,
    /// See [`Variable::narrowing`].
    pub narrowing: Option<(Narrowing, bool)>,
}

impl Outset {
    pub fn new(evolution: &mut ScalarEvolution, body: &Body, memory: &Memory) -> Verdict<Self> {
        let end = evolution.function.terminator(body.it.preheader);
        let mut counters = FxHashMap::default();
        for variable in &body.variables {
            let counter = match &variable.kind {
                Kind::Induction(induction) => of_induction(evolution, variable, *induction, end),
                Kind::Reduction(reduction, _)
                    if let ReductionKind::FindLast(value) = reduction.kind =>
                {
                    of_affine_value(evolution, body, value, end)
                }
                _ => continue,
            };
            counters.insert(
                variable.phi,
                counter.ok_or("an induction cannot be computed ahead")?,
            );
        }
        let streams = memory.streams.iter();
        Ok(Outset {
            count: evolution.expand(body.count, end),
            streams: streams
                .map(|it| evolution.expand_pointer(it.start, it.base, end))
                .collect(),
            counters,
        })
    }
}

fn try_expand(evolution: &mut ScalarEvolution, scev: Scev, end: Value) -> Option<Value> {
    evolution
        .expansion_cost(scev)
        .map(|_| evolution.expand(scev, end))
}

fn of_induction(
    evolution: &mut ScalarEvolution,
    variable: &Variable,
    induction: Induction,
    end: Value,
) -> Option<Counter> {
    let (op, step) = match induction {
        Induction::Float { op, step, .. } => (op, step),
        Induction::Integer { step, .. } | Induction::Pointer { step } => {
            (BinaryOp::Add, try_expand(evolution, step, end)?)
        }
    };
    Some(Counter {
        start: variable.start,
        step,
        op,
        narrowing: variable.narrowing(evolution.function),
    })
}

fn of_affine_value(
    evolution: &mut ScalarEvolution,
    body: &Body,
    value: Value,
    end: Value,
) -> Option<Counter> {
    let (id, scev) = (body.it.id, evolution.of(value)?);
    let recurrence = evolution.as_affine(scev, id)?;
    let start = if evolution.function.ty(value).is_pointer() {
        let base = evolution.base_pointer(value, id)?;
        evolution.pointer_cost(recurrence.start, base, id)?;
        evolution.expand_pointer(recurrence.start, base, end)
    } else {
        try_expand(evolution, recurrence.start, end)?
    };
    Some(Counter {
        start,
        step: try_expand(evolution, recurrence.step, end)?,
        op: BinaryOp::Add,
        narrowing: None,
    })
}

impl Counter {
    /// Its value in iteration number `index`.
    pub fn at(&self, builder: &mut Builder, index: Value) -> Value {
        let value = self.unwrapped_at(builder, index);
        self.wrap(builder, value, self.step)
    }

    /// The same where the index may be 0 because a check failed, and the formula with it.
    pub fn resumed_at(&self, builder: &mut Builder, index: Value) -> Value {
        let value = self.at(builder, index);
        match self.narrowing {
            Some(_) => self.start_or(builder, index, value),
            None => value,
        }
    }

    /// The start if `index` is 0, and otherwise `value`.
    fn start_or(&self, builder: &mut Builder, index: Value, value: Value) -> Value {
        let zero = builder.function.zero(builder.function.ty(index));
        let is_first = builder.icmp(IntPredicate::Eq, index, zero);
        builder.select(is_first, self.start, value)
    }

    /// [`Self::at`], as if it were never narrowed.
    pub fn unwrapped_at(&self, builder: &mut Builder, index: Value) -> Value {
        let (ty, step_type) = (
            builder.function.ty(self.start),
            builder.function.ty(self.step),
        );
        if builder.function.as_unsigned(index) == Some(0) {
            return self.start;
        }
        if ty.is_float() {
            let steps = builder.cast(CastOp::UiToFp, index, ty);
            let distance = builder.binary(BinaryOp::FMul, steps, self.step);
            let value = builder.binary(self.op, self.start, distance);
            // Zero times an infinite step is NaN.
            return self.start_or(builder, index, value);
        }
        let index = match builder.function.as_unsigned(index) {
            Some(known) => builder.function.int(step_type, known as i64),
            None => builder.resize(index, step_type, false),
        };
        let distance = arithmetic(builder, BinaryOp::Mul, index, self.step);
        match ty.is_pointer() {
            true => builder.inst(
                Op::Address {
                    scale: 1,
                    offset: 0,
                },
                ty,
                &[self.start, distance],
            ),
            false => arithmetic(builder, BinaryOp::Add, distance, self.start),
        }
    }

    /// Narrows an unwrapped value, or a vector of them. `step` has the same type.
    pub fn wrap(&self, builder: &mut Builder, mut value: Value, step: Value) -> Value {
        let Some((narrow, steps_last)) = self.narrowing else {
            return value;
        };
        if steps_last {
            value = builder.binary(BinaryOp::Sub, value, step);
        }
        value = narrowed(builder, value, narrow);
        match steps_last {
            true => builder.binary(BinaryOp::Add, value, step),
            false => value,
        }
    }
}

/// The low bits of `value`, extended again.
pub(super) fn narrowed(builder: &mut Builder, value: Value, narrow: Narrowing) -> Value {
    if !narrow.signed {
        return builder.binary_int(BinaryOp::And, value, low_mask(narrow.bits) as i64);
    }
    let spare = i64::from(builder.function.ty(value).scalar_bits() - narrow.bits);
    let raised = builder.binary_int(BinaryOp::Shl, value, spare);
    builder.binary_int(BinaryOp::AShr, raised, spare)
}

/// An `add`, `mul` or `and` of scalars, folded where that is plain: the control flow that is built, and
/// the unroller after it, go by which counts are constant.
pub(super) fn arithmetic(builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    let function = &mut *builder.function;
    let folded = match (op, function.as_signed(left), function.as_signed(right)) {
        (BinaryOp::Add, _, Some(0)) | (BinaryOp::Mul, _, Some(1)) => return left,
        (BinaryOp::Add, Some(left), Some(right)) => left.wrapping_add(right),
        (BinaryOp::Mul, Some(left), Some(right)) => left.wrapping_mul(right),
        (BinaryOp::And, Some(left), Some(right)) => left & right,
        _ => return builder.binary(op, left, right),
    };
    function.int(function.ty(left), folded)
}

/// [`arithmetic`] with a constant.
pub(super) fn arithmetic_int(
    builder: &mut Builder,
    op: BinaryOp,
    left: Value,
    right: i64,
) -> Value {
    let right = builder.function.int(builder.function.ty(left), right);
    arithmetic(builder, op, left, right)
}
