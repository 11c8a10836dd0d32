//! Instruction selection, one file for each family of operations.
//!
//! A narrow integer lies in the low bits of its register, with anything above them, and is computed
//! with as an `i32`. An `i1` is 0 or 1 in the low 32 bits. A float is lane 0 of its register, and a
//! short vector the low half of it, both with anything above them.

mod address;
mod asm;
mod atomic;
mod bits;
mod calls;
mod choices;
mod conditions;
mod constants;
mod float;
mod integer;
mod memory;
mod operands;
mod operation;
mod system;
mod vector;

use std::sync::Arc;

pub use address::is_legal_offset;
pub use asm::{AsmPlace, asm_clobber, asm_constraint};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::select::Selector;
use rcc_ir::{CastOp, InlineAsm, Result, Type};
use regalloc2::VReg;
pub use system::TRAP;

use crate::AArch64;

/// What selection keeps besides its instructions.
#[derive(Default)]
pub struct Extras {
    /// Each use of inline assembly, with its operands in the template's order.
    pub asms: Vec<(Arc<InlineAsm>, Vec<AsmPlace>)>,
    /// Whether some instruction fills a vector register, so that spills must keep all of it.
    pub fills_vectors: bool,
    /// How many lists of consecutive registers there have been.
    lists: u8,
}

rcc_codegen::wrap_selector!(Lower, AArch64);

#[inline]
pub fn select(selector: &mut Selector<AArch64>, node: Node) -> Result<Option<VReg>> {
    let mut lower = Lower(selector);
    let dag = lower.dag;
    let kind = dag.kind(node);
    kind.check_address_space()?;
    match kind {
        Kind::Store(memory) => lower.store(node, memory),
        Kind::StoreLanes(access) => lower.store_lanes(node, access),
        Kind::Target(op) => return Ok(lower.operation(node, op)),
        Kind::AtomicRmw(op, memory) => return Ok(Some(lower.atomic_update(node, op, memory))),
        Kind::CmpXchg(memory) => return Ok(lower.compare_exchange(node, memory)),
        Kind::Fence(ordering, scope) => lower.fence(ordering, scope),
        Kind::Effect(intrinsic) => return lower.effect(node, intrinsic),
        Kind::StackGuard { check } => lower.stack_guard(node, check),
        Kind::MulWide { signed } => lower.multiply_wide(node, signed),
        Kind::CarryChain(op) => lower.carry_chain(node, op),
        Kind::Parameters(transfer) => lower.parameters(node, dag.transfer(transfer)),
        Kind::Call(transfer) => lower.call(node, dag.transfer(transfer)),
        Kind::TailCall(transfer) => lower.tail_call(node, dag.transfer(transfer)),
        Kind::Return(transfer) => lower.ret(node, dag.transfer(transfer)),
        Kind::Asm(site) => lower.inline_asm(node, site)?,
        Kind::Branch => lower.branch(node),
        Kind::JumpTable(table) => lower.jump_through_table(node, table),
        Kind::IndirectJump => lower.indirect_jump(node),
        Kind::Unreachable => lower.unreachable(),
        _ => return Ok(Some(lower.value(node))),
    }
    Ok(None)
}

impl Lower<'_, '_> {
    /// Selects a node that has one result.
    #[inline]
    fn value(&mut self, node: Node) -> VReg {
        let (kind, ty) = (self.dag.kind(node), self.dag.ty(node));
        let from = self.dag.source_type(node);
        match kind {
            _ if kind.is_rematerialised() => self.constant(node),
            Kind::ThreadLocal(id) => self.thread_local(id),
            Kind::Load(memory) => self.load(node, ty, memory),
            Kind::Allocate => self.allocate(node),
            Kind::Cast(CastOp::Bitcast) => self.bitcast(node),
            Kind::Select if !from.is_vector() => self.choice(node),
            _ if ty.is_vector() || from.is_vector() => self.vector(node),
            _ if ty == Type::I1 && self.is_test(node) => self.flag_value(node),
            _ if ty.is_float() || from.is_float() => self.float(node),
            _ => self.integer(node),
        }
    }
}
