//! Reads the operands of an instruction against the syntax of one row.

use bstr::ByteSlice;
use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result};

use crate::encode::{Modifier, Reference, Referent, Writer, float_code};
use crate::inst::{Address, Extend, Inst, Offset, Shape, Shift};
use crate::registers::named;
use crate::table::{Field, Number, Piece, View};

pub(super) fn word(cursor: &mut Cursor) -> String {
    cursor.word().to_str_lossy().to_ascii_lowercase()
}

/// The register that comes next, if it is not written as a vector. Only then is it read.
pub(super) fn register(cursor: &mut Cursor) -> Option<(u8, Shape)> {
    let mut ahead = *cursor;
    let name = word(&mut ahead);
    let found = named(&name).filter(|_| !name.starts_with('v'))?;
    *cursor = ahead;
    Some(found)
}

fn register_as(cursor: &mut Cursor, shape: Shape) -> Option<u8> {
    register(cursor)
        .filter(|found| found.1 == shape)
        .map(|found| found.0)
}

fn viewed_register(cursor: &mut Cursor, view: View, shape: Shape) -> Option<u8> {
    let Some(wanted) = view.suffix(shape) else {
        return register_as(cursor, view.of(shape));
    };
    let text = word(cursor);
    let (number, suffix) = text.strip_prefix('v')?.split_once('.')?;
    // GNU as lets the number of lanes stay where one is picked.
    let fits =
        suffix == wanted || view.is_lane() && suffix.trim_start_matches(char::is_numeric) == wanted;
    number.parse().ok().filter(|&number| fits && number < 32)
}

/// The first register of `{v0.4s, v1.4s}` or `{v0.4s-v1.4s}`.
fn list(cursor: &mut Cursor, view: View, shape: Shape, count: u8) -> Option<u8> {
    cursor.eat("{").then_some(())?;
    let first = viewed_register(cursor, view, shape)?;
    let steps = if cursor.eat("-") {
        count - 1..count
    } else {
        1..count
    };
    for step in steps {
        cursor.eat(",");
        (viewed_register(cursor, view, shape)? == (first + step) % 32).then_some(())?;
    }
    cursor.eat("}").then_some(first)
}

/// A symbol or label with its addend.
pub(super) fn plain_address(value: Expression) -> Result<(Referent, i64)> {
    match value.plus {
        Some(target) if value.minus.is_none() && value.modifier.is_empty() => {
            Ok((target, value.addend))
        }
        _ => Err(Error::new(
            "the address of a symbol or a label is needed here",
        )),
    }
}

/// An instruction that is being filled in.
pub(super) struct Reader<'w, 't> {
    pub writer: &'w mut Writer,
    pub cursor: Cursor<'t>,
    pub inst: Inst,
    pub reference: Option<Reference>,
}

impl Reader<'_, '_> {
    /// `None` unless the rest of the statement has the syntax of the instruction.
    pub fn operands(&mut self) -> Option<()> {
        let (shape, mut pieces) = (self.inst.shape, self.inst.op.form().pieces.iter());
        let (mut registers, mut numbers) = (0, 0);
        while let Some(&piece) = pieces.next() {
            match piece {
                Piece::Optional(count) if self.cursor.peek().is_none() => _ = pieces.nth(count - 1),
                Piece::Optional(_) | Piece::Text(" " | "#") => {}
                Piece::Text(sign @ ("," | "[" | "]")) => self.cursor.eat(sign).then_some(())?,
                Piece::Text(text) => (word(&mut self.cursor) == text).then_some(())?,
                Piece::Field(Field::Register { view, count, .. }) => {
                    self.inst.registers[registers] = match count {
                        0 => viewed_register(&mut self.cursor, view, shape)?,
                        _ => list(&mut self.cursor, view, shape, count)?,
                    };
                    registers += 1;
                }
                Piece::Field(Field::Number(number)) => {
                    self.inst.numbers[numbers] = self.number(number)?;
                    numbers += 1;
                }
                Piece::Field(Field::Address(_)) => self.inst.address = self.address()?,
            }
        }
        self.cursor.peek().is_none().then_some(())
    }

    fn expression(&mut self) -> Option<Expression> {
        self.cursor.eat("#");
        register(&mut { self.cursor }).is_none().then_some(())?;
        Expression::parse(self.writer, &mut self.cursor).ok()
    }

    fn integer(&mut self) -> Option<i64> {
        self.expression()?.as_number().ok()
    }

    /// A number, or zero for a part of an address. `implied` is the part that needs no modifier.
    fn integer_or_reference(&mut self, implied: Option<Modifier>) -> Option<i64> {
        self.cursor.eat("#");
        let mut modifier = implied;
        if self.cursor.eat(":") {
            modifier = Some(Modifier::from_keyword(word(&mut self.cursor).as_bytes())?);
            self.cursor.eat(":").then_some(())?;
        }
        let mut value = self.expression()?;
        if !value.modifier.is_empty() {
            let name = std::mem::take(&mut value.modifier).to_ascii_uppercase();
            let is_named =
                |known: &Modifier| known.apple_name().is_some_and(|own| own.as_bytes() == name);
            modifier = Some(Modifier::ALL.iter().copied().find(is_named)?);
        }
        let Some(modifier) = modifier else {
            return value.as_number().ok();
        };
        let (target, addend) = plain_address(value).ok()?;
        self.reference = Some(Reference {
            target,
            addend,
            modifier,
        });
        Some(0)
    }

    /// The amount after a shift or an extension, which may be left out.
    fn amount(&mut self) -> Option<u8> {
        match self.cursor.peek() {
            None | Some(b']') => Some(0),
            _ => self.integer()?.try_into().ok(),
        }
    }

    fn float(&mut self) -> Option<f64> {
        self.cursor.eat("#");
        let text = self.cursor.field().to_str().ok()?;
        text.parse().ok()
    }

    fn number(&mut self, number: Number) -> Option<i64> {
        match number {
            Number::Page => self.integer_or_reference(Some(Modifier::Page)),
            Number::Addend => {
                let value = self.integer_or_reference(None)?;
                if !self.cursor.eat(",") {
                    return Some(value);
                }
                (word(&mut self.cursor) == "lsl" && value.unsigned_abs() < 4096).then_some(())?;
                let amount = self.amount().filter(|amount| matches!(amount, 0 | 12))?;
                Some(value << amount)
            }
            Number::Shift | Number::Rotation => Some(
                Shift::from_keyword(word(&mut self.cursor).as_bytes())?.by(self.amount()?.into()),
            ),
            Number::Extend => Some(
                Extend::from_keyword(word(&mut self.cursor).as_bytes())?.by(self.amount()?.into()),
            ),
            Number::Float | Number::Floats => float_code(self.float()?).map(i64::from),
            Number::FloatZero => (self.float()? == 0.0).then_some(0),
            Number::Barrier | Number::Prefetch if self.cursor.peek() == Some(b'#') => {
                self.integer()
            }
            Number::Condition | Number::Opposite => number.value_of(&word(&mut self.cursor)),
            _ if !number.words().is_empty() => number.value_of(&word(&mut self.cursor)),
            _ => self.integer(),
        }
    }

    fn address(&mut self) -> Option<Address<u8>> {
        self.cursor.eat("[").then_some(())?;
        let base = register_as(&mut self.cursor, Shape::X)?;
        let inner = if self.cursor.eat(",") {
            Some(self.inner_offset()?)
        } else {
            None
        };
        self.cursor.eat("]").then_some(())?;
        let offset = match inner {
            Some(Offset::Fixed(step)) if self.cursor.eat("!") => Offset::Before(step),
            Some(offset) => offset,
            None if !self.cursor.eat(",") => Offset::Fixed(0),
            None => match register(&mut self.cursor) {
                Some((step, shape)) => (shape == Shape::X).then_some(Offset::AfterBy(step))?,
                None => Offset::After(self.integer()?.try_into().ok()?),
            },
        };
        Some(Address { base, offset })
    }

    fn inner_offset(&mut self) -> Option<Offset<u8>> {
        let Some((index, shape)) = register(&mut self.cursor) else {
            return Some(Offset::Fixed(
                self.integer_or_reference(None)?.try_into().ok()?,
            ));
        };
        let extend = match self.cursor.eat(",") {
            true => Extend::from_keyword(word(&mut self.cursor).as_bytes())?,
            false => Extend::Uxtx,
        };
        (extend.source() == shape).then_some(Offset::Index(index, extend, self.amount()?))
    }
}
