//! Moves code that all the paths from a branch start with, or into a merge end with, onto the
//! shared path.

use rcc_analysis::{strip_offsets, underlying_object};
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Graph, is_predictable};

/// The most instructions that move out of one block in a round.
const MAX_MOVED: usize = 32;

/// Instructions that do the same, one from each of several blocks.
struct Twins {
    insts: SmallVec<[Value; 4]>,
    /// The phi that is their only use, unless they have none.
    result: Option<Value>,
    /// The one operand in which they differ.
    differing: Option<usize>,
}

impl Graph<'_> {
    pub(super) fn hoist_common_code(&mut self, block: Block) -> Option<()> {
        self.condition(block)?;
        let arms = [0, 1].map(|index| self.f.successor(block, index));
        arms.iter()
            .all(|&arm| self.only_predecessor(arm).is_some())
            .then_some(())?;
        for _ in 0..MAX_MOVED {
            let (kept, twin) = (self.f.first(arms[0])?, self.f.first(arms[1])?);
            (self.does_the_same(kept, twin) && self.f.operands(kept).eq(self.f.operands(twin)))
                .then_some(())?;
            self.f.insert_before(kept, self.f.terminator(block));
            self.absorb(kept, twin);
            self.f.replace(twin, kept);
        }
        Some(())
    }

    /// Whether one instruction could stand for both, given the right operands.
    fn does_the_same(&self, first: Value, second: Value) -> bool {
        let f = &*self.f;
        let is_same = match (f.op(first), f.op(second)) {
            (Op::Call(one, tail), Op::Call(other, same)) => {
                let forbidding = FunctionFlags::NOMERGE
                    | FunctionFlags::CONVERGENT
                    | FunctionFlags::RETURNS_TWICE;
                tail == same
                    && tail != TailCall::Required
                    && f.operand(first, 0) == f.operand(second, 0)
                    && f.signature(one) == f.signature(other)
                    && !f.call_flags(self.module, first).intersects(forbidding)
            }
            (Op::Intrinsic(intrinsic, _), _) if intrinsic.is_convergent() => false,
            (Op::Phi | Op::Alloca { .. } | Op::LandingPad { .. }, _) => false,
            (one, other) => one == other && !one.is_terminator(),
        };
        let types = |inst: Value| f.operands(inst).chain([inst]).map(|value| f.ty(value));
        is_same && types(first).eq(types(second))
    }

    /// Leaves `kept` only the promises, and the location, that `twin` has too.
    fn absorb(&mut self, kept: Value, twin: Value) {
        let f = &mut *self.f;
        f.keep_common_promises(kept, twin);
        if let Some(own) = f
            .location(kept)
            .get()
            .filter(|&own| own != f.location(twin))
        {
            let nowhere = f.locations.push(Location {
                line: 0,
                column: 0,
                ..f.locations[own]
            });
            f.set_location(kept, nowhere);
        }
    }

    pub(super) fn sink_common_code(&mut self, merge: Block) {
        if self.f.predecessors(merge).len() < 2 || self.is_header[merge] {
            return;
        }
        self.sink_from_all(merge);
        if self.optimises_size {
            for group in self.groups_with_like_ends(merge) {
                self.sink_from_some(&group, merge);
            }
        }
    }

    fn sink_from_all(&mut self, merge: Block) -> Option<()> {
        let from: SmallVec<[Block; 4]> = self.f.predecessor_blocks(merge).collect();
        for _ in 0..MAX_MOVED {
            let Twins {
                insts,
                result,
                differing,
            } = self.sinkable(&from, merge)?;
            let kept = insts[0];
            if let Some(index) = differing {
                let inputs: Vec<Value> = insts
                    .iter()
                    .map(|&inst| self.f.operand(inst, index))
                    .collect();
                let phi = self.f.add_phi(merge, self.f.ty(inputs[0]), &inputs);
                self.f.set_operand(kept, index, phi);
            }
            self.f.insert_before(kept, self.f.insertion_point(merge));
            self.needs_another_round = true;
            if let Some(phi) = result {
                self.f.replace(phi, kept);
            }
            for &twin in &insts[1..] {
                self.absorb(kept, twin);
                self.f.erase(twin);
            }
        }
        Some(())
    }

    /// The last instructions of `blocks`, if they can be one in `merge`.
    fn sinkable(&self, blocks: &[Block], merge: Block) -> Option<Twins> {
        let f = &*self.f;
        let last = |&block: &Block| {
            self.jump_target(block)
                .filter(|_| self.is_reached[block])
                .and(f.previous(f.terminator(block)))
        };
        let insts: SmallVec<[Value; 4]> = blocks.iter().map(last).collect::<Option<_>>()?;
        let uses = f.use_count(insts[0]);
        (uses <= 1
            && insts
                .iter()
                .all(|&inst| f.use_count(inst) == uses && self.does_the_same(insts[0], inst)))
        .then_some(())?;
        let merges_them = |&phi: &Value| {
            blocks.iter().zip(&insts).all(|(&block, &inst)| {
                f.operand(phi, f.successors(block)[0].index as usize) == inst
            })
        };
        let result = if uses == 0 {
            None
        } else {
            Some(f.phis(merge).find(merges_them)?)
        };
        let inputs = |index: usize| insts.iter().map(move |&inst| f.operand(inst, index));
        let mut differing = (0..f.operand_count(insts[0]))
            .filter(|&index| inputs(index).any(|x| x != f.operand(insts[0], index)));
        let (index, another) = (differing.next(), differing.next());
        let is_local = |x: Value| matches!(f.op(underlying_object(f, x)), Op::Alloca { .. });
        // Addresses, and constants that an instruction can hold, are worth more than one copy less.
        let may_vary = |index: usize| {
            !inputs(index).any(is_local)
                && match f.op(insts[0]) {
                    Op::Store(_) => index == 1,
                    Op::Load(access) => access.is_plain() && self.chooses_a_field(blocks, &insts),
                    Op::Call(..) => f.direct_callee(insts[0]).is_some(),
                    Op::Binary(_) | Op::Cast(_) | Op::FNeg => !inputs(index)
                        .any(|x| f.op(x).is_constant() || matches!(f.op(x), Op::Load(_))),
                    _ => false,
                }
        };
        (another.is_none() && index.is_none_or(may_vary)).then_some(Twins {
            insts: insts.clone(),
            result,
            differing: index,
        })
    }

    /// Whether the two arms of a branch only load one field or another of the same object, as in a
    /// search down a tree. With one load after them, the branch can become a select.
    fn chooses_a_field(&self, arms: &[Block], loads: &[Value]) -> bool {
        let f = &*self.f;
        let (&[first, second], &[one, other]) = (arms, loads) else {
            return false;
        };
        let object = |load: Value| strip_offsets(f, f.operand(load, 0)).0;
        let has_only = |arm: Block, load: Value| {
            let is_offset = |inst| matches!(f.op(inst), Op::Address { scale: 0, .. });
            self.body(arm).all(|inst| inst == load || is_offset(inst))
        };
        let head = self.only_predecessor(first);
        head.is_some_and(|head| self.condition(head).is_some() && !is_predictable(f, head))
            && head == self.only_predecessor(second)
            && !self.optimises_size
            && object(one) == object(other)
            && has_only(first, one)
            && has_only(second, other)
    }

    /// The predecessors of `merge` that end in the same call or in a store to the same address.
    fn groups_with_like_ends(&self, merge: Block) -> Vec<Vec<Block>> {
        let (f, mut groups) = (&*self.f, Vec::<Vec<Block>>::new());
        let mut numbers: FxHashMap<Value, usize> = FxHashMap::default();
        for block in f
            .predecessor_blocks(merge)
            .filter(|&block| self.jump_target(block).is_some())
        {
            if let Some(last) = f
                .previous(f.terminator(block))
                .filter(|&x| matches!(f.op(x), Op::Call(..) | Op::Store(_)))
            {
                let number = *numbers.entry(f.operand(last, 0)).or_insert(groups.len());
                groups.resize(groups.len().max(number + 1), Vec::new());
                groups[number].push(block);
            }
        }
        groups.retain(|group| (2..f.predecessors(merge).len()).contains(&group.len()));
        groups
    }

    /// Gives `blocks` a merge of their own, to sink into.
    fn sink_from_some(&mut self, blocks: &[Block], merge: Block) -> Option<()> {
        self.sinkable(blocks, merge)?;
        let edges: Vec<Edge> = blocks
            .iter()
            .map(|&block| Edge { block, index: 0 })
            .collect();
        let shared = self.f.gather_edges(&edges);
        self.is_reached[shared] = true;
        self.needs_another_round = true;
        self.sink_from_all(shared)
    }
}
