//! Reads terminators, phis and landing pads.

use std::ops::Range;

use rcc_ir::*;

use super::Body;
use crate::bitcode::operations;
use crate::bitcode::stream::{Fields, signed};

/// The phis, which wait until all edges are known.
#[derive(Default)]
pub(super) struct Pending {
    /// Each phi, and its part of `incoming`.
    phis: Vec<(Value, Range<usize>)>,
    incoming: Vec<(Value, Block)>,
}

impl Pending {
    pub(super) fn clear(&mut self) {
        self.phis.clear();
        self.incoming.clear();
    }
}

impl Body<'_, '_> {
    /// Gives this block its next successors.
    #[inline]
    pub(super) fn successors(&mut self, numbers: &[u64]) -> Result<()> {
        for &number in numbers {
            let to = self.block_numbered(number)?;
            self.build.function.add_edge(self.build.block, to);
        }
        Ok(())
    }

    pub(super) fn ret(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let value = (!fields.is_empty()).then(|| self.typed_operand(fields));
        Ok(self.emit(Op::Return, Type::VOID, value.transpose()?.as_slice()))
    }

    pub(super) fn resume(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let exception = self.typed_operand(fields)?;
        Ok(self.emit(Op::Resume, Type::VOID, &[exception]))
    }

    pub(super) fn branch(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        if let [_] = fields.0 {
            self.successors(fields.0)?;
            return Ok(self.emit(Op::Jump, Type::VOID, &[]));
        }
        self.successors(&fields.array::<2>()?)?;
        let condition = self.operand(fields, Type::I1)?;
        Ok(self.emit(Op::Branch, Type::VOID, &[condition]))
    }

    pub(super) fn switch(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let ty = self.ty(fields)?;
        let mut operands = vec![self.operand(fields, ty)?];
        self.successors(&[fields.next()?])?;
        while !fields.is_empty() {
            let [case, block] = fields.array()?;
            operands.push(self.value(case, ty)?);
            self.successors(&[block])?;
        }
        Ok(self.emit(Op::Switch, Type::VOID, &operands))
    }

    pub(super) fn indirect_branch(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let ty = self.ty(fields)?;
        let address = self.operand(fields, ty)?;
        self.successors(fields.0)?;
        Ok(self.emit(Op::IndirectBranch, Type::VOID, &[address]))
    }

    pub(super) fn landing_pad(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ty, [cleanup, count]) = (self.ty(fields)?, fields.array()?);
        let mut clauses = Vec::new();
        for _ in 0..count {
            let _is_filter = fields.next()?;
            clauses.push(self.typed_operand(fields)?);
        }
        let cleanup = cleanup != 0;
        Ok(self.emit(Op::LandingPad { cleanup }, ty, &clauses))
    }

    pub(super) fn phi(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let (ty, first) = (self.ty(fields)?, self.scratch.control.incoming.len());
        let (pairs, flags) = fields.0.as_chunks();
        for &[distance, block] in pairs {
            let number = self.next_number().wrapping_sub(signed(distance) as u64);
            let incoming = (self.value(number, ty)?, self.block_numbered(block)?);
            self.scratch.control.incoming.push(incoming);
        }
        let flags = operations::flags(Op::Phi, Fields(flags).optional());
        let phi = self.emit_flagged(Op::Phi, ty, &[], flags);
        let pending = &mut self.scratch.control;
        pending.phis.push((phi, first..pending.incoming.len()));
        Ok(phi)
    }

    /// Fills in the phis, and the blocks whose addresses are taken.
    pub(super) fn complete_control(&mut self) -> Result<()> {
        let pending = &self.scratch.control;
        for (phi, range) in &pending.phis {
            for &(value, from) in &pending.incoming[range.clone()] {
                self.build.name_incoming(*phi, value, from)?;
            }
            self.build.fill_phi(*phi, range.len())?;
        }
        for number in self.reader.labels.of(self.function.id) {
            let block = self.block_numbered(number)?;
            self.add_label(block)?;
        }
        Ok(())
    }
}
