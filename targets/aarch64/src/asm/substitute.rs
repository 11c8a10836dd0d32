//! Prints an operand for its place in a template, as its modifier asks.

use rcc_codegen::asm::{Scope, unfit_modifier};
use rcc_ir::Result;

use super::AsmOperand;
use crate::inst::{Shape, ZR};
use crate::registers::name;

pub(super) fn operand_text(
    scope: &mut Scope,
    operand: &AsmOperand,
    modifier: Option<u8>,
) -> Result<String> {
    let asked = modifier.and_then(|letter| Shape::from_keyword(&[letter]));
    Ok(match (operand, modifier, asked) {
        (&AsmOperand::Register(number, own), _, Some(shape))
            if own.is_general() == shape.is_general() =>
        {
            name(number, shape)
        }
        (&AsmOperand::Register(number, own), None, _) if own.is_general() => name(number, Shape::X),
        (AsmOperand::Register(number, _), None, _) => format!("v{number}"),
        (AsmOperand::Register(base, Shape::X), Some(b'a'), _)
        | (AsmOperand::Memory(base), None | Some(b'a'), _) => format!("[x{base}]"),
        (AsmOperand::Immediate(0), _, Some(shape)) if shape.is_general() => name(ZR, shape),
        (AsmOperand::Immediate(value), None | Some(b'c' | b'a' | b'w' | b'x'), _) => {
            value.to_string()
        }
        (AsmOperand::Immediate(value), Some(b'n'), _) => value.wrapping_neg().to_string(),
        (AsmOperand::Symbol(symbol, addend), None | Some(b'c' | b'a'), _) => {
            format!("{}{addend:+}", scope.name_operand(symbol.clone()))
        }
        (AsmOperand::Label(label), None | Some(b'c' | b'l'), _) => {
            scope.name_operand((*label).into())
        }
        _ => return Err(unfit_modifier(modifier)),
    })
}
