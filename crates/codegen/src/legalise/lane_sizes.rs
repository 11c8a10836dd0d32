//! Casts of vectors: those that change the size of the lanes, and the unsigned conversions.

use rcc_ir::BinaryOp::*;
use rcc_ir::CastOp::{self, *};
use rcc_ir::{IntPredicate, Type, WideInt, low_mask};

use super::Form;
use crate::dag::{Clamp, Dag, Kind, Node};

impl Dag<'_> {
    pub(super) fn resize_vector(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        let set = if kind == Kind::Cast(ZExt) { 1 } else { -1 };
        match (self.is_packed(from), self.is_packed(ty)) {
            _ if self.has_constant_members(value) => self.unroll(kind, ty, &[value]),
            (false, true) if self.is_predicate(from) => {
                let [set, clear] = [set, 0].map(|lane| self.int(ty, lane));
                self.select(value, set, clear)
            }
            (false, true) if matches!(self.form(from), Form::Mask(_)) => {
                let wide = self.mask_lanes(value);
                let mask = self.resize_mask(wide, ty);
                self.binary_int(And, mask, set)
            }
            (true, false) if self.is_predicate(ty) => {
                let bit = self.binary_int(And, value, 1);
                self.icmp_int(IntPredicate::Ne, bit, 0)
            }
            (true, false) if matches!(self.form(ty), Form::Mask(_)) => {
                let bit = self.binary_int(And, value, 1);
                let wide = self.negate(bit);
                self.bundle(ty, &[wide])
            }
            (true, true) if 2 * ty.lanes() <= Type::MAX_LANES => {
                self.resize_packed(kind, value, ty)
            }
            _ => self.unroll(kind, ty, &[value]),
        }
    }

    fn has_constant_members(&self, vector: Node) -> bool {
        match self.kind(vector) {
            Kind::Bundle => self
                .operands(vector)
                .iter()
                .all(|&member| self.is_constant_vector(member)),
            _ => self.is_constant_vector(vector),
        }
    }

    fn resize_packed(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let op = if let Kind::Cast(op) = kind { op } else { ZExt };
        self.if_offered(Kind::Convert(op), ty, &[value])
            .or_else(|| (op == Trunc).then(|| self.truncate_by_narrowing(value, ty))?)
            .or_else(|| self.resize_by_steps(op, value, ty))
            .unwrap_or_else(|| self.resize_by_shuffles(kind, value, ty))
    }

    /// Doubles or halves the lanes first, if the target offers just that.
    fn resize_by_steps(&mut self, op: CastOp, value: Node, ty: Type) -> Option<Node> {
        let bits = self.ty(value).scalar_bits();
        let next = ty.with_scalar(Type::int(if op == Trunc { bits / 2 } else { 2 * bits }));
        let step = self.if_offered(Kind::Convert(op), next, &[value])?;
        Some(self.cast(op, step, ty))
    }

    /// Changes the width of lanes that are all ones or zero.
    pub(super) fn resize_mask(&mut self, mask: Node, ty: Type) -> Node {
        let from = self.ty(mask);
        let resized = match from.scalar_bits().cmp(&ty.scalar_bits()) {
            _ if 2 * ty.lanes() > Type::MAX_LANES => None,
            std::cmp::Ordering::Equal => Some(mask),
            _ if self.has_constant_members(mask) => None,
            std::cmp::Ordering::Greater => self.narrow(mask, ty, Clamp::Signed, true),
            std::cmp::Ordering::Less => {
                self.if_offered(Kind::Convert(SExt), ty, &[mask])
                    .or_else(|| {
                        let doubled = self.interleave_into_wider(mask, mask);
                        Some(self.resize_mask(doubled, ty))
                    })
            }
        };
        resized.unwrap_or_else(|| self.resize(mask, ty, true))
    }

    /// Brings the lanes within the range of `ty` first, where narrowing would clamp them.
    fn truncate_by_narrowing(&mut self, value: Node, ty: Type) -> Option<Node> {
        let (from, bits) = (self.ty(value), ty.scalar_bits());
        if let Some(halved) = self.narrow_once(value, Clamp::None) {
            return Some(self.resize(halved, ty, false));
        }
        let masked = self.binary_int(And, value, low_mask(bits) as i64);
        self.narrow(masked, ty, Clamp::Unsigned, true).or_else(|| {
            let raised = self.binary_int(Shl, value, from.scalar_bits() - bits);
            let extended = self.binary_int(AShr, raised, from.scalar_bits() - bits);
            self.narrow(extended, ty, Clamp::Signed, true)
        })
    }

    /// Clamps signed lanes to a range of `ty` and truncates them, by halves, if the target can. The
    /// caller says whether they are known to be `within` that range already.
    pub(super) fn narrow(
        &mut self,
        mut value: Node,
        ty: Type,
        clamp: Clamp,
        within: bool,
    ) -> Option<Node> {
        while self.ty(value) != ty {
            let is_last = self.ty(value).scalar_bits() == 2 * ty.scalar_bits();
            let plain = within
                .then(|| self.narrow_once(value, Clamp::None))
                .flatten();
            value = plain
                .or_else(|| self.narrow_once(value, if is_last { clamp } else { Clamp::Signed }))?;
        }
        Some(value)
    }

    fn narrow_once(&mut self, value: Node, clamp: Clamp) -> Option<Node> {
        let (kind, from) = (Kind::Narrow(clamp), self.ty(value));
        let ty = from.with_scalar(Type::int(from.scalar_bits() / 2));
        let offered = self
            .offered_lanes(kind, from, from)
            .filter(|_| self.is_packed(ty))?;
        let each = offered.min(self.chunk_lanes(ty) / 2);
        Some(self.piecewise(ty, 2 * each, |dag, first, piece| {
            let second = if first + each < from.lanes() {
                first + each
            } else {
                first
            };
            let pair = [first, second].map(|start| dag.piece(value, start, each));
            dag.node(kind, piece, &pair)
        }))
    }

    /// Extends or truncates the lanes of a packed vector, by a factor of two at a time.
    fn resize_by_shuffles(&mut self, kind: Kind, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        let step = match kind {
            Kind::Cast(Trunc) => {
                let halves = self.bitcast(
                    value,
                    Type::int(from.scalar_bits() / 2).vector(2 * from.lanes()),
                );
                self.shuffle(
                    halves,
                    halves,
                    (0..from.lanes() as i32).map(|lane| 2 * lane),
                )
            }
            // With each lane copied over the wider one, one shift does for all the steps.
            Kind::Cast(SExt) if ty.scalar_bits() <= 32 => {
                let copied = self.resize_by_shuffles(Kind::Widen, value, ty);
                return self.binary_int(AShr, copied, ty.scalar_bits() - from.scalar_bits());
            }
            Kind::Cast(SExt) if from.scalar_bits() < 32 => {
                self.resize(value, from.with_scalar(Type::I32), true)
            }
            Kind::Cast(SExt) => {
                let is_negative = self.icmp_int(IntPredicate::Slt, value, 0);
                let upper = self.resize(is_negative, from, true);
                self.interleave_into_wider(value, upper)
            }
            Kind::Cast(_) => {
                let upper = self.int(from, 0);
                self.interleave_into_wider(value, upper)
            }
            _ => {
                let doubled = self.interleave_into_wider(value, value);
                return if self.ty(doubled) == ty {
                    doubled
                } else {
                    self.resize_by_shuffles(kind, doubled, ty)
                };
            }
        };
        self.resize_with(kind, step, ty)
    }

    fn interleave_into_wider(&mut self, lower: Node, upper: Node) -> Node {
        let ty = self.ty(lower);
        let lanes = ty.lanes() as i32;
        let pairs = self.shuffle(
            lower,
            upper,
            (0..lanes).flat_map(|lane| [lane, lane + lanes]),
        );
        self.bitcast(pairs, ty.with_scalar(Type::int(2 * ty.scalar_bits())))
    }

    /// A conversion to or from floats that the target cannot do chunk by chunk.
    pub(super) fn convert_vector(&mut self, op: CastOp, value: Node, ty: Type) -> Node {
        let from = self.ty(value);
        let converted = (from.scalar_bits() != ty.scalar_bits())
            .then(|| self.if_offered(Kind::Convert(op), ty, &[value]));
        converted
            .flatten()
            .or_else(|| self.convert_through_words(op, value, ty))
            .unwrap_or_else(|| self.unroll(Kind::Cast(op), ty, &[value]))
    }

    /// A conversion said in those of signed 32-bit integers, if the target has them.
    fn convert_through_words(&mut self, op: CastOp, value: Node, ty: Type) -> Option<Node> {
        let (from, words) = (self.ty(value), ty.with_scalar(Type::I32));
        let float = if ty.has_floats() { ty } else { from };
        let has_signed = float.scalar() == Type::F32
            || float.scalar() == Type::F64
                && self
                    .offered_lanes(Kind::Convert(SiToFp), float, words)
                    .is_some();
        (self.is_packed(float) && self.is_packed(words) && has_signed).then_some(())?;
        Some(match op {
            SiToFp | UiToFp if from.scalar_bits() < 32 => {
                let wide = self.resize(value, words, op == SiToFp);
                self.cast(SiToFp, wide, ty)
            }
            FpToSi | FpToUi if ty.scalar_bits() < 32 => {
                let wide = self.cast(FpToSi, value, words);
                self.cast(Trunc, wide, ty)
            }
            UiToFp if from == words && float.scalar() == Type::F64 => {
                let centred = self.binary_wide(Xor, value, WideInt::signed_min(32));
                let (converted, centre) =
                    (self.cast(SiToFp, centred, ty), self.power_of_two(ty, 31));
                self.binary(FAdd, converted, centre)
            }
            // Both halves convert and scale exactly, so only the sum rounds.
            UiToFp if from == words => {
                let halves = [
                    self.binary_int(LShr, value, 16),
                    self.binary_int(And, value, 0xffff),
                ];
                let [high, low] = halves.map(|half| self.cast(SiToFp, half, ty));
                let scale = self.power_of_two(ty, 16);
                let scaled = self.binary(FMul, high, scale);
                self.binary(FAdd, scaled, low)
            }
            FpToUi if ty == words => self.float_to_unsigned(value, ty),
            _ => return None,
        })
    }
}
