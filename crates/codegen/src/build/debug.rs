//! Tells the debug notes which nodes come from which instruction, and what became of the values that
//! variables are bound to.

use rcc_ir::{CastOp, EntityRef, Type, Value};
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Builder;
use super::values::Home;
use crate::dag::{Kind, Node};
use crate::debug::{Notes, Source};
use crate::target::Target;

impl<T: Target> Builder<'_, T> {
    /// The nodes made from now on come from `inst`.
    #[inline]
    pub(super) fn enter(&mut self, inst: Value) {
        if let Some(notes) = &self.notes {
            self.dag.set_origin(notes.point(inst));
        }
    }

    /// For a block that has just been selected.
    #[inline]
    pub(super) fn note_sources(&mut self) {
        let Some(mut notes) = self.notes.take() else {
            return;
        };
        for value in notes.take_watched(self.block) {
            let (block, node) = self.nodes[value.index()];
            if block == self.block
                && let Some(source) = self.source_of(node)
            {
                notes.note_source(value, source);
            }
        }
        self.notes = Some(notes);
    }

    pub(super) fn finish_notes(&mut self) -> Option<Box<Notes>> {
        let mut notes = self.notes.take()?;
        notes.derive(self.module, self.function, |value| self.home_of(value));
        Some(notes)
    }

    fn source_of(&self, node: Node) -> Option<Source> {
        if let Kind::Stack { area, offset } = self.dag.kind(node) {
            return Some(Source::Frame(area, offset.into()));
        }
        if let Some(bits) = self.dag.bits(node) {
            return Some(Source::Constant(bits));
        }
        let part = self.part_type(self.dag.ty(node))?.0;
        let parts = self.leaves_of(self.dag.legal_form(node)?);
        let registers = parts.into_iter().map(|part| self.register_of(part));
        Some(Source::Registers(registers.collect::<Option<_>>()?, part))
    }

    /// The type and number of a value's registers, if they hold its bits in order.
    fn part_type(&self, ty: Type) -> Option<(Type, u32)> {
        let is_plain = ty.is_primitive() && (!ty.is_vector() || self.dag.is_legal_type(ty));
        is_plain.then(|| self.dag.register_types(ty))
    }

    /// A register whose low bits are the node's value.
    fn register_of(&self, mut node: Node) -> Option<VReg> {
        loop {
            match (self.dag.kind(node), self.scratch.register(node)) {
                (Kind::Input(register), _) | (_, Some(register)) => return Some(register),
                (Kind::Cast(CastOp::Trunc) | Kind::Extended { .. } | Kind::Freeze, None)
                    if self.dag.ty(node).is_int() =>
                {
                    node = self.dag.operand(node, 0);
                }
                _ => return None,
            }
        }
    }

    fn home_of(&self, value: Value) -> Option<Source> {
        match self.homes[value.index()] {
            Home::Stack(area) => Some(Source::Frame(area, 0)),
            Home::Registers(first) => {
                let (part, count) = self.part_type(self.lower_type(self.function.ty(value)))?;
                let class = self.target.register_class(part);
                let registers = (first..first + count).map(|x| VReg::new(x as usize, class));
                Some(Source::Registers(SmallVec::from_iter(registers), part))
            }
            _ => None,
        }
    }
}
