//! Finds the groups of vector operations that a target may offer as one.
//!
//! They are matched on the block as it was built, with the IR's own types, while it is being made
//! again. So an *old* node is only looked at, and its *new* twin is what the result is made from.

use rcc_ir::BinaryOp::*;
use rcc_ir::{CastOp, Intrinsic, Type, low_mask};
use smallvec::SmallVec;

use super::masked::Request;
use crate::dag::{Clamp, Dag, Kind, LaneAccess, Layout, Node, Nodes};

const TRUNC: Kind = Kind::Cast(CastOp::Trunc);
const ZEXT: Kind = Kind::Cast(CastOp::ZExt);
const SEXT: Kind = Kind::Cast(CastOp::SExt);

pub(crate) struct Idioms<'m, 'a> {
    pub dag: &'m mut Dag<'a>,
    /// The new node for each old one so far.
    pub remade: &'m [Node],
    /// The old node that is being made again.
    pub root: Node,
}

impl Idioms<'_, '_> {
    /// The root's first operand is a vector.
    pub(crate) fn find(&mut self) -> Option<Node> {
        let (dag, root) = (&*self.dag, self.root);
        let (kind, ty, first) = (dag.kind(root), dag.ty(root), dag.operand(root, 0));
        let (from, address) = (dag.ty(first), dag.operands(root).get(1).copied());
        if let Some(access) = self.reinterpreted_access(first) {
            return Some(access);
        }
        has_usual_lanes(from).then_some(())?;
        match kind {
            ZEXT | SEXT => self.extending_load(first, ty, kind == SEXT),
            Kind::Store(memory) if memory.access.is_plain() => {
                let access = LaneAccess::new(memory, Layout::Whole, from);
                self.truncating_store(access, &[address?, first])
            }
            TRUNC if self.dag.is_packed(ty) => self
                .average(first, ty)
                .or_else(|| self.truncated_shuffle(first, ty))
                .or_else(|| self.high_product(first, ty))
                .or_else(|| self.clamped(first, ty)),
            Kind::Binary(Mul) => self.product_of_halves(ty),
            Kind::Binary(Add) => self.sum_of_pairs(ty),
            Kind::Intrinsic(Intrinsic::Abs) => {
                let distance = narrower(ty).find_map(|bits| self.distance(root, bits))?;
                Some(self.dag.resize(distance, ty, false))
            }
            Kind::Intrinsic(Intrinsic::ReduceAdd) => self.widening_sum(first, ty),
            _ => None,
        }
    }

    /// A vector that no register holds is loaded or stored as the legal one that it is cast to or from.
    fn reinterpreted_access(&mut self, old: Node) -> Option<Node> {
        const BITCAST: Kind = Kind::Cast(CastOp::Bitcast);
        let (dag, root) = (&*self.dag, self.root);
        let is_usable = |ty: Type| dag.is_packed(ty) && !dag.is_packed(dag.ty(old));
        match (dag.kind(root), dag.kind(old)) {
            (BITCAST, Kind::Load(memory))
                if memory.access.is_plain()
                    && dag.epoch(old) == dag.epoch(root)
                    && is_usable(dag.ty(root)) =>
            {
                let (ty, address) = (dag.ty(root), self.twin(dag.operand(old, 0)));
                Some(self.dag.load(ty, address, memory))
            }
            (Kind::Store(memory), BITCAST) if is_usable(dag.ty(dag.operand(old, 0))) => {
                let [value, address] =
                    [dag.operand(old, 0), dag.operand(root, 1)].map(|old| self.twin(old));
                Some(self.dag.store(value, address, memory))
            }
            _ => None,
        }
    }

    /// Truncates before a shuffle, where that costs nothing.
    fn truncated_shuffle(&mut self, old: Node, ty: Type) -> Option<Node> {
        let Kind::Shuffle(mask) = self.dag.kind(old) else {
            return None;
        };
        let sources = <[Node; 2]>::from(self.dag.pair(old));
        let wide = self.dag.ty(sources[0]);
        let narrow = wide.with_scalar(ty.scalar());
        (self.dag.container(narrow) == Some(wide)).then_some(())?;
        let sources = sources.map(|source| self.dag.resize(self.twin(source), narrow, false));
        Some(self.dag.node(Kind::Shuffle(mask), ty, &sources))
    }

    fn twin(&self, old: Node) -> Node {
        self.remade[rcc_ir::EntityRef::index(old)]
    }

    fn twins(&self, old: &[Node]) -> Nodes {
        old.iter().map(|&old| self.twin(old)).collect()
    }

    /// The other operand, if `old` is a `kind` whose second one is `constant` in every lane.
    fn with_constant(&self, old: Node, kind: Kind, constant: i64) -> Option<Node> {
        let bits = constant as u64 & low_mask(self.dag.ty(old).scalar_bits());
        (self.dag.kind(old) == kind && self.dag.as_splat(self.dag.operand(old, 1)) == Some(bits))
            .then(|| self.dag.operand(old, 0))
    }

    fn shifted_down(&self, old: Node, by: u32) -> Option<Node> {
        [LShr, AShr]
            .into_iter()
            .find_map(|op| self.with_constant(old, Kind::Binary(op), by.into()))
    }

    fn operands_of(&self, old: Node, kind: Kind) -> Option<[Node; 2]> {
        (self.dag.kind(old) == kind).then(|| self.dag.pair(old).into())
    }

    fn extending_load(&mut self, old: Node, ty: Type, signed: bool) -> Option<Node> {
        let access = match self.dag.kind(old) {
            Kind::Load(memory) if memory.access.is_plain() => {
                LaneAccess::new(memory, Layout::Whole, self.dag.ty(old))
            }
            Kind::LoadLanes(access) => access,
            _ => return None,
        };
        let may_move = self.dag.epoch(old) == self.dag.epoch(self.root);
        (may_move && has_usual_lanes(self.dag.ty(old))).then_some(())?;
        let mut operands = self.twins(self.dag.operands(old));
        if let Some(others) = operands.get_mut(1) {
            *others = match self.dag.is_undefined(*others) {
                true => self.dag.undef(ty),
                false => self.dag.resize(*others, ty, signed),
            };
        }
        let request = Request::new(self.dag, LaneAccess { signed, ..access }, ty, &operands);
        self.dag.access_in_pieces(request)
    }

    /// `operands` are those of a [`Kind::StoreLanes`].
    pub(crate) fn truncating_store(
        &mut self,
        access: LaneAccess,
        operands: &[Node],
    ) -> Option<Node> {
        let stored = Some(operands[1]).filter(|&stored| self.dag.kind(stored) == TRUNC)?;
        // A truncation that became part of something better is left alone.
        let (ty, wide) = (self.dag.ty(stored), self.dag.operand(stored, 0));
        let is_better = self.dag.is_packed(ty)
            && (self
                .average(wide, ty)
                .or_else(|| self.high_product(wide, ty))
                .or_else(|| self.truncated_shuffle(wide, ty))
                .is_some()
                || self.clamp_of(wide, ty).is_some_and(|(_, clamp)| {
                    let (kind, from) = (Kind::Narrow(clamp), self.dag.ty(wide));
                    !self.dag.target.widens_lanes()
                        || self.dag.offered_lanes(kind, from, from).is_some()
                }));
        let mut operands = self.twins(operands);
        operands[1] = self.twin(wide);
        let request = Request::new(self.dag, access, Type::VOID, &operands);
        (!is_better).then(|| self.dag.access_in_pieces(request))?
    }

    /// The new node for `old` in wider lanes.
    fn extended(&mut self, old: Node, ty: Type, signed: bool) -> Node {
        let loaded = (self.dag.ty(old) != ty).then(|| self.extending_load(old, ty, signed));
        loaded
            .flatten()
            .unwrap_or_else(|| self.dag.resize(self.twin(old), ty, signed))
    }

    /// The lanes of `bits` bits that `old` is the extension of, if it costs nothing to have them.
    fn narrowed(&mut self, old: Node, bits: u32, signed: bool) -> Option<Node> {
        let (kind, ty) = (
            self.dag.kind(old),
            self.dag.ty(old).with_scalar(Type::int(bits)),
        );
        if !signed && let Some(distance) = self.distance(old, bits) {
            return Some(distance);
        }
        let source = matches!(kind, ZEXT | SEXT).then(|| self.dag.operand(old, 0));
        match source {
            Some(source) if self.dag.ty(source).scalar_bits() > bits => {
                (kind == SEXT || !signed).then(|| self.narrowed(source, bits, signed))?
            }
            _ if !self.dag.fits_in(old, bits, signed) => None,
            Some(source) => Some(self.extended(source, ty, kind == SEXT)),
            None => self
                .dag
                .is_constant_vector(old)
                .then(|| self.dag.resize(self.twin(old), ty, false)),
        }
    }

    /// The optional operation `kind` on both of `old`, in lanes of `bits` bits, signed or not.
    fn on_narrowed(
        &mut self,
        kind: impl Fn(bool) -> Kind,
        old: [Node; 2],
        bits: u32,
    ) -> Option<Node> {
        let ty = self.dag.ty(old[0]).with_scalar(Type::int(bits));
        [false, true].into_iter().find_map(|signed| {
            self.dag.offered_lanes(kind(signed), ty, ty)?;
            let pair = [
                self.narrowed(old[0], bits, signed)?,
                self.narrowed(old[1], bits, signed)?,
            ];
            self.dag.if_offered(kind(signed), ty, &pair)
        })
    }

    /// `abs(a - b)` in lanes of `bits` bits.
    fn distance(&mut self, old: Node, bits: u32) -> Option<Node> {
        let [difference, _] = self.operands_of(old, Kind::Intrinsic(Intrinsic::Abs))?;
        let pair = self.operands_of(difference, Kind::Binary(Sub))?;
        let fits = |signed: bool| {
            pair.iter()
                .all(|&side| self.dag.fits_in(side, bits, signed))
        };
        (bits < self.dag.ty(old).scalar_bits() && (fits(false) || fits(true))).then_some(())?;
        self.on_narrowed(|signed| Kind::AbsDiff { signed }, pair, bits)
    }

    /// `(a + b) >> 1` or `(a + b + 1) >> 1`, truncated to `ty`.
    fn average(&mut self, old: Node, ty: Type) -> Option<Node> {
        let outer = self.operands_of(self.shifted_down(old, 1)?, Kind::Binary(Add))?;
        let mut terms = SmallVec::<[Node; 4]>::new();
        for term in outer {
            match self.operands_of(term, Kind::Binary(Add)) {
                Some(inner) => terms.extend(inner),
                None => terms.push(term),
            }
        }
        let one = terms
            .iter()
            .position(|&term| self.dag.as_splat(term) == Some(1));
        let rounds_up = one.map(|at| terms.remove(at)).is_some();
        let kind = |signed| Kind::Average { signed, rounds_up };
        self.on_narrowed(kind, terms[..].try_into().ok()?, ty.scalar_bits())
    }

    fn high_product(&mut self, old: Node, ty: Type) -> Option<Node> {
        let bits = ty.scalar_bits();
        let factors = self.operands_of(self.shifted_down(old, bits)?, Kind::Binary(Mul))?;
        (self.dag.ty(old).scalar_bits() >= 2 * bits).then_some(())?;
        self.on_narrowed(|signed| Kind::MulHigh { signed }, factors, bits)
    }

    /// The value that `old` clamps to a range of `ty`.
    fn clamp_of(&self, old: Node, ty: Type) -> Option<(Node, Clamp)> {
        let most = low_mask(ty.scalar_bits()) as i64;
        let ranges = [
            (Clamp::Signed, !(most / 2), most / 2),
            (Clamp::Unsigned, 0, most),
        ];
        ranges.into_iter().find_map(|(clamp, least, most)| {
            let raise = |old| self.with_constant(old, Kind::Intrinsic(Intrinsic::SMax), least);
            let lower = |old| self.with_constant(old, Kind::Intrinsic(Intrinsic::SMin), most);
            let unsigned = self
                .with_constant(old, Kind::Intrinsic(Intrinsic::UMin), most)
                .filter(|_| least == 0);
            let value = lower(old)
                .or(unsigned)
                .and_then(raise)
                .or_else(|| raise(old).and_then(lower))?;
            Some((value, clamp))
        })
    }

    /// A truncation that loses nothing, or that follows a clamp.
    fn clamped(&mut self, old: Node, ty: Type) -> Option<Node> {
        if let Some((value, clamp)) = self.clamp_of(old, ty)
            && let Some(narrowed) = self.dag.narrow(self.twin(value), ty, clamp, false)
        {
            return Some(narrowed);
        }
        if self
            .dag
            .offered_lanes(Kind::Convert(CastOp::Trunc), ty, self.dag.ty(old))
            .is_some()
        {
            return None;
        }
        [Clamp::Signed, Clamp::Unsigned]
            .into_iter()
            .find_map(|clamp| {
                self.dag
                    .fits_in(old, ty.scalar_bits(), clamp == Clamp::Signed)
                    .then_some(())?;
                self.dag.narrow(self.twin(old), ty, clamp, true)
            })
    }

    /// A new node with the low half of each lane of `old`, and whether the high halves are zero.
    fn low_halves(&mut self, old: Node) -> (Node, bool) {
        let ty = self.dag.ty(old);
        let half = ty.scalar_bits() / 2;
        if self.dag.kind(old) == SEXT && self.dag.ty(self.dag.operand(old, 0)).scalar_bits() == half
        {
            return (self.extended(self.dag.operand(old, 0), ty, false), true);
        }
        let signed = self
            .shifted_down(old, half)
            .and_then(|raised| self.with_constant(raised, Kind::Binary(Shl), half.into()));
        match signed.or(self.with_constant(old, Kind::Binary(And), low_mask(half) as i64)) {
            Some(source) => (self.twin(source), false),
            None => (self.twin(old), self.dag.fits_in(old, half, false)),
        }
    }

    fn product_of_halves(&mut self, ty: Type) -> Option<Node> {
        let (factors, half) = (
            <[Node; 2]>::from(self.dag.pair(self.root)),
            ty.scalar_bits() / 2,
        );
        let fit = |dag: &Dag, signed: bool| {
            factors
                .iter()
                .all(|&factor| dag.fits_in(factor, half, signed))
        };
        let kinds = [
            (false, Kind::MulHalves { signed: false }),
            (true, Kind::MulHalves { signed: true }),
            (true, Kind::MulAddPairs),
        ];
        let is_usable = |&(signed, kind): &(bool, Kind)| {
            self.dag.offered_lanes(kind, ty, ty).is_some() && fit(self.dag, signed)
        };
        let (_, kind) = kinds.into_iter().find(is_usable)?;
        let [(left, left_is_clear), (mut right, right_is_clear)] =
            factors.map(|factor| self.low_halves(factor));
        if kind == Kind::MulAddPairs && !left_is_clear && !right_is_clear {
            right = self.dag.binary_int(And, right, low_mask(half) as i64);
        }
        self.dag.if_offered(kind, ty, &[left, right])
    }

    /// The vector whose even (0) or odd (1) lanes `old` is.
    fn deinterleaved(&self, old: Node, parity: i32) -> Option<Node> {
        let Kind::Shuffle(mask) = self.dag.kind(old) else {
            return None;
        };
        let (source, mask) = (self.dag.operand(old, 0), self.dag.mask(mask));
        let is_strided = (0..)
            .zip(mask)
            .all(|(lane, &picked)| picked == 2 * lane + parity);
        (is_strided && self.dag.ty(source).lanes() as usize == 2 * mask.len()).then_some(source)
    }

    /// The even lanes of a product of half-width numbers, plus its odd lanes.
    fn sum_of_pairs(&mut self, ty: Type) -> Option<Node> {
        let (left, right) = self.dag.pair(self.root);
        let product = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(even, odd)| {
                self.deinterleaved(even, 0)
                    .filter(|&source| self.deinterleaved(odd, 1) == Some(source))
            })?;
        self.dag.offered_lanes(Kind::MulAddPairs, ty, ty)?;
        let (factors, half) = (
            self.operands_of(product, Kind::Binary(Mul))?,
            ty.scalar_bits() / 2,
        );
        let pair = [
            self.narrowed(factors[0], half, true)?,
            self.narrowed(factors[1], half, true)?,
        ];
        let pair = pair.map(|factor| self.dag.bitcast(factor, ty));
        self.dag.if_offered(Kind::MulAddPairs, ty, &pair)
    }

    /// The mask and the other arm, if `old` is a select whose lanes that are off are zero.
    fn masked(&self, old: Node) -> (Option<Node>, Node) {
        match (self.dag.kind(old), self.dag.operands(old)) {
            (Kind::Select, &[mask, value, zeros]) if self.dag.is_zeros(zeros) => {
                (Some(self.twin(mask)), value)
            }
            _ => (None, old),
        }
    }

    fn keep_lanes(&mut self, mask: Option<Node>, vector: Node) -> Node {
        let zeros = self.dag.int(self.dag.ty(vector), 0);
        mask.map_or(vector, |mask| self.dag.select(mask, vector, zeros))
    }

    /// The sum of extended lanes, or of their products.
    fn widening_sum(&mut self, old: Node, ty: Type) -> Option<Node> {
        let (mask, old) = self.masked(old);
        let mut choices = narrower(ty).flat_map(|bits| [(bits, false), (bits, true)]);
        choices.find_map(|(bits, signed)| {
            let lanes = self.dag.ty(old).with_scalar(Type::int(bits));
            let chunk = self
                .dag
                .is_packed(lanes)
                .then(|| self.dag.member_types(lanes).0)?;
            let (plain, products) = (Kind::SumLanes { signed }, Kind::SumProducts { signed });
            if self.dag.target.offers(plain, ty, chunk)
                && let Some(terms) = self.narrowed(old, bits, signed)
            {
                let terms = self.keep_lanes(mask, terms);
                return Some(self.dag.sum_by_chunks(plain, ty, &[terms]));
            }
            self.dag.target.offers(products, ty, chunk).then_some(())?;
            // A product that is exact may be extended again.
            let is_extended = self.dag.kind(old) == if signed { SEXT } else { ZEXT }
                && self.dag.ty(self.dag.operand(old, 0)).scalar_bits() >= 2 * bits;
            let product = if is_extended {
                self.dag.operand(old, 0)
            } else {
                old
            };
            let factors = self.operands_of(product, Kind::Binary(Mul))?;
            let first = self.narrowed(factors[0], bits, signed)?;
            let pair = [
                self.keep_lanes(mask, first),
                self.narrowed(factors[1], bits, signed)?,
            ];
            Some(self.dag.sum_by_chunks(products, ty, &pair))
        })
    }
}

fn has_usual_lanes(ty: Type) -> bool {
    ty.has_ints() && matches!(ty.scalar_bits(), 8 | 16 | 32 | 64)
}

/// The usual widths of lanes below that of `ty`.
fn narrower(ty: Type) -> impl Iterator<Item = u32> {
    [8, 16, 32]
        .into_iter()
        .filter(move |&bits| bits < ty.scalar_bits())
}
