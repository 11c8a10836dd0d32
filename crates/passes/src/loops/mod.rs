//! The loop passes, and what they share.
//!
//! No pass updates dominators or loops. One that changes control flow works in rounds: it plans for
//! a set of loops that do not overlap, changes each at a cost that depends on that loop alone, and
//! has the function analysed again. There is a fixed number of rounds, so the cost is linear.

mod deletion;
mod idiom;
mod indvars;
mod lcssa;
mod licm;
mod print;
mod reduce;
mod rotate;
mod simplify;
mod unroll;
mod unswitch;
mod vectorise;

use std::rc::Rc;

use rcc_analysis::{Loop, Loops, ScalarEvolution};
use rcc_ir::*;

use crate::Context;

pub use deletion::delete_loops;
pub use idiom::recognise_idioms;
pub use indvars::simplify_inductions;
pub use lcssa::form_lcssa;
pub use licm::move_invariants;
pub use print::*;
pub use reduce::{add_preheaders, reduce_strength};
pub use rotate::rotate_loops;
pub use simplify::simplify_loops;
pub use unroll::{unroll_fully, unroll_loops};
pub use unswitch::unswitch_loops;
pub use vectorise::vectorise_loops;

/// Loops that hold a deeper nest than this are left alone; little time is spent at their own level.
const MAX_HEIGHT: u32 = 5;

/// A function's loops and dominators at one moment.
struct Forest {
    loops: Rc<Loops>,
    dominators: Rc<Dominators>,
}

impl Forest {
    /// `None` if there are no loops.
    fn new(function: &Function, cx: &mut Context) -> Option<Forest> {
        let forest = (function.block_count() > 1).then(|| Forest {
            loops: cx.loops(function),
            dominators: cx.dominators(function),
        });
        forest.filter(|forest| forest.loops.all().len() > 0)
    }

    /// The same, once the loops are in simple form as far as they can be.
    fn simplified(function: &mut Function, cx: &mut Context) -> Option<Forest> {
        simplify_loops(function, cx);
        Forest::new(function, cx)
    }

    /// The loops with a preheader and one latch, each before the one that holds it.
    fn simple_loops(&self, function: &Function) -> Vec<SimpleLoop> {
        let loops = self
            .loops
            .all()
            .filter(|&id| self.loops.height(id) <= MAX_HEIGHT);
        loops
            .filter_map(|id| SimpleLoop::new(function, &self.loops, id))
            .collect()
    }

    /// The simple loops of one height, which never overlap.
    fn at_height(&self, function: &Function, height: u32) -> Vec<SimpleLoop> {
        let mut found = self.simple_loops(function);
        found.retain(|it| self.loops.height(it.id) == height);
        found
    }

    fn evolution<'a>(
        &'a self,
        module: &'a Module,
        function: &'a mut Function,
    ) -> ScalarEvolution<'a> {
        ScalarEvolution::new(module, function, &self.loops, &self.dominators)
    }
}

/// Calls `round` for the innermost loops, then for those around them, and so on.
fn for_each_height(
    function: &mut Function,
    cx: &mut Context,
    mut round: impl FnMut(&mut Function, &Context, &Forest, Vec<SimpleLoop>),
) {
    for height in 0..=MAX_HEIGHT {
        let Some(forest) = Forest::simplified(function, cx) else {
            return;
        };
        if forest
            .loops
            .all()
            .all(|id| forest.loops.height(id) < height)
        {
            return;
        }
        run_round(function, |function| {
            let loops = forest.at_height(function, height);
            round(function, cx, &forest, loops);
        });
    }
}

/// Calls `round` for the innermost loops, and again for those that this leaves innermost.
fn while_loops_vanish(
    function: &mut Function,
    cx: &mut Context,
    mut round: impl FnMut(&mut Function, &Context, &Forest, Vec<SimpleLoop>),
) {
    const MAX_ROUNDS: u32 = 3;
    for _ in 0..MAX_ROUNDS {
        let Some(forest) = Forest::simplified(function, cx) else {
            return;
        };
        let loops = forest.at_height(function, 0);
        let has_nests = loops.iter().any(|it| forest.loops.parent(it.id).is_some());
        if !run_round(function, |function| round(function, cx, &forest, loops)) || !has_nests {
            return;
        }
    }
}

/// Returns whether `round` changed the control flow.
fn run_round(function: &mut Function, round: impl FnOnce(&mut Function)) -> bool {
    let before = function.versions().graph;
    round(function);
    let has_changed = function.versions().graph != before;
    if has_changed {
        function.remove_unreachable_blocks();
    }
    has_changed
}

/// A loop with a preheader and one latch.
#[derive(Clone, Copy)]
struct SimpleLoop {
    id: Loop,
    preheader: Block,
    header: Block,
    latch: Block,
    /// The places of the preheader's and the latch's operands in the header's phis.
    entry_index: usize,
    latch_index: usize,
}

impl SimpleLoop {
    fn new(function: &Function, loops: &Loops, id: Loop) -> Option<Self> {
        let (entry, latch) = (loops.entry(function, id)?, loops.latch(function, id)?);
        Some(SimpleLoop {
            id,
            preheader: loops.preheader(function, id)?,
            header: loops.header(id),
            latch: latch.block,
            entry_index: entry.index as usize,
            latch_index: latch.index as usize,
        })
    }

    /// The entry of the loop's `!llvm.loop` list that is called `llvm.loop.` and then `name`.
    fn hint<'m>(
        &self,
        module: &'m Module,
        function: &Function,
        name: &str,
    ) -> Option<&'m MetadataNode> {
        let list = function.attachment(function.terminator(self.latch), MetadataKind::Loop)?;
        let entries = module.metadata[list]
            .fields
            .iter()
            .filter_map(|field| field.value.as_node());
        entries.map(|id| &module.metadata[id]).find(|entry| {
            let key = entry.element(0).and_then(MetadataValue::as_string);
            key.and_then(|key| key.strip_prefix(b"llvm.loop.")) == Some(name.as_bytes())
        })
    }

    fn is_vectorised(&self, function: &Function) -> bool {
        function
            .flags(function.terminator(self.latch))
            .contains(Flags::VECTORISED)
    }

    /// Makes each of the header's phis stand for its value on entry, in copies made with the map.
    fn first_iteration(&self, function: &Function) -> CopyMap {
        let mut map = CopyMap::default();
        let starts = function
            .phis(self.header)
            .map(|phi| (phi, function.operand(phi, self.entry_index)));
        map.values.extend(starts);
        map
    }
}

/// Gives the `!llvm.loop` list of one terminator to another, or to none.
fn move_hints(function: &mut Function, from: Value, to: Option<Value>) {
    let Some(list) = function.attachment(from, MetadataKind::Loop) else {
        return;
    };
    for (inst, list) in [(Some(from), None), (to, Some(list))] {
        if let Some(inst) = inst {
            let others = function
                .attachments(inst)
                .iter()
                .filter(|it| it.0 != MetadataKind::Loop);
            let own = list.map(|list| (MetadataKind::Loop, list));
            function.set_attachments(inst, others.copied().chain(own).collect());
        }
    }
}

/// About how many machine instructions `inst` becomes.
fn size(function: &Function, inst: Value) -> u32 {
    use Intrinsic::{Assume, LifetimeEnd, LifetimeStart, NoAliasScopeDecl};
    match function.op(inst) {
        Op::Phi | Op::Jump | Op::Freeze | Op::Address { scale: 0, .. } => 0,
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
        Op::Intrinsic(LifetimeStart | LifetimeEnd | Assume | NoAliasScopeDecl, _) => 0,
        Op::Call(..) | Op::Invoke(_) | Op::Switch => function.operand_count(inst) as u32,
        _ => 1,
    }
}

/// The size of `blocks`; `None` if it is over `limit`, or if they must not be copied.
fn copy_size(module: &Module, function: &Function, blocks: &[Block], limit: u32) -> Option<u32> {
    /// Instructions that cost nothing at run time still cost time to copy.
    const FREE_PER_UNIT: usize = 8;
    let mut total = 0;
    for (count, inst) in blocks
        .iter()
        .flat_map(|&block| function.insts(block))
        .enumerate()
    {
        total += size(function, inst);
        let is_small = total <= limit && count <= FREE_PER_UNIT * (limit as usize + 8);
        (is_small && function.is_duplicable(module, inst)).then_some(())?;
    }
    (!blocks.iter().any(|&block| function.is_labelled(block))).then_some(total)
}

/// Whether `inst` only computes a value or picks a successor.
fn is_effect_free(module: &Module, function: &Function, inst: Value) -> bool {
    matches!(function.op(inst), Op::Jump | Op::Branch | Op::Switch)
        || function.is_removable(module, inst)
}

/// The operand of a branch that has one successor in the loop and one outside, and that one's number.
fn exit_test(function: &Function, loops: &Loops, id: Loop, block: Block) -> Option<(Value, usize)> {
    let branch = function.terminator(block);
    (function.op(branch) == Op::Branch).then_some(())?;
    let [first, second] = [0, 1].map(|index| loops.contains(id, function.successor(block, index)));
    (first != second).then(|| (function.operand(branch, 0), usize::from(first)))
}

/// Turns the jump that ends `block` into a branch, which keeps that successor if `condition` is
/// true and goes to `other` if not. The caller pushes an operand on each phi of `other`.
fn add_branch(function: &mut Function, block: Block, condition: Value, other: Block) {
    let terminator = function.terminator(block);
    function.set_op(terminator, Op::Branch);
    function.set_operands(terminator, &[condition]);
    function.add_edge(block, other);
}
