//! Turns loads and stores of aggregates, and short copies, into accesses of scalars.

use rcc_ir::*;

use crate::reinterpret::int_of_size;

/// The longest copy, in bytes, that is expanded.
pub const MAX_COPY: u64 = 64;
const MAX_MEMBERS: u64 = 64;

/// Whether `ty` is a struct or array with few members at all levels, each a scalar or vector.
pub fn is_small_aggregate(module: &Module, ty: Type) -> bool {
    fn fits(types: &Types, ty: Type, room: &mut u64) -> bool {
        let has_room = room.checked_sub(1).map(|left| *room = left).is_some();
        has_room
            && (ty.is_primitive()
                || types.member_count(ty).is_some()
                    && types
                        .members(ty)
                        .all(|(member, _)| fits(types, member, room)))
    }
    !ty.is_primitive() && fits(&module.types, ty, &mut { MAX_MEMBERS })
}

/// The offsets and sizes of the aligned words, of up to 8 bytes, that cover a range.
pub fn words(start: u64, end: u64) -> impl Iterator<Item = (u64, u64)> {
    let word = move |at: u64| {
        (at < end).then(|| (at, 1 << (at | 8).trailing_zeros().min((end - at).ilog2())))
    };
    std::iter::successors(word(start), move |&(at, size)| word(at + size))
}

/// Replaces a plain load or store of a [small aggregate](is_small_aggregate), or a copy of up to
/// [`MAX_COPY`] bytes.
pub fn expand(module: &Module, function: &mut Function, inst: Value) {
    let (op, ty, address) = (
        function.op(inst),
        function.ty(inst),
        function.operand(inst, 0),
    );
    let builder = &mut Builder::before(function, inst);
    match op {
        Op::Load(access) => {
            let value = load(&module.types, builder, (address, access), 0, ty);
            return function.replace(inst, value);
        }
        Op::Store(access) => {
            let value = builder.function.operand(inst, 1);
            store(&module.types, builder, (address, access), 0, value);
        }
        Op::Intrinsic(_, [to_align, from_align]) => {
            let [_, source, length] = builder.function.leading_operands(inst);
            let length = builder.function.as_unsigned(length).unwrap_or(0);
            // The two ranges may overlap, so all loads come first.
            let read = |(at, size)| {
                (
                    at,
                    load(
                        &module.types,
                        builder,
                        (source, Access::plain(from_align)),
                        at,
                        int_of_size(size),
                    ),
                )
            };
            for (at, word) in words(0, length).map(read).collect::<Vec<_>>() {
                store(
                    &module.types,
                    builder,
                    (address, Access::plain(to_align)),
                    at,
                    word,
                );
            }
        }
        _ => return,
    }
    function.erase(inst);
}

fn load(
    types: &Types,
    builder: &mut Builder,
    from: (Value, Access),
    offset: u64,
    ty: Type,
) -> Value {
    if ty.is_primitive() {
        let address = builder.offset(from.0, offset as i64, Flags::INBOUNDS);
        return builder.load(ty, address, from.1.at_offset(offset));
    }
    let mut whole = builder.function.poison(ty);
    for (index, (member_ty, start)) in types.members(ty).enumerate() {
        let member = load(types, builder, from, offset + start, member_ty);
        whole = builder.inst(Op::InsertValue(index as u32), ty, &[whole, member]);
    }
    whole
}

fn store(types: &Types, builder: &mut Builder, to: (Value, Access), offset: u64, value: Value) {
    let ty = builder.function.ty(value);
    if ty.is_primitive() {
        let address = builder.offset(to.0, offset as i64, Flags::INBOUNDS);
        builder.store(address, value, to.1.at_offset(offset));
    }
    for (index, (member_ty, start)) in types.members(ty).enumerate() {
        let member = builder.inst(Op::ExtractValue(index as u32), member_ty, &[value]);
        store(types, builder, to, offset + start, member);
    }
}
