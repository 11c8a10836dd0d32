//! Finds the row that a statement means, and does the statements that stand for several.

use rcc_codegen::asm::{Cursor, Expression};
use rcc_ir::{Error, Result, low_mask, sign_extend};

use super::operand::{Reader, plain_address, register, word};
use crate::encode::{Modifier, Reference, Writer, make_integer};
use crate::inst::{Inst, Shape, ZR};
use crate::table::Op::{self, *};
use crate::table::named;

/// The instruction that does the same with the opposite number.
fn opposite(op: Op) -> Option<Op> {
    let pairs = [[Add_imm, Sub_imm], [Adds_imm, Subs_imm], [Cmn_imm, Cmp_imm]];
    let [first, second] = pairs.into_iter().find(|pair| pair.contains(&op))?;
    Some(if op == first { second } else { first })
}

/// The comparisons that are others with their operands swapped.
fn mirrored(mnemonic: &str) -> Option<&'static str> {
    Some(match mnemonic {
        "cmlt" => "cmgt",
        "cmle" => "cmge",
        "cmlo" => "cmhi",
        "cmls" => "cmhs",
        "fcmlt" => "fcmgt",
        "fcmle" => "fcmge",
        _ => return None,
    })
}

impl Writer {
    pub(super) fn statement(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mnemonic = word(cursor);
        if let Some((inst, reference)) = self.find_row(&mnemonic, *cursor) {
            self.put_with(&inst, reference.as_ref());
        } else if let Some((mut inst, _)) =
            mirrored(&mnemonic).and_then(|other| self.find_row(other, *cursor))
        {
            inst.registers.swap(1, 2);
            self.put(&inst);
        } else {
            return self.outside_table(&mnemonic, cursor);
        }
        cursor.skip_rest();
        Ok(())
    }

    fn find_row(&mut self, mnemonic: &str, cursor: Cursor) -> Option<(Inst, Option<Reference>)> {
        named(mnemonic).iter().find_map(|&(op, shape)| {
            let mut reader = Reader {
                writer: self,
                cursor,
                inst: Inst::new(op, shape, &[], &[]),
                reference: None,
            };
            reader.operands()?;
            let Reader {
                mut inst,
                reference,
                ..
            } = reader;
            if let Some(other) = opposite(op).filter(|_| inst.numbers[0] < 0) {
                (inst.op, inst.numbers[0]) = (other, inst.numbers[0].wrapping_neg());
            }
            let word = inst.encode()?;
            reference
                .iter()
                .all(|it| it.fits(word))
                .then_some((inst, reference))
        })
    }

    fn outside_table(&mut self, mnemonic: &str, cursor: &mut Cursor) -> Result<()> {
        let mut ahead = *cursor;
        let first = register(&mut ahead).filter(|_| ahead.eat(","));
        let has_value = register(&mut { ahead }).is_none() && ahead.peek() != Some(b'[');
        match (mnemonic, first) {
            ("mov", Some((number @ ..ZR, shape))) if shape.is_general() && has_value => {
                *cursor = ahead;
                cursor.eat("#");
                self.load_value(number, shape, cursor, 1)
            }
            ("ldr", Some((number @ ..ZR, shape))) if shape.is_general() && ahead.eat("=") => {
                *cursor = ahead;
                self.load_value(number, shape, cursor, 4)
            }
            _ if let Some(branch) = self.branch_operands(mnemonic, cursor) => {
                self.branch_statement(branch, cursor)
            }
            _ if named(mnemonic).is_empty() && !super::branches::is_branch(mnemonic) => Err(
                Error::unsupported(format_args!("the instruction '{mnemonic:.40}'")),
            ),
            _ => Err(Error::new(format!(
                "no form of '{mnemonic}' takes these operands"
            ))),
        }
    }

    /// Puts a number or an address in a register, with no more than `most` instructions.
    fn load_value(
        &mut self,
        register: u8,
        shape: Shape,
        cursor: &mut Cursor,
        most: usize,
    ) -> Result<()> {
        let value = Expression::parse(self, cursor)?;
        if value.plus.is_some() && most > 1 && shape == Shape::X {
            let (target, addend) = plain_address(value)?;
            for (op, modifier) in [(Adrp, Modifier::Page), (Add_imm, Modifier::Low)] {
                let reference = Reference {
                    target: target.clone(),
                    addend,
                    modifier,
                };
                self.put_with(&Inst::new(op, shape, &[register; 2], &[]), Some(&reference));
            }
            return Ok(());
        }
        let number = value.as_number()?;
        let bits = number as u64 & low_mask(shape.bits());
        let insts = make_integer(register, bits);
        let fits = bits == number as u64 || sign_extend(bits, shape.bits()) == number;
        if !fits || insts.len() > most {
            return Err(Error::new(format!("no one instruction makes {number:#x}")));
        }
        insts.iter().for_each(|inst| self.put(inst));
        Ok(())
    }
}
