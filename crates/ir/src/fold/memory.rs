//! Constants as bytes: loads from initialisers, and bit casts.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{bits, pointer};
use crate::*;

/// The contents of a variable that never changes and that the linker cannot replace.
pub fn constant_initializer(module: &Module, id: GlobalId) -> Option<&Constant> {
    let global = &module.globals[id];
    match &global.kind {
        GlobalKind::Variable {
            initializer,
            constant: true,
            externally_initialized: false,
            ..
        } if !global.linkage.is_interposable() => initializer.as_ref(),
        _ => None,
    }
}

/// What a load of a `ty` gives, `offset` bytes into a constant global.
pub fn load(module: &Module, id: GlobalId, offset: i64, ty: Type) -> Option<Constant> {
    let initializer = constant_initializer(module, id)?;
    read(&module.types, initializer, offset.try_into().ok()?, ty)
}

/// The `ty` that lies `offset` bytes into the image of `whole` in memory.
pub fn read(types: &Types, whole: &Constant, offset: u64, ty: Type) -> Option<Constant> {
    /// Larger aggregates are not worth building member by member.
    const MAX_MEMBERS: u64 = 64;
    let size = types.store_size(ty);
    if offset.checked_add(size)? > types.size(whole.ty) {
        return None;
    }
    match whole.kind {
        _ if offset == 0 && whole.ty == ty => return Some(whole.clone()),
        ConstantKind::Zero => return Some(Constant::zero(ty)),
        ConstantKind::Undef | ConstantKind::Poison => return Some(Constant::undef(ty)),
        _ => {}
    }
    if let Some((index, member_ty, start)) = types.member_at(whole.ty, offset)
        && offset - start + size <= types.size(member_ty)
    {
        return read(types, &whole.member(types, index)?, offset - start, ty);
    }
    if let Some(count) = types.member_count(ty) {
        let members = (count <= MAX_MEMBERS).then(|| types.members(ty))?;
        let members = members.map(|(ty, start)| read(types, whole, offset + start, ty));
        return Some(Constant::aggregate(ty, members.collect::<Option<_>>()?));
    }
    let mut bytes: SmallVec<[u8; 16]> = smallvec![0; size as usize];
    ty.is_primitive().then_some(())?;
    read_bytes(types, whole, offset, &mut bytes)?;
    let image = WideInt::from_le_bytes(8 * size as u32, &bytes);
    Some(from_image(types.layout(), ty, &image))
}

/// Copies the image of `whole` from `offset` on into `bytes`, which the caller has zeroed. Fails
/// where an address is in the way.
pub fn read_bytes(types: &Types, whole: &Constant, offset: u64, bytes: &mut [u8]) -> Option<()> {
    match &whole.kind {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {}
        ConstantKind::Bytes(source) => {
            let source = source.get(offset as usize..).unwrap_or_default();
            bytes.iter_mut().zip(source).for_each(|(to, x)| *to = *x);
        }
        ConstantKind::Aggregate(members) if !whole.ty.is_vector() => {
            let first = types.member_at(whole.ty, offset).map_or(0, |found| found.0);
            for index in first..members.len() as u64 {
                let (_, start) = types.member(whole.ty, index)?;
                let Some(rest) = bytes.get_mut(start.saturating_sub(offset) as usize..) else {
                    break;
                };
                let member = &members[index as usize];
                if !rest.is_empty() && start + types.size(member.ty) > offset {
                    read_bytes(types, member, offset.saturating_sub(start), rest)?;
                }
            }
        }
        _ => {
            let image = image(types, whole)?;
            let source = image.le_bytes().skip(offset as usize);
            bytes.iter_mut().zip(source).for_each(|(to, x)| *to = x);
        }
    }
    Some(())
}

pub(super) fn bitcast(types: &Types, value: &Constant, ty: Type) -> Option<Constant> {
    match value.kind {
        _ if value.is_undefined() => Some(Constant {
            ty,
            ..value.clone()
        }),
        _ if value.ty == ty => Some(value.clone()),
        _ if ty.is_primitive() => Some(from_image(types.layout(), ty, &image(types, value)?)),
        _ => None,
    }
}

/// The bits of a scalar or vector, with the first lane lowest.
fn image(types: &Types, value: &Constant) -> Option<WideInt> {
    if value.ty.is_pointer() {
        return pointer::as_number(types.layout(), value);
    }
    if !value.ty.is_vector() {
        return bits(value);
    }
    image_of_lanes(types, value, 0..value.ty.lanes())
}

/// Joins halves, because adding each lane to the whole would cost the square of their number.
fn image_of_lanes(types: &Types, vector: &Constant, lanes: Range<u32>) -> Option<WideInt> {
    if lanes.len() == 1 {
        return image(types, &vector.member(types, lanes.start.into())?);
    }
    let middle = lanes.start.midpoint(lanes.end);
    let low = image_of_lanes(types, vector, lanes.start..middle)?;
    let high = image_of_lanes(types, vector, middle..lanes.end)?;
    let total = low.bits() + high.bits();
    Some(low.resize(total).or(&high.resize(total).shl(low.bits())))
}

/// The scalar or vector in the low bits of `image`.
fn from_image(layout: &DataLayout, ty: Type, image: &WideInt) -> Constant {
    if ty.is_vector() {
        let mut lanes = Vec::with_capacity(ty.lanes() as usize);
        push_lanes(layout, ty, image, &mut lanes);
        Constant::aggregate(ty, lanes)
    } else if ty.is_pointer() {
        pointer::from_number(layout, ty, image)
    } else {
        Constant::from_bits(ty, image.resize(ty.scalar_bits()))
    }
}

/// The inverse of [`image_of_lanes`], by halves too.
fn push_lanes(layout: &DataLayout, ty: Type, image: &WideInt, lanes: &mut Vec<Constant>) {
    let half = ty.lanes() / 2;
    if half == 0 {
        return lanes.push(from_image(layout, ty.scalar(), image));
    }
    let low_bits = half * layout.scalar_bits(ty);
    let (low, high) = (image.resize(low_bits), image.lshr(low_bits));
    push_lanes(layout, ty.vector(half), &low, lanes);
    push_lanes(layout, ty.vector(ty.lanes() - half), &high, lanes);
}
