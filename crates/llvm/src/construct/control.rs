//! Phis, branch weights and the blocks whose addresses are taken.

use rcc_ir::*;

use super::Construction;

/// The weights in the node of a `!prof` attachment, if it holds any.
pub fn branch_weights(node: &MetadataNode) -> Option<Vec<u32>> {
    let weights = node.fields.iter().filter_map(|field| field.value.as_u64());
    let weights = weights.map(|weight| weight.try_into().unwrap_or(u32::MAX));
    (node.element(0)?.as_string()? == b"branch_weights").then(|| weights.collect())
}

impl Construction<'_> {
    /// Weights are a hint, so the wrong number of them is no error.
    pub fn weigh(&mut self, block: Block, weights: &[u32]) {
        if weights.len() == self.function.successors(block).len() {
            self.function.set_weights(block, weights);
        }
    }

    /// Gives the next number of a `blockaddress` its block.
    pub fn add_label(&mut self, block: Block) -> Result<()> {
        if block == self.function.entry() {
            return Err(Error::new("the entry block has no address"));
        }
        self.function.add_label(block);
        Ok(())
    }

    /// Notes one of a phi's pairs, once all edges are there.
    #[inline]
    pub fn name_incoming(&mut self, phi: Value, value: Value, from: Block) -> Result<()> {
        let (value, entry) = (self.function.resolve(value), &mut self.memory.named[from]);
        if entry.0 != phi {
            *entry = (phi, value, 0);
        }
        if entry.1 != value {
            return Err(Error::new("the phi has two values for this block"));
        }
        entry.2 += 1;
        Ok(())
    }

    /// Gives a phi the `count` values that were just named, in the order of its block's edges.
    pub fn fill_phi(&mut self, phi: Value, count: usize) -> Result<()> {
        let block = self.function.block_of(phi).unwrap_or_default();
        let (edges, memory) = (self.function.predecessors(block), &mut *self.memory);
        memory.arguments.clear();
        for edge in edges {
            if let (owner, value, count @ 1..) = &mut memory.named[edge.block]
                && *owner == phi
            {
                *count -= 1;
                memory.arguments.push(*value);
            }
        }
        if memory.arguments.len() != edges.len() || count != edges.len() {
            return Err(Error::new(format!(
                "the phi must name each block that branches to it, once for each edge ({} in all)",
                edges.len()
            )));
        }
        self.function.set_operands(phi, &memory.arguments);
        Ok(())
    }
}
