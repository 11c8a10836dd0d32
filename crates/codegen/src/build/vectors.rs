//! The nodes for masked memory, and for the target's own intrinsics.

use rcc_ir::{
    Access, Align, BinaryOp, CastOp, Error, Intrinsic, Result, TargetIntrinsic, Type, Value,
};
use smallvec::SmallVec;

use super::Builder;
use crate::dag::{Kind, LaneAccess, Layout, Memory, Node, Nodes, int_like};
use crate::target::Target;

/// How many uniform terms are taken out of a vector of addresses.
const MOST_TERMS: usize = 4;

impl<T: Target> Builder<'_, T> {
    /// `at` is the number of the argument that is the address.
    pub(super) fn build_masked(
        &mut self,
        inst: Value,
        intrinsic: Intrinsic,
        at: usize,
        align: Align,
    ) -> Result<Node> {
        let (is_store, pointer) = (at > 0, self.function.operand(inst, at));
        let data = self.operand(inst, if is_store { 0 } else { 2 })?;
        let (address, mask, ty) = (
            self.node(pointer)?,
            self.operand(inst, at + 1)?,
            self.dag.ty(data),
        );
        let address_space = self.function.ty(pointer).address_space().unwrap_or(0) as u16;
        if self.dag.ty(address).scalar() != self.dag.pointer {
            return Err(Error::unsupported(format_args!(
                "an access to address space {address_space}"
            )));
        }
        if ty.scalar_bits() < 8 || !ty.scalar_bits().is_power_of_two() {
            return Err(Error::unsupported(format_args!("a masked access to {ty}")));
        }
        let mut operands = Nodes::from_slice(&[address, data, mask]);
        let layout = match intrinsic {
            Intrinsic::MaskedLoad | Intrinsic::MaskedStore => Layout::Masked,
            Intrinsic::ExpandLoad | Intrinsic::CompressStore => Layout::Packed,
            _ => {
                let (base, offsets) = self.split_uniform_base(address);
                let (index, layout) = self.split_scale(offsets, ty);
                operands[0] = base;
                operands.push(index);
                layout
            }
        };
        let memory = Memory {
            access: Access::plain(align),
            address_space,
        };
        let access = LaneAccess::new(memory, layout, ty);
        Ok(match is_store {
            true => self
                .dag
                .node(Kind::StoreLanes(access), Type::VOID, &operands),
            false => self.dag.node(Kind::LoadLanes(access), ty, &operands),
        })
    }

    /// A scalar and a vector that add up to `addresses`.
    fn split_uniform_base(&mut self, mut addresses: Node) -> (Node, Node) {
        let dag = &mut self.dag;
        let mut base = dag.int(dag.pointer, 0);
        for _ in 0..MOST_TERMS {
            let (uniform, rest) = match (dag.kind(addresses), dag.operands(addresses)) {
                (Kind::Binary(BinaryOp::Add), &[left, right]) if dag.splatted(left).is_some() => {
                    (left, right)
                }
                (Kind::Binary(BinaryOp::Add), &[left, right]) => (right, left),
                _ => (addresses, dag.int(dag.ty(addresses), 0)),
            };
            let Some(term) = dag.splatted(uniform) else {
                break;
            };
            (base, addresses) = (dag.binary(BinaryOp::Add, term, base), rest);
        }
        (base, addresses)
    }

    /// The narrowest indexes that give `offsets` to the lanes of a `ty`, and how they do.
    fn split_scale(&mut self, offsets: Node, ty: Type) -> (Node, Layout) {
        let dag = &mut self.dag;
        let shift = (dag.kind(offsets) == Kind::Binary(BinaryOp::Shl))
            .then(|| dag.as_splat(dag.operand(offsets, 1)));
        let (index, shift) = match shift.flatten() {
            Some(shift @ ..=3) => (dag.operand(offsets, 0), shift as u8),
            _ => (offsets, 0),
        };
        let words = dag.ty(index).with_scalar(Type::I32);
        let lanes = dag.container(ty).unwrap_or(int_like(ty));
        let (index, signed) = match dag.kind(index) {
            _ if dag.target.widens_lanes()
                && lanes.scalar_bits() < 32
                && dag.is_constant_vector(index)
                && dag.fits_in(index, lanes.scalar_bits(), false) =>
            {
                (dag.resize(index, lanes, false), false)
            }
            Kind::Cast(CastOp::ZExt) if dag.target.widens_lanes() => (dag.operand(index, 0), false),
            Kind::Cast(op @ (CastOp::SExt | CastOp::ZExt)) => {
                let narrow = dag.operand(index, 0);
                (narrow, op == CastOp::SExt || dag.top_bits(narrow).zeros > 0)
            }
            _ if dag.is_constant_vector(index) && dag.fits_in(index, 32, true) => {
                (dag.resize(index, words, true), true)
            }
            _ => (index, true),
        };
        (index, Layout::Indexed { shift, signed })
    }

    pub(super) fn build_target_intrinsic(
        &mut self,
        inst: Value,
        intrinsic: TargetIntrinsic,
    ) -> Result<Node> {
        let (ty, name) = (
            self.function.ty(inst),
            self.module.target_intrinsics.name(intrinsic),
        );
        let mut operands = Nodes::new();
        for operand in self.function.operands(inst) {
            let node = self.node(operand)?;
            operands.extend(self.leaves_of(node));
        }
        let types: SmallVec<[Type; 4]> = self.leaves(ty)?.iter().map(|&(leaf, _)| leaf).collect();
        let results = self
            .target
            .lower_intrinsic(&mut self.dag, name, &types, &operands);
        let unknown = || Error::unsupported(format_args!("the intrinsic 'llvm.{name}'"));
        let results = results
            .map_err(|cause| Error::new(format!("'llvm.{name}': {cause}")))?
            .ok_or_else(unknown)?;
        if !results.iter().map(|&result| self.dag.ty(result)).eq(types) {
            return Err(Error::new(format!("'llvm.{name}' gives another type")));
        }
        Ok(if ty == Type::VOID {
            Node::NONE
        } else {
            self.gather(ty, &results)
        })
    }
}
