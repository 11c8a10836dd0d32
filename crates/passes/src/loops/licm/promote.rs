//! Promotion: a place is loaded before the loop, kept in a register, and stored at each exit.

use rcc_analysis::{Base, Place};
use rcc_ir::*;

use super::{Mover, accessed_type, keep_only_type_tag};
use crate::loops::lcssa::has_own_exits;

/// Each place is checked against each access.
const MAX_ACCESSES: usize = 150;

/// The loads and stores of one place, in order.
struct Group {
    members: Vec<Value>,
    /// One of the stores.
    store: Value,
}

impl Mover<'_> {
    /// Returns whether it promoted anything.
    pub(super) fn promote(&mut self, function: &mut Function) -> bool {
        if self.accesses.len() > MAX_ACCESSES {
            return false;
        }
        let mut has_changed = false;
        for store in self.writers.clone() {
            if matches!(function.op(store), Op::Store(_))
                && function.block_of(store).is_some()
                && self.is_invariant(function, function.operand(store, 0))
                && let Some(group) = self.group_of(function, store)
                && self.is_safe(function, &group)
            {
                self.accesses.retain(|inst| !group.members.contains(inst));
                self.rewrite(function, &group);
                has_changed = true;
            }
        }
        has_changed
    }

    /// The accesses of the place that `store` writes, unless anything else may touch it.
    fn group_of(&self, function: &Function, store: Value) -> Option<Group> {
        let mut place = Place::of_access(self.module, function, store)?;
        let is_member = |inst: &Value| {
            matches!(function.op(*inst), Op::Load(access) | Op::Store(access) if access.is_plain())
                && accessed_type(function, *inst) == accessed_type(function, store)
                && Place::of_access(self.module, function, *inst)
                    .is_some_and(|other| place.distance_to(&other) == Some(0))
        };
        let (members, others): (Vec<Value>, Vec<Value>) =
            self.accesses.iter().copied().partition(is_member);
        if !has_one_tag(function, &members) {
            place.tag = MetadataId::NONE;
        }
        let interferes = |&inst: &Value| {
            self.aliases.may_write(function, inst, &place)
                || self.aliases.may_read(function, inst, &place)
        };
        (members.contains(&store) && !others.iter().any(interferes))
            .then_some(Group { members, store })
    }

    /// Whether the early load cannot fault, and the late stores cannot race or be missed.
    fn is_safe(&self, function: &Function, group: &Group) -> bool {
        let (loops, id) = (&self.forest.loops, self.it.id);
        let place = Place::new(function, function.operand(group.store, 0), None);
        let is_local = matches!(self.aliases.object(function, &place),
            Base::Value(object) if matches!(function.op(object), Op::Alloca { .. }));
        let can_load = group.members.iter().any(|inst| self.certain.contains(inst))
            || self.can_load_early(function, group.store, weakest_access(function, group));
        let precedes_every_exit = |&inst: &Value| {
            let block = function.block_of(inst).unwrap_or_default();
            matches!(function.op(inst), Op::Store(_))
                && loops
                    .exits(function, id)
                    .all(|exit| self.forest.dominators.dominates(block, exit.block))
        };
        // Even an `invoke` may: by `longjmp`, or with an exception that its pad does not ask for.
        let escapes_exits = |inst: Value| {
            function.op(inst).signature().is_some() && !function.always_continues(self.module, inst)
        };
        can_load
            && accessed_type(function, group.store).is_primitive()
            && loops.exits(function, id).next().is_some()
            && has_own_exits(function, loops, id)
            && (is_local && self.aliases.is_private(function, &place)
                || group.members.iter().any(precedes_every_exit))
            && (is_local || !loops.insts(function, id).any(escapes_exits))
    }

    fn rewrite(&self, function: &mut Function, group: &Group) {
        let (address, ty) = (
            function.operand(group.store, 0),
            accessed_type(function, group.store),
        );
        let access = weakest_access(function, group);
        keep_only_type_tag(function, group.store);
        let tags = match has_one_tag(function, &group.members) {
            true => Attachments::from_slice(function.attachments(group.store)),
            false => Attachments::new(),
        };
        let first = Builder::before(function, function.terminator(self.it.preheader))
            .load(ty, address, access);
        function.set_attachments(first, tags.clone());
        let mut updater = SsaUpdater::new(ty);
        updater.define(self.it.preheader, first);
        self.forward_stores(function, group, &mut updater);

        let edges = self.forest.loops.exits(function, self.it.id);
        let mut exits: Vec<Block> = edges
            .map(|edge| function.successor(edge.block, edge.index as usize))
            .collect();
        exits.sort_unstable();
        exits.dedup();
        for exit in exits {
            let value = updater.value_at_start(function, exit);
            let store = Builder::before(function, function.insertion_point(exit))
                .store(address, value, access);
            function.set_attachments(store, tags.clone());
        }
    }

    /// Gives each load the value that was last stored, and erases the stores.
    fn forward_stores(&self, function: &mut Function, group: &Group, updater: &mut SsaUpdater) {
        let mut latest: Option<(Block, Value)> = None;
        let mut loads = Vec::new();
        for &inst in &group.members {
            let block = function.block_of(inst).unwrap_or_default();
            if let Op::Store(_) = function.op(inst) {
                latest = Some((block, function.operand(inst, 1)));
                updater.define(block, function.operand(inst, 1));
                function.erase(inst);
            } else {
                loads.push((inst, block, latest.filter(|latest| latest.0 == block)));
            }
        }
        for (load, block, latest) in loads {
            let value = latest.map_or_else(
                || updater.value_at_start(function, block),
                |latest| latest.1,
            );
            function.replace(load, value);
        }
    }
}

fn has_one_tag(function: &Function, members: &[Value]) -> bool {
    let tag = |inst: Value| function.attachment(inst, MetadataKind::Tbaa);
    members.iter().all(|&inst| tag(inst) == tag(members[0]))
}

fn weakest_access(function: &Function, group: &Group) -> Access {
    let aligns = group
        .members
        .iter()
        .filter_map(|&inst| match function.op(inst) {
            Op::Load(access) | Op::Store(access) => Some(access.align),
            _ => None,
        });
    Access::plain(aligns.min().unwrap_or_default())
}
