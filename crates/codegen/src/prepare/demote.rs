//! Keeps chosen values in stack slots of their own instead of in registers.

use rcc_ir::{Access, Block, Builder, Function, Module, Op, SecondaryMap, TailCall, Type, Value};
use rcc_passes::Context;

/// The allocator's cost grows with the number of pairs of a value and a block that it is live in.
/// This many pairs are allowed for each block, and this many on top.
const LIVE_PER_BLOCK: u64 = 48;
const LIVE_ALLOWANCE: u64 = 100_000;

/// The block in which `user` needs its operand number `index`.
fn place_of_use(function: &Function, user: Value, block: Block, index: usize) -> Block {
    if function.op(user) == Op::Phi {
        function.predecessors(block)[index].block
    } else {
        block
    }
}

/// Whether the value would have a register.
fn is_variable(function: &Function, value: Value) -> bool {
    let is_computed = function.block_of(value).is_some() && !function.is_static_alloca(value);
    is_computed && function.ty(value) != Type::TOKEN
        || matches!(function.op(value), Op::Argument(_))
}

/// Demotes the longest-lived values until the rest are within the allocator's budget.
pub(super) fn limit_live_ranges(function: &mut Function, context: &mut Context) {
    let budget = LIVE_ALLOWANCE + LIVE_PER_BLOCK * function.block_count() as u64;
    if function.value_count() as u64 * function.block_count() as u64 <= budget {
        return;
    }
    let loops = context.loops(function);
    let mut spans: SecondaryMap<Value, u32> = SecondaryMap::new();
    for &block in loops.order() {
        for user in function.insts(block) {
            for (index, value) in function
                .operands(user)
                .enumerate()
                .filter(|&(_, value)| is_variable(function, value))
            {
                let (defined, used) = (
                    function.block_of(value).unwrap_or(function.entry()),
                    place_of_use(function, user, block, index),
                );
                // A value from outside a loop lives to that loop's end.
                let around = loops
                    .loop_of(used)
                    .filter(|&id| !loops.contains(id, defined));
                let last = around
                    .and_then(|id| loops.blocks(id).last())
                    .unwrap_or(&used);
                spans[value] = spans[value].max(
                    loops
                        .position(*last)
                        .saturating_sub(loops.position(defined)),
                );
            }
        }
    }
    let mut longest: Vec<(u32, Value)> = spans
        .iter()
        .map(|(value, &span)| (span, value))
        .filter(|&(span, _)| span > 0)
        .collect();
    let mut total: u64 = longest.iter().map(|&(span, _)| u64::from(span)).sum();
    if total <= budget {
        return;
    }
    longest.sort_unstable();
    let mut chosen = Vec::new();
    while total > budget
        && let Some((span, value)) = longest.pop()
    {
        total -= u64::from(span);
        chosen.push(value);
    }
    demote(context.module, function, &chosen);
}

/// When `setjmp` returns again, a spill slot may have been given to another value since. So each
/// value that may be live across such a call gets a slot that is never shared.
pub(super) fn protect_from_second_returns(function: &mut Function, context: &mut Context) {
    let dominators = context.dominators(function);
    let returns_twice = |inst: Value| function.returns_twice(context.module, inst);
    // A value that is live across a call dominates it.
    let mut leads_to_call: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in dominators.order().iter().rev() {
        leads_to_call[block] |= function.insts(block).any(returns_twice);
        if let Some(parent) = dominators.parent(block) {
            leads_to_call[parent] |= leads_to_call[block];
        }
    }
    // Stretches of code end at each block's end and at each such call.
    let (mut stretches, mut stretch) = (SecondaryMap::<Value, u32>::new(), 0);
    let mut chosen = Vec::new();
    for &block in dominators.order() {
        for inst in function.insts(block) {
            let crosses =
                |&value: &Value| function.op(inst) == Op::Phi || stretches[value] != stretch;
            let may_be_live = |&value: &Value| {
                leads_to_call[function.block_of(value).unwrap_or(function.entry())]
            };
            chosen.extend(
                function
                    .operands(inst)
                    .filter(|&value| is_variable(function, value))
                    .filter(crosses)
                    .filter(may_be_live),
            );
            stretch += u32::from(returns_twice(inst));
            stretches[inst] = stretch;
        }
        stretch += 1;
    }
    chosen.sort_unstable();
    chosen.dedup();
    demote(context.module, function, &chosen);
    end_blocks_at_second_returns(context.module, function);
}

/// Within a block, what is made of constants is shared, and would be kept across the call.
fn end_blocks_at_second_returns(module: &Module, function: &mut Function) {
    let is_second_entry = |&inst: &Value| {
        matches!(function.op(inst), Op::Call(_, tail) if tail != TailCall::Required)
            && function.returns_twice(module, inst)
    };
    let calls: Vec<Value> = function.all_insts().filter(is_second_entry).collect();
    for call in calls.into_iter().rev() {
        if let (Some(head), Some(next)) = (function.block_of(call), function.next(call)) {
            let tail = function.split_block(next);
            Builder::at_end(function, head).jump(tail);
        }
    }
}

/// Stores each of `values` where it is made, and loads it before each use.
fn demote(module: &Module, function: &mut Function, values: &[Value]) {
    let users: Vec<Value> = function.all_insts().collect();
    let start = function.insertion_point(function.entry());
    let one = function.int(Type::I32, 1);
    let access = |ty: Type| Access::plain(module.types.align(ty).min(rcc_ir::Align::of(16)));
    let mut slots: SecondaryMap<Value, Value> = SecondaryMap::new();
    for &value in values {
        let element = function.ty(value);
        slots[value] = Builder::before(function, start).inst(
            Op::Alloca {
                element,
                align: access(element).align,
            },
            Type::PTR,
            &[one],
        );
        let places = match (function.block_of(value), function.op(value)) {
            (Some(block), Op::Phi) => vec![function.insertion_point(block)],
            // The value exists only on the edges, and an `invoke`'s only on the first.
            (Some(block), op @ (Op::Invoke(_) | Op::CallBr(_))) => {
                let all = function.successors(block).len();
                let edges = 0..if matches!(op, Op::Invoke(_)) { 1 } else { all };
                let middles: Vec<Block> = edges.map(|at| function.split_edge(block, at)).collect();
                (middles.iter().map(|&middle| function.terminator(middle))).collect()
            }
            _ => vec![function.next(value).unwrap_or(start)],
        };
        for next in places {
            Builder::before(function, next).store(slots[value], value, access(element));
        }
    }
    // The edges that one block has to a phi must all carry the same value.
    let mut reloads = rustc_hash::FxHashMap::default();
    for user in users {
        for index in 0..function.operand_count(user) {
            let value = function.operand(user, index);
            let (Some(slot), Some(block), ty) = (
                slots[value].get(),
                function.block_of(user),
                function.ty(value),
            ) else {
                continue;
            };
            let is_phi = function.op(user) == Op::Phi;
            let place = if is_phi {
                function.terminator(place_of_use(function, user, block, index))
            } else {
                user
            };
            let reload = *reloads
                .entry((value, place))
                .or_insert_with(|| Builder::before(function, place).load(ty, slot, access(ty)));
            function.set_operand(user, index, reload);
        }
    }
}
