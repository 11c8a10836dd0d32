//! Sums across the lanes of a vector, which can add themselves to core registers.

use rcc_codegen::dag::{Kind, Node};
use rcc_ir::{BinaryOp, Intrinsic, Type};
use regalloc2::VReg;
use smallvec::SmallVec;

use crate::lower::Lower;
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::mve::{Home, Part, Plan};

impl Lower<'_, '_> {
    pub(super) fn sum_plan(&self, node: Node) -> Option<Plan> {
        let (kind, operands) = (self.dag.kind(node), self.dag.operands(node));
        let signed = match kind {
            Kind::SumLanes { signed } | Kind::SumProducts { signed } => signed,
            Kind::Intrinsic(Intrinsic::ReduceAdd) => false,
            _ => return None,
        };
        let (mask, term) = self.masked_term(operands[0]);
        let mut terms = SmallVec::<[Node; 2]>::from_slice(operands);
        terms[0] = term;
        // Only as many bits count as the lanes have, so the products need not be cut to those.
        if kind == Kind::Intrinsic(Intrinsic::ReduceAdd)
            && let Some(factors) = self.lone(term, Kind::Binary(BinaryOp::Mul))
        {
            terms = factors.into();
        }
        let is_long = self.dag.ty(node) == Type::TOKEN;
        let name = [[Vaddv, Vmladav], [Vaddlv, Vmlaldav]][usize::from(is_long)][terms.len() - 1];
        let data = Data::of_lanes(if signed { 's' } else { 'u' }, self.dag.ty(term));
        let mut plan = Plan::new(name, data, &[Part::Result(Home::Even, None)]);
        plan.parts
            .extend(is_long.then_some(Part::Result(Home::Odd, None)));
        plan.parts.extend(terms.into_iter().map(Part::vector));
        Some(plan.under(mask))
    }

    /// The plan for a sum across lanes whose one or two words are `term`, and have no other use.
    fn lone_sum(&self, term: &[Node]) -> Option<Plan> {
        let dag = self.dag;
        term.iter()
            .all(|&word| self.has_one_use(word))
            .then_some(())?;
        let source = match *term {
            [word] if dag.kind(word) == Kind::Widen => return self.lone_sum(dag.operands(word)),
            [word] => word,
            [low, high]
                if (dag.kind(low), dag.kind(high)) == (Kind::Result(0), Kind::Result(1)) =>
            {
                Some(dag.operand(low, 0)).filter(|&tuple| tuple == dag.operand(high, 0))?
            }
            _ => return None,
        };
        let plan = match dag.kind(source) {
            Kind::Target(_) => self.plan(source),
            _ => self.sum_plan(source),
        };
        // These round the whole sum, so what they start from is more than a term.
        let rounds = |plan: &Plan| {
            matches!(
                plan.name,
                Vrmlaldavh | Vrmlaldavhx | Vrmlsldavh | Vrmlsldavhx
            )
        };
        plan.filter(|plan| plan.is_fresh_sum() && !rounds(plan))
    }

    /// Adds such a sum to `total` in one instruction. `first` is the node for the result's low word.
    pub(in crate::lower) fn accumulate_lanes(
        &mut self,
        first: Node,
        total: &[Node],
        term: &[Node],
    ) -> Option<SmallVec<[VReg; 3]>> {
        let plan = self.lone_sum(term)?.starting_from(self.dag, total);
        Some(self.carry_out(plan, Some(first)))
    }
}
