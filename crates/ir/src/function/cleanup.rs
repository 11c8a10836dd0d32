//! Removes blocks that cannot run and instructions whose values nobody needs.

use super::*;

impl Function {
    /// Returns whether there were any. Phis that are left with one operand stay.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        if self.all_reachable_at == Some(self.versions.graph) {
            return false;
        }
        let reached = &mut crate::no_marks(self.block_count())[..];
        let mut work: SmallVec<[Block; 32]> = smallvec::smallvec![self.entry()];
        reached[0] = true;
        let mut reached_count = 0;
        while let Some(block) = work.pop() {
            reached_count += 1;
            for edge in self.successors(block) {
                if !std::mem::replace(&mut reached[edge.block.index()], true) {
                    work.push(edge.block);
                }
            }
        }
        if reached_count < reached.len() {
            work.extend(self.blocks().filter(|block| !reached[block.index()]));
        }
        work.iter().for_each(|&block| self.remove_successors(block));
        work.iter().for_each(|&block| self.remove_block(block));
        self.all_reachable_at = Some(self.versions.graph);
        !work.is_empty()
    }

    /// Erases `value` if it is an instruction that is unused and removable, and then likewise what
    /// only it used. Returns whether it was erased.
    #[inline]
    pub fn erase_if_dead(&mut self, module: &Module, value: Value) -> bool {
        let is_dead = self.is_dead(module, value);
        if is_dead {
            self.erase_with_operands(module, value);
        }
        is_dead
    }

    #[inline]
    fn is_dead(&self, module: &Module, value: Value) -> bool {
        self.use_count(value) == 0
            && self.block_of(value).is_some()
            && self.is_removable(module, value)
    }

    /// Erases `inst`, and then the removable instructions that only it used.
    pub fn erase_with_operands(&mut self, module: &Module, inst: Value) {
        let mut work: SmallVec<[Value; 16]> = self.operands(inst).collect();
        self.erase(inst);
        while let Some(value) = work.pop() {
            if self.is_dead(module, value) {
                work.extend(self.operands(value));
                self.erase(value);
            }
        }
    }

    /// Erases all that no effect depends on, cycles of phis included.
    pub fn remove_dead_instructions(&mut self, module: &Module) {
        let live = &mut crate::no_marks(self.value_count())[..];
        let mut doubtful = SmallVec::<[Value; 64]>::new();
        for block in self.blocks().rev() {
            for inst in self.insts_backwards(block) {
                if !live[inst.index()] && self.is_removable(module, inst) {
                    doubtful.push(inst);
                    continue;
                }
                // Going backwards, most operands are still to come, and need no work list.
                self.operands(inst).for_each(|x| live[x.index()] = true);
            }
        }
        let mut work = doubtful.clone();
        work.retain(|inst: &mut Value| live[inst.index()]);
        while let Some(inst) = work.pop() {
            for operand in self.operands(inst) {
                if !std::mem::replace(&mut live[operand.index()], true) {
                    work.push(operand);
                }
            }
        }
        for inst in doubtful.into_iter().filter(|inst| !live[inst.index()]) {
            self.erase(inst);
        }
    }

    /// Replaces `first` and the rest of its block with `unreachable`.
    pub fn cut_block_at(&mut self, first: Value) {
        let block = self.links[first].block;
        self.remove_successors(block);
        let end = Builder::before(self, first).inst(Op::Unreachable, Type::VOID, &[]);
        while let Some(inst) = self.last(block).filter(|&last| last != end) {
            self.discard(inst);
        }
    }

    /// Erases an instruction that never runs. Its remaining users get poison.
    pub fn discard(&mut self, inst: Value) {
        if self.use_count(inst) > 0 {
            let poison = self.poison(self.ty(inst));
            self.replace(inst, poison);
        } else {
            self.erase(inst);
        }
    }

    /// The successor that a `Branch` or `Switch` takes when its first operand is `condition`, if
    /// that is an integer constant.
    pub fn taken_successor(&self, terminator: Value, condition: Value) -> Option<usize> {
        match (self.op(terminator), self.op(condition)) {
            (Op::Branch, Op::Int(truth)) => Some(usize::from(truth == 0)),
            (Op::Switch, op) => {
                let is_number = matches!(op, Op::Int(_))
                    || matches!(op, Op::Constant(id) if self.constant_data(id).as_bits().is_some());
                let mut cases = is_number.then(|| self.operands(terminator).skip(1))?;
                Some(
                    cases
                        .position(|case| case == condition)
                        .map_or(0, |case| case + 1),
                )
            }
            _ => None,
        }
    }
}
