//! Rewrites that apply as a node is made. The optimiser has done the algebra; these clean up after
//! address arithmetic and legalisation, and give selection one form to match.
//!
//! No rule reads poison as a licence, so a scalar has one value for all its users. No rule makes
//! an operation that legalisation would turn back into what it started from.

use rcc_ir::{BinaryOp, CastOp, IntPredicate, Type, low_mask, sign_extend};

use super::{Dag, Kind, Node, Nodes};

/// How far [`Dag::possible_bits`] looks.
const SEARCH_DEPTH: u32 = 4;
/// The longest vector whose lanes are copied for each insertion.
const SHORT_VECTOR: u32 = 16;

impl Dag<'_> {
    #[inline]
    pub(crate) fn combine(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        if ty.is_vector()
            && let Some(simpler) = self.combine_vector(kind, ty, operands)
        {
            return Some(simpler);
        }
        match (kind, operands) {
            (Kind::Binary(op), &[left, right]) if !op.is_float() => {
                self.combine_binary(op, ty, left, right)
            }
            (Kind::Cast(CastOp::Bitcast), &[value]) => self.combine_bitcast(ty, value),
            (Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) | Kind::Widen, &[value]) => {
                self.combine_resize(kind, ty, value)
            }
            (Kind::ICmp(predicate), &[left, right]) if ty == Type::I1 => {
                self.combine_compare(predicate, left, right)
            }
            (Kind::Select, &[condition, if_true, if_false]) => {
                self.combine_select(ty, condition, if_true, if_false)
            }
            (Kind::ExtractLane(lane), &[vector]) => self.known_lane(vector, lane),
            (Kind::InsertLane(lane), &[vector, value]) if ty.lanes() <= SHORT_VECTOR => {
                let lanes = (0..ty.lanes()).map(|index| self.known_lane(vector, index));
                let mut lanes: Nodes = lanes.collect::<Option<_>>()?;
                lanes[lane as usize] = value;
                Some(self.node(Kind::BuildVector, ty, &lanes))
            }
            (Kind::Shuffle(mask), &[left, right]) => self.combine_shuffle(ty, mask, left, right),
            _ => None,
        }
    }

    fn combine_binary(&mut self, op: BinaryOp, ty: Type, left: Node, right: Node) -> Option<Node> {
        use BinaryOp::*;
        let Some(constant) = self.as_splat(right) else {
            return match op {
                _ if op.is_commutative() && self.as_splat(left).is_some() => {
                    Some(self.binary(op, right, left))
                }
                _ if op.is_shift() && self.as_int(left) == Some(0) => Some(left),
                _ => None,
            };
        };
        let bits = ty.scalar_bits();
        let (ones, signed) = (low_mask(bits), sign_extend(constant, bits));
        if let Some(value) = self.as_splat(left) {
            return Some(self.int(ty, fold(op, bits, value, constant)? as i64));
        }
        Some(match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if constant == 0 => left,
            Mul | UDiv | SDiv if constant == 1 => left,
            And | Mul if constant == 0 => self.int(ty, 0),
            Shl | LShr | AShr if constant >= bits.into() => self.int(ty, 0),
            Or if constant == ones => self.int(ty, -1),
            And if self.possible_bits(left) & !constant == 0 => left,
            Sub => self.binary_int(Add, left, signed.wrapping_neg()),
            Add => return self.add_constant(ty, left, signed),
            Mul if constant.is_power_of_two() => self.binary_int(Shl, left, constant.ilog2()),
            Xor if ty == Type::I1 => return self.invert(left),
            _ if op.is_division() && self.optimise && constant != 0 => {
                return self.divide_by_constant(op, left, constant);
            }
            _ => return None,
        })
    }

    fn add_constant(&mut self, ty: Type, value: Node, constant: i64) -> Option<Node> {
        let kind = match self.kind(value) {
            Kind::Global { id, offset } => Kind::Global {
                id,
                offset: offset.wrapping_add(constant),
            },
            Kind::Stack { area, offset } => {
                // Far offsets stay additions, so that the frame's own offset cannot overflow.
                let offset = constant
                    .checked_add(offset.into())
                    .filter(|sum| sum.unsigned_abs() < 1 << 29)?;
                Kind::Stack {
                    area,
                    offset: offset as i32,
                }
            }
            Kind::Binary(BinaryOp::Add) => {
                let (base, inner) = self.pair(value);
                let sum = self.as_signed(inner)?.wrapping_add(constant);
                return Some(self.binary_int(BinaryOp::Add, base, sum));
            }
            _ => return None,
        };
        Some(self.node(kind, ty, &[]))
    }

    /// The opposite of a condition, if that needs no instruction of its own.
    fn invert(&mut self, condition: Node) -> Option<Node> {
        let kind = match self.kind(condition) {
            Kind::ICmp(predicate) => Kind::ICmp(predicate.inverse()),
            Kind::FCmp(predicate) => Kind::FCmp(predicate.inverse()),
            _ => return None,
        };
        let (left, right) = self.pair(condition);
        Some(self.node(kind, Type::I1, &[left, right]))
    }

    /// The bits of an integer of up to 64 bits that may be set.
    pub fn possible_bits(&self, node: Node) -> u64 {
        self.possible_bits_within(node, SEARCH_DEPTH)
    }

    fn possible_bits_within(&self, node: Node, depth: u32) -> u64 {
        let ty = self.ty(node);
        let all = low_mask(ty.scalar_bits());
        if depth == 0 || !ty.is_int() || ty.scalar_bits() > 64 {
            return all;
        }
        let of = |index: usize| self.possible_bits_within(self.operand(node, index), depth - 1);
        let amount = || {
            self.as_int(self.operand(node, 1))
                .map(|amount| amount as u32)
        };
        all & match self.kind(node) {
            Kind::Int(value) => value,
            Kind::Cast(CastOp::ZExt | CastOp::Trunc) => of(0),
            Kind::Binary(BinaryOp::And) => of(0) & of(1),
            Kind::Binary(BinaryOp::Or | BinaryOp::Xor) => of(0) | of(1),
            Kind::Binary(BinaryOp::Shl) => amount().map_or(all, |by| of(0).unbounded_shl(by)),
            Kind::Binary(BinaryOp::LShr) => amount().map_or(all, |by| of(0).unbounded_shr(by)),
            Kind::Select => of(1) | of(2),
            Kind::Extended {
                bits,
                signed: false,
            } => low_mask(bits.into()),
            Kind::SignBits => low_mask(self.ty(self.operand(node, 0)).lanes()),
            _ => all,
        }
    }

    fn combine_bitcast(&mut self, ty: Type, value: Node) -> Option<Node> {
        Some(match self.kind(value) {
            _ if self.ty(value) == ty => value,
            Kind::Undef => self.undef(ty),
            Kind::Cast(CastOp::Bitcast) if self.ty(self.operand(value, 0)) == ty => {
                self.operand(value, 0)
            }
            Kind::Cast(CastOp::Bitcast)
                if ty.is_vector() && self.ty(self.operand(value, 0)).is_vector() =>
            {
                self.bitcast(self.operand(value, 0), ty)
            }
            _ if ty.is_vector() => return None,
            _ => self.constant(ty, self.bits(value)?),
        })
    }

    fn combine_resize(&mut self, kind: Kind, ty: Type, value: Node) -> Option<Node> {
        const TRUNC: Kind = Kind::Cast(CastOp::Trunc);
        const ZEXT: Kind = Kind::Cast(CastOp::ZExt);
        const SEXT: Kind = Kind::Cast(CastOp::SExt);
        if let Some(bits) = self.bits(self.splatted(value).unwrap_or(value)) {
            let width = ty.scalar_bits();
            let resized = if kind == SEXT {
                bits.resize_signed(width)
            } else {
                bits.resize(width)
            };
            return Some(self.constant(ty, resized));
        }
        let inner = self.kind(value);
        let merged = match (kind, inner) {
            (TRUNC | Kind::Widen, ZEXT | SEXT | Kind::Widen)
            | (SEXT, SEXT)
            | (ZEXT | SEXT, ZEXT) => inner,
            (TRUNC | Kind::Widen, TRUNC) => Kind::Widen,
            _ => return None,
        };
        ty.is_int()
            .then(|| self.resize_with(merged, self.operand(value, 0), ty))
    }

    fn combine_compare(
        &mut self,
        predicate: IntPredicate,
        left: Node,
        right: Node,
    ) -> Option<Node> {
        let ordering = match (self.as_int(left), self.as_int(right)) {
            (Some(_), Some(_)) if predicate.is_signed() => {
                self.as_signed(left).cmp(&self.as_signed(right))
            }
            (Some(left), Some(right)) => left.cmp(&right),
            (Some(_), None) => return Some(self.icmp(predicate.swapped(), right, left)),
            (None, Some(0)) if predicate.is_equality() => {
                let flag = match self.kind(left) {
                    Kind::Cast(CastOp::ZExt) => self.operand(left, 0),
                    _ => left,
                };
                (self.ty(flag) == Type::I1).then_some(())?;
                return Some(if predicate == IntPredicate::Ne {
                    flag
                } else {
                    self.not(flag)
                });
            }
            _ => return None,
        };
        Some(self.int(Type::I1, predicate.accepts(ordering).into()))
    }

    fn combine_select(&mut self, ty: Type, condition: Node, yes: Node, no: Node) -> Option<Node> {
        if let Some(holds) = self.as_int(condition) {
            return Some(if holds != 0 { yes } else { no });
        }
        Some(match (self.as_signed(yes), self.as_signed(no)) {
            _ if yes == no => yes,
            (_, Some(0)) if ty == Type::I1 => self.binary(BinaryOp::And, condition, yes),
            (Some(-1), _) if ty == Type::I1 => self.binary(BinaryOp::Or, condition, no),
            (Some(-1), Some(0)) => self.resize(condition, ty, true),
            (Some(yes), Some(no)) if ty != Type::I1 && yes.wrapping_sub(no) == 1 => {
                let bit = self.resize(condition, ty, false);
                self.binary_int(BinaryOp::Add, bit, no)
            }
            (Some(yes), Some(0)) if (yes as u64).is_power_of_two() => {
                let bit = self.resize(condition, ty, false);
                self.binary_int(BinaryOp::Mul, bit, yes)
            }
            (Some(0), Some(other)) if other == -1 || (other as u64).is_power_of_two() => {
                let opposite = self.not(condition);
                self.select(opposite, no, yes)
            }
            _ => return None,
        })
    }

    fn known_lane(&mut self, vector: Node, lane: u32) -> Option<Node> {
        match self.kind(vector) {
            Kind::BuildVector => Some(self.operand(vector, lane as usize)),
            Kind::InsertLane(inserted) if inserted == lane => Some(self.operand(vector, 1)),
            Kind::Undef => Some(self.undef(self.ty(vector).scalar())),
            _ => None,
        }
    }

    fn combine_shuffle(&mut self, ty: Type, mask: u32, left: Node, right: Node) -> Option<Node> {
        let count = self.ty(left).lanes() as i32;
        let picks_in_order = |first: i32| {
            (first..)
                .zip(self.mask(mask))
                .all(|(lane, &picked)| picked < 0 || picked == lane)
        };
        if ty == self.ty(left) && (picks_in_order(0) || picks_in_order(count)) {
            return Some(if picks_in_order(0) { left } else { right });
        }
        let mut lanes = Nodes::new();
        for index in 0..ty.lanes() as usize {
            lanes.push(match self.mask(mask)[index] {
                ..0 => self.undef(ty.scalar()),
                lane if lane < count => self.known_lane(left, lane as u32)?,
                lane => self.known_lane(right, (lane - count) as u32)?,
            });
        }
        Some(self.node(Kind::BuildVector, ty, &lanes))
    }
}

/// An operation on two constants of `bits` bits; `None` if it would trap.
fn fold(op: BinaryOp, bits: u32, left: u64, right: u64) -> Option<u64> {
    let (signed_left, signed_right) = (sign_extend(left, bits), sign_extend(right, bits));
    let amount = right.min(64) as u32;
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::UDiv => left.checked_div(right)?,
        BinaryOp::URem => left.checked_rem(right)?,
        BinaryOp::SDiv => signed_left.checked_div(signed_right)? as u64,
        BinaryOp::SRem => signed_left.checked_rem(signed_right)? as u64,
        BinaryOp::Shl => left.unbounded_shl(amount),
        BinaryOp::LShr => left.unbounded_shr(amount),
        BinaryOp::AShr => signed_left.unbounded_shr(amount) as u64,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        _ => return None,
    })
}
