//! Sends an edge past the branch at the end of the block that it enters, when it is known along that
//! edge which way the branch goes. The edge gets its own copy of the block.
//!
//! A round first walks the dominator tree to learn what holds along each edge, and then copies.
//! Loop headers are not copied, as that would make loops with several entries.

use rcc_analysis::{Bounds, transfer, underlying_object};
use rcc_ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;
use crate::knowledge::Knowledge;
use crate::patterns::Patterns;
use crate::simplify_cfg::{self, Effort, has_movable_edges, loop_headers};

const MAX_ROUNDS: usize = 2;
/// What the copy of a block may cost, in a function that is to be fast and in one that is to be small.
const BUDGETS: [u32; 2] = [6, 2];
const MAX_DEPTH: u32 = 4;

/// The successor by which a block is left and, if it only jumps, that by which the next one is.
type Exit = (usize, Option<usize>);
/// How a block is left when it is entered by each of these edges.
type Decisions = FxHashMap<Edge, Exit>;

pub fn run(function: &mut Function, cx: &mut Context) {
    // Mending SSA form searches the graph. This many blocks in all keep the pass linear.
    let mut search_budget = 64 * function.block_count() + 1024;
    for _ in 0..MAX_ROUNDS {
        let dominators = cx.dominators(function);
        let mut decisions = decide(function, cx, &dominators);
        if decisions.is_empty() || search_budget == 0 {
            return;
        }
        let mut users = Users::new(function);
        for &block in dominators.order() {
            for (exit, edges) in decided_edges(function, &decisions, block) {
                if search_budget > 0 {
                    let cost = thread(function, &mut users, &mut decisions, block, &edges, exit);
                    search_budget = search_budget.saturating_sub(cost);
                }
            }
        }
        function.remove_unreachable_blocks();
        crate::variables::lose_bypassed(function);
        function.remove_dead_instructions(cx.module);
        simplify_cfg::run(function, cx, Effort::Tidy);
    }
}

fn decide(function: &Function, cx: &Context, dominators: &Dominators) -> Decisions {
    let is_header = loop_headers(function, dominators.order());
    let budget = BUDGETS[usize::from(cx.optimises_size())];
    let mut costs: Vec<Option<u32>> = vec![None; function.block_count()];
    for &block in dominators
        .order()
        .iter()
        .filter(|&&block| !is_header[block] && function.predecessors(block).len() > 1)
    {
        costs[block.index()] = copy_cost(cx.module, function, block, budget);
    }
    let mut decisions = Decisions::default();
    if costs.iter().all(Option::is_none) {
        return decisions;
    }
    let is_wanted = inputs_of_conditions(function, dominators.order(), &costs);
    let is_object_wanted =
        |access: Value| is_wanted[underlying_object(function, function.operand(access, 0)).index()];
    let mut known = Knowledge::new(cx.module, function).only_of(&is_wanted);
    for block in dominators.preorder() {
        known.enter(function, dominators, block);
        for inst in function.insts(block) {
            match function.op(inst) {
                Op::Load(access) | Op::Store(access)
                    if access.is_plain() && is_object_wanted(inst) =>
                {
                    known.assume_dereferenced(function, inst)
                }
                Op::Intrinsic(Intrinsic::Assume, _) => {
                    known.assume(function, function.operand(inst, 0), true)
                }
                _ => {}
            }
            if is_wanted[inst.index()] {
                known.learn(function, inst);
            }
        }
        for (index, &onward) in function.successors(block).iter().enumerate() {
            let Some(cost) =
                costs[onward.block.index()].filter(|_| has_movable_edges(function, block))
            else {
                continue;
            };
            // A block that only jumps is worth copying for the sake of the next one.
            let mut path: SmallVec<[Edge; 2]> = smallvec::smallvec![onward];
            if let [next] = *function.successors(onward.block)
                && costs[next.block.index()].is_some_and(|more| cost + more <= budget)
            {
                path.push(next);
            }
            if function.successors(path[path.len() - 1].block).len() == 1 {
                continue;
            }
            let (edge, mark) = (
                Edge {
                    block,
                    index: index as u32,
                },
                known.mark(),
            );
            known.assume_edge(function, edge);
            let exit = Path {
                module: cx.module,
                function,
                known: &known,
                edges: &path,
            }
            .exit();
            decisions.extend(exit.map(|exit| {
                (
                    edge,
                    if path.len() == 1 {
                        (exit, None)
                    } else {
                        (0, Some(exit))
                    },
                )
            }));
            known.forget_since(mark);
        }
    }
    decisions
}

/// Marks the values from which the conditions of the blocks with a cost are computed.
fn inputs_of_conditions(function: &Function, order: &[Block], costs: &[Option<u32>]) -> Vec<bool> {
    let mut is_input = vec![false; function.value_count()];
    let candidates = order.iter().filter(|block| costs[block.index()].is_some());
    let mut work: Vec<Value> = candidates
        .filter_map(|&block| function.operands(function.terminator(block)).next())
        .collect();
    while let Some(value) = work.pop() {
        let is_opaque = matches!(
            function.op(value),
            Op::Load(_) | Op::Call(..) | Op::Invoke(_)
        );
        if !std::mem::replace(&mut is_input[value.index()], true) && !is_opaque {
            work.extend(function.operands(value));
        }
    }
    is_input
}

/// What a copy of `block` costs, if it may be copied within `budget`.
fn copy_cost(module: &Module, function: &Function, block: Block, budget: u32) -> Option<u32> {
    const MAX_INSTS: usize = 64;
    /// The cases are searched once for each edge into the block.
    const MAX_CASES: usize = 1024;
    let terminator = function.terminator(block);
    let bonus = match function.op(terminator) {
        Op::Switch if function.operand_count(terminator) <= 1 + MAX_CASES => 4,
        Op::Branch | Op::Jump => 0,
        _ => return None,
    };
    let mut cost = 0;
    for (position, inst) in function
        .insts(block)
        .take_while(|&inst| inst != terminator)
        .enumerate()
    {
        (position < MAX_INSTS && function.is_duplicable(module, inst)).then_some(())?;
        cost += match function.op(inst) {
            Op::LandingPad { .. } | Op::Alloca { .. } => return None,
            Op::ICmp(_) if function.has_one_use(inst) => 0,
            Op::Phi
            | Op::Cast(CastOp::Trunc | CastOp::Bitcast)
            | Op::Address { scale: 0, .. }
            | Op::ExtractValue(_) => 0,
            Op::Intrinsic(
                Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Assume,
                _,
            ) => 0,
            Op::Call(..) => 4,
            _ => 1,
        };
        (cost <= budget + bonus).then_some(())?;
    }
    Some(cost)
}

/// Blocks that are entered one after the other from the point that the walk has reached.
#[derive(Clone, Copy)]
struct Path<'a> {
    module: &'a Module,
    function: &'a Function,
    known: &'a Knowledge<'a>,
    /// Each block, with the number of the predecessor that it is entered from.
    edges: &'a [Edge],
}

impl Path<'_> {
    /// The successor by which the last block is left.
    fn exit(self) -> Option<usize> {
        let (function, terminator) = (
            self.function,
            self.function.terminator(self.edges.last()?.block),
        );
        let condition = function.operands(terminator).next()?;
        let bounds = self.bounds(condition, MAX_DEPTH)?;
        if function.op(terminator) == Op::Branch {
            return Some(usize::from(bounds.constant()? == 0));
        }
        let mut cases = function.operands(terminator).skip(1);
        match cases.position(|case| {
            function
                .as_unsigned(case)
                .is_none_or(|case| bounds.contains(case))
        }) {
            Some(case) => bounds.constant().and(Some(case + 1)),
            None => Some(0),
        }
    }

    /// What `value` is on this path, past the phis.
    fn source(self, mut value: Value) -> Value {
        for edge in self.edges.iter().rev() {
            if self.function.op(value) == Op::Phi
                && self.function.block_of(value) == Some(edge.block)
            {
                value = self.function.operand(value, edge.index as usize);
            }
        }
        value
    }

    fn bounds(self, value: Value, depth: u32) -> Option<Bounds> {
        let (function, value) = (self.function, self.source(value));
        let known = self.known.bounds(function, value)?;
        let is_on_path = self
            .edges
            .iter()
            .any(|edge| function.block_of(value) == Some(edge.block));
        let operand = |x: Value| self.bounds(x, depth - 1);
        match function.op(value) {
            _ if depth == 0 || known.constant().is_some() => Some(known),
            Op::ICmp(predicate) => {
                let [x, y] = function.leading_operands(value).map(|x| self.source(x));
                let truth = self
                    .known
                    .decide(function, predicate, x, y)
                    .or_else(|| operand(x)?.compare(predicate, &operand(y)?));
                Some(truth.map_or(known, |truth| Bounds::exactly(1, truth.into())))
            }
            Op::Select
                if let Some(truth) =
                    operand(function.operand(value, 0)).and_then(|x| x.constant()) =>
            {
                operand(function.operand(value, 2 - truth as usize))
            }
            Op::Phi => Some(known),
            _ if is_on_path || known.bits == 1 => transfer(self.module, function, value, &operand),
            _ => Some(known),
        }
    }
}

/// The edges into `block` that are decided, by the successor that they lead to.
fn decided_edges(
    function: &Function,
    decisions: &Decisions,
    block: Block,
) -> Vec<(Exit, Vec<Edge>)> {
    let decided = |&edge: &Edge| Some((*decisions.get(&edge)?, edge));
    let mut edges: Vec<(Exit, Edge)> = function
        .predecessors(block)
        .iter()
        .filter_map(decided)
        .collect();
    edges.sort_by_key(|entry| entry.0);
    let group = |group: &[(Exit, Edge)]| (group[0].0, group.iter().map(|entry| entry.1).collect());
    edges.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

/// Gives `edges` a copy of `block` that goes on to its successor number `exit`. Returns the number
/// of blocks searched.
fn thread(
    function: &mut Function,
    users: &mut Users,
    decisions: &mut Decisions,
    block: Block,
    edges: &[Edge],
    (exit, next_exit): Exit,
) -> usize {
    let edge_out = |block: Block, index: usize| Edge {
        block,
        index: index as u32,
    };
    let known_anyway = decisions.get(&edge_out(block, exit)).copied();
    let inherited = next_exit.map(|next| (next, None)).or(known_anyway);
    if next_exit.is_some() && known_anyway.is_some() {
        return 0;
    }
    if edges.len() == function.predecessors(block).len() {
        if function.successors(block).len() > 1 {
            function.keep_only_successor(block, exit);
        }
        decisions.remove(&edge_out(block, 0));
        decisions.extend(inherited.map(|next| (edge_out(block, 0), next)));
        return 0;
    }
    let first_new = function.value_count();
    let copy = function.gather_edges(edges);
    edges.iter().for_each(|edge| _ = decisions.remove(edge));
    let map = copy_body(function, block, copy);
    let onward = function.successors(block)[exit];
    let phis: SmallVec<[Value; 8]> = function.phis(onward.block).collect();
    function.redirect_edge(copy, 0, onward.block);
    for phi in phis {
        let value = map.value(function.operand(phi, onward.index as usize));
        function.push_operand(phi, value);
        users.add_use(value, phi);
    }
    decisions.extend(inherited.map(|next| (edge_out(copy, 0), next)));
    let cost = merge_definitions(function, users, block, copy, &map);
    (first_new..function.value_count()).for_each(|index| users.add(function, Value::new(index)));
    cost
}

/// Copies the body of `block` into `copy`, which jumps to it.
fn copy_body(function: &mut Function, block: Block, copy: Block) -> CopyMap {
    let mut map = CopyMap::default();
    let (entry, end) = (
        function.successors(copy)[0].index as usize,
        function.terminator(copy),
    );
    for inst in function.insts(block).collect::<Vec<Value>>() {
        if function.op(inst) == Op::Phi {
            map.values.insert(inst, function.operand(inst, entry));
            continue;
        }
        let mut new = end;
        if !function.op(inst).is_terminator() {
            let operands: SmallVec<[Value; 4]> =
                function.operands(inst).map(|x| map.value(x)).collect();
            new = function.copy_inst(inst, &operands);
            function.insert_before(new, end);
            map.values.insert(inst, new);
        }
        function.copy_debug_records(inst, new, &map);
    }
    map
}

/// Makes the users of the values of `block` that stand elsewhere see those of `copy` too.
fn merge_definitions(
    function: &mut Function,
    users: &mut Users,
    block: Block,
    copy: Block,
    map: &CopyMap,
) -> usize {
    let mut cost = 0;
    for inst in function
        .insts(block)
        .filter(|&inst| function.use_count(inst) > 0)
        .collect::<Vec<Value>>()
    {
        let is_outside = |&user: &Value| function.block_of(user) != Some(block);
        let outside: SmallVec<[Value; 8]> = users.of(function, inst).filter(is_outside).collect();
        let mut ssa = SsaUpdater::new(function.ty(inst));
        ssa.define(block, inst);
        ssa.define(copy, map.value(inst));
        for user in outside {
            ssa.rewrite_uses(function, user, inst);
            users.add(function, user);
            cost += function.operand_count(user) / 8;
        }
        cost += ssa.cost();
    }
    cost
}
