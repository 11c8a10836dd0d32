//! Masked and resizing loads and stores, gathers and scatters.

use iced_x86::Register;
use rcc_codegen::dag::{LaneAccess, Layout, Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{CastOp, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::operands::{Arg, xmm};
use crate::inst::{Address, Base};
use crate::opcodes::*;
use crate::registers::Size;

impl Lower<'_, '_> {
    /// Whether an access of the current width under this mask needs a mask register.
    fn needs_mask_register(&self, mask: Node) -> bool {
        self.dag.ty(mask).scalar() == Type::I1 || self.width == Size::Zmm
    }

    pub(super) fn load_lanes(&mut self, node: Node, access: LaneAccess) -> VReg {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        if let Layout::Indexed { shift, .. } = access.layout {
            return self.gather(node, access.memory, shift);
        }
        let source = Arg::Memory(self.memory_address(dag.operand(node, 0), access.memory));
        if access.layout == Layout::Whole {
            let op = if access.signed {
                CastOp::SExt
            } else {
                CastOp::ZExt
            };
            return self.define(
                conversion_code(op, Type::int(access.bits.into()), ty),
                Size::Xmm,
                &[source],
            );
        }
        let (others, mask, size) = (dag.operand(node, 1), dag.operand(node, 2), Size::of(ty));
        if access.layout == Layout::Packed || self.needs_mask_register(mask) {
            let codes = if access.layout == Layout::Packed {
                VPEXPAND
            } else {
                MASKED_LOAD
            };
            let mask = self.mask_register(mask);
            return self.masked(codes[size], &[source], mask, others);
        }
        let signs = self.in_register(self.signs_of(mask), Size::Xmm);
        let loaded = self.define(MASKMOV_LOAD[size], Size::Xmm, &[signs, source]);
        match self.may_be_zeros(others) {
            true => loaded,
            false => self.blend(mask, xmm(loaded), others),
        }
    }

    pub(super) fn store_lanes(&mut self, node: Node, access: LaneAccess) {
        let (dag, (address, value)) = (self.dag, self.dag.pair(node));
        let (ty, value) = (dag.ty(value), self.in_register(value, Size::Xmm));
        if let Layout::Indexed { shift, .. } = access.layout {
            let code = indexed_code(
                &SCATTER,
                Size::of(dag.ty(dag.operand(node, 3))),
                Size::of(ty),
            );
            let args = [
                self.scattered(node, access.memory, shift),
                value,
                self.consumed_mask(dag.operand(node, 2)),
            ];
            return self.op(code, &args);
        }
        let target = Arg::Memory(self.memory_address(address, access.memory));
        if access.layout == Layout::Whole {
            return self.op(
                conversion_code(CastOp::Trunc, ty, Type::int(access.bits.into())),
                &[target, value],
            );
        }
        let (mask, size) = (dag.operand(node, 2), Size::of(ty));
        if access.layout == Layout::Packed || self.needs_mask_register(mask) {
            let codes = if access.layout == Layout::Packed {
                VPCOMPRESS
            } else {
                MASKED_STORE
            };
            let mask = Arg::Mask(self.mask_register(mask));
            return self.op(codes[size], &[target, value, mask]);
        }
        let signs = self.in_register(self.signs_of(mask), Size::Xmm);
        self.op(MASKMOV_STORE[size], &[target, signs, value]);
    }

    /// The processor refuses a gather whose result, indexes or mask share a register. So each
    /// register that it changes is a copy of its own, and the instruction is never rewritten.
    fn gather(&mut self, node: Node, memory: Memory, shift: u8) -> VReg {
        let [others, mask, indexes] = [1, 2, 3].map(|index| self.dag.operand(node, index));
        let others = match self.may_be_zeros(others) {
            true => self.zero(Size::Xmm),
            false => self.own_copy(others),
        };
        let (codes, mask) = match self.needs_mask_register(mask) {
            true => (&GATHER, self.consumed_mask(mask)),
            false => (
                &VEX_GATHER,
                Arg::Tied(
                    self.fresh(Size::Xmm),
                    self.own_copy(self.signs_of(mask)),
                    Size::Xmm,
                ),
            ),
        };
        let code = indexed_code(
            codes,
            Size::of(self.dag.ty(indexes)),
            Size::of(self.dag.ty(node)),
        );
        let result = self.fresh(Size::Xmm);
        let args = [
            Arg::Tied(result, others, Size::Xmm),
            self.scattered(node, memory, shift),
            mask,
        ];
        self.op_as(Role::Unique, code, &args, PRegSet::empty());
        result
    }

    fn own_copy(&mut self, vector: Node) -> VReg {
        let (copy, source) = (self.fresh(Size::Xmm), self.register(vector));
        self.emit_marker(
            Role::Copy,
            &[Operand::reg_def(copy), Operand::reg_use(source)],
        );
        self.note_size(source, Size::of_vector(self.dag.ty(vector).bits()));
        copy
    }

    /// A gather or scatter clears its mask.
    fn consumed_mask(&mut self, mask: Node) -> Arg {
        let mask = match self.dag.is_ones(mask) {
            true => self.constant_mask(0xffff, 16),
            false => self.mask_register(mask),
        };
        Arg::ConsumedMask(self.fresh(Size::Mask), mask)
    }

    fn scattered(&mut self, node: Node, memory: Memory, shift: u8) -> Arg {
        let [base, indexes] = [0, 3].map(|index| self.dag.operand(node, index));
        let base = match self.dag.as_int(base) {
            Some(0) => Base::None,
            _ => Base::Register(self.register(base)),
        };
        let address = Address {
            index: Some(self.register(indexes)),
            scale: 1 << shift,
            segment: super::address::segment(memory.address_space).unwrap_or(Register::None),
            ..Address::new(base, 0)
        };
        Arg::Scattered(address, Size::Xmm)
    }
}
