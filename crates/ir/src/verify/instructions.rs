//! The rules of each instruction: its types, its edges and what it notes beside them.

use rustc_hash::FxHashSet;

use super::{globals, intrinsics, operations, require};
use crate::*;

/// The limit on the size of an aggregate that is held as a value rather than in memory.
pub const MAX_VALUE_SIZE: u64 = 1 << 20;

/// Whether `inst` is a load or store that has nothing to get wrong. Half of unoptimised code is.
#[inline]
pub(super) fn is_plain_access(function: &Function, inst: Value) -> bool {
    let is_local = |value: Value| !matches!(function.op(value), Op::Global { .. });
    let (access, moved) = match (function.op(inst), function.operand_count(inst)) {
        (Op::Load(access), 1) => (access, inst),
        (Op::Store(access), 2) if function.ty(inst) == Type::VOID => {
            (access, function.operand(inst, 1))
        }
        _ => return false,
    };
    let address = function.operand(inst, 0);
    !access.is_atomic()
        && function.ty(moved).is_primitive()
        && function.ty(address).is_pointer()
        && is_local(address)
        && is_local(moved)
        && function.attachment(inst, MetadataKind::Range).is_none()
}

/// Checks one instruction, apart from its place among the others.
#[inline]
pub fn verify_instruction(
    module: &Module,
    function: &Function,
    block: Block,
    inst: Value,
) -> Result<()> {
    verify_ordinary(module, function, block, inst).or_else(|error| {
        // Only the intrinsics of coroutines have tokens. Their types are checked when they are lowered.
        let callee = function.direct_callee(inst).map(|id| &module.globals[id]);
        let is_plain =
            |value| function.ty(value).is_primitive() || function.ty(value) == Type::TOKEN;
        let fits = callee.is_some_and(Global::is_coroutine_intrinsic)
            && matches!(function.op(inst), Op::Call(..))
            && (function.ty(inst) == Type::VOID || is_plain(inst))
            && function.operands(inst).all(is_plain);
        if fits { Ok(()) } else { Err(error) }
    })
}

#[inline]
fn verify_ordinary(module: &Module, function: &Function, block: Block, inst: Value) -> Result<()> {
    let (types, op, ty) = (&module.types, function.op(inst), function.ty(inst));
    if ty != Type::VOID {
        verify_value_type(types, ty)?;
    }
    let mut leading = [Type::VOID; 4];
    for (index, operand) in function.operands(inst).enumerate() {
        verify_operand(module, function, operand)?;
        if let Some(slot) = leading.get_mut(index) {
            *slot = function.ty(operand);
        }
    }
    let operands = &leading[..function.operand_count(inst).min(leading.len())];
    if let Some(range) = function.attachment(inst, MetadataKind::Range) {
        verify_range(&module.metadata[range], ty)?;
    }
    if op.is_terminator() {
        verify_successor_count(function, block, inst)?;
    }
    let well_typed = match (op, operands) {
        (Op::Phi, _) => return verify_phi(function, block, inst),
        (Op::Call(id, _) | Op::Invoke(id) | Op::CallBr(id), [callee, ..]) => {
            verify_call(module, function, inst, function.signature(id))?;
            callee.is_pointer()
        }
        (Op::Intrinsic(intrinsic, _), _) => {
            return intrinsics::verify(types, function, inst, intrinsic);
        }
        (Op::Shuffle(mask), [left, ..]) => {
            operations::verify_operation(types, op, ty, operands)?;
            return verify_mask(function.mask(mask), *left, ty);
        }
        (Op::Alloca { element, .. }, [count]) => {
            require!(types.is_sized(element), "alloca needs a type with a size");
            ty.is_pointer() && count.is_int()
        }
        (Op::Load(access), [address]) => {
            verify_access(types, access, ty, AtomicOrdering::Release)?;
            address.is_pointer() && ty != Type::VOID
        }
        (Op::Store(access), &[address, value]) => {
            verify_access(types, access, value, AtomicOrdering::Acquire)?;
            address.is_pointer() && ty == Type::VOID
        }
        (Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(..), _) => {
            is_well_typed_atomic(types, op, ty, operands)?
        }
        (Op::VaArg, [list]) => list.is_pointer() && ty != Type::VOID,
        (Op::LandingPad { cleanup }, _) => {
            verify_landing_pad(module, function, inst, cleanup)?;
            ty != Type::VOID
        }
        (Op::Return, [] | [_]) => {
            let expected = function.own_signature(module).result.ty;
            require!(
                operands.first().copied().unwrap_or(Type::VOID) == expected,
                "the function must return {}",
                types.display(expected)
            );
            true
        }
        (Op::Jump | Op::Unreachable, []) => true,
        (Op::Branch, &[condition]) => condition == Type::I1,
        (Op::Switch, [value, ..]) => {
            verify_cases(function, inst, *value)?;
            value.is_int()
        }
        (Op::IndirectBranch, [address]) => address.is_pointer(),
        (Op::Resume, [_]) => return verify_personality(module, function),
        _ => return operations::verify_operation(types, op, ty, operands),
    };
    require!(
        well_typed,
        "{}",
        operations::describe(types, op, ty, operands)
    );
    Ok(())
}

/// An error if its ordering or size is wrong.
fn is_well_typed_atomic(types: &Types, op: Op, ty: Type, operands: &[Type]) -> Result<bool> {
    use AtomicOrdering::*;
    Ok(match (op, operands) {
        (Op::AtomicRmw(operation, access), &[address, value]) => {
            verify_update(types, access.ordering, value)?;
            let fits = match operation {
                RmwOp::Xchg => !value.is_vector(),
                _ if operation >= RmwOp::FAdd => value.has_floats(),
                _ => value.is_int(),
            };
            address.is_pointer() && ty == value && fits
        }
        (
            Op::CmpXchg {
                access, failure, ..
            },
            &[address, expected, new],
        ) => {
            verify_update(types, access.ordering, new)?;
            require!(
                matches!(failure, Monotonic | Acquire | SeqCst),
                "cmpxchg cannot fail with the ordering '{}'",
                failure.keyword()
            );
            let results = types.members(ty).map(|member| member.0);
            let values_fit = expected == new && (new.is_int() || new.is_pointer());
            address.is_pointer() && values_fit && results.eq([new, Type::I1])
        }
        (Op::Fence(ordering, _), []) => {
            require!(ordering >= Acquire, "a fence must acquire or release");
            ty == Type::VOID
        }
        _ => false,
    })
}

#[inline]
pub fn verify_value_type(types: &Types, ty: Type) -> Result<()> {
    if ty.is_primitive() {
        return Ok(());
    }
    verify_aggregate_type(types, ty)
}

#[inline(never)]
fn verify_aggregate_type(types: &Types, ty: Type) -> Result<()> {
    let shown = types.display(ty);
    require!(types.is_sized(ty), "a value cannot have the type {shown}");
    require!(
        types.size(ty) <= MAX_VALUE_SIZE && types.part_count(ty) <= 2 * MAX_VALUE_SIZE,
        "a value of type {shown} is larger than the limit of {MAX_VALUE_SIZE} bytes"
    );
    Ok(())
}

#[inline]
fn verify_operand(module: &Module, function: &Function, operand: Value) -> Result<()> {
    let ty = function.ty(operand);
    match function.op(operand) {
        Op::Global { id, .. } => {
            let global = &module.globals[id];
            require!(
                !matches!(global.kind, GlobalKind::Removed),
                "the instruction uses a removed global"
            );
            require!(
                ty == global.pointer_type(),
                "@{:.200} has the type {}, not {ty}",
                global.name,
                global.pointer_type()
            );
            Ok(())
        }
        Op::Metadata(_) => Ok(()),
        _ => verify_value_type(&module.types, ty),
    }
}

fn verify_successor_count(function: &Function, block: Block, terminator: Value) -> Result<()> {
    let count = function.successors(block).len();
    let fits = match function.op(terminator) {
        Op::Jump => count == 1,
        Op::Branch | Op::Invoke(_) => count == 2,
        Op::Switch => count == function.operand_count(terminator),
        Op::CallBr(_) => count >= 1,
        Op::IndirectBranch => true,
        _ => count == 0,
    };
    require!(fits, "the terminator cannot have {count} successors");
    Ok(())
}

fn verify_phi(function: &Function, block: Block, phi: Value) -> Result<()> {
    let (ty, edges) = (function.ty(phi), function.predecessors(block));
    require!(
        block != function.entry(),
        "the entry block cannot hold a phi"
    );
    require!(
        function.operand_count(phi) == edges.len(),
        "the phi needs one value for each of its block's {} incoming edges",
        edges.len()
    );
    require!(
        ty != Type::VOID && function.operands(phi).all(|value| function.ty(value) == ty),
        "the phi's values must all have its type"
    );
    Ok(())
}

fn verify_call(
    module: &Module,
    function: &Function,
    call: Value,
    signature: &Signature,
) -> Result<()> {
    globals::verify_signature(&module.types, signature)?;
    let arguments = function.operands(call).skip(1);
    let arguments = arguments.map(|argument| function.ty(argument));
    require!(
        arguments.eq(signature.params.iter().map(|param| param.ty))
            && function.ty(call) == signature.result.ty,
        "the call does not match its signature"
    );
    match function.op(call) {
        Op::CallBr(_) => require!(
            matches!(function.op(function.operand(call, 0)), Op::InlineAsm(_)),
            "callbr can only call inline assembly"
        ),
        Op::Call(_, TailCall::Required) => {
            let own = function.own_signature(module);
            let returns_it = |next: Value| {
                let is_result =
                    |value| value == call || matches!(function.op(value), Op::Undef | Op::Poison);
                function.op(next) == Op::Return && function.operands(next).all(is_result)
            };
            require!(
                function.next(call).is_some_and(returns_it),
                "a musttail call must be followed by a return of its result"
            );
            require!(
                own.convention == signature.convention && own.result.ty == signature.result.ty,
                "a musttail call must have its caller's convention and result type"
            );
        }
        _ => {}
    }
    Ok(())
}

fn verify_mask(mask: &[i32], operand: Type, result: Type) -> Result<()> {
    let lanes = -1..2 * operand.lanes() as i32;
    require!(
        mask.len() == result.lanes() as usize && mask.iter().all(|lane| lanes.contains(lane)),
        "the shuffle mask names a lane that its operands do not have"
    );
    Ok(())
}

/// `forbidden` is the one-way ordering that this kind of access cannot have.
#[inline]
fn verify_access(types: &Types, access: Access, ty: Type, forbidden: AtomicOrdering) -> Result<()> {
    if !access.is_atomic() {
        return Ok(());
    }
    require!(
        access.ordering != forbidden && access.ordering != AtomicOrdering::AcqRel,
        "this access cannot have the ordering '{}'",
        access.ordering.keyword()
    );
    verify_atomic_type(types, ty)
}

fn verify_update(types: &Types, ordering: AtomicOrdering, ty: Type) -> Result<()> {
    require!(
        ordering >= AtomicOrdering::Monotonic,
        "an atomic update must be at least monotonic"
    );
    verify_atomic_type(types, ty)
}

fn verify_atomic_type(types: &Types, ty: Type) -> Result<()> {
    let bits = types.layout().scalar_bits(ty) * ty.lanes();
    require!(
        bits >= 8 && bits.is_power_of_two(),
        "an atomic access needs a power of two of bytes, not {}",
        types.display(ty)
    );
    Ok(())
}

fn verify_landing_pad(
    module: &Module,
    function: &Function,
    pad: Value,
    cleanup: bool,
) -> Result<()> {
    let types = &module.types;
    require!(
        cleanup || function.operand_count(pad) > 0,
        "a landingpad needs 'cleanup' or a clause"
    );
    for clause in function.operands(pad) {
        let ty = match types.composite(function.ty(clause)) {
            Some(Composite::Array { element, .. }) => *element,
            _ => function.ty(clause),
        };
        require!(
            function.op(clause).is_constant() && ty.is_pointer(),
            "a landingpad's clause must be a constant pointer or an array of them"
        );
    }
    verify_personality(module, function)
}

fn verify_personality(module: &Module, function: &Function) -> Result<()> {
    let kind = &module.globals[function.id].kind;
    require!(
        matches!(kind, GlobalKind::Function { personality, .. } if personality.is_some()),
        "a function that handles exceptions needs a personality"
    );
    Ok(())
}

fn verify_cases(function: &Function, switch: Value, ty: Type) -> Result<()> {
    let mut seen = FxHashSet::default();
    for case in function.operands(switch).skip(1) {
        let constant = function.as_constant(case);
        require!(
            constant.is_some_and(|constant| constant.ty == ty && constant.as_bits().is_some()),
            "each case of the switch must be an integer of type {ty}"
        );
        require!(seen.insert(case), "the switch has the same case twice");
    }
    Ok(())
}

fn verify_range(node: &MetadataNode, ty: Type) -> Result<()> {
    let is_bound = |field: &MetadataField| match &field.value {
        MetadataValue::Constant(bound) => bound.ty == ty.scalar() && bound.as_bits().is_some(),
        _ => false,
    };
    let in_pairs = !node.fields.is_empty() && node.fields.len().is_multiple_of(2);
    require!(
        ty.has_ints() && in_pairs && node.fields.iter().all(is_bound),
        "!range must list pairs of integers of the instruction's type"
    );
    Ok(())
}
