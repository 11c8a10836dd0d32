//! Loads and stores of illegal types, in pieces that touch exactly the value's own bytes.

use rcc_ir::{BinaryOp, CastOp, Error, Type};

use super::Form;
use crate::dag::{Dag, Memory, Node, Nodes};

/// The widest integer that is still a type when it is rounded up to whole bytes.
const PACKED_LIMIT: u32 = Type::MAX_INT_BITS / 8 * 8;

/// Powers of two, largest first, that add up to `bytes`, each with its offset.
fn pieces(bytes: u32) -> impl Iterator<Item = (Type, u32)> {
    let sizes = (0..u32::BITS)
        .rev()
        .map(|log| 1 << log)
        .filter(move |size| bytes & size != 0);
    sizes.map(move |size| (Type::int(8 * size), bytes & !(2 * size - 1)))
}

impl Dag<'_> {
    /// The integer that `ty` is accessed as, if its members do not each have bytes of their own.
    fn packed_bits_type(&mut self, ty: Type) -> Option<Type> {
        if ty.scalar_bits().is_multiple_of(8) && self.container(ty).is_none() {
            return None;
        }
        if ty.bits() > PACKED_LIMIT {
            let message = format!("an access to {ty} is past the limit of {PACKED_LIMIT} bits");
            self.fail(Type::VOID, Error::new(message));
            return None;
        }
        Some(Type::int(if ty.is_vector() {
            ty.bits()
        } else {
            ty.bits().next_multiple_of(8)
        }))
    }

    /// The type of each member of `ty`, its offset, and how many of its bytes belong to the value.
    fn member_places(&self, ty: Type) -> impl Iterator<Item = (Type, u64, u32)> + use<> {
        let (member, count) = self.member_types(ty);
        let (each, total) = (member.bits() / 8, ty.bits() / 8);
        (0..count).map(move |index| {
            (
                member,
                (index * each).into(),
                each.min(total.saturating_sub(index * each)),
            )
        })
    }

    pub(super) fn load_in_pieces(&mut self, ty: Type, address: Node, memory: Memory) -> Node {
        if let Some(loaded) = self.access_widened(ty, address, None, memory) {
            return loaded;
        }
        if let Some(integer) = self.packed_bits_type(ty) {
            let bits = self.load(integer, address, memory);
            return self.cast(
                if ty.is_vector() {
                    CastOp::Bitcast
                } else {
                    CastOp::Trunc
                },
                bits,
                ty,
            );
        }
        if self.form(ty) == Form::Legal {
            return self.load_unaligned(ty, address, memory);
        }
        let mut members = Nodes::new();
        for (member, offset, bytes) in self.member_places(ty) {
            let (start, memory) = (self.offset(address, offset), memory.at_offset(offset));
            members.push(match bytes == member.bits() / 8 {
                true => self.load(member, start, memory),
                false => self.load_start_of(member, bytes, start, memory),
            });
        }
        self.bundle(ty, &members)
    }

    /// Loads a legal type as an integer, or an integer by halves.
    fn load_unaligned(&mut self, ty: Type, address: Node, memory: Memory) -> Node {
        if !ty.is_int() {
            let bits = self.load(Type::int(ty.bits()), address, memory);
            return self.bitcast(bits, ty);
        }
        let half = ty.bits() / 2;
        let [low, high] = [0, half / 8].map(|offset| {
            let piece = self.load_at(Type::int(half), address, offset.into(), memory);
            self.resize(piece, ty, false)
        });
        let raised = self.binary_int(BinaryOp::Shl, high, half);
        self.binary(BinaryOp::Or, low, raised)
    }

    fn store_unaligned(&mut self, value: Node, address: Node, memory: Memory) -> Node {
        let ty = self.ty(value);
        if !ty.is_int() {
            let bits = self.bitcast(value, Type::int(ty.bits()));
            return self.store(bits, address, memory);
        }
        let half = ty.bits() / 2;
        for first in [0, half] {
            let piece = self.piece_of(value, Type::int(half), first);
            self.store_at(piece, address, (first / 8).into(), memory);
        }
        self.undef(Type::VOID)
    }

    /// The legal vector with half the lanes of `ty`, if there is one.
    fn legal_half(&self, ty: Type) -> Option<Type> {
        (ty.lanes() > 2)
            .then(|| ty.vector(ty.lanes() / 2))
            .filter(|&half| self.is_legal_type(half))
    }

    /// A `ty` whose first `bytes` bytes are loaded.
    fn load_start_of(&mut self, ty: Type, bytes: u32, address: Node, memory: Memory) -> Node {
        if let Some(half) = self.legal_half(ty) {
            let size = half.bits() / 8;
            let (rest, beyond) = (
                self.offset(address, size.into()),
                memory.at_offset(size.into()),
            );
            let halves = [
                (address, memory, bytes),
                (rest, beyond, bytes.saturating_sub(size)),
            ]
            .map(|(start, memory, bytes)| match bytes >= size {
                true => self.load(half, start, memory),
                false => self.load_start_of(half, bytes, start, memory),
            });
            return self.concat(halves);
        }
        let mut result = if ty.is_vector() {
            self.undef(ty)
        } else {
            self.int(ty, 0)
        };
        for (piece, offset) in pieces(bytes) {
            let loaded = self.load_at(piece, address, offset.into(), memory);
            result = if ty.is_vector() {
                let lanes = self.bitcast(result, piece.vector(ty.bits() / piece.bits()));
                self.with_lane(lanes, 8 * offset / piece.bits(), loaded)
            } else {
                let wide = self.resize(loaded, ty, false);
                let placed = self.binary_int(BinaryOp::Shl, wide, 8 * offset);
                self.binary(BinaryOp::Or, result, placed)
            };
        }
        self.bitcast(result, ty)
    }

    pub(super) fn store_in_pieces(&mut self, value: Node, address: Node, memory: Memory) -> Node {
        let ty = self.ty(value);
        if let Some(stored) = self.access_widened(ty, address, Some(value), memory) {
            return stored;
        }
        if let Some(integer) = self.packed_bits_type(ty) {
            let bits = self.cast(
                if ty.is_vector() {
                    CastOp::Bitcast
                } else {
                    CastOp::ZExt
                },
                value,
                integer,
            );
            return self.store(bits, address, memory);
        }
        if self.form(ty) == Form::Legal {
            return self.store_unaligned(value, address, memory);
        }
        for (index, (member_type, offset, bytes)) in (0..).zip(self.member_places(ty)) {
            let member = self.member(value, index);
            if bytes == member_type.bits() / 8 {
                self.store_at(member, address, offset, memory);
                continue;
            }
            for (piece, within) in pieces(bytes) {
                let lanes = piece.bits() / member_type.scalar_bits();
                let part = match member_type.is_vector()
                    && lanes > 1
                    && self.is_legal_type(member_type.vector(lanes))
                {
                    true => self.subvector(member, 8 * within / member_type.scalar_bits(), lanes),
                    false => self.piece_of(member, piece, 8 * within),
                };
                self.store_at(part, address, offset + u64::from(within), memory);
            }
        }
        self.undef(Type::VOID)
    }

    /// The integer `piece` that starts at bit `first` of `value`, a multiple of its width.
    pub(super) fn piece_of(&mut self, value: Node, piece: Type, first: u32) -> Node {
        let ty = self.ty(value);
        if ty.is_vector() {
            let lanes = self.bitcast(value, piece.vector(ty.bits() / piece.bits()));
            return self.lane(lanes, first / piece.bits());
        }
        let lowered = self.binary_int(BinaryOp::LShr, value, first);
        self.resize(lowered, piece, false)
    }
}
