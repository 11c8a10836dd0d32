//! Constant vectors: one move of a number, or else two loads from the literal pool.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use regalloc2::VReg;

use crate::encode::is_float_immediate;
use crate::features::Features;
use crate::inst::{Arg, Bank};
use crate::lower::Lower;
use crate::lower::operands::{Given, Opcode};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::selected::Selected;

/// The low `bits` bits, if the vector only repeats those.
fn repeated(vector: u128, bits: u32) -> Option<u64> {
    (vector == vector.rotate_left(bits)).then_some(vector as u64 & rcc_ir::low_mask(bits))
}

impl Lower<'_, '_> {
    /// The bits of a lane that is a number.
    pub(super) fn lane_bits(&self, lane: Node) -> Option<u64> {
        match self.dag.kind(lane) {
            Kind::Int(bits) | Kind::Float(bits) => Some(bits),
            _ => None,
        }
    }

    /// A vector with those of the lanes that are numbers. The others repeat one of those.
    pub(super) fn known_lanes(&mut self, lanes: &[Node]) -> Option<VReg> {
        let filler = lanes.iter().find_map(|&lane| self.lane_bits(lane))?;
        let numbers = lanes
            .iter()
            .map(|&lane| self.lane_bits(lane).unwrap_or(filler));
        let numbers: Vec<u64> = numbers.collect();
        Some(self.vector_constant(&numbers))
    }

    /// The vector with these numbers, one for each of its lanes.
    pub(super) fn vector_constant(&mut self, lanes: &[u64]) -> VReg {
        let width = u128::BITS as usize / lanes.len();
        let bits = lanes
            .iter()
            .rev()
            .fold(0u128, |bits, &lane| bits << width | u128::from(lane));
        if let Some((opcode, number)) = self.moved_number(bits) {
            let result = self.fresh_in(Bank::Q);
            self.op_as(
                Role::Constant,
                opcode,
                &[Given::Write(result), Given::Literal(number)],
            );
            return result.register;
        }
        if !self.has(Features::EXECUTE_ONLY) {
            return self.emit_constant(
                Bank::Q,
                Selected::Vector([bits as u64, (bits >> 64) as u64]),
            );
        }
        let words = [0, 32, 64, 96].map(|first| self.word_constant((bits >> first) as u32));
        self.join_words(words)
    }

    fn moved_number(&self, vector: u128) -> Option<(Opcode, Arg)> {
        let plain = [32, 16, 8].into_iter().find_map(|bits| {
            let (lane, data) = (repeated(vector, bits)?, Data::sized('i', bits));
            let forms = [(Vmov, lane), (Vmvn, !lane & rcc_ir::low_mask(bits))];
            let (name, number) = forms
                .into_iter()
                .find(|form| self.takes_number(form.0, data, form.1 as u32))?;
            Some((Opcode::typed(name, data), Arg::Immediate(number as i32)))
        });
        let float = || {
            let single =
                Some(repeated(vector, 32)? as u32).filter(|&bits| is_float_immediate(bits))?;
            Some((Opcode::typed(Vmov, Data::F32), Arg::Float(single)))
        };
        let bytes = || {
            let bytes = repeated(vector, 64)?.to_le_bytes();
            bytes
                .iter()
                .all(|byte| matches!(byte, 0 | 0xff))
                .then_some(())?;
            let mask = bytes
                .iter()
                .rev()
                .fold(0, |mask, byte| mask << 1 | byte & 1);
            Some((Opcode::typed(Vmov, Data::I64), Arg::ByteMask(mask)))
        };
        plain.or_else(float).or_else(bytes)
    }
}
