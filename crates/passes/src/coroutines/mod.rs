//! Lowers `llvm.coro.*`, as C++20 uses it: each coroutine becomes a *ramp*, which runs up to the first
//! suspension, and two functions that resume and destroy it from its frame.
//!
//! The intrinsics are calls of declared functions, of which no pass knows anything. So this runs
//! before all passes, at every level, and they see only ordinary code.

mod frame;
mod handles;
mod intrinsics;
mod locals;
mod parts;
mod shape;

use std::sync::Arc;

use rcc_analysis::GenericTarget;
use rcc_ir::*;
use rustc_hash::FxHashSet;

use crate::{Context, Level};
use frame::Frame;
use intrinsics::{Calls, Coro};
use parts::Part;
use shape::Shape;

pub fn has_coroutines(module: &Module) -> bool {
    module.globals.values().any(Global::is_coroutine_intrinsic)
}

pub fn lower_coroutines(program: &mut Program, level: Level) -> Result<()> {
    let Program { module, functions } = program;
    let (kinds, mut added) = (intrinsics::declared(module), Vec::new());
    let mut noop = None;
    for function in functions.iter_mut() {
        let mut lower = |module: &mut Module| {
            let mut calls = Calls::find(module, function, &kinds)?;
            if calls.is_empty() {
                return Ok(());
            }
            if calls.of(Coro::Noop).next().is_some() && noop.is_none() {
                noop = Some(handles::add_noop(module, &mut added)?);
            }
            let transfers = handles::lower(module, function, &calls, noop);
            if calls.has_own_frame() {
                promote_locals(module, function, level);
                calls = Calls::find(module, function, &kinds)?;
                added.extend(split(module, function, &calls, &transfers)?);
            }
            verify_function(module, function)
        };
        lower(module).map_err(|error| error.in_symbol(&module.globals[function.id].name))?;
    }
    functions.append(&mut added);
    Ok(())
}

/// What is a value needs no room in the frame unless it lives across a suspension. Even unoptimised,
/// clang's own slots must become values: it uses them after the frame may have been freed.
fn promote_locals(module: &Module, function: &mut Function, level: Level) {
    function.remove_unreachable_blocks();
    let mut cx = Context::new(module, &GenericTarget, level, function);
    if level != Level::O0 && !cx.has(FunctionFlags::OPTNONE) {
        return crate::sroa::run(function, &mut cx);
    }
    let users = Users::new(function);
    let is_marker = |user| matches!(function.op(user), Op::Intrinsic(..));
    let unmarked = |alloca| {
        let ty = crate::mem2reg::whole_type(module, function, &users, alloca)?;
        (!users.of(function, alloca).any(is_marker)).then_some((alloca, ty))
    };
    let slots: Vec<(Value, Type)> = function
        .insts(function.entry())
        .filter_map(unmarked)
        .collect();
    let declarations = crate::variables::Declarations::new(function);
    crate::mem2reg::promote(function, &mut cx, &slots, &declarations);
}

/// Makes `function` the ramp, and returns the other two.
fn split(
    module: &mut Module,
    function: &mut Function,
    calls: &Calls,
    transfers: &FxHashSet<Value>,
) -> Result<Vec<Function>> {
    let ids = [
        declare_part(module, function.id, ".resume")?,
        declare_part(module, function.id, ".destroy")?,
    ];
    let shape = Shape::prepare(module, function, calls, ids)?;
    let parts = [0, 1].map(|way| Part::new(function, &shape, way, transfers));
    let frame = Frame::lay_out(module, function, &shape, &parts)?;
    let mut finished = Vec::new();
    for (part, id) in parts.into_iter().zip(ids) {
        let body = part.finish(module, &shape, &frame, id);
        verify_function(module, &body)?;
        finished.push(body);
    }
    parts::finish_ramp(module, function, &shape, &frame)?;
    if let GlobalKind::Function { signature, .. } = &mut module.globals[function.id].kind {
        Arc::make_mut(signature).attributes.flags -= FunctionFlags::PRESPLITCOROUTINE;
    }
    Ok(finished)
}

/// How a coroutine is resumed or destroyed, here and in LLVM.
fn part_signature() -> Signature {
    Signature {
        convention: Convention::Fast,
        ..Signature::new(Type::VOID, &[Type::PTR])
    }
}

/// It stays out of the ramp's comdat, because the ramp may be inlined elsewhere.
fn declare_part(module: &mut Module, ramp: GlobalId, suffix: &str) -> Result<GlobalId> {
    let ramp = &module.globals[ramp];
    let (mut signature, personality) = (part_signature(), ramp.defining_constant().cloned());
    if let Some(own) = ramp.signature() {
        signature.attributes = FunctionAttributes {
            flags: own.attributes.flags
                - (FunctionFlags::PRESPLITCOROUTINE | FunctionFlags::ALWAYSINLINE),
            stack_align: own.attributes.stack_align,
            strings: own.attributes.strings.clone(),
            ..FunctionAttributes::default()
        };
    }
    let name = [ramp.name.as_slice(), suffix.as_bytes()].concat();
    let kind = GlobalKind::Function {
        signature: Arc::new(signature),
        defined: true,
        personality,
    };
    add_internal(module, name.into(), kind)
}

fn add_internal(module: &mut Module, mut name: BString, kind: GlobalKind) -> Result<GlobalId> {
    while module.find_global(&name).is_some() {
        name.extend(format!(".{}", module.globals.len()).bytes());
    }
    module.add_global(Global {
        linkage: Linkage::Internal,
        ..Global::new(name, kind)
    })
}
