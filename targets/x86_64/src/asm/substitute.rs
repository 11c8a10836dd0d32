//! Prints an operand for its place in a template, as its modifier asks.

use iced_x86::{MemoryOperand, Register};
use rcc_codegen::asm::{Scope, unfit_modifier};
use rcc_ir::Result;

use super::AsmOperand;
use super::table::register_name;
use crate::encode::{Modifier, Reference};

pub(super) fn operand_text(
    scope: &mut Scope,
    operand: &AsmOperand,
    modifier: Option<u8>,
    is_intel: bool,
) -> Result<String> {
    let constant_text = |value: String, modifier| constant_text(value, modifier, is_intel);
    let text = match operand {
        AsmOperand::Register(register) if is_intel && modifier == Some(b'a') => {
            Some(format!("[{}]", register_name(*register)))
        }
        AsmOperand::Register(register) => register_text(*register, modifier),
        AsmOperand::Memory(memory, reference) => {
            let symbol = reference
                .as_ref()
                .map(|reference| symbol_text(scope, reference));
            memory_text(*memory, symbol, modifier, is_intel)
        }
        AsmOperand::Immediate(value) => match modifier {
            None if is_intel => Some(value.to_string()),
            Some(b'n') => Some(value.wrapping_neg().to_string()),
            Some(b'a') => Some(value.to_string()),
            _ => constant_text(value.to_string(), modifier),
        },
        AsmOperand::Symbol(reference) => constant_text(symbol_text(scope, reference), modifier),
        AsmOperand::Label(label) => {
            constant_text(scope.name_operand((*label).into()), modifier.or(Some(b'l')))
        }
    };
    text.ok_or_else(|| unfit_modifier(modifier))
}

fn symbol_text(scope: &mut Scope, reference: &Reference) -> String {
    let name = scope.name_operand(reference.target.clone());
    match reference.modifier {
        Modifier::None => format!("{name}{:+}", reference.addend),
        modifier => format!("{name}@{}{:+}", modifier.keyword(), reference.addend),
    }
}

fn constant_text(value: String, modifier: Option<u8>, is_intel: bool) -> Option<String> {
    let mark = if is_intel { "offset " } else { "$" };
    match modifier {
        None | Some(b'b' | b'h' | b'w' | b'k' | b'q') => Some(format!("{mark}{value}")),
        Some(b'c' | b'P' | b'p' | b'l') => Some(value),
        Some(b'a') if is_intel => Some(format!("[rip+{value}]")),
        Some(b'a') => Some(format!("{value}(%rip)")),
        _ => None,
    }
}

fn register_text(register: Register, modifier: Option<u8>) -> Option<String> {
    let number = register.full_register().number() as u32;
    let (is_integer, is_vector) = (register.is_gpr(), register.is_vector_register());
    let shown = match modifier {
        None | Some(b'P') => register,
        Some(b'a') => return Some(format!("({})", register_name(register))),
        Some(b'A') => return Some(format!("*{}", register_name(register))),
        Some(b'V') => return Some(register_name(register)[1..].to_owned()),
        // The four high bytes stand between BL and SPL.
        Some(b'b') if is_integer && number >= 4 => Register::SPL + (number - 4),
        Some(b'b') if is_integer => Register::AL + number,
        Some(b'h') if is_integer && number < 4 => Register::AH + number,
        Some(b'w') if is_integer => Register::AX + number,
        Some(b'k') if is_integer => Register::EAX + number,
        Some(b'q') if is_integer => Register::RAX + number,
        Some(b'x') if is_vector => Register::XMM0 + number,
        Some(b't') if is_vector => Register::YMM0 + number,
        Some(b'g') if is_vector => Register::ZMM0 + number,
        _ => return None,
    };
    Some(register_name(shown).to_owned())
}

fn memory_text(
    mut memory: MemoryOperand,
    symbol: Option<String>,
    modifier: Option<u8>,
    is_intel: bool,
) -> Option<String> {
    match modifier {
        None | Some(b'b' | b'h' | b'w' | b'k' | b'q' | b'a') => {}
        Some(b'H') => memory.displacement += 8,
        Some(b'P') if memory.base == Register::RIP => memory.base = Register::None,
        Some(b'P') => {}
        _ => return None,
    }
    let mut text = match memory.segment_prefix {
        Register::None => String::new(),
        segment => format!("{}:", register_name(segment)),
    };
    if is_intel {
        let scaled = format!("{}*{}", register_name(memory.index), memory.scale);
        let terms = [
            (memory.base != Register::None).then(|| register_name(memory.base).to_owned()),
            (memory.index != Register::None).then_some(scaled),
            symbol,
        ];
        let sum = terms.into_iter().flatten().collect::<Vec<_>>().join("+");
        return Some(format!("{text}[{sum}{:+}]", memory.displacement));
    }
    let has_registers = memory.base != Register::None || memory.index != Register::None;
    // With no zero before the bracket, a template can put its own number there, as in `8$0`.
    match symbol {
        Some(symbol) => text += &format!("{symbol}{:+}", memory.displacement),
        None if memory.displacement == 0 && has_registers => {}
        None => text += &memory.displacement.to_string(),
    }
    let base = register_name(memory.base);
    match memory.index {
        _ if !has_registers => {}
        Register::None => text += &format!("({base})"),
        index => text += &format!("({base},{},{})", register_name(index), memory.scale),
    }
    Some(text)
}
