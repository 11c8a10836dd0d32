//! The System V convention for x86-64: an aggregate of up to two eightbytes goes in registers of the
//! kinds that its contents ask for, if enough are left for all of it.

use rcc_ir::{Align, Type};

use super::{Classifier, Leaves, Passing, is_aggregate};
use crate::{Error, ErrorKind, Result};

/// The psABI's classes of an eightbyte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Empty,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

impl Class {
    fn merge(self, other: Class) -> Class {
        use Class::*;
        match (self, other) {
            _ if self == other => self,
            (Empty, only) | (only, Empty) => only,
            (Memory, _) | (_, Memory) => Memory,
            (Integer, _) | (_, Integer) => Integer,
            (X87 | X87Up, _) | (_, X87 | X87Up) => Memory,
            _ => Sse,
        }
    }

    /// For the first and the second eightbyte of a leaf.
    fn of(leaf: Type) -> [Class; 2] {
        match leaf {
            Type::F80 => [Class::X87, Class::X87Up],
            _ if leaf.is_float() || leaf.is_vector() && !(1..=32).contains(&leaf.bits()) => {
                [Class::Sse, Class::SseUp]
            }
            _ => [Class::Integer; 2],
        }
    }
}

/// A number of argument registers of each kind.
#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub general: u32,
    pub vector: u32,
}

impl Registers {
    pub const ALL: Registers = Registers {
        general: 6,
        vector: 8,
    };

    /// Those that scalars of these types take.
    pub fn needed(types: impl IntoIterator<Item = Type>) -> Registers {
        let mut needed = Registers::default();
        for ty in types {
            match ty {
                Type::F80 => {}
                _ if ty.is_float() || ty.is_vector() => needed.vector += 1,
                _ => needed.general += ty.bits().div_ceil(64).max(1),
            }
        }
        needed
    }

    /// Takes all of `needed`, or else none.
    fn take(&mut self, needed: Registers) -> bool {
        let fits = needed.general <= self.general && needed.vector <= self.vector;
        if fits {
            self.general -= needed.general;
            self.vector -= needed.vector;
        }
        fits
    }
}

impl Classifier<'_> {
    pub(super) fn system_v(&mut self, ty: Type, is_result: bool) -> Result<Passing> {
        if !is_aggregate(self.types(), ty) {
            if !is_result {
                self.free.take(Registers::needed([ty]));
            }
            return Ok(Passing::Direct);
        }
        let stacked = Passing::Stacked(self.types().align(ty).max(Align::of(8)));
        Ok(match (self.in_registers(ty)?, is_result) {
            (Some(passing), true) => passing,
            (None, true) => {
                self.free.take(Registers::needed([Type::PTR]));
                Passing::Indirect
            }
            (Some(Passing::Pieces(Type::F80, _)) | None, false) => stacked,
            (Some(passing), false) => {
                let needed = Registers::needed(passing.pieces().map(|(piece, _)| piece));
                if self.free.take(needed) {
                    passing
                } else {
                    stacked
                }
            }
        })
    }

    /// `None` if the aggregate's class is memory.
    fn in_registers(&self, ty: Type) -> Result<Option<Passing>> {
        let (size, leaves) = (self.types().size(ty), Leaves::of(self.module, ty));
        if size > 16 {
            let fills =
                |&(leaf, _): &(Type, u64)| leaf.is_vector() && self.types().size(leaf) == size;
            if leaves.all.iter().any(fills) {
                // Whether it goes in a register depends on the features of caller and callee.
                let message =
                    "passing an aggregate that is one vector of over 16 bytes is not supported";
                return Err(Error::new(ErrorKind::Compile, message));
            }
            return Ok(None);
        }
        let piece = |class, start| self.eightbyte_type(class, &leaves, start, size);
        Ok(match self.classes(&leaves) {
            [Class::Empty, Class::Empty] => Some(Passing::Ignored),
            [Class::X87, Class::X87Up] => Some(Passing::Pieces(Type::F80, None)),
            [Class::Sse, Class::SseUp] => Some(Passing::Pieces(Type::F64.vector(2), None)),
            [Class::Memory, _] | [_, Class::Memory | Class::X87Up] => None,
            [first, Class::Empty] => Some(Passing::Pieces(piece(first, 0), None)),
            [first, second] => Some(Passing::Pieces(piece(first, 0), Some(piece(second, 8)))),
        })
    }

    fn classes(&self, leaves: &Leaves) -> [Class; 2] {
        let mut classes = [Class::Empty; 2];
        for &(leaf, offset) in &leaves.all {
            if !offset.is_multiple_of(self.types().align(leaf).bytes()) {
                return [Class::Memory; 2];
            }
            let covered = self.types().size(leaf).div_ceil(8) as usize;
            let own = classes[offset as usize / 8..].iter_mut().take(covered);
            for (class, new) in own.zip(Class::of(leaf)) {
                *class = class.merge(new);
            }
        }
        classes
    }

    /// The type that carries the eightbyte at `start`. Where it can, it is that of the contents, so
    /// that the optimiser sees through it.
    fn eightbyte_type(&self, class: Class, leaves: &Leaves, start: u64, size: u64) -> Type {
        let end_of = |&(leaf, offset): &(Type, u64)| offset + self.types().size(leaf);
        let is_inside = |leaf: &&(Type, u64)| leaf.1 < start + 8 && end_of(leaf) > start;
        let inside: Vec<_> = leaves.all.iter().filter(is_inside).copied().collect();
        match (class, &inside[..]) {
            (_, &[(only, offset)])
                if offset == start
                    && matches!(only, Type::PTR | Type::I32 | Type::F32 | Type::F16) =>
            {
                only
            }
            (Class::Integer, _) => Type::int((size - start).min(8) as u32 * 8),
            (_, [(Type::F32, _), (Type::F32, _)]) => Type::F32.vector(2),
            _ => Type::F64,
        }
    }
}
