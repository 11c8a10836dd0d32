//! Operations between lanes of two sizes. Each reads or writes half a register on its narrow side,
//! and has a second variant for the upper half.

use rcc_codegen::dag::{Clamp, Kind, LaneAccess, Node};
use rcc_ir::{BinaryOp, CastOp};
use regalloc2::VReg;

use crate::inst::Shape;
use crate::lower::Lower;
use crate::lower::float::conversion_rows;
use crate::lower::operands::{Arg, Number, Read};
use crate::table::Op::{self, *};

impl Lower<'_, '_> {
    /// The vector whose upper half the node is.
    fn upper_half_of(&self, node: Node) -> Option<Node> {
        matches!(self.dag.kind(node), Kind::Subvector(1..)).then(|| self.dag.operand(node, 0))
    }

    /// The registers of short vectors, and their shape: a whole one if all are upper halves.
    fn halves<const COUNT: usize>(&mut self, nodes: [Node; COUNT]) -> ([Arg; COUNT], Shape) {
        let shape = Shape::of(self.dag.ty(nodes[0]));
        let wholes = nodes.map(|node| self.upper_half_of(node));
        match wholes.iter().all(Option::is_some) {
            true => (
                wholes.map(|whole| self.input(whole.unwrap_or_default())),
                shape.full(),
            ),
            false => (nodes.map(|node| self.input(node)), shape),
        }
    }

    /// What the node extends, and whether with its sign.
    fn lengthened(&self, node: Node) -> Option<(Node, bool)> {
        match self.dag.kind(node) {
            Kind::Convert(op @ (CastOp::ZExt | CastOp::SExt)) => {
                Some((self.dag.operand(node, 0), op == CastOp::SExt))
            }
            _ => None,
        }
    }

    /// The unsigned or signed one of `ops`, if both operands are extended alike.
    pub(super) fn long_operation(
        &mut self,
        ops: [Op; 2],
        total: Option<Node>,
        left: Node,
        right: Node,
    ) -> Option<VReg> {
        let (left, signed) = self.lengthened(left)?;
        let (right, _) = self.lengthened(right).filter(|other| other.1 == signed)?;
        let ((args, shape), op) = (self.halves([left, right]), ops[usize::from(signed)]);
        Some(match total.map(|total| self.source(total)) {
            Some(total) => self.update(op, shape, total, &args),
            None => self.define(op, shape, &args),
        })
    }

    /// Likewise, if the second is extended.
    pub(super) fn wide_operation(
        &mut self,
        ops: [Op; 2],
        wide: Node,
        narrow: Node,
    ) -> Option<VReg> {
        let (narrow, signed) = self.lengthened(narrow)?;
        let (wide, ([narrow], shape)) = (self.input(wide), self.halves([narrow]));
        Some(self.define(ops[usize::from(signed)], shape, &[wide, narrow]))
    }

    pub(super) fn convert_lanes(&mut self, node: Node, op: CastOp) -> VReg {
        let (value, ty) = (self.dag.operand(node, 0), self.dag.ty(node));
        let conversion = conversion_rows(Kind::Cast(op)).map(|rows| rows[2]);
        if ty.bits() == 64 {
            return self.shorten(value, op, conversion, Shape::of(ty));
        }
        let lengthen = match op {
            CastOp::ZExt | CastOp::UiToFp => Uxtl,
            CastOp::SExt | CastOp::SiToFp => Sxtl,
            _ => Fcvtl,
        };
        let (args, shape) = self.halves([value]);
        let long = self.define(lengthen, shape, &args);
        conversion.map_or(long, |op| self.define(op, Shape::of(ty), &[Read(long)]))
    }

    fn shorten(&mut self, value: Node, op: CastOp, conversion: Option<Op>, shape: Shape) -> VReg {
        if let Kind::Binary(BinaryOp::LShr | BinaryOp::AShr) = self.dag.kind(value)
            && let Some(amount) = self.dag.as_splat(self.dag.operand(value, 1))
            && amount <= shape.lane_bits().into()
        {
            let [whole] = self.inputs(value);
            return self.define(Shrn, shape, &[whole, Number(amount as i64)]);
        }
        let long = self.source(value);
        let long = conversion.map_or(long, |op| self.define(op, Shape::D2, &[Read(long)]));
        self.define(
            if op == CastOp::FpTrunc { Fcvtn } else { Xtn },
            shape,
            &[Read(long)],
        )
    }

    pub(super) fn narrow(&mut self, node: Node, clamp: Clamp) -> VReg {
        let ((low, high), shape) = (self.dag.pair(node), Shape::of(self.dag.ty(node)));
        let op = match clamp {
            Clamp::None => Xtn,
            Clamp::Signed => Sqxtn,
            Clamp::Unsigned => Sqxtun,
        };
        if shape.bits() == 64 {
            let whole = self.concat((low, high));
            return self.define(op, shape, &[Read(whole)]);
        }
        let [low, high] = self.inputs(node);
        if clamp == Clamp::None {
            return self.define(Uzp1, shape, &[low, high]);
        }
        let half = self.define(op, Shape::vector(shape.lane_bits(), 64), &[low]);
        self.update(op, shape, half, &[high])
    }

    pub(super) fn subvector(&mut self, node: Node, first: u32) -> VReg {
        let whole = self.source(self.dag.operand(node, 0));
        match first {
            0 => whole,
            _ => self.define(Mov_scalar, Shape::D, &[Read(whole), Number(1)]),
        }
    }

    pub(super) fn concat(&mut self, (low, high): (Node, Node)) -> VReg {
        const TRUNC: Kind = Kind::Convert(CastOp::Trunc);
        let upper = self.upper_half_of(high);
        match (self.dag.kind(low), self.dag.kind(high)) {
            (_, Kind::Undef) => self.source(low),
            (Kind::Subvector(0), _) if upper == Some(self.dag.operand(low, 0)) => {
                self.source(self.dag.operand(low, 0))
            }
            (TRUNC, TRUNC) => {
                let wholes = [low, high].map(|half| self.input(self.dag.operand(half, 0)));
                self.define(Uzp1, Shape::of(self.dag.ty(low)).full(), &wholes)
            }
            _ => {
                let (low, source) = (self.source(low), self.input(upper.unwrap_or(high)));
                self.update(
                    Mov_lane,
                    Shape::D,
                    low,
                    &[Number(1), source, Number(upper.is_some().into())],
                )
            }
        }
    }

    /// Loads a vector of fewer than 64 bits into its container.
    pub(super) fn load_lanes(&mut self, node: Node, access: LaneAccess) -> VReg {
        let (ty, bits) = (self.dag.ty(node), u32::from(access.bits));
        let place = self.address(self.dag.operand(node, 0), bits * ty.lanes() / 8);
        let loaded = self.define(Ldr, Shape::scalar(bits * ty.lanes()), &place);
        (bits.ilog2()..ty.scalar_bits().ilog2()).fold(loaded, |short, log| {
            self.define(
                if access.signed { Sxtl } else { Uxtl },
                Shape::vector(1 << log, 64),
                &[Read(short)],
            )
        })
    }

    pub(in crate::lower) fn store_lanes(&mut self, node: Node, access: LaneAccess) {
        let (address, value) = self.dag.pair(node);
        let (ty, bits, held) = (
            self.dag.ty(value),
            u32::from(access.bits),
            self.source(value),
        );
        let packed = (bits.ilog2()..ty.scalar_bits().ilog2())
            .rev()
            .fold(held, |long, log| {
                self.define(Xtn, Shape::vector(1 << log, 64), &[Read(long)])
            });
        let mut args = self.address(address, bits * ty.lanes() / 8);
        args.insert(0, Read(packed));
        self.op(Str, Shape::scalar(bits * ty.lanes()), &args);
    }
}
