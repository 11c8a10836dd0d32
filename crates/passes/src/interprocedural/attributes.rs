//! Infers a function's attributes from its body and from those of its finished callees.
//!
//! It also notes on each call what the callee has turned out to promise, since the module learns
//! of that only when the stage ends.

use std::sync::Arc;

use rcc_analysis::{captures, underlying_object};
use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::{is_exact, matches_definition};
use crate::{Context, Level};

const INFERRED: FunctionFlags = FunctionFlags::NOUNWIND
    .union(FunctionFlags::WILLRETURN)
    .union(FunctionFlags::NORECURSE)
    .union(FunctionFlags::NORETURN);
const INFERRED_FOR_POINTERS: ParamFlags = ParamFlags::NOCAPTURE
    .union(ParamFlags::READONLY)
    .union(ParamFlags::WRITEONLY);

pub fn run(function: &mut Function, cx: &mut Context) {
    annotate_calls(function, cx);
    // The attributes are mostly for callers, and a quick build does not go on without any.
    let has_callers = (cx.call_graph()).is_some_and(|graph| graph.mentions(function.id) > 0);
    if !is_exact(cx.module, function.id)
        || cx.has(FunctionFlags::PRESPLITCOROUTINE)
        || cx.level == Level::O1 && !has_callers
    {
        return;
    }
    let mut signature = Signature::clone(&cx.signature);
    let memory = memory_effects(cx.module, function);
    signature.attributes.memory &= memory;
    signature.attributes.flags |= behaviour(cx, function, memory);
    infer_pointer_uses(cx.module, function, &mut signature.params);
    if signature != *cx.signature {
        cx.signature = Arc::new(signature);
    }
}

/// Copies to each call what has been inferred of its callee in this stage.
pub fn annotate_calls(function: &mut Function, cx: &Context) {
    if !function.may_hold(Contents::CALL) {
        return;
    }
    let mut annotated: FxHashMap<(SignatureId, GlobalId), SignatureId> = FxHashMap::default();
    for call in (0..function.value_count()).map(Value::new) {
        let mut op = function.op(call);
        if let Op::Call(site, _) | Op::Invoke(site) = &mut op
            && function.block_of(call).is_some()
            && let Some(id) = function.direct_callee(call)
            && let Some((_, inferred)) = cx.finished(id)
            && cx.module.globals[id]
                .signature()
                .is_some_and(|old| !Arc::ptr_eq(old, inferred))
        {
            let old = *site;
            *site = *annotated.entry((old, id)).or_insert_with(|| {
                let new = with_promises(function.signature(old), inferred);
                new.map_or(old, |new| function.add_signature(Arc::new(new)))
            });
            if *site != old {
                function.set_op(call, op);
            }
        }
    }
}

/// `None` if the site would gain nothing.
fn with_promises(site: &Signature, callee: &Signature) -> Option<Signature> {
    let mut new = matches_definition(site, callee).then(|| site.clone())?;
    new.attributes.flags |= callee.attributes.flags & INFERRED;
    new.attributes.memory &= callee.attributes.memory;
    for (param, own) in new.params.iter_mut().zip(&callee.params) {
        param.flags |= own.flags & INFERRED_FOR_POINTERS;
    }
    (new != *site).then_some(new)
}

/// What callers can see of the function's accesses.
fn memory_effects(module: &Module, function: &Function) -> MemoryEffects {
    let mut total = MemoryEffects::empty();
    for inst in function.all_insts() {
        let effects = function.memory_effects(module, inst);
        if effects.is_empty() || is_marker(function.op(inst)) {
            continue;
        }
        total |= effects - MemoryEffects::ARGUMENTS;
        // What a callee reaches by other ways may be what our own arguments point to.
        total |= in_every_place(effects & MemoryEffects::OTHER) & MemoryEffects::ARGUMENTS;
        let access = in_every_place(effects & MemoryEffects::ARGUMENTS);
        let addresses = match function.op(inst) {
            Op::Load(_) | Op::Store(_) => 0..1,
            op => usize::from(op.signature().is_some())..function.operand_count(inst),
        };
        for pointer in addresses.map(|index| function.operand(inst, index)) {
            if function.ty(pointer).has_pointers() {
                total |= access & places(module, function, pointer);
            }
        }
        if total.is_all() {
            break;
        }
    }
    total
}

fn is_marker(op: Op) -> bool {
    use Intrinsic::*;
    matches!(op, Op::Intrinsic(Assume | NoAliasScopeDecl, _))
}

/// The reading and writing that `effects` has anywhere, everywhere.
fn in_every_place(effects: MemoryEffects) -> MemoryEffects {
    let kinds = [MemoryEffects::READ, MemoryEffects::WRITE];
    kinds
        .into_iter()
        .filter(|&kind| effects.intersects(kind))
        .collect()
}

/// The places that callers can see and that `pointer` may point into.
fn places(module: &Module, function: &Function, pointer: Value) -> MemoryEffects {
    match function.op(underlying_object(function, pointer)) {
        Op::Alloca { .. } => MemoryEffects::empty(),
        Op::Argument(_) => MemoryEffects::ARGUMENTS,
        Op::Global { id, .. } if fold::constant_initializer(module, id).is_some() => {
            MemoryEffects::empty()
        }
        Op::Global { .. } => MemoryEffects::OTHER,
        _ => MemoryEffects::ARGUMENTS | MemoryEffects::OTHER,
    }
}

fn behaviour(cx: &mut Context, function: &Function, memory: MemoryEffects) -> FunctionFlags {
    let mut flags = INFERRED;
    for inst in function.all_insts() {
        match function.op(inst) {
            Op::Return => flags -= FunctionFlags::NORETURN,
            Op::Resume => flags -= FunctionFlags::NOUNWIND,
            op @ (Op::Call(..) | Op::Invoke(_) | Op::CallBr(_)) => {
                let callee = function.call_flags(cx.module, inst);
                flags -= (FunctionFlags::WILLRETURN | FunctionFlags::NORECURSE) - callee;
                // An invoke's landing pad may not ask for every exception.
                if function.may_unwind(cx.module, inst) || matches!(op, Op::CallBr(_)) {
                    flags -= FunctionFlags::NOUNWIND;
                }
            }
            Op::Unreachable => {}
            _ if !function.always_continues(cx.module, inst) => flags -= FunctionFlags::WILLRETURN,
            _ => {}
        }
    }
    if flags.contains(FunctionFlags::WILLRETURN) && has_cycle(function, &cx.dominators(function)) {
        flags -= FunctionFlags::WILLRETURN;
    }
    // A function that must make progress and changes nothing can only do so by returning.
    if cx.has(FunctionFlags::MUSTPROGRESS) && !memory.intersects(MemoryEffects::WRITE) {
        flags |= FunctionFlags::WILLRETURN;
    }
    flags
}

fn has_cycle(function: &Function, dominators: &Dominators) -> bool {
    let is_passed = &mut no_marks(function.block_count())[..];
    dominators.order().iter().any(|&block| {
        is_passed[block.index()] = true;
        function
            .successors(block)
            .iter()
            .any(|edge| is_passed[edge.block.index()])
    })
}

/// Finds the pointer parameters that are not kept, and those that are only read or only written.
fn infer_pointer_uses(module: &Module, function: &Function, params: &mut [Param]) {
    if !params.iter().any(|param| param.ty.is_pointer()) {
        return;
    }
    // For each value, what is not true of it and the pointers derived from it.
    let mut broken = vec![ParamFlags::empty(); function.value_count()];
    let mut work = Vec::new();
    for inst in function.all_insts() {
        for (index, operand) in function.operands(inst).enumerate() {
            if function.ty(operand).is_pointer() && !function.op(operand).is_constant() {
                let flags = broken_by(module, function, inst, index);
                work.extend((!flags.is_empty()).then_some((operand, flags)));
            }
        }
    }
    while let Some((pointer, flags)) = work.pop() {
        if broken[pointer.index()].contains(flags) {
            continue;
        }
        broken[pointer.index()] |= flags;
        if let Op::Address { .. } | Op::Phi | Op::Select = function.op(pointer) {
            let sources = function
                .operands(pointer)
                .filter(|&x| function.ty(x).is_pointer());
            work.extend(sources.map(|source| (source, flags)));
        }
    }
    for (param, broken) in params.iter_mut().zip(broken) {
        if param.ty.is_pointer() && !param.flags.contains(ParamFlags::BYVAL) {
            param.flags |= INFERRED_FOR_POINTERS - broken;
        }
    }
}

/// The promises that `inst` breaks of its operand number `index`.
fn broken_by(module: &Module, function: &Function, inst: Value, index: usize) -> ParamFlags {
    let op = function.op(inst);
    // A comparison tells something of the address, which LLVM counts as keeping it.
    if matches!(op, Op::ICmp(_)) {
        return ParamFlags::NOCAPTURE;
    }
    let is_call = op.signature().is_some();
    if is_call && index == 0 || captures(module, function, inst, index) {
        return INFERRED_FOR_POINTERS;
    }
    let promised = match op {
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) if index == 0 => {
            ParamFlags::WRITEONLY
        }
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) => ParamFlags::READONLY,
        _ if is_call => match function.argument_flags(module, inst, index - 1) {
            flags if flags.contains(ParamFlags::BYVAL) => return ParamFlags::WRITEONLY,
            flags if flags.contains(ParamFlags::READNONE) => INFERRED_FOR_POINTERS,
            flags => flags,
        },
        _ => ParamFlags::empty(),
    };
    let effects = function.memory_effects(module, inst);
    let mut broken = ParamFlags::empty();
    broken.set(
        ParamFlags::READONLY,
        effects.contains(MemoryEffects::WRITE_ARGUMENTS),
    );
    broken.set(
        ParamFlags::WRITEONLY,
        effects.contains(MemoryEffects::READ_ARGUMENTS),
    );
    broken - promised
}
