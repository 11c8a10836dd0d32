//! Prints types and constants.

use std::fmt::{self, Write};

use rcc_ir::*;

use super::Printer;
use super::names::{Identifier, Quoted};

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> fmt::Result {
        match self.module.types.composite(ty) {
            None => write!(self, "{ty}"),
            Some(
                Composite::Struct {
                    name: Some(name), ..
                }
                | Composite::Opaque { name },
            ) => {
                self.named_types.insert(ty);
                write!(self, "%{}", Identifier(name))
            }
            Some(composite) => self.type_body(composite),
        }
    }

    fn type_body(&mut self, composite: &Composite) -> fmt::Result {
        match composite {
            Composite::Opaque { .. } => self.write_str("opaque"),
            Composite::Array { element, length } => {
                write!(self, "[{length} x ")?;
                self.ty(*element)?;
                self.write_str("]")
            }
            Composite::Struct { fields, packed, .. } => {
                self.in_braces(*packed, fields, |printer, &field| printer.ty(field))
            }
            Composite::Extension {
                name,
                types,
                integers,
            } => {
                write!(self, "target({}", Quoted(name))?;
                for &ty in types {
                    self.write_str(", ")?;
                    self.ty(ty)?;
                }
                integers
                    .iter()
                    .try_for_each(|integer| write!(self, ", {integer}"))?;
                self.write_str(")")
            }
        }
    }

    fn in_braces<T>(
        &mut self,
        packed: bool,
        items: &[T],
        print: impl FnMut(&mut Self, &T) -> fmt::Result,
    ) -> fmt::Result {
        self.write_str(if packed { "<{ " } else { "{ " })?;
        self.separated(items, print)?;
        self.write_str(if packed { " }>" } else { " }" })
    }

    pub(super) fn type_definitions(&mut self) -> fmt::Result {
        let mut printed = 0;
        while let Some(&ty) = self.named_types.get_index(printed) {
            self.ty(ty)?;
            self.write_str(" = type ")?;
            self.type_body(self.module.types.composite(ty).ok_or(fmt::Error)?)?;
            self.write_str("\n")?;
            printed += 1;
        }
        Ok(())
    }

    pub(super) fn global_name(&mut self, id: GlobalId) -> fmt::Result {
        match self.global_numbers.get(&id) {
            Some(number) => write!(self.out, "@{number}"),
            None => write!(self.out, "@{}", Identifier(&self.module.globals[id].name)),
        }
    }

    pub(super) fn typed_constant(&mut self, constant: &Constant) -> fmt::Result {
        self.ty(constant.ty)?;
        self.write_str(" ")?;
        self.constant(constant)
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> fmt::Result {
        let ty = constant.ty;
        match &constant.kind {
            ConstantKind::Bits(bits) => match ty.float_kind() {
                Some(kind) => self.float(kind, bits.low_u128()),
                None if ty == Type::I1 => write!(self, "{}", bits.bit(0)),
                None => write!(self, "{bits}"),
            },
            ConstantKind::Zero if ty.is_pointer() => self.write_str("null"),
            ConstantKind::Zero if ty == Type::TOKEN => self.write_str("none"),
            ConstantKind::Zero => self.write_str("zeroinitializer"),
            ConstantKind::Undef => self.write_str("undef"),
            ConstantKind::Poison => self.write_str("poison"),
            &ConstantKind::Global { id, offset } => self.global_address(ty, id, offset),
            &ConstantKind::BlockAddress { function, label } => self.block_address(function, label),
            ConstantKind::Bytes(bytes) => self.bytes(constant, bytes),
            ConstantKind::Aggregate(members) => self.aggregate(ty, members),
            ConstantKind::Expression(expression) => self.expression(ty, expression),
        }
    }

    fn float(&mut self, kind: FloatKind, bits: u128) -> fmt::Result {
        let double = match kind {
            FloatKind::Half => return write!(self, "0xH{bits:04X}"),
            FloatKind::BFloat => return write!(self, "0xR{bits:04X}"),
            FloatKind::X87 => return write!(self, "0xK{bits:020X}"),
            FloatKind::Quad => return write!(self, "0xL{:032X}", bits.rotate_left(64)),
            FloatKind::Double => f64::from_bits(bits as u64),
            // A conversion would make a signalling NaN quiet.
            FloatKind::Single if f32::from_bits(bits as u32).is_nan() => {
                f64::from_bits((bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29) as u64)
            }
            FloatKind::Single => f32::from_bits(bits as u32).into(),
        };
        let decimal = format!("{double:.6e}");
        if let Some((digits, exponent)) = decimal.split_once('e')
            && let Ok(exponent) = exponent.parse::<i32>()
            && decimal.parse() == Ok(double)
        {
            return write!(self, "{digits}e{exponent:+03}");
        }
        write!(self, "0x{:016X}", double.to_bits())
    }

    fn global_address(&mut self, ty: Type, id: GlobalId, offset: i64) -> fmt::Result {
        // Only metadata can still name a global that was removed.
        if matches!(self.module.globals[id].kind, GlobalKind::Removed) {
            return self.write_str("poison");
        }
        if offset == 0 {
            return self.global_name(id);
        }
        write!(self, "getelementptr (i8, {ty} ")?;
        self.global_name(id)?;
        write!(self, ", i64 {offset})")
    }

    fn block_address(&mut self, function: GlobalId, label: u32) -> fmt::Result {
        let name = self
            .labelled
            .get(&function)
            .and_then(|(names, body)| Some(names.blocks[body.label(label)?].clone()));
        // Like LLVM, give a block that was removed an address that is not null.
        let Some(name) = name else {
            return self.write_str("inttoptr (i32 1 to ptr)");
        };
        self.write_str("blockaddress(")?;
        self.global_name(function)?;
        write!(self, ", %{name})")
    }

    fn bytes(&mut self, array: &Constant, bytes: &[u8]) -> fmt::Result {
        let types = &self.module.types;
        if matches!(types.member(array.ty, 0), Some((Type::I8, _))) {
            return write!(self, "c{}", Quoted(bytes));
        }
        self.write_str("[")?;
        let elements = (0..).map_while(|index| array.member(types, index));
        self.separated(elements, |printer, element| {
            printer.typed_constant(&element)
        })?;
        self.write_str("]")
    }

    fn aggregate(&mut self, ty: Type, members: &[Constant]) -> fmt::Result {
        let (open, close, members) = match self.module.types.composite(ty) {
            Some(Composite::Struct { packed, .. }) => {
                return self.in_braces(*packed, members, Self::typed_constant);
            }
            Some(_) => ("[", "]", members),
            None if members.iter().all(|lane| *lane == members[0]) => {
                ("splat (", ")", &members[..1])
            }
            None => ("<", ">", members),
        };
        self.write_str(open)?;
        self.separated(members, Self::typed_constant)?;
        self.write_str(close)
    }

    fn expression(&mut self, ty: Type, expression: &Expression) -> fmt::Result {
        self.write_str(expression.op.keyword())?;
        self.predicate(expression.op)?;
        self.write_str(" (")?;
        if let Op::Address { scale, offset } = expression.op {
            self.address_source(scale, offset, expression.operands.len() > 1)?;
        }
        self.separated(&expression.operands, Self::typed_constant)?;
        match expression.op {
            Op::Cast(_) => write!(self, " to {ty}")?,
            Op::Address { offset, .. } if offset != 0 => write!(self, ", i64 {offset}")?,
            _ => {}
        }
        self.write_str(")")
    }

    /// The type over which a `getelementptr` with an index and then an offset takes its steps.
    pub(super) fn address_source(
        &mut self,
        scale: i32,
        offset: i64,
        has_index: bool,
    ) -> fmt::Result {
        if !has_index || (scale, offset) == (1, 0) {
            return self.write_str("i8, ");
        }
        write!(self, "[{} x i8], ", scale.unsigned_abs())
    }

    pub(super) fn predicate(&mut self, op: Op) -> fmt::Result {
        match op {
            Op::ICmp(predicate) => self.word(predicate.keyword()),
            Op::FCmp(predicate) => self.word(predicate.keyword()),
            _ => Ok(()),
        }
    }
}
