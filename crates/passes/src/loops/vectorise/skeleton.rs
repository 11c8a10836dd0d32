//! The control flow around the vector loops.
//!
//! ```text
//! too few iterations? a check fails? ─────────────────────┐
//! vector loop, if it has a whole round to do              │
//! narrower vector loop, likewise                          │
//! iterations left? ─────────────────────────────── scalar loop
//! exit ───────────────────────────────────────────────────┘
//! ```
//!
//! A test whose answer is known is left out, and the scalar loop may then be unreachable.

use rcc_ir::*;

use super::body::Kind;
use super::counters::{arithmetic, arithmetic_int};
use super::widen::{Site, State, widen};
use super::{Candidate, Plan, Stage};

/// The weights of a test that is expected to lead to the vector loop.
const LIKELY: [u32; 2] = [7, 1];

/// Gives each result of the loop with the phi that its users outside must take instead.
pub(super) fn build(function: &mut Function, plan: &Plan) -> Vec<(Value, Value)> {
    let (candidate, it) = (&plan.candidate, plan.candidate.body.it);
    let (main, last) = (plan.stages[0], plan.stages[plan.stages.len() - 1]);
    function.set_flags(function.terminator(it.latch), Flags::VECTORISED);
    let mut scalar = Join::new(function.split_edge(it.preheader, 0));
    let block = function.create_block();
    function.redirect_edge(it.preheader, 0, block);
    let location = function.location(function.terminator(it.latch));
    let mut flow = Flow {
        state: State::initial(function, candidate),
        builder: Builder {
            location,
            ..Builder::at_end(function, block)
        },
        candidate,
    };

    let (count, spare) = (candidate.outset.count, candidate.spare_iterations(main));
    let total = arithmetic_int(
        &mut flow.builder,
        BinaryOp::Add,
        count,
        1 - i64::from(spare),
    );
    // The total wraps to zero if the count is the greatest number, and the scalar loop does it all.
    let may_wrap = candidate.body.max_count == low_mask(flow.builder.function.ty(count).bits());
    let (measure, least) = match spare {
        0 if main.is_folded => (total, may_wrap.into()),
        0 => (total, last.step()),
        _ => (count, last.step() + spare - 1),
    };
    let least = flow
        .builder
        .function
        .int(flow.builder.function.ty(count), least.into());
    flow.go_on_if(IntPredicate::Uge, measure, least, &mut scalar);
    if let Some(permission) = plan.permission {
        flow.branch(permission, &mut scalar);
    }
    for &stage in &plan.stages {
        flow.run(stage, total, plan.stages.len() > 1);
    }

    let exit = candidate.body.only_exit.filter(|_| spare == 0);
    let results = match exit {
        Some(exit)
            if main.is_folded
                || flow.go_on_if(IntPredicate::Eq, flow.state.index, total, &mut scalar) =>
        {
            flow.exit(exit, total)
        }
        Some(_) => Vec::new(),
        None => {
            flow.jump(&mut scalar);
            Vec::new()
        }
    };
    resume(function, candidate, scalar);
    results
}

/// A block, and the state on each edge into it so far.
struct Join {
    block: Block,
    arrivals: Vec<State>,
}

impl Join {
    fn new(block: Block) -> Self {
        Join {
            block,
            arrivals: Vec::new(),
        }
    }

    /// The state in the block, with phis for what differs; `None` if it is not reached.
    fn merge(self, function: &mut Function) -> Option<State> {
        let first = self.arrivals.first()?;
        let mut merge = |pick: &dyn Fn(&State) -> Value| {
            let values: Vec<Value> = self.arrivals.iter().map(pick).collect();
            if values.iter().all(|&value| value == values[0]) {
                return values[0];
            }
            let phi = function.create(Op::Phi, function.ty(values[0]), &values);
            function.prepend(phi, self.block);
            phi
        };
        Some(State {
            index: merge(&|state| state.index),
            variables: (0..first.variables.len())
                .map(|it| merge(&|state| state.variables[it]))
                .collect(),
            results: (0..first.results.len())
                .map(|it| merge(&|state| state.results[it]))
                .collect(),
        })
    }
}

/// The end of what has been built.
struct Flow<'a> {
    builder: Builder<'a>,
    candidate: &'a Candidate<'a>,
    state: State,
}

impl Flow<'_> {
    fn jump(&mut self, to: &mut Join) {
        self.builder.jump(to.block);
        to.arrivals.push(self.state.clone());
    }

    fn branch(&mut self, condition: Value, otherwise: &mut Join) -> Block {
        let (from, next) = (self.builder.block(), self.builder.function.create_block());
        self.builder.branch(condition, next, otherwise.block);
        self.builder.function.set_weights(from, &LIKELY);
        otherwise.arrivals.push(self.state.clone());
        self.builder.position = Position::End(next);
        from
    }

    /// Returns whether the comparison can hold. If not, the flow has ended.
    fn go_on_if(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: Value,
        otherwise: &mut Join,
    ) -> bool {
        let known = match [left, right].map(|side| self.builder.function.as_unsigned(side)) {
            [_, Some(0)] if predicate == IntPredicate::Uge => Some(true),
            [Some(left), Some(right)] => Some(predicate.accepts(left.cmp(&right))),
            _ => None,
        };
        match known {
            Some(true) => {}
            Some(false) if predicate == IntPredicate::Eq => {
                self.jump(otherwise);
                return false;
            }
            _ => {
                let condition = self.builder.icmp(predicate, left, right);
                let from = self.branch(condition, otherwise);
                if predicate == IntPredicate::Eq {
                    self.builder.function.set_weights(from, &[]);
                }
            }
        }
        true
    }

    /// Adds a vector loop that does as many whole rounds as there are within `total` iterations.
    fn run(&mut self, stage: Stage, total: Value, may_be_skipped: bool) {
        let step = i64::from(stage.step());
        // If rounding up wraps, the index wraps to the same end.
        let rounded = arithmetic_int(
            &mut self.builder,
            BinaryOp::Add,
            total,
            if stage.is_folded { step - 1 } else { 0 },
        );
        let mask = self
            .builder
            .function
            .int(self.builder.function.ty(total), -step);
        let end = arithmetic(&mut self.builder, BinaryOp::And, rounded, mask);
        let [body, after, next] = [(); 3].map(|()| self.builder.function.create_block());
        let mut next = Join::new(next);
        if may_be_skipped {
            self.go_on_if(IntPredicate::Ne, end, self.state.index, &mut next);
        }
        let before = self.builder.jump(body);
        self.builder.position = Position::End(body);
        let undecided = self.builder.function.poison(Type::I1);
        let inside = self.builder.branch(undecided, after, body);
        self.builder.function.set_flags(inside, Flags::VECTORISED);
        self.builder.position = Position::End(after);
        let site = Site {
            before,
            inside,
            after: self.builder.jump(next.block),
        };

        let function = &mut *self.builder.function;
        let state = widen(function, self.candidate, stage, site, &self.state, total);
        let is_done = Builder::before(function, inside).icmp(IntPredicate::Eq, state.index, end);
        function.set_operand(inside, 0, is_done);
        next.arrivals.push(State {
            index: end,
            ..state
        });
        self.builder.position = Position::End(next.block);
        self.state = next.merge(function).expect("the loop leads there");
        // A loop that is skipped would have ended where it began.
        self.state.index = end;
    }

    /// Leaves by the loop's exit, once all `trips` iterations are done.
    fn exit(&mut self, exit: usize, trips: Value) -> Vec<(Value, Value)> {
        let Candidate { body, outset, .. } = self.candidate;
        let block = self.builder.function.split_edge(body.it.latch, exit);
        let merge = |(&result, &last_lane): (&Value, &Value)| {
            let value = match body.source_of(result) {
                Some(variable) if let Kind::Induction(_) = variable.kind => {
                    let index = if result == variable.phi {
                        outset.count
                    } else {
                        trips
                    };
                    outset.counters[&variable.phi].at(&mut self.builder, index)
                }
                Some(variable) => {
                    let number = body.variables.iter().position(|it| it.phi == variable.phi);
                    self.state.variables[number.unwrap_or_default()]
                }
                None => last_lane,
            };
            let function = &mut *self.builder.function;
            let phi = function.create(Op::Phi, function.ty(result), &[result, value]);
            function.prepend(phi, block);
            (result, phi)
        };
        let merged = body
            .results
            .iter()
            .zip(&self.state.results)
            .map(merge)
            .collect();
        self.builder.jump(block);
        merged
    }
}

/// Makes the scalar loop start where the vector loops stopped.
fn resume(function: &mut Function, candidate: &Candidate, join: Join) -> Option<()> {
    let block = join.block;
    let state = join.merge(function)?;
    for (variable, &carried) in candidate.body.variables.iter().zip(&state.variables) {
        let mut builder = Builder::before_end(function, block);
        let start = match variable.kind {
            Kind::Induction(_) => {
                candidate.outset.counters[&variable.phi].resumed_at(&mut builder, state.index)
            }
            _ => carried,
        };
        function.set_operand(variable.phi, candidate.body.it.entry_index, start);
    }
    Some(())
}
