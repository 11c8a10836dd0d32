//! Building vectors from scalars, and taking scalars out of them.

use rcc_codegen::dag::{Kind, Node};
use regalloc2::VReg;

use crate::inst::{Address, Shape};
use crate::lower::Lower;
use crate::lower::operands::{Arg, Read, number};
use crate::table::Op::*;

impl Lower<'_, '_> {
    /// The vector register and the lane in which a scalar is, unless it is in a general register.
    fn lane_holding(&self, scalar: Node) -> Option<(Node, u32)> {
        match self.dag.kind(scalar) {
            Kind::ExtractLane(lane) => Some((self.dag.operand(scalar, 0), lane)),
            _ => self.dag.ty(scalar).is_float().then_some((scalar, 0)),
        }
    }

    /// The vector register and the lane whose value is in every lane of the node.
    pub(in crate::lower) fn repeated_lane(&self, node: Node) -> Option<(Node, u32)> {
        let Kind::Shuffle(mask) = self.dag.kind(node) else {
            return self.lane_holding(
                self.dag
                    .splatted(node)
                    .filter(|_| !self.dag.is_constant_vector(node))?,
            );
        };
        let mut picked = self.dag.mask(mask).iter().filter(|&&lane| lane >= 0);
        let (&first, count) = (picked.next()?, self.dag.ty(node).lanes());
        let source = self.dag.operand(node, (first as u32 / count) as usize);
        picked
            .all(|&lane| lane == first)
            .then_some((source, first as u32 % count))
    }

    fn lane_bits(&self, lane: Node) -> Option<u64> {
        match self.dag.kind(lane) {
            Kind::Int(bits) | Kind::Float(bits) => Some(bits),
            _ => None,
        }
    }

    pub(in crate::lower) fn build_vector(&mut self, node: Node) -> VReg {
        let (ty, lanes) = (self.dag.ty(node), self.dag.operands(node));
        let is_constant = self.dag.is_constant_vector(node);
        if let Some(scalar) = self.dag.splatted(node).filter(|_| !is_constant) {
            return self.repeat(scalar, Shape::of(ty));
        }
        // The other lanes copy a constant one, which may make a pattern of the whole.
        let filler = lanes.iter().find_map(|&lane| self.lane_bits(lane));
        let (mut vector, done) = match (filler, self.lane_holding(lanes[0])) {
            (Some(filler), _) => {
                let bits = lanes
                    .iter()
                    .rev()
                    .map(|&lane| self.lane_bits(lane).unwrap_or(filler));
                let value = bits.fold(0, |value, lane| {
                    value << ty.scalar_bits() | u128::from(lane)
                });
                (self.vector_constant(value, ty.bits()), 0)
            }
            (_, Some((holder, 0))) => (self.source(holder), 1),
            (_, None) if self.dag.kind(lanes[0]) != Kind::Undef => {
                let first = self.input(lanes[0]);
                (self.vector_with(first, ty.scalar_bits()), 1)
            }
            _ => (self.undefined(ty), 0),
        };
        for (index, &lane) in (0..).zip(lanes).skip(done) {
            if self.lane_bits(lane).is_none() && self.dag.kind(lane) != Kind::Undef {
                vector = self.insert_lane(vector, index, lane);
            }
        }
        vector
    }

    fn repeat(&mut self, scalar: Node, shape: Shape) -> VReg {
        if self.can_fold_load(scalar) {
            let address = Address::at(self.first_operand(scalar), 0);
            return self.define(Ld1r, shape, &[Arg::Memory(address), Arg::Ordered]);
        }
        match self.lane_holding(scalar) {
            Some((holder, lane)) => {
                let holder = self.input(holder);
                self.define(Dup_lane, shape, &[holder, number(lane)])
            }
            None => {
                let scalar = self.input(scalar);
                self.define(Dup, shape, &[scalar])
            }
        }
    }

    pub(super) fn insert_lane(&mut self, vector: VReg, lane: u32, value: Node) -> VReg {
        let shape = Shape::scalar(self.dag.ty(value).bits());
        match self.lane_holding(value) {
            Some((holder, source)) => {
                let holder = self.input(holder);
                self.update(
                    Mov_lane,
                    shape,
                    vector,
                    &[number(lane), holder, number(source)],
                )
            }
            None => {
                let value = self.input_or_zero(value);
                self.update(Mov_in, shape, vector, &[number(lane), value])
            }
        }
    }

    pub(super) fn extract_lane(&mut self, node: Node, lane: u32) -> VReg {
        let vector = self.source(self.dag.operand(node, 0));
        self.take_lane(vector, lane, self.dag.ty(node))
    }

    /// An integer comes with zeros above it.
    pub(super) fn take_lane(&mut self, vector: VReg, lane: u32, ty: rcc_ir::Type) -> VReg {
        let (shape, args) = (Shape::scalar(ty.bits()), [Read(vector), number(lane)]);
        let result = match (ty.is_int(), ty.bits(), lane) {
            (false, _, 0) => return vector,
            (false, ..) => return self.define(Mov_scalar, shape, &args),
            (_, 64, 0) => self.define(Fmov_to_x, shape, &args[..1]),
            (_, 32, 0) => self.define(Fmov_to_w, shape, &args[..1]),
            (_, 64, _) => self.define(Umov_x, shape, &args),
            _ => self.define(Umov, shape, &args),
        };
        self.machine.limit_width(result, ty.bits());
        result
    }
}
