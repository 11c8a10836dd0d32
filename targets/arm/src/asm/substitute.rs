//! Prints an operand for its place in a template, as its modifier asks.

use rcc_codegen::asm::{Scope, unfit_modifier};
use rcc_ir::Result;

use super::AsmOperand;
use crate::inst::{Bank, Register};

pub(super) fn operand_text(
    scope: &mut Scope,
    operand: &AsmOperand,
    modifier: Option<u8>,
) -> Result<String> {
    let text = match (operand, modifier) {
        (AsmOperand::Register(register), _) => register_text(*register, modifier),
        (AsmOperand::Pair(low, _), None | Some(b'Q')) => Some(low.to_string()),
        (AsmOperand::Pair(_, high), Some(b'R' | b'H')) => Some(high.to_string()),
        (AsmOperand::Pair(low, high), Some(b'M')) => Some(format!("{{{low}, {high}}}")),
        (AsmOperand::Memory(base), None | Some(b'A')) => Some(format!("[{base}]")),
        (AsmOperand::Memory(base), Some(b'm')) => Some(base.to_string()),
        (AsmOperand::Immediate(value), None) => Some(format!("#{value}")),
        (AsmOperand::Immediate(value), Some(b'c' | b'a' | b'P')) => Some(value.to_string()),
        (AsmOperand::Immediate(value), Some(b'n')) => Some(value.wrapping_neg().to_string()),
        (AsmOperand::Immediate(value), Some(b'B')) => Some((!value).to_string()),
        (AsmOperand::Immediate(value), Some(b'L')) => Some((value & 0xffff).to_string()),
        (AsmOperand::Symbol(symbol, addend), None | Some(b'c' | b'a' | b'P')) => Some(format!(
            "{}{addend:+}",
            scope.name_operand(symbol.clone().into())
        )),
        (AsmOperand::Label(label), None | Some(b'c' | b'l')) => {
            Some(scope.name_operand((*label).into()))
        }
        _ => None,
    };
    text.ok_or_else(|| unfit_modifier(modifier))
}

fn register_text(register: Register, modifier: Option<u8>) -> Option<String> {
    let number = register.number;
    Some(match (modifier, register.bank) {
        (None | Some(b'P' | b'q'), _) => register.to_string(),
        (Some(b'a'), Bank::Core) => format!("[{register}]"),
        (Some(b'M'), _) => format!("{{{register}}}"),
        (Some(b'y'), Bank::S) => format!("d{}[{}]", number / 2, number % 2),
        (Some(b'e'), Bank::Q) => format!("d{}", 2 * number),
        (Some(b'f'), Bank::Q) => format!("d{}", 2 * number + 1),
        _ => return None,
    })
}
