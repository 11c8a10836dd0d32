//! Removes the edges that a terminator cannot take or need not tell apart.

use rcc_analysis::Interval;
use rcc_ir::*;

use super::Graph;

impl Graph<'_> {
    pub(super) fn simplify_terminator(&mut self, block: Block) {
        let terminator = self.f.terminator(block);
        match self.f.op(terminator) {
            Op::Branch => self.simplify_branch(block, terminator),
            Op::Switch => self.simplify_switch(block, terminator),
            Op::Invoke(_) => self.simplify_invoke(block, terminator),
            Op::IndirectBranch => self.simplify_indirect_branch(block, terminator),
            Op::Unreachable => self.erase_before_unreachable(terminator),
            _ => {}
        }
    }

    /// Whether entering `block` is undefined behaviour.
    fn is_dead_end(&self, block: Block) -> bool {
        self.f.op(self.f.terminator(block)) == Op::Unreachable
            && self.f.insertion_point(block) == self.f.terminator(block)
    }

    fn simplify_branch(&mut self, block: Block, branch: Value) {
        let targets = [0, 1].map(|index| self.f.successor(block, index));
        let taken = match self.f.taken_successor(branch, self.f.operand(branch, 0)) {
            Some(index) => index,
            None if targets[0] == targets[1] || self.is_dead_end(targets[1]) => 0,
            None if self.is_dead_end(targets[0]) => 1,
            None => return,
        };
        self.needs_another_round = true;
        self.keep_only_successor(block, taken);
    }

    fn simplify_switch(&mut self, block: Block, switch: Value) {
        if let Some(index) = self.f.taken_successor(switch, self.f.operand(switch, 0)) {
            return self.keep_only_successor(block, index);
        }
        let default = self.f.successor(block, 0);
        for index in (1..self.f.operand_count(switch)).rev() {
            let target = self.f.successor(block, index);
            if target == default || self.is_dead_end(target) {
                self.f.remove_case(block, index);
            }
        }
        let cases = self.f.operand_count(switch) - 1;
        if self.is_dead_end(default) && (1..=2).contains(&cases) {
            self.f.swap_successors(block, 0, cases);
            self.f.remove_case(block, cases);
        }
        if self.f.operand_count(switch) == 1 {
            return self.keep_only_successor(block, 0);
        }
        self.switch_to_branch(block, switch);
    }

    /// A switch whose cases are consecutive and share their target is a range test.
    fn switch_to_branch(&mut self, block: Block, switch: Value) -> Option<()> {
        let (target, f) = (self.f.successor(block, 1), &mut *self.f);
        f.successors(block)[1..]
            .iter()
            .all(|edge| edge.block == target)
            .then_some(())?;
        let ([value, case], count) = (f.leading_operands(switch), f.operand_count(switch) - 1);
        let condition = if count == 1 {
            Builder::before(f, switch).icmp(IntPredicate::Eq, value, case)
        } else {
            let cases: Vec<u64> = f
                .operands(switch)
                .skip(1)
                .map(|x| f.as_unsigned(x))
                .collect::<Option<_>>()?;
            let all = Interval::inclusive(
                f.ty(value).bits(),
                *cases.iter().min()?,
                *cases.iter().max()?,
            );
            let last =
                (all.span == count as u64 - 1).then(|| f.int(f.ty(value), all.span as i64))?;
            let mut builder = Builder::before(f, switch);
            let moved = builder.binary_int(BinaryOp::Sub, value, all.first as i64);
            builder.icmp(IntPredicate::Ule, moved, last)
        };
        let mut weights = f.weights(block).to_vec();
        if let [default, cases @ ..] = &weights[..] {
            weights = vec![
                *default,
                cases
                    .iter()
                    .fold(0, |sum, &weight| weight.saturating_add(sum)),
            ];
        }
        (2..=count)
            .rev()
            .for_each(|index| f.swap_remove_edge(block, index));
        f.set_weights(block, &weights);
        f.swap_successors(block, 0, 1);
        f.set_op(switch, Op::Branch);
        f.set_operands(switch, &[condition]);
        Some(())
    }

    fn simplify_invoke(&mut self, block: Block, invoke: Value) {
        let handler = self.f.successor(block, 1);
        if !self.f.may_unwind(self.module, invoke)
            || self.is_dead_end(handler)
            || self.only_resumes(handler)
        {
            self.f.drop_unwind_edge(block);
        }
    }

    /// Whether a landing pad catches nothing and cleans nothing up.
    fn only_resumes(&self, handler: Block) -> bool {
        /// The pad is searched once for each invoke that leads to it.
        const MAX_INSTS: usize = 256;
        let f = &*self.f;
        let is_idle = |inst: Value| {
            matches!(
                f.op(inst),
                Op::Phi | Op::LandingPad { .. } | Op::Intrinsic(Intrinsic::LifetimeEnd, _)
            )
        };
        let last = self.jump_target(handler).unwrap_or(handler);
        let resume = f.terminator(last);
        let mut insts = self.body(handler).chain(self.body(last)).enumerate();
        if f.op(resume) != Op::Resume
            || !insts.all(|(count, inst)| count < MAX_INSTS && is_idle(inst))
        {
            return false;
        }
        let mut exception = f.operand(resume, 0);
        if last != handler && f.op(exception) == Op::Phi && f.block_of(exception) == Some(last) {
            exception = f.operand(exception, f.successors(handler)[0].index as usize);
        }
        f.op(exception) == Op::LandingPad { cleanup: true }
            && f.block_of(exception) == Some(handler)
            && f.operand_count(exception) == 0
    }

    fn simplify_indirect_branch(&mut self, block: Block, branch: Value) {
        let address = self
            .f
            .as_constant(self.f.operand(branch, 0))
            .map(|constant| constant.kind);
        let label = match address {
            Some(ConstantKind::BlockAddress { function, label }) if function == self.f.id => {
                self.f.label(label)
            }
            _ => None,
        };
        if let Some(index) = self
            .f
            .successors(block)
            .iter()
            .position(|edge| Some(edge.block) == label)
        {
            self.keep_only_successor(block, index);
        }
    }

    fn erase_before_unreachable(&mut self, terminator: Value) {
        let is_pinned = |op: Op| matches!(op, Op::LandingPad { .. } | Op::Phi);
        while let Some(inst) = self.f.previous(terminator)
            && !is_pinned(self.f.op(inst))
            && self.f.always_continues(self.module, inst)
        {
            self.f.discard(inst);
            self.needs_another_round = true;
        }
    }
}
