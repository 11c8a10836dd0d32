//! Finds the pointers that other code may get hold of, anywhere in a function.

use rcc_ir::*;

/// For each value, whether it or a pointer derived from it is stored, returned, turned into an
/// integer or handed to a call that may keep it. Loaded pointers, which are no objects of their own,
/// are left out.
pub(super) fn find(module: &Module, function: &Function) -> Vec<bool> {
    let mut escapes = vec![false; function.value_count()];
    let mut work = Vec::with_capacity(function.value_count() / 4);
    for inst in function.all_insts() {
        for (index, operand) in function.operands(inst).enumerate() {
            if function.ty(operand).is_pointer()
                && !matches!(function.op(operand), Op::Load(_))
                && captures(module, function, inst, index)
            {
                work.push(operand);
            }
        }
    }
    while let Some(pointer) = work.pop() {
        if !std::mem::replace(&mut escapes[pointer.index()], true) && derives(function, pointer) {
            work.extend(
                function
                    .operands(pointer)
                    .filter(|&x| function.ty(x).is_pointer()),
            );
        }
    }
    escapes
}

/// Whether `inst` gives a pointer into the same object as one of its operands.
fn derives(function: &Function, inst: Value) -> bool {
    matches!(function.op(inst), Op::Address { .. } | Op::Phi | Op::Select)
        && function.ty(inst).is_pointer()
}

/// Whether `inst` may keep, or pass on unseen, the pointer that is its operand number `index`.
#[inline]
pub fn captures(module: &Module, function: &Function, inst: Value, index: usize) -> bool {
    use Intrinsic::*;
    match function.op(inst) {
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            index > 0 || function.is_volatile(inst)
        }
        Op::ICmp(_) => false,
        Op::Intrinsic(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => {
            function.is_volatile(inst)
        }
        Op::Intrinsic(LifetimeStart | LifetimeEnd | Prefetch | ObjectSize, _) => false,
        Op::Intrinsic(intrinsic, _) if intrinsic.masked_address() == Some(index) => false,
        Op::Call(..) | Op::Invoke(_) => {
            let harmless = ParamFlags::NOCAPTURE | ParamFlags::BYVAL;
            index > 0
                && !function
                    .argument_flags(module, inst, index - 1)
                    .intersects(harmless)
        }
        _ => !derives(function, inst),
    }
}
