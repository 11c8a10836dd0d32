//! Calls, returns, parameters and indirect jumps.
//!
//! The convention names floating-point registers by their first S register. Where the function's
//! unit is wider than a value, values are packed into units before a call and taken out after it.

use rcc_codegen::abi::Transfer;
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Error, Result};
use regalloc2::{Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Given, Opcode, Operands, View};
use crate::features::Features;
use crate::inst::Bank;
use crate::mnemonic::{Data, Mnemonic::*};
use crate::registers::{ARGUMENTS, IP, R0, bank_of, float, span};
use crate::selected::{Selected, Symbol};

/// Results that lie above the bottom of a unit, and where.
type Unpacking = SmallVec<[(Node, View); 2]>;

pub(super) fn float_move(bank: Bank) -> Opcode {
    Opcode::typed(
        Vmov,
        if bank == Bank::D {
            Data::F64
        } else {
            Data::F32
        },
    )
}

impl Lower<'_, '_> {
    /// The allocator's register for a place of the convention, and the value's lane in it.
    fn locate(&self, place: PReg, bank: Bank) -> (PReg, u8) {
        if place.class() == RegClass::Int {
            return (place, 0);
        }
        let (single, unit) = (place.hw_enc(), self.target.unit.span());
        (float(single / unit), (single % unit / span(bank)) as u8)
    }

    fn pass_in_registers(&mut self, values: &[Node], places: &[PReg], operands: &mut Operands) {
        let mut placed: SmallVec<[(PReg, u8, Node); 8]> = SmallVec::new();
        for (&value, &place) in values.iter().zip(places) {
            let (register, lane) = self.locate(place, bank_of(self.dag.ty(value)));
            placed.push((register, lane, value));
        }
        placed.sort_by_key(|&(register, lane, _)| (register, lane));
        for sharers in placed.chunk_by(|first, second| first.0 == second.0) {
            let mut whole = None;
            for &(_, lane, value) in sharers {
                let source = self.view(value);
                whole = Some(match whole {
                    None if lane == 0 => source.register,
                    _ => {
                        let register = whole.unwrap_or_else(|| self.undefined(source.bank));
                        self.update(
                            float_move(source.bank),
                            View {
                                register,
                                lane,
                                ..source
                            },
                            &[Given::Read(source)],
                        )
                    }
                });
            }
            operands.extend(whole.map(|whole| Operand::reg_fixed_use(whole, sharers[0].0)));
        }
    }

    fn receive_in_registers(
        &mut self,
        tuple: Node,
        places: &[PReg],
        operands: &mut Operands,
    ) -> Unpacking {
        let (dag, mut unpacking) = (self.dag, Unpacking::new());
        let mut units: SmallVec<[(PReg, VReg); 4]> = SmallVec::new();
        for (result, &place) in dag.results(tuple).zip(places) {
            if !self.is_wanted(result) {
                continue;
            }
            let bank = bank_of(dag.ty(result));
            let (unit, lane) = self.locate(place, bank);
            let known = units
                .iter()
                .find(|known| known.0 == unit)
                .map(|known| known.1);
            let register = known.unwrap_or_else(|| {
                let register = if lane == 0 {
                    self.result(result)
                } else {
                    self.fresh_in(bank).register
                };
                operands.push(Operand::reg_fixed_def(register, unit));
                units.push((unit, register));
                register
            });
            if register != self.result(result) {
                unpacking.push((
                    result,
                    View {
                        register,
                        bank,
                        lane,
                    },
                ));
            }
        }
        unpacking
    }

    fn unpack(&mut self, unpacking: Unpacking) {
        for (result, view) in unpacking {
            let register = match view.lane {
                0 => view.register,
                _ => self.define_in(view.bank, float_move(view.bank), &[Given::Read(view)]),
            };
            self.define_as(result, register);
        }
    }

    pub(super) fn parameters(&mut self, node: Node, transfer: &Transfer) {
        let mut operands = Operands::new();
        let unpacking = self.receive_in_registers(node, &transfer.results, &mut operands);
        self.emit_marker(Role::Definition, &operands);
        self.unpack(unpacking);
    }

    fn direct_callee(&self, callee: Node) -> Option<Symbol> {
        match self.dag.kind(callee) {
            _ if self.has(Features::LONG_CALLS) => None,
            Kind::External(name) => Some(Symbol::External(name)),
            Kind::Global { id, offset: 0 } => Some(Symbol::Global(id)),
            _ => None,
        }
    }

    pub(super) fn call(&mut self, node: Node, transfer: &Transfer) {
        let (dag, mut operands) = (self.dag, Operands::new());
        let symbol = self.direct_callee(dag.operand(node, 0));
        if symbol.is_none() {
            operands.push(Operand::reg_use(self.first_operand(node)));
        }
        self.pass_in_registers(&dag.operands(node)[1..], &transfer.operands, &mut operands);
        let unpacking = self.receive_in_registers(node, &transfer.results, &mut operands);
        self.emit_call(symbol, &operands, transfer);
        self.unpack(unpacking);
    }

    fn emit_call(&mut self, symbol: Option<Symbol>, operands: &[Operand], transfer: &Transfer) {
        self.note_call(transfer.stack_size);
        let clobbers = self.target.unit.call_clobbers();
        self.emit_as(
            Role::Plain,
            Selected::Call(symbol, transfer.popped),
            operands,
            clobbers,
        );
    }

    /// Calls a C function that takes words and gives one.
    pub(super) fn call_with_words(&mut self, name: &'static str, arguments: &[VReg]) -> VReg {
        let (result, symbol) = (self.fresh(), Symbol::Named(name));
        let mut operands = Operands::new();
        let direct = Some(symbol).filter(|_| !self.has(Features::LONG_CALLS));
        if direct.is_none() {
            operands.push(Operand::reg_use(self.external_address(symbol)));
        }
        operands.extend(
            arguments
                .iter()
                .zip(ARGUMENTS)
                .map(|(&value, place)| Operand::reg_fixed_use(value, place)),
        );
        operands.push(Operand::reg_fixed_def(result, R0));
        self.emit_call(direct, &operands, &Transfer::default());
        result
    }

    pub(super) fn tail_call(&mut self, node: Node, transfer: &Transfer) -> Result<()> {
        let (dag, mut operands) = (self.dag, Operands::new());
        let symbol = self.direct_callee(dag.operand(node, 0));
        if symbol.is_none() {
            // The epilogue restores every other register.
            let mut scratch = [IP].into_iter().chain(ARGUMENTS);
            let free = scratch.find(|register| !transfer.operands.contains(register));
            let free = free.ok_or_else(|| {
                Error::unsupported("an indirect tail call with 'nest' and four words of arguments")
            })?;
            operands.push(Operand::reg_fixed_use(self.first_operand(node), free));
        }
        self.pass_in_registers(&dag.operands(node)[1..], &transfer.operands, &mut operands);
        self.emit_exit(Selected::TailCall(symbol, transfer.popped), &operands);
        Ok(())
    }

    pub(super) fn ret(&mut self, node: Node, transfer: &Transfer) {
        let mut operands = Operands::new();
        self.pass_in_registers(self.dag.operands(node), &transfer.operands, &mut operands);
        self.emit_exit(Selected::Return(transfer.popped), &operands);
    }

    pub(super) fn jump_through_table(&mut self, node: Node, table: u32) {
        let index = Operand::reg_use_at_end(self.first_operand(node));
        // Only a far table needs a scratch register, and a branch cannot define one.
        self.emit_as(
            Role::Indirect,
            Selected::JumpTable(table),
            &[index],
            PRegSet::empty().with(IP),
        );
    }

    pub(super) fn indirect_jump(&mut self, node: Node) {
        let destination = self.inputs::<1>(node);
        self.op_as(Role::Indirect, Bx, &destination);
    }

    pub(super) fn unreachable(&mut self) {
        self.emit_as(Role::Stop, Selected::Unreachable, &[], PRegSet::empty());
    }
}
