//! Copies a splat into the blocks that use it, if each user can take the scalar from a core
//! register instead. There are only eight vector registers.

use rcc_ir::BinaryOp::*;
use rcc_ir::{Block, Builder, CastOp, Function, IntPredicate, Intrinsic, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::called;
use crate::mve::{BITS, Call};

/// Whether the instruction's operand with this index may be a core register.
fn takes_scalar(module: &Module, function: &Function, user: Value, index: usize) -> bool {
    use Intrinsic::*;
    let fills_register = function.ty(function.operand(user, index)).bits() == BITS;
    match function.op(user) {
        Op::Binary(Add | Mul | FAdd | FMul) | Op::Intrinsic(Fma | FMulAdd, _) => true,
        Op::Binary(Sub | FSub) => index == 1,
        Op::Address { .. } => index == 0,
        _ if !fills_register => false,
        Op::Binary(Shl | LShr | AShr) | Op::Intrinsic(SSubSat | USubSat, _) => index == 1,
        Op::Intrinsic(SAddSat | UAddSat, _) => true,
        Op::ICmp(IntPredicate::Ult | IntPredicate::Ule) => index == 0,
        Op::ICmp(IntPredicate::Ugt | IntPredicate::Uge) => index == 1,
        Op::ICmp(_) => true,
        _ => called(module, function, user)
            .and_then(Call::named)
            .is_some_and(|call| call.takes_scalar(index)),
    }
}

pub(super) fn sink_splats(module: &Module, function: &mut Function) {
    let mut splats = Vec::new();
    let mut uses: FxHashMap<Value, Vec<(Value, usize)>> = FxHashMap::default();
    for user in function.all_insts() {
        for (index, operand) in function.operands(user).enumerate() {
            let is_splat = matches!(function.op(operand), Op::Shuffle(_))
                && function.splat_source(operand).is_some();
            if is_splat && takes_scalar(module, function, user, index) {
                splats.extend((!uses.contains_key(&operand)).then_some(operand));
                uses.entry(operand).or_default().push((user, index));
            }
        }
    }
    for splat in splats {
        // A gather must see its base, whatever else needs the vector.
        let mut users = uses[&splat].clone();
        if users.len() < function.use_count(splat) as usize {
            users.retain(|&(user, _)| matches!(function.op(user), Op::Address { .. }));
        }
        users.retain(|&(user, _)| function.block_of(user) != function.block_of(splat));
        sink(function, splat, &users);
    }
}

/// `users` are in the order of their blocks' instructions.
fn sink(function: &mut Function, splat: Value, users: &[(Value, usize)]) -> Option<()> {
    let (ty, mut scalar) = (function.ty(splat), function.splat_source(splat)?);
    (!users.is_empty() && (ty.has_pointers() || ty.scalar_bits() <= 32)).then_some(())?;
    if ty.has_floats() {
        scalar = Builder::before(function, splat).cast(
            CastOp::Bitcast,
            scalar,
            Type::int(ty.scalar_bits()),
        );
    }
    let mut copies: FxHashMap<Option<Block>, Value> = FxHashMap::default();
    for &(user, index) in users {
        let copy = *copies.entry(function.block_of(user)).or_insert_with(|| {
            let mut builder = Builder::before(function, user);
            let copy = builder.splat(scalar, ty.lanes());
            if ty.has_floats() {
                builder.cast(CastOp::Bitcast, copy, ty)
            } else {
                copy
            }
        });
        function.set_operand(user, index, copy);
    }
    Some(())
}
