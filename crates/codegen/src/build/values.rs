//! From the IR's values to nodes, within a block and between blocks.
//!
//! An aggregate is a flat bundle of its *leaves*, the scalars and vectors in it.

use rcc_ir::{
    Align, BinaryOp, Composite, Constant, ConstantKind, EntityRef, Error, GlobalId, MetadataKind,
    Op, Result, Type, Value,
};
use regalloc2::VReg;
use smallvec::SmallVec;

use super::Builder;
use crate::dag::{Kind, Node, Nodes};
use crate::machine::Area;
use crate::target::Target;

/// The limit on the members, at all depths, of an aggregate that is used as a value.
const MEMBER_LIMIT: usize = 1 << 14;

/// How other blocks find a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// They never ask.
    Local,
    /// They will ask, so it is exported when it is made.
    Shared,
    /// Consecutive virtual registers from this one on.
    Registers(u32),
    /// It is the address of this area.
    Stack(Area),
    /// It is the first address in this slot with this alignment.
    AlignedWithin(u32, Align),
    /// It is a constant offset from a local, which is cheaper to add again than to keep.
    Field,
}

/// The type of each leaf, and its offset in memory.
pub(super) type Leaves = SmallVec<[(Type, u64); 2]>;

impl<T: Target> Builder<'_, T> {
    /// The DAG's type for a scalar or vector.
    #[inline]
    pub(super) fn lower_type(&self, ty: Type) -> Type {
        if ty == Type::PTR {
            self.dag.pointer
        } else if ty.has_pointers() {
            self.module.layout().int_type(ty)
        } else {
            ty
        }
    }

    #[inline]
    pub(super) fn leaves(&self, ty: Type) -> Result<Leaves> {
        let mut leaves = Leaves::new();
        if ty.is_primitive() {
            leaves.push((self.lower_type(ty), 0));
        } else if ty != Type::VOID {
            let mut budget = MEMBER_LIMIT;
            self.find_leaves(ty, 0, &mut leaves, &mut budget)?;
        }
        Ok(leaves)
    }

    fn find_leaves(
        &self,
        ty: Type,
        start: u64,
        leaves: &mut Leaves,
        budget: &mut usize,
    ) -> Result<()> {
        let types = &self.module.types;
        let too_large = || {
            Error::new(format!(
                "an aggregate value has more members than the limit of {MEMBER_LIMIT}"
            ))
        };
        *budget = budget.checked_sub(1).ok_or_else(too_large)?;
        match types.composite(ty) {
            None if ty.is_primitive() => leaves.push((self.lower_type(ty), start)),
            Some(Composite::Array { .. } | Composite::Struct { .. }) => {
                for (member, offset) in types.members(ty) {
                    self.find_leaves(member, start + offset, leaves, budget)?;
                }
            }
            _ => {
                return Err(Error::unsupported(format_args!(
                    "a value of type {}",
                    types.display(ty)
                )));
            }
        }
        Ok(())
    }

    /// The node for a value of type `ty` with these leaves.
    #[inline]
    pub(super) fn gather(&mut self, ty: Type, leaves: &[Node]) -> Node {
        if ty.is_primitive() {
            leaves[0]
        } else {
            self.dag.bundle(Type::VOID, leaves)
        }
    }

    /// Makes a value of type `ty` leaf by leaf, from each one's number, type and offset.
    pub(super) fn leafwise(
        &mut self,
        ty: Type,
        mut make: impl FnMut(&mut Self, usize, Type, u64) -> Node,
    ) -> Result<Node> {
        if ty.is_primitive() {
            return Ok(make(self, 0, self.lower_type(ty), 0));
        }
        let leaves = self.leaves(ty)?.into_iter().enumerate();
        let nodes: Nodes = leaves
            .map(|(index, (leaf, offset))| make(self, index, leaf, offset))
            .collect();
        Ok(self.gather(ty, &nodes))
    }

    #[inline]
    pub(super) fn leaves_of(&self, node: Node) -> Nodes {
        Nodes::from_slice(if self.dag.kind(node) == Kind::Bundle {
            self.dag.operands(node)
        } else {
            std::slice::from_ref(&node)
        })
    }

    #[inline]
    pub(super) fn node(&mut self, value: Value) -> Result<Node> {
        let (block, node) = self.nodes[value.index()];
        if block == self.block {
            return Ok(node);
        }
        let node = self.import(value)?;
        self.nodes[value.index()] = (self.block, node);
        Ok(node)
    }

    /// Like [`Self::node`], for a user that only moves the value and so can leave it undefined.
    pub(super) fn moved_node(&mut self, value: Value) -> Result<Node> {
        match self.function.op(value) {
            Op::Undef | Op::Poison => {
                self.leafwise(self.function.ty(value), |this, _, ty, _| this.dag.undef(ty))
            }
            _ => self.node(value),
        }
    }

    /// The node for a constant, or for a value that another block made.
    fn import(&mut self, value: Value) -> Result<Node> {
        let ty = self.function.ty(value);
        match (self.homes[value.index()], self.function.op(value)) {
            (_, Op::Int(bits)) => Ok(self.dag.leaf(Kind::Int(bits), ty)),
            (_, Op::Global { id, offset }) => Ok(self.global(ty, id, offset)),
            (Home::Stack(area), _) => Ok(self.dag.stack(area, 0)),
            (Home::AlignedWithin(slot, align), _) => {
                let start = self.dag.stack(Area::Slot(slot), 0);
                Ok(self.align_up(start, align))
            }
            (Home::Field, Op::Address { offset, .. }) => {
                let local = self.operand(value, 0)?;
                Ok(self.dag.offset(local, offset as u64))
            }
            (Home::Registers(first), _) => self.import_registers(ty, first),
            _ => match self.function.as_constant(value) {
                Some(constant) => self.constant(&constant),
                None => Err(Error::unsupported(format_args!(
                    "a value of type {ty} as an operand"
                ))),
            },
        }
    }

    pub(super) fn align_up(&mut self, value: Node, align: Align) -> Node {
        let beyond = self.dag.offset(value, align.bytes() - 1);
        self.dag
            .binary_int(BinaryOp::And, beyond, -(align.bytes() as i64))
    }

    fn import_registers(&mut self, ty: Type, first: u32) -> Result<Node> {
        if let lowered = self.lower_type(ty)
            && lowered.is_primitive()
            && self.dag.is_legal_type(lowered)
        {
            let register = VReg::new(first as usize, self.target.register_class(lowered));
            return Ok(self.dag.leaf(Kind::Input(register), lowered));
        }
        let mut numbers = first as usize..;
        self.leafwise(ty, |this, _, leaf, _| {
            let (part, count) = this.dag.register_types(leaf);
            let class = this.target.register_class(part);
            let input = |number| {
                this.dag
                    .node(Kind::Input(VReg::new(number, class)), part, &[])
            };
            let parts: Nodes = numbers.by_ref().take(count as usize).map(input).collect();
            this.dag.take_registers(leaf, &mut &parts[..])
        })
    }

    /// Gives `value` its node, and exports it if other blocks need it.
    #[inline]
    pub(super) fn define(&mut self, value: Value, node: Node) {
        self.nodes[value.index()] = (self.block, node);
        if self.homes[value.index()] == Home::Shared {
            self.homes[value.index()] = Home::Registers(self.machine.register_count() as u32);
            self.export(node);
        }
    }

    /// Puts a node in new, consecutive registers.
    fn export(&mut self, node: Node) {
        let mut parts = Nodes::new();
        self.push_parts(node, &mut parts);
        for part in parts {
            let register = self
                .machine
                .new_register(self.target.register_class(self.dag.ty(part)));
            self.dag.node(Kind::Export(register), Type::VOID, &[part]);
        }
    }

    /// The same scalar, computed at this point, of which the combiner knows nothing.
    pub(super) fn pinned(&mut self, node: Node) -> Result<Node> {
        let first = self.machine.register_count() as u32;
        self.export(node);
        self.import_registers(self.dag.ty(node), first)
    }

    /// Puts a value that one register holds in a new one.
    pub(super) fn export_word(&mut self, node: Node) -> VReg {
        let register = self
            .machine
            .new_register(self.target.register_class(self.dag.ty(node)));
        self.dag.node(Kind::Export(register), Type::VOID, &[node]);
        register
    }

    pub(super) fn import_word(&mut self, register: VReg) -> Node {
        self.dag.node(Kind::Input(register), self.dag.pointer, &[])
    }

    /// Appends the contents of each register that holds `node`.
    pub(super) fn push_parts(&mut self, node: Node, parts: &mut Nodes) {
        if self.dag.kind(node) != Kind::Bundle {
            return self.dag.push_registers(node, parts);
        }
        for leaf in self.leaves_of(node) {
            self.dag.push_registers(leaf, parts);
        }
    }

    fn global(&mut self, ty: Type, id: GlobalId, offset: i64) -> Node {
        let (pointer, global) = (self.dag.pointer, &self.module.globals[id]);
        if T::REFUSES_LOCAL_ABSOLUTES
            && (global.attachments.iter()).any(|entry| entry.0 == MetadataKind::AbsoluteSymbol)
            && global.binds_locally()
        {
            let what = format_args!("'!absolute_symbol' on the dso_local @{}", global.name);
            return self.dag.fail(self.lower_type(ty), Error::unsupported(what));
        }
        let address = if global.thread_local.is_some() {
            let start = self.dag.node(Kind::ThreadLocal(id), pointer, &[]);
            self.dag.offset(start, offset as u64)
        } else {
            self.dag.leaf(Kind::Global { id, offset }, pointer)
        };
        self.dag.resize(address, self.lower_type(ty), false)
    }

    fn constant(&mut self, constant: &Constant) -> Result<Node> {
        let ty = constant.ty;
        Ok(match &constant.kind {
            ConstantKind::Bits(bits) => self.dag.constant(ty, bits.clone()),
            ConstantKind::Global { id, offset } => self.global(ty, *id, *offset),
            &ConstantKind::BlockAddress { function, label } => self.dag.node(
                Kind::BlockAddress { function, label },
                self.dag.pointer,
                &[],
            ),
            ConstantKind::Undef | ConstantKind::Poison if ty.is_vector() => {
                self.dag.undef(self.lower_type(ty))
            }
            // An undefined scalar is zero, so that all its users agree.
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                self.leafwise(ty, |this, _, leaf, _| this.dag.int(leaf, 0))?
            }
            ConstantKind::Expression(expression) => {
                let mut operands = SmallVec::<[(Node, Type); 3]>::new();
                for operand in &expression.operands {
                    operands.push((self.constant(operand)?, operand.ty));
                }
                self.compute(expression.op, ty, &operands)?
            }
            ConstantKind::Aggregate(_) | ConstantKind::Bytes(_) => {
                if !ty.is_vector() {
                    self.leaves(ty)?;
                }
                let mut leaves = Nodes::new();
                for member in (0..).map_while(|index| constant.member(&self.module.types, index)) {
                    let node = self.constant(&member)?;
                    leaves.extend(self.leaves_of(node));
                }
                match ty.is_vector() {
                    true => self
                        .dag
                        .node(Kind::BuildVector, self.lower_type(ty), &leaves),
                    false => self.gather(ty, &leaves),
                }
            }
        })
    }
}
