//! Brings a coroutine into the form from which its three functions are cut, and says what is where.

use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::handles::{promise_offset, word};
use super::intrinsics::{Calls, Coro};

/// Its block ends with it and a switch on its value.
pub struct Suspension {
    pub call: Value,
    pub block: Block,
    /// The successor that returns to the caller.
    pub exit: usize,
    /// The blocks, each with this as its one predecessor, in which it is resumed and destroyed.
    pub landings: [Block; 2],
    pub is_final: bool,
}

pub struct Shape {
    /// The call that gives the frame.
    pub begin: Value,
    /// What follows it and the stores of the frame's header.
    pub after_header: Value,
    pub promise: Option<(Value, u64)>,
    /// The field that holds the number of the suspension at which the coroutine stands.
    pub index_offset: u64,
    /// What the frame's memory is known to be aligned to; `None` if it is asked for.
    pub given_align: Option<Align>,
    pub suspensions: Vec<Suspension>,
    /// Each `llvm.coro.end`, and whether an exception passes it. The others start their blocks.
    pub ends: Vec<(Value, bool)>,
    pub ramp_tests: Vec<Value>,
    pub sizes: Vec<Value>,
    pub aligns: Vec<Value>,
    pub word: Access,
}

pub const INDEX: Type = Type::I32;
pub const INDEX_ACCESS: Access = Access::plain(Align::of(4));

impl Shape {
    /// Afterwards the entry block holds only allocas and a jump.
    pub fn prepare(
        module: &Module,
        function: &mut Function,
        calls: &Calls,
        parts: [GlobalId; 2],
    ) -> Result<Self> {
        let (id, begin) = identity(function, calls)?;
        copy_byval_arguments(module, function);
        let first = function.gather_static_allocas();
        start_block_at(function, first);
        let mut shape = Shape::new(module, function, calls, id, begin);
        shape.fill_header(module, function, parts);
        let saves = calls.of(Coro::Save).collect();
        for (number, call) in calls.of(Coro::Suspend).enumerate() {
            shape.add_suspension(function, &saves, call, number)?;
        }
        for end in calls.of(Coro::End) {
            let unwinds = function.as_unsigned(function.operand(end, 2)) != Some(0);
            if !unwinds {
                start_block_at(function, end);
            }
            shape.ends.push((end, unwinds));
        }
        for suspension in &mut shape.suspensions {
            suspension.block = function.block_of(suspension.call).unwrap_or_default();
        }
        for &(kind, call) in &calls.0 {
            let result = match kind {
                Coro::Id | Coro::Save => function.zero(Type::TOKEN),
                Coro::Alloc => function.bool(true),
                Coro::Frame | Coro::Free => begin,
                _ => continue,
            };
            function.replace(call, result);
        }
        Ok(shape)
    }

    fn new(module: &Module, function: &Function, calls: &Calls, id: Value, begin: Value) -> Self {
        let (stated, promise) = (function.operand(id, 1), function.operand(id, 2));
        let header = promise_offset(module, Align::ONE);
        let promise = match function.op(promise) {
            Op::Alloca { align, .. } => Some((promise, promise_offset(module, align))),
            _ => None,
        };
        let size_of = |alloca| function.alloca_size(&module.types, alloca).unwrap_or(0);
        let end = promise.map_or(header, |(alloca, offset)| offset + size_of(alloca));
        let stated = function.as_unsigned(stated).and_then(Align::new);
        let aligns: Vec<Value> = calls.of(Coro::Align).collect();
        Shape {
            begin,
            after_header: function.next(begin).expect("a call is no terminator"),
            promise,
            index_offset: INDEX_ACCESS.align.round_up(end),
            given_align: (aligns.is_empty()).then(|| stated.unwrap_or(Align::of(header))),
            suspensions: Vec::new(),
            ends: Vec::new(),
            ramp_tests: calls.of(Coro::IsInRamp).collect(),
            sizes: calls.of(Coro::Size).collect(),
            aligns,
            word: word(module).1,
        }
    }

    fn fill_header(&mut self, module: &Module, function: &mut Function, parts: [GlobalId; 2]) {
        let mut builder = Builder::before(function, self.after_header);
        for (number, id) in (0..).zip(parts) {
            let field = builder.offset(self.begin, number * word(module).0, Flags::INBOUNDS);
            let part = builder.function.global(Type::PTR, id, 0);
            // What followed may be erased, but this store stays.
            self.after_header = builder.store(field, part, self.word);
        }
    }

    /// Says in the frame that the coroutine stands at a suspension.
    pub fn save(&self, function: &mut Function, before: Value, number: usize, is_done: bool) {
        let mut builder = Builder::before(function, before);
        let field = builder.offset(self.begin, self.index_offset as i64, Flags::INBOUNDS);
        let number = builder.function.int(INDEX, number as i64);
        builder.store(field, number, INDEX_ACCESS);
        if is_done {
            let null = builder.function.zero(Type::PTR);
            builder.store(self.begin, null, self.word);
        }
    }

    fn add_suspension(
        &mut self,
        function: &mut Function,
        saves: &FxHashSet<Value>,
        call: Value,
        number: usize,
    ) -> Result<()> {
        let is_switch =
            |&next: &Value| function.op(next) == Op::Switch && function.operand(next, 0) == call;
        let switch = function.next(call).filter(is_switch);
        let (Some(switch), 1) = (switch, function.use_count(call)) else {
            let what = "llvm.coro.suspend without just a switch on its value after it";
            return Err(Error::unsupported(what));
        };
        let [_, token, is_final] = function.leading_operands(call);
        let is_final = function.as_unsigned(is_final) == Some(1);
        let is_saved = saves.contains(&token);
        self.save(
            function,
            if is_saved { token } else { call },
            number,
            is_final,
        );

        let block = function.block_of(call).expect("a call is placed");
        let [exit, resume, destroy] = [-1, 0, 1].map(|outcome| {
            let outcome = function.int(function.ty(call), outcome);
            function.taken_successor(switch, outcome).unwrap_or(0)
        });
        let landings = [resume, destroy].map(|index| add_landing(function, block, index));
        self.suspensions.push(Suspension {
            call,
            block,
            exit,
            landings,
            is_final,
        });
        Ok(())
    }
}

/// The calls of `llvm.coro.id` and `llvm.coro.begin`.
fn identity(function: &Function, calls: &Calls) -> Result<(Value, Value)> {
    if function.has_labels() {
        return Err(Error::unsupported("the address of a block in a coroutine"));
    }
    let [ids, begins] = [Coro::Id, Coro::Begin].map(|kind| calls.of(kind).collect::<Vec<_>>());
    let (&[id], &[begin]) = (&ids[..], &begins[..]) else {
        let message = "a coroutine needs one llvm.coro.id and one llvm.coro.begin";
        return Err(Error::new(message));
    };
    let promise = function.operand(id, 2);
    if !function.is_static_alloca(promise) && function.op(promise) != Op::Zero {
        return Err(Error::new("a coroutine's promise must be an alloca"));
    }
    Ok((id, begin))
}

/// A new successor of `block` that leads where successor `index` does, but that no case takes.
fn add_landing(function: &mut Function, block: Block, index: usize) -> Block {
    let (edge, landing) = (function.successors(block)[index], function.create_block());
    let location = function.location(function.terminator(block));
    let mut builder = Builder::at_end(function, landing);
    builder.location = location;
    builder.jump(edge.block);
    for phi in function.phis(edge.block).collect::<Vec<Value>>() {
        function.push_operand(phi, function.operand(phi, edge.index as usize));
    }
    function.add_edge(block, landing);
    landing
}

fn start_block_at(function: &mut Function, first: Value) {
    let head = function.block_of(first).expect("an instruction is placed");
    let tail = function.split_block(first);
    Builder::at_end(function, head).jump(tail);
}

/// The caller's copy is gone once the ramp has returned.
fn copy_byval_arguments(module: &Module, function: &mut Function) {
    let params = &function.own_signature(module).params;
    for (argument, param) in function.arguments().zip(params) {
        if param.flags.contains(ParamFlags::BYVAL) {
            let (element, types) = (param.pointee, &module.types);
            let align = param.align.unwrap_or_else(|| types.align(element));
            let one = function.int(Type::I32, 1);
            let copy = function.create(Op::Alloca { element, align }, Type::PTR, &[one]);
            function.prepend(copy, function.entry());
            function.redirect_uses(&[(argument, copy)]);
            let next = function.next(copy).expect("the entry has a terminator");
            copy_bytes(
                &mut Builder::before(function, next),
                copy,
                argument,
                types.size(element),
            );
        }
    }
}

pub fn copy_bytes(builder: &mut Builder<'_>, to: Value, from: Value, size: u64) {
    let (size, volatile) = (
        builder.function.int(Type::I64, size as i64),
        builder.function.bool(false),
    );
    builder.intrinsic(Intrinsic::Memcpy, Type::VOID, &[to, from, size, volatile]);
}
