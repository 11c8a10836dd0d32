//! Shorthands for making nodes. They take any type, legal or not, and vectors as well as scalars.

use std::cmp::Ordering;

use rcc_ir::{
    Align, BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, Type, WideInt, low_mask,
};
use smallvec::{SmallVec, smallvec};

use super::{Dag, Kind, Memory, Node, Nodes};
use crate::machine::Area;

/// How many masks back a shuffle looks for its own.
const RECENT_MASKS: usize = 32;

/// The integer type with the shape and width of `ty`.
pub fn int_like(ty: Type) -> Type {
    ty.with_scalar(Type::int(ty.scalar_bits()))
}

/// The lowest bit and the width of a mask whose bits are contiguous.
pub fn field_of(mask: impl Into<u64>) -> Option<(u32, u32)> {
    let mask: u64 = mask.into();
    let (lowest, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && lowest + width + mask.leading_zeros() == 64).then_some((lowest, width))
}

impl Dag<'_> {
    /// `value` in each lane of `ty`, truncated or sign-extended.
    pub fn int(&mut self, ty: Type, value: i64) -> Node {
        if ty.is_int() && ty.scalar_bits() <= 64 {
            return self.leaf(Kind::Int(value as u64 & low_mask(ty.scalar_bits())), ty);
        }
        self.constant(ty, WideInt::signed(ty.scalar_bits(), value.into()))
    }

    /// The integer or float with these bits, in each lane of `ty`.
    pub fn constant(&mut self, ty: Type, bits: WideInt) -> Node {
        let kind = match bits.bits() {
            ..=64 if ty.has_ints() => Kind::Int(bits.word(0)),
            ..=64 => Kind::Float(bits.word(0)),
            _ => {
                self.wides.push(bits);
                Kind::Wide(self.wides.len() as u32 - 1)
            }
        };
        let scalar = self.node(kind, ty.scalar(), &[]);
        self.splat(ty, scalar)
    }

    /// `scalar` in each lane of `ty`.
    pub fn splat(&mut self, ty: Type, scalar: Node) -> Node {
        if !ty.is_vector() {
            return scalar;
        }
        let lanes: Nodes = smallvec![scalar; ty.lanes() as usize];
        self.node(Kind::BuildVector, ty, &lanes)
    }

    pub fn undef(&mut self, ty: Type) -> Node {
        self.node(Kind::Undef, ty, &[])
    }

    pub fn external(&mut self, name: &str) -> Node {
        let externals = &mut self.tables.externals;
        let index = externals
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                externals.push(name.into());
                externals.len() - 1
            });
        self.node(Kind::External(index as u32), self.pointer, &[])
    }

    pub fn stack(&mut self, area: Area, offset: i32) -> Node {
        self.leaf(Kind::Stack { area, offset }, self.pointer)
    }

    /// The address of a new stack slot, and how to access it.
    pub fn temporary(&mut self, size: u64) -> (Node, Memory) {
        let align = Align::of(size.next_power_of_two()).min(self.target.stack_align());
        let area = self.add_slot(size, align);
        (self.stack(area, 0), Memory::plain(align))
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, left: Node, right: Node) -> Node {
        self.node(Kind::Binary(op), self.ty(left), &[left, right])
    }

    /// A binary operation whose right operand is the integer `right`.
    pub fn binary_int(&mut self, op: BinaryOp, left: Node, right: impl Into<i64>) -> Node {
        let right = self.int(self.ty(left), right.into());
        self.binary(op, left, right)
    }

    /// A binary operation whose right operand has these bits.
    pub fn binary_wide(&mut self, op: BinaryOp, left: Node, right: WideInt) -> Node {
        let right = self.constant(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn offset(&mut self, address: Node, bytes: u64) -> Node {
        self.binary_int(BinaryOp::Add, address, bytes as i64)
    }

    pub fn not(&mut self, value: Node) -> Node {
        self.binary_int(BinaryOp::Xor, value, -1)
    }

    pub fn negate(&mut self, value: Node) -> Node {
        let zero = self.int(self.ty(value), 0);
        self.binary(BinaryOp::Sub, zero, value)
    }

    /// All ones if `value` is negative, else zero.
    pub fn sign_mask(&mut self, value: Node) -> Node {
        self.binary_int(BinaryOp::AShr, value, self.ty(value).scalar_bits() - 1)
    }

    /// `value`, negated where `mask` is all ones.
    pub fn negate_if(&mut self, mask: Node, value: Node) -> Node {
        let flipped = self.binary(BinaryOp::Xor, value, mask);
        self.binary(BinaryOp::Sub, flipped, mask)
    }

    #[inline]
    pub fn cast(&mut self, op: CastOp, value: Node, ty: Type) -> Node {
        self.node(Kind::Cast(op), ty, &[value])
    }

    pub fn bitcast(&mut self, value: Node, ty: Type) -> Node {
        self.cast(CastOp::Bitcast, value, ty)
    }

    /// The bits of `value` as an integer of the same shape.
    pub fn to_int(&mut self, value: Node) -> Node {
        self.bitcast(value, int_like(self.ty(value)))
    }

    /// Truncates `value` to `ty`, or extends it with `extension`.
    pub fn resize_with(&mut self, extension: Kind, value: Node, ty: Type) -> Node {
        match self.ty(value).scalar_bits().cmp(&ty.scalar_bits()) {
            Ordering::Equal => value,
            Ordering::Greater => self.cast(CastOp::Trunc, value, ty),
            Ordering::Less => self.node(extension, ty, &[value]),
        }
    }

    pub fn resize(&mut self, value: Node, ty: Type, signed: bool) -> Node {
        self.resize_with(
            Kind::Cast(if signed { CastOp::SExt } else { CastOp::ZExt }),
            value,
            ty,
        )
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Node, right: Node) -> Node {
        self.node(
            Kind::ICmp(predicate),
            self.ty(left).with_scalar(Type::I1),
            &[left, right],
        )
    }

    pub fn icmp_int(&mut self, predicate: IntPredicate, left: Node, right: impl Into<i64>) -> Node {
        let right = self.int(self.ty(left), right.into());
        self.icmp(predicate, left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Node, right: Node) -> Node {
        self.node(
            Kind::FCmp(predicate),
            self.ty(left).with_scalar(Type::I1),
            &[left, right],
        )
    }

    pub fn select(&mut self, condition: Node, if_true: Node, if_false: Node) -> Node {
        self.node(
            Kind::Select,
            self.ty(if_true),
            &[condition, if_true, if_false],
        )
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Node]) -> Node {
        self.node(Kind::Intrinsic(intrinsic), self.ty(operands[0]), operands)
    }

    /// `ctlz` or `cttz`, defined for zero too.
    pub fn count_zeros(&mut self, intrinsic: Intrinsic, value: Node) -> Node {
        let zero_is_poison = self.int(Type::I1, 0);
        self.intrinsic(intrinsic, &[value, zero_is_poison])
    }

    pub fn lane(&mut self, vector: Node, lane: u32) -> Node {
        self.node(Kind::ExtractLane(lane), self.ty(vector).scalar(), &[vector])
    }

    pub fn with_lane(&mut self, vector: Node, lane: u32, value: Node) -> Node {
        self.node(Kind::InsertLane(lane), self.ty(vector), &[vector, value])
    }

    pub fn shuffle(
        &mut self,
        left: Node,
        right: Node,
        mask: impl IntoIterator<Item = i32>,
    ) -> Node {
        // Equal shuffles can be shared only if their masks have one number.
        let mask: SmallVec<[i32; 16]> = mask.into_iter().collect();
        let recent = self.masks.len().saturating_sub(RECENT_MASKS)..self.masks.len();
        let known = recent.rev().find(|&index| self.masks[index] == mask);
        let index = known.unwrap_or_else(|| {
            self.masks.push(mask);
            self.masks.len() - 1
        });
        let ty = self.ty(left).vector(self.masks[index].len() as u32);
        self.node(Kind::Shuffle(index as u32), ty, &[left, right])
    }

    #[inline]
    pub fn load(&mut self, ty: Type, address: Node, memory: Memory) -> Node {
        self.access(Kind::Load(memory), ty, &[address], ty)
    }

    #[inline]
    pub fn store(&mut self, value: Node, address: Node, memory: Memory) -> Node {
        self.access(
            Kind::Store(memory),
            Type::VOID,
            &[value, address],
            self.ty(value),
        )
    }

    pub fn load_at(&mut self, ty: Type, base: Node, offset: u64, memory: Memory) -> Node {
        let address = self.offset(base, offset);
        self.load(ty, address, memory.at_offset(offset))
    }

    pub fn store_at(&mut self, value: Node, base: Node, offset: u64, memory: Memory) -> Node {
        let address = self.offset(base, offset);
        self.store(value, address, memory.at_offset(offset))
    }
}
