//! Expressions, with the operators and precedence of GNU as.

use bstr::{BString, ByteSlice};
use rcc_ir::{Error, Result};
use rcc_object::{Difference, Symbol};

use super::{Assembler, Cursor};
use crate::buffer::Referent;

const MAX_DEPTH: u32 = 100;

/// Each operator and how tightly it binds. None comes after one that it starts with.
const OPERATORS: [(&str, u8); 19] = [
    ("||", 1),
    ("&&", 2),
    ("<<", PRODUCT),
    (">>", PRODUCT),
    ("==", 3),
    ("!=", 3),
    ("<>", 3),
    ("<=", 3),
    (">=", 3),
    ("<", 3),
    (">", 3),
    ("+", SUM),
    ("-", SUM),
    ("|", 5),
    ("&", 5),
    ("^", 5),
    ("*", PRODUCT),
    ("/", PRODUCT),
    ("%", PRODUCT),
];
const SUM: u8 = 4;
const PRODUCT: u8 = 6;

/// What gives the names in an expression their meaning.
pub(super) trait Names {
    fn look_up(&mut self, name: &[u8]) -> Result<Expression>;

    /// The distance between two addresses, if it is known already.
    fn distance(&self, _from: &Referent, _to: &Referent) -> Option<i64> {
        None
    }
}

/// `plus@modifier - minus + addend`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expression {
    pub plus: Option<Referent>,
    /// Empty if there is none.
    pub modifier: BString,
    pub minus: Option<Referent>,
    pub addend: i64,
}

impl Expression {
    pub fn parse(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<Self> {
        let value = Self::parse_with(&mut assembler.parts(), cursor)?;
        Ok(value.with_labels(assembler))
    }

    /// Parses one term of a sum.
    pub fn parse_product(assembler: &mut impl Assembler, cursor: &mut Cursor) -> Result<Self> {
        let value = parse_above(&mut assembler.parts(), cursor, SUM, 0)?;
        Ok(value.with_labels(assembler))
    }

    /// Leaves the labels of assembly as names, which hold in any section.
    pub(super) fn parse_with(names: &mut impl Names, cursor: &mut Cursor) -> Result<Self> {
        parse_above(names, cursor, 0, 0)
    }

    /// Puts the buffer's labels for the names that need no relocation.
    pub(super) fn with_labels(mut self, assembler: &mut impl Assembler) -> Self {
        let (buffer, scope) = assembler.parts();
        for referent in [&mut self.plus, &mut self.minus].into_iter().flatten() {
            if let Referent::Symbol(Symbol::Named(name)) = referent
                && self.modifier.is_empty()
                && !scope.is_symbolic(name)
                && let Some(label) = scope.label_of(buffer, referent)
            {
                *referent = label.into();
            }
        }
        self
    }

    pub(super) fn as_difference(&self) -> Result<Difference> {
        let symbol = |end: &Option<Referent>| end.as_ref().map(Referent::symbol).transpose();
        Ok(Difference {
            plus: symbol(&self.plus)?,
            minus: symbol(&self.minus)?,
            addend: self.addend,
        })
    }

    pub(super) fn address(referent: Referent) -> Self {
        Expression {
            plus: Some(referent),
            ..Expression::default()
        }
    }

    pub(super) fn number(addend: i64) -> Self {
        Expression {
            addend,
            ..Expression::default()
        }
    }

    /// The value, unless it depends on an address.
    pub fn as_number(&self) -> Result<i64> {
        match (&self.plus, &self.minus) {
            (None, None) => Ok(self.addend),
            _ => Err(Error::new("a number is needed here, not an address")),
        }
    }

    fn negated(self) -> Self {
        Expression {
            plus: self.minus,
            minus: self.plus,
            addend: self.addend.wrapping_neg(),
            ..self
        }
    }

    pub fn apply(self, operator: &str, other: Self) -> Result<Self> {
        match operator {
            "+" => return self.add(other),
            "-" => return self.add(other.negated()),
            _ => {}
        }
        let (left, right) = (self.as_number()?, other.as_number()?);
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(Expression::number(match operator {
            "/" | "%" if right == 0 => return Err(Error::new("division by zero")),
            "/" => left.wrapping_div(right),
            "%" => left.wrapping_rem(right),
            "*" => left.wrapping_mul(right),
            "<<" => left.unbounded_shl(count),
            ">>" => (left as u64).unbounded_shr(count) as i64,
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            // A comparison that holds has all bits set.
            "==" => -i64::from(left == right),
            "<" => -i64::from(left < right),
            "<=" => -i64::from(left <= right),
            ">" => -i64::from(left > right),
            ">=" => -i64::from(left >= right),
            _ => -i64::from(left != right),
        }))
    }

    fn add(self, other: Self) -> Result<Self> {
        if self.plus.is_some() && other.plus.is_some()
            || self.minus.is_some() && other.minus.is_some()
        {
            return Err(Error::new("two addresses cannot be added"));
        }
        Ok(Expression {
            plus: self.plus.or(other.plus),
            modifier: self.modifier.max(other.modifier),
            minus: self.minus.or(other.minus),
            addend: self.addend.wrapping_add(other.addend),
        })
    }
}

/// Parses an expression whose operators all bind more tightly than `floor`.
fn parse_above(
    names: &mut impl Names,
    cursor: &mut Cursor,
    floor: u8,
    depth: u32,
) -> Result<Expression> {
    let mut value = parse_term(names, cursor, depth)?;
    while let Some(&(operator, strength)) = OPERATORS.iter().find(|(sign, _)| { *cursor }.eat(sign))
        && strength > floor
    {
        cursor.eat(operator);
        value = value.apply(operator, parse_above(names, cursor, strength, depth)?)?;
        if let (Some(to), Some(from)) = (&value.plus, &value.minus)
            && let Some(distance) = names.distance(from, to)
        {
            value = Expression::number(value.addend.wrapping_add(distance));
        }
    }
    Ok(value)
}

fn parse_term(names: &mut impl Names, cursor: &mut Cursor, depth: u32) -> Result<Expression> {
    if depth > MAX_DEPTH {
        let message = format!("the expression nests deeper than the limit of {MAX_DEPTH}");
        return Err(Error::new(message));
    }
    if cursor.eat("(") {
        let value = parse_above(names, cursor, 0, depth + 1)?;
        return cursor.expect(")").map(|()| value);
    }
    if let Some(sign) = ["+", "-", "~", "!"]
        .into_iter()
        .find(|sign| cursor.eat(sign))
    {
        let value = parse_term(names, cursor, depth + 1)?;
        return Ok(match sign {
            "+" => value,
            "-" => value.negated(),
            "~" => Expression::number(!value.as_number()?),
            _ => Expression::number((value.as_number()? == 0).into()),
        });
    }
    if let Some(character) = cursor.character() {
        return Ok(Expression::number(character.into()));
    }
    let word = cursor.name();
    match word {
        [] => Err(cursor.expected("an expression")),
        [b'0'..=b'9', ..] if !is_numeric_label(word) => parse_number(word).map(Expression::number),
        _ => {
            let mut value = names.look_up(word)?;
            if cursor.eat("@") {
                value.modifier = cursor.word().into();
            }
            Ok(value)
        }
    }
}

fn is_numeric_label(word: &[u8]) -> bool {
    matches!(word, [digits @ .., b'b' | b'f'] if digits.iter().all(u8::is_ascii_digit))
}

pub(super) fn parse_number(word: &[u8]) -> Result<i64> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [digits @ .., b'h' | b'H'] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    let invalid = |_| Error::new(format!("'{:.40}' is no 64-bit number", word.to_str_lossy()));
    let number = u64::from_str_radix(&digits.to_str_lossy(), radix).map_err(invalid)?;
    Ok(number as i64)
}
