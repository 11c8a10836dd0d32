//! The nodes for stack allocation, loads, stores and atomic operations.

use rcc_analysis::strip_offsets;
use rcc_ir::{Access, Align, BinaryOp, EntityRef, Error, IntPredicate, Op, Result, Type, Value};

use super::Builder;
use super::values::Home;
use crate::dag::{Kind, Memory, Node};
use crate::target::Target;

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_alloca(&mut self, inst: Value, element: Type, align: Align) -> Result<()> {
        if !matches!(self.homes[inst.index()], Home::Local | Home::Shared)
            || self.function.use_count(inst) == 0
        {
            return Ok(());
        }
        let count = self.operand(inst, 0)?;
        let count = self.dag.resize(count, self.dag.pointer, false);
        let size =
            self.dag
                .binary_int(BinaryOp::Mul, count, self.module.types.size(element) as i64);
        let is_overaligned = align > self.target.stack_align();
        let padded = self
            .dag
            .offset(size, if is_overaligned { align.bytes() } else { 0 });
        let start = self.dag.node(Kind::Allocate, self.dag.pointer, &[padded]);
        let address = if is_overaligned {
            self.align_up(start, align)
        } else {
            start
        };
        self.define(inst, address);
        Ok(())
    }

    /// The address that is operand `index` of `inst`, and how to access it.
    #[inline]
    pub(super) fn location(
        &mut self,
        inst: Value,
        index: usize,
        mut access: Access,
    ) -> Result<(Node, Memory)> {
        let pointer = self.function.operand(inst, index);
        if self.settings.optimise
            && access.is_plain()
            && let Some(actual) = self.evident_align(pointer)
        {
            access.align = access.align.min(actual);
        }
        let address_space = self.function.ty(pointer).address_space().unwrap_or(0) as u16;
        let address = self.node(pointer)?;
        if self.dag.ty(address) != self.dag.pointer {
            return Err(Error::unsupported(format_args!(
                "an access to address space {address_space}"
            )));
        }
        Ok((
            address,
            Memory {
                access,
                address_space,
            },
        ))
    }

    /// The alignment of a fixed place in a variable that is laid out here. An access claims more if C
    /// reaches a packed member through an ordinary pointer, and Arm's wider accesses would then fault.
    fn evident_align(&self, pointer: Value) -> Option<Align> {
        let (base, offset) = strip_offsets(self.function, pointer);
        let align = match self.function.op(base) {
            Op::Alloca { align, .. } => align,
            Op::Global { id, offset } if !self.module.globals[id].is_declaration() => {
                self.module.globals[id].align?.at_offset(offset as u64)
            }
            _ => return None,
        };
        Some(align.at_offset(offset as u64))
    }

    /// The integer type in which an atomic access to a `ty` is made.
    fn atomic_type(&self, ty: Type, access: Access) -> Result<Type> {
        let bits = self.lower_type(ty).bits();
        if bits < 8 || !bits.is_power_of_two() || access.align.bytes() < u64::from(bits / 8) {
            let (ty, align) = (self.module.types.display(ty), access.align.bytes());
            return Err(Error::unsupported(format_args!(
                "an atomic access to {ty} with alignment {align}"
            )));
        }
        Ok(Type::int(bits.min(Type::MAX_INT_BITS)))
    }

    pub(super) fn build_load(&mut self, inst: Value, access: Access) -> Result<Node> {
        let (address, memory) = self.location(inst, 0, access)?;
        let ty = self.function.ty(inst);
        if access.is_atomic() {
            let bits = self
                .dag
                .load(self.atomic_type(ty, access)?, address, memory);
            return Ok(self.dag.bitcast(bits, self.lower_type(ty)));
        }
        self.load_value(ty, address, memory)
    }

    #[inline]
    pub(super) fn load_value(&mut self, ty: Type, address: Node, memory: Memory) -> Result<Node> {
        if ty.is_primitive() {
            return Ok(self.dag.load(self.lower_type(ty), address, memory));
        }
        self.leafwise(ty, |this, _, leaf, offset| {
            this.dag.load_at(leaf, address, offset, memory)
        })
    }

    pub(super) fn build_store(&mut self, inst: Value, access: Access) -> Result<()> {
        let stored = self.function.operand(inst, 1);
        let (mut value, ty) = (self.moved_node(stored)?, self.function.ty(stored));
        let (address, memory) = self.location(inst, 0, access)?;
        if access.is_atomic() {
            value = self.dag.bitcast(value, self.atomic_type(ty, access)?);
        }
        self.store_value(ty, value, address, memory)
    }

    #[inline]
    pub(super) fn store_value(
        &mut self,
        ty: Type,
        value: Node,
        address: Node,
        memory: Memory,
    ) -> Result<()> {
        if ty.is_primitive() {
            self.dag.store(value, address, memory);
            return Ok(());
        }
        for ((_, offset), leaf) in self.leaves(ty)?.into_iter().zip(self.leaves_of(value)) {
            self.dag.store_at(leaf, address, offset, memory);
        }
        Ok(())
    }

    pub(super) fn build_atomic(&mut self, inst: Value) -> Result<Node> {
        let op = self.function.op(inst);
        let (Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }) = op else {
            unreachable!("only atomic updates come here")
        };
        let (address, memory) = self.location(inst, 0, access)?;
        let ty = self.function.ty(self.function.operand(inst, 1));
        let integer = self.atomic_type(ty, access)?;
        let value = self.operand(inst, 1)?;
        let value = self.dag.bitcast(value, integer);
        if let Op::AtomicRmw(op, _) = op {
            let old = self
                .dag
                .node(Kind::AtomicRmw(op, memory), integer, &[value, address]);
            return Ok(self.dag.bitcast(old, self.lower_type(ty)));
        }
        let new = self.operand(inst, 2)?;
        let old = self
            .dag
            .node(Kind::CmpXchg(memory), integer, &[value, new, address]);
        let succeeded = self.dag.icmp(IntPredicate::Eq, old, value);
        Ok(self.gather(self.function.ty(inst), &[old, succeeded]))
    }

    pub(super) fn build_va_arg(&mut self, inst: Value) -> Result<Node> {
        let ty = self.function.ty(inst);
        let (part, count) = self.dag.register_types(self.lower_type(ty));
        if !ty.is_primitive()
            || count > 1 && (ty.is_vector() || ty.bits() != 2 * self.dag.pointer.bits())
        {
            return Err(Error::unsupported(format_args!(
                "'va_arg' of {}",
                self.module.types.display(ty)
            )));
        }
        let list = self.operand(inst, 0)?;
        let address = self.target.lower_va_arg(&mut self.dag, list, part, count);
        self.load_value(ty, address, Memory::plain(Align::ONE))
    }
}
