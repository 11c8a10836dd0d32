//! Parses constants and constant expressions.

use rcc_ir::*;

use super::Result;
use super::parser::{Parser, at};
use crate::ReadError;
use crate::construct::constants::{self, Elements};
use crate::construct::indexes::constant_address;

impl Parser<'_, '_> {
    pub fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// A constant whose type, `ty`, has been parsed.
    pub fn constant(&mut self, ty: Type) -> Result<Constant> {
        let start = self.offset();
        if !ty.is_primitive() && !ty.is_composite() {
            if ty == Type::TOKEN && self.eat_word("none") {
                return Ok(Constant::zero(ty));
            }
            return Err(self.error(format_args!("a value cannot have the type {ty}")));
        }
        let constant = match self.peek() {
            b'@' if ty.is_pointer() => Constant::global(ty, self.global()?, 0),
            b'[' | b'{' | b'<' => self.nested(|parser| parser.aggregate(ty))?,
            b'c' if self.peek_at(1) == b'"' => self.byte_string()?,
            b'a'..=b'z' => self.worded_constant(ty)?,
            _ => self.literal(ty)?,
        };
        self.require_type(start, constant.ty, ty)?;
        Ok(constant)
    }

    #[inline]
    pub fn require_type(&self, offset: usize, found: Type, expected: Type) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        let (found, expected) = (self.types().display(found), self.types().display(expected));
        Err(ReadError::at(
            offset,
            format_args!("this has the type {found}, but {expected} is needed"),
        ))
    }

    fn literal(&mut self, ty: Type) -> Result<Constant> {
        let bits = match ty.float_kind() {
            _ if ty.is_int() => self.integer(ty.scalar_bits())?,
            Some(kind) if ty.is_float() => self.float(kind)?,
            _ => return Err(self.expected_value(ty)),
        };
        Ok(Constant::from_bits(ty, bits))
    }

    fn expected_value(&self, ty: Type) -> ReadError {
        self.expected(format_args!("a value of type {}", self.types().display(ty)))
    }

    fn worded_constant(&mut self, ty: Type) -> Result<Constant> {
        let start = **self;
        Ok(match self.word() {
            b"zeroinitializer" => Constant::zero(ty),
            b"null" if ty.is_pointer() => Constant::zero(ty),
            b"undef" => Constant::undef(ty),
            b"poison" => Constant::poison(ty),
            b"splat" if ty.is_vector() => {
                self.expect(b'(')?;
                let lane = self.nested(|parser| parser.member(ty.scalar()))?;
                self.expect(b')')?;
                lane.splat(ty)
            }
            b"blockaddress" if ty.is_pointer() => self.block_address(ty, start.offset())?,
            b"no_cfi" if ty.is_pointer() => Constant::global(ty, self.global()?, 0),
            b"getelementptr" => self.nested(Self::address_expression)?,
            b"dso_local_equivalent"
            | b"ptrauth"
            | b"extractelement"
            | b"insertelement"
            | b"shufflevector" => return Err(start.refuse_word("constant expression")),
            word => match self.expression_op(word)? {
                Some(op) => self.nested(|parser| parser.expression(op, ty))?,
                None => {
                    **self = start;
                    self.literal(ty)?
                }
            },
        })
    }

    /// The operation that `word` starts, with its flags and predicate.
    fn expression_op(&mut self, word: &[u8]) -> Result<Option<Op>> {
        Ok(match word {
            b"icmp" => Some(Op::ICmp(self.predicate(IntPredicate::from_keyword)?)),
            b"fcmp" => Some(Op::FCmp(self.predicate(FloatPredicate::from_keyword)?)),
            b"select" => Some(Op::Select),
            b"fneg" => Some(Op::FNeg),
            _ => BinaryOp::from_keyword(word)
                .map(Op::Binary)
                .or_else(|| cast_op(word).map(Op::Cast)),
        })
    }

    #[inline]
    pub fn predicate<T>(&mut self, lookup: fn(&[u8]) -> Option<T>) -> Result<T> {
        self.keyword(lookup)
            .ok_or_else(|| self.expected("a comparison's predicate"))
    }

    fn expression(&mut self, op: Op, mut ty: Type) -> Result<Constant> {
        let start = self.offset();
        self.flags();
        self.expect(b'(')?;
        let mut operands = vec![self.typed_constant()?];
        if let Op::Cast(_) = op {
            self.expect_word("to")?;
            ty = self.ty()?;
        }
        while self.in_list(b')', &mut false)? {
            operands.push(self.typed_constant()?);
        }
        at(start, constants::expression(self.types(), op, ty, operands))
    }

    fn address_expression(&mut self) -> Result<Constant> {
        let start = self.offset();
        self.flags();
        if self.eat_word("inrange") {
            self.skip()?;
        }
        self.expect(b'(')?;
        let source = self.ty()?;
        self.expect(b',')?;
        let (base, mut indexes) = (self.typed_constant()?, Vec::new());
        while self.in_list(b')', &mut false)? {
            self.eat_word("inrange");
            indexes.push(self.typed_constant()?);
        }
        at(
            start,
            constant_address(self.types(), source, &base, &indexes),
        )
    }

    fn block_address(&mut self, ty: Type, start: usize) -> Result<Constant> {
        self.expect(b'(')?;
        let function = self.global()?;
        self.expect(b',')?;
        let key = (function, self.name(b'%')?);
        self.expect(b')')?;
        let undefined = || ReadError::at(start, "blockaddress must name a function with a body");
        let label = *self.symbols.label_numbers.get(&key).ok_or_else(undefined)?;
        let kind = ConstantKind::BlockAddress { function, label };
        Ok(Constant { ty, kind })
    }

    fn byte_string(&mut self) -> Result<Constant> {
        let start = self.offset();
        self.advance(1);
        let bytes = self.string()?;
        let ty = at(start, self.types().array(Type::I8, bytes.len() as u64))?;
        Ok(Constant::bytes(ty, &bytes))
    }

    /// A type, which must be `ty`, and a constant.
    fn member(&mut self, ty: Type) -> Result<Constant> {
        let (start, found) = (self.offset(), self.ty()?);
        self.require_type(start, found, ty)?;
        self.constant(ty)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        match self.types().composite(ty) {
            Some(&Composite::Array { element, length }) if self.eat(b'[') => {
                self.array(ty, element, length)
            }
            Some(Composite::Struct { fields, packed, .. }) => {
                if *packed {
                    self.expect(b'<')?;
                }
                self.expect(b'{')?;
                let members = self.members(ty, fields.iter().copied(), b'}')?;
                if *packed {
                    self.expect(b'>')?;
                }
                Ok(members)
            }
            None if ty.is_vector() && self.eat(b'<') => {
                let lanes = std::iter::repeat_n(ty.scalar(), ty.lanes() as usize);
                self.members(ty, lanes, b'>')
            }
            _ => Err(self.expected_value(ty)),
        }
    }

    fn members(
        &mut self,
        ty: Type,
        member_types: impl Iterator<Item = Type>,
        close: u8,
    ) -> Result<Constant> {
        let mut members = Vec::new();
        for member_type in member_types {
            self.before_member(ty, members.is_empty(), close)?;
            members.push(self.member(member_type)?);
        }
        self.after_members(ty, close)?;
        Ok(Constant::aggregate(ty, members))
    }

    fn array(&mut self, ty: Type, element: Type, length: u64) -> Result<Constant> {
        let mut elements = Elements::new(self.types(), element);
        for index in 0..length {
            self.before_member(ty, index == 0, b']')?;
            elements.push(self.member(element)?);
        }
        self.after_members(ty, b']')?;
        Ok(elements.into_array(ty))
    }

    fn before_member(&mut self, ty: Type, mut first: bool, close: u8) -> Result<()> {
        let start = **self;
        if self.in_list(close, &mut first)? {
            return Ok(());
        }
        let ty = self.types().display(ty);
        Err(start.error(format_args!("the constant has too few members for {ty}")))
    }

    fn after_members(&mut self, ty: Type, close: u8) -> Result<()> {
        if self.peek() == b',' {
            let ty = self.types().display(ty);
            return Err(self.error(format_args!("the constant has too many members for {ty}")));
        }
        self.expect(close)
    }
}

#[inline]
pub(super) fn cast_op(word: &[u8]) -> Option<CastOp> {
    // Where a pointer is nothing but its address, the two casts give the same number.
    CastOp::from_keyword(word).or((word == b"ptrtoaddr").then_some(CastOp::PtrToInt))
}
