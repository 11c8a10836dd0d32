//! Puts a copy of a callee's body in the place of a call.

use rcc_ir::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Callee;
use super::unwind::Handlers;

/// Each local needs a marker at each return. With more than this many of both, they get none.
const MAX_MARKED: usize = 32;

/// Inlines calls into one function.
pub(super) struct Splicer<'a> {
    module: &'a Module,
    handlers: Handlers,
    /// The blocks at which the caller goes on after each body.
    continuations: Vec<Block>,
}

/// The callee's code in the caller.
struct Copy {
    entry: Block,
    /// The blocks that may run.
    blocks: Vec<Block>,
    /// The allocas that moved to the caller's entry, and need markers to say when they live.
    locals: Vec<Value>,
}

impl<'a> Splicer<'a> {
    pub fn new(module: &'a Module) -> Self {
        Splicer {
            module,
            handlers: Handlers::default(),
            continuations: Vec::new(),
        }
    }

    /// Returns the calls that the body brought with it.
    pub fn inline(
        &mut self,
        function: &mut Function,
        call: Value,
        callee: Callee,
        decided_branches: &[(Block, usize)],
    ) -> Vec<Value> {
        if self.continuations.is_empty() {
            // Splitting the entry must not leave any of them behind it.
            function.gather_static_allocas();
        }
        let head = function.block_of(call).unwrap_or_default();
        let mut arguments: SmallVec<[Value; 8]> = function.operands(call).skip(1).collect();
        let copies = self.copy_by_value(function, call, callee.signature, &mut arguments);
        let mut copy = import(function, call, callee.body, &arguments, decided_branches);
        let saved_stack = start_frame(function, call, &copy);
        copy.locals.extend(&copies);
        let keeps_tail_calls =
            copies.is_empty() && matches!(function.op(call), Op::Call(_, TailCall::Allowed));
        let calls = list_calls(function, &copy.blocks, keeps_tail_calls);
        end_frame(function, &copy, saved_stack);
        let continuation = match function.next(call) {
            Some(next) => function.split_block(next),
            None => {
                let may_unwind = !callee.signature.attributes.has(FunctionFlags::NOUNWIND);
                if may_unwind {
                    (self.handlers).adopt(self.module, function, head, &mut copy.blocks);
                }
                function.split_edge(head, 0)
            }
        };
        function.remove_successors(head);
        return_to(function, &copy.blocks, continuation, call);
        Builder::at_end(function, head).jump(copy.entry);
        function.merge_with_successor(head);
        self.continuations.push(continuation);
        calls
    }

    /// Gives the callee its own copy of each `byval` argument, and returns those.
    fn copy_by_value(
        &self,
        function: &mut Function,
        call: Value,
        signature: &Signature,
        arguments: &mut [Value],
    ) -> Vec<Value> {
        let types = &self.module.types;
        let mut copies = Vec::new();
        for (argument, param) in arguments.iter_mut().zip(&signature.params) {
            if !param.flags.contains(ParamFlags::BYVAL) {
                continue;
            }
            let element = param.pointee;
            let align = types.align(element).max(param.align.unwrap_or_default());
            let one = function.int(Type::I32, 1);
            let copy = function.create(Op::Alloca { element, align }, param.ty, &[one]);
            function.prepend(copy, function.entry());
            let size = function.int(
                types.layout().index_type(param.ty),
                types.size(element) as i64,
            );
            let operands = [copy, *argument, size, function.bool(false)];
            let mut builder = Builder::before(function, call);
            builder.intrinsic(Intrinsic::LifetimeStart, Type::VOID, &[copy]);
            builder.inst(
                Op::Intrinsic(Intrinsic::Memcpy, [align, Align::ONE]),
                Type::VOID,
                &operands,
            );
            copies.push(copy);
            *argument = copy;
        }
        copies
    }

    /// Drops the code that the arguments ruled out, and joins what the calls no longer part.
    pub fn finish(self, function: &mut Function) {
        if self.continuations.is_empty() {
            return;
        }
        function.remove_unreachable_blocks();
        for block in self.continuations.into_iter().rev() {
            if let &[edge] = function.predecessors(block)
                && function.op(function.terminator(edge.block)) == Op::Jump
            {
                function.merge_with_successor(edge.block);
            }
        }
    }
}

fn import(
    function: &mut Function,
    call: Value,
    callee: &Function,
    arguments: &[Value],
    decided_branches: &[(Block, usize)],
) -> Copy {
    let entry = function.import_body(callee, arguments, function.location(call));
    let mut copies = SecondaryMap::new();
    for (offset, original) in callee.blocks().enumerate() {
        copies[original] = Block::new(entry.index() + offset);
    }
    for &(original, taken) in decided_branches {
        function.keep_only_successor(copies[original], taken);
    }
    let is_live = &mut no_marks(function.block_count() - entry.index())[..];
    let (mut blocks, mut position) = (Vec::with_capacity(is_live.len()), 0);
    blocks.push(entry);
    while let Some(&block) = blocks.get(position) {
        for edge in function.successors(block) {
            if !std::mem::replace(&mut is_live[edge.block.index() - entry.index()], true) {
                blocks.push(edge.block);
            }
        }
        position += 1;
    }
    // Sizes that became constant only through an argument do not count: they may be huge.
    let pairs = callee.insts(callee.entry()).zip(function.insts(entry));
    let mut locals: Vec<Value> = pairs
        .filter(|pair| callee.is_static_alloca(pair.0))
        .map(|pair| pair.1)
        .collect();
    for &local in locals.iter().rev() {
        function.prepend(local, function.entry());
    }
    if !locals.is_empty() {
        let insts = blocks.iter().flat_map(|&block| function.insts(block));
        let starts =
            insts.filter(|&x| matches!(function.op(x), Op::Intrinsic(Intrinsic::LifetimeStart, _)));
        let marked: FxHashSet<Value> = starts.map(|start| function.operand(start, 0)).collect();
        locals.retain(|local| !marked.contains(local));
    }
    let returns = |block: &&Block| function.op(function.terminator(**block)) == Op::Return;
    if locals.len() > MAX_MARKED && blocks.iter().filter(returns).count() > MAX_MARKED {
        locals.clear();
    }
    Copy {
        entry,
        blocks,
        locals,
    }
}

/// Starts the lives of the locals. Returns the stack pointer, if the body allocates more.
fn start_frame(function: &mut Function, call: Value, copy: &Copy) -> Option<Value> {
    let allocates = (copy.blocks.iter().flat_map(|&block| function.insts(block)))
        .any(|inst| matches!(function.op(inst), Op::Alloca { .. }));
    let mut builder = Builder::before(function, call);
    for &local in &copy.locals {
        builder.intrinsic(Intrinsic::LifetimeStart, Type::VOID, &[local]);
    }
    allocates.then(|| builder.intrinsic(Intrinsic::StackSave, Type::PTR, &[]))
}

fn end_frame(function: &mut Function, copy: &Copy, saved_stack: Option<Value>) {
    for &block in &copy.blocks {
        let end = function.terminator(block);
        if function.op(end) == Op::Return {
            let mut builder = Builder::before(function, end);
            for &local in &copy.locals {
                builder.intrinsic(Intrinsic::LifetimeEnd, Type::VOID, &[local]);
            }
            if let Some(stack) = saved_stack {
                builder.intrinsic(Intrinsic::StackRestore, Type::VOID, &[stack]);
            }
        }
    }
}

/// A `tail` mark says that a call leaves the callee's frame alone, but nothing of the caller's.
fn list_calls(function: &mut Function, blocks: &[Block], keeps_tail_calls: bool) -> Vec<Value> {
    let insts = blocks.iter().flat_map(|&block| function.insts(block));
    let calls: Vec<Value> = insts
        .filter(|&x| function.op(x).signature().is_some())
        .collect();
    for &call in calls.iter().filter(|_| !keeps_tail_calls) {
        if let Op::Call(signature, TailCall::Allowed) = function.op(call) {
            function.set_op(call, Op::Call(signature, TailCall::No));
        }
    }
    calls
}

/// Turns the returns into jumps, and replaces `call` with what they give.
fn return_to(function: &mut Function, blocks: &[Block], continuation: Block, call: Value) {
    let mut results = Vec::new();
    for &block in blocks {
        let end = function.terminator(block);
        if function.op(end) == Op::Return {
            results.extend(function.operands(end));
            function.set_op(end, Op::Jump);
            function.set_operands(end, &[]);
            function.add_edge(block, continuation);
        }
    }
    if results.is_empty() {
        return function.discard(call);
    }
    let phi = function.create(Op::Phi, function.ty(call), &results);
    function.prepend(phi, continuation);
    function.replace(call, phi);
}
