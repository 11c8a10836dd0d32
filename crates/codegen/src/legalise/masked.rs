//! Loads and stores of chosen lanes: in the pieces that the target offers, else lane by lane.
//!
//! No branch is needed for that. A lane that is off is given the address of a stack slot in place
//! of its own, so it neither faults nor changes what the program can see.

use rcc_ir::BinaryOp::*;
use rcc_ir::{Error, IntPredicate, Intrinsic, Type};

use crate::dag::{Dag, Kind, LaneAccess, Layout, Node, Nodes, int_like};

/// The operands of a [`Kind::LoadLanes`] or [`Kind::StoreLanes`], and what it does.
#[derive(Clone, Copy)]
pub(super) struct Request {
    access: LaneAccess,
    is_store: bool,
    /// The vector that is loaded or stored.
    ty: Type,
    address: Node,
    /// These three are `NONE` where the layout has none.
    data: Node,
    mask: Node,
    index: Node,
}

impl Request {
    pub(super) fn new(dag: &Dag, access: LaneAccess, ty: Type, operands: &[Node]) -> Self {
        let [address, data, mask, index] =
            std::array::from_fn(|at| operands.get(at).copied().unwrap_or_default());
        let is_store = ty == Type::VOID;
        let ty = if is_store { dag.ty(data) } else { ty };
        Request {
            access,
            is_store,
            ty,
            address,
            data,
            mask,
            index,
        }
    }

    fn kind(&self) -> Kind {
        match self.is_store {
            true => Kind::StoreLanes(self.access),
            false => Kind::LoadLanes(self.access),
        }
    }

    fn element_size(&self) -> u32 {
        u32::from(self.access.bits) / 8
    }
}

impl Dag<'_> {
    pub(super) fn legalise_lane_access(&mut self, request: Request) -> Node {
        let Request {
            access,
            ty,
            address,
            data,
            mask,
            ..
        } = request;
        let is_all_on = (0..ty.lanes()).all(|lane| self.known_mask_lane(mask, lane) == Some(true));
        match access.layout {
            Layout::Masked | Layout::Packed if is_all_on && request.is_store => {
                self.store(data, address, access.memory)
            }
            Layout::Masked | Layout::Packed if is_all_on => self.load(ty, address, access.memory),
            _ => self
                .access_in_pieces(request)
                .unwrap_or_else(|| self.access_by_lanes(request)),
        }
    }

    fn known_mask_lane(&mut self, mask: Node, lane: u32) -> Option<bool> {
        let lane = self.lane(mask, lane);
        self.as_int(lane).map(|is_on| is_on != 0)
    }

    /// `None` if the target does not offer the access.
    pub(super) fn access_in_pieces(&mut self, request: Request) -> Option<Node> {
        if let Some(wide) = self.container(request.ty) {
            return self.access_in_container(request, wide);
        }
        let (mut request, lanes) = self.offered_access(request)?;
        let ty = request.ty;
        if request.access.layout == Layout::Whole && !ty.lanes().is_multiple_of(lanes) {
            return None;
        }
        if !request.is_store {
            return Some(self.piecewise(ty, lanes, |dag, first, _| {
                dag.access_piece(&mut request, first, lanes)
            }));
        }
        for first in (0..ty.lanes()).step_by(lanes as usize) {
            self.access_piece(&mut request, first, lanes);
        }
        Some(self.undef(Type::VOID))
    }

    fn access_in_container(&mut self, request: Request, ty: Type) -> Option<Node> {
        let data = match request.data.get() {
            None => Node::NONE,
            Some(data) if request.is_store => self.member(data, 0),
            // Every lane of the result is an extension, also one that is off.
            Some(data) if self.is_undefined(data) => self.int(ty, 0),
            Some(data) => self.resize(data, ty, request.access.signed),
        };
        let result = self.access_in_pieces(Request {
            ty,
            data,
            ..request
        })?;
        Some(match request.is_store {
            true => result,
            false => self.bundle(request.ty, &[result]),
        })
    }

    /// The request with the narrowest indexes that the target takes, and its lanes at a time.
    fn offered_access(&mut self, mut request: Request) -> Option<(Request, u32)> {
        let ty = request.ty;
        let Layout::Indexed { shift, signed } = request.access.layout else {
            return Some((request, self.offered_lanes(request.kind(), ty, ty)?));
        };
        let (own, pointer) = (self.ty(request.index).scalar(), self.pointer);
        // Indexes that are extended with zeros, or as wide as addresses, pass as signed too.
        for (element, kept, as_signed) in [
            (own, shift, signed || own == pointer),
            (Type::I32, shift, signed || own != Type::I32),
            (pointer, shift, true),
            (int_like(ty.scalar()), shift, signed),
            (pointer, 0, true),
        ] {
            request.access.layout = Layout::Indexed {
                shift: kept,
                signed: as_signed,
            };
            let indexes = ty.with_scalar(element);
            if element.bits() >= own.bits()
                && let Some(lanes) = self.offered_lanes(request.kind(), ty, indexes)
            {
                let wide = self.resize(request.index, indexes, signed);
                request.index = self.binary_int(Shl, wide, shift - kept);
                return Some((request, lanes));
            }
        }
        None
    }

    /// Accesses `lanes` lanes from `first` on, and moves the request's address past them.
    fn access_piece(&mut self, request: &mut Request, first: u32, lanes: u32) -> Node {
        let (kind, piece) = (request.kind(), self.piece_type(request.ty, lanes));
        let mut operands = Nodes::from_slice(&[request.address]);
        operands.extend(
            request
                .data
                .get()
                .map(|data| self.piece(data, first, lanes)),
        );
        operands.extend(
            request
                .mask
                .get()
                .map(|mask| self.mask_piece(mask, piece, first, lanes)),
        );
        operands.extend(
            request
                .index
                .get()
                .map(|index| self.piece(index, first, lanes)),
        );
        let result = self.intern(
            kind,
            if request.is_store { Type::VOID } else { piece },
            &operands,
        );
        let size = request.element_size();
        let (count, granule) = match request.access.layout {
            Layout::Indexed { .. } => return result,
            Layout::Packed => {
                let bits = self.sign_bits(operands[2]);
                let count = self.intrinsic(Intrinsic::Ctpop, &[bits]);
                (self.resize(count, self.pointer, false), size)
            }
            _ => (self.int(self.pointer, lanes.into()), lanes * size),
        };
        let step = self.binary_int(Mul, count, size);
        request.address = self.binary(Add, request.address, step);
        request.access.memory = request.access.memory.at_offset(granule.into());
        result
    }

    /// The legal mask for a `piece` of the data, with its spare lanes off.
    fn mask_piece(&mut self, mask: Node, piece: Type, first: u32, lanes: u32) -> Node {
        let ty = self.ty(mask);
        let part = if self.is_predicate(ty) {
            let own = self.piece(mask, first, lanes);
            self.piece(own, 0, piece.lanes())
        } else {
            let wide = self.resize(mask, ty.with_scalar(int_like(piece.scalar())), true);
            self.piece(wide, first, lanes)
        };
        self.clear_lanes_from(part, lanes.min(ty.lanes() - first))
    }

    fn access_by_lanes(&mut self, request: Request) -> Node {
        let Request {
            access,
            ty,
            data,
            mask,
            ..
        } = request;
        if access.memory.address_space != 0 {
            let error = Error::unsupported(format_args!(
                "a masked access to {ty} in another address space"
            ));
            return self.fail(if request.is_store { Type::VOID } else { ty }, error);
        }
        let size = request.element_size();
        let (idle, _) = self.temporary(size.into());
        let memory = access.memory.at_offset(size.into());
        let (mut cursor, mut loaded) = (request.address, Nodes::new());
        for lane in 0..ty.lanes() {
            let is_on = self.mask_lane(mask, lane);
            let own = self.lane_address(&request, &mut cursor, lane, is_on);
            let address = self.select(is_on, own, idle);
            match (self.as_int(is_on), request.is_store) {
                (Some(0), _) => loaded.push(self.undef(ty.scalar())),
                (_, false) => loaded.push(self.load(ty.scalar(), address, memory)),
                (_, true) => {
                    let value = self.lane(data, lane);
                    self.store(value, address, memory);
                }
            }
        }
        if request.is_store {
            return self.undef(Type::VOID);
        }
        let loaded = self.node(Kind::BuildVector, ty, &loaded);
        match self.is_undefined(data) {
            true => loaded,
            false => self.select(mask, loaded, data),
        }
    }

    pub(super) fn is_undefined(&mut self, vector: Node) -> bool {
        self.members(vector)
            .iter()
            .all(|&member| self.kind(member) == Kind::Undef)
    }

    /// Testing the bits of one integer is cheaper than taking each lane out of its register.
    fn mask_lane(&mut self, mask: Node, lane: u32) -> Node {
        let ty = self.ty(mask);
        if !self.is_mask(ty)
            || ty.lanes() > self.pointer.bits()
            || !self.optimise
            || self.known_mask_lane(mask, lane).is_some()
        {
            return self.lane(mask, lane);
        }
        let bits = self.bitcast(mask, Type::int(ty.lanes()));
        let bits = self.resize_with(
            Kind::Widen,
            bits,
            Type::int(ty.lanes().next_multiple_of(32)),
        );
        let bit = self.binary_int(And, bits, 1i64 << lane);
        self.icmp_int(IntPredicate::Ne, bit, 0)
    }

    /// `cursor` is where the next packed element lies.
    fn lane_address(
        &mut self,
        request: &Request,
        cursor: &mut Node,
        lane: u32,
        is_on: Node,
    ) -> Node {
        let size = request.element_size();
        match request.access.layout {
            Layout::Indexed { shift, signed } => {
                let index = self.lane(request.index, lane);
                let index = self.resize(index, self.pointer, signed);
                let offset = self.binary_int(Shl, index, shift);
                self.binary(Add, request.address, offset)
            }
            Layout::Packed => {
                let count = self.resize(is_on, self.pointer, false);
                let step = self.binary_int(Mul, count, size);
                let next = self.binary(Add, *cursor, step);
                std::mem::replace(cursor, next)
            }
            _ => self.offset(request.address, (lane * size).into()),
        }
    }
}
