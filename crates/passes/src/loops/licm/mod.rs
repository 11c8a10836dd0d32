//! `licm`: hoists what does not change out of loops, and keeps memory that only plain loads and
//! stores touch in a register for the length of a loop.
//!
//! Inner loops go first, so an instruction climbs as far as it can. Control flow does not change.

mod promote;

use rcc_analysis::{Aliases, Place, is_dereferenceable};
use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::{Forest, SimpleLoop};
use crate::Context;

/// In a loop with more instructions that write memory, only constant memory counts as invariant.
const MAX_WRITERS: usize = 100;
/// In a loop with more blocks, such as an interpreter's, what runs only now and then stays where it
/// is: it would cost a register, or a spill, throughout.
const MAX_BLOCKS_TO_SPECULATE: usize = 60;

pub fn move_invariants(function: &mut Function, cx: &mut Context) {
    let Some(forest) = Forest::simplified(function, cx) else {
        return;
    };
    let aliases = Aliases::new(cx.module);
    for it in forest.simple_loops(function) {
        let mut mover = Mover::new(cx.module, function, &forest, &aliases, it);
        mover.hoist(function);
        // A pointer that was promoted may leave more invariants behind.
        if mover.promote(function) {
            Mover::new(cx.module, function, &forest, &aliases, it).hoist(function);
        }
    }
}

struct Mover<'a> {
    module: &'a Module,
    forest: &'a Forest,
    aliases: &'a Aliases<'a>,
    it: SimpleLoop,
    /// The instructions that read or write memory that the program can name, in order.
    accesses: Vec<Value>,
    writers: Vec<Value>,
    /// The instructions that are sure to run once the loop is entered.
    certain: FxHashSet<Value>,
}

impl<'a> Mover<'a> {
    fn new(
        module: &'a Module,
        function: &Function,
        forest: &'a Forest,
        aliases: &'a Aliases,
        it: SimpleLoop,
    ) -> Self {
        let touches_memory = |&inst: &Value| {
            !(function.memory_effects(module, inst) - MemoryEffects::INACCESSIBLE).is_empty()
        };
        let accesses: Vec<Value> = forest
            .loops
            .insts(function, it.id)
            .filter(touches_memory)
            .collect();
        Mover {
            module,
            forest,
            aliases,
            it,
            writers: accesses
                .iter()
                .copied()
                .filter(|&inst| function.may_write(module, inst))
                .collect(),
            accesses,
            certain: certain_instructions(module, function, forest, &it),
        }
    }

    fn is_invariant(&self, function: &Function, value: Value) -> bool {
        !self.forest.loops.defines(function, self.it.id, value)
    }

    fn hoist(&mut self, function: &mut Function) {
        let Forest { loops, dominators } = self.forest;
        let (blocks, end) = (
            loops.blocks(self.it.id),
            function.terminator(self.it.preheader),
        );
        for &block in blocks {
            let is_rare = blocks.len() > MAX_BLOCKS_TO_SPECULATE
                && !dominators.dominates(block, self.it.latch);
            let mut next = function
                .first(block)
                .filter(|_| loops.loop_of(block) == Some(self.it.id) && !is_rare);
            while let Some(inst) = next {
                next = function.next(inst);
                if function
                    .operands(inst)
                    .all(|operand| self.is_invariant(function, operand))
                    && self.may_hoist(function, inst)
                {
                    if !self.certain.contains(&inst) {
                        keep_only_type_tag(function, inst);
                    }
                    function.insert_before(inst, end);
                }
            }
        }
        self.accesses
            .retain(|&inst| loops.defines(function, self.it.id, inst));
    }

    /// `inst` has invariant operands.
    fn may_hoist(&self, function: &Function, inst: Value) -> bool {
        match function.op(inst) {
            Op::Load(access) => {
                access.is_plain()
                    && (self.certain.contains(&inst) || self.can_load_early(function, inst, access))
                    && self.is_unchanged(function, inst)
            }
            Op::Call(..) => self.certain.contains(&inst) && self.is_repeatable_call(function, inst),
            Op::Binary(_) => function.is_speculatable(inst) || self.certain.contains(&inst),
            _ => function.is_speculatable(inst),
        }
    }

    /// Whether the address of a load or store can be read before the loop in any case.
    fn can_load_early(&self, function: &Function, inst: Value, access: Access) -> bool {
        let size = self.module.types.store_size(accessed_type(function, inst));
        is_dereferenceable(
            self.module,
            function,
            function.operand(inst, 0),
            size,
            access.align,
        )
    }

    fn is_unchanged(&self, function: &Function, load: Value) -> bool {
        Place::of_access(self.module, function, load).is_some_and(|place| {
            self.aliases.is_constant(&place)
                || function
                    .attachment(load, MetadataKind::InvariantLoad)
                    .is_some()
                || self.is_never_written(function, &place)
        })
    }

    fn is_never_written(&self, function: &Function, place: &Place) -> bool {
        let writes = |&writer: &Value| self.aliases.may_write(function, writer, place);
        self.writers.len() <= MAX_WRITERS && !self.writers.iter().any(writes)
    }

    /// Whether a call gives the same result each time, and does nothing else.
    fn is_repeatable_call(&self, function: &Function, call: Value) -> bool {
        let effects = function.memory_effects(self.module, call);
        let arguments = function.operands(call).skip(1);
        let mut pointers = arguments.filter(|&argument| function.ty(argument).has_pointers());
        let is_unchanged = effects.is_empty()
            || effects == MemoryEffects::READ_ARGUMENTS
                && pointers.all(|pointer| {
                    self.is_never_written(function, &Place::new(function, pointer, None))
                })
            || !effects.intersects(MemoryEffects::INACCESSIBLE) && self.writers.is_empty();
        is_unchanged
            && function.is_removable(self.module, call)
            && function.is_duplicable(self.module, call)
    }
}

fn accessed_type(function: &Function, inst: Value) -> Type {
    match function.op(inst) {
        Op::Store(_) => function.ty(function.operand(inst, 1)),
        _ => function.ty(inst),
    }
}

/// Other metadata may be true only under the conditions that guarded the instruction.
fn keep_only_type_tag(function: &mut Function, inst: Value) {
    let tag = function.attachment(inst, MetadataKind::Tbaa);
    function.set_attachments(
        inst,
        tag.map(|tag| (MetadataKind::Tbaa, tag))
            .into_iter()
            .collect(),
    );
}

/// Walks the first iteration until it might leave the loop, go round a cycle, or stop. The blocks on
/// the way that every path passes are sure to run.
fn certain_instructions(
    module: &Module,
    function: &Function,
    forest: &Forest,
    it: &SimpleLoop,
) -> FxHashSet<Value> {
    let loops = &forest.loops;
    let mut certain = FxHashSet::default();
    // The farthest place in the order that a block so far can jump to.
    let mut farthest = 0;
    for &block in loops.blocks(it.id) {
        let position = loops.position(block);
        for inst in function.insts(block) {
            if farthest <= position && !function.is_speculatable(inst) {
                certain.insert(inst);
            }
            if !function.always_continues(module, inst) {
                return certain;
            }
        }
        for edge in function.successors(block) {
            if !loops.contains(it.id, edge.block) || loops.position(edge.block) <= position {
                return certain;
            }
            farthest = farthest.max(loops.position(edge.block));
        }
    }
    certain
}
