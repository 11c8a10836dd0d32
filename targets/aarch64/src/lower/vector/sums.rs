//! Reductions of a vector to a scalar.

use rcc_codegen::dag::Node;
use rcc_ir::{Intrinsic, Type};
use regalloc2::VReg;

use crate::inst::Shape;
use crate::lower::Lower;
use crate::lower::operands::{Number, Read};
use crate::table::Op::*;

impl Lower<'_, '_> {
    pub(super) fn reduce(&mut self, node: Node, intrinsic: Intrinsic) -> VReg {
        let ([vector], shape, ty) = (
            self.inputs(node),
            Shape::of(self.dag.source_type(node)),
            self.dag.ty(node),
        );
        // For four lanes or more, and for two.
        let [across, paired] = match intrinsic {
            Intrinsic::ReduceAdd if shape == Shape::D2 => [Addv, Addp_across],
            Intrinsic::ReduceAdd => [Addv, Addp],
            Intrinsic::ReduceSMin => [Sminv, Sminp],
            Intrinsic::ReduceSMax => [Smaxv, Smaxp],
            Intrinsic::ReduceUMin => [Uminv, Uminp],
            Intrinsic::ReduceUMax => [Umaxv, Umaxp],
            Intrinsic::ReduceFMin => [Fminnmv, Fminnmp_across],
            Intrinsic::ReduceFMax => [Fmaxnmv, Fmaxnmp_across],
            Intrinsic::ReduceFMinimum => [Fminv, Fminp_across],
            Intrinsic::ReduceFMaximum => [Fmaxv, Fmaxp_across],
            Intrinsic::ReduceFAdd if shape == Shape::S4 => {
                let pairs = self.define(Faddp, shape, &[vector, vector]);
                return self.define(Faddp_across, Shape::S2, &[Read(pairs)]);
            }
            _ => [Faddp_across; 2],
        };
        let total = match shape {
            Shape::S2 if ty.is_int() => self.define(paired, shape, &[vector, vector]),
            Shape::S2 | Shape::D2 => self.define(paired, shape, &[vector]),
            _ => self.define(across, shape, &[vector]),
        };
        self.take_lane(total, 0, ty)
    }

    /// Twice the width of a lane holds any sum of them.
    pub(super) fn sum_lanes(&mut self, node: Node, signed: bool) -> VReg {
        let ([vector], shape) = (self.inputs(node), Shape::of(self.dag.source_type(node)));
        let ops = if shape == Shape::S2 {
            [Uaddlp, Saddlp]
        } else {
            [Uaddlv, Saddlv]
        };
        let (total, bits) = (
            self.define(ops[usize::from(signed)], shape, &[vector]),
            2 * shape.lane_bits(),
        );
        match signed && bits < 64 {
            true => self.define(Smov_x, Shape::scalar(bits), &[Read(total), Number(0)]),
            false => self.take_lane(total, 0, Type::int(bits)),
        }
    }
}
