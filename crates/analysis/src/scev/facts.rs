//! The conditions that guard a block, and what they imply.

use IntPredicate::*;

use super::casts::stays_in_range;
use super::*;

const MAX_FACTS: usize = 10;
const MAX_DOMINATORS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub predicate: IntPredicate,
    pub left: Scev,
    pub right: Scev,
}

pub(super) type Facts = Rc<[Fact]>;

impl Fact {
    pub fn new(predicate: IntPredicate, left: Scev, right: Scev) -> Self {
        Fact {
            predicate,
            left,
            right,
        }
    }

    pub fn swapped(self) -> Self {
        Fact::new(self.predicate.swapped(), self.right, self.left)
    }

    /// With the lesser side on the left.
    fn ascending(self) -> Self {
        match self.predicate.unsigned() {
            Ugt | Uge => self.swapped(),
            _ => self,
        }
    }

    fn is_strict(self) -> bool {
        matches!(self.predicate.unsigned(), Ult | Ugt)
    }
}

/// The two conditions that a condition joins, and whether it is their `and` rather than their `or`.
pub(super) fn junction(function: &Function, condition: Value) -> Option<([Value; 2], bool)> {
    match function.op(condition) {
        Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)) => {
            Some((function.leading_operands(condition), op == BinaryOp::And))
        }
        Op::Select => {
            let [first, if_true, if_false] = function.leading_operands(condition);
            match (
                function.as_unsigned(if_true),
                function.as_unsigned(if_false),
            ) {
                (_, Some(0)) => Some(([first, if_true], true)),
                (Some(1), _) => Some(([first, if_false], false)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The condition that `condition` is the opposite of.
pub(super) fn negation(function: &Function, condition: Value) -> Option<Value> {
    (function.op(condition) == Op::Binary(BinaryOp::Xor)).then_some(())?;
    let [operand, mask] = function.leading_operands(condition);
    (function.as_unsigned(mask) == Some(1)).then_some(operand)
}

impl ScalarEvolution<'_> {
    /// What the nearest branches that lead to `block` have shown.
    pub(super) fn facts_at(&mut self, block: Block) -> Facts {
        if let Some(known) = self.facts.get(&block) {
            return Rc::clone(known);
        }
        self.facts.insert(block, Facts::default());
        let (mut facts, dominators) = (Vec::new(), self.dominators);
        let chain = std::iter::successors(Some(block), |&block| dominators.parent(block));
        for dominator in chain.take(MAX_DOMINATORS) {
            let edges = self.function.predecessors(dominator);
            let only_edge = match self.loops.loop_of(dominator) {
                _ if edges.len() == 1 => Some(edges[0]),
                Some(id) if self.loops.is_header(dominator) => {
                    (self.loops.entry(self.function, id)).map(|entry| edges[entry.index as usize])
                }
                _ => None,
            };
            if let Some(edge) = only_edge {
                self.add_edge_facts(edge, block, &mut facts);
            }
        }
        let facts = Facts::from(facts);
        self.facts.insert(block, Rc::clone(&facts));
        facts
    }

    /// Adds what taking a block's successor shows, as `viewer` sees it.
    fn add_edge_facts(&mut self, edge: Edge, viewer: Block, facts: &mut Vec<Fact>) {
        let branch = self.function.terminator(edge.block);
        if self.function.op(branch) != Op::Branch {
            return;
        }
        let mut work: SmallVec<[_; 4]> =
            smallvec::smallvec![(self.function.operand(branch, 0), edge.index == 0)];
        for _ in 0..MAX_FACTS {
            let Some((condition, truth)) = work.pop().filter(|_| facts.len() < MAX_FACTS) else {
                return;
            };
            if let Op::ICmp(predicate) = self.function.op(condition) {
                let operands = self.function.leading_operands(condition);
                if let [Some(left), Some(right)] = operands.map(|it| self.seen_from(viewer, it)) {
                    let predicate = if truth {
                        predicate
                    } else {
                        predicate.inverse()
                    };
                    facts.push(self.narrowed(Fact::new(predicate, left, right)));
                }
            } else if let Some((parts, is_and)) = junction(self.function, condition) {
                work.extend(
                    parts
                        .into_iter()
                        .filter(|_| is_and == truth)
                        .map(|part| (part, truth)),
                );
            } else {
                work.extend(negation(self.function, condition).map(|it| (it, !truth)));
            }
        }
    }

    /// The same comparison without the extensions that both sides share.
    fn narrowed(&mut self, fact: Fact) -> Fact {
        for (side, other) in [(fact.left, fact.right), (fact.right, fact.left)] {
            if let Expr::Extend { operand, signed } = *self.expr(side)
                && let bits = self.bits(operand)
                && matches!(self.expr(other), Expr::Constant(_) | Expr::Extend { .. })
                && self.range(other).fits(bits, signed)
            {
                let predicate = if signed {
                    fact.predicate
                } else {
                    fact.predicate.unsigned()
                };
                let [left, right] = [fact.left, fact.right].map(|it| self.resize(it, bits, signed));
                return Fact::new(predicate, left, right);
            }
        }
        fact
    }

    /// Whether a comparison of invariants is sure to hold whenever the loop is entered.
    pub fn holds_on_entry(
        &mut self,
        id: Loop,
        predicate: IntPredicate,
        left: Scev,
        right: Scev,
    ) -> bool {
        let facts = self.facts_at(self.loops.header(id));
        self.follows(Fact::new(predicate, left, right), &facts)
    }

    /// Whether a comparison is sure to hold in `block`, by its guards or by induction.
    pub fn holds_at(
        &mut self,
        block: Block,
        predicate: IntPredicate,
        left: Scev,
        right: Scev,
    ) -> bool {
        let (claim, facts) = (Fact::new(predicate, left, right), self.facts_at(block));
        self.follows(claim, &facts)
            || self.is_inductive(claim)
            || self.is_inductive(claim.swapped())
    }

    /// Whether a recurrence starts in some relation to an invariant, and stays so.
    fn is_inductive(&mut self, claim: Fact) -> bool {
        let Some(it) = self.as_recurrence(claim.left) else {
            return false;
        };
        let Fact {
            predicate,
            left,
            right,
        } = claim;
        if !self.is_invariant(right, it.within)
            || !self.holds_on_entry(it.within, predicate, it.start, right)
        {
            return false;
        }
        let step = self.range(it.step);
        let moves_away = match predicate.unsigned() {
            Ugt | Uge => step.smin >= 0,
            Ult | Ule => step.smax <= 0,
            _ => false,
        };
        if moves_away && self.never_wraps(left, predicate.is_signed()) {
            return true;
        }
        let Some(latch) = self.loops.latch(self.function, it.within) else {
            return false;
        };
        let back_edge =
            self.function.predecessors(self.loops.header(it.within))[latch.index as usize];
        let mut facts = Vec::new();
        self.add_edge_facts(back_edge, latch.block, &mut facts);
        facts.extend_from_slice(&self.facts_at(latch.block));
        facts.push(claim);
        let next = self.add(left, it.step);
        self.follows(Fact::new(predicate, next, right), &facts)
    }

    fn follows(&mut self, claim: Fact, facts: &[Fact]) -> bool {
        let claim = self.narrowed(claim).ascending();
        if claim.left == claim.right {
            return claim.predicate.accepts(std::cmp::Ordering::Equal);
        }
        let [left, right] = [claim.left, claim.right].map(|side| self.range_given(side, facts));
        if let Some(answer) = left.compare(claim.predicate, &right) {
            return answer;
        }
        let is_stated = |predicate| {
            let fact = Fact { predicate, ..claim };
            facts.contains(&fact) || facts.contains(&fact.swapped())
        };
        let difference = self.constant_difference(claim.right, claim.left);
        let differs = difference.is_some_and(|it| it != 0)
            || [Ne, Ult, Ugt, Slt, Sgt].into_iter().any(is_stated);
        match claim.predicate {
            Eq => return is_stated(Eq),
            Ne => return differs,
            _ => {}
        }
        let (signed, needs_gap) = (claim.predicate.is_signed(), claim.is_strict() && !differs);
        if let Some(difference) = difference.map(|it| i128::from(sign_extend(it, left.bits)))
            && difference > 0
            && (stays_in_range(&left, difference, signed)
                || stays_in_range(&right, -difference, signed))
        {
            return true;
        }
        !needs_gap && self.is_operand_of_extremum(claim)
            || (facts.iter()).any(|fact| self.orders(fact.ascending(), claim, needs_gap, facts))
    }

    /// Whether one side is the least or greatest of the other side and something else.
    fn is_operand_of_extremum(&self, claim: Fact) -> bool {
        [claim, claim.swapped()].iter().any(|claim| {
            matches!(*self.expr(claim.left), Expr::Extremum(kind, first, second)
                if Extremum::picking(claim.predicate) == Extremum::picking(kind.keeps_left())
                    && [first, second].contains(&claim.right))
        })
    }

    /// Whether `fact` shows that the left of `claim` is at most its right, or with `needs_gap`, less.
    /// Both are ascending.
    fn orders(&mut self, fact: Fact, claim: Fact, needs_gap: bool, facts: &[Fact]) -> bool {
        let bits = self.bits(claim.left);
        let shift = |new, old| match new == old {
            true => Some(0),
            false => self
                .constant_difference(new, old)
                .map(|it| i128::from(sign_extend(it, bits))),
        };
        let (Some(left_shift), Some(right_shift), false) = (
            shift(claim.left, fact.left),
            shift(claim.right, fact.right),
            fact.predicate.is_equality(),
        ) else {
            return false;
        };
        let gap = i128::from(fact.is_strict());
        if gap + right_shift - left_shift < needs_gap.into() {
            return false;
        }
        let [left, right] = [fact.left, fact.right].map(|side| self.range_given(side, facts));
        let signed = claim.predicate.is_signed();
        // A side may move into the gap, and anywhere else only as far as its bounds allow.
        (signed == fact.predicate.is_signed() || left.is_non_negative() && right.is_non_negative())
            && ((0..=gap).contains(&left_shift) || stays_in_range(&left, left_shift, signed))
            && ((-gap..=0).contains(&right_shift) || stays_in_range(&right, right_shift, signed))
    }
}
