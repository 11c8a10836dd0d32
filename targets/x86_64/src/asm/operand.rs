//! The operands of an instruction, and parsing them in AT&T syntax.

use bstr::ByteSlice;
use iced_x86::{EncodingKind, Register, RoundingControl};
use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result};

use super::table::find_register;
use crate::encode::{Emitter, Modifier, Reference};

/// A number or a reference; with a reference, the number is 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Value {
    pub number: i64,
    pub reference: Option<Reference>,
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    Register(Register),
    Immediate(Value),
    /// A branch's target too, unless it is indirect.
    Memory(Memory),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// Whether a `*` comes first, or in Intel syntax, whether it has brackets.
    pub is_indirect: bool,
    pub segment: Register,
    pub base: Register,
    pub index: Register,
    pub scale: u32,
    pub displacement: Value,
    /// The number of bytes, if Intel syntax states it.
    pub size: Option<usize>,
}

impl Memory {
    pub fn is_absolute(&self) -> bool {
        self.base == Register::None && self.index == Register::None
    }

    /// Whether a branch would go to the address itself, not to what is stored there.
    pub fn is_branch_target(&self) -> bool {
        self.is_absolute() && !self.is_indirect && self.segment == Register::None
    }
}

impl Value {
    pub fn number(number: i64) -> Self {
        Value {
            number,
            reference: None,
        }
    }

    pub fn new(expression: Expression) -> Result<Self> {
        if expression.minus.is_some() {
            return Err(Error::unsupported("subtracting an address here"));
        }
        let Some(target) = expression.plus else {
            return Ok(Value::number(expression.addend));
        };
        let name = expression.modifier.to_str_lossy();
        let modifier = Modifier::from_keyword(name.to_ascii_uppercase().as_bytes())
            .ok_or_else(|| Error::unsupported(format!("'@{name:.40}'")))?;
        Ok(Value {
            number: 0,
            reference: Some(Reference {
                target,
                addend: expression.addend,
                modifier,
            }),
        })
    }
}

/// What a statement asks for besides its name and operands.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub is_intel: bool,
    pub encoding: Option<EncodingKind>,
    pub mask: Register,
    pub zeroing: bool,
    /// The number of lanes that an element in memory is copied to.
    pub broadcast: Option<usize>,
    pub quiet: bool,
    pub rounding: RoundingControl,
}

/// The operands in the manuals' order, destination first.
pub(super) fn parse_operands(
    emitter: &mut Emitter,
    cursor: &mut Cursor,
) -> Result<(Vec<Operand>, Options)> {
    let (mut operands, mut options) = (Vec::new(), Options::default());
    let mut has_more = cursor.peek().is_some();
    while has_more {
        match cursor.peek() {
            Some(b'{') => {}
            _ if emitter.is_intel => operands.push(super::intel::parse_operand(emitter, cursor)?),
            _ => operands.push(parse_operand(emitter, cursor)?),
        }
        while cursor.eat("{") {
            parse_option(cursor, &mut options)?;
            cursor.expect("}")?;
        }
        has_more = cursor.eat(",");
    }
    if !emitter.is_intel {
        operands.reverse();
    }
    Ok((operands, options))
}

/// What AVX-512 writes between braces.
fn parse_option(cursor: &mut Cursor, options: &mut Options) -> Result<()> {
    if let Some(mask) = bare_register(cursor).filter(|register| register.is_k()) {
        if mask == Register::K0 || options.mask != Register::None {
            return Err(Error::new("an instruction takes one mask, from k1 to k7"));
        }
        options.mask = mask;
        return Ok(());
    }
    let word = cursor.word().to_str_lossy().to_ascii_lowercase();
    match word.as_str() {
        "z" => options.zeroing = true,
        "sae" => options.quiet = true,
        "rn" => options.rounding = RoundingControl::RoundToNearest,
        "rd" => options.rounding = RoundingControl::RoundDown,
        "ru" => options.rounding = RoundingControl::RoundUp,
        "rz" => options.rounding = RoundingControl::RoundTowardZero,
        _ if let Some(Ok(lanes)) = word.strip_prefix("1to").map(str::parse) => {
            options.broadcast = Some(lanes)
        }
        _ => return Err(Error::new(format!("'{{{word:.40}}}' means nothing"))),
    }
    cursor.eat("-sae");
    Ok(())
}

pub(super) fn scale(value: Expression) -> Result<u32> {
    match value.as_number()? {
        scale @ (1 | 2 | 4 | 8) => Ok(scale as u32),
        _ => Err(Error::new("a scale is 1, 2, 4 or 8")),
    }
}

fn parse_operand(emitter: &mut Emitter, cursor: &mut Cursor) -> Result<Operand> {
    if cursor.eat("$") {
        return Value::new(Expression::parse(emitter, cursor)?).map(Operand::Immediate);
    }
    let mut memory = Memory {
        is_indirect: cursor.eat("*"),
        scale: 1,
        ..Memory::default()
    };
    match parse_register(cursor)? {
        Register::None => {}
        segment if segment.is_segment_register() && cursor.eat(":") => memory.segment = segment,
        register => return Ok(Operand::Register(register)),
    }
    let mut ahead = *cursor;
    if !(ahead.eat("(") && matches!(ahead.peek(), Some(b'%' | b','))) {
        memory.displacement = Value::new(Expression::parse(emitter, cursor)?)?;
    }
    if cursor.eat("(") {
        memory.base = parse_register(cursor)?;
        if cursor.eat(",") {
            memory.index = parse_register(cursor)?;
        }
        if cursor.eat(",") && cursor.peek() != Some(b')') {
            memory.scale = scale(Expression::parse(emitter, cursor)?)?;
        }
        cursor.expect(")")?;
    }
    Ok(match memory.base {
        // The port of `in` and `out` is written like an address.
        Register::DX => Operand::Register(Register::DX),
        _ => Operand::Memory(memory),
    })
}

/// [`Register::None`] if no `%` comes next.
fn parse_register(cursor: &mut Cursor) -> Result<Register> {
    if cursor.peek() != Some(b'%') {
        return Ok(Register::None);
    }
    bare_register(cursor).ok_or_else(|| cursor.expected("a register"))
}

/// The register that comes next, with or without a `%`, if one does.
pub(super) fn bare_register(cursor: &mut Cursor) -> Option<Register> {
    let mut ahead = *cursor;
    ahead.eat("%");
    let mut name = format!("%{}", ahead.word().to_str_lossy().to_ascii_lowercase());
    if name == "%st" && ahead.eat("(") {
        name = format!("%st({})", ahead.word().to_str_lossy());
        ahead.expect(")").ok()?;
    }
    find_register(&name).inspect(|_| *cursor = ahead)
}
