//! Reads the instructions that reach for a label.

use rcc_codegen::asm::{Cursor, Expression};
use rcc_codegen::flags::Condition;
use rcc_ir::Result;

use super::operand::{plain_address, register};
use crate::encode::{Branch, Referent, Writer};
use crate::inst::{SP, Shape};

pub(super) fn is_branch(mnemonic: &str) -> bool {
    matches!(mnemonic, "cbz" | "cbnz" | "tbz" | "tbnz" | "adr")
}

impl Writer {
    /// Reads up to the label.
    pub(super) fn branch_operands(
        &mut self,
        mnemonic: &str,
        cursor: &mut Cursor,
    ) -> Option<Branch> {
        let condition = mnemonic
            .strip_prefix('b')
            .map(|rest| rest.trim_start_matches('.'));
        match (mnemonic, condition.and_then(Condition::named)) {
            ("b", _) | (_, Some(Condition::Always)) => return Some(Branch::Always),
            ("bl", _) => return Some(Branch::Call),
            (_, Some(condition)) => return Some(Branch::If(condition)),
            _ => {}
        }
        let (register, shape) =
            register(cursor).filter(|found| found.0 != SP && cursor.eat(","))?;
        let unless = mnemonic.ends_with("nz");
        Some(match mnemonic {
            "cbz" | "cbnz" if shape.is_general() => Branch::IfZero {
                register,
                shape,
                unless,
            },
            "tbz" | "tbnz" if shape.is_general() => {
                cursor.eat("#");
                let bit = Expression::parse(self, cursor).ok()?.as_number().ok()?;
                ((0..shape.bits().into()).contains(&bit) && cursor.eat(",")).then_some(())?;
                Branch::IfClear {
                    register,
                    bit: bit as u8,
                    unless,
                }
            }
            "adr" if shape == Shape::X => Branch::Address(register),
            "ldr" if shape.bits() >= 32 && cursor.peek() != Some(b'[') => {
                Branch::Literal(register, shape)
            }
            _ => return None,
        })
    }

    pub(super) fn branch_statement(&mut self, branch: Branch, cursor: &mut Cursor) -> Result<()> {
        match plain_address(Expression::parse(self, cursor)?)? {
            (Referent::Label(label), 0) => self.branch_to(branch, label),
            (target, addend) => self.branch_far(branch, target, addend),
        }
        Ok(())
    }
}
