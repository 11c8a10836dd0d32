//! Reads terminators, phis and landing pads, and joins the blocks once all are known.

use std::ops::Range;

use rcc_ir::*;

use super::{Body, Local, Result};
use crate::ReadError;
use crate::construct::branch_weights;
use crate::text::parser::at;

/// What waits for the end of the body. Labels are held as their offsets.
#[derive(Default)]
pub(super) struct Pending {
    edges: Vec<(Block, usize)>,
    weights: Vec<(Block, Vec<u32>)>,
    /// Each phi, and its part of `incoming`.
    phis: Vec<(Value, Range<usize>)>,
    incoming: Vec<(Value, usize)>,
}

impl Pending {
    pub(super) fn clear(&mut self) {
        self.edges.clear();
        self.weights.clear();
        self.phis.clear();
        self.incoming.clear();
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
        if let Some(weights) = node.and_then(branch_weights)
            && self.is_terminated()
        {
            (self.scratch.control.weights).push((self.build.block, weights));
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
        let pending = std::mem::take(&mut self.scratch.control);
        for &(from, label) in &pending.edges {
            let to = self.block_at(label)?;
            self.function.add_edge(from, to);
        }
        for (block, weights) in &pending.weights {
            self.weigh(*block, weights);
        }
        for (phi, range) in &pending.phis {
            for &(value, label) in &pending.incoming[range.clone()] {
                let from = self.block_at(label)?;
                at(label, self.name_incoming(*phi, value, from))?;
            }
            let filled = self.fill_phi(*phi, range.len());
            filled.map_err(|error| ReadError::at(self.offset_of(*phi), error))?;
        }
        self.scratch.control = pending;
        let labels = self.text.symbols.labels.get(&self.function.id);
        for &offset in labels.into_iter().flatten() {
            let block = self.block_at(offset)?;
            at(offset, self.add_label(block))?;
        }
        Ok(())
    }
}
