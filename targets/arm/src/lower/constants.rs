//! Constants, and the addresses of globals, locals and thread-local variables.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::{Area, Role};
use rcc_ir::{GlobalId, GlobalKind, Linkage, TlsModel, Type};
use regalloc2::{Operand, PRegSet, VReg};

use super::Lower;
use super::operands::{Given, Opcode, describe, immediate, named, read, word, write};
use crate::encode::{Reach, is_float_immediate};
use crate::features::Features;
use crate::inst::{Arg, Bank, SP};
use crate::mnemonic::Mnemonic::*;
use crate::mve::is_predicate;
use crate::registers::{R0, bank_of, cores};
use crate::selected::{Reference, Selected, Symbol};

/// The bits of the single that equals a float, if it is near 1 and has few digits.
fn as_single(ty: Type, bits: u64) -> Option<u32> {
    let kind = ty.float_kind()?;
    let (fraction_bits, bias) = (kind.precision() - 1, (1 << (kind.exponent_bits() - 1)) - 1);
    let exponent = (bits >> fraction_bits & rcc_ir::low_mask(kind.exponent_bits())) as i32 - bias;
    let fraction = bits << (64 - fraction_bits);
    let sign = (bits >> (ty.bits() - 1)) as u32;
    (fraction << 8 == 0 && exponent.abs() < 8)
        .then(|| sign << 31 | ((exponent + 127) as u32) << 23 | (fraction >> 41) as u32)
}

impl Lower<'_, '_> {
    pub(super) fn constant(&mut self, node: Node) -> VReg {
        let ty = self.dag.ty(node);
        match self.dag.kind(node) {
            // No user looks above a narrow integer, and small negative numbers are cheap.
            Kind::Int(value) if ty == Type::I16 && value >= 0xff00 => {
                self.word_constant(value as i16 as u32)
            }
            Kind::Int(value) => self.word_constant(value as u32),
            Kind::Float(bits) => self.float_constant(ty, bits),
            Kind::Global { id, offset } => self.global_address(id, offset as i32),
            Kind::External(name) => self.external_address(Symbol::External(name)),
            Kind::BlockAddress { function, label } => {
                self.symbol_address(Symbol::BlockAddress { function, label }, 0, true)
            }
            Kind::Stack { area, offset } => self.stack_address(area, offset),
            _ if ty == Type::I1 => self.word_constant(0),
            _ if is_predicate(ty) => self.predicate_with(0),
            _ => self.undefined(bank_of(ty)),
        }
    }

    pub(super) fn undefined(&mut self, bank: Bank) -> VReg {
        let result = self.fresh_in(bank).register;
        self.emit_marker(Role::Definition, &[Operand::reg_def(result)]);
        result
    }

    pub(super) fn emit_constant(&mut self, bank: Bank, constant: Selected) -> VReg {
        let result = self.fresh_in(bank).register;
        self.emit_as(
            Role::Constant,
            constant,
            &[Operand::reg_def(result)],
            PRegSet::empty(),
        );
        result
    }

    pub(super) fn word_constant(&mut self, value: u32) -> VReg {
        let result = self.emit_constant(Bank::Core, Selected::Word(value));
        self.machine.limit_width(result, 32 - value.leading_zeros());
        result
    }

    fn float_constant(&mut self, ty: Type, bits: u64) -> VReg {
        let bank = bank_of(ty);
        let has_immediates = self.has(Features::VFP3) && self.target.computes(ty);
        if let Some(single) =
            as_single(ty, bits).filter(|&single| has_immediates && is_float_immediate(single))
        {
            let result = self.fresh_in(bank);
            let given = [Given::Write(result), Given::Literal(Arg::Float(single))];
            self.op_as(
                Role::Constant,
                Opcode::typed(Vmov, super::float::data(ty)),
                &given,
            );
            return result.register;
        }
        if !self.has(Features::EXECUTE_ONLY) {
            return self.emit_constant(bank, Selected::Literal(bank, bits));
        }
        let words = [bits as u32, (bits >> 32) as u32]
            .into_iter()
            .take(crate::registers::span(bank));
        let words: Vec<Given> = words.map(|value| read(self.word_constant(value))).collect();
        self.define_in(bank, Vmov, &words)
    }

    pub(super) fn stack_address(&mut self, area: Area, offset: i32) -> VReg {
        self.use_area(area);
        let result = self.fresh();
        let (mut plain, operands) =
            describe(Add.into(), &[write(result), named(SP), immediate(offset)]);
        plain.area = Some(area);
        self.emit(Selected::Plain(plain), &operands);
        result
    }

    fn reference(&mut self, symbol: Symbol, addend: i32, reach: Reach) -> VReg {
        self.emit_constant(
            Bank::Core,
            Selected::Address(Reference {
                symbol,
                addend,
                reach,
            }),
        )
    }

    /// `is_local` says that the symbol's distance from this code is fixed by the linker.
    fn symbol_address(&mut self, symbol: Symbol, offset: i32, is_local: bool) -> VReg {
        if !self.target.module.position_independent {
            return self.reference(symbol, offset, Reach::Absolute);
        }
        if is_local {
            return self.reference(symbol, offset, Reach::Relative);
        }
        let start = self.reference(symbol, 0, Reach::GotSlot);
        self.add_word(start, offset as u32)
    }

    pub(super) fn external_address(&mut self, symbol: Symbol) -> VReg {
        self.symbol_address(symbol, 0, false)
    }

    pub(super) fn global_address(&mut self, id: GlobalId, offset: i32) -> VReg {
        let global = &self.module.globals[id];
        let is_local = global.binds_locally()
            && global.linkage != Linkage::ExternWeak
            && !matches!(global.kind, GlobalKind::IFunc { .. });
        self.symbol_address(Symbol::Global(id), offset, is_local)
    }

    pub(super) fn thread_pointer(&mut self) -> VReg {
        let result = self.fresh();
        if self.has(Features::M_PROFILE) {
            self.note_call(0);
            let call = Selected::Call(Some(Symbol::Named("__aeabi_read_tp")), 0);
            self.emit_as(
                Role::Plain,
                call,
                &[Operand::reg_fixed_def(result, R0)],
                cores([12, 14]),
            );
        } else {
            // TPIDRURO, which the kernel sets for each thread.
            self.op(
                Mrc,
                &[
                    word("p15"),
                    immediate(0),
                    write(result),
                    word("c13"),
                    word("c0"),
                    immediate(3),
                ],
            );
        }
        result
    }

    pub(super) fn thread_local(&mut self, id: GlobalId) -> VReg {
        let symbol = Symbol::Global(id);
        let reach = match self.target.module.tls_model(&self.module.globals[id]) {
            TlsModel::LocalExec => Reach::TlsLocalExec,
            TlsModel::InitialExec => Reach::TlsInitialExec,
            TlsModel::GeneralDynamic | TlsModel::LocalDynamic => {
                let index = self.reference(symbol, 0, Reach::TlsGeneralDynamic);
                return self.call_with_words("__tls_get_addr", &[index]);
            }
        };
        let (thread, offset) = (self.thread_pointer(), self.reference(symbol, 0, reach));
        self.define(Add, &[read(thread), read(offset)])
    }
}
