//! The intrinsics that work on any coroutine's handle, which is the address of its frame.
//!
//! A frame starts with the addresses of the functions that resume and destroy it, and then its
//! promise. The first is null once the coroutine is done. LLVM and GCC lay it out alike.

use std::sync::Arc;

use rcc_ir::*;
use rustc_hash::FxHashSet;

use super::intrinsics::{Calls, Coro, promise_arguments};
use super::{add_internal, part_signature};

pub fn word(module: &Module) -> (i64, Access) {
    let (size, align) = (module.types.size(Type::PTR), module.types.align(Type::PTR));
    (size as i64, Access::plain(align))
}

pub fn promise_offset(module: &Module, align: Align) -> u64 {
    align.round_up(2 * module.types.size(Type::PTR))
}

/// Returns the calls that resume a coroutine, which may be the last thing that another one does.
pub fn lower(
    module: &Module,
    function: &mut Function,
    calls: &Calls,
    noop: Option<GlobalId>,
) -> FxHashSet<Value> {
    let mut transfers = FxHashSet::default();
    for &(kind, call) in &calls.0 {
        let handle = function.operands(call).nth(1).unwrap_or_default();
        let mut builder = Builder::before(function, call);
        let result = match kind {
            Coro::Resume | Coro::Destroy => {
                let part = load_part(module, &mut builder, handle, kind == Coro::Destroy);
                redirect(function, call, part_signature(), &[part, handle]);
                transfers.extend((kind == Coro::Resume).then_some(call));
                continue;
            }
            Coro::Await | Coro::AwaitHandle => {
                transfers.extend(lower_await(module, function, call, kind));
                continue;
            }
            Coro::Done => {
                let resume = load_part(module, &mut builder, handle, false);
                let null = builder.function.zero(Type::PTR);
                builder.icmp(IntPredicate::Eq, resume, null)
            }
            Coro::Promise
                if let Some((align, is_back)) = promise_arguments(builder.function, call) =>
            {
                let offset = promise_offset(module, align) as i64;
                builder.offset(
                    handle,
                    if is_back { -offset } else { offset },
                    Flags::empty(),
                )
            }
            Coro::Noop if let Some(frame) = noop => function.global(Type::PTR, frame, 0),
            _ => continue,
        };
        function.replace(call, result);
    }
    transfers
}

fn load_part(module: &Module, builder: &mut Builder<'_>, handle: Value, destroys: bool) -> Value {
    let (size, access) = word(module);
    let field = builder.offset(handle, size * i64::from(destroys), Flags::INBOUNDS);
    builder.load(Type::PTR, field, access)
}

/// Gives a call or invoke another callee and other arguments.
fn redirect(function: &mut Function, call: Value, signature: Signature, operands: &[Value]) {
    function.set_type(call, signature.result.ty);
    let id = function.add_signature(Arc::new(signature));
    let op = match function.op(call) {
        Op::Invoke(_) => Op::Invoke(id),
        _ => Op::Call(id, TailCall::No),
    };
    function.set_op(call, op);
    function.set_operands(call, operands);
}

/// Returns the call that resumes the coroutine which `await_suspend` gave.
fn lower_await(module: &Module, function: &mut Function, call: Value, kind: Coro) -> Option<Value> {
    let [_, awaiter, handle, wrapper] = function.leading_operands(call);
    let result = match kind {
        Coro::AwaitHandle => Type::PTR,
        _ => function.ty(call),
    };
    let signature = Signature::new(result, &[Type::PTR; 2]);
    redirect(function, call, signature, &[wrapper, awaiter, handle]);
    (kind == Coro::AwaitHandle).then_some(())?;
    let (next, location) = (point_after(function, call), function.location(call));
    let mut builder = Builder::before(function, next);
    builder.location = location;
    let resume = load_part(module, &mut builder, call, false);
    let signature = builder.function.add_signature(Arc::new(part_signature()));
    Some(builder.call(signature, resume, &[call]))
}

/// The first instruction before which `inst`'s value can be used.
pub fn point_after(function: &mut Function, inst: Value) -> Value {
    let mut block = function.block_of(inst).expect("an instruction is placed");
    match function.next(inst) {
        Some(next) if function.op(inst) != Op::Phi => return next,
        Some(_) => {}
        None if function.predecessors(function.successor(block, 0)).len() > 1 => {
            block = function.split_edge(block, 0);
        }
        None => block = function.successor(block, 0),
    }
    function.insertion_point(block)
}

/// The frame of a coroutine that does nothing and is never done.
pub fn add_noop(module: &mut Module, functions: &mut Vec<Function>) -> Result<GlobalId> {
    let signature = Arc::new(part_signature());
    let kind = GlobalKind::Function {
        signature: Arc::clone(&signature),
        defined: true,
        personality: None,
    };
    let id = add_internal(module, "coroutine.noop".into(), kind)?;
    let mut body = Function::new(id, &signature);
    let entry = body.entry();
    Builder::at_end(&mut body, entry).terminate(Op::Return, &[], &[]);
    functions.push(body);

    let ty = module.types.array(Type::PTR, 2)?;
    let kind = GlobalKind::Variable {
        ty,
        initializer: Some(Constant::aggregate(
            ty,
            vec![Constant::global(Type::PTR, id, 0); 2],
        )),
        constant: true,
        externally_initialized: false,
    };
    add_internal(module, "coroutine.noop.frame".into(), kind)
}
