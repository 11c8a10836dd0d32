//! Sends edges past a block that only jumps.

use rcc_ir::*;
use smallvec::SmallVec;

use super::{Graph, has_movable_edges};

/// How many edges are searched for another between the same two blocks.
const MAX_SEARCH: usize = 32;

impl Graph<'_> {
    pub(super) fn bypass_if_empty(&mut self, block: Block) -> Option<()> {
        let target = self.jump_target(block).filter(|&target| target != block)?;
        let is_empty = self.body(block).all(|inst| self.f.op(inst) == Op::Phi);
        // A loop keeps the block that gathers its entries or its back edges.
        let gathers = self.is_header[target] && self.f.predecessors(block).len() > 1;
        (is_empty
            && !gathers
            && !self.is_header[block]
            && !self.f.is_labelled(block)
            && block != self.f.entry())
        .then_some(())?;
        let onward = self.f.successors(block)[0].index as usize;
        let phis: SmallVec<[Value; 8]> = self.f.phis(target).collect();
        let is_own = |f: &Function, value: Value| f.block_of(value) == Some(block);
        let passed_on = phis
            .iter()
            .filter(|&&phi| is_own(self.f, self.f.operand(phi, onward)))
            .count();
        let uses: u32 = self.f.phis(block).map(|phi| self.f.use_count(phi)).sum();
        (uses as usize == passed_on).then_some(())?;
        for index in (0..self.f.predecessors(block).len()).rev() {
            let f = &*self.f;
            let edge = f.predecessors(block)[index];
            let incoming = |&phi: &Value| match f.operand(phi, onward) {
                own if is_own(f, own) => f.operand(own, index),
                value => value,
            };
            let values: SmallVec<[Value; 8]> = phis.iter().map(incoming).collect();
            if has_movable_edges(f, edge.block)
                && self.agrees_with_other_edges(edge.block, target, &phis, &values)
            {
                let others = f.successors(edge.block);
                self.needs_another_round |=
                    others.len() > 2 || others.iter().any(|other| other.block == target);
                self.hand_back_hints(block, edge.block);
                self.f
                    .redirect_edge(edge.block, edge.index as usize, target);
                phis.iter()
                    .zip(values)
                    .for_each(|(&phi, value)| self.f.push_operand(phi, value));
            }
        }
        self.remove_if_orphan(block);
        Some(())
    }

    /// Gives the `!llvm.loop` list of a latch to the block that takes its place, unless that may be
    /// the latch of another loop too.
    fn hand_back_hints(&mut self, latch: Block, heir: Block) -> Option<()> {
        let list = (self.f).attachment(self.f.terminator(latch), MetadataKind::Loop)?;
        let (end, edges) = (self.f.terminator(heir), self.f.successors(heir));
        let is_free = edges.len() <= MAX_SEARCH
            && edges.iter().all(|edge| !self.is_header[edge.block])
            && self.f.attachment(end, MetadataKind::Loop).is_none();
        is_free.then(|| {
            let others = self.f.attachments(end).iter().copied();
            let all = others.chain([(MetadataKind::Loop, list)]).collect();
            self.f.set_attachments(end, all);
        })
    }

    /// Edges from one block must give each phi one value.
    fn agrees_with_other_edges(
        &self,
        from: Block,
        to: Block,
        phis: &[Value],
        values: &[Value],
    ) -> bool {
        let (outgoing, incoming) = (self.f.successors(from), self.f.predecessors(to));
        let other = match outgoing.len() {
            _ if phis.is_empty() => return true,
            ..=MAX_SEARCH => outgoing
                .iter()
                .find(|edge| edge.block == to)
                .map(|edge| edge.index as usize),
            _ => (0..incoming.len())
                .rev()
                .take(MAX_SEARCH)
                .find(|&index| incoming[index].block == from),
        };
        match other {
            Some(index) => phis
                .iter()
                .zip(values)
                .all(|(&phi, &value)| self.f.operand(phi, index) == value),
            None => outgoing.len().min(incoming.len()) <= MAX_SEARCH,
        }
    }
}
