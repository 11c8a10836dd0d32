//! Parses the operands of an instruction in AT&T syntax.

use bstr::ByteSlice;
use iced_x86::Register;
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
    /// Whether a `*` comes first.
    pub is_indirect: bool,
    pub segment: Register,
    pub base: Register,
    pub index: Register,
    pub scale: u32,
    pub displacement: Value,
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

/// The operands in the manuals' order, destination first.
pub(super) fn parse_operands(emitter: &mut Emitter, cursor: &mut Cursor) -> Result<Vec<Operand>> {
    let mut operands = Vec::new();
    while cursor.peek().is_some() && (operands.is_empty() || cursor.eat(",")) {
        operands.push(parse_operand(emitter, cursor)?);
    }
    if cursor.peek() == Some(b'{') {
        return Err(Error::unsupported("an AVX-512 mask or broadcast"));
    }
    operands.reverse();
    Ok(operands)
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
            memory.scale = match Expression::parse(emitter, cursor)?.as_number()? {
                scale @ (1 | 2 | 4 | 8) => scale as u32,
                _ => return Err(Error::new("a scale is 1, 2, 4 or 8")),
            };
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
    if !cursor.eat("%") {
        return Ok(Register::None);
    }
    let mut name = format!("%{}", cursor.word().to_str_lossy().to_ascii_lowercase());
    if name == "%st" && cursor.eat("(") {
        name = format!("%st({})", cursor.word().to_str_lossy());
        cursor.expect(")")?;
    }
    find_register(&name).ok_or_else(|| Error::new(format!("unknown register '{name:.40}'")))
}
