//! Instruction selection, one file for each family of operations.
//!
//! A narrow integer lies in the low bits of its register, with anything above them, and is computed
//! with as an `i32`. An `i1` is 0 or 1 in the whole register.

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
mod intrinsics;
mod memory;
mod multiply;
mod operands;
mod system;
mod vector;
mod wide;

use std::sync::Arc;

pub use address::Reach;
pub use asm::AsmPlace;
pub use intrinsics::mismatch;
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::select::Selector;
use rcc_ir::{InlineAsm, Result, Type};
use regalloc2::VReg;
use rustc_hash::FxHashMap;
pub use system::TRAP;

use crate::Arm;
use crate::features::Features;
use crate::mve::Operation;

/// What selection keeps besides its instructions.
#[derive(Default)]
pub struct Extras {
    /// Each use of inline assembly, with its operands in the template's order.
    pub asms: Vec<(Arc<InlineAsm>, Vec<AsmPlace>)>,
    /// For narrow loads that are still to be selected, whether a user counts on their sign
    /// extension, or else on their zero extension.
    signed_loads: FxHashMap<Node, bool>,
    /// Nodes that a later one has selected along with itself.
    done: Vec<Node>,
    /// About how far from the stack pointer each slot will be.
    slot_distances: Vec<u32>,
    choices: vector::Choices,
}

rcc_codegen::wrap_selector!(Lower, Arm);

#[inline]
pub fn select(selector: &mut Selector<Arm>, node: Node) -> Result<Option<VReg>> {
    let mut lower = Lower(selector);
    let dag = lower.dag;
    let kind = dag.kind(node);
    if lower.extras().done.pop_if(|done| *done == node).is_some() {
        return Ok(None);
    }
    kind.check_address_space()?;
    match kind {
        Kind::Load(memory) if memory.access.is_atomic() => {
            return Ok(lower.atomic_load(node, memory));
        }
        Kind::Store(memory) if memory.access.is_atomic() => lower.atomic_store(node, memory),
        Kind::Store(_) if dag.ty(dag.operand(node, 0)).is_vector() => return Ok(lower.vector(node)),
        Kind::StoreLanes(_) | Kind::SumLanes { .. } | Kind::SumProducts { .. } => {
            return Ok(lower.vector(node));
        }
        Kind::Target(_) if Operation::of(dag, node).is_some() => return Ok(lower.vector(node)),
        Kind::Store(memory) => lower.store(node, memory),
        Kind::AtomicRmw(op, memory) => return Ok(Some(lower.atomic_update(node, op, memory))),
        Kind::CmpXchg(memory) => return Ok(lower.compare_exchange(node, memory)),
        Kind::Fence(_, scope) => lower.barrier(scope),
        Kind::Effect(intrinsic) => return lower.effect(node, intrinsic),
        Kind::StackGuard { check } => lower.stack_guard(node, check),
        Kind::MulWide { signed } => lower.multiply_wide(node, signed),
        Kind::DivRem { signed } => lower.divide(node, signed),
        Kind::CarryChain(op) => lower.carry_chain(node, op),
        Kind::DoubleShift(op) => lower.double_shift(node, op),
        Kind::Parameters(transfer) => lower.parameters(node, dag.transfer(transfer)),
        Kind::Call(transfer) => lower.call(node, dag.transfer(transfer)),
        Kind::TailCall(transfer) => lower.tail_call(node, dag.transfer(transfer))?,
        Kind::Return(transfer) => lower.ret(node, dag.transfer(transfer)),
        Kind::Asm(site) => lower.inline_asm(node, site)?,
        Kind::Target(op) => return Ok(lower.scalar_intrinsic(node, op)),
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
            _ if ty.is_vector() || from.is_vector() => {
                self.vector(node).unwrap_or_else(|| self.unselectable(node))
            }
            Kind::ThreadLocal(id) => self.thread_local(id),
            Kind::Load(memory) => self.load(node, memory),
            Kind::Allocate => self.allocate(node),
            Kind::Select => self.choice(node),
            _ if ty == Type::I1 && self.is_test(node) => self.flag_value(node),
            _ if ty.is_float() || from.is_float() => self.float(node),
            _ => self.integer(node),
        }
    }

    #[inline]
    fn has(&self, features: Features) -> bool {
        self.target.has(features)
    }
}
