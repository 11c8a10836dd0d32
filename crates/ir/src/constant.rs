//! Constants, as initialisers hold them and as functions take them in and give them out.

use std::sync::Arc;

use crate::{GlobalId, Op, Type, Types, WideInt};

/// A constant of some type. Cloning one is cheap.
///
/// The constructors give each value one form, so that equal values compare equal: a scalar integer
/// or float is never `Zero`, and an aggregate or vector of zeros always is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The bits of a scalar integer or float.
    Bits(WideInt),
    /// `null`, `zeroinitializer` or `none`.
    Zero,
    Undef,
    Poison,
    /// The address of a global, plus bytes.
    Global {
        id: GlobalId,
        offset: i64,
    },
    /// The address of a block of `function`: see [`Function::label`](crate::Function::label).
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
    /// An array of whole-byte integers or floats without padding, in memory order.
    Bytes(Arc<[u8]>),
    /// The fields, elements or lanes of a struct, array or vector.
    Aggregate(Arc<[Constant]>),
    /// A cast, binary operation, comparison, select or address that does not fold. Nesting is
    /// limited to [`Types::MAX_DEPTH`].
    Expression(Arc<Expression>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub op: Op,
    pub operands: Box<[Constant]>,
}

impl Constant {
    /// The scalar integer or float of type `ty` with these bits.
    pub fn from_bits(ty: Type, bits: WideInt) -> Self {
        debug_assert!(!ty.is_vector() && ty.scalar_bits() == bits.bits());
        Constant {
            ty,
            kind: ConstantKind::Bits(bits),
        }
    }

    /// `value` in each lane of the integer type `ty`, truncated or sign-extended.
    pub fn int(ty: Type, value: i64) -> Self {
        let bits = WideInt::signed(ty.scalar_bits(), value.into());
        Constant::from_bits(ty.scalar(), bits).splat(ty)
    }

    pub fn zero(ty: Type) -> Self {
        if ty.is_int() || ty.is_float() {
            return Constant::from_bits(ty, WideInt::zero(ty.scalar_bits()));
        }
        Constant {
            ty,
            kind: ConstantKind::Zero,
        }
    }

    pub fn undef(ty: Type) -> Self {
        Constant {
            ty,
            kind: ConstantKind::Undef,
        }
    }

    pub fn poison(ty: Type) -> Self {
        Constant {
            ty,
            kind: ConstantKind::Poison,
        }
    }

    pub fn global(ty: Type, id: GlobalId, offset: i64) -> Self {
        Constant {
            ty,
            kind: ConstantKind::Global { id, offset },
        }
    }

    /// The struct, array or vector of type `ty` with these members.
    pub fn aggregate(ty: Type, members: Vec<Constant>) -> Self {
        if members.iter().all(Constant::is_zero) {
            return Constant::zero(ty);
        }
        for kind in [ConstantKind::Poison, ConstantKind::Undef] {
            if members.iter().all(|member| member.kind == kind) {
                return Constant { ty, kind };
            }
        }
        Constant {
            ty,
            kind: ConstantKind::Aggregate(members.into()),
        }
    }

    /// The array of type `ty` whose image in memory is `bytes`.
    pub fn bytes(ty: Type, bytes: &[u8]) -> Self {
        if bytes.iter().all(|&byte| byte == 0) {
            return Constant::zero(ty);
        }
        Constant {
            ty,
            kind: ConstantKind::Bytes(bytes.into()),
        }
    }

    pub fn expression(ty: Type, op: Op, operands: Vec<Constant>) -> Self {
        let expression = Expression {
            op,
            operands: operands.into(),
        };
        Constant {
            ty,
            kind: ConstantKind::Expression(Arc::new(expression)),
        }
    }

    /// This scalar in each lane of `ty`; itself if `ty` is no vector.
    pub fn splat(self, ty: Type) -> Self {
        if ty.is_vector() {
            Constant::aggregate(ty, vec![self; ty.lanes() as usize])
        } else {
            self
        }
    }

    /// Whether every bit is zero.
    pub fn is_zero(&self) -> bool {
        self.kind == ConstantKind::Zero || self.as_bits().is_some_and(WideInt::is_zero)
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    pub fn as_bits(&self) -> Option<&WideInt> {
        match &self.kind {
            ConstantKind::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// A field, element or lane; `None` if there is no such member or this is an expression.
    pub fn member(&self, types: &Types, index: u64) -> Option<Constant> {
        let (ty, offset) = if self.ty.is_vector() {
            (index < self.ty.lanes().into()).then_some((self.ty.scalar(), 0))?
        } else {
            types.member(self.ty, index)?
        };
        match &self.kind {
            ConstantKind::Zero => Some(Constant::zero(ty)),
            ConstantKind::Undef | ConstantKind::Poison => Some(Constant { ty, ..self.clone() }),
            ConstantKind::Aggregate(members) => members.get(index as usize).cloned(),
            ConstantKind::Bytes(bytes) => {
                let bytes = bytes
                    .get(offset as usize..)?
                    .get(..types.size(ty) as usize)?;
                Some(Constant::from_bits(
                    ty,
                    WideInt::from_le_bytes(ty.scalar_bits(), bytes),
                ))
            }
            _ => None,
        }
    }

    /// Calls `visit` with each global that this mentions, a block address's function included.
    pub fn for_each_global(&self, visit: &mut impl FnMut(GlobalId)) {
        let parts: &[Constant] = match &self.kind {
            ConstantKind::Global { id, .. } | ConstantKind::BlockAddress { function: id, .. } => {
                return visit(*id);
            }
            ConstantKind::Aggregate(members) => members,
            ConstantKind::Expression(expression) => &expression.operands,
            _ => return,
        };
        parts.iter().for_each(|part| part.for_each_global(visit));
    }
}
