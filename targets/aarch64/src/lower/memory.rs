//! Loads and stores of whole registers, and moves between the two kinds of register.

use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_ir::{CastOp, Type};
use regalloc2::VReg;

use super::Lower;
use super::address::Place;
use super::operands::{Arg, ZERO};
use crate::inst::{Address, Shape};
use crate::table::Op::{self, *};

/// The one of three for a byte, a half or more, and the shape of its register.
fn sized(ty: Type, ops: [Op; 3]) -> (Op, Shape) {
    match ty.is_int() {
        true => (ops[(ty.bits() as usize / 16).min(2)], Shape::of(ty)),
        false => (ops[2], Shape::scalar(ty.bits())),
    }
}

impl Lower<'_, '_> {
    /// An access that orders others has only a base.
    fn place(&mut self, address: Node, ty: Type, memory: Memory, orders: bool) -> Place {
        let mut place = match orders {
            true => Place::from_slice(&[Arg::Memory(Address::at(self.register(address), 0))]),
            false => self.address(address, ty.bits() / 8),
        };
        place.extend((!memory.access.is_plain()).then_some(Arg::Ordered));
        place
    }

    /// Does the load `node` as one of type `ty`.
    pub(super) fn load(&mut self, node: Node, ty: Type, memory: Memory) -> VReg {
        let acquires = memory.access.ordering.acquires();
        let (op, shape) = sized(
            ty,
            if acquires {
                [Ldarb, Ldarh, Ldar]
            } else {
                [Ldrb, Ldrh, Ldr]
            },
        );
        let place = self.place(self.dag.operand(node, 0), ty, memory, acquires);
        let result = self.define(op, shape, &place);
        self.machine.limit_width(result, ty.bits());
        result
    }

    pub(super) fn load_signed(&mut self, node: Node, shape: Shape) -> VReg {
        let ty = self.dag.ty(node);
        let place = self.address(self.dag.operand(node, 0), ty.bits() / 8);
        self.define(sized(ty, [Ldrsb, Ldrsh, Ldrsw]).0, shape, &place)
    }

    pub(super) fn store(&mut self, node: Node, memory: Memory) {
        let (mut value, address) = self.dag.pair(node);
        let (mut ty, releases) = (self.dag.ty(value), memory.access.ordering.releases());
        if self.dag.kind(value) == Kind::Cast(CastOp::Bitcast) && !releases {
            value = self.dag.operand(value, 0);
            ty = self.dag.ty(value);
        }
        let is_zero = matches!(self.dag.kind(value), Kind::Int(0) | Kind::Float(0))
            || self.dag.is_zeros(value);
        let source = match self.dag.kind(value) {
            _ if is_zero && ty.bits() <= 64 => {
                ty = Type::int(ty.bits());
                ZERO
            }
            Kind::ExtractLane(0) if !releases => {
                ty = ty.vector(1);
                self.input(self.dag.operand(value, 0))
            }
            _ => self.input(value),
        };
        let (op, shape) = sized(
            ty,
            if releases {
                [Stlrb, Stlrh, Stlr]
            } else {
                [Strb, Strh, Str]
            },
        );
        let mut args = self.place(address, ty, memory, releases);
        args.insert(0, source);
        self.op(op, shape, &args);
    }

    pub(super) fn bitcast(&mut self, node: Node) -> VReg {
        let (value, ty) = (self.dag.operand(node, 0), self.dag.ty(node));
        if ty.is_int() == self.dag.ty(value).is_int() {
            return self.source(value);
        }
        if let Kind::Load(memory) = self.dag.kind(value)
            && self.can_fold_load(value)
        {
            return self.load(value, ty, memory);
        }
        let source = self.input(value);
        match (ty.is_int(), ty.bits()) {
            (true, 64) => self.define(Fmov_to_x, Shape::D, &[source]),
            (true, _) => self.define(Fmov_to_w, Shape::S, &[source]),
            (false, bits) => self.vector_with(source, bits),
        }
    }

    /// A vector register with the low `bits` bits of a general one.
    pub(super) fn vector_with(&mut self, source: Arg, bits: u32) -> VReg {
        match bits {
            64 => self.define(Fmov_from_x, Shape::D, &[source]),
            _ => self.define(Fmov_from_w, Shape::S, &[source]),
        }
    }
}
