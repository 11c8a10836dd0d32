//! Reductions and recurrences: what they are in the vector loop, and how they become scalars again.

use rcc_analysis::{Finder, Reduction, ReductionKind};
use rcc_ir::Intrinsic::*;
use rcc_ir::*;

use super::super::body::{Kind, Method, Variable};
use super::super::counters::narrowed;
use super::super::recipes::{WHOLE, lane_width};
use super::Widener;

/// A variable while the copies of the body are built.
pub(super) struct Carried<'a> {
    pub variable: &'a Variable,
    start: Value,
    /// Each phi, and its value after the last copy that used it. Copies keep reductions in lanes
    /// apart, so that none waits for another; anything else passes through them all.
    phis: Vec<(Value, Value)>,
}

impl<'a> Carried<'a> {
    pub fn new(variable: &'a Variable, start: Value) -> Self {
        Carried {
            variable,
            start,
            phis: Vec::new(),
        }
    }

    fn ends(&self) -> Vec<Value> {
        self.phis.iter().map(|&(_, latest)| latest).collect()
    }

    /// Itself and its finder, if it is the extremum whose place `phi` notes.
    fn found_by(&self, phi: Value) -> Option<(&Self, Finder)> {
        let Kind::Reduction(reduction, _) = &self.variable.kind else {
            return None;
        };
        Some((self, reduction.finder.filter(|finder| finder.phi == phi)?))
    }
}

impl Widener<'_> {
    /// What the variable's phi stands for in this copy; `None` for an induction.
    pub(super) fn enter(&mut self, carried: &mut Carried) -> Option<Value> {
        let (variable, lanes) = (carried.variable, self.lanes);
        // Such a recurrence differs only in the very first lane.
        let is_steady = !self.candidate.body.defines(self.function, variable.next);
        let start = match &variable.kind {
            Kind::Induction(_) => return None,
            Kind::Reduction(reduction, Method::Lanes | Method::Marks) => {
                Some(self.neutral(reduction, carried.start))
            }
            _ if self.copy.number > 0 => None,
            Kind::Reduction(..) => Some(carried.start),
            Kind::Recurrence if is_steady => {
                let rest = self.whole(variable.next);
                Some(self.before().insert_lane(rest, carried.start, 0))
            }
            Kind::Recurrence => Some(self.whole(carried.start)),
        };
        carried
            .phis
            .extend(start.map(|start| self.phi(start)).map(|phi| (phi, phi)));
        let (_, earlier) = *carried.phis.last()?;
        Some(match variable.kind {
            Kind::Recurrence if !is_steady => {
                let latest = self.whole(variable.next);
                self.inside()
                    .shuffle(earlier, latest, lanes - 1..2 * lanes - 1)
            }
            _ => earlier,
        })
    }

    pub(super) fn leave(&mut self, carried: &mut Carried) {
        let Some((phi, latest)) = carried.phis.last_mut() else {
            return;
        };
        let next = carried.variable.next;
        *latest = match carried.variable.kind {
            Kind::Reduction(_, Method::Sum | Method::Marks) => self.copy.vectors[&next],
            _ => self.vector(next, self.function.ty(*phi).scalar_bits()),
        };
        if let (Kind::Reduction(_, Method::Lanes | Method::Marks), Some(active)) =
            (&carried.variable.kind, self.copy.active)
        {
            *latest = self.inside().select(active, *latest, *phi);
        }
    }

    /// Closes the variable's phis, and gives its scalar value after the loop.
    pub(super) fn finish(&mut self, carried: &Carried, all: &[Carried]) -> Value {
        for &(phi, latest) in &carried.phis {
            self.function.push_operand(phi, latest);
        }
        let mut ends = carried.ends();
        let (reduction, method) = match &carried.variable.kind {
            Kind::Induction(_) => return carried.start,
            Kind::Recurrence => {
                let last = self.lanes - 1;
                return self.after().extract_lane(ends[0], last);
            }
            Kind::Reduction(reduction, method) => (reduction, *method),
        };
        self.location = self.function.location(reduction.result);
        if let ReductionKind::AnyOf(_) = reduction.kind {
            // A poison condition spoils its lane, though a later iteration may have replaced the value.
            for end in &mut ends {
                let ty = self.function.ty(*end);
                *end = self.after().inst(Op::Freeze, ty, &[*end]);
            }
        }
        let result = match method {
            Method::Sum => ends[0],
            Method::Lanes => self.combine_lanes(reduction, carried.start, &ends),
            Method::Marks => {
                let last = match all.iter().find_map(|it| it.found_by(carried.variable.phi)) {
                    Some((extremum, finder)) => self.mark_of_extremum(extremum, finder, &ends),
                    None => self.across(operations(reduction.kind), &ends),
                };
                self.read_mark(carried, reduction, last)
            }
        };
        if let Some(store) = reduction.store {
            let copy = self
                .function
                .copy_inst(store, &[self.function.operand(store, 0), result]);
            self.function.insert_before(copy, self.site.after);
        }
        result
    }

    /// The vector with which a reduction in lanes starts.
    fn neutral(&mut self, reduction: &Reduction, start: Value) -> Value {
        let bits = reduction
            .narrow
            .map_or(WHOLE, |narrow| lane_width(narrow.bits));
        let lane = self.lane_type(start, bits);
        let float = |bits: WideInt| Constant::from_bits(lane, bits);
        let constant = match (reduction.kind, lane.float_kind()) {
            (ReductionKind::Extremum(_), _) => return self.whole(start),
            (ReductionKind::AnyOf(_) | ReductionKind::FindLast(_), _) => {
                Constant::zero(self.mark_type(reduction))
            }
            (ReductionKind::Binary(BinaryOp::FMul), Some(kind)) => {
                let one = u128::from(low_mask(kind.exponent_bits() - 1)) << (kind.precision() - 1);
                float(WideInt::new(kind.bits(), one))
            }
            (_, Some(kind)) => float(WideInt::signed_min(kind.bits())),
            (ReductionKind::Binary(BinaryOp::Mul), _) => Constant::int(lane, 1),
            (ReductionKind::Binary(BinaryOp::And), _) => Constant::int(lane, -1),
            _ => Constant::zero(lane),
        };
        let ty = constant.ty.vector(self.lanes);
        self.function.constant(constant.splat(ty))
    }

    fn combine_lanes(&mut self, reduction: &Reduction, start: Value, ends: &[Value]) -> Value {
        let (ty, whole) = (self.function.ty(ends[0]), self.function.ty(start));
        let (op, across) = operations(reduction.kind);
        let flags = match reduction
            .chain
            .iter()
            .fold(Flags::FAST, |all, &it| all & self.function.flags(it))
        {
            _ if ty.has_ints() => Flags::empty(),
            // The start may have passed through none of the operations that promise more.
            _ if reduction.is_conditional => Flags::REASSOC,
            shared => shared | Flags::REASSOC,
        };
        let mut builder = self.after();
        let all = ends[1..].iter().fold(ends[0], |all, &end| {
            builder.flagged(op, ty, &[all, end], flags)
        });
        let operands: &[Value] = if matches!(across, ReduceFAdd | ReduceFMul) {
            &[start, all]
        } else {
            &[all]
        };
        let folded = builder.flagged(Op::intrinsic(across), ty.scalar(), operands, flags);
        if ty.has_floats() || matches!(reduction.kind, ReductionKind::Extremum(_)) {
            return folded;
        }
        let folded = builder.resize(folded, whole, false);
        let result = builder.inst(op, whole, &[folded, start]);
        reduction
            .narrow
            .map_or(result, |narrow| narrowed(&mut builder, result, narrow))
    }

    /// One step of a sum that is kept as a scalar.
    pub(super) fn add_to_sum(
        &mut self,
        variable: &Variable,
        sum: &Reduction,
        inst: Value,
    ) -> Value {
        let (op, ty) = (self.function.op(inst), self.function.ty(inst));
        let is_own = |value: &Value| *value == variable.phi || sum.members.contains(value);
        let (own, terms): (Vec<Value>, Vec<Value>) = self.function.operands(inst).partition(is_own);
        let (total, mut term) = (self.copy.vectors[&own[0]], self.whole(terms[0]));
        let vector = ty.vector(self.lanes);
        if let [_, factor] = terms[..] {
            let factor = self.whole(factor);
            term = self.inside().binary(BinaryOp::FMul, term, factor);
        } else if op == Op::Binary(BinaryOp::FSub) {
            term = self.inside().inst(Op::FNeg, vector, &[term]);
        }
        if let Some(active) = self.copy.active {
            let nothing = self.neutral(sum, inst);
            term = self.inside().select(active, term, nothing);
        }
        let mut builder = self.inside();
        if ty.is_float() {
            return builder.intrinsic(ReduceFAdd, ty, &[total, term]);
        }
        let across = builder.intrinsic(ReduceAdd, ty, &[term]);
        builder.inst(op, ty, &[total, across])
    }

    fn mark_type(&self, search: &Reduction) -> Type {
        let Self { candidate, .. } = self;
        match search.kind {
            ReductionKind::AnyOf(_) => {
                Type::int((candidate.unit.register_bits() / self.lanes).clamp(8, 32))
            }
            _ if candidate.body.max_count < u32::MAX.into() => Type::I32,
            _ => self.function.ty(self.index),
        }
    }

    /// A `select` or phi of a search, with a mark in place of the value that is found.
    pub(super) fn mark(&mut self, variable: &Variable, search: &Reduction, inst: Value) -> Value {
        let lane = self.mark_type(search);
        let mark = match search.kind {
            ReductionKind::AnyOf(_) => self.function.int(lane.vector(self.lanes), -1),
            _ => self.iteration_numbers(lane),
        };
        let is_select = self.function.op(inst) == Op::Select;
        let choice = |value: Value| match value == variable.phi || search.members.contains(&value) {
            true => self.copy.vectors[&value],
            false => mark,
        };
        let choices: Vec<Value> = self
            .function
            .operands(inst)
            .skip(is_select.into())
            .map(choice)
            .collect();
        if !is_select {
            return self.blend(self.function.block_of(inst).unwrap_or_default(), &choices);
        }
        let condition = self.whole(self.function.operand(inst, 0));
        self.inside().select(condition, choices[0], choices[1])
    }

    /// Combines all the lanes of integer `vectors`, after the loop.
    fn across(&mut self, (op, across): (Op, Intrinsic), vectors: &[Value]) -> Value {
        let ty = self.function.ty(vectors[0]);
        let mut builder = self.after();
        let all = vectors[1..].iter().fold(vectors[0], |all, &vector| {
            builder.inst(op, ty, &[all, vector])
        });
        builder.intrinsic(across, ty.scalar(), &[all])
    }

    /// The first or the last of the marks in the lanes whose extremum is that of them all.
    fn mark_of_extremum(&mut self, extremum: &Carried, finder: Finder, marks: &[Value]) -> Value {
        let Op::Intrinsic(intrinsic, _) = self.function.op(extremum.variable.next) else {
            unreachable!("only an intrinsic has a finder");
        };
        let (values, lanes) = (extremum.ends(), self.lanes);
        let best = self.across(operations(ReductionKind::Extremum(intrinsic)), &values);
        let mut builder = self.after();
        let best = builder.splat(best, lanes);
        // Negated, the first mark is the greatest, and no mark is still the least.
        let turn = |builder: &mut Builder, mark: Value| {
            let zero = builder.function.zero(builder.function.ty(mark));
            if finder.keeps_first {
                builder.binary(BinaryOp::Sub, zero, mark)
            } else {
                mark
            }
        };
        let keep = |(&value, &mark): (&Value, &Value)| {
            let (is_best, mark) = (
                builder.icmp(IntPredicate::Eq, value, best),
                turn(&mut builder, mark),
            );
            let none = builder.function.zero(builder.function.ty(mark));
            builder.select(is_best, mark, none)
        };
        let kept: Vec<Value> = values.iter().zip(marks).map(keep).collect();
        let greatest = self.across(operations(ReductionKind::Extremum(UMax)), &kept);
        turn(&mut self.after(), greatest)
    }

    /// The result of a search whose deciding mark is `last`.
    fn read_mark(&mut self, carried: &Carried, search: &Reduction, last: Value) -> Value {
        let (ty, counters) = (self.function.ty(last), &self.candidate.outset.counters);
        let mut builder = self.after();
        let found = match search.kind {
            ReductionKind::AnyOf(value) => value,
            _ => {
                let index = builder.binary_int(BinaryOp::Add, last, -1);
                counters[&carried.variable.phi].at(&mut builder, index)
            }
        };
        let none = builder.function.zero(ty);
        let is_missing = builder.icmp(IntPredicate::Eq, last, none);
        builder.select(is_missing, carried.start, found)
    }
}

/// What combines two vectors of a reduction, and what combines the lanes of one.
fn operations(kind: ReductionKind) -> (Op, Intrinsic) {
    match kind {
        ReductionKind::AnyOf(_) => (Op::Binary(BinaryOp::Or), ReduceOr),
        ReductionKind::FindLast(_) => (Op::intrinsic(UMax), ReduceUMax),
        ReductionKind::Binary(op) => (
            Op::Binary(op),
            match op {
                BinaryOp::Add => ReduceAdd,
                BinaryOp::Mul => ReduceMul,
                BinaryOp::And => ReduceAnd,
                BinaryOp::Or => ReduceOr,
                BinaryOp::Xor => ReduceXor,
                BinaryOp::FAdd => ReduceFAdd,
                _ => ReduceFMul,
            },
        ),
        ReductionKind::Extremum(intrinsic) => (
            Op::intrinsic(intrinsic),
            match intrinsic {
                SMin => ReduceSMin,
                SMax => ReduceSMax,
                UMin => ReduceUMin,
                UMax => ReduceUMax,
                MinNum => ReduceFMin,
                MaxNum => ReduceFMax,
                Minimum => ReduceFMinimum,
                _ => ReduceFMaximum,
            },
        ),
    }
}
