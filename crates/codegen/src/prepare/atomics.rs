//! Atomic operations that the target lacks, as compare-and-exchange loops.

use rcc_ir::{
    Access, AtomicOrdering, Builder, CastOp, Function, IntPredicate, Module, Op, RmwOp, Type, Value,
};
use rcc_passes::expand::{insert_loop, updated_value};

use crate::target::Lowering;

pub(super) fn expand(module: &Module, function: &mut Function, target: &dyn Lowering, inst: Value) {
    let op = function.op(inst);
    let ty = function.ty(if matches!(op, Op::Load(_)) {
        inst
    } else {
        function.operand(inst, 1)
    });
    let bits = module.layout().scalar_bits(ty) * ty.lanes();
    let is_double = bits > module.layout().scalar_bits(Type::PTR);
    let (update, access) = match op {
        // What cannot be atomic at all is refused later.
        _ if !bits.is_power_of_two() || !(8..=128).contains(&bits) => return,
        Op::AtomicRmw(op, access)
            if is_double || !target.has_atomic(op, function.use_count(inst) > 0) =>
        {
            (Some(op), access)
        }
        Op::Store(access) if is_double && target.has_double_compare_exchange() => {
            (Some(RmwOp::Xchg), access)
        }
        Op::Load(_) if target.has_double_atomic_load() => return,
        Op::Load(access) if is_double && target.has_double_compare_exchange() => (None, access),
        _ => return,
    };
    let integer = if ty.is_pointer() { ty } else { Type::int(bits) };
    let Ok(pair) = module.types.tuple(&[integer, Type::I1]) else {
        return;
    };
    let address = function.operand(inst, 0);
    let access = Access {
        ordering: AtomicOrdering::SeqCst,
        ..access
    };
    let exchange = Op::CmpXchg {
        access,
        failure: AtomicOrdering::SeqCst,
        weak: false,
    };
    // The first guess may be torn or stale: the exchange then fails, and gives a better one.
    let guess = Builder::before(function, inst).load(
        integer,
        address,
        Access {
            volatile: true,
            ..Access::plain(access.align)
        },
    );
    let [old] = insert_loop(function, inst, [guess], |builder, [old]| {
        let new = update.map_or(old, |update| {
            let (old, operand) = (
                reinterpret(builder, old, ty),
                builder.function.operand(inst, 1),
            );
            let new = updated_value(builder, update, old, operand);
            reinterpret(builder, new, integer)
        });
        let outcome = builder.inst(exchange, pair, &[address, old, new]);
        let seen = builder.inst(Op::ExtractValue(0), integer, &[outcome]);
        ([seen], builder.icmp(IntPredicate::Ne, seen, old))
    });
    if matches!(op, Op::Store(_)) {
        return function.erase(inst);
    }
    let old = reinterpret(&mut Builder::before(function, inst), old, ty);
    function.replace(inst, old);
}

fn reinterpret(builder: &mut Builder, value: Value, ty: Type) -> Value {
    if builder.function.ty(value) == ty {
        value
    } else {
        builder.cast(CastOp::Bitcast, value, ty)
    }
}
