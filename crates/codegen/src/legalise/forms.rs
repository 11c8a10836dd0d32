//! How a value of each type is held in registers.

use rcc_ir::Type;

use crate::dag::{Dag, Kind, Node, Nodes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Legal,
    /// An integer, or the bits of a float, in legal integers, lowest first. Spare bits of the last are unspecified.
    Limbs {
        limb: Type,
        count: u32,
    },
    /// A vector in the narrowest legal one of the same element that holds it, or else in several of
    /// the widest. Spare lanes of the last are unspecified.
    Chunks {
        chunk: Type,
        count: u32,
    },
    /// A vector of `i1` as one of wider integers, each all ones or zero. Within a block they have
    /// whatever width their producer gave; between blocks, the value has this type.
    Mask(Type),
    /// A short vector of integers in the legal one with as many lanes, whose high bits are
    /// unspecified. See [`Lowering::widens_lanes`](crate::target::Lowering::widens_lanes).
    Widened(Type),
    /// A vector as its separate elements.
    Lanes,
}

impl Dag<'_> {
    pub(crate) fn form(&self, ty: Type) -> Form {
        let legal_types = self.target.legal_types();
        if self.is_legal_type(ty) {
            return Form::Legal;
        }
        if !ty.is_vector() {
            let integers = legal_types.iter().copied().filter(|legal| legal.is_int());
            let wide_enough = integers.filter(|legal| legal.bits() >= ty.bits());
            let limb = wide_enough
                .min_by_key(|legal| legal.bits())
                .unwrap_or(self.pointer);
            return Form::Limbs {
                limb,
                count: ty.bits().div_ceil(limb.bits()),
            };
        }
        match self.vector_for(ty.scalar(), ty.lanes()) {
            _ if ty.lanes() == 1 => Form::Lanes,
            _ if let Some(wide) = self.container(ty) => Form::Widened(wide),
            Some(chunk) => Form::Chunks {
                chunk,
                count: ty.lanes().div_ceil(chunk.lanes()),
            },
            None => self.wide_mask_type(ty).map_or(Form::Lanes, Form::Mask),
        }
    }

    /// For a vector of `i1`, the integers that stand for it outside predicate registers.
    pub(crate) fn wide_mask_type(&self, ty: Type) -> Option<Type> {
        (ty.scalar() == Type::I1 && ty.lanes() > 1).then_some(())?;
        let narrowest = self.vector_for(Type::I8, 1)?.bits();
        let bits = (narrowest / ty.lanes().next_power_of_two()).clamp(8, 64);
        Some(ty.with_scalar(Type::int(bits)))
    }

    fn is_in_chunks(&self, ty: Type) -> bool {
        ty.is_vector() && matches!(self.form(ty), Form::Legal | Form::Chunks { .. })
    }

    /// Whether `ty` is a vector that lies in vector registers as it would in memory.
    pub(super) fn is_packed(&self, ty: Type) -> bool {
        ty.scalar() != Type::I1 && self.is_in_chunks(ty)
    }

    /// Whether `ty` is a vector of `i1` that lies in registers for those.
    pub(super) fn is_predicate(&self, ty: Type) -> bool {
        ty.scalar() == Type::I1 && self.is_in_chunks(ty)
    }

    /// Whether `ty` is a vector of `i1` that is not kept lane by lane.
    pub(super) fn is_mask(&self, ty: Type) -> bool {
        ty.is_vector() && ty.scalar() == Type::I1 && self.form(ty) != Form::Lanes
    }

    /// The type and number of the members of a `ty`. A legal value is its own only member.
    pub(super) fn member_types(&self, ty: Type) -> (Type, u32) {
        match self.form(ty) {
            Form::Legal => (ty, 1),
            Form::Limbs {
                limb: member,
                count,
            }
            | Form::Chunks {
                chunk: member,
                count,
            } => (member, count),
            Form::Mask(wide) | Form::Widened(wide) => (wide, 1),
            Form::Lanes => (ty.scalar(), ty.lanes()),
        }
    }

    /// The type and number of the registers that hold a `ty`.
    #[inline]
    pub(crate) fn register_types(&self, ty: Type) -> (Type, u32) {
        if self.is_legal_type(ty) {
            return (ty, 1);
        }
        let (member, members) = self.member_types(ty);
        let (register, each) = self.register_types(member);
        (register, members * each)
    }

    /// One member of a legalised value, with the type that [`Self::member_types`] gives.
    pub(super) fn member(&mut self, value: Node, index: u32) -> Node {
        let ty = self.ty(value);
        match (self.kind(value), self.form(ty)) {
            (_, Form::Legal) => value,
            (Kind::Bundle, Form::Mask(wide)) => self.resize_mask(self.operand(value, 0), wide),
            (Kind::Bundle, _) => self.operand(value, index as usize),
            // The stand-in for a node that failed.
            _ => self.undef(self.member_types(ty).0),
        }
    }

    pub(super) fn members(&mut self, value: Node) -> Nodes {
        (0..self.member_types(self.ty(value)).1)
            .map(|index| self.member(value, index))
            .collect()
    }

    /// The wide vector that holds a mask, at the width that it happens to have.
    pub(super) fn mask_lanes(&mut self, mask: Node) -> Node {
        if self.kind(mask) == Kind::Bundle {
            self.operand(mask, 0)
        } else {
            self.member(mask, 0)
        }
    }

    /// The opposite of [`Self::members`].
    pub(super) fn join(&mut self, ty: Type, members: &[Node]) -> Node {
        if self.is_legal_type(ty) {
            members[0]
        } else {
            self.bundle(ty, members)
        }
    }

    pub(super) fn assemble(&mut self, ty: Type, registers: &[Node]) -> Node {
        if self.is_legal_type(ty) {
            return registers[0];
        }
        let (member, count) = self.member_types(ty);
        let groups = registers.chunks(registers.len() / count as usize);
        let members: Nodes = groups.map(|group| self.assemble(member, group)).collect();
        self.bundle(ty, &members)
    }

    pub(super) fn part(&mut self, value: Node, index: u32) -> Node {
        if self.is_legal_type(self.ty(value)) {
            return value;
        }
        let (_, each) = self.register_types(self.member_types(self.ty(value)).0);
        let member = self.member(value, index / each);
        self.part(member, index % each)
    }

    /// Appends the contents of the registers that hold `value`.
    #[inline]
    pub fn push_registers(&mut self, value: Node, registers: &mut Nodes) {
        if self.is_legal_type(self.ty(value)) {
            return registers.push(value);
        }
        let (ty, count) = self.register_types(self.ty(value));
        registers.extend((0..count).map(|index| self.node(Kind::Part(index), ty, &[value])));
    }

    /// The `ty` whose registers come next in `registers`.
    #[inline]
    pub fn take_registers(&mut self, ty: Type, registers: &mut &[Node]) -> Node {
        let (taken, rest) = registers.split_at(self.register_types(ty).1 as usize);
        *registers = rest;
        if self.is_legal_type(ty) {
            taken[0]
        } else {
            self.node(Kind::Assemble, ty, taken)
        }
    }
}
