//! Sparse conditional constant propagation.
//!
//! It assumes that a block never runs and that a value is constant until it sees otherwise. So it
//! finds what the simplifier cannot: a variable that a loop changes only on a path which that very
//! variable rules out.

use rcc_ir::*;
use smallvec::SmallVec;

use crate::Context;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Constant(Value),
    Varying,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let is_header = crate::simplify_cfg::loop_headers(function, cx.dominators(function).order());
    let starts_constant = |phi: Value| function.operands(phi).any(|x| function.op(x).is_constant());
    if !function
        .blocks()
        .any(|block| is_header[block] && function.phis(block).any(starts_constant))
    {
        return;
    }
    let mut solver = Solver {
        module: cx.module,
        users: Users::new(function),
        states: vec![State::Unseen; function.value_count()],
        is_open: function
            .blocks()
            .map(|block| {
                (
                    block,
                    smallvec::smallvec![false; function.predecessors(block).len()],
                )
            })
            .collect(),
        runs: vec![false; function.block_count()],
        blocks: vec![function.entry()],
        changed: Vec::new(),
        f: function,
    };
    solver.solve();
    solver.apply();
}

struct Solver<'a> {
    module: &'a Module,
    f: &'a mut Function,
    users: Users,
    states: Vec<State>,
    /// For each block, which of the edges into it may be taken.
    is_open: SecondaryMap<Block, SmallVec<[bool; 8]>>,
    runs: Vec<bool>,
    /// Blocks that have newly been found to run.
    blocks: Vec<Block>,
    /// Values whose users must be looked at again.
    changed: Vec<Value>,
}

impl Solver<'_> {
    fn solve(&mut self) {
        self.runs[0] = true;
        let mut insts = Vec::new();
        loop {
            if let Some(value) = self.changed.pop() {
                let runs = |user: &Value| {
                    self.f
                        .block_of(*user)
                        .is_some_and(|block| self.runs[block.index()])
                };
                insts.extend(self.users.of(self.f, value).filter(runs));
            } else if let Some(block) = self.blocks.pop() {
                insts.extend(self.f.insts(block));
            } else {
                return;
            }
            insts.drain(..).for_each(|inst| self.visit(inst));
        }
    }

    fn state(&self, value: Value) -> State {
        match self.f.block_of(value) {
            Some(_) => self.states[value.index()],
            None if self.f.op(value).is_constant() => State::Constant(value),
            None => State::Varying,
        }
    }

    /// Notes that `inst` may be as `state` says too.
    fn widen(&mut self, inst: Value, state: State) {
        let old = self.states[inst.index()];
        if state != State::Unseen && state != old && old != State::Varying {
            self.states[inst.index()] = if old == State::Unseen {
                state
            } else {
                State::Varying
            };
            self.changed.push(inst);
        }
    }

    fn visit(&mut self, inst: Value) {
        /// Looking at a larger phi each time that an operand changes would cost its square.
        const MAX_OPERANDS: usize = 64;
        let Some(block) = self
            .f
            .block_of(inst)
            .filter(|_| self.states[inst.index()] != State::Varying)
        else {
            return;
        };
        match self.f.op(inst) {
            Op::Phi if self.f.operand_count(inst) <= MAX_OPERANDS => {
                (0..self.f.operand_count(inst))
                    .for_each(|index| self.take_input(inst, block, index));
            }
            op if op.is_terminator() => self.visit_terminator(inst, block),
            _ => {
                let state = self.evaluate(inst);
                self.widen(inst, state);
            }
        }
    }

    fn take_input(&mut self, phi: Value, block: Block, index: usize) {
        if self.is_open[block][index] {
            self.widen(phi, self.state(self.f.operand(phi, index)));
        }
    }

    fn visit_terminator(&mut self, inst: Value, block: Block) {
        let chooses = matches!(self.f.op(inst), Op::Branch | Op::Switch);
        let taken = match chooses.then(|| self.state(self.f.operand(inst, 0))) {
            Some(State::Unseen) => return,
            Some(State::Constant(condition)) => self.f.taken_successor(inst, condition),
            _ => None,
        };
        if taken.is_none() {
            self.widen(inst, State::Varying);
        }
        for index in taken.map_or(0..self.f.successors(block).len(), |index| index..index + 1) {
            let Edge {
                block: target,
                index,
            } = self.f.successors(block)[index];
            if !std::mem::replace(&mut self.is_open[target][index as usize], true) {
                let is_new = !std::mem::replace(&mut self.runs[target.index()], true);
                self.blocks.extend(is_new.then_some(target));
                let phis: SmallVec<[Value; 8]> = self.f.phis(target).collect();
                phis.into_iter()
                    .for_each(|phi| self.take_input(phi, target, index as usize));
            }
        }
    }

    fn evaluate(&mut self, inst: Value) -> State {
        let (op, ty) = (self.f.op(inst), self.f.ty(inst));
        if op == Op::Select
            && let State::Constant(condition) = self.state(self.f.operand(inst, 0))
            && let Some(truth) = self.f.as_unsigned(condition)
        {
            return self.state(self.f.operand(inst, 2 - truth as usize));
        }
        if !matches!(op, Op::Binary(_)) && !self.f.is_speculatable(inst) {
            return State::Varying;
        }
        let mut operands: SmallVec<[Constant; 3]> = SmallVec::new();
        for operand in self.f.operands(inst) {
            match self.state(operand) {
                State::Constant(value) => operands.extend(self.f.as_constant(value)),
                other => return other,
            }
        }
        let result = fold::operation(self.module, op, ty, &operands);
        result.map_or(State::Varying, |constant| {
            State::Constant(self.f.constant(constant))
        })
    }

    /// Branches on the constants are left for the passes that follow.
    fn apply(self) {
        for (index, state) in self.states.into_iter().enumerate() {
            if let State::Constant(constant) = state {
                self.f.replace(Value::new(index), constant);
            }
        }
    }
}
