//! Parses and writes one instruction.

use std::collections::VecDeque;

use bstr::ByteSlice;
use rcc_codegen::asm::{Cursor, Expression};
use rcc_codegen::buffer::Referent;
use rcc_ir::{Align, Error, Result};

use super::operand::{self, Context};
use super::spelling::{self, Reading, Suffix, Word};
use crate::encode::{Gap, Label, Literal, Writer};
use crate::features::Features;
use crate::inst::{Arg, Bank, Condition, Flags, Inst, LR, MOST_ARGS, Register};
use crate::mnemonic::{Data, Mnemonic};
use crate::table::{self, Operand, Width};

/// The most that a statement adds to the code.
const LONGEST: u64 = 12;

/// The rest of a block that the text has opened.
#[derive(Default)]
pub(crate) struct Announced {
    suffixes: VecDeque<Suffix>,
    /// Whether an `e` of a VPT block has inverted the predicate.
    is_inverted: bool,
}

impl Announced {
    pub fn is_empty(&self) -> bool {
        self.suffixes.is_empty()
    }

    fn open(&mut self, letters: &str, [then, otherwise]: [Suffix; 2]) -> Result<()> {
        if !self.is_empty() {
            return Err(Error::new("blocks do not nest"));
        }
        let later = letters
            .bytes()
            .map(|letter| if letter == b't' { then } else { otherwise });
        *self = Announced {
            suffixes: [then].into_iter().chain(later).collect(),
            is_inverted: false,
        };
        Ok(())
    }

    fn allows(&self, suffix: Suffix) -> bool {
        self.suffixes
            .front()
            .map_or(matches!(suffix, Suffix::Condition(_)), |&next| {
                next == suffix
            })
    }

    fn take(&mut self, suffix: Suffix) -> Result<()> {
        if !self.allows(suffix) {
            return Err(Error::new(
                "the condition is not the one that its block announces",
            ));
        }
        self.suffixes.pop_front();
        Ok(())
    }
}

/// The `t`s and `e`s after `name`.
fn block_letters<'a>(word: &Word<'a>, name: &str) -> Option<&'a str> {
    let is_valid = |letters: &&str| {
        letters.len() <= 3 && letters.bytes().all(|letter| b"te".contains(&letter))
    };
    word.stem.strip_prefix(name).filter(is_valid)
}

impl Writer {
    pub(super) fn statement(&mut self, cursor: &mut Cursor) -> Result<()> {
        let text = cursor.word().to_str_lossy().to_ascii_lowercase();
        let word = Word::new(&text)?;
        self.reserve(LONGEST);
        if let Some(letters) = block_letters(&word, "it") {
            let name = cursor.word().to_str_lossy().to_ascii_lowercase();
            let first = spelling::condition(&name).filter(|&first| first != Condition::Always);
            let first = first.ok_or_else(|| Error::new("'it' needs a condition"))?;
            return self
                .announced
                .open(letters, [first, first.inverse()].map(Suffix::Condition));
        }
        if let Some(letters) = block_letters(&word, "vpt") {
            self.ordinary(
                &Word {
                    stem: "vcmp",
                    ..word
                },
                cursor,
            )?;
            return self.announced.open(letters, [Suffix::Then, Suffix::Else]);
        }
        if let Some(letters) = block_letters(&word, "vpst") {
            return self.announced.open(letters, [Suffix::Then, Suffix::Else]);
        }
        match self.with_label(&word, cursor)? {
            Some(condition) => self.announced.take(Suffix::Condition(condition)),
            None => self.ordinary(&word, cursor),
        }
    }

    /// Writes an instruction of the table.
    fn ordinary(&mut self, word: &Word, cursor: &mut Cursor) -> Result<()> {
        let readings = word.readings();
        if readings.is_empty() {
            return Err(Error::unsupported(format!(
                "the instruction '{:.40}'",
                word.stem
            )));
        }
        let context = Context {
            names: names(&readings),
            data: word.data[0],
        };
        let mut args = operand::operands(self, cursor, &context)?;
        args.extend(word.stem.starts_with("neg").then_some(Arg::Immediate(0)));
        args.truncate(MOST_ARGS);
        let candidates = readings.iter().flat_map(|reading| {
            let lists = [Some(args.clone()), spelled_out(reading.name, &args)]
                .into_iter()
                .flatten();
            lists.map(|args| (reading.suffix, instruction(reading, word, &args)))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by_key(|(suffix, _)| !self.announced.allows(*suffix));
        let first_for = |features| {
            let is_valid = |(_, inst): &&(_, Inst)| {
                table::encode(inst, features, word.width, &mut None).is_some()
            };
            candidates.iter().find(is_valid)
        };
        let Some((suffix, inst)) = first_for(self.features) else {
            return Err(Error::new(match first_for(Features::all()) {
                Some(_) => "the processor does not have this instruction",
                None => {
                    "the instruction does not take these operands, this condition or this width"
                }
            }));
        };
        self.announced.take(*suffix)?;
        if inst.predicated && self.announced.is_inverted != (*suffix == Suffix::Else) {
            self.announced.is_inverted ^= true;
            self.emit(&Inst::new(Mnemonic::Vpnot, &[]), Width::Any);
        }
        self.emit(inst, word.width);
        Ok(())
    }

    /// Writes an instruction that names a label or a symbol, and returns its condition; or leaves
    /// any other alone.
    fn with_label(&mut self, word: &Word, cursor: &mut Cursor) -> Result<Option<Condition>> {
        for (name, links) in [("b", false), ("bl", true)] {
            if let Some(condition) = word.after(name) {
                let target = operand::value(self, cursor)?;
                return self
                    .branch_to(links, target, condition)
                    .map(|()| Some(condition));
            }
        }
        let mut ahead = *cursor;
        let Ok(register) = operand::register(&mut ahead) else {
            return Ok(None);
        };
        if !ahead.eat(",") {
            return Ok(None);
        }
        let done = match word.stem {
            "cbz" | "cbnz" | "wls" | "wlstp" | "le" | "letp" => {
                self.short_branch(word, register, &mut ahead)?;
                Some(Condition::Always)
            }
            _ => self.load_of_label(word, register, &mut ahead)?,
        };
        if done.is_some() {
            *cursor = ahead;
        }
        Ok(done)
    }

    fn branch_to(&mut self, links: bool, target: Expression, condition: Condition) -> Result<()> {
        if let (Some(Referent::Symbol(symbol)), None) = (&target.plus, &target.minus) {
            self.conditionally(condition, |writer| {
                writer.put_branch(links, symbol.clone(), target.addend, condition)
            });
        } else if links {
            let label = as_label(target)?;
            self.conditionally(condition, |writer| {
                writer.buffer.branch(Gap::Call(condition).kind(), label)
            });
        } else {
            self.buffer
                .branch(Gap::Jump(condition).kind(), as_label(target)?);
        }
        self.end_block();
        Ok(())
    }

    fn short_branch(&mut self, word: &Word, register: Register, cursor: &mut Cursor) -> Result<()> {
        let has_tail = word.stem.ends_with("tp");
        let needs = if has_tail {
            Features::MVE
        } else {
            Features::LOOPS
        };
        let is_valid = match word.stem {
            "cbz" | "cbnz" => register.bank == Bank::Core && register.number < 8,
            _ => {
                register == LR
                    && self.features.contains(needs)
                    && (word.stem == "wlstp") == (word.data[0] != Data::None)
            }
        };
        let count = match word.stem {
            "wls" | "wlstp" => {
                operand::register(cursor).and_then(|count| cursor.expect(",").map(|()| count))?
            }
            _ => LR,
        };
        if !is_valid || count.bank != Bank::Core || matches!(count.number, 13 | 15) {
            return Err(Error::new(
                "the processor does not have this instruction for these registers",
            ));
        }
        let label = as_label(operand::value(self, cursor)?)?;
        let on_zero = |condition| Gap::ExactlyOnZero(register.number, condition).kind();
        match word.stem {
            "cbz" => self.buffer.branch(on_zero(Condition::Eq), label),
            "cbnz" => self.buffer.branch(on_zero(Condition::Ne), label),
            "le" | "letp" => self.loop_end(has_tail, label),
            _ => self.loop_start(count, word.data[0], Some(label)),
        }
        Ok(())
    }

    fn load_of_label(
        &mut self,
        word: &Word,
        register: Register,
        cursor: &mut Cursor,
    ) -> Result<Option<Condition>> {
        let is_core = register.bank == Bank::Core;
        let mut names = ["ldr", "vldr", "adr", "movw", "movt"].into_iter();
        let Some((name, condition)) = names.find_map(|name| Some((name, word.after(name)?))) else {
            return Ok(None);
        };
        let has_bank = if name == "vldr" {
            self.features.contains(Features::FP_REGISTERS)
                && matches!(register.bank, Bank::S | Bank::D)
                && word.data[0].bits() != 16
        } else {
            is_core
        };
        if !has_bank || cursor.peek() == Some(b'[') {
            return Ok(None);
        }
        if name.starts_with("mov") {
            return self.half_of_address(name == "movt", register, condition, cursor);
        }
        if name == "ldr" && cursor.eat("=") {
            let value = operand::literal(operand::value(self, cursor)?)?;
            self.load_constant(register, value, condition);
            return Ok(Some(condition));
        }
        let label = as_label(operand::value(self, cursor)?)?;
        let gap = match name {
            "adr" => Gap::Address(register.number, condition),
            "ldr" => Gap::LoadUnaligned(register.number, condition),
            _ => Gap::Load(register, condition),
        };
        self.buffer.assume_align(Align::of(4));
        self.conditionally(condition, |writer| writer.buffer.branch(gap.kind(), label));
        self.end_block();
        Ok(Some(condition))
    }

    /// `ldr r0, =value`, which is a move where one will do.
    fn load_constant(&mut self, register: Register, value: Literal, condition: Condition) {
        if let Literal::Word(bits) = value {
            let inst = Inst {
                condition,
                ..Inst::new(Mnemonic::Mov, &[register.into(), (bits as i32).into()])
            };
            if crate::encode::size(&inst, self.features).is_some() {
                return self.emit(&inst, Width::Any);
            }
        }
        self.conditionally(condition, |writer| {
            writer.put_load(register, value, condition)
        });
        if register.number == 15 {
            self.end_block();
        }
    }

    fn half_of_address(
        &mut self,
        is_upper: bool,
        register: Register,
        condition: Condition,
        cursor: &mut Cursor,
    ) -> Result<Option<Condition>> {
        cursor.eat("#");
        if !cursor.eat(":") {
            return Ok(None);
        }
        let (name, half) = if is_upper {
            (Mnemonic::Movt, "upper16")
        } else {
            (Mnemonic::Movw, "lower16")
        };
        if !cursor.word().eq_ignore_ascii_case(half.as_bytes()) || !cursor.eat(":") {
            return Err(Error::new(format!("expected ':{half}:'")));
        }
        match operand::literal(operand::value(self, cursor)?)? {
            Literal::Address { target, addend, .. } => self.conditionally(condition, |writer| {
                writer.put_half(is_upper, register, (&target, addend), None, condition);
            }),
            Literal::Word(bits) => {
                let half = if is_upper { bits >> 16 } else { bits & 0xffff } as i32;
                self.emit(
                    &Inst {
                        condition,
                        ..Inst::new(name, &[register.into(), half.into()])
                    },
                    Width::Any,
                );
            }
            Literal::Pair(_) => unreachable!("an expression is a word"),
        }
        Ok(Some(condition))
    }
}

fn as_label(target: Expression) -> Result<Label> {
    match (target.plus, target.minus, target.addend) {
        (Some(Referent::Label(label)), None, 0) => Ok(label),
        _ => Err(Error::new(
            "this needs a label of the same function, with nothing added",
        )),
    }
}

fn names(readings: &[Reading]) -> Vec<&'static str> {
    let rows = readings
        .iter()
        .flat_map(|reading| table::rows(reading.name));
    let mut names = Vec::new();
    for operand in rows.flat_map(|row| &row.operands) {
        match operand {
            Operand::Name(words, _) => names.extend(words.iter().map(|word| word.0)),
            Operand::Register(class) if class.has_zero => names.push("zr"),
            _ => {}
        }
    }
    names
}

fn instruction(reading: &Reading, word: &Word, args: &[Arg]) -> Inst {
    let (condition, predicated) = match reading.suffix {
        Suffix::Condition(condition) => (condition, false),
        Suffix::Then | Suffix::Else => (Condition::Always, true),
    };
    let flags = if reading.sets_flags {
        Flags::Set
    } else {
        Flags::Kept
    };
    Inst {
        data: word.data,
        condition,
        predicated,
        flags,
        ..Inst::new(reading.name, args)
    }
}

/// The operands with one that may be left out: the second of a pair, or a source that is the
/// destination.
fn spelled_out(name: Mnemonic, args: &[Arg]) -> Option<Vec<Arg>> {
    use Mnemonic::*;
    let pair = |first: Register| [first, Register::core(first.number + 1)].map(Arg::Register);
    match (name, args) {
        (Ldrd | Strd | Ldrexd | Ldaexd, &[Arg::Register(first), place]) => {
            Some([&pair(first)[..], &[place]].concat())
        }
        (Strexd | Stlexd, &[status, Arg::Register(first), place]) => {
            Some([&[status], &pair(first)[..], &[place]].concat())
        }
        (Vmov, _) => None,
        (_, &[first @ Arg::Register(_), second]) => Some(vec![first, first, second]),
        _ => None,
    }
}
