//! Instruction selection, one file for each family of operations.
//!
//! A narrow integer lies in the low bits of its register, with anything above them. An `i1` is 0 or
//! 1 in the lowest byte.

mod address;
mod asm;
mod atomic;
mod avx;
mod bits;
mod calls;
mod conditions;
mod constants;
mod float;
mod integer;
mod lane_memory;
mod lane_sizes;
mod lanes;
mod masks;
mod memory;
mod operands;
mod operation;
mod system;
mod thread_locals;
mod vector;
mod x87;

use std::ops::{Deref, DerefMut};

pub use asm::{AsmPlace, Extras, asm_clobber, asm_constraint};
pub use masks::as_extreme;
use rcc_codegen::dag::{Kind, LaneAccess, Node};
use rcc_codegen::machine::Role;
use rcc_codegen::select::Selector;
use rcc_ir::{CastOp, Result, Type};
use regalloc2::VReg;

use crate::X86;
use crate::features::Features;
use crate::operation::Operation;
use crate::registers::Size;

/// The selector, with this target's methods.
struct Lower<'s, 'a> {
    selector: &'s mut Selector<'a, X86>,
    /// How much of their registers vector instructions work on. It starts as the widest of the
    /// node's types.
    width: Size,
}

impl<'a> Deref for Lower<'_, 'a> {
    type Target = Selector<'a, X86>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.selector
    }
}

impl DerefMut for Lower<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.selector
    }
}

#[inline]
pub fn select(selector: &mut Selector<X86>, node: Node) -> Result<Option<VReg>> {
    let mut lower = Lower {
        selector,
        width: Size::Xmm,
    };
    let dag = lower.dag;
    if lower.has(Features::AVX) {
        let types = dag
            .operands(node)
            .iter()
            .chain([&node])
            .map(|&value| dag.ty(value).bits());
        lower.width = Size::of_vector(types.max().unwrap_or(0));
    }
    let kind = dag.kind(node);
    if let Kind::Load(memory)
    | Kind::Store(memory)
    | Kind::AtomicRmw(_, memory)
    | Kind::CmpXchg(memory)
    | Kind::LoadLanes(LaneAccess { memory, .. })
    | Kind::StoreLanes(LaneAccess { memory, .. }) = kind
    {
        address::segment(memory.address_space)?;
    }
    match kind {
        Kind::Store(memory) => lower.store(node, memory),
        Kind::StoreLanes(access) => lower.store_lanes(node, access),
        Kind::Target(op) => return Ok(lower.operation(node, Operation::unpack(op))),
        Kind::AtomicRmw(op, memory) => return Ok(lower.atomic_update(node, op, memory)),
        Kind::CmpXchg(memory) => return Ok(lower.compare_exchange(node, memory)),
        Kind::Fence(ordering, scope) => lower.fence(ordering, scope),
        Kind::Effect(intrinsic) => return lower.effect(node, intrinsic),
        Kind::StackGuard { check } => lower.stack_guard(node, check),
        Kind::MulWide { signed } => lower.multiply_wide(node, signed),
        Kind::DivRem { signed } => lower.divide(node, signed),
        Kind::CarryChain(op) => lower.carry_chain(node, op),
        Kind::Parameters(transfer) => lower.parameters(node, dag.transfer(transfer)),
        Kind::Call(transfer) => lower.call(node, dag.transfer(transfer), Role::Plain),
        Kind::TailCall(transfer) => lower.call(node, dag.transfer(transfer), Role::Return),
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
    #[inline]
    fn has(&self, features: Features) -> bool {
        self.target.features.contains(features)
    }

    /// Selects a node that has one result.
    #[inline]
    fn value(&mut self, node: Node) -> VReg {
        let (kind, ty) = (self.dag.kind(node), self.dag.ty(node));
        let from = self.dag.source_type(node);
        match kind {
            _ if kind.is_rematerialised() => self.constant(node),
            Kind::ThreadLocal(id) => self.thread_local(id),
            Kind::Load(memory) => {
                let address = self.memory_address(self.dag.operand(node, 0), memory);
                self.load(ty, address)
            }
            Kind::Allocate => self.allocate(node),
            Kind::Select if ty.is_int() => self.select_integer(node),
            Kind::Select if from.is_vector() => self.select_lanes(node),
            Kind::Select => self.select_float(node),
            Kind::LoadLanes(access) => self.load_lanes(node, access),
            Kind::Convert(op) => self.convert_lanes(node, op),
            Kind::Narrow(clamp) => self.narrow(node, clamp),
            Kind::SumLanes { .. } | Kind::SumProducts { .. } => self.sum(node),
            Kind::SignBits => self.sign_bits(self.dag.operand(node, 0)),
            _ if ty.is_vector() && ty.scalar() == Type::I1 => self.predicate(node),
            Kind::ICmp(_) | Kind::FCmp(_) if ty.bits() == 512 => {
                let mask = self.compare_into_mask(node, None);
                self.lanes_of_mask(mask, Size::of(ty))
            }
            Kind::Cast(CastOp::Bitcast) => self.bitcast(node),
            Kind::ICmp(_) | Kind::FCmp(_) | Kind::Overflow { .. } | Kind::WideLess { .. }
                if ty == Type::I1 =>
            {
                self.flag_value(node, false)
            }
            Kind::BuildVector
            | Kind::ExtractLane(_)
            | Kind::InsertLane(_)
            | Kind::Subvector(_)
            | Kind::Concat => self.move_lanes(node),
            _ if ty == Type::F80 || from == Type::F80 => self.x87(node),
            _ if ty.has_floats() || from.has_floats() => self.float(node),
            _ if ty.is_vector() => self.vector(node),
            _ => self.integer(node),
        }
    }
}
