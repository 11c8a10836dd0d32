//! Constant addresses: those of globals, and plain numbers.

use super::int;
use crate::*;

/// The size of a variable whose definition the linker cannot replace.
pub fn global_size(module: &Module, id: GlobalId) -> Option<u64> {
    let global = &module.globals[id];
    match global.kind {
        GlobalKind::Variable { ty, .. }
            if !global.is_declaration() && !global.linkage.is_interposable() =>
        {
            Some(module.types.size(ty))
        }
        _ => None,
    }
}

/// The bytes that a function or variable has at least, going by its declaration.
fn extent(module: &Module, id: GlobalId) -> Option<u64> {
    match module.globals[id].kind {
        GlobalKind::Variable { ty, .. } => Some(module.types.size(ty)),
        GlobalKind::Function { .. } => Some(1),
        _ => None,
    }
}

/// Whether `offset` is inside the global or just past its end.
fn is_within(module: &Module, id: GlobalId, offset: i64) -> bool {
    extent(module, id).is_some_and(|size| offset as u64 <= size)
}

/// Whether an address in a global is known not to be null.
pub fn is_non_null(module: &Module, id: GlobalId, offset: i64) -> bool {
    let global = &module.globals[id];
    global.linkage != Linkage::ExternWeak
        && global.address_space == 0
        && is_within(module, id, offset)
}

/// Whether no other global can have this address.
fn is_unique(module: &Module, id: GlobalId, offset: i64) -> bool {
    let global = &module.globals[id];
    !global.linkage.is_interposable()
        && global.unnamed_addr != UnnamedAddr::Global
        && extent(module, id).is_some_and(|size| (offset as u64) < size)
}

/// The number in a pointer that points at no global.
pub(super) fn as_number(layout: &DataLayout, pointer: &Constant) -> Option<WideInt> {
    let width = layout.scalar_bits(pointer.ty);
    match &pointer.kind {
        ConstantKind::Zero | ConstantKind::Undef => Some(WideInt::zero(width)),
        ConstantKind::Expression(cast) if cast.op == Op::Cast(CastOp::IntToPtr) => {
            Some(cast.operands[0].as_bits()?.resize(width))
        }
        _ => None,
    }
}

pub(super) fn from_number(layout: &DataLayout, ty: Type, number: &WideInt) -> Constant {
    let number = Constant::from_bits(layout.int_type(ty), number.resize(layout.scalar_bits(ty)));
    if number.is_zero() {
        return Constant::zero(ty);
    }
    Constant::expression(ty, Op::Cast(CastOp::IntToPtr), vec![number])
}

pub(super) fn advance(layout: &DataLayout, base: &Constant, bytes: i64) -> Option<Constant> {
    let width = layout.index_type(base.ty).scalar_bits();
    if let ConstantKind::Global { id, offset } = base.kind {
        let offset = sign_extend(offset.wrapping_add(bytes) as u64, width);
        return Some(Constant::global(base.ty, id, offset));
    }
    let number = as_number(layout, base).filter(|number| number.bits() == width)?;
    let sum = number.add(&WideInt::signed(width, bytes.into()));
    Some(from_number(layout, base.ty, &sum))
}

pub(super) fn compare(
    module: &Module,
    predicate: IntPredicate,
    left: &Constant,
    right: &Constant,
) -> Option<bool> {
    use ConstantKind::{Global, Zero};
    match (&left.kind, &right.kind) {
        (
            &Global { id, offset },
            &Global {
                id: id2,
                offset: offset2,
            },
        ) if id == id2 => {
            let cannot_wrap = is_within(module, id, offset) && is_within(module, id, offset2);
            let is_known = predicate.is_equality() || cannot_wrap && !predicate.is_signed();
            is_known.then(|| predicate.accepts(offset.cmp(&offset2)))
        }
        (
            &Global { id, offset },
            &Global {
                id: id2,
                offset: offset2,
            },
        ) => {
            let differ = is_unique(module, id, offset) && is_unique(module, id2, offset2);
            (differ && predicate.is_equality()).then_some(predicate == IntPredicate::Ne)
        }
        (&Global { id, offset }, Zero) => {
            let is_known = is_non_null(module, id, offset) && !predicate.is_signed();
            is_known.then(|| predicate.accepts(std::cmp::Ordering::Greater))
        }
        (Zero, Global { .. }) => compare(module, predicate.swapped(), right, left),
        _ => {
            let number = |pointer| as_number(module.layout(), pointer);
            Some(int::compare(predicate, &number(left)?, &number(right)?))
        }
    }
}
