//! Cuts a coroutine's three functions from copies of its body, in which values keep their ids.
//!
//! In the parts that resume and destroy it, the entry leads to the landings, and a suspension returns.
//! A value whose definition then no longer dominates a use is missing there: it is stored in the frame
//! where it is made, and loaded at the entry. So nothing touches the frame on the way out.

use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::frame::Frame;
use super::shape::{INDEX, INDEX_ACCESS, Shape, Suspension, copy_bytes};

pub struct Part {
    function: Function,
    dominators: Dominators,
    /// Each value that is missing, with a user that misses it.
    missing: Vec<(Value, Value)>,
}

impl Part {
    /// `way` is 0 to resume, and 1 to destroy.
    pub fn new(body: &Function, shape: &Shape, way: usize, transfers: &FxHashSet<Value>) -> Self {
        let mut function = body.clone();
        dispatch(&mut function, shape, way);
        for suspension in &shape.suspensions {
            leave(&mut function, suspension);
            transfer(&mut function, suspension.block, transfers);
        }
        end_part(&mut function, shape);
        let dominators = Dominators::new(&function);
        let mut missing = find_missing(&function, &dominators);
        missing.retain(|x| !shape.sizes.contains(&x.0) && !shape.aligns.contains(&x.0));
        Part {
            function,
            dominators,
            missing,
        }
    }

    pub fn runs(&self, block: Block) -> bool {
        self.dominators.is_reachable(block)
    }

    pub fn missing_values(&self) -> impl Iterator<Item = Value> {
        self.missing.iter().map(|pair| pair.0)
    }

    pub fn finish(
        mut self,
        module: &mut Module,
        shape: &Shape,
        frame: &Frame,
        id: GlobalId,
    ) -> Function {
        self.reload(module, shape, frame);
        let (mut function, end) = (self.function, |x: &Function| x.terminator(x.entry()));
        for field in &frame.spills {
            let block = function.block_of(field.value);
            if block.is_some_and(|block| self.dominators.is_reachable(block)) {
                field.store(module, &mut function, shape.begin, None);
            }
        }
        declare_again(&mut function, frame);
        erase_markers(&mut function, frame);
        for field in &frame.locals {
            let first = function.next(shape.begin).unwrap_or_else(|| end(&function));
            let address = field.address(
                module,
                &mut Builder::before(&mut function, first),
                shape.begin,
            );
            function.replace(field.value, address);
        }
        frame.answer(&mut function, shape);
        function.remove_unreachable_blocks();
        function.remove_dead_instructions(module);
        with_frame_argument(module, &function, shape, id)
    }

    fn reload(&mut self, module: &Module, shape: &Shape, frame: &Frame) {
        let (function, entry) = (&mut self.function, Block::new(0));
        self.missing.sort_unstable();
        for field in &frame.spills {
            let start = self.missing.partition_point(|pair| pair.0 < field.value);
            let own = self.missing[start..]
                .iter()
                .take_while(|pair| pair.0 == field.value);
            let mut updater = SsaUpdater::new(function.ty(field.value));
            let loaded = field.load(
                module,
                &mut Builder::before_end(function, entry),
                shape.begin,
            );
            updater.define(entry, loaded);
            if let Some(block) = function.block_of(field.value) {
                updater.define(block, field.value);
            }
            own.for_each(|&(value, user)| updater.rewrite_uses(function, user, value));
        }
    }
}

/// Makes the entry branch to the landing of the suspension that the frame names.
fn dispatch(function: &mut Function, shape: &Shape, way: usize) {
    let (entry, nowhere) = (function.entry(), function.create_block());
    Builder::at_end(function, nowhere).terminate(Op::Unreachable, &[], &[]);
    function.remove_successors(entry);
    function.erase(function.terminator(entry));
    // The call stands for the function's argument until there is one.
    let null = function.zero(Type::PTR);
    function.set_operand(shape.begin, 2, null);
    function.append(shape.begin, entry);
    function.set_location(shape.begin, LocationId::NONE);

    let mut builder = Builder::at_end(function, entry);
    let field = builder.offset(shape.begin, shape.index_offset as i64, Flags::INBOUNDS);
    let (mut operands, mut targets) = (
        vec![builder.load(INDEX, field, INDEX_ACCESS)],
        vec![nowhere],
    );
    for (number, suspension) in (0..).zip(&shape.suspensions) {
        if way == 1 || !suspension.is_final {
            operands.push(builder.function.int(INDEX, number));
            targets.push(suspension.landings[way]);
        }
    }
    builder.terminate(Op::Switch, &operands, &targets);
}

/// Makes a suspension go on as it does when it suspends.
fn leave(function: &mut Function, suspension: &Suspension) {
    function.keep_only_successor(suspension.block, suspension.exit);
    function.erase(suspension.call);
}

/// If the last thing before a suspension is to resume another coroutine, that becomes a jump, so that
/// coroutines which hand over to each other need no stack.
fn transfer(function: &mut Function, block: Block, transfers: &FxHashSet<Value>) {
    let is_marker =
        |inst: &Value| matches!(function.op(*inst), Op::Intrinsic(Intrinsic::LifetimeEnd, _));
    let last = function
        .insts_backwards(block)
        .skip(1)
        .find(|inst| !is_marker(inst));
    if let Some(call) = last.filter(|last| transfers.contains(last))
        && let (Op::Call(signature, _), Some(next)) = (function.op(call), function.next(call))
    {
        function.set_op(call, Op::Call(signature, TailCall::Required));
        return_at(function, next);
    }
}

/// Replaces `first` and the rest of its block with a return.
fn return_at(function: &mut Function, first: Value) {
    let block = function.block_of(first).expect("an instruction is placed");
    function.cut_block_at(first);
    function.set_op(function.terminator(block), Op::Return);
}

/// What follows an end is the ramp's alone. An exception leaves the coroutine done.
fn end_part(function: &mut Function, shape: &Shape) {
    let last = shape
        .suspensions
        .iter()
        .position(|suspension| suspension.is_final);
    for &(end, unwinds) in &shape.ends {
        match (function.block_of(end), unwinds) {
            (None, _) => {}
            (_, false) => return_at(function, end),
            (_, true) => shape.save(function, end, last.unwrap_or(0), true),
        }
    }
    answer_tests(function, shape, false);
    for block in function.blocks().collect::<Vec<Block>>() {
        let terminator = function.terminator(block);
        if function.op(terminator) == Op::Return {
            function.set_operands(terminator, &[]);
        }
    }
}

/// Answers the calls that ask which function this is, and folds the branches on them.
fn answer_tests(function: &mut Function, shape: &Shape, is_ramp: bool) {
    let ends = shape.ends.iter().map(|end| (end.0, !is_ramp));
    for (call, answer) in ends.chain(shape.ramp_tests.iter().map(|&test| (test, is_ramp))) {
        let Some(block) = function.block_of(call) else {
            continue;
        };
        if function.ty(call) == Type::VOID {
            function.erase(call);
            continue;
        }
        let (answer, terminator) = (function.bool(answer), function.terminator(block));
        function.replace(call, answer);
        let condition = function.operands(terminator).next();
        if let Some(taken) = condition.and_then(|x| function.taken_successor(terminator, x)) {
            function.keep_only_successor(block, taken);
        }
    }
}

fn find_missing(function: &Function, dominators: &Dominators) -> Vec<(Value, Value)> {
    let mut missing = Vec::new();
    for &block in dominators.order() {
        for user in function.insts(block) {
            for (index, value) in function.operands(user).enumerate() {
                let needed_in = match function.op(user) {
                    Op::Phi => function.predecessors(block)[index].block,
                    _ => block,
                };
                let is_there = match function.block_of(value) {
                    Some(own) => {
                        dominators.is_reachable(own) && dominators.dominates(own, needed_in)
                    }
                    None => !matches!(function.op(value), Op::Argument(_)),
                };
                if !is_there && dominators.is_reachable(needed_in) {
                    missing.push((value, user));
                }
            }
        }
    }
    missing
}

/// The variables in the frame were declared in code that this part may not have.
fn declare_again(function: &mut Function, frame: &Frame) {
    let locals: FxHashSet<Value> = frame.locals.iter().map(|field| field.value).collect();
    let is_in_frame = |record: &&DebugRecord| {
        let first = record.values.first().map(|&value| function.resolve(value));
        record.kind == DebugRecordKind::Declare && first.is_some_and(|x| locals.contains(&x))
    };
    let all = function
        .all_insts()
        .flat_map(|inst| function.debug_records(inst));
    let records: Vec<DebugRecord> = all.filter(is_in_frame).cloned().collect();
    let end = function.terminator(function.entry());
    records
        .into_iter()
        .for_each(|record| function.add_debug_record(end, record));
}

/// The lifetimes of what is in the frame end with that.
fn erase_markers(function: &mut Function, frame: &Frame) {
    use Intrinsic::{LifetimeEnd, LifetimeStart};
    let locals: FxHashSet<Value> = frame.locals.iter().map(|field| field.value).collect();
    let is_marker = |&inst: &Value| {
        matches!(
            function.op(inst),
            Op::Intrinsic(LifetimeStart | LifetimeEnd, _)
        ) && locals.contains(&function.operand(inst, 0))
    };
    let markers: Vec<Value> = function.all_insts().filter(is_marker).collect();
    markers
        .into_iter()
        .for_each(|marker| function.erase(marker));
}

/// A function of the frame alone. To a debugger, the coroutine is inlined in it.
fn with_frame_argument(
    module: &mut Module,
    body: &Function,
    shape: &Shape,
    id: GlobalId,
) -> Function {
    let mut function = Function::new(id, &super::part_signature());
    let mut call = LocationId::NONE;
    if let Some(own) = body.subprogram.get() {
        function.subprogram = add_subprogram(module, own, id);
        call = function.locations.push(Location {
            line: module.metadata[own]
                .field("line")
                .and_then(MetadataValue::as_u64)
                .unwrap_or(0) as u32,
            column: 0,
            scope: function.subprogram,
            inlined_at: LocationId::NONE,
        });
    }
    let arguments: Vec<Value> = body
        .arguments()
        .map(|x| function.poison(body.ty(x)))
        .collect();
    let (entry, first) = (
        function.entry(),
        function.import_body(body, &arguments, call),
    );
    let position = body
        .insts(body.entry())
        .position(|inst| inst == shape.begin);
    if let Some(begin) = position.and_then(|position| function.insts(first).nth(position)) {
        function.replace(begin, Value::new(0));
    }
    Builder::at_end(&mut function, entry).jump(first);
    function.merge_with_successor(entry);
    function.compact();
    function
}

fn add_subprogram(module: &mut Module, coroutine: MetadataId, part: GlobalId) -> MetadataId {
    const KEPT: [&str; 6] = ["file", "line", "type", "scopeLine", "spFlags", "unit"];
    let own = &module.metadata[coroutine];
    let is_kept = |field: &&MetadataField| field.name.as_deref().is_some_and(|x| KEPT.contains(&x));
    let name = MetadataField {
        name: Some("name".into()),
        value: MetadataValue::String(module.globals[part].name.clone()),
    };
    let node = MetadataNode {
        distinct: true,
        kind: own.kind.clone(),
        fields: own
            .fields
            .iter()
            .filter(is_kept)
            .cloned()
            .chain([name])
            .collect(),
    };
    module.metadata.push(node)
}

pub fn finish_ramp(
    module: &Module,
    function: &mut Function,
    shape: &Shape,
    frame: &Frame,
) -> Result<()> {
    for suspension in &shape.suspensions {
        leave(function, suspension);
    }
    erase_markers(function, frame);
    let early = early_values(function, shape);
    for field in &frame.spills {
        let is_early = early.contains(&field.value) || function.block_of(field.value).is_none();
        field.store(
            module,
            function,
            shape.begin,
            is_early.then_some(shape.after_header),
        );
    }
    move_into_frame(module, function, shape, frame, &early)?;
    answer_tests(function, shape, true);
    frame.answer(function, shape);
    function.replace(shape.begin, function.operand(shape.begin, 2));
    function.remove_unreachable_blocks();
    function.compact();
    Ok(())
}

/// The instructions that may run before there is a frame.
fn early_values(function: &Function, shape: &Shape) -> FxHashSet<Value> {
    let (dominators, own) = (
        Dominators::new(function),
        function.block_of(shape.begin).unwrap_or_default(),
    );
    let blocks = dominators
        .order()
        .iter()
        .filter(|&&block| !dominators.dominates(own, block));
    let before = function.insts(own).take_while(|&inst| inst != shape.begin);
    blocks
        .flat_map(|&block| function.insts(block))
        .chain(before)
        .collect()
}

/// A local that is used before there is a frame starts on the stack, and is then copied.
fn move_into_frame(
    module: &Module,
    function: &mut Function,
    shape: &Shape,
    frame: &Frame,
    early: &FxHashSet<Value>,
) -> Result<()> {
    let users = Users::new(function);
    let first = function.next(shape.begin).expect("the header follows");
    for field in &frame.locals {
        let (before, after): (Vec<Value>, Vec<Value>) = users
            .of(function, field.value)
            .partition(|user| early.contains(user));
        let mut builder = Builder::before(function, first);
        let address = field.address(module, &mut builder, shape.begin);
        if before.is_empty() {
            function.replace(field.value, address);
            continue;
        }
        copy_bytes(&mut builder, address, field.value, field.size);
        let is_address = |user: &&Value| matches!(function.op(**user), Op::Address { .. });
        let is_used_later = |&x: &Value| users.of(function, x).any(|user| !early.contains(&user));
        if before.iter().filter(is_address).any(is_used_later) {
            return Err(Error::unsupported(
                "an address within a local from before llvm.coro.begin",
            ));
        }
        for user in after {
            for index in 0..function.operand_count(user) {
                if function.operand(user, index) == field.value {
                    function.set_operand(user, index, address);
                }
            }
        }
    }
    Ok(())
}
