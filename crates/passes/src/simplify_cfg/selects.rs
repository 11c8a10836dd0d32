//! Replaces branches with selects, by running the cheap code that they skip.

use rcc_analysis::is_dereferenceable;
use rcc_ir::*;
use smallvec::SmallVec;

use super::{Graph, is_predictable};
use crate::patterns::Patterns;

/// What the code of both arms may cost, where the merge goes away with the branch.
const ARMS_BUDGET: u32 = 4;
const MAX_SELECTS: usize = 3;
/// What arms and selects together may cost, where the merge stays.
const PARTIAL_BUDGET: u32 = 2;
/// Free instructions count too, or one block could be moved up again and again.
const MAX_MOVED: usize = 10;

/// What running `inst` needlessly costs; `None` if that is unsafe or slow.
pub fn speculation_cost(module: &Module, function: &Function, inst: Value) -> Option<u32> {
    use Intrinsic::*;
    let ty = function.ty(inst);
    let cost = match function.op(inst) {
        Op::Load(access) if access.is_plain() => {
            let size = module.types.store_size(ty);
            return is_dereferenceable(
                module,
                function,
                function.operand(inst, 0),
                size,
                access.align,
            )
            .then_some(1);
        }
        Op::Binary(op) if op.is_division() || matches!(op, BinaryOp::FDiv | BinaryOp::FRem) => {
            return None;
        }
        Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        Op::Address { scale: 0, .. } | Op::ExtractValue(_) | Op::InsertValue(_) | Op::Freeze => 0,
        Op::Intrinsic(
            SMin | SMax | UMin | UMax | Abs | Fabs | Bswap | Fshl | Fshr | Ctlz | Cttz,
            _,
        ) => 1,
        Op::Intrinsic(..) => return None,
        _ if ty.scalar_bits() > 64 => 3,
        _ => 1,
    };
    function.is_speculatable(inst).then_some(cost)
}

impl Graph<'_> {
    /// Flattens the triangles and diamonds that meet at `merge`.
    pub(super) fn form_selects(&mut self, merge: Block) {
        let mut index = self.f.predecessors(merge).len();
        while index > 0 {
            index -= 1;
            if let Some(edge) = self.f.predecessors(merge).get(index) {
                self.flatten(edge.block, merge);
            }
        }
    }

    fn flatten(&mut self, arm: Block, merge: Block) -> Option<()> {
        let head = self
            .only_predecessor(arm)
            .filter(|&head| self.is_reached[head] && head != merge)?;
        let condition = self
            .condition(head)
            .filter(|_| !is_predictable(self.f, head))?;
        // For each outcome, the block that leads to the merge and the number of that edge there.
        let side = |outcome: usize| match self.f.successors(head)[outcome] {
            edge if edge.block == merge => Some((head, edge.index as usize)),
            Edge { block, .. } => {
                let is_arm = self.only_predecessor(block).is_some()
                    && self.jump_target(block) == Some(merge);
                is_arm.then(|| (block, self.f.successors(block)[0].index as usize))
            }
        };
        let sides = [side(0)?, side(1)?];
        let arms = sides
            .iter()
            .map(|side| side.0)
            .filter(|&block| block != head);
        let (moved, cost) = self.movable_code(arms.clone())?;
        let choices = |phi: Value| sides.map(|side| self.f.operand(phi, side.1));
        let differing = self
            .f
            .phis(merge)
            .filter(|&phi| choices(phi)[0] != choices(phi)[1]);
        let selects: SmallVec<[(Value, [Value; 2]); 4]> = differing
            .take(MAX_SELECTS + 1)
            .map(|phi| (phi, choices(phi)))
            .collect();
        let budget = match self.f.predecessors(merge).len() {
            2 => ARMS_BUDGET,
            _ => PARTIAL_BUDGET.checked_sub(selects.len() as u32)?,
        };
        (cost <= budget
            && selects.len() <= MAX_SELECTS
            && selects.iter().all(|x| self.f.ty(x.0) != Type::TOKEN))
        .then_some(())?;
        self.hoist(&moved, head);
        let kept = usize::from(sides[0].0 != arm);
        for (phi, [if_true, if_false]) in selects {
            let flags = self.f.flags(phi);
            let ty = self.f.ty(phi);
            let select = Builder::before_end(self.f, head).flagged(
                Op::Select,
                ty,
                &[condition, if_true, if_false],
                flags,
            );
            self.f.set_operand(phi, sides[kept].1, select);
        }
        self.keep_only_successor(head, kept);
        if sides[1 - kept].0 != head {
            self.f.remove_block(sides[1 - kept].0);
        }
        self.f.merge_with_successor(head);
        Some(())
    }

    /// The bodies of `blocks` and their cost, if all of it may run needlessly.
    fn movable_code(
        &self,
        blocks: impl Iterator<Item = Block>,
    ) -> Option<(SmallVec<[Value; 8]>, u32)> {
        let (mut insts, mut cost) = (SmallVec::new(), 0);
        for inst in blocks.flat_map(|block| self.body(block)) {
            cost +=
                speculation_cost(self.module, self.f, inst).filter(|_| insts.len() < MAX_MOVED)?;
            insts.push(inst);
        }
        Some((insts, cost))
    }

    /// Moves `insts` to the end of `block`. They lose their metadata, which held only where they
    /// were: on another path, even the type of what a load reads may differ.
    fn hoist(&mut self, insts: &[Value], block: Block) {
        for &inst in insts {
            self.f.insert_before(inst, self.f.terminator(block));
            self.f.set_attachments(inst, Default::default());
        }
    }

    /// Joins two branches with a common target into one, if their conditions test the same value and
    /// so may become one comparison.
    pub(super) fn join_condition_with_predecessor(&mut self, block: Block) -> Option<()> {
        let head = self.only_predecessor(block)?;
        let (first, second) = (self.condition(head)?, self.condition(block)?);
        let f = &*self.f;
        let into_block = f.predecessors(block)[0].index as usize;
        let shortcut = f.successors(head)[1 - into_block];
        let common = f
            .successors(block)
            .iter()
            .position(|edge| edge.block == shortcut.block)?;
        let agrees = |phi: Value| {
            f.operand(phi, shortcut.index as usize)
                == f.operand(phi, f.successors(block)[common].index as usize)
        };
        let is_unweighted = f.weights(head).is_empty() && f.weights(block).is_empty();
        (is_unweighted && self.may_combine(first, second) && f.phis(shortcut.block).all(agrees))
            .then_some(())?;
        let (moved, _) = self
            .movable_code(std::iter::once(block))
            .filter(|code| code.1 <= 2)?;
        self.hoist(&moved, head);
        let mut builder = Builder::before_end(self.f, head);
        let first = if 1 - into_block == common {
            first
        } else {
            builder.binary_int(BinaryOp::Xor, first, 1)
        };
        let decided = builder.function.bool(common == 0);
        let joined = if common == 0 {
            builder.select(first, decided, second)
        } else {
            builder.select(first, second, decided)
        };
        self.f.set_operand(self.f.terminator(block), 0, joined);
        self.keep_only_successor(head, into_block);
        Some(())
    }

    fn may_combine(&self, first: Value, second: Value) -> bool {
        let f = &*self.f;
        let masked =
            |condition: Value| Some(f.with_int(f.comparison_of(condition)?.1, BinaryOp::And)?.0);
        if let (Some((x, one)), Some((y, other))) =
            (f.range_test_of(first), f.range_test_of(second))
            && x == y
        {
            let sides = |interval: rcc_analysis::Interval| {
                [Some(interval), interval.complement()]
                    .into_iter()
                    .flatten()
            };
            let is_interval = |a, b| {
                rcc_analysis::Interval::union(a, b)
                    .is_some_and(|both| !both.is_full() && both != a && both != b)
            };
            return sides(one).any(|a| sides(other).any(|b| is_interval(a, b)));
        }
        let operands = |condition: Value| {
            matches!(f.op(condition), Op::ICmp(_) | Op::FCmp(_))
                .then(|| f.leading_operands::<2>(condition))
                .map(|[x, y]| (x.min(y), x.max(y)))
        };
        masked(first).is_some() && masked(first) == masked(second)
            || operands(first).is_some() && operands(first) == operands(second)
    }
}
