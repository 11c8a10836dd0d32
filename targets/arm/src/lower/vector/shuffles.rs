//! Shuffles. MVE has few: whole words move as S or D registers, a few smaller lanes by way of core
//! registers, and many by a gather from the stack.

use rcc_codegen::dag::{Kind, Node};
use regalloc2::{Operand, VReg};

use super::lanes::{vector, within};
use super::memory::access_name;
use crate::inst::{Arg, Bank};
use crate::lower::Lower;
use crate::lower::operands::{Given, Opcode, describe, read};
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::*;
use crate::mve::{BITS, Part, Plan};
use crate::selected::Selected;

/// The most lanes that are moved one by one, at two instructions each.
const MOST_MOVED: usize = 3;

/// Whether each lane that matters is the one that `source` gives for its number.
fn follows(mask: &[i32], source: impl Fn(i32) -> i32) -> bool {
    (0..)
        .zip(mask)
        .all(|(lane, &picked)| picked < 0 || picked == source(lane))
}

/// The same shuffle on lanes of twice the size.
fn coarser(mask: &[i32]) -> Option<Vec<i32>> {
    let join = |pair: &[i32]| {
        let joined = pair[0].max(pair[1]).div_euclid(2);
        follows(pair, |lane| 2 * joined + lane).then_some(joined)
    };
    mask.chunks(2).map(join).collect()
}

/// The shuffle on the largest lanes, up to words.
fn coarsest(mask: &[i32]) -> Vec<i32> {
    let wider = Some(mask).filter(|mask| mask.len() > 4).and_then(coarser);
    wider.map_or_else(|| mask.to_vec(), |wider| coarsest(&wider))
}

impl Lower<'_, '_> {
    /// The vector whose odd lanes of `bits` bits are the even ones of the node.
    pub(super) fn swapped_halves(&self, node: Node, bits: u32) -> Option<Node> {
        let shuffle = self.dag.without_bitcast(node);
        let Kind::Shuffle(mask) = self.dag.kind(shuffle) else {
            return None;
        };
        let mut evens = (0..).zip(self.dag.mask(mask)).step_by(2);
        let is_swap = evens.all(|(lane, &picked)| picked < 0 || picked == lane + 1);
        (is_swap && self.dag.ty(shuffle).scalar_bits() == bits)
            .then(|| self.dag.operand(shuffle, 0))
    }

    pub(super) fn shuffle_plan(&self, node: Node, mask: &[i32]) -> Option<Plan> {
        let (mask, sides) = (coarsest(mask), self.dag.operands(node));
        let (count, bits) = (mask.len() as i32, BITS / mask.len() as u32);
        [(0, count), (count, 0)]
            .into_iter()
            .find_map(|(own, other)| {
                let [kept, taken] = [own, other].map(|first| sides[(first / count) as usize]);
                for (name, group) in [(Vrev16, 16), (Vrev32, 32), (Vrev64, 64)] {
                    if group > bits
                        && follows(&mask, |lane| own + (lane ^ (group / bits - 1) as i32))
                    {
                        return Some(Plan::new(
                            name,
                            Data::sized('b', bits),
                            &[Part::NEW, Part::vector(kept)],
                        ));
                    }
                }
                let narrows = |to: i32| {
                    bits < 32
                        && follows(&mask, |lane| {
                            if lane % 2 == to {
                                other + lane - to
                            } else {
                                own + lane
                            }
                        })
                };
                let (name, kept, taken) = match self.swapped_halves(taken, bits) {
                    Some(swapped) if narrows(1) => (Vmovnb, swapped, kept),
                    _ if narrows(1) => (Vmovnt, kept, taken),
                    _ => narrows(0).then_some((Vmovnb, kept, taken))?,
                };
                Some(Plan::new(
                    name,
                    Data::sized('i', 2 * bits),
                    &[Part::updated(kept), Part::vector(taken)],
                ))
            })
    }

    pub(super) fn shuffle(&mut self, node: Node, mask: &[i32]) -> VReg {
        let (mask, sides) = (coarsest(mask), self.dag.operands(node));
        let (count, bits) = (mask.len() as i32, BITS / mask.len() as u32);
        let source = |this: &mut Self, lane: i32| {
            (
                this.register(sides[(lane / count) as usize]),
                (lane % count) as u32,
            )
        };
        let moved = |first: i32| -> Vec<(u32, i32)> {
            let is_moved =
                |&(lane, picked): &(u32, i32)| picked >= 0 && picked != first + lane as i32;
            (0..).zip(mask.iter().copied()).filter(is_moved).collect()
        };
        let first = if moved(count).len() < moved(0).len() {
            count
        } else {
            0
        };
        let (moved, used) = (moved(first), mask.iter().filter(|&&lane| lane >= 0).count());
        if moved.len() > 2 && follows(&mask, |_| moved[0].1) {
            let (vector, lane) = source(self, moved[0].1);
            let value = self.lane_in_core(vector, bits, lane);
            return self.duplicate(value, bits);
        }
        if bits < 32 && moved.len() > MOST_MOVED {
            return self.gather_lanes(sides, &mask);
        }
        let mut result = if moved.len() < used {
            source(self, first).0
        } else {
            self.undefined(Bank::Q)
        };
        let mut rest = &moved[..];
        while let Some(&(lane, picked)) = rest.split_off_first() {
            let (vector, from) = source(self, picked);
            if bits < 32 {
                let value = self.lane_in_core(vector, bits, from);
                result = self.lane_from_core(result, bits, lane, value);
                continue;
            }
            let is_pair =
                lane % 2 == 0 && from % 2 == 0 && rest.first() == Some(&(lane + 1, picked + 1));
            let (bank, data, words) = if is_pair {
                (Bank::D, Data::F64, 2)
            } else {
                (Bank::S, Data::F32, 1)
            };
            let from = Given::Read(within(vector, bank, from / words));
            result = self.update(
                Opcode::typed(Vmov, data),
                within(result, bank, lane / words),
                &[from],
            );
            rest = &rest[usize::from(is_pair)..];
        }
        result
    }

    fn gather_lanes(&mut self, sides: &[Node], mask: &[i32]) -> VReg {
        let (count, bits) = (mask.len() as i32, BITS / mask.len() as u32);
        let offset = |&lane: &i32| (lane.max(0) % count) as u64 * u64::from(bits / 8);
        let offsets = self.vector_constant(&mask.iter().map(offset).collect::<Vec<u64>>());
        let [left, right] = [0, 1].map(|side| {
            mask.iter()
                .any(|lane| lane.div_euclid(count) == side)
                .then(|| {
                    let source = self.register(sides[side as usize]);
                    self.gather_from(source, offsets, bits)
                })
        });
        let Some((left, right)) = left.zip(right) else {
            return left.or(right).expect("some lanes are moved");
        };
        let from_left = (0..16).filter(|byte| mask[byte * mask.len() / 16] < count);
        let predicate = self.predicate_with(from_left.fold(0, |bits, byte| bits | 1 << byte));
        self.blend(predicate, left, right)
    }

    fn gather_from(&mut self, source: VReg, offsets: VReg, bits: u32) -> VReg {
        let (base, result) = (self.set_aside(source), self.fresh_in(Bank::Q));
        let opcode = Opcode::typed(access_name(false, bits), Data::sized('b', bits));
        let (mut plain, mut operands) =
            describe(opcode, &[Given::Write(result), read(base), vector(offsets)]);
        if let [_, Arg::Register(base), Arg::Register(offsets), ..] = plain.inst.args {
            plain.inst.args[1..3].copy_from_slice(&[Arg::Indexed(base, offsets, 0), Arg::None]);
        }
        operands[2] = Operand::reg_use_at_end(offsets);
        self.emit(Selected::Plain(plain), &operands);
        result.register
    }
}
