//! Single lanes, and changes to their size. A word of a vector is an S register. No instruction
//! spreads lanes over several registers or joins them, so that goes by way of the stack.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Area;
use rcc_ir::Type;
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, VReg};

use super::memory::access_name;
use crate::inst::{Arg, Bank};
use crate::lower::Lower;
use crate::lower::address::Address;
use crate::lower::operands::{Given, Opcode, View, describe, read};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::registers::LOW_LIMIT;
use crate::selected::Selected;

pub(super) fn vector(register: VReg) -> Given {
    Given::Read(View::new(register, Bank::Q))
}

/// The S or D register with this number within a vector.
pub(super) fn within(register: VReg, bank: Bank, lane: u32) -> View {
    View {
        register,
        bank,
        lane: lane as u8,
    }
}

impl Lower<'_, '_> {
    /// The register that holds a word of a vector, if the node is that and nothing else needs it.
    pub(in crate::lower) fn word_in_vector(&mut self, node: Node) -> Option<View> {
        let Kind::ExtractLane(lane) = self.dag.kind(node) else {
            return None;
        };
        (self.dag.ty(node).bits() == 32 && !self.is_wanted(node))
            .then(|| within(self.first_operand(node), Bank::S, lane))
    }

    /// Emits a move whose operands with these indexes are lanes of their vectors.
    fn move_lanes(&mut self, data: Data, given: &[Given], lanes: &[(usize, u32)]) {
        let (mut plain, operands) = describe(Opcode::typed(Vmov, data), given);
        for &(index, lane) in lanes {
            let whole = plain.inst.args[index].register().expect("it is a vector");
            plain.inst.args[index] = Arg::Lane(whole, lane as u8);
        }
        self.emit(Selected::Plain(plain), &operands);
    }

    /// The bits of a lane, in a core register.
    pub(super) fn lane_in_core(&mut self, source: VReg, bits: u32, lane: u32) -> VReg {
        if bits == 32 {
            return self.define(Vmov, &[Given::Read(within(source, Bank::S, lane))]);
        }
        let result = self.fresh();
        self.move_lanes(
            Data::sized('u', bits),
            &[Given::Write(result.into()), vector(source)],
            &[(1, lane)],
        );
        self.machine.limit_width(result, bits);
        result
    }

    pub(super) fn lane_from_core(&mut self, old: VReg, bits: u32, lane: u32, value: VReg) -> VReg {
        let result = self.fresh_in(Bank::Q);
        self.move_lanes(
            Data::sized('b', bits),
            &[Given::Update(result, old), read(value)],
            &[(0, lane)],
        );
        result.register
    }

    pub(super) fn extract_lane(&mut self, source: Node, lane: u32) -> VReg {
        let (ty, source) = (self.dag.ty(source).scalar(), self.register(source));
        let first = lane * ty.bits();
        if ty.is_float() && first.is_multiple_of(32) {
            let word = Given::Read(within(source, Bank::S, first / 32));
            return self.define_in(Bank::S, Opcode::typed(Vmov, Data::F32), &[word]);
        }
        let bits = self.lane_in_core(source, ty.bits(), lane);
        if ty.is_float() {
            self.define_in(Bank::S, Vmov, &[read(bits)])
        } else {
            bits
        }
    }

    pub(super) fn insert_lane(&mut self, old: VReg, lane: u32, value: Node) -> VReg {
        let ty = self.dag.ty(value);
        let word = self.word_in_vector(value).map(Given::Read);
        if let Some(word) = word.or_else(|| (ty == Type::F32).then(|| self.input(value))) {
            return self.update(
                Opcode::typed(Vmov, Data::F32),
                within(old, Bank::S, lane),
                &[word],
            );
        }
        let bits = self.bits_in_core(value);
        self.lane_from_core(old, ty.bits(), lane, bits)
    }

    pub(super) fn join_words(&mut self, words: [VReg; 4]) -> VReg {
        let mut result = self.undefined(Bank::Q);
        for (half, pair) in (0..).zip(words.chunks(2)) {
            result = self.update(
                Vmov,
                within(result, Bank::D, half),
                &[read(pair[0]), read(pair[1])],
            );
        }
        result
    }

    pub(super) fn duplicate(&mut self, value: VReg, bits: u32) -> VReg {
        self.define_in(
            Bank::Q,
            Opcode::typed(Vdup, Data::sized('b', bits)),
            &[read(value)],
        )
    }

    pub(super) fn build_vector(&mut self, node: Node) -> VReg {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        let lanes = dag.operands(node);
        let is_open =
            |&lane: &Node| self.lane_bits(lane).is_none() && dag.kind(lane) != Kind::Undef;
        let open: Vec<(u32, Node)> = (0..)
            .zip(lanes.iter().copied())
            .filter(|lane| is_open(&lane.1))
            .collect();
        if let Some(scalar) = dag.splatted(node).filter(|_| !open.is_empty()) {
            let bits = self.bits_in_core(scalar);
            return self.duplicate(bits, ty.scalar_bits());
        }
        if ty.scalar() == Type::I32 && open.len() > 2 {
            let words = std::array::from_fn(|index| self.register(lanes[index]));
            return self.join_words(words);
        }
        let start = self
            .known_lanes(lanes)
            .unwrap_or_else(|| self.undefined(Bank::Q));
        open.into_iter().fold(start, |result, (lane, value)| {
            self.insert_lane(result, lane, value)
        })
    }

    /// Stores a whole vector in the scratch area, and gives the address of that.
    pub(super) fn set_aside(&mut self, source: VReg) -> VReg {
        let place = Given::Memory(Address::Stack(Area::Scratch, 0));
        self.op(Opcode::typed(Vstrw, Data::B32), &[vector(source), place]);
        self.stack_address(Area::Scratch, 0)
    }

    /// An access that changes the size of lanes, and so needs its base in a low register.
    fn resizing_access(&mut self, opcode: Opcode, value: Given, base: VReg, offset: u32) {
        let (plain, mut operands) = describe(
            opcode,
            &[value, Given::Memory(Address::Offset(base, offset as i32))],
        );
        let low = OperandConstraint::Limit(LOW_LIMIT);
        operands[1] = Operand::new(base, low, OperandKind::Use, OperandPos::Early);
        self.emit(Selected::Plain(plain), &operands);
    }

    /// Extends the lowest lanes of a vector, or those that a shuffle brings down there.
    pub(super) fn spread_lanes(&mut self, node: Node, signed: bool) -> VReg {
        let (dag, ty) = (self.dag, self.dag.ty(node));
        let mut source = dag.operand(node, 0);
        let (mut first, from) = (0, dag.ty(source));
        if let Kind::Shuffle(mask) = dag.kind(source) {
            let wanted = &dag.mask(mask)[..ty.lanes() as usize];
            let is_run = (wanted[0]..).zip(wanted).all(|(next, &lane)| lane == next);
            if is_run && (0..=(from.lanes() - ty.lanes()) as i32).contains(&wanted[0]) {
                (source, first) = (dag.operand(source, 0), wanted[0] as u32);
            }
        }
        let (source, result) = (self.register(source), self.fresh_in(Bank::Q));
        let (base, bits) = (self.set_aside(source), from.scalar_bits());
        let opcode = Opcode::typed(
            access_name(false, bits),
            Data::of_lanes(if signed { 's' } else { 'u' }, ty),
        );
        self.resizing_access(opcode, Given::Write(result), base, first * bits / 8);
        result.register
    }

    pub(super) fn narrow_lanes(&mut self, node: Node) -> VReg {
        let (bits, base) = (
            self.dag.ty(node).scalar_bits(),
            self.stack_address(Area::Scratch, 0),
        );
        let opcode = Opcode::typed(access_name(true, bits), Data::sized('b', 2 * bits));
        for (offset, half) in [0, 8].into_iter().zip(self.inputs::<2>(node)) {
            self.resizing_access(opcode, half, base, offset);
        }
        let place = Given::Memory(Address::Stack(Area::Scratch, 0));
        self.define_in(Bank::Q, Opcode::typed(Vldrw, Data::B32), &[place])
    }
}
