//! Moves a body into the module that its own was linked into.

use super::*;
use crate::link::Translation;

impl Function {
    /// Values and blocks keep their ids.
    pub(crate) fn translate(&mut self, to: &Translation<'_>) {
        (self.id, self.subprogram) = (to.definition(self.id), to.node(self.subprogram));
        for node in self.nodes.values_mut() {
            (node.op, node.ty) = (to.op(node.op), to.ty(node.ty));
        }
        let interned = self.interned.drain();
        self.interned = (interned.map(|((op, ty), x)| ((to.op(op), to.ty(ty)), x))).collect();
        self.constants = self.constants.iter().map(|x| to.constant(x)).collect();
        self.signatures.values_mut().for_each(|x| to.signature(x));
        for location in self.locations.values_mut() {
            location.scope = to.node(location.scope);
        }
        for (record, _) in self.records.values_mut() {
            record.variable = to.node(record.variable);
        }
        let old_sets = std::mem::take(&mut self.attachment_sets);
        let add = |set| self.attachment_sets.insert_full(to.attachments(set)).0 as u32 + 1;
        let numbers: Vec<u32> = [0].into_iter().chain(old_sets.iter().map(add)).collect();
        for number in self.value_attachments.values_mut() {
            *number = numbers[*number as usize];
        }
    }
}
