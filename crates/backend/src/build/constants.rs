//! Constants: stated without a type, and given one where they are used.

use rcc_ir::{self as ir, Composite, WideInt};

use super::{Builder, Symbol, Type, Value};
use crate::{Error, ErrorKind, Module, Result};

/// The contents of a global variable, or a constant value. It takes the type of its place.
///
/// ```
/// use rcc_backend::{Constant, Linkage, Module, Storage, Target, Type};
///
/// let mut module = Module::new(&Target::host(), "planets");
/// let planet = module.struct_type(&[Type::PTR, Type::F64])?;
/// let earth = module.declare_global("earth", planet, Storage::Constant, Linkage::External)?;
/// let name = Constant::Address(module.string(b"Earth")?, 0);
/// module.define_global(earth, &Constant::Members(vec![name, Constant::Float(5.97e24)]))?;
/// # Ok::<(), rcc_backend::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// All bits zero, in any type.
    Zero,
    /// An integer, or each lane of a vector of them. It must fit as a signed or an unsigned number.
    Int(i128),
    /// A float, or each lane of a vector of them, rounded to nearest.
    Float(f64),
    /// An array of exactly this many 8-bit integers.
    Bytes(Vec<u8>),
    /// The address of a function or variable, plus bytes.
    Address(Symbol, i64),
    /// Every field of a struct, element of an array or lane of a vector.
    Members(Vec<Constant>),
}

impl Module {
    /// It recurses no deeper than `ty` nests.
    pub(super) fn typed_constant(&self, ty: ir::Type, stated: &Constant) -> Result<ir::Constant> {
        let types = self.types();
        let holds_bytes = |count: usize| {
            let (element, length) = (ir::Type::I8, count as u64);
            types.composite(ty) == Some(&Composite::Array { element, length })
        };
        let what = match stated {
            Constant::Zero => return Ok(ir::Constant::zero(ty)),
            Constant::Int(number) if ty.has_ints() => {
                check_range(ty, *number)?;
                let bits = WideInt::signed(ty.scalar_bits(), *number);
                return Ok(ir::Constant::from_bits(ty.scalar(), bits).splat(ty));
            }
            Constant::Float(number) if ty.has_floats() => {
                return Ok(ir::fold::float_from_f64(ty, *number));
            }
            Constant::Bytes(bytes) if holds_bytes(bytes.len()) => {
                return Ok(ir::Constant::bytes(ty, bytes));
            }
            Constant::Address(symbol, offset) if ty.is_pointer() => {
                return self.constant_address(*symbol, *offset);
            }
            Constant::Members(members) if self.part_count(ty) == Some(members.len() as u64) => {
                let typed = (0..).zip(members).map(|(index, member)| {
                    let own = types.member(ty, index).map_or(ty.scalar(), |own| own.0);
                    self.typed_constant(own, member)
                });
                return Ok(ir::Constant::aggregate(ty, typed.collect::<Result<_>>()?));
            }
            Constant::Int(_) => "an integer".to_owned(),
            Constant::Float(_) => "a float".to_owned(),
            Constant::Bytes(bytes) => format!("{} bytes", bytes.len()),
            Constant::Address(..) => "an address".to_owned(),
            Constant::Members(members) => format!("{} members", members.len()),
        };
        let message = format!("a constant of type {} cannot be {what}", types.display(ty));
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }

    fn part_count(&self, ty: ir::Type) -> Option<u64> {
        match ty.is_vector() {
            true => Some(ty.lanes().into()),
            false if self.declarations.unions.get(ty).is_some() => None,
            false => self.types().member_count(ty),
        }
    }

    fn constant_address(&self, symbol: Symbol, offset: i64) -> Result<ir::Constant> {
        let id = self.raw_symbol(symbol)?;
        let global = &self.program.module.globals[id];
        if global.thread_local.is_some() || global.address_space != 0 {
            let message = format!("the address of @{} is not constant", global.name);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(ir::Constant::global(ir::Type::PTR, id, offset))
    }
}

#[inline]
pub(super) fn check_range(ty: ir::Type, number: i128) -> Result<()> {
    let bits = ty.scalar_bits();
    if bits < 128 && number >> bits != 0 && number >> (bits - 1) != -1 {
        let message = format_args!("{number} does not fit in {}", ty.scalar());
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(())
}

/// Constants. They stand in no block, and may be used anywhere in the function.
impl Builder<'_> {
    /// An integer, or a vector with it in each lane. It must fit as a signed or an unsigned number.
    pub fn int(&mut self, ty: Type, number: i64) -> Result<Value> {
        if !ty.is_int() {
            return self.constant(ty, &Constant::Int(number.into()));
        }
        self.located(check_range(ty.raw, number.into()))?;
        let raw = self.function.int(ty.raw, number);
        Ok(self.public(raw))
    }

    /// A float, or a vector with it in each lane.
    pub fn float(&mut self, ty: Type, number: f64) -> Result<Value> {
        self.constant(ty, &Constant::Float(number))
    }

    /// Any constant. A null pointer is [`Constant::Zero`].
    pub fn constant(&mut self, ty: Type, constant: &Constant) -> Result<Value> {
        let ty = self.value_type(ty)?;
        let typed = self.located(self.module.typed_constant(ty, constant))?;
        let raw = self.function.constant(typed);
        Ok(self.public(raw))
    }
}
