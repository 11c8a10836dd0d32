//! Branches as masks. `None` stands for all lanes.
//!
//! A condition may be poison in the lanes that do not reach it, so masks are joined by `select`.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::Widener;

impl Widener<'_> {
    /// The lanes in which an effect of `block` happens.
    pub(super) fn running_lanes(&mut self, block: Block) -> Option<Value> {
        let own = self.block_mask(block);
        self.both(self.copy.active, own)
    }

    /// What a phi of `join` with these operands gives. Each branch that leads there chooses between
    /// what its successors would come to, so no conditions need joining.
    pub(super) fn blend(&mut self, join: Block, choices: &[Value]) -> Value {
        let blocks = &self.candidate.body.blocks;
        let mut outcomes: FxHashMap<Block, Value> = FxHashMap::default();
        for &block in blocks
            .iter()
            .rev()
            .skip_while(|&&block| block != join)
            .skip(1)
        {
            let outcome = |(index, edge): (u32, &Edge)| match edge.block == join {
                true => Some((index, choices[edge.index as usize])),
                false => Some((index, *outcomes.get(&edge.block)?)),
            };
            let mut ways: Vec<(u32, Value)> = (0..)
                .zip(self.function.successors(block))
                .filter_map(outcome)
                .collect();
            // The way that needs no condition comes first: an `else`, or a switch's default.
            if self.function.op(self.function.terminator(block)) == Op::Branch {
                ways.reverse();
            }
            let Some(&(_, default)) = ways.first() else {
                continue;
            };
            let mut blended = default;
            for (index, choice) in ways.into_iter().filter(|way| way.1 != default) {
                let condition = self
                    .condition(Edge { block, index })
                    .expect("the block forks");
                blended = self.inside().select(condition, choice, blended);
            }
            outcomes.insert(block, blended);
        }
        outcomes[&blocks[0]]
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
