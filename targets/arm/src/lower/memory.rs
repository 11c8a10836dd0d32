//! Loads and stores.

use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_ir::{CastOp, Type};
use regalloc2::VReg;

use super::Lower;
use super::address::{Address, Reach};
use super::operands::{Given, Opcode, View, describe};
use crate::inst::Bank;
use crate::mnemonic::{Data, Mnemonic::*};
use crate::registers::bank_of;
use crate::selected::Selected;

/// The load and the store for a legal type, and the addresses that they can form.
fn accesses(ty: Type) -> (Opcode, Opcode, Reach) {
    match ty {
        Type::I8 => (Ldrb.into(), Strb.into(), Reach::CORE),
        Type::I16 => (Ldrh.into(), Strh.into(), Reach::CORE),
        Type::I32 => (Ldr.into(), Str.into(), Reach::CORE),
        Type::F16 => (
            Opcode::typed(Vldr, Data::B16),
            Opcode::typed(Vstr, Data::B16),
            Reach::HALF,
        ),
        _ => (Vldr.into(), Vstr.into(), Reach::VFP),
    }
}

fn is_word_aligned(memory: Memory) -> bool {
    memory.access.is_plain() && memory.access.align.bytes() >= 4
}

impl Lower<'_, '_> {
    fn access(&mut self, opcode: Opcode, value: Given, address: Address, memory: Memory) {
        let (mut plain, operands) = describe(opcode, &[value, Given::Memory(address)]);
        plain.mergeable = is_word_aligned(memory) && opcode.data[0] == Data::None;
        self.emit(Selected::Plain(plain), &operands);
    }

    /// Asks for a narrow load's register with this extension, if no other user counts on the other.
    pub(super) fn extending_load(&mut self, node: Node, signed: bool) -> Option<VReg> {
        matches!(self.dag.kind(node), Kind::Load(memory) if !memory.access.is_atomic())
            .then_some(())?;
        let agrees = *self.extras().signed_loads.entry(node).or_insert(signed) == signed;
        agrees.then(|| self.register(node))
    }

    pub(super) fn load(&mut self, node: Node, memory: Memory) -> VReg {
        self.load_as(self.dag.ty(node), node, memory)
    }

    fn load_as(&mut self, ty: Type, node: Node, memory: Memory) -> VReg {
        let (mut opcode, _, reach) = accesses(ty);
        let result = self.fresh_in(bank_of(ty));
        if matches!(ty, Type::I8 | Type::I16) {
            match self.extras().signed_loads.remove(&node) {
                Some(true) => opcode = if ty == Type::I8 { Ldrsb } else { Ldrsh }.into(),
                _ => self.machine.limit_width(result.register, ty.bits()),
            }
        }
        let address = self.address(self.dag.operand(node, 0), reach);
        self.access(opcode, Given::Write(result), address, memory);
        result.register
    }

    /// Loads a word straight into a register of type `ty`, if that is all that it is loaded for.
    pub(super) fn reinterpreting_load(&mut self, node: Node, ty: Type) -> Option<VReg> {
        let Kind::Load(memory) = self.dag.kind(node) else {
            return None;
        };
        (self.can_fold_load(node) && is_word_aligned(memory) && self.dag.ty(node).bits() == 32)
            .then(|| self.load_as(ty, node, memory))
    }

    pub(super) fn store(&mut self, node: Node, memory: Memory) {
        let (value, place) = self.dag.pair(node);
        let (ty, source) = self.stored_value(value, memory);
        let (_, opcode, reach) = accesses(ty);
        let address = self.address(place, reach);
        self.access(opcode, Given::Read(source), address, memory);
    }

    /// The type and register from which a value is best stored: the bank that it is made in.
    fn stored_value(&mut self, value: Node, memory: Memory) -> (Type, View) {
        let ty = self.dag.ty(value);
        match self.dag.kind(value) {
            Kind::Float(bits) if ty == Type::F32 => {
                (Type::I32, self.word_constant(bits as u32).into())
            }
            Kind::Cast(CastOp::Bitcast)
                if ty.bits() == 32 && is_word_aligned(memory) && !self.is_wanted(value) =>
            {
                let source = self.dag.operand(value, 0);
                (self.dag.ty(source), self.view(source))
            }
            Kind::Cast(CastOp::FpToSi | CastOp::FpToUi)
                if is_word_aligned(memory) && self.has_one_use(value) =>
            {
                (Type::F32, View::new(self.float_to_integer(value), Bank::S))
            }
            _ if is_word_aligned(memory)
                && let Some(word) = self.word_in_vector(value) =>
            {
                (Type::F32, word)
            }
            _ => (ty, self.view(value)),
        }
    }
}
