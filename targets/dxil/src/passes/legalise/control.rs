//! Removes the control flow that DXIL lacks: `unreachable`, switches on other types than `i32`, and
//! loops with several entries.

use rcc_ir::*;

use crate::emit::Emitter;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    let blocks: Vec<Block> = function.blocks().collect();
    for &block in &blocks {
        avoid_dead_ends(function, block);
    }
    for &block in &blocks {
        let end = function.terminator(block);
        match function.op(end) {
            Op::Unreachable => make_return(module, function, end),
            Op::Switch => switch_on_word(module, function, end),
            _ => {}
        }
    }
    function.remove_unreachable_blocks();
    // Each round goes one level deeper into the cycles.
    loop {
        let cycles = irreducible_cycles(function);
        if cycles.is_empty() {
            return Ok(());
        }
        for entries in cycles {
            join_entries(function, &entries);
        }
    }
}

/// Removes the edges to blocks that are only `unreachable`. As returns they would move the place
/// where the threads that part here meet again.
fn avoid_dead_ends(function: &mut Function, block: Block) {
    let is_dead_end = |function: &Function, index: usize| {
        let first = function.insertion_point(function.successor(block, index));
        function.op(first) == Op::Unreachable
    };
    for index in (0..function.successors(block).len()).rev() {
        let last = function.successors(block).len() - 1;
        match function.op(function.terminator(block)) {
            _ if last == 0 || !is_dead_end(function, index) => {}
            Op::Branch => function.keep_only_successor(block, 1 - index),
            Op::Switch if index > 0 => function.remove_case(block, index),
            Op::Switch => {
                function.swap_successors(block, 0, last);
                function.remove_case(block, last);
            }
            _ => {}
        }
    }
    if function.op(function.terminator(block)) == Op::Switch
        && function.successors(block).len() == 1
    {
        function.keep_only_successor(block, 0);
    }
}

fn make_return(module: &Module, function: &mut Function, end: Value) {
    function.set_op(end, Op::Return);
    let ty = function.own_signature(module).result.ty;
    if ty != Type::VOID {
        let zero = function.zero(ty);
        function.set_operands(end, &[zero]);
    }
}

fn switch_on_word(module: &Module, function: &mut Function, switch: Value) {
    let e = Emitter::before(module, function, switch);
    let old = e.operands(switch);
    let new: Vec<Value> = if e.ty(old[0]).bits() <= 32 {
        old.iter()
            .map(|&value| e.resize(value, Type::I32))
            .collect()
    } else {
        let mut numbers: Vec<Value> = (0..old.len()).map(|number| e.word(number as i64)).collect();
        for (number, &case) in old.iter().enumerate().skip(1) {
            numbers[0] = e.select(
                e.icmp(IntPredicate::Eq, old[0], case),
                numbers[number],
                numbers[0],
            );
        }
        numbers
    };
    function.set_operands(switch, &new);
}

/// The entries of cycles that have more than one. Such a cycle passes through several blocks with
/// one immediate dominator, so these are Kosaraju's components of the graph of [`sources`].
fn irreducible_cycles(function: &Function) -> Vec<Vec<Block>> {
    let dominators = Dominators::new(function);
    let sources = sources(function, &dominators);
    let (mut roots, mut cycles) = (SecondaryMap::<Block, Option<Block>>::new(), Vec::new());
    for &root in dominators.order() {
        let (mut members, mut work) = (Vec::new(), vec![root]);
        while let Some(block) = work.pop() {
            if roots[block].is_none() {
                roots[block] = Some(root);
                members.push(block);
                work.extend(&sources[block]);
            }
        }
        members.retain(|&block| sources[block].iter().any(|&x| roots[x] != Some(root)));
        if members.len() > 1 {
            members.sort_unstable();
            cycles.push(members);
        }
    }
    cycles
}

/// Where each block's edges come from, but for back edges: its immediate dominator, or a sibling in
/// the dominator tree, which stands for all that it dominates.
fn sources(function: &Function, dominators: &Dominators) -> SecondaryMap<Block, Vec<Block>> {
    let mut sources = SecondaryMap::<Block, Vec<Block>>::new();
    let (mut depths, mut path) = (SecondaryMap::<Block, usize>::new(), Vec::new());
    for block in dominators.preorder() {
        let depth = dominators.parent(block).map_or(0, |x| depths[x] + 1);
        depths[block] = depth;
        path.truncate(depth);
        path.push(block);
        for next in function.successor_blocks(block) {
            if let Some(parent) = dominators.parent(next)
                && !dominators.dominates(next, block)
            {
                sources[next].push(path[depth.min(depths[parent] + 1)]);
            }
        }
    }
    sources
}

/// Sends every edge to one of `entries` through a new header, which goes on to the one that was meant.
/// What dominated an entry from outside the cycle dominates them all, so only phis have to move.
fn join_entries(function: &mut Function, entries: &[Block]) {
    let number =
        |function: &mut Function, position: usize| function.int(Type::I32, position as i64);
    let mut edges = Vec::new();
    for (position, &entry) in entries.iter().enumerate() {
        edges.extend(
            function
                .predecessors(entry)
                .iter()
                .map(|&edge| (position, edge)),
        );
    }
    let header = function.create_block();
    let mut first_edge = 0;
    for &entry in entries {
        for phi in function.phis(entry).collect::<Vec<Value>>() {
            let mut incoming = vec![function.zero(function.ty(phi)); edges.len()];
            (incoming[first_edge..]
                .iter_mut()
                .zip(function.operands(phi)))
            .for_each(|(x, own)| *x = own);
            function.set_operands(phi, &incoming);
            function.append(phi, header);
        }
        first_edge += function.predecessors(entry).len();
    }
    let mut meant = Vec::new();
    for (position, edge) in edges {
        // Two edges from one block may now bring different values.
        let between = function.split_edge(edge.block, edge.index as usize);
        function.redirect_edge(between, 0, header);
        meant.push(number(function, position));
    }
    let mut operands = vec![function.add_phi(header, Type::I32, &meant)];
    operands.extend((1..entries.len()).map(|position| number(function, position)));
    Builder::at_end(function, header).terminate(Op::Switch, &operands, entries);
}
