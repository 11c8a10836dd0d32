//! Which calls may be inlined, and what the caller's attributes become.

use std::sync::Arc;

use rcc_ir::*;

use super::Callee;
use crate::Context;
use crate::interprocedural::{matches_definition, may_be_replaced};

/// Restrictions that a callee's code would lose in a caller without them.
const RESTRICTIONS: FunctionFlags = FunctionFlags::NOIMPLICITFLOAT.union(FunctionFlags::NOREDZONE);
const RESTRICTING_STRINGS: [&str; 5] = [
    "denormal-fp-math",
    "no-jump-tables",
    "probe-stack",
    "target-cpu",
    "use-soft-float",
];

/// The callee of `call`, if neither side's declaration forbids inlining it.
pub(super) fn inlinable_callee<'a>(
    function: &Function,
    cx: &Context<'a>,
    call: Value,
) -> Option<Callee<'a>> {
    let id = function.direct_callee(call)?;
    let site = match function.op(call) {
        Op::Call(_, TailCall::Required) => return None,
        op => function.signature(op.signature()?),
    };
    let declared = cx.module.globals[id].signature()?;
    let is_forbidden = site.attributes.has(FunctionFlags::NOINLINE)
        || declared
            .attributes
            .has(FunctionFlags::NAKED | FunctionFlags::PRESPLITCOROUTINE)
        || declared
            .attributes
            .has(FunctionFlags::NOINLINE | FunctionFlags::OPTNONE)
            && !site.attributes.has(FunctionFlags::ALWAYSINLINE);
    if is_forbidden || may_be_replaced(cx.module, id) || !matches_definition(site, declared) {
        return None;
    }
    let (body, signature) = cx.finished(id)?;
    let is_forced = function
        .call_flags(cx.module, call)
        .contains(FunctionFlags::ALWAYSINLINE);
    let (own, other) = (&cx.signature.attributes, &signature.attributes);
    // The caller cannot be given this one: analyses read it from the module, until the stage ends.
    let keeps_null = own
        .flags
        .contains(other.flags & FunctionFlags::NULL_POINTER_IS_VALID);
    // Where strict and plain arithmetic meet, the plain could move past a change of the rounding mode.
    let keeps_rounding = own.has(FunctionFlags::STRICTFP) == other.has(FunctionFlags::STRICTFP)
        || is_forced && !computes_with_floats(body);
    let fits = keeps_null
        && keeps_rounding
        && has_features(cx, other)
        && (is_forced || has_restrictions(own, other));
    (fits && !body.has_labels()).then_some(Callee { body, signature })
}

fn computes_with_floats(body: &Function) -> bool {
    body.all_insts().any(|inst| {
        let computes = match body.op(inst) {
            Op::Cast(op) => op != CastOp::Bitcast,
            Op::Binary(_) | Op::FCmp(_) | Op::Intrinsic(..) => true,
            _ => body.direct_callee(inst).is_some(),
        };
        computes && (body.operands(inst).chain([inst])).any(|value| body.ty(value).has_floats())
    })
}

/// The lists are compared too, since they may name features of which the target keeps no track.
fn has_features(cx: &Context, callee: &FunctionAttributes) -> bool {
    let lists = |key: &str| [&cx.signature.attributes, callee].map(|x| x.string(key));
    let ([own_cpu, cpu], [own, needed]) = (lists("target-cpu"), lists("target-features"));
    let [own, needed] = [own, needed].map(Option::unwrap_or_default);
    let is_offered = |feature: &[u8]| {
        own.split(|&byte| byte == b',').any(|x| x == feature)
            || str::from_utf8(&feature[1..]).is_ok_and(|name| cx.target.has_feature(name))
    };
    let features = needed.split(|&byte| byte == b',');
    let mut enabled = features.filter(|feature| feature.starts_with(b"+"));
    (own_cpu, own) == (cpu, needed) || enabled.all(is_offered) && cx.has_instructions_of(callee)
}

fn has_restrictions(caller: &FunctionAttributes, callee: &FunctionAttributes) -> bool {
    let strings = callee.strings.as_deref().unwrap_or_default();
    let own_strings = caller.strings.as_deref().unwrap_or_default();
    let is_kept = |entry: &(BString, BString)| {
        let restricts = entry.0.starts_with(b"no-builtin")
            || RESTRICTING_STRINGS.iter().any(|&key| entry.0 == key);
        !restricts || own_strings.contains(entry)
    };
    caller.flags.contains(callee.flags & RESTRICTIONS)
        && (std::ptr::eq(strings, own_strings) || strings.iter().all(is_kept))
}

pub(super) fn has_viable_body(cx: &Context, callee: Callee) -> bool {
    callee
        .body
        .all_insts()
        .all(|inst| is_viable(cx, callee.body, inst))
}

/// Whether `inst` of `callee` means the same in the function being optimised.
#[inline]
pub(super) fn is_viable(cx: &Context, callee: &Function, inst: Value) -> bool {
    let personality = |id: GlobalId| match &cx.module.globals[id].kind {
        GlobalKind::Function { personality, .. } => personality.as_ref(),
        _ => None,
    };
    match callee.op(inst) {
        Op::IndirectBranch | Op::CallBr(_) | Op::Call(_, TailCall::Required) => false,
        Op::Intrinsic(
            Intrinsic::VaStart | Intrinsic::SetJump | Intrinsic::AddressOfReturnAddress,
            _,
        ) => false,
        Op::LandingPad { .. } | Op::Resume => personality(callee.id) == personality(cx.id),
        Op::Call(..) | Op::Invoke(_) => {
            let pinning = FunctionFlags::RETURNS_TWICE | FunctionFlags::NODUPLICATE;
            callee.direct_callee(inst) != Some(callee.id)
                && !callee.call_flags(cx.module, inst).intersects(pinning)
                && keeps_convention(cx, callee, inst)
        }
        _ => true,
    }
}

/// The registers in which a call passes a wide vector depend on the features of the function that
/// it stands in.
fn keeps_convention(cx: &Context, callee: &Function, call: Value) -> bool {
    const NARROW_BYTES: u64 = 16;
    let is_wide = |value: Value| {
        let ty = callee.ty(value);
        (ty.is_vector() || ty.is_composite()) && cx.module.types.size(ty) > NARROW_BYTES
    };
    let agrees = |key: &str| {
        cx.signature.attributes.string(key)
            == callee.own_signature(cx.module).attributes.string(key)
    };
    !callee.operands(call).chain([call]).any(is_wide)
        || matches!(callee.op(callee.operand(call, 0)), Op::InlineAsm(_))
        || agrees("target-cpu") && agrees("target-features")
}

pub(super) fn merge_attributes(cx: &mut Context, callee: Callee) {
    const PROTECTORS: [FunctionFlags; 3] = [
        FunctionFlags::SSPREQ,
        FunctionFlags::SSPSTRONG,
        FunctionFlags::SSP,
    ];
    let (old, other) = (
        cx.signature.attributes.flags,
        callee.signature.attributes.flags,
    );
    let mut new = old | other & RESTRICTIONS;
    if !other.intersects(FunctionFlags::MUSTPROGRESS | FunctionFlags::WILLRETURN) {
        new -= FunctionFlags::MUSTPROGRESS;
    }
    // A caller without any stack protector may have been told to have none.
    let any_protector = FunctionFlags::from_iter(PROTECTORS);
    if old.intersects(any_protector) {
        let strongest = PROTECTORS
            .into_iter()
            .find(|&level| (old | other).contains(level));
        new = (new - any_protector) | strongest.unwrap_or_default();
    }
    if new != old {
        Arc::make_mut(&mut cx.signature).attributes.flags = new;
    }
}
