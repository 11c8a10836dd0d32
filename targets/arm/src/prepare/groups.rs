//! Interleaved accesses. A wide load that is only taken apart becomes `vld2` or `vld4`, and the store
//! of a shuffle that interleaves becomes `vst2` or `vst4`.

use rcc_ir::{Access, Builder, Effects, Function, MemoryEffects, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Callee;
use crate::mve::BITS;

/// The number of fields and the type of each, if one group of instructions can access a `ty`.
fn group_shape(ty: Type, access: Access) -> Option<(u32, Type)> {
    let fits = ty.is_vector()
        && matches!(
            ty.scalar(),
            Type::I8 | Type::I16 | Type::I32 | Type::F16 | Type::F32
        );
    let is_usable =
        fits && access.is_plain() && 8 * access.align.bytes() >= ty.scalar_bits().into();
    let count = [2, 4]
        .into_iter()
        .find(|count| is_usable && ty.bits() == count * BITS)?;
    Some((count, ty.vector(ty.lanes() / count)))
}

/// The first of the lanes, if they are `step` apart where they matter.
fn first_of(lanes: impl Iterator<Item = i32> + Clone, step: u32) -> Option<u32> {
    let defined = (0..).zip(lanes).filter(|&(_, lane)| lane >= 0);
    let mut firsts = defined.map(|(index, lane)| lane - index * step as i32);
    let first = firsts.next()?;
    firsts
        .all(|other| other == first)
        .then(|| first.try_into().ok())?
}

pub(super) fn form_groups(module: &Module, function: &mut Function) {
    // For each load, the shuffles that take one of its fields, and which.
    let mut fields: FxHashMap<Value, Vec<(Value, u32)>> = FxHashMap::default();
    let mut accesses = Vec::new();
    for inst in function.all_insts() {
        match function.op(inst) {
            Op::Shuffle(_) if let Some(field) = loaded_field(function, inst) => {
                fields
                    .entry(function.operand(inst, 0))
                    .or_default()
                    .push((inst, field));
            }
            Op::Load(_) | Op::Store(_) => accesses.push(inst),
            _ => {}
        }
    }
    for inst in accesses {
        match fields.get(&inst) {
            Some(users) => load_group(module, function, inst, users),
            None => store_group(module, function, inst),
        };
    }
}

fn loaded_field(function: &Function, shuffle: Value) -> Option<u32> {
    let load = function.operand(shuffle, 0);
    let (Op::Shuffle(mask), Op::Load(access)) = (function.op(shuffle), function.op(load)) else {
        return None;
    };
    let (count, _) =
        group_shape(function.ty(load), access).filter(|shape| shape.1 == function.ty(shuffle))?;
    first_of(function.mask(mask).iter().copied(), count).filter(|&field| field < count)
}

fn load_group(
    module: &Module,
    function: &mut Function,
    load: Value,
    users: &[(Value, u32)],
) -> Option<()> {
    let (address, ty) = (function.operand(load, 0), function.ty(users[0].0));
    (function.use_count(load) as usize == users.len() && function.ty(address) == Type::PTR)
        .then_some(())?;
    let count = function.ty(load).lanes() / ty.lanes();
    let tuple = module.types.tuple(&vec![ty; count as usize]).ok()?;
    let callee = Callee::new(
        module,
        &format!("vld{count}q"),
        Effects::Memory(MemoryEffects::READ_ARGUMENTS),
    )?;
    let group = callee.call(function, load, tuple, &[address]);
    for &(user, field) in users {
        let vector = Builder::before(function, load).inst(Op::ExtractValue(field), ty, &[group]);
        function.replace(user, vector);
    }
    Some(())
}

fn store_group(module: &Module, function: &mut Function, store: Value) -> Option<()> {
    let Op::Store(access) = function.op(store) else {
        return None;
    };
    let [address, shuffle] = function.leading_operands(store);
    let Op::Shuffle(mask) = function.op(shuffle) else {
        return None;
    };
    let (count, ty) =
        group_shape(function.ty(shuffle), access).filter(|_| function.ty(address) == Type::PTR)?;
    let [left, right] = function.leading_operands(shuffle);
    let first = |field: usize| {
        let lanes = function.mask(mask)[field..]
            .iter()
            .step_by(count as usize)
            .copied();
        first_of(lanes, 1).filter(|first| first + ty.lanes() <= 2 * function.ty(left).lanes())
    };
    let firsts: Vec<u32> = (0..count as usize).map(first).collect::<Option<_>>()?;
    let callee = Callee::new(
        module,
        &format!("vst{count}q"),
        Effects::Memory(MemoryEffects::WRITE_ARGUMENTS),
    )?;
    let mut builder = Builder::before(function, store);
    let mut arguments = vec![address];
    arguments.extend(
        firsts
            .into_iter()
            .map(|first| builder.shuffle(left, right, first..first + ty.lanes())),
    );
    for stage in 0..count {
        let stage = function.int(Type::I32, stage.into());
        callee.call(
            function,
            store,
            Type::VOID,
            &[&arguments[..], &[stage]].concat(),
        );
    }
    function.erase(store);
    Some(())
}
