//! Types: scalars and vectors, which any module takes, and the aggregates of one module.

use std::fmt;

use rcc_ir::{self as ir, Composite};
use rustc_hash::FxHashMap;

use super::Owner;
use super::abi::Leaves;
use crate::{Error, ErrorKind, Module, Result};

/// The type of a value or of something in memory.
///
/// Integers have no sign: operations say how they read them. Structs, arrays and unions are made by a
/// [`Module`], belong to it, and are laid out as the target's C compiler would.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) raw: ir::Type,
    /// Of an aggregate.
    owner: Option<Owner>,
    pub(super) is_unsigned: bool,
}

impl Type {
    /// No value: the result of a function that has none.
    pub const VOID: Type = Type::of(ir::Type::VOID);
    /// An integer of one bit: what comparisons give, and C's `bool`.
    pub const BOOL: Type = Type::unsigned(ir::Type::I1);
    /// An integer of 8 bits. In a [`Signature`](crate::Signature) it is C's `int8_t`.
    pub const I8: Type = Type::of(ir::Type::I8);
    /// An integer of 16 bits. In a [`Signature`](crate::Signature) it is C's `int16_t`.
    pub const I16: Type = Type::of(ir::Type::I16);
    /// C's `uint8_t`, which some targets pass differently from `int8_t`. Its values are `I8`s.
    pub const U8: Type = Type::unsigned(ir::Type::I8);
    /// C's `uint16_t`, which some targets pass differently from `int16_t`. Its values are `I16`s.
    pub const U16: Type = Type::unsigned(ir::Type::I16);
    /// An integer of 32 bits.
    pub const I32: Type = Type::of(ir::Type::I32);
    /// An integer of 64 bits.
    pub const I64: Type = Type::of(ir::Type::I64);
    /// An integer of 128 bits.
    pub const I128: Type = Type::of(ir::Type::I128);
    /// IEEE 754's binary16.
    pub const F16: Type = Type::of(ir::Type::F16);
    /// IEEE 754's binary32.
    pub const F32: Type = Type::of(ir::Type::F32);
    /// IEEE 754's binary64.
    pub const F64: Type = Type::of(ir::Type::F64);
    /// The extended float of x86.
    pub const F80: Type = Type::of(ir::Type::F80);
    /// IEEE 754's binary128.
    pub const F128: Type = Type::of(ir::Type::F128);
    /// The address of anything.
    pub const PTR: Type = Type::of(ir::Type::PTR);

    /// An integer of 1 to 65,535 bits.
    pub fn int(bits: u32) -> Result<Type> {
        if !(1..=ir::Type::MAX_INT_BITS).contains(&bits) {
            let message = format_args!("an integer cannot have {bits} bits");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(Type::of(ir::Type::int(bits)))
    }

    /// A vector of 1 to 8,191 of this integer, float or pointer.
    pub fn vector(self, lanes: u32) -> Result<Type> {
        if !self.raw.is_primitive() || self.raw.is_vector() {
            let message = format_args!("a vector cannot have lanes of {}", self.raw);
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        }
        if !(1..=ir::Type::MAX_LANES).contains(&lanes) {
            let message = format_args!("a vector cannot have {lanes} lanes");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(Type::of(self.raw.vector(lanes)))
    }

    /// Whether it is an integer, and no vector.
    pub fn is_int(self) -> bool {
        self.raw.is_int()
    }

    /// Whether it is a float, and no vector.
    pub fn is_float(self) -> bool {
        self.raw.is_float()
    }

    /// The width of an integer or float.
    pub fn bits(self) -> Option<u32> {
        (self.is_int() || self.is_float()).then(|| self.raw.bits())
    }

    /// The type and number of a vector's lanes.
    pub fn lanes(self) -> Option<(Type, u32)> {
        (self.raw.is_vector()).then(|| (Type::of(self.raw.scalar()), self.raw.lanes()))
    }

    const fn of(raw: ir::Type) -> Type {
        Type {
            raw,
            owner: None,
            is_unsigned: raw.is_int() && raw.bits() == 1,
        }
    }

    const fn unsigned(raw: ir::Type) -> Type {
        Type {
            is_unsigned: true,
            ..Type::of(raw)
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_unsigned {
            true => write!(f, "u{}", self.raw.bits()),
            false => self.raw.fmt(f),
        }
    }
}

/// The IR has no unions. Each is a named struct of bytes there, with its members noted here.
#[derive(Default)]
pub(super) struct Unions {
    by_members: FxHashMap<Vec<ir::Type>, ir::Type>,
    by_type: FxHashMap<ir::Type, Union>,
}

pub(super) struct Union {
    pub members: Vec<ir::Type>,
    pub leaves: Leaves,
}

impl Unions {
    pub fn get(&self, ty: ir::Type) -> Option<&Union> {
        self.by_type.get(&ty)
    }
}

/// Types.
impl Module {
    /// A struct with these fields, padded as in C.
    ///
    /// ```
    /// use rcc_backend::{Module, Target, Type};
    ///
    /// let mut module = Module::new(&Target::new("x86_64-linux-gnu")?, "types");
    /// let name = module.array_type(Type::I8, 5)?;
    /// let entry = module.struct_type(&[name, Type::F64])?;
    /// assert_eq!((module.size_of(entry)?, module.offset_of(entry, 1)?), (16, 8));
    /// # Ok::<(), rcc_backend::Error>(())
    /// ```
    pub fn struct_type(&mut self, fields: &[Type]) -> Result<Type> {
        self.record_type(fields, false)
    }

    /// A struct without padding, which may lie at any address.
    pub fn packed_struct_type(&mut self, fields: &[Type]) -> Result<Type> {
        self.record_type(fields, true)
    }

    /// An array of `length` elements.
    pub fn array_type(&mut self, element: Type, length: u64) -> Result<Type> {
        let element = self.sized_type(element)?;
        self.intern(Composite::Array { element, length })
    }

    /// A union, whose members all lie at its start.
    pub fn union_type(&mut self, members: &[Type]) -> Result<Type> {
        let members = self.sized_types(members)?;
        if let Some(&known) = self.declarations.unions.by_members.get(&members) {
            return Ok(self.public_type(known));
        }
        let types = &self.program.module.types;
        let size = members.iter().map(|&ty| types.size(ty)).max().unwrap_or(0);
        let strictest = members.iter().copied().max_by_key(|&ty| types.align(ty));
        let aligner = self.array_type(strictest.map_or(Type::I8, |ty| self.public_type(ty)), 0)?;
        let bytes = self.array_type(Type::I8, size)?;
        let number = self.declarations.unions.by_type.len();
        let union = self.intern(Composite::Struct {
            name: Some(format!("rcc.union.{number}").into()),
            fields: [aligner.raw, bytes.raw].into(),
            packed: false,
        })?;
        let leaves = Leaves::of_overlaid(self, &members);
        let unions = &mut self.declarations.unions;
        unions.by_members.insert(members.clone(), union.raw);
        unions.by_type.insert(union.raw, Union { members, leaves });
        Ok(union)
    }

    /// A type that only the target knows, as LLVM's `target("name", types, integers)`. DXIL's handles
    /// of resources are such types.
    pub fn target_type(&mut self, name: &str, types: &[Type], integers: &[u32]) -> Result<Type> {
        self.intern(Composite::Extension {
            name: name.into(),
            types: self.sized_types(types)?.into(),
            integers: integers.into(),
        })
    }

    /// The integer that is as wide as a pointer: C's `size_t`.
    pub fn size_type(&self) -> Type {
        Type::of(self.program.module.layout().int_type(ir::Type::PTR))
    }

    /// C's `sizeof`.
    pub fn size_of(&self, ty: Type) -> Result<u64> {
        Ok(self.types().size(self.sized_type(ty)?))
    }

    /// C's `alignof`.
    pub fn align_of(&self, ty: Type) -> Result<u64> {
        Ok(self.types().align(self.sized_type(ty)?).bytes())
    }

    /// C's `offsetof`, for the field, member or element with this number.
    pub fn offset_of(&self, ty: Type, index: u32) -> Result<u64> {
        Ok(self.member(self.raw_type(ty)?, index)?.1)
    }

    pub(super) fn types(&self) -> &ir::Types {
        &self.program.module.types
    }

    /// The type and offset of a member.
    pub(super) fn member(&self, ty: ir::Type, index: u32) -> Result<(ir::Type, u64)> {
        let found = match self.declarations.unions.get(ty) {
            Some(union) => union.members.get(index as usize).map(|&ty| (ty, 0)),
            None => self.types().member(ty, index.into()),
        };
        found.ok_or_else(|| {
            let message = format!("{} has no member {index}", self.types().display(ty));
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    #[inline]
    pub(super) fn raw_type(&self, ty: Type) -> Result<ir::Type> {
        match ty.owner {
            Some(owner) if owner != self.declarations.owner => Err(Error::new(
                ErrorKind::ForeignHandle,
                "the type belongs to another module",
            )),
            _ => Ok(ty.raw),
        }
    }

    #[inline]
    pub(super) fn sized_type(&self, ty: Type) -> Result<ir::Type> {
        let raw = self.raw_type(ty)?;
        if !self.types().is_sized(raw) {
            let message = format!("{} has no size", self.types().display(raw));
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        }
        Ok(raw)
    }

    /// A type that a value may have.
    #[inline]
    pub(super) fn value_type(&self, ty: Type) -> Result<ir::Type> {
        let raw = self.raw_type(ty)?;
        ir::verify_value_type(self.types(), raw).map_err(ErrorKind::TypeMismatch.wrap())?;
        Ok(raw)
    }

    pub(super) fn public_type(&self, raw: ir::Type) -> Type {
        Type {
            owner: raw.is_composite().then_some(self.declarations.owner),
            ..Type::of(raw)
        }
    }

    fn sized_types(&self, types: &[Type]) -> Result<Vec<ir::Type>> {
        types.iter().map(|&ty| self.sized_type(ty)).collect()
    }

    fn record_type(&self, fields: &[Type], packed: bool) -> Result<Type> {
        self.intern(Composite::Struct {
            name: None,
            fields: self.sized_types(fields)?.into(),
            packed,
        })
    }

    fn intern(&self, composite: Composite) -> Result<Type> {
        let interned = self.types().intern(composite);
        Ok(self.public_type(interned.map_err(ErrorKind::InvalidArgument.wrap())?))
    }
}
