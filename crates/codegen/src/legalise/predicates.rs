//! Vectors of `i1`, as integers of one bit a lane, and what a target with registers for them may
//! leave to expansion.
//!
//! Such a target must select comparisons into predicates, selects by them, and `and`, `or` and
//! `xor` on them. Everything else can be said in those, so nothing here knows the registers' layout.

use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, IntPredicate, Intrinsic, Type};

use crate::dag::{Dag, Kind, Node, Nodes};

/// The type of [`Kind::SignBits`] for a vector of this type.
fn bits_type(ty: Type) -> Type {
    Type::int(ty.lanes().max(32))
}

impl Dag<'_> {
    /// The integers in which to compute a mask of `lanes` lanes, when nothing else decides.
    fn natural_lanes(&self, lanes: u32) -> Type {
        let widest = self
            .vector_for(Type::I32, Type::MAX_LANES)
            .map_or(0, Type::bits);
        Type::int((widest / lanes.next_power_of_two()).clamp(8, 32)).vector(lanes)
    }

    pub(super) fn sign_bits(&mut self, vector: Node) -> Node {
        self.node(Kind::SignBits, bits_type(self.ty(vector)), &[vector])
    }

    /// The legal predicate with the low bits of `bits`.
    fn predicate_from(&mut self, bits: Node, ty: Type) -> Node {
        let bits = self.resize_with(Kind::Widen, bits, bits_type(ty));
        self.node(Kind::MaskFromBits, ty, &[bits])
    }

    /// The vector of `i1` that has the bits of `integer`, if vector registers can help.
    pub(super) fn integer_to_mask(&mut self, integer: Node, ty: Type) -> Option<Node> {
        if self.is_predicate(ty) {
            return Some(
                self.piecewise(ty, self.chunk_lanes(ty), |dag, first, piece| {
                    let bits = dag.binary_int(LShr, integer, first);
                    dag.predicate_from(bits, piece)
                }),
            );
        }
        (self.is_mask(ty) && ty.lanes() <= 64).then(|| self.spread_bits(integer, ty.lanes()))
    }

    /// Gives each lane the part of `integer` that has its bit, and tests that.
    fn spread_bits(&mut self, integer: Node, lanes: u32) -> Node {
        let natural = self.natural_lanes(lanes);
        let copies = if natural.scalar_bits() >= lanes {
            let lane = self.resize_with(Kind::Widen, integer, natural.scalar());
            self.splat(natural, lane)
        } else {
            let whole =
                self.resize_with(Kind::Widen, integer, Type::int(lanes.next_power_of_two()));
            let bytes = self.bitcast(whole, Type::I8.vector(lanes.next_power_of_two() / 8));
            self.shuffle(bytes, bytes, (0..lanes as i32).map(|lane| lane / 8))
        };
        let ty = self.ty(copies);
        let own = self.int_lanes(ty, |lane| 1 << (lane % ty.scalar_bits()));
        let tested = self.binary(And, copies, own);
        self.icmp(IntPredicate::Eq, tested, own)
    }

    pub(super) fn active_lanes(&mut self, ty: Type, first: Node, count: Node) -> Node {
        let mut lanes = self.natural_lanes(ty.lanes());
        if ty.lanes() > i8::MAX as u32 {
            lanes = lanes.with_scalar(Type::I16);
        }
        let remaining = self.intrinsic(Intrinsic::USubSat, &[count, first]);
        let remaining = self.resize(remaining, Type::int(self.ty(count).bits().max(32)), false);
        let all = self.int(self.ty(remaining), ty.lanes().into());
        let active = self.intrinsic(Intrinsic::UMin, &[remaining, all]);
        let active = self.resize(active, lanes.scalar(), false);
        let (active, numbers) = (self.splat(lanes, active), self.int_lanes(lanes, i64::from));
        self.icmp(IntPredicate::Sgt, active, numbers)
    }

    /// An operation on vectors of `i1` that is a bitwise one in disguise.
    pub(super) fn as_bitwise(&mut self, kind: Kind, operands: &[Node]) -> Option<Node> {
        let (&[left, right], true) = (operands, self.is_mask(self.ty(operands[0]))) else {
            return None;
        };
        Some(match kind {
            Kind::Binary(Add | Sub) | Kind::ICmp(IntPredicate::Ne) => self.binary(Xor, left, right),
            Kind::Binary(Mul) => self.binary(And, left, right),
            Kind::ICmp(IntPredicate::Eq) => {
                let differs = self.binary(Xor, left, right);
                self.not(differs)
            }
            _ => return None,
        })
    }

    /// Expands an operation whose result or first operand is a legal predicate.
    pub(super) fn expand_predicate(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        let (first, from) = (operands[0], self.ty(operands[0]));
        Some(match kind {
            Kind::Cast(CastOp::Bitcast) => self.legalise_bitcast(first, ty),
            Kind::MaskFromBits => self.spread_bits(first, ty.lanes()),
            Kind::SignBits => {
                let wide = self.resize(first, self.natural_lanes(from.lanes()), true);
                let lanes: Nodes = (0..from.lanes())
                    .map(|lane| self.lane(wide, lane))
                    .collect();
                self.collect_low_bits(&lanes, ty)
            }
            Kind::BuildVector => {
                let bits = match operands.iter().all(|&lane| lane == first) {
                    true => self.resize(first, bits_type(ty), true),
                    false => self.collect_low_bits(operands, bits_type(ty)),
                };
                self.predicate_from(bits, ty)
            }
            Kind::ExtractLane(lane) | Kind::Subvector(lane) => {
                let bits = self.sign_bits(first);
                let lowered = self.binary_int(LShr, bits, lane);
                match ty.is_vector() {
                    true => self.predicate_from(lowered, ty),
                    false => self.cast(CastOp::Trunc, lowered, ty),
                }
            }
            Kind::Concat => {
                let [low, high] = [first, operands[1]].map(|half| {
                    let bits = self.sign_bits(half);
                    self.resize(bits, bits_type(ty), false)
                });
                let raised = self.binary_int(Shl, high, from.lanes());
                let bits = self.binary(Or, low, raised);
                self.predicate_from(bits, ty)
            }
            Kind::InsertLane(lane) => {
                let chosen = self.int_lanes(ty, |index| (index == lane).into());
                let new = self.splat(ty, operands[1]);
                self.blend_bits(chosen, new, first)
            }
            Kind::Shuffle(mask) if from == ty => {
                let (mask, wide) = (self.mask(mask).to_vec(), self.natural_lanes(ty.lanes()));
                let [left, right] = [first, operands[1]].map(|side| self.resize(side, wide, true));
                let moved = self.shuffle(left, right, mask);
                self.icmp_int(IntPredicate::Slt, moved, 0)
            }
            Kind::Select if ty.scalar() == Type::I1 => {
                let mask = if from.is_vector() {
                    first
                } else {
                    self.splat(ty, first)
                };
                self.blend_bits(mask, operands[1], operands[2])
            }
            Kind::Binary(_) | Kind::ICmp(_) | Kind::Intrinsic(_) | Kind::Overflow { .. }
                if self.is_predicate(from) && ty.is_vector() =>
            {
                self.as_bitwise(kind, operands)
                    .unwrap_or_else(|| self.unroll(kind, ty, operands))
            }
            _ => return None,
        })
    }

    /// The integer whose bit number `i` is the lowest of `lanes[i]`.
    fn collect_low_bits(&mut self, lanes: &[Node], ty: Type) -> Node {
        let mut bits = self.int(ty, 0);
        for (index, &lane) in (0u32..).zip(lanes) {
            let wide = self.resize(lane, ty, false);
            let bit = self.binary_int(And, wide, 1);
            let placed = self.binary_int(Shl, bit, index);
            bits = self.binary(Or, bits, placed);
        }
        bits
    }
}
