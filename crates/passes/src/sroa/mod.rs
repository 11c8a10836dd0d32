//! Scalar replacement of aggregates: splits each alloca into the pieces that are accessed together,
//! and turns those into SSA values.
//!
//! Every use of an alloca at a constant offset is a [slice](slices); any other use leaves the alloca
//! alone. The slices cut it into [partitions], each of which becomes an alloca of its own, accessed
//! whole if that can be [arranged](rewrite). A copy between two allocas passes the cuts of one on to
//! the other, which is then looked at again.

pub mod expand;
mod partitions;
mod rewrite;
mod slices;
mod speculate;

use rcc_ir::*;

use crate::variables::Declarations;
use crate::{Context, mem2reg};
use slices::Uses;

/// Promoting an alloca frees those whose addresses it held. Each round undoes one such level.
const MAX_ROUNDS: usize = 8;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.may_hold(Contents::ALLOCA) {
        return;
    }
    for _ in 0..MAX_ROUNDS {
        let allocas = static_allocas(function);
        if allocas.is_empty() {
            return;
        }
        let mut splitter = Splitter {
            module: cx.module,
            users: Users::new(function),
            declarations: Declarations::new(function),
            fuel: 16 * allocas.len() + 64,
            blocks_to_split: 64,
            function,
            work: Vec::new(),
            promotable: Vec::new(),
            is_promotable: SecondaryMap::new(),
            copied_only: Vec::new(),
        };
        splitter.split_all(allocas, false);
        let copied_only = std::mem::take(&mut splitter.copied_only);
        splitter.split_all(copied_only, true);
        let Splitter {
            promotable,
            declarations,
            ..
        } = splitter;
        if !mem2reg::promote(function, cx, &promotable, &declarations) {
            return;
        }
    }
}

fn static_allocas(function: &Function) -> Vec<Value> {
    function
        .insts(function.entry())
        .filter(|&inst| function.is_static_alloca(inst))
        .collect()
}

struct Splitter<'a> {
    module: &'a Module,
    function: &'a mut Function,
    users: Users,
    declarations: Declarations,
    /// How many more times an alloca may be looked at.
    fuel: usize,
    /// How many more accesses through a select may become branches.
    blocks_to_split: usize,
    work: Vec<Value>,
    promotable: Vec<(Value, Type)>,
    is_promotable: SecondaryMap<Value, bool>,
    /// Allocas that are only copied and filled, so that nothing tells their type yet.
    copied_only: Vec<Value>,
}

impl Splitter<'_> {
    /// With `into_words`, small pieces that are only copied are cut into integers.
    fn split_all(&mut self, mut allocas: Vec<Value>, into_words: bool) {
        while !allocas.is_empty() {
            for alloca in allocas {
                if self.fuel > 0
                    && self.function.block_of(alloca).is_some()
                    && !self.is_promotable[alloca]
                {
                    self.fuel -= 1;
                    self.split(alloca, into_words);
                }
            }
            allocas = std::mem::take(&mut self.work);
            allocas.sort_unstable();
            allocas.dedup();
        }
    }

    fn split(&mut self, alloca: Value, into_words: bool) -> Option<()> {
        let whole = mem2reg::whole_type(self.module, self.function, &self.users, alloca);
        if let Some(ty) = whole.filter(|&ty| self.module.types.member_count(ty).is_none()) {
            self.mark_promotable(alloca, ty);
            return Some(());
        }
        let uses = Uses::find(self.module, self.function, &self.users, alloca)?;
        let first_new = self.function.value_count();
        if uses.merges.is_empty() && uses.compound.is_empty() {
            let partitions = partitions::find(self.module, &uses.slices, into_words)?;
            self.rewrite(alloca, &uses, &partitions);
        } else {
            uses.compound
                .iter()
                .for_each(|&inst| expand::expand(self.module, self.function, inst));
            uses.merges.iter().for_each(|&merge| self.speculate(merge));
            self.work.push(alloca);
        }
        for value in (first_new..self.function.value_count()).map(Value::new) {
            self.users.add(self.function, value);
        }
        Some(())
    }

    fn mark_promotable(&mut self, alloca: Value, ty: Type) {
        self.is_promotable[alloca] = true;
        self.promotable.push((alloca, ty));
    }

    /// Looks again at the alloca that `pointer` is in, if any, because its uses have changed.
    fn revisit(&mut self, pointer: Value) {
        let object = rcc_analysis::underlying_object(self.function, pointer);
        if self.function.is_static_alloca(object) {
            self.work.push(object);
        }
    }
}
