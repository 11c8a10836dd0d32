//! What each phi of a loop's header is, in the terms that a vectoriser needs: an induction, a
//! reduction, or a first-order recurrence.

mod reduction;

use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Loop, ScalarEvolution, Scev};

pub use reduction::{Finder, Reduction, ReductionKind};

/// The most instructions that may depend on a reduction or recurrence.
const MAX_DEPENDENTS: usize = 64;

#[derive(Clone, Debug)]
pub enum Descriptor {
    Induction(Induction),
    Reduction(Reduction),
    Recurrence(FirstOrderRecurrence),
}

/// A phi that moves by an invariant step.
#[derive(Clone, Copy, Debug)]
pub enum Induction {
    /// With `narrow`, it passes through casts, and is an induction only while it fits that type.
    Integer {
        step: Scev,
        narrow: Option<Narrowing>,
    },
    /// The step is in bytes.
    Pointer { step: Scev },
    /// `op` adds or subtracts. Unless it `may_reassociate`, the steps must be taken one by one.
    Float {
        op: BinaryOp,
        step: Value,
        may_reassociate: bool,
    },
}

/// A truncation to `bits`, and an extension back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrowing {
    pub bits: u32,
    pub signed: bool,
}

/// A phi that holds what `previous`, which does not depend on it, was one iteration ago.
#[derive(Clone, Debug)]
pub struct FirstOrderRecurrence {
    pub previous: Value,
    /// The instructions that must move below `previous`, in order.
    pub to_sink: Vec<Value>,
}

/// Describes the phis of one loop that has one entry and one latch.
pub struct Describer<'s, 'a> {
    evolution: &'s mut ScalarEvolution<'a>,
    id: Loop,
    latch_index: usize,
    /// The users within the loop, once for each use.
    users: FxHashMap<Value, SmallVec<[Value; 2]>>,
    /// Each instruction's place in the loop.
    order: FxHashMap<Value, usize>,
}

impl<'s, 'a> Describer<'s, 'a> {
    pub fn new(evolution: &'s mut ScalarEvolution<'a>, id: Loop) -> Option<Self> {
        let (function, loops) = (&*evolution.function, evolution.loops);
        loops.entry(function, id)?;
        let latch_index = loops.latch(function, id)?.index as usize;
        let order = loops.insts(function, id).zip(0..).collect();
        let mut users: FxHashMap<Value, SmallVec<[Value; 2]>> = FxHashMap::default();
        for inst in loops.insts(function, id) {
            for operand in function
                .operands(inst)
                .filter(|&it| loops.defines(function, id, it))
            {
                users.entry(operand).or_default().push(inst);
            }
        }
        Some(Describer {
            evolution,
            id,
            latch_index,
            users,
            order,
        })
    }

    pub fn describe(&mut self, phi: Value) -> Option<Descriptor> {
        let next = self.evolution.function.operand(phi, self.latch_index);
        (self.induction(phi, next).map(Descriptor::Induction))
            .or_else(|| self.reduction(phi, next).map(Descriptor::Reduction))
            .or_else(|| self.recurrence(phi, next).map(Descriptor::Recurrence))
    }

    fn function(&self) -> &Function {
        self.evolution.function
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.order.contains_key(&value)
    }

    fn users(&self, value: Value) -> &[Value] {
        self.users.get(&value).map_or(&[], |users| users)
    }

    fn induction(&mut self, phi: Value, next: Value) -> Option<Induction> {
        let ty = self.function().ty(phi);
        if ty.is_float() {
            let (op, step) = self.increment(next, |operand| operand == phi)?;
            let may_reassociate = self.function().flags(next).contains(Flags::REASSOC);
            return Some(Induction::Float {
                op,
                step,
                may_reassociate,
            });
        }
        let scev = self.evolution.of(phi)?;
        match self.evolution.as_affine(scev, self.id) {
            Some(it) if ty.is_pointer() => Some(Induction::Pointer { step: it.step }),
            Some(it) => Some(Induction::Integer {
                step: it.step,
                narrow: None,
            }),
            None => self.induction_through_casts(phi, next),
        }
    }

    /// `narrow(phi) + step` or `narrow(phi + step)`.
    fn induction_through_casts(&mut self, phi: Value, next: Value) -> Option<Induction> {
        let function = self.function();
        let of_phi = |value| narrowing(function, value).filter(|&(source, _)| source == phi);
        let ((op, step), narrow) = match narrowing(function, next) {
            Some((sum, narrow)) => (self.increment(sum, |operand| operand == phi)?, narrow),
            None => (
                self.increment(next, |operand| of_phi(operand).is_some())?,
                function.operands(next).find_map(of_phi)?.1,
            ),
        };
        let step = self
            .evolution
            .seen_from(self.evolution.loops.header(self.id), step)?;
        Some(Induction::Integer {
            step: self
                .evolution
                .scale(step, if op == BinaryOp::Sub { -1 } else { 1 }),
            narrow: Some(narrow),
        })
    }

    /// The operation and the invariant, if `inst` adds that to a chosen operand or subtracts it.
    fn increment(
        &self,
        inst: Value,
        is_chosen: impl Fn(Value) -> bool,
    ) -> Option<(BinaryOp, Value)> {
        use BinaryOp::{Add, FAdd, FSub, Sub};
        let Op::Binary(op @ (Add | Sub | FAdd | FSub)) = self.function().op(inst) else {
            return None;
        };
        let step = match self.function().leading_operands(inst) {
            [left, right] if is_chosen(left) => right,
            [left, right] if is_chosen(right) && op.is_commutative() => left,
            _ => return None,
        };
        self.is_invariant(step).then_some((op, step))
    }

    /// What depends on `phi` within one iteration, as far as `follow` lets it, in order.
    fn dependents(&self, phi: Value, follow: impl Fn(Value) -> bool) -> Option<Vec<Value>> {
        let (mut found, mut work) = (Vec::new(), vec![phi]);
        while let Some(value) = work.pop() {
            for &user in self.users(value) {
                if user != phi && !found.contains(&user) && follow(user) {
                    (found.len() < MAX_DEPENDENTS).then(|| found.push(user))?;
                    work.push(user);
                }
            }
        }
        found.sort_by_key(|inst| self.order[inst]);
        Some(found)
    }

    fn recurrence(&self, phi: Value, previous: Value) -> Option<FirstOrderRecurrence> {
        let (function, loops) = (self.function(), self.evolution.loops);
        if self.is_invariant(previous) {
            return Some(FirstOrderRecurrence {
                previous,
                to_sink: Vec::new(),
            });
        }
        let (block, place) = (function.block_of(previous)?, *self.order.get(&previous)?);
        let is_header_phi = |inst| {
            function.op(inst) == Op::Phi && function.block_of(inst) == Some(loops.header(self.id))
        };
        // A phi that passes the value on to the next iteration uses it at the latch.
        let is_too_early = |user: Value| {
            let is_dominated = function
                .block_of(user)
                .is_some_and(|own| self.evolution.dominators.dominates(block, own));
            !(is_header_phi(user) || is_dominated && self.order[&user] > place)
        };
        let to_sink = self.dependents(phi, is_too_early)?;
        let can_sink = |&inst: &Value| inst != previous && function.is_speculatable(inst);
        (previous != phi && to_sink.iter().all(can_sink) && !self.leads_back(previous, phi))
            .then_some(FirstOrderRecurrence { previous, to_sink })
    }

    /// Whether `value` depends on `phi` over any number of iterations.
    fn leads_back(&self, value: Value, phi: Value) -> bool {
        self.dependents(phi, |_| true)
            .is_none_or(|all| all.contains(&value))
    }
}

/// The value that `inst` narrows: as `ext(trunc x)`, as `x & mask`, or as `x << k >> k`.
fn narrowing(function: &Function, inst: Value) -> Option<(Value, Narrowing)> {
    let (ty, inner) = (function.ty(inst), function.operands(inst).next()?);
    let constant = |inst| function.as_unsigned(function.operand(inst, 1));
    let (source, bits, signed) = match (function.op(inst), function.op(inner)) {
        (Op::Cast(op @ (CastOp::SExt | CastOp::ZExt)), Op::Cast(CastOp::Trunc)) => (
            function.operand(inner, 0),
            function.ty(inner).bits(),
            op == CastOp::SExt,
        ),
        (Op::Binary(BinaryOp::And), _) => {
            let mask = constant(inst).filter(|mask| mask.wrapping_add(1).is_power_of_two())?;
            (inner, mask.trailing_ones(), false)
        }
        (Op::Binary(BinaryOp::AShr), Op::Binary(BinaryOp::Shl)) => {
            let count = constant(inst).filter(|&count| Some(count) == constant(inner))?;
            (
                function.operand(inner, 0),
                ty.bits().checked_sub(count.try_into().ok()?)?,
                true,
            )
        }
        _ => return None,
    };
    (function.ty(source) == ty && bits >= 8).then_some((source, Narrowing { bits, signed }))
}
