//! Reads terminators, phis and landing pads, and joins the blocks once all are known.

use std::ops::Range;

use rcc_ir::*;

use super::{Body, Local, Result};
use crate::ReadError;

/// What waits for the end of the body. Labels are held as their offsets.
#[derive(Default)]
pub(super) struct Pending {
    edges: Vec<(Block, usize)>,
    weights: Vec<(Block, Vec<u32>)>,
    /// Each phi, and its part of `incoming`.
    phis: Vec<(Value, Range<usize>)>,
    incoming: Vec<(Value, usize)>,
    /// For each block, the last phi that named it, with the value, and how many more times the phi
    /// named it than it has edges to the phi.
    named: SecondaryMap<Block, (Value, Value, u32)>,
}

impl Pending {
    pub(super) fn clear(&mut self) {
        self.edges.clear();
        self.weights.clear();
        self.phis.clear();
        self.incoming.clear();
        self.named.clear();
    }
}

impl Body<'_, '_> {
    /// `label %name`: the next successor of this block.
    #[inline]
    pub(super) fn successor(&mut self) -> Result<()> {
        self.text.expect_word("label")?;
        let edge = (self.block, self.text.offset());
        self.scratch.control.edges.push(edge);
        self.text.name(b'%').map(drop)
    }

    /// `[label %a, label %b]`.
    pub(super) fn successor_list(&mut self) -> Result<()> {
        let mut first = true;
        self.text.expect(b'[')?;
        while self.text.in_list(b']', &mut first)? {
            self.successor()?;
        }
        Ok(())
    }

    pub(super) fn ret(&mut self) -> Result<Value> {
        let ty = self.text.ty()?;
        let value = (ty != Type::VOID).then(|| self.operand(ty)).transpose()?;
        Ok(self.emit(Op::Return, Type::VOID, value.as_slice()))
    }

    pub(super) fn branch(&mut self) -> Result<Value> {
        if self.text.is_at_word("label") {
            self.successor()?;
            return Ok(self.emit(Op::Jump, Type::VOID, &[]));
        }
        let condition = self.typed_operand()?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.successor()?;
        }
        Ok(self.emit(Op::Branch, Type::VOID, &[condition]))
    }

    pub(super) fn switch(&mut self) -> Result<Value> {
        let mut operands = vec![self.typed_operand()?];
        self.text.expect(b',')?;
        self.successor()?;
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            operands.push(self.typed_operand()?);
            self.text.expect(b',')?;
            self.successor()?;
        }
        Ok(self.emit(Op::Switch, Type::VOID, &operands))
    }

    pub(super) fn indirect_branch(&mut self) -> Result<Value> {
        let address = self.typed_operand()?;
        self.text.expect(b',')?;
        self.successor_list()?;
        Ok(self.emit(Op::IndirectBranch, Type::VOID, &[address]))
    }

    pub(super) fn landing_pad(&mut self) -> Result<Value> {
        let (ty, cleanup) = (self.text.ty()?, self.text.eat_word("cleanup"));
        let mut clauses = Vec::new();
        while self.text.eat_word("catch") || self.text.eat_word("filter") {
            clauses.push(self.typed_operand()?);
        }
        Ok(self.emit(Op::LandingPad { cleanup }, ty, &clauses))
    }

    pub(super) fn phi(&mut self) -> Result<Value> {
        let (flags, ty) = (self.text.flags(), self.text.ty()?);
        let first = self.scratch.control.incoming.len();
        let mut more = self.text.peek() == b'[';
        while more {
            self.text.expect(b'[')?;
            let value = self.operand(ty)?;
            self.text.expect(b',')?;
            let incoming = (value, self.text.offset());
            self.scratch.control.incoming.push(incoming);
            self.text.name(b'%')?;
            self.text.expect(b']')?;
            more = self.text.eat_operand_comma();
        }
        let phi = self.emit_flagged(Op::Phi, ty, &[], flags);
        let pending = &mut self.scratch.control;
        pending.phis.push((phi, first..pending.incoming.len()));
        Ok(phi)
    }

    /// The node after `!prof`. Only the branch weights of a terminator are kept.
    pub(super) fn note_weights(&mut self) -> Result<()> {
        let written_here;
        let node = if self.text.is_at_metadata_number() {
            let id = self.text.node_reference()?;
            id.map(|id| &self.text.module.metadata[id])
        } else {
            written_here = self.text.node(&mut self.scratch.nodes)?;
            Some(&written_here)
        };
        if let Some(node) = node
            && node.element(0).and_then(MetadataValue::as_string) == Some(b"branch_weights")
            && self.is_terminated()
        {
            let weights = node.fields.iter().filter_map(|field| field.value.as_u64());
            let weights = weights.map(|weight| weight.try_into().unwrap_or(u32::MAX));
            (self.scratch.control.weights).push((self.block, weights.collect()));
        }
        Ok(())
    }

    #[inline]
    fn block_at(&self, offset: usize) -> Result<Block> {
        let name = self.local_name_at(offset)?;
        match self.scratch.locals.get(&name) {
            Some(Local::Block(block)) => Ok(block),
            _ => Err(ReadError::at(
                offset,
                format_args!("no block is named %{name}"),
            )),
        }
    }

    pub(super) fn connect_blocks(&mut self) -> Result<()> {
        let mut pending = std::mem::take(&mut self.scratch.control);
        for &(from, label) in &pending.edges {
            let to = self.block_at(label)?;
            self.function.add_edge(from, to);
        }
        for (block, weights) in &pending.weights {
            if weights.len() == self.function.successors(*block).len() {
                self.function.set_weights(*block, weights);
            }
        }
        for (phi, range) in &pending.phis {
            self.fill_phi(*phi, &pending.incoming[range.clone()], &mut pending.named)?;
        }
        self.scratch.control = pending;
        let labels = self.text.symbols.labels.get(&self.function.id);
        for &offset in labels.into_iter().flatten() {
            let block = self.block_at(offset)?;
            if block == self.function.entry() {
                return Err(ReadError::at(offset, "the entry block has no address"));
            }
            self.function.labels.push(block);
        }
        Ok(())
    }

    /// Gives a phi its operands, in the order of its block's incoming edges.
    fn fill_phi(
        &mut self,
        phi: Value,
        incoming: &[(Value, usize)],
        named: &mut SecondaryMap<Block, (Value, Value, u32)>,
    ) -> Result<()> {
        for &(value, label) in incoming {
            let value = self.function.resolve(value);
            let entry = &mut named[self.block_at(label)?];
            if entry.0 != phi {
                *entry = (phi, value, 0);
            }
            if entry.1 != value {
                return Err(ReadError::at(
                    label,
                    "the phi has two values for this block",
                ));
            }
            entry.2 += 1;
        }
        let block = self.function.block_of(phi).unwrap_or_default();
        let edges = self.function.predecessors(block);
        self.scratch.operands.clear();
        for edge in edges {
            if let (owner, value, count @ 1..) = &mut named[edge.block]
                && *owner == phi
            {
                *count -= 1;
                self.scratch.operands.push(*value);
            }
        }
        if self.scratch.operands.len() != edges.len() || incoming.len() != edges.len() {
            let message = format_args!(
                "the phi must name each block that branches to it, once for each edge ({} in all)",
                edges.len()
            );
            return Err(ReadError::at(self.offset_of(phi), message));
        }
        self.function.set_operands(phi, &self.scratch.operands);
        Ok(())
    }
}
