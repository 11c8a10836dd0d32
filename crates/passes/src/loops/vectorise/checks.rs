//! What the vector loop assumes, and is checked before it runs.

use rcc_analysis::{ScalarEvolution, Scev};
use rcc_ir::*;

use super::{Verdict, require};
use crate::loops::SimpleLoop;

const MAX_CHECKS: usize = 20;

/// Comparisons of invariants that must all hold.
#[derive(Clone, Default)]
pub(super) struct Checks(Vec<(IntPredicate, [Scev; 2])>);

impl Checks {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a comparison unless it is sure to hold. Fails with `refusal` if it is sure not to.
    pub fn assume(
        &mut self,
        evolution: &mut ScalarEvolution,
        it: &SimpleLoop,
        predicate: IntPredicate,
        sides @ [left, right]: [Scev; 2],
        refusal: &'static str,
    ) -> Verdict<()> {
        if self.0.contains(&(predicate, sides))
            || evolution.holds_on_entry(it.id, predicate, left, right)
        {
            return Ok(());
        }
        let can_hold = !evolution.holds_on_entry(it.id, predicate.inverse(), left, right);
        let can_check = sides
            .iter()
            .all(|&side| evolution.expansion_cost(side).is_some());
        require(can_hold && can_check, refusal)?;
        self.0.push((predicate, sides));
        require(
            self.len() <= MAX_CHECKS,
            "it would need too many checks at run time",
        )
    }

    /// Builds in the preheader whether they all hold; `None` if there are none.
    pub fn expand(&self, evolution: &mut ScalarEvolution, it: &SimpleLoop) -> Option<Value> {
        let end = evolution.function.terminator(it.preheader);
        let mut all = None;
        for &(predicate, sides) in &self.0 {
            let [left, right] = sides.map(|side| evolution.expand(side, end));
            let mut builder = Builder::before(evolution.function, end);
            let holds = builder.icmp(predicate, left, right);
            // The address of an access that never runs may be poison.
            let holds = builder.inst(Op::Freeze, Type::I1, &[holds]);
            all = Some(all.map_or(holds, |all| builder.binary(BinaryOp::And, all, holds)));
        }
        all
    }
}
