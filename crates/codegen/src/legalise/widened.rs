//! Short vectors of integers on a target that holds them in wider lanes: see [`Form::Widened`].

use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, Intrinsic, Type, low_mask};

use super::Form;
use super::masked::Request;
use crate::dag::{Dag, Kind, LaneAccess, Layout, Memory, Node, Nodes};

impl Dag<'_> {
    /// The legal vector whose lanes hold those of `ty`, if it is such a one.
    pub(crate) fn container(&self, ty: Type) -> Option<Type> {
        let is_short = ty.is_vector() && ty.has_ints() && matches!(ty.scalar_bits(), 8 | 16 | 32);
        (is_short && self.target.widens_lanes() && !self.is_legal_type(ty)).then_some(())?;
        let holds = |legal: &Type| {
            legal.is_vector()
                && legal.has_ints()
                && legal.lanes() == ty.lanes()
                && legal.bits() > ty.bits()
        };
        self.target.legal_types().iter().copied().find(holds)
    }

    /// `None` unless the operation is on such vectors, and is best done on their containers.
    pub(super) fn legalise_widened(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[Node],
    ) -> Option<Node> {
        use CastOp::*;
        let (first, from) = (operands[0], self.ty(operands[0]));
        let wide = self.container(from).or(self.container(ty))?;
        let result = match kind {
            Kind::Widen | Kind::Cast(Trunc | ZExt | SExt) => {
                return Some(self.resize_widened(kind, first, ty, wide));
            }
            Kind::Shuffle(mask) => return Some(self.shuffle_widened(ty, mask, first, operands[1])),
            Kind::Binary(_) | Kind::ICmp(_) | Kind::MulHigh { .. } | Kind::Cast(_) => {
                return Some(self.promote(kind, ty, operands, wide));
            }
            Kind::Overflow { .. } => return Some(self.expand(kind, ty, operands)),
            Kind::Intrinsic(intrinsic) => {
                return self.widened_intrinsic(intrinsic, ty, operands, wide);
            }
            Kind::BuildVector => {
                let lanes = operands.iter().map(|&lane| self.widen_lane(lane, wide));
                let lanes: Nodes = lanes.collect();
                self.node(kind, wide, &lanes)
            }
            Kind::ExtractLane(lane) => {
                let holder = self.member(first, 0);
                let held = self.lane(holder, lane);
                return Some(self.cast(Trunc, held, ty));
            }
            Kind::InsertLane(lane) => {
                let (holder, value) = (self.member(first, 0), self.widen_lane(operands[1], wide));
                self.with_lane(holder, lane, value)
            }
            Kind::Select => {
                let [if_true, if_false] = [1, 2].map(|index| self.member(operands[index], 0));
                self.select(first, if_true, if_false)
            }
            _ => return None,
        };
        Some(self.bundle(ty, &[result]))
    }

    fn widen_lane(&mut self, lane: Node, wide: Type) -> Node {
        match self.kind(lane) {
            Kind::Undef => self.undef(wide.scalar()),
            _ => self.resize_with(Kind::Widen, lane, wide.scalar()),
        }
    }

    fn widened_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        operands: &[Node],
        wide: Type,
    ) -> Option<Node> {
        use Intrinsic::*;
        let kind = Kind::Intrinsic(intrinsic);
        let spare = wide.scalar_bits().saturating_sub(ty.scalar_bits());
        let (extension, raise) = match intrinsic {
            Ctlz | Cttz | Ctpop | Bswap | BitReverse => {
                return Some(self.promote(kind, ty, operands, wide));
            }
            Fshl | Fshr | SShlSat | UShlSat => return Some(self.expand(kind, ty, operands)),
            SMin | SMax | Abs | ReduceSMin | ReduceSMax => (Kind::Cast(CastOp::SExt), 0),
            UMin | UMax | ReduceUMin | ReduceUMax => (Kind::Cast(CastOp::ZExt), 0),
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor => (Kind::Widen, 0),
            // At the top of its lane, a number saturates where the lane does.
            SAddSat | SSubSat | UAddSat | USubSat => (Kind::Widen, spare),
            _ => return None,
        };
        let mut widened = Nodes::from_slice(operands);
        for operand in &mut widened {
            if self.ty(*operand).is_vector() {
                let extended = self.resize_with(extension, *operand, wide);
                *operand = self.binary_int(Shl, extended, raise);
            }
        }
        let result = self.node(kind, ty.with_scalar(wide.scalar()), &widened);
        let lowered = self.binary_int(LShr, result, raise);
        Some(self.cast(CastOp::Trunc, lowered, ty))
    }

    fn resize_widened(&mut self, kind: Kind, value: Node, ty: Type, wide: Type) -> Node {
        let from = self.ty(value);
        let extension = match kind {
            Kind::Cast(CastOp::Trunc) => Kind::Widen,
            _ => kind,
        };
        let held = match self.form(from) {
            Form::Widened(_) => {
                let held = self.member(value, 0);
                match extension {
                    Kind::Cast(op) => {
                        self.extend_in_lanes(held, from.scalar_bits(), op == CastOp::SExt)
                    }
                    _ => held,
                }
            }
            _ => self.resize_with(extension, value, wide),
        };
        match self.form(ty) {
            Form::Widened(_) => self.bundle(ty, &[held]),
            _ => self.resize_with(extension, held, ty),
        }
    }

    /// Makes each lane the extension of its low `bits` bits.
    fn extend_in_lanes(&mut self, vector: Node, bits: u32, signed: bool) -> Node {
        let ty = self.ty(vector);
        if self.fits_in(vector, bits, signed) {
            return vector;
        }
        if let Kind::LoadLanes(access) = self.kind(vector)
            && u32::from(access.bits) == bits
            && self.is_current(vector)
            && self
                .operands(vector)
                .get(1)
                .is_none_or(|&x| self.is_zeros(x))
        {
            let operands = Nodes::from_slice(self.operands(vector));
            let kind = Kind::LoadLanes(LaneAccess { signed, ..access });
            return self.intern(kind, ty, &operands);
        }
        if !signed {
            return self.binary_int(And, vector, low_mask(bits) as i64);
        }
        let raised = self.binary_int(Shl, vector, ty.scalar_bits() - bits);
        self.binary_int(AShr, raised, ty.scalar_bits() - bits)
    }

    /// A container is a packed vector with gaps, so the shuffle is one of packed vectors.
    fn shuffle_widened(&mut self, ty: Type, mask: u32, left: Node, right: Node) -> Node {
        let spacing = |ty: Type| self.container(ty).map_or(1, |wide| wide.bits() / ty.bits());
        let (from, before, after) = (self.ty(left), spacing(self.ty(left)), spacing(ty));
        let mut spread = vec![-1; (ty.lanes() * after) as usize];
        for (place, &lane) in spread
            .iter_mut()
            .step_by(after as usize)
            .zip(self.mask(mask))
        {
            *place = (lane * before as i32).max(-1);
        }
        let [left, right] = [left, right].map(|side| match before {
            1 => side,
            _ => {
                let held = self.member(side, 0);
                self.bitcast(held, from.vector(from.lanes() * before))
            }
        });
        let packed = self.shuffle(left, right, spread);
        match self.container(ty) {
            Some(wide) => {
                let held = self.bitcast(packed, wide);
                self.bundle(ty, &[held])
            }
            None => packed,
        }
    }

    /// One load that extends, or one store that truncates, of `ty` or of `stored`.
    pub(super) fn access_widened(
        &mut self,
        ty: Type,
        address: Node,
        stored: Option<Node>,
        memory: Memory,
    ) -> Option<Node> {
        self.container(ty).filter(|_| memory.access.is_plain())?;
        let access = LaneAccess::new(memory, Layout::Whole, ty);
        let request = match stored {
            Some(value) => Request::new(self, access, Type::VOID, &[address, value]),
            None => Request::new(self, access, ty, &[address]),
        };
        self.access_in_pieces(request)
    }
}
