//! Interleaved accesses. A wide load that is only taken apart into its fields, and the store of a
//! shuffle that interleaves, become calls of the target's intrinsics.

use rcc_ir::{
    Access, Builder, Effects, Function, Intrinsic, MemoryEffects, Module, Op, Type, Value,
};
use rustc_hash::FxHashMap;

/// The most fields that any target's instructions take.
const MOST_FIELDS: u32 = 4;

/// What a target has.
pub trait Groups {
    /// Whether a store takes one call for each field, whose number is the last argument.
    const STORES_IN_STAGES: bool = false;

    /// Whether it can access `count` interleaved vectors of type `field`.
    fn fits(&self, field: Type, count: u32, access: Access) -> bool;

    /// The name of the intrinsic. A load takes the address and gives the fields. A store takes the
    /// fields and the address, or in stages the address first.
    fn intrinsic(&self, is_store: bool, count: u32) -> String;
}

/// The type of a field, if the target can access a `ty` as `count` of them.
fn field_type(target: &impl Groups, ty: Type, count: u32, access: Access) -> Option<Type> {
    let divides = ty.is_vector() && count > 1 && ty.lanes().is_multiple_of(count);
    let field = divides.then(|| ty.vector(ty.lanes() / count))?;
    (access.is_plain() && target.fits(field, count, access)).then_some(field)
}

/// `None` if the module can name no more intrinsics.
fn callee(module: &Module, name: &str, memory: MemoryEffects) -> Option<Intrinsic> {
    module
        .target_intrinsics
        .get(name, Effects::Memory(memory))
        .ok()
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

/// Leaves the instructions that it has replaced, which are dead.
pub fn form(module: &Module, function: &mut Function, target: &impl Groups) {
    // For each load, the shuffles that take one of its fields, and which.
    let mut fields: FxHashMap<Value, Vec<(Value, u32)>> = FxHashMap::default();
    let mut accesses = Vec::new();
    for inst in function.all_insts() {
        match function.op(inst) {
            Op::Shuffle(_) if let Some(field) = loaded_field(function, target, inst) => {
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
            Some(users) => load_group(module, function, target, inst, users),
            None => store_group(module, function, target, inst),
        };
    }
}

fn loaded_field(function: &Function, target: &impl Groups, shuffle: Value) -> Option<u32> {
    let load = function.operand(shuffle, 0);
    let (Op::Shuffle(mask), Op::Load(access)) = (function.op(shuffle), function.op(load)) else {
        return None;
    };
    let count = function.ty(load).lanes() / function.ty(shuffle).lanes();
    field_type(target, function.ty(load), count, access)
        .filter(|&it| it == function.ty(shuffle))?;
    first_of(function.mask(mask).iter().copied(), count).filter(|&field| field < count)
}

fn load_group(
    module: &Module,
    function: &mut Function,
    target: &impl Groups,
    load: Value,
    users: &[(Value, u32)],
) -> Option<()> {
    let (address, ty) = (function.operand(load, 0), function.ty(users[0].0));
    let is_alike = users.iter().all(|user| function.ty(user.0) == ty);
    (is_alike
        && function.use_count(load) as usize == users.len()
        && function.ty(address) == Type::PTR)
        .then_some(())?;
    let count = function.ty(load).lanes() / ty.lanes();
    let tuple = module.types.tuple(&vec![ty; count as usize]).ok()?;
    let callee = callee(
        module,
        &target.intrinsic(false, count),
        MemoryEffects::READ_ARGUMENTS,
    )?;
    let group = Builder::before(function, load).intrinsic(callee, tuple, &[address]);
    for &(user, field) in users {
        let vector = Builder::before(function, load).inst(Op::ExtractValue(field), ty, &[group]);
        function.replace(user, vector);
    }
    Some(())
}

fn store_group<G: Groups>(
    module: &Module,
    function: &mut Function,
    target: &G,
    store: Value,
) -> Option<()> {
    let Op::Store(access) = function.op(store) else {
        return None;
    };
    let [address, shuffle] = function.leading_operands(store);
    let (Op::Shuffle(mask), Type::PTR) = (function.op(shuffle), function.ty(address)) else {
        return None;
    };
    let [left, right] = function.leading_operands(shuffle);
    let (ty, firsts) = (2..=MOST_FIELDS).find_map(|count| {
        let ty = field_type(target, function.ty(shuffle), count, access)?;
        let first = |field: usize| {
            let lanes = function.mask(mask)[field..].iter().step_by(count as usize);
            first_of(lanes.copied(), 1)
                .filter(|first| first + ty.lanes() <= 2 * function.ty(left).lanes())
        };
        Some((
            ty,
            (0..count as usize)
                .map(first)
                .collect::<Option<Vec<u32>>>()?,
        ))
    })?;
    let count = firsts.len() as u32;
    let callee = callee(
        module,
        &target.intrinsic(true, count),
        MemoryEffects::WRITE_ARGUMENTS,
    )?;
    let mut builder = Builder::before(function, store);
    let field = |first: u32| builder.shuffle(left, right, first..first + ty.lanes());
    let fields: Vec<Value> = firsts.into_iter().map(field).collect();
    for stage in 0..if G::STORES_IN_STAGES { count } else { 1 } {
        let arguments = match G::STORES_IN_STAGES {
            true => [
                &[address],
                &fields[..],
                &[function.int(Type::I32, stage.into())],
            ]
            .concat(),
            false => [&fields[..], &[address]].concat(),
        };
        Builder::before(function, store).intrinsic(callee, Type::VOID, &arguments);
    }
    function.erase(store);
    Some(())
}
