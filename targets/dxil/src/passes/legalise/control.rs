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
    while let Some(entries) = irreducible_entries(function) {
        join_entries(function, &entries);
    }
    Ok(())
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

/// The entries of a cycle that has more than one.
fn irreducible_entries(function: &Function) -> Option<Vec<Block>> {
    let dominators = Dominators::new(function);
    let mut is_passed = SecondaryMap::<Block, bool>::new();
    let target = reverse_postorder(function).into_iter().find_map(|block| {
        is_passed[block] = true;
        let mut onward = function.successor_blocks(block);
        onward.find(|&next| is_passed[next] && !dominators.dominates(next, block))
    })?;
    // The cycle is all that lies on a way from the target back to it, below its dominator.
    let above = dominators.parent(target)?;
    let is_below = |block: Block| block != above && dominators.dominates(above, block);
    let reached = search(target, is_below, |block| function.successor_blocks(block));
    let cycle = search(
        target,
        |block| reached[block],
        |block| function.predecessor_blocks(block),
    );
    let is_entry =
        |&block: &Block| cycle[block] && function.predecessor_blocks(block).any(|x| !cycle[x]);
    Some(function.blocks().filter(is_entry).collect())
}

fn search<I: Iterator<Item = Block>>(
    start: Block,
    is_allowed: impl Fn(Block) -> bool,
    neighbours: impl Fn(Block) -> I,
) -> SecondaryMap<Block, bool> {
    let (mut is_found, mut work) = (SecondaryMap::new(), vec![start]);
    while let Some(block) = work.pop() {
        if is_allowed(block) && !std::mem::replace(&mut is_found[block], true) {
            work.extend(neighbours(block));
        }
    }
    is_found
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
