//! Makes the exceptions of a body that is inlined at an `invoke` reach the invoke's handler.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::patterns::landing_pad;

/// For each landing pad's block, the block after it that an inlined `resume` may jump to.
#[derive(Default)]
pub(super) struct Handlers(FxHashMap<Block, Block>);

impl Handlers {
    /// `head` ends in the invoke, and `blocks` are the body's, to which this adds those it splits.
    pub fn adopt(
        &mut self,
        module: &Module,
        function: &mut Function,
        head: Block,
        blocks: &mut Vec<Block>,
    ) {
        let Edge { block: pad, index } = function.successors(head)[1];
        let incoming = function
            .phis(pad)
            .map(|phi| function.operand(phi, index as usize));
        let incoming: Vec<Value> = incoming.collect();
        for position in 0..blocks.len() {
            let block = blocks[position];
            if let Some(inner) = landing_pad(function, block) {
                inherit_clauses(function, inner, pad);
            }
            let end = function.terminator(block);
            if function.op(end) == Op::Resume {
                let handler = *self
                    .0
                    .entry(pad)
                    .or_insert_with(|| split_pad(function, pad));
                let values = [&incoming[..], &[function.operand(end, 0)]].concat();
                function.set_op(end, Op::Jump);
                function.set_operands(end, &[]);
                connect(function, block, handler, &values);
            }
            let calls = function.insts_backwards(block).filter(|&inst| {
                matches!(function.op(inst), Op::Call(..)) && function.may_unwind(module, inst)
            });
            for call in calls.collect::<Vec<Value>>() {
                let rest = function.split_block(function.next(call).unwrap_or(end));
                function.set_op(
                    call,
                    Op::Invoke(function.op(call).signature().unwrap_or_default()),
                );
                function.set_flags(call, Flags::empty());
                function.add_edge(block, rest);
                connect(function, block, pad, &incoming);
                blocks.push(rest);
            }
        }
    }
}

/// The unwinder stops once in a frame, so the inner pad must ask for all that the outer one would.
fn inherit_clauses(function: &mut Function, inner: Value, outer_block: Block) {
    let outer = landing_pad(function, outer_block).expect("an invoke unwinds to a landing pad");
    for clause in function.operands(outer).collect::<Vec<Value>>() {
        if !function.operands(inner).any(|own| own == clause) {
            function.push_operand(inner, clause);
        }
    }
    if function.op(outer) == (Op::LandingPad { cleanup: true }) {
        function.set_op(inner, function.op(outer));
    }
}

/// Leaves only the phis and the landing pad in `pad`. Returns the block with the rest, which has a
/// phi for each of those.
fn split_pad(function: &mut Function, pad: Block) -> Block {
    let first = function.insertion_point(pad);
    let handler = function.split_block(first);
    // The originals move and become the new phis, so that their users need not be found.
    for original in function.insts(pad).collect::<Vec<Value>>() {
        let operands: Vec<Value> = function.operands(original).collect();
        let copy = function.copy_inst(original, &operands);
        function.append(copy, pad);
        function.insert_before(original, first);
        function.set_op(original, Op::Phi);
        function.set_operands(original, &[copy]);
    }
    Builder::at_end(function, pad).jump(handler);
    handler
}

/// Adds an edge that brings `values` to the phis of `to`.
fn connect(function: &mut Function, from: Block, to: Block, values: &[Value]) {
    function.add_edge(from, to);
    let phis: Vec<Value> = function.phis(to).collect();
    for (phi, &value) in phis.into_iter().zip(values) {
        function.push_operand(phi, value);
    }
}
