//! Leaves only the atomic operations that DXIL has: on integers, in memory that threads share.

use rcc_ir::*;
use rcc_passes::expand::{insert_loop, updated_value};

use crate::address::{Place, Root, access_of};
use crate::emit::{self, Emitter};
use crate::intrinsics::{self, Meaning};
use crate::resource::{Class, Resource};
use crate::target::GROUP_SHARED;

pub fn run(module: &Module, function: &mut Function) -> Result<()> {
    for inst in function.insts_last_first() {
        let Some((access, ty)) = access_of(function, inst).filter(|x| x.0.is_atomic()) else {
            continue;
        };
        let new = if !is_shared(module, function, function.operand(inst, 0))? {
            Some(unshared(
                &Emitter::before(module, function, inst),
                inst,
                access,
                ty,
            ))
        } else if matches!(ty.bits(), 32 | 64) {
            shared(module, function, inst, access, ty)?
        } else {
            let ty = module.types.display(ty);
            return Err(Error::new(format!("DXIL has no atomic operations on {ty}")));
        };
        new.into_iter()
            .for_each(|new| emit::replace(function, inst, new));
    }
    Ok(())
}

/// Whether another thread may write there.
fn is_shared(module: &Module, function: &Function, pointer: Value) -> Result<bool> {
    Ok(match Place::new(function, pointer).root {
        Root::Global(id) => module.globals[id].address_space == GROUP_SHARED,
        Root::Value(root)
            if intrinsics::meaning(module, function, root) == Some(Meaning::Pointer) =>
        {
            let handle = function.ty(function.operand(root, 0));
            Resource::new(&module.types, handle)?.class == Class::Writable
        }
        Root::Value(root) => !matches!(function.op(root), Op::Alloca { .. }),
    })
}

fn unshared(e: &Emitter, inst: Value, access: Access, ty: Type) -> Value {
    let (operands, plain) = (e.operands(inst), Access::plain(access.align));
    let old = e.load(ty, operands[0], plain);
    let (new, result) = match e.op(inst) {
        Op::Load(_) => return old,
        Op::AtomicRmw(op, _) => (
            e.build(|builder| updated_value(builder, op, old, operands[1])),
            old,
        ),
        Op::CmpXchg { .. } => {
            let matches = e.icmp(IntPredicate::Eq, old, operands[1]);
            (
                e.select(matches, operands[2], old),
                e.assemble(e.ty(inst), &[old, matches]),
            )
        }
        _ => (operands[1], old),
    };
    e.store(operands[0], new, plain);
    result
}

/// `None` if DXIL has it as it is.
fn shared(
    module: &Module,
    function: &mut Function,
    inst: Value,
    access: Access,
    ty: Type,
) -> Result<Option<Value>> {
    use RmwOp::*;
    let e = Emitter::before(module, function, inst);
    let (operands, integer) = (e.operands(inst), Type::int(ty.bits()));
    let access = Access {
        ordering: AtomicOrdering::SeqCst,
        ..access
    };
    let (op, operand) = match e.op(inst) {
        Op::Load(_) => (Or, e.zero(integer)),
        Op::Store(_) => (Xchg, e.bitcast(operands[1], integer)),
        Op::AtomicRmw(Xchg, _) if ty != integer => (Xchg, e.bitcast(operands[1], integer)),
        Op::AtomicRmw(Sub, _) => (Add, e.neg(operands[1])),
        Op::AtomicRmw(Xchg | Add | And | Or | Xor | Max | Min | UMax | UMin, _) => return Ok(None),
        Op::AtomicRmw(op, _) => return retry(module, function, inst, op, access).map(Some),
        _ => return Ok(None),
    };
    let old = e.inst(Op::AtomicRmw(op, access), integer, &[operands[0], operand]);
    Ok(Some(e.bitcast(old, ty)))
}

/// A loop that exchanges until no other thread has come between.
fn retry(
    module: &Module,
    function: &mut Function,
    inst: Value,
    op: RmwOp,
    access: Access,
) -> Result<Value> {
    let ([address, operand], ty) = (function.leading_operands(inst), function.ty(inst));
    let integer = Type::int(ty.bits());
    let pair = module.types.tuple(&[integer, Type::I1])?;
    let exchange = Op::CmpXchg {
        access,
        failure: AtomicOrdering::SeqCst,
        weak: false,
    };
    let guess = Builder::before(function, inst).load(integer, address, Access::plain(access.align));
    let [old] = insert_loop(function, inst, [guess], |builder, [old]| {
        let e = Emitter::with(module, builder);
        let before = e.bitcast(old, ty);
        let new = e.bitcast(
            e.build(|builder| updated_value(builder, op, before, operand)),
            integer,
        );
        let seen = e.member(e.inst(exchange, pair, &[address, old, new]), 0);
        ([seen], e.icmp(IntPredicate::Ne, seen, old))
    });
    Ok(Emitter::before(module, function, inst).bitcast(old, ty))
}
