//! Vector operations. A mask has lanes as wide as what was compared, each all ones or zero.

mod arithmetic;
mod lane_sizes;
mod lanes;
mod masks;
mod shuffles;
mod sums;

use rcc_codegen::dag::{Kind, Node};
use regalloc2::VReg;

use super::Lower;
use crate::inst::Shape;

impl Lower<'_, '_> {
    /// The result or the first operand is a vector.
    pub(super) fn vector(&mut self, node: Node) -> VReg {
        let (ty, from) = (self.dag.ty(node), self.dag.source_type(node));
        match self.dag.kind(node) {
            Kind::BuildVector => self.build_vector(node),
            Kind::ExtractLane(lane) => self.extract_lane(node, lane),
            Kind::InsertLane(lane) => {
                let (vector, value) = self.dag.pair(node);
                let old = self.source(vector);
                self.insert_lane(old, lane, value)
            }
            Kind::Subvector(first) => self.subvector(node, first),
            Kind::Concat => self.concat(self.dag.pair(node)),
            Kind::Shuffle(mask) => self.shuffle(node, mask),
            Kind::LoadLanes(access) => self.load_lanes(node, access),
            Kind::Convert(op) => self.convert_lanes(node, op),
            Kind::Narrow(clamp) => self.narrow(node, clamp),
            Kind::SumLanes { signed } => self.sum_lanes(node, signed),
            Kind::Intrinsic(intrinsic) if !ty.is_vector() => self.reduce(node, intrinsic),
            Kind::ICmp(predicate) => self.compare_lanes(node, predicate),
            Kind::FCmp(predicate) => self.compare_float_lanes(node, predicate),
            Kind::Select => self.blend(node),
            _ if ty.has_floats() || from.has_floats() => self.float(node),
            _ => self.integer_lanes(node, Shape::of(ty)),
        }
    }
}
