//! Parses types. A typed pointer of old, such as `i32*`, is read as `ptr`.

use rcc_ir::*;

use super::Result;
use super::parser::{NamedType, Parser, at};
use crate::ReadError;

/// The parameters of a function type, as calls and aliases spell them.
pub(super) struct ParameterTypes {
    pub fixed: Vec<Type>,
    pub is_variadic: bool,
}

impl Parser<'_, '_> {
    /// A type. Of a function type, this takes only the result and stops at the parameters.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        match self.usual_type() {
            Some(ty) => Ok(ty),
            None => self.any_type(),
        }
    }

    /// One of the commonest types, if what follows shows that it has no suffix.
    #[inline]
    fn usual_type(&mut self) -> Option<Type> {
        let (ty, length, next) = match self.ahead::<5>(0)? {
            [b'p', b't', b'r', next @ ..] => (Type::PTR, 3, next),
            [b'i', b'3', b'2', next @ ..] => (Type::I32, 3, next),
            [b'i', b'6', b'4', next @ ..] => (Type::I64, 3, next),
            [b'i', b'1', b'6', next @ ..] => (Type::I16, 3, next),
            [b'i', b'8', next @ .., _] => (Type::I8, 2, next),
            [b'i', b'1', next @ .., _] => (Type::I1, 2, next),
            _ => return None,
        };
        matches!(next, [b',', _] | [b' ', b'%' | b'@' | b'0'..=b'9' | b'n']).then(|| {
            self.advance(length);
            ty
        })
    }

    fn any_type(&mut self) -> Result<Type> {
        let missing = self.missing_types.len();
        let ty = match self.peek() {
            b'p' if self.eat_word("ptr") => Type::pointer(self.address_space()?.unwrap_or(0)),
            b'i' => self.integer_type()?,
            _ => self.rarer_type()?,
        };
        match self.peek() {
            b'*' | b'(' | b'a' => self.pointer_suffixes(ty, missing),
            _ => Ok(ty),
        }
    }

    #[inline]
    fn integer_type(&mut self) -> Result<Type> {
        let start = **self;
        match self.number_after(1) {
            Some(bits @ 1..) if bits <= Type::MAX_INT_BITS.into() => Ok(Type::int(bits as u32)),
            Some(1..) => Err(start.error(format_args!(
                "the integer is wider than the limit of {} bits",
                Type::MAX_INT_BITS
            ))),
            _ => Err(start.expected("a type")),
        }
    }

    fn rarer_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let composite = match self.peek() {
            b'%' => return self.named_type(),
            b'[' => self.nested(Self::array_type)?,
            _ if self.is_at_struct() => self.struct_type(None)?,
            b'<' => return self.nested(Self::vector_type),
            _ if self.eat_word("target") => self.nested(Self::extension_type)?,
            _ => {
                return self
                    .keyword(simple_type)
                    .ok_or_else(|| match self.peek_word() {
                        b"ppc_fp128" | b"x86_amx" => self.refuse_word("type"),
                        _ => self.expected("a type"),
                    });
            }
        };
        at(start, self.types().intern(composite))
    }

    /// Whether a type starts here, where a bare word might.
    pub fn is_at_type(&self) -> bool {
        match self.peek_word() {
            [] => b"%[{<".contains(&self.peek()),
            [b'i', b'0'..=b'9', ..] | b"ptr" | b"target" => true,
            word => simple_type(word).is_some(),
        }
    }

    /// What points to a type needs no layout of it, so the types missed since `missing` are let go.
    fn pointer_suffixes(&mut self, mut ty: Type, missing: usize) -> Result<Type> {
        loop {
            let before = **self;
            if self.peek() == b'(' {
                self.nested(Self::parameter_types)?;
            }
            let space = self.address_space()?;
            if !self.eat(b'*') {
                **self = before;
                return Ok(ty);
            }
            ty = Type::pointer(space.unwrap_or(0));
            self.missing_types.truncate(missing);
        }
    }

    pub fn parameter_types(&mut self) -> Result<ParameterTypes> {
        self.expect(b'(')?;
        let (mut fixed, mut first, mut is_variadic) = (Vec::new(), true, false);
        while self.in_list(b')', &mut first)? {
            is_variadic = self.eat_word("...");
            if is_variadic {
                self.expect(b')')?;
                break;
            }
            fixed.push(self.ty()?);
        }
        Ok(ParameterTypes { fixed, is_variadic })
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = **self;
        let name = self.name(b'%')?;
        match self.symbols.types.get(&name) {
            Some(NamedType::Known(ty)) => Ok(ty),
            Some(NamedType::Pending(index)) => {
                // Any type will do: the definition that needs this one is parsed again later.
                self.missing_types.push(index);
                Ok(Type::I8)
            }
            None => Err(start.error(format_args!(
                "expected a type, but no type is named %{name}"
            ))),
        }
    }

    fn member_type(&mut self) -> Result<Type> {
        let start = **self;
        let ty = self.ty()?;
        if !ty.is_primitive() && !ty.is_composite() {
            return Err(start.error(format_args!("an aggregate cannot hold {ty}")));
        }
        Ok(ty)
    }

    fn array_type(&mut self) -> Result<Composite> {
        self.expect(b'[')?;
        let length = self.number()?;
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(b']')?;
        Ok(Composite::Array { element, length })
    }

    fn vector_type(&mut self) -> Result<Type> {
        let start = **self;
        self.expect(b'<')?;
        if self.is_at_word("vscale") {
            return Err(ReadError::unsupported(start.offset(), "a scalable vector"));
        }
        let lanes = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(b'>')?;
        at(
            start.offset(),
            crate::construct::vector_type(element, lanes),
        )
    }

    /// Whether `{` or `<{` comes next.
    pub fn is_at_struct(&self) -> bool {
        let mut ahead = **self;
        ahead.eat(b'<');
        ahead.peek() == b'{'
    }

    pub fn struct_type(&mut self, name: Option<BString>) -> Result<Composite> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.nested(|parser| parser.list(b'}', Self::member_type))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Composite::Struct {
            name,
            fields: fields.into(),
            packed,
        })
    }

    fn extension_type(&mut self) -> Result<Composite> {
        self.expect(b'(')?;
        let name = self.string()?.as_ref().into();
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.in_list(b')', &mut false)? {
            if self.peek().is_ascii_digit() {
                integers.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        Ok(Composite::Extension {
            name,
            types: types.into(),
            integers: integers.into(),
        })
    }
}

fn simple_type(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"void" => Type::VOID,
        b"double" => Type::F64,
        b"float" => Type::F32,
        b"half" => Type::F16,
        b"bfloat" => Type::BF16,
        b"x86_fp80" => Type::F80,
        b"fp128" => Type::F128,
        b"token" => Type::TOKEN,
        b"label" => Type::LABEL,
        b"metadata" => Type::METADATA,
        b"x86_mmx" => Type::I64.vector(1),
        _ => return None,
    })
}
