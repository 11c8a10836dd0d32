//! Branches as masks. `None` stands for all lanes.
//!
//! A condition may be poison in the lanes that do not reach it, so masks are joined by `select`.

use rcc_ir::*;

use super::Widener;

impl Widener<'_> {
    /// The lanes in which an effect of `block` happens.
    pub(super) fn running_lanes(&mut self, block: Block) -> Option<Value> {
        let own = self.block_mask(block);
        self.both(self.copy.active, own)
    }

    /// What a phi of `block` with these operands gives.
    pub(super) fn blend(&mut self, block: Block, choices: &[Value]) -> Value {
        let edges = self.function.predecessors(block).to_vec();
        // The choice that needs no mask is best the one whose mask costs most: that of an `else`.
        let costliest = |&index: &usize| {
            (
                edges[index].index,
                self.candidate
                    .body
                    .blocks
                    .iter()
                    .position(|&it| it == edges[index].block),
            )
        };
        let default = (0..edges.len()).max_by_key(costliest).unwrap_or(0);
        let mut blended = choices[default];
        for (&edge, &choice) in edges.iter().zip(choices) {
            if choice != choices[default] {
                blended = match self.edge_mask(edge) {
                    Some(mask) => self.inside().select(mask, choice, blended),
                    None => choice,
                };
            }
        }
        blended
    }

    fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        let (Some(first), Some(second)) = (first, second) else {
            return first.or(second);
        };
        let none = self.function.zero(self.function.ty(first));
        Some(self.inside().select(first, second, none))
    }

    fn any(&mut self, masks: Vec<Value>) -> Option<Value> {
        let mut builder = self.inside();
        masks
            .into_iter()
            .reduce(|all, mask| builder.binary(BinaryOp::Or, all, mask))
    }

    fn block_mask(&mut self, block: Block) -> Option<Value> {
        self.candidate.body.is_conditional(block).then_some(())?;
        if let Some(&known) = self.copy.masks.get(&block) {
            return known;
        }
        let edges = self.function.predecessors(block).to_vec();
        let masks: Option<Vec<Value>> =
            edges.into_iter().map(|edge| self.edge_mask(edge)).collect();
        let mask = masks.and_then(|masks| self.any(masks));
        self.copy.masks.insert(block, mask);
        mask
    }

    /// `edge` is an entry of a list of predecessors.
    fn edge_mask(&mut self, edge: Edge) -> Option<Value> {
        let (reaching, taken) = (self.block_mask(edge.block), self.condition(edge));
        self.both(reaching, taken)
    }

    fn condition(&mut self, edge: Edge) -> Option<Value> {
        self.candidate
            .body
            .forks(self.function, edge.block)
            .then_some(())?;
        let end = self.function.terminator(edge.block);
        let subject = self.whole(self.function.operand(end, 0));
        let matches = |this: &mut Self, case: usize| {
            let value = this.whole(this.function.operand(end, case));
            this.inside().icmp(IntPredicate::Eq, subject, value)
        };
        let opposite = match (self.function.op(end), edge.index) {
            (Op::Branch, 0) => return Some(subject),
            (Op::Branch, _) => subject,
            (_, 0) => {
                let cases = 1..self.function.operand_count(end);
                let cases = cases.map(|case| matches(self, case)).collect();
                self.any(cases)?
            }
            (_, case) => return Some(matches(self, case as usize)),
        };
        Some(self.inside().binary_int(BinaryOp::Xor, opposite, -1))
    }
}
