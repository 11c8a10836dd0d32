//! `loop-simplify`: gives each loop a preheader, one latch, and exits that only it reaches.
//!
//! Each change puts new blocks before one old block, so one sweep over the blocks does it all.
//! Edges of `indirectbr` and `callbr` cannot be moved, and their loops stay as they are.

use rcc_analysis::{Loop, Loops};
use rcc_ir::*;
use smallvec::SmallVec;

use super::{Forest, SimpleLoop, move_hints};
use crate::Context;
use crate::patterns::landing_pad;
use crate::simplify_cfg::has_movable_edges;

/// Edges into one block, as it lists its predecessors.
type Edges = SmallVec<[Edge; 4]>;

pub fn simplify_loops(function: &mut Function, cx: &mut Context) {
    let Some(Forest { loops, .. }) = Forest::new(function, cx) else {
        return;
    };
    for &block in loops.order() {
        let edges = function.predecessors(block);
        let is_loop_related = |edge: &Edge| loops.loop_of(edge.block) != loops.loop_of(block);
        let is_simple_header = || {
            let own = loops.loop_of(block).filter(|&id| loops.header(id) == block);
            own.and_then(|id| SimpleLoop::new(function, &loops, id))
                .is_some_and(|it| {
                    let is_around = |id| loops.contains(id, block);
                    loops.loop_of(it.latch) == own
                        && loops.loop_of(it.preheader).is_none_or(is_around)
                })
        };
        if edges.len() > 1
            && edges.iter().any(is_loop_related)
            && !is_simple_header()
            && edges
                .iter()
                .all(|edge| has_movable_edges(function, edge.block))
        {
            simplify_block(function, &loops, block);
        }
    }
}

fn simplify_block(function: &mut Function, loops: &Loops, block: Block) {
    let left_loop = |edge: &Edge| {
        loops
            .loop_of(edge.block)
            .filter(|&id| !loops.contains(id, block))
    };
    let edges = function.predecessors(block).iter();
    let first_left = left_loop(&function.predecessors(block)[0]);
    if !loops.is_header(block) && edges.clone().all(|edge| left_loop(edge) == first_left) {
        return;
    }
    let mut edges: SmallVec<[(Option<Loop>, Edge); 4]> =
        edges.map(|edge| (left_loop(edge), *edge)).collect();
    edges.sort_by_key(|edge| edge.0);
    let groups = edges.chunk_by(|first, second| first.0 == second.0);
    let is_shared_exit = groups.clone().count() > 1;
    if let Some(pad) = landing_pad(function, block) {
        if is_shared_exit && !loops.is_header(block) {
            let groups = groups.map(|group| group.iter().map(|edge| edge.1).collect());
            split_landing_pad(function, block, pad, groups.collect());
        }
        return;
    }
    let (mut entries, mut back_edges) = (Edges::new(), Edges::new());
    for group in groups {
        let mut edges: Edges = group.iter().map(|edge| edge.1).collect();
        let is_back = |edge: &Edge| {
            loops
                .loop_of(block)
                .is_some_and(|id| loops.contains(id, edge.block))
        };
        let mut from_inside: SmallVec<[bool; 4]> = edges.iter().map(is_back).collect();
        if is_shared_exit && group[0].0.is_some() {
            edges = smallvec::smallvec![gather(function, block, &edges)];
            from_inside.truncate(1);
        }
        for (edge, is_back) in edges.into_iter().zip(from_inside) {
            if is_back {
                &mut back_edges
            } else {
                &mut entries
            }
            .push(edge);
        }
    }
    if loops.is_header(block) {
        simplify_header(function, block, &entries, &back_edges);
    }
}

fn simplify_header(function: &mut Function, header: Block, entries: &[Edge], back_edges: &[Edge]) {
    if entries.len() > 1 || function.op(function.terminator(entries[0].block)) != Op::Jump {
        gather(function, header, entries);
    }
    if back_edges.len() > 1 {
        let latch = gather(function, header, back_edges).block;
        // Nested loops may share a header, and what one of them promises need not hold of the other.
        let hints =
            |edge: &Edge| function.attachment(function.terminator(edge.block), MetadataKind::Loop);
        let agree = back_edges
            .iter()
            .all(|edge| hints(edge) == hints(&back_edges[0]));
        let heir = agree.then(|| function.terminator(latch));
        for edge in back_edges {
            move_hints(function, function.terminator(edge.block), heir);
        }
    }
}

/// Gives each group of edges a landing pad of its own, which jumps to `block`.
fn split_landing_pad(function: &mut Function, block: Block, pad: Value, groups: Vec<Edges>) {
    let clauses: Vec<Value> = function.operands(pad).collect();
    for group in groups {
        let own = gather(function, block, &group).block;
        let copy = function.copy_inst(pad, &clauses);
        function.insert_before(copy, function.terminator(own));
    }
    let copies = function
        .predecessors(block)
        .iter()
        .filter_map(|edge| landing_pad(function, edge.block));
    let copies: Vec<Value> = copies.collect();
    function.set_op(pad, Op::Phi);
    function.set_operands(pad, &copies);
}

/// Leads some of the edges into `block` through a new block, and returns that one's edge.
fn gather(function: &mut Function, block: Block, edges: &[Edge]) -> Edge {
    if let [only] = edges {
        let block = function.split_edge(only.block, only.index as usize);
        return Edge { block, index: 0 };
    }
    let middle = function.create_block();
    let phis: Vec<Value> = function.phis(block).collect();
    let merge = |phi: Value| {
        let place =
            |edge: &Edge| function.successors(edge.block)[edge.index as usize].index as usize;
        let values: Vec<Value> = edges
            .iter()
            .map(|edge| function.operand(phi, place(edge)))
            .collect();
        if values.iter().all(|&value| value == values[0]) {
            return (phi, values[0]);
        }
        let merged = function.create(Op::Phi, function.ty(phi), &values);
        function.append(merged, middle);
        (phi, merged)
    };
    let merged: Vec<(Value, Value)> = phis.into_iter().map(merge).collect();
    for edge in edges {
        function.redirect_edge(edge.block, edge.index as usize, middle);
    }
    Builder::at_end(function, middle).jump(block);
    for (phi, value) in merged {
        function.push_operand(phi, value);
    }
    Edge {
        block: middle,
        index: 0,
    }
}
